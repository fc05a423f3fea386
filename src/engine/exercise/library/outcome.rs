//! Describes a failed Rust test: in full, and in the few words that a hidden one may give away.

use rjudge_base::Location;
use rjudge_problem::submission::{Outline, Placed, Source};
use rjudge_problem::{Check, Fault, Problem, RustEntry};

use super::editor::root_file;
use crate::build::Refused;
use crate::exercise::detail::{self, Detail};
use crate::exercise::rust_suite::RustTest;
use crate::exercise::trial::{Reason, Trial};
use crate::suite::clip;

const MAX_STATEMENT_LINES: usize = 12;

/// Why a hidden test does not compile, in the judge's own words.
///
/// A macro of the student's can put any text in a diagnostic, the test's source included. So this
/// gives only the error's code, and a name only if the reference exports it.
pub fn hint(problem: &Problem, refused: &Refused) -> String {
    if let Some(reason) = &refused.reason {
        return format!("A hidden test is refused: {reason}.");
    }
    let mut codes = refused
        .error
        .complaints
        .iter()
        .filter_map(|complaint| complaint.code.as_deref());
    let is_error_code = |code: &&str| {
        code.strip_prefix('E')
            .is_some_and(|number| number.parse::<u16>().is_ok())
    };
    let code = codes
        .find(is_error_code)
        .map(|code| format!(" ({code})"))
        .unwrap_or_default();
    let model = problem.reference_source().or(problem.starter.as_ref());
    let needed = model
        .zip(refused.word.as_ref())
        .and_then(|(model, word)| exported_name(model, word));
    let needed = needed
        .map(|name| format!(" It needs `{name}`, as the statement describes it."))
        .unwrap_or_default();
    format!("A hidden test does not compile with your crate{code}.{needed}")
}

/// `word` as `model` exports it, with the type that it belongs to if only one has it.
fn exported_name(model: &Source, word: &str) -> Option<String> {
    let outline = Outline::of(model);
    let is_in_public_trait = |it: &Placed| {
        it.owner().is_some_and(|owner| {
            outline
                .named(owner)
                .any(|it| it.is_trait() && it.item.is_public)
        })
    };
    let exported: Vec<&Placed> = outline
        .named(word)
        .filter(|it| it.item.is_public || is_in_public_trait(it))
        .collect();
    match exported[..] {
        [] => None,
        [only] => Some(
            only.owner()
                .map_or(word.to_owned(), |owner| format!("{owner}::{word}")),
        ),
        _ => Some(word.to_owned()),
    }
}

pub fn detail(
    problem: &Problem,
    test: &RustTest,
    entry: &RustEntry,
    trial: &Trial,
) -> Result<Detail, Fault> {
    let mut detail = detail_of_run(problem, test, entry, trial)?;
    if trial.earlier_passes > 0 {
        let (run, runs) = (trial.earlier_passes + 1, entry.repeat);
        detail.reason += &format!(
            "\nIt passed at first, and failed in run {run} of {runs}. Look for a race between threads."
        );
        detail.cause = None;
    }
    Ok(detail)
}

fn detail_of_run(
    problem: &Problem,
    test: &RustTest,
    entry: &RustEntry,
    trial: &Trial,
) -> Result<Detail, Fault> {
    let source = match (&test.location, entry.check.source()) {
        (Some(at), _) => format!("{}:{}", at.file, at.line),
        (None, Some(source)) if entry.is_public => source.name.clone(),
        (None, None) if entry.is_public => root_file(problem).to_owned(),
        (None, _) => format!(
            "{}:{}",
            problem.file.name,
            entry.place.line_in(&problem.file)
        ),
    };
    let mut detail = Detail {
        source,
        is_rust_test: true,
        ..Detail::of_trial(trial)
    };
    if let (Check::CompileFail { source, .. }, Reason::Message(_)) = (&entry.check, &trial.reason) {
        detail.input = clip(source.text.trim());
    }
    let Reason::Assertion { location, message } = &trial.reason else {
        return Ok(detail);
    };
    if let Some(at) = location {
        detail.source = format!("{}:{}", at.file, at.line);
        detail.input = entry
            .check
            .source()
            .and_then(|source| statement_at(source, at))
            .unwrap_or_default();
    }
    // The standard macros print both sides on the last lines of their message.
    let sides = message
        .rsplit_once("\n right: ")
        .and_then(|(rest, right)| Some((rest.rsplit_once("\n  left: ")?, right)));
    let Some(((headline, left), right)) = sides else {
        detail.reason = clip(message);
        return Ok(detail);
    };
    detail.reason = clip(headline);
    detail.diff = detail::diff_of_values(right, left)?;
    detail.expected = Some(clip(right));
    detail.actual = Some(clip(left));
    Ok(detail)
}

/// The lines of the statement that starts on the line of `location`, without their indentation.
fn statement_at(source: &Source, location: &Location) -> Option<String> {
    let file = source
        .files()
        .find(|file| source.name_of(*file) == location.file)?;
    let lines = source
        .text_of(file)
        .lines()
        .skip(location.line.checked_sub(1)?)
        .take(MAX_STATEMENT_LINES);
    let mut statement = Vec::new();
    let mut depth = 0;
    let mut indentation = None;
    for line in lines {
        let own = line.len() - line.trim_start_matches([' ', '\t']).len();
        statement.push(&line[own.min(*indentation.get_or_insert(own))..]);
        depth +=
            line.matches(['(', '[']).count() as isize - line.matches([')', ']']).count() as isize;
        if depth <= 0 {
            break;
        }
    }
    Some(clip(&statement.join("\n")))
}
