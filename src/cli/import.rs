//! `rjudge import`

use std::fs;
use std::path::{Path, PathBuf};

use rjudge_author::import::courses::{self, Opened, Request};
use rjudge_author::import::{ImportError, import};
use rjudge_engine::report::json;

use super::common::{Common, Failed, Format, Status};
use super::import_summary;
use super::output::{self, Progress};

/// Turn Rust exercises, or an ICPC or Kattis package, into problems
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rjudge import stack --solution stack-solved --hide 'edge_*' --out problems/stack
  rjudge import rustlings --out course
  rjudge import hello.zip --out problems/hello")]
pub struct Args {
    /// A folder or zip: a Cargo exercise or workspace, an Exercism exercise or track, a
    /// rustlings-style set, or an ICPC package
    #[arg(value_name = "SOURCE")]
    package: PathBuf,
    /// A new or empty folder. For a single problem, its name becomes the id
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The solution's file or folder. For a set, a folder that is laid out like the set, or a path
    /// inside each exercise
    #[arg(long, value_name = "PATH")]
    solution: Option<PathBuf>,
    /// Hide the tests whose file, module or name matches, with `*` for any letters. May be repeated
    #[arg(long, value_name = "PATTERN")]
    hide: Vec<glob::Pattern>,
    /// Import only the tests that match, with the patterns of --hide. May be repeated
    #[arg(long, value_name = "PATTERN")]
    only: Vec<glob::Pattern>,
    /// Leave out the tests that match, with the patterns of --hide. May be repeated
    #[arg(long, value_name = "PATTERN")]
    except: Vec<glob::Pattern>,
    /// A folder outside an ICPC package that its links may lead into, such as one of shared headers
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
        let failed = |error: ImportError| match error {
            ImportError::Package(why) => {
                Failed::Usage(format!("cannot import {}: {why}", self.package.display()))
            }
            ImportError::Host(error) => error.into(),
        };
        let is_json = common.format == Format::Json;
        let source = Opened::at(&self.package).map_err(failed)?;
        let report = if source.is_course() {
            let request = Request {
                solution: self.solution.as_deref(),
                hide: &self.hide,
                only: &self.only,
                except: &self.except,
                progress: &|done, total| progress.count("importing", done, total),
            };
            let imported = progress
                .logged(courses::import(
                    &engine,
                    &source,
                    request,
                    draft.path(),
                    &id,
                ))
                .await;
            let imported = imported.map_err(failed)?;
            if is_json {
                json::render(&imported)
            } else {
                import_summary::of_course(&imported, &self.out)
            }
        } else if self.solution.is_some()
            || [&self.hide, &self.only, &self.except]
                .iter()
                .any(|it| !it.is_empty())
        {
            let why = "it has no Cargo.toml or info.toml, and --solution, --hide, --only and \
                       --except are for Rust exercises; leave them out for an ICPC package";
            return Err(failed(why.to_owned().into()));
        } else {
            let imported = progress
                .logged(import(
                    &engine,
                    &source.root,
                    &self.links_into,
                    draft.path(),
                    &id,
                ))
                .await;
            let imported = imported.map_err(failed)?;
            if is_json {
                json::render(&imported)
            } else {
                import_summary::of_package(&imported, &self.out)
            }
        };
        drop(progress);
        fs::rename(draft.path(), &out).map_err(|error| unwritable(&error))?;
        output::print(&report)?;
        Ok(Status::Fine)
    }
}
