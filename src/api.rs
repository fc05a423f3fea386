//! What the library promises to keep: load a problem, judge a source, read the report.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions};
use rjudge_engine::report::{Audience, Report};
use rjudge_engine::search::SearchOptions;
use rjudge_problem::submission::Source;
use rjudge_problem::{self, Fault};
use rjudge_sandbox::Sandbox;

use crate::bundled::BUNDLED;

/// Why there is no verdict. Neither kind says anything of the solution, or shows a hidden test.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The problem cannot be found or is invalid, or its reference fails.
    #[error("{0}")]
    Problem(String),
    /// The judge or its host failed.
    #[error("{0}")]
    Host(String),
}

fn public(fault: impl Into<Fault>) -> Error {
    match fault.into() {
        Fault::Problem(error) => Error::Problem(error.to_string()),
        Fault::Host(error) => Error::Host(error.0),
    }
}

/// A problem that has been read and checked.
#[derive(Clone)]
pub struct Problem(Arc<rjudge_problem::Problem>);

impl Problem {
    /// Opens a problem file, a folder that holds `problem.toml`, or a bundled problem by its id or
    /// alias.
    pub fn load(name: impl AsRef<Path>) -> Result<Self, Error> {
        BUNDLED
            .find(name.as_ref())
            .map(Arc::new)
            .map(Self)
            .map_err(public)
    }

    /// The folder's name for `problem.toml`, else the file's stem.
    pub fn id(&self) -> &str {
        self.0.id()
    }
}

/// Shows only the id, as the rest holds hidden tests.
impl std::fmt::Debug for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Problem").field(&self.id()).finish()
    }
}

/// How to judge. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, the first route that works on this host. macOS has no sandbox, so there
    /// [`Judge::new`] fails unless this is [`Sandbox::None`].
    pub sandbox: Option<Sandbox>,
    /// How many tests run at once; by default one for each processor.
    pub jobs: Option<NonZeroUsize>,
    /// Puts the data of failed hidden tests in reports.
    pub reveal_hidden: bool,
    /// Does not look for a counterexample after a failure.
    pub skip_search: bool,
}

/// Judges solutions. One judge can serve many problems, and many calls at once.
pub struct Judge {
    engine: Engine,
    options: Options,
}

impl Judge {
    /// Finds the toolchain and a working sandbox.
    pub async fn new(options: Options) -> Result<Self, Error> {
        Ok(Self {
            engine: Engine::new(options.sandbox, options.jobs)
                .await
                .map_err(|error| Error::Host(error.to_string()))?,
            options,
        })
    }

    /// Builds `source` and runs it on the tests of `problem`. Dropping the future ends whatever is
    /// running.
    pub async fn run(&self, problem: &Problem, source: &Source) -> Result<Report, Error> {
        let Options {
            reveal_hidden,
            skip_search,
            ..
        } = self.options;
        let search = SearchOptions {
            may_start_from_hidden: reveal_hidden,
            ..SearchOptions::default()
        };
        let options = JudgeOptions {
            search: (!skip_search).then_some(search),
            ..JudgeOptions::default()
        };
        let prepared = Prepared::new(problem.0.clone());
        let judgement = self
            .engine
            .judge(&prepared, source, options)
            .await
            .map_err(public)?;
        Ok(Report::new(
            &judgement,
            if reveal_hidden {
                Audience::Instructor
            } else {
                Audience::Student
            },
        ))
    }
}
