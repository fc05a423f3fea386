//! How far a solution gets by always giving the same answer.

use std::collections::HashMap;

use rjudge_base::{Bytes, shorten};
use rjudge_engine::exercise::{self, Exercise};
use rjudge_engine::suite::Case;
use rjudge_problem::{Fault, GroupId};

/// Nobody guesses a longer answer.
const MAX_GUESS: Bytes = Bytes::kib(4);
/// Answers are skewed when one passes this share of a group that is large enough to tell.
const SKEWED_SHARE: f64 = 0.75;
const ENOUGH_TO_TELL: usize = 10;

struct Guess {
    answer: String,
    passed: usize,
    total: usize,
}

/// A warning for each group whose points one answer could earn, or that belies `constant-answer`.
pub async fn warnings(exercise: Exercise<'_>) -> Result<Vec<String>, Fault> {
    let problem = exercise.problem();
    let mut warnings = Vec::new();
    for (at, group) in problem.groups.iter().enumerate() {
        if group.points > 0.0
            && let Some(guess) = best_guess(exercise, GroupId(at)).await?
        {
            let place = if problem.has_groups() {
                format!(" of group {}", group.name)
            } else {
                String::new()
            };
            warnings.extend(warning(guess, &place, problem.has_constant_answer));
        }
    }
    Ok(warnings)
}

fn warning(guess: Guess, place: &str, is_meant_to_be_constant: bool) -> Option<String> {
    let Guess {
        answer,
        passed,
        total,
    } = guess;
    if is_meant_to_be_constant {
        (passed != total).then(|| {
            format!("the answers{place} differ, though `constant-answer` is set; remove the key")
        })
    } else if passed == total && total > 1 {
        Some(format!(
            "the constant answer `{answer}` passes all {total} tests{place}; \
             add a test with another answer, or set `constant-answer = true`"
        ))
    } else if total >= ENOUGH_TO_TELL && passed as f64 >= SKEWED_SHARE * total as f64 {
        Some(format!(
            "the answers are skewed: `{answer}` passes {passed} of {total} tests{place}; \
             add tests with others"
        ))
    } else {
        None
    }
}

/// Gives the group's commonest answer to each of its tests.
async fn best_guess(exercise: Exercise<'_>, group: GroupId) -> Result<Option<Guess>, Fault> {
    let problem = exercise.problem();
    let cases: Vec<&Case> = exercise::cases(exercise)
        .await?
        .iter()
        .filter(|case| case.group == Some(group))
        .collect();
    let mut by_answer: HashMap<blake3::Hash, Vec<usize>> = HashMap::new();
    for (position, case) in cases
        .iter()
        .enumerate()
        .filter(|(_, case)| case.expected.len() <= MAX_GUESS.0)
    {
        by_answer
            .entry(case.expected.hash()?)
            .or_default()
            .push(position);
    }
    let commonest = by_answer
        .values()
        .max_by_key(|same| (same.len(), std::cmp::Reverse(same[0])));
    let Some(same) = commonest.filter(|_| problem.kind.has_answers()) else {
        return Ok(None);
    };
    let model = cases[same[0]];
    let mut passed = 0;
    for case in &cases {
        let assessment = exercise::assess(exercise, case, &model.expected).await?;
        passed += usize::from(assessment.credit == 1.0);
    }
    let shown = model
        .answer(problem, &model.expected)?
        .map(|answer| problem.codec().show_answer(&answer));
    Ok(Some(Guess {
        answer: shorten(shown.unwrap_or_default().trim(), 40),
        passed,
        total: cases.len(),
    }))
}
