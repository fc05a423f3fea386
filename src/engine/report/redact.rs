//! The only way from a [`Judgement`] to a [`Report`].

use std::time::Duration;

use rjudge_base::shorten;
use rjudge_problem::value::{Value, notation};
use rjudge_problem::{GroupId, Limits, Problem, Reference, Verdict, rounded};

use super::model::{
    Audience, Counterexample, FORMAT, GroupReport, PlacedError, Report, ReportedLimits, Search,
    TestReport, Timing,
};
use super::{human, violations};
use crate::build::CompileError;
use crate::exercise::{Cause, Detail, UNCOUNTED_TEST};
use crate::judge::Judgement;
use crate::search::{Findings, Growth, Witness};

/// A larger value in a counterexample is left as null; its start is still in the detail.
const MAX_VALUE_CHARS: usize = 60_000;
const MAX_TEXT_CHARS: usize = 20_000;

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn reported(limits: &Limits) -> ReportedLimits {
    ReportedLimits {
        time_ms: milliseconds(limits.time),
        memory_kib: limits.memory.as_kib(),
    }
}

impl Report {
    #[doc(hidden)]
    pub fn new(judgement: &Judgement, audience: Audience) -> Self {
        let problem = &judgement.problem;
        let tests = test_reports(judgement, audience);
        let with_message = if let Some(error) = &judgement.compile_error {
            Self::compile_error(problem.id(), error)
        } else if !judgement.violations.is_empty() {
            Self::judge_error(problem.id(), &violations::as_text(&judgement.violations))
        } else {
            let failed = judgement.first_failure();
            let message = failed.map(|(position, _)| human::failure_as_text(&tests[position]));
            Self::judge_error(problem.id(), &message.unwrap_or_default())
        };
        let findings = judgement
            .findings()
            .filter(|findings| !findings.is_secret || audience == Audience::Instructor);
        let witness = findings.and_then(|findings| findings.witness.as_ref());
        Self {
            verdict: judgement.verdict(),
            score: judgement.score(),
            max_score: problem.max_score(),
            passed: tests
                .iter()
                .filter(|test| test.verdict == Verdict::Accepted)
                .count(),
            total: tests.len(),
            sandbox: Some(judgement.sandbox),
            toolchain: Some(judgement.toolchain.clone()),
            limits: Some(reported(&problem.limits)),
            groups: (0..judgement.scores.len())
                .filter(|_| problem.has_groups())
                .map(|at| group_report(judgement, GroupId(at)))
                .collect(),
            tests,
            counterexample: witness.map(|witness| Counterexample::new(problem, witness)),
            search: findings.map(search),
            advice: judgement.advice.clone(),
            violations: judgement.violations.clone(),
            notes: judgement
                .missing_tools
                .iter()
                .map(violations::no_advice_from)
                .collect(),
            examples_only: judgement.is_examples_only,
            ..with_message
        }
    }

    /// Takes out all that hidden tests or the search found, for an exam whose results are withheld.
    ///
    /// Each field is named here, so that a new one cannot pass without a decision.
    #[doc(hidden)]
    pub fn withheld(self) -> Self {
        let is_untested = self.is_untested();
        let mut tests = self.tests;
        tests.retain(|test| !test.hidden);
        let first_failure = tests.iter().find(|test| test.has_failed());
        let (verdict, message) = if is_untested || !self.violations.is_empty() {
            (self.verdict, self.message)
        } else if let Some(test) = first_failure {
            (test.verdict, human::failure_as_text(test))
        } else {
            (Verdict::Accepted, String::new())
        };
        let passed = tests
            .iter()
            .filter(|test| test.verdict == Verdict::Accepted);
        Self {
            format: self.format,
            problem: self.problem,
            verdict,
            score: 0.0,
            max_score: self.max_score,
            passed: passed.count(),
            total: tests.len(),
            message,
            sandbox: self.sandbox,
            toolchain: self.toolchain,
            limits: self.limits,
            groups: Vec::new(),
            tests,
            counterexample: None,
            search: None,
            violations: self.violations,
            advice: (self.advice.into_iter())
                .filter(|it| it.lint != UNCOUNTED_TEST)
                .collect(),
            examples_only: true,
            is_withheld: true,
            notes: self.notes,
            errors: self.errors,
        }
    }

    /// A report that holds nothing but why the solution does not compile.
    #[doc(hidden)]
    pub fn compile_error(problem: &str, error: &CompileError) -> Self {
        let placed = error.complaints.iter().filter_map(|complaint| {
            Some(PlacedError {
                location: complaint.location.clone()?,
                code: complaint.code.clone(),
                message: complaint.message.clone(),
            })
        });
        Self {
            verdict: Verdict::CompileError,
            errors: placed.collect(),
            ..Self::judge_error(problem, &error.to_string())
        }
    }

    /// Stands in for a report when the judge or its host has failed.
    #[doc(hidden)]
    pub fn judge_error(problem: &str, message: &str) -> Self {
        Self {
            format: FORMAT,
            problem: problem.to_owned(),
            verdict: Verdict::JudgeError,
            score: 0.0,
            max_score: 0.0,
            passed: 0,
            total: 0,
            message: message.to_owned(),
            sandbox: None,
            toolchain: None,
            limits: None,
            groups: Vec::new(),
            tests: Vec::new(),
            counterexample: None,
            search: None,
            advice: Vec::new(),
            violations: Vec::new(),
            notes: Vec::new(),
            examples_only: false,
            is_withheld: false,
            errors: Vec::new(),
        }
    }
}

/// A solution can choose its time and memory by a hidden test's data, and so spell that data out.
/// Students therefore get only the first of a few steps that the figure does not exceed.
fn coarse(used: f64, limit: f64) -> f64 {
    let mut steps = [limit / 10.0, limit / 2.0].into_iter();
    steps.find(|step| used <= *step).unwrap_or(limit)
}

fn test_reports(judgement: &Judgement, audience: Audience) -> Vec<TestReport> {
    let problem = &judgement.problem;
    let mut examples = 0;
    let mut hidden = 0;
    let reports = judgement.tests.iter().map(|test| {
        let numbered = if test.is_public {
            examples += 1;
            format!("example {examples}")
        } else {
            hidden += 1;
            format!("hidden {hidden}")
        };
        let own_name = test
            .name
            .as_ref()
            .filter(|(_, is_shown)| *is_shown || audience == Audience::Instructor);
        let rounded_up = !test.is_public
            && audience == Audience::Student
            && (test.memory.0 > 0 || !test.cpu.is_zero());
        let shown = |used: f64, limit: f64| {
            if rounded_up {
                coarse(used, limit)
            } else {
                used
            }
        };
        let limits = problem.limits_of(test.group);
        TestReport {
            name: own_name.map_or(numbered, |(name, _)| name.clone()),
            named: own_name.is_some(),
            hint: test.hint.clone().filter(|_| !test.is_public),
            hidden: !test.is_public,
            verdict: test.verdict,
            time_ms: shown(milliseconds(test.cpu), milliseconds(limits.time)),
            memory_kib: shown(test.memory.as_kib() as f64, limits.memory.as_kib() as f64) as u64,
            rounded_up,
            group: test
                .group
                .filter(|_| problem.has_groups())
                .map(|group| problem.groups[group.0].name.clone()),
            detail: test
                .detail
                .as_deref()
                .filter(|_| test.is_public || audience == Audience::Instructor)
                .cloned(),
        }
    });
    reports.collect()
}

fn search(findings: &Findings) -> Search {
    let slowness = findings.slowness.as_ref();
    let timing = |row: &Growth| Timing {
        size: row.size,
        time_ms: milliseconds(row.cpu),
        timed_out: row.timed_out,
    };
    let growth = slowness.iter().flat_map(|it| &it.growth);
    let reference_growth = slowness.iter().flat_map(|it| &it.reference_growth);
    Search {
        tried: findings.tried,
        time_ms: milliseconds(findings.took),
        exhaustive: findings.is_exhaustive,
        growth: growth.map(timing).collect(),
        reference_growth: reference_growth.map(timing).collect(),
        pattern: slowness.and_then(|it| it.pattern),
        exponent: slowness.and_then(|it| it.exponent),
        reference_exponent: slowness.and_then(|it| it.reference_exponent),
        shape: slowness
            .and_then(|it| it.pattern)
            .map(|it| it.describe().to_owned()),
        endless_loop: slowness.is_some_and(|it| it.suggests_endless_loop),
    }
}

fn group_report(judgement: &Judgement, id: GroupId) -> GroupReport {
    let groups = &judgement.problem.groups;
    let group = &groups[id.0];
    let verdicts = || {
        judgement
            .tests
            .iter()
            .filter(|test| test.group == Some(id))
            .map(|test| test.verdict)
    };
    let required = group
        .requires
        .iter()
        .map(|earlier| groups[earlier.0].name.clone());
    let broken_rule = judgement.violations.first().map(|_| Verdict::RuleViolation);
    GroupReport {
        name: group.name.clone(),
        verdict: broken_rule
            .or_else(|| verdicts().find(|verdict| *verdict != Verdict::Accepted))
            .unwrap_or(Verdict::Accepted),
        score: rounded(judgement.scores[id.0]),
        max_score: group.points,
        limits: (group.limits != judgement.problem.limits).then(|| reported(&group.limits)),
        passed: verdicts()
            .filter(|verdict| *verdict == Verdict::Accepted)
            .count(),
        total: verdicts().count(),
        requires: group
            .requires_examples
            .then(|| "examples".to_owned())
            .into_iter()
            .chain(required)
            .collect(),
    }
}

impl Counterexample {
    #[doc(hidden)]
    pub fn new(problem: &Problem, witness: &Witness) -> Self {
        let is_test = witness.test_file.is_some();
        let named = match problem.codec().typed().filter(|_| !is_test) {
            Some(signature) => notation::named(signature, &witness.input),
            None => witness
                .input
                .iter()
                .map(|stdin| ("stdin".to_owned(), stdin.clone()))
                .collect(),
        };
        let bounded = |value: &Value| {
            if value.to_string().len() <= MAX_VALUE_CHARS {
                to_json(value)
            } else {
                serde_json::Value::Null
            }
        };
        Self {
            input: named
                .iter()
                .map(|(name, value)| (name.clone(), bounded(value)))
                .collect(),
            expected: witness.expected.as_ref().map(bounded).unwrap_or_default(),
            actual: witness.actual.as_ref().map(bounded).unwrap_or_default(),
            explanation: witness
                .explanation
                .as_ref()
                .map(|text| shorten(text, MAX_TEXT_CHARS)),
            test_file: witness.test_file.clone(),
            input_text: match is_test {
                true => witness.test.clone(),
                false => Some(problem.codec().show_input(&witness.input)),
            }
            .filter(|text| text.len() <= MAX_TEXT_CHARS),
            opening: match (&problem.explainer, &problem.reference) {
                (None, Some(Reference::Builtin(builtin))) if witness.explanation.is_some() => {
                    builtin.opening(&witness.input)
                }
                _ => None,
            },
            verdict: witness.verdict,
            detail: witness.detail.clone(),
            test: witness
                .test
                .clone()
                .filter(|test| test.len() <= MAX_TEXT_CHARS),
        }
    }

    /// Takes out the reference's answer, and all that could tell of it. `why` takes its place.
    #[doc(hidden)]
    pub fn without_reference(self, why: &str) -> Self {
        // A student's own test has run without the reference.
        if self.test_file.is_some() && self.test.is_none() {
            return self;
        }
        let was_compared = matches!(
            self.verdict,
            Verdict::Accepted | Verdict::WrongAnswer | Verdict::Skipped
        );
        let reason = if was_compared {
            why.into()
        } else {
            self.detail.reason
        };
        Self {
            verdict: if was_compared {
                Verdict::Skipped
            } else {
                self.verdict
            },
            expected: serde_json::Value::Null,
            explanation: None,
            opening: None,
            test: None,
            detail: Detail {
                expected: None,
                diff: None,
                reason,
                restates_answers: false,
                cause: was_compared
                    .then_some(Cause::Unanswered)
                    .or(self.detail.cause),
                ..self.detail
            },
            ..self
        }
    }
}

fn to_json(value: &Value) -> serde_json::Value {
    let number = |number: Option<serde_json::Number>| {
        number.map_or_else(|| value.to_string().into(), serde_json::Value::Number)
    };
    match value {
        Value::Null => serde_json::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(integer) => number(serde_json::Number::from_i128(*integer)),
        Value::Huge(_) => number(None),
        Value::Float(float) => number(serde_json::Number::from_f64(float.0)),
        Value::Char(letter) => letter.to_string().into(),
        Value::Str(text) => text.as_str().into(),
        Value::Seq(items) | Value::Call(_, items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => {
            let entry = |entry: &Value| match entry.items() {
                [Value::Str(key), value] => Some((key.clone(), to_json(value))),
                [Value::Char(key), value] => Some((key.to_string(), to_json(value))),
                [key, value] => Some((key.to_string(), to_json(value))),
                _ => None,
            };
            entries.iter().filter_map(entry).collect()
        }
        Value::Variant(..) => value.to_string().into(),
    }
}
