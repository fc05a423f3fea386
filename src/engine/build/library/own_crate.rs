//! Builds a student's crate as a library, in a folder that holds no test.

use std::time::Duration;

use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::{BuildSettings, Edition};

use crate::build::builder::Builder;
use crate::build::compiler::layout::Area;
use crate::build::compiler::unit::{Library, Product, Unit};
use crate::build::compiler::{own_libraries, rustc};
use crate::build::diagnostics::compile_error::{Advice, Built};
use crate::build::diagnostics::refusals::{explain, refuse_unreadable};
use crate::build::diagnostics::snippet::Sources;

/// A crate that compiles on its own.
#[derive(Clone)]
pub struct OwnCrate {
    pub source: Source,
    pub advice: Vec<Advice>,
    pub edition: Edition,
    pub(crate) library: Library,
    /// The student's other crates that it depends on.
    helpers: Vec<Library>,
    uses_crates: bool,
}

impl OwnCrate {
    /// Gives `unit` the crate to import. Its helpers get no name there, so that none can stand in
    /// for a crate of the problem's.
    pub(crate) fn link_into(&self, unit: &mut Unit) {
        unit.libraries.push(self.library.clone());
        unit.indirect_libraries.clone_from(&self.helpers);
        unit.needs_crates = self.uses_crates;
    }

    /// Gives `unit`, which compiles the crate's source again, what that depends on.
    pub(crate) fn give_dependencies(&self, unit: &mut Unit) {
        unit.libraries.extend(self.helpers.iter().cloned());
        unit.needs_crates = self.uses_crates;
    }
}

#[derive(Clone, Copy)]
pub struct CrateRecipe<'a> {
    pub name: &'a str,
    pub source: &'a Source,
    pub settings: &'a BuildSettings,
    /// Whether tests inside the crate use its private items, which then are not unused.
    pub has_tests_inside: bool,
    pub has_line_tables: bool,
    pub time: Duration,
}

pub async fn build_crate(builder: &Builder, recipe: CrateRecipe<'_>) -> Built<OwnCrate> {
    let CrateRecipe {
        name,
        source,
        settings,
        time,
        ..
    } = recipe;
    let outline = Outline::of(source);
    if let Some(complaint) = refuse_unreadable(source, &outline) {
        return Ok(Err(complaint.into()));
    }
    let mut unit = Unit::new(
        name,
        Product::Library,
        Area::Solution,
        source,
        settings,
        time,
    );
    if recipe.has_tests_inside || outline.mains().next().is_some() {
        unit.flags.push("-Adead_code".to_owned());
    }
    unit.has_line_tables = recipe.has_line_tables;
    let sources = Sources(&[(Area::Solution, source)]);
    if let Err(refusal) = own_libraries::add(builder, source, &mut unit).await? {
        return Ok(Err(explain(&refusal, sources, settings)));
    }
    Ok(match rustc::compile_cached(builder, &unit).await? {
        Ok(compiled) => Ok(OwnCrate {
            source: source.clone(),
            advice: compiled.diagnostics.advice(sources, Product::Library),
            edition: compiled.edition,
            library: Library::compiled_from(&unit, compiled.bytes),
            helpers: unit.libraries,
            uses_crates: compiled.uses_crates,
        }),
        Err(refusal) => Err(explain(&refusal, sources, settings)),
    })
}
