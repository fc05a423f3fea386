//! Finds the student and the problem of each adjustment.

use std::collections::HashMap;
use std::path::Path;

use encoding_rs::Encoding;
use rjudge_base::{Mistake, shorten, suggest};

use super::table::{Column, HEADER, MAX_QUOTED_CHARS, Table};
use crate::error::InputError;
use crate::grading::results::Results;
use crate::grading::{
    Adjustment, Adjustments, Assignment, Directory, Fit, ItemMark, RubricItem, Student, Task,
};
use crate::names::{self, ProblemNames};
use crate::sole_match::only;
use crate::spreadsheet::{self, Record};

/// Finds the students and the problems that adjustments name.
pub struct AdjustmentReader<'a> {
    assignment: &'a Assignment,
    problems: ProblemNames,
    students: Vec<&'a Student>,
    directory: Directory,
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
    fn students(&self, name: &str) -> Result<Vec<&'a Student>, Mistake> {
        let short = shorten(name, MAX_QUOTED_CHARS);
        if name.is_empty() {
            return Err("it names no student; fill in the `student` column".into());
        }
        let Some((fit, positions)) = self.directory.find(name) else {
            spreadsheet::check_not_rounded(name)?;
            return Err(format!(
                "there is no student `{short}`; {}",
                Directory::suggest(self.students.iter().copied(), &short)
            )
            .into());
        };
        if positions.len() > 1 && fit != Fit::Group {
            let count = positions.len();
            return Err(
                format!("`{short}` fits {count} students; use an id from grades.csv").into(),
            );
        }
        Ok(positions
            .iter()
            .map(|position| self.students[*position])
            .collect())
    }

    fn task(&self, name: &str) -> Result<&'a Task, Mistake> {
        let tasks = &self.assignment.tasks;
        if name.is_empty() && tasks.len() == 1 {
            return Ok(&tasks[0]);
        }
        if let Some(task) = self.problems.exactly(name) {
            return Ok(&tasks[task.0]);
        }
        let wanted = names::key(name);
        let titled = tasks
            .iter()
            .filter(|task| names::key(task.title()) == wanted);
        Ok(only(titled).ok_or_else(|| {
            let name = shorten(name, MAX_QUOTED_CHARS);
            let cure = suggest(&name, tasks.iter().map(|task| task.problem.id()));
            if name.is_empty() {
                format!("it names no problem; {cure}")
            } else {
                format!("the assignment has no problem `{name}`; {cure}")
            }
        })?)
    }

    /// `encoding` is for a file that is in neither UTF-8 nor UTF-16.
    pub fn read(
        &self,
        path: &Path,
        encoding: Option<&'static Encoding>,
    ) -> Result<Adjustments, InputError> {
        let text = spreadsheet::read("the adjustments", path, encoding)?;
        let file = path.display();
        let table = Table::of(&text).map_err(|why| InputError(why.at(&file).to_string()))?;
        let mut adjustments = Adjustments::default();
        // Setting points twice is a contradiction, and the same change twice is likely a slip.
        let mut first_lines = HashMap::new();
        let mut marked_lines = HashMap::new();
        for record in table.header.records(&text) {
            let failed = |why: Mistake| InputError(format!("{file}:{}: {why}", record.line));
            record.check_quotes().map_err(failed)?;
            if table.is_repeated_header(&record) || self.is_footer(&table, &record) {
                continue;
            }
            record.check_width(table.columns.len()).map_err(failed)?;
            let students = self
                .students(table.cell(&record, Column::Student))
                .map_err(failed)?;
            let task = self
                .task(table.cell(&record, Column::Problem))
                .map_err(failed)?;
            let problem = task.problem.id();
            let adjustment = table.adjustment(&record).map_err(failed)?;
            if adjustment == Adjustment::default() {
                continue;
            }
            let item = table.cell(&record, Column::Item);
            if !item.is_empty() {
                let mark = item_mark(task, item, adjustment).map_err(failed)?;
                for student in students {
                    if let Some(line) =
                        marked_lines.insert((&student.id, problem, mark.item.clone()), record.line)
                    {
                        return Err(failed(
                            format!(
                                "line {line} marks `{}` for {} too; remove one of the two",
                                mark.item, student.id
                            )
                            .into(),
                        ));
                    }
                    adjustments.add_mark(&student.id, problem, mark.clone());
                }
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
                    ).into()));
                }
                adjustments.add(&student.id, problem, adjustment.clone());
            }
        }
        Ok(adjustments)
    }

    /// A line that names neither a student nor a problem is skipped only if it cannot be a grade.
    fn is_footer(&self, table: &Table, record: &Record) -> bool {
        let student = table.cell(record, Column::Student);
        let problem = table.cell(record, Column::Problem);
        let is_unnamed =
            self.directory.find(student).is_none() && self.problems.exactly(problem).is_none();
        let is_summary =
            record.starts_like_a_footer() || spreadsheet::starts_like_a_footer(student);
        is_unnamed && (is_summary || record.filled().count() == 1)
    }

    /// Takes the adjustments that are in the results of the last run.
    pub fn kept(&self, previous: &Results) -> Result<Adjustments, InputError> {
        let mut adjustments = Adjustments::default();
        for result in &previous.students {
            for mark in &result.marks {
                if mark.adjustment().is_none() && mark.item_marks().is_empty() {
                    continue;
                }
                let failed = |why: Mistake| {
                    InputError(format!(
                        "an adjustment from the last run no longer fits: {why}\n\
                         Give --adjustments with all that should apply now. \
                         A file with only the header `{HEADER}` removes them all."
                    ))
                };
                let task = self.task(&mark.problem).map_err(failed)?;
                let problem = task.problem.id();
                for student in self.students(&result.student.id.0).map_err(failed)? {
                    if let Some(adjustment) = mark.adjustment() {
                        adjustments.add(&student.id, problem, adjustment.clone());
                    }
                    for given in mark.item_marks() {
                        rubric_item(task, &given.item).map_err(failed)?;
                        adjustments.add_mark(&student.id, problem, given.clone());
                    }
                }
            }
        }
        Ok(adjustments)
    }
}

fn rubric_item<'a>(task: &'a Task, name: &str) -> Result<&'a RubricItem, Mistake> {
    let found = task.rubric.iter().find(|item| item.is_named(name));
    Ok(found.ok_or_else(|| {
        let problem = task.problem.id();
        let name = shorten(name, MAX_QUOTED_CHARS);
        if task.rubric.is_empty() {
            return format!(
                "{problem} has no rubric; add one to the assignment, or leave `item` empty"
            );
        }
        let cure = suggest(&name, task.rubric.iter().map(|item| item.item.as_str()));
        format!("the rubric of {problem} has no item `{name}`; {cure}")
    })?)
}

/// Reads a row that names an item. `row` holds its other cells.
fn item_mark(task: &Task, name: &str, row: Adjustment) -> Result<ItemMark, Mistake> {
    let RubricItem {
        item,
        points: worth,
    } = rubric_item(task, name)?;
    match (row.points, row.change) {
        (Some(points), None) if points <= *worth => Ok(ItemMark {
            item: item.clone(),
            points,
            comment: row.comment,
        }),
        (Some(points), None) => {
            Err(format!("`{item}` is worth {worth}, and not {points}; correct the number").into())
        }
        _ => Err(format!(
            "the mark for `{item}` goes under `points`; put a `change` on a line without an item"
        )
        .into()),
    }
}
