//! The commands of the online judge.

mod address;
mod admin;
mod admin_lms;
mod client;
mod daemon;
mod login;
pub mod offers;
pub mod remote;
mod saved_login;
mod serve;
pub mod start;
pub mod started_folder;
mod submit;
mod worker;

use rjudge_server::Error;

use super::common::{Common, Failed, Format, Status};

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
            Error::Host(text) | Error::Outside(text) => Self::Host(text),
            other => Self::Usage(other.to_string()),
        }
    }
}
