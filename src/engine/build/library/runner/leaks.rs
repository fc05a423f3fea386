// Finds memory that a test has left behind, and that nothing points to any more.
//
// The sanitizer reports each allocation here. At the end, each word of the program's static data
// counts as a pointer if it could be one, and so does each word of the blocks that those reach.
// So a `static` that holds memory is no leak.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_long};
use std::sync::Mutex;
use std::time::Duration;

const SYS_GETTID: c_long = if cfg!(target_arch = "x86_64") { 186 } else { 178 };
const SYS_TGKILL: c_long = if cfg!(target_arch = "x86_64") { 234 } else { 131 };
/// A thread that has done its work gets this many milliseconds to end.
const WAIT_FOR_THREADS: usize = 100;
const WORD: usize = size_of::<usize>();

unsafe extern "C" {
    static __executable_start: u8;
    static __data_start: u8;
    static _end: u8;
    fn __sanitizer_install_malloc_and_free_hooks(
        on_allocation: extern "C" fn(usize, usize),
        on_release: extern "C" fn(usize),
    ) -> c_int;
    fn __asan_get_alloc_stack(block: usize, trace: *mut usize, size: usize, thread: *mut c_int) -> usize;
    fn __asan_describe_address(block: usize);
    fn syscall(number: c_long, ...) -> c_long;
}

struct Block {
    size: usize,
    is_the_runners: bool,
}

/// The blocks that are allocated, by their addresses.
static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());

thread_local! {
    static IS_RUNNER: Cell<bool> = const { Cell::new(false) };
    /// The table allocates too, and those blocks must not be put in it.
    static IS_RECORDING: Cell<bool> = const { Cell::new(false) };
}

fn with_blocks(work: impl FnOnce(&mut BTreeMap<usize, Block>)) {
    if !IS_RECORDING.replace(true) {
        if let Ok(mut blocks) = BLOCKS.lock() {
            work(&mut blocks);
        }
        IS_RECORDING.set(false);
    }
}

extern "C" fn on_allocation(address: usize, size: usize) {
    let is_the_runners = IS_RUNNER.get();
    with_blocks(|blocks| drop(blocks.insert(address, Block { size, is_the_runners })));
}

extern "C" fn on_release(address: usize) {
    with_blocks(|blocks| drop(blocks.remove(&address)));
}

pub fn start(_seed: u64) {
    IS_RUNNER.set(true);
    // SAFETY: Both functions have the types that the sanitizer expects.
    unsafe { __sanitizer_install_malloc_and_free_hooks(on_allocation, on_release) };
}

/// Ends the process if the test has leaked. A thread that still runs may hold any block, so then
/// nothing counts as a leak.
pub fn finish() {
    if !other_threads_end() {
        return;
    }
    with_blocks(|blocks| {
        let statics = (&raw const __data_start as usize, &raw const _end as usize);
        let runners = blocks.iter().filter(|(_, block)| block.is_the_runners);
        let mut pending = Vec::from_iter(runners.map(|(start, block)| (*start, start + block.size)));
        pending.push(statics);
        blocks.retain(|_, block| !block.is_the_runners);
        while let Some((start, end)) = pending.pop() {
            for place in (start.next_multiple_of(WORD)..end - end % WORD).step_by(WORD) {
                // SAFETY: The word lies in static data or in an allocated block, and no other thread runs.
                let word = unsafe { (place as *const usize).read_volatile() };
                if let Some((&start, block)) = blocks.range(..=word).next_back()
                    && word <= start + block.size
                {
                    pending.push((start, start + block.size));
                    blocks.remove(&start);
                }
            }
        }
        if let Some(leaked) = blocks.keys().find(|it| is_the_programs(**it)) {
            // SAFETY: The sanitizer only prints what it knows of the address.
            unsafe { __asan_describe_address(*leaked) };
            std::process::exit(LEAK_STATUS);
        }
    });
}

/// The C library keeps blocks of its own, which its own static data points to.
fn is_the_programs(block: usize) -> bool {
    let mut trace = [0; 2];
    // SAFETY: The sanitizer writes at most as many addresses as `trace` holds.
    unsafe { __asan_get_alloc_stack(block, trace.as_mut_ptr(), trace.len(), &mut 0) };
    let program = &raw const __executable_start as usize..&raw const _end as usize;
    program.contains(&trace[1])
}

/// A test cannot list its threads. Their ids lie between that of the process and that of a new one.
fn other_threads_end() -> bool {
    let process = c_long::from(std::process::id());
    // SAFETY: The call takes no argument.
    let newest = std::thread::spawn(|| unsafe { syscall(SYS_GETTID) }).join();
    let Some(newest) = newest.ok().filter(|it| *it > process) else {
        return false;
    };
    // SAFETY: The signal 0 only asks whether the thread exists.
    let exists = |thread: c_long| unsafe { syscall(SYS_TGKILL, process, thread, 0 as c_long) } == 0;
    let mut threads = Vec::from_iter(process + 1..newest);
    for _ in 0..WAIT_FOR_THREADS {
        threads.retain(|thread| exists(*thread));
        if threads.is_empty() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    false
}
