//! Checks that a problem is sound, and that its tests are strong.

use rjudge_base::counted;
use rjudge_engine::exercise::{self, Exercise, Prepared};
use rjudge_engine::judge::{Engine, JudgeOptions, Judgement, Progress};
use rjudge_engine::report::human::{points, words};
use rjudge_engine::report::{Audience, GroupReport, Report};
use rjudge_engine::suite::Case;
use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, KnownSolution, Problem, Reference, Verdict};
use serde::Serialize;

use super::margins::{barely_caught, largest, near_a_limit, slowest, suggested_limit};
use super::mutate::{self, Mutation};
use super::{coverage, flaws, guess, idle};
use rjudge_engine::search::varying::{self, Obstacle};

/// How often the reference is run again on every test.
const RERUNS: usize = 2;
/// The untouched starter should earn no more than this share of the points.
const MAX_STARTER_SHARE: f64 = 0.5;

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
    /// Only a crate problem has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexamples: Option<Counterexamples>,
}

/// Where the students of a crate problem get counterexamples from, or why they get none.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Counterexamples {
    FromDriver,
    FromTests,
    TurnedOff,
    NoReference,
    NoPlainTests,
    NothingCompiles,
}

impl Counterexamples {
    async fn of(engine: &Engine, prepared: &Prepared) -> Result<Option<Self>, Fault> {
        let problem = prepared.problem();
        let Some(kind) = problem.kind.as_crate().filter(|it| !it.grades_only_tests()) else {
            return Ok(None);
        };
        if !problem.allows_counterexamples {
            return Ok(Some(Self::TurnedOff));
        }
        Ok(Some(
            match varying::obstacle(engine.exercise(prepared)).await? {
                Some(Obstacle::NoReference) => Self::NoReference,
                _ if kind.driver.is_some() && problem.domain.is_some() => Self::FromDriver,
                Some(Obstacle::NoPlainTests) => Self::NoPlainTests,
                Some(Obstacle::NothingCompiles) => Self::NothingCompiles,
                None => Self::FromTests,
            },
        ))
    }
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
            counterexamples: Counterexamples::of(engine, prepared).await?,
            ..Self::default()
        };
        progress(0, problem.solutions.len());
        this.check_tests(engine.exercise(prepared), cases).await?;
        if let Some(Reference::Source(reference)) = &problem.reference {
            this.check_reference(engine, prepared, reference).await?;
        }
        if let Some(starter) = &problem.starter {
            let options = JudgeOptions::default();
            this.check_starter(&engine.judge(prepared, starter, options).await?);
        }
        if idle::empty_crate_passes(engine, prepared).await? {
            let fault = "an empty crate passes every test; add a test that uses the solution";
            this.faults.push(fault.to_owned());
        }
        for (at, known) in problem.solutions.iter().enumerate() {
            let options = JudgeOptions::default();
            let judgement = engine.judge(prepared, &known.source, options).await?;
            this.check_solution(known, &judgement);
            if this.solutions.last().is_some_and(Checked::is_right) {
                this.warnings
                    .extend(coverage::disagreement(engine, prepared, known).await?);
            }
            progress(at + 1, problem.solutions.len());
        }
        let right = this.solutions.iter().filter(|it| it.is_right());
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
        let problem = prepared.problem();
        if problem
            .kind
            .as_crate()
            .is_some_and(|it| it.grades_only_tests())
            && problem.written.is_empty()
        {
            return Ok(());
        }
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

    async fn check_tests(&mut self, exercise: Exercise<'_>, cases: &[Case]) -> Result<(), Fault> {
        let problem = exercise.problem();
        let warnings = &mut self.warnings;
        warnings.extend(flaws::lost_backslash(problem));
        if self.hidden_tests == 0 && !problem.written.is_empty() {
            warnings.push(
                "every test is public, so a table of the examples passes; add hidden ones".into(),
            );
        }
        if self.examples == 0 && !problem.kind.as_crate().is_some_and(|it| it.grades_tests()) {
            warnings.push("students have no example to try; add one under [[examples]]".into());
        }
        if !problem.build.sanitize
            && problem.kind.as_crate().is_some()
            && problem
                .reference_source()
                .is_some_and(|it| it.has_word("unsafe"))
        {
            warnings.push("the reference has unsafe code, but a memory error can pass; set `sanitize = true` under [build]".into());
        }
        warnings.extend(coverage::unreached_bounds(problem, cases));
        warnings.extend(flaws::whole_floats(problem, cases)?);
        warnings.extend(guess::warnings(exercise).await?);
        self.faults.extend(flaws::invalid_input(problem, cases));
        self.faults
            .extend(flaws::failed_explanation(exercise, cases).await?);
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
            let fault = "the starter passes every test, so there is nothing to solve; \
                         add a test that it fails";
            self.faults.push(fault.to_owned());
        } else if report.score > MAX_STARTER_SHARE * report.max_score {
            let [score, most] = [report.score, report.max_score].map(points);
            self.warnings.push(format!(
                "the untouched starter scores {score} of {most}; \
                 move points to the tests that it fails"
            ));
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
    /// Whether it is accepted, and is meant to be.
    fn is_right(&self) -> bool {
        self.is_as_declared && self.verdict == Verdict::Accepted
    }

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
    let accepted = sources.filter(|(_, checked)| checked.is_right());
    let mut sources: Vec<&Source> = accepted.map(|(source, _)| source).collect();
    sources.dedup_by(|a, b| a.text.trim() == b.text.trim() && a.modules == b.modules);
    sources
}
