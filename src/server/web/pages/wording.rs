//! Says what the judge found, in the reader's language.
//!
//! Each message gets the typed facts, and as `$english` the sentence that a terminal shows. The
//! words of the compiler, of a checker and of a problem's author are shown as they are.

use rjudge_course::grading::{Lateness, Points};
use rjudge_engine::exercise::{Cause, Detail};
use rjudge_engine::report::{Counterexample, Report, human, slowness, violations};
use rjudge_engine::rules::Violation;
use rjudge_engine::run::{Failure, PanicPlace};
use rjudge_problem::Verdict;
use rjudge_problem::solvers::play::{Ending, Move};

use crate::language::{Phrase, say};

/// The name of an enum's variant, as it is stored.
fn variant(value: impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        Ok(serde_json::Value::Object(fields)) => fields.keys().take(1).cloned().collect(),
        _ => String::new(),
    }
}

pub fn verdict(verdict: Verdict) -> Phrase {
    say("verdict")
        .with("verdict", verdict)
        .with("english", human::words(verdict))
}

pub fn result(kind: Verdict, is_untested: bool) -> Phrase {
    if kind == Verdict::CompileError && !is_untested {
        say("tests-do-not-compile").with("english", human::TESTS_DO_NOT_COMPILE)
    } else {
        verdict(kind)
    }
}

fn failure(failure: &Failure) -> Phrase {
    let phrase = say("reason-failure").with("kind", variant(failure));
    match failure {
        Failure::StackOverflow(limit)
        | Failure::Memory(limit)
        | Failure::Allocation(limit)
        | Failure::Output(limit) => phrase.with("limit", limit),
        Failure::Cpu(limit) | Failure::Idle(limit) => phrase.with("limit", format!("{limit:?}")),
        Failure::Signal(number) | Failure::Exit(number) => phrase.with("number", number),
        Failure::Deadlock { is_line_open } => phrase.with("open", is_line_open),
        Failure::Panic(panic) => {
            let (PanicPlace::Own(place)
            | PanicPlace::Test(place)
            | PanicPlace::Library(place)
            | PanicPlace::CalledFrom(place)) = &panic.place;
            phrase.with("place", place).with("message", &panic.message)
        }
        Failure::Processes(most) => phrase.with("limit", most),
        Failure::MemoryError(error) => {
            let place = error.location.as_ref().map(ToString::to_string);
            phrase
                .with("error", variant(error.kind))
                .with("place", place.unwrap_or_default())
        }
        Failure::Threads
        | Failure::Scratch
        | Failure::ForbiddenCall
        | Failure::ThreadStackOverflow
        | Failure::NoAnswer => phrase,
    }
}

pub fn reason(detail: &Detail) -> String {
    let phrase = match &detail.cause {
        Some(Cause::Run {
            failure: it,
            is_slowed_by_prints,
        }) => failure(it).with("printing", is_slowed_by_prints),
        Some(Cause::Difference) => say("reason-difference"),
        Some(Cause::Unanswered) => say("reason-unanswered"),
        None => return detail.reason.clone(),
    };
    phrase.with("english", &detail.reason).into()
}

pub fn violation(violation: &Violation) -> String {
    say("violation")
        .with("rule", variant(violation.rule))
        .with("name", violation.name.as_deref().unwrap_or_default())
        .with("english", violations::sentence(violation))
        .into()
}

/// Why the solution ran out of time, if the search can tell.
pub fn slowness(report: &Report) -> Option<String> {
    let english = slowness::explain(report)?;
    let search = report.search.as_ref()?;
    let phrase = if search.endless_loop {
        say("slow-endless")
    } else if search.growth.is_empty() {
        say("slow-not-found").count(search.tried)
    } else {
        let rate = |exponent: Option<f64>| exponent.map_or("unknown", slowness::rate);
        say("slow-growth")
            .with("pattern", variant(search.pattern))
            .with("own", rate(search.exponent))
            .with("reference", rate(search.reference_exponent))
            .with(
                "same",
                rate(search.exponent) == rate(search.reference_exponent),
            )
    };
    Some(phrase.with("english", english).into())
}

fn game_move(player: &str, step: Move) -> String {
    let phrase = match step {
        Move::Takes {
            number,
            side,
            totals: [first, second],
        } => say("game-takes")
            .with("number", number)
            .with("side", side.name())
            .with("first", first)
            .with("second", second),
        Move::Subtracts(number) => say("game-subtracts").with("number", number),
        Move::Stuck => say("game-cannot-move"),
        Move::Erases { number, xor_before } => say("game-erases")
            .with("number", number)
            .with("before", xor_before)
            .with("after", xor_before ^ number),
        Move::StartsWithZero => say("game-starts-with-zero"),
    };
    phrase
        .with("player", player)
        .with("english", Move::describe(player, step))
        .into()
}

/// Why the reference's answer is right.
pub struct Explanation {
    /// A sentence, which may wrap.
    pub summary: String,
    /// The lines after it, which may be a table and so must not.
    pub lines: String,
}

pub fn explanation(found: &Counterexample) -> Option<Explanation> {
    let written = found.explanation.as_ref()?;
    let Some(play) = found.opening.as_ref().and_then(|it| it.best_play()) else {
        let (summary, lines) = written.split_once('\n').unwrap_or((written, ""));
        return Some(Explanation {
            summary: summary.to_owned(),
            lines: lines.trim_end().to_owned(),
        });
    };
    let ending = match play.ending {
        Ending::Wins => "wins",
        Ending::Loses => "loses",
        Ending::WinsOnTie => "wins-on-tie",
        Ending::OnlyTies => "only-ties",
    };
    let totals = play
        .totals
        .map(|[first, second]| format!("{first} : {second}"));
    let summary = say("game-summary")
        .with("ending", ending)
        .with("totals", totals.as_deref().unwrap_or("none"))
        .with("english", play.summary());
    Some(Explanation {
        summary: summary.into(),
        lines: play.lines(game_move).trim_start().to_owned(),
    })
}

pub fn attempts_left(left: &u32) -> Phrase {
    say("attempts-left").count(*left as usize)
}

pub fn lateness(late: &Lateness) -> Phrase {
    say("lateness")
        .with("closed", late.closed)
        .with("days", late.days.0)
        .with("penalty", late.penalty)
        .with("penalised", late.penalty.0 > 0.0)
        .with("english", late)
}

/// A grade that may not be known.
pub fn grade(points: &Option<Points>) -> String {
    points.map_or_else(|| say("ungraded").into(), |points| points.to_string())
}

/// Cuts a message into pieces, each with whether it stood between backticks.
pub fn code_spans(message: &str) -> Vec<(&str, bool)> {
    if message.matches('`').count() % 2 == 1 {
        return vec![(message, false)];
    }
    message
        .split('`')
        .zip([false, true].into_iter().cycle())
        .collect()
}
