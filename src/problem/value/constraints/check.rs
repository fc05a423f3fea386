//! Checks one value against its shape.

use std::borrow::Cow;
use std::collections::HashSet;

use super::bounds::Bounds;
use super::describe::spell;
use super::shape::{Container, Sequence, Shape};
use super::violation::Violation;
use crate::value::Value;
use crate::value::data::Fields;
use crate::value::graph::{Graph, GraphForm};
use crate::value::tree::Tree;

/// Returns the items to which a sequence's constraints apply.
pub(crate) fn items_of(container: Container, value: &Value) -> Cow<'_, [Value]> {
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

pub fn check(shape: &Shape, value: &Value, input: &[Value], place: Place) -> Result<(), Violation> {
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
        (Shape::Float(Some(bounds)) | Shape::F32(Some(bounds)), Value::Float(number)) => {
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
        (Shape::Tuple(fields), _) => {
            require(value.items().len() == fields.len(), &|| {
                format!("{} values", fields.len())
            })?;
            check_fields(fields, value, input, place)
        }
        (Shape::Variants(allowed), Value::Variant(label, _)) => {
            let is_allowed = allowed.iter().any(|(it, _)| it.position == label.position);
            require(is_allowed, &|| {
                let names: Vec<&str> = allowed.iter().map(|(it, _)| it.name.as_str()).collect();
                names.join(" or ")
            })?;
            check_fields(shape.fields_of(value), value, input, place)
        }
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
        check(shape, item, input, &|| match value {
            Value::Variant(label, _) if let Fields::Named(names) = &label.fields => {
                format!("{}.{}", place(), names[at])
            }
            _ => format!("{}.{at}", place()),
        })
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
    let plain_ends = match &sequence.each {
        Shape::Int(_, Some(bounds)) if !items.is_empty() => Some(integer_ends(bounds, input)?),
        _ => None,
    };
    let field_ends = integer_fields(&sequence.each, input);
    let has_plain_fields = |item: &Value| {
        let is_inside = |(field, (low, high)): (&Value, &(i128, i128))| {
            field
                .as_int()
                .is_some_and(|number| *low <= number && number <= *high)
        };
        field_ends.as_ref().is_some_and(|ends| {
            ends.len() == item.items().len() && item.items().iter().zip(ends).all(is_inside)
        })
    };
    let is_plain_letter = |item: &Value| match (&sequence.each, item) {
        (Shape::Char(spans), Value::Char(letter)) => {
            matches!(spans[..], [(low, high)] if low <= *letter && *letter <= high)
        }
        _ => false,
    };
    let is_plain_integer = |item: &Value| {
        let known = plain_ends.zip(item.as_int());
        known.is_some_and(|((low, high), number)| (low..=high).contains(&number))
    };
    for (at, item) in items.iter().enumerate() {
        if !is_plain_letter(item) && !has_plain_fields(item) && !is_plain_integer(item) {
            check(&sequence.each, item, input, &|| {
                format!("{}[{at}]", place())
            })?;
        }
    }
    if !sequence.guards.each.is_empty() {
        let mut history = sequence.guards.start(input);
        items.iter().try_for_each(|call| history.admit(call))?;
    }
    if let Some(broken) = sequence
        .graph
        .as_ref()
        .and_then(|graph| broken_promise(graph, &items, input))
    {
        return Err(Violation::new(
            format!("the graph `{}` must {broken}", place()),
            None,
        ));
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

/// The ends of the range of each field, if the shape is a tuple of integers.
pub fn integer_fields(shape: &Shape, input: &[Value]) -> Option<Vec<(i128, i128)>> {
    let Shape::Tuple(fields) = shape else {
        return None;
    };
    let ends = |field: &Shape| match field {
        Shape::Int(int, None) => Some((int.min(), int.max())),
        Shape::Int(int, Some(bounds)) => bounds.integers(input, (int.min(), int.max())).ok(),
        _ => None,
    };
    fields
        .iter()
        .map(|field| ends(field).filter(|(low, high)| low <= high))
        .collect()
}

fn broken_promise(graph: &Graph, items: &[Value], input: &[Value]) -> Option<&'static str> {
    let nodes = graph.nodes(input, items.len());
    match (
        nodes.and_then(|nodes| Some((nodes, graph.edges(nodes, items)?))),
        graph.form,
    ) {
        (Some((nodes, edges)), _) => graph.promises.broken_by(nodes.count, &edges),
        (None, GraphForm::Parents { root: Some(_) }) => Some("have its root first, and only there"),
        (None, _) => Some("name only its own nodes"),
    }
}
