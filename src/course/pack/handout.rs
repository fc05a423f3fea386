//! What a server gives a student who works on their own machine.

use std::path::PathBuf;

use rjudge_engine::exercise::{self, Exercise, kinds};
use rjudge_engine::report::statement;
use rjudge_problem::{Fault, Problem};

use super::bundle::Bundle;
use super::public_copy::public_copy;

pub struct Handout {
    /// The path in the project of the file in which the solution goes.
    pub main_file: String,
    pub project: Vec<(PathBuf, Vec<u8>)>,
    /// The problem with only its examples, if those can be judged without a secret.
    pub copy: Option<Bundle>,
}

/// An instructor who runs `pack` is told that it gives these away. A server must not decide that
/// for them, as a checker or an interactor often holds the solution.
fn needs_secrets(problem: &Problem) -> bool {
    let mut examples = problem.written.iter().filter(|test| test.is_public);
    problem.checker.is_some()
        || problem.kind.interactor().is_some()
        || examples.any(|test| test.hides_input)
}

impl Handout {
    /// `name` is how `rjudge run` will find the copy from inside the project.
    pub async fn of(exercise: Exercise<'_>, name: &str, language: &str) -> Result<Self, Fault> {
        let problem = exercise.problem();
        let suite = kinds::rust_suite(exercise).await?;
        let cases = exercise::cases(exercise).await?;
        let examples = exercise::answered_examples(problem, cases);
        let starter = kinds::starter(problem, suite, &examples);
        let readme = statement::markdown(problem, language);
        let copy = (problem.has_examples() && !needs_secrets(problem))
            .then(|| public_copy(problem, cases, suite));
        Ok(Self {
            main_file: starter.main_file.clone(),
            project: exercise::cargo_project(problem, name, readme, starter),
            copy: copy.transpose()?,
        })
    }
}
