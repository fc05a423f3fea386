//! The steps of grading a class, in their order.

use std::collections::HashMap;

use jiff::Timestamp;
use rjudge_base::counted;
use rjudge_engine::report::Audience;
use rjudge_problem::Fault;

use super::comparing::CountedSource;
use super::earlier_term::{EarlierSolution, EarlierTerm};
use super::jobs::Faults;
use super::planning::{Plan, Workload};
use super::settings::{Grading, Stage};
use super::spool::Spool;
use crate::exhibits::{self, SimilarPair};
use crate::grading::Note;
use crate::grading::changes::Change;
use crate::grading::results::Results;
use crate::intake::Class;
use crate::outputs::Outputs;
use crate::pages::{self, CountedSolution};

pub struct Graded {
    pub results: Results,
    pub changes: Vec<Change>,
    pub is_first_run: bool,
    /// The most suspicious pair comes first.
    pub similar: Vec<SimilarPair>,
    /// How many distinct solutions were judged in this run.
    pub judged: usize,
    /// How many had a report from an earlier run.
    pub reused: usize,
}

fn note_untimed(plans: &[Plan]) -> Option<Note> {
    let untimed = plans.iter().filter(|plan| plan.is_untimed()).count();
    let why = format!(
        "nothing tells when {} handed in, so they count as on time; \
         add a `submitted` column to the roster",
        counted(untimed, "student")
    );
    (untimed > 0).then(|| Note::review("", why))
}

impl Grading<'_> {
    /// Dropping the future loses only the solutions that are being judged.
    pub async fn run(
        &self,
        class: Class,
        earlier_terms: &[EarlierTerm],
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
        let mut work = Workload {
            spool: Spool(outputs.scratch_file()?),
            jobs: Vec::new(),
            solutions: HashMap::new(),
        };
        let mut plans = Vec::new();
        let count = class.submissions.len();
        for submission in class.submissions {
            self.step(Stage::Reading, plans.len(), count).await;
            plans.push(self.plan(submission, &results, &outputs, &mut work).await?);
        }
        results.notes.extend(note_untimed(&plans));
        let earlier = self.read_earlier(earlier_terms, &mut work.spool, &mut results.notes)?;

        let faults = self.judge(&work, &outputs).await?;
        let counted = self
            .mark_all(
                plans,
                &faults,
                previous.as_ref(),
                &work.spool,
                &mut results,
                &mut outputs,
            )
            .await?;
        if let (Audience::Instructor, Ok(engine)) = (self.audience, self.engine) {
            for task in self.task_ids() {
                results.problems[task.0].revealed = self.reveal(engine, &results, task).await;
            }
        }
        let exhibits = self
            .exhibits(&results, &counted, &earlier, &work.spool, &mut outputs)
            .await?;
        let similar = exhibits::ranked_pairs(&results, &exhibits);
        let is_first_run = previous.is_none();
        let changes = outputs.publish(&results, &exhibits, previous, work.solutions.keys())?;
        Ok(Graded {
            results,
            changes,
            is_first_run,
            similar,
            judged: work.jobs.len() - faults.len(),
            reused: work.solutions.len() - work.jobs.len(),
        })
    }

    fn read_earlier(
        &self,
        terms: &[EarlierTerm],
        spool: &mut Spool,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<EarlierSolution>, Fault> {
        let mut all = Vec::new();
        for term in terms {
            let solutions = term.read(self.intake, spool)?;
            if solutions.is_empty() {
                let why = "it has no solution to these problems, so nothing is compared with it";
                notes.push(Note::review(&term.label, why));
            }
            all.extend(solutions);
        }
        Ok(all)
    }

    /// Adds each student to `results`, and stages their feedback.
    async fn mark_all(
        &self,
        plans: Vec<Plan>,
        faults: &Faults,
        previous: Option<&Results>,
        spool: &Spool,
        results: &mut Results,
        outputs: &mut Outputs,
    ) -> Result<Vec<CountedSource>, Fault> {
        let last_run = previous.iter().flat_map(|previous| &previous.students);
        let last_run: HashMap<_, _> = last_run
            .map(|result| (&result.student.id, result))
            .collect();
        let now = Timestamp::now();
        let count = plans.len();
        let mut sources = Vec::new();
        for (student, mut plan) in plans.into_iter().enumerate() {
            self.step(Stage::Writing, student, count).await;
            let graded_in_moodle = plan.graded_in_moodle.take();
            let last = last_run.get(&plan.student.id).copied();
            let (mut result, counted) = self.mark(plan, last, outputs, faults);
            self.adjustments.apply(&mut result, &results.problems, last);
            result.stamp(now, last, graded_in_moodle);

            let mut shown = Vec::new();
            for (task, counted) in self.task_ids().zip(counted) {
                let Some(counted) = counted else {
                    shown.push(None);
                    continue;
                };
                let source = spool.get(&counted.entry.source)?;
                let advice = counted.report.as_ref().map(|report| report.advice.clone());
                sources.push(CountedSource {
                    student,
                    task,
                    key: counted.entry.key,
                    source: counted.entry.source,
                    advice: advice.unwrap_or_default(),
                });
                shown.push(Some(CountedSolution {
                    source,
                    report: counted.report,
                }));
            }
            let page = pages::feedback(results, &result, shown);
            result.feedback = Some(outputs.stage_page(&result.student.id, &page)?);
            results.students.push(result);
        }
        Ok(sources)
    }
}
