//! Visits the words of a file, each with what stands around it. Nothing here recurses.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use rjudge_problem::submission::tokens::{self, is_mark, is_word};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A name or a keyword. Comments and strings have none.
pub struct Word<'a> {
    /// A raw name keeps its `r#`, and so never equals a keyword.
    pub text: &'a str,
    pub offset: usize,
    /// The tokens between the same pair of brackets.
    pub before: &'a [TokenTree],
    pub after: &'a [TokenTree],
    pub around: Around,
}

#[derive(Clone, Copy, Default)]
pub struct Around {
    /// A macro may put the tokens of its call or its definition in any order.
    pub is_macro: bool,
    pub is_attribute: bool,
    /// Whether the brackets are those of `pub(…)`.
    pub is_visibility: bool,
}

impl Word<'_> {
    /// The name that it stands for, if it is not a keyword.
    pub fn name(&self) -> &str {
        self.text.trim_start_matches("r#")
    }

    pub fn is_macro_call(&self) -> bool {
        matches!(self.after, [bang, arguments, ..]
            if is_mark(bang, '!') && matches!(arguments, TokenTree::Group(_)))
    }
}

/// Whether a file starts with what may be a shebang line. Its tokens are then in doubt, as the
/// compiler reads `#!/* */[a]` as an attribute.
pub fn has_shebang(text: &str) -> bool {
    let rest = text.trim_start_matches(BYTE_ORDER_MARK).strip_prefix("#!");
    rest.is_some_and(|rest| !rest.starts_with('['))
}

/// Calls `visit` with each word of `text`. Returns whether the text could be read as Rust.
pub fn each_word(text: &str, mut visit: impl FnMut(&Word)) -> bool {
    let mut read = |text: &str| tokens::with_tokens(text, |it| walk(it, &mut visit)).is_some();
    // In edition 2018 there are no raw C strings, so what looks like one may hold code.
    if text.contains("cr\"") || text.contains("cr#") {
        read(&text.replace("cr\"", "c \"").replace("cr#", "c #"));
    }
    if !has_shebang(text) {
        return read(text);
    }
    // Both readings count, so that neither can hide a word from the other.
    let with_line = read(&text.replacen("#!", "  ", 1));
    let line_end = text.find('\n').unwrap_or(text.len());
    let without_line = read(&(" ".repeat(line_end) + &text[line_end..]));
    with_line || without_line
}

fn walk(stream: TokenStream, visit: &mut impl FnMut(&Word)) {
    let mut pending = vec![(stream, Around::default())];
    while let Some((stream, around)) = pending.pop() {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        for (position, token) in level.iter().enumerate() {
            let before = &level[..position];
            match token {
                TokenTree::Ident(ident) => visit(&Word {
                    text: &ident.to_string(),
                    offset: ident.span().byte_range().start,
                    before,
                    after: &level[position + 1..],
                    around,
                }),
                TokenTree::Group(group) => {
                    pending.push((group.stream(), around.entering(group.delimiter(), before)));
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
}

impl Around {
    fn entering(self, delimiter: Delimiter, before: &[TokenTree]) -> Self {
        let is_call = matches!(before, [.., TokenTree::Ident(_), bang] if is_mark(bang, '!'));
        let is_definition = matches!(before, [.., keyword, bang, _]
            if is_word(keyword, "macro_rules") && is_mark(bang, '!'));
        let follows_hash = matches!(before, [.., hash] if is_mark(hash, '#'))
            || matches!(before, [.., hash, bang] if is_mark(hash, '#') && is_mark(bang, '!'));
        Self {
            is_macro: self.is_macro || is_call || is_definition,
            is_attribute: self.is_attribute || (follows_hash && delimiter == Delimiter::Bracket),
            is_visibility: before.last().is_some_and(|last| is_word(last, "pub")),
        }
    }
}
