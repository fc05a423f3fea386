//! A problem with its own code compiled and its tests made.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::blob::Blob;
use super::execute::HELPER_LIMITS;
use super::suite::Case;
use super::verdict::Failure;
use super::{Engine, Fault};
use crate::build::{self, CompileError, Executable, ForeignProgram, Role};
use crate::problem::{Helper, Limits, Problem, ProblemError, Protocol, Reference, Verdict};
use crate::submission::Source;
use crate::value::{Type, Value, wire};

pub enum ReadyHelper {
    Rust(Executable),
    Foreign {
        program: ForeignProgram,
        protocol: Protocol,
        args: Vec<String>,
    },
}

pub struct Prepared {
    pub problem: Arc<Problem>,
    pub cases: Vec<Case>,
    /// A hash of everything that the tests depend on.
    pub fingerprint: blake3::Hash,
    pub(super) checker: Option<ReadyHelper>,
    pub(super) interactor: Option<ReadyHelper>,
    /// Built when first needed: with the tests in the cache, most runs need neither.
    reference: OnceCell<Executable>,
    explainer: OnceCell<Executable>,
}

fn does_not_compile(problem: &Problem, what: &str, error: &CompileError) -> ProblemError {
    ProblemError::plain(format!(
        "{}: the {what} does not compile\n\n{}",
        problem.file.name, error.0
    ))
}

impl Prepared {
    /// A fault of the problem's own code on an input, whose details may come from a hidden test.
    pub(super) fn broken(&self, what: &str, details: &str, is_public: bool) -> Fault {
        ProblemError::plain(format!("{}: {what}", self.problem.file.name))
            .and(details, !is_public)
            .into()
    }
}

impl Engine {
    pub async fn prepare(&self, problem: Arc<Problem>) -> Result<Prepared, Fault> {
        let mut prepared = self.prepare_without_tests(problem).await?;
        prepared.cases = self.suite(&prepared).await?;
        Ok(prepared)
    }

    /// Enough to run inputs of one's own.
    pub async fn prepare_without_tests(&self, problem: Arc<Problem>) -> Result<Prepared, Fault> {
        let (checker, interactor) = tokio::try_join!(
            self.helper(&problem, problem.checker.as_ref(), Role::checker, "checker"),
            self.helper(
                &problem,
                problem.interactor.as_ref(),
                Role::interactor,
                "interactor"
            ),
        )?;
        let (reference, explainer) = Default::default();
        Ok(Prepared {
            fingerprint: problem.fingerprint()?,
            problem,
            cases: Vec::new(),
            checker,
            interactor,
            reference,
            explainer,
        })
    }

    async fn helper(
        &self,
        problem: &Problem,
        helper: Option<&Helper>,
        role: fn(&crate::problem::Interface) -> Role,
        what: &str,
    ) -> Result<Option<ReadyHelper>, Fault> {
        Ok(Some(match helper {
            None => return Ok(None),
            Some(Helper::Rust(source)) => ReadyHelper::Rust(
                self.own_code(problem, source, &role(&problem.interface), what)
                    .await?,
            ),
            Some(
                foreign @ Helper::Foreign {
                    protocol,
                    files,
                    args,
                },
            ) => {
                let _slot = self.slots.acquire().await;
                let built = self.builder.build_foreign(files, foreign.hash()).await?;
                let program = built.map_err(|error| does_not_compile(problem, what, &error))?;
                ReadyHelper::Foreign {
                    program,
                    protocol: *protocol,
                    args: args.clone(),
                }
            }
        }))
    }

    pub(super) async fn own_code(
        &self,
        problem: &Problem,
        source: &Source,
        role: &Role,
        what: &str,
    ) -> Result<Executable, Fault> {
        let _slot = self.slots.acquire().await;
        let built = self
            .builder
            .build(source, role, &problem.build, HELPER_LIMITS.compile_time)
            .await?;
        Ok(built.map_err(|error| does_not_compile(problem, what, &error))?)
    }

    /// The compiled reference, unless it is built in or there is none.
    pub(super) async fn reference<'a>(
        &self,
        prepared: &'a Prepared,
    ) -> Result<Option<&'a Executable>, Fault> {
        let problem = &prepared.problem;
        let Some(Reference::Source(source)) = &problem.reference else {
            return Ok(None);
        };
        let role = Role::solution(&problem.interface);
        prepared
            .reference
            .get_or_try_init(|| self.own_code(problem, source, &role, "reference"))
            .await
            .map(Some)
    }

    /// The reference's answer in its stored form. An interactive problem's is empty.
    pub(super) async fn ask_reference(
        &self,
        prepared: &Prepared,
        input: &Blob,
        limits: &Limits,
    ) -> Result<Result<Blob, Failure>, Fault> {
        let problem = &prepared.problem;
        let failed = |reason: String| Failure {
            verdict: Verdict::RuntimeError,
            reason,
        };
        if problem.interactor.is_some() {
            return Ok(Ok(Blob::default()));
        }
        if let Some(Reference::Builtin(builtin)) = &problem.reference {
            let answer = problem
                .interface
                .load_input(None, &input.bytes()?)
                .and_then(|input| builtin.solve(&input));
            return Ok(answer
                .map(|answer| wire::encode_value(&Type::Bool, &answer).into())
                .map_err(failed));
        }
        Ok(match self.reference(prepared).await? {
            Some(reference) => self
                .execute(reference, input, limits)
                .await?
                .answer()
                .cloned()
                .map_err(Clone::clone),
            None => Err(failed("the problem has none".into())),
        })
    }

    /// Why the answer to `input` is what it is, if the reference can say.
    pub async fn explain(
        &self,
        prepared: &Prepared,
        input: &[Value],
    ) -> Result<Option<String>, Fault> {
        let problem = &prepared.problem;
        let role = Role::explainer(&problem.interface);
        let source = match (&problem.explainer, &problem.reference) {
            (Some(source), _) => source,
            (_, Some(Reference::Source(source)))
                if !problem.interface.is_design() && build::defines(source, &role) =>
            {
                source
            }
            (_, Some(Reference::Builtin(builtin))) => return Ok(builtin.explain(input)),
            _ => return Ok(None),
        };
        let explainer = prepared
            .explainer
            .get_or_try_init(|| self.own_code(problem, source, &role, "explanation"))
            .await?;
        let arguments = wire::encode_input(&problem.interface.params(), input).into();
        let execution = self.execute(explainer, &arguments, &HELPER_LIMITS).await?;
        let answer = execution
            .answer()
            .map_err(|failure| prepared.broken("the explanation failed", &failure.reason, true))?;
        Ok(match wire::decode_value(&Type::String, &answer.bytes()?) {
            Ok(Value::Str(text)) if !text.is_empty() => Some(text),
            _ => None,
        })
    }
}
