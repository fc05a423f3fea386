//! The game behind Predict the Winner and Stone Game: take a number from either end of a row.

use super::play::{Ending, Move, Play, Side};
use super::show_row;

/// Calls `keep` with the mover's lead on each stretch of each length, shortest first.
fn leads(row: &[i32], mut keep: impl FnMut(&[i64])) -> i64 {
    let mut lead = vec![0_i64; row.len() + 1];
    keep(&lead);
    for length in 1..=row.len() {
        for start in 0..=row.len() - length {
            let left = i64::from(row[start]);
            let right = i64::from(row[start + length - 1]);
            lead[start] = (left - lead[start + 1]).max(right - lead[start]);
        }
        lead.pop();
        keep(&lead);
    }
    lead[0]
}

/// Returns the first player's total minus the second's, when both play as well as they can.
pub fn lead(row: &[i32]) -> i64 {
    leads(row, |_| {})
}

pub fn explain(row: &[i32], tie_wins: bool) -> Play {
    let mut table = Vec::new();
    leads(row, |of_one_length| table.push(of_one_length.to_vec()));
    let mut start = 0;
    let mut totals = [0_i64; 2];
    let mut moves = Vec::new();
    for (turn, length) in (1..=row.len()).rev().enumerate() {
        let rest = &row[start..start + length];
        let takes_left = table[length][start] == i64::from(rest[0]) - table[length - 1][start + 1];
        let (taken, side) = if takes_left {
            (rest[0], Side::Left)
        } else {
            (rest[length - 1], Side::Right)
        };
        totals[turn % 2] += i64::from(taken);
        moves.push((
            show_row(rest),
            Move::Takes {
                number: taken,
                side,
                totals,
            },
        ));
        start += usize::from(takes_left);
    }
    let [first, second] = totals;
    let ending = match (first.cmp(&second), tie_wins) {
        (std::cmp::Ordering::Greater, _) => Ending::Wins,
        (std::cmp::Ordering::Less, _) => Ending::Loses,
        (_, true) => Ending::WinsOnTie,
        (_, false) => Ending::OnlyTies,
    };
    Play {
        ending,
        totals: Some(totals),
        moves,
    }
}
