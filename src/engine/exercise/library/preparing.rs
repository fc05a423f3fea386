//! Makes the suite of a crate problem, from the cache if it has been proved before.

use rjudge_problem::{CrateExercise, Fault};

use super::batching::assemble;
use super::building;
use super::listing::{self, Listing};
use super::proving::prove;
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::RustSuite;

pub async fn suite<'a>(
    exercise: Exercise<'a>,
    kind: &CrateExercise,
) -> Result<&'a RustSuite, Fault> {
    exercise
        .prepared
        .rust_suite
        .get_or_try_init(|| Box::pin(make(exercise, kind)))
        .await
}

async fn make(exercise: Exercise<'_>, kind: &CrateExercise) -> Result<RustSuite, Fault> {
    let problem = exercise.problem();
    let Some(reference) = problem
        .reference_source()
        .filter(|_| !kind.entries.is_empty())
    else {
        let listings: Vec<Listing> = kind
            .entries
            .iter()
            .map(|entry| listing::from_tokens(problem, entry))
            .collect();
        return assemble(problem, kind, &listings);
    };
    let builder = &exercise.tools.builder;
    let key = builder.key("listing", &[problem.fingerprint()?.as_bytes()]);
    if let Some(listings) = builder
        .cache()
        .get(&key)
        .and_then(|bytes| postcard::from_bytes::<Vec<Listing>>(&bytes).ok())
    {
        return assemble(problem, kind, &listings);
    }
    let own = building::reference_crate(exercise, kind, reference).await?;
    let listings = listing::from_reference(exercise, kind, &own).await?;
    let suite = assemble(problem, kind, &listings)?;
    prove(exercise, kind, &own, &suite).await?;
    builder
        .cache()
        .put(&key, &postcard::to_stdvec(&listings).unwrap_or_default());
    Ok(suite)
}
