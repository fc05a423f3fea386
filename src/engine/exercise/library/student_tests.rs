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
    let in_reference = items(&reference);
    let test_modules = pieces::pieces(&written, &[]).into_iter();
    let test_modules = test_modules.filter(|it| it.role == PieceRole::TestModule);
    let test_modules = Vec::from_iter(test_modules.filter_map(|it| it.path()));
    // A student may move an item to a module of their own. Its tests there must not use that copy.
    let home_of = |item: &Piece| {
        let is_in_tests = source
            .path_of(item.file)
            .is_some_and(|it| it.starts_with(TEST_FOLDER))
            || (1..=item.module.len())
                .any(|it| test_modules.contains(&item.module[..it].join("::")));
        let is_its_like =
            |it: &&Piece| it.name.is_some() && it.name == item.name && it.role != PieceRole::Module;
        let is_movable = !is_in_tests && item.role != PieceRole::Module;
        in_reference
            .iter()
            .find(is_its_like)
            .filter(|_| is_movable)
            .map(|it| &it.module)
    };
    let mut replaced = items(&source);
    replaced.retain(|it| given.contains(&identity(&source, it)) || home_of(it).is_some());
    let (modules, others): (Vec<&Piece>, Vec<&Piece>) =
        replaced.iter().partition(|it| it.role == PieceRole::Module);
    let mut homes = BTreeSet::from_iter(
        modules
            .iter()
            .filter_map(|it| Some((it.path()?, it.path()?))),
    );
    let moved = others
        .iter()
        .filter(|it| !given.contains(&identity(&source, it)));
    homes.extend(moved.filter_map(|it| Some((it.module.join("::"), home_of(it)?.join("::")))));
    homes.insert((String::new(), String::new()));
    let import = |(module, home): (String, String)| {
        let (file, offset) = end_of_module(&source, &module)?;
        Some((
            file,
            offset,
            format!("crate::{home}").trim_end_matches(':').to_owned(),
        ))
    };
    let mut imports = Vec::from_iter(homes.into_iter().filter_map(import));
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

/// The place at which an item can be added to the module at `path`.
fn end_of_module(source: &Source, path: &str) -> Option<(FileId, usize)> {
    let mut files = Outline::of(source).module_files;
    files.push((Vec::new(), FileId::Main));
    if let Some((_, file)) = files.iter().rfind(|(it, _)| it.join("::") == path) {
        return Some((*file, source.text_of(*file).len()));
    }
    let mut pieces = pieces::pieces(source, &[]).into_iter();
    let module =
        pieces.find(|it| it.role == PieceRole::Module && it.path().as_deref() == Some(path))?;
    Some((module.file, module.range.end - 1))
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
