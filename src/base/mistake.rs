//! The error of a reader or a parser, to which each caller adds where it was reading.

use std::fmt;

/// What is wrong with something that a person wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The innermost place comes first, as in "line 3" and then "problem.yaml".
    places: Vec<String>,
    what: String,
}

impl Mistake {
    /// Adds a place that holds those which are known so far.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.places.push(place.to_string());
        self
    }
}

impl From<String> for Mistake {
    fn from(what: String) -> Self {
        Self {
            places: Vec::new(),
            what,
        }
    }
}

impl From<&str> for Mistake {
    fn from(what: &str) -> Self {
        what.to_owned().into()
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in self.places.iter().rev() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.what)
    }
}

impl std::error::Error for Mistake {}
