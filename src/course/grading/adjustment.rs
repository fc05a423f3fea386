//! The instructor's last word on a mark.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::points::Points;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjustment {
    /// These replace the judge's points after lateness. A rubric's marks come on top.
    pub points: Option<Points>,
    /// This is added after that. It is negative for a deduction.
    pub change: Option<Points>,
    /// The student reads this. It may be empty.
    pub comment: String,
}

/// An adjustment, and the mark that it was made to.
#[derive(Serialize, Deserialize)]
pub struct Adjusted {
    #[serde(flatten)]
    pub adjustment: Adjustment,
    /// The points that the judge gave, after lateness.
    pub before: Option<Points>,
    /// The hash of the source when the adjustment was first made.
    pub source_hash: Option<String>,
}

impl Adjustment {
    /// The result is never negative. A change alone leaves an ungraded mark ungraded.
    pub fn applied_to(&self, judged: Option<Points>, by_hand: Points) -> Option<Points> {
        let points = self.points.or(judged)? + by_hand + self.change.unwrap_or_default();
        Some(points.max(Points::ZERO))
    }

    /// Adds a second adjustment to the same mark. Changes add up, and comments are joined.
    pub fn merge(&mut self, other: Self) {
        self.points = other.points.or(self.points);
        self.change = match (self.change, other.change) {
            (Some(first), Some(second)) => Some(first + second),
            (first, second) => first.or(second),
        };
        if !self.comment.is_empty() && !other.comment.is_empty() {
            self.comment += "; ";
        }
        self.comment += &other.comment;
    }
}

/// Writes, for example, "the instructor took off 1.5: Style".
impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut actions = Vec::new();
        if let Some(points) = self.points {
            actions.push(format!("set the points to {points}"));
        }
        match self.change {
            Some(change) if change < Points::ZERO => {
                actions.push(format!("took off {}", -f64::from(change)));
            }
            Some(change) => actions.push(format!("added {change}")),
            None => {}
        }
        if actions.is_empty() {
            actions.push("commented".to_owned());
        }
        write!(f, "the instructor {}", actions.join(" and "))?;
        if !self.comment.is_empty() {
            write!(f, ": {}", self.comment)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_replace_and_a_change_adds_but_never_below_zero() {
        let adjusted = |points: Option<f64>, change: Option<f64>, judged: Option<f64>| {
            let adjustment = Adjustment {
                points: points.map(Points::from),
                change: change.map(Points::from),
                comment: String::new(),
            };
            adjustment
                .applied_to(judged.map(Points::from), Points::ZERO)
                .map(f64::from)
        };
        assert_eq!(adjusted(Some(7.0), Some(0.5), Some(2.0)), Some(7.5));
        assert_eq!(adjusted(None, Some(-1.5), Some(1.0)), Some(0.0));
        assert_eq!(adjusted(Some(7.0), None, None), Some(7.0));
        assert_eq!(adjusted(None, Some(1.0), None), None);
    }
}
