//! All of a class's adjustments, and how they carry over from one run to the next.

use std::collections::HashMap;

use super::adjustment::Adjustment;
use super::results::{ProblemSummary, StudentResult};
use super::student::StudentId;

/// The key is a student and the id of a problem.
#[derive(Default)]
pub struct Adjustments(HashMap<(StudentId, String), Adjustment>);

impl Adjustments {
    pub fn add(&mut self, student: &StudentId, problem: &str, adjustment: Adjustment) {
        let key = (student.clone(), problem.to_owned());
        self.0.entry(key).or_default().merge(adjustment);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Adjusts one student's marks and total. `earlier` is their result in the last run.
    pub fn apply(
        &self,
        result: &mut StudentResult,
        problems: &[ProblemSummary],
        earlier: Option<&StudentResult>,
    ) {
        for (mark, problem) in result.marks.iter_mut().zip(problems) {
            let Some(adjustment) = self.0.get(&(result.student.id.clone(), problem.id.clone()))
            else {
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
