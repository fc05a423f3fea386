//! The library that runs `#[test]` functions in place of the standard runner.
//!
//! Descriptor 3 holds a marker byte and the name of one test, or no name to ask for the list.
//! Descriptor 4 takes one answer in the harness's chunks. Its fields end in a zero byte.
//!
//! It needs the unstable crate `test`, so it is compiled only by the judge and is not a module.
#![feature(test)]

extern crate test;

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::panic;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use test::{ShouldPanic, TestDescAndFn, TestFn};

// Tests call these under names that a solution's own macros do not have.
pub use std::{
    assert as Assert, assert_eq as Assert_eq, assert_ne as Assert_ne, debug_assert as Debug_assert,
    debug_assert_eq as Debug_assert_eq, debug_assert_ne as Debug_assert_ne, matches as Matches,
    panic as Panic, unreachable as Unreachable,
};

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
    let name = bytes.get(1..).unwrap_or_default();
    let fields = match tests.iter().find(|it| it.desc.name.as_slice().as_bytes() == name) {
        _ if name.is_empty() => tests.iter().flat_map(|it| describe(it)).collect(),
        Some(test) => run_one(test),
        None => vec!["missing".to_owned()],
    };
    let _ = std::io::stdout().flush();
    let mut body = String::new();
    for field in fields {
        let end = (0..=MAX_FIELD_BYTES).rfind(|end| field.is_char_boundary(*end));
        body += &field[..end.unwrap_or(0)].replace('\0', "\\0");
        body.push('\0');
    }
    let length = (body.len() as u32).to_le_bytes();
    let _ = answer.write_all(&[&length, body.as_bytes(), &[0; 4]].concat());
    std::process::exit(0)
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

/// The fields are how the test ended, whether it should panic, the text that its panic should
/// hold, and then the message and the place.
fn run_one(test: &TestDescAndFn) -> Vec<String> {
    let TestFn::StaticTestFn(function) = test.testfn else {
        return vec!["missing".to_owned()];
    };
    let (should_panic, expected) = match test.desc.should_panic {
        ShouldPanic::No => (false, ""),
        ShouldPanic::Yes => (true, ""),
        ShouldPanic::YesWithMessage(expected) => (true, expected),
    };
    record_panics();
    let (ending, details) = match panic::catch_unwind(function) {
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
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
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
