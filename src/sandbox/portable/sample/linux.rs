//! Looks at a process through `/proc`.

use std::fs;
use std::time::Duration;

use rjudge_base::Bytes;
use rustix::process::Pid;

use super::Sample;

pub fn sample(pid: Pid) -> Option<Sample> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let (_, after_name) = stat.rsplit_once(") ")?;
    // proc(5) counts the fields from 1, and the first one after the name is its third.
    let field = |number: usize| after_name.split(' ').nth(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)?;
    Some(Sample {
        is_runnable: after_name.starts_with(['R', 'D']),
        cpu: Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32,
        resident: Bytes(field(24)? * rustix::param::page_size() as u64),
        threads: field(20)?,
    })
}

pub fn resident_stack(pid: Pid) -> Option<Bytes> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let (_, rest) = status.split_once("VmStk:")?;
    rest.split_whitespace().next()?.parse().ok().map(Bytes::kib)
}
