//! Chalkboard XOR Game: a move erases any number, and whoever starts a turn with an XOR of 0 wins.

use super::play::{Move, Play};
use super::show_row;

fn xor(nums: &[i32]) -> i32 {
    nums.iter().fold(0, |all, number| all ^ number)
}

/// With an even count and a nonzero XOR, some number differs from the XOR, and erasing that one is
/// safe.
pub fn by_parity(nums: &[i32]) -> bool {
    xor(nums) == 0 || nums.len().is_multiple_of(2)
}

pub(super) fn explain(nums: &[i32]) -> Play {
    let mut board = nums.to_vec();
    let mut moves = Vec::new();
    while xor(&board) != 0 {
        let all = xor(&board);
        let position = show_row(&board);
        let erased = board.remove(board.iter().position(|number| *number != all).unwrap_or(0));
        moves.push((
            position,
            Move::Erases {
                number: erased,
                xor_before: all,
            },
        ));
    }
    moves.push((show_row(&board), Move::StartsWithZero));
    Play::decided(by_parity(nums), moves)
}
