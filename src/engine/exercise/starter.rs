//! The Cargo project that a student starts from. It is made of a problem's public parts only.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rjudge_problem::submission::helper_crates::MEMBER_FOLDER;
use rjudge_problem::submission::{Source, tidy_path, tokens};
use rjudge_problem::{Dependency, Example, HELPER_FOLDER, Problem};

use crate::suite::Case;

/// The part of a project that depends on the kind of exercise.
pub struct Starter {
    /// The path in the project of the file in which the solution goes.
    pub main_file: String,
    /// Each file by its path in the project.
    pub files: Vec<(String, String)>,
    /// The lines under `[dependencies]` that lead to the student's other crates.
    pub members: toml::Table,
}

impl Starter {
    /// A project whose `main_file` is the problem's own starter, or else `stub`.
    pub fn new(problem: &Problem, main_file: &str, stub: &str) -> Self {
        let files = match &problem.starter {
            Some(starter) => files_of(starter, main_file),
            None => vec![(main_file.to_owned(), stub.to_owned())],
        };
        Self {
            main_file: main_file.to_owned(),
            files,
            members: toml::Table::new(),
        }
    }
}

/// Whether only the reference knows the answer to one of `examples`.
pub fn lacks_answers(problem: &Problem, examples: &[Example]) -> bool {
    problem.kind.has_answers() && examples.iter().any(|example| example.output.is_none())
}

/// The examples that students may see. Any answers that the problem leaves out come from `cases`.
pub fn answered_examples(problem: &Problem, cases: &[Case]) -> Vec<Example> {
    let written = problem.examples();
    if !lacks_answers(problem, &written) {
        return written;
    }
    let is_shown =
        |case: &&Case| case.is_public && !case.written(problem).is_some_and(|it| it.hides_input);
    let shown = cases.iter().filter(is_shown);
    shown.filter_map(|case| case.as_example(problem)).collect()
}

/// The files of `source` by their paths in a project, with the main file first, at `main`.
pub fn files_of(source: &Source, main: &str) -> Vec<(String, String)> {
    let mut files = source.placed_at(main);
    files[0].1 = source.text.trim().to_owned() + "\n";
    files.retain(|(path, _)| !path.starts_with(".."));
    files
}

/// Every file of the project. `name` is how `rjudge run` finds the problem from inside it.
pub fn cargo_project(
    problem: &Problem,
    name: &str,
    readme: String,
    starter: Starter,
) -> Vec<(PathBuf, Vec<u8>)> {
    let code: Vec<&str> = starter
        .files
        .iter()
        .map(|(_, text)| text.as_str())
        .collect();
    let dev_crates = crates_to_give(problem, &code);
    let common = [
        (
            "Cargo.toml".to_owned(),
            manifest(problem, &dev_crates, &starter.members, name),
        ),
        ("README.md".to_owned(), readme),
        (".gitignore".to_owned(), "/target\n".to_owned()),
    ];
    let texts = starter
        .files
        .into_iter()
        .chain(common)
        .map(|(path, text)| (PathBuf::from(path), text.into_bytes()));
    let helpers = (problem.build.crates.iter().chain(&dev_crates))
        .flat_map(|(_, dependency)| dependency.files());
    let helpers = helpers.map(|(path, bytes)| (path, bytes.to_vec()));
    let fixtures = problem
        .public_fixtures()
        .map(|fixture| (fixture.path.clone(), fixture.bytes.to_vec()));
    let pictures = problem.about.pictures.iter().filter(|it| it.is_public);
    let pictures = pictures.map(|it| (PathBuf::from(&it.path), it.bytes.to_vec()));
    // Two files of tests may share a module.
    let files: BTreeMap<PathBuf, Vec<u8>> = fixtures
        .chain(pictures)
        .chain(helpers)
        .chain(texts)
        .collect();
    files.into_iter().collect()
}

/// The crates for tests that a student gets with the public `code`. One of the problem's own that
/// only hidden tests use may hold a model solution, so it stays with the instructor.
pub fn crates_to_give(problem: &Problem, code: &[&str]) -> BTreeMap<String, Dependency> {
    let mut given = BTreeMap::new();
    loop {
        let files =
            (problem.build.crates.values().chain(given.values())).flat_map(Dependency::files);
        let manifests: Vec<_> = files
            .filter(|(path, _)| path.ends_with("Cargo.toml"))
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .collect();
        let mut needed = problem.build.dev_crates.clone();
        needed.retain(|name, dependency| {
            dependency.version().is_some()
                || code
                    .iter()
                    .any(|it| tokens::has_word(it, &name.replace('-', "_")))
                || manifests.iter().any(|it| it.contains(name.as_str()))
        });
        if needed.len() == given.len() {
            return needed;
        }
        given = needed;
    }
}

fn manifest(
    problem: &Problem,
    dev_crates: &BTreeMap<String, Dependency>,
    members: &toml::Table,
    name: &str,
) -> String {
    let build = &problem.build;
    let mut package = build.package_table();
    let first: String = ["name", "version", "edition"]
        .iter()
        .filter_map(|key| Some(format!("{key} = {}\n", package.remove(*key)?)))
        .collect();
    let lines = |crates: &BTreeMap<String, Dependency>| -> String {
        crates
            .iter()
            .map(|(name, wanted)| format!("{name} = {}\n", wanted.as_toml()))
            .collect()
    };
    let mut text = format!(
        "[package]\n{first}{package}\n\
         [package.metadata.rjudge]\nproblem = {}\n\n\
         # The judge allows the standard library and what is listed here now; it ignores additions.\n\
         [dependencies]\n{}\n",
        toml::Value::from(name),
        lines(&build.crates)
            + &String::from_iter(
                members
                    .iter()
                    .map(|(name, line)| format!("{name} = {line}\n"))
            )
    );
    for program in problem.kind.as_crate().iter().flat_map(|it| &it.programs) {
        let path = tidy_path(&Path::new("src").join(program.root.as_deref().unwrap_or("main.rs")));
        text += &format!(
            "[[bin]]\nname = {:?}\npath = {:?}\n\n",
            program.name,
            path.display().to_string()
        );
    }
    if !dev_crates.is_empty() {
        text += &format!("[dev-dependencies]\n{}\n", lines(dev_crates));
    }
    if !build.features.is_empty() {
        let declared: String = build
            .features
            .iter()
            .map(|feature| format!("{feature:?} = []\n"))
            .collect();
        text += &format!("[features]\ndefault = {:?}\n{declared}\n", build.features);
    }
    text += "# This keeps the project out of any workspace around it.\n[workspace]\n";
    if !members.is_empty() {
        text += &format!("members = [\"{MEMBER_FOLDER}/*\"]\n");
    }
    if build
        .all_crates()
        .any(|(_, dependency)| dependency.files().next().is_some())
    {
        text += &format!("exclude = [\"{HELPER_FOLDER}\"]\n");
    }
    text
}
