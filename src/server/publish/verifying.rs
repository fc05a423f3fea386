//! Verifies the problems in a folder, and plans the edits that would publish what has passed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_author::verify::Verification;
use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::Engine;
use rjudge_problem::Fault;
use rjudge_problem::catalogue::ProblemFile;

use super::Publisher;
use super::edits::{Edit, belongs_to_folder};
use super::reading::{Notice, Reading};
use super::scan::FolderScan;
use crate::error::{Error, Result, blocking};
use crate::published::bundle::{Bundle, Unpacked};
use crate::published::catalogue::{Catalogue, LiveProblem, Problems};
use crate::store::Origin;

impl Publisher {
    /// Loads and verifies a problem, and stores its bundle. The returned text holds any warnings.
    async fn admit(&self, file: PathBuf, origin: Origin) -> Result<(Arc<Unpacked>, String)> {
        let (version, bundle) = blocking(move || {
            let mut entry = ProblemFile::on_disk(&file);
            if origin == Origin::Upload {
                entry = entry.confined();
            }
            let bundle = Bundle::of(&entry.load()?)?;
            Ok((bundle.version(), bundle))
        })
        .await?;
        if self.store.has_bundle(&version).await? {
            let archive = self.store.bundle(&version);
            let unpacked = self.bundle_cache.get(&version, archive).await?;
            return Ok((unpacked, String::new()));
        }
        let scratch = self.bundle_cache.scratch().to_owned();
        let (unpacked, archive) =
            blocking(move || Ok((Arc::new(bundle.unpack(&scratch)?), bundle.to_zip()?))).await?;
        let problem = unpacked.problem.clone();
        let verify = async move |engine: &Engine| {
            Verification::of(engine, &Prepared::new(problem), &|_, _| {}).await
        };
        match self.engine.call(verify).await? {
            Ok(found) if found.is_sound() => {
                self.store.add_bundle(&version, archive).await?;
                self.bundle_cache.put(unpacked.clone());
                Ok((unpacked, found.warnings.join("\n")))
            }
            Ok(found) => Err(Error::Invalid(found.faults.join("\n"))),
            Err(Fault::Problem(error)) => Err(error.into()),
            Err(Fault::Host(error)) => Err(Error::Host(error.0)),
        }
    }

    /// Reads the files below `root`, and verifies each problem among them.
    pub(super) async fn verify(&self, root: &Path, origin: Origin) -> Result<Verified> {
        let folder = root.to_owned();
        let found = blocking(move || FolderScan::under(&folder, origin == Origin::Upload)).await?;
        let published = self.catalogue();
        let mut admitted = Problems::new();
        let mut notices = Vec::new();
        for (id, files) in &found.problems {
            let owner = published.problems.get(id).map(|live| live.origin);
            let outcome = match &files[..] {
                _ if owner > Some(origin) => Err(belongs_to_folder()),
                [one, other, ..] => Err(Error::Invalid(format!(
                    "{} and {} share an id; rename one",
                    one.display(),
                    other.display()
                ))),
                _ => self.admit(files[0].clone(), origin).await,
            };
            match outcome {
                Ok((unpacked, warnings)) => {
                    let live = LiveProblem { origin, unpacked };
                    admitted.insert(id.clone(), live);
                    notices.push(Notice::passed(id, warnings));
                }
                Err(Error::Invalid(why)) => notices.push(Notice::refusal(id, why)),
                Err(other) => return Err(other),
            }
        }
        Ok(Verified {
            root: root.to_owned(),
            origin,
            found,
            admitted,
            notices,
        })
    }
}

/// Files whose problems have been verified. That takes long, so it is done without any lock.
pub(super) struct Verified {
    root: PathBuf,
    origin: Origin,
    found: FolderScan,
    admitted: Problems,
    notices: Vec<Notice>,
}

impl Verified {
    pub async fn plan(mut self, before: Arc<Catalogue>) -> Result<(Vec<Edit>, Vec<Notice>)> {
        blocking(move || {
            for (id, live) in &self.admitted {
                if let Some(original) = before.closed_original_of(live) {
                    let why = format!(
                        "it stays closed, as it has the statement of {original}, which is closed"
                    );
                    self.notices.push(Notice::passed(id, why));
                }
            }
            let reading = Reading::new(
                self.origin,
                &before,
                &self.found,
                self.admitted,
                self.notices,
            );
            let (edits, mut notices) = reading.finish()?;
            for notice in &mut notices {
                notice.text = notice
                    .text
                    .replace(&format!("{}/", self.root.display()), "");
            }
            Ok((edits, notices))
        })
        .await
    }
}
