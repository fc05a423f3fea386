//! What grading a class and checking one student have in common.

use std::time::Duration;

use crate::exercise::Prepared;
use crate::judge::{Engine, JudgeOptions};
use crate::problem::Fault;
use crate::report::{Audience, Report};
use crate::search::SearchOptions;
use crate::submission::Source;

/// The verdict, and after a failure a counterexample if one turns up within `search`.
pub async fn report_on(
    engine: &Engine,
    prepared: &Prepared,
    source: &Source,
    audience: Audience,
    search: Duration,
) -> Result<Report, Fault> {
    let search = SearchOptions {
        budget: search,
        may_start_from_hidden: audience == Audience::Instructor,
        ..SearchOptions::default()
    };
    let options = JudgeOptions {
        search: Some(search),
        ..JudgeOptions::default()
    };
    Ok(Report::new(
        &engine.judge(prepared, source, options).await?,
        audience,
    ))
}
