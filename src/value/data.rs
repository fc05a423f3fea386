//! Values of every type.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// The arguments of one test, in the order of the parameters.
pub type Input = Vec<Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// `None`, `()`, or a missing child in a tree.
    Null,
    Bool(bool),
    Int(i128),
    /// A `u128` above `i128::MAX`.
    Huge(u128),
    Float(Float),
    Char(char),
    Str(String),
    /// A vector, a tuple, a list, or a tree in level order.
    Seq(Vec<Value>),
    /// A method's position in its design problem, and the arguments.
    Call(usize, Vec<Value>),
}

impl Value {
    pub fn float(number: f64) -> Self {
        Self::Float(Float(number))
    }

    pub fn unsigned(number: u128) -> Self {
        i128::try_from(number).map_or(Self::Huge(number), Self::Int)
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i128)
    }

    /// Joins the characters among `items` into a string.
    pub fn string_of(items: &[Self]) -> Self {
        Self::Str(
            items
                .iter()
                .filter_map(|item| {
                    if let Self::Char(letter) = item {
                        Some(letter)
                    } else {
                        None
                    }
                })
                .collect(),
        )
    }

    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Huge(number) => Some(*number as f64),
            Self::Float(number) => Some(number.0),
            _ => None,
        }
    }

    /// Returns the items of a sequence or the arguments of a call. Any other value has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Seq(items) | Self::Call(_, items) => items,
            _ => &[],
        }
    }

    /// The length of a sequence, or of a string in characters.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Seq(items) => Some(items.len()),
            Self::Str(text) => Some(text.chars().count()),
            _ => None,
        }
    }
}

/// An `f64` with a total order, so that values can be sorted and kept in sets.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl Float {
    /// Adding zero turns -0 into 0.
    fn canonical(self) -> f64 {
        self.0 + 0.0
    }
}

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.canonical().total_cmp(&other.canonical())
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.canonical().to_bits().hash(state);
    }
}
