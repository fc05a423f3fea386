//! What a student had in the editor when their time ended, and counting it as a submission.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::student::overseen;
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::jobs::job::Code;
use crate::store::{Action, Desk, HandIn, SubmissionId, User, UserId};
use crate::web::pages::{encoded, page};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Deserialize)]
pub struct Wanted {
    assignment: String,
    problem: String,
}

struct LastDraft {
    saved: Moment,
    code: Code,
    /// A submission that has the same code and counts, if there is one.
    handed_in: Option<SubmissionId>,
}

#[derive(Template)]
#[template(path = "teach/last_draft.html")]
struct DraftPage {
    frame: Frame,
    student: User,
    wanted: Wanted,
    draft: Option<LastDraft>,
}

async fn last_draft(
    app: &App,
    reader: &User,
    student: &User,
    wanted: &Wanted,
) -> Result<Option<LastDraft>> {
    let reader = app.term_for(reader).await?;
    let live = reader.find_sitting(&wanted.assignment)?.live;
    let sitting = app.term_for(student).await?.sitting(live);
    let sitting = sitting.filter(|it| it.task(&wanted.problem).is_some());
    let sitting = sitting.ok_or(Error::NotFound("the assignment has no such problem".into()))?;
    if sitting.end_if_over().is_none() {
        return Err(Error::Forbidden(
            "a draft can be read only after the student's time has ended".into(),
        ));
    }
    let is_in_time = |time: Moment| sitting.window.place(time).is_ok();
    let desk = Desk {
        user: student.id,
        problem: &wanted.problem,
    };
    let versions = app.store.draft_versions(desk).await?;
    let Some(version) = versions.iter().find(|it| is_in_time(it.saved)) else {
        return Ok(None);
    };
    let Some((_, code)) = app.store.draft(desk, Some(version.id)).await? else {
        return Ok(None);
    };
    let attempts = app.store.attempts(&[student.id], &[desk.problem]).await?;
    let mut handed_in = None;
    for attempt in attempts.iter().filter(|it| is_in_time(it.created)) {
        if app.store.code(attempt.id).await?.source().hash() == code.source().hash() {
            handed_in = Some(attempt.id);
        }
    }
    Ok(Some(LastDraft {
        saved: version.saved,
        code,
        handed_in,
    }))
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Query(wanted): Query<Wanted>,
) -> Result<Response> {
    let student = overseen(&app, &user, id).await?;
    page(&DraftPage {
        frame: visitor.frame,
        draft: last_draft(&app, &user, &student, &wanted).await?,
        student,
        wanted,
    })
}

/// The draft counts as handed in when it was saved, and uses no attempt.
pub async fn count(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Form(wanted): Form<Wanted>,
) -> Result<Redirect> {
    let student = overseen(&app, &user, id).await?;
    let held = app.publisher.hold().await?;
    let draft = last_draft(&app, &user, &student, &wanted).await?;
    let draft = draft.ok_or(Error::NotFound(
        "the student saved no draft in their time".into(),
    ))?;
    let submission = match draft.handed_in {
        Some(submission) => submission,
        None => {
            let work = HandIn {
                user: student.id,
                problem: &wanted.problem,
                version: &held.catalogue.published(&wanted.problem)?.unpacked.version,
                code: &draft.code,
                time: draft.saved,
                spent_on: &[],
            };
            let action = Action::CountedDraft {
                student: student.label(),
                assignment: wanted.assignment.clone(),
                problem: wanted.problem.clone(),
                saved: draft.saved,
            };
            app.store.submit_for(work, &user, &action).await?
        }
    };
    app.queue.wake();
    Ok(Redirect::to(&format!("/submissions/{submission}")))
}
