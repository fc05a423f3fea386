//! Takes a student's own tests out of their solution, so that they can run with another. Pure.
//!
//! The files keep their modules and their lines. Each item that the reference has too is blanked,
//! and each module imports the items of its namesake in the crate under test.

use std::collections::BTreeSet;
use std::path::Path;

use rjudge_problem::submission::pieces::{self, Piece, PieceRole};
use rjudge_problem::submission::{
    FileId, Outline, Source, TEST_FOLDER, helper_crates, is_test_target, with_test_modules_on,
};

pub fn extracted(solution: &Source, reference: &Source) -> Source {
    let (written, _) = helper_crates::split(solution);
    let mut source = written.clone();
    for file in source.rust_files() {
        *source.text_mut(file) = with_test_modules_on(source.text_of(file));
    }
    source.text += &test_folder_as_modules(&source);
    let reference = pieces::without_tests(&helper_crates::split(reference).0);
    let given: BTreeSet<_> = (items(&reference).iter())
        .map(|it| identity(&reference, it))
        .collect();
    let mut replaced = items(&source);
    replaced.retain(|it| given.contains(&identity(&source, it)));
    let (modules, others): (Vec<&Piece>, Vec<&Piece>) =
        replaced.iter().partition(|it| it.role == PieceRole::Module);
    let outline = Outline::of(&source);
    let mut imports = vec![(FileId::Main, source.text.len(), "crate".to_owned())];
    for module in modules {
        let path = module.path().unwrap_or_default();
        let own_file = outline
            .module_files
            .iter()
            .find(|(it, _)| it.join("::") == path);
        let (file, offset) = match own_file {
            Some((_, file)) => (*file, source.text_of(*file).len()),
            None => (module.file, module.range.end - 1),
        };
        imports.push((file, offset, format!("crate::{path}")));
    }
    // An `impl` has its type's name, but what only tests have is the student's own.
    let for_tests = pieces::pieces(&written, &[]).into_iter().filter(|it| {
        let code = &written.text_of(it.file)[it.code_start..it.range.end];
        code.starts_with("#[cfg(test)]") && it.role != PieceRole::TestModule
    });
    let for_tests = Vec::from_iter(for_tests);
    let all = pieces::pieces(&source, &[]);
    let replaced_parts = others.into_iter().flat_map(|item| {
        let is_impl = matches!(item.role, PieceRole::Impl | PieceRole::TraitImpl);
        if !is_impl || !for_tests.iter().any(|it| item.contains(it)) {
            return vec![item];
        }
        let methods = all
            .iter()
            .filter(|it| item.contains(it) && !it.contains(item));
        methods
            .filter(|method| !for_tests.iter().any(|it| it.contains(method)))
            .collect()
    });
    let mut tests = pieces::blanked(&source, replaced_parts);
    imports.sort();
    for (file, offset, path) in imports.into_iter().rev() {
        let text = tests.text_mut(file);
        let line_break = if offset == text.len() { "\n" } else { "" };
        text.insert_str(
            offset,
            &format!("{line_break}#[allow(warnings)] pub use {path}::*;"),
        );
    }
    tests
}

/// Declares each file of Cargo's `tests` folder as a module.
fn test_folder_as_modules(source: &Source) -> String {
    let declare = |(path, _): &(String, String)| {
        let name = Path::new(path).strip_prefix(TEST_FOLDER).ok()?.to_str()?;
        let module = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        is_test_target(name).then(|| format!("\n#[path = {path:?}] mod tests_{module};"))
    };
    source.modules.iter().filter_map(declare).collect()
}

/// The items that are neither tests nor imports, without the methods of each `impl`.
fn items(source: &Source) -> Vec<Piece> {
    let mut items: Vec<Piece> = Vec::new();
    for piece in pieces::pieces(source, &[]) {
        let is_method = items
            .last()
            .is_some_and(|it| it.role == PieceRole::Impl && it.contains(&piece));
        if !is_method && !matches!(piece.role, PieceRole::Test | PieceRole::Import) {
            items.push(piece);
        }
    }
    items
}

/// An item's module, whether it is a module itself, and its name. An item with no name has its code.
fn identity(source: &Source, item: &Piece) -> (Vec<String>, bool, String) {
    let code = || {
        source.text_of(item.file)[item.code_start..item.range.end]
            .split_whitespace()
            .collect()
    };
    let name = item.name.clone().unwrap_or_else(code);
    (item.module.clone(), item.role == PieceRole::Module, name)
}
