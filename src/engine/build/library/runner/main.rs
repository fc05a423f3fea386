//! The library that runs `#[test]` functions in place of the standard runner.
//!
//! Descriptor 3 holds a marker byte and a request, or nothing more to ask for the list of tests.
//! Descriptor 4 takes one answer in the harness's chunks. Each field of both ends in a zero byte.
//!
//! A request has a secret, the test's name, its stack size, its seed, whether that seed gives its
//! random bytes, and then its variables. The answer starts with the secret, so that code which finds
//! the descriptor cannot report a pass. `probe.rs` describes another kind of request.
//!
//! It needs unstable features, so it is compiled only by the judge and is not a module. The judge
//! appends the other files of this folder, and exports the standard macros. The module `watcher` is
//! `leaks.rs` or `switching.rs` in the builds that need one of them.
#![feature(test, tuple_trait, unboxed_closures)]

extern crate test;

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use test::{ShouldPanic, TestDescAndFn, TestFn};

pub use standard_types::{returns_standard, returns_standard_like, standard};

const MAX_FIELD_BYTES: usize = 32 << 10;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
/// The file, line, column and message of the last panic on the test's own thread.
static LAST_PANIC: Mutex<Option<[String; 4]>> = Mutex::new(None);

pub fn run(tests: &[&TestDescAndFn]) {
    // Code under test must not report a pass by calling this again.
    if HAS_STARTED.swap(true, Ordering::SeqCst) {
        std::process::abort();
    }
    // SAFETY: the judge opens both descriptors for this purpose, and nothing else owns them.
    let (mut request, mut answer) = unsafe { (File::from_raw_fd(3), File::from_raw_fd(4)) };
    let mut bytes = Vec::new();
    let _ = request.read_to_end(&mut bytes);
    drop(request);
    let request = String::from_utf8_lossy(bytes.get(1..).unwrap_or_default()).into_owned();
    if request.starts_with("probe ") {
        probe::run(tests, &request, &mut answer);
        std::process::exit(0);
    }
    let fields: Vec<String> = match &Vec::from_iter(request.split_terminator('\0'))[..] {
        [secret, name, stack, seed, is_seeded, variables @ ..] => {
            for (name, value) in variables.iter().filter_map(|it| it.split_once('=')) {
                if std::env::var_os(name).is_none() {
                    // SAFETY: There is only one thread so far.
                    unsafe { std::env::set_var(name, value) };
                }
            }
            let seed = seed.parse().unwrap_or_default();
            if *is_seeded == "true" {
                seeded_random::start(seed);
            } else if let Ok(copy) = answer.try_clone() {
                // This test may start programs, and they do not inherit a copy.
                answer = copy;
            }
            watcher::start(seed);
            let test = tests.iter().find(|it| it.desc.name.as_slice() == *name);
            let ending = test.and_then(|test| run_on_thread(test, stack.parse().ok()?));
            let ending = ending.unwrap_or_else(|| vec!["missing".to_owned()]);
            // This is a copy, so nothing that the test's thread made is in use after this line.
            let fields = [vec![(*secret).to_owned()], ending].concat();
            if fields.get(1).is_some_and(|it| it == "returned") {
                watcher::finish();
            }
            fields
        }
        _ => tests.iter().flat_map(|it| describe(it)).collect(),
    };
    let _ = std::io::stdout().flush();
    send(&mut answer, fields);
    std::process::exit(0)
}

fn send(answer: &mut File, fields: Vec<String>) {
    let mut body = String::new();
    for field in fields {
        let end = (0..=MAX_FIELD_BYTES.min(field.len())).rfind(|end| field.is_char_boundary(*end));
        body += &field[..end.unwrap_or(0)].replace('\0', "\\0");
        body.push('\0');
    }
    let length = (body.len() as u32).to_le_bytes();
    let _ = answer.write_all(&[&length, body.as_bytes(), &[0; 4]].concat());
}

/// The next value of the SplitMix64 generator.
#[allow(dead_code)]
fn next_random(state: &AtomicU64) -> u64 {
    let value = state.fetch_add(0x9e37_79b9_7f4a_7c15, Ordering::Relaxed);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

fn describe(test: &TestDescAndFn) -> [String; 3] {
    let description = &test.desc;
    let name = description.name.as_slice().to_owned();
    [
        name,
        description.source_file.to_owned(),
        description.start_line.to_string(),
    ]
}

/// Like the standard runner, this gives the test a thread that has its name.
fn run_on_thread(test: &TestDescAndFn, stack: usize) -> Option<Vec<String>> {
    let TestFn::StaticTestFn(function) = test.testfn else {
        return None;
    };
    let should_panic = test.desc.should_panic;
    let path = test.desc.name.as_slice().split("::");
    let written = path.filter(|it| *it != "__tests" && !it.starts_with("__joint"));
    let name = Vec::from_iter(written).join("::");
    let thread = std::thread::Builder::new().name(name).stack_size(stack);
    let thread = thread.spawn(move || run_one(function, should_panic));
    Some(thread.expect("cannot start the test's thread").join().unwrap_or_default())
}

/// The fields are how the test ended, whether it should panic, the text that its panic should
/// hold, and then the message and the place.
fn run_one(function: fn() -> Result<(), String>, should_panic: ShouldPanic) -> Vec<String> {
    let (should_panic, expected) = match should_panic {
        ShouldPanic::No => (false, ""),
        ShouldPanic::Yes => (true, ""),
        ShouldPanic::YesWithMessage(expected) => (true, expected),
    };
    record_panics();
    let (ending, details) = match std::panic::catch_unwind(function) {
        Ok(Ok(())) => ("returned", Vec::new()),
        Ok(Err(_)) => ("failed", Vec::new()),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let message = text.or(payload.downcast_ref::<&str>().copied());
            let message = message.unwrap_or("a value that is not text").to_owned();
            // The record is of another panic if this one was passed on from another thread.
            let last = LAST_PANIC.lock().ok().and_then(|mut last| last.take());
            let place = last.filter(|[.., recorded]| text.is_none() || *recorded == message);
            let place = place.into_iter().flat_map(|it| it.into_iter().take(3));
            // Dropping the payload would run more of the solution's code.
            std::mem::forget(payload);
            ("panicked", [message].into_iter().chain(place).collect())
        }
    };
    let start = [ending, if should_panic { "yes" } else { "no" }, expected];
    start.map(str::to_owned).into_iter().chain(details).collect()
}

/// Panics on other threads are printed as usual.
fn record_panics() {
    let own_thread = std::thread::current().id();
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        let place = info.location();
        let Some(place) = place.filter(|_| std::thread::current().id() == own_thread) else {
            return print(info);
        };
        let message = info.payload().downcast_ref::<String>().cloned();
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = Some([
                place.file().to_owned(),
                place.line().to_string(),
                place.column().to_string(),
                message.unwrap_or_default(),
            ]);
        }
    }));
}
