//! Writing and removing announcements.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};

use super::fields::{Fields, prose};
use crate::error::{Error, Result};
use crate::published::catalogue::Catalogue;
use crate::store::{Announcement, AnnouncementId, User};
use crate::web::Shared;
use crate::web::pages::{MAX_TEXT_CHARS, page};
use crate::web::visitor::{Frame, Visitor};

const HOME: &str = "/teach/announcements";

#[derive(Template)]
#[template(path = "teach/announcements.html")]
struct AnnouncementsPage<'a> {
    frame: Frame,
    catalogue: &'a Catalogue,
    announcements: Vec<Announcement>,
}

pub async fn show(State(app): Shared, Extension(visitor): Extension<Visitor>) -> Result<Response> {
    page(&AnnouncementsPage {
        frame: visitor.frame,
        catalogue: &app.publisher.catalogue(),
        announcements: app.store.announcements().await?,
    })
}

pub async fn add(
    State(app): Shared,
    Extension(user): Extension<User>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let text = prose("an announcement", fields.get("text"))?;
    if text.is_empty() {
        return Err(Error::Invalid(
            "the announcement is empty; go back and write one".into(),
        ));
    }
    let catalogue = app.publisher.catalogue();
    let about = fields
        .has("assignment")
        .then(|| catalogue.find(fields.get("assignment")));
    let about = about.transpose()?.map(|live| &live.stored.id);
    app.store.announce(&user, about, &text).await?;
    Ok(Redirect::to(HOME))
}

pub async fn remove(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<AnnouncementId>,
) -> Result<Redirect> {
    app.store.remove_announcement(&user, id).await?;
    Ok(Redirect::to(HOME))
}
