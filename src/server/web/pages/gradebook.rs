//! For instructors: the gradebook, and the exports and the class report of `rjudge grade`.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::problems::unscheduled;
use super::{Paging, encoded, page};
use crate::course::{gradebook, pages};
use crate::grading::Assignment;
use crate::grading::results::Results;
use crate::report::json;
use crate::server::catalogue::Catalogue;
use crate::server::error::{Error, Result, blocking};
use crate::server::grades::{self, Depth, Standing};
use crate::server::store::{Role, User};
use crate::server::web::Shared;
use crate::server::web::visitor::{Frame, Visitor};

const CSV: &str = "text/csv; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
/// The class report has its own style and script, so the browser must treat it as another site.
const REPORT_POLICY: &str = "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; \
                             script-src 'unsafe-inline'; frame-ancestors 'none'";

struct Export {
    file: &'static str,
    label: &'static str,
    kind: &'static str,
    render: fn(&Results) -> String,
}

const EXPORTS: [Export; 5] = [
    Export {
        file: "report.html",
        label: "Class report",
        kind: HTML,
        render: pages::class_report,
    },
    Export {
        file: "grades.csv",
        label: "Spreadsheet",
        kind: CSV,
        render: gradebook::grades,
    },
    Export {
        file: "canvas.csv",
        label: "Canvas",
        kind: CSV,
        render: gradebook::canvas,
    },
    Export {
        file: "moodle.csv",
        label: "Moodle",
        kind: CSV,
        render: gradebook::moodle,
    },
    Export {
        file: "results.json",
        label: "JSON",
        kind: "application/json",
        render: |results| json::render(results),
    },
];

#[derive(Template)]
#[template(path = "server/templates/gradebook.html")]
struct GradebookPage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    chosen: &'a str,
    assignment: &'a Assignment,
    paging: Paging,
    neighbours: [Option<String>; 2],
    rows: Vec<(User, Vec<Option<Standing>>)>,
}

impl GradebookPage<'_> {
    fn query(&self) -> String {
        format!("assignment={}", encoded(self.chosen))
    }
}

#[derive(Deserialize)]
pub struct Choice {
    /// An empty value selects all problems.
    #[serde(default)]
    assignment: String,
}

impl Choice {
    fn among(&self, catalogue: &Catalogue, user: &User) -> Result<Assignment> {
        if self.assignment.is_empty() {
            return Ok(unscheduled("All problems", catalogue.problems_for(user)));
        }
        let chosen = catalogue
            .assignments
            .iter()
            .find(|live| live.stored.id == self.assignment);
        chosen
            .and_then(|live| live.assignment.clone())
            .ok_or(Error::NotFound("there is no such assignment".into()))
    }
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(choice): Query<Choice>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let assignment = &choice.among(&catalogue, &user)?;
    let mut students = app
        .store
        .users(Some(Role::Student), &paging.find, paging.rows())
        .await?;
    let neighbours = paging.neighbours(&mut students);
    let standings = grades::standings(&app.store, assignment, &students).await?;
    let rows = students.into_iter().zip(standings).collect();
    let chosen = &choice.assignment;
    page(&GradebookPage {
        frame: visitor.frame,
        catalogue: &catalogue,
        chosen,
        assignment,
        paging,
        neighbours,
        rows,
    })
}

pub async fn export(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(file): Path<String>,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let export = EXPORTS.iter().find(|export| export.file == file);
    let &Export { kind, render, .. } =
        export.ok_or(Error::NotFound("there is no such export".into()))?;
    let catalogue = app.publisher.catalogue();
    let students = app.store.users(Some(Role::Student), "", None).await?;
    let depth = if kind == CSV {
        Depth::Points
    } else {
        Depth::Reports
    };
    let results = grades::results(
        &app.store,
        &choice.among(&catalogue, &user)?,
        &students,
        depth,
    )
    .await?;
    let text = blocking(move || Ok(render(&results))).await?;
    let handling = match kind {
        HTML => (CONTENT_SECURITY_POLICY, REPORT_POLICY.to_owned()),
        _ => (CONTENT_DISPOSITION, format!("attachment; filename={file}")),
    };
    Ok(([(CONTENT_TYPE, kind.to_owned()), handling], text).into_response())
}
