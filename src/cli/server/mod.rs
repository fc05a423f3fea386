//! The commands of the online judge.

mod admin;
mod client;
mod daemon;
mod login;
mod serve;
mod submit;
mod worker;

use super::common::{Common, Failed, Format, Status};
use crate::server::Error;

const DEFAULT_DATA: &str = "rjudge-data";

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(serve::Args),
    Worker(worker::Args),
    Admin(admin::Args),
    Login(login::Args),
    Logout(login::LogoutArgs),
    Submit(submit::Args),
}

impl Command {
    pub fn formats(&self) -> &'static [Format] {
        if matches!(self, Self::Submit(_)) {
            Format::ALL
        } else {
            Format::BASIC
        }
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        match self {
            Self::Serve(args) => args.perform(common),
            Self::Worker(args) => args.perform(common),
            Self::Admin(args) => args.perform(common).await,
            Self::Login(args) => args.perform().await,
            Self::Logout(args) => args.perform().await,
            Self::Submit(args) => args.perform(common).await,
        }
    }
}

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        match error {
            Error::Host(text) => Self::Host(text),
            other => Self::Usage(other.to_string()),
        }
    }
}

/// An address such as `https://judge.example.edu`, without a slash at the end.
fn site_url(text: &str) -> Result<String, String> {
    let text = text.trim().trim_end_matches('/');
    let whole = match format!("http://{text}") {
        _ if text.contains("://") => text.to_owned(),
        plain if client::is_loopback(&plain) => plain,
        _ => format!("https://{text}"),
    };
    let uri: Option<ureq::http::Uri> = whole.parse().ok();
    let site = uri
        .as_ref()
        .filter(|uri| uri.path() == "/" && uri.query().is_none())
        .and_then(|uri| {
            let scheme = uri
                .scheme_str()
                .filter(|scheme| matches!(*scheme, "http" | "https"))?;
            Some(
                format!(
                    "{scheme}://{}",
                    uri.authority().filter(|it| !it.as_str().contains('@'))?
                )
                .to_lowercase(),
            )
        });
    site.ok_or_else(|| "write an address like https://judge.example.edu, with no path".to_owned())
}
