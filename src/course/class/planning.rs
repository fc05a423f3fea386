//! Reads each student's files, and decides what is to be judged.

use std::collections::HashMap;

use rjudge_base::Mistake;
use rjudge_engine::cache::Key;
use rjudge_problem::Fault;
use rjudge_problem::submission::Source;

use super::settings::Grading;
use super::spool::{Spool, Spooled};
use crate::grading::results::Results;
use crate::grading::{Lateness, Note, Obstacle, Percent, Student, TaskId, WorksheetTime};
use crate::intake::Submission;
use crate::matching::{Matched, Solution, match_files};
use crate::outputs::Outputs;
use crate::timing::{Clock, Timing};

/// What may count for one student.
pub struct Plan {
    pub student: Student,
    pub notes: Vec<Note>,
    pub graded_in_moodle: Option<WorksheetTime>,
    /// The solutions to each problem, or why the student's files could not be read.
    pub entries: Result<Vec<Vec<PlannedSolution>>, Mistake>,
}

impl Plan {
    pub fn is_untimed(&self) -> bool {
        self.entries
            .iter()
            .flatten()
            .flatten()
            .any(|entry| entry.timing.is_unknown)
    }
}

/// One solution of one student.
#[derive(Clone)]
pub struct PlannedSolution {
    pub key: Key,
    pub file: String,
    pub hash: blake3::Hash,
    pub source: Spooled,
    pub timing: Timing,
    /// What may be to blame if it does not compile, as far as that is known before judging.
    pub obstacle: Option<Obstacle>,
}

/// A solution that has no report yet.
pub struct Job {
    pub key: Key,
    pub task: TaskId,
    pub source: Spooled,
}

/// All that a class has handed in, and the part of it that is to be judged.
pub struct Workload {
    pub spool: Spool,
    pub jobs: Vec<Job>,
    /// Every distinct solution in the class, judged already or not.
    pub solutions: HashMap<Key, Spooled>,
}

impl Workload {
    fn add(
        &mut self,
        key: Key,
        task: TaskId,
        source: &Source,
        outputs: &Outputs,
    ) -> Result<Spooled, Fault> {
        if let Some(known) = self.solutions.get(&key) {
            return Ok(known.clone());
        }
        let spooled = self.spool.add(source)?;
        self.solutions.insert(key, spooled.clone());
        if outputs.assessed(&key).is_none() {
            let source = spooled.clone();
            self.jobs.push(Job { key, task, source });
        }
        Ok(spooled)
    }
}

/// Times the solutions to `task`, and adds any older version that loses less to lateness.
async fn timed<'a>(
    matched: &'a Matched,
    task: TaskId,
    clock: &mut Clock<'_>,
) -> Vec<(&'a Solution, Timing)> {
    let mut timed = Vec::new();
    for solution in &matched.solutions[task.0] {
        timed.push((solution, clock.time(solution, &matched.files).await));
    }
    let penalty = |timing: &Timing| Lateness::penalty_of(timing.late);
    for older in &matched.passed_over[task.0] {
        if timed
            .iter()
            .any(|(_, timing)| penalty(timing) == Percent::ZERO)
        {
            break;
        }
        let timing = clock.time(older, &matched.files).await;
        let loses_less = timed
            .iter()
            .all(|(_, other)| penalty(&timing) < penalty(other));
        if loses_less && !timing.is_unknown {
            timed.push((older, timing));
        }
    }
    timed
}

impl Grading<'_> {
    /// The key covers all that a report depends on. That includes the source's name, which is in
    /// the compiler's messages.
    fn key(&self, results: &Results, task: TaskId, source: &Source) -> Key {
        let summary = &results.problems[task.0];
        let explainer = &self.task(task).problem.explainer;
        let sandbox = self.sandbox();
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

    pub(super) async fn plan(
        &self,
        mut submission: Submission,
        results: &Results,
        outputs: &Outputs,
        work: &mut Workload,
    ) -> Result<Plan, Fault> {
        let mut notes = std::mem::take(&mut submission.notes);
        let entries = match self.intake.files(&submission) {
            Ok(files) => {
                let matched = match_files(self.intake, files, &submission);
                let schedule = &self.intake.assignment.schedule;
                let mut clock = Clock::new(schedule, &submission, self.sandbox());
                let mut entries = vec![Vec::new(); matched.solutions.len()];
                for task in self.task_ids() {
                    for (solution, timing) in timed(&matched, task, &mut clock).await {
                        let source = &solution.source;
                        let key = self.key(results, task, source);
                        entries[task.0].push(PlannedSolution {
                            key,
                            file: source.name.clone(),
                            hash: source.hash(),
                            source: work.add(key, task, source, outputs)?,
                            timing,
                            obstacle: matched.obstacle(solution),
                        });
                    }
                }
                notes.extend(clock.notes.into_iter().chain(matched.notes));
                Ok(entries)
            }
            Err(why) => Err(why),
        };
        Ok(Plan {
            student: submission.student,
            notes,
            graded_in_moodle: submission.graded_in_moodle,
            entries,
        })
    }
}
