//! Chooses how commands run on this system.

use std::path::PathBuf;

use rjudge_base::HostError;

use super::access::Access;
use super::cell::Cell;
#[cfg(target_os = "linux")]
use super::linux::{self, KernelFeatures};
use super::route::Sandbox;

impl Sandbox {
    /// Sets this route up for a tool, and tries the file operations that a build needs.
    #[doc(hidden)]
    pub async fn probe(self) -> Result<(), HostError> {
        #[cfg(target_os = "linux")]
        if Self::is_offered() {
            return linux::probe(self, &[], KernelFeatures::ALL).await.map(drop);
        }
        Cell::open(self, Access::Tool(Vec::new())).map(drop)
    }

    /// Returns `wanted` if it works. If no route is wanted, returns the first one that works.
    /// It never falls back to running without a sandbox.
    ///
    /// It also returns the cell of its trial, which is empty again. A tool in it may read `readable`.
    #[doc(hidden)]
    pub async fn choose(
        wanted: Option<Self>,
        readable: &[PathBuf],
    ) -> Result<(Self, Cell), HostError> {
        #[cfg(target_os = "linux")]
        if Self::is_offered() {
            let (route, cell) = linux::choose(wanted, readable, KernelFeatures::ALL).await?;
            return Ok((route, Cell::Linux(cell)));
        }
        if wanted == Some(Self::None) {
            let cell = Cell::open(Self::None, Access::Tool(readable.to_vec()))?;
            return Ok((Self::None, cell));
        }
        Err(HostError(
            "this system has no sandbox; use Linux, in a container or a virtual machine if need be"
                .into(),
        ))
    }
}
