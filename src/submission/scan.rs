//! Finds the items of a submission from its tokens.
//!
//! A full parser would recurse as deep as the submission nests, and give up at its first syntax error.

use std::ops::Range;
use std::str::FromStr;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::value::Passing;

const MAX_MODULE_DEPTH: usize = 8;
const MAX_CFG_DEPTH: usize = 8;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The inline modules around it.
    pub modules: Vec<String>,
    /// The type or the trait of the `impl` block around it.
    pub owner: Option<String>,
    pub takes_self: bool,
    pub params: Vec<Passing>,
    /// From the name to the end of the return type.
    pub span: Range<usize>,
}

/// A `mod name;` whose text is in another file.
#[derive(Clone, Debug)]
pub struct ModuleFile {
    pub name: String,
    pub modules: Vec<String>,
    /// From a `#[path]` attribute.
    pub path: Option<String>,
}

#[derive(Debug, Default)]
pub struct Items {
    pub functions: Vec<Function>,
    /// Each struct's inline modules, then its name.
    pub structs: Vec<Vec<String>>,
    pub module_files: Vec<ModuleFile>,
}

/// Runs `read` on the tokens of `text`, unless it cannot be split into any.
fn with_tokens<T>(text: &str, read: impl FnOnce(TokenStream) -> T) -> Option<T> {
    // A shebang is not a token; a comment of the same length keeps the offsets.
    let is_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let result = TokenStream::from_str(&if is_shebang {
        text.replacen("#!", "//", 1)
    } else {
        text.to_owned()
    })
    .ok()
    .map(read);
    // The tokeniser keeps a copy of every text until it is told that no span is in use.
    proc_macro2::extra::invalidate_current_thread_spans();
    result
}

/// `None` when the brackets, quotes or comments do not balance.
pub fn items(text: &str) -> Option<Items> {
    with_tokens(text, |tokens| {
        let mut items = Items::default();
        scan(tokens, &[], None, &mut items);
        items
    })
}

/// Whether a character that could not be decoded stands outside the comments.
pub fn has_garbled_code(text: &str) -> bool {
    let search = |tokens: TokenStream| {
        let mut pending: Vec<TokenTree> = tokens.into_iter().collect();
        while let Some(token) = pending.pop() {
            let written = text.get(token.span().byte_range()).unwrap_or("");
            match token {
                TokenTree::Group(group) => pending.extend(group.stream()),
                _ if !written.starts_with('/') && written.contains(char::REPLACEMENT_CHARACTER) => {
                    return true;
                }
                _ => {}
            }
        }
        false
    };
    with_tokens(text, search).unwrap_or(true)
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

/// The tokens that are not between angle brackets.
fn outside_generics(tokens: &[TokenTree]) -> impl Iterator<Item = &TokenTree> {
    let mut depth = 0_usize;
    let mut after_dash = false;
    tokens.iter().filter(move |token| {
        let closes = is_mark(token, '>') && !after_dash;
        after_dash =
            matches!(token, TokenTree::Punct(punct) if punct.as_char() == '-' && punct.spacing() == Spacing::Joint);
        depth = (depth + usize::from(is_mark(token, '<'))).saturating_sub(closes.into());
        depth == 0 && !closes
    })
}

fn outer_attributes(item: &[TokenTree]) -> impl Iterator<Item = TokenStream> {
    item.windows(2)
        .filter(|pair| is_mark(&pair[0], '#'))
        .filter_map(|pair| inside(&pair[1], Delimiter::Bracket))
}

fn is_configured_out(item: &[TokenTree]) -> bool {
    let attributes = outer_attributes(item).map(Vec::from_iter);
    attributes
        .filter(|tokens| tokens.len() == 2 && is_word(&tokens[0], "cfg"))
        .any(|it| holds(&it, 0) == Some(false))
}

/// Whether a `cfg` predicate is true in the judge's builds, where that is plain.
fn holds(predicate: &[TokenTree], depth: usize) -> Option<bool> {
    let (name, list) = match predicate {
        [name] => {
            return Some(
                ["ONLINE_JUDGE", "unix"]
                    .iter()
                    .any(|set| is_word(name, set)),
            );
        }
        [name, _, _] if is_word(name, "feature") => return Some(false),
        [name, list] if depth < MAX_CFG_DEPTH => {
            (name, Vec::from_iter(inside(list, Delimiter::Parenthesis)?))
        }
        _ => return None,
    };
    let parts = list
        .split(|token| is_mark(token, ','))
        .filter(|part| !part.is_empty());
    let parts: Vec<bool> = parts
        .map(|part| holds(part, depth + 1))
        .collect::<Option<_>>()?;
    match name.to_string().as_str() {
        "cfg" | "all" => Some(!parts.contains(&false)),
        "any" => Some(parts.contains(&true)),
        "not" => Some(!parts.contains(&true)),
        _ => None,
    }
}

/// The words and literals at the top of each attribute of an item, and in its first brackets.
fn attributes(item: &[TokenTree]) -> impl Iterator<Item = Vec<String>> {
    outer_attributes(item).map(|tokens| {
        let opened = tokens.into_iter().flat_map(|token| {
            inside(&token, Delimiter::Parenthesis)
                .map_or(vec![token], |inner| inner.into_iter().collect())
        });
        opened
            .filter(|token| matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_)))
            .map(|token| token.to_string())
            .collect()
    })
}

fn scan(tokens: TokenStream, modules: &[String], owner: Option<&str>, items: &mut Items) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for item in tokens
        .split_inclusive(|token| is_mark(token, ';') || inside(token, Delimiter::Brace).is_some())
    {
        let keyword = item.iter().position(|token| {
            ["fn", "impl", "mod", "struct"]
                .iter()
                .any(|word| is_word(token, word))
        });
        let Some((keyword, rest)) = keyword.and_then(|at| item[at..].split_first()) else {
            continue;
        };
        let Some((last, head)) = rest.split_last() else {
            continue;
        };
        if attributes(item).any(|words| words == ["test"]) || is_configured_out(item) {
            continue;
        }
        let name = if let Some(TokenTree::Ident(name)) = head.first() {
            Some(name.to_string())
        } else {
            None
        };
        let within = |name: &str| [modules, &[name.to_owned()]].concat();
        match (
            keyword.to_string().as_str(),
            name,
            inside(last, Delimiter::Brace),
        ) {
            ("fn", Some(name), Some(_)) => {
                items.functions.extend(function(name, head, modules, owner))
            }
            ("struct", Some(name), _) => items.structs.push(within(&name)),
            ("impl", _, Some(body)) if owner.is_none() => {
                // The glue cannot see a trait's functions, so those get an owner that it never looks for.
                let header = outside_generics(head)
                    .take_while(|token| !is_word(token, "where") && !is_word(token, "for"));
                let implemented = header
                    .filter(|token| matches!(token, TokenTree::Ident(_)))
                    .last();
                scan(
                    body,
                    modules,
                    Some(&implemented.map(ToString::to_string).unwrap_or_default()),
                    items,
                );
            }
            ("mod", Some(name), Some(body)) if modules.len() < MAX_MODULE_DEPTH => {
                scan(body, &within(&name), None, items)
            }
            ("mod", Some(name), None) => {
                let path = attributes(item).find(|words| words.len() == 2 && words[0] == "path");
                let path = path.map(|words| words[1].trim_matches('"').to_owned());
                items.module_files.push(ModuleFile {
                    name,
                    modules: modules.to_vec(),
                    path,
                });
            }
            _ => {}
        }
    }
}

fn function(
    name: String,
    head: &[TokenTree],
    modules: &[String],
    owner: Option<&str>,
) -> Option<Function> {
    let list: Vec<TokenTree> = outside_generics(head)
        .find_map(|token| inside(token, Delimiter::Parenthesis))?
        .into_iter()
        .collect();
    let list: Vec<&TokenTree> = outside_generics(&list).collect();
    let mut takes_self = false;
    let mut params = Vec::new();
    for param in list
        .split(|token| is_mark(token, ','))
        .filter(|param| !param.is_empty())
    {
        let colon = param
            .iter()
            .position(|token| is_mark(token, ':'))
            .unwrap_or(param.len());
        if param[..colon].iter().any(|token| is_word(token, "self")) {
            takes_self = true;
            continue;
        }
        params.push(match param.get(colon + 1..).unwrap_or_default() {
            [first, rest @ ..]
                if is_mark(first, '&')
                    && rest.iter().take(3).any(|token| is_word(token, "mut")) =>
            {
                Passing::Mutable
            }
            [first, ..] if is_mark(first, '&') => Passing::Shared,
            _ => Passing::Owned,
        });
    }
    let span = head.first()?.span().byte_range().start..head.last()?.span().byte_range().end;
    Some(Function {
        name,
        modules: modules.to_vec(),
        owner: owner.map(str::to_owned),
        takes_self,
        params,
        span,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_found_with_their_owners_and_passing() {
        let text = "// fn a() {}\n#[cfg(test)] mod tests;\nmod util;\nimpl<T: Fn(i32) -> i32> crate::Solution<T> {\n\
            pub(crate) fn b<'a>(&self, mut m: HashMap<i32, &str>, s: &'a [i32], v: &'a mut Vec<u8>) -> i32 { 0 } }";
        let items = items(text).unwrap();
        let [found] = &items.functions[..] else {
            panic!("{items:?}")
        };
        assert_eq!(
            (
                found.name.as_str(),
                found.owner.as_deref(),
                found.takes_self
            ),
            ("b", Some("Solution"), true)
        );
        assert_eq!(
            found.params,
            [Passing::Owned, Passing::Shared, Passing::Mutable]
        );
        assert_eq!(
            items
                .module_files
                .iter()
                .map(|file| file.name.as_str())
                .collect::<Vec<_>>(),
            ["util"]
        );
    }

    #[test]
    fn deep_nesting_does_not_exhaust_the_stack() {
        let deep =
            |open: &str, close: &str| format!("{}{}", open.repeat(100_000), close.repeat(100_000));
        let text = format!(
            "#[a{}] fn f() {{}} {}",
            deep("(", ")"),
            deep("mod a {", "}")
        );
        assert_eq!(items(&text).unwrap().functions.len(), 1);
        assert!(!has_garbled_code(&text));
    }
}
