//! Code whose literals have been taken out, so that others can take their place.

use std::collections::BTreeSet;
use std::mem::discriminant;

use crate::value::Value;

/// This word stands in a form's code for each of its holes.
pub const HOLE: &str = "__hole";
/// This word stands between the two sides of a comparison.
pub const VERSUS: &str = "__versus";
/// A float is held as a whole number of millionths.
pub const FLOAT_UNIT: i128 = 1_000_000;

#[derive(Clone, Debug)]
pub enum Term {
    /// A number is a [`Value::Int`], and any other literal a [`Value::Str`].
    Literal(Literal, Value),
    List(Brackets, Vec<Term>),
    Form(Form),
}

/// A kind of literal. A number has its suffix, such as `u8`.
#[derive(Clone, Debug)]
pub enum Literal {
    Int(String),
    Float(String),
    Char,
    Byte,
    Text,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    Vec,
    Array,
    Slice,
    MutableSlice,
    /// Any number of statements.
    Statements,
    /// One statement or none.
    Optional,
}

#[derive(Clone, Debug)]
pub struct Form {
    pub code: String,
    /// Forms of one family have the same type, as the variants of an enum do.
    pub family: String,
    pub holes: Vec<Hole>,
    /// Whether its code names a variable of its test.
    pub has_variable: bool,
}

#[derive(Clone, Debug)]
pub struct Hole {
    /// Where its value goes, such as `Stack::new/0#0` for the first literal in the first argument.
    pub key: String,
    pub term: Term,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub role: Role,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It must stay where it is, as a `let` must.
    Setup,
    /// It calls the crate, and may be repeated or left out.
    Action,
    /// It is the instructor's own check, which the reference must pass.
    Check,
    /// Its code is an expression whose value the reference decides.
    Value { is_on_the_left: bool },
    /// Its code is a condition whose truth the reference decides. `question` names what it asks.
    Truth { question: String, answer: bool },
}

impl Term {
    /// Whether the two seem to have the same type.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(one, _), Self::Literal(other, _)) => {
                discriminant(one) == discriminant(other)
            }
            (Self::List(_, ones), Self::List(_, others)) => {
                let firsts = ones.first().zip(others.first());
                firsts.is_none_or(|(one, other)| one.is_like(other))
            }
            (Self::Form(one), Self::Form(other)) => {
                one.family == other.family && (one.code != other.code || one.is_same(other))
            }
            _ => false,
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(_, items) => items,
            Self::Literal(..) | Self::Form(_) => &[],
        }
    }

    pub fn form(&self) -> Option<&Form> {
        match self {
            Self::Form(form) => Some(form),
            Self::Literal(..) | Self::List(..) => None,
        }
    }
}

impl Form {
    /// Whether the two differ only in their values.
    pub fn is_same(&self, other: &Self) -> bool {
        let mut holes = self.holes.iter().zip(&other.holes);
        self.code == other.code && holes.all(|(one, other)| one.term.is_like(&other.term))
    }
}

/// The names, keywords and numbers in `code`.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let parts = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    parts.filter(|word| !word.is_empty())
}

pub fn word_set(code: &str) -> BTreeSet<String> {
    words(code).map(str::to_owned).collect()
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Replaces `old` in `code`, except where it is a part of a longer name.
pub fn replace_word(code: &str, old: &str, new: &str) -> String {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut replaced = String::new();
    let mut end = 0;
    for (start, _) in code.match_indices(old) {
        let (before, after) = (&code[..start], &code[start + old.len()..]);
        let is_part = (old.starts_with(is_name) && before.ends_with(is_name))
            || (old.ends_with(is_name) && after.starts_with(is_name));
        if !is_part {
            replaced.extend([&code[end..start], new]);
            end = start + old.len();
        }
    }
    replaced + &code[end..]
}
