//! Verifies problems and assignments, and publishes them. If one fails, its last good version stays
//! published.

mod edits;
mod effects;
mod naming;
mod reading;
mod scan;
mod sources;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::{Bundle, Unpacked};
use super::bundle_cache::BundleCache;
use super::catalogue::{Catalogue, LiveProblem, Problems};
use super::engine_thread::EngineThread;
use super::error::{Error, Result, blocking};
use super::grades::ledger;
use super::locked::Locked;
use super::store::{Change, ChangeId, Effect, Origin, Store, User};
use crate::author::verify::Verification;
use crate::exercise::Prepared;
use crate::judge::Engine;
use crate::problem::Fault;
use crate::problem::catalogue::{self, Entry};
use reading::Reading;
use scan::Found;

pub use edits::Edit;
pub use effects::{Access, settings};
pub use naming::{Naming, fresh_id, is_same_title};
pub use reading::Notice;
pub use sources::MAX_UPLOAD;

pub struct Publisher {
    store: Store,
    bundle_cache: Arc<BundleCache>,
    engine: EngineThread,
    offers_bundled: bool,
    bundled: Vec<Arc<Unpacked>>,
    current: Locked<Arc<Catalogue>>,
    /// The notices from the latest reading of the folder.
    pub folder_notices: Locked<Vec<Notice>>,
    /// This lock is held while the catalogue or the ledger of grades changes.
    editing: tokio::sync::Mutex<()>,
}

/// While this is held, the catalogue stays as it is and nobody else writes to the ledger.
pub struct Held<'a> {
    publisher: &'a Publisher,
    pub catalogue: Arc<Catalogue>,
    _editing: tokio::sync::MutexGuard<'a, ()>,
}

impl Publisher {
    pub async fn open(
        store: Store,
        bundle_cache: Arc<BundleCache>,
        engine: EngineThread,
        offers_bundled: bool,
    ) -> Result<Self> {
        let mut bundled = Vec::new();
        // These were verified when the release was built.
        for entry in catalogue::bundled() {
            let bundle = Bundle::of(&entry.load()?)?;
            let unpacked = Arc::new(bundle.unpack(bundle_cache.scratch())?);
            if !store.has_bundle(&unpacked.version).await? {
                store
                    .add_bundle(&unpacked.version, bundle.to_zip()?)
                    .await?;
            }
            bundle_cache.put(unpacked.clone());
            bundled.push(unpacked);
        }
        let (current, folder_notices, editing) = Default::default();
        let publisher = Self {
            store,
            bundle_cache,
            engine,
            offers_bundled,
            bundled,
            current,
            folder_notices,
            editing,
        };
        publisher.reload().await.map(|()| publisher)
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        self.current.lock().clone()
    }

    /// Brings the ledger of grades up to date, and holds it there.
    ///
    /// Call this before reading the ledger. Hold the result during any change that may move grades,
    /// so that each move is put down to its true cause.
    pub async fn hold(&self) -> Result<Held<'_>> {
        let editing = self.editing.lock().await;
        let catalogue = self.catalogue();
        ledger::settle(&self.store, &catalogue).await?;
        Ok(Held {
            publisher: self,
            catalogue,
            _editing: editing,
        })
    }

    /// Publishes each bundled problem again if no other problem has its id, and reads the catalogue.
    async fn reload(&self) -> Result<()> {
        let stored = self.store.problems().await?;
        let restock = |unpacked: &Arc<Unpacked>| {
            let known = stored.iter().find(|it| it.id == unpacked.problem.id());
            let live = LiveProblem {
                origin: Origin::Bundled,
                unpacked: unpacked.clone(),
                is_reserved: known.is_some_and(|it| it.is_reserved),
            };
            known
                .is_none_or(|it| it.origin == Origin::Bundled && it.version != unpacked.version)
                .then(|| Change::PutProblem(live.stored()))
        };
        let restocked: Vec<Change> = self.bundled.iter().filter_map(restock).collect();
        self.store
            .apply(&restocked, None, Vec::new(), &Default::default())
            .await?;
        let catalogue =
            Catalogue::load(&self.store, &self.bundle_cache, self.offers_bundled).await?;
        *self.current.lock() = Arc::new(catalogue);
        Ok(())
    }

    /// Loads and verifies a problem, and stores its bundle. The returned text holds any warnings.
    async fn admit(&self, file: PathBuf, origin: Origin) -> Result<(Arc<Unpacked>, String)> {
        let (version, bundle) = blocking(move || {
            let entry = Entry::on_disk(&file);
            let bundle = Bundle::of(
                &if origin == Origin::Upload {
                    entry.confined()
                } else {
                    entry
                }
                .load()?,
            )?;
            Ok((bundle.version(), bundle))
        })
        .await?;
        if self.store.has_bundle(&version).await? {
            return Ok((
                self.bundle_cache
                    .get(&version, self.store.bundle(&version))
                    .await?,
                String::new(),
            ));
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
    async fn verify(&self, root: &Path, origin: Origin) -> Result<Verified> {
        let folder = root.to_owned();
        let found = blocking(move || Found::under(&folder, origin == Origin::Upload)).await?;
        let published = self.catalogue();
        let mut admitted = Problems::new();
        let mut notices = Vec::new();
        for (id, files) in &found.problems {
            let outcome = match &files[..] {
                _ if published
                    .problems
                    .get(id)
                    .is_some_and(|live| live.origin > origin) =>
                {
                    Err(edits::belongs_to_folder())
                }
                [one, other, ..] => Err(Error::Invalid(format!(
                    "{} and {} share an id; rename one",
                    one.display(),
                    other.display()
                ))),
                _ => self.admit(files[0].clone(), origin).await,
            };
            match outcome {
                Ok((unpacked, warnings)) => {
                    let live = LiveProblem {
                        origin,
                        unpacked,
                        is_reserved: false,
                    };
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
struct Verified {
    root: PathBuf,
    origin: Origin,
    found: Found,
    admitted: Problems,
    notices: Vec<Notice>,
}

impl Verified {
    async fn plan(
        mut self,
        before: Arc<Catalogue>,
        naming: Naming,
    ) -> Result<(Vec<Edit>, Vec<Notice>)> {
        blocking(move || {
            for (id, live) in &mut self.admitted {
                live.is_reserved = before.reserved.contains(id);
                if let Some(original) = before.closed_original_of(live) {
                    live.is_reserved = true;
                    let why = format!(
                        "it stays closed, as it has the statement of {original}, which is closed"
                    );
                    self.notices.push(Notice::passed(id, why));
                }
            }
            let reading = Reading::new(
                self.origin,
                naming,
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

impl Held<'_> {
    async fn effects(&self, edits: &[Edit]) -> Result<Vec<Effect>> {
        let before = self.catalogue.clone();
        let edits = edits.to_vec();
        blocking(move || Ok(effects::effects(&before, &edits, &before.after(&edits)?))).await
    }

    /// Tells what edits from the site would do, or why they cannot be made.
    pub async fn preview(&self, edits: &[Edit]) -> Result<Vec<Effect>> {
        for edit in edits {
            edit.check_allowed_on_site(&self.catalogue)?;
        }
        self.effects(edits).await
    }

    /// Makes the edits, for `author` or else for the folder. It returns the entry in the log, unless
    /// nothing changed.
    pub async fn apply(self, edits: &[Edit], author: Option<&User>) -> Result<Option<ChangeId>> {
        let effects = match author {
            Some(_) => self.preview(edits).await?,
            None => self.effects(edits).await?,
        };
        let changes: Vec<Change> = edits
            .iter()
            .flat_map(|edit| edit.following(&self.catalogue).changes())
            .collect();
        let regraded = self.catalogue.regraded_by(edits);
        let logged = self
            .publisher
            .store
            .apply(&changes, author, effects, &regraded)
            .await?;
        self.publisher.reload().await.map(|()| logged)
    }
}
