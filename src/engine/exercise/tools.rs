//! The compiler and the processors, as every exercise uses them.

use std::num::NonZeroUsize;

use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, Problem};
use rjudge_sandbox::Sandbox;

use super::solution::BuildRequest;
use crate::build::{self, Builder, Built, CompileError, Executable, Recipe, Role, StartError};
use crate::cache::Cache;
use crate::run::Runner;

pub struct Tools {
    pub builder: Builder,
    pub runner: Runner,
}

impl Tools {
    pub async fn new(
        sandbox: Option<Sandbox>,
        jobs: Option<NonZeroUsize>,
        cache: Cache,
    ) -> Result<Self, StartError> {
        let builder = Builder::new(sandbox, cache).await?;
        Ok(Self {
            runner: Runner::new(builder.sandbox(), sandbox.is_none(), jobs),
            builder,
        })
    }

    /// Builds a program once a processor is free.
    pub async fn build(&self, recipe: Recipe<'_>) -> Built<Executable> {
        let _slot = self.runner.slot().await;
        // A build's future is large, and many others hold one, so it goes on the heap.
        Box::pin(build::build_program(&self.builder, recipe)).await
    }

    /// Builds a part of the problem itself, which `what` names.
    pub async fn own_code(
        &self,
        problem: &Problem,
        source: &Source,
        role: &Role,
        what: &str,
    ) -> Result<Executable, Fault> {
        self.build(BuildRequest::of_own_code(source).recipe(problem, role))
            .await?
            .map_err(|error| does_not_compile(problem, what, &error))
    }
}

/// The compiler's errors quote the problem's code, so only instructors get them.
pub fn does_not_compile(problem: &Problem, what: &str, error: &CompileError) -> Fault {
    let first = error
        .complaints
        .iter()
        .find_map(|complaint| complaint.location.as_ref());
    let place = first.map(|at| format!(" at {at}")).unwrap_or_default();
    problem.fault(
        &format!("the {what} does not compile{place}"),
        &format!("\n{error}"),
        false,
    )
}
