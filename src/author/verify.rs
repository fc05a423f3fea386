//! Checks that a problem is sound, and that its tests are strong.

use std::collections::HashSet;
use std::io::Read;
use std::time::Duration;

use serde::Serialize;

use super::coverage;
use super::guess::best_guess;
use super::mutate::{self, Mutation};
use crate::base::{Bytes, counted};
use crate::exercise;
use crate::exercise::Prepared;
use crate::judge::Progress;
use crate::judge::{Engine, JudgeOptions, Judgement, TestResult};
use crate::problem::{Fault, GroupId, KnownSolution, Problem, Reference, Text, Verdict};
use crate::report::human::{duration, points, words};
use crate::report::{Audience, GroupReport, Report};
use crate::submission::Source;
use crate::suite::Case;

/// How often the reference is run again on every test.
const RERUNS: usize = 2;
/// A right solution should use no more than this share of a limit.
const SAFE_SHARE: f64 = 0.5;
/// A solution meant to time out should not finish within this many times the limit.
const SAFE_EXCESS: f64 = 1.4;
/// The suggested time limit is at least this many times the slowest right run.
const HEADROOM: u32 = 3;
/// Answers are skewed when one passes this share of a group's tests, and the group is large enough to tell.
const SKEWED_SHARE: f64 = 0.75;
const ENOUGH_TO_TELL: usize = 10;
/// A wrong solution is barely caught when it fails at most this share of the tests.
const FEW_CATCHES: f64 = 0.05;
const EXPLAINED_TESTS: usize = 20;
/// How much of each answer is looked at for whole numbers.
const ANSWER_START: Bytes = Bytes::kib(1);
const ANSWER_WORDS: usize = 2;

/// It is for the problem's author, and may quote hidden tests.
#[derive(Default, Serialize)]
pub struct Verification {
    pub problem: String,
    pub examples: usize,
    pub hidden_tests: usize,
    /// Each makes the problem unfit for use.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub time_limit_ms: f64,
    /// Absent when no right solution was timed.
    pub suggested_time_limit_ms: Option<f64>,
    /// The reference, unless it is built in, then the known solutions.
    pub solutions: Vec<Checked>,
    /// How the untouched starter fares, if the problem has one.
    pub starter: Option<Checked>,
    pub mutation: Option<Mutation>,
}

#[derive(Serialize)]
pub struct Checked {
    pub name: String,
    pub declared: Vec<Verdict>,
    pub verdict: Verdict,
    pub is_as_declared: bool,
    pub score: f64,
    pub passed: usize,
    pub total: usize,
    /// The most that any test took.
    pub time_ms: f64,
    pub memory_kib: u64,
    pub groups: Vec<GroupReport>,
}

impl Verification {
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }

    /// Fails where the problem cannot be judged at all.
    pub async fn of(
        engine: &Engine,
        prepared: &Prepared,
        progress: Progress<'_>,
    ) -> Result<Self, Fault> {
        let problem: &Problem = prepared.problem();
        let cases = exercise::cases(engine.exercise(prepared)).await?;
        let tests = exercise::tests(engine.exercise(prepared)).await?;
        let examples = tests.iter().filter(|test| test.is_public()).count();
        let mut this = Self {
            problem: problem.id().to_owned(),
            examples,
            hidden_tests: tests.len() - examples,
            time_limit_ms: problem.limits.time.as_secs_f64() * 1e3,
            ..Self::default()
        };
        this.check_maths(problem);
        this.check_inputs(problem, cases);
        this.warnings
            .extend(coverage::unreached_bounds(problem, cases));
        progress(0, problem.solutions.len());
        this.check_whole_floats(problem, cases)?;
        this.check_answers(engine, prepared).await?;
        this.check_explanations(engine, prepared).await?;
        if let Some(Reference::Source(reference)) = &problem.reference {
            this.check_reference(engine, prepared, reference).await?;
        }
        if let Some(starter) = &problem.starter {
            this.check_starter(
                &engine
                    .judge(prepared, starter, JudgeOptions::default())
                    .await?,
            );
        }
        for (at, known) in problem.solutions.iter().enumerate() {
            this.check_solution(
                known,
                &engine
                    .judge(prepared, &known.source, JudgeOptions::default())
                    .await?,
            );
            if this
                .solutions
                .last()
                .is_some_and(|it| it.is_as_declared && it.verdict == Verdict::Accepted)
            {
                this.warnings
                    .extend(coverage::disagreement(engine, prepared, known).await?);
            }
            progress(at + 1, problem.solutions.len());
        }
        let right = this
            .solutions
            .iter()
            .filter(|it| it.verdict == Verdict::Accepted && it.is_as_declared);
        this.suggested_time_limit_ms = right
            .map(|it| it.time_ms)
            .reduce(f64::max)
            .map(suggested_limit);
        if problem.reference.is_none() && this.suggested_time_limit_ms.is_none() {
            this.warnings.push(
                "nothing shows that the tests can be passed; add a [reference], or an accepted [[solutions]] entry"
                    .into(),
            );
        }
        Ok(this)
    }

    pub async fn mutate(
        &mut self,
        engine: &Engine,
        prepared: &Prepared,
        progress: Progress<'_>,
    ) -> Result<(), Fault> {
        let right = right_solutions(prepared.problem(), self);
        let mutation =
            mutate::mutate(engine, prepared, right, &mut self.warnings, progress).await?;
        let wrong = mutation
            .survivors
            .iter()
            .filter(|survivor| survivor.test.is_some())
            .count();
        if wrong > 0 {
            self.faults.push(format!(
                "the tests miss {}; add the tests printed above",
                counted(wrong, "wrong mutant")
            ));
        }
        self.mutation = Some(mutation);
        Ok(())
    }

    /// Between double quotes, TOML reads the start of some TeX commands as a control character.
    fn check_maths(&mut self, problem: &Problem) {
        const SPOILT: [(&str, &str); 6] = [
            ("\times", "times"),
            ("\text{", "text"),
            ("\x0crac", "frac"),
            ("\x08inom", "binom"),
            ("\x08mod", "bmod"),
            ("\rfloor", "rfloor"),
        ];
        let about = &problem.about;
        let texts = about
            .hints
            .iter()
            .chain(&about.editorial)
            .chain([&about.statement])
            .flat_map(Text::all);
        let spoilt = texts.filter_map(|text| SPOILT.iter().find(|(read, _)| text.contains(read)));
        self.warnings.extend(spoilt.take(1).map(|(_, command)| {
            format!("`\\{command}` lost its backslash between double quotes; put the text between ''' and '''")
        }));
    }

    /// Each test must read back as an input that keeps the constraints, as that is what a program gets.
    fn check_inputs(&mut self, problem: &Problem, cases: &[Case]) {
        if self.hidden_tests == 0 && !problem.written.is_empty() {
            self.warnings.push(
                "every test is public, so a table of the examples passes; add hidden ones".into(),
            );
        }
        if self.examples == 0 {
            self.warnings
                .push("students have no example to try; add one under [[examples]]".into());
        }
        let flaws = cases
            .iter()
            .filter(|_| problem.codec().typed().is_some())
            .filter_map(|case| {
                let values = case.input.bytes().map_err(|error| error.to_string());
                let values = values.and_then(|stored| {
                    problem
                        .codec()
                        .load_input(problem.domain_of(case.group), &stored)
                });
                let flaw = match values {
                    Ok(values) => format!(
                        "breaks a constraint: {}",
                        problem.domain_of(case.group)?.check(&values).err()?
                    ),
                    Err(why) => format!("cannot be read back by its layout: {why}"),
                };
                Some(format!(
                    "{} {flaw}; correct the constraints or the layout",
                    case.source(problem)
                ))
            });
        self.faults.extend(flaws.take(1));
    }

    /// Rust prints the float 1.0 as `1`, which a tolerance then leaves exact.
    fn check_whole_floats(&mut self, problem: &Problem, cases: &[Case]) -> Result<(), Fault> {
        if !problem.codec().is_text() || problem.comparison.tolerance.is_none_or(|it| it.integers) {
            return Ok(());
        }
        let mut whole = HashSet::new();
        let mut fractional = HashSet::new();
        for case in cases {
            let mut start = Vec::new();
            case.expected
                .reader()
                .take(ANSWER_START.0)
                .read_to_end(&mut start)?;
            for (at, word) in String::from_utf8_lossy(&start)
                .split_whitespace()
                .take(ANSWER_WORDS)
                .enumerate()
            {
                match (word.parse::<u128>(), word.parse::<f64>()) {
                    (Ok(_), _) => whole.insert(at),
                    (_, Ok(_)) if word.contains('.') => fractional.insert(at),
                    _ => false,
                };
            }
        }
        self.warnings.extend((!whole.is_disjoint(&fractional)).then(|| {
            "some answers have a whole number where others have a fraction, and the tolerance leaves those exact; \
             print them with `{:.9}`, or set `integers = true` in `tolerance`"
                .to_owned()
        }));
        Ok(())
    }

    async fn check_answers(&mut self, engine: &Engine, prepared: &Prepared) -> Result<(), Fault> {
        let problem = prepared.problem();
        for (at, group) in problem
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.points > 0.0)
        {
            let Some(guess) = best_guess(engine.exercise(prepared), GroupId(at)).await? else {
                continue;
            };
            let place = if problem.has_groups() {
                format!(" of group {}", group.name)
            } else {
                String::new()
            };
            let answer = &guess.answer;
            let passed = guess.passed;
            let total = guess.total;
            self.warnings.extend(match (problem.has_constant_answer, passed == total) {
                (true, false) => {
                    Some(format!("the answers{place} differ, though `constant-answer` is set; remove the key"))
                }
                (false, true) if total > 1 => Some(format!(
                    "the constant answer `{answer}` passes all {total} tests{place}; \
                     add a test with another answer, or set `constant-answer = true`"
                )),
                (false, false) if total >= ENOUGH_TO_TELL && passed as f64 >= SKEWED_SHARE * total as f64 => {
                    Some(format!(
                        "the answers are skewed: `{answer}` passes {passed} of {total} tests{place}; add tests with others"
                    ))
                }
                _ => None,
            });
        }
        Ok(())
    }

    async fn check_explanations(
        &mut self,
        engine: &Engine,
        prepared: &Prepared,
    ) -> Result<(), Fault> {
        let problem = prepared.problem();
        let cases = exercise::cases(engine.exercise(prepared)).await?;
        for case in cases.iter().take(EXPLAINED_TESTS) {
            let Ok(input) = case.values(problem) else {
                continue;
            };
            match exercise::explain(engine.exercise(prepared), &input).await {
                Ok(_) => {}
                Err(Fault::Problem(error)) => {
                    self.faults
                        .push(format!("on {}, {}", case.source(problem), error.revealed()));
                    break;
                }
                Err(host) => return Err(host),
            }
        }
        Ok(())
    }

    /// The tests hold its first answers, so judging it again shows whether it repeats them.
    async fn check_reference(
        &mut self,
        engine: &Engine,
        prepared: &Prepared,
        source: &Source,
    ) -> Result<(), Fault> {
        let mut best = engine
            .judge(prepared, source, JudgeOptions::default())
            .await?;
        for _ in 1..RERUNS {
            if best.verdict() != Verdict::Accepted {
                break;
            }
            let again = engine
                .judge(prepared, source, JudgeOptions::default())
                .await?;
            if again.verdict() != Verdict::Accepted || slowest(&again) < slowest(&best) {
                best = again;
            }
        }
        let (checked, report) = Checked::new("reference", &[Verdict::Accepted], None, &best);
        match (checked.verdict, prepared.problem().kind.interactor()) {
            (Verdict::Accepted, _) => self.faults.extend(near_a_limit("the reference", &best)),
            (Verdict::WrongAnswer, None) if prepared.problem().checker.is_none() => {
                self.faults.push(format!(
                    "the reference is not deterministic: run again, it gives another answer. \
                 Look for a clock, or the order of a HashMap\n{}",
                    report.message
                ))
            }
            (Verdict::RuleViolation, _) => self.faults.push(format!(
                "the reference breaks the problem's rules; change it, or [rules]\n{}",
                report.message
            )),
            (verdict, _) => self.faults.push(format!(
                "judged as a solution, the reference gets {}\n{}",
                words(verdict),
                report.message
            )),
        }
        self.solutions.push(checked);
        Ok(())
    }

    /// A student who changes nothing must not pass, and should earn nothing.
    fn check_starter(&mut self, judgement: &Judgement) {
        let verdict = judgement.verdict();
        let (mut checked, report) = Checked::new("starter", &[verdict], None, judgement);
        if verdict == Verdict::Accepted {
            checked.is_as_declared = false;
            self.faults.push("the starter passes every test, so there is nothing to solve; add a test that it fails".into());
        } else if report.score > SAFE_SHARE * report.max_score {
            let [score, most] = [report.score, report.max_score].map(points);
            self.warnings.push(format!("the untouched starter scores {score} of {most}; move points to the tests that it fails"));
        }
        checked.declared.clear();
        self.starter = Some(checked);
    }

    fn check_solution(&mut self, known: &KnownSolution, judgement: &Judgement) {
        let (checked, report) = Checked::new(&known.name, &known.verdicts, known.score, judgement);
        let name = &known.name;
        if !known.verdicts.contains(&checked.verdict) {
            let declared = known
                .verdicts
                .iter()
                .map(|verdict| words(*verdict))
                .collect::<Vec<_>>()
                .join(" or ");
            self.faults.push(match checked.verdict {
                Verdict::Accepted => format!(
                    "{name} should get {declared}, but passes all {}; add one that it fails, \
                     which `rjudge run --stress` can look for",
                    counted(checked.total, "test")
                ),
                got => format!(
                    "{name} should get {declared}, but gets {}\n{}",
                    words(got),
                    report.message
                ),
            });
        } else if let Some(score) = known.score.filter(|_| !checked.is_as_declared) {
            self.faults.push(format!(
                "{name} should score {}, but scores {}",
                points(score),
                points(checked.score)
            ));
        } else if checked.verdict == Verdict::Accepted {
            self.warnings.extend(near_a_limit(name, judgement));
        } else if ![Verdict::CompileError, Verdict::RuleViolation].contains(&checked.verdict) {
            self.warnings.extend(barely_caught(name, judgement));
        }
        self.solutions.push(checked);
    }
}

impl Checked {
    fn new(
        name: &str,
        declared: &[Verdict],
        score: Option<f64>,
        judgement: &Judgement,
    ) -> (Self, Report) {
        let report = Report::new(judgement, Audience::Instructor);
        let has_score = score.is_none_or(|score| points(score) == points(report.score));
        let checked = Self {
            name: name.to_owned(),
            declared: declared.to_vec(),
            verdict: report.verdict,
            is_as_declared: declared.contains(&report.verdict) && has_score,
            score: report.score,
            passed: report.passed,
            total: report.total,
            time_ms: slowest(judgement).as_micros() as f64 / 1e3,
            memory_kib: largest(judgement).as_kib(),
            groups: report.groups.clone(),
        };
        (checked, report)
    }
}

/// The reference and the known solutions that were accepted.
fn right_solutions<'a>(problem: &'a Problem, verification: &Verification) -> Vec<&'a Source> {
    let reference = problem.reference_source().into_iter();
    let sources = reference
        .chain(problem.solutions.iter().map(|known| &known.source))
        .zip(&verification.solutions);
    let accepted = sources
        .filter(|(_, checked)| checked.is_as_declared && checked.verdict == Verdict::Accepted);
    let mut sources: Vec<&Source> = accepted.map(|(source, _)| source).collect();
    sources.dedup_by(|a, b| a.text.trim() == b.text.trim() && a.modules == b.modules);
    sources
}

fn slowest(judgement: &Judgement) -> Duration {
    judgement
        .tests
        .iter()
        .map(|test| test.cpu)
        .max()
        .unwrap_or_default()
}

fn largest(judgement: &Judgement) -> Bytes {
    judgement
        .tests
        .iter()
        .map(|test| test.memory)
        .max()
        .unwrap_or_default()
}

/// The first of 100, 200, 500, 1000, 2000 … milliseconds that leaves headroom.
fn suggested_limit(slowest_ms: f64) -> f64 {
    let steps = (2..7).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(power)));
    let needed = slowest_ms * f64::from(HEADROOM);
    steps
        .into_iter()
        .find(|limit| *limit >= needed)
        .unwrap_or(needed)
}

fn near_a_limit(name: &str, judgement: &Judgement) -> Option<String> {
    let limits = &judgement.problem.limits;
    let time = slowest(judgement);
    let memory = largest(judgement);
    if time > limits.time.mul_f64(SAFE_SHARE) {
        let [time, limit] = [time, limits.time].map(|time| time.as_secs_f64() * 1e3);
        return Some(format!(
            "{name} takes {} of the time limit of {}, so a slower machine would fail it; set `time = \"{}ms\"`",
            duration(time),
            duration(limit),
            suggested_limit(time)
        ));
    }
    (memory.0 as f64 > limits.memory.0 as f64 * SAFE_SHARE).then(|| {
        format!(
            "{name} uses {memory} of the memory limit of {}; raise the limit to twice that use",
            limits.memory
        )
    })
}

fn barely_caught(name: &str, judgement: &Judgement) -> Option<String> {
    let total = judgement.tests.len();
    let failed: Vec<&TestResult> = judgement
        .tests
        .iter()
        .filter(|test| !matches!(test.verdict, Verdict::Accepted | Verdict::Skipped))
        .collect();
    let close = judgement.problem.limits.time.mul_f64(SAFE_EXCESS);
    if failed.iter().all(|test| {
        test.verdict == Verdict::TimeLimit
            && test.cpu > judgement.problem.limits.time
            && test.cpu < close
    }) {
        let limit = judgement.problem.limits.time;
        let excess = 100.0 * (slowest(judgement).div_duration_f64(limit) - 1.0);
        return Some(format!(
            "{name} exceeds the time limit by only {excess:.0}%, so a faster machine would accept it; \
             add a larger test"
        ));
    }
    // Tests that were skipped might have caught it too.
    if judgement
        .tests
        .iter()
        .any(|test| test.verdict == Verdict::Skipped)
    {
        return None;
    }
    let passed = total - failed.len();
    if failed.iter().all(|test| test.is_public)
        && judgement.tests.iter().any(|test| !test.is_public)
    {
        return Some(format!(
            "{name} is wrong, yet passes {passed} of {total} tests: only examples catch it; add hidden tests that do"
        ));
    }
    // A test in Rust is written for one mistake, so one that catches it is enough.
    (failed.len() as f64 <= FEW_CATCHES * total as f64
        && failed.iter().all(|test| test.name.is_none()))
    .then(|| {
        format!(
            "{name} is wrong, yet passes {passed} of {total} tests: only {} it; add more like {}",
            if failed.len() == 1 {
                "1 catches".to_owned()
            } else {
                format!("{} catch", failed.len())
            },
            judgement
                .first_failure()
                .and_then(|(_, test)| Some(test.detail.as_ref()?.source.clone()))
                .unwrap_or_default()
        )
    })
}
