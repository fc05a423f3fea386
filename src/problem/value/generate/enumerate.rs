//! Lists a whole domain, when it is small.

use crate::value::constraints::shape::{Container, Sequence, Shape};
use crate::value::tree::Tree;
use crate::value::{Domain, Input, Value};

/// Longer sequences are left to random drawing, even if they can hold only one value.
const MAX_LENGTH: i128 = 64;
const MAX_TREE_NODES: usize = 7;

impl Domain {
    /// Returns every valid input, or `None` if more than `limit` would have to be examined.
    pub fn whole(&self, limit: usize) -> Option<Vec<Input>> {
        if self.several.is_some() {
            return None;
        }
        let mut inputs = vec![vec![Value::Null; self.shapes.len()]];
        for &at in &self.order {
            let mut extended = Vec::new();
            for input in &inputs {
                for value in
                    all_values(&self.shapes[at], input, limit.checked_sub(extended.len())?)?
                {
                    let mut input = input.clone();
                    input[at] = value;
                    extended.push(input);
                }
            }
            inputs = extended;
        }
        inputs.retain(|input| self.check(input).is_ok());
        Some(inputs)
    }
}

/// Returns every value of `shape`, or `None` if there are more than `limit`.
pub fn all_values(shape: &Shape, input: &[Value], limit: usize) -> Option<Vec<Value>> {
    let values: Vec<Value> = match shape {
        Shape::Int(int, bounds) => {
            let within = (int.min(), int.max());
            let (low, high) = bounds
                .as_ref()
                .map_or(Some(within), |bounds| bounds.integers(input, within).ok())?;
            if high.saturating_sub(low) >= limit as i128 {
                return None;
            }
            (low..=high).map(Value::Int).collect()
        }
        Shape::Float(_) | Shape::F32(_) => return None,
        Shape::Variants(variants) => {
            let mut values = Vec::new();
            for (label, fields) in variants {
                let rows = product(fields, input, limit)?.into_iter();
                values.extend(rows.map(|row| Value::Variant(label.clone(), row.into())));
            }
            values
        }
        Shape::Char(spans) if spans.is_empty() => return None,
        Shape::Char(spans) => {
            let letters = spans
                .iter()
                .flat_map(|(low, high)| *low..=*high)
                .map(Value::Char);
            let mut letters: Vec<Value> = letters.take(limit.saturating_add(1)).collect();
            if letters.len() > limit {
                return None;
            }
            letters.sort();
            letters.dedup();
            letters
        }
        Shape::OneOf(choices) => choices.clone(),
        Shape::Option(inner) => std::iter::once(Value::Null)
            .chain(all_values(inner, input, limit)?)
            .collect(),
        Shape::Tuple(fields) => product(fields, input, limit)?
            .into_iter()
            .map(Value::Seq)
            .collect(),
        Shape::Call(methods) => {
            let mut calls = Vec::new();
            for (method, arguments) in methods.iter().enumerate() {
                calls.extend(
                    product(arguments, input, limit)?
                        .into_iter()
                        .map(|values| Value::Call(method, values)),
                );
            }
            calls
        }
        Shape::Sequence(sequence) => all_sequences(sequence, input, limit)?,
    };
    (values.len() <= limit).then_some(values)
}

fn product(shapes: &[Shape], input: &[Value], limit: usize) -> Option<Vec<Vec<Value>>> {
    shapes.iter().try_fold(vec![Vec::new()], |rows, shape| {
        extend(&rows, &all_values(shape, input, limit)?, limit, |_, _| true)
    })
}

/// Extends each row in every possible way by one value that `fits` it.
fn extend(
    rows: &[Vec<Value>],
    values: &[Value],
    limit: usize,
    fits: impl Fn(&[Value], &Value) -> bool,
) -> Option<Vec<Vec<Value>>> {
    let longer = rows.iter().flat_map(|row| {
        values
            .iter()
            .filter(|value| fits(row, value))
            .map(|value| row.iter().chain([value]).cloned().collect())
    });
    let longer: Vec<Vec<Value>> = longer.take(limit.saturating_add(1)).collect();
    (longer.len() <= limit).then_some(longer)
}

fn all_sequences(sequence: &Sequence, input: &[Value], limit: usize) -> Option<Vec<Value>> {
    let (least, most) = sequence
        .len
        .as_ref()?
        .integers(input, (0, i128::MAX))
        .ok()
        .filter(|(_, most)| *most <= MAX_LENGTH)?;
    let items = all_values(&sequence.each, input, limit)?;
    let fits = |row: &[Value], item: &Value| {
        let (Some(first), Some(last)) = (row.first(), row.last()) else {
            return true;
        };
        let is_unsorted = sequence.sorted && last > item;
        let is_repeated = sequence.distinct && row.contains(item);
        let has_early_key =
            sequence.container == Container::Map && last.items().first() >= item.items().first();
        let is_ragged = sequence.rectangular && first.length() != item.length();
        !(is_unsorted || is_repeated || has_early_key || is_ragged)
    };
    let mut rows = vec![Vec::new()];
    let mut values = Vec::new();
    for length in 0..=most {
        if length > 0 {
            rows = extend(&rows, &items, limit, fits)?;
        }
        for row in rows.iter().filter(|_| length >= least) {
            match sequence.container {
                Container::Vec | Container::Set => values.push(Value::Seq(row.clone())),
                Container::Map => values.push(Value::Map(row.clone())),
                Container::String => values.push(Value::string_of(row)),
                Container::Tree if row.len() > MAX_TREE_NODES => return None,
                Container::Tree => values.extend(all_trees(row)),
            }
            if values.len() > limit {
                return None;
            }
        }
    }
    Some(values)
}

/// Returns every tree whose in-order walk is `row`, by trying each choice of root.
fn all_trees(row: &[Value]) -> Vec<Value> {
    let mut trees = Vec::new();
    let mut choices = Vec::<(usize, usize)>::new();
    loop {
        let mut step = 0;
        let tree = Tree::over(row.to_vec(), |count| {
            if step == choices.len() {
                choices.push((0, count));
            }
            step += 1;
            choices[step - 1].0
        });
        trees.push(tree.level_order());
        while choices
            .pop_if(|(chosen, count)| *chosen + 1 == *count)
            .is_some()
        {}
        match choices.last_mut() {
            Some((chosen, _)) => *chosen += 1,
            None => return trees,
        }
    }
}
