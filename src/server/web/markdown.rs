//! Converts Markdown with formulas to HTML that has no scripts, forms or other active content.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use math_core::{LatexToMathML, MathDisplay};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CowStr, Event, Parser};
use rjudge_engine::report::maths::MARKDOWN;

const MAX_FORMULA_BYTES: usize = 2000;
/// Formulas are limited, because the converter recurses on them and could overflow the stack.
const MAX_FORMULA_NESTING: usize = 150;
const MATH_TAGS: &str = "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder mover munderover \
                         mmultiscripts mprescripts mtable mtr mtd mstyle mpadded mphantom merror";
const MATH_ATTRIBUTES: &str = "display displaystyle scriptlevel mathvariant stretchy symmetric largeop movablelimits form \
                               lspace rspace minsize maxsize accent accentunder linethickness width height depth style";

static KNOWN_TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| sanitiser().clone_tags());

fn sanitiser() -> ammonia::Builder<'static> {
    let mut builder = ammonia::Builder::default();
    for tag in MATH_TAGS.split(' ') {
        builder
            .add_tags([tag])
            .add_tag_attributes(tag, MATH_ATTRIBUTES.split(' '));
    }
    builder
        .add_tag_attributes("td", ["style"])
        .add_tag_attributes("th", ["style"]);
    builder.filter_style_properties(
        [
            "text-align",
            "justify-items",
            "padding-left",
            "padding-right",
        ]
        .into(),
    );
    builder
}

fn formula(latex: CowStr<'_>, display: MathDisplay) -> Event<'_> {
    let is_modest = latex.len() <= MAX_FORMULA_BYTES
        && latex.matches(['{', '\\', '^', '_']).count() <= MAX_FORMULA_NESTING;
    let converted = is_modest.then(|| {
        LatexToMathML::default()
            .convert_with_local_state(&latex, display)
            .ok()
    });
    converted
        .flatten()
        .map_or(Event::Code(latex), |it| Event::InlineHtml(it.mathml.into()))
}

/// Whether the sanitiser keeps this tag. Any other tag is probably Rust, as in `Vec<i32>`.
fn is_known_tag(tag: &str) -> bool {
    let name = tag
        .trim_start_matches(['<', '/'])
        .split(|letter: char| !letter.is_alphanumeric())
        .next();
    tag.starts_with("<!--") || name.is_some_and(|name| KNOWN_TAGS.contains(name))
}

pub fn to_html(markdown: &str) -> String {
    to_html_with(markdown, BTreeMap::new())
}

/// In a comment, HTML and dollar signs stay text, and a line break stays one.
pub fn comment_to_html(markdown: &str) -> String {
    let events = Parser::new(markdown).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::SoftBreak => Event::HardBreak,
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    sanitiser().rm_tags(["img"]).clean(&html).to_string()
}

/// `pictures` gives the address of each picture by the path that the text has for it.
pub fn to_html_with(markdown: &str, pictures: BTreeMap<String, String>) -> String {
    let events = Parser::new_ext(markdown, MARKDOWN).map(|event| match event {
        Event::InlineMath(latex) => formula(latex, MathDisplay::Inline),
        Event::DisplayMath(latex) => formula(latex, MathDisplay::Block),
        Event::InlineHtml(tag) if !is_known_tag(&tag) => Event::Text(tag),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    let mut sanitiser = sanitiser();
    sanitiser.attribute_filter(move |_, attribute, value| {
        let path = percent_decode_str(value).decode_utf8_lossy();
        let picture = pictures.get(path.trim_start_matches("./"));
        let picture = picture.filter(|_| matches!(attribute, "src" | "href"));
        Some(picture.map_or(value.into(), |address| Cow::Owned(address.clone())))
    });
    sanitiser.clean(&html).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_and_generics_show() {
        let html = to_html("A Vec<i32> in $O(n^2)$, 2<sup>3</sup>, $\\nonsense$");
        for part in [
            "Vec&lt;i32&gt;",
            "<msup><mi>n</mi><mn>2</mn></msup>",
            "<sup>3</sup>",
            "<code>\\nonsense</code>",
        ] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
    }

    #[test]
    fn nothing_can_act() {
        let html = to_html(
            "<script>a()</script>\n\n<img src=x onerror=a()> [b](javascript:a()) $\\text{<script>}$\n\n\
             <form action=/logout></form><math style='position:fixed'><mi href='javascript:a()'>x</mi></math>",
        );
        for part in ["<script", "onerror", "javascript:", "<form", "position"] {
            assert!(!html.contains(part), "{part} is in {html}");
        }
    }

    #[test]
    fn a_deep_formula_stays_text() {
        assert!(
            to_html(&format!("${}x{}$", "{".repeat(900), "}".repeat(900))).starts_with("<p><code>")
        );
        assert!(to_html(&format!("${}x{}$", "{".repeat(150), "}".repeat(150))).contains('x'));
    }
}
