//! Checks a problem's limits, its build settings and its comparison.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rjudge_base::Bytes;

use super::loader::{Loaded, Loader};
use crate::compare::{Comparison, Tolerance};
use crate::files::owned_files::Purpose;
use crate::format::spec::{self, At, Edition, WrittenTolerance};
use crate::model::settings::{BuildSettings, DataFile, Dependency, Limits, Origin};
use crate::submission::tidy_path;

const MAX_HELPER_CRATE_FILES: usize = 500;
const TIMES: RangeInclusive<Duration> = Duration::from_millis(10)..=Duration::from_secs(600);
const MEMORY_SIZES: RangeInclusive<Bytes> = Bytes::mib(4)..=Bytes::mib(64 * 1024);
const OUTPUT_SIZES: RangeInclusive<Bytes> = Bytes(1)..=Bytes::mib(1024);
const STACK_SIZES: RangeInclusive<Bytes> = Bytes::kib(64)..=Bytes::mib(4096);
/// The keys of `[package]` that Cargo gives to the code as variables.
pub const PACKAGE_KEYS: [&str; 6] = [
    "authors",
    "description",
    "homepage",
    "license",
    "repository",
    "version",
];
const DEFAULT: Limits = Limits {
    time: Duration::from_secs(1),
    memory: Bytes::mib(256),
    output: Bytes::mib(64),
    compile_time: Duration::from_secs(30),
    stack: None,
};

pub fn limits(loader: &Loader, written: &spec::LimitsTable) -> Loaded<Limits> {
    Ok(Limits {
        time: time(loader, &written.time)?.unwrap_or(DEFAULT.time),
        memory: size(loader, &written.memory, MEMORY_SIZES)?.unwrap_or(DEFAULT.memory),
        output: size(loader, &written.output, OUTPUT_SIZES)?.unwrap_or(DEFAULT.output),
        compile_time: time(loader, &written.compile_time)?.unwrap_or(DEFAULT.compile_time),
        stack: size(loader, &written.stack, STACK_SIZES)?,
    })
}

/// The `wider` limits of the problem, with a group's own in their place.
pub fn group_limits(loader: &Loader, written: &spec::GroupLimits, wider: Limits) -> Loaded<Limits> {
    Ok(Limits {
        time: time(loader, &written.time)?.unwrap_or(wider.time),
        memory: size(loader, &written.memory, MEMORY_SIZES)?.unwrap_or(wider.memory),
        ..wider
    })
}

fn time(loader: &Loader, written: &Option<At<toml::Value>>) -> Loaded<Option<Duration>> {
    let Some(written) = written else {
        return Ok(None);
    };
    match written.as_str().and_then(parse_duration) {
        Some(time) if TIMES.contains(&time) => Ok(Some(time)),
        _ => {
            let message = "this is not a time from 10ms to 600s; \
                           write it with its unit, as \"2s\" or \"500ms\"";
            Err(loader.error(written, message))
        }
    }
}

fn size(
    loader: &Loader,
    written: &Option<At<toml::Value>>,
    allowed: RangeInclusive<Bytes>,
) -> Loaded<Option<Bytes>> {
    let Some(written) = written else {
        return Ok(None);
    };
    match written.as_str().and_then(Bytes::parse) {
        Some(size) if allowed.contains(&size) => Ok(Some(size)),
        _ => {
            let message = format!(
                "this is not a size from {} to {}; write it with its unit, as \"64MiB\"",
                allowed.start(),
                allowed.end()
            );
            Err(loader.error(written, &message))
        }
    }
}

fn package(loader: &Loader, table: &spec::CrateTable, name: &str) -> Loaded<toml::Table> {
    let name = table.name.as_deref().map_or(name, String::as_str);
    let mut package = toml::toml! { name = name version = "0.1.0" };
    let Some(written) = &table.package else {
        return Ok(package);
    };
    if let Some(key) = written
        .keys()
        .find(|it| !PACKAGE_KEYS.contains(&it.as_str()))
    {
        let message = format!(
            "`{key}` has no effect here; use only {}",
            PACKAGE_KEYS.join(", ")
        );
        return Err(loader.error(written, &message));
    }
    package.extend((**written).clone());
    Ok(package)
}

/// `crate_name` is the name of the student's crate, in a crate problem.
pub fn build(
    loader: &Loader,
    spec: &spec::Spec,
    crate_name: Option<&str>,
) -> Loaded<BuildSettings> {
    let default = spec::Build::default();
    let written = spec.build.as_ref().unwrap_or(&default);
    let edition = written.edition.as_ref().map(|year| {
        let known = Edition::ALL
            .into_iter()
            .find(|edition| edition.year() == year.to_string().trim_matches('"'));
        known.ok_or_else(|| {
            loader.error(year, "unknown edition; use \"2018\", \"2021\" or \"2024\"")
        })
    });
    let crates = |listed: &BTreeMap<String, At<spec::Crate>>| {
        let loaded = listed
            .iter()
            .map(|(name, entry)| Ok((name.clone(), dependency(loader, name, entry)?)));
        loaded.collect::<Loaded<BTreeMap<String, Dependency>>>()
    };
    // A crate is built as `cargo test` builds it, unless the problem asks otherwise.
    let is_crate = spec.crate_table.is_some();
    let optimize = written.optimize.unwrap_or(!is_crate);
    let features = spec.crate_table.iter().flat_map(|table| &table.features);
    if let Some(feature) = features.clone().find(|feature| !is_plain_name(feature)) {
        return Err(loader.error(
            feature,
            "this is not a feature's name; use letters, digits, `-` and `_`",
        ));
    }
    let sanitize = written.sanitize.as_ref().filter(|it| ***it);
    if let Some(sanitize) = sanitize.filter(|_| spec.interactor.is_some()) {
        let message = "an interactive solution is not run under the sanitizer; remove this";
        return Err(loader.error(sanitize, message));
    }
    Ok(BuildSettings {
        sanitize: sanitize.is_some(),
        edition: edition.transpose()?,
        optimize,
        overflow_checks: written.overflow_checks.unwrap_or(true),
        debug_assertions: is_crate && !optimize,
        features: features.map(|feature| feature.to_string()).collect(),
        crates: crates(&written.crates)?,
        dev_crates: crates(&written.dev_crates)?,
        package: (spec.crate_table.as_ref().zip(crate_name))
            .map(|(table, name)| package(loader, table, name))
            .transpose()?,
    })
}

pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_')
}

fn dependency(loader: &Loader, name: &str, entry: &At<spec::Crate>) -> Loaded<Dependency> {
    if !is_plain_name(name) {
        return Err(loader.error(
            entry,
            "this is not a crate's name; use letters, digits, `-` and `_`",
        ));
    }
    let spec::Crate(table) = &**entry;
    let origin = match (&table.version, &table.path) {
        (Some(version), None) => {
            let version = version.trim_start_matches('=');
            let numbers = version.split(['-', '+']).next().unwrap_or(version);
            if numbers.split('.').count() != 3
                || !numbers.split('.').all(|part| part.parse::<u32>().is_ok())
            {
                return Err(loader.error(
                    entry,
                    "the version is not exact; give all three numbers, as \"0.14.0\"",
                ));
            }
            Origin::Registry(version.to_owned())
        }
        (None, Some(path)) => own_crate(loader, path)?,
        _ => {
            return Err(loader.error(
                entry,
                "a crate comes from one place; give either `version` or `path`",
            ));
        }
    };
    Ok(Dependency {
        origin,
        features: table.features.clone(),
        has_default_features: table.default_features.unwrap_or(true),
    })
}

/// Reads a helper crate: its manifest, its build script and its `src` folder.
fn own_crate(loader: &Loader, written: &At<String>) -> Loaded<Origin> {
    let folder = tidy_path(Path::new(&loader.path(written)));
    let mut paths = loader.files_below(&folder.join("src").to_string_lossy());
    paths.extend(
        [folder.join("build.rs")]
            .into_iter()
            .filter(|path| loader.folder.has_file(path)),
    );
    paths.push(folder.join("Cargo.toml"));
    let is_small = paths.len() <= MAX_HELPER_CRATE_FILES;
    let Some(name) = folder.file_name().filter(|_| is_small) else {
        let message = format!(
            "this is not a crate's folder of at most {MAX_HELPER_CRATE_FILES} files; name one"
        );
        return Err(loader.error(written, &message));
    };
    let file = |path: &PathBuf| {
        let bytes = loader.read(written, path, Purpose::Judging)?.into();
        Ok(DataFile {
            path: path.strip_prefix(&folder).unwrap_or(path).to_owned(),
            bytes,
        })
    };
    Ok(Origin::Folder {
        name: name.into(),
        files: paths.iter().map(file).collect::<Loaded<_>>()?,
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
