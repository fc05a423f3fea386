//! Watches a running child. It collects the log, measures the child, and stops it at a limit.

use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rjudge_base::{Bytes, Context, HostError};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::broker::Session;
use super::process::check;
use super::procfs::{ProcFs, TreeState};
use super::scratch::ScratchLimit;
use crate::clock::Clock;
use crate::limits::{MAX_THREADS, RunLimits};
use crate::log::Log;
use crate::outcome::{Ending, Outcome, Stop};
use crate::reap::reap;

/// The time between two samples of the child's own process.
const TICK: Duration = Duration::from_millis(5);
/// The time between two looks at all threads and the scratch folder, which take many more calls.
const SLOW_TICK: Duration = Duration::from_millis(40);

pub struct Watchdog {
    proc: ProcFs,
    /// This becomes readable when a child ends.
    child_exits: OwnedFd,
    buffer: Vec<u8>,
}

/// A running child, and what the watchdog needs to look after it.
pub struct Watched<'a> {
    pub pid: Pid,
    pub family: Option<Family>,
    pub limits: &'a RunLimits,
    pub scratch: Option<&'a ScratchLimit>,
    pub log_reader: OwnedFd,
    pub session: Option<Session<'a>>,
    /// The judge sends nothing while a command runs, so any event here means that it has gone.
    pub judge: BorrowedFd<'a>,
}

/// The processes of a child that may start others. Each limit counts them all together.
#[derive(Clone, Copy)]
pub struct Family {
    pub most: u32,
    /// The first process of their namespace. The kernel ends them all when it ends.
    pub init: Option<Pid>,
}

/// What has been gathered about a child so far.
struct Progress {
    started: Instant,
    sampled: Instant,
    sampled_slowly: Instant,
    tree: TreeState,
    /// The largest size that all the processes of a family had together.
    family_memory: Bytes,
    clock: Clock,
    log: Log,
}

impl Watchdog {
    pub fn new(proc: ProcFs) -> Result<Self, HostError> {
        Ok(Self {
            proc,
            child_exits: child_exits().context("watch for children")?,
            buffer: vec![0; 64 << 10],
        })
    }

    /// Returns once the child has ended, and all that it started has been killed.
    pub fn watch(&mut self, mut child: Watched) -> Result<Outcome, HostError> {
        let now = Instant::now();
        let mut progress = Progress {
            started: now,
            sampled: now,
            sampled_slowly: now,
            tree: TreeState::default(),
            family_memory: Bytes(0),
            clock: Clock::default(),
            log: Log::default(),
        };
        let stop = self.wait_for_end(&mut child, &mut progress);
        let init = child.family.and_then(|family| family.init);
        let mut family_cpu = Duration::ZERO;
        if child.family.is_some() {
            family_cpu = self
                .proc
                .tree_state(child.pid, init)
                .cpu
                .max(progress.tree.cpu);
        }
        if let Some(init) = init {
            let _ = rustix::process::kill_process(init, Signal::KILL);
        }
        // The child is not reaped yet, so its id cannot have passed to another process.
        let _ = rustix::process::kill_process(child.pid, Signal::KILL);
        let _ = rustix::process::kill_process_group(child.pid, Signal::KILL);
        let reaped = reap(child.pid)?;
        // The first process ends only when every other one in its namespace has gone.
        init.map(reap).transpose()?;
        let stop = stop?.or_else(|| {
            let is_too_full = child.scratch?.is_exceeded(self.proc, &[]);
            is_too_full.then_some(Stop::Scratch)
        });
        let log_reader = child.log_reader.as_fd();
        rustix::io::ioctl_fionbio(log_reader, true).context("read the log")?;
        while progress.log.read_from(log_reader, &mut self.buffer) {}
        let mut memory = reaped.peak_memory.max(progress.family_memory);
        if !self.is_too_much(memory, child.limits) {
            memory = memory.min(child.limits.memory);
        }
        Ok(Outcome {
            ending: stop.map_or(reaped.ending, Ending::Stopped),
            cpu: reaped.cpu.max(family_cpu),
            waited_for_processor: progress.clock.waited_for_processor(),
            memory,
            log: progress.log.finish(),
            refused_file: child.session.and_then(Session::refused_file),
        })
    }

    /// Returns `None` if the child ends by itself, or else the reason to stop it.
    fn wait_for_end(
        &mut self,
        child: &mut Watched,
        progress: &mut Progress,
    ) -> Result<Option<Stop>, HostError> {
        let mut is_log_open = true;
        loop {
            let [has_signal, has_judge_gone, has_log, has_call] = wait_for_any([
                Some(self.child_exits.as_fd()),
                Some(child.judge),
                is_log_open.then(|| child.log_reader.as_fd()),
                child.session.as_ref().map(AsFd::as_fd),
            ])?;
            if has_judge_gone {
                return Err(HostError("the judge has gone".into()));
            }
            if has_log {
                let log_reader = child.log_reader.as_fd();
                is_log_open = progress.log.read_from(log_reader, &mut self.buffer);
            }
            if has_call && let Some(session) = &mut child.session {
                session.answer_one_call()?;
            }
            if has_signal && self.has_ended(child.pid)? {
                return Ok(None);
            }
            if progress.sampled.elapsed() >= TICK
                && let Some(stop) = self.sample(child, progress)?
            {
                return Ok(Some(stop));
            }
        }
    }

    /// Takes the pending signal, and checks for the child's end without reaping it.
    fn has_ended(&mut self, pid: Pid) -> Result<bool, HostError> {
        let _ = rustix::io::read(&self.child_exits, &mut self.buffer[..]);
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status =
            rustix::process::waitid(WaitId::Pid(pid), options).context("wait for a process")?;
        Ok(status.is_some())
    }

    /// A child may start as a copy of the launcher, so a size up to the launcher's proves nothing.
    fn is_too_much(&self, memory: Bytes, limits: &RunLimits) -> bool {
        let launchers = || self.proc.own_state().unwrap_or_default().resident;
        memory > limits.memory && memory > launchers()
    }

    /// Measures the child, and returns the limit that it has passed, if any.
    fn sample(&self, child: &Watched, progress: &mut Progress) -> Result<Option<Stop>, HostError> {
        let state = self
            .proc
            .process_state(child.pid)
            .ok_or("/proc does not show it")
            .context("measure a process")?;
        if self.is_too_much(state.resident, child.limits) {
            let stack = self.proc.stack_size(child.pid).unwrap_or_default();
            let mostly_stack = stack.0 > state.resident.0 / 2;
            return Ok(Some(Stop::Memory { mostly_stack }));
        }
        if state.threads > MAX_THREADS.into() {
            return Ok(Some(Stop::Threads));
        }
        if let Some(family) = child.family
            && let Some(stop) = self.sample_family(child, family, progress)
        {
            return Ok(Some(stop));
        }
        if progress.sampled_slowly.elapsed() >= SLOW_TICK {
            if child.family.is_none() {
                progress.tree = self.proc.tree_state(child.pid, None);
            }
            let processes = &progress.tree.processes;
            if child
                .scratch
                .is_some_and(|it| it.is_exceeded(self.proc, processes))
            {
                return Ok(Some(Stop::Scratch));
            }
            progress.sampled_slowly = Instant::now();
        }
        progress.sampled = Instant::now();
        progress.clock.record(
            progress.sampled - progress.started,
            state.is_runnable || progress.tree.is_runnable,
            state.cpu.max(progress.tree.cpu),
        );
        Ok(progress.clock.stop(child.limits))
    }

    fn sample_family(
        &self,
        child: &Watched,
        family: Family,
        progress: &mut Progress,
    ) -> Option<Stop> {
        let limit_passed = |tree: &TreeState| {
            if self.is_too_much(tree.resident, child.limits) {
                Some(Stop::Memory {
                    mostly_stack: false,
                })
            } else if tree.processes.len() > family.most as usize {
                Some(Stop::Processes(family.most))
            } else {
                (tree.threads > MAX_THREADS.into()).then_some(Stop::Threads)
            }
        };
        progress.tree = self.proc.tree_state(child.pid, family.init);
        // Processes start and end during a look, so it can count too much. A second one must agree.
        if limit_passed(&progress.tree).is_some() {
            progress.tree = self.proc.tree_state(child.pid, family.init);
        }
        progress.family_memory = progress.family_memory.max(progress.tree.resident);
        limit_passed(&progress.tree)
    }
}

/// Waits for one tick at most, and returns which of the descriptors are ready to be read.
fn wait_for_any<const N: usize>(
    descriptors: [Option<BorrowedFd>; N],
) -> Result<[bool; N], HostError> {
    let mut polled: Vec<PollFd> = descriptors
        .iter()
        .flatten()
        .map(|descriptor| PollFd::new(descriptor, PollFlags::IN))
        .collect();
    let timeout = Timespec {
        tv_sec: 0,
        tv_nsec: TICK.as_nanos() as _,
    };
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))
        .context("wait for a process")?;
    let mut ready = polled.iter().map(|it| !it.revents().is_empty());
    Ok(descriptors.map(|descriptor| descriptor.is_some() && ready.next() == Some(true)))
}

/// Returns a descriptor that becomes readable when a child ends. It also resets the signal
/// handling that the launcher inherited, so that commands start with the defaults.
fn child_exits() -> std::io::Result<OwnedFd> {
    // SAFETY: An all-zero set is the empty set, no handler is installed, and the new descriptor has
    // no other owner.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        let descriptor = libc::signalfd(-1, &raw const set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK);
        check(descriptor)?;
        Ok(OwnedFd::from_raw_fd(descriptor))
    }
}
