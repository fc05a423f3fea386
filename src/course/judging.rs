//! What grading a class and checking one student have in common.

use std::time::Duration;

use crate::judge::{Engine, Fault, Prepared, SearchOptions, Skipping};
use crate::report::{Audience, Report};
use crate::submission::Source;

/// The verdict, and after a failure a counterexample if one turns up within `search`.
pub async fn report_on(
    engine: &Engine,
    prepared: &Prepared,
    source: &Source,
    audience: Audience,
    search: Duration,
) -> Result<Report, Fault> {
    let judgement = engine.judge(prepared, source, Skipping::AfterLimit).await?;
    let mut report = Report::new(&judgement, audience);
    let may_start_from_hidden = audience == Audience::Instructor;
    let options = SearchOptions {
        budget: search,
        may_start_from_hidden,
        ..SearchOptions::default()
    };
    report
        .add_search(engine, prepared, &judgement, options)
        .await;
    Ok(report)
}
