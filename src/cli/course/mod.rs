//! The commands for a course: `grade`, `check` and `pack`.

mod check;
mod grade;
mod pack;
mod progress;

use std::path::Path;
use std::time::Duration;

use encoding_rs::Encoding;

use super::common::{Common, Failed, Format, Status};
use super::output;
use crate::course::{InputError, LoadedAssignment};
use crate::grading::Assignment;
use crate::report::terminal::inert_line;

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

/// The options of both `grade` and `check`.
#[derive(clap::Args)]
struct Reading {
    /// How long to look for a failing input, for each solution that fails; 0 does not look
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = super::run::search_time)]
    search: Duration,
    /// The encoding of a roster, or of names in an archive, that are not in Unicode; such as windows-1252 or gbk
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

/// The assignment, for grading what lies in `students_work`.
fn load_assignment(path: &Path, students_work: &Path) -> Result<Assignment, Failed> {
    let loaded = LoadedAssignment::load(path, Some(students_work))?;
    for path in loaded.passed_over() {
        output::note(&inert_line(&format!(
            "The bundled problem is used, not {}. If that file is yours, list it with a path that starts with `./`.",
            path.display()
        )));
    }
    Ok(loaded.assignment)
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as windows-1252, gbk or shift_jis")
}

impl From<InputError> for Failed {
    fn from(error: InputError) -> Self {
        Self::Usage(error.0)
    }
}
