//! A file's tokens as one flat list, for highlighting and for comparing.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::tokens::with_tokens;

const KEYWORDS: [&str; 38] = [
    "as", "async", "await", "break", "const", "continue", "crate", "dyn", "else", "enum", "extern",
    "false", "fn", "for", "if", "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub",
    "ref", "return", "self", "Self", "static", "struct", "super", "trait", "true", "type",
    "unsafe", "use", "where", "while",
];
const PRIMITIVES: [&str; 17] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize",
];
/// `>>` is not among these, because it more often closes two lists of generics.
const OPERATORS: [&str; 20] = [
    "==", "!=", "<=", ">=", "&&", "||", "..", "..=", "::", "->", "=>", "+=", "-=", "*=", "/=",
    "%=", "^=", "|=", "&=", "<<",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Keyword,
    /// The name of a primitive type.
    Primitive,
    Name,
    Number,
    Character,
    /// A string literal of any kind.
    Text,
    /// An operator or a separator.
    Mark,
    Open,
    Close,
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub kind: LexemeKind,
    /// Where it is in the text, in bytes.
    pub range: Range<usize>,
}

/// Splits `text` into lexemes. Only white space and comments lie between them.
///
/// Returns `None` if brackets, quotes or comments do not balance.
pub fn lexemes(text: &str) -> Option<Vec<Lexeme>> {
    with_tokens(text, |tokens| flatten(text, tokens))
}

fn kind_of(token: &TokenTree, written: &str) -> LexemeKind {
    match token {
        TokenTree::Group(_) => LexemeKind::Open,
        TokenTree::Punct(_) => LexemeKind::Mark,
        TokenTree::Ident(_) if KEYWORDS.contains(&written) => LexemeKind::Keyword,
        TokenTree::Ident(_) if PRIMITIVES.contains(&written) => LexemeKind::Primitive,
        TokenTree::Ident(_) => LexemeKind::Name,
        TokenTree::Literal(_) if written.starts_with(char::is_numeric) => LexemeKind::Number,
        TokenTree::Literal(_) if written.ends_with('\'') => LexemeKind::Character,
        TokenTree::Literal(_) => LexemeKind::Text,
    }
}

fn flatten(text: &str, tokens: TokenStream) -> Vec<Lexeme> {
    let mut flat = Vec::<Lexeme>::new();
    let mut levels = vec![(tokens.into_iter(), None::<Group>)];
    while let Some((level, group)) = levels.last_mut() {
        let Some(token) = level.next() else {
            flat.extend(group.as_ref().map(|group| Lexeme {
                kind: LexemeKind::Close,
                range: group.span_close().byte_range(),
            }));
            levels.pop();
            continue;
        };
        let range = match &token {
            TokenTree::Group(group) => group.span_open().byte_range(),
            token => token.span().byte_range(),
        };
        let written = text.get(range.clone()).unwrap_or("");
        // The tokeniser turns a doc comment into an attribute, whose tokens all lie on the comment.
        let is_doc_comment = match &token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Bracket && written != "[",
            _ => written.starts_with("//") || written.starts_with("/*"),
        };
        if is_doc_comment {
            continue;
        }
        let kind = kind_of(&token, written);
        let joins = |last: &&mut Lexeme| {
            let both = text.get(last.range.start..range.end).unwrap_or("");
            kind == LexemeKind::Mark && last.kind == kind && OPERATORS.contains(&both)
        };
        match flat.last_mut().filter(joins) {
            Some(last) => last.range.end = range.end,
            None => flat.push(Lexeme { kind, range }),
        }
        if let TokenTree::Group(group) = token {
            levels.push((group.stream().into_iter(), Some(group)));
        }
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_left_out_and_operators_are_whole() {
        let text = "//! é\n/// Döc.\nfn f<'a>() { /* x */ 1..=2 <= -b'c' && \"//\" }";
        let found = lexemes(text).unwrap();
        let written: Vec<&str> = found.iter().map(|it| &text[it.range.clone()]).collect();
        assert_eq!(
            written.join(" "),
            "fn f < ' a > ( ) { 1 ..= 2 <= - b'c' && \"//\" }"
        );
        assert!(lexemes("fn f() {").is_none());
    }
}
