//! Fetches the data of the tests that fail most, for an instructor who asks to see hidden tests.

use super::settings::Grading;
use crate::base::shorten;
use crate::course::insight;
use crate::exercise::Prepared;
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
        let cases = crate::exercise::cases(engine.exercise(&prepared))
            .await
            .ok()?;
        let revealed = tests.into_iter().filter_map(|(test, _)| {
            let case = cases
                .iter()
                .filter(|case| case.is_public != test.hidden)
                .nth(test.number as usize - 1)?;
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
