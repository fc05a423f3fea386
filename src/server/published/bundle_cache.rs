//! The problem versions that are unpacked and ready for jobs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::OnceCell;

use super::bundle::{Bundle, Unpacked, Version};
use crate::common::locked::Locked;
use crate::error::{Result, blocking};

/// When there are more versions than this, those that nothing uses are dropped.
const CAPACITY: usize = 64;

type Slot = Arc<OnceCell<Arc<Unpacked>>>;

pub struct BundleCache {
    scratch: PathBuf,
    slots: Locked<HashMap<Version, Slot>>,
}

impl BundleCache {
    pub fn new(scratch: PathBuf) -> Self {
        Self {
            scratch,
            slots: Locked::default(),
        }
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    fn slot(&self, version: &Version) -> Slot {
        let mut slots = self.slots.lock();
        if slots.len() >= CAPACITY && !slots.contains_key(version) {
            let is_used = |slot: &Slot| {
                Arc::strong_count(slot) > 1
                    || slot.get().is_some_and(|it| Arc::strong_count(it) > 1)
            };
            slots.retain(|_, slot| is_used(slot));
        }
        slots.entry(version.clone()).or_default().clone()
    }

    /// Returns the unpacked version. `archive` is awaited only if it is not in the cache yet.
    pub async fn get(
        &self,
        version: &Version,
        archive: impl Future<Output = Result<Vec<u8>>>,
    ) -> Result<Arc<Unpacked>> {
        let unpack = || async {
            let archive = archive.await?;
            let version = version.clone();
            let scratch = self.scratch.clone();
            blocking(move || {
                Bundle::from_zip(&archive, &version)?
                    .unpack(&scratch)
                    .map(Arc::new)
            })
            .await
        };
        self.slot(version).get_or_try_init(unpack).await.cloned()
    }

    pub fn put(&self, unpacked: Arc<Unpacked>) {
        let _ = self.slot(&unpacked.version).set(unpacked);
    }
}
