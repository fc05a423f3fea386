//! Divisor Game: a move subtracts a proper divisor from `n`, and whoever cannot move loses.

use super::play::{Move, Play};

/// Fills a table of the winning numbers up to `n`.
pub fn by_table(n: i32) -> bool {
    let n = usize::try_from(n).unwrap_or(0);
    let mut wins = vec![false; n + 1];
    for number in 2..=n {
        wins[number] =
            (1..=number / 2).any(|divisor| number % divisor == 0 && !wins[number - divisor]);
    }
    wins[n]
}

/// An odd number has only odd divisors, so every move from it hands over an even number.
pub fn by_parity(n: i32) -> bool {
    n > 0 && n % 2 == 0
}

pub(super) fn explain(mut n: i32) -> Play {
    let first_wins = by_parity(n);
    let mut moves = Vec::new();
    while n > 1 {
        // The largest odd divisor wins from an even number, and keeps the game short from an odd
        // one.
        let divisor = (1..=n / 2)
            .rev()
            .find(|divisor| divisor % 2 == 1 && n % divisor == 0)
            .unwrap_or(1);
        moves.push((n.to_string(), Move::Subtracts(divisor)));
        n -= divisor;
    }
    moves.push((n.to_string(), Move::Stuck));
    Play::decided(first_wins, moves)
}
