//! Values of every type.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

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
    /// A vector, a tuple, a list, a set from its smallest item, or a tree in level order.
    Seq(Vec<Value>),
    /// A method's position in its design problem, and the arguments.
    Call(usize, Vec<Value>),
    /// The entries of a map from its smallest key, each as a sequence of the key and the value.
    Map(Vec<Value>),
    /// A struct, or a variant of an enum, with its fields.
    Variant(Arc<Label>, Box<[Value]>),
}

/// The name of a struct or a variant. A value holds it, and so can be printed without its type.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// The variant's position in its enum. It comes first, so that values sort as they do in Rust.
    pub position: usize,
    pub name: String,
    pub fields: Fields,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fields {
    None,
    /// The only field is `()`, as in `Ok(())`.
    Unit,
    Unnamed,
    Named(Vec<String>),
}

impl Label {
    /// The word that starts a line of text for this variant: its name in snake case.
    pub fn tag(&self) -> String {
        let mut tag = String::new();
        let mut is_in_word = false;
        for letter in self.name.chars() {
            if letter.is_uppercase() && is_in_word {
                tag.push('_');
            }
            is_in_word = letter.is_lowercase();
            tag.extend(letter.to_lowercase());
        }
        tag
    }

    /// Writes the fields as Rust does after the name.
    pub fn enclose(&self, fields: impl Iterator<Item = String>) -> String {
        match &self.fields {
            Fields::None => String::new(),
            Fields::Unit => "(())".to_owned(),
            Fields::Unnamed => format!("({})", fields.collect::<Vec<_>>().join(", ")),
            Fields::Named(names) => {
                let pairs = names.iter().zip(fields);
                let pairs: Vec<String> = pairs.map(|(name, it)| format!("{name}: {it}")).collect();
                format!(" {{ {} }}", pairs.join(", "))
            }
        }
    }
}

impl Value {
    pub fn float(number: f64) -> Self {
        Self::Float(Float(number))
    }

    /// Holds an `f32` as the `f64` with the same shortest decimal form, so that 0.1 prints as 0.1.
    pub fn single(number: f32) -> Self {
        let decimal = format!("{number:e}").parse::<f64>().ok();
        let decimal = decimal.filter(|wide| *wide as f32 == number);
        Self::float(decimal.unwrap_or(number.into()))
    }

    pub fn unsigned(number: u128) -> Self {
        i128::try_from(number).map_or(Self::Huge(number), Self::Int)
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i128)
    }

    /// Joins the characters among `items` into a string.
    pub fn string_of(items: &[Self]) -> Self {
        let letter = |item: &Self| match item {
            Self::Char(letter) => Some(*letter),
            _ => None,
        };
        Self::Str(items.iter().filter_map(letter).collect())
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

    /// Returns the values directly inside this one: items, entries, arguments or fields.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Seq(items) | Self::Call(_, items) | Self::Map(items) => items,
            Self::Variant(_, fields) => fields,
            _ => &[],
        }
    }

    pub fn items_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Seq(items) | Self::Call(_, items) | Self::Map(items) => items,
            Self::Variant(_, fields) => fields,
            _ => &mut [],
        }
    }

    /// The position of the method that is called, or of the variant.
    pub fn choice(&self) -> Option<usize> {
        match self {
            Self::Call(method, _) => Some(*method),
            Self::Variant(label, _) => Some(label.position),
            _ => None,
        }
    }

    /// The length of a sequence, or of a string in characters.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Seq(items) | Self::Map(items) => Some(items.len()),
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
