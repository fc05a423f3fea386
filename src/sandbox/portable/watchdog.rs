//! Watches a running child. It collects the log, measures the child, and stops it at a limit.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rjudge_base::{Context, HostError};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::child::Child;
use super::sample::{resident_stack, sample};
use super::scratch::ScratchLimit;
use crate::clock::Clock;
use crate::limits::{MAX_THREADS, RunLimits};
use crate::log::Log;
use crate::outcome::{Ending, Outcome, Stop};

/// The time between two samples of the child.
const TICK: Duration = Duration::from_millis(5);
/// The time between two looks at the scratch folder, which take many more calls.
const SLOW_TICK: Duration = Duration::from_millis(40);
/// A child whose log has closed is most likely about to end, so it is checked this often.
const ENDING_TICK: Duration = Duration::from_millis(1);

pub struct Watchdog {
    child: Child,
    limits: RunLimits,
    scratch: Option<ScratchLimit>,
    clock: Clock,
    log: Log,
    is_log_open: bool,
    buffer: Vec<u8>,
}

impl Watchdog {
    pub fn new(child: Child, limits: RunLimits, scratch: Option<ScratchLimit>) -> Self {
        Self {
            child,
            limits,
            scratch,
            clock: Clock::default(),
            log: Log::default(),
            is_log_open: true,
            buffer: vec![0; 64 << 10],
        }
    }

    /// Returns once the child has ended, and all that it started has been killed.
    pub fn watch(mut self, is_abandoned: impl Fn() -> bool) -> Result<Outcome, HostError> {
        let stop = self.wait_for_end(is_abandoned);
        let reaped = self.child.end()?;
        let stop = stop?.or_else(|| self.check_scratch());
        while self.read_log() {}
        Ok(Outcome {
            ending: stop.map_or(reaped.ending, Ending::Stopped),
            cpu: reaped.cpu,
            waited_for_processor: self.clock.waited_for_processor(),
            memory: reaped.peak_memory,
            log: self.log.finish(),
            refused_file: None,
        })
    }

    /// Returns `None` if the child ends by itself, or else the reason to stop it.
    fn wait_for_end(&mut self, is_abandoned: impl Fn() -> bool) -> Result<Option<Stop>, HostError> {
        let started = Instant::now();
        let mut sampled = started;
        let mut sampled_slowly = started;
        loop {
            self.wait_for_log()?;
            if is_abandoned() {
                return Err(HostError("the command was abandoned".into()));
            }
            if self.child.has_ended()? {
                return Ok(None);
            }
            let mut stop = None;
            if sampled.elapsed() >= TICK {
                sampled = Instant::now();
                stop = self.check_process(sampled - started);
            }
            if sampled_slowly.elapsed() >= SLOW_TICK {
                stop = stop.or_else(|| self.check_scratch());
                sampled_slowly = Instant::now();
            }
            if stop.is_some() {
                return Ok(stop);
            }
        }
    }

    /// Waits for one tick at most, and takes what the child has printed.
    fn wait_for_log(&mut self) -> Result<(), HostError> {
        if !self.is_log_open {
            std::thread::sleep(ENDING_TICK);
            return Ok(());
        }
        let mut polled = [PollFd::new(&self.child.log_reader, PollFlags::IN)];
        let timeout = Timespec::try_from(TICK).context("wait for a process")?;
        let ready = rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))
            .context("wait for a process")?;
        if ready > 0 {
            self.is_log_open = self.read_log();
        }
        Ok(())
    }

    fn read_log(&mut self) -> bool {
        let reader = self.child.log_reader.as_fd();
        self.log.read_from(reader, &mut self.buffer)
    }

    fn check_process(&mut self, elapsed: Duration) -> Option<Stop> {
        // A child that cannot be measured has just ended, or else it is stopped as idle in the end.
        let sample = sample(self.child.pid).unwrap_or_default();
        if sample.resident > self.limits.memory {
            let stack = resident_stack(self.child.pid).unwrap_or_default();
            let mostly_stack = stack.0 > sample.resident.0 / 2;
            return Some(Stop::Memory { mostly_stack });
        }
        if sample.threads > MAX_THREADS.into() {
            return Some(Stop::Threads);
        }
        self.clock.record(elapsed, sample.is_runnable, sample.cpu);
        self.clock.stop(&self.limits)
    }

    fn check_scratch(&self) -> Option<Stop> {
        let is_too_full = self.scratch.as_ref()?.is_exceeded();
        is_too_full.then_some(Stop::Scratch)
    }
}
