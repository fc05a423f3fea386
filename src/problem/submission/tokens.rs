//! Helpers for reading Rust as tokens.
//!
//! A full parser would recurse as deep as a submission nests, and give up at its first syntax
//! error. Nothing here recurses.

use std::str::FromStr;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

thread_local! {
 static IS_READING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs `read` on the tokens of `text`. Returns `None` if brackets, quotes or comments do not
/// balance. No span may outlive the call.
pub fn with_tokens<T>(text: &str, read: impl FnOnce(TokenStream) -> T) -> Option<T> {
    // A shebang is not a token. A comment of the same length keeps the offsets.
    let is_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let tokens = if is_shebang {
        TokenStream::from_str(&text.replacen("#!", "//", 1))
    } else {
        TokenStream::from_str(text)
    };
    let is_nested = IS_READING.replace(true);
    let result = tokens.ok().map(read);
    IS_READING.set(is_nested);
    // The tokeniser keeps a copy of every text until it is told that no span is in use.
    if !is_nested {
        proc_macro2::extra::invalidate_current_thread_spans();
    }
    result
}

/// Calls `visit` with the tokens of the top level, and with those inside every pair of brackets.
pub fn each_level(tokens: TokenStream, mut visit: impl FnMut(&[TokenTree])) {
    let mut pending = vec![tokens];
    while let Some(stream) = pending.pop() {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        visit(&level);
        pending.extend(level.iter().filter_map(inside_any));
    }
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn word(token: &TokenTree) -> Option<String> {
    match token {
        TokenTree::Ident(ident) => Some(ident.to_string()),
        _ => None,
    }
}

pub fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

pub fn inside_any(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    }
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    match token {
        TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
            syn::Lit::Str(text) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}

/// The tokens that are not between angle brackets.
pub fn outside_generics(tokens: &[TokenTree]) -> impl Iterator<Item = &TokenTree> {
    let mut depth = 0_usize;
    let mut after_dash = false;
    tokens.iter().filter(move |token| {
        let closes = is_mark(token, '>') && !after_dash;
        after_dash = is_mark(token, '-')
            && matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        depth = (depth + usize::from(is_mark(token, '<'))).saturating_sub(closes.into());
        depth == 0 && !closes
    })
}

/// Splits the body of a module, a trait or an `impl` into its items. An inner attribute counts as
/// an item of its own.
pub fn split_items(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = Vec::new();
    let mut start = 0;
    // After `use` or `=`, braces are a part of the item, and only a semicolon ends it.
    let mut needs_semicolon = false;
    let mut has_body = false;
    for (position, token) in tokens.iter().enumerate() {
        has_body |= ["fn", "impl", "struct", "enum", "trait"]
            .iter()
            .any(|it| is_word(token, it));
        needs_semicolon |= !has_body && (is_word(token, "use") || is_mark(token, '='));
        let is_inner_attribute = position == start + 2
            && is_mark(&tokens[start], '#')
            && is_mark(&tokens[start + 1], '!');
        let closes_body = !needs_semicolon && inside(token, Delimiter::Brace).is_some();
        if is_mark(token, ';') || closes_body || is_inner_attribute {
            items.push(&tokens[start..=position]);
            start = position + 1;
            needs_semicolon = false;
            has_body = false;
        }
    }
    items.extend(tokens.get(start..).filter(|rest| !rest.is_empty()));
    items
}

/// Splits an item into what its outer attributes hold, and the rest.
pub fn split_attributes(mut item: &[TokenTree]) -> (Vec<Vec<TokenTree>>, &[TokenTree]) {
    let mut attributes = Vec::new();
    while let [hash, brackets, rest @ ..] = item
        && is_mark(hash, '#')
        && let Some(attribute) = inside(brackets, Delimiter::Bracket)
    {
        attributes.push(attribute.into_iter().collect());
        item = rest;
    }
    (attributes, item)
}

/// Whether an attribute is `#[test]`, or one such as `#[tokio::test(…)]`.
pub fn is_test_attribute(attribute: &[TokenTree]) -> bool {
    let path = attribute
        .iter()
        .take_while(|token| word(token).is_some() || is_mark(token, ':'));
    path.last().is_some_and(|last| is_word(last, "test"))
}

/// The names that a `use` item brings in, each as the last word of its path and the name that it
/// gets.
pub fn imported_names(tree: &[TokenTree]) -> Vec<(String, proc_macro2::Ident)> {
    let mut names = Vec::new();
    let mut pending = vec![tree.to_vec()];
    while let Some(list) = pending.pop() {
        for branch in list.split(|token| is_mark(token, ',') || is_mark(token, ';')) {
            match branch {
                [.., original, keyword, TokenTree::Ident(name)] if is_word(keyword, "as") => {
                    names.push((original.to_string(), name.clone()));
                }
                [.., TokenTree::Ident(name)] => names.push((name.to_string(), name.clone())),
                [.., TokenTree::Group(group)] => pending.push(group.stream().into_iter().collect()),
                _ => {}
            }
        }
    }
    names
}

/// Whether a character that could not be decoded stands outside the comments.
pub fn has_garbled_code(text: &str) -> bool {
    let is_garbled = |token: &TokenTree| {
        let written = text.get(token.span().byte_range()).unwrap_or("");
        !matches!(token, TokenTree::Group(_))
            && !written.starts_with('/')
            && written.contains(char::REPLACEMENT_CHARACTER)
    };
    let search = |tokens: TokenStream| {
        let mut found = false;
        each_level(tokens, |level| found |= level.iter().any(is_garbled));
        found
    };
    with_tokens(text, search).unwrap_or(true)
}

/// The bytes of each literal in `text`.
pub fn literal_ranges(text: &str) -> Vec<std::ops::Range<usize>> {
    let mut ranges = Vec::new();
    let mut add = |level: &[TokenTree]| {
        let literals = level
            .iter()
            .filter(|token| matches!(token, TokenTree::Literal(_)));
        ranges.extend(literals.map(|token| token.span().byte_range()));
    };
    with_tokens(text, |stream| each_level(stream, &mut add));
    ranges
}

/// Whether `word` is a name or a keyword in `text`, outside its comments and strings.
pub fn has_word(text: &str, word: &str) -> bool {
    let mut is_found = false;
    let mut visit = |level: &[TokenTree]| is_found |= level.iter().any(|it| is_word(it, word));
    if text.contains(word) {
        with_tokens(text, |stream| each_level(stream, &mut visit));
    }
    is_found
}

/// The words of `text` that stand before `::`, and so may be modules.
pub fn path_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut visit = |level: &[TokenTree]| {
        let paths = level.windows(3);
        let paths = paths.filter(|it| is_mark(&it[1], ':') && is_mark(&it[2], ':'));
        words.extend(paths.filter_map(|it| word(&it[0])));
    };
    with_tokens(text, |stream| each_level(stream, &mut visit));
    words
}
