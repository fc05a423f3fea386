//! Finds a forbidden enum in the path of one of its variants, which Clippy does not report. Pure.

use rjudge_problem::ForbiddenItem;
use rjudge_problem::submission::tokens::{is_mark, is_word};
use rjudge_problem::submission::{Outline, Source};

use super::student_code::Blame;
use super::violation::{Finding, Rule};
use super::words::{Word, each_word};

/// The variants that every file can use without a path.
const IN_PRELUDE: [(&str, [&str; 2]); 2] =
    [("Option", ["Some", "None"]), ("Result", ["Ok", "Err"])];

/// A word is blamed only if the submission has no item of its own that it could mean.
pub fn find(source: &Source, blame: &Blame, items: &[ForbiddenItem]) -> Vec<Finding> {
    let outline = Outline::of(source);
    let is_own = |name: &str| outline.named(name).any(|it| !it.is_import());
    let mut findings = Vec::new();
    for item in items {
        let mut parts = item.path.rsplit("::");
        let (Some(name), Some(module)) = (parts.next(), parts.next()) else {
            continue;
        };
        if !name.starts_with(char::is_uppercase) || is_own(name) || is_own(module) {
            continue;
        }
        let is_standard = item.outside_crate().is_none();
        let mut bare = IN_PRELUDE.iter().filter(|it| is_standard && it.0 == name);
        let bare = bare.next().filter(|_| !source.has_word("enum"));
        let is_imported = [format!("{module}::*"), format!("{module}::{{")]
            .iter()
            .any(|it| source.mentions(it));
        let names_it = |word: &Word| {
            let goes_on = word.after.first().is_some_and(|it| is_mark(it, ':'))
                && word.after.get(1).is_some_and(|it| is_mark(it, ':'));
            let is_there = match word.before {
                [.., parent, one, two] if is_mark(one, ':') && is_mark(two, ':') => {
                    is_word(parent, module)
                }
                _ => is_imported || bare.is_some(),
            };
            (word.name() == name && goes_on && is_there)
                || bare.is_some_and(|(_, variants)| variants.contains(&word.name()))
        };
        for &file in &blame.code_files {
            each_word(source.text_of(file), |word| {
                if names_it(word) && blame.covers(file, word.offset) {
                    let message = format!("`{}` is forbidden", item.path);
                    let found = Finding::new(file, word.offset, Rule::Item, &message);
                    findings.push(found.named(&item.path));
                }
            });
        }
    }
    findings
}
