//! The Rust-like expressions in constraints. Integers are 128 bits wide, so sums do not overflow.

mod eval;
mod methods;
mod parse;
#[cfg(test)]
mod properties;

use crate::value::Value;

pub use eval::{Scope, integer};
pub use parse::{ParseError, parse, parse_range};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    /// A position among the parameters, followed by the variables of the enclosing closures.
    Variable(usize),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Cast(Box<Expr>, Cast),
    /// An index, or a tuple's field.
    Index(Box<[Expr; 2]>),
    /// A named field of a struct.
    Field(Box<Expr>, String),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    List(Vec<Expr>),
    Method {
        name: &'static str,
        receiver: Box<Expr>,
        arguments: Vec<Expr>,
        closure: Option<Box<Closure>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Int,
    Float,
    Char,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub patterns: Vec<Pattern>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Bind,
    Tuple(Vec<Pattern>),
}

/// An expression, how it was written, and the positions of the parameters that it names.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub text: String,
    pub expr: Expr,
    pub uses: Vec<usize>,
}

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Rust would panic on this input: an index out of bounds, a division by zero.
    Panics(String),
    /// The expression is wrong for every input, or it takes too many steps.
    Invalid(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(text: &str) -> Result<String, Failure> {
        let input = [
            Value::Seq([3, 1, 4, 1].map(Value::Int).to_vec()),
            Value::Str("ab(".into()),
            Value::Int(2),
        ];
        let formula =
            parse(text, &["nums", "s", "k"]).map_err(|error| Failure::Invalid(error.message))?;
        Scope::new(&input)
            .evaluate(&formula.expr)
            .map(|value| value.to_string())
    }

    #[test]
    fn expressions_mean_what_they_mean_in_rust() {
        for (text, value) in [
            ("nums.iter().sum::<i32>() % 2 == 1", "true"),
            ("nums.iter().map(|&x| x as i64 * 2).max().unwrap()", "8"),
            ("nums.windows(2).all(|w| w[0] != w[1])", "true"),
            ("nums.iter().fold(0, |a, b| a ^ b)", "7"),
            (
                "nums.iter().enumerate().filter(|(i, x)| *x > i).count()",
                "2",
            ),
            ("(1..=k).contains(&2) && !(0..k).contains(&k)", "true"),
            ("(0..nums.len()).any(|i| nums[i] == 4)", "true"),
            ("nums[1..].len() + nums[..=k].len()", "6"),
            ("s.chars().filter(|c| c.is_ascii_lowercase()).count()", "2"),
            ("s.starts_with(\"ab\") && s.contains('(')", "true"),
            ("-7 / k + 10_i32.pow(3) + k.min(1) + (1 << 4)", "1014"),
            ("i32::MAX as f64 > 2e9", "true"),
            ("nums.iter().collect::<HashSet<_>>().len()", "3"),
        ] {
            assert_eq!(evaluate(text).as_deref(), Ok(value), "{text}");
        }
    }

    #[test]
    fn a_panic_is_told_from_a_mistake() {
        for text in [
            "nums[9] > 0",
            "1 / (k - 2) > 0",
            "nums[4..].iter().max().unwrap() > 0",
        ] {
            assert!(matches!(evaluate(text), Err(Failure::Panics(_))), "{text}");
        }
        for text in [
            "num.len() > 0",
            "nums.lenn() > 0",
            "nums > 3",
            "k.len() > 0",
            "(0..1 << 60).count() > 0",
        ] {
            assert!(matches!(evaluate(text), Err(Failure::Invalid(_))), "{text}");
        }
    }
}
