//! A problem together with what has been built from it.

use std::sync::Arc;

use rjudge_problem::{Codec, Fault, Helper, Problem, Protocol};
use tokio::sync::OnceCell;

use super::rust_suite::RustSuite;
use super::tools::{Tools, does_not_compile};
use super::variation::Variation;
use crate::build::{self, Executable, ForeignProgram, Role};
use crate::suite::Case;

/// A checker or an interactor that can run.
pub enum ReadyHelper {
    Rust(Executable),
    Foreign(ForeignHelper),
}

pub struct ForeignHelper {
    pub program: ForeignProgram,
    pub protocol: Protocol,
    pub args: Vec<String>,
}

/// What is built from a problem. Each part is made when it is first needed, and then kept: with
/// the tests in the cache, most runs never build the reference.
pub struct Prepared {
    problem: Arc<Problem>,
    checker: OnceCell<ReadyHelper>,
    interactor: OnceCell<ReadyHelper>,
    pub(super) reference: OnceCell<Executable>,
    pub(super) explainer: OnceCell<Executable>,
    pub(super) cases: OnceCell<Vec<Case>>,
    pub(super) on_generated: Option<Box<dyn Fn(usize, usize) + Send + Sync>>,
    pub(super) rust_suite: OnceCell<RustSuite>,
    pub(super) variation: OnceCell<Variation>,
}

impl Prepared {
    pub fn new(problem: Arc<Problem>) -> Self {
        Self {
            problem,
            checker: OnceCell::new(),
            interactor: OnceCell::new(),
            reference: OnceCell::new(),
            explainer: OnceCell::new(),
            cases: OnceCell::new(),
            on_generated: None,
            rust_suite: OnceCell::new(),
            variation: OnceCell::new(),
        }
    }

    /// Has `progress` told how many tests have been generated, out of how many.
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self {
            on_generated: Some(Box::new(progress)),
            ..self
        }
    }

    pub fn problem(&self) -> &Arc<Problem> {
        &self.problem
    }
}

/// A problem that is being worked on, and the tools for it.
#[derive(Clone, Copy)]
pub struct Exercise<'a> {
    pub tools: &'a Tools,
    pub prepared: &'a Prepared,
}

impl<'a> Exercise<'a> {
    pub fn problem(self) -> &'a Problem {
        &self.prepared.problem
    }

    /// Builds the checker and the interactor, so that one which cannot work is known early.
    pub async fn build_helpers(self) -> Result<(), Fault> {
        tokio::try_join!(self.checker(), self.interactor()).map(drop)
    }

    pub(super) async fn checker(self) -> Result<Option<&'a ReadyHelper>, Fault> {
        let Some(helper) = &self.problem().checker else {
            return Ok(None);
        };
        let build = || self.helper(helper, Role::checker, "checker");
        self.prepared.checker.get_or_try_init(build).await.map(Some)
    }

    pub(super) async fn interactor(self) -> Result<Option<&'a ReadyHelper>, Fault> {
        let Some(helper) = self.problem().kind.interactor() else {
            return Ok(None);
        };
        let build = || self.helper(helper, Role::interactor, "interactor");
        self.prepared
            .interactor
            .get_or_try_init(build)
            .await
            .map(Some)
    }

    async fn helper(
        self,
        helper: &Helper,
        role: fn(Codec) -> Role,
        what: &str,
    ) -> Result<ReadyHelper, Fault> {
        let problem = self.problem();
        match helper {
            Helper::Rust(source) => {
                let built = self
                    .tools
                    .own_code(problem, source, &role(problem.codec()), what)
                    .await?;
                Ok(ReadyHelper::Rust(built))
            }
            Helper::Foreign {
                protocol,
                files,
                args,
            } => {
                let _slot = self.tools.runner.slot().await;
                let built = Box::pin(build::build_foreign(
                    &self.tools.builder,
                    files,
                    helper.hash(),
                ))
                .await?;
                let program = built.map_err(|error| does_not_compile(problem, what, &error))?;
                Ok(ReadyHelper::Foreign(ForeignHelper {
                    program,
                    protocol: *protocol,
                    args: args.clone(),
                }))
            }
        }
    }
}
