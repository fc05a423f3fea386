//! Decides which code and which tests make up the problem.

use std::collections::BTreeSet;

use rjudge_base::Mistake;
use rjudge_problem::submission::{Outline, Source, pieces, tokens};

use super::choices::{Choices, Doctests};
use super::leaving_out::{self, Choosing};
use super::manifest::strings;
use super::original::{Convention, Notes, Original, Package};
use super::programs::{self, Programs};
use super::requirements::Vocabulary;
use super::split_tests::{self, SplitCrate};
use super::test_file::{Hiding, TestFile, TestKind};
use super::unit_tests::{place_of, plain_code};

const PROGRAM: &str = "src/main.rs";
const LIBRARY: &str = "src/lib.rs";
/// The copy of the starter that doctests are read from.
const DOCUMENTED_FILE: &str = "doctests/src/lib.rs";
/// It makes a test of a file that has a `main`.
const TEST_OF_MAIN: &str =
    "\n#[test]\nfn runs() -> impl std::process::Termination {\n    main()\n}\n";

pub struct Layout {
    pub starter: Source,
    pub reference: Source,
    pub files: Vec<TestFile>,
    pub tests_to_write: Vec<String>,
    /// The programs that tests may start.
    pub programs: Programs,
    pub notes: Notes,
}

impl Layout {
    /// The words of the starter, the reference and every test.
    pub fn vocabulary(&self) -> Vocabulary {
        let tests = self.files.iter().flat_map(|file| &file.source);
        Vocabulary::of(tests.chain([&self.starter, &self.reference]))
    }

    pub fn of(original: &Original, choices: &Choices, hiding: Hiding) -> Result<Self, Mistake> {
        let SplitCrate {
            starter,
            reference,
            files,
            unused,
            tests_to_write,
            notes,
        } = split_tests::divide(original, choices, hiding)?;
        let mut layout = Self {
            programs: Programs::new(),
            starter,
            reference,
            files,
            tests_to_write,
            notes,
        };
        if !matches!(original.convention, Convention::Rustlings { .. }) {
            layout.add_test_folder(original, choices)?;
            layout.add_doctests(original, choices);
        }
        layout.add_tests_of_solution(unused);
        if choices.runs_main {
            layout.add_program(original)?;
        }
        layout.add_rest_of_package(original)?;
        Ok(layout)
    }

    fn add_rest_of_package(&mut self, original: &Original) -> Result<(), Mistake> {
        let tests = self.files.iter().flat_map(|it| &it.source);
        if Vocabulary::of(tests).starts_programs() {
            self.programs = programs::of(&original.solution);
        }
        let starter = programs::add(self.starter.clone(), &original.starter, &self.programs)?;
        let reference = programs::add(self.reference.clone(), &original.solution, &self.programs)?;
        for file in reference
            .rust_files()
            .skip(self.reference.rust_files().count())
        {
            if reference.text_of(file).contains("#[test]") {
                let place = place_of(&reference, file);
                self.notes
                    .left_out
                    .push(format!("the tests inside the program's file {place}"));
            }
        }
        self.starter = programs::with_members(starter, &original.members, |it| &it.starter)?;
        self.reference = programs::with_members(reference, &original.members, |it| &it.solution)?;
        Ok(())
    }

    /// Takes out the tests that the solution fails, and those that the instructor does not want.
    pub fn leave_out(&mut self, choices: &Choices, choosing: Choosing) {
        let failures = &choices.failures;
        let warnings = &mut self.notes.warnings;
        self.files.retain_mut(|file| {
            let is_lost = failures.has(file, None);
            let mut failed =
                leaving_out::cut_tests(file, |file, it| !is_lost && !failures.has(file, Some(it)));
            leaving_out::cut_tests(file, |file, it| choosing.keeps(file, it));
            if is_lost && failed.is_empty() {
                failed.push("all".to_owned());
            }
            if !failed.is_empty() {
                warnings.push(file.failure_note(&failed));
            }
            !is_lost
                && (file.is_divisible()
                    || matches!(file.kind, TestKind::Own(_))
                    || choosing.keeps(file, "doctests"))
        });
    }

    /// The features that the tests ask about, and that are off by default. One that would turn a
    /// test off stays off, as under a plain `cargo test`.
    pub fn gating_features(&self, original: &Original) -> Vec<String> {
        let manifest = &original.starter.manifest;
        let words = Vocabulary::of(
            self.files
                .iter()
                .filter(|it| it.is_divisible())
                .flat_map(|it| &it.source),
        );
        let mut named = &words.features - &words.negated_features;
        for test in manifest.targets("test") {
            named.extend(strings(test.get("required-features")));
        }
        let declared = manifest.feature_names();
        let declared: BTreeSet<&String> = declared
            .chain(original.solution.manifest.feature_names())
            .collect();
        let enabled = manifest.enabled(&[]);
        named.retain(|feature| declared.contains(feature) && !enabled.contains(feature));
        named.into_iter().collect()
    }

    fn add_test_folder(&mut self, original: &Original, choices: &Choices) -> Result<(), Mistake> {
        let Original {
            starter, solution, ..
        } = original;
        let enabled = starter.manifest.enabled(&choices.features);
        for place in test_places(solution) {
            let targets = [starter, solution].map(|it| it.manifest.targets("test"));
            let target = targets.into_iter().flatten().find(|it| is_at(it, &place));
            let key = |key: &str| target.and_then(|target| target.get(key));
            let required = strings(key("required-features"));
            if choices.own_files.contains(&place) {
                continue;
            }
            if let Some(feature) = required.iter().find(|it| !enabled.contains(*it)) {
                self.notes
                    .left_out
                    .push(format!("{place}, which needs the feature `{feature}`"));
                continue;
            }
            let is_secret = !starter.tree.has(&place);
            let mut solved = solution.tree.source(&place)?;
            if let Some(name) = solution
                .manifest
                .crate_name()
                .filter(|it| *it != original.crate_name)
            {
                solved.text = solved
                    .text
                    .replace(&format!("{name}::"), &format!("{}::", original.crate_name));
            }
            let mut given = solved.clone();
            if !is_secret && !choices.solution_files.contains(&place) {
                given = starter.tree.source(&place)?;
                if self.starter != self.reference && leaving_out::has_emptied_test(&given, &solved)
                {
                    self.notes.warnings.push(format!(
                        "{place} is the solution's copy, as the starter's has an emptied test"
                    ));
                    given = solved.clone();
                }
            }
            let differs = given != solved;
            let mut source = with_test_modules(given, solution, starter)?;
            if key("harness") == Some(&false.into()) {
                source.text += TEST_OF_MAIN;
            }
            self.files.push(TestFile {
                is_secret,
                differs,
                ..TestFile::new(TestKind::Beside, &place, Some(source))
            });
        }
        Ok(())
    }

    fn add_doctests(&mut self, original: &Original, choices: &Choices) {
        let Package { manifest, root, .. } = &original.starter;
        if root.ends_with("main.rs")
            || root.contains("/bin/")
            || manifest.get(&["lib", "doctest"]) == Some(&false.into())
        {
            return;
        }
        let given = documentation(&self.starter).filter(|_| choices.starter_may_have_doctests);
        let solved = documentation(&self.reference).filter(|_| choices.solution_may_have_doctests);
        let of_solution = TestFile::new(TestKind::Doctests, root, None);
        match (choices.doctests, &given, &solved) {
            (Doctests::OfStarter, Some(_), _) => {
                let mut source = self.starter.clone();
                source.name = DOCUMENTED_FILE.to_owned();
                // The track ignores tests only so that students turn them on one by one.
                for file in source
                    .rust_files()
                    .filter(|_| original.convention == Convention::Exercism)
                {
                    let text = source.text_mut(file);
                    let lines = text.split_inclusive('\n');
                    *text = lines
                        .map(|it| it.replacen(",ignore", "", usize::from(it.contains("```"))))
                        .collect();
                }
                self.files.push(TestFile {
                    differs: solved.is_some() && given != solved,
                    ..TestFile::new(TestKind::Doctests, root, Some(source))
                });
            }
            (Doctests::LeftOut, ..) | (_, _, None) => {}
            (Doctests::OfSolution, ..) => self.files.push(of_solution),
            _ if self.files.is_empty() => self.files.push(TestFile {
                is_secret: true,
                ..of_solution
            }),
            _ => {
                let note = "any doctests that only the solution has";
                self.notes.left_out.push(note.to_owned());
            }
        }
    }

    /// Tests in the solution's source may rest on its private items, which a student cannot know.
    /// So they count only where the exercise has no others.
    fn add_tests_of_solution(&mut self, files: Vec<TestFile>) {
        let has_tests = |file: &TestFile| {
            let calls_a_macro = |source: &Source| plain_code(&source.text).contains('!');
            !matches!(file.kind, TestKind::Inside(_))
                || file
                    .source
                    .iter()
                    .any(|it| it.mentions("test]") || calls_a_macro(it))
        };
        if !self.files.iter().any(has_tests) {
            self.files.extend(files);
            return;
        }
        for file in files {
            self.notes.left_out.push(format!(
                "tests that only the solution's {} has, unless --hide names them: {}",
                file.origin,
                file.tests.join(", ")
            ));
        }
    }

    fn add_program(&mut self, original: &Original) -> Result<(), Mistake> {
        let solution = &original.solution;
        let is_untested = self.files.is_empty();
        if Outline::of(&self.reference).mains().next().is_some() {
            // An empty `main` would give points for nothing.
            let does_something = |source: &Source| !plain_code(&source.text).contains("fnmain(){}");
            let is_run = matches!(original.convention, Convention::Rustlings { .. })
                && does_something(&self.starter);
            if is_untested || is_run {
                self.files
                    .push(TestFile::new(TestKind::Runs, &solution.root, None));
            }
        } else if is_untested && solution.root == LIBRARY && solution.tree.has(PROGRAM) {
            let mut source = solution.tree.source(PROGRAM)?;
            source.name = "tests/program.rs".to_owned();
            source.text += TEST_OF_MAIN;
            let is_given = original.starter.tree.source(PROGRAM) == solution.tree.source(PROGRAM);
            self.files.push(TestFile {
                is_secret: !is_given,
                ..TestFile::new(TestKind::Beside, PROGRAM, Some(source))
            });
        }
        Ok(())
    }

    /// The starter's Rust files that have no place in the problem.
    pub fn unused_files(&self, original: &Original) -> Vec<String> {
        if matches!(original.convention, Convention::Rustlings { .. }) {
            return Vec::new();
        }
        let tree = &original.starter.tree;
        let mut used: BTreeSet<String> = self.files.iter().map(|it| it.origin.clone()).collect();
        let sources = self.files.iter().flat_map(|it| &it.source);
        for source in sources.chain([&self.starter, &self.reference]) {
            used.extend(source.files().map(|file| place_of(source, file)));
        }
        let is_test = |place: &str| {
            let text = tree.text(place).unwrap_or_default();
            place.starts_with("tests/") || place.starts_with("src/") && text.contains("#[test]")
        };
        let unused = tree
            .places()
            .filter(|place| place.ends_with(".rs") && !used.contains(*place) && !is_test(place));
        unused.map(str::to_owned).collect()
    }
}

fn is_at(target: &toml::Value, place: &str) -> bool {
    let text = |key: &str| target.get(key)?.as_str();
    match text("path") {
        Some(path) => path.trim_start_matches("./") == place,
        None => text("name").is_some_and(|name| place == format!("tests/{name}.rs")),
    }
}

/// The files that Cargo builds as tests of their own.
fn test_places(package: &Package) -> Vec<String> {
    let finds_tests = package.manifest.get(&["package", "autotests"]) != Some(&false.into());
    let is_test = |place: &&str| {
        let name = place.strip_prefix("tests/");
        let name = name.and_then(|it| it.strip_suffix("/main.rs").or(it.strip_suffix(".rs")));
        finds_tests && name.is_some_and(|name| !name.contains('/'))
            || package.manifest.targets("test").any(|it| is_at(it, place))
    };
    let places = package.tree.places().filter(is_test);
    places.map(str::to_owned).collect()
}

/// Adds the files behind `#[cfg(test)] mod name;`, which are not gathered with a crate.
fn with_test_modules(
    source: Source,
    solution: &Package,
    starter: &Package,
) -> Result<Source, Mistake> {
    let declares_one = |piece: &pieces::Piece| {
        piece.role == pieces::PieceRole::TestModule
            && source.text_of(piece.file)[piece.range.clone()].ends_with(';')
    };
    if !pieces::pieces(&source, &[]).iter().any(declares_one) {
        return Ok(source);
    }
    let owner = if starter.tree.has(&source.name) {
        starter
    } else {
        solution
    };
    let main = Source::new(&source.name, source.text.replace("#[cfg(test)]", ""));
    owner.tree.gather(main, Some(&source))
}

/// The documentation of a crate, if it may hold code. Only rustdoc can tell for certain.
fn documentation(source: &Source) -> Option<String> {
    let mut text = String::new();
    let mut is_computed = false;
    let mut visit = |level: &[proc_macro2::TokenTree]| {
        if let [key, mark, value, ..] = level
            && tokens::is_word(key, "doc")
            && tokens::is_mark(mark, '=')
        {
            let written = tokens::string(value);
            is_computed |= written.is_none();
            text += &written.unwrap_or_default();
            text.push('\n');
        }
    };
    for file in source.rust_files() {
        tokens::with_tokens(source.text_of(file), |it| {
            tokens::each_level(it, &mut visit)
        });
    }
    let has_block = ["```", "~~~", "    ", "\t"]
        .iter()
        .any(|it| text.contains(it));
    (is_computed || has_block).then_some(text)
}
