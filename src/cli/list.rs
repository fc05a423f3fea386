//! `rjudge list`

use std::path::{Path, PathBuf};

use rjudge_course::LoadedAssignment;
use rjudge_engine::report::json;
use rjudge_engine::report::terminal::{FAINT, inert_line, paint, table};
use rjudge_problem::catalogue::{self, Summary};
use rjudge_problem::{Difficulty, Problem};

use super::assignment_folder::{self, AssignmentFolder};
use super::common::{self, Common, Failed, Format, Status};
#[cfg(feature = "server")]
use super::server::{offers::Offers, remote};
use super::{next_step, output};
use crate::bundled::BUNDLED;

const COURSE_TAG: &str = "course";

const EXAMPLES: &str = "\
Examples:
  rjudge list --tag games --difficulty easy
  rjudge list course/problems
  rjudge list rust-by-games

In an assignment's folder from `rjudge start`, it lists the exercises and shows which are solved.
After `rjudge login`, it also lists that server's open problems and assignments.";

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
    #[cfg(feature = "server")]
    #[command(flatten)]
    server: remote::Flag,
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
fn bundled() -> Result<Vec<catalogue::ProblemFile>, Failed> {
    let tasks = LoadedAssignment::bundled(BUNDLED)?.assignment.tasks;
    let mut entries = BUNDLED.entries();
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
                let tasks = LoadedAssignment::load(path, None, BUNDLED)?
                    .assignment
                    .tasks;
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

    fn list_exercises(
        &self,
        common: &Common,
        workbook: &AssignmentFolder,
    ) -> Result<Status, Failed> {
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
            next_step::overview(workbook, &standing, wanted.map(|(at, _)| at), &language)
                + &next_step::progress(workbook, &standing)
        })?;
        Ok(Status::Fine)
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let language = common::language(self.lang.as_deref());
        let mut page = Page::default();
        #[cfg(feature = "server")]
        if self.server.remote {
            self.add_offers(&mut page, &[], &language).await?;
            return page.print(common).map(|()| Status::Fine);
        }
        let started = match &self.folder {
            Some(folder) => assignment_folder::is_at(folder).then(|| folder.clone()),
            None => assignment_folder::around(Path::new("")),
        };
        if let Some(folder) = started {
            return self.list_exercises(common, &AssignmentFolder::open(&folder)?);
        }
        #[cfg(feature = "server")]
        if self.add_named_assignment(&mut page, &language).await? {
            return page.print(common).map(|()| Status::Fine);
        }
        let (listed, status) = self.problems(common)?;
        let wanted: Vec<&Listed> = listed
            .iter()
            .filter(|(_, about)| self.wants(about))
            .collect();
        page.entries
            .extend(wanted.iter().map(|it| as_json(it, &language)));
        page.text += &problems_table(&wanted, &language);
        #[cfg(feature = "server")]
        if self.folder.is_none() {
            self.add_offers(&mut page, &listed, &language).await?;
        }
        page.print(common)?;
        let is_of_course = |(_, about): &&Listed| about.tags.iter().any(|tag| tag == COURSE_TAG);
        if common.format != Format::Json && self.folder.is_none() && wanted.iter().any(is_of_course)
        {
            output::note(&format!(
                "\n`rjudge start {}` starts the exercises with the tag `{COURSE_TAG}`, in this order.",
                catalogue::COURSE
            ));
        }
        Ok(status)
    }
}

#[cfg(feature = "server")]
impl Args {
    /// Adds what the server offers, apart from the ids that mean a `bundled` problem. With a name
    /// and `--remote`, it adds the problems of that assignment.
    async fn add_offers(
        &self,
        page: &mut Page,
        bundled: &[Listed],
        language: &str,
    ) -> Result<(), Failed> {
        if self.add_named_assignment(page, language).await? {
            return Ok(());
        }
        let Some(mut offers) = Offers::of_login(&self.server, language).await? else {
            return Ok(());
        };
        offers
            .problems
            .retain(|(id, _)| bundled.iter().all(|(other, _)| other != id));
        // An assignment has no tags and no difficulty.
        offers
            .assignments
            .retain(|_| self.tag.is_empty() && self.difficulty.is_none());
        let mut tables = Vec::from_iter(self.add_problems(page, &offers, language));
        if !offers.assignments.is_empty() {
            tables.push(offers.assignments_table());
        }
        page.entries.extend(offers.assignments.iter().map(|it| {
            serde_json::json!({
                "id": it.id,
                "title": it.title,
                "aliases": [],
                "tags": [],
                "difficulty": null,
                "server": offers.server,
                "assignment": it,
            })
        }));
        if !tables.is_empty() {
            let gap = if page.text.is_empty() { "" } else { "\n" };
            page.text += &format!(
                "{gap}On {}:\n{}",
                inert_line(&offers.server),
                tables.join("\n")
            );
        }
        Ok(())
    }

    /// Adds the entries of the wanted problems, and returns their table.
    fn add_problems(&self, page: &mut Page, offers: &Offers, language: &str) -> Option<String> {
        let wanted: Vec<&Listed> = offers
            .problems
            .iter()
            .filter(|(_, about)| self.wants(about))
            .collect();
        page.entries.extend(wanted.iter().map(|listed| {
            let mut fields = as_json(listed, language);
            fields["server"] = offers.server.as_str().into();
            fields
        }));
        (!wanted.is_empty()).then(|| problems_table(&wanted, language))
    }

    /// Adds the problems of the server's assignment that is named, and says whether one is.
    async fn add_named_assignment(&self, page: &mut Page, language: &str) -> Result<bool, Failed> {
        let Some(name) = self
            .folder
            .as_deref()
            .filter(|name| self.server.remote || !name.is_dir())
        else {
            return Ok(false);
        };
        let Some(offers) = Offers::of_assignment(&self.server, name, language).await? else {
            return Ok(false);
        };
        let table = self.add_problems(page, &offers, language);
        page.text += &format!(
            "{}\n{}",
            offers.assignments_table(),
            table.unwrap_or_default()
        );
        Ok(true)
    }
}

/// What is listed, in both formats.
#[derive(Default)]
struct Page {
    entries: Vec<serde_json::Value>,
    text: String,
}

impl Page {
    fn print(&self, common: &Common) -> Result<(), Failed> {
        if common.format == Format::Json {
            return output::print(&json::render(&self.entries));
        }
        if self.text.is_empty() {
            output::note("No problem matches.");
        }
        output::print(&self.text)
    }
}

/// It is empty if there are no problems.
fn problems_table(listed: &[&Listed], language: &str) -> String {
    if listed.is_empty() {
        return String::new();
    }
    let row = |(id, about): &&Listed| {
        let difficulty = about
            .difficulty
            .map(|difficulty| difficulty.to_string())
            .unwrap_or_default();
        [
            id,
            &about.aliases.join(", "),
            about.title.in_language(language),
            &difficulty,
            &about.tags.join(", "),
        ]
        .map(inert_line)
        .to_vec()
    };
    let header = ["id", "alias", "title", "difficulty", "tags"].map(|name| paint(FAINT, name));
    let rows = std::iter::once(header.to_vec()).chain(listed.iter().map(row));
    table(&rows.collect::<Vec<_>>())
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
