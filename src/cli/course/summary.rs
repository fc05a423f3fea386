//! What `rjudge grade` prints when it has finished.

use std::collections::BTreeMap;
use std::path::Path;

use rjudge_base::counted;
use rjudge_course::class::Graded;
use rjudge_course::exhibits::SimilarPair;
use rjudge_course::exports;
use rjudge_course::grading::changes::{Cell, Change};
use rjudge_course::grading::results::Results;
use rjudge_course::grading::{self, Points};
use rjudge_course::{insight, outputs};
use rjudge_engine::report::terminal::{
    BAD, FAINT, STRONG, WARNING, indent, inert, inert_line, paint, table,
};
use rjudge_engine::report::{human, json};
use rjudge_problem::Verdict;

use crate::cli::output::shown;

/// The rest of a longer list is in a file.
pub const MAX_LISTED: usize = 30;

/// Writes the results, and what this run did.
pub fn as_json(graded: &Graded) -> String {
    #[derive(serde::Serialize)]
    struct Printed<'a> {
        #[serde(flatten)]
        results: &'a Results,
        judged: usize,
        reused: usize,
        changes: &'a [Change],
        similarity: &'a [SimilarPair],
    }
    json::render(&Printed {
        results: &graded.results,
        judged: graded.judged,
        reused: graded.reused,
        changes: &graded.changes,
        similarity: &graded.similar,
    })
}

/// Lists each distinct fault once, with whom it hit. The text is empty if everyone is graded.
pub fn faults(results: &Results) -> String {
    let mut hit = BTreeMap::<&str, Vec<String>>::new();
    for result in &results.students {
        for mark in result.marks.iter().filter(|mark| mark.points.is_none()) {
            if let Some(fault) = &mark.fault {
                let whom = format!("{} ({})", result.student.id, mark.problem);
                hit.entry(fault).or_default().push(whom);
            }
        }
    }
    let count = hit.values().map(Vec::len).sum();
    let causes = hit.iter().take(MAX_LISTED).map(|(fault, who)| {
        format!(
            "\n{}:\n{}",
            inert_line(&rjudge_base::shorten(&who.join(", "), 300)),
            indent(&inert(fault), 2)
        )
    });
    let causes: String = causes.collect();
    match count {
        0 => String::new(),
        _ => format!(
            "{} left ungraded; remove the cause and run again, which judges only those\n{causes}",
            counted(count, "solution")
        ),
    }
}

/// Writes a heading and its rows, or as many of them as are worth printing.
fn listed(heading: String, rows: Vec<Vec<String>>, file: &Path) -> String {
    let more = rows.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    let more = more.map(|more| format!("  … and {more} more in {}\n", shown(file)));
    format!(
        "\n{heading}\n{}{}",
        indent(&table(&rows[..rows.len().min(MAX_LISTED)]), 2),
        more.unwrap_or_default()
    )
}

fn problem_rows(results: &Results) -> Vec<Vec<String>> {
    let heading = [
        "problem", "accepted", "failed", "missing", "ungraded", "mean",
    ]
    .map(|word| paint(FAINT, word));
    let rows = results.problems.iter().enumerate().map(|(at, problem)| {
        let marks = || results.students.iter().map(|result| &result.marks[at]);
        let judged = |is_accepted: bool| {
            marks()
                .filter_map(|mark| mark.judged.as_ref())
                .filter(|it| (it.verdict == Verdict::Accepted) == is_accepted)
                .count()
        };
        let counts = [
            judged(true),
            judged(false),
            marks()
                .filter(|mark| mark.status == grading::Status::Missing)
                .count(),
            marks()
                .filter(|mark| mark.points.is_none() && !mark.is_unmarked())
                .count(),
        ];
        let mean = mean(
            &marks().filter_map(|mark| mark.points).collect::<Vec<_>>(),
            problem.points,
        );
        [inert_line(&problem.id)]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .chain([mean])
            .collect()
    });
    [heading.to_vec()].into_iter().chain(rows).collect()
}

fn mean(points: &[Points], most: Points) -> String {
    let sum = f64::from(points.iter().copied().sum::<Points>());
    if points.is_empty() {
        "-".to_owned()
    } else {
        format!("{}/{most}", human::points(sum / points.len() as f64))
    }
}

pub fn as_text(graded: &Graded, out: &Path) -> String {
    let Graded {
        results,
        judged,
        reused,
        ..
    } = graded;
    let totals = insight::totals(results);
    let unmarked = results
        .students
        .iter()
        .filter(|it| it.is_unmarked())
        .count();
    let ungraded =
        Some(results.students.len() - totals.len() - unmarked).filter(|count| *count > 0);
    let mut text = format!(
        "{}: graded {}{}{}, mean {}\n{}\n\n{}",
        paint(STRONG, inert_line(&results.title)),
        counted(totals.len(), "student"),
        ungraded
            .map(|count| format!(", {}", paint(BAD, format!("{count} ungraded"))))
            .unwrap_or_default(),
        Some(unmarked)
            .filter(|count| *count > 0)
            .map(|count| format!(", {}", paint(WARNING, format!("{count} unmarked"))))
            .unwrap_or_default(),
        mean(&totals, results.points()),
        paint(
            FAINT,
            format!(
                "{} judged, {reused} unchanged",
                counted(*judged, "solution")
            )
        ),
        indent(&table(&problem_rows(results)), 2),
    );
    let (to_review, routine): (Vec<_>, Vec<_>) = results
        .all_notes()
        .partition(|(_, note)| note.needs_review());
    if !to_review.is_empty() {
        let rows = to_review.iter().map(|(student, note)| {
            vec![inert_line(&student.map_or_else(
                || note.to_string(),
                |student| format!("{student}: {note}"),
            ))]
        });
        let heading = paint(
            WARNING,
            format!("{} to review", counted(to_review.len(), "note")),
        );
        text += &listed(heading, rows.collect(), &out.join(outputs::NOTES));
    }
    text += &match &graded.changes[..] {
        [] if graded.is_first_run => String::new(),
        [] => "\nNo grade moved.\n".to_owned(),
        changes => {
            let or_none = |cell: Cell| match cell {
                Cell::Absent => "none".to_owned(),
                Cell::Present(_) | Cell::Unmarked => cell.to_string(),
            };
            let row = |it: &Change| {
                let moved = format!("{} -> {}", or_none(it.before), or_none(it.after));
                vec![
                    inert_line(&it.student.0),
                    inert_line(&it.problem),
                    moved,
                    paint(FAINT, inert_line(&it.why.to_string())),
                ]
            };
            let heading = paint(STRONG, format!("{} moved", counted(changes.len(), "grade")));
            listed(
                heading,
                changes.iter().map(row).collect(),
                &out.join(outputs::CHANGES),
            )
        }
    };
    let path = |name: &str| shown(&out.join(name));
    text += &format!(
        "\nThe grades are in {}, and the class report is {}.\n",
        path(exports::GRADES),
        path(exports::REPORT)
    );
    if !graded.similar.is_empty() {
        text += &format!(
            "{} has {} of similar solutions, which the class report shows side by side.\n",
            path(exports::SIMILARITY),
            counted(graded.similar.len(), "pair")
        );
    }
    if !routine.is_empty() {
        text += &format!(
            "{} has {} on skipped and matched files.\n",
            path(outputs::NOTES),
            counted(routine.len(), "routine note")
        );
    }
    text
}
