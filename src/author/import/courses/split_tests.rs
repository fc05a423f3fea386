//! Divides a crate into the code that the student gets and the tests that the problem keeps.

use std::collections::BTreeMap;
use std::ops::Range;

use rjudge_base::Mistake;
use rjudge_problem::submission::{FileId, Outline, Source, commented_module, pieces};

use super::choices::Choices;
use super::leaving_out::has_emptied_test;
use super::original::{Convention, Notes, Original, Package};
use super::secret_helpers::{self, SecretHelper};
use super::test_file::{Hiding, TestFile, TestKind};
use super::tree::stem_of;
use super::unit_tests::{self, TestModule, WrittenTest, cut, place_of, plain_code};

/// It is as deep as `src`, so that `include_str!("../…")` finds the same files from there.
const FOLDER: &str = "unit-tests";

/// This stands for the `//` before a module while the tests are taken out.
const TURNED_ON: &str = "/*turned on*/";

pub struct SplitCrate {
    pub starter: Source,
    pub reference: Source,
    pub files: Vec<TestFile>,
    /// The tests that only the solution has, and that the problem does not use.
    pub unused: Vec<TestFile>,
    /// The tests that the student must add, and whose names the starter does not give.
    pub tests_to_write: Vec<String>,
    pub notes: Notes,
}

/// The starter's crate or the solution's.
struct Side<'a> {
    package: &'a Package,
    is_starter: bool,
    source: Source,
    modules: Vec<TestModule>,
    /// Modules without tests that the others use.
    helpers: Vec<TestModule>,
    secrets: Vec<SecretHelper>,
    cuts: BTreeMap<FileId, Vec<Range<usize>>>,
}

impl<'a> Side<'a> {
    fn new(
        original: &Original,
        package: &'a Package,
        choices: &Choices,
        hiding: Hiding,
    ) -> Result<Self, Mistake> {
        let is_starter = std::ptr::eq(package, &original.starter);
        let mut source = package.tree.source(&package.root)?;
        if is_starter {
            source = package.tree.gather_with(source, None, true)?;
            let solution = &original.solution;
            turn_on_modules(&mut source, &solution.tree.source(&solution.root)?);
        }
        let mut modules = Vec::new();
        if original.convention != (Convention::Rustlings { has_tests: false }) {
            source = unit_tests::with_test_files_inline(&package.tree, source)?;
            if !choices.own_files.is_empty() {
                let name = &original.crate_name;
                source.text += &format!("\n#[cfg(test)]\nextern crate self as {name};\n");
            }
            for place in &choices.own_files {
                let text = package.tree.text(place)?;
                let name = module_name(place);
                source.text += &format!("\n#[cfg(test)]\nmod {name} {{\n{text}}}\n");
            }
            modules = unit_tests::test_modules(&source);
        }
        let is_helper = |module: &TestModule| {
            let is_used = |name: &String| modules.iter().any(|it| uses(&it.body, name));
            module.tests.is_empty() && module.name.as_ref().is_some_and(is_used)
        };
        let (helpers, modules): (_, Vec<TestModule>) = modules.iter().cloned().partition(is_helper);
        // A test that the student completes stays in the starter, and so must its helpers.
        let is_hidden = |module: &TestModule, test: &str| {
            !choices.own_modules.contains(&module.prefix()) && hides(hiding, &source, module, test)
        };
        let secrets = secret_helpers::find(&source, &modules, is_hidden);
        Ok(Self {
            package,
            is_starter,
            source,
            modules,
            helpers,
            secrets,
            cuts: BTreeMap::new(),
        })
    }

    fn module(&self, prefix: &str) -> Option<TestModule> {
        let mut modules = self.modules.iter();
        modules.find(|module| module.prefix() == prefix).cloned()
    }

    fn cut(&mut self, file: FileId, ranges: &[Range<usize>]) {
        self.cuts.entry(file).or_default().extend_from_slice(ranges);
    }

    /// A file with the tests of `module` that are `wanted`.
    fn test_file(
        &self,
        module: &TestModule,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<TestFile, Mistake> {
        let mut text = unit_tests::without_tests(&module.body, |path| !wanted(path));
        for secret in &self.secrets {
            text = secret.moved_into(text, module, &wanted);
        }
        for helper in &self.helpers {
            let name = helper.name.as_deref().unwrap_or_default();
            if uses(&module.body, name) {
                let whole = format!("crate::{}", helper.prefix());
                text = text.replace(&whole, &format!("self::{name}::"));
                text = text.replace(&format!("super::{name}::"), &format!("self::{name}::"));
                text += &format!("\nmod {name} {{\n{}}}\n", helper.body);
            }
        }
        let origin = place_of(&self.source, module.file);
        let mut source = self.package.tree.gather(Source::new(&origin, text), None)?;
        let below = origin.strip_prefix("src/").unwrap_or(&origin);
        let folder = below
            .rsplit_once('/')
            .filter(|_| origin.starts_with("src/"));
        let folder = folder.map_or(String::new(), |(folder, _)| format!("{folder}/"));
        let stem = module.prefix().trim_end_matches(':').replace("::", "_");
        let stem = if stem.is_empty() { "root" } else { &stem };
        source.name = format!("{FOLDER}/{folder}{}.rs", stem.replace("r#", ""));
        let kind = TestKind::Inside(module.parent.clone());
        Ok(TestFile {
            prefix: module.prefix(),
            ..TestFile::new(kind, &origin, Some(source))
        })
    }

    /// The crate without what was cut, and without the files that only that reached.
    fn finish(mut self) -> Result<Source, Mistake> {
        for secret in std::mem::take(&mut self.secrets) {
            self.cut(secret.file, &[secret.range]);
        }
        for (file, ranges) in self.cuts {
            let text = cut(self.source.text_of(file), ranges);
            *self.source.text_mut(file) = format!("{}\n", text.trim_end());
        }
        for file in self.source.rust_files() {
            let text = self.source.text_mut(file);
            *text = text.replace(TURNED_ON, "//");
        }
        let main = Source::new(&self.source.name, &self.source.text);
        self.package
            .tree
            .gather_with(main, Some(&self.source), self.is_starter)
    }
}

/// Makes code of each module that `starter` comments out and `solution` has, so that its tests are found.
fn turn_on_modules(starter: &mut Source, solution: &Source) {
    let modules = Outline::of(solution).module_files;
    let is_solved = |name: &str| {
        modules
            .iter()
            .any(|(path, _)| path.last().is_some_and(|it| it == name))
    };
    for file in starter.rust_files() {
        let text = starter.text_mut(file);
        let turn_on = |line: &str| {
            let count = usize::from(commented_module(line).is_some_and(is_solved));
            line.replacen("//", TURNED_ON, count)
        };
        *text = text.split_inclusive('\n').map(turn_on).collect();
    }
}

/// Whether `hiding` names the test at the path `test` in `module` of `source`.
fn hides(hiding: Hiding, source: &Source, module: &TestModule, test: &str) -> bool {
    let path = format!("{}{test}", module.prefix());
    hiding.hides_test(&place_of(source, module.file), &path)
}

fn uses(code: &str, module: &str) -> bool {
    code.contains(&format!("{module}::"))
}

/// The name that a file of the `tests` folder gets as a module of the crate.
pub fn module_name(place: &str) -> String {
    format!("{}_tests", stem_of(place).replace('-', "_"))
}

struct Divider<'a> {
    starter: Side<'a>,
    solution: Side<'a>,
    hiding: Hiding<'a>,
    files: Vec<TestFile>,
    unused: Vec<TestFile>,
    own_tests: Vec<String>,
    tests_to_write: Vec<String>,
    notes: Notes,
}

pub fn divide(
    original: &Original,
    choices: &Choices,
    hiding: Hiding,
) -> Result<SplitCrate, Mistake> {
    let mut divider = Divider {
        starter: Side::new(original, &original.starter, choices, hiding)?,
        solution: Side::new(original, &original.solution, choices, hiding)?,
        hiding,
        files: Vec::new(),
        unused: Vec::new(),
        own_tests: Vec::new(),
        tests_to_write: Vec::new(),
        notes: Notes::default(),
    };
    let mut prefixes: Vec<String> = Vec::new();
    let given_modules = divider.starter.modules.iter();
    for module in given_modules.chain(&divider.solution.modules) {
        if !prefixes.contains(&module.prefix()) {
            prefixes.push(module.prefix());
        }
    }
    let mut has_own_tests = false;
    for prefix in prefixes {
        let given = divider.starter.module(&prefix);
        match divider.solution.module(&prefix) {
            Some(solved) if choices.own_modules.contains(&prefix) => {
                has_own_tests = true;
                divider.leave_to_student(given.as_ref(), &solved)?;
            }
            solved => divider.move_out(given.as_ref(), solved.as_ref())?,
        }
    }
    let mut notes = divider.notes;
    if has_own_tests {
        notes.warnings.push(format!(
            "the student completes these tests, and must keep only what the starter has in them: {}",
            divider.own_tests.join(", ")
        ));
        let kind = TestKind::Own(divider.own_tests);
        let origin = &original.starter.root;
        divider.files.push(TestFile::new(kind, origin, None));
    } else {
        for side in [&mut divider.starter, &mut divider.solution] {
            for helper in side.helpers.clone() {
                side.cut(helper.file, &helper.ranges);
            }
        }
    }
    Ok(SplitCrate {
        starter: divider.starter.finish()?,
        reference: divider.solution.finish()?,
        files: divider.files,
        unused: divider.unused,
        tests_to_write: divider.tests_to_write,
        notes,
    })
}

impl Divider<'_> {
    fn is_hidden(&self, solved: &TestModule, test: &str) -> bool {
        hides(self.hiding, &self.solution.source, solved, test)
    }

    /// The problem takes the starter's tests, as those are what a student's code must fit.
    fn move_out(
        &mut self,
        given: Option<&TestModule>,
        solved: Option<&TestModule>,
    ) -> Result<(), Mistake> {
        if let Some(given) = given {
            let mut file = self.starter.test_file(given, |_| true)?;
            file.differs = solved.is_some_and(|it| plain_code(&it.body) != plain_code(&given.body));
            // If the two crates differ only in their tests, the student's task is to complete one.
            let code = |side: &Side| {
                let rest = pieces::without_tests(&side.source);
                Vec::from_iter(rest.rust_files().map(|it| plain_code(rest.text_of(it))))
            };
            if let Some(solved) = solved
                && has_emptied_test(
                    &Source::new("", &given.body),
                    &Source::new("", &solved.body),
                )
                && code(&self.starter) != code(&self.solution)
            {
                file = self
                    .solution
                    .test_file(solved, |test| given.test(test).is_some())?;
                self.notes.warnings.push(format!(
                    "the tests of {} are the solution's, as the starter has an emptied one",
                    file.origin
                ));
            }
            self.files.push(file);
            self.starter.cut(given.file, &given.ranges);
        }
        let Some(solved) = solved else {
            return Ok(());
        };
        self.solution.cut(solved.file, &solved.ranges);
        let is_extra = |test: &str| given.is_none_or(|given| given.test(test).is_none());
        let extras = solved.tests.iter().filter(|test| is_extra(&test.path));
        let (hidden, unused): (Vec<_>, Vec<_>) =
            extras.partition(|test| self.is_hidden(solved, &test.path));
        if !hidden.is_empty() {
            self.files.push(self.solution_tests(solved, &hidden)?);
        }
        if !unused.is_empty() {
            self.unused.push(self.solution_tests(solved, &unused)?);
        }
        Ok(())
    }

    fn solution_tests(
        &self,
        solved: &TestModule,
        tests: &[&WrittenTest],
    ) -> Result<TestFile, Mistake> {
        let wanted = |path: &str| tests.iter().any(|test| test.path == path);
        let mut file = self.solution.test_file(solved, wanted)?;
        if let Some(source) = &mut file.source {
            source.name = source.name.replace(".rs", "_of_solution.rs");
        }
        file.tests = tests.iter().map(|test| test.path.clone()).collect();
        file.is_secret = true;
        file.differs = true;
        Ok(file)
    }

    /// The tests that the student must mend stay in the starter. The others move out where they
    /// can, so that the student cannot weaken them.
    fn leave_to_student(
        &mut self,
        given: Option<&TestModule>,
        solved: &TestModule,
    ) -> Result<(), Mistake> {
        let prefix = solved.prefix();
        let Some(given) = given.filter(|given| !given.tests.is_empty()) else {
            let paths = solved.tests.iter().map(|it| format!("{prefix}{}", it.path));
            self.tests_to_write.extend(paths.clone());
            self.own_tests.extend(paths);
            self.own_tests
                .extend(solved.tests.is_empty().then(|| format!("{prefix}*")));
            return Ok(());
        };
        let is_same = |test: &WrittenTest| {
            let other = solved.test(&test.path);
            other.is_some_and(|other| other.code == test.code)
        };
        let is_to_mend = |test: &WrittenTest| solved.test(&test.path).is_some() && !is_same(test);
        let can_move = given.frame() == solved.frame() && given.tests.iter().any(is_to_mend);
        let mut moved = Vec::new();
        for test in &given.tests {
            if is_same(test) && (can_move || self.is_hidden(solved, &test.path)) {
                self.starter
                    .cut(given.file, std::slice::from_ref(&test.range));
                moved.push(test.path.as_str());
            } else if solved.test(&test.path).is_some() {
                self.own_tests.push(format!("{prefix}{}", test.path));
            }
        }
        if given.tests.iter().all(|it| solved.test(&it.path).is_none()) {
            return Err(format!(
                "the tests in `{prefix}` have other names in the solution than in the starter; \
                 give them the same names"
            )
            .into());
        }
        let is_wanted = |path: &str| {
            moved.contains(&path) || given.test(path).is_none() && self.is_hidden(solved, path)
        };
        if solved.tests.iter().any(|test| is_wanted(&test.path)) {
            self.files.push(self.solution.test_file(solved, is_wanted)?);
        }
        Ok(())
    }
}
