//! A user's own password and API tokens.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::{SecretPage, login, page, refused};
use crate::common::secret::{MIN_PASSWORD_CHARS, Password};
use crate::error::{Error, Result};
use crate::language::say;
use crate::store::{Credential, CredentialId, CredentialKind, User};
use crate::web::Shared;
use crate::web::visitor::{Frame, Peer, Visitor};

#[derive(Template)]
#[template(path = "account.html")]
struct AccountPage<'a> {
    frame: &'a Frame,
    user: &'a User,
    site: &'a str,
    tokens: Vec<Credential>,
    has_changed: bool,
    complaint: Option<String>,
}

#[derive(Deserialize)]
pub struct AccountQuery {
    changed: Option<String>,
}

#[derive(Deserialize)]
pub struct PasswordChange {
    current: Password,
    password: Password,
}

#[derive(Deserialize)]
pub struct Labelled {
    #[serde(default)]
    label: String,
}

pub async fn show(
    State(app): Shared,
    Extension(Visitor { frame, site, .. }): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(query): Query<AccountQuery>,
) -> Result<Response> {
    let tokens = app.store.tokens(user.id).await?;
    let has_changed = query.changed.is_some();
    page(&AccountPage {
        frame: &frame,
        user: &user,
        site: &site,
        tokens,
        has_changed,
        complaint: None,
    })
}

pub async fn change_password(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Extension(peer): Extension<Peer>,
    Form(change): Form<PasswordChange>,
) -> Result<Response> {
    let changed = async {
        app.authenticate(&user.name, change.current, peer.address)
            .await
            .map_err(|error| match error {
                Error::Unauthorized(_) => Error::Invalid(say("error-wrong-password").into()),
                other => other,
            })?;
        app.store
            .change_password(&user, &change.password.hash().await?)
            .await
    };
    let Err(error) = changed.await else {
        return login::start_session(&app, &visitor, &user, "/account?changed").await;
    };
    let frame = &visitor.frame;
    let site = &visitor.site;
    let tokens = app.store.tokens(user.id).await?;
    refused(error, |why| {
        page(&AccountPage {
            frame,
            user: &user,
            site,
            tokens,
            has_changed: false,
            complaint: Some(why),
        })
    })
}

pub async fn create_token(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Form(form): Form<Labelled>,
) -> Result<Response> {
    let token = app
        .store
        .issue(user.id, CredentialKind::Token, &form.label)
        .await?;
    let advice = say("token-advice").with("site", &visitor.site).into();
    page(&SecretPage {
        frame: visitor.frame,
        title: &say("token-title").to_string(),
        advice,
        secret: token.expose(),
        back: "/account",
    })
}

pub async fn revoke_token(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<CredentialId>,
) -> Result<Redirect> {
    match app.store.revoke_tokens(user.id, Some(id)).await? {
        0 => Err(Error::NotFound(say("error-no-token").into())),
        _ => Ok(Redirect::to("/account")),
    }
}
