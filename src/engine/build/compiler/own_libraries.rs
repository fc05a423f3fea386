//! Compiles the libraries that a student wrote beside a solution.

use rjudge_base::HostError;
use rjudge_problem::submission::helper_crates::{self, HelperCrate};
use rjudge_problem::submission::{self, LIBRARY_CRATE, LIBRARY_FILE, Source};

use super::layout::Area;
use super::rustc::{self, Refusal};
use super::unit::{Library, Product, Unit};
use crate::build::builder::Builder;

/// The libraries of `source`, each after those that it may depend on.
pub fn list(source: &Source) -> Vec<HelperCrate> {
    let mut libraries = helper_crates::of(source);
    let own = source
        .file_at(LIBRARY_FILE)
        .filter(|_| submission::has_library(source));
    libraries.extend(own.map(|root| HelperCrate {
        name: LIBRARY_CRATE.to_owned(),
        root,
    }));
    libraries
}

/// Compiles the helper crates of `source` and its project's library, and gives them to `unit`.
pub async fn add(
    builder: &Builder,
    source: &Source,
    unit: &mut Unit<'_>,
) -> Result<Result<(), Refusal>, HostError> {
    for HelperCrate { name, root } in list(source) {
        let library = Unit {
            name,
            product: Product::Library,
            root: Area::Solution.path_of(source, root),
            probe: None,
            ..unit.clone()
        };
        let compiled = match rustc::compile(builder, &library).await? {
            Ok(compiled) => compiled,
            Err(refusal) => return Ok(Err(refusal)),
        };
        unit.needs_crates |= compiled.uses_crates;
        unit.libraries
            .push(Library::compiled_from(&library, compiled.bytes));
    }
    Ok(Ok(()))
}
