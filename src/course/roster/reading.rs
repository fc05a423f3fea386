//! Reads a roster's file, and finds its header and its students.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use encoding_rs::Encoding;
use rjudge_base::Mistake;

use super::columns::{Column, Columns};
use super::row::{self, Row};
use super::stray_rows::Shape;
use super::worksheet;
use crate::error::InputError;
use crate::grading::results::MoodleWords;
use crate::grading::{folded, tell_apart};
use crate::spreadsheet::{self, Record};

pub const MAX_STUDENTS: usize = 20_000;
/// A student may be listed several times, as for each of their sections.
const MAX_ROWS: usize = 5 * MAX_STUDENTS;

#[derive(Clone, Debug, Default)]
pub struct Roster {
    /// The file's name in messages.
    pub name: String,
    pub rows: Vec<Row>,
    /// The rows that look like a footer or a stray line, and not like a student.
    pub strays: Vec<Row>,
    /// The roster's words, if it is a Moodle worksheet in another language than English.
    pub moodle: Option<MoodleWords>,
}

struct Table {
    separator: u8,
    /// How many records come before the first student.
    start: usize,
    columns: Columns,
    moodle: Option<MoodleWords>,
}

impl Table {
    /// Picks the separator and the row that give the most known columns.
    fn of(text: &str) -> Option<Self> {
        let tables = spreadsheet::possible_headers(text).map(|header| {
            let headed = Columns::headed(&header.headings);
            let is_understood = headed.has(Column::Submitted) || headed.has(Column::Graded);
            let translated = (!is_understood).then(|| worksheet::recognise(text, &header));
            let (columns, moodle) = translated.flatten().unzip();
            Self {
                separator: header.separator,
                start: header.start,
                columns: columns.unwrap_or(headed),
                moodle,
            }
        });
        tables
            .filter(|table| {
                table
                    .columns
                    .known()
                    .any(|(_, column)| column.names_a_student())
            })
            .min_by_key(|table| Reverse(table.columns.known().count()))
            .or_else(|| Self::plain_list(text))
    }

    /// A single column needs no heading.
    fn plain_list(text: &str) -> Option<Self> {
        let is_one_cell = |record: Record| record.cells.len() == 1 || record.starts_like_a_footer();
        let is_list = b",;\t"
            .iter()
            .all(|mark| spreadsheet::records(text, *mark).all(is_one_cell));
        is_list.then(|| Self {
            separator: b',',
            start: 0,
            columns: Columns(vec![Some(Column::Student)]),
            moodle: None,
        })
    }
}

impl Roster {
    /// `encoding` is for a file that is in neither UTF-8 nor UTF-16.
    pub fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self, InputError> {
        let text = spreadsheet::read("the roster", path, encoding)?;
        Self::parse(&path.display().to_string(), &text)
    }

    /// Reads CSV whose lines end in `\n`. Messages cite it as `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, InputError> {
        let table = Table::of(text).ok_or_else(|| {
            let cure = "head a column `id`, `username`, `email` or `name`";
            InputError(format!("{name} has no header that names students; {cure}"))
        })?;
        let records: Vec<Record> = spreadsheet::records(text, table.separator)
            .skip(table.start)
            .take(MAX_ROWS + 1)
            .collect();
        let shape = Shape::of(&records, &table.columns);
        let mut roster = Self {
            name: name.to_owned(),
            moodle: table.moodle,
            ..Self::default()
        };
        let mut seen = HashMap::new();
        for record in &records {
            let failed = |why: Mistake| InputError(format!("{name}:{}: {why}", record.line));
            record.check_quotes().map_err(failed)?;
            let Some(row) = Row::of(record, &table.columns) else {
                continue;
            };
            if shape.is_stray(record, &row) {
                roster.strays.push(row);
                continue;
            }
            row::check(record, &table.columns).map_err(failed)?;
            // Namesakes who are known by name alone are told apart by their numbers in the LMS.
            let student = &row.student;
            let key = (
                folded(&student.id.0),
                student.canvas_id.clone(),
                student.moodle_id.clone(),
            );
            let position = *seen.entry(key).or_insert(roster.rows.len());
            roster.add(row, position).map_err(failed)?;
        }
        if records.len() > MAX_ROWS {
            return Err(InputError(format!(
                "{name} has more rows than the limit of {MAX_ROWS}; split the class"
            )));
        }
        if roster.rows.is_empty() {
            return Err(InputError(format!(
                "{name} lists no students; put one on each row, under the header"
            )));
        }
        tell_apart(roster.rows.iter_mut().map(|row| &mut row.student));
        Ok(roster)
    }

    /// Adds a student, unless the row at `position` is theirs already.
    fn add(&mut self, row: Row, position: usize) -> Result<(), Mistake> {
        let Some(earlier) = self.rows.get(position) else {
            if position == MAX_STUDENTS {
                return Err(format!(
                    "there are more students than the limit of {MAX_STUDENTS}; split the class"
                )
                .into());
            }
            self.rows.push(row);
            return Ok(());
        };
        let difference = if earlier.student.name != row.student.name {
            "name"
        } else if earlier.student.group != row.student.group {
            "group"
        } else {
            return Ok(());
        };
        Err(format!(
            "`{}` is also on line {}, with another {difference}; correct one of them",
            row.student.id, earlier.line
        )
        .into())
    }
}
