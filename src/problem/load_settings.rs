//! Checks a problem's limits, its build settings and its comparison.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::loader::{Loaded, Loader};
use super::settings::{BuildSettings, Dependency, Limits};
use super::spec::{self, At, Edition, WrittenTolerance};
use crate::base::Bytes;
use crate::compare::{Comparison, Tolerance};

const TIMES: RangeInclusive<Duration> = Duration::from_millis(10)..=Duration::from_secs(600);

pub fn limits(loader: &Loader, written: &spec::LimitsTable) -> Loaded<Limits> {
    let time = |value: &Option<At<toml::Value>>, default: u64| {
        let Some(value) = value else {
            return Ok(Duration::from_secs(default));
        };
        let parsed = value
            .as_str()
            .and_then(parse_duration)
            .filter(|time| TIMES.contains(time));
        parsed.ok_or_else(|| {
                loader.error(
                    value,
                    "this is not a time from 10ms to 600s; write it with its unit, as \"2s\" or \"500ms\"",
                )
            })
    };
    let size = |value: &Option<At<toml::Value>>, default: u64, least: Bytes, most: Bytes| {
        let Some(value) = value else {
            return Ok(Bytes::mib(default));
        };
        let parsed = value
            .as_str()
            .and_then(Bytes::parse)
            .filter(|size| (least..=most).contains(size));
        parsed.ok_or_else(|| {
                loader.error(
                    value,
                    &format!("this is not a size from {least} to {most}; write it with its unit, as \"64MiB\""),
                )
            })
    };
    Ok(Limits {
        time: time(&written.time, 1)?,
        memory: size(&written.memory, 256, Bytes::mib(4), Bytes::mib(64 << 10))?,
        output: size(&written.output, 64, Bytes(1), Bytes::mib(1024))?,
        compile_time: time(&written.compile_time, 30)?,
    })
}

pub fn build(loader: &Loader, written: &spec::Build) -> Loaded<BuildSettings> {
    let edition = written.edition.as_ref().map(|year| {
        let known = Edition::ALL
            .into_iter()
            .find(|edition| edition.year() == year.to_string().trim_matches('"'));
        known.ok_or_else(|| {
            loader.error(year, "unknown edition; use \"2018\", \"2021\" or \"2024\"")
        })
    });
    let crates = written.crates.iter().map(|(name, entry)| {
        let (version, features) = match &**entry {
            spec::Crate::Version(version) => (version, Vec::new()),
            spec::Crate::Detailed { version, features } => (version, features.clone()),
        };
        let version = version.trim_start_matches('=');
        if version.split('.').count() != 3
            || !version.split('.').all(|part| part.parse::<u32>().is_ok())
        {
            return Err(loader.error(
                entry,
                "the version is not exact; give all three numbers, as \"0.14.0\"",
            ));
        }
        if name.is_empty()
            || !name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        {
            return Err(loader.error(
                entry,
                "this is not a crate's name; use letters, digits, `-` and `_`",
            ));
        }
        Ok((
            name.clone(),
            Dependency {
                version: version.to_owned(),
                features,
            },
        ))
    });
    Ok(BuildSettings {
        edition: edition.transpose()?,
        optimize: written.optimize.unwrap_or(true),
        overflow_checks: written.overflow_checks.unwrap_or(true),
        crates: crates.collect::<Loaded<_>>()?,
    })
}

pub fn comparison(loader: &Loader, written: &spec::Compare) -> Loaded<Comparison> {
    let tolerance = written.tolerance.as_ref().map(|at| {
        let tolerance = match **at {
            WrittenTolerance::Both(bound) => Tolerance::both(bound),
            WrittenTolerance::Detailed(tolerance) => tolerance,
        };
        let is_sound = [tolerance.absolute, tolerance.relative]
            .iter()
            .all(|bound| bound.is_finite() && *bound >= 0.0);
        is_sound
            .then_some(tolerance)
            .ok_or_else(|| loader.error(at, "a tolerance is finite and not negative; try 1e-6"))
    });
    Ok(Comparison {
        mode: written.mode,
        order: written.order,
        tolerance: tolerance.transpose()?,
        ignore_case: written.ignore_case,
    })
}

/// Reads "2s", "1.5 s", "500ms" or "1m".
pub fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let seconds = match unit {
        "ms" => 0.001,
        "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * seconds).ok()
}
