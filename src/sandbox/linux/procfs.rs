//! The launcher's view of the host's `/proc`.
//!
//! The launcher runs under the same seccomp filters as its children. Those filters let a call name
//! a file only if it starts from [`DESCRIPTOR`], and each child adds a filter that forbids this.
//! So once the filters are on, **the launcher must make every file call through [`ProcFs`]**, also
//! for an absolute path. Any other would be sent to the broker, which is the launcher itself.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rjudge_base::{Bytes, Context, HostError};
use rustix::fs::{Dir, Mode, OFlags};
use rustix::io::Result;
use rustix::process::Pid;

use super::process::check;

/// The launcher has no use for standard error, and a command never has a folder under this number.
pub const DESCRIPTOR: RawFd = libc::STDERR_FILENO;
/// A flag of a process, which the kernel calls `PF_FORKNOEXEC`.
const FORKED_WITHOUT_EXEC: u64 = 0x40;
/// A look at a tree ends after this many processes, so that a flood of them cannot hold it up.
const MAX_TREE: usize = 1024;

#[derive(Clone, Copy)]
pub struct ProcFs {
    ticks_per_second: u64,
    page_size: u64,
}

/// The state of one process.
#[derive(Default)]
pub struct ProcessState {
    /// Whether its main thread runs, or waits for a processor or the disk.
    pub is_runnable: bool,
    /// The time of all its threads, and of the children that it has waited for.
    pub cpu: Duration,
    pub threads: u64,
    pub resident: Bytes,
    has_ended: bool,
    /// Whether it is still a copy of its parent, and has started no program of its own.
    is_copy: bool,
}

/// The state of all threads of a process, and of the processes below it.
#[derive(Default)]
pub struct TreeState {
    pub is_runnable: bool,
    pub cpu: Duration,
    pub threads: u64,
    pub resident: Bytes,
    /// The processes that have not ended.
    pub processes: Vec<Pid>,
}

impl AsFd for ProcFs {
    fn as_fd(&self) -> BorrowedFd<'_> {
        rustix::stdio::stderr()
    }
}

impl ProcFs {
    /// Opens `/proc` as [`DESCRIPTOR`]. Call this before the sandbox is set up.
    pub fn new() -> std::result::Result<Self, HostError> {
        let proc = rustix::fs::open("/proc", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .context("open /proc")?;
        // SAFETY: Nothing in the launcher owns the replaced descriptor or depends on its contents.
        check(unsafe { libc::dup3(proc.as_raw_fd(), DESCRIPTOR, libc::O_CLOEXEC) })
            .context("open /proc")?;
        // On older kernels these two open a file, so they cannot be asked for later.
        Ok(Self {
            ticks_per_second: rustix::param::clock_ticks_per_second(),
            page_size: rustix::param::page_size() as u64,
        })
    }

    /// Opens an absolute path, or a path that is relative to `/proc`.
    pub fn open(self, path: impl AsRef<Path>, flags: OFlags) -> Result<OwnedFd> {
        rustix::fs::openat(self, path.as_ref(), flags | OFlags::CLOEXEC, Mode::empty())
    }

    pub fn read_link(self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let target = rustix::fs::readlinkat(self, path.as_ref(), Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()).into())
    }

    /// Returns the paths of the entries in a folder.
    pub fn list(self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in Dir::new(self.open(&folder, OFlags::DIRECTORY | OFlags::NOFOLLOW)?)? {
            let name = OsString::from_vec(entry?.file_name().to_bytes().to_owned());
            if name != "." && name != ".." {
                paths.push(folder.as_ref().join(name));
            }
        }
        Ok(paths)
    }

    fn read(self, path: impl AsRef<Path>) -> Option<String> {
        let file = File::from(self.open(path, OFlags::RDONLY).ok()?);
        let mut bytes = Vec::with_capacity(4096);
        // Without `take`, this would first ask for the file's size, which counts as a file call.
        file.take(u64::MAX).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn process_state(self, pid: Pid) -> Option<ProcessState> {
        self.state_in(Path::new(&pid.to_string()))
    }

    pub fn own_state(self) -> Option<ProcessState> {
        self.state_in(Path::new("self"))
    }

    /// Reads the `stat` file in the folder of a process or a thread. See `man proc_pid_stat`.
    fn state_in(self, folder: &Path) -> Option<ProcessState> {
        let stat = self.read(folder.join("stat"))?;
        // A process chooses its own name, so fields are counted from the bracket that ends it.
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        let ticks = number(14)? + number(15)? + number(16)? + number(17)?;
        Some(ProcessState {
            is_runnable: matches!(*fields.first()?, "R" | "D"),
            cpu: Duration::from_millis(ticks * 1000 / self.ticks_per_second),
            threads: number(20)?,
            resident: Bytes(number(24)? * self.page_size),
            has_ended: fields[0] == "Z" && number(20)? == 1,
            is_copy: number(9)? & FORKED_WITHOUT_EXEC != 0,
        })
    }

    /// Looks at every thread of a process and its descendants, and skips those that end meanwhile.
    ///
    /// `init` is the process that adopts those whose parents have ended.
    pub fn tree_state(self, root: Pid, init: Option<Pid>) -> TreeState {
        let mut tree = TreeState::default();
        let mut seen = HashSet::new();
        // Each process comes with the resident size of its parent.
        let mut pending = vec![(root, Bytes(0))];
        pending.extend(init.map(|init| (init, Bytes(0))));
        while let Some((pid, parents)) = pending.pop().filter(|_| seen.len() < MAX_TREE) {
            // A parent is read before its children, so a child that ends is not counted twice.
            let Some(mut state) = self.process_state(pid).filter(|_| seen.insert(pid)) else {
                continue;
            };
            tree.cpu += state.cpu;
            if Some(pid) == init {
                state.resident = Bytes(0);
            } else {
                // A copy shares its parent's memory until it starts its program.
                let shared = if state.is_copy { parents.0 } else { 0 };
                tree.resident.0 += state.resident.0.saturating_sub(shared);
                tree.threads += state.threads;
                tree.processes.extend((!state.has_ended).then_some(pid));
            }
            for thread in self.list(format!("{pid}/task")).unwrap_or_default() {
                tree.is_runnable =
                    tree.is_runnable || self.state_in(&thread).is_some_and(|it| it.is_runnable);
                let children = self.read(thread.join("children")).unwrap_or_default();
                let children = children.split_whitespace();
                let children = children.filter_map(|it| Pid::from_raw(it.parse().ok()?));
                pending.extend(children.map(|child| (child, state.resident)));
            }
        }
        tree
    }

    /// Returns the size of the main thread's stack.
    pub fn stack_size(self, pid: Pid) -> Option<Bytes> {
        self.status_numbers(pid, "VmStk")?.pop().map(Bytes::kib)
    }

    /// Returns the id by which a thread knows itself, which differs inside a process namespace.
    pub fn inner_id(self, thread: Pid) -> Option<u64> {
        self.status_numbers(thread, "NSpid")?.pop()
    }

    fn status_numbers(self, pid: Pid, field: &str) -> Option<Vec<u64>> {
        let status = self.read(format!("{pid}/status"))?;
        let (_, rest) = status.rsplit_once(&format!("\n{field}:"))?;
        let words = rest.lines().next()?.split_whitespace();
        Some(words.map_while(|word| word.parse().ok()).collect())
    }

    /// Returns whether the launcher may read its children's memory. The Yama module can forbid it.
    pub fn may_read_children(self) -> bool {
        self.read("sys/kernel/yama/ptrace_scope")
            .is_none_or(|scope| matches!(scope.trim(), "0" | "1"))
    }
}
