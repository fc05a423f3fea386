//! The commands for a course: `grade`, `check` and `pack`.

mod check;
mod grade;
mod options;
mod pack;
mod progress;
mod summary;

#[cfg(feature = "server")]
pub use options::parse_encoding;

use super::common::{Common, Failed, Format, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Grade(grade::Args),
    Check(check::Args),
    Pack(pack::Args),
}

impl Command {
    pub fn formats(&self) -> &'static [Format] {
        if matches!(self, Self::Check(_)) {
            Format::ALL
        } else {
            Format::BASIC
        }
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        match self {
            Self::Grade(args) => args.perform(common).await,
            Self::Check(args) => args.perform(common).await,
            Self::Pack(args) => args.perform(common).await,
        }
    }
}
