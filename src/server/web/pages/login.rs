//! Logging in and out, joining by invitation, and choosing a password by link.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::{encoded, page, refused};
use crate::common::secret::{MIN_PASSWORD_CHARS, Password, Secret};
use crate::error::Result;
use crate::store::{CredentialKind, Role, User, UserName, WaysIn};
use crate::web::visitor::{Frame, Peer, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "login.html")]
struct LoginPage<'a> {
    frame: &'a Frame,
    name: &'a str,
    next: &'a str,
    ways_in: WaysIn,
    complaint: Option<String>,
}

#[derive(Template)]
#[template(path = "join.html")]
struct JoinPage<'a> {
    frame: &'a Frame,
    role: Role,
    name: &'a str,
    full_name: &'a str,
    complaint: Option<String>,
}

#[derive(Template)]
#[template(path = "reset.html")]
struct ResetPage<'a> {
    frame: &'a Frame,
    name: &'a str,
    complaint: Option<String>,
}

#[derive(Deserialize)]
pub struct NextPageQuery {
    #[serde(default)]
    next: String,
}

#[derive(Deserialize)]
pub struct Details {
    #[serde(default)]
    name: String,
    #[serde(default)]
    full_name: String,
    password: Password,
    #[serde(default)]
    next: String,
}

/// Returns `path` if it is on this site, and otherwise the front page.
fn local(path: &str) -> &str {
    let is_plain = path
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && path.starts_with('/') && !path.starts_with("//") {
        path
    } else {
        "/"
    }
}

/// Gives the session a new cookie, so that a cookie planted by an attacker before the login is
/// useless.
pub(super) async fn start_session(
    app: &App,
    visitor: &Visitor,
    user: &User,
    next: &str,
) -> Result<Response> {
    app.store.revoke(&visitor.cookie).await?;
    let session = app
        .store
        .issue(user.id, CredentialKind::Session, "")
        .await?;
    tracing::info!(user = %user.id, "logged in");
    Ok((app.set_cookie(&session), Redirect::to(local(next))).into_response())
}

pub async fn login_form(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(query): Query<NextPageQuery>,
) -> Result<Response> {
    match visitor.frame.user {
        Some(_) => Ok(Redirect::to(local(&query.next)).into_response()),
        None => page(&LoginPage {
            frame: &visitor.frame,
            name: "",
            next: &query.next,
            ways_in: app.store.ways_in().await?,
            complaint: None,
        }),
    }
}

pub async fn log_in(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(peer): Extension<Peer>,
    Form(Details {
        name,
        password,
        next,
        ..
    }): Form<Details>,
) -> Result<Response> {
    let ways_in = app.store.ways_in().await?;
    match app.authenticate(&name, password, peer.address).await {
        Ok(user) => start_session(&app, &visitor, &user, &next).await,
        Err(error) => refused(error, |why| {
            page(&LoginPage {
                frame: &visitor.frame,
                name: &name,
                next: &next,
                ways_in,
                complaint: Some(why),
            })
        }),
    }
}

pub async fn log_out(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response> {
    app.store.revoke(&visitor.cookie).await?;
    Ok((app.set_cookie(&Secret::generate()?), Redirect::to("/login")).into_response())
}

pub async fn join_form(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(link): Path<Secret>,
) -> Result<Response> {
    let role = app.store.invitation(&link).await?.role;
    page(&JoinPage {
        frame: &visitor.frame,
        role,
        name: "",
        full_name: "",
        complaint: None,
    })
}

pub async fn join(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(peer): Extension<Peer>,
    Path(link): Path<Secret>,
    Form(Details {
        name,
        full_name,
        password,
        ..
    }): Form<Details>,
) -> Result<Response> {
    let invitation = app.store.invitation(&link).await?;
    // Attempts are limited, because each costs a password hash and reveals whether a name is taken.
    let joined = async {
        app.limits.begin_sign_up(peer.address)?;
        let name = UserName::new(&name, &full_name)?;
        let hash = password.hash().await?;
        app.store.accept(&invitation, &name, &hash).await
    };
    match joined.await {
        Ok(user) => start_session(&app, &visitor, &user, "/").await,
        Err(error) => refused(error, |why| {
            let frame = &visitor.frame;
            let role = invitation.role;
            page(&JoinPage {
                frame,
                role,
                name: &name,
                full_name: &full_name,
                complaint: Some(why),
            })
        }),
    }
}

pub async fn reset_form(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(link): Path<Secret>,
) -> Result<Response> {
    let user = app.store.owner_of_password_link(&link).await?;
    page(&ResetPage {
        frame: &visitor.frame,
        name: &user.name,
        complaint: None,
    })
}

pub async fn reset(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Path(link): Path<Secret>,
    Form(details): Form<Details>,
) -> Result<Response> {
    let name = app.store.owner_of_password_link(&link).await?.name;
    match details.password.hash().await {
        Ok(hash) => {
            let user = app.store.use_password_link(&link, &hash).await?;
            start_session(&app, &visitor, &user, "/").await
        }
        Err(error) => refused(error, |why| {
            page(&ResetPage {
                frame: &visitor.frame,
                name: &name,
                complaint: Some(why),
            })
        }),
    }
}
