//! The files of `rjudge grade`, and the term's totals, for the students that the gradebook shows.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use rjudge_course::exhibits::ReportPage;
use rjudge_course::exports::{EXPORTS, Export, Media, REPORT};
use rjudge_course::gradebook;
use rjudge_course::grading::Assignment;
use rjudge_course::grading::Task;
use serde::Deserialize;

use super::downloads::{attachment, spreadsheet};
use super::selection::Selection;
use crate::error::{Error, Result, blocking};
use crate::grades::{self, Total};
use crate::store::User;
use crate::term::Term;
use crate::web::pages::encoded;
use crate::web::{App, Shared};

const TERM_FILE: &str = "term.csv";
const GRADES_FILE: &str = "grades.csv";
/// The class report has its own style and script, so the browser must treat it as another site.
const REPORT_POLICY: &str = "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; \
                             script-src 'unsafe-inline'; frame-ancestors 'none'";

/// A class report with more results than this has a page for each problem.
const MAX_RESULTS_ON_A_PAGE: usize = 5_000;

#[derive(Deserialize)]
pub struct WantedPage {
    problem: Option<String>,
}

/// Cuts `assignment` down to `problem`, or to its first one, and lists the pages of all its problems.
fn keep_one_problem(
    assignment: &mut Assignment,
    problem: Option<&str>,
    selection: &Selection,
) -> Result<Vec<ReportPage>> {
    let tasks = &assignment.tasks;
    let kept = tasks
        .iter()
        .find(|task| problem.is_none_or(|id| task.problem.id() == id));
    let kept = kept.ok_or(Error::NotFound(
        "this assignment has no such problem".into(),
    ))?;
    let page = |task: &Task| ReportPage {
        title: task.title().to_owned(),
        address: format!(
            "?{}&problem={}",
            selection.export_query(),
            encoded(task.problem.id())
        ),
        is_current: task.problem.id() == kept.problem.id(),
    };
    let pages = tasks.iter().map(page).collect();
    assignment.title = format!("{}: {}", assignment.title, kept.title());
    assignment.tasks = vec![kept.clone()];
    Ok(pages)
}

async fn term_export(
    app: &App,
    term: &Term,
    selection: &Selection,
    students: &[User],
) -> Result<Response> {
    let sittings = term.graded_sittings();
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
    Path(mut file): Path<String>,
    Query(selection): Query<Selection>,
    Query(wanted): Query<WantedPage>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let students = app.store.users(&selection.students(&user), None).await?;
    // The gradebook's buttons send the selection as it is in the form, which may be newer than they are.
    match (file.as_str(), selection.is_term(), selection.is_stated()) {
        (TERM_FILE, true, _) | (GRADES_FILE, true, true) => {
            return term_export(&app, &term, &selection, &students).await;
        }
        (TERM_FILE, false, _) => GRADES_FILE.clone_into(&mut file),
        (_, true, true) => {
            return Err(Error::Invalid(
                "this file is made for one assignment; go back and choose one".into(),
            ));
        }
        _ => {}
    }
    let export = EXPORTS.iter().find(|export| export.file == file);
    let &Export {
        media,
        depth,
        render,
        ..
    } = export.ok_or(Error::NotFound("there is no such export".into()))?;
    let live = selection.assignment(&term)?;
    let part = live.assignment.clone();
    let mut part = part.ok_or(Error::NotFound("this assignment cannot be read".into()))?;
    let mut pages = Vec::new();
    if file == REPORT
        && (wanted.problem.is_some() || part.tasks.len() * students.len() > MAX_RESULTS_ON_A_PAGE)
    {
        pages = keep_one_problem(&mut part, wanted.problem.as_deref(), &selection)?;
    }
    let (results, mut exhibits) =
        grades::class_results(&app.store, &term, &live, part, &students, depth).await?;
    exhibits.pages = pages;
    let is_pending = results
        .students
        .iter()
        .flat_map(|it| &it.marks)
        .any(|mark| mark.pending);
    let text = blocking(move || Ok(render(&results, &exhibits))).await?;
    let subject = Some(&*live.stored.id).filter(|id| !id.is_empty());
    let name = selection.file_name(subject.unwrap_or("all-problems"), is_pending, &file);
    Ok(match media {
        Media::Html => ([(CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(text)).into_response(),
        Media::Csv => spreadsheet(&name, text),
        Media::Json => attachment(&name, "application/json", text),
    })
}
