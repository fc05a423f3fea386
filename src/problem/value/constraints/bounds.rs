//! The range that a number or a length must be in.

use rjudge_base::Mistake;

use super::expr::{self, Expr, Failure, Formula, ParseError, Scope};
use crate::value::{IntType, Value};

/// A range whose ends may name other parameters.
#[derive(Clone, Debug)]
pub struct Bounds(pub Formula);

impl Bounds {
    /// Returns the inclusive ends for this input, limited to `within`. If the range is empty, the
    /// first is above the second.
    pub fn integers(&self, input: &[Value], within: (i128, i128)) -> Result<(i128, i128), Failure> {
        let (start, end, inclusive) = Scope::new(input).ends(&self.0.expr)?;
        let whole = |value: Value| match value {
            Value::Int(number) => Ok(number),
            Value::Huge(_) => Ok(i128::MAX),
            Value::Float(number) if number.0.fract() == 0.0 => Ok(number.0 as i128),
            other => Err(Failure::Invalid(format!("{other} is not an integer"))),
        };
        let low = start.map(whole).transpose()?.unwrap_or(within.0);
        let high = end
            .map(whole)
            .transpose()?
            .map_or(within.1, |end| end.saturating_sub((!inclusive).into()));
        Ok((low.max(within.0), high.min(within.1)))
    }

    pub fn floats(&self, input: &[Value]) -> Result<(f64, f64), Failure> {
        let (start, end, inclusive) = Scope::new(input).ends(&self.0.expr)?;
        let number = |value: Value| {
            value
                .as_f64()
                .ok_or_else(|| Failure::Invalid(format!("{value} is not a number")))
        };
        let high = end.map(number).transpose()?.map_or(f64::MAX, |end| {
            if inclusive { end } else { end.next_down() }
        });
        Ok((start.map(number).transpose()?.unwrap_or(f64::MIN), high))
    }

    /// The parameter that is the whole range, as in `len = "m"`.
    pub fn only_parameter(&self) -> Option<usize> {
        match &self.0.expr {
            Expr::Range {
                start: Some(start),
                end: Some(end),
                inclusive: true,
            } if start == end => match **start {
                Expr::Variable(at) => Some(at),
                _ => None,
            },
            _ => None,
        }
    }

    /// Writes the range as a reader would, around the name of what it bounds.
    pub fn describe(&self, of: &str) -> String {
        let text = &self.0.text;
        match (text.split_once("..="), text.split_once("..")) {
            (Some((low, high)), _) if !low.is_empty() => {
                format!("{} ≤ {of} ≤ {}", low.trim(), high.trim())
            }
            (None, Some((low, high))) if !low.is_empty() && !high.is_empty() => {
                format!("{} ≤ {of} < {}", low.trim(), high.trim())
            }
            (_, Some(_)) => format!("{of} in {text}"),
            (_, None) => format!("{of} == {text}"),
        }
    }

    pub fn parse(written: &toml::Value, params: &[&str]) -> Result<Self, ParseError> {
        let text = match written {
            toml::Value::String(text) => text.clone(),
            toml::Value::Integer(_) | toml::Value::Float(_) => written.to_string(),
            _ => return Err("write a range, such as \"1..=100\"".into()),
        };
        expr::parse_range(&text, params).map(Self).map_err(|error| {
            error.within(&format!("\"{text}\" is not a range such as \"1..=100\""))
        })
    }

    /// Refuses a range of constants that is empty, or that the type cannot hold.
    pub fn parse_integers(
        written: &toml::Value,
        params: &[&str],
        int: IntType,
    ) -> Result<Self, ParseError> {
        let bounds = Self::parse(written, params)?;
        if bounds.0.uses.is_empty() {
            let text = &bounds.0.text;
            let evaluate = |within| {
                bounds
                    .integers(&[], within)
                    .map_err(|(Failure::Invalid(e) | Failure::Panics(e))| e)
            };
            let (low, high) = evaluate((i128::MIN, i128::MAX))?;
            if low > high {
                return Err(format!("\"{text}\" is empty; put the lower end first").into());
            }
            if (low != i128::MIN && low < int.min())
                || (high != i128::MAX && high > int.max())
                || low > int.max()
            {
                return Err(format!(
                    "\"{text}\" does not fit in {}; narrow it or widen the type",
                    int.name
                )
                .into());
            }
        }
        Ok(bounds)
    }
}

/// Reads a range of sizes whose ends are constants.
pub fn range_of_sizes(written: &toml::Value) -> Result<std::ops::RangeInclusive<usize>, Mistake> {
    let bounds =
        Bounds::parse_integers(written, &[], IntType::USIZE).map_err(|error| error.message)?;
    match bounds.integers(&[], (0, i128::MAX)) {
        Ok((low, high)) if low > high => Err("the range holds no size; raise its upper end".into()),
        Ok((low, high)) if high != i128::MAX => Ok(low as usize..=high as usize),
        _ => Err("give the range an upper end, as in \"1..=1000\"".into()),
    }
}
