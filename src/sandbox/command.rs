//! A command, as the judge describes it.

use std::ffi::OsString;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rjudge_base::{Context, HostError};
use serde::{Deserialize, Serialize};

use super::limits::RunLimits;

pub enum Program<'a> {
    /// An executable that has no path, such as one from [`super::MemoryFile::executable`].
    Open(BorrowedFd<'a>),
    Path(&'a Path),
    /// No program. The child sets itself up, tries what a build needs if it is a tool, and exits.
    #[cfg(target_os = "linux")]
    Nothing,
}

/// Tells one program that has a fork server in it from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForkableId(u64);

impl ForkableId {
    pub fn unused() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub enum Stream {
    Null,
    /// The command may write any amount, and [`Outcome::log`](super::Outcome::log) keeps both ends.
    Log,
    /// The file is closed when the command ends, so the other end of a pipe sees it finish.
    File(OwnedFd),
}

impl Stream {
    /// Hands over a copy, which shares its position with `file`.
    pub fn shared(file: &impl AsFd) -> Result<Self, HostError> {
        file.as_fd()
            .try_clone_to_owned()
            .map(Self::File)
            .context("copy a descriptor (is `ulimit -n` low?)")
    }
}

pub struct Command<'a> {
    pub program: Program<'a>,
    /// A program may have this only if the judge's fork server runs in it before any other code,
    /// because that server starts with the launcher's powers.
    pub forkable: Option<ForkableId>,
    pub args: Vec<OsString>,
    /// This is the whole environment. Nothing is inherited from the judge.
    pub env: Vec<(&'a str, OsString)>,
    /// These become the command's descriptors, from 0 up.
    pub streams: Vec<Stream>,
    pub limits: RunLimits,
}

impl<'a> Command<'a> {
    pub fn new(program: Program<'a>, limits: RunLimits) -> Self {
        Self {
            program,
            forkable: None,
            args: Vec::new(),
            env: Vec::new(),
            streams: vec![Stream::Null, Stream::Log, Stream::Log],
            limits,
        }
    }
}
