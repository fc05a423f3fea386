//! Finds the flaws in a problem's texts and tests that show without judging any solution.

use std::collections::HashSet;
use std::io::Read;

use rjudge_base::Bytes;
use rjudge_engine::exercise::{self, Exercise};
use rjudge_engine::suite::Case;
use rjudge_problem::{Fault, Problem, Text};

const EXPLAINED_TESTS: usize = 20;
/// How much of each answer is looked at for whole numbers.
const ANSWER_START: Bytes = Bytes::kib(1);
const ANSWER_WORDS: usize = 2;
/// What TOML makes of some TeX commands between double quotes, and the name of each.
const SPOILT_COMMANDS: [(&str, &str); 6] = [
    ("\times", "times"),
    ("\text{", "text"),
    ("\x0crac", "frac"),
    ("\x08inom", "binom"),
    ("\x08mod", "bmod"),
    ("\rfloor", "rfloor"),
];

/// A warning if the start of a TeX command was read as a control character.
pub fn lost_backslash(problem: &Problem) -> Option<String> {
    let about = &problem.about;
    let texts = about
        .hints
        .iter()
        .chain(&about.editorial)
        .chain([&about.statement]);
    let (_, command) = texts
        .flat_map(Text::all)
        .find_map(|text| SPOILT_COMMANDS.iter().find(|(read, _)| text.contains(read)))?;
    Some(format!(
        "`\\{command}` lost its backslash between double quotes; put the text between ''' and '''"
    ))
}

/// A fault if a test, as a program gets it, cannot be read back or breaks a constraint.
pub fn invalid_input(problem: &Problem, cases: &[Case]) -> Option<String> {
    problem.codec().typed()?;
    cases.iter().find_map(|case| {
        let domain = problem.domain_of(case.group);
        let stored = case.input.bytes().map_err(|error| error.to_string());
        let flaw = match stored
            .map_err(rjudge_base::Mistake::from)
            .and_then(|stored| problem.codec().load_input(domain, &stored))
        {
            Ok(values) => format!("breaks a constraint: {}", domain?.check(&values).err()?),
            Err(why) => format!("cannot be read back by its layout: {why}"),
        };
        let source = case.source(problem);
        Some(format!(
            "{source} {flaw}; correct the constraints or the layout"
        ))
    })
}

/// A warning if floats were printed as whole numbers. Rust prints 1.0 as `1`, which a tolerance
/// then leaves exact.
pub fn whole_floats(problem: &Problem, cases: &[Case]) -> Result<Option<String>, Fault> {
    if !problem.codec().is_text() || problem.comparison.tolerance.is_none_or(|it| it.integers) {
        return Ok(None);
    }
    let mut whole = HashSet::new();
    let mut fractional = HashSet::new();
    for case in cases {
        let mut start = Vec::new();
        case.expected
            .reader()
            .take(ANSWER_START.0)
            .read_to_end(&mut start)?;
        let start = String::from_utf8_lossy(&start);
        for (at, word) in start.split_whitespace().take(ANSWER_WORDS).enumerate() {
            if word.parse::<u128>().is_ok() {
                whole.insert(at);
            } else if word.contains('.') && word.parse::<f64>().is_ok() {
                fractional.insert(at);
            }
        }
    }
    let warning = "some answers have a whole number where others have a fraction, and the tolerance \
                   leaves those exact; print them with `{:.9}`, or set `integers = true` in `tolerance`";
    Ok((!whole.is_disjoint(&fractional)).then(|| warning.to_owned()))
}

/// A fault if the problem's `explain` fails on one of the first tests.
pub async fn failed_explanation(
    exercise: Exercise<'_>,
    cases: &[Case],
) -> Result<Option<String>, Fault> {
    let problem = exercise.problem();
    for case in cases.iter().take(EXPLAINED_TESTS) {
        let Ok(input) = case.values(problem) else {
            continue;
        };
        match exercise::explain(exercise, &input).await {
            Ok(_) => {}
            Err(Fault::Problem(error)) => {
                let source = case.source(problem);
                return Ok(Some(format!("on {source}, {}", error.revealed())));
            }
            Err(host) => return Err(host),
        }
    }
    Ok(None)
}
