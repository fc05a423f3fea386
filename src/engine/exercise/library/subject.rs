//! A crate as the checks of `[rules]` get it. Pure.

use rjudge_problem::submission::Source;
use rjudge_problem::{Check, CrateExercise, Problem};

use super::fixed_files::with_fixed_files;
use crate::build::Form;
use crate::rules::Subject;

pub fn subject<'a>(problem: &'a Problem, kind: &CrateExercise, source: &Source) -> Subject<'a> {
    let source = with_fixed_files(problem, kind, source);
    let is_fixed = |path: Option<&str>| kind.fixed.iter().any(|it| it.as_deref() == path);
    let checks = || kind.entries.iter().map(|entry| &entry.check);
    let has_own_tests = checks().any(|check| matches!(check, Check::OwnTests { .. }));
    let has_inputs = !problem.written.is_empty() || !problem.generated.is_empty();
    let tests_call_main = checks().any(|check| match check.code() {
        Some((tests, _)) => tests.mentions("main("),
        None => matches!(check, Check::Runs),
    });
    let inputs_go_to_main = match &kind.driver {
        Some(driver) => driver.source.mentions("::main("),
        None => has_inputs,
    };
    Subject {
        fixed: source
            .files()
            .filter(|it| is_fixed(source.path_of(*it)))
            .collect(),
        form: Form::Crate {
            name: kind.name.clone(),
            programs: (kind.programs.iter())
                .filter_map(|it| source.file_at(it.root.as_ref()?))
                .collect(),
            is_built_with_tests: has_own_tests || kind.has_tests_inside(),
        },
        runs_main: tests_call_main || inputs_go_to_main || !kind.programs.is_empty(),
        source,
        problem,
    }
}
