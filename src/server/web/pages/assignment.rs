//! The page of one assignment, and the button that starts its clock.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};

use super::overview::{Overview, length};
use super::{encoded, page, sentence, wording};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::grades::{SlipOffer, Work};
use crate::store::{Action, Announcement, GradeMove, GradeState, User};
use crate::term::Phase;
use crate::web::Shared;
use crate::web::visitor::{Frame, Visitor};

#[derive(Template)]
#[template(path = "assignment.html")]
struct AssignmentPage<'a> {
    frame: Frame,
    user: &'a User,
    overview: Overview<'a>,
    announcements: Vec<Announcement>,
    /// The changes to the user's points that their own work did not cause.
    moves: Vec<GradeMove>,
    /// What one more slip day would do, if the assignment allows any.
    slip: Option<SlipOffer>,
}

pub fn address(id: &str) -> String {
    format!("/assignments/{}", encoded(id))
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let catalogue = term.catalogue.clone();
    let problems = catalogue.assignment(&id).map(|live| live.problem_ids());
    let work = Work::of(&app.store, term, &problems.unwrap_or_default()).await?;
    let term = &work.term;
    let sitting = term.find_sitting(&id)?;
    let mut announcements = app.store.announcements().await?;
    announcements.retain(|it| it.assignment_id.as_ref() == Some(sitting.id()) && it.is_for(term));
    let mut moves = app.store.moves_of(user.id, sitting.id()).await?;
    // A problem that has left the assignment may be in an exam now.
    moves.retain(|it| {
        term.may_list(&sitting)
            && !work.withholds(&sitting, &it.problem_id)
            && !sitting.holds_marks_on(&it.problem_id)
    });
    let mut slip = None;
    if sitting.assignment.schedule.late.slip_days > 0 && !user.is_staff() {
        slip = Some(SlipOffer::of(&app.store, &work, &sitting, 1).await?);
    }
    page(&AssignmentPage {
        frame: visitor.frame,
        user: &user,
        overview: Overview::of(&work, sitting),
        announcements,
        moves,
        slip,
    })
}

#[derive(Template)]
#[template(path = "opening.html")]
struct OpeningPage<'a> {
    frame: Frame,
    title: &'a str,
    opens: Moment,
}

/// A link in an LMS leads here while its assignment is not open. It tells no more than the home page.
pub async fn opening(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let live = term
        .catalogue
        .assignment(&id)
        .filter(|live| !live.stored.is_retired());
    let upcoming = live.and_then(|live| Some((live.title(), term.sitting(live)?.window.opens()?)));
    match upcoming {
        _ if term.find_sitting(&id).is_ok() => Ok(Redirect::to(&address(&id)).into_response()),
        Some((title, opens)) => page(&OpeningPage {
            frame: visitor.frame,
            title,
            opens,
        }),
        None => Ok(Redirect::to("/").into_response()),
    }
}

pub async fn start(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    app.start(&user, &id).await?;
    Ok(Redirect::to(&address(&id)))
}

pub async fn spend_slip_day(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Redirect> {
    app.spend_slip_days(&user, &id, std::num::NonZeroU32::MIN)
        .await?;
    Ok(Redirect::to(&format!("{}#slip-days", address(&id))))
}
