//! What is marked by hand, on top of the judge's points.

use serde::{Deserialize, Serialize};

use super::points::Points;
use super::schedule::Lateness;
use super::student::folded;

/// One thing that a marker looks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RubricItem {
    pub item: String,
    pub points: Points,
}

/// What a marker gave for one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemMark {
    pub item: String,
    pub points: Points,
    /// The student reads this.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
}

/// What one student's marks on a rubric come to.
#[derive(Clone, Copy, Debug, Default)]
pub struct RubricScore {
    /// The sum of the marks so far, after any late penalty.
    pub points: Points,
    pub lacks_a_mark: bool,
}

impl RubricItem {
    /// Letter case and spacing do not matter.
    pub fn is_named(&self, name: &str) -> bool {
        folded(&self.item)
            .split_whitespace()
            .eq(folded(name).split_whitespace())
    }

    pub fn mark_among<'a>(&self, marks: &'a [ItemMark]) -> Option<&'a ItemMark> {
        marks.iter().find(|mark| self.is_named(&mark.item))
    }

    /// A mark from before the item was made worth less counts as full marks.
    pub fn points_among(&self, marks: &[ItemMark]) -> Option<Points> {
        Some(self.mark_among(marks)?.points.min(self.points))
    }
}

impl RubricScore {
    /// Late work loses the same share of these points as of the judge's.
    pub fn of(rubric: &[RubricItem], marks: &[ItemMark], late: Option<Lateness>) -> Self {
        let given = rubric.iter().map(|item| item.points_among(marks));
        Self {
            points: given
                .clone()
                .flatten()
                .sum::<Points>()
                .less(Lateness::penalty_of(late)),
            lacks_a_mark: given.into_iter().any(|points| points.is_none()),
        }
    }
}
