//! How far a solution gets by always giving the same answer.

use std::collections::HashMap;

use crate::base::{Bytes, shorten};
use crate::exercise::{self, Exercise};
use crate::problem::{Fault, GroupId};
use crate::suite::Case;

/// Nobody guesses a longer answer.
const MAX_GUESS: Bytes = Bytes::kib(4);

pub struct Guess {
    pub answer: String,
    pub passed: usize,
    pub total: usize,
}

/// Gives the group's commonest answer to each of its tests.
pub async fn best_guess(exercise: Exercise<'_>, group: GroupId) -> Result<Option<Guess>, Fault> {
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
        passed += usize::from(
            exercise::assess(exercise, case, &model.expected)
                .await?
                .credit
                == 1.0,
        );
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
