//! Compares the name on a hand-in with the name on the roster.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::grading::{Student, folded};

/// Words with which the name of a team usually starts.
const TEAM_WORDS: [&str; 7] = [
    "team", "group", "gruppe", "gruppo", "grupo", "groep", "equipe",
];
/// With blind marking, Moodle writes this in place of the name.
const BLIND_NAME: &str = "participant";

/// How well two names agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Same,
    /// They have a word in common, as after a change of name.
    Partial,
    Different,
}

/// Splits a name into words, without letter case or accents.
pub fn words(name: &str) -> Vec<String> {
    let plain: String = folded(name)
        .nfd()
        .filter(|letter| !is_combining_mark(*letter))
        .collect();
    plain
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn name_words(student: &Student) -> Vec<String> {
    words(student.name.as_ref().unwrap_or(&student.id.0))
}

/// Spells a name with each of its words first, as the family name may come at either end.
pub fn name_orders(student: &Student) -> Vec<String> {
    let words = name_words(student);
    (0..words.len())
        .map(|at| [&words[at..], &words[..at]].concat().concat())
        .collect()
}

/// A row without a name agrees with any hand-in.
pub fn agreement(handed_in: &Student, listed: &Student) -> Agreement {
    let Some(listed_name) = &listed.name else {
        return Agreement::Same;
    };
    let ours = name_words(handed_in);
    let theirs = words(listed_name);
    // Canvas runs the words of a name together, and one system may have a middle name too.
    let is_within = |parts: &[String], whole: &[String]| {
        parts.iter().all(|part| whole.contains(part))
            || (parts.len() > 1 && whole.len() == 1 && parts.iter().all(|it| whole[0].contains(it)))
    };
    let is_same = name_orders(listed).contains(&ours.concat())
        || is_within(&ours, &theirs)
        || is_within(&theirs, &ours)
        || ours == [BLIND_NAME];
    if is_same {
        Agreement::Same
    } else if ours.iter().any(|word| theirs.contains(word)) && !looks_like_a_team(handed_in) {
        Agreement::Partial
    } else {
        Agreement::Different
    }
}

pub fn looks_like_a_team(handed_in: &Student) -> bool {
    let words = name_words(handed_in);
    TEAM_WORDS.iter().any(|team| match &words[..] {
        [only] => only.starts_with(team),
        several => several.iter().any(|word| word == team),
    })
}
