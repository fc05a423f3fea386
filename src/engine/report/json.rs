//! Reports for programs.

use serde::Serialize;

/// Pretty JSON that is also safe to print: nothing in it can act on a terminal or a CI runner.
pub fn render(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value)
        .unwrap_or_default()
        .replace("##[", "#\\u0023[")
        .replace("##vso[", "#\\u0023vso[");
    let escaped = |letter: char| {
        if super::terminal::is_unsafe(letter) {
            format!("\\u{:04x}", u32::from(letter))
        } else {
            letter.to_string()
        }
    };
    let text = if text.contains(super::terminal::is_unsafe) {
        text.chars().map(escaped).collect()
    } else {
        text
    };
    text + "\n"
}
