//! Tests that earn points together.

use super::settings::Limits;
use crate::format::spec::Scoring;
use crate::value::Domain;

/// A position in the problem's groups.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct GroupId(pub usize);

#[derive(Debug)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// How many of a checker's points are full credit on one test, if the problem says so.
    pub test_points: Option<f64>,
    pub requires: Vec<GroupId>,
    pub requires_examples: bool,
    pub domain: Option<Domain>,
    /// These are the problem's, unless the group has its own.
    pub limits: Limits,
}
