//! Finds Rust in a text file, in a file with no extension, or in an LMS's text box.

use rjudge_base::text;
use rjudge_problem::submission::MAX_SOURCE;

use super::node::{Node, has_ending};
use super::read_error::ReadError;

/// A line that begins a Rust file starts with one of these.
const OPENINGS: [&str; 17] = [
    "fn ",
    "pub ",
    "pub(",
    "use ",
    "impl ",
    "impl<",
    "mod ",
    "struct ",
    "enum ",
    "trait ",
    "type ",
    "const ",
    "static ",
    "extern crate ",
    "macro_rules!",
    "#[",
    "#![",
];
/// These tags end a line of text.
const BREAKING_TAGS: [&str; 12] = [
    "br", "p", "div", "li", "pre", "tr", "h1", "h2", "h3", "h4", "title", "body",
];

/// Moodle saves its text box as `onlinetext.html`, and Canvas as `text.html`.
fn is_text_box(node: &Node) -> bool {
    has_ending(&node.name, &["text.html"])
}

/// Whether `node` is a kind of file that Rust is pasted into.
pub fn may_hold_rust(node: &Node) -> bool {
    let is_text = has_ending(&node.name, &[".txt", ".text"]) || !node.name.contains('.');
    node.is_file() && (is_text || is_text_box(node))
}

/// Returns the code that is pasted into `node`, if there is any.
pub fn rust_in(node: &Node) -> Result<Option<String>, ReadError> {
    if !may_hold_rust(node) || node.size() > MAX_SOURCE {
        return Ok(None);
    }
    let text = text::decode(&node.read(MAX_SOURCE)?).unwrap_or_else(|lossy| lossy.text);
    let text = if is_text_box(node) {
        text_of_html(&text)
    } else {
        text
    };
    // Editors put no-break spaces where the code was indented, and Rust refuses those.
    Ok(code_within(&text.replace('\u{a0}', " ")).filter(|code| !code.contains('\0')))
}

fn text_of_html(html: &str) -> String {
    let mut text = String::new();
    let mut rest = html;
    while let Some((before, after)) = rest.split_once('<') {
        let (tag, after) = after.split_once('>').unwrap_or((after, ""));
        text += &html_escape::decode_html_entities(before);
        let name = tag
            .trim_start_matches('/')
            .split([' ', '/', '\n'])
            .next()
            .unwrap_or("");
        let breaks_line = BREAKING_TAGS.contains(&name.to_lowercase().as_str());
        if breaks_line && !text.ends_with('\n') && !text.is_empty() {
            text.push('\n');
        }
        rest = after;
    }
    text + &html_escape::decode_html_entities(rest)
}

/// Turns the prose around the code, such as a greeting, into comments. Line numbers do not change.
///
/// Returns `None` if the text defines no function.
fn code_within(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    // A sentence can start with "use" too, but it has none of these marks.
    let opens_code = |line: &&str| {
        let line = line.trim();
        let is_item = OPENINGS.iter().any(|opening| line.starts_with(opening))
            && line.contains(['(', '{', ';', '[', '<']);
        is_item || line.starts_with("/*")
    };
    let closes_code = |line: &&str| {
        let code = line.split("//").next().unwrap_or(line).trim_end();
        code.ends_with(['}', ';']) || code.ends_with("*/") || line.trim_end().ends_with('}')
    };
    let first = lines.iter().position(opens_code)?;
    let last = lines.iter().rposition(closes_code)?;
    let code = lines.get(first..=last)?;
    let defines_function = |line: &&str| line.split_whitespace().any(|word| word == "fn");
    if !code.iter().any(defines_function) {
        return None;
    }
    let kept = lines.iter().enumerate().map(|(at, line)| {
        let is_harmless = line.trim().is_empty() || line.trim_start().starts_with("//");
        if is_harmless || (first..=last).contains(&at) {
            format!("{line}\n")
        } else {
            format!("// {line}\n")
        }
    });
    Some(kept.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_box_gives_back_the_code_that_was_pasted() {
        let html = "<html><body><p>use this one, please</p><pre class=\"x\"><code>\
            fn f(a: &amp;Vec&lt;u8&gt;) -&gt; char { // first<br/>  &#39;a&#39; }</code></pre>\
            <p>Thanks!</p></body></html>";
        assert_eq!(
            code_within(&text_of_html(html)).unwrap(),
            "// use this one, please\nfn f(a: &Vec<u8>) -> char { // first\n  'a' }\n// Thanks!\n"
        );
    }

    #[test]
    fn prose_and_other_languages_are_not_rust() {
        for text in [
            "See my email.",
            "use it; or not;",
            "static int f() { return 1; }",
            "",
        ] {
            assert_eq!(code_within(text), None, "{text}");
        }
    }
}
