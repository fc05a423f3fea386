//! Finds the students that an instructor means by a name, in an extension or an adjustment.

use std::collections::HashMap;

use rjudge_base::shorten;

use super::student::{Student, folded, unpadded};

const MAX_SUGGESTIONS: usize = 3;
const MAX_COMPARED_CHARS: usize = 100;
/// A name is suggested if at least this share of it is spelled the same.
const MIN_LIKENESS: f64 = 0.4;

/// How a name fits, from the surest way to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fit {
    Id,
    /// It is the student's name, login, email address or number.
    OtherName,
    Group,
    /// It differs only in leading zeros, or in the order of its words.
    Loose,
}

/// The one rule by which `grade`, `check` and the server find a student by a name.
#[derive(Default)]
pub struct Directory {
    count: usize,
    positions: HashMap<(Fit, String), Vec<usize>>,
}

/// Any name that fits a student is the same as one of theirs in this form.
pub fn loose(name: &str) -> String {
    sorted_words(&unpadded(name))
}

/// Makes "Last, First" and "First Last" the same text.
pub fn sorted_words(name: &str) -> String {
    let mut words: Vec<&str> = name
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .collect();
    words.sort_unstable();
    words.join(" ")
}

impl Directory {
    pub fn of<'a>(students: impl IntoIterator<Item = &'a Student>) -> Self {
        let mut directory = Self::default();
        for student in students {
            directory.add(student, []);
        }
        directory
    }

    /// Gives `student` the next position. They also answer to their `former_names`.
    pub fn add<'a>(
        &mut self,
        student: &'a Student,
        former_names: impl IntoIterator<Item = &'a str>,
    ) {
        let names = student
            .names()
            .chain(former_names)
            .flat_map(|name| [(Fit::OtherName, folded(name)), (Fit::Loose, loose(name))]);
        let group = student
            .group
            .iter()
            .map(|group| (Fit::Group, folded(group)));
        for key in names.chain(group).chain([(Fit::Id, student.id.0.clone())]) {
            let known = self.positions.entry(key).or_default();
            if known.last() != Some(&self.count) {
                known.push(self.count);
            }
        }
        self.count += 1;
    }

    /// Returns the positions of the students that `name` fits best, of whom there is at least one.
    pub fn find(&self, name: &str) -> Option<(Fit, &[usize])> {
        let keys = [
            (Fit::Id, name.to_owned()),
            (Fit::OtherName, folded(name)),
            (Fit::Group, folded(name)),
            (Fit::Loose, loose(name)),
        ];
        keys.iter()
            .find_map(|key| Some((key.0, self.positions.get(key)?.as_slice())))
    }

    /// Says what to write instead of `name`, which fits none of `students`.
    pub fn suggest<'a>(students: impl IntoIterator<Item = &'a Student>, name: &str) -> String {
        let wanted = folded(&shorten(name, MAX_COMPARED_CHARS));
        let likeness =
            |known: &str| strsim::normalized_damerau_levenshtein(&wanted, &folded(known));
        let best_name = |student: &'a Student| {
            let names = student.names().chain(student.group.as_deref());
            names
                .map(|known| (likeness(known), known))
                .max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut nearest: Vec<(f64, &str)> = students.into_iter().filter_map(best_name).collect();
        nearest.retain(|(likeness, _)| *likeness >= MIN_LIKENESS);
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        nearest.dedup();
        let names: Vec<&str> = nearest
            .iter()
            .take(MAX_SUGGESTIONS)
            .map(|(_, name)| *name)
            .collect();
        if names.is_empty() {
            "use an id from grades.csv".to_owned()
        } else {
            format!("did you mean `{}`?", names.join("` or `"))
        }
    }
}
