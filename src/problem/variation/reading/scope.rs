//! Finds the tests of a file, and what each needs from the modules around it.

use std::collections::BTreeSet;

use syn::{Item, ItemFn, UseTree};

use super::dependence::Names;
use super::statements::{self, Body};
use crate::submission::Source;
use crate::submission::pieces::{self, Piece, PieceRole};
use crate::value::syntax;
use crate::variation::term::{is_capitalised, word_set};

/// More tests than this would teach little, and take long to read.
const MAX_TESTS: usize = 300;

/// One name that a `use` brings in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// Such as `std::fmt::Write as _`.
    pub path: String,
    /// This is `*` for a glob.
    pub name: String,
}

pub struct ReadTest {
    pub path: String,
    pub body: Body,
    /// The words of its code, and of the helpers that it uses.
    pub words: BTreeSet<String>,
    /// The imports of the modules around it, apart from the outermost.
    pub imports: Vec<Import>,
    /// The items of those modules that it uses.
    pub items: Vec<String>,
}

/// An item that is not a test.
struct Helper<'a> {
    piece: &'a Piece,
    name: &'a String,
    code: &'a str,
    words: BTreeSet<String>,
}

fn add_imports(tree: &UseTree, start: &str, imports: &mut Vec<Import>) {
    let mut add = |path: String, name: String| imports.push(Import { path, name });
    match tree {
        UseTree::Path(it) => add_imports(&it.tree, &format!("{start}{}::", it.ident), imports),
        UseTree::Group(it) => (it.items.iter()).for_each(|it| add_imports(it, start, imports)),
        UseTree::Glob(_) => add(format!("{start}*"), "*".to_owned()),
        UseTree::Name(it) if it.ident == "self" => {
            let path = start.trim_end_matches("::");
            let name = path.rsplit("::").next().unwrap_or(path);
            add(path.to_owned(), name.to_owned());
        }
        UseTree::Name(it) => add(format!("{start}{}", it.ident), it.ident.to_string()),
        UseTree::Rename(it) => add(
            format!("{start}{} as {}", it.ident, it.rename).replace("::self as", " as"),
            it.rename.to_string(),
        ),
    }
}

fn imports_of(code: &str) -> Vec<Import> {
    let read = |file: syn::File| {
        let mut imports = Vec::new();
        for item in file.items {
            if let Item::Use(import) = item {
                add_imports(&import.tree, "", &mut imports);
            }
        }
        imports
    };
    syntax::parse_file(code, read).unwrap_or_default()
}

/// The names of the helpers that use a `known` word, directly or through other helpers.
fn reaching(helpers: &[Helper], known: impl Fn(&String) -> bool) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    loop {
        let reaches = |it: &&Helper| it.words.iter().any(|it| known(it) || found.contains(it));
        let next: BTreeSet<String> = helpers
            .iter()
            .filter(reaches)
            .map(|it| it.name.clone())
            .collect();
        if next.len() == found.len() {
            return found;
        }
        found = next;
    }
}

/// Returns the tests whose paths are among `tests`, and the imports at the top of the file. That
/// top is the module `top` of `source`.
pub fn read_file(
    source: &Source,
    top: &[String],
    tests: &[String],
    api: &BTreeSet<String>,
) -> (Vec<ReadTest>, Vec<Import>) {
    let start: String = top.iter().map(|it| format!("{it}::")).collect();
    let paths = Vec::from_iter(tests.iter().map(|it| format!("{start}{it}")));
    let mut pieces = pieces::pieces(source, &paths);
    pieces.retain(|it| it.module.starts_with(top));
    let code_of = |piece: &Piece| &source.text_of(piece.file)[piece.code_start..piece.range.end];
    let is_test = |it: &Piece| it.path().is_some_and(|path| it.tests == [path]);
    let mut helpers = Vec::new();
    let mut imports: Vec<(&[String], Import)> = Vec::new();
    for piece in pieces.iter().filter(|it| !is_test(it)) {
        let code = code_of(piece);
        match (piece.role, &piece.name) {
            (PieceRole::Import, _) if code.ends_with(';') && !code.contains("prelude_import") => {
                let found = imports_of(code).into_iter();
                imports.extend(found.map(|it| (&piece.module[..], it)));
            }
            (PieceRole::Other | PieceRole::Impl | PieceRole::TraitImpl, Some(name))
                if !code.contains("rustc_test_marker") =>
            {
                helpers.push(Helper {
                    words: word_set(code),
                    piece,
                    name,
                    code,
                });
            }
            _ => {}
        }
    }
    // A helper may only build a value of one of the crate's types, unless those have constructors.
    let is_function =
        |it: &String| api.contains(it) && (!is_capitalised(it) || api.contains("new"));
    let is_assertion = |it: &String| it.starts_with("assert") || it == "panic";
    let names = Names {
        api: api.clone(),
        callers: reaching(&helpers, is_function),
        checkers: reaching(&helpers, is_assertion),
    };
    let read = |test: &Piece| {
        let is_around =
            |module: &[String]| module.len() > top.len() && test.module.starts_with(module);
        let (used, words) = used_helpers(code_of(test), &helpers, &test.module);
        let inlinable = used.iter().filter(|it| names.checkers.contains(it.name));
        let code = String::from_iter(inlinable.map(|it| it.code)) + code_of(test);
        let around = imports.iter().filter(|(module, _)| is_around(module));
        let around = around.map(|(_, it)| it.clone());
        let items = used.iter().filter(|it| is_around(&it.piece.module));
        Some(ReadTest {
            path: test.path()?.strip_prefix(&start)?.to_owned(),
            body: syntax::parse_file(&code, |file| last_function(file, &names)).ok()??,
            imports: around
                .filter(|it| !it.path.starts_with("super::"))
                .collect(),
            items: items.map(|it| it.code.to_owned()).collect(),
            words,
        })
    };
    let tests = pieces.iter().filter(|it| is_test(it)).take(MAX_TESTS);
    let tests = tests.filter_map(read).collect();
    imports.retain(|(module, _)| *module == top);
    (tests, imports.into_iter().map(|(_, it)| it).collect())
}

/// The helpers that `code` in `module` leads to, and the words of them all.
fn used_helpers<'a>(
    code: &str,
    helpers: &'a [Helper<'a>],
    module: &[String],
) -> (Vec<&'a Helper<'a>>, BTreeSet<String>) {
    let mut words = word_set(code);
    loop {
        let is_in_reach = |it: &Helper| {
            module.starts_with(&it.piece.module)
                || it.piece.module.iter().any(|it| words.contains(it))
        };
        let used = helpers
            .iter()
            .filter(|it| words.contains(it.name) && is_in_reach(it));
        let used = Vec::from_iter(used);
        let before = words.len();
        words.extend(used.iter().flat_map(|it| it.words.clone()));
        if words.len() == before {
            return (used, words);
        }
    }
}

fn last_function(file: syn::File, names: &Names) -> Option<Body> {
    let function = |item: Item| match item {
        Item::Fn(function) => Some(function),
        _ => None,
    };
    let functions: Vec<ItemFn> = file.items.into_iter().filter_map(function).collect();
    let (test, helpers) = functions.split_last()?;
    statements::read(test, helpers, names)
}
