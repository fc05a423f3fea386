//! Predict the Winner: take from either end of a row. The larger total wins, and a tie goes to the
//! first player.

/// Fills a table of the mover's lead on every stretch of the row.
pub fn by_table(nums: &[i32]) -> bool {
    super::row::lead(nums) >= 0
}

pub(super) fn explain(nums: &[i32]) -> super::play::Play {
    super::row::explain(nums, true)
}
