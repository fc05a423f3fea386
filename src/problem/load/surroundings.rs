//! Checks the files and the arguments that a problem gives its tests.

use std::sync::Arc;

use rjudge_base::Bytes;

use super::loader::{Loaded, Loader};
use crate::files::folder::stays_below;
use crate::files::owned_files::Purpose;
use crate::format::spec::{self, At, Spec};
use crate::model::settings::{DataFile, Surroundings};
use crate::submission::tidy_path;

const MAX_FIXTURES: usize = 1000;
/// Each test gets its own copy of its fixtures.
const MAX_FIXTURE_BYTES: Bytes = Bytes::mib(64);
const MAX_ARGUMENT_BYTES: Bytes = Bytes::kib(32);
const MAX_PROCESSES: u32 = 128;
const MAX_SCRATCH: Bytes = Bytes::mib(1024);

/// The files and arguments that every test gets.
pub fn shared(loader: &Loader, spec: &Spec) -> Loaded<Arc<Surroundings>> {
    let scratch = spec
        .limits
        .as_ref()
        .and_then(|limits| limits.scratch.as_ref())
        .map(|written| {
            let size = written
                .as_str()
                .and_then(Bytes::parse)
                .filter(|size| (Bytes(1)..=MAX_SCRATCH).contains(size));
            let message = format!(
                "this is not a size up to {MAX_SCRATCH}; write it with its unit, as \"1MiB\""
            );
            size.ok_or_else(|| loader.error(written, &message))
        });
    let limits = spec.limits.as_ref();
    let processes = limits
        .and_then(|it| it.processes.as_ref())
        .filter(|it| ***it != 1);
    if let Some(written) = processes {
        if !(1..=MAX_PROCESSES).contains(&**written) {
            let message = format!("this is not a number from 1 to {MAX_PROCESSES}; correct it");
            return Err(loader.error(written, &message));
        }
        if spec.crate_table.is_none() {
            let message = "only a crate has programs that its tests can start; add a [crate] table";
            return Err(loader.error(written, message));
        }
    }
    let base = Surroundings {
        processes: processes.map(|it| **it),
        has_loopback: limits.is_some_and(|it| it.network == spec::Network::Loopback),
        scratch: scratch.transpose()?,
        ..Surroundings::default()
    };
    extended(loader, base, &spec.fixtures, spec.arguments.as_ref())
}

/// What the tests of one entry get. Its fixtures are added, and its arguments replace the
/// problem's.
pub fn of_entry(
    loader: &Loader,
    shared: &Arc<Surroundings>,
    test: &spec::Test,
) -> Loaded<Arc<Surroundings>> {
    if test.fixtures.is_empty() && test.arguments.is_none() {
        return Ok(shared.clone());
    }
    extended(
        loader,
        Surroundings::clone(shared),
        &test.fixtures,
        test.arguments.as_ref(),
    )
}

fn extended(
    loader: &Loader,
    mut surroundings: Surroundings,
    patterns: &[At<String>],
    arguments: Option<&At<Vec<String>>>,
) -> Loaded<Arc<Surroundings>> {
    if let Some(arguments) = arguments {
        let size: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
        if size as u64 > MAX_ARGUMENT_BYTES.0
            || arguments.iter().any(|argument| argument.contains('\0'))
        {
            let message = format!(
                "arguments may have {MAX_ARGUMENT_BYTES} in all, and no zero byte; shorten them"
            );
            return Err(loader.error(arguments, &message));
        }
        surroundings.arguments.clone_from(arguments);
    }
    for pattern in patterns {
        add_fixtures(loader, pattern, &mut surroundings.fixtures)?;
    }
    Ok(Arc::new(surroundings))
}

fn add_fixtures(loader: &Loader, written: &At<String>, fixtures: &mut Vec<DataFile>) -> Loaded<()> {
    let pattern = loader.path(written);
    if !stays_below(pattern.as_ref()) {
        let message = "a test finds a fixture by this same path, so it must lie below the problem file's folder; move it";
        return Err(loader.error(written, message));
    }
    let mut paths = loader.folder.glob(&pattern).unwrap_or_default();
    if paths.is_empty() {
        paths = loader.files_below(&pattern);
    }
    if paths.is_empty() {
        return Err(loader.error(
            written,
            "no file matches this; a path starts at the problem file's folder",
        ));
    }
    let mut size: u64 = fixtures
        .iter()
        .map(|fixture| fixture.bytes.len() as u64)
        .sum();
    for path in paths.iter().map(|path| tidy_path(path)) {
        if fixtures.iter().any(|fixture| fixture.path == path) {
            continue;
        }
        if path.file_name() == std::path::Path::new(&loader.file.name).file_name() {
            return Err(loader.error(
                written,
                "this matches the problem file, which solutions must not read; narrow it",
            ));
        }
        loader.own(&path, Purpose::Judging);
        let bytes = loader.folder.read(&path, MAX_FIXTURE_BYTES);
        let bytes = bytes.map_err(|error| {
            loader.error(written, &format!("cannot read {}: {error}", path.display()))
        })?;
        size += bytes.len() as u64;
        fixtures.push(DataFile {
            path,
            bytes: bytes.into(),
        });
        if fixtures.len() > MAX_FIXTURES || size > MAX_FIXTURE_BYTES.0 {
            let message = format!(
                "a test may have {MAX_FIXTURES} fixtures, of {MAX_FIXTURE_BYTES} in all; name fewer"
            );
            return Err(loader.error(written, &message));
        }
    }
    Ok(())
}
