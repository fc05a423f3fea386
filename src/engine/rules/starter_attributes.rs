//! Finds the attributes with which a starter turns a lint or the formatter on or off. Pure.
//!
//! A student's own such attributes have no effect. One counts if the starter has it too, on an item
//! that starts with the same words.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenTree};
use rjudge_problem::submission::tokens::{self, inside, is_mark};
use rjudge_problem::submission::{FileId, Source};

/// An attribute that names Clippy or rustfmt.
pub struct ToolAttribute {
    pub file: FileId,
    pub range: Range<usize>,
    /// The code that it applies to, or `None` for the whole crate.
    scope: Option<Range<usize>>,
    /// Its text without white space, such as `allow(clippy::ptr_arg)`.
    text: String,
    /// The first words of its item, such as `fn total`.
    anchor: Vec<String>,
}

impl ToolAttribute {
    /// The lints that it sets to one of `levels`.
    fn lints(&self, levels: &[&str]) -> Vec<&str> {
        let parts = self.text.trim_end_matches(')').split_once('(');
        let list = parts.filter(|(level, _)| levels.contains(level));
        let lints = list.into_iter().flat_map(|(_, list)| list.split(','));
        lints.filter(|it| it.starts_with("clippy::")).collect()
    }

    pub fn allowed(&self) -> Vec<&str> {
        self.lints(&["allow", "expect"])
    }

    pub fn is_on_crate(&self) -> bool {
        self.scope.is_none()
    }

    pub fn covers(&self, file: FileId, offset: usize) -> bool {
        let scope = self.scope.as_ref();
        scope.is_none_or(|it| file == self.file && it.contains(&offset))
    }
}

fn span_of(tokens: &[TokenTree]) -> Range<usize> {
    let start = tokens.first().map_or(0, |it| it.span().byte_range().start);
    start..tokens.last().map_or(0, |it| it.span().byte_range().end)
}

/// The attribute at the position `at` of `level`.
fn read(file: FileId, level: &[TokenTree], at: usize, is_root: bool) -> Option<ToolAttribute> {
    let is_inner = is_mark(level.get(at + 1)?, '!');
    let end = at + 2 + usize::from(is_inner);
    let body = inside(level.get(end - 1)?, Delimiter::Bracket)?;
    let text: String = body.to_string().split_whitespace().collect();
    if !is_mark(&level[at], '#') || !(text.contains("clippy::") || text.starts_with("rustfmt::")) {
        return None;
    }
    let (_, item) = tokens::split_attributes(&level[end..]);
    let is_end = |it: &TokenTree| is_mark(it, ';') || inside(it, Delimiter::Brace).is_some();
    let length = level[end..].iter().position(is_end);
    let item_end = length.map_or(level.len(), |length| end + length + 1);
    let is_modifier = |it: &&TokenTree| {
        matches!(it, TokenTree::Group(_))
            || tokens::is_word(it, "pub")
            || tokens::is_word(it, "mut")
    };
    let words = item.iter().filter(|it| !is_modifier(it));
    Some(ToolAttribute {
        file,
        range: span_of(&level[at..end]),
        scope: match (is_inner, is_root) {
            (true, true) => None,
            (true, false) => Some(span_of(level)),
            (false, _) => Some(span_of(&level[at..item_end])),
        },
        text: text.replace(",)", ")"),
        anchor: (words.map_while(tokens::word))
            .take(if is_inner { 0 } else { 2 })
            .collect(),
    })
}

fn all(source: &Source) -> Vec<ToolAttribute> {
    let mut found = Vec::new();
    for file in source.rust_files() {
        let mut is_root = file == FileId::Main;
        let mut visit = |level: &[TokenTree]| {
            let starts = (0..level.len()).filter(|at| is_mark(&level[*at], '#'));
            found.extend(starts.filter_map(|at| read(file, level, at, is_root)));
            is_root = false;
        };
        tokens::with_tokens(source.text_of(file), |it| {
            tokens::each_level(it, &mut visit)
        });
    }
    found
}

/// The attributes of `source` that it has from `starter`.
pub fn kept(starter: Option<&Source>, source: &Source) -> Vec<ToolAttribute> {
    let Some(starter) = starter else {
        return Vec::new();
    };
    let mut given = all(starter);
    let is_given = |own: &ToolAttribute| {
        let is_it = |it: &ToolAttribute| {
            (&it.text, &it.anchor, it.is_on_crate()) == (&own.text, &own.anchor, own.is_on_crate())
                && starter.path_of(it.file) == source.path_of(own.file)
        };
        let position = given.iter().position(is_it);
        position.map(|at| given.swap_remove(at)).is_some()
    };
    let mut kept = all(source);
    kept.retain(is_given);
    kept
}

/// The lints that `starter` turns on for the whole crate.
pub fn turned_on(starter: Option<&Source>) -> Vec<String> {
    let attributes: Vec<ToolAttribute> = starter.into_iter().flat_map(all).collect();
    let on_crate = attributes.iter().filter(|it| it.is_on_crate());
    let lints = on_crate.flat_map(|it| it.lints(&["warn", "deny", "forbid"]));
    lints.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_counts_only_on_the_item_that_the_starter_gave_it() {
        let allow = "#[allow(clippy::ptr_arg)]";
        let starter = Source::new("a.rs", format!("{allow} pub fn a() {{}} fn b() {{}}"));
        let text = format!("#![allow(clippy::ptr_arg)] {allow} fn b() {{}} {allow} fn a() {{ x }}");
        let [only] = &kept(Some(&starter), &Source::new("a.rs", &text))[..] else {
            panic!()
        };
        assert_eq!(only.allowed(), ["clippy::ptr_arg"]);
        assert!(only.covers(FileId::Main, text.rfind('x').unwrap()));
        assert!(!only.covers(FileId::Main, text.find("fn b").unwrap()));
    }
}
