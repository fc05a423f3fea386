//! Makes the suite of a crate problem, from the cache if it has been proved before.

use std::collections::BTreeSet;

use rjudge_problem::{CrateExercise, Fault, RustEntry};
use serde::{Deserialize, Serialize};

use super::batching::assemble;
use super::project_files::move_into_project;
use super::proving::prove;
use super::trimming::{MixedCode, Trimming};
use super::{building, entries, listing, package};
use crate::build::{OwnCrate, TypedFunction};
use crate::exercise::context::Exercise;
use crate::exercise::rust_suite::{BuiltBatch, Listing, RustSuite, Scope};
use crate::run::HELPER_LIMITS;

/// All that the tools have said about a problem's tests and its reference.
#[derive(Serialize, Deserialize)]
struct Findings {
    listings: Vec<Listing>,
    trimming: Trimming,
    typed_functions: Vec<TypedFunction>,
    /// The names of the tests that leak memory with the reference.
    leaking: Vec<String>,
}

pub async fn suite<'a>(
    exercise: Exercise<'a>,
    kind: &CrateExercise,
) -> Result<&'a RustSuite, Fault> {
    exercise
        .prepared
        .rust_suite
        .get_or_try_init(async || {
            let mut suite = Box::pin(make(exercise, kind)).await?;
            move_into_project(&mut suite);
            Ok(suite)
        })
        .await
}

async fn make(exercise: Exercise<'_>, kind: &CrateExercise) -> Result<RustSuite, Fault> {
    let problem = exercise.problem();
    let mut entries = Vec::new();
    for entry in &kind.entries {
        entries.extend(entries::expanded(exercise, kind, entry).await?);
    }
    let Some(reference) = problem.reference_source().filter(|_| !entries.is_empty()) else {
        let listings: Vec<Listing> = entries
            .iter()
            .map(|it| listing::from_tokens(problem, &entries, it))
            .collect();
        return assemble(problem, &entries, &listings, &Trimming::default());
    };
    let suite_of = |findings: &Findings| {
        let mut suite = assemble(problem, &entries, &findings.listings, &findings.trimming)?;
        for test in &mut suite.tests {
            test.may_leak |= findings.leaking.contains(&test.name);
        }
        Ok::<_, Fault>(RustSuite {
            typed_functions: findings.typed_functions.clone(),
            ..suite
        })
    };
    let builder = &exercise.tools.builder;
    let key = builder.key(
        "listing",
        &[problem.fingerprint()?.as_bytes(), kind.name.as_bytes()],
    );
    if let Some(findings) = builder
        .cache()
        .get(&key)
        .and_then(|bytes| postcard::from_bytes(&bytes).ok())
    {
        return suite_of(&findings);
    }
    let own = package::of_reference(exercise, kind, reference).await?;
    let listings = listing::from_reference(exercise, &entries, &own).await?;
    let mut typed_functions = problem
        .starter
        .as_ref()
        .map_or(Vec::new(), |it| TypedFunction::agreed(it, reference));
    let is_called = |function: &TypedFunction| {
        listings
            .iter()
            .flat_map(|it| it.uses.iter().flatten())
            .any(|it| it.word == function.name)
    };
    typed_functions.retain(is_called);
    // A name such as `Duration` may mean another crate's type.
    let time = HELPER_LIMITS.compile_time;
    let mistyped = building::mistyped(exercise, &entries, &own, &typed_functions, time).await?;
    let mistyped: BTreeSet<String> = mistyped.iter().map(|it| it.name.clone()).collect();
    typed_functions.retain(|it| !mistyped.contains(&it.name));
    let mut findings = Findings {
        leaking: Vec::new(),
        trimming: trimming(exercise, &entries, &listings, &own).await?,
        listings,
        typed_functions,
    };
    if let Some(leaking) = prove(exercise, &own, &suite_of(&findings)?).await? {
        findings.leaking = leaking;
        let stored = postcard::to_stdvec(&findings).unwrap_or_default();
        builder.cache().put(&key, &stored);
    }
    suite_of(&findings)
}

/// Asks the compiler what the public batches can do without.
async fn trimming(
    exercise: Exercise<'_>,
    entries: &[RustEntry],
    listings: &[Listing],
    own: &OwnCrate,
) -> Result<Trimming, Fault> {
    // Returns `None` if some public batch does not compile like this.
    let unused_with = async |trimming: &Trimming| {
        let suite = assemble(exercise.problem(), entries, listings, trimming)?;
        let mixed = MixedCode::in_suite(&suite);
        if mixed.is_empty() {
            return Ok::<_, Fault>(Some(BTreeSet::new()));
        }
        let built = building::batches(
            exercise,
            own,
            &suite,
            Scope::Examples,
            HELPER_LIMITS.compile_time,
        )
        .await?;
        let (mut unused, mut used) = (BTreeSet::new(), BTreeSet::new());
        for code in mixed {
            let Some(BuiltBatch::Tests(program, _)) = &built[code.batch] else {
                continue;
            };
            if program.first_refusal.is_some() {
                return Ok(None);
            }
            let here: BTreeSet<_> = program
                .unused
                .iter()
                .filter_map(|it| code.helper_at(it))
                .collect();
            used.extend(code.ids().iter().filter(|it| !here.contains(*it)).copied());
            unused.extend(here);
        }
        Ok(Some(&unused - &used))
    };
    for keeps_macro_calls in [false, true] {
        let loose = Trimming {
            keeps_macro_calls,
            ..Trimming::default()
        };
        if let Some(unused) = unused_with(&loose).await? {
            let tight = Trimming {
                unused,
                keeps_macro_calls,
            };
            let is_enough = !tight.unused.is_empty() && unused_with(&tight).await?.is_some();
            return Ok(if is_enough { tight } else { loose });
        }
    }
    // Proving the suite then shows the compiler's errors.
    Ok(Trimming::default())
}
