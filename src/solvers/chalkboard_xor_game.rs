//! Chalkboard XOR Game: a move erases any number, and whoever starts a turn with an XOR of 0 wins.

use super::{line_of_play, player, show_row};

fn xor(nums: &[i32]) -> i32 {
    nums.iter().fold(0, |all, number| all ^ number)
}

/// With an even count and a nonzero XOR, some number differs from the XOR, and erasing that one is
/// safe.
pub fn by_parity(nums: &[i32]) -> bool {
    xor(nums) == 0 || nums.len().is_multiple_of(2)
}

pub(super) fn explain(nums: &[i32]) -> String {
    let summary = format!(
        "With best play the first player {}.",
        if by_parity(nums) { "wins" } else { "loses" }
    );
    let mut board = nums.to_vec();
    let mut moves = Vec::new();
    while xor(&board) != 0 {
        let all = xor(&board);
        let position = show_row(&board);
        let erased = board.remove(board.iter().position(|number| *number != all).unwrap_or(0));
        moves.push((
            position,
            format!(
                "{} erases {erased}: the XOR goes from {all} to {}",
                player(moves.len()),
                all ^ erased
            ),
        ));
    }
    moves.push((
        show_row(&board),
        format!("{} starts with an XOR of 0 and wins", player(moves.len())),
    ));
    line_of_play(&summary, &moves)
}
