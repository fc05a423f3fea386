//! Builds an executable that plays a role: a solution, a reference or a helper.

use std::time::Duration;

use rjudge_base::HostError;
use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::value::Signature;
use rjudge_problem::{BuildSettings, Edition};

use super::executable::{Channel, Executable, Link};
use super::role::Role;
use super::{entry_point, glue, silent_print};
use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::build::compiler::layout::{Area, FileNames};
use crate::build::compiler::package::PROGRAM_NAME;
use crate::build::compiler::probe::Probe;
use crate::build::compiler::rustc::{self, Compiled, GLUE_FILE, Refusal};
use crate::build::compiler::unit::{Library, Product, Unit, Variant};
use crate::build::compiler::{own_libraries, sanitizer};
use crate::build::diagnostics::compile_error::{Advice, Built};
use crate::build::diagnostics::messages::Diagnostics;
use crate::build::diagnostics::refusals::{explain, refuse_unreadable};
use crate::build::diagnostics::snippet::Sources;
use crate::build::library::own_crate::OwnCrate;

const HARNESS_CRATE: &str = "rjudge_harness";

/// The source, the role and the settings of one program.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub source: &'a Source,
    pub role: &'a Role,
    pub settings: &'a BuildSettings,
    pub variant: Variant,
    pub time: Duration,
    /// The student's crate, if `source` is a driver or a program that is written against it.
    pub linked: Option<&'a OwnCrate>,
    /// The name that Cargo would give the program, if that is not the package's.
    pub program_name: Option<&'a str>,
}

impl<'a> Recipe<'a> {
    /// The sources of the build, with the one that is compiled first.
    fn sources(&self) -> Vec<(Area, &'a Source)> {
        match self.linked {
            Some(own) => vec![(Area::Driver, self.source), (Area::Solution, &own.source)],
            None => vec![(Area::Solution, self.source)],
        }
    }
}

pub async fn build_program(builder: &Builder, recipe: Recipe<'_>) -> Built<Executable> {
    let Recipe {
        source,
        role,
        settings,
        variant,
        time,
        linked,
        program_name,
    } = recipe;
    let library = linked.map(|own| blake3::hash(&own.library.bytes));
    let description =
        format!("{role:?} {settings:?} {variant:?} {time:?} {library:?} {program_name:?}");
    let key = builder.key(
        "program",
        &[source.hash().as_bytes(), description.as_bytes()],
    );
    let stored = builder.cache().get(&key);
    let cached = stored
        .as_ref()
        .and_then(|bytes| postcard::take_from_bytes::<(Vec<Advice>, Link)>(bytes).ok());
    let (advice, link, file) = match cached {
        Some(((advice, link), bytes)) if rustc::can_load(builder, &link).await => {
            let file = rustc::load(builder, &link, bytes).await?;
            (advice, link, file)
        }
        _ => {
            let compiled = match compile(builder, recipe, None).await? {
                Ok(compiled) => compiled,
                Err(error) => return Ok(Err(error)),
            };
            // Equal sources share an entry, so it keeps the judge's names for their files.
            let nameless = Source {
                name: Area::Solution.main_path(),
                ..source.clone()
            };
            let advice = compiled
                .diagnostics
                .advice(Sources(&[(Area::Solution, &nameless)]), Product::Program);
            let head = postcard::to_stdvec(&(&advice, &compiled.link)).unwrap_or_default();
            builder.cache().put_joined(&key, &head, &compiled.bytes);
            let file = rustc::load(builder, &compiled.link, &compiled.bytes).await?;
            (advice, compiled.link, file)
        }
    };
    let names = FileNames::of(recipe.sources());
    let named = |advice: Advice| Advice {
        file: names.relabel(&advice.file),
        ..advice
    };
    Ok(Ok(Executable {
        file,
        forkable: link.forkable_id(),
        channel: if role.signature().is_some() {
            Channel::Harness
        } else {
            Channel::Stdio
        },
        variant,
        advice: advice.into_iter().map(named).collect(),
        names,
        libraries: sanitizer::libraries(builder, variant).await?,
        programs: linked.and_then(|own| own.program_folder.clone()),
    }))
}

pub(crate) async fn compile(
    builder: &Builder,
    recipe: Recipe<'_>,
    probe: Option<&Probe>,
) -> Built<Compiled> {
    let Recipe {
        source,
        role,
        settings,
        variant,
        time,
        linked,
        program_name,
    } = recipe;
    let outline = Outline::of(source);
    if let Some(complaint) = refuse_unreadable(source, &outline) {
        return Ok(Err(complaint.into()));
    }
    let visible = recipe.sources();
    let sources = Sources(&visible);
    let name = if linked.is_some() {
        "__driver"
    } else {
        "solution"
    };
    let mut unit = Unit::new(name, Product::Program, visible[0].0, source, settings, time);
    unit.probe = probe.cloned();
    unit.variables
        .extend(program_name.map(|it| (PROGRAM_NAME.to_owned(), it.to_owned())));
    if let Some(own) = linked {
        own.link_into(&mut unit, role.signature().is_none());
    }
    unit.variant = variant;
    // A build as a program leaves code unused, which must not trip the source's `#![deny(warnings)]`.
    if source.mentions("deny(") || source.mentions("forbid(") {
        unit.flags
            .extend(["--force-warn=dead_code", "--force-warn=unused_imports"].map(String::from));
    }
    if let Err(refusal) = own_libraries::add(builder, source, &mut unit).await? {
        return Ok(Err(explain(&refusal, sources, settings)));
    }
    sanitizer::add_options(builder, &mut unit).await?;
    // An unclosed bracket or quote would swallow the glue, so the compiler first sees such a file alone.
    if role.signature().is_none() || outline.is_unbalanced {
        let attempt = rustc::compile(builder, &unit).await?.map_err(|refusal| {
            let mut error = explain(&refusal, sources, settings);
            if error.complaints.is_empty() {
                error
                    .complaints
                    .push(entry_point::missing(source, &outline, role));
            }
            error
        });
        if role.signature().is_none() || attempt.is_err() {
            return Ok(attempt);
        }
    }
    unit.libraries.push(harness(builder).await?);
    compile_with_glue(builder, recipe, &outline, unit).await
}

/// Tries each place where the function may be, until the compiler finds it there.
async fn compile_with_glue(
    builder: &Builder,
    recipe: Recipe<'_>,
    outline: &Outline,
    mut unit: Unit<'_>,
) -> Built<Compiled> {
    let Recipe {
        source,
        role,
        settings,
        ..
    } = recipe;
    let visible = recipe.sources();
    let sources = Sources(&visible);
    let name = role
        .signature()
        .map_or("main", |signature: &Signature| &signature.entry.name);
    unit.files[0].1 = glue::main_file(source, outline);
    if recipe.variant == Variant::Muted {
        unit.files[0].1 += silent_print::IMPORT;
    }
    for target in entry_point::targets(source, outline, &role.entry_point()) {
        let target = match target {
            Ok(target) => target,
            Err(ambiguity) => return Ok(Err(ambiguity.into())),
        };
        let mut mismatch = None;
        for (glue, definition) in glue::variants(source, outline, role, &target) {
            let mut glued = unit.clone();
            glued.files.push((GLUE_FILE.to_owned(), glue));
            let found: Diagnostics = match rustc::compile(builder, &glued).await? {
                Ok(compiled) => return Ok(Ok(compiled)),
                Err(Refusal::Errors(found)) if found.blame_code() => found,
                Err(refusal) => return Ok(Err(explain(&refusal, sources, settings))),
            };
            let (own, in_glue) = found.split(sources);
            let is_missing = entry_point::is_missing(&in_glue, &target, name);
            if !own.is_empty() {
                let mut error = found.compile_error(sources, settings);
                // After a syntax error, which has no code, the compiler may lose a function that is there.
                if !in_glue.is_empty() && own.iter().all(|error| error.code.is_some()) {
                    if !is_missing && definition.is_some() {
                        error
                            .complaints
                            .push(entry_point::mismatch(source, role, definition, &in_glue));
                    } else if !role.entry_point().is_defined_in(source, outline) {
                        error
                            .complaints
                            .push(entry_point::missing(source, outline, role));
                    }
                }
                return Ok(Err(error));
            }
            if is_missing {
                break;
            }
            mismatch
                .get_or_insert_with(|| entry_point::mismatch(source, role, definition, &in_glue));
        }
        if let Some(mismatch) = mismatch {
            return Ok(Err(mismatch.into()));
        }
    }
    Ok(Err(entry_point::missing(source, outline, role).into()))
}

async fn harness(builder: &Builder) -> Result<Library, HostError> {
    let make = async {
        let settings = BuildSettings {
            edition: Some(Edition::Rust2024),
            overflow_checks: false,
            ..BuildSettings::default()
        };
        let source = Source::new(
            "harness.rs",
            include_str!("harness.rs").to_owned() + &silent_print::macros(),
        );
        let mut unit = Unit::new(
            HARNESS_CRATE,
            Product::Library,
            Area::Harness,
            &source,
            &settings,
            GENEROUS_TIME,
        );
        unit.flags.push("-Copt-level=2".to_owned());
        rustc::must_compile(builder, &unit, "the judge's harness", "try `rustup update`").await
    };
    let bytes = builder.shared(builder.key("harness", &[]), make).await?;
    Ok(Library::of_the_judge(HARNESS_CRATE, bytes))
}
