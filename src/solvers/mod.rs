//! The built-in reference solvers, a module per game.
//!
//! Every function says whether the first player wins when both play as well as they can.
//!
//! ```
//! assert!(!rjudge::solvers::predict_the_winner::by_table(&[0, 0, 7, 6, 5, 6, 1]));
//! ```

mod builtin;
pub mod chalkboard_xor_game;
pub mod divisor_game;
pub mod predict_the_winner;
mod row;
pub mod stone_game;

#[cfg(test)]
mod tests;

pub(crate) use builtin::Builtin;

/// Names the player who makes move number `turn`, counting from 0.
fn player(turn: usize) -> &'static str {
    ["first", "second"][turn % 2]
}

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

/// Prints a summary, and then a line for each move with the position before it.
fn line_of_play(summary: &str, moves: &[(String, String)]) -> String {
    let width = moves
        .iter()
        .map(|(position, _)| position.chars().count())
        .max()
        .unwrap_or(0);
    let lines = moves
        .iter()
        .map(|(position, action)| format!("\n{position:width$}  {action}"));
    std::iter::once(summary.to_owned()).chain(lines).collect()
}
