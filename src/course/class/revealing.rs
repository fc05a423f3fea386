//! Fetches the data of the tests that fail most, for an instructor who asks to see hidden tests.

use super::settings::Grading;
use crate::base::shorten;
use crate::course::insight;
use crate::exercise::Prepared;
use crate::exercise::Test;
use crate::grading::TaskId;
use crate::grading::results::{Results, RevealedTest};
use crate::judge::Engine;

const MAX_REVEALED_CHARS: usize = 600;

impl Grading<'_> {
    pub(super) async fn reveal(
        &self,
        engine: &Engine,
        results: &Results,
        task: TaskId,
    ) -> Option<Vec<RevealedTest>> {
        let tests = insight::most_failed(results, task);
        let problem = &self.task(task).problem;
        tests.first()?;
        let prepared = Prepared::new(problem.clone());
        let all = crate::exercise::tests(engine.exercise(&prepared))
            .await
            .ok()?;
        let revealed = tests.into_iter().filter_map(|(test, _)| {
            let mut of_its_sort = all.iter().filter(|other| other.is_public() != test.hidden);
            let case = match of_its_sort.nth(test.number as usize - 1)? {
                Test::Case(case) => case,
                Test::Rust(in_rust, _) => {
                    let source = in_rust
                        .location
                        .as_ref()
                        .map(|at| format!("{}:{}", at.file, at.line));
                    return Some(RevealedTest {
                        test,
                        source: source.unwrap_or_default(),
                        input: in_rust.name.clone(),
                        expected: None,
                    });
                }
            };
            let input = problem.codec().show_input(&case.values(problem).ok()?);
            let answer = case
                .answer(problem, &case.expected)
                .ok()?
                .filter(|_| problem.kind.has_answers());
            let short = |text: String| shorten(text.trim_end(), MAX_REVEALED_CHARS);
            let expected = answer.map(|answer| short(problem.codec().show_answer(&answer)));
            Some(RevealedTest {
                test,
                source: case.source(problem),
                input: short(input),
                expected,
            })
        });
        Some(revealed.collect())
    }
}
