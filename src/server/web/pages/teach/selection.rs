//! Which assignment and which students the gradebook and its exports are about.

use std::sync::Arc;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::published::catalogue::LiveAssignment;
use crate::store::{User, UserFilter};
use crate::term::Term;
use crate::web::pages::encoded;

#[derive(Deserialize)]
pub struct Selection {
    /// An empty id selects all problems, each with its own points and with no dates.
    assignment: Option<String>,
    #[serde(default)]
    pub find: String,
    #[serde(default)]
    pub section: String,
    /// If it is set, students who have left the course are shown too.
    pub leavers: Option<String>,
}

impl Selection {
    /// No id can start with a dot, so this one stands for the whole term.
    pub(super) const TERM: &str = ".term";

    pub(super) fn is_term(&self) -> bool {
        self.assignment.as_deref().is_none_or(|id| id == Self::TERM)
    }

    /// Whether the request says which assignment it means, or that it means the term.
    pub(super) fn is_stated(&self) -> bool {
        self.assignment.is_some()
    }

    /// Without an id, this gives all problems.
    pub(super) fn assignment(&self, term: &Term) -> Result<Arc<LiveAssignment>> {
        let id = self.assignment.as_deref().unwrap_or_default();
        if id.is_empty() || self.is_term() {
            return Ok(LiveAssignment::unscheduled("All problems", term.problems()).into());
        }
        let known = term
            .find_sitting(id)
            .ok()
            .and_then(|_| term.catalogue.assignment(id));
        known
            .cloned()
            .ok_or(Error::NotFound("there is no such assignment".into()))
    }

    pub(super) fn students(&self, reader: &User) -> UserFilter<'_> {
        let mut filter = UserFilter::class_of(reader);
        filter.words = &self.find;
        filter.skips_leavers = self.leavers.is_none();
        if !self.section.is_empty() {
            let is_in_reach = filter
                .sections
                .is_none_or(|own| own.contains(&self.section));
            filter.sections = Some(Vec::from_iter(is_in_reach.then(|| self.section.clone())));
        }
        filter
    }

    pub(super) fn query(&self) -> String {
        self.query_for(self.assignment.as_deref().unwrap_or(Self::TERM))
    }

    /// The query that gives the same files again. With no id, those are the files of all problems.
    pub(super) fn export_query(&self) -> String {
        self.query_for(self.assignment.as_deref().unwrap_or_default())
    }

    fn query_for(&self, assignment: &str) -> String {
        let assignment = encoded(assignment);
        let leavers = if self.leavers.is_some() {
            "&leavers=on"
        } else {
            ""
        };
        format!(
            "assignment={assignment}&find={}&section={}{leavers}",
            encoded(&self.find),
            encoded(&self.section)
        )
    }

    /// Names a file after what it holds, as in `week1-A-pending-grades.csv`.
    pub(super) fn file_name(&self, assignment: &str, is_pending: bool, file: &str) -> String {
        let some = if self.find.trim().is_empty() {
            ""
        } else {
            "some"
        };
        let pending = if is_pending { "pending" } else { "" };
        let parts = [assignment, &self.section, some, pending, file];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    }
}
