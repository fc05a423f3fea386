//! Keeps debug prints from costing a function its verdict.

use tokio::sync::OnceCell;

use super::assess::Trial;
use super::{Case, Engine, Fault, Prepared, Solution};
use crate::build::Executable;
use crate::problem::{BuildSettings, Verdict};

/// Less than this cannot have taken noticeable time to print.
const HEAVY_LOG_BYTES: usize = 8 << 10;

/// The solution built with its prints left out, once a test has needed that. `None` if it does not build so.
pub type Muted = OnceCell<Option<Executable>>;

impl Engine {
    /// A function that runs out of time while printing is run again without its prints.
    pub(super) async fn trial_apart_from_prints(
        &self,
        prepared: &Prepared,
        solution: &Solution,
        muted: &Muted,
        case: &Case,
    ) -> Result<Trial, Fault> {
        if let (Some(Some(muted)), false) = (muted.get(), case.is_public) {
            return self.trial(prepared, muted, case).await.map(blame_printing);
        }
        let first = self.trial(prepared, &solution.executable, case).await?;
        if !(solution.executable.has_harness && timed_out_printing(&first)) {
            return Ok(blame_printing(first));
        }
        let problem = &prepared.problem;
        let build = || async {
            let settings = BuildSettings {
                mutes_prints: true,
                ..problem.build.clone()
            };
            self.compile_with(problem, &solution.source, &settings)
                .await
                .map(Result::ok)
        };
        Ok(match muted.get_or_try_init(build).await? {
            Some(muted) => Trial {
                log: first.log,
                ..blame_printing(self.trial(prepared, muted, case).await?)
            },
            None => blame_printing(first),
        })
    }
}

fn timed_out_printing(trial: &Trial) -> bool {
    trial.verdict == Verdict::TimeLimit && trial.log.len() >= HEAVY_LOG_BYTES
}

fn blame_printing(mut trial: Trial) -> Trial {
    if timed_out_printing(&trial) {
        trial.reason += "; it also wrote a lot of debug output, which takes time";
    }
    trial
}
