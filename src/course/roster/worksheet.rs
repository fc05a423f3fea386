//! Recognises Moodle's grading worksheet in any language, by the order of its columns.
//!
//! Moodle writes the identifier, the name, other details of the student, the status, perhaps the
//! group, the grade, the maximum grade, whether the grade can be changed, when the submission last
//! changed, perhaps the online text, when the grade last changed, and the feedback.

use std::collections::HashSet;

use super::columns::{Column, Columns};
use super::row::split_identifier;
use crate::course::spreadsheet::{self, Header, Record};
use crate::grading::results::MoodleWords;

/// This many rows are enough to tell what the columns hold.
const SAMPLE_ROWS: usize = 500;
/// An identifier, a status, three columns about the grade and two times.
const MIN_COLUMNS: usize = 7;
const MAX_COLUMNS: usize = 100;
/// The usual headings of the column of groups. In other languages, its cells give it away.
const GROUP_HEADINGS: [&str; 9] = [
    "gruppe",
    "groupe",
    "grupo",
    "gruppo",
    "groep",
    "grupa",
    "группа",
    "小组",
    "グループ",
];

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

/// Returns the meaning of each column, and the words that Moodle will look for in an upload.
pub fn recognise(text: &str, header: &Header) -> Option<(Columns, MoodleWords)> {
    let headings = &header.headings;
    let first = headings.iter().position(|heading| !heading.is_empty())?;
    let is_header = split_identifier(&headings[first]).is_none();
    if !is_header || !(first + MIN_COLUMNS..MAX_COLUMNS).contains(&headings.len()) {
        return None;
    }
    let mut rows: Vec<Record> = spreadsheet::records(text, header.separator)
        .skip(header.start)
        .take(SAMPLE_ROWS)
        .collect();
    let participant = split_identifier(rows.first()?.cell(first))?.0.to_owned();
    rows.retain(|row| {
        split_identifier(row.cell(first)).is_some_and(|(word, _)| word == participant)
    });
    let all = |column: usize, holds: &dyn Fn(&str) -> bool| {
        rows.iter().all(|row| holds(row.cell(column)))
    };

    // Every row has the same maximum, and then a word such as "Yes". A grade that all students
    // share is followed by the maximum, and not by a word.
    let is_word = |cell: &str| cell.contains(char::is_alphabetic);
    let maximum = (first + 3..headings.len()).find(|&column| {
        let value = rows[0].cell(column);
        is_number(value)
            && all(column, &|cell| cell == value)
            && all(column + 1, &is_word)
            && all(column - 1, &|cell| {
                ["", "-"].contains(&cell) || is_number(cell)
            })
    })?;
    let grade = maximum - 1;

    // The two times have headings of the form "Last modified (…)" in nearly every language. That
    // finds them even when their cells cannot be read, which must end in a refusal.
    let later = maximum + 2..headings.len();
    let is_time = |cell: &str| {
        cell == "-" || (cell.bytes().filter(u8::is_ascii_digit).count() > 6 && !is_number(cell))
    };
    let mut times: Vec<usize> = later
        .clone()
        .filter(|&column| headings[column].ends_with([')', '）']))
        .collect();
    if times.len() < 2 {
        times = later.filter(|&column| all(column, &is_time)).collect();
    }
    let [submitted, graded, ..] = times[..] else {
        return None;
    };
    if !rows.iter().any(|row| is_time(row.cell(graded))) {
        return None;
    }

    let mut columns = vec![None; headings.len()];
    columns[first] = Some(Column::Identifier);
    columns[submitted] = Some(Column::Submitted);
    columns[graded] = Some(Column::Graded);
    for column in first + 1..grade {
        columns[column] = Some(if rows.iter().any(|row| row.cell(column).contains('@')) {
            Column::Email
        } else if GROUP_HEADINGS.contains(&headings[column].to_lowercase().as_str()) {
            Column::Group
        } else {
            Column::PossibleGroup
        });
    }
    // With blind marking there are no names, and the status comes second.
    let second = first + 1;
    let distinct: HashSet<&str> = rows.iter().map(|row| row.cell(second)).collect();
    let has_names = columns.contains(&Some(Column::Email))
        || (columns[second + 1] == Some(Column::PossibleGroup) && 2 * distinct.len() > rows.len());
    if has_names {
        columns[second] = Some(Column::Name);
    }
    let words = MoodleWords {
        participant,
        identifier: headings[first].clone(),
        grade: headings[grade].clone(),
        graded: headings[graded].clone(),
        feedback: headings.get(graded + 1).cloned(),
    };
    Some((Columns(columns), words))
}
