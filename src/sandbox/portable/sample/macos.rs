//! Looks at a process through `proc_pidinfo`.

use std::ffi::c_int;
use std::sync::LazyLock;
use std::time::Duration;

use rjudge_base::Bytes;
use rustix::process::Pid;

use super::Sample;

/// macOS holds a new program before its first instruction while it inspects the file. That is not
/// the program's own sleep. One that has loaded the system's libraries is larger than this.
const NOT_YET_LOADED: Bytes = Bytes::kib(512);
const PROC_PIDREGIONINFO: c_int = 7;
const VM_MEMORY_STACK: u32 = 30;

/// CPU time comes in Mach ticks, which are nanoseconds only on Intel processors. Unlike
/// `mach_timebase_info`, this setting is also right for an Intel program on Apple silicon.
static TICKS_PER_SECOND: LazyLock<Option<u32>> = LazyLock::new(|| {
    let mut rate = 0_u64;
    let mut size = size_of_val(&rate);
    // SAFETY: The name is a C string, and the call writes at most `size` bytes to `rate`.
    unsafe {
        libc::sysctlbyname(
            c"hw.tbfrequency".as_ptr(),
            (&raw mut rate).cast(),
            &raw mut size,
            std::ptr::null_mut(),
            0,
        )
    };
    rate.try_into().ok()
});

/// The layout of `proc_regioninfo` in `<sys/proc_info.h>`, which the `libc` crate lacks.
#[repr(C)]
struct Region {
    _before: [u32; 8],
    tag: u32,
    resident_pages: u32,
    _between: [u32; 10],
    address: u64,
    size: u64,
}

pub fn sample(pid: Pid) -> Option<Sample> {
    // SAFETY: `proc_taskinfo` holds only integers.
    let task: libc::proc_taskinfo = unsafe { ask(pid, libc::PROC_PIDTASKINFO, 0) }?;
    let resident = Bytes(task.pti_resident_size);
    let ticks = task.pti_total_user + task.pti_total_system;
    // Without the rate, the kernel's own limit on CPU time ends the command a little later.
    let cpu = TICKS_PER_SECOND.and_then(|rate| Duration::from_secs(ticks).checked_div(rate));
    Some(Sample {
        is_runnable: task.pti_numrunning > 0 || resident < NOT_YET_LOADED,
        cpu: cpu.unwrap_or_default(),
        resident,
        threads: task.pti_threadnum as u64,
    })
}

pub fn resident_stack(pid: Pid) -> Option<Bytes> {
    // SAFETY: `Region` holds only integers.
    let region_from = |address: u64| unsafe { ask::<Region>(pid, PROC_PIDREGIONINFO, address) };
    let next = |last: &Region| {
        region_from(last.address.checked_add(last.size)?).filter(|it| it.address > last.address)
    };
    let pages: u64 = std::iter::successors(Some(region_from(0)?), next)
        .filter(|region| region.tag == VM_MEMORY_STACK)
        .map(|region| u64::from(region.resident_pages))
        .sum();
    Some(Bytes(pages * rustix::param::page_size() as u64))
}

/// # Safety
///
/// Every pattern of bits must be a valid `T`.
unsafe fn ask<T>(pid: Pid, question: c_int, argument: u64) -> Option<T> {
    let size = size_of::<T>() as c_int;
    // SAFETY: Any bits are a valid `T`, and the call writes at most `size` bytes to it.
    unsafe {
        let mut answer: T = std::mem::zeroed();
        let buffer = (&raw mut answer).cast();
        let written = libc::proc_pidinfo(pid.as_raw_pid(), question, argument, buffer, size);
        (written == size).then_some(answer)
    }
}
