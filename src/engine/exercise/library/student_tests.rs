//! Takes a student's own tests out of their solution, so that they can run with another. Pure.
//!
//! The files keep their modules and their lines. Each item that the reference has too is blanked,
//! and each module imports the items of its namesake in the crate under test.

use std::collections::BTreeSet;
use std::path::Path;

use rjudge_problem::submission::pieces::{self, Piece, PieceRole};
use rjudge_problem::submission::{
    FileId, Outline, Source, TEST_FOLDER, helper_crates, is_test_target, with_all_test_modules_on,
};

/// A module of the solution, and the module of the crate under test whose items it imports.
type Import = (Vec<String>, Vec<String>);

pub fn extracted(solution: &Source, reference: &Source) -> Source {
    let (written, _) = helper_crates::split(solution);
    let (test_modules, mut test_only): (Vec<Piece>, Vec<Piece>) = pieces::pieces(&written, &[])
        .into_iter()
        .partition(|it| it.role == PieceRole::TestModule);
    test_only.retain(|it| written.text_of(it.file)[it.code_start..].starts_with("#[cfg(test)]"));
    let mut source = with_all_test_modules_on(&written);
    source.text += &test_folder_as_modules(&source);
    let all = pieces::pieces(&source, &[]);

    let reference = pieces::without_tests(&helper_crates::split(reference).0);
    let reference_pieces = pieces::pieces(&reference, &[]);
    let in_reference = items(&reference_pieces);
    let given = BTreeSet::from_iter(in_reference.iter().map(|it| identity(&reference, it)));

    let mut imports = BTreeSet::from([Import::default()]);
    let mut replaced = Vec::new();
    for item in items(&all) {
        let is_given = given.contains(&identity(&source, item));
        if item.role == PieceRole::Module {
            imports.extend(is_given.then(|| (path_of(item), path_of(item))));
        } else if is_given {
            replaced.extend(without_test_parts(item, &all, &test_only));
        } else if let Some(original) = namesake(item, &in_reference)
            && !is_in_tests(&source, item, &test_modules)
        {
            // The student has moved this item to a module of their own. The tests beside it must use
            // the judge's version too.
            imports.insert((item.module.clone(), original.module.clone()));
            replaced.extend(without_test_parts(item, &all, &test_only));
        }
    }
    with_imports(pieces::blanked(&source, replaced), &source, &all, imports)
}

fn path_of(item: &Piece) -> Vec<String> {
    item.module.iter().chain(&item.name).cloned().collect()
}

fn namesake<'a>(item: &Piece, others: &[&'a Piece]) -> Option<&'a Piece> {
    let has_its_name = |it: &&Piece| it.name.is_some() && it.name == item.name;
    let mut others = others.iter().copied();
    others.find(|it| has_its_name(it) && it.role != PieceRole::Module)
}

fn is_in_tests(source: &Source, item: &Piece, test_modules: &[Piece]) -> bool {
    let path = source.path_of(item.file);
    let holds_it = |module: &Piece| item.module.starts_with(&path_of(module));
    path.is_some_and(|it| it.starts_with(TEST_FOLDER)) || test_modules.iter().any(holds_it)
}

/// The parts of `item` that the judge's code replaces. An `impl` has the name of its type, but its
/// `test_only` methods are the student's own, so they stay.
fn without_test_parts<'a>(
    item: &'a Piece,
    all: &'a [Piece],
    test_only: &[Piece],
) -> Vec<&'a Piece> {
    let is_impl = matches!(item.role, PieceRole::Impl | PieceRole::TraitImpl);
    if !is_impl || !test_only.iter().any(|it| item.contains(it)) {
        return vec![item];
    }
    let methods = all
        .iter()
        .filter(|it| item.contains(it) && !it.contains(item));
    methods
        .filter(|method| !test_only.iter().any(|it| it.contains(method)))
        .collect()
}

/// Adds each import at the end of its module. `tests` has the offsets of `source`, whose pieces are
/// `all`.
fn with_imports(
    mut tests: Source,
    source: &Source,
    all: &[Piece],
    imports: BTreeSet<Import>,
) -> Source {
    let mut files = Outline::of(source).module_files;
    files.push((Vec::new(), FileId::Main));
    let end_of = |module: &[String]| {
        if let Some((_, file)) = files.iter().rfind(|(it, _)| it == module) {
            return Some((*file, source.text_of(*file).len()));
        }
        let mut inline = all.iter().filter(|it| it.role == PieceRole::Module);
        let inline = inline.find(|it| path_of(it) == module)?;
        Some((inline.file, inline.range.end - 1))
    };
    let places = imports
        .into_iter()
        .filter_map(|(module, home)| Some((end_of(&module)?, home)));
    for ((file, offset), home) in BTreeSet::from_iter(places).into_iter().rev() {
        let path = String::from_iter(home.iter().map(|it| format!("{it}::")));
        let text = tests.text_mut(file);
        let line_break = if offset == text.len() { "\n" } else { "" };
        text.insert_str(
            offset,
            &format!("{line_break}#[allow(warnings)] pub use crate::{path}*;"),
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
fn items(pieces: &[Piece]) -> Vec<&Piece> {
    let mut items: Vec<&Piece> = Vec::new();
    for piece in pieces {
        let is_method = items
            .last()
            .is_some_and(|it| it.role == PieceRole::Impl && it.contains(piece));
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
