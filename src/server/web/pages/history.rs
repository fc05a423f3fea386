//! The list of submissions, and its search.

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;

use super::{cut_to_page, encoded, is_problem_named, page, wording};
use crate::error::Result;
use crate::grades::{self, Credit, CreditStatus};
use crate::language::say;
use crate::published::catalogue::id_for;
use crate::store::{Submission, SubmissionFilter, SubmissionId, User, UserFilter, UserId};
use crate::term::Term;
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

const LISTED: u32 = 50;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame,
    term: &'a Term,
    search: &'a Search,
    rows: Vec<(Submission, Vec<Credit>)>,
    older: Option<SubmissionId>,
}

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    problem: String,
    /// Only staff may choose whose submissions to list.
    #[serde(default)]
    name: String,
    before: Option<SubmissionId>,
}

/// Returns `None` for everyone. The whole name of an account means that account alone.
async fn authors(app: &App, reader: &User, words: &str) -> Result<Option<Vec<UserId>>> {
    if !reader.is_staff() {
        return Ok(Some(vec![reader.id]));
    }
    if reader.is_instructor() && words.is_empty() {
        return Ok(None);
    }
    let is_in_reach =
        |user: &User| user.id == reader.id || reader.oversees(user.role, &user.section);
    if let Some(named) = app.store.user_named(words).await?.filter(is_in_reach) {
        return Ok(Some(vec![named.id]));
    }
    let filter = UserFilter {
        words,
        ..UserFilter::default()
    };
    let found = app.store.users(&filter, None).await?.into_iter();
    Ok(Some(
        found.filter(is_in_reach).map(|user| user.id).collect(),
    ))
}

/// Returns `None` for all problems. A whole id or alias means that problem alone.
fn problems(term: &Term, words: &str) -> Option<Vec<String>> {
    if words.is_empty() {
        return None;
    }
    if let Some(id) = id_for(words, term.problems()) {
        return Some(vec![id.to_owned()]);
    }
    let found = term
        .problems()
        .filter(|it| is_problem_named(&it.problem, words));
    // A problem that has been withdrawn is still found by its id.
    Some(
        found
            .map(|it| it.problem.id())
            .chain([words])
            .map(str::to_owned)
            .collect(),
    )
}

pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(search): Query<Search>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let filter = SubmissionFilter {
        users: authors(&app, &user, search.name.trim()).await?,
        problems: problems(&term, search.problem.trim()),
        before: search.before,
    };
    let mut rows = app.submissions_for(&term, filter, LISTED + 1).await?;
    let has_more = cut_to_page(&mut rows, LISTED);
    let older = rows.last().filter(|_| has_more).map(|last| last.id);
    let credits = grades::credits(&app.store, &term, &rows).await?;
    page(&HistoryPage {
        frame: visitor.frame,
        term: &term,
        search: &search,
        rows: rows.into_iter().zip(credits).collect(),
        older,
    })
}
