//! The built-in reference solvers, a module per game.
//!
//! Every function says whether the first player wins when both play as well as they can.
//!
//! ```
//! assert!(!rjudge_problem::solvers::predict_the_winner::by_table(&[0, 0, 7, 6, 5, 6, 1]));
//! ```

mod builtin;
pub mod chalkboard_xor_game;
pub mod divisor_game;
#[doc(hidden)]
pub mod play;
pub mod predict_the_winner;
mod row;
pub mod stone_game;

#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use builtin::{Builtin, Opening};

/// Prints a row of numbers, leaving out the middle of a long one.
fn show_row(row: &[i32]) -> String {
    let join = |part: &[i32]| {
        part.iter()
            .map(i32::to_string)
            .collect::<Vec<_>>()
            .join(",")
    };
    match row.len() {
        0..=20 => format!("[{}]", join(row)),
        length => format!("[{},…,{}]", join(&row[..4]), join(&row[length - 4..])),
    }
}
