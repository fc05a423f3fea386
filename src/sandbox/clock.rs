//! Decides from a series of samples whether a command has run out of time. It reads no real clock.

use std::time::Duration;

use super::limits::RunLimits;
use super::outcome::Stop;

/// `/proc` counts CPU time in steps of 10 ms, so a working process can look still for a while.
const STILL_IS_IDLE_AFTER: Duration = Duration::from_millis(100);
/// After its idle limit plus this many times its CPU limit, a command must show progress to go on.
const DEADLINE_FACTOR: u32 = 20;
/// Progress means at least one part in this many of a processor. A process at the lowest priority
/// gets one part in 70 beside a busy process at the normal priority.
const SMALLEST_SHARE: u32 = 200;

/// All times here are measured from the start of the command.
#[derive(Default)]
pub struct Clock {
    sampled_at: Duration,
    active_at: Duration,
    cpu: Duration,
    /// The time in which some thread ran or waited for a processor.
    runnable: Duration,
    /// The time in long pauses, in which no thread wanted a processor.
    idle: Duration,
}

impl Clock {
    pub fn record(&mut self, now: Duration, is_runnable: bool, cpu: Duration) {
        let gap = now - self.sampled_at;
        if is_runnable {
            self.runnable += gap;
        }
        if is_runnable || cpu > self.cpu {
            self.active_at = now;
        } else if now - self.active_at > STILL_IS_IDLE_AFTER {
            // After a long gap, nobody knows what the command did in it, so most of it is forgiven.
            self.idle += gap.min(STILL_IS_IDLE_AFTER);
        }
        self.sampled_at = now;
        self.cpu = self.cpu.max(cpu);
    }

    pub fn waited_for_processor(&self) -> Duration {
        self.runnable.saturating_sub(self.cpu)
    }

    /// Returns why the command must stop now, if it must.
    pub fn stop(&self, limits: &RunLimits) -> Option<Stop> {
        let elapsed = self.sampled_at;
        let is_overdue = elapsed > limits.idle + limits.cpu * DEADLINE_FACTOR;
        // A command that wakes briefly again and again makes no long pause, but is rarely runnable.
        let mostly_slept = self.runnable < elapsed / 2;
        if self.cpu > limits.cpu {
            Some(Stop::Cpu)
        } else if self.idle > limits.idle || (is_overdue && mostly_slept) {
            Some(Stop::Idle)
        } else if is_overdue && self.cpu < elapsed / SMALLEST_SHARE {
            Some(Stop::Starved)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use rjudge_base::Bytes;

    use super::*;

    /// Samples a command every 10 ms. It is runnable in one of `runnable_every` samples, and gets
    /// one part in `share` of a processor. Returns why and after how many seconds it is stopped.
    fn stop_of(runnable_every: u32, share: u32) -> (Stop, u64) {
        let limits = RunLimits {
            cpu: Duration::from_secs(1),
            idle: Duration::from_secs(3),
            memory: Bytes(0),
            file_size: Bytes(0),
        };
        let mut clock = Clock::default();
        let sample = |count: u32| {
            let now = Duration::from_millis(10) * count;
            let cpu = Duration::from_millis((now / share).as_millis() as u64 / 10 * 10);
            clock.record(now, count.is_multiple_of(runnable_every), cpu);
            Some((clock.stop(&limits)?, now.as_secs()))
        };
        (1..100_000).find_map(sample).unwrap()
    }

    #[test]
    fn a_command_that_progresses_slowly_gets_all_its_cpu_time() {
        assert_eq!(stop_of(1, 1), (Stop::Cpu, 1));
        assert_eq!(stop_of(1, 70), (Stop::Cpu, 70));
    }

    #[test]
    fn a_command_that_gets_almost_no_time_is_starved() {
        assert_eq!(stop_of(1, 1000), (Stop::Starved, 23));
        assert_eq!(stop_of(1, u32::MAX), (Stop::Starved, 23));
    }

    #[test]
    fn one_long_sleep_and_many_short_ones_are_both_idle() {
        assert_eq!(stop_of(u32::MAX, u32::MAX), (Stop::Idle, 3));
        assert_eq!(stop_of(5, 100), (Stop::Idle, 23));
    }
}
