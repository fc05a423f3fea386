//! The units of a grade.

use std::fmt;
use std::ops::{Add, Sub};

use rjudge_base::{Mistake, shorten};
use serde::{Deserialize, Serialize};

use super::student::folded;

const MAX_POINTS: f64 = 1e6;
const MAX_QUOTED_CHARS: usize = 200;

/// Points are counted in hundredths, so that a total is exactly the sum of the cells beside it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(from = "f64", into = "f64")]
pub struct Points(i64);

/// A percentage, from 0 to 100.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Percent(pub f64);

impl Points {
    pub const ZERO: Self = Self(0);

    /// Only a whole `share` gives all the points: 99.99% is not rounded up to full marks.
    pub fn times(self, share: f64) -> Self {
        let most = if share < 1.0 {
            (self.0 - 1).max(0)
        } else {
            self.0
        };
        Self(((self.0 as f64 * share).round() as i64).clamp(0, most))
    }

    pub fn less(self, penalty: Percent) -> Self {
        self.times(1.0 - penalty.0 / 100.0)
    }
}

impl Percent {
    pub const ZERO: Self = Self(0.0);
    pub const ALL: Self = Self(100.0);
}

/// This stands for a grade that the server is still judging.
pub const PENDING: &str = "pending";

/// This stands for a grade with a rubric item that nobody has marked yet.
pub const UNMARKED: &str = "unmarked";

/// Writes a grade. A word stands for a missing one, so that a fault never reads as a zero.
pub fn shown(points: Option<Points>) -> String {
    points.map_or_else(|| "ungraded".to_owned(), |points| points.to_string())
}

/// Reads a number as a spreadsheet writes it, such as `-1.5`, `−1,5` or `(1.5)`. An empty cell
/// gives `None`.
pub fn read_number(cell: &str) -> Result<Option<Points>, Mistake> {
    let plain = folded(cell).replace(['−', '–'], "-").replace(' ', "");
    if ["", "-"].contains(&plain.as_str()) {
        return Ok(None);
    }
    let in_brackets = plain
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let plain = match in_brackets.or(plain.strip_suffix('-')) {
        Some(amount) => format!("-{amount}"),
        None => plain,
    };
    let cell = shorten(cell, MAX_QUOTED_CHARS);
    if plain
        .split_once(',')
        .is_some_and(|(_, decimals)| decimals.len() == 3)
    {
        return Err(format!(
            "`{cell}` could have thousands or decimals; write it with a point, as in 7.25"
        )
        .into());
    }
    match plain.replace(',', ".").parse::<f64>() {
        Ok(value) if value.abs() <= MAX_POINTS => Ok(Some(Points::from(value))),
        _ => Err(format!("`{cell}` is not a number; write one such as 7 or -1.5").into()),
    }
}

impl From<f64> for Points {
    fn from(points: f64) -> Self {
        Self((points * 100.0).round() as i64)
    }
}

impl From<Points> for f64 {
    fn from(points: Points) -> Self {
        points.0 as f64 / 100.0
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Points {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl std::iter::Sum for Points {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::ZERO, Self::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.0 * 100.0).round() / 100.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_round_to_hundredths_but_never_up_to_full_marks() {
        let shown = [0.0, 1.0 / 3.0, 0.75, 0.99999, 1.0]
            .map(|share| Points::from(10.0).times(share).to_string());
        assert_eq!(shown, ["0", "3.33", "7.5", "9.99", "10"]);
        assert_eq!((Points::from(0.1) + Points::from(0.2)).to_string(), "0.3");
    }

    #[test]
    fn a_number_is_read_however_it_is_spelled_unless_that_is_unclear() {
        for cell in [
            "-1.5",
            "-1,5",
            "−1,50",
            "- 1.5",
            "(1.50)",
            "1.5-",
            "－１．５",
            "-1.5E+00",
        ] {
            assert_eq!(read_number(cell), Ok(Some(Points::from(-1.5))), "{cell}");
        }
        for cell in ["1,500", "50%", "7/10", "NaN", "inf", "1e9", "1.5.0"] {
            assert!(read_number(cell).is_err(), "{cell}");
        }
    }
}
