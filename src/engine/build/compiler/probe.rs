//! A call of the compiler that only looks at the code.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::toolchain::Toolchain;
use crate::build::builder::write_file;

/// Clippy reads its settings from here, where no file of a submission can lie.
const SETTINGS_FOLDER: &str = "__clippy";
pub const CLIPPY_SETTINGS: &str = "clippy.toml";
const DUMP_FOLDER: &str = "__bodies";
/// The compiler dumps a function with a shorter path than this without fail.
const SAFE_NAME_BYTES: usize = 200;
/// This stands before each body's name in the output of [`Probe::Bodies`], at the start of a line.
pub const BODY_MARK: &str = "\n\0";

#[derive(Clone, Debug)]
pub enum Probe {
    /// Clippy runs with these settings and flags.
    Lints {
        settings: String,
        flags: Vec<String>,
    },
    /// The output has the name and the MIR of each function, closure and constant.
    Bodies,
    /// The code is only checked.
    Check,
    /// The output is rustdoc's list of the doctests, in JSON.
    Doctests,
    /// The output is the code with its macros expanded.
    Expansion,
}

impl Probe {
    pub(crate) fn program(&self, toolchain: &Toolchain) -> PathBuf {
        match self {
            Self::Lints { .. } => toolchain.program("clippy-driver"),
            Self::Bodies | Self::Check | Self::Expansion => toolchain.program("rustc"),
            Self::Doctests => toolchain.program("rustdoc"),
        }
    }

    pub(crate) fn environment() -> [(&'static str, OsString); 2] {
        [
            ("CLIPPY_CONF_DIR", SETTINGS_FOLDER.into()),
            ("RUSTC_BOOTSTRAP", "1".into()),
        ]
    }

    /// Makes `folder` ready for one run, and returns the arguments to add.
    pub(crate) fn prepare(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let mut args = vec![OsString::from("--emit=metadata")];
        match self {
            Self::Check => {}
            Self::Expansion => args = vec!["-Zunpretty=expanded".into()],
            Self::Doctests => {
                args = [
                    "-Zunstable-options",
                    "--output-format=doctest",
                    "--cap-lints=allow",
                ]
                .map(OsString::from)
                .into();
            }
            Self::Lints { settings, flags } => {
                write_file(&folder.join(SETTINGS_FOLDER), CLIPPY_SETTINGS, settings)?;
                args.extend(flags.iter().map(OsString::from));
            }
            Self::Bodies => {
                let dumps = folder.join(DUMP_FOLDER);
                // A run in another edition may have left its files.
                if dumps.exists() {
                    fs::remove_dir_all(&dumps)?;
                }
                fs::create_dir(dumps)?;
                let flags = [
                    "--cap-lints=allow",
                    "-Zunpretty=mir",
                    "-Zmir-opt-level=0",
                    "-Zdump-mir=built",
                    "-Zdump-mir-graphviz",
                    "-Zmir-include-spans=on",
                    "-Ztrim-diagnostic-paths=no",
                    &format!("-Zdump-mir-dir={DUMP_FOLDER}"),
                ];
                args.extend(flags.map(OsString::from));
            }
        }
        Ok(args)
    }

    /// What a run on the crate `name` has left in `folder`, besides its usual output `file`. Returns
    /// `None` if a function is missing because its path is too long for the name of a file.
    pub(crate) fn output(
        &self,
        folder: &Path,
        file: &str,
        name: &str,
    ) -> io::Result<Option<Vec<u8>>> {
        let Self::Bodies = self else {
            return Ok(Some(Vec::new()));
        };
        let mut output = String::new();
        for entry in fs::read_dir(folder.join(DUMP_FOLDER))? {
            let path = entry?.path();
            if path.extension().is_none_or(|extension| extension != "mir") {
                continue;
            }
            // Only the graph's label names a method in the way that a call of it does.
            let graph = fs::read_to_string(path.with_extension("dot"))?;
            let label = graph
                .lines()
                .find_map(|line| line.trim_start().strip_prefix("label=<fn "))
                .ok_or_else(|| io::Error::other("cannot read this rustc's MIR; update rjudge"))?;
            output += BODY_MARK;
            output += &html_escape::decode_html_entities(label);
            output += "\n";
            output += &fs::read_to_string(path)?;
        }
        let dumped: HashSet<&str> = function_names(&output).collect();
        let is_lost = |function: &str| {
            name.len() + function.len() > SAFE_NAME_BYTES && !dumped.contains(function)
        };
        let is_whole = !function_names(&fs::read_to_string(folder.join(file))?).any(is_lost);
        Ok(is_whole.then(|| output.into_bytes()))
    }
}

fn function_names(mir: &str) -> impl Iterator<Item = &str> {
    let headers = mir.lines().filter_map(|line| line.strip_prefix("fn "));
    headers.filter_map(|it| Some(it.split_once("(_1: ").or(it.split_once("() -> "))?.0))
}
