//! Decides which lines of a problem file an error may quote.
//!
//! Errors end up in CI logs and on students' screens. So every key and value is secret unless its
//! path is listed here, and a mistyped or misplaced key is secret because it is not listed.

use std::ops::Range;

use rjudge_base::Location;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::ProblemError;
use super::place::Place;
use crate::submission::Source;

/// The paths of the values that students may see. `*` stands for any one key. A path covers only
/// plain values and lists of them, so a table that strays below a public one stays secret.
#[rustfmt::skip]
const PUBLIC_PATHS: &[&str] = &[
    "aliases", "arguments", "build.crates.*", "build.crates.*.default-features",
    "build.crates.*.features", "build.crates.*.path", "build.crates.*.version",
    "build.dev-crates.*", "build.dev-crates.*.features", "build.dev-crates.*.path",
    "build.dev-crates.*.version", "build.edition", "build.optimize", "build.overflow-checks",
    "compare.checker.file", "compare.checker.protocol", "compare.ignore-case", "compare.mode",
    "compare.order", "compare.prefix", "compare.tolerance", "compare.tolerance.*",
    "constant-answer", "counterexamples", "crate.driver.file", "crate.driver.source",
    "crate.driver.inside", "crate.features", "crate.fixed", "crate.name", "difficulty", "examples-only",
    "examples.arguments", "examples.compile-fail", "examples.files", "examples.fixtures",
    "examples.group", "examples.input", "examples.input.*", "examples.inside", "examples.note",
    "examples.note.*", "examples.only", "examples.output", "examples.rust.file", "fixtures",
    "format", "generate.count", "generate.generator.file", "generate.group", "groups.name",
    "groups.points", "groups.requires", "groups.scoring", "hints", "hints.*", "inputs",
    "interactor.file", "interactor.protocol", "layout", "limits.compile-time", "limits.memory",
    "limits.output", "limits.scratch", "limits.stack",
    "limits.time", "reference.builtin", "reference.explain.file",
    "reference.file", "rules.allow", "rules.clippy", "rules.forbid", "rules.rustfmt",
    "signature", "solutions.file", "solutions.name", "solutions.score",
    "solutions.verdict", "starter.file", "starter.source", "statement", "statement.*", "tags",
    "tests.files", "tests.group", "tests.inside", "tests.rust.file", "tests.show-names", "title",
    "title.*", "types", "practice", "cases.count", "cases.total.*", "examples.answers", "examples.hide-input",
    "tests.answers", "generate.size", "generate.style", "groups.test-points", "pictures",
    "build.sanitize", "crate.programs.*", "examples.repeat", "groups.limits.memory",
    "groups.limits.time", "limits.network", "limits.processes", "tests.repeat",
];

/// Below these the author chooses the keys. A value there is public unless a key on its path is one
/// that a test has.
const CONSTRAINT_TABLES: [&[&str]; 2] = [&["constraints"], &["groups", "constraints"]];
const KEYS_OF_TESTS: [&str; 5] = ["tests", "test", "output", "source", "seed"];

/// Whether `path` is the start of `pattern`, or all of it.
fn starts(pattern: &str, path: &[&str]) -> bool {
    let mut wanted = pattern.split('.');
    path.iter().all(|key| {
        wanted
            .next()
            .is_some_and(|wanted| wanted == "*" || wanted == *key)
    })
}

fn leads_to_public(path: &[&str]) -> bool {
    PUBLIC_PATHS.iter().any(|pattern| starts(pattern, path))
}

fn is_public(path: &[&str]) -> bool {
    let matches =
        |pattern: &&str| pattern.split('.').count() == path.len() && starts(pattern, path);
    let is_constraint = CONSTRAINT_TABLES.iter().any(|table| {
        // A parameter may be called `input`, but nothing below a parameter is.
        path.strip_prefix(*table).is_some_and(|keys| {
            !keys.iter().any(|key| KEYS_OF_TESTS.contains(key))
                && !keys.iter().skip(1).any(|key| *key == "input")
        })
    });
    is_constraint || PUBLIC_PATHS.iter().any(matches)
}

/// Adds the span of every secret value at or below `value`. The parser limits the depth.
fn add_secrets<'a>(
    value: &'a Spanned<DeValue>,
    path: &mut Vec<&'a str>,
    secrets: &mut Vec<Range<usize>>,
) {
    match value.get_ref() {
        DeValue::Table(table) => add_secrets_of_table(table, path, secrets),
        DeValue::Array(items) => items
            .iter()
            .for_each(|item| add_secrets(item, path, secrets)),
        _ if is_public(path) => {}
        _ => secrets.push(value.span()),
    }
}

fn add_secrets_of_table<'a>(
    table: &'a DeTable,
    path: &mut Vec<&'a str>,
    secrets: &mut Vec<Range<usize>>,
) {
    for (key, value) in table {
        path.push(key.get_ref());
        // A table's place is its header alone, so the header of a secret table must count as secret.
        if !is_public(path) && !leads_to_public(path) {
            secrets.push(key.span());
        }
        add_secrets(value, path, secrets);
        path.pop();
    }
}

/// Whether the line at `place`, and the value that starts there, hold nothing secret. In a file
/// that is not valid TOML, nothing is known to be public.
fn may_quote(text: &str, place: &Place) -> bool {
    let Ok(document) = DeTable::parse(text) else {
        return false;
    };
    let line = place.first_line(text);
    let mut secrets = Vec::new();
    add_secrets_of_table(document.get_ref(), &mut Vec::new(), &mut secrets);
    let end = line.end.max(place.0.end);
    !secrets
        .iter()
        .any(|secret| secret.start <= end && secret.end > line.start)
}

/// A mistake at `place` in a problem file.
///
/// Where the line may be secret, only instructors get it and `message`. Everyone else gets the line's
/// number and `vague`, which must hold nothing from the file but the names of keys.
pub fn error(file: &Source, place: &Place, vague: &str, message: &str) -> ProblemError {
    if place.0 == (0..0) {
        return ProblemError::plain(format!("{}: {vague}", file.name));
    }
    if may_quote(&file.text, place) {
        // A comment may hold a test that its author switched off, so the quote ends before one.
        let line_end = place.first_line(&file.text).end;
        let marked_end = file.text.floor_char_boundary(place.0.end.min(line_end));
        let end = file.text[marked_end..line_end]
            .find('#')
            .map_or(line_end, |length| marked_end + length);
        return ProblemError::at(&Source::new(&file.name, &file.text[..end]), place, message);
    }
    ProblemError::at(file, place, message).concealed_by(format!(
        "{}: {vague}",
        Location::at(&file.name, &file.text, place.0.start)
    ))
}

#[cfg(test)]
mod tests {
    use crate::catalogue::from_text;

    const START: &str =
        "format = 1\ntitle = 'T'\nstatement = 'S'\nsignature = 'fn f(n: u8) -> u8'\n";
    const MARKER: &str = "987654";

    fn error(lines: &str) -> crate::ProblemError {
        from_text("p", &format!("{START}{lines}\n")).unwrap_err()
    }

    #[test]
    fn a_hidden_test_is_not_quoted_however_it_is_written_or_broken() {
        let tests = [
            "{ input = { n = 987654 }, output = 1 }",
            "{ input = 'n = 987654' }",
            "987654",
            "'987654'",
        ];
        let frames = [
            "tests = [@]",
            "tests = [\n  @,\n]",
            "test = [@]",
            "Tests = [\n@]",
            "'tests' = [@]",
            "tests = @",
            "tests = [@",
            "tests = [@ @]",
            "tests = [\n@\n@]",
            "hidden = @",
            "limits = @",
            "[limits]\ntests = [@]",
            "[constraints]\ntests = [\n@]",
            "[constraints]\nn = '1..9'\ntest = [@]",
            "[[examples]]\ntests = [@]",
            "[[\"tests\"]]\ninput = @",
            "[[ tests ]]\ngroup = 'a'\noutput = @",
            "[[test]]\ninput = @",
            "[tests]\ninput = @",
            "[[tests]]\ninput = { n = 1 }\nnote = [@]",
            "[[tests]]\n[tests.input]\nn = @",
            "[[tests]]\ninput = { n = 1 }\ncompare.mode = @",
            "[[generate]]\nseed = [@]",
            "difficulty = 'odd' # @",
            "[reference]\nsource = [@]",
        ];
        for (frame, test) in frames
            .iter()
            .flat_map(|frame| tests.iter().map(move |test| (frame, test)))
        {
            let lines = frame.replace('@', test);
            let error = error(&lines);
            assert!(!error.to_string().contains(MARKER), "{lines}\n{error}");
        }
    }

    #[test]
    fn a_public_line_is_quoted_and_instructors_see_the_others() {
        assert!(
            error("examples = [{ input = { n = 987654 } }]")
                .to_string()
                .contains(MARKER)
        );
        assert!(error("limits.time = '987654'").to_string().contains(MARKER));
        assert!(
            error("tests = [\n{ input = { n = 987654 } },\n]")
                .revealed()
                .contains(MARKER)
        );
    }
}
