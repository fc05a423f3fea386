//! Runs the compiler in the sandbox.

use std::ffi::OsString;
use std::fs;
use std::io::{Read, Seek};
use std::path::Path;
use std::time::Duration;

use super::diagnostics::Errors;
use super::project::{LIBRARY_CRATE, LIBRARY_FILE};
use super::toolchain::LINKER_CURE;
use super::{Builder, Built, CompileError, MAIN_FILE, Role, SOURCE_FOLDER, glue, muted, project};
use crate::base::cache::Key;
use crate::base::{Bytes, HostError, shorten, text};
use crate::problem::{BuildSettings, Edition};
use crate::sandbox::{
    Access, Cell, Command, Ending, MemoryFile, Outcome, Program, RunLimits, Stop, Stream,
};
use crate::submission::{Source, scan};

const COMPILER_MEMORY: Bytes = Bytes::mib(2048);
const COMPILER_FILE_SIZE: Bytes = Bytes::mib(256);
const MAX_DIAGNOSTICS: Bytes = Bytes::mib(8);
/// For code that is not a student's.
pub const GENEROUS_TIME: Duration = Duration::from_secs(300);

const HARNESS_LIBRARY: &str = "librjudge_harness.rlib";
const GLUE_FILE: &str = "__glue.rs";
const OUTPUT_FILE: &str = "solution";

pub fn tool_limits(time: Duration) -> RunLimits {
    RunLimits {
        cpu: time,
        idle: time + Duration::from_secs(10),
        memory: COMPILER_MEMORY,
        file_size: COMPILER_FILE_SIZE,
    }
}

pub fn write_file(
    folder: &Path,
    name: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> std::io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, contents)
}

enum Attempt {
    Compiled,
    Refused(Errors),
    /// It passed the limit that the text names.
    TooCostly(String),
}

impl Builder {
    pub(super) fn tool_cell(&self) -> Result<Cell, HostError> {
        Ok(Cell::open(
            self.sandbox,
            Access::Tool(self.toolchain.readable_paths()),
        )?)
    }

    pub(super) async fn compile(
        &self,
        source: &Source,
        role: &Role,
        settings: &BuildSettings,
        time: Duration,
    ) -> Built<Vec<u8>> {
        if let Some(refusal) = refuse_unreadable(source) {
            return Ok(Err(CompileError(refusal)));
        }
        let mut cell = self.tool_cell()?;
        let folder = cell.folder().to_owned();
        let mut glued = glue::glue(source, role, &format!("../{GLUE_FILE}"));
        if settings.mutes_prints {
            glued.main += muted::IMPORT;
        }
        let mut args: Vec<OsString> = vec![
            format!("-Copt-level={}", if settings.optimize { 3 } else { 0 }).into(),
            format!("-Coverflow-checks={}", settings.overflow_checks).into(),
        ];
        if settings.line_tables {
            args.extend(["-Cdebuginfo=line-tables-only", "-Cstrip=none"].map(OsString::from));
        }
        if role.signature().is_some() {
            write_file(&folder, HARNESS_LIBRARY, self.harness().await?)?;
            write_file(&folder, GLUE_FILE, &glued.glue)?;
            args.push(format!("--extern=rjudge_harness={HARNESS_LIBRARY}").into());
        }
        args.extend(self.install_crates(source, settings, &folder).await?);
        let sources = folder.join(SOURCE_FOLDER);
        source
            .modules
            .iter()
            .try_for_each(|(path, text)| write_file(&sources, path, text))?;

        let mut steps = Vec::new();
        if project::has_library(source) {
            let library = [
                &format!("{SOURCE_FOLDER}{LIBRARY_FILE}"),
                "--crate-type=rlib",
                "--crate-name",
                LIBRARY_CRATE,
            ];
            steps.push((
                &source.text,
                [self.common_args(&library), args.clone()].concat(),
            ));
            args.push(format!("--extern={LIBRARY_CRATE}=lib{LIBRARY_CRATE}.rlib").into());
        }
        let args = [
            self.linking_args(&format!("{SOURCE_FOLDER}{MAIN_FILE}")),
            args,
        ]
        .concat();
        // An unclosed bracket or quote would swallow the glue, so such a file is first shown to the compiler alone.
        steps.extend(
            scan::items(&source.text)
                .is_none()
                .then(|| (&source.text, args.clone())),
        );
        steps.push((&glued.main, args));
        for (text, args) in steps {
            write_file(&sources, MAIN_FILE, text)?;
            match self
                .in_some_edition(&mut cell, &args, settings.edition, time)
                .await?
            {
                Attempt::Compiled => {}
                Attempt::TooCostly(limit) => {
                    return Ok(Err(CompileError(format!(
                        "error: compiling {} passed the limit of {limit}",
                        source.name
                    ))));
                }
                Attempt::Refused(errors) => {
                    if !errors.blame_code() {
                        self.prove_toolchain().await?;
                    }
                    return Ok(Err(CompileError(errors.render(
                        source,
                        settings,
                        &glued.mismatch,
                    ))));
                }
            }
        }
        Ok(Ok(fs::read(folder.join(OUTPUT_FILE))?))
    }

    async fn in_some_edition(
        &self,
        cell: &mut Cell,
        args: &[OsString],
        edition: Option<Edition>,
        time: Duration,
    ) -> Result<Attempt, HostError> {
        let newer = self
            .rustc(cell, args, edition.unwrap_or(Edition::Rust2024), time)
            .await?;
        let (Attempt::Refused(errors), None) = (&newer, edition) else {
            return Ok(newer);
        };
        Ok(
            match self.rustc(cell, args, Edition::Rust2021, time).await? {
                // The edition with fewer errors is most likely the one that the author had in mind.
                Attempt::Refused(older)
                    if older.count() > errors.count() || older.mention("2024") =>
                {
                    newer
                }
                older => older,
            },
        )
    }

    fn linking_args(&self, main: &str) -> Vec<OsString> {
        // Merging strings and hashing the output only slow the link.
        let quickly = "-Clink-arg=-Wl,-O0,--build-id=none";
        self.common_args(&[
            main,
            "--crate-name=solution",
            "--crate-type=bin",
            "-o",
            OUTPUT_FILE,
            quickly,
        ])
    }

    /// A static binary that is not position-independent starts soonest, and needs no file in the sandbox.
    fn common_args(&self, target: &[&str]) -> Vec<OsString> {
        let mut linker = OsString::from("-Clinker=");
        linker.push(&self.toolchain.linker);
        let fixed = [
            "--cfg=ONLINE_JUDGE",
            "-Ctarget-feature=+crt-static",
            "-Crelocation-model=static",
            "-Cstrip=symbols",
            "-Cdebug-assertions=no",
            "-Ccodegen-units=1",
            // The glue leaves code unused, which must not trip a submission's own `#![deny(warnings)]`.
            "--force-warn=dead_code",
            "--force-warn=unused_imports",
            "-Awarnings",
        ];
        target
            .iter()
            .chain(&fixed)
            .map(OsString::from)
            .chain([linker])
            .collect()
    }

    async fn rustc(
        &self,
        cell: &mut Cell,
        args: &[OsString],
        edition: Edition,
        time: Duration,
    ) -> Result<Attempt, HostError> {
        let mut diagnostics = MemoryFile::empty()?;
        let rustc = self.toolchain.program("rustc");
        let command = Command {
            args: [
                args,
                &[
                    "--error-format=json".into(),
                    format!("--edition={}", edition.year()).into(),
                ],
            ]
            .concat(),
            env: self.toolchain.environment(cell.folder()),
            streams: vec![Stream::Null, Stream::Log, Stream::shared(&diagnostics)?],
            ..Command::new(Program::Path(&rustc), tool_limits(time))
        };
        let outcome = cell.run(command).await?;
        let mut stderr = Vec::new();
        diagnostics.rewind()?;
        diagnostics
            .take(MAX_DIAGNOSTICS.0)
            .read_to_end(&mut stderr)?;
        interpret(&outcome, &String::from_utf8_lossy(&stderr), time)
    }

    async fn harness(&self) -> Result<&[u8], HostError> {
        let key = Key::new("harness", &[self.toolchain.id.as_bytes()]);
        let build = || async {
            if let Some(library) = self.cache.get(&key) {
                return Ok(library);
            }
            let mut cell = self.tool_cell()?;
            write_file(
                cell.folder(),
                "rjudge_harness.rs",
                include_str!("harness.rs").to_owned() + &muted::macros(),
            )?;
            let args = [
                "rjudge_harness.rs",
                "--crate-type=rlib",
                "-Copt-level=2",
                "-Cembed-bitcode=no",
                "-Crelocation-model=static",
            ];
            let attempt = self
                .rustc(
                    &mut cell,
                    &args.map(OsString::from),
                    Edition::Rust2024,
                    GENEROUS_TIME,
                )
                .await?;
            self.must_compile(attempt, "the judge's harness", "try `rustup update`")?;
            let library = fs::read(cell.folder().join(HARNESS_LIBRARY))?;
            self.cache.put(&key, &library);
            Ok::<Vec<u8>, HostError>(library)
        };
        self.harness.get_or_try_init(build).await.map(Vec::as_slice)
    }

    /// Compiles and links an empty program, past the cache.
    pub async fn prove_toolchain(&self) -> Result<(), HostError> {
        let mut cell = self.tool_cell()?;
        write_file(cell.folder(), MAIN_FILE, "fn main() {}")?;
        let attempt = self
            .rustc(
                &mut cell,
                &self.linking_args(MAIN_FILE),
                Edition::Rust2024,
                GENEROUS_TIME,
            )
            .await?;
        self.must_compile(
            attempt,
            "even an empty program with its linker",
            LINKER_CURE,
        )
    }

    fn must_compile(&self, attempt: Attempt, what: &str, cure: &str) -> Result<(), HostError> {
        let why = match attempt {
            Attempt::Compiled => return Ok(()),
            Attempt::Refused(errors) => errors.summary(),
            Attempt::TooCostly(limit) => format!("it passed the limit of {limit}"),
        };
        Err(HostError(format!(
            "{} cannot build {what}; {cure}\n{why}",
            self.toolchain.version
        )))
    }
}

fn refuse_unreadable(source: &Source) -> Option<String> {
    let files = std::iter::once(None)
        .chain((0..source.modules.len()).map(Some))
        .map(|file| project::file_of(source, file));
    let mut garbled = files.filter(|(_, text)| {
        source.is_lossy
            && text.contains(char::REPLACEMENT_CHARACTER)
            && scan::has_garbled_code(text)
    });
    if source.text.len() as u64 > 4 * project::MAX_SOURCE.0 {
        return Some(format!(
            "error: {}: {}",
            source.name,
            text::too_large(project::MAX_SOURCE)
        ));
    }
    garbled.next().map(|(name, text)| {
        format!(
            "error: {name}: {}",
            text::NotUnicode {
                text: text.to_owned()
            }
        )
    })
}

fn interpret(outcome: &Outcome, stderr: &str, time: Duration) -> Result<Attempt, HostError> {
    let errors = Errors::parse(stderr);
    let says = |words: &str| !errors.blame_code() && stderr.contains(words);
    Ok(match outcome.ending {
        Ending::Exited(0) => Attempt::Compiled,
        Ending::Stopped(Stop::Cpu | Stop::Idle) => Attempt::TooCostly(format!("{time:?}")),
        Ending::Stopped(Stop::Memory { .. }) => {
            Attempt::TooCostly(format!("{COMPILER_MEMORY} of memory"))
        }
        _ if says("memory allocation of") || says("out of memory") => {
            Attempt::TooCostly(format!("{COMPILER_MEMORY} of memory"))
        }
        Ending::Signalled(libc::SIGXFSZ) => {
            Attempt::TooCostly(format!("{COMPILER_FILE_SIZE} for a file"))
        }
        _ if says("overflowed its stack") || says("RUST_MIN_STACK") => {
            Attempt::TooCostly("the compiler's stack; nest less deeply".into())
        }
        _ if says("No space left") || says("quota exceeded") || says("Bus error") => {
            return Err(HostError(
                "the disk is full; free some space in TMPDIR".into(),
            ));
        }
        _ if says("Too many open files")
            || says("temporarily unavailable")
            || says("SIGKILL")
            || says("signal 9") =>
        {
            return Err(HostError(format!(
                "the compiler ran short of descriptors, processes or memory; check `ulimit -a`\n{}",
                errors.summary()
            )));
        }
        Ending::Exited(_) if errors.count() > 0 => Attempt::Refused(errors),
        ending => {
            return Err(HostError(format!(
                "the compiler failed ({ending:?}); run `rjudge doctor`\n{}",
                shorten(stderr.trim(), 1000)
            )));
        }
    })
}
