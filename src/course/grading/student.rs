//! Who a student is, by each of the names that other systems use.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The first column of `grades.csv`. No two students of a class share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StudentId(pub String);

impl fmt::Display for StudentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub id: StudentId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    /// The institution's own number for the student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sis_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canvas_id: Option<String>,
    /// Moodle's participant number, which holds for one assignment only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moodle_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The name of the student's team.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// Puts `text` in one letter case and one Unicode form, so that names can be compared.
pub fn folded(text: &str) -> String {
    text.trim().nfkc().flat_map(char::to_lowercase).collect()
}

/// Folds `id`, and takes the leading zeros off a number, as a spreadsheet does unasked.
pub fn unpadded(id: &str) -> String {
    let id = folded(id);
    let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
    match id.trim_start_matches('0') {
        digits if is_number && !digits.is_empty() => digits.to_owned(),
        _ => id,
    }
}

/// Returns `id`, unless it is missing or is `known` with fewer leading zeros.
fn padded(id: Option<String>, known: Option<String>) -> Option<String> {
    match (id, known) {
        (Some(id), Some(known)) if known.len() > id.len() && unpadded(&id) == unpadded(&known) => {
            Some(known)
        }
        (id, known) => id.or(known),
    }
}

impl Student {
    pub fn new(id: &str) -> Self {
        Self {
            id: StudentId(id.to_owned()),
            ..Self::default()
        }
    }

    /// Lists the student's id, and every other name by which the student is known.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let others = [
            &self.name,
            &self.login,
            &self.email,
            &self.sis_id,
            &self.canvas_id,
        ];
        [&self.id.0]
            .into_iter()
            .chain(others.into_iter().flatten())
            .map(String::as_str)
    }

    pub fn answers_to(&self, name: &str) -> bool {
        let wanted = folded(name);
        self.names().any(|known| folded(known) == wanted)
    }

    /// Fills in what is not known of this student from `other`. A number keeps the leading zeros
    /// that it has in `other`, because a spreadsheet takes them off unasked.
    pub fn or(self, other: Self) -> Self {
        Self {
            id: self.id,
            name: self.name.or(other.name),
            login: padded(self.login, other.login),
            email: self.email.or(other.email),
            sis_id: padded(self.sis_id, other.sis_id),
            canvas_id: self.canvas_id.or(other.canvas_id),
            moodle_id: self.moodle_id.or(other.moodle_id),
            section: self.section.or(other.section),
            group: self.group.or(other.group),
        }
    }
}

/// Makes the ids of namesakes distinct. It adds a known number or login where there is one, because
/// that stays the same from run to run.
pub fn tell_apart<'a>(students: impl IntoIterator<Item = &'a mut Student>) {
    let students: Vec<&mut Student> = students.into_iter().collect();
    let mut counts = HashMap::<StudentId, usize>::new();
    for student in &students {
        *counts.entry(student.id.clone()).or_default() += 1;
    }
    let mut taken: HashSet<StudentId> = counts.keys().cloned().collect();
    for student in students {
        if counts[&student.id] == 1 {
            continue;
        }
        let known = [
            &student.canvas_id,
            &student.moodle_id,
            &student.sis_id,
            &student.login,
            &student.email,
        ];
        let endings = known
            .into_iter()
            .flatten()
            .cloned()
            .chain((1_u32..).map(|count| count.to_string()));
        let mut longer = endings.map(|ending| StudentId(format!("{}_{ending}", student.id)));
        student.id = longer
            .find(|id| taken.insert(id.clone()))
            .unwrap_or_default();
    }
}
