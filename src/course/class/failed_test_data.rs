//! Fetches the data of the tests that fail most, for an instructor who asks to see hidden tests.

use rjudge_base::shorten;
use rjudge_engine::exercise::{self, Prepared, Test};
use rjudge_engine::judge::Engine;
use rjudge_problem::Problem;

use super::settings::Grading;
use crate::grading::results::{Results, RevealedTest};
use crate::grading::{TaskId, TestName};
use crate::insight;

const MAX_REVEALED_CHARS: usize = 600;

impl Grading<'_> {
    /// A test whose data cannot be made again is left out, as no grade depends on it.
    pub(super) async fn reveal(
        &self,
        engine: &Engine,
        results: &Results,
        task: TaskId,
    ) -> Vec<RevealedTest> {
        let most_failed = insight::most_failed(results, task);
        if most_failed.is_empty() {
            return Vec::new();
        }
        let problem = &self.task(task).problem;
        let prepared = Prepared::new(problem.clone());
        let Ok(all) = exercise::tests(engine.exercise(&prepared)).await else {
            return Vec::new();
        };
        let reveal = |(name, _): (TestName, usize)| {
            let mut of_its_sort = all.iter().filter(|test| test.is_public() != name.hidden);
            revealed(problem, name, of_its_sort.nth(name.number as usize - 1)?)
        };
        most_failed.into_iter().filter_map(reveal).collect()
    }
}

fn revealed(problem: &Problem, name: TestName, test: &Test) -> Option<RevealedTest> {
    match test {
        Test::Rust(in_rust, _) => {
            let location = in_rust.location.as_ref();
            let source = location.map(|at| format!("{}:{}", at.file, at.line));
            Some(RevealedTest {
                test: name,
                source: source.unwrap_or_default(),
                input: in_rust.name.clone(),
                expected: None,
            })
        }
        Test::Case(case) => {
            let short = |text: String| shorten(text.trim_end(), MAX_REVEALED_CHARS);
            let input = problem.codec().show_input(&case.values(problem).ok()?);
            let answer = case.answer(problem, &case.expected).ok()?;
            let answer = answer.filter(|_| problem.kind.has_answers());
            Some(RevealedTest {
                test: name,
                source: case.source(problem),
                input: short(input),
                expected: answer.map(|answer| short(problem.codec().show_answer(&answer))),
            })
        }
    }
}
