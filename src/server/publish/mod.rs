//! Publishes problems and assignments. If one fails its checks, its last good version stays
//! published.

mod edits;
mod effects;
mod naming;
pub mod outages;
mod plan;
mod reading;
mod scan;
mod sources;
mod verifying;

use std::sync::Arc;

use rjudge_problem::catalogue;

use super::common::locked::Locked;
use super::error::Result;
use super::grades::ledger;
use super::jobs::engine_thread::EngineThread;
use super::published::bundle::{Bundle, Unpacked};
use super::published::bundle_cache::BundleCache;
use super::published::catalogue::{Catalogue, LiveProblem};
use super::store::{Change, Origin, Store};

pub use edits::Edit;
pub use effects::{Access, settings};
pub use naming::{fresh_id, is_same_title};
pub use plan::{Plan, Preview};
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
pub struct LockedCatalogue<'a> {
    publisher: &'a Publisher,
    pub catalogue: Arc<Catalogue>,
    _editing: tokio::sync::MutexGuard<'a, ()>,
}

impl Publisher {
    pub async fn open(
        store: Store,
        bundle_cache: Arc<BundleCache>,
        engine: EngineThread,
        entries: &[catalogue::ProblemFile],
        offers_bundled: bool,
    ) -> Result<Self> {
        let mut bundled = Vec::new();
        // These were verified when the release was built.
        for entry in entries {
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

        let publisher = Self {
            store,
            bundle_cache,
            engine,
            offers_bundled,
            bundled,
            current: Locked::default(),
            folder_notices: Locked::default(),
            editing: Default::default(),
        };
        publisher.reload().await?;
        Ok(publisher)
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        self.current.lock().clone()
    }

    /// Brings the ledger of grades up to date, and holds it there.
    ///
    /// Call this before reading the ledger. Hold the result during any change that may move grades,
    /// so that each move is put down to its true cause.
    pub async fn hold(&self) -> Result<LockedCatalogue<'_>> {
        let editing = self.editing.lock().await;
        let catalogue = self.catalogue();
        ledger::settle(&self.store, &catalogue).await?;
        Ok(LockedCatalogue {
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
            };
            known
                .is_none_or(|it| it.origin == Origin::Bundled && it.version != unpacked.version)
                .then(|| Change::PutProblem(live.stored()))
        };
        let restocked: Vec<Change> = self.bundled.iter().filter_map(restock).collect();
        self.store
            .apply(&restocked, None, Vec::new(), &[], &Default::default())
            .await?;
        let catalogue =
            Catalogue::load(&self.store, &self.bundle_cache, self.offers_bundled).await?;
        *self.current.lock() = Arc::new(catalogue);
        Ok(())
    }
}
