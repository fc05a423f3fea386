//! Evaluates expressions, apart from their methods.

use std::borrow::Cow;
use std::cmp::Ordering;

use rjudge_base::shorten;

use super::{Cast, Closure, Expr, Failure, Operator, Pattern};
use crate::value::Value;
use crate::value::data::Fields;

/// One expression may take this many steps on one input.
const MAX_STEPS: usize = 50_000_000;
/// The lists and closures of one expression may copy this many parts, counting those inside others.
const MAX_COPIED_PARTS: usize = 50_000_000;
/// Copying, comparing and dropping a value all recurse as deep as it nests.
const MAX_VALUE_DEPTH: usize = 256;
const MAX_RANGE_ITEMS: i128 = 4_000_000;

pub type Evaluated<'a> = Result<Cow<'a, Value>, Failure>;

pub struct Scope<'a> {
    params: &'a [Value],
    locals: Vec<Value>,
    steps_left: usize,
    copies_left: usize,
}

pub fn wrong_type(wanted: &str, found: &Value) -> Failure {
    Failure::Invalid(format!(
        "expected {wanted}, found {}",
        shorten(&found.to_string(), 30)
    ))
}

pub fn integer(value: &Value) -> Result<i128, Failure> {
    value
        .as_int()
        .ok_or_else(|| wrong_type("an integer", value))
}

pub fn truth(value: &Value) -> Result<bool, Failure> {
    match value {
        Value::Bool(flag) => Ok(*flag),
        other => Err(wrong_type("true or false", other)),
    }
}

impl<'a> Scope<'a> {
    pub fn new(params: &'a [Value]) -> Self {
        Self {
            params,
            locals: Vec::new(),
            steps_left: MAX_STEPS,
            copies_left: MAX_COPIED_PARTS,
        }
    }

    pub fn holds(&mut self, condition: &'a Expr) -> Result<bool, Failure> {
        truth(&*self.evaluate(condition)?)
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        let too_slow =
            || Failure::Invalid(format!("it takes more than the limit of {MAX_STEPS} steps"));
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(too_slow)?;
        Ok(())
    }

    /// Counts the parts inside `value`, which lies `depth` levels deep. A few steps can double a
    /// value again and again, so the limit on steps alone does not bound the memory.
    fn count_copy(&mut self, value: &Value, depth: usize) -> Result<(), Failure> {
        if depth > MAX_VALUE_DEPTH {
            return Err(Failure::Invalid(format!(
                "it makes a value that nests deeper than the limit of {MAX_VALUE_DEPTH}"
            )));
        }
        let parts = match value {
            Value::Str(text) => text.len() / size_of::<Value>(),
            _ => value.items().len(),
        };
        self.copies_left = self.copies_left.checked_sub(parts).ok_or_else(|| {
            Failure::Invalid(format!(
                "it copies more than the limit of {MAX_COPIED_PARTS} values"
            ))
        })?;
        value
            .items()
            .iter()
            .try_for_each(|item| self.count_copy(item, depth + 1))
    }

    /// Evaluates an expression whose value is kept inside another value.
    fn copy_of(&mut self, expr: &'a Expr) -> Result<Value, Failure> {
        let value = self.evaluate(expr)?;
        self.count_copy(&value, 0)?;
        Ok(value.into_owned())
    }

    pub fn evaluate(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        self.spend(1)?;
        Ok(Cow::Owned(match expr {
            Expr::Literal(value) => return Ok(Cow::Borrowed(value)),
            Expr::Variable(at) => match self.params.get(*at) {
                Some(value) => return Ok(Cow::Borrowed(value)),
                None => {
                    let value = self.locals[*at - self.params.len()].clone();
                    self.spend(value.items().len())?;
                    value
                }
            },
            Expr::Not(inner) => Value::Bool(!self.holds(inner)?),
            Expr::Binary(Operator::And, sides) => {
                Value::Bool(self.holds(&sides[0])? && self.holds(&sides[1])?)
            }
            Expr::Binary(Operator::Or, sides) => {
                Value::Bool(self.holds(&sides[0])? || self.holds(&sides[1])?)
            }
            Expr::Binary(operator, sides) => binary(
                *operator,
                &*self.evaluate(&sides[0])?,
                &*self.evaluate(&sides[1])?,
            )?,
            Expr::Cast(inner, to) => cast(&*self.evaluate(inner)?, *to)?,
            Expr::Index(parts) => return self.index(&parts[0], &parts[1]),
            Expr::Field(of, name) => field(&*self.evaluate(of)?, name)?.clone(),
            Expr::Range { .. } => {
                let (start, end) = self.span(expr, i128::MAX)?;
                if end.saturating_sub(start) > MAX_RANGE_ITEMS {
                    return Err(Failure::Invalid(format!(
                        "a range is walked past the limit of {MAX_RANGE_ITEMS} items"
                    )));
                }
                self.spend(end.saturating_sub(start).max(0) as usize)?;
                Value::Seq((start..end).map(Value::Int).collect())
            }
            Expr::List(items) => Value::Seq(
                items
                    .iter()
                    .map(|item| self.copy_of(item))
                    .collect::<Result<_, _>>()?,
            ),
            Expr::Method {
                name,
                receiver,
                arguments,
                closure,
            } => {
                return self.method(name, receiver, arguments, closure.as_deref());
            }
        }))
    }

    /// The ends of a range, and whether the upper one belongs to it.
    pub fn ends(
        &mut self,
        range: &'a Expr,
    ) -> Result<(Option<Value>, Option<Value>, bool), Failure> {
        let Expr::Range {
            start,
            end,
            inclusive,
        } = range
        else {
            return Err(Failure::Invalid("expected a range".into()));
        };
        let mut value = |end: &'a Option<Box<Expr>>| {
            end.as_ref()
                .map(|e| self.evaluate(e).map(Cow::into_owned))
                .transpose()
        };
        Ok((value(start)?, value(end)?, *inclusive))
    }

    /// Returns the start and the exclusive end of a range of integers.
    fn span(&mut self, range: &'a Expr, open_end: i128) -> Result<(i128, i128), Failure> {
        let (start, end, inclusive) = self.ends(range)?;
        let end = end.map_or(Ok(open_end), |end| {
            integer(&end).map(|end| end.saturating_add(inclusive.into()))
        })?;
        Ok((start.map_or(Ok(0), |start| integer(&start))?, end))
    }

    fn index(&mut self, of: &'a Expr, at: &'a Expr) -> Evaluated<'a> {
        let whole = self.evaluate(of)?;
        if !matches!(&*whole, Value::Seq(_) | Value::Variant(..)) {
            return Err(wrong_type("a vector or a tuple", &whole));
        }
        let items = whole.items();
        let outside = || Failure::Panics("an index is out of bounds".into());
        let position = |number: i128| usize::try_from(number).map_err(|_| outside());
        if matches!(at, Expr::Range { .. }) {
            let (start, end) = self.span(at, items.len() as i128)?;
            let part = items
                .get(position(start)?..position(end)?)
                .ok_or_else(outside)?;
            self.spend(part.len())?;
            return Ok(Cow::Owned(Value::Seq(part.to_vec())));
        }
        let at = position(integer(&*self.evaluate(at)?)?)?;
        match whole {
            Cow::Borrowed(whole) => whole.items().get(at).map(Cow::Borrowed),
            Cow::Owned(whole) => whole.items().get(at).cloned().map(Cow::Owned),
        }
        .ok_or_else(outside)
    }

    pub(super) fn apply(
        &mut self,
        closure: &'a Closure,
        arguments: Vec<Value>,
    ) -> Result<Value, Failure> {
        let outer = self.locals.len();
        self.bind(&closure.patterns, arguments)?;
        let result = self.copy_of(&closure.body);
        self.locals.truncate(outer);
        result
    }

    fn bind(&mut self, patterns: &[Pattern], values: Vec<Value>) -> Result<(), Failure> {
        if patterns.len() != values.len() {
            return Err(Failure::Invalid(format!(
                "a closure names {} values but gets {}",
                patterns.len(),
                values.len()
            )));
        }
        for (pattern, value) in patterns.iter().zip(values) {
            match (pattern, value) {
                (Pattern::Bind, value) => self.locals.push(value),
                (Pattern::Tuple(fields), Value::Seq(items)) => self.bind(fields, items)?,
                (Pattern::Tuple(_), other) => return Err(wrong_type("a tuple", &other)),
            }
        }
        Ok(())
    }
}

fn field<'a>(of: &'a Value, name: &str) -> Result<&'a Value, Failure> {
    if let Value::Variant(label, fields) = of
        && let Fields::Named(names) = &label.fields
        && let Some(at) = names.iter().position(|known| known == name)
    {
        return Ok(&fields[at]);
    }
    Err(Failure::Invalid(format!(
        "{} has no field `{name}`; a method needs its `()`",
        shorten(&of.to_string(), 30)
    )))
}

fn cast(value: &Value, to: Cast) -> Result<Value, Failure> {
    let number = match (value, to) {
        (Value::Float(_), Cast::Float) | (Value::Huge(_), Cast::Int) => return Ok(value.clone()),
        (Value::Float(number), _) => number.0 as i128,
        (Value::Char(letter), _) => u32::from(*letter).into(),
        (Value::Bool(flag), _) => (*flag).into(),
        (other, _) => integer(other)?,
    };
    Ok(match to {
        Cast::Int => Value::Int(number),
        Cast::Float => Value::float(number as f64),
        Cast::Char => Value::Char(char::from(number as u8)),
    })
}

pub fn order(left: &Value, right: &Value) -> Result<Ordering, Failure> {
    match (left, right) {
        (Value::Int(_) | Value::Huge(_), Value::Int(_) | Value::Huge(_))
        | (Value::Null, _)
        | (_, Value::Null) => Ok(left.cmp(right)),
        _ => match left.as_f64().zip(right.as_f64()) {
            Some((left, right)) => Ok(Value::float(left).cmp(&Value::float(right))),
            None if std::mem::discriminant(left) == std::mem::discriminant(right) => {
                Ok(left.cmp(right))
            }
            None => Err(wrong_type(
                &format!("a value like {}", shorten(&left.to_string(), 30)),
                right,
            )),
        },
    }
}

pub fn binary(operator: Operator, left: &Value, right: &Value) -> Result<Value, Failure> {
    let compare =
        |test: fn(Ordering) -> bool| order(left, right).map(|ordering| Value::Bool(test(ordering)));
    match (operator, left, right) {
        (Operator::Eq, ..) => compare(Ordering::is_eq),
        (Operator::Ne, ..) => compare(Ordering::is_ne),
        (Operator::Lt, ..) => compare(Ordering::is_lt),
        (Operator::Le, ..) => compare(Ordering::is_le),
        (Operator::Gt, ..) => compare(Ordering::is_gt),
        (Operator::Ge, ..) => compare(Ordering::is_ge),
        (Operator::BitXor, Value::Bool(left), Value::Bool(right)) => Ok(Value::Bool(left != right)),
        (_, Value::Int(left), Value::Int(right)) => integer_arithmetic(operator, *left, *right)
            .map(Value::Int)
            .ok_or_else(|| Failure::Panics("it overflows or divides by zero".into())),
        _ => {
            let number =
                |value: &Value| value.as_f64().ok_or_else(|| wrong_type("a number", value));
            let a = number(left)?;
            let b = number(right)?;
            Ok(Value::float(match operator {
                Operator::Add => a + b,
                Operator::Sub => a - b,
                Operator::Mul => a * b,
                Operator::Div => a / b,
                Operator::Rem => a % b,
                _ => {
                    return Err(wrong_type(
                        "an integer",
                        if left.as_int().is_some() { right } else { left },
                    ));
                }
            }))
        }
    }
}

fn integer_arithmetic(operator: Operator, a: i128, b: i128) -> Option<i128> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mul => a.checked_mul(b),
        Operator::Div => a.checked_div(b),
        Operator::Rem => a.checked_rem(b),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        Operator::Shl => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?),
        Operator::Shr => a.checked_shr(b.try_into().ok()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::constraints::expr::parse;

    #[test]
    fn a_value_cannot_grow_without_bound() {
        for (text, says) in [
            ("(0..99).fold(0, |a, _| [a, a])", "copies more than"),
            ("(0..99).fold([0], |a, _| a.zip(a))", "copies more than"),
            ("(0..999).map(|_| 0..999)", "copies more than"),
            ("(0..999).fold(0, |a, _| [a])", "nests deeper than"),
        ] {
            let formula = parse(text, &[]).unwrap();
            let mut scope = Scope {
                copies_left: 100_000,
                ..Scope::new(&[])
            };
            let outcome = scope.evaluate(&formula.expr).map(drop);
            assert!(
                matches!(&outcome, Err(Failure::Invalid(why)) if why.contains(says)),
                "{text}: {outcome:?}"
            );
        }
    }
}
