//! `rjudge start`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::{self, Common, Failed, Status};
use super::output;
use crate::exercise::{self, Prepared, RustSuite, kinds};
use crate::problem::{Folder, Problem};
use crate::report::statement;
use crate::report::terminal::inert_line;

/// Write a Cargo project in which to solve a problem
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rjudge start predict-the-winner --out game && cd game && rjudge watch"
)]
pub struct Args {
    /// A bundled problem's id or alias, a TOML file, or its folder
    problem: PathBuf,
    /// The project's folder [default: the problem's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The statement's language, such as zh [default: your locale's]
    #[arg(long)]
    lang: Option<String>,
}

/// `target` as seen from `folder`, so that the two can be moved or cloned together.
fn relative(target: &Path, folder: &Path) -> std::io::Result<PathBuf> {
    let absolute = std::path::absolute(folder)?;
    let existing = absolute
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(&absolute);
    let target = target.canonicalize()?;
    let folder = existing
        .canonicalize()?
        .join(absolute.strip_prefix(existing).unwrap_or(&absolute));
    let shared = target
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| std::path::Component::ParentDir);
    Ok(if shared > 1 {
        up.chain(target.components().skip(shared)).collect()
    } else {
        target
    })
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let problem = Arc::new(Problem::find(&self.problem)?);
        let folder = self.out.unwrap_or_else(|| problem.id().into());
        let name = match problem.folder {
            Folder::Bundled(_) => problem.id().to_owned(),
            _ => relative(Path::new(&problem.file.name), &folder)?
                .display()
                .to_string(),
        };
        let mut examples = problem.examples();
        let lacks_answers =
            problem.kind.has_answers() && examples.iter().any(|example| example.output.is_none());
        let prepared = Prepared::new(problem.clone());
        // Most problems state all that a project needs, and then nothing is compiled.
        let starter = if lacks_answers || !problem.kind.rust_entries().is_empty() {
            let engine = common.engine().await?;
            let exercise = engine.exercise(&prepared);
            if lacks_answers {
                let public = exercise::cases(exercise)
                    .await?
                    .iter()
                    .filter(|case| case.is_public);
                examples = public
                    .filter_map(|case| case.as_example(&problem))
                    .collect();
            }
            kinds::starter(&problem, kinds::rust_suite(exercise).await?, &examples)
        } else {
            kinds::starter(&problem, &RustSuite::default(), &examples)
        };
        let source = inert_line(&starter.main_file);
        let readme = statement::markdown(&problem, &common::language(self.lang.as_deref()));
        let files = exercise::cargo_project(&problem, &name, readme, starter);
        output::write_new_files(&folder, &files)?;
        let folder = inert_line(&folder.display().to_string());

        output::print(&format!(
            "Wrote {folder}. The statement is in README.md, and your solution goes in {source}. In that folder:\n  \
             cargo test     runs the examples\n  rjudge run     judges\n  rjudge watch   judges on every save\n  rjudge try     runs an input of your own\n"
        ))?;
        Ok(Status::Fine)
    }
}
