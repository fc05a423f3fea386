//! Gives each extension to the students that it names.

use std::collections::HashMap;

use crate::course::intake::Class;
use crate::grading::{Directory, Fit, Note, Schedule, folded};

/// Finding the nearest names reads the whole class, so it is done only for the first few mistakes.
const MAX_SUGGESTED: usize = 50;

pub fn grant(class: &mut Class, schedule: &Schedule) {
    let directory = Directory::of(class.submissions.iter().map(|it| &it.student));
    let mut granted = vec![None; class.submissions.len()];
    let mut mistakes = 0;
    for extension in &schedule.extensions {
        let name = &extension.student;
        let Some((fit, students)) = directory.find(name) else {
            let mut why = format!("the extension for `{name}` fits no student");
            mistakes += 1;
            if mistakes <= MAX_SUGGESTED {
                why = format!("{why}; {}", directory.suggest(name));
            }
            class.notes.push(Note::review("", why));
            continue;
        };
        if students.len() > 1 && fit != Fit::Group {
            let why = format!(
                "the extension for `{name}` fits {} students, who all get it; \
                 use an id from grades.csv",
                students.len()
            );
            class.notes.push(Note::review("", why));
        }
        for &student in students {
            granted[student] = granted[student].max(extension.due);
        }
    }
    // A team hands in once, so it has the longest extension of any member.
    let mut by_team = HashMap::new();
    let teams: Vec<Option<String>> = class
        .submissions
        .iter()
        .map(|it| {
            it.student
                .group
                .as_deref()
                .filter(|_| it.is_team_work)
                .map(folded)
        })
        .collect();
    for (team, extension) in teams.iter().zip(&granted) {
        if let Some(team) = team {
            let longest = by_team.entry(team).or_insert(*extension);
            *longest = (*longest).max(*extension);
        }
    }
    for ((submission, team), own) in class.submissions.iter_mut().zip(&teams).zip(granted) {
        submission.extension = team.as_ref().map_or(own, |team| by_team[team]);
    }
}
