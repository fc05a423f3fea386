//! Stone Game: take from either end of a row of piles, even in count and odd in sum. The larger
//! total wins.

/// Fills a table of the mover's lead on every stretch of the row.
pub fn by_table(piles: &[i32]) -> bool {
    super::row::lead(piles) > 0
}

/// The first player can take all the even positions or all the odd ones, and so wins unless the two
/// hold the same.
///
/// An odd sum rules that out, so this is true for every valid game. It proves nothing for a row of
/// odd length.
pub fn by_positions(piles: &[i32]) -> bool {
    let total = |first: usize| {
        piles
            .iter()
            .skip(first)
            .step_by(2)
            .map(|pile| i64::from(*pile))
            .sum::<i64>()
    };
    total(0) != total(1)
}

pub(super) fn explain(piles: &[i32]) -> super::play::Play {
    super::row::explain(piles, false)
}
