//! Finds the data files that a file of Rust reads while it is compiled.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenTree};

use super::tokens::{self, is_mark, is_word};

const MACROS: [&str; 3] = ["include", "include_bytes", "include_str"];
const PROJECT_VARIABLE: &str = "CARGO_MANIFEST_DIR";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Include {
    /// A path from the folder of the file that has it.
    Beside(String),
    /// A path from the project's folder, which `env!` gives at this range.
    InProject(String, Range<usize>),
    /// A string in an attribute, as in `#[grammar = "sum.pest"]`. The macro that reads it looks in
    /// the project's folder, or in `src`.
    ForMacro(String),
}

fn arguments(call: &[TokenTree], is_wanted: impl Fn(&TokenTree) -> bool) -> Option<Vec<TokenTree>> {
    match call {
        [name, bang, group, ..] if is_wanted(name) && is_mark(bang, '!') => {
            tokens::inside_any(group).map(Vec::from_iter)
        }
        _ => None,
    }
}

fn of_call(call: &[TokenTree]) -> Option<Include> {
    let path = arguments(call, |name| MACROS.iter().any(|it| is_word(name, it)))?;
    let Some(parts) = arguments(&path, |name| is_word(name, "concat")) else {
        return tokens::string(path.first()?).map(Include::Beside);
    };
    let rest: String = parts.iter().filter_map(tokens::string).collect();
    let Some(variable) = arguments(&parts, |name| is_word(name, "env")) else {
        return Some(Include::Beside(rest));
    };
    let range = parts[0].span().byte_range().start..parts[2].span().byte_range().end;
    (tokens::string(variable.first()?)? == PROJECT_VARIABLE)
        .then(|| Include::InProject(rest.trim_start_matches('/').to_owned(), range))
}

fn of_attribute(attribute: &[TokenTree]) -> Option<Include> {
    let [hash, group, ..] = attribute else {
        return None;
    };
    let inside = tokens::inside(group, Delimiter::Bracket).filter(|_| is_mark(hash, '#'))?;
    match &Vec::from_iter(inside)[..] {
        [name, _, path] if !is_word(name, "doc") && !is_word(name, "path") => {
            tokens::string(path).map(Include::ForMacro)
        }
        _ => None,
    }
}

/// The includes among the tokens between one pair of brackets.
pub fn in_level(level: &[TokenTree]) -> impl Iterator<Item = Include> {
    (0..level.len()).filter_map(|at| of_call(&level[at..]).or_else(|| of_attribute(&level[at..])))
}

/// `text` with `project` in place of the variable in each include, and with no offset changed.
///
/// The judge's `CARGO_MANIFEST_DIR` is `.`, because a test runs in another folder than the compiler.
/// An include would start that path at its own file.
pub fn with_project_folder(text: &str, project: &str) -> String {
    let mut changed = text.to_owned();
    let literal = format!("{project:?}");
    let mut visit = |level: &[TokenTree]| {
        for include in in_level(level) {
            if let Include::InProject(_, range) = include
                && literal.len() <= range.len()
            {
                changed.replace_range(range.clone(), &format!("{literal:0$}", range.len()));
            }
        }
    };
    if text.contains(PROJECT_VARIABLE) {
        tokens::with_tokens(text, |stream| tokens::each_level(stream, &mut visit));
    }
    changed
}
