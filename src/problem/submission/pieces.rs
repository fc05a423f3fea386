//! Divides a file of tests into pieces that can be taken out one by one.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::outline::Outline;
use super::package_files::with_all_test_modules_on;
use super::scan::{self, MAX_MODULE_DEPTH};
use super::source::{FileId, Source};
use super::tokens::{self, inside, is_mark, is_word, word};

const MAX_IMPORT_DEPTH: usize = 16;

/// An item, a name in a `use`, or one test among the arguments of a macro. Pieces may nest.
#[derive(Debug)]
pub struct Piece {
    pub file: FileId,
    /// For an item, this includes the comments before it.
    pub range: Range<usize>,
    /// The offset of its first token.
    pub code_start: usize,
    pub module: Vec<String>,
    pub role: PieceRole,
    /// The name that it defines, or for an `impl` that of its type.
    pub name: Option<String>,
    /// Other names that lead to it: the methods of a trait, or the items in a macro's arguments.
    pub defines: Vec<String>,
    /// The tests that go when it goes.
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceRole {
    /// A function with `#[test]`, or an attribute such as `#[tokio::test]`.
    Test,
    /// A module with `#[cfg(test)]`.
    TestModule,
    Module,
    Import,
    Trait,
    Impl,
    TraitImpl,
    /// A macro's call in the place of an item.
    MacroCall,
    Other,
}

impl Piece {
    pub fn contains(&self, other: &Self) -> bool {
        self.file == other.file
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }

    /// Whether it is a test, or a macro's call that makes some.
    pub fn makes_tests(&self) -> bool {
        let is_module = matches!(self.role, PieceRole::Module | PieceRole::TestModule);
        self.role == PieceRole::Test || (!self.tests.is_empty() && !is_module)
    }

    /// The path of what it defines, as the test runner would name it.
    pub fn path(&self) -> Option<String> {
        Some(
            [&self.module[..], std::slice::from_ref(self.name.as_ref()?)]
                .concat()
                .join("::"),
        )
    }
}

/// The pieces of `source`. `tests` are the full names of its tests, as far as they are known.
pub fn pieces(source: &Source, tests: &[String]) -> Vec<Piece> {
    let outline = Outline::of(source);
    let tests: Vec<Vec<&str>> = tests
        .iter()
        .map(|name| name.split("::").collect())
        .collect();
    let mut pieces = Vec::new();
    for file in source.rust_files() {
        let module = outline
            .module_files
            .iter()
            .find(|(_, other)| *other == file);
        let mut divider = Divider {
            file,
            tests: &tests,
            pieces: &mut pieces,
            item_start: 0,
        };
        let module = module.map_or(&[][..], |(path, _)| path);
        tokens::with_tokens(source.text_of(file), |stream| {
            divider.body(stream, 0, module, false)
        });
    }
    pieces
}

/// `source` with spaces in place of `pieces`, so that everything else keeps its line and offset.
pub fn blanked<'a>(source: &Source, pieces: impl IntoIterator<Item = &'a Piece>) -> Source {
    let mut source = source.clone();
    for piece in pieces {
        let text = source.text_mut(piece.file);
        let spaces = text[piece.range.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        text.replace_range(piece.range.clone(), &spaces.collect::<String>());
    }
    source
}

/// `source` without its own tests, and with everything else at its old offset. A test module stays
/// if other code names it, or may use its macros.
pub fn without_tests(source: &Source) -> Source {
    let pieces = pieces(source, &[]);
    let (tests, mut modules): (Vec<&Piece>, Vec<&Piece>) = pieces
        .iter()
        .filter(|piece| matches!(piece.role, PieceRole::Test | PieceRole::TestModule))
        .partition(|piece| piece.role == PieceRole::Test);
    modules
        .retain(|it| !source.text_of(it.file)[it.code_start..it.range.end].contains("macro_use"));
    loop {
        let rest = blanked(source, tests.iter().chain(&modules).copied());
        let texts = rest.rust_files().filter(|_| !modules.is_empty());
        let named: BTreeSet<String> = texts
            .flat_map(|it| tokens::path_words(rest.text_of(it)))
            .collect();
        let before = modules.len();
        modules.retain(|it| it.name.as_ref().is_none_or(|name| !named.contains(name)));
        if modules.len() == before {
            return rest;
        }
    }
}

/// `source` as a build of its tests sees it, with everything at its old offset. It lacks the test
/// modules whose files it does not have.
pub fn with_present_test_modules(source: &Source) -> Source {
    let whole = with_all_test_modules_on(source);
    let outline = Outline::of(&whole);
    let is_absent = |piece: &&Piece| {
        let has_file = |(path, _): &(Vec<String>, FileId)| Some(path.join("::")) == piece.path();
        piece.role == PieceRole::TestModule
            && source.text_of(piece.file)[piece.range.clone()].ends_with(';')
            && !outline.module_files.iter().any(has_file)
    };
    blanked(&whole, pieces(source, &[]).iter().filter(is_absent))
}

struct Divider<'a> {
    file: FileId,
    tests: &'a [Vec<&'a str>],
    pieces: &'a mut Vec<Piece>,
    /// The offset of the first token of the item that is being divided.
    item_start: usize,
}

fn range_of(tokens: &[TokenTree]) -> Range<usize> {
    let offsets = |token: Option<&TokenTree>| token.map_or(0..0, |token| token.span().byte_range());
    offsets(tokens.first()).start..offsets(tokens.last()).end
}

/// The names that follow a keyword such as `fn` or `static` among `tokens`.
fn defined_in(tokens: &[TokenTree]) -> Vec<String> {
    const KEYWORDS: [&str; 8] = [
        "const", "enum", "fn", "mod", "ref", "static", "struct", "type",
    ];
    let pairs = tokens.windows(2);
    let definitions = pairs.filter(|pair| KEYWORDS.iter().any(|it| is_word(&pair[0], it)));
    let names = definitions.filter_map(|pair| word(&pair[1]));
    names
        .filter(|it| !KEYWORDS.contains(&it.as_str()))
        .collect()
}

impl Divider<'_> {
    fn add(
        &mut self,
        range: Range<usize>,
        module: &[String],
        role: PieceRole,
        name: Option<String>,
    ) -> &mut Piece {
        let piece = Piece {
            file: self.file,
            code_start: self.item_start.max(range.start),
            range,
            module: module.to_vec(),
            role,
            name,
            defines: Vec::new(),
            tests: Vec::new(),
        };
        self.pieces.push_mut(piece)
    }

    /// The tests in `module` or below whose path from there `fits`.
    fn tests_in(&self, module: &[String], fits: impl Fn(&[&str]) -> bool) -> Vec<String> {
        let is_there = |path: &&Vec<&str>| {
            path.len() > module.len()
                && module.iter().eq(&path[..module.len()])
                && fits(&path[module.len()..])
        };
        self.tests
            .iter()
            .filter(is_there)
            .map(|path| path.join("::"))
            .collect()
    }

    /// Divides the body of a file, a module or an `impl`, which starts at the offset `start`.
    fn body(&mut self, stream: TokenStream, mut start: usize, module: &[String], is_impl: bool) {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        for item in tokens::split_items(&level) {
            let end = range_of(item).end;
            let is_inner_attribute =
                item.len() == 3 && is_mark(&item[0], '#') && is_mark(&item[1], '!');
            if !is_inner_attribute {
                self.item_start = range_of(item).start;
                self.item(item, start.min(end)..end, module, is_impl);
            }
            start = end;
        }
    }

    fn item(
        &mut self,
        whole: &[TokenTree],
        range: Range<usize>,
        module: &[String],
        is_in_impl: bool,
    ) {
        let (attributes, item) = tokens::split_attributes(whole);
        let Some((keyword, rest)) = scan::keyword(item) else {
            return self.macro_call(item, range, module);
        };
        let name = rest
            .iter()
            .find(|token| !is_word(token, "mut"))
            .and_then(word);
        let body = rest.last().and_then(|last| {
            Some((
                inside(last, Delimiter::Brace)?,
                last.span().byte_range().start + 1,
            ))
        });
        let own_tests = self.tests_in(module, |path| {
            !is_in_impl && Some(path[0]) == name.as_deref()
        });
        match (keyword, body) {
            ("use", _) => {
                self.add(range, module, PieceRole::Import, None);
                self.imports(rest.split_last().map_or(rest, |(_, tree)| tree), module, 0);
            }
            ("mod", body) => {
                let is_for_tests = attributes
                    .iter()
                    .any(|attribute| scan::is_cfg_test(attribute));
                let role = if is_for_tests {
                    PieceRole::TestModule
                } else {
                    PieceRole::Module
                };
                self.add(range, module, role, name.clone()).tests = own_tests;
                if let Some((body, start)) = body
                    && let Some(name) = name
                    && module.len() < MAX_MODULE_DEPTH
                {
                    self.body(body, start, &[module, &[name]].concat(), false);
                }
            }
            ("impl", Some((body, start))) if !is_in_impl => {
                let header = &rest[..rest.len() - 1];
                let name = scan::implementing_type(header);
                if tokens::outside_generics(header).any(|token| is_word(token, "for")) {
                    self.add(range, module, PieceRole::TraitImpl, name);
                } else {
                    self.add(range, module, PieceRole::Impl, name);
                    self.body(body, start, module, true);
                }
            }
            ("trait", Some((body, _))) => {
                self.add(range, module, PieceRole::Trait, name).defines =
                    defined_in(&Vec::from_iter(body));
            }
            _ => {
                let is_test =
                    keyword == "fn" && attributes.iter().any(|it| tokens::is_test_attribute(it));
                let role = if is_test {
                    PieceRole::Test
                } else {
                    PieceRole::Other
                };
                let piece = self.add(range, module, role, name.filter(|it| it != "_"));
                if keyword == "fn" {
                    piece.tests = own_tests;
                }
            }
        }
    }

    /// Adds a piece for each branch of a `use`. At the top, the item itself is that piece.
    fn imports(&mut self, list: &[TokenTree], module: &[String], depth: usize) {
        for branch in list.split_inclusive(|token| is_mark(token, ',')) {
            let path = branch
                .split_last()
                .filter(|(last, _)| is_mark(last, ','))
                .map_or(branch, |(_, path)| path);
            let name = path.last().and_then(word);
            if depth > 0 {
                self.add(range_of(branch), module, PieceRole::Import, name);
            } else if let Some(item) = self.pieces.last_mut() {
                item.name = name;
            }
            if let Some(inner) = path
                .last()
                .and_then(tokens::inside_any)
                .filter(|_| depth < MAX_IMPORT_DEPTH)
            {
                self.imports(&Vec::from_iter(inner), module, depth + 1);
            }
        }
    }

    /// A macro may make tests from the names in its arguments. If it makes several, each name
    /// starts a piece that runs to the next.
    fn macro_call(&mut self, item: &[TokenTree], range: Range<usize>, module: &[String]) {
        let arguments: Vec<TokenTree> = item
            .iter()
            .find_map(tokens::inside_any)
            .into_iter()
            .flatten()
            .collect();
        let mut words = BTreeSet::new();
        tokens::each_level(arguments.iter().cloned().collect(), |level| {
            words.extend(level.iter().filter_map(word))
        });
        let made = self.tests_in(module, |path| {
            words.contains(path[0]) && !self.is_written_out(module, path[0])
        });
        let mut starts: Vec<(usize, Vec<String>)> = Vec::new();
        for (position, name) in arguments
            .iter()
            .enumerate()
            .filter_map(|(at, token)| Some((at, word(token)?)))
        {
            let tests = self.tests_in(module, |path| path[0] == name);
            let is_new = |test: &String| {
                made.contains(test) && !starts.iter().any(|(_, earlier)| earlier.contains(test))
            };
            if tests.first().is_some_and(is_new) {
                starts.push((start_of_entry(&arguments, position), tests));
            }
        }
        let is_divisible = starts.len() > 1;
        let whole = self.add(range, module, PieceRole::MacroCall, None);
        whole.tests = made;
        whole.defines = defined_in(&arguments);
        let ends: Vec<usize> = starts
            .iter()
            .skip(1)
            .map(|(start, _)| *start)
            .chain([arguments.len()])
            .collect();
        for ((start, tests), end) in starts.into_iter().zip(ends).filter(|_| is_divisible) {
            let entry = &arguments[start..end.max(start)];
            let piece = self.add(range_of(entry), module, PieceRole::Other, None);
            piece.tests = tests;
        }
    }

    /// Whether an earlier item is the test or the module `name`, so that no macro makes it.
    fn is_written_out(&self, module: &[String], name: &str) -> bool {
        let is_it = |piece: &Piece| piece.module == module && piece.name.as_deref() == Some(name);
        self.pieces
            .iter()
            .any(|piece| is_it(piece) && !piece.tests.is_empty())
    }
}

/// Where the entry starts whose name is at `position`: at the keywords and attributes before it.
fn start_of_entry(arguments: &[TokenTree], mut position: usize) -> usize {
    loop {
        position -= match &arguments[..position] {
            [.., last] if word(last).is_some_and(|it| ["fn", "async", "test"].contains(&&*it)) => 1,
            [.., hash, last]
                if is_mark(hash, '#') && inside(last, Delimiter::Bracket).is_some() =>
            {
                2
            }
            _ => return position,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "use a::{B, c::{d, E}};\nmod m {\n// On one.\n#[test] fn one() { let sum = d(); }\n}\n\
                        cases! { two: 2, #[ignore] three: E::new(3), }\n";

    fn without(test: &str) -> String {
        let source = Source::new("t.rs", TEXT);
        let pieces = pieces(&source, &["m::one".into(), "two".into(), "three".into()]);
        let piece = pieces
            .iter()
            .filter(|piece| piece.tests == [test])
            .min_by_key(|piece| piece.range.len());
        let text = blanked(&source, piece).text;
        assert_eq!(
            (text.len(), text.lines().count()),
            (TEXT.len(), TEXT.lines().count())
        );
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_test_goes_with_its_comment_and_an_entry_with_its_attribute() {
        assert!(without("m::one").contains("mod m { } cases!"));
        assert!(without("two").ends_with("cases! { #[ignore] three: E::new(3), }"));
        assert!(without("three").ends_with("cases! { two: 2, }"));
    }

    #[test]
    fn names_in_a_use_are_pieces() {
        let pieces = pieces(&Source::new("t.rs", TEXT), &[]);
        let imports = pieces.iter().filter(|it| it.role == PieceRole::Import);
        let names: Vec<&str> = imports.filter_map(|it| it.name.as_deref()).collect();
        assert_eq!(names, ["B", "d", "E"]);
    }
}
