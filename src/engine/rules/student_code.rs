//! Decides which code the rules apply to: all that the student wrote and that a test could run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use rjudge_problem::submission::tokens::{self, inside, is_word};
use rjudge_problem::submission::{FileId, Source, pieces, scan};

use super::subject::Subject;
use super::words::{each_word, has_shebang};
use crate::build::{Form, RENAMED_MAIN};

/// An attribute such as `#[rustfmt::test]` is ignored, so it does not make its function a test.
const TOOL_NAMES: [&str; 5] = ["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];
/// Code with one of these words can have an effect although the function around it is never called.
const OUTREACHING_WORDS: [&str; 8] = [
    "export_name",
    "extern",
    "global_asm",
    "impl",
    "include",
    "link_section",
    "mod",
    "no_mangle",
];

pub struct Blame {
    /// The files that the compiler may read as Rust, fixed ones included.
    pub code_files: Vec<FileId>,
    fixed: Vec<FileId>,
    /// The student's tests and unused `main`, as ranges that are in order and do not overlap.
    exempt: BTreeMap<FileId, Vec<Range<usize>>>,
}

impl Blame {
    pub fn of(subject: &Subject) -> Self {
        let source = &subject.source;
        let mut blame = Self {
            code_files: source.rust_files().collect(),
            fixed: subject.fixed.clone(),
            exempt: BTreeMap::new(),
        };
        // Where `cfg(test)` is on, only what the judge takes out of that build is sure not to run.
        let host = matches!(
            subject.form,
            Form::Crate {
                is_built_with_tests: true,
                ..
            }
        )
        .then(|| pieces::without_tests(source));
        let mut main = None;
        for file in source.rust_files() {
            let text = source.text_of(file);
            let items = tokens::with_tokens(text, idle_items).filter(|_| !is_in_doubt(text));
            let mut items = items.unwrap_or_default();
            if let Some(host) = &host {
                let is_gone = |it: &Range<usize>| {
                    let rest = host.text_of(file).get(it.clone());
                    rest.is_some_and(|rest| rest.trim().is_empty())
                };
                items.tests.retain(is_gone);
            }
            main = main.or(items.main.filter(|_| file == FileId::Main));
            blame.exempt.insert(file, items.tests);
        }
        blame.sort();
        if blame.may_include_data_as_code(source) {
            blame.code_files = source.files().collect();
        }
        if let Some(main) = main.filter(|it| !subject.runs_main && blame.is_idle(source, it)) {
            blame.exempt.entry(FileId::Main).or_default().push(main);
            blame.sort();
        }
        blame
    }

    /// Whether the student answers for the code at this place.
    pub fn covers(&self, file: FileId, offset: usize) -> bool {
        !self.fixed.contains(&file) && !self.is_exempt(file, offset)
    }

    fn sort(&mut self) {
        for ranges in self.exempt.values_mut() {
            ranges.sort_by_key(|range| range.start);
        }
    }

    fn is_exempt(&self, file: FileId, offset: usize) -> bool {
        self.exempt.get(&file).is_some_and(|ranges| {
            let position = ranges.partition_point(|range| range.end <= offset);
            ranges.get(position).is_some_and(|it| it.contains(&offset))
        })
    }

    /// `include!` and `#[path]` make code of a file with any name.
    fn may_include_data_as_code(&self, source: &Source) -> bool {
        let mut includes = false;
        let mut has_path = false;
        let mut has_module = false;
        for &file in &self.code_files {
            each_word(source.text_of(file), |word| {
                if !self.is_exempt(file, word.offset) {
                    includes |= word.name() == "include";
                    has_module |= word.text == "mod";
                    has_path |=
                        word.name() == "path" && (word.around.is_attribute || word.around.is_macro);
                }
            });
        }
        includes || (has_path && has_module)
    }

    /// Whether nothing calls the `main` at this range, and nothing in it reaches outside.
    fn is_idle(&self, source: &Source, main: &Range<usize>) -> bool {
        let mut is_used = false;
        let mut called = BTreeSet::new();
        // A macro of the student's has its name among these, unless another macro gives it one.
        let mut other_words = BTreeSet::new();
        let mut a_macro_names_macros = false;
        let mut a_macro_reaches_out = false;
        for &file in &self.code_files {
            each_word(source.text_of(file), |word| {
                if self.is_exempt(file, word.offset) {
                    return;
                }
                if !word.is_macro_call() {
                    other_words.insert(word.name().to_owned());
                }
                a_macro_names_macros |=
                    word.around.is_macro && ["macro_rules", "use"].contains(&word.name());
                let reaches_out = OUTREACHING_WORDS.contains(&word.name())
                    || word.name() == "macro_export"
                    || (word.name() == "used" && word.around.is_attribute);
                if file == FileId::Main && main.contains(&word.offset) {
                    is_used |= reaches_out;
                    called.extend(word.is_macro_call().then(|| word.name().to_owned()));
                } else {
                    is_used |= ["main", RENAMED_MAIN].contains(&word.name());
                    a_macro_reaches_out |= reaches_out && word.around.is_macro;
                }
            });
        }
        let calls_own_macro = called
            .iter()
            .any(|it| a_macro_names_macros || other_words.contains(it));
        !(is_used || (calls_own_macro && a_macro_reaches_out))
    }
}

/// Whether a comment after `#!` may make the compiler read other tokens than the judge does.
fn is_in_doubt(text: &str) -> bool {
    has_shebang(text) && !text.starts_with("#!/usr/")
}

#[derive(Default)]
struct IdleItems {
    tests: Vec<Range<usize>>,
    main: Option<Range<usize>>,
}

/// The items of a file that exist only for tests, and the `main` at its top.
fn idle_items(stream: TokenStream) -> IdleItems {
    let mut found = IdleItems::default();
    let mut pending = vec![(stream, true)];
    while let Some((stream, is_top)) = pending.pop() {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        for whole in tokens::split_items(&level) {
            let (attributes, item) = tokens::split_attributes(whole);
            // Tokens tell the end of these three kinds of item for certain.
            let (Some((keyword @ ("fn" | "mod" | "impl"), rest)), Some(last)) =
                (scan::keyword(item), whole.last())
            else {
                continue;
            };
            let range = whole[0].span().byte_range().start..last.span().byte_range().end;
            if attributes.iter().any(|it| is_for_tests(it)) {
                found.tests.push(range);
            } else if keyword != "fn" {
                pending.extend(inside(last, Delimiter::Brace).map(|body| (body, false)));
            } else if is_top && rest.first().is_some_and(|name| is_word(name, "main")) {
                found.main = Some(range);
            }
        }
    }
    found
}

/// Whether an attribute is `#[test]` or the like, `#[cfg(test)]` or `#[cfg(all(test, …))]`.
fn is_for_tests(attribute: &[TokenTree]) -> bool {
    let arguments =
        |token: &TokenTree| Vec::from_iter(tokens::inside_any(token).unwrap_or_default());
    match attribute {
        [cfg, condition] if is_word(cfg, "cfg") => match &arguments(condition)[..] {
            [only] => is_word(only, "test"),
            [all, parts] if is_word(all, "all") => {
                arguments(parts).iter().any(|it| is_word(it, "test"))
            }
            _ => false,
        },
        _ => {
            let is_tool = |name: String| TOOL_NAMES.contains(&name.trim_start_matches("r#"));
            tokens::is_test_attribute(attribute)
                && !attribute.iter().filter_map(tokens::word).any(is_tool)
        }
    }
}
