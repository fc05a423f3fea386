//! Makes one list of students from the hand-ins and the roster.

use std::collections::{HashMap, HashSet};

use rjudge_base::shorten;
use rjudge_problem::folder::natural_key;

use super::identity::{Agreement, agreement, looks_like_a_team};
use super::{extensions, ids, pairing, stated_times, teams};
use crate::error::InputError;
use crate::grading::{Note, Schedule, Student, folded, tell_apart};
use crate::intake::{Class, Submission};
use crate::roster::Roster;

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
    let submissions = &mut class.submissions;
    tell_apart(submissions.iter_mut().map(|it| &mut it.student));
    submissions.sort_by_cached_key(|it| natural_key(&folded(&it.student.id.0)));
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
    ids::rekey(&mut rows, &hand_ins);

    // A row that looks like a footer is a student after all, if work was handed in under its name.
    let handed_in: HashSet<String> = hand_ins.iter().map(|it| folded(&it.student.id.0)).collect();
    let has_handed_in = |name: &str| handed_in.contains(&folded(name));
    for stray in roster.strays {
        if stray.student.names().any(has_handed_in) {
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
    ids::restore_zeros(&mut rows, &hand_ins, &pairs);
    let mut enrolled = Vec::new();
    for (row, time) in rows.into_iter().zip(times) {
        let graded_in_moodle = stated_times::graded(&row, schedule, class.moodle.is_none());
        let mut submission = Submission::of(row.student);
        submission.stated_time = time;
        submission.graded_in_moodle = graded_in_moodle;
        enrolled.push(submission);
    }
    let unlisted = hand_over(hand_ins, &pairs, &mut enrolled, &mut class.notes);
    teams::share(&mut enrolled, &team_work);
    enrolled.extend(unlisted);
    class.submissions = enrolled;
    Ok(())
}

/// Gives each hand-in to the student that `pairs` names for it. Returns those that are left over.
fn hand_over(
    hand_ins: Vec<Submission>,
    pairs: &[Option<usize>],
    enrolled: &mut [Submission],
    notes: &mut Vec<Note>,
) -> Vec<Submission> {
    let by_moodle_id: HashMap<String, usize> = enrolled
        .iter()
        .enumerate()
        .filter_map(|(at, listed)| Some((listed.student.moodle_id.clone()?, at)))
        .collect();
    let mut unlisted = Vec::new();
    for (mut hand_in, &row) in hand_ins.into_iter().zip(pairs) {
        let moodle_id = hand_in.student.moodle_id.as_ref();
        let same_number = moodle_id.and_then(|id| by_moodle_id.get(id)).copied();
        if let Some(row) = row.or(same_number) {
            let doubt = doubt_name(&hand_in.student, &enrolled[row].student);
            enrolled[row].notes.extend(doubt);
        }
        if let Some(row) = row {
            enrolled[row].take_over(hand_in);
            continue;
        }
        let why = format!(
            "{} matches no single row of the roster, and is graded in a row of their own",
            hand_in.student.id
        );
        notes.push(Note::review("", why));
        // Moodle must not give this grade to the participant who has the same number.
        if same_number.is_some() {
            hand_in.student.moodle_id = None;
        }
        doubt_a_teams_name(&mut hand_in);
        unlisted.push(hand_in);
    }
    unlisted
}
