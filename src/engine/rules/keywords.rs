//! Finds `unsafe` code and loops among the tokens. A `macro_rules!` macro cannot make a word that
//! nobody wrote, so no macro, attribute or `cfg` hides one. Pure.

use proc_macro2::{Delimiter, TokenTree};
use rjudge_problem::Rules;
use rjudge_problem::submission::Source;
use rjudge_problem::submission::tokens::{inside, is_mark, is_word};

use super::student_code::Blame;
use super::violation::{Finding, Rule};
use super::words::{Word, each_word};

/// Before edition 2024, these attributes need no `unsafe`. Each can replace code of the judge's.
const UNSAFE_ATTRIBUTES: [&str; 3] = ["export_name", "link_section", "no_mangle"];

pub fn find(source: &Source, blame: &Blame, rules: &Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    // Every `for` loop has an `in`, and a macro may join a `for` and an `in` that stand apart.
    let mut lone_ins = Vec::new();
    let mut a_macro_has_for = false;
    for &file in &blame.code_files {
        let is_read = each_word(source.text_of(file), |word| {
            if !blame.covers(file, word.offset) {
                return;
            }
            if let Some(what) = unsafe_code(word) {
                let message = format!("{what} is forbidden, as all unsafe code is");
                findings.push(Finding::new(file, word.offset, Rule::Unsafe, &message));
            }
            let a_loop = |offset: usize, keyword: &str| {
                let message = format!("`{keyword}` is forbidden, as all loops are");
                Finding::new(file, offset, Rule::Loops, &message)
            };
            match word.text {
                "loop" | "while" => findings.push(a_loop(word.offset, word.text)),
                "for" => {
                    a_macro_has_for |= word.around.is_macro && !is_of_type(word.before, word.after)
                }
                "in" if word.around.is_visibility && !word.around.is_macro => {}
                "in" => match matching_for(word) {
                    Some(offset) => findings.push(a_loop(offset, "for")),
                    None => lone_ins.push(a_loop(word.offset, "for")),
                },
                _ => {}
            }
        });
        if !is_read && source.rust_files().any(|it| it == file) && blame.covers(file, 0) {
            let why = "its brackets, quotes or comments do not balance";
            let rule = if rules.forbids_unsafe {
                Rule::Unsafe
            } else {
                Rule::Loops
            };
            findings.push(Finding::unchecked(file, rule, why));
        }
    }
    if a_macro_has_for {
        findings.append(&mut lone_ins);
    }
    findings.retain(|finding| match finding.rule {
        Rule::Unsafe => rules.forbids_unsafe,
        _ => rules.forbids_loops,
    });
    findings
}

/// The offset of the `for` that belongs to this `in`.
fn matching_for(word: &Word) -> Option<usize> {
    let earlier = word.before.iter().enumerate().rev();
    let mut pattern = earlier.take_while(|(_, it)| !is_mark(it, ';') && !is_word(it, "in"));
    let (position, keyword) = pattern.find(|(_, it)| is_word(it, "for"))?;
    let (before, after) = (&word.before[..position], &word.before[position + 1..]);
    (!is_of_type(before, after)).then(|| keyword.span().byte_range().start)
}

/// Whether a `for` between these tokens is that of `impl Trait for Type { … }` or of `for<'a>`.
fn is_of_type(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let is_block = |it: &TokenTree| inside(it, Delimiter::Brace).is_some();
    let is_end = |it: &&TokenTree| is_mark(it, ';') || is_block(it) || is_word(it, "in");
    let mut head = before.iter().rev().take_while(|it| !is_end(it));
    matches!(after, [open, quote, ..] if is_mark(open, '<') && is_mark(quote, '\''))
        || (head.any(|it| is_word(it, "impl")) && after.iter().find(is_end).is_some_and(is_block))
}

/// What to call the unsafe code that starts at `word`, if any does.
fn unsafe_code(word: &Word) -> Option<String> {
    let around = word.around;
    if word.text == "unsafe" || word.name() == "global_asm" {
        return Some(format!("`{}`", word.name()));
    }
    if UNSAFE_ATTRIBUTES.contains(&word.name()) && (around.is_attribute || around.is_macro) {
        return Some(format!("`#[{}]`", word.name()));
    }
    if word.text != "extern" {
        return None;
    }
    let next = word
        .after
        .iter()
        .find(|it| !matches!(it, TokenTree::Literal(_)));
    let is_harmless = next.is_some_and(|it| is_word(it, "crate") || is_word(it, "fn"));
    let is_block = next.is_some_and(|it| inside(it, Delimiter::Brace).is_some());
    let follows_unsafe = word.before.last().is_some_and(|it| is_word(it, "unsafe"));
    ((is_block || (around.is_macro && !is_harmless)) && !follows_unsafe)
        .then(|| "an `extern` block".to_owned())
}

/// Whether `name` could be a method of a trait that `source` defines. A macro can put any of its
/// words into such a trait.
pub fn may_define_trait_method(source: &Source, name: &str) -> bool {
    let (mut has_trait, mut is_in_trait, mut is_in_macro) = (false, false, false);
    for file in source.files() {
        each_word(source.text_of(file), |word| {
            is_in_macro |= word.around.is_macro && word.name() == name;
            if word.text == "trait" {
                has_trait = true;
                let bodies = word
                    .after
                    .iter()
                    .filter_map(|it| inside(it, Delimiter::Brace));
                let mut words = bodies.take(1).flatten();
                is_in_trait |= words.any(|it| it.to_string().trim_start_matches("r#") == name);
            }
        });
    }
    is_in_trait || (has_trait && is_in_macro)
}
