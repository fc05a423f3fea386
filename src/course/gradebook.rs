//! Results as CSV, for a spreadsheet or an LMS.

use rjudge_engine::report::terminal::is_unsafe;

use super::exhibits::SimilarPair;
use crate::grading::Mark;
use crate::grading::changes::Change;
use crate::grading::results::{MoodleWords, ProblemSummary, Results, StudentResult};

/// Guards `cell` so that no spreadsheet takes it for a formula, even one that splits the line at
/// semicolons.
fn as_text(cell: &str) -> String {
    let cell = cell.replace(|letter: char| is_unsafe(letter) || letter.is_control(), " ");
    let guarded = cell.split(';').map(|part| {
        let start = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        let is_formula =
            start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && cell != "-";
        if is_formula {
            format!("'{part}")
        } else {
            part.to_owned()
        }
    });
    guarded.collect::<Vec<_>>().join(";")
}

pub fn csv<S: AsRef<str>>(header: &[S], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|cell| cell.as_ref().to_owned()).collect();
    write_rows(&mut std::iter::once(header).chain(rows))
}

fn write_rows(rows: &mut dyn Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        let _ = writer.write_record(row.iter().map(|cell| as_text(cell)));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// An LMS gets an empty cell, not a word, for a student who is ungraded or unmarked.
fn total(result: &StudentResult) -> String {
    result
        .total
        .map(|total| total.to_string())
        .unwrap_or_default()
}

fn or_empty(cell: &Option<String>) -> String {
    cell.clone().unwrap_or_default()
}

/// Writes `grades.csv`.
pub fn grades(results: &Results) -> String {
    let ids = results.problems.iter().map(|problem| problem.id.as_str());
    let header: Vec<&str> = ["student"]
        .into_iter()
        .chain(ids)
        .chain(["total"])
        .collect();
    let row = |result: &StudentResult| {
        let points = result
            .marks
            .iter()
            .map(Mark::shown_points)
            .chain([result.shown_total()]);
        [result.student.id.0.clone()]
            .into_iter()
            .chain(points)
            .collect()
    };
    csv(&header, results.students.iter().map(row))
}

/// The login by which an LMS may know the student. An id that is nothing else is taken to be one.
fn login(result: &StudentResult) -> String {
    let student = &result.student;
    let id = &student.id.0;
    let other_names = [&student.name, &student.sis_id, &student.email];
    let is_something_else = student.canvas_id.is_some()
        || student.moodle_id.is_some()
        || other_names.into_iter().flatten().any(|name| name == id);
    match &student.login {
        Some(login) => login.clone(),
        None if is_something_else => String::new(),
        None => id.clone(),
    }
}

fn name(result: &StudentResult) -> String {
    result
        .student
        .name
        .clone()
        .unwrap_or_else(|| result.student.id.0.clone())
}

/// Writes a file for the import in Canvas's gradebook.
pub fn canvas(results: &Results) -> String {
    // Canvas takes a column such as "Final Score" for one of its own totals, and ignores it.
    let has = |words: &[&str]| words.iter().any(|word| results.title.contains(word));
    let is_reserved = has(&["Current", "Final"]) && has(&["Score", "Points", "Grade"]);
    let title = if is_reserved {
        results.title.to_lowercase()
    } else {
        results.title.clone()
    };
    let possible = [
        "Points Possible",
        "",
        "",
        "",
        "",
        &results.points().to_string(),
    ]
    .map(str::to_owned);
    let row = |result: &StudentResult| {
        let student = &result.student;
        vec![
            name(result),
            or_empty(&student.canvas_id),
            or_empty(&student.sis_id),
            login(result),
            or_empty(&student.section),
            total(result),
        ]
    };
    let header = [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        &title,
    ];
    csv(
        &header,
        [possible.to_vec()]
            .into_iter()
            .chain(results.students.iter().map(row)),
    )
}

/// Writes a file for Brightspace's grade import, which marks ids and ends each row with `#`.
pub fn brightspace(results: &Results) -> String {
    let marked = |id: String| if id.is_empty() { id } else { format!("#{id}") };
    let row = |result: &StudentResult| {
        let number = or_empty(&result.student.sis_id);
        vec![
            marked(number),
            marked(login(result)),
            total(result),
            "#".to_owned(),
        ]
    };
    let item = format!("{} Points Grade", results.title);
    let header = ["OrgDefinedId", "Username", &item, "End-of-Line Indicator"];
    csv(&header, results.students.iter().map(row))
}

/// Tells a student how each problem went. Moodle shows this as HTML.
fn moodle_comments(results: &Results, result: &StudentResult) -> String {
    let comment = |(mark, problem): (&Mark, &ProblemSummary)| {
        let mut comment = format!("{}: {}", problem.id, mark.outcome());
        if let Some(late) = mark.late {
            comment += &format!(", {late}");
        }
        for given in mark.item_marks() {
            comment += &format!(", {}: {}", given.item, given.points);
            if !given.comment.is_empty() {
                comment += &format!(" ({})", given.comment);
            }
        }
        if let Some(adjustment) = mark.adjustment() {
            comment += &format!(", and {adjustment}");
        }
        if let Some(points) = mark.points {
            comment += &format!(" ({points} of {})", problem.points);
        }
        html_escape::encode_text(&comment).into_owned() + "."
    };
    let comments: Vec<String> = result
        .marks
        .iter()
        .zip(&results.problems)
        .map(comment)
        .collect();
    comments.join(" ")
}

/// Moodle skips a row whose time is older than the grade that it holds, and `-` counts as older.
///
/// It reads the time as English, whatever the site's language is.
fn moodle_time(result: &StudentResult) -> String {
    match (&result.graded_at_as_written, result.graded_at) {
        (Some(written), _) => written.clone(),
        (None, Some(time)) => time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string(),
        (None, None) => "-".to_owned(),
    }
}

/// Writes a file that serves Moodle both as a grading worksheet and for the gradebook's import.
pub fn moodle(results: &Results) -> String {
    const FEEDBACK: &str = "Feedback comments";
    let words = results.moodle.clone().unwrap_or_else(|| MoodleWords {
        participant: "Participant ".to_owned(),
        identifier: "Identifier".to_owned(),
        grade: "Grade".to_owned(),
        graded: "Last modified (grade)".to_owned(),
        feedback: None,
    });
    let header = [
        &words.identifier,
        "Full name",
        "Username",
        "ID number",
        "Email address",
        &words.grade,
        &words.graded,
        words.feedback.as_deref().unwrap_or(FEEDBACK),
    ];
    let row = |result: &StudentResult| {
        let student = &result.student;
        let number = student.moodle_id.as_ref();
        vec![
            or_empty(&number.map(|number| format!("{}{number}", words.participant))),
            name(result),
            login(result),
            or_empty(&student.sis_id),
            or_empty(&student.email),
            total(result),
            moodle_time(result),
            moodle_comments(results, result),
        ]
    };
    csv(&header, results.students.iter().map(row))
}

/// Writes `notes.csv`, which lists every file that was skipped and every decision that was taken.
pub fn notes(results: &Results) -> String {
    let rows = results.all_notes().map(|(student, note)| {
        let level = if note.needs_review() {
            "review"
        } else {
            "routine"
        };
        [
            student.map_or("", |id| &id.0),
            level,
            &note.file,
            &note.reason,
        ]
        .map(str::to_owned)
        .to_vec()
    });
    csv(&["student", "level", "file", "reason"], rows)
}

/// Writes `changes.csv`.
pub fn changes(changes: &[Change]) -> String {
    let row = |it: &Change| {
        vec![
            it.student.0.clone(),
            it.problem.clone(),
            it.before.to_string(),
            it.after.to_string(),
            it.why.to_string(),
        ]
    };
    csv(
        &["student", "problem", "before", "after", "why"],
        changes.iter().map(row),
    )
}

/// Writes `similarity.csv`.
pub fn similarity(pairs: &[SimilarPair]) -> String {
    let row = |pair: &SimilarPair| {
        vec![
            pair.problem.clone(),
            pair.student_a.clone(),
            pair.student_b.clone(),
            pair.score.to_string(),
        ]
    };
    csv(
        &["problem", "student_a", "student_b", "score"],
        pairs.iter().map(row),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn no_name_becomes_a_formula_or_a_row(
            name in "[-=+@a1\"', ;\t\r\n]{0,8}",
            separator in prop::sample::select(&b",;"[..]),
        ) {
            let written = csv(&["student", "total"], [vec![name, "7.5".to_owned()]]);
            prop_assert_eq!(written.lines().count(), 2);
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(separator)
                .flexible(true)
                .from_reader(written.as_bytes());
            let row = reader.records().next().unwrap().unwrap();
            for cell in row.iter().filter(|cell| !["-", "-,7.5"].contains(cell)) {
                prop_assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{}", written);
            }
        }
    }
}
