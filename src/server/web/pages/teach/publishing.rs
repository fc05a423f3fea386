//! Shows what a change to the catalogue will do, and makes it once the instructor agrees.

use askama::Template;
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::changes;
use super::fields::Upload;
use crate::error::Result;
use crate::publish::{Edit, Notice};
use crate::store::{ChangeId, Effect, User};
use crate::web::pages::page;
use crate::web::proposals::{ProposalId, Publication};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "teach/preview.html")]
struct PreviewPage<'a> {
    frame: Frame,
    publication: &'a Publication,
    effects: &'a [Effect],
    seal: String,
    /// Whether the catalogue has changed since the instructor last looked.
    has_changed: bool,
}

#[derive(Deserialize)]
pub struct Consent {
    /// The [`seal`] of the effects that the instructor saw.
    #[serde(default)]
    seal: String,
    /// If it is set, new problems stay closed until an assignment lists them.
    reserve: Option<String>,
}

fn seal(effects: &[Effect]) -> Result<String> {
    Ok(blake3::hash(&serde_json::to_vec(effects)?).to_string())
}

fn opens_new(effect: &Effect) -> Option<&str> {
    match effect {
        Effect::Opens {
            problem,
            is_new: true,
        } => Some(problem),
        _ => None,
    }
}

impl PreviewPage<'_> {
    /// Whether a new problem opens only because it is in no assignment.
    fn can_reserve(&self) -> bool {
        let assignments = || self.publication.edits.iter().filter_map(Edit::assignment);
        let mut opened = self.effects.iter().filter_map(opens_new);
        opened.any(|problem| !assignments().any(|it| it.lists(problem)))
    }
}

/// The page that tells what came of a change.
pub(super) fn outcome(logged: Option<ChangeId>) -> String {
    logged.map_or("/teach/catalogue".to_owned(), changes::address)
}

/// Leads to the preview of `edits`.
pub(super) fn propose(
    app: &App,
    author: &User,
    title: String,
    edits: Vec<Edit>,
    notices: Vec<Notice>,
) -> Result<Redirect> {
    let publication = Publication {
        title,
        edits,
        notices,
        outcome: None,
    };
    let id = app.proposals.publications.add(author.id, publication)?;
    Ok(Redirect::to(&format!("/teach/previews/{id}")))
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
    propose(&app, &user, title, edits, notices)
}

pub async fn preview(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
) -> Result<Response> {
    let publication = app.proposals.publications.open(user.id, &id).await?;
    if let Some(outcome) = &publication.outcome {
        return Ok(Redirect::to(outcome).into_response());
    }
    let effects = app
        .publisher
        .hold()
        .await?
        .preview(&publication.edits)
        .await?;
    page(&PreviewPage {
        frame: visitor.frame,
        publication: &publication,
        seal: seal(&effects)?,
        effects: &effects,
        has_changed: false,
    })
}

pub async fn confirm(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
    Form(consent): Form<Consent>,
) -> Result<Response> {
    let mut publication = app.proposals.publications.open(user.id, &id).await?;
    if let Some(outcome) = &publication.outcome {
        return Ok(Redirect::to(outcome).into_response());
    }
    let held = app.publisher.hold().await?;
    let effects = held.preview(&publication.edits).await?;
    let seal = seal(&effects)?;
    if seal != consent.seal {
        let again = page(&PreviewPage {
            frame: visitor.frame,
            publication: &publication,
            effects: &effects,
            seal,
            has_changed: true,
        });
        return Ok((StatusCode::CONFLICT, again?).into_response());
    }
    let mut edits = publication.edits.clone();
    for edit in &mut edits {
        if let Edit::PutProblem(live) = edit {
            let is_new = effects
                .iter()
                .filter_map(opens_new)
                .any(|id| id == live.id());
            live.is_reserved |= is_new && consent.reserve.is_some();
        }
    }
    let address = outcome(held.apply(&edits, Some(&user)).await?);
    publication.outcome = Some(address.clone());
    Ok(Redirect::to(&address).into_response())
}
