//! Copies of problems and assignments that stand on their own: for students, or for Gradescope.

mod autograder;
mod bundle;
mod examples;
mod handout;
mod public_copy;
mod tables;

use std::sync::Arc;

use rjudge_engine::exercise::{self, Prepared};
use rjudge_engine::judge::Engine;
use rjudge_problem::{Fault, Problem};

use super::assignment::{ASSIGNMENT_FILE, LoadedAssignment};
use public_copy::public_copy;
use tables::{PROBLEMS, assignment_table};

pub use autograder::autograder;
pub use bundle::Bundle;
pub use handout::Handout;

/// Copies each problem's statement and examples to a folder named by its id.
pub async fn problems_for_students(
    engine: &Engine,
    problems: &[Arc<Problem>],
    folder: &str,
) -> Result<Bundle, Fault> {
    let mut bundle = Bundle::default();
    for problem in problems {
        let prepared = Prepared::new(problem.clone());
        let suite = exercise::kinds::rust_suite(engine.exercise(&prepared)).await?;
        let cases = exercise::cases(engine.exercise(&prepared)).await?;
        bundle.add_under(
            &format!("{folder}{}", problem.id()),
            public_copy(problem, cases, suite)?,
        );
    }
    Ok(bundle)
}

pub async fn assignment_for_students(
    engine: &Engine,
    loaded: &LoadedAssignment,
) -> Result<Bundle, Fault> {
    let problems: Vec<Arc<Problem>> = loaded
        .assignment
        .tasks
        .iter()
        .map(|task| task.problem.clone())
        .collect();
    let mut bundle = problems_for_students(engine, &problems, &format!("{PROBLEMS}/")).await?;
    let mut table = assignment_table(loaded)?;
    // Who has an extension is no other student's business.
    table.remove("extensions");
    table.remove("extra-time");
    bundle.add(ASSIGNMENT_FILE, table.to_string());
    Ok(bundle)
}
