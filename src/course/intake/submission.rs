//! What each student handed in, before any file is read.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::node::Node;
use super::read_error::unreadable;
use crate::error::InputError;
use crate::grading::results::MoodleWords;
use crate::grading::{Note, Student, WorksheetTime};

#[derive(Default)]
pub struct Class {
    pub submissions: Vec<Submission>,
    pub notes: Vec<Note>,
    /// The words of the roster, if it is a Moodle worksheet in another language than English.
    pub moodle: Option<MoodleWords>,
}

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    pub(super) parts: Vec<Part>,
    /// When the roster says that it was handed in.
    pub stated_time: Option<Timestamp>,
    /// The student's own due time. For a team's work it is the latest of any member.
    pub extension: Option<Timestamp>,
    /// Whether the student's teammates have the same files.
    pub is_team_work: bool,
    /// When Moodle's worksheet says that the student's grade last changed.
    pub graded_in_moodle: Option<WorksheetTime>,
    /// What was decided about this student before the files were read.
    pub notes: Vec<Note>,
}

/// A file, a folder or an archive of a submission.
#[derive(Clone)]
pub(super) struct Part {
    /// It has the student's own name for it, which is empty for the student's whole folder.
    pub node: Node,
    pub attempt: Attempt,
    /// Canvas's number for the upload, which rises with time.
    pub number: u64,
}

/// What the LMS tells of when something was handed in. A later attempt sorts later.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attempt {
    pub time: Option<Timestamp>,
    /// The time by the LMS's clock, whose zone only the assignment can tell.
    pub local_time: Option<DateTime>,
    /// Canvas tells no time, only whether the work was late.
    pub is_flagged_late: Option<bool>,
    /// The number that marks a folder as a resubmission, as in `student (2)`.
    pub repeat: u32,
}

impl Submission {
    /// Starts a submission with no files.
    pub fn of(student: Student) -> Self {
        Self {
            student,
            ..Self::default()
        }
    }

    /// Takes a folder, an archive or a file as one student's work.
    pub fn at(path: &Path, student: Student) -> Result<Self, InputError> {
        let node = Node::at(path).map_err(|error| unreadable(path, error.into()))?;
        Ok(Self {
            parts: vec![Part::whole(node, Attempt::default())],
            ..Self::of(student)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Gives a student on the roster the files that they handed in, and what the LMS knows of them.
    pub fn take_over(&mut self, hand_in: Self) {
        self.student = std::mem::take(&mut self.student).or(hand_in.student);
        self.parts = hand_in.parts;
        self.is_team_work = hand_in.is_team_work;
        self.notes.extend(hand_in.notes);
    }

    /// Adds the files that were handed in for the student's team.
    pub fn share(&mut self, team: &Self) {
        self.parts.extend_from_slice(&team.parts);
        self.is_team_work = true;
    }
}

impl Part {
    /// Makes a part that is all of one attempt, so that a folder's name is not in its files' paths.
    pub fn whole(mut node: Node, attempt: Attempt) -> Self {
        if node.is_folder() {
            node.name.clear();
        }
        Self {
            node,
            attempt,
            number: 0,
        }
    }
}
