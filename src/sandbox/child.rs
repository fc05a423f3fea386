//! What happens between `fork` and `exec`.

use std::convert::Infallible;
use std::ffi::{CString, c_char};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::launcher::Launcher;
use super::protocol::{Request, Slot, Target};
use super::{Context, RunLimits, SandboxError};
use crate::base::Bytes;

pub const SETUP_FAILED: i32 = 127;
/// Address space beyond the memory limit, for thread stacks and untouched tables. It only backs up the watchdog.
const SPARE_ADDRESS_SPACE: Bytes = Bytes::mib(32 << 10);
/// A tool's threads each reserve as much as its stack limit.
const TOOL_STACK: Bytes = Bytes::mib(128);

pub fn exit(status: i32) -> ! {
    // SAFETY: ending the process without running destructors cannot break an invariant.
    unsafe { libc::_exit(status) }
}

/// `None` in the child.
pub fn fork() -> Result<Option<Pid>, SandboxError> {
    // SAFETY: only the launcher calls this, and it has one thread, so the child inherits no held lock.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()).doing("start a process"),
        pid => Ok(Pid::from_raw(pid)),
    }
}

pub fn spawn(
    launcher: &mut Launcher,
    request: &Request,
    sent: &[OwnedFd],
    log: BorrowedFd,
) -> Result<Pid, SandboxError> {
    if let Some(pid) = fork()? {
        return Ok(pid);
    }
    let Err(error) = become_command(launcher, request, sent, log);
    let _ = rustix::io::write(&launcher.complaints, error.0.as_bytes());
    exit(SETUP_FAILED)
}

fn become_command(
    launcher: &mut Launcher,
    request: &Request,
    sent: &[OwnedFd],
    log: BorrowedFd,
) -> Result<Infallible, SandboxError> {
    process::set_parent_process_death_signal(Some(Signal::KILL))
        .doing("tie a process to its launcher")?;
    process::setpgid(None, None).doing("start a process group")?;
    let mut sent = sent.iter().map(AsFd::as_fd);
    let mut next_sent = || {
        sent.next()
            .ok_or("one is missing")
            .doing("receive descriptors")
    };
    for (number, slot) in (0..).zip(&request.slots) {
        let source = match slot {
            Slot::Null => launcher.null[0].as_fd(),
            Slot::Log => log,
            Slot::Sent => next_sent()?,
        };
        // SAFETY: this process is about to exec or exit, so the owners of the replaced descriptors never use them again.
        check(unsafe { libc::dup2(source.as_raw_fd(), number) }.into())
            .doing("arrange the streams")?;
    }
    set_limits(&request.limits, launcher.is_tool).doing("set limits")?;
    // SAFETY: an all-zero set is the empty one, and both calls only read their arguments.
    unsafe {
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
        if let Some(ruleset) = &launcher.ruleset {
            check(libc::syscall(
                libc::SYS_landlock_restrict_self,
                ruleset.as_raw_fd(),
                0,
            ))
            .doing("apply Landlock")?;
        }
    }
    if let Some(filter) = &mut launcher.filter {
        filter.apply()?;
    }
    let (directory, path, flags) = match &request.target {
        Target::Nothing => exit(0),
        Target::Sent => (next_sent()?.as_raw_fd(), c"", libc::AT_EMPTY_PATH),
        Target::Path(path) => (libc::AT_FDCWD, path.as_c_str(), 0),
    };
    let args = pointers(&request.args);
    let env = pointers(&request.env);
    // SAFETY: the path and both null-terminated lists point into strings that outlive the call.
    unsafe {
        libc::syscall(
            libc::SYS_execveat,
            directory,
            path.as_ptr(),
            args.as_ptr(),
            env.as_ptr(),
            flags,
        )
    };
    let error = io::Error::last_os_error();
    if error.raw_os_error() == Some(libc::ENOMEM) {
        exit_out_of_memory();
    }
    Err(error).doing(&format!("run {}", request.args[0].to_string_lossy()))
}

/// A program whose static data is too large to load ends as one whose allocation was refused.
fn exit_out_of_memory() -> ! {
    let _ = rustix::io::write(
        rustix::stdio::stderr(),
        b"memory allocation of static data failed\n",
    );
    std::process::abort()
}

fn check(status: libc::c_long) -> io::Result<()> {
    if status < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings
        .iter()
        .map(|string| string.as_ptr())
        .chain([std::ptr::null()])
        .collect()
}

fn set_limits(limits: &RunLimits, is_tool: bool) -> io::Result<()> {
    let wanted = [
        (
            Resource::Stack,
            if is_tool {
                TOOL_STACK.0
            } else {
                limits.memory.0
            },
        ),
        (Resource::As, 2 * limits.memory.0 + SPARE_ADDRESS_SPACE.0),
        // One byte over shows that the limit was passed, not just met.
        (Resource::Fsize, limits.file_size.0 + 1),
        // The watchdog sees only the first process; this ends the ones that a tool starts.
        (Resource::Cpu, limits.cpu.as_secs() + 3),
        // Unlike 0, a limit of 1 also stops a dump that is piped to a crash reporter.
        (Resource::Core, 1),
    ];
    for (resource, value) in wanted {
        let set = |value: Option<u64>| {
            process::setrlimit(
                resource,
                Rlimit {
                    current: value,
                    maximum: value,
                },
            )
        };
        set(Some(value)).or_else(|_| set(process::getrlimit(resource).maximum))?;
    }
    Ok(())
}
