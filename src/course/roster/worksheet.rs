//! Recognises Moodle's grading worksheet in any language, by its structure.
//!
//! Moodle writes the identifier, the name, other details of the student, the status, perhaps the
//! group, the grade, the maximum grade, whether the grade can be changed, when the submission last
//! changed, perhaps the online text, when the grade last changed, and the feedback.

use std::collections::HashSet;

use super::columns::{Column, Columns};
use super::row::split_identifier;
use crate::grading::folded;
use crate::grading::results::MoodleWords;
use crate::spreadsheet::{Header, Record, is_email, is_number};

/// This many rows are enough to tell what the columns hold.
const SAMPLE_ROWS: usize = 500;
/// A worksheet has at least an identifier, a grade and two times.
const MIN_COLUMNS: usize = 4;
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

/// The positions of the columns that every worksheet has, besides the identifier.
struct Layout {
    grade: usize,
    submitted: usize,
    graded: usize,
}

/// The headings of a possible worksheet, and its first rows of participants.
struct Sample<'a> {
    headings: &'a [String],
    rows: Vec<Record>,
    identifier: usize,
}

/// Moodle writes `-` where there is no time yet.
fn is_time(cell: &str) -> bool {
    cell == "-" || (cell.bytes().filter(u8::is_ascii_digit).count() > 6 && !is_number(cell))
}

/// Splits a heading such as "Last modified (grade)" into its two parts, folded.
fn split_heading(heading: &str) -> Option<(String, String)> {
    let heading = folded(heading);
    let (start, subject) = heading.strip_suffix(')')?.split_once('(')?;
    Some((start.trim().to_owned(), subject.trim().to_owned()))
}

impl Sample<'_> {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.cell(column))
    }

    /// The two times have headings that start alike, and one of them ends in the grade's heading.
    /// This holds in many languages, and even if the columns have been moved.
    fn layout_by_headings(&self) -> Option<Layout> {
        let split: Vec<_> = self
            .headings
            .iter()
            .map(|heading| split_heading(heading))
            .collect();
        split.iter().enumerate().find_map(|(graded, parts)| {
            let (start, subject) = parts.as_ref()?;
            let starts_alike = |column: &usize| {
                *column != graded
                    && split[*column]
                        .as_ref()
                        .is_some_and(|other| other.0 == *start)
            };
            Some(Layout {
                grade: self
                    .headings
                    .iter()
                    .position(|heading| folded(heading) == *subject)?,
                submitted: (0..split.len()).find(starts_alike)?,
                graded,
            })
        })
    }

    fn layout_by_order(&self) -> Option<Layout> {
        // Every row has the same maximum, and then a word such as "Yes". A grade that all students
        // share is followed by the maximum, and not by a word.
        let maximum = (self.identifier + 3..self.headings.len()).find(|&column| {
            let value = self.rows[0].cell(column);
            is_number(value)
                && self.cells(column).all(|cell| cell == value)
                && self
                    .cells(column + 1)
                    .all(|cell| cell.contains(char::is_alphabetic))
                && self
                    .cells(column - 1)
                    .all(|cell| ["", "-"].contains(&cell) || is_number(cell))
        })?;
        // Their headings find the times even if their cells cannot be read, which must be refused.
        let later = maximum + 2..self.headings.len();
        let has_brackets = |column: &usize| split_heading(&self.headings[*column]).is_some();
        let mut times: Vec<usize> = later.clone().filter(has_brackets).collect();
        if times.len() < 2 {
            times = later
                .filter(|column| self.cells(*column).all(is_time))
                .collect();
        }
        Some(Layout {
            grade: maximum - 1,
            submitted: *times.first()?,
            graded: *times.get(1)?,
        })
    }

    fn distinct_words(&self, column: usize) -> usize {
        let words = self
            .cells(column)
            .filter(|cell| cell.contains(char::is_alphabetic));
        words.collect::<HashSet<_>>().len()
    }

    fn columns(&self, layout: &Layout) -> Columns {
        let is_in_order = [
            self.identifier,
            layout.grade,
            layout.submitted,
            layout.graded,
        ]
        .is_sorted();
        let details = if is_in_order {
            self.identifier + 1..layout.grade
        } else {
            0..self.headings.len()
        };
        let mut columns = vec![None; self.headings.len()];
        for column in details {
            columns[column] = Some(if self.cells(column).any(is_email) {
                Column::Email
            } else if GROUP_HEADINGS.contains(&folded(&self.headings[column]).as_str()) {
                Column::Group
            } else {
                Column::PossibleGroup
            });
        }
        columns[self.identifier] = Some(Column::Identifier);
        columns[layout.grade] = None;
        columns[layout.submitted] = Some(Column::Submitted);
        columns[layout.graded] = Some(Column::Graded);

        if let Some(name) = self.name_column(&columns, is_in_order) {
            columns[name] = Some(Column::Name);
        }
        Columns(columns)
    }

    /// Finds the names among the columns whose meaning is still open.
    fn name_column(&self, columns: &[Option<Column>], is_in_order: bool) -> Option<usize> {
        let unknown: Vec<usize> = (0..columns.len())
            .filter(|at| columns[*at] == Some(Column::PossibleGroup))
            .collect();
        // With blind marking there are no names, and the status is next to the identifier.
        let has_emails = columns.contains(&Some(Column::Email));
        let differs_by_student = |column: usize| 2 * self.distinct_words(column) > self.rows.len();
        unknown
            .iter()
            .copied()
            .filter(|column| !is_in_order || *column == self.identifier + 1)
            .filter(|column| has_emails || (unknown.len() > 1 && differs_by_student(*column)))
            .max_by_key(|column| {
                let is_beside_identifier = column.abs_diff(self.identifier) == 1;
                (self.distinct_words(*column), is_beside_identifier)
            })
    }
}

/// Returns the meaning of each column, and the words that Moodle will look for in an upload.
pub fn recognise(text: &str, header: &Header) -> Option<(Columns, MoodleWords)> {
    let headings = &header.headings;
    if !(MIN_COLUMNS..MAX_COLUMNS).contains(&headings.len()) {
        return None;
    }
    let mut rows: Vec<Record> = header.records(text).take(SAMPLE_ROWS).collect();
    let (identifier, participant) = headings.iter().enumerate().find_map(|(column, heading)| {
        let (word, _) = split_identifier(rows.first()?.cell(column))?;
        let is_plain = !word.contains(|letter: char| letter.is_ascii_digit());
        (is_plain && split_identifier(heading).is_none()).then(|| (column, word.to_owned()))
    })?;
    rows.retain(|row| {
        split_identifier(row.cell(identifier)).is_some_and(|(word, _)| word == participant)
    });
    let sample = Sample {
        headings,
        rows,
        identifier,
    };
    let layout = sample
        .layout_by_headings()
        .or_else(|| sample.layout_by_order())
        .filter(|layout| sample.cells(layout.graded).any(is_time))?;
    let words = MoodleWords {
        participant,
        identifier: headings[identifier].clone(),
        grade: headings[layout.grade].clone(),
        graded: headings[layout.graded].clone(),
        feedback: headings
            .get(layout.graded + 1)
            .filter(|_| layout.submitted < layout.graded && identifier < layout.graded)
            .cloned(),
    };
    Some((sample.columns(&layout), words))
}
