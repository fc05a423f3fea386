//! The valid inputs of a problem: a shape for each parameter, and conditions across them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::expr::{self, Formula, Scope};
use super::shape::{Bounds, Container, Sequence, Shape};
use super::tree::Tree;
use super::violation::Violation;
use super::{Param, Value};
use crate::base::{shorten, suggest};

#[derive(Clone, Debug)]
pub struct Domain {
    pub params: Vec<Param>,
    pub(super) shapes: Vec<Shape>,
    pub(super) conditions: Vec<Formula>,
    /// The positions of the parameters, ordered so that each comes after those that its bounds
    /// name.
    pub(super) order: Vec<usize>,
    /// The domain that this one narrows. Its rules must hold as well.
    pub(super) wider: Option<Box<Domain>>,
    written: toml::Table,
}

/// A mistake in the constraint under `key`.
#[derive(Debug)]
pub struct ConstraintError {
    pub key: String,
    pub message: String,
}

impl Domain {
    pub fn parse(params: &[Param], written: toml::Table) -> Result<Self, ConstraintError> {
        let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
        let error = |key: &str, message: String| ConstraintError {
            key: key.to_owned(),
            message,
        };
        if let Some(key) = written
            .keys()
            .find(|key| *key != "where" && !names.contains(&key.as_str()))
        {
            return Err(error(
                key,
                format!(
                    "there is no parameter `{key}`; {}",
                    suggest(key, names.iter().copied().chain(["where"]))
                ),
            ));
        }
        let shape = |param: &Param| {
            Shape::parse(&param.ty, written.get(&param.name), &names)
                .map_err(|cause| error(&param.name, cause.message))
        };
        let shapes: Vec<Shape> = params.iter().map(shape).collect::<Result<_, _>>()?;
        let condition = |written: &toml::Value| {
            let text = written
                .as_str()
                .ok_or_else(|| error("where", "write each condition in quotes".into()))?;
            expr::parse(text, &names).map_err(|cause| {
                let context = format!("in \"{}\"", shorten(text, 60));
                error("where", cause.within(&context).message)
            })
        };
        let listed = written.get("where").map_or(&[][..], |w| {
            w.as_array().map_or(std::slice::from_ref(w), Vec::as_slice)
        });
        let conditions = listed.iter().map(condition).collect::<Result<_, _>>()?;
        let order = dependency_order(&shapes).map_err(|at| {
            error(
                names[at],
                "its bounds lead back to itself; move one of them to `where`".into(),
            )
        })?;
        Ok(Self {
            params: params.to_vec(),
            shapes,
            conditions,
            order,
            wider: None,
            written,
        })
    }

    /// Returns a domain for generating tests, in which the keys in `tighter` replace this domain's.
    /// The rules of this domain still hold in it.
    pub fn narrowed(&self, tighter: &toml::Table) -> Result<Self, ConstraintError> {
        let mut merged = self.written.clone();
        merged.remove("where");
        overlay(&mut merged, tighter);
        Ok(Self {
            wider: Some(Box::new(self.clone())),
            ..Self::parse(&self.params, merged)?
        })
    }

    pub fn check(&self, input: &[Value]) -> Result<(), Violation> {
        if let Some(wider) = &self.wider {
            wider.check(input)?;
        }
        for &at in &self.order {
            check(&self.shapes[at], &input[at], input, &|| {
                self.params[at].name.clone()
            })?;
        }
        for condition in &self.conditions {
            if !Scope::new(input)
                .holds(&condition.expr)
                .map_err(|failure| Violation::of_formula(condition, failure))?
            {
                return Err(Violation::new(
                    format!("`{}` must hold", condition.text),
                    None,
                ));
            }
        }
        Ok(())
    }

    /// Describes the constraints for a reader, one on each line. Those of a wider domain are left
    /// out.
    pub fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (param, shape) in self.params.iter().zip(&self.shapes) {
            describe(shape, &param.ty, &param.name, 0, &mut lines);
        }
        lines.extend(
            self.conditions
                .iter()
                .map(|condition| condition.text.clone()),
        );
        let inherited = self
            .wider
            .as_ref()
            .map(|wider| wider.describe())
            .unwrap_or_default();
        let mut seen: HashSet<String> = inherited.into_iter().collect();
        lines.retain(|line| seen.insert(line.clone()));
        lines
    }
}

fn overlay(base: &mut toml::Table, over: &toml::Table) {
    for (key, value) in over {
        match (base.get_mut(key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(tighter)) => {
                overlay(inner, tighter)
            }
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}

/// Orders the parameters so that each comes after those that its bounds name. If the bounds form a
/// cycle, the error is the position of a parameter that could not be placed.
fn dependency_order(shapes: &[Shape]) -> Result<Vec<usize>, usize> {
    let mut order = Vec::new();
    while let Some(waiting) = (0..shapes.len()).find(|at| !order.contains(at)) {
        let ready = (waiting..shapes.len()).find(|at| {
            // A sequence's length is drawn before its items, so their bounds may name it.
            let needs_itself = match &shapes[*at] {
                Shape::Sequence(sequence) => sequence
                    .len
                    .as_ref()
                    .is_some_and(|len| len.0.uses.contains(at)),
                other => other.uses(*at),
            };
            let needs =
                |other: usize| other != *at && !order.contains(&other) && shapes[*at].uses(other);
            !order.contains(at) && !needs_itself && !(0..shapes.len()).any(needs)
        });
        order.push(ready.ok_or(waiting)?);
    }
    Ok(order)
}

/// Returns the items to which a sequence's constraints apply.
pub(super) fn items_of(container: Container, value: &Value) -> Cow<'_, [Value]> {
    match (container, value) {
        (_, Value::Str(text)) => text.chars().map(Value::Char).collect(),
        (Container::Tree, _) => Tree::from_level_order(value.items())
            .map(|tree| tree.in_order())
            .unwrap_or_default()
            .into(),
        _ => value.items().into(),
    }
}

type Place<'a> = &'a dyn Fn() -> String;

fn check(shape: &Shape, value: &Value, input: &[Value], place: Place) -> Result<(), Violation> {
    let require = |holds: bool, rule: &dyn Fn() -> String| {
        if holds {
            Ok(())
        } else {
            Err(Violation::new(
                format!("`{}` must be {}", place(), rule()),
                Some(value),
            ))
        }
    };
    match (shape, value) {
        (Shape::Int(_, Some(bounds)), _) => {
            let (low, high) = integer_ends(bounds, input)?;
            require(
                (low..=high).contains(&value.as_int().unwrap_or(i128::MAX)),
                &|| format!("in {}", bounds.0.text),
            )
        }
        (Shape::Float(Some(bounds)), Value::Float(number)) => {
            let (low, high) = bounds
                .floats(input)
                .map_err(|failure| Violation::of_formula(&bounds.0, failure))?;
            require((low..=high).contains(&number.0), &|| {
                format!("in {}", bounds.0.text)
            })
        }
        (Shape::Char(spans), Value::Char(letter)) if !spans.is_empty() => require(
            spans
                .iter()
                .any(|(low, high)| (low..=high).contains(&letter)),
            &|| format!("in {}", spell(spans)),
        ),
        (Shape::OneOf(choices), _) => require(choices.contains(value), &|| {
            format!("one of {}", Value::Seq(choices.clone()))
        }),
        (Shape::Option(inner), _) if *value != Value::Null => check(inner, value, input, place),
        (Shape::Sequence(sequence), _) => check_sequence(sequence, value, input, place),
        (Shape::Tuple(fields), _) => check_fields(fields, value, input, place),
        (Shape::Call(methods), Value::Call(method, _)) => {
            check_fields(&methods[*method], value, input, place)
        }
        _ => Ok(()),
    }
}

fn integer_ends(bounds: &Bounds, input: &[Value]) -> Result<(i128, i128), Violation> {
    bounds
        .integers(input, (i128::MIN, i128::MAX))
        .map_err(|failure| Violation::of_formula(&bounds.0, failure))
}

fn check_fields(
    fields: &[Shape],
    value: &Value,
    input: &[Value],
    place: Place,
) -> Result<(), Violation> {
    let mut fields = fields.iter().zip(value.items()).enumerate();
    fields.try_for_each(|(at, (shape, item))| {
        check(shape, item, input, &|| format!("{}.{at}", place()))
    })
}

fn check_sequence(
    sequence: &Sequence,
    value: &Value,
    input: &[Value],
    place: Place,
) -> Result<(), Violation> {
    let items = items_of(sequence.container, value);
    if let Some(len) = &sequence.len {
        let (low, high) = integer_ends(len, input)?;
        if !(low..=high).contains(&(items.len() as i128)) {
            let relation = if len.0.text.contains("..") { "in " } else { "" };
            return Err(Violation::new(
                format!(
                    "the length of `{}` must be {relation}{}",
                    place(),
                    len.0.text
                ),
                Some(&items.len()),
            ));
        }
    }
    // Evaluate the bounds once here, because there may be a million items to check against them.
    let plainly_inside = match &sequence.each {
        Shape::Int(_, Some(bounds)) if !items.is_empty() => Some(integer_ends(bounds, input)?),
        _ => None,
    };
    for (at, item) in items.iter().enumerate() {
        if !plainly_inside
            .zip(item.as_int())
            .is_some_and(|((low, high), number)| (low..=high).contains(&number))
        {
            check(&sequence.each, item, input, &|| {
                format!("{}[{at}]", place())
            })?;
        }
    }
    if !sequence.guards.each.is_empty() {
        let mut history = sequence.guards.start(input);
        items.iter().try_for_each(|call| history.admit(call))?;
    }
    let broken = if sequence.sorted && !items.is_sorted() {
        "be sorted"
    } else if sequence.distinct && items.iter().collect::<HashSet<_>>().len() < items.len() {
        "have no item twice"
    } else if sequence.rectangular
        && items
            .windows(2)
            .any(|rows| rows[0].length() != rows[1].length())
    {
        "have rows of one length"
    } else {
        return Ok(());
    };
    Err(Violation::new(format!("`{}` must {broken}", place()), None))
}

fn spell(spans: &[(char, char)]) -> String {
    let span = |(low, high): &(char, char)| {
        if low == high {
            format!("{low:?}")
        } else {
            format!("{low:?}..={high:?}")
        }
    };
    spans.iter().map(span).collect::<Vec<_>>().join(", ")
}

fn describe(shape: &Shape, ty: &super::Type, place: &str, depth: usize, lines: &mut Vec<String>) {
    use super::Type;
    let range = |of: &str, bounds: &Bounds| match (
        bounds.0.text.split_once("..="),
        bounds.0.text.split_once(".."),
    ) {
        (Some((low, high)), _) if !low.is_empty() => {
            format!("{} ≤ {of} ≤ {}", low.trim(), high.trim())
        }
        (None, Some((low, high))) if !low.is_empty() && !high.is_empty() => {
            format!("{} ≤ {of} < {}", low.trim(), high.trim())
        }
        (_, Some(_)) => format!("{of} in {}", bounds.0.text),
        (_, None) => format!("{of} == {}", bounds.0.text),
    };
    match (shape, ty) {
        (Shape::Int(_, Some(bounds)) | Shape::Float(Some(bounds)), _) => {
            lines.push(range(place, bounds))
        }
        (Shape::Char(spans), _) if !spans.is_empty() => {
            lines.push(format!("{place} in {}", spell(spans)))
        }
        (Shape::OneOf(choices), _) if *ty != Type::Bool || choices.len() == 1 => {
            lines.push(format!("{place} in {}", Value::Seq(choices.clone())));
        }
        (Shape::Option(inner), Type::Option(ty)) => describe(inner, ty, place, depth, lines),
        (Shape::Tuple(fields), Type::Tuple(types)) => {
            for (at, (field, ty)) in fields.iter().zip(types).enumerate() {
                describe(field, ty, &format!("{place}.{at}"), depth, lines);
            }
        }
        (Shape::Call(shapes), Type::Call(methods)) => {
            for (shape, param) in shapes
                .iter()
                .flatten()
                .zip(methods.iter().flat_map(|method| &method.params))
            {
                describe(shape, &param.ty, &param.name, 0, lines);
            }
        }
        (Shape::Sequence(sequence), _) => {
            let of_nodes = matches!(ty, Type::List | Type::Tree);
            let (count, item) = if of_nodes {
                (format!("nodes in {place}"), format!("each val in {place}"))
            } else {
                (
                    format!("{place}.len()"),
                    format!("{place}[{}]", char::from(b'i' + depth as u8)),
                )
            };
            lines.extend(sequence.len.iter().map(|len| range(&count, len)));
            describe(
                &sequence.each,
                if let Type::Vec(inner) = ty {
                    inner
                } else {
                    &Type::Char
                },
                &item,
                depth + 1,
                lines,
            );
            lines.extend(sequence.guards.each.iter().map(|guard| guard.rule.clone()));
            let sorted = if *ty == Type::Tree {
                "is a search tree"
            } else {
                "is sorted, smallest first"
            };
            let facts = [
                (sequence.sorted, sorted),
                (sequence.distinct, "has no item twice"),
                (sequence.rectangular, "has rows of one length"),
            ];
            lines.extend(
                facts
                    .iter()
                    .filter(|(declared, _)| *declared)
                    .map(|(_, fact)| format!("{place} {fact}")),
            );
        }
        _ => {}
    }
}
