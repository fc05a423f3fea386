//! Turns one student's reports into marks.

use rjudge_engine::report::Report;

use super::jobs::Faults;
use super::planning::{Plan, PlannedSolution};
use super::settings::Grading;
use crate::grading::results::StudentResult;
use crate::grading::{Candidate, GivenMarks, Mark, Note, Outcome, Task, counting};
use crate::outputs::Outputs;

/// The solution that counts for one problem.
pub struct Counted {
    pub entry: PlannedSolution,
    /// This is `None` if the judge failed.
    pub report: Option<Report>,
}

fn mark_one(
    task: &Task,
    entries: Vec<PlannedSolution>,
    marks: GivenMarks,
    outputs: &Outputs,
    faults: &Faults,
    notes: &mut Vec<Note>,
) -> (Mark, Option<Counted>) {
    let differ_in_lateness = entries
        .windows(2)
        .any(|two| two[0].timing.late != two[1].timing.late);
    let judged = entries
        .into_iter()
        .map(|entry| (outputs.assessed(&entry.key), entry));
    let best = counting(task.points, marks, judged, |(assessed, entry)| Candidate {
        outcome: assessed
            .as_ref()
            .and_then(|assessed| Outcome::of(&assessed.report)),
        late: entry.timing.late,
    });
    let Some((assessed, entry)) = best else {
        return (Mark::missing(task), None);
    };
    if differ_in_lateness {
        let which = entry
            .timing
            .late
            .map_or("on time".to_owned(), |late| late.to_string());
        let why = format!(
            "of the attempts at {}, the one that is {which} counts, as no other earns more",
            task.problem.id()
        );
        notes.push(Note::routine(&entry.file, why));
    }
    let mark = match &assessed {
        Some(assessed) => Mark::graded(task, &assessed.report, entry.timing.late),
        None => {
            let lost = "its report was lost from the output folder";
            Mark::ungraded(task, faults.get(&entry.key).map_or(lost, String::as_str))
        }
    };
    let mark = Mark {
        file: Some(entry.file.clone()),
        source_hash: Some(entry.hash.to_hex().to_string()),
        submitted_at: entry.timing.submitted_at,
        ..mark
    };
    notes.extend(
        mark.doubt(
            assessed
                .as_ref()
                .and_then(|it| it.obstacle_or(entry.obstacle)),
        ),
    );
    let report = assessed
        .map(|assessed| assessed.report)
        .filter(|_| mark.judged.is_some());
    (mark, Some(Counted { entry, report }))
}

impl Grading<'_> {
    /// Returns a student's result before any adjustment, and the solution behind each mark.
    pub(super) fn mark(
        &self,
        plan: Plan,
        earlier: Option<&StudentResult>,
        outputs: &Outputs,
        faults: &Faults,
    ) -> (StudentResult, Vec<Option<Counted>>) {
        let tasks = self.intake.assignment.tasks.iter();
        let mut notes = plan.notes;
        let (marks, counted) = match plan.entries {
            Ok(entries) => tasks
                .zip(entries)
                .map(|(task, entries)| {
                    let lateness_of = |hash: &str| {
                        let entry = entries.iter().rfind(|it| *it.hash.to_hex() == *hash)?;
                        Some(entry.timing.late)
                    };
                    let marks = self
                        .adjustments
                        .given_marks(&plan.student.id, task, earlier, lateness_of)
                        .unwrap_or_default();
                    mark_one(task, entries, marks, outputs, faults, &mut notes)
                })
                .unzip(),
            Err(why) => tasks
                .map(|task| (Mark::ungraded(task, &why.to_string()), None))
                .unzip(),
        };
        let result = StudentResult {
            notes,
            ..StudentResult::new(plan.student, marks)
        };
        (result, counted)
    }
}
