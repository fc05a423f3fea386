//! `rjudge list`

use std::path::PathBuf;

use super::common::{self, Common, Failed, Format, Status};
use super::output;
use crate::problem::Difficulty;
use crate::problem::catalogue::{self, Summary};
use crate::report::json;
use crate::report::terminal::{FAINT, inert_line, paint, table};

const EXAMPLES: &str = "\
Examples:
  rjudge list --tag games --difficulty easy
  rjudge list course/problems";

/// List the bundled problems, or those in a folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of problems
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

    pub fn perform(self, common: &Common) -> Result<Status, Failed> {
        let entries = self
            .folder
            .as_deref()
            .map_or_else(|| Ok(catalogue::bundled()), catalogue::in_folder)?;
        let mut status = Status::Fine;
        let mut listed = Vec::new();
        let described = catalogue::describe_all(&entries);
        for (entry, about) in entries.into_iter().zip(described) {
            match about {
                Ok(about) => listed.extend(self.wants(&about).then_some((entry.id, about))),
                Err(error) => status = Failed::from(error).announce(common),
            }
        }
        let language = common::language(self.lang.as_deref());
        if common.format == Format::Json {
            let describe = |(id, about): &(String, Summary)| {
                let Summary {
                    title,
                    aliases,
                    tags,
                    difficulty,
                } = about;
                serde_json::json!({ "id": id, "title": title.in_language(&language), "aliases": aliases, "tags": tags, "difficulty": difficulty })
            };
            output::print(&json::render(
                &listed.iter().map(describe).collect::<Vec<_>>(),
            ))?;
        } else if listed.is_empty() {
            output::note("No problem matches.");
        } else {
            let row = |(id, about): &(String, Summary)| {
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
        }
        Ok(status)
    }
}
