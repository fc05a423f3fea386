//! Everything that judging found out.

use std::sync::Arc;
use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_problem::{Fault, GroupId, Problem, Verdict, rounded};
use rjudge_sandbox::Sandbox;

use crate::build::{Advice, CompileError};
use crate::exercise::{Detail, Test};
use crate::rules::{Tool, Violation};
use crate::search::Findings;

/// It holds hidden tests, so only [`crate::report`] may turn it into output.
pub struct Judgement {
    pub problem: Arc<Problem>,
    pub sandbox: Sandbox,
    pub toolchain: String,
    pub compile_error: Option<CompileError>,
    /// With any, there are no points, whatever the tests say.
    pub violations: Vec<Violation>,
    pub advice: Vec<Advice>,
    /// The tools whose advice is missing, because they are not installed.
    pub missing_tools: Vec<Tool>,
    pub tests: Vec<TestResult>,
    /// The points earned in each group, or nothing if only the examples were asked for.
    pub scores: Vec<f64>,
    /// Whether there are hidden tests that were not run.
    pub is_examples_only: bool,
    pub searched: Searched,
}

/// How the search for a counterexample went. It never changes the verdict.
pub enum Searched {
    /// It was not asked for, or there was nothing to look for.
    No,
    /// The problem lacks what a search needs, or forbids one.
    Impossible,
    Stopped(Fault),
    Done(Box<Findings>),
}

#[derive(Clone)]
pub struct TestResult {
    /// Its own name if it has one, and whether students may see that.
    pub name: Option<(String, bool)>,
    /// What a student may be told of its failure, even if it is hidden.
    pub hint: Option<String>,
    pub is_public: bool,
    pub group: Option<GroupId>,
    pub verdict: Verdict,
    pub credit: f64,
    /// The tests that have the same number here earn as much together as one other test.
    pub block: Option<usize>,
    pub cpu: Duration,
    pub memory: Bytes,
    pub detail: Option<Box<Detail>>,
}

impl TestResult {
    pub(super) fn skipped(problem: &Problem, test: Test) -> Self {
        Self {
            name: test
                .name()
                .map(|(name, is_shown)| (name.to_owned(), is_shown)),
            hint: None,
            is_public: test.is_public(),
            group: test.group(),
            verdict: Verdict::Skipped,
            credit: 0.0,
            block: test.weighed_block(problem),
            cpu: Duration::ZERO,
            memory: Bytes(0),
            detail: None,
        }
    }

    pub fn has_failed(&self) -> bool {
        !matches!(self.verdict, Verdict::Accepted | Verdict::Skipped)
    }
}

impl Judgement {
    pub fn first_failure(&self) -> Option<(usize, &TestResult)> {
        self.tests
            .iter()
            .enumerate()
            .find(|(_, test)| test.has_failed())
    }

    pub fn verdict(&self) -> Verdict {
        match self.compile_error {
            Some(_) => Verdict::CompileError,
            None if !self.violations.is_empty() => Verdict::RuleViolation,
            None => self
                .first_failure()
                .map_or(Verdict::Accepted, |(_, test)| test.verdict),
        }
    }

    pub fn score(&self) -> f64 {
        rounded(self.scores.iter().sum())
    }

    pub fn findings(&self) -> Option<&Findings> {
        match &self.searched {
            Searched::Done(findings) => Some(findings),
            Searched::No | Searched::Impossible | Searched::Stopped(_) => None,
        }
    }
}
