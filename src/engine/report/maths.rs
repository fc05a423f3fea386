//! Turns the TeX between dollar signs into plain text, for a terminal.

use pulldown_cmark::{Event, Options, Parser};

#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 31] = [
    ("le", "≤"), ("leq", "≤"), ("ge", "≥"), ("geq", "≥"), ("ne", "≠"),
    ("neq", "≠"), ("lt", "<"), ("gt", ">"), ("times", "×"), ("cdot", "·"),
    ("ldots", "…"), ("dots", "…"), ("cdots", "…"), ("oplus", "⊕"), ("sum", "Σ"),
    ("prod", "Π"), ("infty", "∞"), ("in", "∈"), ("pm", "±"), ("to", "→"),
    ("rightarrow", "→"), ("approx", "≈"), ("equiv", "≡"), ("lfloor", "⌊"), ("rfloor", "⌋"),
    ("lceil", "⌈"), ("rceil", "⌉"), ("sqrt", "√"), ("pi", "π"), ("mid", "|"),
    ("bmod", "mod"),
];
/// Commands that only choose a font or a size.
const SILENT: [&str; 9] = [
    "text",
    "texttt",
    "textbf",
    "mathrm",
    "mathit",
    "mathbf",
    "operatorname",
    "left",
    "right",
];
const RAISED: (&str, &str) = ("0123456789+-ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ");
const LOWERED: (&str, &str) = ("0123456789+-nijk", "₀₁₂₃₄₅₆₇₈₉₊₋ₙᵢⱼₖ");
const MAX_DEPTH: usize = 16;

/// The Markdown that every page and terminal understands.
pub const MARKDOWN: Options = Options::ENABLE_MATH
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_STRIKETHROUGH);

/// One formula, without its dollar signs, as text.
pub fn formula_as_text(tex: &str) -> String {
    convert(&mut tex.chars().peekable(), 0).trim().to_owned()
}

/// The same Markdown, with each formula replaced by its text.
pub fn as_text(markdown: &str) -> String {
    let mut text = String::new();
    let mut copied = 0;
    for (event, place) in Parser::new_ext(markdown, MARKDOWN).into_offset_iter() {
        if let Event::InlineMath(tex) | Event::DisplayMath(tex) = event
            && place.start >= copied
        {
            text += &markdown[copied..place.start];
            text += &formula_as_text(&tex);
            copied = place.end;
        }
    }
    text + &markdown[copied..]
}

type Letters<'a> = std::iter::Peekable<std::str::Chars<'a>>;

/// Converts the letters up to the closing brace, or to the end.
fn convert(letters: &mut Letters, depth: usize) -> String {
    let mut text = String::new();
    while letters.peek().is_some() && letters.next_if_eq(&'}').is_none() {
        text += &atom(letters, depth);
    }
    text
}

fn command_name(letters: &mut Letters) -> String {
    std::iter::from_fn(|| letters.next_if(char::is_ascii_alphabetic)).collect()
}

fn atom(letters: &mut Letters, depth: usize) -> String {
    let bracketed = |part: String| {
        if part.chars().all(char::is_alphanumeric) {
            part
        } else {
            format!("({part})")
        }
    };
    match letters.next() {
        Some(letter) if depth > MAX_DEPTH => letter.to_string(),
        Some('{') => convert(letters, depth + 1),
        Some(mark @ ('^' | '_')) => {
            let script = atom(letters, depth + 1);
            let (plain, small) = if mark == '^' { RAISED } else { LOWERED };
            let shifted: Option<String> = script
                .chars()
                .map(|letter| small.chars().nth(plain.find(letter)?))
                .collect();
            shifted.unwrap_or_else(|| format!("{mark}{}", bracketed(script)))
        }
        Some('\\') => match command_name(letters).as_str() {
            "" => letters
                .next()
                .map(|letter| if ",;! ".contains(letter) { ' ' } else { letter })
                .into_iter()
                .collect(),
            "frac" => format!(
                "{}/{}",
                bracketed(atom(letters, depth + 1)),
                bracketed(atom(letters, depth + 1))
            ),
            name if SILENT.contains(&name) => String::new(),
            name => {
                let known = SYMBOLS.iter().find(|(command, _)| *command == name);
                known.map_or(name, |(_, symbol)| *symbol).to_owned()
            }
        },
        letter => letter.into_iter().collect(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_read_as_text_and_the_rest_is_untouched() {
        let markdown = r"$1 \le a_i < 2^{16}$, $\frac{n+1}{2} \cdot x^y$; `$a^2$` costs $5 or \$6";
        assert_eq!(
            super::as_text(markdown),
            r"1 ≤ aᵢ < 2¹⁶, (n+1)/2 · x^y; `$a^2$` costs $5 or \$6"
        );
    }

    #[test]
    fn every_kind_of_code_block_keeps_its_dollars() {
        for block in [
            "    ($($x:expr),*) => {$x$}",
            "~~~\n$a+$b\n~~~",
            "- a\n\n  ```\n  $a+$b\n  ```",
        ] {
            let markdown = format!("Write this macro:\n\n{block}\n");
            assert_eq!(super::as_text(&markdown), markdown);
        }
    }
}
