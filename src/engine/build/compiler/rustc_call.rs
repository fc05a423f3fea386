//! Runs the compiler once in the sandbox, and says what came of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{Read, Seek};
use std::path::Path;
use std::time::Duration;

use rjudge_base::{Bytes, HostError, shorten};
use rjudge_problem::Edition;
use rjudge_sandbox::{Cell, Command, Ending, MemoryFile, Outcome, Program, Stop, Stream};

use super::incremental::Session;
use super::platform::{PLATFORM, STATIC_FLAG};
use super::probe::Probe;
use super::unit::{Product, Unit, Variant};
use super::{crates, package};
use crate::build::builder::{
    Builder, COMPILER_FILE_SIZE, COMPILER_MEMORY, tool_limits, write_file,
};
use crate::build::diagnostics::messages::Diagnostics;
use crate::build::program::executable::Link;

const MAX_DIAGNOSTICS: Bytes = Bytes::mib(64);
const INDIRECT_FOLDER: &str = "__indirect";
const OUTPUT_FILE: &str = "__output";

pub struct Compiled {
    /// What the compiler or a probe made. A program's bytes must go through `rustc::load` to run.
    pub bytes: Vec<u8>,
    /// The object files of [`Stage::Object`], which leaves `bytes` empty.
    pub objects: Vec<Vec<u8>>,
    pub diagnostics: Diagnostics,
    /// The diagnostics as the compiler wrote them, for the cache.
    pub stderr: String,
    pub edition: Edition,
    /// Whether the allowed crates were there, so that whatever links this needs them too.
    pub uses_crates: bool,
    pub link: Link,
}

pub enum Refusal {
    Errors(Diagnostics),
    TooCostly(Cost),
}

/// A limit that the compiler passed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Cost {
    #[error("{0:?}")]
    Time(Duration),
    #[error("{COMPILER_MEMORY} of memory")]
    Memory,
    #[error("{COMPILER_FILE_SIZE} for a file")]
    FileSize,
    #[error("the compiler's stack; nest less deeply")]
    Stack,
    #[error("{MAX_DIAGNOSTICS} of warnings")]
    Warnings,
    #[error("about 200 bytes for the path of a function; use shorter names")]
    PathLength,
}

pub type Attempt = Result<Compiled, Refusal>;

/// The last step that the compiler runs on a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It stops before the link, with object files.
    Object,
    Finished,
}

/// A folder that holds a unit's files, and the arguments that compile them.
pub struct Call<'a> {
    builder: &'a Builder,
    unit: &'a Unit<'a>,
    stage: Stage,
    makes_several_objects: bool,
    cell: Cell,
    args: Vec<OsString>,
    /// The variables of Cargo's, if the unit may read one.
    variables: Vec<(String, String)>,
}

impl<'a> Call<'a> {
    pub async fn prepare(
        builder: &'a Builder,
        unit: &'a Unit<'a>,
        stage: Stage,
        session: Option<&Session>,
    ) -> Result<Self, HostError> {
        let cell = match session {
            Some(session) => builder.tool_cell_in(session.folder())?,
            None => builder.tool_cell()?,
        };
        let makes_several_objects = session.is_some() && stage == Stage::Object;
        let folder = cell.folder().to_owned();
        let mut args = arguments(builder, unit);
        match session {
            Some(session) => args.extend(session.flags().map(OsString::from)),
            None => args.push("-Ccodegen-units=1".into()),
        }
        args.extend(
            match stage {
                Stage::Object if makes_several_objects => {
                    ["--emit=obj", "--out-dir", OUTPUT_FILE].as_slice()
                }
                // The compiler cannot copy an object file to its final name, as the sandbox lacks `fchmod`.
                Stage::Object => &["--emit=obj=-", "-o", OUTPUT_FILE],
                Stage::Finished => &["-o", OUTPUT_FILE],
            }
            .iter()
            .map(OsString::from),
        );
        for (path, text) in &unit.files {
            write_file(&folder, path, text)?;
        }
        for library in &unit.libraries {
            let file = format!("lib{}.rlib", library.name);
            write_file(&folder, &file, &*library.bytes)?;
            args.push(format!("--extern={}={file}", library.name).into());
        }
        for library in &unit.indirect_libraries {
            write_file(
                &folder.join(INDIRECT_FOLDER),
                format!("lib{}.rlib", library.name),
                &*library.bytes,
            )?;
        }
        // The compiler looks for a library's own dependencies on its search path alone.
        args.extend([".", INDIRECT_FOLDER].map(|path| format!("-Ldependency={path}").into()));
        args.extend(crates::install(builder, unit, &folder).await?);

        let mut variables = Vec::new();
        if crates::are_linked(unit) || unit.mentions(package::VARIABLE_PREFIX) {
            variables = package::variables(builder, unit.settings).await?;
            // Some macros look up the names of their crates in it.
            write_file(&folder, "Cargo.toml", unit.settings.manifest().to_string())?;
        }
        variables.extend(unit.variables.iter().cloned());
        let value_of = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| &it.1);
        // A crate with a `main` is compiled as a library too, so its product does not tell.
        if let (None, Some(name)) = (value_of(package::PROGRAM_NAME), value_of("CARGO_PKG_NAME"))
            && unit.mentions("fn main")
        {
            variables.push((package::PROGRAM_NAME.to_owned(), name.clone()));
        }
        Ok(Self {
            variables,
            builder,
            unit,
            stage,
            makes_several_objects,
            cell,
            args,
        })
    }

    pub async fn run(&mut self, edition: Edition) -> Result<Attempt, HostError> {
        let Self {
            builder,
            unit,
            stage,
            makes_several_objects,
            cell,
            args,
            variables,
        } = self;
        let mut messages = MemoryFile::empty()?;
        let mut object = MemoryFile::empty()?;
        let mut args = args.clone();
        let prints_output = (*stage == Stage::Object && !*makes_several_objects)
            || matches!(unit.probe, Some(Probe::Doctests | Probe::Expansion));
        let stdout = if prints_output {
            Stream::shared(&object)?
        } else {
            Stream::Log
        };
        args.push(format!("--edition={}", edition.year()).into());
        let mut rustc = builder.toolchain().program("rustc");
        let mut env: Vec<(&str, OsString)> = builder.toolchain().environment(cell.folder());
        env.extend(
            variables
                .iter()
                .map(|(name, value)| (name.as_str(), value.into())),
        );
        env.push(("CARGO_CRATE_NAME", (&unit.name).into()));
        // With one arena for all its threads, the compiler's allocator touches fewer pages.
        env.push(("MALLOC_CONF", "narenas:1".into()));
        let is_unstable = unit.is_unstable || unit.variant == Variant::Sanitized;
        env.extend(is_unstable.then(|| ("RUSTC_BOOTSTRAP", "1".into())));
        if let Some(probe) = &unit.probe {
            rustc = probe.program(builder.toolchain());
            args.extend(probe.prepare(cell.folder())?);
            env.extend(Probe::environment());
        }
        let command = Command {
            args,
            env,
            streams: vec![Stream::Null, stdout, Stream::shared(&messages)?],
            ..Command::new(Program::Path(&rustc), tool_limits(unit.time))
        };
        let outcome = cell.run(command).await?;
        let mut stderr = Vec::new();
        messages.rewind()?;
        messages.take(MAX_DIAGNOSTICS.0).read_to_end(&mut stderr)?;
        // A flood of warnings must not push out one that the judge reads.
        let reads_warnings = unit.probe.is_some() || unit.product == Product::Tests;
        if reads_warnings && stderr.len() as u64 == MAX_DIAGNOSTICS.0 {
            return Ok(Err(Refusal::TooCostly(Cost::Warnings)));
        }
        let stderr = String::from_utf8_lossy(&stderr);
        let diagnostics = Diagnostics::parse(&stderr);
        // The rustdoc of Rust 1.88 prints its errors as plain text, whatever format is asked for.
        if matches!(unit.probe, Some(Probe::Doctests))
            && outcome.ending == Ending::Exited(1)
            && stderr.starts_with("error")
            && stderr.contains(" --> ")
        {
            return Ok(Err(Refusal::Errors(diagnostics)));
        }
        if !outcome.succeeded() {
            return refusal(&outcome, &stderr, diagnostics, unit.time).map(Err);
        }
        let bytes = match &unit.probe {
            _ if prints_output => {
                let mut bytes = Vec::new();
                object.rewind()?;
                object.read_to_end(&mut bytes)?;
                Some(bytes)
            }
            Some(probe) => probe.output(cell.folder(), OUTPUT_FILE, &unit.name)?,
            None if *stage == Stage::Object => Some(Vec::new()),
            None => Some(fs::read(cell.folder().join(OUTPUT_FILE))?),
        };
        let Some(bytes) = bytes else {
            return Ok(Err(Refusal::TooCostly(Cost::PathLength)));
        };
        let (bytes, objects) = match stage {
            Stage::Object if *makes_several_objects => {
                (bytes, objects_in(&cell.folder().join(OUTPUT_FILE))?)
            }
            Stage::Object => (Vec::new(), vec![bytes]),
            Stage::Finished => (bytes, Vec::new()),
        };
        Ok(Ok(Compiled {
            bytes,
            objects,
            diagnostics,
            stderr: stderr.into_owned(),
            edition,
            uses_crates: crates::may_use_a_crate(unit),
            link: Link::Ordinary,
        }))
    }
}

fn objects_in(folder: &Path) -> std::io::Result<Vec<Vec<u8>>> {
    let mut objects = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() && entry.path().extension().is_some_and(|it| it == "o") {
            objects.insert(entry.file_name(), fs::read(entry.path())?);
        }
    }
    Ok(objects.into_values().collect())
}

fn arguments(builder: &Builder, unit: &Unit) -> Vec<OsString> {
    let settings = unit.settings;
    let product: &[&str] = match unit.product {
        Product::Program => &["--crate-type=bin", PLATFORM.link_flag],
        Product::Tests => &["--test", PLATFORM.link_flag],
        Product::Library => &["--crate-type=rlib", "-Cembed-bitcode=no"],
    };
    let fixed = [
        unit.root.as_str(),
        "--crate-name",
        &unit.name,
        "--error-format=json",
        "--cfg=ONLINE_JUDGE",
        if settings.debug_assertions {
            "-Cdebug-assertions=yes"
        } else {
            "-Cdebug-assertions=no"
        },
        if settings.optimize {
            "-Copt-level=3"
        } else {
            "-Copt-level=0"
        },
        if settings.overflow_checks {
            "-Coverflow-checks=yes"
        } else {
            "-Coverflow-checks=no"
        },
    ];
    // The sanitizer replaces functions of the C library, which must therefore be a shared one.
    let is_possible = |flag: &&&str| unit.variant != Variant::Sanitized || **flag != STATIC_FLAG;
    let mut linker = OsString::from("-Clinker=");
    linker.push(&builder.toolchain().linker);
    let args = fixed
        .iter()
        .chain(PLATFORM.rust_flags.iter().filter(is_possible))
        .chain(product)
        .map(OsString::from)
        .chain([linker]);
    let features = settings
        .features
        .iter()
        .map(|feature| format!("--cfg=feature=\"{feature}\"").into());
    args.chain(features)
        .chain(unit.variant.flags().iter().map(OsString::from))
        .chain(unit.flags.iter().map(OsString::from))
        .collect()
}

/// Why the compiler failed. What the host did to it is never the source's fault.
fn refusal(
    outcome: &Outcome,
    stderr: &str,
    diagnostics: Diagnostics,
    time: Duration,
) -> Result<Refusal, HostError> {
    let says = |signs: &[&str]| {
        !diagnostics.blame_code() && signs.iter().any(|sign| stderr.contains(sign))
    };
    let cost = match outcome.ending {
        Ending::Stopped(Stop::Starved) => {
            return Err(HostError(
                "the machine is too busy to compile; judge again, with fewer --jobs".into(),
            ));
        }
        Ending::Stopped(Stop::Cpu | Stop::Idle) => Cost::Time(time),
        Ending::Stopped(Stop::Memory { .. }) => Cost::Memory,
        _ if says(&["memory allocation of", "out of memory"]) => Cost::Memory,
        Ending::Signalled(libc::SIGXFSZ) => Cost::FileSize,
        _ if says(&["overflowed its stack", "RUST_MIN_STACK"]) => Cost::Stack,
        _ if says(&["No space left", "quota exceeded", "Bus error"]) => {
            return Err(HostError(
                "the disk is full; free some space in TMPDIR".into(),
            ));
        }
        _ if says(&[
            "Too many open files",
            "temporarily unavailable",
            "SIGKILL",
            "signal 9",
        ]) =>
        {
            return Err(HostError(format!(
                "the compiler ran short of descriptors, processes or memory; check `ulimit -a`\n{}",
                diagnostics.summary()
            )));
        }
        Ending::Exited(_) if !diagnostics.errors.is_empty() => {
            return Ok(Refusal::Errors(diagnostics));
        }
        ending => {
            let said = shorten(stderr.trim(), 1000);
            return Err(HostError(format!(
                "the compiler failed ({ending:?}); run `rjudge doctor`\n{said}"
            )));
        }
    };
    Ok(Refusal::TooCostly(cost))
}
