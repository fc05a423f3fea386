//! Checks that the tests, the constraints and the right solutions describe the same inputs.

use rjudge_base::shorten;
use rjudge_engine::exercise::{Prepared, Scope, kinds};
use rjudge_engine::judge::Engine;
use rjudge_engine::report::human::words;
use rjudge_engine::search;
use rjudge_engine::suite::Case;
use rjudge_problem::value::Reach;
use rjudge_problem::{Fault, GroupId, KnownSolution, Problem};

const MAX_INPUT_CHARS: usize = 300;

/// A warning for the problem, and for each group with constraints of its own, whose tests stay far
/// below an upper bound.
pub fn unreached_bounds(problem: &Problem, cases: &[Case]) -> Vec<String> {
    let whole = problem.domain.iter().map(|domain| (None, domain));
    let groups = problem.groups.iter().enumerate();
    let groups = groups.filter_map(|(at, group)| Some((Some(GroupId(at)), group.domain.as_ref()?)));
    let mut reaches: Vec<_> = whole
        .chain(groups)
        .map(|(group, domain)| (group, Reach::new(domain)))
        .collect();
    if reaches.is_empty() {
        return Vec::new();
    }
    for case in cases {
        let Ok(input) = case.values(problem) else {
            continue;
        };
        for (_, reach) in reaches
            .iter_mut()
            .filter(|(group, _)| group.is_none() || *group == case.group)
        {
            reach.add(&input);
        }
    }
    let warning = |(group, reach): (Option<GroupId>, Reach)| {
        let shortfalls = reach.shortfalls().into_iter();
        let lines: Vec<String> = shortfalls
            .map(|it| {
                format!(
                    "`{}` may be {}, but is at most {}",
                    it.what, it.bound, it.reached
                )
            })
            .collect();
        let place = group.map_or(String::new(), |group| {
            format!(" of group {}", problem.groups[group.0].name)
        });
        (!lines.is_empty()).then(|| {
            format!(
                "the tests{place} do not come near a stated bound, so a slow solution may pass; add larger \
                 tests or lower the bound. A `where` may be rejecting the large inputs, which `graph` or a \
                 `generator` can build\n{}",
                lines.join("\n")
            )
        })
    };
    reaches.into_iter().filter_map(warning).collect()
}

/// A warning if the search finds a valid input on which a right solution fails.
pub async fn disagreement(
    engine: &Engine,
    prepared: &Prepared,
    known: &KnownSolution,
) -> Result<Option<String>, Fault> {
    let exercise = engine.exercise(prepared);
    let compiled = kinds::compile(exercise, &known.source, Scope::OwnInput, None).await?;
    let Ok(runnable) = compiled.and_then(|solution| solution.runnable) else {
        return Ok(None);
    };
    let witness = Box::pin(search::spot_check(exercise, &runnable)).await?;
    Ok(witness.map(|witness| {
        let input = prepared.problem().codec().show_input(&witness.input);
        format!(
            "{} passes every test, but gets {} on an input that the constraints allow. If the statement \
             rules that input out, tighten the constraints, or students will get it as a counterexample; \
             otherwise add it as a test\ninput: {}",
            known.name,
            words(witness.verdict),
            shorten(input.trim_end(), MAX_INPUT_CHARS)
        )
    }))
}
