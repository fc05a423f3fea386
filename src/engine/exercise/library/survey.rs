//! Tries each entry of a crate problem on the reference, and goes on past those that fail.

use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use rjudge_base::Bytes;
use rjudge_problem::{Check, CrateExercise, Fault, Verdict};

use super::{building, listing, running};
use crate::build::OwnCrate;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{BuiltBatch, RustTest};

/// How the reference did on one test. It may quote a hidden test, so it is for instructors only.
pub struct SurveyedTest {
    pub path: String,
    pub verdict: Verdict,
    pub cpu: Duration,
    pub memory: Bytes,
    pub reason: String,
}

/// Every test in an entry's code, selected or not, or the compiler's errors for that code.
pub type SurveyedEntry = Result<Vec<SurveyedTest>, String>;

/// Gives a result for each entry. It fails if the reference itself does not compile.
pub async fn survey(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
) -> Result<Vec<SurveyedEntry>, Fault> {
    let Some(source) = exercise.problem().reference_source() else {
        return Ok(Vec::new());
    };
    let own = building::reference_crate(exercise, kind, source).await?;
    let mut entries = Vec::new();
    for position in 0..kind.entries.len() {
        entries.push(survey_entry(exercise, kind, &own, position).await?);
    }
    Ok(entries)
}

async fn survey_entry(
    exercise: Exercise<'_>,
    kind: &CrateExercise,
    own: &OwnCrate,
    position: usize,
) -> Result<SurveyedEntry, Fault> {
    let entry = &kind.entries[position];
    let built = &building::whole_entry(exercise, kind, own, position).await?;
    let paths = match (built, &entry.check) {
        (BuiltBatch::Tests(program), _) => {
            if let Some(refused) = program.first_refusal() {
                return Ok(Err(refused.error.to_string()));
            }
            listing::paths(exercise, program, entry).await?
        }
        (_, Check::CompileFail { name, .. }) => vec![name.clone()],
        _ => vec!["main".to_owned()],
    };
    let run = |path: String| async move {
        let test = RustTest {
            name: path.clone(),
            path,
            location: None,
            entry: position,
            batch: 0,
        };
        let trial = running::trial(exercise, Some(built), &test, entry).await?;
        Ok::<_, Fault>(SurveyedTest {
            path: test.path,
            verdict: trial.verdict,
            cpu: trial.cpu,
            memory: trial.memory,
            reason: trial.reason.to_string(),
        })
    };
    let trials = stream::iter(paths)
        .map(run)
        .buffered(exercise.tools.runner.jobs());
    Ok(Ok(trials.try_collect().await?))
}
