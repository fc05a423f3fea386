// Runs many cases of a few templates in one process, for the search for a counterexample.
//
// Each case of the request has the word `probe`, the size of the stack, whether values are spelled
// as code, the name of a test and the case's nodes. Each gets an answer, whose fields are where it
// panicked and the records of its statements.

use std::cell::{Cell, RefCell};
use std::fs::File;

use test::{TestDescAndFn, TestFn};

pub use super::spelling::{Show, Style, compound, unknown};

const MAX_RECORD_BYTES: usize = 4000;

/// A number with a list of nodes. A text is a list of its characters.
pub struct Node {
    pub number: i128,
    pub items: &'static [Node],
}

thread_local! {
    static CASE: Cell<&'static Node> = const { Cell::new(&Node { number: 0, items: &[] }) };
    static STYLE: Cell<Style> = const { Cell::new(Style::Plain) };
    static RECORDS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

pub trait Float {
    fn of(number: f64) -> Self;
}

impl Float for f32 {
    fn of(number: f64) -> Self {
        number as f32
    }
}

impl Float for f64 {
    fn of(number: f64) -> Self {
        number
    }
}

impl Node {
    fn read(numbers: &mut dyn Iterator<Item = i128>) -> Self {
        let number = numbers.next().unwrap_or(0);
        let count = numbers.next().unwrap_or(0);
        let items = Vec::from_iter((0..count).map(|_| Self::read(numbers))).leak();
        Self { number, items }
    }

    pub fn at(&self, position: usize) -> &Self {
        &self.items[position]
    }

    /// The argument gives the type, as the literal in the test did.
    pub fn int<T: TryFrom<i128>>(&self, _: T) -> T {
        T::try_from(self.number)
            .ok()
            .expect("the number fits its type")
    }

    pub fn float<T: Float>(&self, _: T) -> T {
        T::of(self.number as f64 / 1e6)
    }

    pub fn text(&self) -> &'static str {
        String::from_iter(
            self.items
                .iter()
                .filter_map(|it| char::from_u32(it.number as u32)),
        )
        .leak()
    }

    pub fn bytes(&self) -> &'static [u8] {
        Vec::from_iter(self.items.iter().map(|it| it.number as u8)).leak()
    }

    pub fn letter(&self) -> char {
        self.text().chars().next().unwrap_or_default()
    }

    pub fn byte(&self) -> u8 {
        self.bytes()[0]
    }
}

pub fn case() -> &'static Node {
    CASE.get()
}

pub fn list<T>() -> Vec<T> {
    Vec::new()
}

fn record(text: String) {
    let text = if text.len() > MAX_RECORD_BYTES {
        unknown()
    } else {
        text
    };
    RECORDS.with_borrow_mut(|records| records.push(text));
}

pub fn done() {
    record(String::new());
}

pub fn truth(holds: bool) {
    record(holds.to_string());
}

pub fn value<M, T: Show<M> + ?Sized>(value: &T) {
    record(value.show(STYLE.get()));
}

pub(super) fn run(tests: &[&TestDescAndFn], request: &str, answer: &mut File) {
    let function = |test: &&TestDescAndFn| match test.testfn {
        TestFn::StaticTestFn(function) => Some((test.desc.name.as_slice().to_owned(), function)),
        _ => None,
    };
    let tests = Vec::from_iter(tests.iter().filter_map(function));
    std::panic::set_hook(Box::new(|info| {
        PANIC.set(
            info.location()
                .map(|it| format!("{}:{}", it.file(), it.line()))
                .unwrap_or_default(),
        );
    }));
    let stack = request
        .split(' ')
        .nth(1)
        .and_then(|it| it.parse().ok())
        .unwrap_or(0);
    let run_all = || {
        for case in request.split('\u{1}') {
            let mut words = case.split(' ').skip(2);
            STYLE.set(if words.next() == Some("true") {
                Style::Loose
            } else {
                Style::Plain
            });
            let name = words.next();
            CASE.set(Box::leak(Box::new(Node::read(
                &mut words.filter_map(|it| it.parse().ok()),
            ))));
            if let Some((_, test)) = tests.iter().find(|it| Some(it.0.as_str()) == name) {
                std::mem::forget(std::panic::catch_unwind(test));
            }
            super::send(answer, [vec![PANIC.take()], RECORDS.take()].concat());
        }
    };
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new()
            .stack_size(stack)
            .spawn_scoped(scope, run_all);
    });
}
