//! Says what a shape allows, for the statement.

use super::shape::{Container, Shape};
use crate::value::graph::{Graph, GraphForm};
use crate::value::{NamedKind, Type, Value};

pub fn spell(spans: &[(char, char)]) -> String {
    let span = |(low, high): &(char, char)| {
        if low == high {
            format!("{low:?}")
        } else {
            format!("{low:?}..={high:?}")
        }
    };
    spans.iter().map(span).collect::<Vec<_>>().join(", ")
}

pub fn describe(shape: &Shape, ty: &Type, place: &str, depth: usize, lines: &mut Vec<String>) {
    match (shape, ty) {
        (
            Shape::Int(_, Some(bounds)) | Shape::Float(Some(bounds)) | Shape::F32(Some(bounds)),
            _,
        ) => lines.push(bounds.describe(place)),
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
        (Shape::Tuple(fields), Type::Vec(ty) | Type::Array(ty, _)) => {
            lines.push(format!("{place}.len() == {}", fields.len()));
            for (at, field) in fields.iter().enumerate() {
                describe(field, ty, &format!("{place}[{at}]"), depth, lines);
            }
        }
        (Shape::Variants(allowed), Type::Named(named)) => {
            for variant in &named.variants {
                let name = &variant.label.name;
                let Some((_, shapes)) = allowed.iter().find(|(label, _)| *label == variant.label)
                else {
                    lines.push(format!("{place} is never {name}"));
                    continue;
                };
                let owner = if named.kind == NamedKind::Struct {
                    place
                } else {
                    name
                };
                for (shape, field) in shapes.iter().zip(&variant.fields) {
                    describe(
                        shape,
                        &field.ty,
                        &format!("{owner}.{}", field.name),
                        depth,
                        lines,
                    );
                }
            }
        }
        (Shape::Sequence(map), Type::Collection(_, entry)) if map.container == Container::Map => {
            lines.extend(
                map.len
                    .iter()
                    .map(|len| len.describe(&format!("{place}.len()"))),
            );
            for ((shape, ty), side) in map
                .each
                .fields()
                .iter()
                .zip(entry.parts())
                .zip(["key", "value"])
            {
                describe(
                    shape,
                    ty,
                    &format!("(each {side} in {place})"),
                    depth + 1,
                    lines,
                );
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
                    format!("{place}[{}]", char::from(b'i' + depth.min(17) as u8)),
                )
            };
            let len = sequence
                .len
                .iter()
                .filter(|_| !matches!(ty, Type::Array(..)));
            lines.extend(len.map(|len| len.describe(&count)));
            describe(
                &sequence.each,
                ty.item().unwrap_or(&Type::Char),
                &item,
                depth + 1,
                lines,
            );
            lines.extend(sequence.guards.each.iter().map(|guard| guard.rule.clone()));
            lines.extend(
                sequence
                    .graph
                    .iter()
                    .flat_map(|graph| describe_graph(graph, place)),
            );
            if sequence.container == Container::Set {
                return;
            }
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

fn describe_graph(graph: &Graph, place: &str) -> Vec<String> {
    let GraphForm::Parents { root } = graph.form else {
        let whole = format!("{place} is a graph whose nodes are {}", graph.nodes.0.text);
        let promises = graph.promises.in_words().into_iter();
        return std::iter::once(whole)
            .chain(promises.map(|words| format!("the graph {words}")))
            .collect();
    };
    let meaning = match root {
        Some(root) => format!(
            "{place} lists the parent of each node of a tree, from node {} on; that node is the root, and has {root}",
            root + 1
        ),
        None => {
            let first = graph
                .nodes
                .0
                .text
                .split("..")
                .next()
                .unwrap_or_default()
                .trim();
            format!(
                "{place} lists the parent of each node of a tree, from the node after {first} on; node {first} is the root"
            )
        }
    };
    let ordered = graph
        .promises
        .ordered
        .then(|| "each parent is lower than its child".to_owned());
    std::iter::once(meaning).chain(ordered).collect()
}
