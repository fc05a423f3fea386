//! Shows a solution as HTML, highlighted, with the compiler's advice under the lines it is about.

use std::collections::BTreeMap;
use std::fmt::Write;

use html_escape::encode_text;
use rjudge_base::Bytes;
use rjudge_engine::report::Advice;
use rjudge_engine::report::terminal::{inert_line, is_unsafe};
use rjudge_problem::submission::lexemes::{Lexeme, LexemeKind, lexemes};
use rjudge_problem::submission::{Source, tidy_path};

/// Only this much of a solution is shown, which is several thousand lines.
const MAX_SHOWN: Bytes = Bytes::kib(200);

/// The CSS class of a lexeme. The names are short because a class report holds very many.
fn class_of(text: &str, lexeme: &Lexeme) -> Option<&'static str> {
    let written = &text[lexeme.range.clone()];
    let after = &text[lexeme.range.end..];
    match lexeme.kind {
        LexemeKind::Keyword => Some("k"),
        LexemeKind::Primitive => Some("t"),
        LexemeKind::Number => Some("n"),
        LexemeKind::Character | LexemeKind::Text => Some("s"),
        LexemeKind::Name if written.starts_with(char::is_uppercase) => Some("t"),
        LexemeKind::Name if after.starts_with(['(', '!']) && !after.starts_with("!=") => Some("f"),
        _ => None,
    }
}

/// What lies between two lexemes is white space or a comment.
fn gap(text: &str) -> (&str, Option<&'static str>) {
    let is_comment = !text.trim().is_empty();
    (text, is_comment.then_some("c"))
}

/// Cuts `text` into pieces, each with its class. Code that does not balance is one plain piece.
fn pieces(text: &str) -> Vec<(&str, Option<&'static str>)> {
    let Some(lexemes) = lexemes(text) else {
        return vec![(text, None)];
    };
    let mut pieces = Vec::new();
    let mut end = 0;
    for lexeme in &lexemes {
        pieces.push(gap(&text[end..lexeme.range.start]));
        pieces.push((&text[lexeme.range.clone()], class_of(text, lexeme)));
        end = lexeme.range.end;
    }
    pieces.push(gap(&text[end..]));
    pieces
}

/// Escapes `text`, and spells out any character that could hide or reorder code.
fn push_text(html: &mut String, text: &str) {
    for letter in encode_text(text).chars() {
        if is_unsafe(letter) {
            html.extend(letter.escape_default());
        } else {
            html.push(letter);
        }
    }
}

/// Returns each line as HTML, in which all of the code is escaped.
pub fn highlighted_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for (piece, class) in pieces(text) {
        for (at, part) in piece.split('\n').enumerate() {
            if at > 0 {
                lines.push(std::mem::take(&mut line));
            }
            match class.filter(|_| !part.trim().is_empty()) {
                Some(class) => {
                    line.extend(["<span class=", class, ">"]);
                    push_text(&mut line, part);
                    line += "</span>";
                }
                None => push_text(&mut line, part),
            }
        }
    }
    if !line.is_empty() {
        lines.push(line);
    }
    lines
}

/// Writes a figure for each Rust file, with one `li` for each line.
///
/// Every `<` of the source is escaped, so the result is safe inside a `script` element too.
pub fn html(source: &Source, advice: &[Advice]) -> String {
    let mut by_line = BTreeMap::<(&str, usize), Vec<&Advice>>::new();
    for advice in advice {
        by_line
            .entry((&advice.file, advice.line))
            .or_default()
            .push(advice);
    }
    let mut html = String::new();
    let mut room = MAX_SHOWN.0 as usize;
    // Writing to a string cannot fail.
    for file in source.rust_files() {
        let name = source.name_of(file);
        let text = source.text_of(file);
        let caption = inert_line(&tidy_path(name.as_ref()).to_string_lossy());
        let _ = write!(
            html,
            "<figure class=listing><figcaption>{}</figcaption><ol>",
            encode_text(&caption)
        );
        let shown = &text[..text.floor_char_boundary(room)];
        room -= shown.len();
        for (number, line) in (1..).zip(highlighted_lines(shown)) {
            let _ = write!(html, "<li><code>{line}</code>");
            for advice in by_line.get(&(name.as_str(), number)).into_iter().flatten() {
                let _ = write!(
                    html,
                    "<p>{} <small>{}</small></p>",
                    encode_text(&inert_line(&advice.message)),
                    encode_text(&inert_line(&advice.lint))
                );
            }
        }
        html += "</ol></figure>";
        if shown.len() < text.len() {
            let _ = write!(
                html,
                "<p class=faint>Only the first {MAX_SHOWN} are shown.</p>"
            );
            break;
        }
    }
    html
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_comment_or_a_string_keeps_its_colour_across_lines() {
        assert_eq!(
            highlighted_lines("/* a\nb */ fn f() { \"<\n\" }\n"),
            [
                "<span class=c>/* a</span>",
                "<span class=c>b */ </span><span class=k>fn</span> <span class=f>f</span>() { \
                 <span class=s>\"&lt;</span>",
                "<span class=s>\"</span> }",
            ]
        );
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn highlighting_changes_no_text_and_lets_no_markup_through(
            text in concat!(
                r"(#!|fn |</script>|<!--|&|'a|'é'|/// é|/\*!?|\*/|\(\)|\{|1\.|\n| |",
                "\"|r#\"\"#){0,12}",
            ),
        ) {
            let mut plain = highlighted_lines(&text).join("\n").replace("</span>", "");
            for class in ["k", "t", "n", "s", "f", "c"] {
                plain = plain.replace(&format!("<span class={class}>"), "");
            }
            prop_assert!(!plain.contains('<'));
            let decoded = html_escape::decode_html_entities(&plain);
            prop_assert_eq!(decoded, text.strip_suffix('\n').unwrap_or(&text));
        }
    }
}
