// Makes a thread pause at random places, so that others run between any two of its steps.
//
// A race shows only if two threads overlap. On a busy machine, a short thread ends before the next
// one starts. The pauses grow rarer as a thread runs on, so even a long test has only a few dozen.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

const LONGEST_PAUSE_MICROSECONDS: u64 = 100;

static STATE: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The number of branches until this thread's next pause.
    static LEFT: Cell<u64> = const { Cell::new(0) };
    /// The most branches between two pauses.
    static GAP: Cell<u64> = const { Cell::new(8) };
}

pub fn start(seed: u64) {
    STATE.store(seed, Ordering::Relaxed);
}

pub fn finish() {}

/// The compiler puts a call of this function at each branch of the solution and the tests.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc() {
    match LEFT.get() {
        0 => pause(),
        left => LEFT.set(left - 1),
    }
}

#[cold]
fn pause() {
    let gap = GAP.replace(GAP.get() + GAP.get() / 4);
    LEFT.set(super::next_random(&STATE) % gap);
    let length = super::next_random(&STATE) % LONGEST_PAUSE_MICROSECONDS;
    std::thread::sleep(Duration::from_micros(length));
}
