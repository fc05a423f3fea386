//! What went wrong on one test, cut to a size that a person can read.

use rjudge_base::{HostError, Location};
use rjudge_problem::compare::{self, Excerpt};
use rjudge_problem::value::Type;
use rjudge_problem::{Problem, Verdict};
use serde::{Deserialize, Serialize};

use super::trial::{Reason, Trial};
use crate::run::{Blob, Failure, Panic};
use crate::suite::{Case, clip, start_of};

const MAX_LOG_CHARS: usize = 4000;
/// How much text on each side of a difference is read to show it.
const DIFF_WINDOW: u64 = 4096;
/// Shorter answers are shown whole, side by side.
const DIFF_FROM_CHARS: usize = 60;

/// The particulars of a failed test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detail {
    /// Where the test is written or generated.
    pub source: String,
    /// What went wrong.
    pub reason: String,
    /// The start of the input.
    pub input: String,
    /// The start of the reference's answer.
    pub expected: Option<String>,
    /// The start of the solution's answer, if it gave one.
    pub actual: Option<String>,
    /// The lines around the first difference: `-` is expected and `+` is actual.
    pub diff: Option<String>,
    /// The solution's debug output.
    pub log: String,
    /// What an interactive solution and the judge said.
    pub dialogue: Option<String>,
    /// The line of the student's code, or of a public test, that is to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub location: Option<Location>,
    /// Whether `reason` says no more than `expected` and `actual` do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub restates_answers: bool,
    /// Whether it is about a `#[test]`. Then `input` is the statement that failed, and `actual` and
    /// `expected` are the left and the right side of an assertion.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub is_rust_test: bool,
    /// What `reason` says, where those are the judge's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub cause: Option<Cause>,
}

/// A reason as data, from which a page can say it in another language.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Run {
        failure: Failure,
        is_slowed_by_prints: bool,
    },
    /// The comparison found a difference from the expected answer.
    Difference,
    /// The answer was not judged, because the reference's is kept from the student.
    Unanswered,
}

fn cause(trial: &Trial) -> Option<Cause> {
    match &trial.reason {
        _ if trial.refused_file.is_some() => None,
        Reason::Run(failure) => Some(Cause::Run {
            failure: failure.clone(),
            is_slowed_by_prints: trial.is_slowed_by_prints,
        }),
        Reason::Difference(_) => Some(Cause::Difference),
        _ => None,
    }
}

/// The start and the end of a log.
fn clip_log(log: &str) -> String {
    let head = log.floor_char_boundary(MAX_LOG_CHARS / 2);
    let tail = log.ceil_char_boundary(log.len().saturating_sub(MAX_LOG_CHARS / 2));
    if head < tail {
        format!("{}\n[…]\n{}", &log[..head], &log[tail..])
    } else {
        log.to_owned()
    }
}

fn text_diff(texts: [&Blob; 2], offsets: [u64; 2]) -> Result<String, HostError> {
    let window =
        |side: usize| offsets[side].saturating_sub(DIFF_WINDOW)..offsets[side] + DIFF_WINDOW;
    let bytes = [texts[0].part(window(0))?, texts[1].part(window(1))?];
    let [expected, actual] = [0, 1].map(|side| Excerpt {
        bytes: &bytes[side],
        focus: (offsets[side] - window(side).start) as usize,
        cut: [window(side).start > 0, window(side).end < texts[side].len()],
    });
    Ok(compare::diff(&expected, &actual))
}

fn reason(trial: &Trial) -> String {
    let mut reason = trial.reason.to_string();
    if trial.is_slowed_by_prints {
        reason += "; it also wrote a lot of debug output, which takes time";
    }
    if let Some(file) = trial
        .refused_file
        .as_ref()
        .filter(|_| trial.verdict != Verdict::Accepted)
    {
        reason += &format!(
            "\nIt tried to open {file:?}, but a solution gets no files \
             except those that the problem gives it."
        );
    }
    reason.trim_start().to_owned()
}

/// The place where two values differ, unless they are short enough to be shown whole.
pub fn diff_of_values(expected: &str, actual: &str) -> Result<Option<String>, HostError> {
    let is_readable = expected.len().max(actual.len()) <= DIFF_FROM_CHARS
        && compare::visible(actual.as_bytes()) == actual;
    if expected == actual || is_readable {
        return Ok(None);
    }
    let same = expected
        .bytes()
        .zip(actual.bytes())
        .take_while(|(a, b)| a == b)
        .count() as u64;
    let [expected, actual] =
        [expected, actual].map(|text| Blob::from(format!("{text}\n").into_bytes()));
    text_diff([&expected, &actual], [same; 2]).map(Some)
}

impl Detail {
    /// What every kind of test has to show.
    pub(super) fn of_trial(trial: &Trial) -> Self {
        Self {
            reason: reason(trial),
            cause: cause(trial),
            location: (trial.reason.panic().and_then(Panic::own_location))
                .or_else(|| trial.reason.memory_error()?.location.as_ref())
                .cloned(),
            log: clip_log(&trial.log),
            dialogue: trial.dialogue.clone(),
            ..Self::default()
        }
    }

    #[doc(hidden)]
    pub fn of(problem: &Problem, case: &Case, trial: &Trial) -> Result<Self, HostError> {
        let mut detail = Self {
            source: case.source(problem),
            input: case.show_input(problem)?,
            ..Self::of_trial(trial)
        };
        if case.is_public && case.written(problem).is_some_and(|test| test.hides_input) {
            detail.input = "(not shown)".to_owned();
        }
        if !problem.kind.has_answers() {
            return Ok(detail);
        }
        if problem.codec().is_text() {
            detail.expected = Some(start_of(&case.expected)?);
            detail.actual = trial.actual.as_ref().map(start_of).transpose()?;
            if let (Some(actual), Some(at)) = (&trial.actual, &trial.mismatch) {
                detail.diff = Some(text_diff(
                    [&case.expected, actual],
                    [at.expected_at.offset, at.actual_at.offset],
                )?);
            }
            return Ok(detail);
        }
        let show = |stored: &Blob| {
            case.answer(problem, stored)
                .map(|answer| answer.map(|answer| answer.to_string()))
        };
        let expected = show(&case.expected)?;
        let actual = trial.actual.as_ref().map(show).transpose()?.flatten();
        if let (Some(expected), Some(actual), None) = (&expected, &actual, &problem.checker) {
            detail.diff = diff_of_values(expected, actual)?;
        }
        let is_one_value = !matches!(
            case.answer_type(problem)?,
            Type::Vec(_)
                | Type::Tuple(_)
                | Type::List
                | Type::Tree
                | Type::Array(..)
                | Type::Collection(..)
        );
        detail.restates_answers = is_one_value
            && trial.refused_file.is_none()
            && detail.diff.is_none()
            && matches!(trial.reason, Reason::Difference(_));
        detail.expected = expected.as_deref().map(clip);
        detail.actual = actual.as_deref().map(clip);
        Ok(detail)
    }
}
