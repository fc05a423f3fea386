//! When a solution was handed in, from the best source that there is.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rjudge_base::Mistake;
use rjudge_sandbox::Sandbox;

use super::git::Repository;
use super::intake::Submission;
use super::intake::files::{Checkout, File};
use super::matching::Solution;
use crate::grading::{Lateness, Level, Note, Schedule};

#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub submitted_at: Option<Timestamp>,
    pub late: Option<Lateness>,
    /// Whether there is a due time, but nothing tells when the work was handed in.
    pub is_unknown: bool,
}

/// Times the solutions of one student.
pub struct Clock<'a> {
    schedule: &'a Schedule,
    submission: &'a Submission,
    sandbox: Option<Sandbox>,
    /// The checkout asked about last, and the time of its last commit.
    head: Option<(PathBuf, Result<Timestamp, Mistake>)>,
    pub notes: Vec<Note>,
}

impl<'a> Clock<'a> {
    pub fn new(
        schedule: &'a Schedule,
        submission: &'a Submission,
        sandbox: Option<Sandbox>,
    ) -> Self {
        Self {
            schedule,
            submission,
            sandbox,
            head: None,
            notes: Vec::new(),
        }
    }

    /// Adds a note, unless an earlier solution has caused the same one.
    fn note(&mut self, level: Level, reason: String) {
        let note = Note::new(level, "", reason);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub async fn time(&mut self, solution: &Solution, files: &[File]) -> Timing {
        let schedule = self.schedule;
        let file = &files[solution.file.0];
        let mut submitted_at = self.submission.stated_time.or(file.attempt.time);
        if submitted_at.is_none()
            && schedule.due.is_some()
            && let Some(checkout) = &file.checkout
        {
            let parts = solution
                .modules
                .iter()
                .map(|module| &files[module.0])
                .chain([file])
                .collect();
            match self.committed(checkout, parts).await {
                Ok(time) => submitted_at = Some(time),
                Err(why) => {
                    let why = format!(
                        "git cannot tell when this was committed, so it counts as on time: {why}"
                    );
                    self.note(Level::Review, why);
                }
            }
        }
        let late = match (submitted_at, file.attempt.is_flagged_late) {
            (Some(time), _) => schedule.lateness(self.submission.extension, time),
            (None, Some(true)) => self.flagged_late(),
            (None, _) => None,
        };
        let is_unknown = schedule.due.is_some()
            && submitted_at.is_none()
            && file.attempt.is_flagged_late.is_none();
        Timing {
            submitted_at,
            late,
            is_unknown,
        }
    }

    /// Canvas says that work is late, but not by how much.
    fn flagged_late(&mut self) -> Option<Lateness> {
        if self.schedule.due.is_none() {
            let why = "Canvas marks this late, but the assignment has no due time";
            self.note(Level::Routine, why.to_owned());
            return None;
        }
        let late = self.schedule.flagged_lateness(self.submission.extension);
        let outcome = if late.is_some() {
            "it counts as one day late"
        } else {
            "with an extension it counts as on time"
        };
        let why = format!(
            "Canvas marks this late but gives no time, so {outcome}; \
             a `submitted` column in the roster overrides that"
        );
        self.note(Level::Review, why);
        late
    }

    /// If the last commit is late, the last one that changed the solution counts, because the later
    /// work may be on another problem.
    async fn committed(
        &mut self,
        checkout: &Checkout,
        parts: Vec<&File>,
    ) -> Result<Timestamp, Mistake> {
        let sandbox = self.sandbox.ok_or("the judge could not start")?;
        let git_folder = &checkout.git_folder;
        let repository = Repository {
            sandbox,
            git_folder,
        };
        let head = match &self.head {
            Some((folder, time)) if *folder == checkout.git_folder => time.clone(),
            _ => repository.time_of_head().await,
        };
        self.head = Some((checkout.git_folder.clone(), head.clone()));
        let head = head?;
        let extension = self.submission.extension;
        let is_late = |time| self.schedule.lateness(extension, time).is_some();
        if !is_late(head) {
            return Ok(head);
        }
        let paths = parts.iter().filter_map(|part| {
            Path::new(&part.source.name)
                .strip_prefix(&checkout.root)
                .ok()
        });
        let paths = paths.map(|path| path.display().to_string()).collect();
        repository.time_of_change(paths, is_late).await
    }
}
