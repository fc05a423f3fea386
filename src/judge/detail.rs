//! What went wrong on one test, cut to a size that a person can read.

use serde::{Deserialize, Serialize};

use super::assess::Trial;
use super::blob::Blob;
use super::suite::Case;
use crate::base::{HostError, shorten};
use crate::compare::{self, Excerpt};
use crate::problem::Problem;
use crate::value::Value;

const MAX_CHARS: usize = 1500;
const MAX_LINES: usize = 20;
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
}

/// The first lines of `text`.
pub fn clip(text: &str) -> String {
    match text
        .match_indices('\n')
        .nth(MAX_LINES - 1)
        .filter(|(at, _)| at + 1 < text.len())
    {
        Some((at, _)) => shorten(&format!("{}\n…", &text[..at]), MAX_CHARS),
        None => shorten(text, MAX_CHARS),
    }
}

/// The start and the end of a log.
pub fn clip_log(log: &str) -> String {
    let head = log.floor_char_boundary(MAX_LOG_CHARS / 2);
    let tail = log.ceil_char_boundary(log.len().saturating_sub(MAX_LOG_CHARS / 2));
    if head < tail {
        format!("{}\n[…]\n{}", &log[..head], &log[tail..])
    } else {
        log.to_owned()
    }
}

fn start_of(text: &Blob) -> Result<String, HostError> {
    Ok(clip(&compare::visible(
        &text.part(0..4 * MAX_CHARS as u64 + 4)?,
    )))
}

pub fn show_input(problem: &Problem, case: &Case) -> Result<String, HostError> {
    match problem.interface.function() {
        Some(_) => Ok(clip(&problem.interface.show_input(&case.values(problem)?))),
        None => start_of(&case.input),
    }
}

impl Case {
    /// The value of an answer to this case.
    pub fn answer(&self, problem: &Problem, stored: &Blob) -> Result<Option<Value>, HostError> {
        Ok(problem
            .interface
            .load_answer(&self.answer_type(problem)?, &stored.bytes()?)
            .ok())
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

impl Detail {
    pub(super) fn of(problem: &Problem, case: &Case, trial: &Trial) -> Result<Self, HostError> {
        let mut detail = Self {
            source: case.source(problem),
            reason: trial.reason.clone(),
            input: show_input(problem, case)?,
            log: clip_log(&trial.log),
            dialogue: trial.dialogue.clone(),
            ..Self::default()
        };
        if problem.interactor.is_some() {
            return Ok(detail);
        }
        if problem.interface.function().is_none() {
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
        if let (Some(expected), Some(actual), None) = (&expected, &actual, &problem.checker)
            && expected != actual
            && (expected.len().max(actual.len()) > DIFF_FROM_CHARS
                || compare::visible(actual.as_bytes()) != *actual)
        {
            let same = expected
                .bytes()
                .zip(actual.bytes())
                .take_while(|(a, b)| a == b)
                .count() as u64;
            let [expected, actual] =
                [expected, actual].map(|text| Blob::from(format!("{text}\n").into_bytes()));
            detail.diff = Some(text_diff([&expected, &actual], [same; 2])?);
        }
        (detail.expected, detail.actual) =
            (expected.as_deref().map(clip), actual.as_deref().map(clip));
        Ok(detail)
    }
}
