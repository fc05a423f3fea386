//! One file of an imported problem's tests, and which of its tests are hidden.

use std::collections::BTreeSet;
use std::path::Path;

use glob::Pattern;
use rjudge_problem::submission::Source;

use super::tree::{name_of, stem_of};

/// The patterns of `--hide`.
#[derive(Clone, Copy)]
pub struct Hiding<'a>(pub &'a [Pattern]);

impl Hiding<'_> {
    /// Whether a pattern matches the file's path, its name with or without the ending, or a folder.
    pub fn hides_file(self, place: &str) -> bool {
        let path = Path::new(place);
        let folders = path.ancestors().skip(1).map(|it| it.display().to_string());
        let names = [place.to_owned(), name_of(path), stem_of(path)];
        let mut names = names.into_iter().chain(folders.filter(|it| !it.is_empty()));
        names.any(|name| self.0.iter().any(|pattern| pattern.matches(&name)))
    }

    /// Whether a pattern matches the test's file, one of its modules, its name, or the end of its
    /// path.
    pub fn hides_test(self, place: &str, path: &str) -> bool {
        let whole = format!("{}::{path}", stem_of(place));
        let ends = whole.match_indices("::").map(|(at, _)| &whole[at + 2..]);
        let mut names = ends.chain(path.split("::")).chain([whole.as_str()]);
        self.hides_file(place) || names.any(|name| self.0.iter().any(|it| it.matches(name)))
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum TestKind {
    /// A file of Cargo's `tests` folder.
    Beside,
    /// A child of the module at this path.
    Inside(Vec<String>),
    Doctests,
    /// The student's own tests: those at these paths, or all if there are none.
    Own(Vec<String>),
    Runs,
}

#[derive(Clone)]
pub struct TestFile {
    pub kind: TestKind,
    /// The place in the package of the file that it came from.
    pub origin: String,
    /// What stood before the path of each test there.
    pub prefix: String,
    /// Its code, which is named by its path in the problem.
    pub source: Option<Source>,
    /// Whether the course gives it to no student, so that it is hidden without being asked.
    pub is_secret: bool,
    /// Whether the solution has another version of it.
    pub differs: bool,
    /// The tests that the problem keeps, once they have been tried on the solution.
    pub tests: Vec<String>,
    pub dropped: BTreeSet<String>,
    /// Whether it also has items that no test uses, which the judge counts as one more test.
    pub has_checks: bool,
}

impl TestFile {
    pub fn new(kind: TestKind, origin: &str, source: Option<Source>) -> Self {
        Self {
            kind,
            origin: origin.to_owned(),
            prefix: String::new(),
            source,
            is_secret: false,
            differs: false,
            tests: Vec::new(),
            dropped: BTreeSet::new(),
            has_checks: false,
        }
    }

    /// Whether an entry can choose among its tests, and the starter can do without them.
    pub fn is_divisible(&self) -> bool {
        matches!(self.kind, TestKind::Beside | TestKind::Inside(_))
    }

    /// Whether a pattern asks to hide `test`.
    pub fn is_asked_for(&self, test: &str, hiding: Hiding) -> bool {
        hiding.hides_test(&self.origin, &format!("{}{test}", self.prefix))
    }

    pub fn hides(&self, test: &str, hiding: Hiding) -> bool {
        self.is_secret || self.is_divisible() && self.is_asked_for(test, hiding)
    }

    /// The warning that names `tests` as left out.
    pub fn failure_note(&self, tests: &[String]) -> String {
        format!(
            "these tests of {} are left out, as the solution does not pass them: {}",
            self.origin,
            tests.join(", ")
        )
    }

    /// Its public tests, and its hidden ones.
    pub fn divided(&self, hiding: Hiding) -> (Vec<&str>, Vec<&str>) {
        let tests = self.tests.iter().map(String::as_str);
        tests.partition(|test| !self.hides(test, hiding))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_a_file_a_module_or_a_test() {
        let hides = |pattern: &str| {
            Hiding(&[Pattern::new(pattern).unwrap()]).hides_test("tests/more.rs", "edge::pop_twice")
        };
        for pattern in ["tests/more.rs", "more.rs", "more", "tests", "edge", "pop_*"] {
            assert!(hides(pattern), "{pattern}");
        }
        assert!(hides("edge::pop_*") && hides("more::edge::*"));
        assert!(!hides("pop") && !hides("tests/other.rs") && !hides("other::*"));
    }
}
