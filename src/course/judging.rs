//! Judges one solution, for grading a class or for checking one student.

use std::time::Duration;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions, Judgement};
use rjudge_engine::report::{Audience, Report};
use rjudge_engine::search::SearchOptions;
use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::{Fault, Verdict};
use serde::{Deserialize, Serialize};

/// The compiler's codes for an import, a crate and a module's file that are not there.
const MISSING_CODE_ERRORS: [&str; 3] = ["E0432", "E0463", "E0583"];
/// These macros read what only Cargo or the student's own disk provides.
const OUTWARD_MACROS: [&str; 4] = ["include!", "include_str!", "include_bytes!", "env!"];

/// A way in which the judge differs from the student's own machine, and that may have failed a
/// solution that works there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Obstacle {
    #[error("the judge refused to compile it, as it does past a limit")]
    Refused,
    #[error("it imports a crate or a file that the judge does not have")]
    MissingCode,
    #[error("it includes a file or a variable that the judge may not have")]
    Included,
    #[error("its project has dependencies, features, an old edition or a build script")]
    NeedsCargo,
    #[error("it was taken from text, which may have changed it")]
    Pasted,
    #[error("the sandbox stopped something that it tried")]
    Sandbox,
}

#[derive(Serialize, Deserialize)]
pub struct Assessed {
    pub report: Report,
    pub obstacle: Option<Obstacle>,
}

fn obstacle(judgement: &Judgement, source: &Source) -> Option<Obstacle> {
    let Some(error) = &judgement.compile_error else {
        return (judgement.verdict() == Verdict::ForbiddenCall).then_some(Obstacle::Sandbox);
    };
    let outline = Outline::of(source);
    let lacks_import = error
        .complaints
        .iter()
        .filter_map(|complaint| complaint.code.as_deref())
        .any(|code| MISSING_CODE_ERRORS.contains(&code));
    let uncoded = || error.complaints.iter().filter(|it| it.code.is_none());
    let entry = judgement.problem.kind.entry_point();
    // The compiler gives its errors a place. So does the judge, unless the function is missing or
    // the file as a whole is refused.
    let is_refused = uncoded().any(|complaint| complaint.location.is_none())
        && entry.is_defined_in(source, &outline);
    if is_refused || outline.too_deep.is_some() {
        Some(Obstacle::Refused)
    } else if lacks_import {
        Some(Obstacle::MissingCode)
    } else if uncoded().next().is_some() && OUTWARD_MACROS.iter().any(|it| source.mentions(it)) {
        Some(Obstacle::Included)
    } else {
        None
    }
}

/// After a failure, the report has a counterexample if one turns up within `search`.
pub async fn assess(
    engine: &Engine,
    prepared: &Prepared,
    source: &Source,
    audience: Audience,
    search: Duration,
) -> Result<Assessed, Fault> {
    let search = SearchOptions {
        budget: search,
        may_start_from_hidden: audience == Audience::Instructor,
        ..SearchOptions::default()
    };
    let options = JudgeOptions {
        search: Some(search),
        ..JudgeOptions::default()
    };
    let judgement = engine.judge(prepared, source, options).await?;
    Ok(Assessed {
        report: Report::new(&judgement, audience),
        obstacle: obstacle(&judgement, source),
    })
}
