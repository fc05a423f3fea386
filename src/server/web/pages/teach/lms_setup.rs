//! For instructors: registering an LMS, by a one-time link or by hand.

use askama::Template;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::lms::registration::{JWKS_PATH, LAUNCH_PATH, LOGIN_PATH, PICK_PATH, canvas_key};
use crate::remote::address::Address;
use crate::store::{Registration, User};
use crate::web::Shared;
use crate::web::pages::{SecretPage, page, refused};
use crate::web::visitor::{Frame, Visitor};

#[derive(Template)]
#[template(path = "teach/lms_setup.html")]
struct SetupPage<'a> {
    frame: &'a Frame,
    site: &'a str,
    canvas_key: String,
    form: &'a SetupForm,
    complaint: Option<String>,
}

/// The fields of both forms on the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SetupForm {
    lms: String,
    issuer: String,
    client_id: String,
    auth_url: String,
    token_url: String,
    jwks_url: String,
    service_urls: String,
}

fn field<T: std::str::FromStr<Err = Error>>(label: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|error| Error::Invalid(format!("{label}: {error}")))
}

impl SetupForm {
    fn registration(&self) -> Result<Registration> {
        Ok(Registration {
            issuer: self.issuer.trim().to_owned(),
            client_id: self.client_id.trim().to_owned(),
            auth_url: field("the authorisation URL", &self.auth_url)?,
            token_url: field("the token URL", &self.token_url)?,
            jwks_url: field("the key set URL", &self.jwks_url)?,
            service_urls: field("the other addresses", &self.service_urls)?,
            deployment_id: None,
            context_id: None,
        })
    }
}

fn setup_page(visitor: &Visitor, form: &SetupForm, complaint: Option<String>) -> Result<Response> {
    page(&SetupPage {
        frame: &visitor.frame,
        site: &visitor.site,
        canvas_key: format!("{:#}", canvas_key(&visitor.site)),
        form,
        complaint,
    })
}

pub async fn show(Extension(visitor): Extension<Visitor>) -> Result<Response> {
    setup_page(&visitor, &SetupForm::default(), None)
}

pub async fn add(
    State(app): Shared,
    Extension(user): Extension<User>,
    Extension(visitor): Extension<Visitor>,
    Form(form): Form<SetupForm>,
) -> Result<Response> {
    let added = async {
        app.store
            .register_platform(Some(&user), &form.registration()?)
            .await
    };
    match added.await {
        Ok(_) => Ok(Redirect::to("/teach/lms").into_response()),
        Err(error) => refused(error, |why| setup_page(&visitor, &form, Some(why))),
    }
}

pub async fn make_link(
    State(app): Shared,
    Extension(user): Extension<User>,
    Extension(visitor): Extension<Visitor>,
    Form(form): Form<SetupForm>,
) -> Result<Response> {
    let lms: Address = match field("the LMS's address", &form.lms) {
        Ok(lms) => lms,
        Err(error) => return refused(error, |why| setup_page(&visitor, &form, Some(why))),
    };
    let secret = app.store.issue_registration_link(&lms).await?;
    let link = vec![("registration link for", lms.site())];
    app.store
        .log_settings(Some(&user), "the LMSs", Vec::new(), link)
        .await?;
    page(&SecretPage {
        title: "Registration link",
        advice: format!(
            "The administrator of {} can register the judge with it, once in the next week.",
            lms.site()
        ),
        secret: &format!("{}/lti/register/{}", visitor.site, secret.expose()),
        back: "/teach/lms",
        frame: visitor.frame,
    })
}
