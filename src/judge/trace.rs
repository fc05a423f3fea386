//! Traces a panic inside the standard library, such as an overflow in `sum`, back to the solution's own line.

use super::blob::Blob;
use super::verdict::IN_LIBRARY;
use super::{Case, Engine, Fault, Prepared};
use crate::build::lines;
use crate::problem::BuildSettings;
use crate::submission::Source;

impl Engine {
    /// Line tables slow a build, so only a solution that needs them is built with them, and run again.
    pub(super) async fn trace(
        &self,
        prepared: &Prepared,
        source: &Source,
        case: &Case,
        reason: &mut String,
    ) -> Result<(), Fault> {
        let problem = &prepared.problem;
        let panic = reason
            .strip_prefix(IN_LIBRARY)
            .and_then(|rest| rest.split_once("): "));
        let (Some((_, message)), None) = (panic, &problem.interactor) else {
            return Ok(());
        };
        let settings = BuildSettings {
            line_tables: true,
            ..problem.build.clone()
        };
        let Ok(traced) = self.compile_with(problem, source, &settings).await? else {
            return Ok(());
        };
        let execution = self
            .execute_many(&traced, std::slice::from_ref(&case.input), &problem.limits)
            .await?;
        let program = Blob::whole(traced.file.try_clone()?)?.bytes()?;
        if let Some(place) = lines::own_line(&program, &execution.backtrace) {
            *reason = format!(
                "it panicked in a library call at {}: {message}",
                traced.relabel(&place)
            );
        }
        Ok(())
    }
}
