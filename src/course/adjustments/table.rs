//! The columns and the cells of an adjustments file.

use std::cmp::Reverse;

use rjudge_base::Mistake;
use rjudge_problem::catalogue;

use crate::grading::{Adjustment, Points, read_number};
use crate::spreadsheet::{self, Header, Record};

pub const HEADER: &str = "student,problem,points,change,comment";
/// A message quotes this much of a cell.
pub const MAX_QUOTED_CHARS: usize = 200;
const MAX_COMMENT_CHARS: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Student,
    Problem,
    Item,
    Points,
    Change,
    Comment,
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match catalogue::simplified(heading).as_str() {
            "student" | "studentid" | "id" => Self::Student,
            "problem" => Self::Problem,
            "item" | "items" | "rubricitem" => Self::Item,
            "points" | "point" => Self::Points,
            "change" | "changes" => Self::Change,
            "comment" | "comments" => Self::Comment,
            _ => return None,
        })
    }
}

/// The header of an adjustments file.
pub struct Table {
    pub header: Header,
    pub columns: Vec<Option<Column>>,
}

impl Table {
    pub fn of(text: &str) -> Result<Self, Mistake> {
        let tables = spreadsheet::possible_headers(text).map(|header| Self {
            columns: header
                .headings
                .iter()
                .map(|heading| Column::headed(heading))
                .collect(),
            header,
        });
        let table = tables
            .filter(|table| table.has(Column::Student))
            .filter(|table| table.has(Column::Points) || table.has(Column::Change))
            .min_by_key(|table| Reverse(table.columns.iter().flatten().count()))
            .ok_or(format!(
                "it has no header; start it with the line `{HEADER}`"
            ))?;
        table.check_headings()?;
        Ok(table)
    }

    fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    fn check_headings(&self) -> Result<(), Mistake> {
        for (at, heading) in self.header.headings.iter().enumerate() {
            let column = self.columns[at];
            if column.is_some() && self.columns[..at].contains(&column) {
                return Err(format!("two columns mean `{heading}`; remove or rename one").into());
            }
            // A misspelt heading would lose its whole column without a word.
            let may_be_meant = |known: &&str| {
                Column::headed(known).is_some_and(|known| !self.has(known))
                    && strsim::damerau_levenshtein(&heading.to_lowercase(), known) <= 2
            };
            let is_item = !self.has(Column::Item)
                && strsim::damerau_levenshtein(&heading.to_lowercase(), "item") <= 1;
            if column.is_none()
                && let Some(known) = HEADER
                    .split(',')
                    .find(may_be_meant)
                    .or(is_item.then_some("item"))
            {
                return Err(
                    format!("the heading `{heading}` is unknown; did you mean `{known}`?").into(),
                );
            }
        }
        Ok(())
    }

    pub fn cell<'a>(&self, record: &'a Record, column: Column) -> &'a str {
        let position = self.columns.iter().position(|known| *known == Some(column));
        position.map_or("", |position| record.cell(position))
    }

    pub fn is_repeated_header(&self, record: &Record) -> bool {
        record
            .cells
            .iter()
            .map(|cell| Column::headed(cell))
            .eq(self.columns.iter().copied())
    }

    pub fn adjustment(&self, record: &Record) -> Result<Adjustment, Mistake> {
        let points = read_number(self.cell(record, Column::Points))?;
        if points.is_some_and(|points| points < Points::ZERO) {
            return Err("`points` cannot be negative; put a deduction under `change`".into());
        }
        let comment = self.cell(record, Column::Comment);
        if comment.chars().count() > MAX_COMMENT_CHARS {
            return Err(format!(
                "the comment is longer than the limit of {MAX_COMMENT_CHARS} characters; shorten it"
            )
            .into());
        }
        Ok(Adjustment {
            points,
            change: read_number(self.cell(record, Column::Change))?,
            comment: comment.to_owned(),
        })
    }
}
