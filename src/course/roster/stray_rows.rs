//! Tells a footer or a stray line from a student, by how it differs from the other rows.

use super::columns::Columns;
use super::row::Row;
use crate::spreadsheet::{self, Record, is_email};

/// A lone cell with more words than this is a sentence, and not a name.
const MAX_NAME_WORDS: usize = 5;

/// What most rows of a roster look like.
pub struct Shape {
    id_column: Option<usize>,
    ids_have_digits: bool,
    ids_are_one_word: bool,
    has_several_cells: bool,
}

fn has_digit(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
}

fn has_letter(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

impl Shape {
    pub fn of(records: &[Record], columns: &Columns) -> Self {
        let id_column = columns
            .known()
            .find(|(_, column)| column.holds_an_id())
            .map(|(at, _)| at);
        let mostly = |holds: &dyn Fn(&Record) -> bool| {
            2 * records.iter().filter(|record| holds(record)).count() > records.len()
        };
        let ids_mostly = |holds: fn(&str) -> bool| {
            id_column.is_some_and(|column| mostly(&|record| holds(record.cell(column))))
        };
        Self {
            id_column,
            ids_have_digits: ids_mostly(has_digit),
            ids_are_one_word: ids_mostly(|id| !id.is_empty() && !id.contains(' ')),
            has_several_cells: mostly(&|record| record.filled().count() > 1),
        }
    }

    pub fn is_stray(&self, record: &Record, row: &Row) -> bool {
        if record.filled().any(is_email) || row.student.moodle_id.is_some() {
            return false;
        }
        let id = self.id_column.map_or("", |column| record.cell(column));
        let first = record.filled().next().unwrap_or("");
        let is_lone = record.filled().count() == 1;
        let others_have_letters = record.filled().skip(1).any(has_letter);
        // A student may be called Page, or have the login `sum`.
        let is_phrase = first.contains(':') || (first.contains(' ') && has_digit(first));
        let is_label_of_numbers = !first.contains(' ') && !others_have_letters;
        let is_summary = record.starts_like_a_footer() && (is_phrase || is_label_of_numbers);
        let name = row.student.name.as_deref();
        let is_total =
            spreadsheet::starts_like_a_footer(id) && name.is_some_and(|name| !has_letter(name));
        let has_odd_id = (self.ids_are_one_word && id.contains(' '))
            || (self.ids_have_digits
                && self.has_several_cells
                && !id.is_empty()
                && !has_digit(id)
                && !others_have_letters);
        let is_sentence = first.split(' ').count() > MAX_NAME_WORDS
            || first.ends_with(':')
            || (self.has_several_cells && first.contains(' ') && has_digit(first));
        let is_rule = !record
            .filled()
            .any(|cell| cell.contains(char::is_alphanumeric));
        is_summary || is_total || has_odd_id || (is_lone && is_sentence) || is_rule
    }
}
