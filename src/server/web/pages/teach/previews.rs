//! Shows what a change will do, and makes it once the instructor agrees.

use askama::Template;
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use tokio::sync::OwnedMutexGuard;

use super::changes;
use super::fields::{Fields, Upload};
use crate::error::{Error, Result};
use crate::publish::{Edit, LockedCatalogue, Notice, Plan, Preview};
use crate::store::{Amends, Consequence, ConsequenceKind, Effect, Quantity, Rejudge, User};
use crate::web::pages::page;
use crate::web::proposals::{PlannedChange, ProposalId};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "teach/preview.html")]
struct PreviewPage<'a> {
    frame: Frame,
    change: &'a PlannedChange,
    effects: &'a [Effect],
    consequences: &'a [Consequence],
    seal: String,
    /// Whether it adds a problem that may be opened for practice, or kept closed.
    offers_practice: bool,
    /// How many submissions of a rejudge were made on an older version of the problem.
    on_other_versions: usize,
    /// What giving their attempts back would do.
    returned: Vec<Consequence>,
    /// Whether the course has changed since the instructor last looked.
    has_changed: bool,
}

impl PreviewPage<'_> {
    fn changes_nothing(&self) -> bool {
        matches!(self.change.plan, Plan::Publish(_)) && self.effects.is_empty()
    }
}

/// Lists the new problems for which neither an assignment nor their own file says if they are open.
fn undecided(held: &LockedCatalogue, plan: &Plan) -> Vec<String> {
    let Plan::Publish(edits) = plan else {
        return Vec::new();
    };
    let is_decided = |id: &str| {
        held.catalogue.is_in_use(id)
            || edits
                .iter()
                .filter_map(Edit::assignment)
                .any(|it| it.lists(id))
    };
    let new = edits.iter().filter_map(|edit| match edit {
        Edit::PutProblem(live) if live.unpacked.problem.is_practice.is_none() => Some(live.id()),
        _ => None,
    });
    new.filter(|id| !is_decided(id))
        .map(str::to_owned)
        .collect()
}

/// Returns `plan` with the choices that were made on its preview.
fn with_choices(held: &LockedCatalogue, plan: &Plan, choices: &Fields) -> Plan {
    let mut chosen = plan.clone();
    match &mut chosen {
        Plan::Publish(edits) if choices.has("open") || choices.has("reserve") => {
            let is_open = Some(!choices.has("reserve"));
            let problems = undecided(held, plan).into_iter();
            edits.extend(problems.map(|problem| Edit::SetPractice { problem, is_open }));
        }
        Plan::Rejudge(rejudge) => {
            rejudge.amends = Amends {
                returns_attempts: choices.has("return-attempts"),
                keeps_better: choices.has("keep-better"),
            };
        }
        _ => {}
    }
    chosen
}

/// Carries out `plan`, and returns the address of the page that tells what came of it.
async fn carry_out(
    app: &App,
    held: LockedCatalogue<'_>,
    plan: &Plan,
    preview: Preview,
    author: &User,
) -> Result<String> {
    let logged = held.carry_out(plan, preview, Some(author)).await?;
    app.queue.wake();
    Ok(match plan {
        // An assistant may not read the log.
        Plan::Grant(grant) if !author.is_instructor() => {
            format!("/teach/students/{}", grant.students[0].id)
        }
        _ => logged.map_or("/teach/catalogue".to_owned(), changes::address),
    })
}

fn lead_to_preview(
    app: &App,
    author: &User,
    title: String,
    plan: Plan,
    notices: Vec<Notice>,
) -> Result<Redirect> {
    let change = PlannedChange {
        title,
        plan,
        notices,
        outcome: None,
    };
    let id = app.proposals.changes.add(author.id, change)?;
    Ok(Redirect::to(&format!("/teach/previews/{id}")))
}

/// Leads to the preview of `plan`.
pub(super) fn propose(app: &App, author: &User, title: String, plan: Plan) -> Result<Redirect> {
    lead_to_preview(app, author, title, plan, Vec::new())
}

/// Carries out `plan` at once if it does no more than the instructor has typed, and else leads to
/// its preview.
pub(super) async fn propose_if_needed(
    app: &App,
    held: LockedCatalogue<'_>,
    author: &User,
    title: String,
    plan: Plan,
) -> Result<Redirect> {
    let preview = held.preview(&plan).await?;
    if preview.needs_consent() {
        return propose(app, author, title, plan);
    }
    Ok(Redirect::to(
        &carry_out(app, held, &plan, preview, author).await?,
    ))
}

pub async fn propose_upload(
    State(app): Shared,
    Extension(user): Extension<User>,
    form: Multipart,
) -> Result<Redirect> {
    let upload = Upload::read(form).await?;
    let title = format!("Publish {}", upload.name);
    let reading = app.publisher.read_upload(upload.name, upload.contents);
    let (edits, notices) = reading.await?;
    lead_to_preview(&app, &user, title, Plan::Publish(edits), notices)
}

async fn render(
    frame: Frame,
    held: &LockedCatalogue<'_>,
    change: &PlannedChange,
    has_changed: bool,
) -> Result<Response> {
    let preview = held.preview(&change.plan).await?;
    let mut returned = Vec::new();
    if let Plan::Rejudge(rejudge) = &change.plan {
        let amends = Amends {
            returns_attempts: true,
            ..rejudge.amends
        };
        let plan = Plan::Rejudge(Rejudge {
            amends,
            ..rejudge.clone()
        });
        returned = held.preview(&plan).await?.consequences;
        returned.retain(|it| it.kind == ConsequenceKind::GivesAttempts);
    }
    page(&PreviewPage {
        frame,
        change,
        effects: &preview.effects,
        consequences: &preview.consequences,
        seal: preview.seal()?,
        offers_practice: !undecided(held, &change.plan).is_empty(),
        on_other_versions: preview.on_other_versions.len(),
        returned,
        has_changed,
    })
}

/// An assistant comes here only for a slip day that they return.
async fn open(app: &App, user: &User, id: &ProposalId) -> Result<OwnedMutexGuard<PlannedChange>> {
    match app.proposals.changes.open(user.id, id).await {
        Err(Error::NotFound(_)) if !user.is_instructor() => Err(Error::Forbidden(
            "this preview is not yours, or has expired; start again".into(),
        )),
        found => found,
    }
}

pub async fn preview(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
) -> Result<Response> {
    let change = open(&app, &user, &id).await?;
    if let Some(outcome) = &change.outcome {
        return Ok(Redirect::to(outcome).into_response());
    }
    render(visitor.frame, &app.publisher.hold().await?, &change, false).await
}

pub async fn confirm(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
    Form(choices): Form<Fields>,
) -> Result<Response> {
    let mut change = open(&app, &user, &id).await?;
    if let Some(outcome) = &change.outcome {
        return Ok(Redirect::to(outcome).into_response());
    }
    let held = app.publisher.hold().await?;
    if held.preview(&change.plan).await?.seal()? != choices.get("seal") {
        let again = render(visitor.frame, &held, &change, true).await?;
        return Ok((StatusCode::CONFLICT, again).into_response());
    }
    let plan = with_choices(&held, &change.plan, &choices);
    let preview = held.preview(&plan).await?;
    let address = carry_out(&app, held, &plan, preview, &user).await?;
    change.outcome = Some(address.clone());
    Ok(Redirect::to(&address).into_response())
}
