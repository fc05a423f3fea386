//! The log of who changed what, and the grades that each change moved.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use rjudge_base::counted;
use rjudge_course::grading::shown;
use serde::Deserialize;

use super::paging::Paging;
use crate::error::{Error, Result};
use crate::published::catalogue::Catalogue;
use crate::store::{Action, ChangeId, Consequence, Effect, GradeMove, LoggedChange, Quantity};
use crate::web::Shared;
use crate::web::pages::{count_of, cut_to_page, encoded, page};
use crate::web::visitor::{Frame, Visitor};

const LISTED: u32 = 100;

#[derive(Template)]
#[template(path = "teach/log.html")]
struct LogPage {
    frame: Frame,
    changes: Vec<LoggedChange>,
    older: Option<ChangeId>,
}

#[derive(Template)]
#[template(path = "teach/change.html")]
struct ChangePage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    change: &'a LoggedChange,
    effects: &'a [Effect],
    consequences: &'a [Consequence],
    /// The problems that it replaced, with how many of their results are from an older version.
    outdated: Vec<(&'a str, u32)>,
    moves: Vec<GradeMove>,
    neighbours: [Option<String>; 2],
    /// How many submissions are still to be judged, if the change is a rejudge.
    queued: usize,
}

#[derive(Deserialize)]
pub struct Position {
    before: Option<ChangeId>,
}

pub(super) fn address(change: ChangeId) -> String {
    format!("/teach/log/{change}")
}

pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(position): Query<Position>,
) -> Result<Response> {
    drop(app.publisher.hold().await?);
    let mut changes = app.store.changes(position.before, LISTED + 1).await?;
    let has_more = cut_to_page(&mut changes, LISTED);
    page(&LogPage {
        frame: visitor.frame,
        older: changes.last().filter(|_| has_more).map(|last| last.id),
        changes,
    })
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(id): Path<ChangeId>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let missing = || Error::NotFound(format!("the log has no entry {id}"));
    // The queue is counted first. If it is empty by then, the ledger gets every result below.
    let queued = match app.store.change(id).await?.ok_or_else(missing)?.action {
        Action::Rejudged {
            problem,
            submission,
            ..
        } => app.store.count_rejudging(&problem, submission).await?,
        _ => 0,
    };
    let held = app.publisher.hold().await?;
    let change = app.store.change(id).await?.ok_or_else(missing)?;
    let mut moves = app.store.moves_by(id, paging.rows()).await?;
    let catalogue = held.catalogue.clone();
    drop(held);
    let counts = app.store.outdated_results().await?;
    let outdated = change
        .action
        .effects()
        .iter()
        .filter_map(|effect| match effect {
            Effect::ReplacesProblem { id } => Some((id.as_str(), *counts.get(id)?)),
            _ => None,
        });
    page(&ChangePage {
        consequences: &change.consequences,
        outdated: outdated.collect(),
        frame: visitor.frame,
        catalogue: &catalogue,
        change: &change,
        effects: change.action.effects(),
        neighbours: paging.neighbours(&mut moves),
        moves,
        queued: queued as usize,
    })
}
