//! Runs a `#[test]` that is not one of the problem's, as if it stood at the end of a public file.

use rjudge_problem::variation::COUNTEREXAMPLE;
use rjudge_problem::{Check, Fault, RustEntry};

use super::{outcome, running};
use crate::build::{self, OwnCrate};
use crate::exercise::context::Exercise;
use crate::exercise::detail::Detail;
use crate::exercise::rust_suite::RustTest;
use crate::exercise::trial::Trial;
use crate::exercise::variation::Host;

/// `code` must define a test with the name [`COUNTEREXAMPLE`].
pub async fn run_new_test(
    exercise: Exercise<'_>,
    host: &Host,
    own: &OwnCrate,
    code: &str,
) -> Result<(Trial, Detail), Fault> {
    let source = host.with(code);
    let program = {
        let _slot = exercise.tools.runner.slot().await;
        let recipe = host.recipe(exercise, own, &source);
        Box::pin(build::build_tests(&exercise.tools.builder, recipe, &[])).await?
    };
    let entry = RustEntry {
        is_public: true,
        group: None,
        check: Check::Tests {
            source,
            placement: host.placement.clone(),
            selection: Default::default(),
        },
        ..host.entry.clone()
    };
    let test = RustTest::named(COUNTEREXAMPLE);
    let trial = Box::pin(running::run_test(exercise, &program, None, &test, &entry)).await?;
    let detail = Detail {
        source: host.source.name.clone(),
        ..outcome::detail(exercise.problem(), &test, &entry, &trial)?
    };
    Ok((trial, detail))
}
