//! What a class's results show when taken together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rjudge_problem::Verdict;

use crate::grading::results::{Results, StudentResult};
use crate::grading::{FailedTests, Judged, Points, Sample, TaskId, TestName};

const BINS: usize = 10;
const MOST_FAILED: usize = 8;

/// Students who fail one problem in the same way.
pub struct Pattern<'a> {
    pub verdict: Verdict,
    /// This is empty after a compile error or a broken limit, where the tests tell nothing.
    pub failed: FailedTests,
    pub students: Vec<&'a StudentResult>,
    /// The shortest sample that any of them has.
    pub sample: Option<&'a Sample>,
}

/// Lists the totals of those who have one, from the lowest.
pub fn totals(results: &Results) -> Vec<Points> {
    let mut totals: Vec<Points> = results
        .students
        .iter()
        .filter_map(|result| result.total)
        .collect();
    totals.sort();
    totals
}

/// How many totals lie in each tenth of the points. Full marks have a last bin of their own.
pub fn histogram(results: &Results) -> [usize; BINS + 1] {
    let mut bins = [0; BINS + 1];
    let most = f64::from(results.points());
    for total in totals(results) {
        // The allowance keeps 0.3 of 1 out of the bin below.
        let bin = (f64::from(total) * BINS as f64 / most + 1e-9) as usize;
        bins[bin.min(BINS)] += 1;
    }
    bins
}

pub fn judged(results: &Results, task: TaskId) -> impl Iterator<Item = (&StudentResult, &Judged)> {
    results
        .students
        .iter()
        .filter_map(move |result| Some((result, result.marks.get(task.0)?.judged.as_deref()?)))
}

/// The tests that most students fail, and how many do.
pub fn most_failed(results: &Results, task: TaskId) -> Vec<(TestName, usize)> {
    let mut counts = BTreeMap::<TestName, usize>::new();
    for tests in judged(results, task).filter_map(|(_, judged)| judged.tests.as_ref()) {
        for test in tests.failed.iter() {
            *counts.entry(test).or_default() += 1;
        }
    }
    let mut counts: Vec<(TestName, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.truncate(MOST_FAILED);
    counts
}

/// Groups the students by how they fail, with the largest group first.
pub fn patterns(results: &Results, task: TaskId) -> Vec<Pattern<'_>> {
    let mut patterns = BTreeMap::new();
    for (student, judged) in judged(results, task).filter(|(_, it)| it.verdict != Verdict::Accepted)
    {
        let Some(tests) = &judged.tests else { continue };
        let verdict = judged.verdict;
        let sample = tests.sample.as_ref();
        // Which test first breaks a limit is partly chance, so that does not tell patterns apart.
        let (failed, error) = match verdict {
            Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit => {
                (FailedTests::default(), None)
            }
            Verdict::CompileError => (
                FailedTests::default(),
                sample.map(|it| it.code.as_deref().unwrap_or(&it.reason)),
            ),
            _ => (tests.failed.clone(), None),
        };
        let empty = || Pattern {
            verdict,
            failed: failed.clone(),
            students: Vec::new(),
            sample: None,
        };
        let pattern = patterns
            .entry((verdict, failed.clone(), error))
            .or_insert_with(empty);
        pattern.students.push(student);
        pattern.sample = pattern
            .sample
            .into_iter()
            .chain(sample)
            .min_by_key(|it| it.input.as_ref().map(String::len));
    }
    let mut patterns: Vec<Pattern> = patterns.into_values().collect();
    patterns.sort_by_key(|pattern| Reverse(pattern.students.len()));
    patterns
}
