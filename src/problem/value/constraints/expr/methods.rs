//! The methods that an expression may call. An iterator is simply a sequence.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rjudge_base::shorten;

use super::eval::{Evaluated, Scope, binary, integer, order, truth, wrong_type};
use super::{Closure, Expr, Failure, Operator};
use crate::value::Value;

pub const METHODS: &str = "iter into_iter copied cloned clone collect unwrap unwrap_or is_some is_none len count is_empty \
    sum product min max first last contains starts_with ends_with all any map filter fold rev skip take step_by zip \
    enumerate windows flatten concat unique is_sorted is_tree chars bytes abs abs_diff pow count_ones is_power_of_two \
    is_ascii_lowercase is_ascii_uppercase is_ascii_digit is_ascii_alphabetic is_whitespace keys values contains_key";

impl<'a> Scope<'a> {
    pub(super) fn method(
        &mut self,
        name: &str,
        receiver: &'a Expr,
        arguments: &'a [Expr],
        closure: Option<&'a Closure>,
    ) -> Evaluated<'a> {
        let arguments = arguments
            .iter()
            .map(|argument| self.evaluate(argument).map(Cow::into_owned));
        let arguments: Vec<Value> = arguments.collect::<Result<_, _>>()?;
        if let ("contains", Expr::Range { .. }, [value]) = (name, receiver, &arguments[..]) {
            let (start, end, inclusive) = self.ends(receiver)?;
            let from_start =
                start.map_or(Ok(true), |start| order(&start, value).map(|o| o.is_le()))?;
            let to_end = end.map_or(Ok(true), |end| {
                order(value, &end).map(|o| o.is_lt() || inclusive && o.is_eq())
            })?;
            return Ok(Cow::Owned(Value::Bool(from_start && to_end)));
        }
        let receiver = self.evaluate(receiver)?;
        let result = match (name, &*receiver, &arguments[..], closure) {
            ("unwrap", Value::Null, ..) => return Err(Failure::Panics("it unwraps `None`".into())),
            ("unwrap_or", Value::Null, [default], _) => Some(default.clone()),
            (
                "iter" | "into_iter" | "copied" | "cloned" | "clone" | "collect" | "unwrap"
                | "unwrap_or",
                ..,
            ) => {
                return Ok(receiver);
            }
            ("is_some" | "is_none", value, [], None) => {
                Some(Value::Bool((*value == Value::Null) == (name == "is_none")))
            }
            ("len" | "count", Value::Seq(items) | Value::Map(items), [], None) => {
                Some(Value::count(items.len()))
            }
            ("keys" | "values", Value::Map(entries), [], None) => {
                self.spend(entries.len())?;
                let side = |entry: &Value| entry.items()[usize::from(name == "values")].clone();
                Some(Value::Seq(entries.iter().map(side).collect()))
            }
            ("contains_key", Value::Map(entries), [key], None) => {
                let found = entries.binary_search_by(|entry| entry.items()[0].cmp(key));
                Some(Value::Bool(found.is_ok()))
            }
            (_, Value::Seq(items) | Value::Map(items), _, Some(closure)) => {
                self.with_closure(name, items, &arguments, closure)?
            }
            (_, Value::Seq(items) | Value::Map(items), _, None) => {
                let window = arguments
                    .first()
                    .and_then(Value::as_int)
                    .filter(|_| name == "windows");
                self.spend(items.len().saturating_mul(
                    window.map_or(1, |size| size.clamp(1, items.len() as i128 + 1) as usize),
                ))?;
                on_sequence(name, items, &arguments)?
            }
            (_, Value::Str(text), _, None) => {
                self.spend(if name == "len" { 0 } else { text.len() })?;
                on_string(name, text, &arguments)
            }
            (_, scalar, _, None) => on_scalar(name, scalar, &arguments)?,
            _ => None,
        };
        let misused = || {
            format!(
                "`{name}` cannot be called like this on {}",
                shorten(&receiver.to_string(), 30)
            )
        };
        result
            .map(Cow::Owned)
            .ok_or_else(|| Failure::Invalid(misused()))
    }

    fn with_closure(
        &mut self,
        name: &str,
        items: &[Value],
        arguments: &[Value],
        closure: &'a Closure,
    ) -> Result<Option<Value>, Failure> {
        let mut on = |item: &Value| self.apply(closure, vec![item.clone()]);
        Ok(Some(match (name, arguments) {
            ("all" | "any", []) => {
                let decisive = name == "any";
                for item in items {
                    if truth(&on(item)?)? == decisive {
                        return Ok(Some(Value::Bool(decisive)));
                    }
                }
                Value::Bool(!decisive)
            }
            ("map", []) => Value::Seq(items.iter().map(on).collect::<Result<_, _>>()?),
            ("filter", []) => {
                let mut kept = Vec::new();
                for item in items {
                    if truth(&on(item)?)? {
                        kept.push(item.clone());
                    }
                }
                Value::Seq(kept)
            }
            ("fold", [start]) => items.iter().try_fold(start.clone(), |so_far, item| {
                self.apply(closure, vec![so_far, item.clone()])
            })?,
            _ => return Ok(None),
        }))
    }
}

fn on_sequence(name: &str, items: &[Value], arguments: &[Value]) -> Result<Option<Value>, Failure> {
    let at_least = |least: i128, count: &Value| match integer(count)? {
        count if count >= least => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
        _ => Err(Failure::Panics(format!("`{name}` needs at least {least}"))),
    };
    let or_null = |item: Option<&Value>| item.cloned().unwrap_or(Value::Null);
    let pair = |a: Value, b: &Value| Value::Seq(vec![a, b.clone()]);
    let all = items.iter().cloned();
    Ok(Some(match (name, arguments) {
        ("is_empty", []) => Value::Bool(items.is_empty()),
        ("is_sorted", []) => Value::Bool(items.is_sorted()),
        ("is_tree", []) => Value::Bool(is_tree(items)?),
        ("sum", []) => items
            .iter()
            .try_fold(Value::Int(0), |sum, item| binary(Operator::Add, &sum, item))?,
        ("product", []) => items.iter().try_fold(Value::Int(1), |product, item| {
            binary(Operator::Mul, &product, item)
        })?,
        ("min", []) => or_null(items.iter().min()),
        ("max", []) => or_null(items.iter().max()),
        ("first", []) => or_null(items.first()),
        ("last", []) => or_null(items.last()),
        ("contains", [wanted]) => Value::Bool(items.contains(wanted)),
        ("rev", []) => Value::Seq(all.rev().collect()),
        ("skip", [count]) => Value::Seq(all.skip(at_least(0, count)?).collect()),
        ("take", [count]) => Value::Seq(all.take(at_least(0, count)?).collect()),
        ("step_by", [step]) => Value::Seq(all.step_by(at_least(1, step)?).collect()),
        ("windows", [size]) => Value::Seq(
            items
                .windows(at_least(1, size)?)
                .map(|part| Value::Seq(part.to_vec()))
                .collect(),
        ),
        ("zip", [Value::Seq(others)]) => {
            Value::Seq(all.zip(others).map(|(a, b)| pair(a, b)).collect())
        }
        ("enumerate", []) => Value::Seq(
            items
                .iter()
                .enumerate()
                .map(|(at, item)| pair(Value::count(at), item))
                .collect(),
        ),
        ("unique", []) => Value::Seq(all.collect::<BTreeSet<_>>().into_iter().collect()),
        ("flatten" | "concat", []) => {
            let parts = all.flat_map(|item| match item {
                Value::Seq(parts) => parts,
                Value::Str(text) => text.chars().map(Value::Char).collect(),
                Value::Null => Vec::new(),
                present => vec![present],
            });
            Value::Seq(parts.collect())
        }
        _ => return Ok(None),
    }))
}

/// Whether the edges, each starting with its two ends, join all their ends without a cycle.
fn is_tree(edges: &[Value]) -> Result<bool, Failure> {
    let mut neighbours: BTreeMap<&Value, Vec<&Value>> = BTreeMap::new();
    for edge in edges {
        let [from, to, ..] = edge.items() else {
            return Err(wrong_type("an edge with two ends", edge));
        };
        neighbours.entry(from).or_default().push(to);
        neighbours.entry(to).or_default().push(from);
    }
    let nodes = neighbours.len();
    let mut pending = Vec::from_iter(neighbours.keys().next().copied());
    while let Some(node) = pending.pop() {
        pending.extend(neighbours.remove(node).unwrap_or_default());
    }
    Ok(edges.is_empty() || (neighbours.is_empty() && nodes == edges.len() + 1))
}

fn on_string(name: &str, text: &str, arguments: &[Value]) -> Option<Value> {
    let pattern = match arguments {
        [Value::Str(pattern)] => Some(pattern.clone()),
        [Value::Char(letter)] => Some(letter.to_string()),
        [] => None,
        _ => return None,
    };
    Some(match (name, pattern) {
        ("len", None) => Value::count(text.len()),
        ("is_empty", None) => Value::Bool(text.is_empty()),
        ("chars", None) => Value::Seq(text.chars().map(Value::Char).collect()),
        ("bytes", None) => Value::Seq(text.bytes().map(|byte| Value::Int(byte.into())).collect()),
        ("contains", Some(pattern)) => Value::Bool(text.contains(&pattern)),
        ("starts_with", Some(pattern)) => Value::Bool(text.starts_with(&pattern)),
        ("ends_with", Some(pattern)) => Value::Bool(text.ends_with(&pattern)),
        _ => return None,
    })
}

fn on_scalar(name: &str, value: &Value, arguments: &[Value]) -> Result<Option<Value>, Failure> {
    let overflow = || Failure::Panics("it overflows".into());
    Ok(Some(match (name, value, arguments) {
        ("min" | "max", _, [other]) => {
            let keeps_own = order(value, other)?.is_le() == (name == "min");
            if keeps_own {
                value.clone()
            } else {
                other.clone()
            }
        }
        ("abs", Value::Float(number), []) => Value::float(number.0.abs()),
        ("abs", Value::Int(number), []) => Value::unsigned(number.unsigned_abs()),
        ("abs_diff", Value::Int(number), [other]) => {
            Value::unsigned(number.abs_diff(integer(other)?))
        }
        ("pow", Value::Int(base), [power]) => {
            let power = u32::try_from(integer(power)?)
                .map_err(|_| wrong_type("a power of at least 0", power))?;
            Value::Int(base.checked_pow(power).ok_or_else(overflow)?)
        }
        ("count_ones", Value::Int(number @ 0..), []) => Value::Int(number.count_ones().into()),
        ("is_power_of_two", Value::Int(number), []) => {
            Value::Bool(*number > 0 && number.count_ones() == 1)
        }
        ("is_ascii_lowercase", Value::Char(letter), []) => Value::Bool(letter.is_ascii_lowercase()),
        ("is_ascii_uppercase", Value::Char(letter), []) => Value::Bool(letter.is_ascii_uppercase()),
        ("is_ascii_digit", Value::Char(letter), []) => Value::Bool(letter.is_ascii_digit()),
        ("is_ascii_alphabetic", Value::Char(letter), []) => {
            Value::Bool(letter.is_ascii_alphabetic())
        }
        ("is_whitespace", Value::Char(letter), []) => Value::Bool(letter.is_whitespace()),
        _ => return Ok(None),
    }))
}
