//! Collects submissions while a class is read.

use std::collections::BTreeMap;

use super::submission::{Part, Submission};
use crate::grading::{Note, Student};

#[derive(Default)]
pub(super) struct Sorting {
    /// The key is whatever tells students apart in the layout that they came from.
    pub submissions: BTreeMap<String, Submission>,
    pub notes: Vec<Note>,
}

impl Sorting {
    pub fn add(&mut self, key: String, student: Student, part: Option<Part>) -> &mut Submission {
        let submission = self
            .submissions
            .entry(key)
            .or_insert_with(|| Submission::of(student));
        submission.parts.extend(part);
        submission
    }
}
