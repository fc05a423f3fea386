//! The crates that a problem allows. They are fetched once, built once in the sandbox, and kept as
//! one cache entry.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::ffi::OsString;
use std::fs;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use cargo_metadata::{Artifact, Message};
use rjudge_base::HostError;
use rjudge_problem::{BuildSettings, Dependency, HELPER_FOLDER};
use rjudge_sandbox::{Cell, Command, MemoryFile, Outcome, Program, Stream};
use serde::{Deserialize, Serialize};

use super::platform::PLATFORM;
use super::unit::Unit;
use crate::build::builder::{Builder, tool_limits, write_file, write_script};
use crate::cache::KeptFolder;

const BUILD_TIME: Duration = Duration::from_secs(3600);
const LIBRARY_FOLDER: &str = "crates";
/// Cargo ignores the age of the files under `registry` in its home, so fetching them again does not
/// make it build them again.
const VENDOR_FOLDER: &str = "home/registry/vendor";
/// GNU ld makes its output executable with `chmod`, which the sandbox lacks, so no build script
/// could run. A copy of this script is executable from the start, and takes the output's bytes.
const LINKER_SCRIPT: &str = r#"#!/bin/sh
"$RJUDGE_LINKER" "$@" || exit
while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
[ $# -lt 2 ] || [ -x "$2" ] || { mv "$2" "$2.linked" && cp "$0" "$2" && cat "$2.linked" > "$2"; }
"#;

/// A cache entry starts with this, and then holds the contents of the files in their order.
#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// This maps each allowed package to the name that source uses for it, and to its file.
    externs: BTreeMap<String, (String, String)>,
    files: Vec<(String, usize)>,
}

/// Puts the allowed crates in `folder` if the unit uses any, and returns the compiler's arguments.
pub async fn install(
    builder: &Builder,
    unit: &Unit<'_>,
    folder: &Path,
) -> Result<Vec<OsString>, HostError> {
    let settings = unit.settings;
    if !are_linked(unit) {
        return Ok(Vec::new());
    }
    let key = builder.key(
        "crates",
        &[format!(
            "{:?}",
            (
                &settings.crates,
                &settings.dev_crates,
                settings.debug_assertions
            )
        )
        .as_bytes()],
    );
    let entry = builder
        .shared(key, Box::pin(build(builder, settings)))
        .await?;
    let (index, mut contents) =
        postcard::take_from_bytes::<Index>(&entry).map_err(std::io::Error::other)?;
    for (name, length) in &index.files {
        let (file, rest) = contents.split_at(*length);
        write_file(&folder.join(LIBRARY_FOLDER), name, file)?;
        contents = rest;
    }
    let externs = index
        .externs
        .iter()
        .filter(|(package, _)| unit.crates().any(|allowed| allowed == *package));
    let externs =
        externs.map(|(_, (name, file))| format!("--extern={name}={LIBRARY_FOLDER}/{file}"));
    Ok(externs
        .chain([format!("-Ldependency={LIBRARY_FOLDER}")])
        .map(OsString::from)
        .collect())
}

/// A solution that needs only `std` is judged without fetching anything. If this guess misses a
/// library that has another name than its package, the compiler says so and the build is repeated.
pub fn may_use_a_crate(unit: &Unit) -> bool {
    let is_named = |name: &String| unit.mentions(&name.replace('-', "_"));
    unit.needs_crates || unit.crates().any(is_named)
}

/// Whether the compiler gets the allowed crates for `unit`.
pub fn are_linked(unit: &Unit) -> bool {
    unit.crates().next().is_some() && may_use_a_crate(unit)
}

async fn build(builder: &Builder, settings: &BuildSettings) -> Result<Vec<u8>, HostError> {
    let wanted = Vec::from_iter(settings.all_crates().map(|it| format!("{it:?}")));
    // A failure there may come from the place, such as a file system that runs no programs.
    if let Some(kept) = earlier_build(builder, &wanted)
        && let Ok(entry) = build_in(builder, settings, builder.tool_cell_in(kept.path())?).await?
    {
        kept.keep(wanted);
        return Ok(entry);
    }
    let built = build_in(builder, settings, builder.tool_cell()?).await?;
    built.map_err(|outcome| {
        HostError(format!(
            "cannot build the problem's crates; choose versions that this toolchain builds\n{}",
            outcome.log_text()
        ))
    })
}

/// Returns the cache entry, or how Cargo failed.
async fn build_in(
    builder: &Builder,
    settings: &BuildSettings,
    mut cell: Cell,
) -> Result<Result<Vec<u8>, Outcome>, HostError> {
    let toolchain = builder.toolchain();
    let folder = cell.folder().to_owned();
    // A crate that is listed for tests too gets the features of both lines.
    let mut allowed: BTreeMap<&str, Dependency> = BTreeMap::new();
    for (name, wanted) in settings.all_crates() {
        let merged = allowed.entry(name).or_insert_with(|| Dependency {
            features: Vec::new(),
            ..wanted.clone()
        });
        merged.features.extend(wanted.features.iter().cloned());
        merged.has_default_features |= wanted.has_default_features;
        for (path, bytes) in wanted.files() {
            write_file(&folder, path, bytes)?;
        }
    }
    let dependencies = allowed
        .iter()
        .map(|(name, wanted)| format!("{name} = {}\n", wanted.as_toml()));
    let manifest = format!(
        "[package]\nname = \"allowed\"\nedition = \"2024\"\n\
         [workspace]\nexclude = [\"{HELPER_FOLDER}\"]\n[dependencies]\n{}",
        dependencies.collect::<String>()
    );
    write_file(&folder, "Cargo.toml", manifest)?;
    write_file(&folder, "src/lib.rs", "")?;
    fs::create_dir_all(folder.join(VENDOR_FOLDER))?;
    fetch(builder, &folder).await?;

    let mut messages = MemoryFile::empty()?;
    // Cargo reads settings from every folder above the current one. It starts in the root, because the
    // cache usually lies below the user's own settings, which the sandbox cannot read.
    let mut args = ["-c", r#"cd / && exec "$@""#, "sh"]
        .map(OsString::from)
        .to_vec();
    args.push(toolchain.program("cargo").into());
    let vendor = toml::Value::from(folder.join(VENDOR_FOLDER).display().to_string());
    args.extend(
        [
            "build",
            "--release",
            "--frozen",
            "--message-format=json-render-diagnostics",
            "--config=source.crates-io.replace-with='fetched'",
            &format!("--config=source.fetched.directory={vendor}"),
            "--manifest-path",
        ]
        .map(OsString::from),
    );
    args.push(folder.join("Cargo.toml").into());
    let linker = folder.join("linker/cc");
    write_script(&linker, LINKER_SCRIPT)?;
    let flags = format!("-Clinker={}\x1f{}", linker.display(), PLATFORM.crate_flags);
    // Cargo checks a crate's dependencies as strictly as the crate, however they are optimised.
    let checks = OsString::from(settings.debug_assertions.to_string());
    let mut env = toolchain.environment(&folder);
    env.extend([
        ("CARGO_HOME", folder.join("home").into()),
        ("CARGO_TARGET_DIR", folder.join(KeptFolder::WORK).into()),
        ("RUSTC", toolchain.program("rustc").into()),
        (
            "CARGO_ENCODED_RUSTFLAGS",
            flags.trim_end_matches('\x1f').into(),
        ),
        ("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", checks.clone()),
        ("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", checks),
        ("RJUDGE_LINKER", toolchain.linker.clone().into()),
    ]);
    let command = Command {
        args,
        env,
        streams: vec![Stream::Null, Stream::shared(&messages)?, Stream::Log],
        ..Command::new(Program::Path(Path::new("/bin/sh")), tool_limits(BUILD_TIME))
    };
    let outcome = cell.run(command).await?;
    if !outcome.succeeded() {
        return Ok(Err(outcome));
    }
    messages.rewind()?;
    let artifacts =
        Message::parse_stream(BufReader::new(messages)).filter_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
            _ => None,
        });
    Ok(Ok(pack(artifacts, &allowed, &folder)?))
}

/// The folder of the last build of crates, so that adding one builds only that one. A crate's build
/// script can change all that is there, so the work stays only if each of those crates is `wanted`.
fn earlier_build(builder: &Builder, wanted: &[String]) -> Option<KeptFolder> {
    let mut kept = KeptFolder::take(builder.cache(), builder.key("crates-build", &[]))?;
    if !kept.notes().iter().all(|it| wanted.contains(it)) {
        kept.start_again().ok()?;
    }
    Some(kept)
}

/// Downloading needs the network and the user's registry settings, but runs none of the crates'
/// code.
async fn fetch(builder: &Builder, folder: &Path) -> Result<(), HostError> {
    let failed = |why: &dyn std::fmt::Display| {
        HostError(format!(
            "cannot fetch the problem's crates; go online once, and check their versions\n{why}"
        ))
    };
    let output = tokio::process::Command::new(builder.toolchain().program("cargo"))
        .args([
            "vendor",
            "--quiet",
            "--respect-source-config",
            "--manifest-path",
        ])
        .arg(folder.join("Cargo.toml"))
        .arg(folder.join(VENDOR_FOLDER))
        .env("RUSTC", builder.toolchain().program("rustc"))
        .current_dir("/")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|error| failed(&error))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(failed(&String::from_utf8_lossy(&output.stderr).trim()))
    }
}

fn pack(
    artifacts: impl Iterator<Item = Artifact>,
    allowed: &BTreeMap<&str, Dependency>,
    folder: &Path,
) -> std::io::Result<Vec<u8>> {
    let mut index = Index::default();
    let mut contents = Vec::new();
    for artifact in artifacts {
        let is_it = |name: &str, wanted: &Dependency| match wanted.version() {
            Some(version) => artifact
                .package_id
                .repr
                .contains(&format!("#{name}@{version}")),
            None => wanted
                .files()
                .any(|(path, _)| folder.join(path) == artifact.manifest_path),
        };
        let package = allowed
            .iter()
            .find(|(name, wanted)| is_it(name, wanted))
            .map(|(name, _)| *name);
        for path in artifact
            .filenames
            .iter()
            .filter(|path| matches!(path.extension(), Some("rlib" | DLL_EXTENSION)))
        {
            // A build script could have put a link here, to a file that only the judge can read.
            if !fs::canonicalize(path)?.starts_with(folder) {
                continue;
            }
            let file = path.file_name().unwrap_or_default().to_owned();
            let name = artifact.target.name.replace('-', "_");
            // A crate that a macro also uses is built twice, and the optimised one is the
            // solution's.
            if let Some(package) = package
                && (artifact.profile.opt_level != "0" || !index.externs.contains_key(package))
            {
                index
                    .externs
                    .insert(package.to_owned(), (name, file.clone()));
            }
            let bytes = fs::read(path)?;
            index.files.push((file, bytes.len()));
            contents.extend(bytes);
        }
    }
    Ok([
        postcard::to_stdvec(&index).map_err(std::io::Error::other)?,
        contents,
    ]
    .concat())
}
