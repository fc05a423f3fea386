//! Whether the server can take submissions and have them judged.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use rjudge_base::Bytes;

use crate::error::{Context, Result};

/// A dead worker or a lost member of a cluster is replaced sooner than this.
const MAX_STALL: Duration = Duration::from_secs(30);
/// Below this, the next few large submissions may not fit.
const MIN_FREE_DISK: Bytes = Bytes::mib(64);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BrokerState {
    /// The server has workers of its own.
    #[default]
    Unused,
    Away,
    /// `replicas` is the fewest copies that any of the streams has.
    Answering {
        replicas: usize,
    },
}

/// The state that the queue records for the health check.
#[derive(Clone, Copy, Default)]
pub struct Vitals {
    /// Since when there have been jobs, but no worker at work on any.
    pub stalled_since: Option<Instant>,
    pub broker: BrokerState,
    /// Whether the database refused the latest result.
    pub has_failed_to_store: bool,
    pub has_broken_toolchain: bool,
}

/// The state of the server at one moment.
pub struct Health {
    /// The room that is left on the data folder's disk.
    pub free_disk: Bytes,
    pub whole_disk: Bytes,
    pub stalled_for: Duration,
    pub broker: BrokerState,
    pub can_store_results: bool,
    pub can_compile: bool,
}

pub enum HealthFault {
    FullDisk,
    UnstoredResults,
    BrokenToolchain,
    NoBroker,
    Stalled(Duration),
}

impl fmt::Display for HealthFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FullDisk => write!(f, "the data folder's disk has under {MIN_FREE_DISK} free"),
            Self::UnstoredResults => write!(f, "results cannot be written to the database"),
            Self::BrokenToolchain => write!(
                f,
                "the toolchain is broken; run `rjudge doctor` where the judging is done"
            ),
            Self::NoBroker => write!(f, "the broker's work queue does not answer"),
            Self::Stalled(time) => {
                write!(
                    f,
                    "no worker has worked on the queue for {} s",
                    time.as_secs()
                )
            }
        }
    }
}

impl Health {
    pub fn of(vitals: Vitals, data: &Path) -> Result<Self> {
        let disk = rustix::fs::statvfs(data).doing("measure the data folder's disk")?;
        Ok(Self {
            free_disk: Bytes(disk.f_bavail.saturating_mul(disk.f_frsize)),
            whole_disk: Bytes(disk.f_blocks.saturating_mul(disk.f_frsize)),
            stalled_for: vitals
                .stalled_since
                .map_or(Duration::ZERO, |it| it.elapsed()),
            broker: vitals.broker,
            can_store_results: !vitals.has_failed_to_store,
            can_compile: !vitals.has_broken_toolchain,
        })
    }

    /// The server is ready if there are none.
    pub fn troubles(&self) -> Vec<HealthFault> {
        [
            (self.free_disk < MIN_FREE_DISK).then_some(HealthFault::FullDisk),
            (!self.can_store_results).then_some(HealthFault::UnstoredResults),
            (!self.can_compile).then_some(HealthFault::BrokenToolchain),
            (self.broker == BrokerState::Away).then_some(HealthFault::NoBroker),
            (self.stalled_for > MAX_STALL).then_some(HealthFault::Stalled(self.stalled_for)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
