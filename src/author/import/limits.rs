//! A package's limits. Most packages state no time limit, and derive it from their submissions.

use std::sync::Arc;
use std::time::Duration;

use rjudge_base::Mistake;
use rjudge_engine::judge::{Engine, JudgeOptions};
use rjudge_problem::{Problem, Verdict};

use super::{Import, ImportError};

/// The time limit while submissions are being timed.
const TIMING_LIMIT: Duration = Duration::from_secs(20);
const GUESSED_LIMIT: Duration = Duration::from_secs(2);

impl Import<'_> {
    /// Sets every limit except the time limit. Returns the time limit that the package states, if
    /// any.
    pub(super) fn set_limits(&mut self) -> Result<Option<Duration>, Mistake> {
        let mut limits =
            toml::Table::from_iter([("time".into(), format!("{TIMING_LIMIT:?}").into())]);
        let stated = [
            ("memory", "memory", 2048.0, "MiB"),
            ("output", "output", 8.0, "MiB"),
            ("compile-time", "compilation_time", 60.0, "s"),
        ];
        for (ours, theirs, default, unit) in stated {
            let number = self
                .settings
                .number(&format!("limits.{theirs}"))?
                .unwrap_or(default);
            limits.insert(ours.into(), format!("{number}{unit}").into());
        }
        self.problem.insert("limits".into(), limits.into());
        // The package's verdicts were decided by a release build, in which integers wrap.
        self.problem.insert(
            "build".into(),
            toml::Table::from_iter([("overflow-checks".into(), false.into())]).into(),
        );

        let in_file = |file: &str, key: &str| {
            let text = self
                .package
                .has(file)
                .then(|| self.package.text(file).ok())??;
            let value = text
                .lines()
                .find_map(|line| line.trim().strip_prefix(key))?;
            value
                .trim_matches([' ', '=', '"', '\''])
                .parse::<f64>()
                .ok()
        };
        let seconds = self.settings.number("limits.time_limit")?;
        let seconds = seconds
            .or(in_file(".timelimit", ""))
            .or(in_file("domjudge-problem.ini", "timelimit"));
        let invalid = |_| "the time limit is not a number of seconds; correct it".to_owned();
        Ok(seconds
            .map(|seconds| Duration::try_from_secs_f64(seconds).map_err(invalid))
            .transpose()?)
    }

    pub(super) fn set_time_limit(&mut self, time: Duration) {
        self.problem["limits"]["time"] = format!("{}s", time.as_millis() as f64 / 1000.0).into();
    }

    /// Returns a multiple of the time of the slowest submission that must not time out, rounded up.
    pub(super) async fn derive_time_limit(
        &mut self,
        engine: &Engine,
        problem: Problem,
    ) -> Result<Duration, ImportError> {
        let (key, default) = if self.is_legacy {
            ("limits.time_multiplier", 5.0)
        } else {
            ("limits.time_multipliers.ac_to_time_limit", 2.0)
        };
        let factor = self.settings.number(key)?.unwrap_or(default);
        let step = self
            .settings
            .number("limits.time_resolution")?
            .unwrap_or(1.0);
        let prepared = engine.prepare(Arc::new(problem)).await?;
        let mut slowest = None;
        for known in &prepared.problem().solutions {
            if known.verdicts == [Verdict::Accepted]
                || !(self.is_legacy || known.verdicts.contains(&Verdict::TimeLimit))
            {
                let judgement = engine
                    .judge(&prepared, &known.source, JudgeOptions::default())
                    .await?;
                let finished = judgement
                    .tests
                    .iter()
                    .filter(|it| !matches!(it.verdict, Verdict::TimeLimit | Verdict::Skipped));
                slowest = finished.map(|test| test.cpu).max().max(slowest);
            }
        }
        let derived =
            slowest.map(|slowest| (slowest.as_secs_f64() * factor / step).ceil().max(1.0) * step);
        if let Some(Ok(limit)) = derived.map(Duration::try_from_secs_f64) {
            return Ok(limit);
        }
        self.warnings.push(format!(
            "the time limit is a guess of {GUESSED_LIMIT:?}, as there is no Rust submission to time"
        ));
        Ok(GUESSED_LIMIT)
    }
}
