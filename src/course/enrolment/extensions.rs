//! Gives each extension to the students that it names.

use std::collections::HashMap;

use crate::grading::{Directory, Fit, Note, Schedule, folded};
use crate::intake::{Class, Submission};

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
                let students = class.submissions.iter().map(|it| &it.student);
                why = format!("{why}; {}", Directory::suggest(students, name));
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
    for (submission, extension) in class.submissions.iter_mut().zip(granted) {
        submission.extension = extension;
    }
    share_within_teams(&mut class.submissions);
}

/// A team hands in once, so it has the longest extension of any member.
fn share_within_teams(submissions: &mut [Submission]) {
    let mut teams = HashMap::<String, Vec<&mut Submission>>::new();
    for submission in submissions.iter_mut().filter(|it| it.is_team_work) {
        if let Some(group) = &submission.student.group {
            teams.entry(folded(group)).or_default().push(submission);
        }
    }
    for members in teams.into_values() {
        let longest = members.iter().filter_map(|member| member.extension).max();
        for member in members {
            member.extension = longest;
        }
    }
}
