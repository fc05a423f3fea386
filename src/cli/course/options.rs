//! What `grade` and `check` have in common: their options, and loading the assignment.

use std::path::Path;
use std::time::Duration;

use encoding_rs::Encoding;
use rjudge_course::grading::Assignment;
use rjudge_course::{InputError, LoadedAssignment};
use rjudge_engine::report::terminal::inert_line;

use crate::bundled::BUNDLED;
use crate::cli::common::Failed;
use crate::cli::output;
use crate::cli::run::search_time;

/// The options of both `grade` and `check`.
#[derive(clap::Args)]
pub struct Reading {
    /// How long to look for a failing input, for each solution that fails; 0 does not look
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = search_time)]
    pub search: Duration,
    /// The encoding of a roster, or of names in an archive, that are not in Unicode; such as
    /// windows-1252 or gbk
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
}

/// Loads the assignment, for grading what lies in `students_work`.
pub fn load_assignment(path: &Path, students_work: &Path) -> Result<Assignment, Failed> {
    let loaded = LoadedAssignment::load(path, Some(students_work), BUNDLED)?;
    for path in loaded.passed_over() {
        output::note(&inert_line(&format!(
            "The bundled problem is used, not {}. \
             If that file is yours, list it with a path that starts with `./`.",
            path.display()
        )));
    }
    Ok(loaded.assignment)
}

pub fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as windows-1252, gbk or shift_jis")
}

impl From<InputError> for Failed {
    fn from(error: InputError) -> Self {
        Self::Usage(error.0)
    }
}
