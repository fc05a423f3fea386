//! Watches a running child: drains its log, measures it, and stops it at a limit.

use std::collections::VecDeque;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{self, Pid, Signal};

use super::{Context, Ending, MAX_THREADS, Outcome, RunLimits, SandboxError, Stop};
use crate::base::Bytes;

const TICK: Duration = Duration::from_millis(5);
/// `/proc` counts time in steps of 10 ms, so a process on a crowded machine can look still for a while.
const STILL_IS_IDLE_AFTER: Duration = Duration::from_millis(100);
/// How many times its CPU limit a command may take by the clock, on top of its idle limit.
const STARVED_FACTOR: u32 = 20;
const LOG_END_BYTES: usize = 8 << 10;

pub struct Watchdog {
    /// Opened before the fence goes up.
    proc: OwnedFd,
    child_exits: OwnedFd,
    buffer: Vec<u8>,
}

struct Sample {
    is_runnable: bool,
    cpu: Duration,
    threads: u64,
    resident: Bytes,
}

/// Counts the time in which a process did nothing, although it could have had a processor.
struct Clock {
    started: Instant,
    sampled: Instant,
    last_active: Instant,
    cpu: Duration,
    idle: Duration,
}

#[derive(Default)]
struct Log {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Log {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(LOG_END_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(LOG_END_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    fn finish(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            self.head
                .extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

impl Watchdog {
    pub fn new(child_exits: OwnedFd) -> Result<Self, SandboxError> {
        let proc = rustix::fs::open("/proc", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .doing("open /proc")?;
        Ok(Self {
            proc,
            child_exits,
            buffer: vec![0; 64 << 10],
        })
    }

    pub fn proc_descriptor(&self) -> RawFd {
        self.proc.as_raw_fd()
    }

    /// Returns once the child and all that it started are dead. Anything on `judge` means that it has gone.
    pub fn watch(
        &mut self,
        pid: Pid,
        limits: &RunLimits,
        log_reader: OwnedFd,
        judge: BorrowedFd,
    ) -> Result<Outcome, SandboxError> {
        let mut log = Log::default();
        let watched = self.until_it_ends(pid, limits, log_reader.as_fd(), judge, &mut log);
        // The child is not reaped yet, so its id cannot have passed to another process.
        let _ = process::kill_process(pid, Signal::KILL);
        let _ = process::kill_process_group(pid, Signal::KILL);
        let (ending, usage) = reap(pid)?;
        rustix::io::ioctl_fionbio(&log_reader, true).doing("read the log")?;
        while self.drain(log_reader.as_fd(), &mut log) {}
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        Ok(Outcome {
            ending: watched?.map_or(ending, Ending::Stopped),
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: Bytes::kib(usage.ru_maxrss as u64),
            log: log.finish(),
        })
    }

    fn until_it_ends(
        &mut self,
        pid: Pid,
        limits: &RunLimits,
        log_reader: BorrowedFd,
        judge: BorrowedFd,
        log: &mut Log,
    ) -> Result<Option<Stop>, SandboxError> {
        let now = Instant::now();
        let mut clock = Clock {
            started: now,
            sampled: now,
            last_active: now,
            cpu: Duration::ZERO,
            idle: Duration::ZERO,
        };
        let mut watched = 3;
        loop {
            let mut waiting = [self.child_exits.as_fd(), judge, log_reader]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let timeout = Timespec {
                tv_sec: 0,
                tv_nsec: TICK.as_nanos() as _,
            };
            rustix::io::retry_on_intr(|| poll(&mut waiting[..watched], Some(&timeout)))
                .doing("wait for a process")?;
            let [child_changed, judge_left, has_log] = waiting.map(|fd| !fd.revents().is_empty());
            if judge_left {
                return Err(SandboxError("the judge has gone".into()));
            }
            if has_log && !self.drain(log_reader, log) {
                watched = 2;
            }
            if child_changed {
                let _ = rustix::io::read(&self.child_exits, &mut self.buffer[..]);
                let options = process::WaitIdOptions::EXITED
                    | process::WaitIdOptions::NOHANG
                    | process::WaitIdOptions::NOWAIT;
                if process::waitid(process::WaitId::Pid(pid), options)
                    .doing("wait for a process")?
                    .is_some()
                {
                    return Ok(None);
                }
            }
            if clock.sampled.elapsed() >= TICK
                && let Some(stop) = self.check(pid, limits, &mut clock)?
            {
                return Ok(Some(stop));
            }
        }
    }

    /// Whether anything was read.
    fn drain(&mut self, log_reader: BorrowedFd, log: &mut Log) -> bool {
        let length = rustix::io::read(log_reader, &mut self.buffer[..]).unwrap_or(0);
        log.push(&self.buffer[..length]);
        length > 0
    }

    fn check(
        &mut self,
        pid: Pid,
        limits: &RunLimits,
        clock: &mut Clock,
    ) -> Result<Option<Stop>, SandboxError> {
        let sample = self
            .sample(pid)
            .ok_or("/proc does not show it")
            .doing("measure a process")?;
        let now = Instant::now();
        if sample.is_runnable || sample.cpu > clock.cpu {
            clock.last_active = now;
        } else if now - clock.last_active > STILL_IS_IDLE_AFTER {
            // A long gap between samples means that the machine was stalled or suspended.
            clock.idle += (now - clock.sampled).min(STILL_IS_IDLE_AFTER);
        }
        (clock.sampled, clock.cpu) = (now, sample.cpu);
        Ok(if sample.resident > limits.memory {
            Some(Stop::Memory {
                mostly_stack: self
                    .stack_size(pid)
                    .is_some_and(|stack| stack.0 > sample.resident.0 / 2),
            })
        } else if sample.threads > MAX_THREADS.into() {
            Some(Stop::Threads)
        } else if sample.cpu > limits.cpu {
            Some(Stop::Cpu)
        } else if clock.idle > limits.idle {
            Some(Stop::Idle)
        } else if now - clock.started > limits.idle + limits.cpu * STARVED_FACTOR {
            // A process that dozes between short bursts is never idle for long, but is rarely found runnable.
            Some(
                if sample.is_runnable && self.waited_mostly(pid, now - clock.started) {
                    Stop::Starved
                } else {
                    Stop::Idle
                },
            )
        } else {
            None
        })
    }

    fn read(&mut self, pid: Pid, file: &str) -> Option<String> {
        let path = format!("{}/{file}", pid.as_raw_nonzero());
        let file = rustix::fs::openat(
            &self.proc,
            path,
            OFlags::RDONLY | OFlags::CLOEXEC,
            Mode::empty(),
        )
        .ok()?;
        let length = rustix::io::read(&file, &mut self.buffer[..]).ok()?;
        Some(String::from_utf8_lossy(&self.buffer[..length]).into_owned())
    }

    fn sample(&mut self, pid: Pid) -> Option<Sample> {
        let stat = self.read(pid, "stat")?;
        // The process chooses its own name, so fields are counted from the bracket that closes it.
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        let ticks = number(14)? + number(15)? + number(16)? + number(17)?;
        Some(Sample {
            is_runnable: matches!(*fields.first()?, "R" | "D"),
            cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
            threads: number(20)?,
            resident: Bytes(number(24)? * rustix::param::page_size() as u64),
        })
    }

    fn stack_size(&mut self, pid: Pid) -> Option<Bytes> {
        self.read(pid, "status")?
            .rsplit_once("\nVmStk:")?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()
            .map(Bytes::kib)
    }

    /// Whether the process spent most of `elapsed` in the queue for a processor. Assumed where the kernel does not say.
    fn waited_mostly(&mut self, pid: Pid, elapsed: Duration) -> bool {
        let nanoseconds = self
            .read(pid, "schedstat")
            .and_then(|text| text.split_whitespace().nth(1)?.parse().ok());
        nanoseconds.is_none_or(|waited| Duration::from_nanos(waited) > elapsed / 2)
    }
}

fn reap(pid: Pid) -> Result<(Ending, libc::rusage), SandboxError> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid, and both pointers are to live locals.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (
            libc::wait4(
                pid.as_raw_nonzero().get(),
                &raw mut status,
                0,
                &raw mut usage,
            ),
            usage,
        )
    };
    if reaped < 0 {
        return Err(std::io::Error::last_os_error()).doing("wait for a process");
    }
    let ending = if libc::WIFEXITED(status) {
        Ending::Exited(libc::WEXITSTATUS(status))
    } else {
        Ending::Signalled(libc::WTERMSIG(status))
    };
    Ok((ending, usage))
}
