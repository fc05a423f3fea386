//! Traces a panic inside a library, such as an overflow in `sum`, back to the solution's own line.

use rjudge_problem::Fault;
use rjudge_problem::submission::Source;

use super::context::Exercise;
use super::kinds;
use super::solution::BuildRequest;
use super::trial::{Reason, Trial};
use crate::build::{PLATFORM, Variant, backtrace};
use crate::run::{Failure, Panic, PanicPlace};
use crate::suite::Case;

/// Line tables slow a build, so only a solution that needs them is built with them, and run again.
pub async fn trace(
    exercise: Exercise<'_>,
    source: &Source,
    case: &Case,
    trial: &mut Trial,
) -> Result<(), Fault> {
    let problem = exercise.problem();
    let Reason::Run(Failure::Panic(Panic {
        place: place @ PanicPlace::Library(_),
        ..
    })) = &mut trial.reason
    else {
        return Ok(());
    };
    if !PLATFORM.has_line_tables {
        return Ok(());
    }
    // An interactive solution cannot be run again from its input alone.
    if !problem.kind.has_answers() {
        return Ok(());
    }
    let request = BuildRequest::of_submission(problem, source, Variant::Traced);
    let Ok(traced) = kinds::build(exercise, request).await? else {
        return Ok(());
    };
    let execution = exercise
        .tools
        .runner
        .execute_in(
            &traced,
            &case.input,
            problem.limits_of(case.group),
            case.surroundings(problem),
        )
        .await?;
    let program = traced.bytes()?;
    if let Some(location) = backtrace::own_line(&program, &execution.backtrace, &traced.names) {
        *place = PanicPlace::CalledFrom(location);
    }
    Ok(())
}
