//! Decides which row of a roster belongs to each hand-in, or to each account of a server.

use std::collections::{BTreeMap, HashMap};

use super::identity::{Agreement, agreement, name_orders, name_words};
use crate::grading::{Note, Student, folded, loose, unpadded};
use crate::intake::Submission;
use crate::roster::Row;
use crate::sole_match::agreed;

/// Something that a hand-in and a row may have in common.
struct Way {
    of_hand_in: fn(&Student) -> Vec<String>,
    of_row: fn(&Row) -> Vec<String>,
    /// Whether a match of this kind is a guess, which gets a note.
    is_guess: bool,
}

/// The surest way comes first.
const WAYS: [Way; 10] = [
    Way {
        of_hand_in: canvas_id,
        of_row: |row| canvas_id(&row.student),
        is_guess: false,
    },
    Way {
        of_hand_in: moodle_id,
        of_row: |row| moodle_id(&row.student),
        is_guess: false,
    },
    Way {
        of_hand_in: |student| vec![student.id.0.clone()],
        of_row: |row| vec![row.student.id.0.clone()],
        is_guess: false,
    },
    Way {
        of_hand_in: handles,
        of_row: |row| handles(&row.student),
        is_guess: false,
    },
    Way {
        of_hand_in: |student| vec![folded(&student.id.0)],
        of_row: repository,
        is_guess: false,
    },
    Way {
        of_hand_in: unpadded_handles,
        of_row: |row| unpadded_handles(&row.student),
        is_guess: true,
    },
    Way {
        of_hand_in: |student| vec![name_words(student).concat()],
        of_row: |row| name_orders(&row.student),
        is_guess: true,
    },
    Way {
        of_hand_in: |student| [handles(student), canvas_id(student)].concat(),
        of_row: |row| [short_handles(&row.student), canvas_id(&row.student)].concat(),
        is_guess: true,
    },
    Way {
        of_hand_in: |student| endings(&student.id.0),
        of_row: |row| short_handles(&row.student),
        is_guess: true,
    },
    // Brightspace can be set to write the username or the student number before the name.
    Way {
        of_hand_in: first_word,
        of_row: handles_with_digits,
        is_guess: true,
    },
];

fn canvas_id(student: &Student) -> Vec<String> {
    Vec::from_iter(student.canvas_id.clone())
}

fn moodle_id(student: &Student) -> Vec<String> {
    Vec::from_iter(student.moodle_id.clone())
}

/// GitHub Classroom may write the organisation before the name of the repository.
pub fn repository(row: &Row) -> Vec<String> {
    let name = row
        .repository
        .as_ref()
        .and_then(|path| path.rsplit('/').next());
    Vec::from_iter(name.map(folded))
}

fn handles(student: &Student) -> Vec<String> {
    [&student.login, &student.email, &student.sis_id]
        .into_iter()
        .flatten()
        .chain([&student.id.0])
        .map(|handle| folded(handle))
        .collect()
}

fn unpadded_handles(student: &Student) -> Vec<String> {
    handles(student)
        .iter()
        .map(|handle| unpadded(handle))
        .collect()
}

/// Lists the student's handles, with each email address cut at its `@`.
pub fn short_handles(student: &Student) -> Vec<String> {
    handles(student)
        .iter()
        .map(|handle| handle.split('@').next().unwrap_or("").to_owned())
        .collect()
}

fn first_word(student: &Student) -> Vec<String> {
    let parts = student.name.as_ref().and_then(|name| name.split_once(' '));
    Vec::from_iter(parts.map(|(first, _)| folded(first)))
}

fn handles_with_digits(row: &Row) -> Vec<String> {
    [&row.student.login, &row.student.sis_id]
        .into_iter()
        .flatten()
        .filter(|handle| handle.contains(char::is_numeric))
        .map(|handle| folded(handle))
        .collect()
}

/// Lists who may own a repository named `<assignment>-<owner>`, with the longest name first.
pub fn endings(name: &str) -> Vec<String> {
    let name = folded(name);
    name.match_indices(['-', '_'])
        .map(|(at, _)| name[at + 1..].to_owned())
        .collect()
}

fn differ(a: &Option<String>, b: &Option<String>) -> bool {
    a.as_ref()
        .zip(b.as_ref())
        .is_some_and(|(a, b)| unpadded(a) != unpadded(b))
}

fn contradict(handed_in: &Student, listed: &Student) -> bool {
    // Moodle numbers teams and participants apart, so a team's number may be a stranger's too.
    let is_strangers_number = handed_in.moodle_id.is_some()
        && listed.moodle_id.is_some()
        && agreement(handed_in, listed) == Agreement::Different;
    is_strangers_number
        || differ(&handed_in.canvas_id, &listed.canvas_id)
        || differ(&handed_in.moodle_id, &listed.moodle_id)
        || (differ(&handed_in.sis_id, &listed.sis_id) && differ(&handed_in.email, &listed.email))
}

/// Pairs the members of two lists, in rounds that go from the surest way to the least sure.
struct Pairs {
    /// For each member of the left list, the position of its partner in the right one.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    fn new(left: usize, right: usize) -> Self {
        Self {
            partners: vec![None; left],
            is_taken: vec![false; right],
        }
    }

    /// Pairs those who are still alone and have a key in common, and returns the new pairs. A pair
    /// is made only where neither side has another match in this round.
    fn round(
        &mut self,
        left_keys: impl Fn(usize) -> Vec<String>,
        right_keys: impl Fn(usize) -> Vec<String>,
        may_pair: impl Fn(usize, usize) -> bool,
    ) -> Vec<(usize, usize)> {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for right in (0..self.is_taken.len()).filter(|right| !self.is_taken[*right]) {
            for key in right_keys(right) {
                by_key.entry(key).or_default().push(right);
            }
        }
        let mut claims = BTreeMap::<usize, Vec<usize>>::new();
        for left in (0..self.partners.len()).filter(|left| self.partners[*left].is_none()) {
            let keys = left_keys(left);
            let found = keys.iter().filter_map(|key| by_key.get(key)).flatten();
            if let Some(right) = agreed(found.filter(|right| may_pair(left, **right))) {
                claims.entry(*right).or_default().push(left);
            }
        }
        let mut made = Vec::new();
        for (right, claimants) in claims {
            let [left] = claimants[..] else { continue };
            self.partners[left] = Some(right);
            self.is_taken[right] = true;
            made.push((left, right));
        }
        made
    }
}

/// Returns the position of each submission's row.
pub fn pair(submissions: &[Submission], rows: &[Row], notes: &mut Vec<Note>) -> Vec<Option<usize>> {
    let mut pairs = Pairs::new(submissions.len(), rows.len());
    for way in WAYS {
        let made = pairs.round(
            |at| (way.of_hand_in)(&submissions[at].student),
            |row| (way.of_row)(&rows[row]),
            |at, row| !contradict(&submissions[at].student, &rows[row].student),
        );
        for (at, row) in made.into_iter().filter(|_| way.is_guess) {
            let why = format!(
                "{} is taken to be {}, on line {} of the roster",
                submissions[at].student.id, rows[row].student.id, rows[row].line
            );
            notes.push(Note::routine("", why));
        }
    }
    pairs.partners
}

/// Returns the position of each row's account.
///
/// An account gives access to a student's work, so fewer guesses are made than for a hand-in.
/// Moodle's number is not used, as it holds for one assignment only.
pub fn pair_accounts(rows: &[Student], accounts: &[Student]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::new(rows.len(), accounts.len());
    let mut round = |keys: fn(&Student) -> Vec<String>,
                     may_pair: fn(&Student, &Student) -> bool| {
        pairs.round(
            |row| keys(&rows[row]),
            |account| keys(&accounts[account]),
            |row, account| may_pair(&rows[row], &accounts[account]),
        );
    };
    let numbers_agree = |row: &Student, account: &Student| {
        !differ(&row.sis_id, &account.sis_id) && !differ(&row.canvas_id, &account.canvas_id)
    };
    round(|student| vec![folded(&student.id.0)], |_, _| true);
    round(canvas_id, numbers_agree);
    round(handles_but_name, numbers_agree);
    // Two students who both have an id or an address are not one for having the same name.
    round(
        |student| Vec::from_iter(student.name.as_deref().map(loose)),
        |row, account| handles_but_name(row).is_empty() || handles_but_name(account).is_empty(),
    );
    pairs.partners
}

/// A roster without ids gives each student their name as an id, and that is no handle.
fn handles_but_name(student: &Student) -> Vec<String> {
    let name = student.name.as_deref().map(folded);
    let mut handles = unpadded_handles(student);
    handles.retain(|handle| Some(handle) != name.as_ref());
    handles
}

#[cfg(test)]
mod tests {
    use super::*;

    fn student(id: &str, name: &str, email: &str) -> Student {
        let cell = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        Student {
            name: cell(name),
            email: cell(email),
            ..Student::new(id)
        }
    }

    #[test]
    fn a_row_finds_its_account_by_id_or_email_and_by_name_only_without_either() {
        let known = [
            student("007", "Student One", "one@example.edu"),
            student("s2", "Student Two", "two@example.edu"),
            student("s3", "Student Three", ""),
            student("s4", "Student Four", ""),
        ];
        let rows = [
            student("7", "", ""),
            student("Two@example.edu", "Another Name", "Two@example.edu"),
            student("Three, Student", "Three, Student", ""),
            student("s5", "Student Four", ""),
        ];
        assert_eq!(
            pair_accounts(&rows, &known),
            [Some(0), Some(1), Some(2), None]
        );
    }

    #[test]
    fn an_address_that_two_students_share_matches_neither() {
        let known = [
            student("s1", "", "none@example.edu"),
            student("s2", "", "none@example.edu"),
        ];
        assert_eq!(
            pair_accounts(&[student("s3", "", "none@example.edu")], &known),
            [None]
        );
    }
}
