//! For instructors: the OpenID Connect provider, and whether students have passwords.

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use crate::error::Result;
use crate::sign_in::oidc::{self, CALLBACK_PATH};
use crate::store::{Provider, User, WaysIn};
use crate::web::pages::{page, refused};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

const HOME: &str = "/teach/sign-in";

#[derive(Template)]
#[template(path = "teach/single_sign_on.html")]
struct SettingsPage<'a> {
    frame: &'a Frame,
    site: &'a str,
    ways_in: WaysIn,
    form: ProviderForm,
    complaint: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProviderForm {
    label: String,
    issuer: String,
    client_id: String,
    /// The template never shows this.
    client_secret: String,
    id_claim: String,
    domains: String,
}

#[derive(Deserialize)]
pub struct Passwords {
    #[serde(default)]
    on: bool,
}

async fn settings_page<'a>(app: &App, visitor: &'a Visitor) -> Result<SettingsPage<'a>> {
    let form = app.store.provider().await?.map(|provider| ProviderForm {
        label: provider.label,
        issuer: provider.issuer,
        client_id: provider.client_id,
        client_secret: String::new(),
        id_claim: provider.id_claim.unwrap_or_default(),
        domains: provider.domains.join(" "),
    });
    Ok(SettingsPage {
        frame: &visitor.frame,
        site: &visitor.site,
        ways_in: app.store.ways_in().await?,
        form: form.unwrap_or_default(),
        complaint: None,
    })
}

pub async fn show(State(app): Shared, Extension(visitor): Extension<Visitor>) -> Result<Response> {
    page(&settings_page(&app, &visitor).await?)
}

async fn register(app: &App, author: &User, form: &ProviderForm) -> Result<()> {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let issuer = form.issuer.trim().to_owned();
    let client_id = form.client_id.trim().to_owned();
    // The stored secret is kept only for the same provider, or it could be sent to any address.
    let stored = app.store.provider().await?;
    let stored = stored.filter(|it| it.issuer == issuer && it.client_id == client_id);
    let provider = Provider {
        label: form.label.trim().to_owned(),
        issuer,
        client_id,
        client_secret: given(&form.client_secret).or(stored.and_then(|it| it.client_secret)),
        id_claim: given(&form.id_claim),
        domains: oidc::parse_domains(&form.domains)?,
    };
    oidc::register(&app.store, Some(author), provider).await
}

pub async fn set_provider(
    State(app): Shared,
    Extension(user): Extension<User>,
    Extension(visitor): Extension<Visitor>,
    Form(form): Form<ProviderForm>,
) -> Result<Response> {
    let Err(error) = register(&app, &user, &form).await else {
        return Ok(Redirect::to(HOME).into_response());
    };
    let settings = settings_page(&app, &visitor).await?;
    refused(error, |why| {
        page(&SettingsPage {
            form,
            complaint: Some(why),
            ..settings
        })
    })
}

pub async fn remove_provider(
    State(app): Shared,
    Extension(user): Extension<User>,
) -> Result<Redirect> {
    app.store.set_provider(Some(&user), None).await?;
    Ok(Redirect::to(HOME))
}

pub async fn set_passwords(
    State(app): Shared,
    Extension(user): Extension<User>,
    Form(form): Form<Passwords>,
) -> Result<Redirect> {
    app.store
        .set_student_passwords(Some(&user), form.on)
        .await?;
    Ok(Redirect::to(HOME))
}
