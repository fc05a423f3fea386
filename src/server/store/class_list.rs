//! Finds the accounts that an instructor means by a name, by the same rule as `rjudge grade`.

use rjudge_course::grading::{Directory, Fit, Student};

use super::UserId;

/// A name that a student picked is left out, because anyone could pick a classmate's.
#[derive(Default)]
pub struct ClassList {
    pub(super) revision: i64,
    directory: Directory,
    ids: Vec<UserId>,
}

impl ClassList {
    pub(super) fn empty(revision: i64) -> Self {
        Self {
            revision,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, id: UserId, student: &Student, former_names: &[String]) {
        self.directory
            .add(student, former_names.iter().map(String::as_str));
        self.ids.push(id);
    }

    /// Returns the students that `name` fits best, of whom there is at least one.
    pub fn find(&self, name: &str) -> Option<(Fit, Vec<UserId>)> {
        let (fit, positions) = self.directory.find(name)?;
        Some((fit, positions.iter().map(|at| self.ids[*at]).collect()))
    }

    pub fn fits(&self, name: &str, student: UserId) -> bool {
        self.find(name)
            .is_some_and(|(_, ids)| ids.contains(&student))
    }
}
