//! Joins those who handed in with those on the roster. Pure.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use unicode_normalization::UnicodeNormalization;

use super::error::InputError;
use super::intake::{Class, Submission};
use super::roster::{Roster, Row};
use super::times::{BareDate, parse_time, respelled};
use crate::grading::{Note, Schedule, Student, StudentId, folded, tell_apart};
use crate::problem::folder::natural_key;

const SLASHED_DATES: [&str; 2] = ["%d/%m/%Y", "%m/%d/%Y"];

type Keys = fn(&Student) -> Vec<String>;

/// What a submission and a row of the roster may have in common, the surest first, and whether it needs saying.
const WAYS: [(Keys, Keys, bool); 7] = [
    (canvas_id, canvas_id, false),
    (
        |it| Vec::from_iter(it.moodle_id.clone()),
        |it| Vec::from_iter(it.moodle_id.clone()),
        false,
    ),
    (
        |it| vec![it.id.0.clone()],
        |it| vec![it.id.0.clone()],
        false,
    ),
    (handles, handles, false),
    (|it| vec![name_words(it).concat()], name_orders, true),
    (
        |it| [handles(it), canvas_id(it)].concat(),
        |it| [short_handles(it), canvas_id(it)].concat(),
        true,
    ),
    (repository_owners, short_handles, true),
];

fn canvas_id(student: &Student) -> Vec<String> {
    Vec::from_iter(student.canvas_id.clone())
}

fn handles(student: &Student) -> Vec<String> {
    [&student.login, &student.email, &student.sis_id]
        .into_iter()
        .flatten()
        .chain([&student.id.0])
        .map(|it| folded(it))
        .collect()
}

/// With each email address cut at its `@`.
fn short_handles(student: &Student) -> Vec<String> {
    handles(student)
        .iter()
        .map(|handle| handle.split('@').next().unwrap_or("").to_owned())
        .collect()
}

/// A course's repositories are named `<assignment>-<login>`.
fn repository_owners(student: &Student) -> Vec<String> {
    let name = folded(&student.id.0);
    name.match_indices(['-', '_'])
        .map(|(at, _)| name[at + 1..].to_owned())
        .collect()
}

fn name_words(student: &Student) -> Vec<String> {
    let name = folded(student.name.as_ref().unwrap_or(&student.id.0));
    let plain: String = name
        .nfd()
        .filter(|letter| !unicode_normalization::char::is_combining_mark(*letter))
        .collect();
    plain
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The name with each of its words first, as the family name may come at either end.
fn name_orders(student: &Student) -> Vec<String> {
    let words = name_words(student);
    (0..words.len())
        .map(|at| [&words[at..], &words[..at]].concat().concat())
        .collect()
}

fn contradict(one: &Student, other: &Student) -> bool {
    let differ = |a: &Option<String>, b: &Option<String>| {
        a.as_ref()
            .zip(b.as_ref())
            .is_some_and(|(a, b)| folded(a) != folded(b))
    };
    differ(&one.canvas_id, &other.canvas_id)
        || differ(&one.moodle_id, &other.moodle_id)
        || (differ(&one.sis_id, &other.sis_id) && differ(&one.email, &other.email))
}

/// Gives the rows the ids of the column by which most submissions are named, so that the gradebook has one kind of id.
fn rekey(rows: &mut [Row], submissions: &[Submission]) {
    let columns: [fn(&Student) -> Option<&String>; 5] = [
        |it| it.name.as_ref(),
        |it| it.email.as_ref(),
        |it| it.sis_id.as_ref(),
        |it| it.login.as_ref(),
        |it| Some(&it.id.0),
    ];
    let ids: HashSet<String> = submissions
        .iter()
        .map(|it| folded(&it.student.id.0))
        .collect();
    let hits = |column: &&fn(&Student) -> Option<&String>| {
        rows.iter()
            .filter_map(|row| column(&row.student))
            .filter(|cell| ids.contains(&folded(cell)))
            .count()
    };
    let Some(column) = columns.iter().max_by_key(hits) else {
        return;
    };
    for student in rows.iter_mut().map(|row| &mut row.student) {
        let Some(id) = column(student).cloned() else {
            continue;
        };
        let former = std::mem::replace(&mut student.id, StudentId(id)).0;
        if !student.answers_to(&former) {
            student.sis_id.get_or_insert(former);
        }
    }
}

/// Pairs submissions with rows. A pair is made only where neither has another of the same kind.
fn pair(submissions: &[Submission], rows: &[Row], notes: &mut Vec<Note>) -> Vec<Option<usize>> {
    let mut pairs = vec![None; submissions.len()];
    let mut taken = vec![false; rows.len()];
    for (ours, theirs, needs_saying) in WAYS {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for (at, row) in rows.iter().enumerate().filter(|(at, _)| !taken[*at]) {
            theirs(&row.student)
                .into_iter()
                .for_each(|key| by_key.entry(key).or_default().push(at));
        }
        let mut claims = std::collections::BTreeMap::<usize, Vec<usize>>::new();
        for (at, Submission { student, .. }) in submissions
            .iter()
            .enumerate()
            .filter(|(at, _)| pairs[*at].is_none())
        {
            let keys = ours(student);
            let found = keys.iter().filter_map(|key| by_key.get(key)).flatten();
            let mut found = found.filter(|row| !contradict(student, &rows[**row].student));
            if let Some(row) = found
                .next()
                .filter(|first| found.all(|other| other == *first))
            {
                claims.entry(*row).or_default().push(at);
            }
        }
        for (row, claimants) in claims {
            let [at] = claimants[..] else { continue };
            (pairs[at], taken[row]) = (Some(row), true);
            let handed_in = &submissions[at].student.id;
            let listed = &rows[row].student.id;
            let why = format!(
                "{handed_in} is taken to be {listed}, on line {} of the roster",
                rows[row].line
            );
            notes.extend(needs_saying.then(|| Note::routine("", why)));
        }
    }
    pairs
}

/// Each row's time of handing in. Whether `1/2/2027` has its day first is told by the other rows, or not at all.
fn stated_times(
    roster: &str,
    rows: &[Row],
    schedule: &Schedule,
) -> Result<Vec<Option<Timestamp>>, InputError> {
    let read = |written: &str, pattern: Option<&str>| {
        let plain = pattern.and_then(|pattern| respelled(written, pattern));
        parse_time(
            plain.as_deref().unwrap_or(written),
            schedule.zone.as_ref(),
            BareDate::StartOfDay,
        )
    };
    let fits = |pattern: &&str| {
        rows.iter().flat_map(|row| &row.submitted).all(|written| {
            SLASHED_DATES
                .iter()
                .all(|any| respelled(written, any).is_none())
                || respelled(written, pattern).is_some()
        })
    };
    let mut fitting = SLASHED_DATES.into_iter().filter(fits);
    let pattern = fitting.next().filter(|_| fitting.next().is_none());
    let time = |row: &Row| {
        let Some(written) = row.submitted.as_ref().filter(|_| schedule.due.is_some()) else {
            return Ok(None);
        };
        let failed = |why| InputError(format!("{roster}:{}: `{written}`: {why}", row.line));
        read(written, pattern)
            .map(|time| Some(time.timestamp()))
            .map_err(failed)
    };
    rows.iter().map(time).collect()
}

impl Class {
    /// Adds those on the roster who handed in nothing, gives everyone an id of their own, and sorts them by it.
    pub fn enrol(&mut self, roster: Option<Roster>, schedule: &Schedule) -> Result<(), InputError> {
        if let Some(roster) = roster {
            self.join(roster, schedule)?;
        }
        tell_apart(
            self.submissions
                .iter_mut()
                .map(|submission| &mut submission.student),
        );
        self.submissions
            .sort_by_cached_key(|submission| natural_key(&folded(&submission.student.id.0)));
        for name in schedule
            .extensions
            .iter()
            .map(|extension| &extension.student)
        {
            let why = match self
                .submissions
                .iter()
                .filter(|it| it.student.answers_to(name))
                .count()
            {
                0 => {
                    format!("the extension for `{name}` fits no student; use an id from grades.csv")
                }
                1 => continue,
                count => format!(
                    "the extension for `{name}` fits {count} students, who all get it; use an id from grades.csv"
                ),
            };
            self.notes.push(Note::review("", why));
        }
        Ok(())
    }

    fn join(
        &mut self,
        Roster { name, mut rows }: Roster,
        schedule: &Schedule,
    ) -> Result<(), InputError> {
        rekey(&mut rows, &self.submissions);
        let pairs = pair(&self.submissions, &rows, &mut self.notes);
        let times = stated_times(&name, &rows, schedule)?;
        let mut rows: Vec<Option<Row>> = rows.into_iter().map(Some).collect();
        for (submission, at) in self.submissions.iter_mut().zip(pairs) {
            let Some(row) = at.and_then(|at| rows[at].take()) else {
                let why = format!(
                    "{} matches no single row of the roster, and is graded in a row of their own",
                    submission.student.id
                );
                self.notes.push(Note::review("", why));
                continue;
            };
            submission.stated_time = at.and_then(|at| times[at]);
            submission.student = row.student.or(std::mem::take(&mut submission.student));
        }
        self.submissions.extend(
            rows.into_iter()
                .flatten()
                .map(|row| Submission::of(row.student)),
        );
        Ok(())
    }
}
