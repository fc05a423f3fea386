//! Prints values and inputs in the notation.

use std::fmt::{self, Write};

use crate::value::{Signature, Value};

/// Prints the value in the notation, which is JSON where JSON has such a value, and otherwise Rust.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Huge(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{:?}", number.0),
            Self::Char(letter) => write!(f, "{}", serde_json::Value::from(letter.to_string())),
            Self::Str(text) => write!(f, "{}", serde_json::Value::from(text.as_str())),
            Self::Seq(items) | Self::Call(_, items) => {
                f.write_char('[')?;
                for (position, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if position == 0 { "" } else { "," })?;
                }
                f.write_char(']')
            }
            Self::Map(entries) => {
                f.write_char('{')?;
                for (position, entry) in entries.iter().enumerate() {
                    if let [key, value] = entry.items() {
                        write!(f, "{}{key}:{value}", if position == 0 { "" } else { "," })?;
                    }
                }
                f.write_char('}')
            }
            Self::Variant(label, fields) => {
                write!(
                    f,
                    "{}{}",
                    label.name,
                    label.enclose(fields.iter().map(Self::to_string))
                )
            }
        }
    }
}

/// Returns an input as the named values that a reader sees. For a design problem, these are `calls`
/// and `args`.
pub fn named(signature: &Signature, input: &[Value]) -> Vec<(String, Value)> {
    let (Some((name, methods)), Some((calls, first))) = (&signature.design, input.split_last())
    else {
        return signature
            .inputs
            .iter()
            .map(|param| param.name.clone())
            .zip(input.iter().cloned())
            .collect();
    };
    let mut names = vec![Value::Str(name.clone())];
    let mut args = vec![Value::Seq(first.to_vec())];
    for call in calls.items() {
        if let Value::Call(method, arguments) = call {
            names.push(Value::Str(methods[*method].name.clone()));
            args.push(Value::Seq(arguments.clone()));
        }
    }
    vec![
        ("calls".to_owned(), Value::Seq(names)),
        ("args".to_owned(), Value::Seq(args)),
    ]
}

/// Prints `nums = [1,5,2], k = 3`.
pub fn print_input(signature: &Signature, input: &[Value]) -> String {
    named(signature, input)
        .iter()
        .map(|(name, value)| format!("{name} = {value}"))
        .collect::<Vec<_>>()
        .join(", ")
}
