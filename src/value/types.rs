//! The types that a parameter or an answer can have.

use std::fmt;
use std::sync::Arc;

/// One of Rust's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    pub name: &'static str,
    pub signed: bool,
    pub bytes: usize,
}

impl IntType {
    pub const I32: Self = Self::new("i32", true, 4);
    pub const USIZE: Self = Self::new("usize", false, 8);
    pub const ALL: [Self; 12] = [
        Self::new("i8", true, 1),
        Self::new("i16", true, 2),
        Self::I32,
        Self::new("i64", true, 8),
        Self::new("i128", true, 16),
        Self::new("isize", true, 8),
        Self::new("u8", false, 1),
        Self::new("u16", false, 2),
        Self::new("u32", false, 4),
        Self::new("u64", false, 8),
        Self::new("u128", false, 16),
        Self::USIZE,
    ];

    const fn new(name: &'static str, signed: bool, bytes: usize) -> Self {
        Self {
            name,
            signed,
            bytes,
        }
    }

    pub fn min(self) -> i128 {
        if self.signed {
            i128::MIN >> (128 - 8 * self.bytes)
        } else {
            0
        }
    }

    /// Returns the largest value of the type. For `u128`, it returns `i128::MAX`.
    pub fn max(self) -> i128 {
        let value_bits = (8 * self.bytes - usize::from(self.signed)).min(127);
        i128::MAX >> (127 - value_bits)
    }

    pub fn is_u128(self) -> bool {
        !self.signed && self.bytes == 16
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Unit,
    Bool,
    Int(IntType),
    Float,
    Char,
    String,
    Vec(Box<Type>),
    Option(Box<Type>),
    Tuple(Vec<Type>),
    /// `Option<Box<ListNode>>`
    List,
    /// `Option<Rc<RefCell<TreeNode>>>`
    Tree,
    /// One call to a method of a design problem.
    Call(Arc<[Method]>),
}

impl Type {
    pub const NODE_VALUE: Self = Self::Int(IntType::I32);

    /// Whether `wanted` holds for this type or one inside it.
    pub fn contains(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        wanted(self)
            || match self {
                Self::Vec(inner) | Self::Option(inner) => inner.contains(wanted),
                Self::Tuple(fields) => fields.iter().any(|field| field.contains(wanted)),
                Self::Call(methods) => methods.iter().any(|method| {
                    method.returns.contains(wanted)
                        || method.params.iter().any(|param| param.ty.contains(wanted))
                }),
                _ => false,
            }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Int(_) | Self::Float | Self::Char)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => f.write_str(int.name),
            Self::Float => f.write_str("f64"),
            Self::Char => f.write_str("char"),
            Self::String => f.write_str("String"),
            Self::Vec(inner) => write!(f, "Vec<{inner}>"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Tuple(fields) => {
                let fields: Vec<String> = fields.iter().map(Self::to_string).collect();
                write!(
                    f,
                    "({}{})",
                    fields.join(", "),
                    if fields.len() == 1 { "," } else { "" }
                )
            }
            Self::List => f.write_str("Option<Box<ListNode>>"),
            Self::Tree => f.write_str("Option<Rc<RefCell<TreeNode>>>"),
            Self::Call(_) => f.write_str("a call"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Owned,
    Shared,
    Mutable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
}

/// A function, or a method of a design problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub name: String,
    /// How the method takes `self`, or `None` if it does not.
    pub receiver: Option<Passing>,
    pub params: Vec<Param>,
    pub returns: Type,
}
