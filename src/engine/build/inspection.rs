//! Lets a probe look at a submission in each form in which the judge builds it.

use std::time::Duration;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use rjudge_problem::BuildSettings;
use rjudge_problem::submission::{FileId, Source, pieces, tokens};

use super::builder::Builder;
use super::compiler::layout::Area;
use super::compiler::own_libraries;
use super::compiler::probe::Probe;
use super::compiler::rustc::{self, Compiled};
use super::compiler::unit::{Library, Product, Unit, Variant};
use super::diagnostics::compile_error::Built;
use super::diagnostics::messages::code;
use super::diagnostics::refusals::explain;
use super::diagnostics::snippet::Sources;
use super::program::recipe::{self, Recipe};
use super::program::role::Role;

/// How the judge builds a submission.
#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "there is one for each submission"
)]
pub enum Form {
    Program(Role),
    Crate {
        name: String,
        /// Whether it is also compiled with `cfg(test)`.
        is_built_with_tests: bool,
        /// The main files of its programs.
        programs: Vec<FileId>,
    },
}

#[derive(Clone, Copy)]
pub struct Inspected<'a> {
    pub source: &'a Source,
    pub form: &'a Form,
    pub settings: &'a BuildSettings,
    pub time: Duration,
}

/// The output of one probe on one crate.
pub struct Inspection {
    pub output: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}

/// A warning about code that is written in a submission's own files.
pub struct Lint<'a> {
    pub name: &'a str,
    pub message: &'a str,
    pub file: FileId,
    pub offset: usize,
    /// Whether a derive or the compiler made the code, although it has a place in the file.
    pub is_generated: bool,
}

impl From<Compiled> for Inspection {
    fn from(compiled: Compiled) -> Self {
        Self {
            output: compiled.bytes,
            warnings: compiled.diagnostics.warnings,
        }
    }
}

impl Inspection {
    /// The warnings on `source`, without those on the glue and on the text of other crates' macros.
    pub fn lints<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = Lint<'a>> {
        self.warnings.iter().filter_map(move |warning| {
            let span = warning.spans.iter().find(|span| span.is_primary)?;
            let visible = [(Area::Solution, source)];
            let spot = Sources(&visible).exactly(span)?;
            Some(Lint {
                name: code(warning)?,
                message: &warning.message,
                file: spot.file,
                offset: spot.range.start,
                is_generated: is_generated(span),
            })
        })
    }
}

fn is_generated(span: &DiagnosticSpan) -> bool {
    span.expansion.as_ref().is_some_and(|expansion| {
        let name = &expansion.macro_decl_name;
        name.starts_with("#[") || name.starts_with("desugaring of")
    })
}

/// Probes the submission's crate, each of its helper crates, and each of its programs.
pub async fn inspect(
    builder: &Builder,
    inspected: Inspected<'_>,
    probe: &Probe,
) -> Built<Vec<Inspection>> {
    let Inspected {
        source,
        form,
        settings,
        time,
    } = inspected;
    let visible = [(Area::Solution, source)];
    let refused = |refusal| Ok(Err(explain(&refusal, Sources(&visible), settings)));
    let unit_of = |name: &str, product: Product, source: &Source| Unit {
        probe: Some(probe.clone()),
        ..Unit::new(name, product, Area::Solution, source, settings, time)
    };
    let name = match form {
        Form::Program(_) => "solution",
        Form::Crate { name, .. } => name,
    };
    let mut whole = unit_of(name, Product::Library, source);
    if let Err(refusal) = own_libraries::add(builder, source, &mut whole).await? {
        return refused(refusal);
    }
    let helpers = own_libraries::list(source).into_iter().enumerate();
    let mut units: Vec<Unit> = helpers
        .map(|(position, helper)| Unit {
            name: helper.name,
            root: Area::Solution.path_of(source, helper.root),
            libraries: whole.libraries[..position].to_vec(),
            ..whole.clone()
        })
        .collect();
    let mut inspections = Vec::new();
    match form {
        Form::Program(role) => {
            let recipe = Recipe {
                source,
                role,
                settings,
                variant: Variant::Plain,
                time,
                linked: None,
                program_name: None,
            };
            match recipe::compile(builder, recipe, Some(probe)).await? {
                Ok(compiled) => inspections.push(compiled.into()),
                Err(error) => return Ok(Err(error)),
            }
        }
        Form::Crate {
            is_built_with_tests,
            programs,
            ..
        } => {
            if !programs.is_empty() {
                let library = Unit {
                    probe: None,
                    ..whole.clone()
                };
                let compiled = match rustc::compile_cached(builder, &library).await? {
                    Ok(compiled) => Library::compiled_from(&library, compiled.bytes),
                    Err(refusal) => return refused(refusal),
                };
                units.extend(programs.iter().map(|root| Unit {
                    name: "program".to_owned(),
                    product: Product::Program,
                    root: Area::Solution.path_of(source, *root),
                    libraries: [&whole.libraries[..], std::slice::from_ref(&compiled)].concat(),
                    ..whole.clone()
                }));
            }
            let host = is_built_with_tests.then(|| pieces::without_tests(source));
            units.extend(host.filter(may_ask_for_tests).map(|host| Unit {
                libraries: whole.libraries.clone(),
                needs_crates: whole.needs_crates,
                ..unit_of(name, Product::Tests, &host)
            }));
            units.push(whole);
        }
    }
    for unit in units {
        match rustc::compile(builder, &unit).await? {
            Ok(compiled) => inspections.push(compiled.into()),
            Err(refusal) => return refused(refusal),
        }
    }
    Ok(Ok(inspections))
}

/// Whether `cfg(test)` may change what the source means.
fn may_ask_for_tests(source: &Source) -> bool {
    source.files().any(|file| {
        let text = source.text_of(file);
        let mut has_word = text.contains("#!") && text.contains("test");
        tokens::with_tokens(text, |stream| {
            tokens::each_level(stream, |level| {
                has_word |= level
                    .iter()
                    .any(|it| tokens::is_word(it, "test") || tokens::is_word(it, "r#test"));
            })
        });
        has_word
    })
}

/// The file of `source` that a probe's output means by `path`.
pub fn probed_file(source: &Source, path: &str) -> Option<FileId> {
    Area::Solution.file_at(source, path)
}
