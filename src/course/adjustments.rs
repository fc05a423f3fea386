//! Reads the instructor's adjustments, from a CSV file or from the results of the last run.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use encoding_rs::Encoding;

use super::error::InputError;
use super::names::{self, ProblemNames};
use super::spreadsheet::{self, Header, Record};
use crate::base::{shorten, suggest};
use crate::grading::results::Results;
use crate::grading::{
    Adjustment, Adjustments, Assignment, Directory, Fit, Points, Student, Task, folded,
};
use crate::problem::catalogue;

const HEADER: &str = "student,problem,points,change,comment";
const MAX_POINTS: f64 = 1e6;
const MAX_COMMENT_CHARS: usize = 4000;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Student,
    Problem,
    Points,
    Change,
    Comment,
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match catalogue::simplified(heading).as_str() {
            "student" | "studentid" | "id" => Self::Student,
            "problem" => Self::Problem,
            "points" | "point" => Self::Points,
            "change" | "changes" => Self::Change,
            "comment" | "comments" => Self::Comment,
            _ => return None,
        })
    }
}

/// The header of an adjustments file.
struct Table {
    header: Header,
    columns: Vec<Option<Column>>,
}

impl Table {
    fn of(text: &str) -> Result<Self, String> {
        let tables = spreadsheet::possible_headers(text).map(|header| Self {
            columns: header
                .headings
                .iter()
                .map(|heading| Column::headed(heading))
                .collect(),
            header,
        });
        let has = |table: &Self, column| table.columns.contains(&Some(column));
        let table = tables
            .filter(|table| has(table, Column::Student))
            .filter(|table| has(table, Column::Points) || has(table, Column::Change))
            .min_by_key(|table| Reverse(table.columns.iter().flatten().count()))
            .ok_or(format!(
                "it has no header; start it with the line `{HEADER}`"
            ))?;
        for (at, heading) in table.header.headings.iter().enumerate() {
            let column = table.columns[at];
            if column.is_some() && table.columns[..at].contains(&column) {
                return Err(format!(
                    "two columns mean `{heading}`; remove or rename one"
                ));
            }
            // A misspelt heading would lose its whole column without a word.
            let is_misspelt = |known: &&str| {
                Column::headed(known).is_some_and(|known| !has(&table, known))
                    && strsim::damerau_levenshtein(&heading.to_lowercase(), known) <= 2
            };
            if let Some(known) = HEADER
                .split(',')
                .find(is_misspelt)
                .filter(|_| column.is_none())
            {
                return Err(format!(
                    "the heading `{heading}` is unknown; did you mean `{known}`?"
                ));
            }
        }
        Ok(table)
    }

    fn cell<'a>(&self, record: &'a Record, column: Column) -> &'a str {
        let position = self.columns.iter().position(|known| *known == Some(column));
        position.map_or("", |position| record.cell(position))
    }

    fn is_repeated_header(&self, record: &Record) -> bool {
        record
            .cells
            .iter()
            .map(|cell| Column::headed(cell))
            .eq(self.columns.iter().copied())
    }

    fn adjustment(&self, record: &Record) -> Result<Adjustment, String> {
        let points = number(self.cell(record, Column::Points))?;
        if points.is_some_and(|points| points < Points::ZERO) {
            return Err("`points` cannot be negative; put a deduction under `change`".into());
        }
        let comment = self.cell(record, Column::Comment);
        if comment.chars().count() > MAX_COMMENT_CHARS {
            return Err(format!(
                "the comment is longer than the limit of {MAX_COMMENT_CHARS} characters; shorten it"
            ));
        }
        Ok(Adjustment {
            points,
            change: number(self.cell(record, Column::Change))?,
            comment: comment.to_owned(),
        })
    }
}

/// Reads a number as a spreadsheet writes it, such as `-1.5`, `−1,5` or `(1.5)`.
fn number(cell: &str) -> Result<Option<Points>, String> {
    let plain = folded(cell).replace(['−', '–'], "-").replace(' ', "");
    if ["", "-"].contains(&plain.as_str()) {
        return Ok(None);
    }
    let in_brackets = plain
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let plain = match in_brackets.or(plain.strip_suffix('-')) {
        Some(amount) => format!("-{amount}"),
        None => plain,
    };
    let cell = shorten(cell, MAX_NAME_CHARS);
    if plain
        .split_once(',')
        .is_some_and(|(_, decimals)| decimals.len() == 3)
    {
        return Err(format!(
            "`{cell}` could have thousands or decimals; write it with a point, as in 7.25"
        ));
    }
    let value = plain.replace(',', ".").parse::<f64>().ok();
    let value = value.filter(|value| value.abs() <= MAX_POINTS);
    value.map(|value| Some(Points::from(value))).ok_or(format!(
        "`{cell}` is not a number of points; write one such as 7 or -1.5"
    ))
}

/// Finds the students and the problems that adjustments name.
pub struct AdjustmentReader<'a> {
    assignment: &'a Assignment,
    problems: ProblemNames,
    students: Vec<&'a Student>,
    directory: Directory<'a>,
}

impl<'a> AdjustmentReader<'a> {
    pub fn new(assignment: &'a Assignment, students: Vec<&'a Student>) -> Self {
        Self {
            assignment,
            problems: ProblemNames::of(assignment),
            directory: Directory::of(students.iter().copied()),
            students,
        }
    }

    /// Returns several students only for the name of a group.
    fn students(&self, name: &str) -> Result<Vec<&'a Student>, String> {
        let short = shorten(name, MAX_NAME_CHARS);
        if name.is_empty() {
            return Err("it names no student; fill in the `student` column".into());
        }
        let Some((fit, positions)) = self.directory.find(name) else {
            spreadsheet::check_not_rounded(name)?;
            return Err(format!(
                "there is no student `{short}`; {}",
                self.directory.suggest(&short)
            ));
        };
        if positions.len() > 1 && fit != Fit::Group {
            let count = positions.len();
            return Err(format!(
                "`{short}` fits {count} students; use an id from grades.csv"
            ));
        }
        Ok(positions
            .iter()
            .map(|position| self.students[*position])
            .collect())
    }

    fn task(&self, name: &str) -> Result<&'a Task, String> {
        let tasks = &self.assignment.tasks;
        if let ([only], "") = (&tasks[..], name) {
            return Ok(only);
        }
        let by_title = || {
            let wanted = names::key(name);
            let mut titled = tasks
                .iter()
                .filter(|task| names::key(task.title()) == wanted);
            titled.next().filter(|_| titled.next().is_none())
        };
        let task = self
            .problems
            .exactly(name)
            .map(|task| &tasks[task.0])
            .or_else(by_title);
        task.ok_or_else(|| {
            let name = shorten(name, MAX_NAME_CHARS);
            let cure = suggest(&name, tasks.iter().map(|task| task.problem.id()));
            if name.is_empty() {
                format!("it names no problem; {cure}")
            } else {
                format!("the assignment has no problem `{name}`; {cure}")
            }
        })
    }

    /// `encoding` is for a file that is in neither UTF-8 nor UTF-16.
    pub fn read(
        &self,
        path: &Path,
        encoding: Option<&'static Encoding>,
    ) -> Result<Adjustments, InputError> {
        let text = spreadsheet::read("the adjustments", path, encoding)?;
        let file = path.display();
        let table = Table::of(&text).map_err(|why| InputError(format!("{file}: {why}")))?;
        let mut adjustments = Adjustments::default();
        // Setting points twice is a contradiction, and the same change twice is likely a slip.
        let mut first_lines = HashMap::new();
        for record in spreadsheet::records(&text, table.header.separator).skip(table.header.start) {
            let failed = |why: String| InputError(format!("{file}:{}: {why}", record.line));
            record.check_quotes().map_err(failed)?;
            if table.is_repeated_header(&record) || self.is_footer(&table, &record) {
                continue;
            }
            record.check_width(table.columns.len()).map_err(failed)?;
            let students = self
                .students(table.cell(&record, Column::Student))
                .map_err(failed)?;
            let problem = self
                .task(table.cell(&record, Column::Problem))
                .map_err(failed)?
                .problem
                .id();
            let adjustment = table.adjustment(&record).map_err(failed)?;
            if adjustment == Adjustment::default() {
                continue;
            }
            for student in students {
                let change = Some((adjustment.change, adjustment.comment.clone()))
                    .filter(|_| adjustment.points.is_none());
                if let Some(line) = first_lines.insert((&student.id, problem, change), record.line)
                {
                    return Err(failed(format!(
                        "line {line} adjusts {problem} for {} in the same way, or sets its points \
                         too; join the two lines, or remove one",
                        student.id
                    )));
                }
                adjustments.add(&student.id, problem, adjustment.clone());
            }
        }
        Ok(adjustments)
    }

    /// A line that names neither a student nor a problem is skipped only if it cannot be a grade.
    fn is_footer(&self, table: &Table, record: &Record) -> bool {
        let is_unnamed = self
            .directory
            .find(table.cell(record, Column::Student))
            .is_none()
            && self
                .problems
                .exactly(table.cell(record, Column::Problem))
                .is_none();
        let is_summary = record.starts_like_a_footer()
            || spreadsheet::starts_like_a_footer(table.cell(record, Column::Student));
        is_unnamed && (is_summary || record.filled().count() == 1)
    }

    /// Takes the adjustments that are in the results of the last run.
    pub fn kept(&self, previous: &Results) -> Result<Adjustments, InputError> {
        let mut adjustments = Adjustments::default();
        for result in &previous.students {
            for mark in &result.marks {
                let Some(adjustment) = mark.adjustment() else {
                    continue;
                };
                let failed = |why: String| {
                    InputError(format!(
                        "an adjustment from the last run no longer fits: {why}\n\
                         Give --adjustments with all that should apply now. \
                         A file with only the header `{HEADER}` removes them all."
                    ))
                };
                let problem = self.task(&mark.problem).map_err(failed)?.problem.id();
                for student in self.students(&result.student.id.0).map_err(failed)? {
                    adjustments.add(&student.id, problem, adjustment.clone());
                }
            }
        }
        Ok(adjustments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_however_it_is_spelled_unless_that_is_unclear() {
        for cell in [
            "-1.5",
            "-1,5",
            "−1,50",
            "- 1.5",
            "(1.50)",
            "1.5-",
            "－１．５",
            "-1.5E+00",
        ] {
            assert_eq!(number(cell), Ok(Some(Points::from(-1.5))), "{cell}");
        }
        for cell in ["1,500", "50%", "7/10", "NaN", "inf", "1e9", "1.5.0"] {
            assert!(number(cell).is_err(), "{cell}");
        }
    }
}
