//! Small wrappers for the system calls that start, restrict and end a process.

use std::io;

use rjudge_base::{Context, HostError};
use rustix::process::Pid;
use rustix::thread::{CapabilitySet, CapabilitySets};

/// Turns the result of a raw system call into an error if it is negative.
pub fn check(status: impl Into<i64>) -> io::Result<i64> {
    match status.into() {
        ..0 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Ends the process at once. It runs none of the exit handlers of the program that contains it.
pub fn exit(status: i32) -> ! {
    // SAFETY: Ending the process without running destructors cannot break an invariant.
    unsafe { libc::_exit(status) }
}

/// Returns the child's id in the parent, and `None` in the child.
pub fn fork() -> Result<Option<Pid>, HostError> {
    // SAFETY: Only the launcher calls this. It has one thread, so the child inherits no held lock.
    let pid = unsafe { libc::fork() };
    check(pid).context("start a process")?;
    Ok(Pid::from_raw(pid))
}

/// Gives up all capabilities for good. Not even root gets them back by running a program.
pub fn drop_privileges() -> Result<(), HostError> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    rustix::thread::set_no_new_privs(true).context("give up privileges")?;
    rustix::thread::set_capabilities(None, none).context("give up capabilities")
}

/// Sleeps until a child has ended. The caller must have blocked `SIGCHLD`, as the launcher does.
pub fn wait_for_child_signal() {
    // SAFETY: An all-zero set is the empty set, and the call may be given no place for its details.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::sigwaitinfo(&raw const set, std::ptr::null_mut());
    }
}
