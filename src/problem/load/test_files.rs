//! Finds the tests that a `files` pattern names, and the answer of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::loader::{Loaded, Loader};
use crate::files::owned_files::Purpose;
use crate::format::spec::At;
use crate::model::problem::TestData;
use crate::submission::tidy_path;

const ANSWER_ENDINGS: [&str; 4] = ["ans", "out", "ANS", "OUT"];

/// The files that match a pattern. A folder stands for the files in it.
struct Matches {
    pattern: String,
    paths: Vec<PathBuf>,
}

impl Matches {
    fn of(loader: &Loader, written: &At<String>) -> Loaded<Self> {
        let glob = |pattern: String| match loader.folder.glob(&pattern) {
            Ok(paths) => Ok(Self { pattern, paths }),
            Err(why) => Err(loader.error(written, &format!("this pattern cannot be used: {why}"))),
        };
        let as_written = glob(loader.path(written))?;
        if as_written.paths.is_empty() && !as_written.pattern.contains('*') {
            return glob(format!("{}/*", as_written.pattern.trim_end_matches('/')));
        }
        Ok(as_written)
    }

    /// The part of `path` that the pattern matches from its first `*` to its last, in lower case.
    fn starred(&self, path: &Path) -> PathBuf {
        let text = |path: &Path| tidy_path(path).to_string_lossy().to_lowercase();
        let pattern = text(Path::new(&self.pattern));
        let path = text(path);
        let before = pattern.split('*').next().unwrap_or_default();
        let after = pattern.rsplit('*').next().unwrap_or_default();
        let rest = path.strip_prefix(before).unwrap_or(&path);
        rest.strip_suffix(after).unwrap_or(rest).into()
    }
}

pub fn tests(
    loader: &Loader,
    files: &At<String>,
    answers: Option<&At<String>>,
) -> Loaded<Vec<TestData>> {
    let inputs = Matches::of(loader, files)?;
    let pairs = match answers {
        Some(answers) => with_named_answers(loader, &inputs, answers)?,
        None => with_answers_beside(loader, inputs.paths),
    };
    if pairs.is_empty() {
        return Err(loader.error(
            files,
            "no test file matches this; a path starts at the problem file's folder",
        ));
    }
    let test = |(input, output): (PathBuf, Option<PathBuf>)| {
        for path in output.iter().chain([&input]) {
            loader.own(path, Purpose::Judging);
        }
        TestData::Files { input, output }
    };
    Ok(pairs.into_iter().map(test).collect())
}

fn with_answers_beside(
    loader: &Loader,
    mut inputs: Vec<PathBuf>,
) -> Vec<(PathBuf, Option<PathBuf>)> {
    inputs.retain(|path| {
        !path
            .extension()
            .is_some_and(|ending| ANSWER_ENDINGS.iter().any(|it| ending == *it))
    });
    let with_answer = |input: PathBuf| {
        let mut beside = ANSWER_ENDINGS
            .iter()
            .map(|ending| input.with_extension(ending));
        let output = beside.find(|path| loader.folder.has_file(path));
        (input, output)
    };
    inputs.into_iter().map(with_answer).collect()
}

/// Pairs the files in which the stars stand for the same text. Failing that, the endings may differ,
/// as in `in/1.in` and `out/1.out`.
fn with_named_answers(
    loader: &Loader,
    inputs: &Matches,
    written: &At<String>,
) -> Loaded<Vec<(PathBuf, Option<PathBuf>)>> {
    let answers = Matches::of(loader, written)?;
    let mut by_name = BTreeMap::new();
    let mut by_stem: BTreeMap<PathBuf, Vec<&PathBuf>> = BTreeMap::new();
    for path in &answers.paths {
        let name = answers.starred(path);
        by_stem
            .entry(name.with_extension(""))
            .or_default()
            .push(path);
        by_name.insert(name, path);
    }
    let taken: BTreeSet<&PathBuf> = answers.paths.iter().collect();
    let with_answer = |input: &PathBuf| {
        let name = inputs.starred(input);
        let similar = by_stem
            .get(&name.with_extension(""))
            .map_or(&[][..], Vec::as_slice);
        match (by_name.get(&name), similar) {
            (Some(&answer), _) | (None, &[answer]) => Ok((input.clone(), Some(answer.clone()))),
            _ => {
                let how_many = if similar.is_empty() {
                    "no file"
                } else {
                    "several files"
                };
                let message = format!(
                    "{how_many} here could be the answer of {}; correct the patterns or the files",
                    input.display()
                );
                Err(loader.error(written, &message))
            }
        }
    };
    inputs
        .paths
        .iter()
        .filter(|path| !taken.contains(path))
        .map(with_answer)
        .collect()
}

/// The `.out` file beside an answer that ends in `.ans`, if there is one.
pub fn shown_output(loader: &Loader, data: &TestData) -> Option<PathBuf> {
    let TestData::Files {
        output: Some(answer),
        ..
    } = data
    else {
        return None;
    };
    let shown = answer.with_extension("out");
    (answer.extension()? == "ans" && loader.folder.has_file(&shown)).then(|| {
        loader.own(&shown, Purpose::Judging);
        shown
    })
}
