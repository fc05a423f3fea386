//! Finds the tests that are written in a crate's own source, and takes them out of it.

use std::ops::Range;
use std::path::Path;

use proc_macro2::{Delimiter, TokenTree};
use rjudge_base::Mistake;
use rjudge_problem::submission::pieces::{self, Piece, PieceRole};
use rjudge_problem::submission::{FileId, MAX_FILES, Outline, Source, tokens};

use super::tree::{Tree, beside};

/// A `#[cfg(test)]` module, or the `#[test]` functions that stand directly in another module.
#[derive(Clone)]
pub struct TestModule {
    pub file: FileId,
    /// The module whose child it is.
    pub parent: Vec<String>,
    /// Loose functions have none.
    pub name: Option<String>,
    /// What to cut from the file to remove it.
    pub ranges: Vec<Range<usize>>,
    /// Its contents, as a file of their own.
    pub body: String,
    /// The tests that are written out, by their paths in `body`. Macros may make more.
    pub tests: Vec<WrittenTest>,
}

#[derive(Clone)]
pub struct WrittenTest {
    pub path: String,
    /// Its place in the crate's file.
    pub range: Range<usize>,
    /// Its code, in a form that layout and comments do not change.
    pub code: String,
}

impl TestModule {
    /// What stands before a test's path in `body` when Cargo names it.
    pub fn prefix(&self) -> String {
        let parts = self.parent.iter().chain(&self.name);
        parts.map(|part| format!("{part}::")).collect()
    }

    pub fn test(&self, path: &str) -> Option<&WrittenTest> {
        self.tests.iter().find(|test| test.path == path)
    }

    /// The imports and helpers around its tests, in the form of [`WrittenTest::code`].
    pub fn frame(&self) -> String {
        plain_code(&without_tests(&self.body, |_| true))
    }
}

/// `text` without layout and comments, and without the commas that formatting adds.
pub fn plain_code(text: &str) -> String {
    let code = tokens::with_tokens(text, |stream| stream.to_string());
    let code: String = code.as_deref().unwrap_or(text).split_whitespace().collect();
    code.replace(",)", ")")
        .replace(",]", "]")
        .replace(",}", "}")
}

/// `text` without `ranges`, which may overlap.
pub fn cut(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut kept = String::new();
    let mut offset = 0;
    for range in ranges {
        kept += &text[offset..range.start.max(offset)];
        offset = offset.max(range.end);
    }
    kept + &text[offset..]
}

/// `text` without the written tests whose paths are `unwanted`.
pub fn without_tests(text: &str, unwanted: impl Fn(&str) -> bool) -> String {
    let pieces = pieces::pieces(&Source::new("", text), &[]);
    let is_unwanted = |piece: &&Piece| {
        piece.role == PieceRole::Test && piece.path().is_some_and(|path| unwanted(&path))
    };
    let ranges = pieces.iter().filter(is_unwanted);
    cut(text, ranges.map(|piece| piece.range.clone()).collect())
}

/// The parts of a `mod` item, as offsets in its own text.
#[derive(Default)]
struct ModuleItem {
    start: usize,
    attributes: Vec<Range<usize>>,
    path: Option<String>,
    body: Option<Range<usize>>,
}

fn module_item(text: &str) -> ModuleItem {
    let read = |stream: proc_macro2::TokenStream| {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        let mut item = ModuleItem {
            start: level.first().map_or(0, |it| it.span().byte_range().start),
            ..ModuleItem::default()
        };
        for token in &level {
            let range = token.span().byte_range();
            if tokens::inside(token, Delimiter::Brace).is_some() {
                item.body = Some(range.start + 1..range.end - 1);
            } else if let Some(inner) = tokens::inside(token, Delimiter::Bracket) {
                match &Vec::from_iter(inner)[..] {
                    [key, _, value] if tokens::is_word(key, "path") => {
                        item.path = tokens::string(value)
                    }
                    [key, ..] if tokens::is_word(key, "cfg") => item.attributes.push(range),
                    _ => {}
                }
            }
        }
        item
    };
    tokens::with_tokens(text, read).unwrap_or_default()
}

/// `source` with each file behind a `#[cfg(test)] mod name;` written in its place.
pub fn with_test_files_inline(tree: &Tree, mut source: Source) -> Result<Source, Mistake> {
    for _ in 0..MAX_FILES {
        let pieces = pieces::pieces(&source, &[]);
        let outline = Outline::of(&source);
        let is_for_tests = |piece: &&Piece| {
            let holds_it = |it: &Piece| it.role == PieceRole::TestModule && it.contains(piece);
            matches!(piece.role, PieceRole::TestModule | PieceRole::Module)
                && source.text_of(piece.file)[piece.range.clone()].ends_with(';')
                && pieces.iter().any(holds_it)
        };
        let mut declared = pieces.iter().filter(is_for_tests);
        let found =
            declared.find_map(|piece| Some((piece, file_of(tree, &source, &outline, piece)?)));
        let Some((piece, place)) = found else {
            break;
        };
        let body = format!(" {{\n{}}}", tree.text(&place)?);
        let end = piece.range.end;
        source
            .text_mut(piece.file)
            .replace_range(end - 1..end, &body);
        let name = source.name.clone();
        source
            .modules
            .retain(|(path, _)| beside(&name, path) != place);
    }
    Ok(source)
}

/// The place of the file that a `mod name;` stands for.
fn file_of(tree: &Tree, source: &Source, outline: &Outline, piece: &Piece) -> Option<String> {
    let own = place_of(source, piece.file);
    let item = module_item(&source.text_of(piece.file)[piece.range.clone()]);
    if let Some(path) = item.path {
        return Some(beside(&own, &path)).filter(|place| tree.has(place) && *place != own);
    }
    let mut module_files = outline.module_files.iter();
    let outer = module_files.find(|(_, file)| *file == piece.file);
    let stem = outer.and_then(|_| Path::new(&own).file_stem()?.to_str());
    let inline = piece.module.iter().skip(outer.map_or(0, |it| it.0.len()));
    let folders = stem.filter(|stem| *stem != "mod").into_iter();
    let parts = folders.chain(inline.chain(&piece.name).map(String::as_str));
    let path = Vec::from_iter(parts).join("/");
    let places = [format!("{path}.rs"), format!("{path}/mod.rs")];
    let mut places = places.iter().map(|place| beside(&own, place));
    places.find(|place| tree.has(place))
}

/// The place in its package of one of the files of `source`.
pub fn place_of(source: &Source, file: FileId) -> String {
    let path = source.path_of(file);
    path.map_or(source.name.clone(), |path| beside(&source.name, path))
}

/// `text` moved to the left margin. Lines inside a string literal stay as they are.
fn dedented(text: &str) -> String {
    let literals = tokens::literal_ranges(text);
    let mut offset = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        let is_in_literal = |it: &Range<usize>| it.start < offset && offset < it.end;
        lines.push((line, !literals.iter().any(is_in_literal)));
        offset += line.len();
    }
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let code = lines
        .iter()
        .filter(|(line, is_code)| *is_code && !line.trim().is_empty());
    let margin = code.map(|(line, _)| indentation(line)).min().unwrap_or(0);
    let moved = lines.iter().map(|(line, is_code)| {
        let removed = if *is_code { margin } else { 0 };
        &line[removed.min(indentation(line))..]
    });
    format!("{}\n", moved.collect::<String>().trim())
}

pub fn test_modules(source: &Source) -> Vec<TestModule> {
    let pieces = pieces::pieces(source, &[]);
    let text_of = |piece: &Piece| &source.text_of(piece.file)[piece.range.clone()];
    let all_tests = || pieces.iter().filter(|it| it.role == PieceRole::Test);
    let written = |test: &Piece, depth: usize| WrittenTest {
        path: Vec::from_iter(test.module.iter().skip(depth).chain(&test.name).cloned()).join("::"),
        range: test.range.clone(),
        code: plain_code(text_of(test)),
    };
    let mut modules: Vec<TestModule> = Vec::new();
    let mut taken: Option<&Piece> = None;
    for piece in &pieces {
        if taken.is_some_and(|outer| outer.contains(piece)) {
            continue;
        }
        let text = text_of(piece);
        let is_named_for_tests = piece.role == PieceRole::Module
            && matches!(piece.name.as_deref(), Some("tests" | "test"))
            && all_tests().any(|test| piece.contains(test));
        let mut module = TestModule {
            file: piece.file,
            parent: piece.module.clone(),
            name: None,
            ranges: Vec::new(),
            body: String::new(),
            tests: Vec::new(),
        };
        if piece.role == PieceRole::TestModule || is_named_for_tests {
            let item = module_item(text);
            let Some(body) = item.body else { continue };
            let conditions = item.attributes.into_iter().map(|range| &text[range]);
            let conditions = conditions.filter(|it| plain_code(it) != "[cfg(test)]");
            module.body = conditions.map(|it| format!("#!{it}\n")).collect();
            module.body += &dedented(&text[body]);
            module.name.clone_from(&piece.name);
            // A comment before the module may be about the student's task, so it stays.
            let start = piece.range.start + text[..item.start].trim_end().len();
            module.ranges.push(start..piece.range.end);
            let tests = all_tests().filter(|test| piece.contains(test));
            module.tests = tests
                .map(|it| written(it, piece.module.len() + 1))
                .collect();
            modules.push(module);
            taken = Some(piece);
        } else if piece.role == PieceRole::Test {
            let is_its_home = |it: &TestModule| {
                it.name.is_none() && it.file == piece.file && it.parent == piece.module
            };
            let position = modules.iter().position(is_its_home).unwrap_or_else(|| {
                modules.push(module);
                modules.len() - 1
            });
            let home = &mut modules[position];
            let start = module_item(text).start;
            let start = text[..start].rfind("\n\n").unwrap_or(0);
            home.ranges.push(piece.range.start + start..piece.range.end);
            home.body += &format!("{}\n", dedented(&text[start..]));
            home.tests.push(written(piece, piece.module.len()));
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_leaves_the_comment_before_it_and_keeps_its_strings() {
        let text = "mod a {\n    // TODO: f\n\n    #[cfg(all(test, unix))]\n    mod tests {\n        \
                    #[test]\n        fn one() { f(\"x\n        y\"); }\n    }\n}\n";
        let [module] = &test_modules(&Source::new("lib.rs", text))[..] else {
            panic!()
        };
        assert_eq!(module.prefix(), "a::tests::");
        assert_eq!(
            module.body,
            "#![cfg(all(test, unix))]\n#[test]\nfn one() { f(\"x\n        y\"); }\n"
        );
        assert_eq!(
            cut(text, module.ranges.clone()),
            "mod a {\n    // TODO: f\n}\n"
        );
    }
}
