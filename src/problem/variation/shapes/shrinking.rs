//! Proposes simpler values for holes. The caller drops those that break a rule.

use std::ops::Range;

use super::number::Numbers;
use super::shape::Shape;
use super::text::{Texts, class, tokens};
use crate::value::{Value, removable_ranges};

/// Every stretch of up to this many items is tried for removal.
const SHORT_STRETCH: usize = 8;
/// Once a value has this many candidates, its later parts wait for another round.
const ENOUGH_CANDIDATES: usize = 4000;

pub fn simpler(shape: &Shape, value: &Value) -> Vec<Value> {
    let mut found = shorter(shape, value);
    let mut changes = Vec::new();
    add_changes(shape, value, &mut changes);
    changes.sort();
    changes.dedup();
    changes.truncate(ENOUGH_CANDIDATES);
    // A fault may need two literals to stay equal.
    found.extend(changes.iter().map(|(old, new)| replaced(value, old, new)));
    found
}

fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> {
    let short =
        (3..=SHORT_STRETCH).flat_map(move |size| (size..=length).map(move |end| end - size..end));
    removable_ranges(length).chain(short)
}

fn without<T: Clone>(items: &[T], range: &Range<usize>) -> Vec<T> {
    [&items[..range.start], &items[range.end..]].concat()
}

/// Each value with one change.
fn shorter(shape: &Shape, value: &Value) -> Vec<Value> {
    let mut found = match (shape, value) {
        (Shape::Number(_, numbers), Value::Int(number)) => smaller(numbers, *number),
        (Shape::Text(_, texts), Value::Str(text)) => plainer(texts, text),
        (Shape::List(list), Value::Seq(items)) => {
            let mut found = Vec::from_iter(stretches(items.len()).map(|it| without(items, &it)));
            let width = items.first().and_then(Value::length);
            for columns in
                removable_ranges(width.filter(|_| list.rules.are_rectangular).unwrap_or(0))
            {
                let narrower = |row: &Value| match row {
                    Value::Str(row) => Value::Str(String::from_iter(without(
                        &Vec::from_iter(row.chars()),
                        &columns,
                    ))),
                    _ => Value::Seq(without(row.items(), &columns)),
                };
                found.push(items.iter().map(narrower).collect());
            }
            found.into_iter().map(Value::Seq).collect()
        }
        _ => Vec::new(),
    };
    for (position, item) in value.items().iter().enumerate() {
        if found.len() >= ENOUGH_CANDIDATES {
            break;
        }
        let part = shape.part(value, position);
        for simpler in shorter(part, item).into_iter().filter(|it| part.allows(it)) {
            let mut changed = value.clone();
            changed.items_mut()[position] = simpler;
            found.push(changed);
        }
    }
    found
}

fn smaller(numbers: &Numbers, number: i128) -> Vec<Value> {
    let (number, simplest) = (number / numbers.step, numbers.simplest() / numbers.step);
    let gaps = std::iter::successors(Some(number - simplest), |gap| Some(gap / 2));
    let nearer = gaps.take_while(|gap| *gap != 0).map(|gap| number - gap);
    let small = (1..=10).flat_map(|it| [simplest + it, simplest - it]);
    let others = [
        number / 10,
        number / 3,
        number % 10,
        number % 100,
        number % 1000,
    ];
    let all = nearer
        .chain(small)
        .chain(others)
        .chain(number.checked_neg());
    all.filter(|it| it.unsigned_abs() <= number.unsigned_abs() && *it != number)
        .map(|it| Value::Int(it * numbers.step))
        .collect()
}

fn plainer(texts: &Texts, text: &str) -> Vec<Value> {
    let letters = Vec::from_iter(text.chars());
    let parts = Vec::from_iter(tokens(text));
    let lines = Vec::from_iter(text.split('\n'));
    let mut found =
        Vec::from_iter(removable_ranges(lines.len()).map(|it| without(&lines, &it).join("\n")));
    found.extend(stretches(parts.len()).map(|it| without(&parts, &it).concat()));
    found.extend(
        removable_ranges(letters.len()).map(|it| String::from_iter(without(&letters, &it))),
    );
    for (position, old) in letters.iter().enumerate() {
        let earlier = texts
            .letters
            .iter()
            .filter(|it| class(**it) == class(*old) && *it < old);
        for new in earlier.take(3) {
            let mut changed = letters.clone();
            changed[position] = *new;
            found.push(String::from_iter(changed));
            if !letters[..position].contains(old) {
                found.push(text.replace(*old, &new.to_string()));
            }
        }
    }
    found.into_iter().map(Value::Str).collect()
}

/// Adds each literal in `value` with each simpler one.
fn add_changes(shape: &Shape, value: &Value, changes: &mut Vec<(Value, Value)>) {
    let is_short_literal = match value {
        Value::Str(text) => text.len() <= SHORT_STRETCH,
        _ => value.as_int().is_some(),
    };
    if is_short_literal {
        changes.extend(
            shorter(shape, value)
                .into_iter()
                .map(|it| (value.clone(), it)),
        );
    }
    for (position, item) in value.items().iter().enumerate() {
        add_changes(shape.part(value, position), item, changes);
    }
}

fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    if value == old {
        return new.clone();
    }
    let mut changed = value.clone();
    for item in changed.items_mut() {
        *item = replaced(item, old, new);
    }
    changed
}
