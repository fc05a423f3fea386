//! Builds a student's crate as a library, in a folder that holds no test.

use std::sync::Arc;
use std::time::Duration;

use rjudge_problem::submission::{FileId, Outline, Source, helper_crates};
use rjudge_problem::{BuildSettings, Edition};

use super::crate_uses;
use crate::build::builder::Builder;
use crate::build::compiler::history::History;
use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc::Refusal;
use crate::build::compiler::unit::{Library, Product, Unit, Variant};
use crate::build::compiler::{own_libraries, rustc};
use crate::build::diagnostics::compile_error::{Advice, Built, CompileError};
use crate::build::diagnostics::refusals::{explain, refuse_unreadable};
use crate::build::diagnostics::snippet::Sources;
use crate::build::program::executable::ProgramFolder;

/// A crate that compiles on its own.
#[derive(Clone)]
pub struct OwnCrate {
    pub source: Source,
    pub advice: Vec<Advice>,
    pub edition: Edition,
    pub(crate) library: Library,
    /// The student's other crates that it depends on.
    helpers: Vec<Library>,
    /// The names of those helpers that the problem's own solution has too.
    expected_helpers: Vec<String>,
    uses_crates: bool,
    pub(crate) variant: Variant,
    /// The same crate in the other variants that its tests need.
    pub(crate) others: Vec<OwnCrate>,
    pub(crate) program_folder: Option<Arc<ProgramFolder>>,
    /// What [`CrateRecipe::fixed_modules`] adds to the end of some files.
    guards: Vec<(FileId, String)>,
    pub(super) history: Option<History>,
}

impl OwnCrate {
    /// Gives `unit` the crate to import. Unless the unit `is_the_students`, it can name only the
    /// expected helpers, so that no other can stand in for something that a test names.
    pub(crate) fn link_into(&self, unit: &mut Unit, is_the_students: bool) {
        let is_named = |it: &Library| is_the_students || self.expected_helpers.contains(&it.name);
        let (named, unnamed): (Vec<Library>, _) = self.helpers.iter().cloned().partition(is_named);
        unit.libraries.push(self.library.clone());
        unit.libraries.extend(named);
        unit.indirect_libraries = unnamed;
        unit.variant = self.variant;
        unit.needs_crates = self.uses_crates;
        unit.flags.push(crate_uses::REPORT_FLAG.to_owned());
    }

    /// A unit that compiles the crate again from `source`, which is its source with some changes.
    pub(crate) fn again<'a>(
        &self,
        source: &Source,
        product: Product,
        settings: &'a BuildSettings,
        time: Duration,
    ) -> Unit<'a> {
        let source = with_guards(source, &self.guards);
        let mut unit = Unit::new(
            &self.library.name,
            product,
            Area::Solution,
            &source,
            settings,
            time,
        );
        unit.libraries.extend(self.helpers.iter().cloned());
        unit.needs_crates = self.uses_crates;
        unit.edition = Some(self.edition);
        unit.variant = self.variant;
        unit.history = self.history;
        crate_uses::mark(&mut unit);
        unit
    }

    /// A word that the crate cannot hold, because it is made from the crate's own source.
    pub fn secret(&self, salt: &str) -> String {
        secret(&self.source, salt)
    }
}

#[derive(Clone, Copy)]
pub struct CrateRecipe<'a> {
    pub name: &'a str,
    pub source: &'a Source,
    pub settings: &'a BuildSettings,
    /// Whether tests inside the crate use its private items, which then are not unused.
    pub has_tests_inside: bool,
    /// The modules whose files are the problem's, each with the path at which it must be.
    pub fixed_modules: &'a [(Vec<String>, FileId)],
    /// The reference, or else the starter.
    pub model: Option<&'a Source>,
    pub variant: Variant,
    pub time: Duration,
    pub history: Option<History>,
}

fn secret(source: &Source, salt: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher
        .update(source.hash().as_bytes())
        .update(salt.as_bytes());
    format!("__{}", &hasher.finalize().to_hex()[..24])
}

/// Code that compiles only if each fixed file is the module that the problem says it is. The file
/// checks its own path, and the root checks that the file is compiled at all.
fn guards(recipe: &CrateRecipe) -> Vec<(FileId, String)> {
    let guards = recipe.fixed_modules.iter().flat_map(|(path, file)| {
        let path = path.join("::");
        let name = secret(recipe.source, &path);
        let length = format!("{}::{path}", recipe.name).replace("r#", "").len();
        let in_file = format!(
            "\n#[allow(warnings)] #[doc(hidden)] #[macro_export] macro_rules! {name} {{ () => {{}} }}\n\
             #[allow(warnings)] const {name}: [(); {length}] = [(); ::core::module_path!().len()];\n\
             const _: [(); {length}] = crate::{path}::{name};\n"
        );
        [(*file, in_file), (FileId::Main, format!("\ncrate::{name}! {{}}\n"))]
    });
    guards.collect()
}

fn with_guards(source: &Source, guards: &[(FileId, String)]) -> Source {
    let mut source = source.clone();
    for (file, guard) in guards {
        *source.text_mut(*file) += guard;
    }
    source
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
    let guards = guards(&recipe);
    let mut unit = Unit::new(
        name,
        Product::Library,
        Area::Solution,
        &with_guards(source, &guards),
        settings,
        time,
    );
    if recipe.has_tests_inside || outline.mains().next().is_some() {
        unit.flags.push("-Adead_code".to_owned());
    }
    crate_uses::mark(&mut unit);
    unit.variant = recipe.variant;
    unit.history = recipe.history;
    let sources = Sources(&[(Area::Solution, source)]);
    if let Err(refusal) = own_libraries::add(builder, source, &mut unit).await? {
        return Ok(Err(explain(&refusal, sources, settings)));
    }
    Ok(match rustc::compile_cached(builder, &unit).await? {
        Ok(compiled) => Ok(OwnCrate {
            guards,
            history: recipe.history,
            expected_helpers: (recipe.model.into_iter().flat_map(helper_crates::of))
                .map(|it| it.name)
                .collect(),
            variant: recipe.variant,
            others: Vec::new(),
            program_folder: None,
            source: source.clone(),
            advice: crate_uses::without_marks(compiled.diagnostics)
                .advice(sources, Product::Library),
            edition: compiled.edition,
            library: Library::compiled_from(&unit, compiled.bytes),
            helpers: unit.libraries,
            uses_crates: compiled.uses_crates,
        }),
        Err(refusal) => {
            let mut error = explain(&refusal, sources, settings);
            let is_in_guard =
                matches!(&refusal, Refusal::Errors(found) if found.split(sources).0.is_empty());
            if is_in_guard && !guards.is_empty() {
                let paths = recipe
                    .fixed_modules
                    .iter()
                    .map(|(path, _)| format!("`{}`", path.join("::")));
                error = CompileError::plain(&format!(
                    "these modules must be the problem's own files: {}; keep their `mod` lines as the starter has them",
                    Vec::from_iter(paths).join(", ")
                ));
            }
            Err(error)
        }
    })
}
