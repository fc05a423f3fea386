//! Makes the roster's ids look like those under which the work was handed in.

use std::collections::{HashMap, HashSet};

use crate::grading::{Student, StudentId, unpadded};
use crate::intake::Submission;
use crate::roster::Row;
use crate::sole_match::agreed;

type Column = fn(&Student) -> Option<&String>;

/// Of columns that fit equally well, the last is taken.
const COLUMNS: [Column; 5] = [
    |student| student.name.as_ref(),
    |student| student.email.as_ref(),
    |student| student.sis_id.as_ref(),
    |student| student.login.as_ref(),
    |student| Some(&student.id.0),
];

/// Takes the rows' ids from the column by which most submissions are named, so that the gradebook
/// has one kind of id.
pub fn rekey(rows: &mut [Row], submissions: &[Submission]) {
    let ids: HashSet<String> = submissions
        .iter()
        .map(|it| unpadded(&it.student.id.0))
        .collect();
    let hits = |column: &Column| {
        rows.iter()
            .filter_map(|row| column(&row.student))
            .filter(|cell| ids.contains(&unpadded(cell)))
            .count()
    };
    let Some(column) = COLUMNS.into_iter().max_by_key(hits) else {
        return;
    };
    for student in rows.iter_mut().map(|row| &mut row.student) {
        let Some(id) = column(student).cloned() else {
            continue;
        };
        let former = std::mem::replace(&mut student.id, StudentId(id)).0;
        if !student.answers_to(&former) {
            student.sis_id.get_or_insert(former);
        }
    }
}

fn has_only_digits(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}

/// Gives back the leading zeros that a spreadsheet took off the roster's ids.
///
/// The hand-ins show how long the ids were. If they all agree, that holds for the other rows too.
pub fn restore_zeros(rows: &mut [Row], submissions: &[Submission], pairs: &[Option<usize>]) {
    let mut widths = HashMap::new();
    for (submission, row) in submissions.iter().zip(pairs) {
        let handed_in = &submission.student.id.0;
        if let Some(row) = *row
            && has_only_digits(handed_in)
            && unpadded(&rows[row].student.id.0) == unpadded(handed_in)
        {
            widths.insert(row, handed_in.len());
        }
    }
    let has_lost_zeros = widths
        .iter()
        .any(|(row, width)| rows[*row].student.id.0.len() < *width);
    let common_width = agreed(widths.values()).filter(|_| has_lost_zeros);
    for (at, row) in rows.iter_mut().enumerate() {
        if let Some(width) = widths.get(&at).or(common_width)
            && has_only_digits(&row.student.id.0)
        {
            pad(&mut row.student, *width);
        }
    }
}

/// Pads the id with zeros, and the number or the login that it was taken from.
fn pad(student: &mut Student, width: usize) {
    let padded = format!("{:0>width$}", student.id.0);
    for other in [&mut student.sis_id, &mut student.login] {
        if other.as_ref() == Some(&student.id.0) {
            *other = Some(padded.clone());
        }
    }
    student.id = StudentId(padded);
}
