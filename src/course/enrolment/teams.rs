//! Gives what a team handed in to each of its members.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::identity::words;
use super::pairing::{endings, repository, short_handles};
use crate::grading::{Note, folded};
use crate::intake::Submission;
use crate::roster::Row;

/// A larger group whose members hand in one by one is a tutorial group, and not a team.
const MAX_TEAM: usize = 8;

/// A group's name, folded.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TeamId(String);

/// What was handed in under each team's name.
pub type TeamWork = BTreeMap<TeamId, Vec<Submission>>;

/// LMSs drop the spaces and the punctuation from a team's name.
fn key(name: &str) -> String {
    words(name).concat()
}

/// Fills in the groups that the roster gives in a less direct way than by a column of its own.
pub fn complete_groups(rows: &mut [Row], submissions: &[Submission]) {
    if rows.iter().any(|row| row.student.group.is_some()) {
        return;
    }
    // In a translated worksheet, the groups are in the column that the hand-ins are named after.
    let handed_in: HashSet<String> = submissions.iter().map(|it| key(&it.student.id.0)).collect();
    let hits = |column: &usize| {
        let cells = rows.iter().map(|row| key(&row.possible_groups[*column]));
        cells.filter(|cell| handed_in.contains(cell)).count()
    };
    let columns = 0..rows.first().map_or(0, |row| row.possible_groups.len());
    if let Some(column) = columns.filter(|column| hits(column) > 0).max_by_key(hits) {
        for row in rows.iter_mut() {
            let cell = &row.possible_groups[column];
            row.student.group = Some(cell.clone()).filter(|cell| !key(cell).is_empty());
        }
    }
    // Students who share a repository are a team.
    let mut owners = HashMap::<Vec<String>, usize>::new();
    for row in rows.iter() {
        *owners.entry(repository(row)).or_default() += 1;
    }
    for row in rows.iter_mut().filter(|row| owners[&repository(row)] > 1) {
        row.student.group = row.student.group.take().or(row.repository.clone());
    }
}

/// The names under which students and teams may hand in.
struct Names {
    students: HashSet<String>,
    /// The value is `None` where two teams have names that differ only in their punctuation.
    teams: HashMap<String, Option<TeamId>>,
    exact_teams: HashSet<TeamId>,
}

impl Names {
    fn of(rows: &[Row]) -> Self {
        let mut names = Self {
            students: HashSet::new(),
            teams: HashMap::new(),
            exact_teams: HashSet::new(),
        };
        for row in rows {
            names.students.extend(row.student.names().map(folded));
            names.students.extend(short_handles(&row.student));
            let Some(group) = &row.student.group else {
                continue;
            };
            let team = TeamId(folded(group));
            let own = key(group);
            let spellings = [format!("team{own}"), format!("group{own}"), own];
            for spelling in spellings
                .into_iter()
                .chain(repository(row).iter().map(|it| key(it)))
            {
                let known = names.teams.entry(spelling).or_insert(Some(team.clone()));
                if known.as_ref() != Some(&team) {
                    *known = None;
                }
            }
            names.exact_teams.insert(team);
        }
        names
    }

    /// The team that a hand-in is named after. A student of the same name comes first.
    fn team_named(&self, name: &str) -> Option<TeamId> {
        // Brightspace writes the team and then the member who handed in.
        let before_member = name.split_once(" - ").map(|(team, _)| folded(team));
        // The number that ends `student-1` is not the name of team 1.
        let endings = endings(name)
            .into_iter()
            .filter(|it| it.contains(char::is_alphabetic));
        for reading in [folded(name)]
            .into_iter()
            .chain(before_member)
            .chain(endings)
        {
            if self.students.contains(&reading) {
                return None;
            }
            let exact = self.exact_teams.get(&TeamId(reading.clone()));
            if let Some(team) = exact.or_else(|| self.teams.get(&key(&reading))?.as_ref()) {
                return Some(team.clone());
            }
        }
        None
    }
}

/// Takes out of `submissions` those that are named after a team on the roster.
pub fn take_team_work(submissions: &mut Vec<Submission>, rows: &[Row]) -> TeamWork {
    let names = Names::of(rows);
    let mut work = TeamWork::new();
    for submission in std::mem::take(submissions) {
        match names.team_named(&submission.student.id.0) {
            Some(team) => work.entry(team).or_default().push(submission),
            None => submissions.push(submission),
        }
    }
    work
}

/// Gives each team's work to its members. `submissions` has everyone on the roster by now.
pub fn share(submissions: &mut [Submission], work: &TeamWork) {
    let mut teams = BTreeMap::<TeamId, Vec<&mut Submission>>::new();
    for submission in submissions.iter_mut().filter(|it| !it.is_team_work) {
        if let Some(group) = &submission.student.group {
            teams
                .entry(TeamId(folded(group)))
                .or_default()
                .push(submission);
        }
    }
    // A roster may list groups although this assignment is done alone. Most groups then have more
    // than one hand-in, and a student who handed in nothing must not get a classmate's grade.
    let handed_in =
        |members: &[&mut Submission]| members.iter().filter(|it| !it.is_empty()).count();
    let sizable = || teams.values().filter(|members| members.len() > 1);
    let with_one = sizable().filter(|members| handed_in(members) == 1).count();
    let with_several = sizable().filter(|members| handed_in(members) > 1).count();
    let is_done_in_teams = work.len() + with_one > with_several;
    for (team, members) in &mut teams {
        let count = handed_in(members);
        // Moodle names a team's work after the team, so work in a student's name is their own.
        let is_moodle = members.iter().any(|it| it.student.moodle_id.is_some());
        let is_small = members.len() <= MAX_TEAM;
        match work.get(team) {
            Some(hand_ins) => share_team_work(members, hand_ins),
            None if count == 1 && is_done_in_teams && is_small && !is_moodle => {
                share_members_work(members);
            }
            None if count > 0 && is_small => note_absent_members(members),
            None if is_small => {}
            None => make_section(members),
        }
    }
}

/// Keeps the name of a group that is too large to be a team as its members' section.
fn make_section(members: &mut [&mut Submission]) {
    for member in members {
        let group = member.student.group.take();
        member.student.section = member.student.section.take().or(group);
    }
}

fn share_team_work(members: &mut [&mut Submission], hand_ins: &[Submission]) {
    let canvas_ids: Vec<&String> = members
        .iter()
        .filter_map(|member| member.student.canvas_id.as_ref())
        .collect();
    let mut notes = Vec::new();
    for hand_in in hand_ins {
        let name = &hand_in.student.id;
        notes.extend_from_slice(&hand_in.notes);
        notes.push(Note::routine(
            "",
            format!("the team's work, {name}, counts for each member"),
        ));
        // Canvas adds the number of one member to the team's name.
        if let Some(id) = &hand_in.student.canvas_id
            && !canvas_ids.is_empty()
            && !canvas_ids.contains(&id)
        {
            let why = format!(
                "{name} was handed in by the Canvas user {id}, who is not in that group on the \
                 roster; check the groups"
            );
            notes.push(Note::review("", why));
        }
    }
    if hand_ins.len() > 1 {
        let why = format!(
            "{} hand-ins have the name of this team, and all are used; \
             if two teams have one name, rename one in the roster and in the download",
            hand_ins.len()
        );
        notes.push(Note::review("", why));
    }
    let team_time = members.iter().filter_map(|it| it.stated_time).max();
    for member in members {
        for hand_in in hand_ins {
            member.share(hand_in);
        }
        member.stated_time = member.stated_time.or(team_time);
        member.notes.extend_from_slice(&notes);
    }
}

/// Shares the work of the only member who handed in.
fn share_members_work(members: &mut [&mut Submission]) {
    let Some(position) = members.iter().position(|it| !it.is_empty()) else {
        return;
    };
    members[position].is_team_work = members.len() > 1;
    let hand_in = members[position].clone();
    for member in members.iter_mut().filter(|it| it.is_empty()) {
        member.share(&hand_in);
        member.stated_time = hand_in.stated_time.or(member.stated_time);
        let why = format!(
            "the work that {} handed in counts for the whole team",
            hand_in.student.id
        );
        member.notes.push(Note::review("", why));
    }
}

fn note_absent_members(members: &mut [&mut Submission]) {
    for member in members.iter_mut().filter(|it| it.is_empty()) {
        let why = "nothing was handed in, though others in the group handed in under their own \
                   names; if that was team work, name it after the group";
        member.notes.push(Note::review("", why));
    }
}
