//! Changes to the catalogue that have not been made yet.

use std::collections::BTreeSet;

use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::published::catalogue::{Catalogue, LiveAssignment, LiveProblem, parse_assignment};
use crate::store::{AssignmentId, Change, Origin, StoredAssignment, StoredProblem};

#[derive(Clone)]
pub enum Edit {
    PutProblem(LiveProblem),
    RemoveProblem(String),
    /// Opens or closes a problem that no assignment lists. `None` leaves that to the default.
    SetPractice {
        problem: String,
        is_open: Option<bool>,
    },
    PutAssignment(StoredAssignment),
    /// Publishes the marks and comments of an assignment, or hides them again.
    ShowMarks {
        id: AssignmentId,
        are_shown: bool,
    },
    RemoveAssignment(AssignmentId),
    /// Replaces the assignment `from` with one that has another id, and keeps what belongs to it.
    RenameAssignment {
        from: AssignmentId,
        to: StoredAssignment,
    },
}

pub fn belongs_to_folder() -> Error {
    Error::Invalid("the server's folder has one with this id; change it there".into())
}

impl LiveProblem {
    pub fn id(&self) -> &str {
        self.unpacked.problem.id()
    }

    pub(super) fn stored(&self) -> StoredProblem {
        StoredProblem {
            id: self.id().to_owned(),
            origin: self.origin,
            version: self.unpacked.version.clone(),
        }
    }
}

impl Edit {
    /// The assignment that this edit publishes.
    pub fn assignment(&self) -> Option<&StoredAssignment> {
        match self {
            Self::PutAssignment(stored) | Self::RenameAssignment { to: stored, .. } => Some(stored),
            _ => None,
        }
    }

    /// The old and the new id, if this edit renames an assignment.
    pub(super) fn renaming(&self) -> Option<(&AssignmentId, &AssignmentId)> {
        match self {
            Self::RenameAssignment { from, to } => Some((from, &to.id)),
            _ => None,
        }
    }

    /// The id of the assignment that this edit replaces or removes, if there is one.
    fn replaced_assignment(&self) -> Option<&AssignmentId> {
        match self {
            Self::PutAssignment(stored) => Some(&stored.id),
            Self::RemoveAssignment(id) | Self::RenameAssignment { from: id, .. } => Some(id),
            _ => None,
        }
    }

    /// Finds that assignment in `catalogue`.
    pub(super) fn replaced_in<'a>(&self, catalogue: &'a Catalogue) -> Option<&'a LiveAssignment> {
        Some(catalogue.assignment(self.replaced_assignment()?)?.as_ref())
    }

    /// Returns the edit with what it must take over from the assignment that it replaces: putting an
    /// exam off must not reveal the results of those who have sat it, and the time of an outage
    /// stays given back.
    pub(super) fn following(&self, before: &Catalogue) -> Self {
        let now = Moment::now();
        let old = self.replaced_in(before);
        let since = old
            .filter(|old| old.withholds(now))
            .map(|old| old.withholds_from());
        let mut edit = self.clone();
        if let Self::PutAssignment(stored) | Self::RenameAssignment { to: stored, .. } = &mut edit {
            stored.shows_marks = old.is_some_and(|old| old.stored.shows_marks);
            stored.withheld_since = since.filter(|since| *since <= now);
            if let Some(old) = old.filter(|old| old.stored.outages.len() > stored.outages.len()) {
                stored.outages.clone_from(&old.stored.outages);
            }
        }
        edit
    }

    pub(super) fn changes(&self) -> Vec<Change> {
        match self.clone() {
            Self::PutProblem(live) => vec![Change::PutProblem(live.stored())],
            Self::RemoveProblem(id) => vec![Change::RemoveProblem(id)],
            Self::SetPractice { problem, is_open } => {
                vec![Change::SetPractice { problem, is_open }]
            }
            Self::ShowMarks { id, are_shown } => vec![Change::ShowMarks { id, are_shown }],
            Self::PutAssignment(stored) => vec![Change::PutAssignment(stored)],
            Self::RemoveAssignment(id) => vec![Change::RemoveAssignment(id)],
            Self::RenameAssignment { from, to } => vec![
                Change::RemoveAssignment(from.clone()),
                Change::RenameAssignment {
                    from,
                    to: to.id.clone(),
                },
                Change::PutAssignment(to),
            ],
        }
    }

    /// Refuses an edit from the site to something that the folder owns.
    pub(super) fn check_allowed_on_site(&self, catalogue: &Catalogue) -> Result<()> {
        let problem = |id: &str| catalogue.problems.get(id).map(|live| live.origin);
        let owner = match self {
            Self::PutProblem(live) => problem(live.id()),
            Self::RemoveProblem(id) => problem(id),
            _ => self.replaced_in(catalogue).map(|live| live.stored.origin),
        };
        if owner == Some(Origin::Folder) {
            return Err(belongs_to_folder());
        }
        Ok(())
    }
}

impl Catalogue {
    /// Returns the catalogue as it would be after `edits`. This reads problems from disk.
    pub(super) fn after(&self, edits: &[Edit]) -> Result<Self> {
        let mut after = self.clone();
        for edit in edits {
            match edit {
                Edit::PutProblem(live) => {
                    after.problems.insert(live.id().to_owned(), live.clone());
                }
                Edit::RemoveProblem(id) => _ = after.problems.remove(id),
                Edit::ShowMarks { id, are_shown } => {
                    let live = self.find(id)?;
                    let stored = StoredAssignment {
                        shows_marks: *are_shown,
                        ..live.stored.clone()
                    };
                    after.put(LiveAssignment::new(stored, live.assignment.clone()));
                }
                Edit::SetPractice { problem, is_open } => {
                    after.practice_choices.remove(problem);
                    after
                        .practice_choices
                        .extend(is_open.map(|is_open| (problem.clone(), is_open)));
                }
                _ => {}
            }
            let replaced = edit.replaced_assignment();
            after
                .assignments
                .retain(|live| Some(&live.stored.id) != replaced);
        }
        let following: Vec<Edit> = edits.iter().map(|edit| edit.following(self)).collect();
        for stored in following.iter().filter_map(Edit::assignment) {
            let same = self
                .assignment(&stored.id)
                .filter(|old| old.stored.says_the_same_as(stored));
            let assignment = match same {
                Some(old) => old.assignment.clone(),
                None => Some(parse_assignment(stored, &after.problems)?),
            };
            after.put(LiveAssignment::new(stored.clone(), assignment));
            after.has_had_assignment = true;
        }
        for edit in edits {
            if let Edit::RemoveProblem(id) = edit
                && after.is_assigned(id)
            {
                return Err(Error::Invalid(format!(
                    "an assignment lists the problem {id}; withdraw or change that first"
                )));
            }
        }
        Ok(after)
    }

    /// Lists the problems whose grades `edits` may move, show or hide.
    pub(super) fn regraded_by(&self, edits: &[Edit]) -> BTreeSet<String> {
        let mut problems = BTreeSet::new();
        for edit in edits {
            if let Edit::ShowMarks { id, .. } = edit {
                let live = self.assignment(id).into_iter();
                problems.extend(live.flat_map(|it| it.stored.problem_ids.values().cloned()));
            }
            let old = edit.replaced_in(self);
            let both = [old.map(|live| &live.stored), edit.assignment()];
            let is_same = old.zip(edit.assignment()).is_some_and(|(old, new)| {
                old.stored.says_the_same_as(new)
                    && old.stored.retired == new.retired
                    && old.stored.outages.len() >= new.outages.len()
            });
            if !is_same {
                problems.extend(
                    both.iter()
                        .flatten()
                        .flat_map(|it| it.problem_ids.values().cloned()),
                );
            }
        }
        problems
    }
}
