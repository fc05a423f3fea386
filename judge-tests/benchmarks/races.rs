//! How often a counter that loses updates is caught, on an idle and on a busy machine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::measure::{Target, row};
use crate::support::{Run, Workspace};
use crate::winner::rjudge;

const TRIES: usize = 100;

const RACY: &str = "use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    #[derive(Default)]
    pub struct Counter(AtomicU32);
    impl Counter {
        pub fn get(&self) -> u32 { self.0.load(SeqCst) }
        pub fn add(&self) { self.0.store(self.get() + 1, SeqCst) }
    }";

/// Each test has its own name, and so its own seed.
fn caught(adds: usize, repeat: usize) -> f64 {
    let tests = (0..TRIES).map(|number| format!("#[test] fn t{number}() {{ count() }}\n"));
    let problem = format!(
        "format = 1\ntitle = 'Counter'\nstatement = 'Count.'\ncrate.name = 'counter'\n\
         [[examples]]\nrepeat = {repeat}\nrust.source = '''
        fn count() {{
            let counter = counter::Counter::default();
            let add = || (0..{adds}).for_each(|_| counter.add());
            std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(add))));
            assert_eq!(counter.get(), 4 * {adds});
        }}\n{}'''",
        String::from_iter(tests)
    );
    let workspace = Workspace::new();
    workspace.write("p.toml", problem).write("racy.rs", RACY);
    let args = ["run", "p.toml", "racy.rs", "--jobs=1", "--format=json"];
    let report = Run::of(&mut rjudge(&workspace, &args)).json();
    100.0 - 100.0 * report["passed"].as_f64().unwrap() / TRIES as f64
}

fn measure(machine: &str) {
    for adds in [200, 20_000] {
        for repeat in [1, 2, 10] {
            let what = format!("{machine}, {adds} adds in each thread, repeat = {repeat}");
            row(&what, caught(adds, repeat), "%", Target::None, "");
        }
    }
}

pub fn run() {
    measure("idle");
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let measured = scope.spawn(|| measure("busy")).join();
        is_done.store(true, Ordering::Relaxed);
        measured.unwrap();
    });
}
