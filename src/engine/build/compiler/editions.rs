//! Decides whether source that Rust 2024 refused deserves a second try as Rust 2021.
//!
//! The second try doubles the time to a compile error, so it is left out where it cannot help.

use cargo_metadata::diagnostic::Diagnostic;

use super::unit::Unit;
use crate::build::diagnostics::messages::{Diagnostics, code};

/// Errors about names, types, patterns, moves, borrows and mutability.
const PLAIN_CODES: [&str; 42] = [
    "E0004", "E0005", "E0023", "E0026", "E0027", "E0046", "E0061", "E0063", "E0069", "E0106",
    "E0107", "E0277", "E0282", "E0308", "E0317", "E0368", "E0369", "E0381", "E0382", "E0384",
    "E0412", "E0423", "E0424", "E0425", "E0432", "E0433", "E0499", "E0502", "E0503", "E0505",
    "E0506", "E0507", "E0594", "E0596", "E0599", "E0600", "E0601", "E0606", "E0608", "E0609",
    "E0610", "E0614",
];
/// How the messages of syntax errors start, as they have no code.
const SYNTAX_ERRORS: [&str; 5] = [
    "expected ",
    "unexpected closing delimiter",
    "mismatched closing delimiter",
    "this file contains an unclosed delimiter",
    "cannot find macro",
];

/// Returns `false` only if every error that 2024 gave is sure to be an error in 2021 too.
pub fn may_differ_in_2021(unit: &Unit, found: &Diagnostics) -> bool {
    let has_word = |word: &str| unit.files.iter().any(|(_, text)| holds_word(text, word));
    // 2024 reserves `gen` and `#"`, matches more in macros, adds to the prelude, lets a returned
    // `impl Trait` borrow more, and moves the items out of a boxed slice. Another crate could supply
    // such a slice or such a function.
    let reads_differently = has_word("gen")
        || has_word("macro_rules")
        || unit.mentions("Future")
        || unit.mentions("future")
        || unit.files.iter().any(|(_, text)| may_return_impl(text))
        || has_word("async")
        || unit.mentions("#\"")
        || unit.mentions("##")
        || (unit.mentions("into_iter") && (unit.mentions("Box") || unit.mentions("boxed")))
        || unit.crates().next().is_some()
        || unit.libraries.iter().any(|it| !it.is_the_judges);
    // 2024 infers the type `!` where 2021 infers `()`.
    let may_be_about_never = found.mention("!");
    let is_sure = |error: &Diagnostic| match code(error) {
        Some(_) if may_be_about_never => false,
        Some(code) => PLAIN_CODES.contains(&code),
        None => SYNTAX_ERRORS
            .iter()
            .any(|start| error.message.starts_with(start)),
    };
    reads_differently || !found.errors.iter().all(is_sure)
}

fn holds_word(text: &str, word: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
        .any(|it| it == word)
}

/// Looks for `impl` between an arrow and the brace that starts a function's body.
fn may_return_impl(text: &str) -> bool {
    // A brace may also be in a comment, in the length of an array, or around a constant argument.
    let may_go_on = |it: &str| it.contains(['/', '[']) || it.trim_end().ends_with(['<', ',']);
    let mut results = text.split('{').filter_map(|part| part.split_once("->"));
    holds_word(text, "impl") && results.any(|(_, it)| holds_word(it, "impl") || may_go_on(it))
}
