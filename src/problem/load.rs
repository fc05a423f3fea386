//! Checks a problem file, apart from its tests.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::spec::{self, At, FORMAT, Spec, WrittenTolerance};
use super::versioned::{parse_versioned, with_suggestion};
use super::{
    About, BuildSettings, Crate, Edition, Folder, Helper, Interface, KnownSolution, Limits,
    Problem, ProblemError, Reference, Verdict,
};
use crate::base::{Bytes, suggest};
use crate::compare::{Comparison, Tolerance};
use crate::solvers::Builtin;
use crate::submission::Source;
use crate::value::{ConstraintError, Domain, Layout, Param, Signature, Type};

const MAX_CODE_FILE: Bytes = Bytes::mib(4);
const MAX_HELPER_FILES: usize = 200;
const TIMES: RangeInclusive<Duration> = Duration::from_millis(10)..=Duration::from_secs(600);

pub type Loaded<T> = Result<T, ProblemError>;

pub struct Loader<'a> {
    pub file: &'a Source,
    pub folder: &'a Folder,
}

pub fn load(id: String, file: Source, folder: Folder) -> Loaded<Problem> {
    let loader = Loader {
        file: &file,
        folder: &folder,
    };
    let spec = loader.parse()?;
    let interface = loader.interface(&spec)?;
    let domain = spec
        .constraints
        .as_ref()
        .map(|written| loader.domain(&interface, None, written))
        .transpose()?;
    let reference = spec
        .reference
        .as_ref()
        .map(|written| loader.reference(written, &interface))
        .transpose()?;
    let groups = loader.groups(&spec, &interface, domain.as_ref())?;
    let helper = |code: Option<&At<spec::Code>>| {
        code.map(|code| loader.helper(code, &interface)).transpose()
    };
    let mut problem = Problem {
        id,
        limits: loader.limits(
            spec.limits
                .as_ref()
                .unwrap_or(&spec::LimitsTable::default()),
        )?,
        build: loader.build(spec.build.as_ref().unwrap_or(&spec::Build::default()))?,
        explainer: spec
            .reference
            .as_ref()
            .and_then(|r| r.explain.as_ref())
            .map(|code| loader.function(code, &interface))
            .transpose()?,
        comparison: spec
            .compare
            .as_ref()
            .map(|written| loader.comparison(written))
            .transpose()?
            .unwrap_or_default(),
        checker: helper(
            spec.compare
                .as_ref()
                .and_then(|compare| compare.checker.as_ref()),
        )?,
        interactor: helper(spec.interactor.as_ref())?,
        solutions: spec
            .solutions
            .iter()
            .map(|written| loader.solution(written))
            .collect::<Loaded<_>>()?,
        has_constant_answer: spec.constant_answer,
        allows_counterexamples: spec.counterexamples.unwrap_or(true),
        about: About::of(&spec),
        written: Vec::new(),
        generated: Vec::new(),
        interface,
        domain,
        reference,
        groups,
        folder: folder.clone(),
        file: file.clone(),
    };
    if let (Some(interactor), Some(_)) = (&spec.interactor, &spec.signature) {
        return Err(loader.error(
            interactor,
            "an interactive solution is a program; replace `signature` with `inputs`",
        ));
    }
    if let (Some(interactor), Some(Helper::Rust(_)), Some(_)) =
        (&spec.interactor, &problem.interactor, &problem.checker)
    {
        return Err(loader.error(
            interactor,
            "an interactor gives the verdict itself; remove the checker",
        ));
    }
    loader.add_tests(&spec, &mut problem)?;
    Ok(problem)
}

impl About {
    pub fn of(spec: &Spec) -> Self {
        Self {
            title: spec.title.clone(),
            statement: spec.statement.clone(),
            editorial: spec.editorial.clone(),
            hints: spec.hints.clone(),
            aliases: spec.aliases.clone(),
            difficulty: spec.difficulty,
        }
    }
}

impl Loader<'_> {
    pub fn parse(&self) -> Loaded<Spec> {
        let spec: Spec = parse_versioned(self.file, FORMAT)?;
        debug_assert!(spec.format <= FORMAT);
        Ok(spec)
    }

    pub fn error<T>(&self, at: &At<T>, message: &str) -> ProblemError {
        ProblemError::at(self.file, &at.place(), message)
    }

    fn interface(&self, spec: &Spec) -> Loaded<Interface> {
        let prefix = spec.compare.as_ref().filter(|compare| compare.prefix);
        let interface = match (&spec.signature, &spec.inputs, &spec.layout) {
            (Some(_), Some(extra), _) | (Some(_), _, Some(extra)) => {
                return Err(self
                    .error(extra, "this describes a program's stdin, but there is a `signature`; remove one of them"));
            }
            (Some(text), ..) => {
                let signature = Signature::parse(text).map_err(|why| {
                    self.error(text, &format!("the signature cannot be used: {why}"))
                })?;
                Interface::Function {
                    signature,
                    judges_prefix: prefix.is_some(),
                }
            }
            (None, Some(inputs), layout) => {
                let params = Param::parse_list(inputs).map_err(|why| {
                    self.error(inputs, &format!("the inputs cannot be used: {why}"))
                })?;
                let text = layout
                    .as_ref()
                    .map_or_else(|| Layout::default_text(&params), |text| text.to_string());
                let layout = Layout::parse(&params, &text)
                    .map_err(|why| self.error(layout.as_ref().unwrap_or(inputs), &why))?;
                let unconstrained = Domain::parse(&params, toml::Table::new())
                    .map_err(|error| self.error(inputs, &error.message))?;
                Interface::TypedProgram {
                    signature: Signature::function("main", params, Type::String),
                    layout,
                    unconstrained,
                }
            }
            (None, None, Some(layout)) => {
                return Err(self.error(
                    layout,
                    "a layout needs types; add `inputs = \"n: usize, …\"`",
                ));
            }
            (None, None, None) => Interface::Program,
        };
        let has_prefix = |signature: &Signature| {
            matches!(signature.entry.returns, Type::Int(_))
                && signature
                    .changed_in_place()
                    .is_some_and(|at| matches!(signature.inputs[at].ty, Type::Vec(_)))
        };
        match prefix.filter(|_| !interface.function().is_some_and(has_prefix)) {
            Some(compare) => Err(self.error(
                compare,
                "`prefix` needs a function that takes a `&mut Vec` and returns a length; remove it",
            )),
            None => Ok(interface),
        }
    }

    /// The constraints in `written`, which narrow `wider` if there is one.
    pub fn domain(
        &self,
        interface: &Interface,
        wider: Option<&Domain>,
        written: &spec::Constraints,
    ) -> Loaded<Domain> {
        let no_types = || {
            self.error(
                written,
                "constraints need typed inputs; add a `signature`, or `inputs` for a program",
            )
        };
        let table: toml::Table = written
            .iter()
            .map(|(key, value)| (key.clone(), (**value).clone()))
            .collect();
        let domain = match wider {
            Some(wider) => wider.narrowed(&table),
            None => Domain::parse(&interface.typed().ok_or_else(no_types)?.inputs, table),
        };
        domain.map_err(|ConstraintError { key, message }| {
            ProblemError::at(
                self.file,
                &written.get(&key).map_or(written.place(), At::place),
                &message,
            )
        })
    }

    fn limits(&self, written: &spec::LimitsTable) -> Loaded<Limits> {
        let time = |value: &Option<At<toml::Value>>, default: u64| {
            let Some(value) = value else {
                return Ok(Duration::from_secs(default));
            };
            let parsed = value
                .as_str()
                .and_then(parse_duration)
                .filter(|time| TIMES.contains(time));
            parsed.ok_or_else(|| {
                self.error(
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
                self.error(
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

    fn build(&self, written: &spec::Build) -> Loaded<BuildSettings> {
        let edition = written.edition.as_ref().map(|year| {
            let known = Edition::ALL
                .into_iter()
                .find(|edition| edition.year() == year.to_string().trim_matches('"'));
            known.ok_or_else(|| {
                self.error(year, "unknown edition; use \"2018\", \"2021\" or \"2024\"")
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
                return Err(self.error(
                    entry,
                    "the version is not exact; give all three numbers, as \"0.14.0\"",
                ));
            }
            if name.is_empty()
                || !name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
            {
                return Err(self.error(
                    entry,
                    "this is not a crate's name; use letters, digits, `-` and `_`",
                ));
            }
            Ok((
                name.clone(),
                Crate {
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
            ..BuildSettings::default()
        })
    }

    pub fn comparison(&self, written: &spec::Compare) -> Loaded<Comparison> {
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
                .ok_or_else(|| self.error(at, "a tolerance is finite and not negative; try 1e-6"))
        });
        Ok(Comparison {
            mode: written.mode,
            order: written.order,
            tolerance: tolerance.transpose()?,
            ignore_case: written.ignore_case,
        })
    }

    fn reference(&self, written: &At<spec::Reference>, interface: &Interface) -> Loaded<Reference> {
        let Some(name) = &written.builtin else {
            return self
                .source(written, &written.file, &written.source)
                .map(Reference::Source);
        };
        if written.file.is_some() || written.source.is_some() {
            return Err(self.error(
                name,
                "there are two references; keep one of `builtin`, `file` and `source`",
            ));
        }
        let unknown = || {
            format!(
                "there is no built-in reference `{}`; {}",
                **name,
                suggest(name, Builtin::ALL.map(|b| b.name))
            )
        };
        let builtin = Builtin::ALL
            .into_iter()
            .find(|builtin| builtin.name == **name)
            .ok_or_else(|| self.error(name, &unknown()))?;
        let fits = interface.function().is_some_and(|signature| {
            matches!(&signature.inputs[..], [only] if only.ty.to_string() == builtin.parameter_type())
                && signature.answer_type(&[]) == Type::Bool
        });
        let misfit = format!(
            "this reference does not fit the signature; it needs `fn name(input: {}) -> bool`",
            builtin.parameter_type()
        );
        fits.then_some(Reference::Builtin(builtin))
            .ok_or_else(|| self.error(name, &misfit))
    }

    fn read(&self, at: &At<String>, path: &Path) -> Loaded<Vec<u8>> {
        self.folder.read(path, MAX_CODE_FILE).map_err(|error| {
            self.error(
                at,
                &format!(
                    "cannot read {}: {error}; a path starts at the problem file's folder",
                    path.display()
                ),
            )
        })
    }

    fn source<T>(
        &self,
        table: &At<T>,
        file: &Option<At<String>>,
        source: &Option<At<String>>,
    ) -> Loaded<Source> {
        match (file, source) {
            (Some(path), None) => Ok(Source::new(
                path,
                self.read(path, Path::new(&path.replace('\\', "/")))?,
            )),
            (None, Some(text)) => {
                // Blank lines in front make the compiler cite the right line of the problem file.
                let opens_with_break = self.file.text[text.place().0].get(3..4) == Some("\n");
                let blank_lines =
                    text.place().line_in(self.file) - 1 + usize::from(opens_with_break);
                Ok(Source::new(
                    &self.file.name,
                    "\n".repeat(blank_lines) + text,
                ))
            }
            _ => Err(self.error(
                table,
                "the code must be given once; write either `file = \"…\"` or `source = '''…'''`",
            )),
        }
    }

    /// Code that can only be a Rust function of the inputs.
    pub fn function(&self, code: &At<spec::Code>, interface: &Interface) -> Loaded<Source> {
        if code.protocol.is_some() || !code.args.is_empty() {
            return Err(self.error(
                code,
                "`protocol` and `args` are for a checker or an interactor in another language; remove them",
            ));
        }
        if interface.is_design() {
            return Err(self.error(
                code,
                "a design problem's calls have no Rust type to pass to this code; use constraints or written tests",
            ));
        }
        self.source(code, &code.file, &code.source)
    }

    fn helper(&self, code: &At<spec::Code>, interface: &Interface) -> Loaded<Helper> {
        let (Some(protocol), Some(path), None) = (code.protocol, &code.file, &code.source) else {
            let is_foreign = code
                .file
                .as_ref()
                .is_some_and(|path| !path.to_lowercase().ends_with(".rs"));
            return match (is_foreign, code.protocol) {
                (false, None) => self.function(code, interface).map(Helper::Rust),
                _ => Err(self.error(code, "a program in another language needs `file` and `protocol`; set `protocol` to \"icpc\" or \"testlib\"")),
            };
        };
        if interface.function().is_some() {
            return Err(self.error(
                code,
                "this protocol is for programs that read stdin; write the checker in Rust",
            ));
        }
        let root = Path::new(&**path);
        let (base, paths) = if self.folder.has_file(root) {
            // A single file still needs the headers beside it, such as testlib.h.
            let base = root.parent().unwrap_or(root);
            let headers = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join("*.h");
            (
                base,
                [
                    vec![root.to_owned()],
                    self.folder
                        .glob(&headers.to_string_lossy())
                        .unwrap_or_default(),
                ]
                .concat(),
            )
        } else {
            (
                root,
                self.folder
                    .glob(&format!(
                        "{}/**/*",
                        glob::Pattern::escape(path.trim_end_matches('/'))
                    ))
                    .unwrap_or_default(),
            )
        };
        if !(1..=MAX_HELPER_FILES).contains(&paths.len()) {
            return Err(self.error(
                path,
                &format!(
                    "found {} files here; name a file, or a folder of at most {MAX_HELPER_FILES}",
                    paths.len()
                ),
            ));
        }
        let base: std::path::PathBuf = base
            .components()
            .filter(|part| *part != std::path::Component::CurDir)
            .collect();
        let file = |found: &std::path::PathBuf| {
            let name = found
                .strip_prefix(&base)
                .ok()
                .or(found.file_name().map(Path::new))
                .unwrap_or(found);
            Ok((name.to_owned(), self.read(path, found)?))
        };
        Ok(Helper::Foreign {
            protocol,
            files: paths.iter().map(file).collect::<Loaded<_>>()?,
            args: code.args.clone(),
        })
    }

    fn solution(&self, written: &At<spec::Solution>) -> Loaded<KnownSolution> {
        let listed = written
            .verdict
            .as_array()
            .map_or(std::slice::from_ref(&*written.verdict), Vec::as_slice);
        let verdicts: Result<Vec<Verdict>, _> =
            listed.iter().cloned().map(Verdict::deserialize).collect();
        let stem = written
            .file
            .as_ref()
            .and_then(|path| Path::new(&**path).file_name())
            .map(|name| name.to_string_lossy().into_owned());
        Ok(KnownSolution {
            name: written.name.clone().or(stem).unwrap_or_else(|| {
                format!(
                    "the solution at line {}",
                    written.place().line_in(self.file)
                )
            }),
            source: self.source(written, &written.file, &written.source)?,
            verdicts: verdicts.map_err(|error| {
                self.error(&written.verdict, &with_suggestion(error.message(), ""))
            })?,
            score: written.score,
        })
    }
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
