//! Starts a command, and makes sure that it ends with all that it started.

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Stdio};

use rjudge_base::{Context, HostError};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use crate::access::Access;
use crate::command::{Command, Stream};
use crate::limits::RunLimits;
use crate::reap::{Reaped, reap};

pub const SHELL: &str = "/bin/sh";

pub struct Child {
    pub pid: Pid,
    /// Reading it never blocks.
    pub log_reader: PipeReader,
    group: Group,
    _streams: Vec<Stream>,
}

impl Child {
    /// Runs `program` in place of the one that `command` names.
    pub fn start(
        program: &Path,
        command: Command,
        folder: &Path,
        access: &Access,
    ) -> io::Result<Self> {
        let group = Group::start()?;
        let (log_reader, log_writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&log_reader, true)?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        // The copies have numbers above those that they will take, so none replaces another.
        let lowest = command.streams.len() as i32;
        let copy = |stream: &Stream| {
            let source = match stream {
                Stream::Null => null.as_fd(),
                Stream::Log => log_writer.as_fd(),
                Stream::File(file) => file.as_fd(),
            };
            rustix::io::fcntl_dupfd_cloexec(source, lowest)
        };
        let copies: Vec<OwnedFd> = command.streams.iter().map(copy).collect::<Result<_, _>>()?;
        let limits = kernel_limits(&command.limits, access);
        let mut process = process::Command::new(program);
        process
            .args(command.args)
            .env_clear()
            .envs(command.env)
            .current_dir(folder)
            .process_group(group.id().as_raw_pid());
        // SAFETY: `set_up` only makes system calls. It neither allocates nor takes a lock.
        unsafe { process.pre_exec(move || set_up(&copies, &limits)) };
        Ok(Self {
            pid: Pid::from_child(&process.spawn()?),
            log_reader,
            group,
            _streams: command.streams,
        })
    }

    pub fn has_ended(&self) -> Result<bool, HostError> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = rustix::process::waitid(WaitId::Pid(self.pid), options);
        Ok(status.context("wait for a process")?.is_some())
    }

    /// Kills whatever still runs. Call it once, because the child's id is free afterwards.
    pub fn end(&self) -> Result<Reaped, HostError> {
        let _ = rustix::process::kill_process(self.pid, Signal::KILL);
        self.group.kill();
        reap(self.pid)
    }
}

/// A process group that ends even if the judge is killed.
///
/// Its leader is a shell that waits for the end of a pipe from the judge, and then kills the group.
struct Group {
    leader: process::Child,
}

impl Group {
    fn start() -> io::Result<Self> {
        let leader = process::Command::new(SHELL)
            .args(["-c", "read line; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { leader })
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }

    fn kill(&self) {
        let _ = rustix::process::kill_process_group(self.id(), Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.leader.wait();
    }
}

/// The watchdog stops a command at its memory limit, because macOS enforces no such limit.
fn kernel_limits(limits: &RunLimits, access: &Access) -> Vec<(Resource, Rlimit)> {
    let file_size = limits.file_size.max(access.scratch().unwrap_or_default());
    let mut wanted = vec![
        // The extra byte shows the caller that the limit was passed, and not just met.
        (Resource::Fsize, file_size.0.saturating_add(1)),
        // This backs up the watchdog, which stands still while the judge is suspended.
        (Resource::Cpu, limits.cpu.as_secs() + 3),
        (Resource::Core, 0),
    ];
    // macOS allows only 64 MiB here, so the linker gives a program its stack there.
    if cfg!(target_os = "linux") && !access.is_tool() {
        wanted.push((Resource::Stack, limits.memory.0));
    }
    let within_hard_limit = |(resource, value): (Resource, u64)| {
        let hard = rustix::process::getrlimit(resource).maximum;
        let value = Some(value.min(hard.unwrap_or(u64::MAX)));
        let limit = Rlimit {
            current: value,
            maximum: value,
        };
        (resource, limit)
    };
    wanted.into_iter().map(within_hard_limit).collect()
}

/// Runs in the child, between `fork` and `exec`. `streams` become its descriptors from 0 up.
fn set_up(streams: &[OwnedFd], limits: &[(Resource, Rlimit)]) -> io::Result<()> {
    for (number, stream) in (0..).zip(streams) {
        // SAFETY: This process is about to exec or exit, so the owners of the replaced descriptors
        // never use them again.
        if unsafe { libc::dup2(stream.as_raw_fd(), number) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    for (resource, limit) in limits {
        rustix::process::setrlimit(*resource, *limit)?;
    }
    Ok(())
}
