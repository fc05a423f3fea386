//! The names that Canvas, Moodle, Blackboard and Brightspace give to what students upload.

use jiff::civil::DateTime;

use crate::worded_dates;

/// With anonymous marking, Canvas writes this in place of the name.
pub const ANONYMOUS: &str = "anon";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lms {
    Moodle,
    Blackboard,
    Brightspace,
    Canvas,
}

/// What a name in a download tells.
#[derive(Default)]
pub struct Upload<'a> {
    /// This tells students apart. It is the LMS's number, or for Blackboard the assignment's title
    /// and the username.
    pub key: &'a str,
    pub student: &'a str,
    /// The student's own name for it. It is empty for a folder and for Blackboard's receipt.
    pub file: &'a str,
    /// Canvas numbers uploads in their order.
    pub number: u64,
    pub time: Option<DateTime>,
    pub is_late: bool,
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Lms {
    /// Finds the pattern that most `names` follow. Each name comes with whether it is a folder's.
    /// Canvas's pattern is the loosest, so it loses a tie.
    pub fn of(names: &[(&str, bool)]) -> Option<Self> {
        let count = |lms: Self| {
            names
                .iter()
                .filter(|(name, is_folder)| lms.parse(name, *is_folder).is_some())
                .count()
        };
        let counts = [
            Self::Canvas,
            Self::Blackboard,
            Self::Brightspace,
            Self::Moodle,
        ]
        .map(|lms| (lms, count(lms)));
        counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .max_by_key(|(_, count)| *count)
            .map(|(lms, _)| lms)
    }

    pub fn parse(self, name: &str, is_folder: bool) -> Option<Upload<'_>> {
        // Only a path that was refused keeps a slash.
        if name.contains('/') {
            return None;
        }
        match self {
            Self::Moodle => moodle(name),
            Self::Blackboard => blackboard(name),
            Self::Brightspace => brightspace(name, is_folder),
            Self::Canvas => canvas(name).filter(|_| !is_folder),
        }
    }
}

/// Reads `<name>_<number>_assignsubmission_<type>`, with `_<file>` if folders are turned off.
///
/// The name and the number are a participant's or a team's. The default group has no number.
fn moodle(name: &str) -> Option<Upload<'_>> {
    let (head, rest) = name.split_once("_assignsubmission_")?;
    let (student, key) = head
        .rsplit_once('_')
        .filter(|(_, number)| is_number(number))
        .unwrap_or((head, head));
    Some(Upload {
        key,
        student,
        file: rest.split_once('_').map_or("", |(_, file)| file),
        ..Upload::default()
    })
}

/// Reads `<user>-<assignment> - <name> - <time>`, which a file's name follows with ` - <file>`.
fn brightspace(name: &str, is_folder: bool) -> Option<Upload<'_>> {
    const JOINT: &str = " - ";
    let (numbers, rest) = name.split_once(JOINT)?;
    let (key, _) = numbers
        .split_once('-')
        .filter(|(user, assignment)| is_number(user) && is_number(assignment))?;
    // The name may hold the joint too, so the time is the first part that has a year in it.
    let has_year = |part: &str| {
        part.split(|letter: char| !letter.is_ascii_digit())
            .any(|digits| digits.len() == 4 && digits.starts_with("20"))
    };
    rest.match_indices(JOINT).find_map(|(at, _)| {
        let after = &rest[at + JOINT.len()..];
        let (written, file) = match after.split_once(JOINT) {
            None if is_folder => (after, ""),
            Some(parts) if !is_folder => parts,
            _ => return None,
        };
        has_year(written).then(|| Upload {
            key,
            student: &rest[..at],
            file,
            time: worded_dates::read_without_colon(written),
            ..Upload::default()
        })
    })
}

/// Reads `<assignment>_<username>_attempt_<time>`, and then `_<file>` or `.txt`.
///
/// The word "attempt" may be translated.
fn blackboard(name: &str) -> Option<Upload<'_>> {
    const TIME: &str = "2027-01-17-23-59-00";
    name.match_indices('_').find_map(|(at, _)| {
        let (written, rest) = name[at + 1..].split_at_checked(TIME.len())?;
        let time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", written).ok()?;
        let (key, _) = name[..at].rsplit_once('_')?;
        let file = rest.strip_prefix('_').or((rest == ".txt").then_some(""))?;
        Some(Upload {
            key,
            student: key.rsplit_once('_')?.1,
            file,
            time: Some(time),
            ..Upload::default()
        })
    })
}

/// Reads `<name>[_LATE]_<user>_<attachment>_<file>`, or `[LATE_]anon_<id>_<attachment>_<file>`.
fn canvas(name: &str) -> Option<Upload<'_>> {
    let mut readings = Vec::new();
    for mark in ["_LATE_", "_late_"] {
        if let Some((student, rest)) = name.split_once(mark) {
            readings.extend(canvas_after_name(student, rest, true));
        }
    }
    if let Some(unmarked) = name.strip_prefix("LATE_")
        && let Some((student, rest)) = unmarked.split_once('_')
    {
        readings.extend(canvas_after_name(student, rest, true));
    }
    for (at, _) in name.match_indices('_') {
        readings.extend(canvas_after_name(&name[..at], &name[at + 1..], false));
    }
    // The earliest reading wins, as the student chose only what comes last.
    readings
        .into_iter()
        .min_by_key(|upload| upload.student.len())
}

/// Reads `<user>_<attachment>_<file>`. What was typed into Canvas has no attachment's number.
fn canvas_after_name<'a>(student: &'a str, rest: &'a str, is_late: bool) -> Option<Upload<'a>> {
    let (key, rest) = rest.split_once('_')?;
    if student != ANONYMOUS && !is_number(key) {
        return None;
    }
    let (number, file) = match rest.split_once('_') {
        Some((number, file)) if is_number(number) && !file.is_empty() => {
            (number.parse().ok()?, file)
        }
        _ if ["text.html", "link.html"].contains(&rest) => (0, rest),
        _ => return None,
    };
    Some(Upload {
        key,
        student,
        file,
        number,
        time: None,
        is_late,
    })
}

/// Reads the first line of Blackboard's receipt, which is `Name: Full Name (username)`.
pub fn receipt(text: &str) -> Option<(&str, &str)> {
    let (_, value) = text.lines().next()?.split_once([':', '：'])?;
    value
        .trim()
        .strip_suffix(')')?
        .rsplit_once('(')
        .map(|(name, username)| (name.trim(), username))
}

/// How many bytes at the start of all Blackboard's `keys` are the assignment's title.
pub fn title_length(keys: &[&str]) -> usize {
    let first = keys.first().copied().unwrap_or("");
    first
        .match_indices('_')
        .map(|(at, _)| &first[..=at])
        .filter(|title| keys.iter().all(|key| key.starts_with(title)))
        .map(str::len)
        .max()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn canvas_has_anonymous_and_typed_in_entries() {
        let read = |name| canvas(name).map(|it| (it.student, it.key, it.file, it.is_late));
        assert_eq!(
            read("LATE_anon_x7Qa2_90_a.rs"),
            Some(("anon", "x7Qa2", "a.rs", true))
        );
        assert_eq!(
            read("onestudent_late_412_text.html"),
            Some(("onestudent", "412", "text.html", true))
        );
        assert_eq!(
            read("onestudent_412_90_x_LATE_1_2_a.rs"),
            Some(("onestudent", "412", "x_LATE_1_2_a.rs", false))
        );
        assert_eq!(read("student_1.rs"), None);
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn no_file_name_changes_whose_file_it_is(
            file in concat!(
                "(_|1|7_|é|LATE_|anon_| - Jan 1, 2027 100 PM - |_attempt_2027-01-01-00-00-00",
                "|_assignsubmission_file_){1,6}\\.rs",
            ),
        ) {
            for (lms, start, key) in [
                (Lms::Canvas, "one_stüdent_412_9051_", "412"),
                (Lms::Canvas, "onestudent_LATE_412_9051_", "412"),
                (Lms::Moodle, "Student One_31_assignsubmission_file_", "31"),
                (Lms::Blackboard, "Week_1_s_1_attempt_2027-01-17-23-59-00_", "Week_1_s_1"),
                (Lms::Brightspace, "41-77 - One - Student - Jan 17, 2027 926 PM - ", "41"),
            ] {
                let name = format!("{start}{file}");
                let upload = lms.parse(&name, false).unwrap();
                prop_assert_eq!((upload.key, upload.file), (key, file.as_str()));
            }
        }
    }
}
