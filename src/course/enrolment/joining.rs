//! Makes one list of students from the hand-ins and the roster.

use std::collections::{HashMap, HashSet};

use super::identity::{Agreement, agreement, looks_like_a_team};
use super::{extensions, pairing, stated_times, teams};
use crate::base::shorten;
use crate::course::error::InputError;
use crate::course::intake::{Class, Submission};
use crate::course::roster::{Roster, Row};
use crate::grading::{Note, Schedule, Student, StudentId, folded, tell_apart, unpadded};
use crate::problem::folder::natural_key;

const TEAM_CURE: &str = "if it is a team's work, give a roster with a `group` column";
const MAX_QUOTED_CHARS: usize = 60;

/// Adds those on the roster who handed in nothing, gives everyone an id of their own and their
/// extension, and sorts them by id.
pub fn enrol(
    class: &mut Class,
    roster: Option<Roster>,
    schedule: &Schedule,
) -> Result<(), InputError> {
    match roster {
        Some(roster) => join(class, roster, schedule)?,
        None => class.submissions.iter_mut().for_each(doubt_a_teams_name),
    }
    tell_apart(
        class
            .submissions
            .iter_mut()
            .map(|submission| &mut submission.student),
    );
    class
        .submissions
        .sort_by_cached_key(|submission| natural_key(&folded(&submission.student.id.0)));
    extensions::grant(class, schedule);
    Ok(())
}

/// Without a roster, only the name tells that an LMS's number may not be one student's.
fn doubt_a_teams_name(submission: &mut Submission) {
    let student = &mut submission.student;
    if (student.moodle_id.is_some() || student.canvas_id.is_some()) && looks_like_a_team(student) {
        // In Moodle's worksheet, the team's number would give the grade to a stranger.
        student.moodle_id = None;
        let why = format!("this looks like a team's name, but it gets one grade; {TEAM_CURE}");
        submission.notes.push(Note::review("", why));
    }
}

/// Takes the rows' ids from the column by which most submissions are named, so that the gradebook
/// has one kind of id.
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
        .map(|it| unpadded(&it.student.id.0))
        .collect();
    let hits = |column: &&fn(&Student) -> Option<&String>| {
        rows.iter()
            .filter_map(|row| column(&row.student))
            .filter(|cell| ids.contains(&unpadded(cell)))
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

/// Gives back the leading zeros that a spreadsheet took off the roster's ids.
///
/// The hand-ins show how long the ids were. If they all agree, that holds for the other rows too.
fn restore_zeros(rows: &mut [Row], submissions: &[Submission], pairs: &[Option<usize>]) {
    let is_number = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
    let mut widths = HashMap::new();
    for (submission, row) in submissions.iter().zip(pairs) {
        let handed_in = &submission.student.id.0;
        let is_same_number =
            |row: &usize| unpadded(&rows[*row].student.id.0) == unpadded(handed_in);
        if let Some(row) = row.filter(|row| is_number(handed_in) && is_same_number(row)) {
            widths.insert(row, handed_in.len());
        }
    }
    let distinct: HashSet<usize> = widths.values().copied().collect();
    let has_lost_zeros = widths
        .iter()
        .any(|(row, width)| rows[*row].student.id.0.len() < *width);
    let common_width = distinct
        .iter()
        .next()
        .filter(|_| distinct.len() == 1 && has_lost_zeros);
    for (at, row) in rows.iter_mut().enumerate() {
        let student = &mut row.student;
        let short = student.id.0.clone();
        let Some(width) = widths
            .get(&at)
            .or(common_width)
            .filter(|_| is_number(&short))
        else {
            continue;
        };
        let copies = [&mut student.sis_id, &mut student.login]
            .into_iter()
            .flatten();
        for id in copies.filter(|id| **id == short).chain([&mut student.id.0]) {
            *id = format!("{short:0>width$}");
        }
    }
}

/// Makes a note if a hand-in has a student's number in the LMS, but not their name.
fn doubt_name(handed_in: &Student, listed: &Student) -> Option<Note> {
    let has_same_number = (handed_in.canvas_id.is_some()
        && handed_in.canvas_id == listed.canvas_id)
        || (handed_in.moodle_id.is_some() && handed_in.moodle_id == listed.moodle_id);
    let name = listed.name.as_ref().filter(|_| has_same_number)?;
    let outcome = match agreement(handed_in, listed) {
        Agreement::Same => return None,
        Agreement::Different if handed_in.moodle_id.is_some() => {
            "so it is graded in a row of its own"
        }
        _ => "and it counts for that student alone",
    };
    let why = format!(
        "the name {} does not fit its id, which belongs to {name}, {outcome}; {TEAM_CURE}",
        handed_in.id
    );
    Some(Note::review("", why))
}

fn join(class: &mut Class, roster: Roster, schedule: &Schedule) -> Result<(), InputError> {
    class.moodle = roster.moodle;
    let mut rows = roster.rows;
    let mut times = stated_times::submitted(&roster.name, &rows, schedule)?;
    let mut hand_ins = std::mem::take(&mut class.submissions);
    teams::complete_groups(&mut rows, &hand_ins);
    let team_work = teams::take_team_work(&mut hand_ins, &rows);
    rekey(&mut rows, &hand_ins);

    // A row that looks like a footer is a student after all, if work was handed in under its name.
    let handed_in: HashSet<String> = hand_ins.iter().map(|it| folded(&it.student.id.0)).collect();
    for stray in roster.strays {
        if stray
            .student
            .names()
            .any(|name| handed_in.contains(&folded(name)))
        {
            let rescued = std::slice::from_ref(&stray);
            times.extend(stated_times::submitted(&roster.name, rescued, schedule)?);
            rows.push(stray);
        } else {
            let start = shorten(&stray.student.id.0, MAX_QUOTED_CHARS);
            let why = format!(
                "line {}, `{start}`, does not look like a student, and is left out",
                stray.line
            );
            class.notes.push(Note::review(&roster.name, why));
        }
    }

    let pairs = pairing::pair(&hand_ins, &rows, &mut class.notes);
    restore_zeros(&mut rows, &hand_ins, &pairs);
    let enrolled = rows.into_iter().zip(times).map(|(row, time)| {
        let graded_in_moodle = stated_times::graded(&row, schedule, class.moodle.is_none());
        let mut submission = Submission::of(row.student);
        submission.stated_time = time;
        submission.graded_in_moodle = graded_in_moodle;
        submission
    });
    let mut enrolled: Vec<Submission> = enrolled.collect();
    let by_moodle_id: HashMap<String, usize> = enrolled
        .iter()
        .enumerate()
        .filter_map(|(at, listed)| Some((listed.student.moodle_id.clone()?, at)))
        .collect();
    let mut unlisted = Vec::new();
    for (mut hand_in, row) in hand_ins.into_iter().zip(pairs) {
        let same_number = hand_in
            .student
            .moodle_id
            .as_ref()
            .and_then(|id| by_moodle_id.get(id));
        if let Some(listed) = row.or(same_number.copied()).map(|row| &mut enrolled[row]) {
            listed
                .notes
                .extend(doubt_name(&hand_in.student, &listed.student));
        }
        match row {
            Some(row) => enrolled[row].take_over(hand_in),
            None => {
                let why = format!(
                    "{} matches no single row of the roster, and is graded in a row of their own",
                    hand_in.student.id
                );
                class.notes.push(Note::review("", why));
                // Moodle must not give this grade to the participant who has the same number.
                hand_in
                    .student
                    .moodle_id
                    .take_if(|id| by_moodle_id.contains_key(id));
                doubt_a_teams_name(&mut hand_in);
                unlisted.push(hand_in);
            }
        }
    }
    teams::share(&mut enrolled, &team_work);
    enrolled.append(&mut unlisted);
    class.submissions = enrolled;
    Ok(())
}
