//! A package's validators: the default one's flags, custom ones for output, and those for input.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use rjudge_base::{HostError, Mistake, shorten};
use rjudge_engine::build::tool_limits;
use rjudge_engine::judge::Engine;
use rjudge_problem::{Helper, Protocol};
use rjudge_sandbox::{Command, Ending, Stream};

use super::Import;
use super::package::split;

const SOURCE_ENDINGS: [&str; 8] = ["c", "C", "cc", "cpp", "cxx", "c++", "py", "rs"];
const SCRIPTS: [&str; 2] = ["build", "run"];
const VALIDATION_TIME: Duration = Duration::from_secs(60);
const ICPC_ACCEPTS: i32 = 42;

fn is_source(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending))
}

fn is_header(path: &str) -> bool {
    path.ends_with(".h") || path.ends_with(".hpp")
}

/// Detects a validator's protocol. Some packages have a copy of testlib that was changed to follow
/// the package format.
fn protocol_of(files: &[(PathBuf, Vec<u8>)]) -> Protocol {
    let mention = |words: &str| {
        files
            .iter()
            .any(|(_, text)| String::from_utf8_lossy(text).contains(words))
    };
    let uses_testlib = mention("\"testlib.h\"") || mention("<testlib.h>");
    if uses_testlib && !mention("OK_EXIT_CODE 42") {
        Protocol::Testlib
    } else {
        Protocol::Icpc
    }
}

/// Returns the `[compare]` table that does what the default validator does with these flags.
fn comparison(flags: &[String]) -> Result<toml::Table, Mistake> {
    let mut table = toml::Table::from_iter([("ignore-case".into(), true.into())]);
    let mut tolerance = toml::Table::new();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let bounds: &[&str] = match flag.as_str() {
            "case_sensitive" => {
                table.insert("ignore-case".into(), false.into());
                continue;
            }
            "space_change_sensitive" => {
                table.insert("mode".into(), "exact".into());
                continue;
            }
            "float_absolute_tolerance" => &["absolute"],
            "float_relative_tolerance" => &["relative"],
            "float_tolerance" => &["absolute", "relative"],
            _ => {
                return Err(format!(
                    "the default output validator has no flag `{flag}`; correct it or remove it"
                )
                .into());
            }
        };
        let bound = flags
            .next()
            .and_then(|it| it.parse::<f64>().ok())
            .filter(|it| it.is_finite() && *it >= 0.0);
        let bound = bound
            .ok_or_else(|| format!("`{flag}` has no number after it; add one, such as 1e-6"))?;
        tolerance.extend(bounds.iter().map(|kind| ((*kind).to_owned(), bound.into())));
        tolerance.insert("integers".into(), true.into());
    }
    table.extend((!tolerance.is_empty()).then(|| ("tolerance".to_owned(), tolerance.into())));
    Ok(table)
}

impl<'a> Import<'a> {
    /// Lists the programs in a folder. Each source file and each subfolder is one program.
    fn programs(&self, folder: &str) -> Vec<&'a str> {
        self.package
            .children(folder)
            .into_iter()
            .filter(|path| !is_header(path))
            .collect()
    }

    /// Returns a program's files, by their paths within it. A single file comes with the headers
    /// beside it. The list is empty if the language is not supported.
    fn files_of(&self, program: &str) -> Result<Vec<(PathBuf, Vec<u8>)>, Mistake> {
        let mut paths = self.package.under(program);
        let mut base = program;
        if !paths.iter().any(|path| is_source(path)) {
            return Ok(Vec::new());
        }
        if self.package.has(program) {
            base = split(program).0;
            paths.extend(
                self.package
                    .children(base)
                    .into_iter()
                    .filter(|it| is_header(it) && self.package.has(it)),
            );
        }
        paths.retain(|path| !SCRIPTS.contains(&&path[base.len() + 1..]));
        paths
            .iter()
            .map(|path| {
                Ok((
                    path[base.len() + 1..].into(),
                    self.package.text(path)?.into_bytes(),
                ))
            })
            .collect()
    }

    /// Sets how output is judged. Returns the extra keys for each case, which it needs if its flags
    /// differ from the usual ones.
    pub(super) fn judge_output(&mut self) -> Result<Vec<toml::Table>, Mistake> {
        let shared = self.settings.words("validator_flags").unwrap_or_default();
        let programs = self.output_validators();
        let name = programs.first().map_or("", |program| split(program).1);
        let flags: Vec<Vec<String>> = self
            .data
            .cases
            .iter()
            .map(|case| [shared.clone(), self.data.output_args(case, name)].concat())
            .collect();
        let mut counts: BTreeMap<&[String], usize> = BTreeMap::new();
        for own in &flags {
            *counts.entry(own).or_default() += 1;
        }
        let usual = counts
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .map(|(flags, _)| flags)
            .unwrap_or_default();
        let custom = self.custom_validator(&programs, usual)?;
        let extra = |own: &Vec<String>| {
            Ok(toml::Table::from_iter(match &custom {
                _ if own == usual => None,
                Some(_) => Some(("args".to_owned(), own.clone().into())),
                None => Some(("compare".to_owned(), comparison(own)?.into())),
            }))
        };
        let extras = flags.iter().map(extra).collect();
        let (key, table) = match custom {
            Some(interactor) if self.is_interactive => ("interactor", interactor),
            Some(checker) => (
                "compare",
                toml::Table::from_iter([("checker".into(), checker.into())]),
            ),
            None if self.is_interactive => {
                return Err("it is interactive, but has no output validator; add one".into());
            }
            None => ("compare", comparison(usual)?),
        };
        self.problem.insert(key.into(), table.into());
        extras
    }

    fn is_custom(&self) -> bool {
        self.validation.iter().any(|word| word == "custom")
    }

    fn output_validators(&self) -> Vec<&'a str> {
        match &self.programs("output_validator")[..] {
            _ if self.is_legacy && !self.is_custom() => Vec::new(),
            [] => self.programs("output_validators"),
            [only] if !self.package.has(only) => vec![*only],
            _ => vec!["output_validator"],
        }
    }

    fn custom_validator(
        &mut self,
        programs: &[&str],
        args: &[String],
    ) -> Result<Option<toml::Table>, Mistake> {
        let Some((program, others)) = programs.split_first() else {
            return if self.is_custom() {
                Err("`validation` is custom, but output_validators is empty".into())
            } else {
                Ok(None)
            };
        };
        self.warnings.extend(
            others
                .iter()
                .map(|other| format!("{other} is not run, as a problem here has one checker")),
        );
        let files = self.files_of(program)?;
        if files.is_empty() {
            return Err(format!(
                "{program} is not in C, C++, Python or Rust, so no answer could be judged; rewrite it"
            ).into());
        }
        let scripts = SCRIPTS.map(|name| format!("{program}/{name}"));
        for script in scripts.iter().filter(|it| self.package.has(it)) {
            self.warnings.push(format!(
                "{script} is not run; the validator is built and called in the usual way"
            ));
        }
        let folder = if self.is_interactive {
            "interactor"
        } else {
            "checker"
        };
        for (path, text) in &files {
            self.write(&format!("{folder}/{}", path.display()), text)?;
        }
        let mut entry = toml::Table::from_iter([("file".into(), folder.into())]);
        entry.extend(
            toml::Value::try_from(protocol_of(&files))
                .map(|protocol| ("protocol".to_owned(), protocol)),
        );
        entry.extend((!args.is_empty()).then(|| ("args".to_owned(), args.to_vec().into())));
        Ok(Some(entry))
    }

    /// Runs each input validator on every test. The validators are not kept, because rjudge uses
    /// constraints instead.
    pub(super) async fn validate_inputs(&mut self, engine: &Engine) -> Result<(), HostError> {
        let folders = ["input_validators", "input_format_validators"];
        for program in folders.map(|folder| self.programs(folder)).concat() {
            let note = match self.files_of(program) {
                Ok(files) if files.is_empty() => continue,
                Ok(files) => self.validate_with(engine, program, files).await?,
                Err(why) => Err(why),
            };
            match note {
                Ok(()) => self.left_out.push(format!(
                    "{program}, which was run now and accepts every test"
                )),
                Err(why) => self.warnings.push(why.to_string()),
            }
        }
        Ok(())
    }

    async fn validate_with(
        &self,
        engine: &Engine,
        name: &str,
        files: Vec<(PathBuf, Vec<u8>)>,
    ) -> Result<Result<(), Mistake>, HostError> {
        let protocol = protocol_of(&files);
        let hash = Helper::Foreign {
            protocol,
            files: files.clone(),
            args: Vec::new(),
        }
        .hash();
        let program =
            match rjudge_engine::build::build_foreign(engine.builder(), &files, hash).await? {
                Ok(program) => program,
                Err(error) => {
                    return Ok(Err(format!(
                        "{name} does not compile\n{}",
                        shorten(error.to_string().trim(), 500)
                    )
                    .into()));
                }
            };
        let accepted = Ending::Exited(if protocol == Protocol::Icpc {
            ICPC_ACCEPTS
        } else {
            0
        });
        let mut cell = program.cell(engine.sandbox())?;
        for case in &self.data.cases {
            let args = self
                .data
                .input_args(case, split(name).1)
                .into_iter()
                .map(Into::into)
                .collect();
            let input = Stream::File(File::open(self.out.join(format!("{case}.in")))?.into());
            let streams = vec![input, Stream::Log, Stream::Log];
            let outcome = cell
                .run(Command {
                    streams,
                    ..program.command(args, tool_limits(VALIDATION_TIME))
                })
                .await?;
            if outcome.ending != accepted {
                return Ok(Err(format!(
                    "{name} rejects {case}.in\n{}",
                    shorten(outcome.log_text().trim(), 500)
                )
                .into()));
            }
        }
        Ok(Ok(()))
    }
}
