//! Plays seeded random histories of a term, and checks after each step what must always hold.
//!
//! `RJUDGE_MODEL_SEEDS=10..20` plays other histories.

mod checks;
mod steps;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::json;

use crate::lms::peers::Lms;
use crate::rig::{Client, SUM, Site, SubmissionId};
use crate::support::Workspace;

const STEPS: usize = 60;
const SLIP_DAYS: u64 = 2;
const STUDENTS: usize = 3;

/// What the instructor has set, as the test remembers it.
#[derive(Clone, Debug)]
struct Settings {
    opens: Timestamp,
    closes: Timestamp,
    has_clock: bool,
    withholds: bool,
    is_released: bool,
    attempts: Option<u64>,
    has_rubric: bool,
    shows_marks: bool,
    /// When each student started their clock.
    started: BTreeMap<usize, Timestamp>,
    /// How many attempts each student has used at most, by handing in work that compiled.
    spent: BTreeMap<usize, u64>,
}

struct Student {
    name: String,
    client: Client,
    submissions: Vec<(SubmissionId, Timestamp)>,
}

struct Term {
    site: Site,
    lms: Option<Lms>,
    teacher: Client,
    students: Vec<Student>,
    /// All of them have the one problem `sum`.
    assignments: BTreeMap<String, Settings>,
    random: ChaCha8Rng,
    history: Vec<String>,
}

impl Drop for Term {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The history:\n{}", self.history.join("\n"));
        }
    }
}

impl Term {
    fn begin(seed: u64, has_lms: bool) -> Self {
        let flags = ["--no-bundled", "--submissions-per-minute", "1000"];
        let site = Site::start(Workspace::new(), &flags);
        let teacher = site.instructor();
        teacher.confirm(&teacher.preview("sum.toml", SUM), &[("reserve", "on")]);
        site.admin(&["slip-days", &SLIP_DAYS.to_string()]).exits(0);
        let lms = has_lms.then(|| Lms::start(&site));
        let student = |number: usize| {
            let name = format!("student-{number}");
            let client = site.student(&name);
            if let Some(lms) = &lms {
                lms.register(&site, &["--context", "rust"]);
                lms.enter(&name, "student", json!({ "number": name, "item": "" }));
            }
            Student {
                name,
                client,
                submissions: Vec::new(),
            }
        };
        let students = (0..STUDENTS).map(student).collect();
        Self {
            site,
            lms,
            teacher,
            students,
            assignments: BTreeMap::new(),
            random: ChaCha8Rng::seed_from_u64(seed),
            history: vec![format!("seed {seed}")],
        }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn play(&mut self) {
        self.add_assignment();
        for _ in 0..STEPS {
            let before = self.snapshot();
            let step = self.take_a_step();
            self.check(&before, step);
        }
    }
}

fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let chosen = std::env::var("RJUDGE_MODEL_SEEDS").ok();
    let ends = chosen.as_ref().and_then(|text| text.split_once(".."));
    ends.map_or(usual, |(start, end)| {
        start.parse().unwrap()..end.parse().unwrap()
    })
}

#[test]
fn no_grade_attempt_or_secret_moves_unseen() {
    for seed in seeds(0..3) {
        Term::begin(seed, false).play();
    }
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn the_lms_comes_to_hold_the_gradebooks_totals() {
    for seed in seeds(3..4) {
        Term::begin(seed, true).play();
    }
}
