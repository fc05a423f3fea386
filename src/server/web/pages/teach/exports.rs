//! The files of `rjudge grade`, and the term's totals, for the students that the gradebook shows.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::course::exhibits::{Exhibits, ranked_pairs};
use crate::course::{gradebook, pages};
use crate::grading::results::Results;
use crate::report::json;
use crate::server::catalogue::LiveAssignment;
use crate::server::error::{Error, Result, blocking};
use crate::server::grades::{self, Depth, Total};
use crate::server::store::{User, UserFilter};
use crate::server::term::Term;
use crate::server::web::pages::encoded;
use crate::server::web::{App, Shared};

const CSV: &str = "text/csv; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
const TERM_FILE: &str = "term.csv";
/// The class report has its own style and script, so the browser must treat it as another site.
const REPORT_POLICY: &str = "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; \
                             script-src 'unsafe-inline'; frame-ancestors 'none'";

pub(super) struct Export {
    pub file: &'static str,
    pub label: &'static str,
    kind: &'static str,
    depth: Depth,
    render: fn(&Results, &Exhibits) -> String,
}

pub(super) const EXPORTS: [Export; 7] = [
    Export {
        file: "report.html",
        label: "Class report",
        kind: HTML,
        depth: Depth::Sources,
        render: pages::class_report,
    },
    Export {
        file: "grades.csv",
        label: "Spreadsheet",
        kind: CSV,
        depth: Depth::Points,
        render: |results, _| gradebook::grades(results),
    },
    Export {
        file: "canvas.csv",
        label: "Canvas",
        kind: CSV,
        depth: Depth::Points,
        render: |results, _| gradebook::canvas(results),
    },
    Export {
        file: "moodle.csv",
        label: "Moodle",
        kind: CSV,
        depth: Depth::Points,
        render: |results, _| gradebook::moodle(results),
    },
    Export {
        file: "brightspace.csv",
        label: "Brightspace",
        kind: CSV,
        depth: Depth::Points,
        render: |results, _| gradebook::brightspace(results),
    },
    Export {
        file: "similarity.csv",
        label: "Similarity",
        kind: CSV,
        depth: Depth::Sources,
        render: |results, exhibits| gradebook::similarity(&ranked_pairs(results, exhibits)),
    },
    Export {
        file: "results.json",
        label: "JSON",
        kind: "application/json",
        depth: Depth::Reports,
        render: |results, _| json::render(results),
    },
];

/// What the gradebook shows, and so what its exports hold.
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
        let assignment = encoded(self.assignment.as_deref().unwrap_or(Self::TERM));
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
    fn file_name(&self, assignment: &str, is_pending: bool, file: &str) -> String {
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

/// Sends `text` as a file to save.
pub(super) fn attachment(name: &str, kind: &str, text: String) -> Response {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let disposition = format!(
        "attachment; filename={}; filename*=UTF-8''{}",
        name.replace(|letter| !is_plain(letter), "_"),
        encoded(name).replace("%2E", ".")
    );
    (
        [
            (CONTENT_TYPE, kind.to_owned()),
            (CONTENT_DISPOSITION, disposition),
        ],
        text,
    )
        .into_response()
}

/// Excel reads accents rightly only after a byte order mark. A file without accents gets none, as
/// some programs would take it for part of the first heading.
pub(super) fn spreadsheet(name: &str, text: String) -> Response {
    let mark = if text.is_ascii() { "" } else { "\u{feff}" };
    attachment(name, CSV, format!("{mark}{text}"))
}

async fn term_export(
    app: &App,
    term: &Term,
    selection: &Selection,
    students: &[User],
) -> Result<Response> {
    let sittings: Vec<_> = term.sittings().collect();
    drop(app.publisher.hold().await?);
    let totals = grades::ledger::totals(&app.store, students, &sittings).await?;
    let is_pending = totals
        .iter()
        .flatten()
        .flatten()
        .any(|it| it.state.is_pending());
    let titles = sittings.iter().map(|it| it.assignment.title.as_str());
    let header: Vec<&str> = ["student", "name", "email", "section"]
        .into_iter()
        .chain(titles)
        .chain(["total"])
        .collect();
    let row = |(user, totals): (&User, &Vec<Option<Total>>)| {
        let email = user.student().email.unwrap_or_default();
        let mut row = vec![
            user.name.clone(),
            user.full_name.clone(),
            email,
            user.section.clone(),
        ];
        row.extend(
            totals
                .iter()
                .map(|total| total.iter().copied().sum::<Total>().to_string()),
        );
        row.push(totals.iter().flatten().copied().sum::<Total>().to_string());
        row
    };
    let text = gradebook::csv(&header, students.iter().zip(&totals).map(row));
    Ok(spreadsheet(
        &selection.file_name("", is_pending, TERM_FILE),
        text,
    ))
}

pub async fn export(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(file): Path<String>,
    Query(selection): Query<Selection>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let students = app.store.users(&selection.students(&user), None).await?;
    if file == TERM_FILE {
        return term_export(&app, &term, &selection, &students).await;
    }
    let export = EXPORTS.iter().find(|export| export.file == file);
    let &Export {
        kind,
        depth,
        render,
        ..
    } = export.ok_or(Error::NotFound("there is no such export".into()))?;
    let live = selection.assignment(&term)?;
    let (results, exhibits) =
        grades::class_results(&app.store, &term.catalogue, &live, &students, depth).await?;
    let is_pending = results
        .students
        .iter()
        .flat_map(|it| &it.marks)
        .any(|mark| mark.pending);
    let text = blocking(move || Ok(render(&results, &exhibits))).await?;
    let subject = Some(&*live.stored.id).filter(|id| !id.is_empty());
    let name = selection.file_name(subject.unwrap_or("all-problems"), is_pending, &file);
    Ok(match kind {
        HTML => (
            [
                (CONTENT_TYPE, HTML),
                (CONTENT_SECURITY_POLICY, REPORT_POLICY),
            ],
            text,
        )
            .into_response(),
        CSV => spreadsheet(&name, text),
        _ => attachment(&name, kind, text),
    })
}
