//! Decides which row of the roster each hand-in belongs to.

use std::collections::{BTreeMap, HashMap};

use super::identity::{Agreement, agreement, name_orders, name_words};
use crate::grading::{Note, Student, folded, unpadded};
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

fn contradict(handed_in: &Student, listed: &Student) -> bool {
    let differ = |a: &Option<String>, b: &Option<String>| {
        a.as_ref()
            .zip(b.as_ref())
            .is_some_and(|(a, b)| unpadded(a) != unpadded(b))
    };
    // Moodle numbers teams and participants apart, so a team's number may be a stranger's too.
    let is_strangers_number = handed_in.moodle_id.is_some()
        && listed.moodle_id.is_some()
        && agreement(handed_in, listed) == Agreement::Different;
    is_strangers_number
        || differ(&handed_in.canvas_id, &listed.canvas_id)
        || differ(&handed_in.moodle_id, &listed.moodle_id)
        || (differ(&handed_in.sis_id, &listed.sis_id) && differ(&handed_in.email, &listed.email))
}

/// Returns the position of each submission's row.
///
/// A pair is made only where neither side has another match of the same kind.
pub fn pair(submissions: &[Submission], rows: &[Row], notes: &mut Vec<Note>) -> Vec<Option<usize>> {
    let mut pairs = vec![None; submissions.len()];
    let mut taken = vec![false; rows.len()];
    for way in WAYS {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for (at, row) in rows.iter().enumerate().filter(|(at, _)| !taken[*at]) {
            for key in (way.of_row)(row) {
                by_key.entry(key).or_default().push(at);
            }
        }
        let mut claims = BTreeMap::<usize, Vec<usize>>::new();
        let unpaired = submissions
            .iter()
            .enumerate()
            .filter(|(at, _)| pairs[*at].is_none());
        for (at, Submission { student, .. }) in unpaired {
            let keys = (way.of_hand_in)(student);
            let found = keys.iter().filter_map(|key| by_key.get(key)).flatten();
            let found = found.filter(|row| !contradict(student, &rows[**row].student));
            if let Some(row) = agreed(found) {
                claims.entry(*row).or_default().push(at);
            }
        }
        for (row, claimants) in claims {
            let [at] = claimants[..] else { continue };
            pairs[at] = Some(row);
            taken[row] = true;
            if way.is_guess {
                let why = format!(
                    "{} is taken to be {}, on line {} of the roster",
                    submissions[at].student.id, rows[row].student.id, rows[row].line
                );
                notes.push(Note::routine("", why));
            }
        }
    }
    pairs
}
