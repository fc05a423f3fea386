//! `rjudge import`

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::common::{Common, Failed, Format, Status};
use super::output::{self, Progress};
use crate::author::import::{ImportError, Imported, import};
use crate::base::counted;
use crate::report::terminal::{WARNING, indent, inert, inert_line, paint};
use crate::report::{human, json};

/// Turn an ICPC or Kattis problem package into a problem
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rjudge import hello.zip --out problems/hello")]
pub struct Args {
    /// The package's folder or zip, in the legacy, 2023-07 or 2025-09 format
    package: PathBuf,
    /// A new or empty folder, whose name becomes the problem's id
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A folder outside the package that its links may lead into, such as one of shared headers
    #[arg(long, value_name = "DIR")]
    links_into: Vec<PathBuf>,
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let unwritable = |why: &dyn std::fmt::Display| {
            Failed::Usage(format!(
                "cannot write to {}: {why}; choose another folder",
                self.out.display()
            ))
        };
        let out = std::path::absolute(&self.out).map_err(|error| unwritable(&error))?;
        if out.exists() && !fs::read_dir(&out).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(unwritable(&"it exists and is not empty"));
        }
        // The problem is made beside its place and then moved there, so that a failure leaves nothing.
        let beside = out.parent().unwrap_or(Path::new("/"));
        let id = out.file_name().unwrap_or_default().to_string_lossy();
        let draft = fs::create_dir_all(beside).and_then(|()| {
            tempfile::Builder::new()
                .prefix(".import-")
                .tempdir_in(beside)
        });
        let draft = draft.map_err(|error| unwritable(&error))?;
        let progress = Progress::new("importing");
        let engine = common.engine().await?;
        let imported = import(&engine, &self.package, &self.links_into, draft.path(), &id)
            .await
            .map_err(|error| match error {
                ImportError::Package(why) => {
                    Failed::Usage(format!("cannot import {}: {why}", self.package.display()))
                }
                ImportError::Host(error) => error.into(),
            })?;
        drop(progress);
        fs::rename(draft.path(), &out).map_err(|error| unwritable(&error))?;
        output::print(&if common.format == Format::Json {
            json::render(&imported)
        } else {
            self.summary(&imported)
        })?;
        Ok(Status::Fine)
    }

    fn summary(&self, imported: &Imported) -> String {
        let out = inert_line(&self.out.to_string_lossy());
        let mut text = format!(
            "Wrote {out}: {}, {}, {}, {}, and a time limit of {}.\n",
            counted(imported.examples, "example"),
            counted(imported.hidden_tests, "hidden test"),
            counted(imported.groups, "group"),
            counted(imported.solutions, "Rust solution"),
            human::duration(imported.time_limit_ms as f64)
        );
        if !imported.left_out.is_empty() {
            let _ = write!(
                text,
                "Not carried over:\n{}",
                indent(&inert(&imported.left_out.join("\n")), 2)
            );
        }
        for warning in &imported.warnings {
            let _ = write!(
                text,
                "{} {}",
                paint(WARNING, "warning:"),
                indent(&inert(warning), 2).trim_start()
            );
        }
        format!("{text}Check it with `rjudge verify {out}`.\n")
    }
}
