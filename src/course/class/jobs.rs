//! Judges the solutions that have no report yet.

use std::collections::{BTreeSet, HashMap};

use futures_util::stream::{self, StreamExt};
use rjudge_engine::cache::Key;
use rjudge_engine::exercise::Prepared;
use rjudge_engine::report::Audience;
use rjudge_problem::Fault;

use super::planning::{Job, Workload};
use super::settings::{Grading, Stage};
use crate::grading::TaskId;
use crate::judging;
use crate::outputs::Outputs;

/// Why each solution that has no report has none.
pub type Faults = HashMap<Key, String>;

impl Grading<'_> {
    /// Keeps each report as soon as it is made. An invalid problem stops the run before anyone is
    /// judged.
    pub(super) async fn judge(&self, work: &Workload, outputs: &Outputs) -> Result<Faults, Fault> {
        let engine = match self.engine {
            Ok(engine) => engine,
            Err(error) => {
                let faults = work.jobs.iter().map(|job| (job.key, error.0.clone()));
                return Ok(faults.collect());
            }
        };
        let needed: BTreeSet<TaskId> = work.jobs.iter().map(|job| job.task).collect();
        let mut prepared = HashMap::<TaskId, Result<Prepared, Fault>>::new();
        for task in &needed {
            self.step(Stage::Preparing, prepared.len(), needed.len())
                .await;
            match engine.prepare(self.task(*task).problem.clone()).await {
                Err(invalid @ Fault::Problem(_)) => return Err(invalid),
                outcome => prepared.insert(*task, outcome),
            };
        }
        let attempt = async |job: &Job| {
            let prepared = prepared[&job.task].as_ref().map_err(Fault::clone)?;
            let source = work.spool.get(&job.source)?;
            judging::assess(engine, prepared, &source, Audience::Student, self.search).await
        };
        let mut failed = Vec::new();
        let total = work.jobs.len();
        let attempts = stream::iter(&work.jobs).map(async |job| (job, attempt(job).await));
        let mut running = attempts.buffer_unordered(engine.jobs()).enumerate();
        (self.progress)(Stage::Judging, 0, total);
        while let Some((done, (job, outcome))) = running.next().await {
            (self.progress)(Stage::Judging, done + 1, total);
            match outcome {
                Ok(assessed) => outputs.keep(&job.key, &assessed)?,
                Err(_) => failed.push(job),
            }
        }
        // A host that was short of something may manage one solution at a time.
        let mut faults = Faults::new();
        for job in failed {
            match attempt(job).await {
                Ok(assessed) => outputs.keep(&job.key, &assessed)?,
                Err(fault) => {
                    faults.insert(job.key, fault.to_string());
                }
            }
        }
        Ok(faults)
    }
}
