//! `rjudge list`

use std::path::{Path, PathBuf};

use super::common::{self, Common, Failed, Format, Status};
use super::workbook::{self, Workbook};
use super::{guidance, output};
use crate::course::LoadedAssignment;
use crate::problem::catalogue::{self, Summary};
use crate::problem::{Difficulty, Problem};
use crate::report::json;
use crate::report::terminal::{FAINT, inert_line, paint, table};

const COURSE_TAG: &str = "course";

const EXAMPLES: &str = "\
Examples:
  rjudge list --tag games --difficulty easy
  rjudge list course/problems
  rjudge list rust-by-games

In an assignment's folder from `rjudge start`, it lists the exercises and shows which are solved.";

/// List the bundled problems, or those in a folder or an assignment
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of problems, or an assignment
    folder: Option<PathBuf>,
    /// Only problems with this tag; repeat it to require several
    #[arg(long)]
    tag: Vec<String>,
    /// Only problems of this difficulty
    #[arg(long, ignore_case = true)]
    difficulty: Option<Difficulty>,
    /// The language of the titles, such as zh [default: your locale's]
    #[arg(long)]
    lang: Option<String>,
}

/// A problem's id, and what is shown of it.
type Listed = (String, Summary);

fn describe(problem: &Problem) -> Listed {
    let about = &problem.about;
    let summary = Summary {
        title: about.title.clone(),
        aliases: about.aliases.clone(),
        tags: about.tags.clone(),
        difficulty: about.difficulty,
    };
    (problem.id().to_owned(), summary)
}

/// The bundled problems. The exercises of the course come last, in their order.
fn bundled() -> Result<Vec<catalogue::Entry>, Failed> {
    let tasks = LoadedAssignment::bundled()?.assignment.tasks;
    let mut entries = catalogue::bundled();
    entries.sort_by_key(|entry| tasks.iter().position(|task| task.problem.id() == entry.id));
    Ok(entries)
}

impl Args {
    fn wants(&self, about: &Summary) -> bool {
        let has = |wanted: &String| {
            about
                .tags
                .iter()
                .any(|tag| catalogue::simplified(tag) == catalogue::simplified(wanted))
        };
        self.tag.iter().all(has)
            && self
                .difficulty
                .is_none_or(|wanted| about.difficulty == Some(wanted))
    }

    /// The problems, and the status that any invalid one has caused.
    fn problems(&self, common: &Common) -> Result<(Vec<Listed>, Status), Failed> {
        let entries = match self.folder.as_deref() {
            Some(path) if !path.is_dir() && LoadedAssignment::is_at(path) => {
                let tasks = LoadedAssignment::load(path, None)?.assignment.tasks;
                let listed = tasks.iter().map(|task| describe(&task.problem));
                return Ok((listed.collect(), Status::Fine));
            }
            Some(folder) => catalogue::in_folder(folder)?,
            None => bundled()?,
        };
        let mut status = Status::Fine;
        let mut listed = Vec::new();
        let described = catalogue::describe_all(&entries);
        for (entry, about) in entries.into_iter().zip(described) {
            match about {
                Ok(about) => listed.push((entry.id, about)),
                Err(error) => status = Failed::from(error).announce(common),
            }
        }
        Ok((listed, status))
    }

    fn list_exercises(&self, common: &Common, workbook: &Workbook) -> Result<Status, Failed> {
        let standing = workbook.present_standing();
        let language = common::language(self.lang.as_deref());
        let listed = workbook
            .exercises
            .iter()
            .map(|exercise| describe(&exercise.problem));
        let wanted = listed
            .enumerate()
            .filter(|(_, (_, about))| self.wants(about));
        output::print(&if common.format == Format::Json {
            let with_state = |(at, listed): (usize, Listed)| {
                let mut fields = as_json(&listed, &language);
                fields["state"] = serde_json::json!(standing.states[at]);
                fields
            };
            json::render(&wanted.map(with_state).collect::<Vec<_>>())
        } else {
            guidance::overview(workbook, &standing, wanted.map(|(at, _)| at), &language)
                + &guidance::progress(workbook, &standing)
        })?;
        Ok(Status::Fine)
    }

    pub fn perform(self, common: &Common) -> Result<Status, Failed> {
        let started = match &self.folder {
            Some(folder) => workbook::is_at(folder).then(|| folder.clone()),
            None => workbook::around(Path::new("")),
        };
        if let Some(folder) = started {
            return self.list_exercises(common, &Workbook::open(&folder)?);
        }
        let (mut listed, status) = self.problems(common)?;
        listed.retain(|(_, about)| self.wants(about));
        let language = common::language(self.lang.as_deref());
        if common.format == Format::Json {
            let listed = listed.iter().map(|listed| as_json(listed, &language));
            output::print(&json::render(&listed.collect::<Vec<_>>()))?;
        } else if listed.is_empty() {
            output::note("No problem matches.");
        } else {
            let row = |(id, about): &Listed| {
                let difficulty = about
                    .difficulty
                    .map(|difficulty| difficulty.to_string())
                    .unwrap_or_default();
                [
                    id,
                    &about.aliases.join(", "),
                    about.title.in_language(&language),
                    &difficulty,
                    &about.tags.join(", "),
                ]
                .map(inert_line)
                .to_vec()
            };
            let header = ["id", "alias", "title", "difficulty", "tags"]
                .map(|name| paint(FAINT, name))
                .to_vec();
            output::print(&table(
                &std::iter::once(header)
                    .chain(listed.iter().map(row))
                    .collect::<Vec<_>>(),
            ))?;
            let is_of_course = |(_, about): &Listed| about.tags.iter().any(|tag| tag == COURSE_TAG);
            if self.folder.is_none() && listed.iter().any(is_of_course) {
                output::note(&format!(
                    "\n`rjudge start {}` starts the exercises with the tag `{COURSE_TAG}`, in this order.",
                    catalogue::COURSE
                ));
            }
        }
        Ok(status)
    }
}

fn as_json((id, about): &Listed, language: &str) -> serde_json::Value {
    serde_json::json!({
        "id": id,
        "title": about.title.in_language(language),
        "aliases": about.aliases,
        "tags": about.tags,
        "difficulty": about.difficulty,
    })
}
