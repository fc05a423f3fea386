//! A game that both players play as well as they can, move by move.

use std::fmt;

pub struct Play {
    /// How it ends for the first player.
    pub ending: Ending,
    /// Each player's total at the end, in a game that keeps totals.
    pub totals: Option<[i64; 2]>,
    /// Each move, with the position before it. The first player starts, and they take turns.
    pub moves: Vec<(String, Move)>,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Wins,
    Loses,
    WinsOnTie,
    OnlyTies,
}

#[derive(Clone, Copy)]
pub enum Move {
    Takes {
        number: i32,
        side: Side,
        totals: [i64; 2],
    },
    Subtracts(i32),
    Stuck,
    Erases {
        number: i32,
        xor_before: i32,
    },
    StartsWithZero,
}

#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

impl Play {
    /// A game with no totals, and so no ties.
    pub(super) fn decided(first_wins: bool, moves: Vec<(String, Move)>) -> Self {
        Self {
            ending: if first_wins {
                Ending::Wins
            } else {
                Ending::Loses
            },
            totals: None,
            moves,
        }
    }

    /// A line for each move: the position, and what `describe` says of the player and the move.
    pub fn lines(&self, describe: impl Fn(&'static str, Move) -> String) -> String {
        let widths = self.moves.iter().map(|(it, _)| it.chars().count());
        let width = widths.max().unwrap_or(0);
        let turns = self.moves.iter().zip(["first", "second"].iter().cycle());
        turns
            .map(|((position, step), player)| {
                format!("\n{position:width$}  {}", describe(player, *step))
            })
            .collect()
    }

    pub fn summary(&self) -> String {
        let ending = match self.ending {
            Ending::Wins => "wins",
            Ending::Loses => "loses",
            Ending::WinsOnTie => "wins on a tie",
            Ending::OnlyTies => "only ties",
        };
        let totals = self
            .totals
            .map(|[first, second]| format!(", {first} to {second}"));
        format!(
            "With best play the first player {ending}{}.",
            totals.unwrap_or_default()
        )
    }
}

impl Move {
    pub fn describe(player: &str, step: Self) -> String {
        match step {
            Self::Takes {
                number,
                side,
                totals: [first, second],
            } => format!(
                "{player} takes {number} from the {}: {first} to {second}",
                side.name()
            ),
            Self::Subtracts(number) => format!("{player} subtracts {number}"),
            Self::Stuck => format!("{player} cannot move and loses"),
            Self::Erases { number, xor_before } => format!(
                "{player} erases {number}: the XOR goes from {xor_before} to {}",
                xor_before ^ number
            ),
            Self::StartsWithZero => format!("{player} starts with an XOR of 0 and wins"),
        }
    }
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.summary(), self.lines(Move::describe))
    }
}
