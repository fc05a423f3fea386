//! What the name of a file or folder tells: its problem, and which version of it this is.

use super::sole_match::agreed;
use crate::grading::{Assignment, TaskId, folded};

/// Words that come before the number of a version.
const VERSION_WORDS: [&str; 7] = [
    "resubmission",
    "submission",
    "version",
    "attempt",
    "try",
    "rev",
    "v",
];

/// These bound the work on a name that is nothing but marks and separators.
const MAX_MARKS: usize = 5;
const MAX_WORDS: usize = 16;

/// Takes off an ending such as `.rs`, `.rs.txt` or `.tar.gz`.
pub fn stem(name: &str) -> &str {
    let is_ending = |text: &str| {
        (1..=4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let Some((rest, _)) = name
        .rsplit_once('.')
        .filter(|(_, ending)| is_ending(ending) && ending.parse::<u32>().is_err())
    else {
        return name;
    };
    let doubled = rest
        .rsplit_once('.')
        .filter(|(_, inner)| ["rs", "tar"].contains(&inner.to_lowercase().as_str()));
    doubled.map_or(rest, |(rest, _)| rest)
}

/// Drops a name's letter case and separators. A separator between digits stays, so that `p1-1` is
/// not `p11`.
pub fn key(name: &str) -> String {
    let mut key = String::new();
    for word in folded(name).split(|letter: char| !letter.is_alphanumeric()) {
        if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            key.push('-');
        }
        key += word;
    }
    key
}

/// Splits the number of a resubmission off a stem such as `a-1`, `a (2)` or `a_v3`.
pub fn version(stem: &str) -> Option<(&str, u32)> {
    let unclosed = stem.strip_suffix(')').unwrap_or(stem);
    let rest = unclosed.trim_end_matches(|letter: char| letter.is_ascii_digit());
    // A longer number is a year or an id.
    let number = unclosed[rest.len()..]
        .parse()
        .ok()
        .filter(|number| *number < 1000)?;
    let is_separator = |letter: char| " -_.(".contains(letter);
    let without_word = VERSION_WORDS.iter().find_map(|word| {
        let trimmed = rest.trim_end_matches(is_separator);
        let (before, last) = trimmed.split_at_checked(trimmed.len().checked_sub(word.len())?)?;
        (last.eq_ignore_ascii_case(word) && !before.ends_with(char::is_alphanumeric))
            .then_some(before)
    });
    let base = without_word.or(rest.ends_with(is_separator).then_some(rest))?;
    Some((base.trim_end_matches(is_separator), number))
}

/// Returns a name's key without any marks of resubmission, and those marks' numbers.
pub fn versions(name: &str) -> (String, Vec<u32>) {
    let mut base = stem(name);
    let mut numbers = Vec::new();
    while numbers.len() < MAX_MARKS
        && let Some((shorter, number)) = version(base)
    {
        base = shorter;
        numbers.insert(0, number);
    }
    (key(base), numbers)
}

/// Whether a folder's name is one that students give to their own folders, as `tests`, `v2` or
/// `part-1`.
pub fn is_part_of_a_solution(name: &str) -> bool {
    const WORDS: [&str; 13] = [
        "tests", "target", "docs", "examples", "old", "new", "backup", "part", "problem", "task",
        "exercise", "ex", "q",
    ];
    let word = key(stem(name))
        .trim_end_matches(char::is_numeric)
        .to_owned();
    WORDS.contains(&word.as_str())
        || (VERSION_WORDS.contains(&word.as_str()) && word != "submission")
}

/// The ids and aliases of an assignment's problems.
pub struct ProblemNames(Vec<(String, TaskId)>);

impl ProblemNames {
    pub fn of(assignment: &Assignment) -> Self {
        let mut ids = Vec::new();
        let mut aliases = Vec::new();
        for (at, task) in assignment.tasks.iter().enumerate() {
            ids.push((key(task.problem.id()), TaskId(at)));
            for alias in &task.problem.about.aliases {
                aliases.push((key(alias), TaskId(at)));
            }
        }
        aliases.retain(|(alias, _)| ids.iter().all(|(id, _)| id != alias));
        Self([ids, aliases].concat())
    }

    /// A name that two problems share names neither.
    pub fn exactly(&self, text: &str) -> Option<TaskId> {
        let wanted = key(text);
        if wanted.is_empty() {
            return None;
        }
        let fitting = self.0.iter().filter(|(name, _)| *name == wanted);
        agreed(fitting.map(|(_, task)| *task))
    }

    /// The problem that a file or folder is named after, with or without marks of resubmission.
    pub fn problem_named(&self, name: &str) -> Option<TaskId> {
        let shorter =
            std::iter::successors(Some(stem(name)), |base| version(base).map(|(base, _)| base));
        [name]
            .into_iter()
            .chain(shorter.take(MAX_MARKS))
            .find_map(|base| self.exactly(base))
    }

    /// Finds the problem whose name starts or ends a longer name, as in `week1_sum`. Also returns
    /// the rest of that name.
    pub fn problem_within<'a>(&self, stem: &'a str) -> Option<(TaskId, &'a str)> {
        let cuts = stem
            .match_indices([' ', '-', '_', '.'])
            .take(MAX_WORDS)
            .map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        let readings = cuts.flat_map(|(head, tail)| {
            [(self.problem_named(tail), head), (self.exactly(head), tail)]
        });
        readings
            .filter_map(|(task, rest)| Some((task?, rest)))
            .min_by_key(|(_, rest)| rest.len())
    }

    /// Finds the student in the stem of a file such as `student-1_sum`.
    pub fn without_problem<'a>(&self, stem: &'a str) -> Option<&'a str> {
        let rest = self
            .problem_within(stem)
            .map_or(stem, |(_, rest)| rest.trim_matches([' ', '-', '_']));
        Some(rest).filter(|rest| !rest.is_empty() && self.problem_named(stem).is_none())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_problem_is_known_by_any_spelling_and_an_exact_name_is_not_a_resubmission() {
        let known = ["two-sum", "two-sum-2", "p1", "p11"];
        let names = ProblemNames(
            known
                .iter()
                .enumerate()
                .map(|(at, name)| (key(name), TaskId(at)))
                .collect(),
        );
        for (file, problem) in [
            ("TwoSum.RS", Some("two-sum")),
            ("two_sum (3).rs.txt", Some("two-sum")),
            ("two sum_v2-1.rs", Some("two-sum")),
            ("two_sum-2.rs", Some("two-sum-2")),
            ("two_sum_2-1.rs", Some("two-sum-2")),
            ("p1-1.rs", Some("p1")),
            ("two_sums.rs", None),
        ] {
            assert_eq!(
                names.problem_named(file).map(|task| known[task.0]),
                problem,
                "{file}"
            );
        }
        assert_eq!(
            names.without_problem("student-1_two_sum-1"),
            Some("student-1")
        );
    }

    #[test]
    fn versions_rise_by_number() {
        let numbers = ["a.rs", "a-2.rs", "a (2)-1.rs", "A_v10.rs"].map(versions);
        assert!(
            numbers.iter().all(|(base, _)| base == "a") && numbers.is_sorted(),
            "{numbers:?}"
        );
        assert_eq!(
            (versions("attempt2"), versions("q1.rs")),
            ((String::new(), vec![2]), ("q1".to_owned(), vec![]))
        );
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn no_spelling_or_mark_of_resubmission_hides_the_problem(
            name in concat!(
                "(?i-u:two[-_ .]?sum(-[1-9]| \\([1-9][0-9]?\\)|_v[1-9]| attempt [1-9]){0,3}",
                "\\.rs(\\.txt)?)",
            ),
        ) {
            let names = ProblemNames(vec![(key("sum"), TaskId(0)), (key("two-sum"), TaskId(1))]);
            prop_assert_eq!(names.problem_named(&name), Some(TaskId(1)));
        }

        #[test]
        fn any_name_is_only_ever_shortened(
            name in "([-_ .()0-9vİß学\u{308}]|try|sum|\\.rs|\\PC){0,12}",
        ) {
            let names = ProblemNames(vec![(key("sum"), TaskId(0))]);
            prop_assert!(name.starts_with(stem(&name)) && versions(&name).1.len() <= MAX_MARKS);
            let base = version(&name).map(|(base, _)| base);
            prop_assert!(base.is_none_or(|base| name.starts_with(base) && base != name));
            prop_assert!(names.without_problem(&name).is_none_or(|rest| name.contains(rest)));
        }
    }
}
