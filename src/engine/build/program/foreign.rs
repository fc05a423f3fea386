//! Checkers and interactors in C, C++, Python or Rust, as imported packages have them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rjudge_base::HostError;
use rjudge_problem::BuildSettings;
use rjudge_problem::submission::Source;
use rjudge_sandbox::{Access, Cell, Command, MemoryFile, Program, RunLimits, Sandbox};

use super::recipe::{Recipe, build_program};
use super::role::Role;
use crate::build::builder::{Builder, GENEROUS_TIME, tool_limits, write_file};
use crate::build::compiler::platform::PLATFORM;
use crate::build::compiler::toolchain::{c_compiler, on_path, paths_for, stamp};
use crate::build::compiler::unit::Variant;
use crate::build::diagnostics::compile_error::{Built, CompileError};
use crate::cache::Key;

const PROGRAM_FOLDER: &str = "program";
const CPP_ENDINGS: [&str; 5] = ["cpp", "cc", "cxx", "c++", "C"];

#[derive(Debug)]
pub enum ForeignProgram {
    Compiled(Arc<File>),
    Python {
        interpreter: PathBuf,
        main: PathBuf,
        files: Vec<(PathBuf, Vec<u8>)>,
    },
}

impl ForeignProgram {
    /// A fresh cell in which the program can run.
    pub fn cell(&self, sandbox: Sandbox) -> Result<Cell, HostError> {
        let Self::Python {
            interpreter, files, ..
        } = self
        else {
            return Cell::open(sandbox, Access::Tool(Vec::new()));
        };
        let cell = Cell::open(sandbox, Access::Tool(paths_for(interpreter)))?;
        files.iter().try_for_each(|(path, bytes)| {
            write_file(&cell.folder().join(PROGRAM_FOLDER), path, bytes)
        })?;
        Ok(cell)
    }

    pub fn command(&self, args: Vec<OsString>, limits: RunLimits) -> Command<'_> {
        match self {
            Self::Compiled(file) => Command {
                args,
                ..Command::new(Program::Open(file.as_fd()), limits)
            },
            Self::Python {
                interpreter, main, ..
            } => Command {
                args: [
                    vec![
                        "-Bs".into(),
                        "-Xutf8".into(),
                        Path::new(PROGRAM_FOLDER).join(main).into(),
                    ],
                    args,
                ]
                .concat(),
                ..Command::new(Program::Path(interpreter), limits)
            },
        }
    }
}

fn with_ending<'a>(files: &'a [(PathBuf, Vec<u8>)], endings: &[&str]) -> Vec<&'a Path> {
    let paths = files.iter().map(|(path, _)| path.as_path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|ending| endings.iter().any(|wanted| ending == *wanted))
        })
        .collect()
}

pub async fn build_foreign(
    builder: &Builder,
    files: &[(PathBuf, Vec<u8>)],
    contents: blake3::Hash,
) -> Built<ForeignProgram> {
    let cpp = with_ending(files, &CPP_ENDINGS);
    let c = with_ending(files, &["c"]);
    let python = with_ending(files, &["py"]);
    if !cpp.is_empty() || !c.is_empty() {
        return build_native(
            builder,
            files,
            &[&cpp[..], &c[..]].concat(),
            !cpp.is_empty(),
            contents,
        )
        .await;
    }
    if let ([only], []) = (&with_ending(files, &["rs"])[..], &python[..]) {
        let text = files
            .iter()
            .find(|(path, _)| path == only)
            .map_or(&[][..], |(_, text)| text);
        let source = Source::new(&only.to_string_lossy(), text);
        let settings = BuildSettings::default();
        let recipe = Recipe {
            source: &source,
            role: &Role::Program,
            settings: &settings,
            variant: Variant::Plain,
            time: GENEROUS_TIME,
            linked: None,
            program_name: None,
        };
        let built = build_program(builder, recipe).await?;
        return Ok(built.map(|executable| ForeignProgram::Compiled(executable.file)));
    }
    let is_main = |path: &&Path| {
        python.len() == 1 || path.ends_with("__main__.py") || path.ends_with("main.py")
    };
    let Some(main) = python.iter().copied().find(is_main) else {
        return Ok(Err(CompileError::plain(
            "it needs C or C++ files, one Rust or Python file, or several with a `__main__.py`",
        )));
    };
    // A version manager's shim is a script that needs the user's home folder.
    let is_binary = |path: &PathBuf| {
        let mut start = [0; 2];
        File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
            && &start != b"#!"
    };
    let interpreter = on_path("python3")
        .find(is_binary)
        .and_then(|path| path.canonicalize().ok());
    let interpreter = interpreter.ok_or_else(|| {
        HostError("this problem needs python3, which is not on PATH; install it".into())
    })?;
    Ok(Ok(ForeignProgram::Python {
        interpreter,
        main: main.to_owned(),
        files: files.to_vec(),
    }))
}

async fn build_native(
    builder: &Builder,
    files: &[(PathBuf, Vec<u8>)],
    sources: &[&Path],
    is_cpp: bool,
    contents: blake3::Hash,
) -> Built<ForeignProgram> {
    let compiler = if is_cpp {
        c_compiler(&["c++", "g++", "clang++"])
    } else {
        Some(builder.toolchain().linker.clone())
    };
    let compiler = compiler.ok_or_else(|| {
        HostError("this problem needs a C++ compiler, and none is on PATH; install g++".into())
    })?;
    let key = Key::new(
        "foreign",
        &[stamp(&compiler).as_bytes(), contents.as_bytes()],
    );
    if let Some(bytes) = builder.cache().get(&key) {
        return Ok(Ok(ForeignProgram::Compiled(
            MemoryFile::executable(&bytes)?.into(),
        )));
    }
    let mut cell = Cell::open(builder.sandbox(), Access::Tool(paths_for(&compiler)))?;
    files.iter().try_for_each(|(path, bytes)| {
        write_file(&cell.folder().join(PROGRAM_FOLDER), path, bytes)
    })?;
    let flags = [
        "-O2",
        "-w",
        "-Iprogram",
        "-o",
        "built",
        if is_cpp { "-std=gnu++20" } else { "-std=gnu17" },
    ];
    let sources = sources
        .iter()
        .map(|path| Path::new(PROGRAM_FOLDER).join(path).into());
    let args = flags
        .iter()
        .chain(PLATFORM.c_flags)
        .map(OsString::from)
        .chain(sources)
        .chain(["-lm".into()])
        .collect();
    let env = builder.toolchain().environment(cell.folder());
    let outcome = cell
        .run(Command {
            args,
            env,
            ..Command::new(Program::Path(&compiler), tool_limits(GENEROUS_TIME))
        })
        .await?;
    if !outcome.succeeded() {
        return Ok(Err(CompileError::plain(&outcome.log_text())));
    }
    let bytes = fs::read(cell.folder().join("built"))?;
    builder.cache().put(&key, &bytes);
    Ok(Ok(ForeignProgram::Compiled(
        MemoryFile::executable(&bytes)?.into(),
    )))
}
