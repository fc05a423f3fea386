//! `rjudge start`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::{self, Common, Failed, Status};
use super::output;
use crate::exercise::{self, Prepared, kinds};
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
        if problem.kind.has_answers() && examples.iter().any(|example| example.output.is_none()) {
            let engine = common.engine().await?;
            let prepared = Prepared::new(problem.clone());
            let public = exercise::cases(engine.exercise(&prepared))
                .await?
                .iter()
                .filter(|case| case.is_public);
            examples = public
                .filter_map(|case| {
                    problem.example(
                        &case.input.bytes().ok()?,
                        Some(&case.expected.bytes().ok()?),
                    )
                })
                .collect();
        }
        let starter = kinds::starter(&problem, &examples);
        let source = starter.main_file;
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
