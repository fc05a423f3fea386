//! Judges one solution, for grading a class or for checking one student.

use std::time::Duration;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions};
use rjudge_engine::report::{Audience, Report};
use rjudge_engine::search::SearchOptions;
use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, Verdict};
use serde::{Deserialize, Serialize};

use crate::grading::Obstacle;

#[derive(Serialize, Deserialize)]
pub struct Assessed {
    pub report: Report,
    pub obstacle: Option<Obstacle>,
}

impl Assessed {
    /// `suspected` is what the student's files show to be a possible cause of a compile error.
    pub fn obstacle_or(&self, suspected: Option<Obstacle>) -> Option<Obstacle> {
        let failed_to_compile = self.report.verdict == Verdict::CompileError;
        self.obstacle.or(suspected.filter(|_| failed_to_compile))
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
        obstacle: Obstacle::of(&judgement, source),
    })
}
