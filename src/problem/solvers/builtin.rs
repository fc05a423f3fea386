//! The solvers as references that a problem file can name.

use serde::{Deserialize, Serialize};

use super::play::Play;
use super::{chalkboard_xor_game, divisor_game, predict_the_winner, stone_game};
use crate::value::Value;

/// Longer rows are not solved here, because the table takes quadratic time and the judge fills it
/// outside the sandbox's limits.
const MAX_TABLE_LENGTH: usize = 20_000;
const MAX_EXPLAINED_LENGTH: usize = 1000;
const MAX_EXPLAINED_NUMBER: i32 = 1_000_000;

#[derive(Clone, Copy, Debug)]
enum Game {
    Number {
        solve: fn(i32) -> bool,
        explain: fn(i32) -> Play,
    },
    Row {
        solve: fn(&[i32]) -> bool,
        explain: fn(&[i32]) -> Play,
        max_length: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    game: Game,
}

impl Builtin {
    pub const ALL: [Self; 4] = [
        Self {
            name: "divisor-game",
            game: Game::Number {
                solve: divisor_game::by_parity,
                explain: divisor_game::explain,
            },
        },
        Self::row(
            "predict-the-winner",
            predict_the_winner::by_table,
            predict_the_winner::explain,
            MAX_TABLE_LENGTH,
        ),
        Self::row(
            "stone-game",
            stone_game::by_table,
            stone_game::explain,
            MAX_TABLE_LENGTH,
        ),
        Self::row(
            "chalkboard-xor-game",
            chalkboard_xor_game::by_parity,
            chalkboard_xor_game::explain,
            usize::MAX,
        ),
    ];

    const fn row(
        name: &'static str,
        solve: fn(&[i32]) -> bool,
        explain: fn(&[i32]) -> Play,
        max_length: usize,
    ) -> Self {
        Self {
            name,
            game: Game::Row {
                solve,
                explain,
                max_length,
            },
        }
    }

    /// The type of the one parameter. The answer is a `bool`.
    pub fn parameter_type(self) -> &'static str {
        match self.game {
            Game::Number { .. } => "i32",
            Game::Row { .. } => "Vec<i32>",
        }
    }

    pub fn solve(self, input: &[Value]) -> Result<Value, String> {
        Ok(Value::Bool(match self.game {
            Game::Number { solve, .. } => solve(number(&input[0])),
            Game::Row { max_length, .. } if input[0].items().len() > max_length => {
                return Err(format!("it takes at most {max_length} numbers"));
            }
            Game::Row { solve, .. } => solve(&numbers(&input[0])),
        }))
    }

    /// The game that `input` starts, unless it is too large for its best play to help a reader.
    pub fn opening(self, input: &[Value]) -> Option<Opening> {
        let numbers = match self.game {
            Game::Number { .. } => Some(number(&input[0]))
                .filter(|n| *n <= MAX_EXPLAINED_NUMBER)
                .map(|n| vec![n]),
            Game::Row { .. } => {
                (input[0].items().len() <= MAX_EXPLAINED_LENGTH).then(|| numbers(&input[0]))
            }
        };
        Some(Opening {
            game: self.name.to_owned(),
            numbers: numbers?,
        })
    }

    /// Describes the best play in English.
    pub fn explain(self, input: &[Value]) -> Option<String> {
        Some(self.opening(input)?.best_play()?.to_string())
    }
}

/// The start of a game. A report keeps it, so that a page can tell the play in any language.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opening {
    game: String,
    numbers: Vec<i32>,
}

impl Opening {
    pub fn best_play(&self) -> Option<Play> {
        let builtin = Builtin::ALL.iter().find(|it| it.name == self.game)?;
        Some(match builtin.game {
            Game::Number { explain, .. } => explain(*self.numbers.first()?),
            Game::Row { explain, .. } => explain(&self.numbers),
        })
    }
}

/// The value is an `i32`, because loading a problem checks the type of its parameter.
fn number(value: &Value) -> i32 {
    value.as_int().unwrap_or(0) as i32
}

fn numbers(value: &Value) -> Vec<i32> {
    value.items().iter().map(number).collect()
}
