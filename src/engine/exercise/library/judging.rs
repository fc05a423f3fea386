//! Gives the verdict on one Rust test, by the kind of its batch.

use rjudge_problem::{Check, Fault, Verdict};

use super::catching;
use super::running::{self, passed_unless};
use crate::build::{Objection, Rejection};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{Batch, BuiltBatch, RustSuite, RustTest};
use crate::exercise::trial::{Reason, Trial};
use crate::run::Blob;

/// The errors for a name that does not exist. They do not show that a type refuses a wrong use.
const MISSING_NAME: [&str; 8] = [
    "E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0531", "E0583",
];

/// The same for a method, a variant or a field. These are also the errors for a trait that a type
/// rightly lacks, so they count wherever the reference is refused at the same name.
const MISSING_MEMBER: [&str; 6] = ["E0026", "E0559", "E0560", "E0576", "E0599", "E0609"];

pub async fn trial(
    exercise: Exercise<'_>,
    built: Option<&BuiltBatch>,
    test: &RustTest,
    suite: &RustSuite,
) -> Result<Trial, Fault> {
    let (entry, batch) = (&suite.entries[test.entry], &suite.batches[test.batch]);
    match built {
        None => Ok(Trial::without_run(Verdict::Skipped, Reason::None)),
        Some(BuiltBatch::Compiled) => Ok(Trial::without_run(Verdict::Accepted, Reason::None)),
        Some(BuiltBatch::Rejection(rejection)) => {
            Ok(judge_rejection(rejection, &entry.check, batch))
        }
        Some(BuiltBatch::Program(Err(refused), _)) => Ok(Trial::does_not_compile(refused.clone())),
        Some(BuiltBatch::Program(Ok(program), checkpoints)) => {
            let limits = exercise.problem().limits_of(entry.group);
            let runner = &exercise.tools.runner;
            let mut execution = runner
                .execute_in(program, &Blob::default(), limits, &entry.surroundings)
                .await?;
            let fault = checkpoints.check(&mut execution.log);
            let assessment = execution.failure.is_none().then(|| passed_unless(fault));
            Ok(Trial::new(execution, assessment))
        }
        Some(BuiltBatch::Tests(program, checkpoints)) => {
            let checkpoints = checkpoints.iter().find(|it| it.function == test.path);
            Box::pin(running::run_test(
                exercise,
                program,
                checkpoints,
                test,
                entry,
            ))
            .await
        }
        Some(BuiltBatch::StudentTests(tests)) => {
            Box::pin(catching::trial(exercise, tests, entry)).await
        }
    }
}

fn judge_rejection(rejection: &Rejection, check: &Check, batch: &Batch) -> Trial {
    let wanted = match check {
        Check::CompileFail { code, .. } => code.as_ref(),
        _ => None,
    };
    // A solution could cause a missing name or a denied lint in any test. So these count only if the
    // reference has them too, or if there is no reference to tell.
    let expected = &batch.listing.objections;
    let is_among =
        |codes: &[&str], it: &Objection| it.code.as_deref().is_some_and(|it| codes.contains(&it));
    let counts = |found: &Objection| {
        let in_reference = |is_alike: &dyn Fn(&Objection) -> bool| {
            expected.is_empty() || expected.iter().any(is_alike)
        };
        let has_its_name = |it: &Objection| !it.names.is_disjoint(&found.names);
        match (wanted, &found.code) {
            (Some(wanted), code) if code.as_ref() != Some(wanted) => false,
            _ if is_among(&MISSING_MEMBER, found) => in_reference(&has_its_name),
            (Some(_), _) => true,
            _ if is_among(&MISSING_NAME, found) => in_reference(&|it| is_among(&MISSING_NAME, it)),
            (_, Some(name)) if !name.starts_with("E0") || name == "E0080" => {
                in_reference(&|it| it.code == found.code)
            }
            _ => true,
        }
    };
    match rejection {
        Rejection::Compiles => {
            let with = wanted
                .map(|code| format!(" with {code}"))
                .unwrap_or_default();
            let why = format!(
                "this code compiles with your crate, but the compiler must refuse it{with}"
            );
            Trial::without_run(Verdict::WrongAnswer, Reason::Message(why))
        }
        Rejection::Refused(objections, _) if objections.iter().any(counts) => {
            Trial::without_run(Verdict::Accepted, Reason::None)
        }
        Rejection::Refused(objections, refused) => {
            let mut refused = refused.clone();
            refused.error.notes.push(match wanted {
                Some(code) if objections.iter().all(|it| it.code.as_ref() != Some(code)) => {
                    format!("This code must be refused, but with the error {code}.")
                }
                _ => "This code must be refused, but not for this reason.".to_owned(),
            });
            Trial::does_not_compile(refused)
        }
    }
}
