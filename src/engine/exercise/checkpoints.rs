//! Makes sure that a `main` or a test to complete still has, and runs, what the starter gave it.
//!
//! Each such statement gets a mark before it, which prints a secret word the first time it runs.

use rjudge_problem::Problem;
use rjudge_problem::submission::shared_code::{Function, SharedFunction};
use rjudge_problem::submission::{FileId, Source, pieces};

use crate::build::OwnCrate;

const MARK: char = '\u{1}';

/// What one function of a solution must do.
#[derive(Clone, Default)]
pub struct Checkpoints {
    /// The function's path, such as `main` or `tests::adds`.
    pub function: String,
    /// Why the function fails, whatever happens when it runs.
    fault: Option<String>,
    /// Statements of the starter, each with the words of which a run must print one.
    required: Vec<(String, Vec<String>)>,
    /// The place and the word of each mark.
    marks: Vec<(FileId, usize, String)>,
}

/// What a solution must keep of the function at `path`.
pub fn shared_function(problem: &Problem, path: &str) -> Option<SharedFunction> {
    match problem.reference_source() {
        Some(reference) => {
            let [starter, reference] =
                [problem.starter.as_ref()?, reference].map(pieces::with_present_test_modules);
            SharedFunction::of(&starter, &reference, path)
        }
        None => problem.kind.as_crate()?.keeps.get(path).cloned(),
    }
}

impl Checkpoints {
    pub fn of(problem: &Problem, own: &OwnCrate, path: &str) -> Self {
        let mut checkpoints = Self {
            function: path.to_owned(),
            ..Self::default()
        };
        let (Some(starter), Some(kept)) = (&problem.starter, shared_function(problem, path)) else {
            return checkpoints;
        };
        let (shared, may_panic) = (kept.statements, kept.should_panic);
        let lacks = |written: &str| {
            format!("`{path}` no longer has the starter's `{written}`; repair that, but keep it")
        };
        let [solution, starter] = [&own.source, starter].map(pieces::with_present_test_modules);
        let Some(function) = Function::with_new_helpers(&solution, &starter, path) else {
            checkpoints.fault = shared.first().map(|it| lacks(&it.written));
            return checkpoints;
        };
        let matches = match function.matching(&shared) {
            _ if function.should_panic && !may_panic => Err(format!(
                "`{path}` must pass without `#[should_panic]`; remove that"
            )),
            _ if may_panic && !function.should_panic && !function.catches_panic => Err(format!(
                "`{path}` must expect a panic; give it `#[should_panic]`"
            )),
            matches => matches.map_err(|missing| lacks(&missing.written)),
        };
        let matches = match matches {
            Ok(matches) => matches,
            Err(fault) => {
                return Self {
                    fault: Some(fault),
                    ..checkpoints
                };
            }
        };
        let secret = own.secret(path);
        let word = |position: &usize| format!("{MARK}{secret}{position}{MARK}");
        let statements = &function.statements;
        // The statements after an expected panic do not run, and those in a branch need not.
        let mut required: Vec<(&str, Vec<usize>)> = (shared.iter().zip(&matches))
            .filter(|(it, _)| it.is_outermost && !may_panic)
            .map(|(it, positions)| (it.written.as_str(), positions.clone()))
            .collect();
        if let Some(first) = shared.first().filter(|_| required.is_empty() && may_panic) {
            required.push((&first.written, matches.concat()));
        }
        // Nothing can stand before the arm of a `match`, so nobody knows whether it runs.
        required.retain(|(_, positions)| positions.iter().all(|it| !statements[*it].is_arm));
        for (written, positions) in required {
            let marks = positions
                .iter()
                .map(|it| (function.file, statements[*it].range.start, word(it)));
            checkpoints.marks.extend(marks);
            checkpoints
                .required
                .push((written.to_owned(), positions.iter().map(word).collect()));
        }
        checkpoints
    }

    /// `source` with the marks of `all`. Every statement stays on its line.
    pub fn marked(all: &[Self], source: &Source) -> Source {
        let mut marks: Vec<_> = all.iter().flat_map(|it| &it.marks).collect();
        marks.sort();
        marks.dedup();
        let mut source = source.clone();
        for (file, offset, word) in marks.into_iter().rev() {
            let code = format!(
                "{{ extern crate std as s; static O: s::sync::Once = s::sync::Once::new(); \
                 O.call_once(|| s::eprint!({word:?})); }} "
            );
            source.text_mut(*file).insert_str(*offset, &code);
        }
        source
    }

    /// The same for a build that has no marks, in which only the statements' presence is checked.
    pub fn unmarked(self) -> Self {
        Self {
            required: Vec::new(),
            marks: Vec::new(),
            ..self
        }
    }

    /// Takes the marks out of a run's `log`. Returns why the run does not count, if it does not.
    pub fn check(&self, log: &mut String) -> Option<String> {
        let is_skipped =
            |(_, words): &&(String, Vec<String>)| !words.iter().any(|it| log.contains(it));
        // A long log has lost its middle, and maybe a mark with it.
        let is_whole = (log.len() as u64) < rjudge_sandbox::WHOLE_LOG.0;
        let skipped = self.required.iter().find(is_skipped).filter(|_| is_whole);
        let skipped = skipped.map(|(written, _)| {
            format!("`{}` never runs the starter's `{written}`", self.function)
        });
        for (_, _, word) in &self.marks {
            *log = log.replace(word, "");
        }
        self.fault.clone().or(skipped)
    }
}
