//! The error for an input that breaks a constraint.

use rjudge_base::shorten;

use super::expr::{Failure, Formula};

/// Why an input is not in a domain.
#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    /// The constraint that is broken. It reveals nothing about the input.
    pub rule: String,
    /// The value that the input has, if showing it helps the reader.
    pub found: Option<String>,
    /// Whether the fault lies in the constraint rather than in the input.
    pub unusable: bool,
}

impl Violation {
    pub(crate) fn new(rule: String, found: Option<&dyn std::fmt::Display>) -> Self {
        Self {
            rule,
            found: found.map(|found| shorten(&found.to_string(), 40)),
            unusable: false,
        }
    }

    pub(crate) fn of_formula(formula: &Formula, failure: Failure) -> Self {
        match failure {
            Failure::Panics(why) => Self::new(
                format!("`{}` must have a value, but {why}", formula.text),
                None,
            ),
            Failure::Invalid(why) => Self {
                rule: format!("`{}` cannot be evaluated", formula.text),
                found: Some(why),
                unusable: true,
            },
        }
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.found {
            Some(why) if self.unusable => write!(f, "{}: {why}", self.rule),
            Some(found) => write!(f, "{}, but is {found}", self.rule),
            None => f.write_str(&self.rule),
        }
    }
}
