//! One row of a roster.

use rjudge_base::Mistake;

use super::columns::{Column, Columns};
use crate::grading::{Student, StudentId};
use crate::spreadsheet::{self, Record};

const MAX_CELL_BYTES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Row {
    pub line: u64,
    /// The id is the first that the row has of id, login, student number, email and name.
    pub student: Student,
    /// When the student handed in, as it is written.
    pub submitted: Option<String>,
    /// When Moodle's grade for the student last changed, as it is written.
    pub graded: Option<String>,
    /// The name of the student's repository.
    pub repository: Option<String>,
    /// The cells of a translated worksheet, of which one may be the student's group.
    pub possible_groups: Vec<String>,
}

/// Splits Moodle's "Participant 31" or "Teilnehmer/in31" into its word and its number.
pub fn split_identifier(identifier: &str) -> Option<(&str, &str)> {
    let word = identifier.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number = &identifier[word.len()..];
    (word.contains(char::is_alphabetic) && !number.is_empty()).then_some((word, number))
}

/// Refuses a row that cannot be trusted to mean what it seems to.
pub fn check(record: &Record, columns: &Columns) -> Result<(), Mistake> {
    record.check_width(columns.0.len())?;
    for (at, _) in columns.known() {
        if record.cell(at).len() > MAX_CELL_BYTES {
            return Err(format!(
                "a cell is longer than the limit of {MAX_CELL_BYTES} bytes; shorten it"
            )
            .into());
        }
        spreadsheet::check_not_rounded(record.cell(at))?;
    }
    Ok(())
}

impl Row {
    /// Returns `None` for a row that names nobody, such as a repeated header.
    pub(super) fn of(record: &Record, columns: &Columns) -> Option<Self> {
        let cells = |wanted| {
            let positions = columns.known().filter(move |(_, column)| *column == wanted);
            positions.map(|(at, _)| record.cell(at))
        };
        let cell = |wanted: Column| {
            let has_mark = wanted.holds_an_id() && columns.has(Column::EndOfLine);
            cells(wanted)
                .map(|cell| {
                    if has_mark {
                        cell.trim_start_matches('#')
                    } else {
                        cell
                    }
                })
                .find(|cell| !["", "-"].contains(cell))
                .map(str::to_owned)
        };
        let parts = [cell(Column::FirstName), cell(Column::LastName)];
        let joined = parts
            .into_iter()
            .flatten()
            .reduce(|first, last| format!("{first} {last}"));
        let identifier = cell(Column::Identifier);
        // Outside a worksheet, an identifier such as `s31` is an ordinary id.
        let moodle_id = identifier
            .as_deref()
            .and_then(split_identifier)
            .filter(|(word, _)| word.ends_with(' ') || columns.has(Column::Graded))
            .map(|(_, number)| number.to_owned());
        let own_id = cell(Column::Student)
            .or(cell(Column::Id))
            .or(identifier.clone().filter(|_| moodle_id.is_none()));
        let mut student = Student {
            id: StudentId::default(),
            name: cell(Column::Name).or(joined),
            login: cell(Column::Login),
            email: cell(Column::Email),
            sis_id: cell(Column::SisId),
            canvas_id: cell(Column::CanvasId),
            moodle_id,
            section: cell(Column::Section),
            group: cell(Column::Group),
        };
        if let Some(other) = cell(Column::AnyName) {
            let field = if other.contains('@') {
                &mut student.email
            } else if other.contains(' ') {
                &mut student.name
            } else {
                &mut student.sis_id
            };
            field.get_or_insert(other);
        }
        let is_filler = student.name.as_deref() == Some("Points Possible")
            || Columns::headed(&record.cells) == *columns;
        if is_filler {
            return None;
        }
        let ids = [
            &own_id,
            &student.login,
            &student.sis_id,
            &student.email,
            &student.name,
            &student.canvas_id,
            &identifier,
        ];
        student.id = StudentId(ids.into_iter().flatten().next()?.clone());
        Some(Self {
            line: record.line,
            student,
            submitted: cell(Column::Submitted),
            graded: cell(Column::Graded),
            repository: cell(Column::Repository),
            possible_groups: cells(Column::PossibleGroup).map(str::to_owned).collect(),
        })
    }
}
