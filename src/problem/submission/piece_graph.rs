//! Which pieces of a file of tests may need which others.
//!
//! It goes by spelling, so it finds every need and some that are not real. Callers ask the compiler
//! wherever the difference matters.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proc_macro2::TokenTree;

use super::pieces::{self, Piece, PieceRole};
use super::source::{FileId, Source};
use super::tokens;

/// An item with one of these words has an effect although nothing names it.
const SELF_STARTING_WORDS: [&str; 5] = ["ctor", "extern", "global_allocator", "no_mangle", "used"];

pub struct PieceGraph {
    pub pieces: Vec<Piece>,
    /// For each piece, the piece that it lies in, or the `mod` item of its file.
    parents: Vec<Option<usize>>,
    /// For each piece, its words outside the pieces that lie in it.
    words: Vec<BTreeSet<String>>,
    by_name: BTreeMap<String, Vec<usize>>,
}

/// Each word of `text` with its offset. A name in the braces of a format string counts too.
fn words_of(text: &str) -> Vec<(usize, String)> {
    let mut words = Vec::new();
    let mut visit = |level: &[TokenTree]| {
        for token in level {
            let offset = token.span().byte_range().start;
            words.extend(tokens::word(token).map(|word| (offset, word)));
            let literal = tokens::string(token).unwrap_or_default();
            for rest in literal.split('{').skip(1) {
                let name = rest.split(['}', ':']).next().unwrap_or_default();
                words.push((offset, name.to_owned()));
            }
        }
    };
    tokens::with_tokens(text, |stream| tokens::each_level(stream, &mut visit));
    words.sort();
    words
}

impl PieceGraph {
    /// `tests` are the full names of the tests in `source`, as far as they are known.
    pub fn of(source: &Source, tests: &[String]) -> Self {
        let mut pieces = pieces::pieces(source, tests);
        pieces.sort_by_key(|it| (it.file, it.range.start, std::cmp::Reverse(it.range.end)));
        let is_module = |it: &Piece| matches!(it.role, PieceRole::Module | PieceRole::TestModule);
        let modules: BTreeMap<String, usize> = (pieces.iter().enumerate())
            .filter(|(_, piece)| is_module(piece))
            .filter_map(|(position, piece)| Some((piece.path()?, position)))
            .collect();
        let mut parents = Vec::new();
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut open: Vec<usize> = Vec::new();
        for (position, piece) in pieces.iter().enumerate() {
            open.retain(|outer| pieces[*outer].contains(piece));
            parents.push(
                open.last()
                    .or(modules.get(&piece.module.join("::")))
                    .copied(),
            );
            open.push(position);
            for name in piece.name.iter().chain(&piece.defines) {
                by_name.entry(name.clone()).or_default().push(position);
            }
        }
        let mut graph = Self {
            words: vec![BTreeSet::new(); pieces.len()],
            pieces,
            parents,
            by_name,
        };
        for file in source.rust_files() {
            for (offset, word) in words_of(source.text_of(file)) {
                if let Some(position) = graph.at(file, offset) {
                    graph.words[position].insert(word);
                }
            }
        }
        graph
    }

    /// The smallest piece that holds this place.
    pub fn at(&self, file: FileId, offset: usize) -> Option<usize> {
        let pieces = &self.pieces;
        let after = pieces.partition_point(|it| (it.file, it.range.start) <= (file, offset));
        self.with_parents(after.checked_sub(1)?)
            .find(|it| pieces[*it].file == file && pieces[*it].range.contains(&offset))
    }

    pub fn with_parents(&self, position: usize) -> impl Iterator<Item = usize> {
        let parents = std::iter::successors(Some(position), |it| self.parents[*it]);
        // Modules that name each other's files would lead round in a circle.
        parents.take(self.pieces.len())
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.pieces.len()
    }

    pub fn mentions(&self, position: usize, word: &str) -> bool {
        self.words[position].contains(word)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The items that define `name`, without imports and `impl` blocks.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        let roles = [PieceRole::Other, PieceRole::Trait, PieceRole::MacroCall];
        self.named(name)
            .filter(move |it| roles.contains(&self.pieces[*it].role))
    }

    /// Marks `roots` and all that they may need, but no piece that is `barred`. A test is never
    /// needed by another.
    pub fn needed_by(
        &self,
        roots: impl IntoIterator<Item = usize>,
        barred: &dyn Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut needed = vec![false; self.pieces.len()];
        let mut mentioned: BTreeSet<&str> = BTreeSet::new();
        let mut pending: Vec<usize> = roots.into_iter().collect();
        let is_helper = |it: &usize| !self.pieces[*it].makes_tests() && !barred(*it);
        let helpers: Vec<usize> = self.positions().filter(is_helper).collect();
        while !pending.is_empty() {
            for position in pending.iter().flat_map(|it| self.with_parents(*it)) {
                if !std::mem::replace(&mut needed[position], true) {
                    mentioned.extend(self.words[position].iter().map(String::as_str));
                }
            }
            let is_new = |it: &usize| !needed[*it] && self.is_called_for(*it, &needed, &mentioned);
            pending = helpers.iter().copied().filter(is_new).collect();
        }
        needed
    }

    fn is_called_for(&self, position: usize, needed: &[bool], mentioned: &BTreeSet<&str>) -> bool {
        let piece = &self.pieces[position];
        let mut names = piece.name.iter().chain(&piece.defines);
        let is_mentioned = names.any(|name| mentioned.contains(name.as_str()));
        let parent = self.parents[position];
        let scope = self.with_parents(position).skip(1);
        let mut scope = scope.filter(|it| self.pieces[*it].role != PieceRole::Import);
        let is_in_scope = scope.next().is_none_or(|it| needed[it]);
        let local = |name: &Option<String>| -> Vec<usize> {
            name.iter().flat_map(|it| self.definitions(it)).collect()
        };
        let is_trait = |it: &usize| self.pieces[*it].role == PieceRole::Trait;
        let any_needed = |all: &[usize]| all.iter().any(|it| needed[*it]);
        match piece.role {
            // The methods of a trait are used without its name, so an import that may be one stays.
            PieceRole::Import => {
                let may_be_trait = match &piece.name {
                    Some(name) if name != "_" && name != "self" => {
                        name.starts_with(char::is_uppercase)
                            && local(&piece.name).iter().all(is_trait)
                    }
                    _ => true,
                };
                is_in_scope && (is_mentioned || may_be_trait)
            }
            PieceRole::TraitImpl if !local(&piece.name).is_empty() => {
                any_needed(&local(&piece.name))
            }
            PieceRole::TraitImpl => {
                let own = self.words[position].iter().flat_map(|it| self.named(it));
                let traits: Vec<usize> = own.filter(is_trait).collect();
                any_needed(&traits) || (traits.is_empty() && is_in_scope)
            }
            PieceRole::Trait => is_mentioned,
            PieceRole::Impl => false,
            _ => match parent.map(|it| &self.pieces[it]) {
                Some(block) if block.role == PieceRole::Impl => {
                    let types = local(&block.name);
                    is_mentioned && (types.is_empty() || any_needed(&types))
                }
                _ => {
                    let has = |word: &&str| self.mentions(position, word);
                    is_mentioned || (is_in_scope && SELF_STARTING_WORDS.iter().any(has))
                }
            },
        }
    }

    /// The tests that may need one of `used`, in any number of steps.
    pub fn tests_needing(&self, used: impl IntoIterator<Item = usize>) -> BTreeSet<String> {
        let mut seen = vec![false; self.pieces.len()];
        let mut names = BTreeSet::new();
        let mut tests = BTreeSet::new();
        let mut pending: Vec<usize> = used.into_iter().collect();
        while let Some(position) = pending.pop() {
            let piece = &self.pieces[position];
            if std::mem::replace(&mut seen[position], true) {
                continue;
            }
            if piece.makes_tests() {
                tests.extend(piece.tests.iter().cloned());
                continue;
            }
            for name in piece.name.iter().chain(&piece.defines) {
                if names.insert(name) {
                    pending.extend(self.positions().filter(|it| self.mentions(*it, name)));
                }
            }
        }
        tests
    }

    /// The text of `file` with spaces in place of all but the `kept` pieces and their own comments.
    pub fn built_up(&self, source: &Source, file: FileId, kept: &[bool]) -> String {
        let text = source.text_of(file);
        let mut shown = vec![false; text.len()];
        let mut show_tokens = |level: &[TokenTree]| {
            for token in level {
                let range = token.span().byte_range();
                // A comment on a whole file or module may speak of any test in it.
                if text[range.clone()].starts_with("//!") || text[range.clone()].starts_with("/*!")
                {
                    continue;
                }
                if matches!(token, TokenTree::Group(_)) {
                    shown[range.start] = true;
                    shown[range.end - 1] = true;
                } else {
                    shown[range].fill(true);
                }
            }
        };
        tokens::with_tokens(text, |stream| tokens::each_level(stream, &mut show_tokens));
        let has_children: BTreeSet<usize> = self.parents.iter().flatten().copied().collect();
        let in_file = || self.positions().filter(|it| self.pieces[*it].file == file);
        for position in in_file().filter(|it| kept[*it] && !has_children.contains(it)) {
            shown[with_own_comments(text, &self.pieces[position])].fill(true);
        }
        for piece in in_file().filter(|it| !kept[*it]).map(|it| &self.pieces[it]) {
            shown[piece.code_start..piece.range.end].fill(false);
        }
        let letters = text.char_indices().map(|(offset, letter)| match letter {
            _ if shown[offset] || letter == '\n' => letter.to_string(),
            _ => " ".repeat(letter.len_utf8()),
        });
        letters.collect()
    }
}

/// The range of `piece` with the comment lines right above it, and a comment that ends its line.
fn with_own_comments(text: &str, piece: &Piece) -> Range<usize> {
    let before = &text[piece.range.start..piece.code_start];
    // The rest of the line on which the previous piece ends belongs to that piece.
    let above = before.split_once('\n').map_or("", |(_, rest)| rest);
    let mut lines = above.rsplit('\n');
    let indentation = lines.next().unwrap_or_default().len();
    let comments = lines.take_while(|line| {
        line.trim_start().starts_with("//") && !line.trim_start().starts_with("//!")
    });
    let start = piece.code_start - indentation - comments.map(|it| it.len() + 1).sum::<usize>();
    let rest = text[piece.range.end..].lines().next().unwrap_or_default();
    let trailing = Some(rest).filter(|rest| rest.trim_start().starts_with("//"));
    start..piece.range.end + trailing.map_or(0, str::len)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "//! Has a secret.
use ex::{double, secret_only};
const LIMIT: u8 = 9;
const SECRET: u8 = 1;
struct Model;
impl Model { fn new() -> Self { Model } }
fn helper() -> String { format!(\"{LIMIT}\") }
#[test] fn hidden() { Model::new(); secret_only(SECRET); } // A secret.
// On open.
#[test] fn open() { double(helper(), Vec::new()); } // Stays.
";

    #[test]
    fn a_copy_holds_only_what_its_tests_need() {
        let source = Source::new("t.rs", TEXT);
        let graph = PieceGraph::of(&source, &["hidden".into(), "open".into()]);
        let open = graph
            .positions()
            .filter(|it| graph.pieces[*it].tests == ["open"]);
        let text = graph.built_up(&source, FileId::Main, &graph.needed_by(open, &|_| false));
        assert_eq!(text.len(), TEXT.len());
        assert_eq!(
            text.split_whitespace().collect::<Vec<_>>().join(" "),
            "use ex::{double, }; const LIMIT: u8 = 9; fn helper() -> String { format!(\"{LIMIT}\") } \
             // On open. #[test] fn open() { double(helper(), Vec::new()); } // Stays."
        );
        let limit = graph.definitions("LIMIT");
        assert_eq!(Vec::from_iter(graph.tests_needing(limit)), ["open"]);
    }
}
