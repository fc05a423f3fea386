//! Collects the ending of a child, and what it used.

use std::io;
use std::time::Duration;

use rjudge_base::{Bytes, Context, HostError};
use rustix::process::Pid;

use super::outcome::Ending;

const PEAK_MEMORY_UNIT: Bytes = if cfg!(target_os = "macos") {
    Bytes(1)
} else {
    Bytes::kib(1)
};

/// What the kernel reports about a child that has ended.
pub struct Reaped {
    pub ending: Ending,
    pub cpu: Duration,
    pub peak_memory: Bytes,
}

/// Waits for a child to end. After this, its id may pass to another process.
pub fn reap(pid: Pid) -> Result<Reaped, HostError> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: Both pointers are to local variables that outlive the call.
    if unsafe { libc::wait4(pid.as_raw_pid(), &raw mut status, 0, &raw mut usage) } < 0 {
        return Err(io::Error::last_os_error()).context("wait for a process");
    }
    let ending = if libc::WIFEXITED(status) {
        Ending::Exited(libc::WEXITSTATUS(status))
    } else {
        Ending::Signalled(libc::WTERMSIG(status))
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok(Reaped {
        ending,
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_memory: Bytes(usage.ru_maxrss as u64 * PEAK_MEMORY_UNIT.0),
    })
}
