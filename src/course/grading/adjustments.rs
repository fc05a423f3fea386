//! All of a class's adjustments, and how they carry over from one run to the next.

use std::collections::HashMap;

use super::adjustment::Adjustment;
use super::assignment::Task;
use super::candidate::GivenMarks;
use super::results::{ProblemSummary, StudentResult};
use super::rubric::ItemMark;
use super::schedule::Lateness;
use super::student::StudentId;

/// The key is a student and the id of a problem.
#[derive(Default)]
pub struct Adjustments {
    adjustments: HashMap<(StudentId, String), Adjustment>,
    marks: HashMap<(StudentId, String), Vec<ItemMark>>,
}

impl Adjustments {
    pub fn add(&mut self, student: &StudentId, problem: &str, adjustment: Adjustment) {
        let key = (student.clone(), problem.to_owned());
        self.adjustments.entry(key).or_default().merge(adjustment);
    }

    pub fn add_mark(&mut self, student: &StudentId, problem: &str, mark: ItemMark) {
        let key = (student.clone(), problem.to_owned());
        self.marks.entry(key).or_default().push(mark);
    }

    pub fn count(&self) -> usize {
        self.adjustments.len() + self.marks.values().map(Vec::len).sum::<usize>()
    }

    /// The marks of `student` on `task`. They were given for the work that counted in `earlier`, the
    /// result of the last run. `lateness_of` finds the attempt that has a source's hash.
    pub fn given_marks(
        &self,
        student: &StudentId,
        task: &Task,
        earlier: Option<&StudentResult>,
        lateness_of: impl Fn(&str) -> Option<Option<Lateness>>,
    ) -> Option<GivenMarks> {
        let key = (student.clone(), task.problem.id().to_owned());
        let marked = earlier?.mark_on(&key.1)?.source_hash.as_ref()?;
        Some(GivenMarks::new(
            &task.rubric,
            self.marks.get(&key)?,
            lateness_of(marked)?,
            self.adjustments.get(&key),
        ))
    }

    /// Adjusts one student's marks and total. `earlier` is their result in the last run.
    pub fn apply(
        &self,
        result: &mut StudentResult,
        problems: &[ProblemSummary],
        earlier: Option<&StudentResult>,
    ) {
        for (mark, problem) in result.marks.iter_mut().zip(problems) {
            let key = (result.student.id.clone(), problem.id.clone());
            let marks = self.marks.get(&key).map_or(&[][..], Vec::as_slice);
            let first_given = earlier
                .and_then(|earlier| earlier.mark_on(&problem.id)?.marked.as_ref())
                .filter(|earlier| !marks.is_empty() && earlier.items == marks);
            let given_to = first_given
                .map_or(&mark.source_hash, |it| &it.source_hash)
                .clone();
            result
                .notes
                .extend(mark.add_marks(&problem.rubric, marks, given_to));
            let Some(adjustment) = self.adjustments.get(&key) else {
                continue;
            };
            let first_made = earlier
                .and_then(|earlier| earlier.mark_on(&problem.id)?.adjusted.as_ref())
                .filter(|earlier| earlier.adjustment == *adjustment);
            let source_hash = first_made
                .map_or(&mark.source_hash, |it| &it.source_hash)
                .clone();
            let notes = mark.adjust(adjustment.clone(), source_hash, problem.points);
            result.notes.extend(notes);
        }
        result.total = result.marks.iter().map(|mark| mark.points).sum();
    }
}
