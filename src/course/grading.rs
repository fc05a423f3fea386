//! Grades a class in three passes: decide what to judge, judge what is new, then write the results.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use futures_util::stream::{self, StreamExt};

use super::intake::{Class, Intake, Submission};
use super::outputs::Outputs;
use super::spool::{Spool, Spooled};
use super::timing::{Clock, Timing};
use super::{insight, judging, pages};
use crate::base::cache::Key;
use crate::base::{HostError, counted, shorten};
use crate::exercise::Prepared;
use crate::grading::changes::Change;
use crate::grading::results::{Results, RevealedTest, StudentResult};
use crate::grading::{
    Adjustments, Candidate, Mark, Note, Outcome, Student, Task, TaskId, WorksheetTime, counting,
};
use crate::judge::Engine;
use crate::problem::Fault;
use crate::report::{Audience, Report};
use crate::submission::Source;

const MAX_REVEALED_CHARS: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Reading,
    Preparing,
    Judging,
    Writing,
}

pub struct Grading<'a> {
    pub intake: &'a Intake<'a>,
    /// Without one, all that was handed in is ungraded.
    pub engine: Result<&'a Engine, &'a HostError>,
    /// How long to look for each counterexample.
    pub search: Duration,
    /// Who reads the class report. Feedback pages are for students whatever this is.
    pub audience: Audience,
    pub adjustments: &'a Adjustments,
    /// Told how many steps of a stage are done, out of how many.
    pub progress: &'a dyn Fn(Stage, usize, usize),
}

pub struct Graded {
    pub results: Results,
    /// `None` for a first run.
    pub changes: Option<Vec<Change>>,
    /// Distinct solutions judged in this run, and those whose report was kept from an earlier one.
    pub judged: usize,
    pub reused: usize,
}

/// What is to count for one student.
struct Plan {
    student: Student,
    notes: Vec<Note>,
    graded_in_moodle: Option<WorksheetTime>,
    /// For each problem, unless the student's files could not be read.
    entries: Result<Vec<Vec<Entry>>, String>,
}

struct Entry {
    key: Key,
    file: String,
    hash: blake3::Hash,
    timing: Timing,
}

struct Job {
    key: Key,
    task: TaskId,
    source: Spooled,
}

struct Work {
    spool: Spool,
    jobs: Vec<Job>,
    /// Of every solution in the class, judged or not.
    keys: HashSet<Key>,
}

/// Why each solution that has no report has none.
type Faults = HashMap<Key, String>;

impl Grading<'_> {
    fn tasks(&self) -> &[Task] {
        &self.intake.assignment.tasks
    }

    /// Dropping the future loses only the solutions that are being judged.
    pub async fn run(
        &self,
        class: Class,
        mut outputs: Outputs,
        previous: Option<Results>,
    ) -> Result<Graded, Fault> {
        let toolchain = self
            .engine
            .ok()
            .map(|engine| engine.toolchain().version.clone());
        let mut results = Results {
            notes: class.notes,
            moodle: class.moodle,
            ..Results::new(self.intake.assignment, toolchain)?
        };
        let mut work = Work {
            spool: Spool(outputs.scratch_file()?),
            jobs: Vec::new(),
            keys: HashSet::new(),
        };
        let mut plans = Vec::new();
        let count = class.submissions.len();
        for submission in class.submissions {
            self.step(Stage::Reading, plans.len(), count).await;
            plans.push(self.plan(submission, &results, &outputs, &mut work).await?);
        }
        let is_untimed = |plan: &&Plan| {
            plan.entries
                .iter()
                .flatten()
                .flatten()
                .any(|entry| entry.timing.is_unknown)
        };
        if let untimed @ 1.. = plans.iter().filter(is_untimed).count() {
            let who = counted(untimed, "student");
            let why = format!(
                "nothing tells when {who} handed in, so they count as on time; \
                 add a `submitted` column to the roster"
            );
            results.notes.push(Note::review("", why));
        }
        let faults = self.judge(&work, &outputs).await?;
        let earlier: HashMap<_, _> = (previous.iter().flat_map(|previous| &previous.students))
            .map(|result| (&result.student.id, result))
            .collect();
        let now = jiff::Timestamp::now();
        for mut plan in plans {
            self.step(Stage::Writing, results.students.len(), count)
                .await;
            let graded_in_moodle = plan.graded_in_moodle.take();
            let (mut result, reports) = self.mark(plan, &outputs, &faults);
            let earlier = earlier.get(&result.student.id).copied();
            self.adjustments
                .apply(&mut result, &results.problems, earlier);
            result.stamp(now, earlier, graded_in_moodle);
            result.feedback = Some(outputs.stage_page(
                &result.student.id,
                &pages::feedback(&results, &result, &reports),
            )?);
            results.students.push(result);
        }
        if let (Audience::Instructor, Ok(engine)) = (self.audience, self.engine) {
            for task in (0..self.tasks().len()).map(TaskId) {
                // The grades stand even if the tests cannot be made again.
                results.problems[task.0].revealed = self
                    .reveal(engine, &results, task)
                    .await
                    .unwrap_or_default();
            }
        }
        let is_first = previous.is_none();
        let changes = outputs.publish(&results, previous, &work.keys)?;
        let changes = Some(changes).filter(|changes| !is_first || !changes.is_empty());
        Ok(Graded {
            results,
            changes,
            judged: work.jobs.len() - faults.len(),
            reused: work.keys.len() - work.jobs.len(),
        })
    }

    /// Reports progress, and lets an interruption through.
    async fn step(&self, stage: Stage, done: usize, total: usize) {
        (self.progress)(stage, done, total);
        tokio::task::yield_now().await;
    }

    /// Covers all that a report depends on. The source's name is in the compiler's messages.
    fn key(&self, results: &Results, task: TaskId, source: &Source) -> Key {
        let summary = &results.problems[task.0];
        let explainer = &self.tasks()[task.0].problem.explainer;
        let sandbox = self.engine.ok().map(|engine| engine.sandbox());
        let settings = format!(
            "{:?} {sandbox:?} {:?} {:?}",
            results.toolchain,
            self.search,
            explainer.as_ref().map(Source::hash)
        );
        let texts = [&summary.id, &summary.hash, &source.name, &settings].map(String::as_bytes);
        Key::new(
            "report",
            &[&texts[..], &[source.hash().as_bytes()]].concat(),
        )
    }

    async fn plan(
        &self,
        submission: Submission,
        results: &Results,
        outputs: &Outputs,
        work: &mut Work,
    ) -> Result<Plan, Fault> {
        let matched = match self.intake.files(&submission) {
            Ok(files) => self.intake.match_files(files, &submission),
            Err(why) => {
                return Ok(Plan {
                    graded_in_moodle: submission.graded_in_moodle,
                    student: submission.student,
                    notes: submission.notes,
                    entries: Err(why),
                });
            }
        };
        let sandbox = self.engine.ok().map(|engine| engine.sandbox());
        let mut clock = Clock::new(&self.intake.assignment.schedule, &submission, sandbox);
        let mut entries = Vec::new();
        for (task, solutions) in (0..).map(TaskId).zip(&matched.solutions) {
            let mut for_task = Vec::with_capacity(solutions.len());
            for solution in solutions {
                let source = &solution.source;
                let key = self.key(results, task, &solution.source);
                if work.keys.insert(key) && outputs.report(&key).is_none() {
                    work.jobs.push(Job {
                        key,
                        task,
                        source: work.spool.add(source)?,
                    });
                }
                let timing = clock.time(solution, &matched.files).await;
                for_task.push(Entry {
                    key,
                    file: source.name.clone(),
                    hash: source.hash(),
                    timing,
                });
            }
            entries.push(for_task);
        }
        let notes = [submission.notes.clone(), clock.notes, matched.notes].concat();
        Ok(Plan {
            graded_in_moodle: submission.graded_in_moodle,
            student: submission.student,
            notes,
            entries: Ok(entries),
        })
    }

    /// Keeps each report as soon as it is made. An invalid problem stops the run before anyone is judged.
    async fn judge(&self, work: &Work, outputs: &Outputs) -> Result<Faults, Fault> {
        let engine = match self.engine {
            Ok(engine) => engine,
            Err(error) => {
                return Ok(work
                    .jobs
                    .iter()
                    .map(|job| (job.key, error.0.clone()))
                    .collect());
            }
        };
        let needed: BTreeSet<TaskId> = work.jobs.iter().map(|job| job.task).collect();
        let mut prepared = HashMap::<TaskId, Result<Prepared, Fault>>::new();
        for task in &needed {
            self.step(Stage::Preparing, prepared.len(), needed.len())
                .await;
            match engine.prepare(self.tasks()[task.0].problem.clone()).await {
                Err(invalid @ Fault::Problem(_)) => return Err(invalid),
                outcome => prepared.insert(*task, outcome),
            };
        }
        let attempt = async |job: &Job| {
            let prepared = prepared[&job.task].as_ref().map_err(Fault::clone)?;
            let source = work.spool.get(&job.source)?;
            judging::report_on(engine, prepared, &source, Audience::Student, self.search).await
        };
        let mut failed = Vec::new();
        let total = work.jobs.len();
        let attempts = stream::iter(&work.jobs).map(async |job| (job, attempt(job).await));
        let mut running = attempts.buffer_unordered(engine.jobs()).enumerate();
        (self.progress)(Stage::Judging, 0, total);
        while let Some((done, (job, outcome))) = running.next().await {
            (self.progress)(Stage::Judging, done + 1, total);
            match outcome {
                Ok(report) => outputs.keep(&job.key, &report)?,
                Err(_) => failed.push(job),
            }
        }
        // A host that was short of something may manage one solution at a time.
        let mut faults = Faults::new();
        for job in failed {
            match attempt(job).await {
                Ok(report) => outputs.keep(&job.key, &report)?,
                Err(fault) => drop(faults.insert(job.key, fault.to_string())),
            }
        }
        Ok(faults)
    }

    /// A student's result, and the report behind each mark.
    fn mark(
        &self,
        plan: Plan,
        outputs: &Outputs,
        faults: &Faults,
    ) -> (StudentResult, Vec<Option<Report>>) {
        let mark = |(at, task): (usize, &Task)| {
            let entries = match &plan.entries {
                Ok(entries) => &entries[at],
                Err(why) => return (Mark::ungraded(task, why), None),
            };
            let report = |entry: &Entry| {
                let why = faults
                    .get(&entry.key)
                    .map_or("its report was lost from the output folder", String::as_str);
                outputs
                    .report(&entry.key)
                    .unwrap_or_else(|| Report::judge_error(task.problem.id(), why))
            };
            let reports = entries.iter().map(|entry| (entry, report(entry)));
            let counted = counting(task.points, reports, |(entry, report)| Candidate {
                outcome: Outcome::of(report),
                late: entry.timing.late,
            });
            let Some((entry, report)) = counted else {
                return (Mark::missing(task), None);
            };
            let mark = Mark {
                file: Some(entry.file.clone()),
                source_hash: Some(entry.hash.to_hex().to_string()),
                submitted_at: entry.timing.submitted_at,
                ..Mark::graded(task, &report, entry.timing.late)
            };
            let report = mark.judged.is_some().then_some(report);
            (mark, report)
        };
        let (marks, reports) = self.tasks().iter().enumerate().map(mark).unzip();
        (
            StudentResult {
                notes: plan.notes,
                ..StudentResult::new(plan.student, marks)
            },
            reports,
        )
    }

    /// The data of the tests that fail most.
    async fn reveal(
        &self,
        engine: &Engine,
        results: &Results,
        task: TaskId,
    ) -> Option<Vec<RevealedTest>> {
        let tests = insight::most_failed(results, task);
        let problem = &self.tasks()[task.0].problem;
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
