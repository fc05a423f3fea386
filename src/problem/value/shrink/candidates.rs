//! Proposes simpler inputs. Candidates are made without regard to the constraints, and those that
//! break them are then dropped.

use std::iter::{empty, once};

use super::graphs::fewer_nodes;
use super::ranges::{removable_ranges, without};
use crate::value::constraints::cases::Cases;
use crate::value::tree::Tree;
use crate::value::{Domain, Input, Named, Param, Type, Value};

/// In a sequence up to this long, pairs of items are also changed together, because that can keep a
/// parity or a balance that the constraints need.
const PAIRWISE_LENGTH: usize = 16;

type Candidates<'a, T> = Box<dyn Iterator<Item = T> + Send + 'a>;

/// How complicated an input is: first by its number of parts, then by their total size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    pub parts: usize,
    size: u128,
}

impl Weight {
    fn add(&mut self, value: &Value) {
        self.parts += 1;
        let own_size = match value {
            Value::Null | Value::Seq(_) | Value::Call(..) | Value::Map(_) => 0,
            Value::Bool(flag) => u128::from(*flag),
            Value::Int(number) => {
                let doubled = number.unsigned_abs().saturating_mul(2);
                doubled.saturating_add((*number < 0).into())
            }
            Value::Huge(_) => u128::MAX,
            Value::Float(number) => {
                let digits = number.0.to_string().len() as u128;
                (digits << 64) | u128::from(number.0.abs().to_bits())
            }
            Value::Char(letter) => u128::from(*letter),
            Value::Str(text) => {
                self.parts += text.chars().count();
                text.chars().map(u128::from).sum()
            }
            Value::Variant(label, _) => label.position as u128,
        };
        self.size = self.size.saturating_add(own_size);
        for item in value.items() {
            self.add(item);
        }
    }
}

/// Every simpler input weighs less than the input that it comes from, so shrinking ends.
pub fn weight(input: &[Value]) -> Weight {
    let mut weight = Weight::default();
    for value in input {
        weight.add(value);
    }
    weight
}

/// Yields valid inputs that are simpler than `input`, with the largest changes first. It stops when
/// `has_time` returns false.
pub fn simpler_inputs<'a>(
    domain: &'a Domain,
    input: &'a [Value],
    has_time: impl Fn() -> bool + Send + 'a,
) -> impl Iterator<Item = Input> + Send + 'a {
    let now = weight(input);
    let candidates = match domain.several.as_deref() {
        Some((cases, each)) => simpler_cases(cases, each, input),
        None => candidates(domain, input),
    };
    candidates
        .take_while(move |_| has_time())
        .filter(move |candidate| weight(candidate) < now)
        .filter(|candidate| {
            domain
                .params
                .iter()
                .zip(candidate)
                .all(|(param, value)| fits(&param.ty, value))
        })
        .filter(|candidate| domain.check(candidate).is_ok())
}

fn candidates<'a>(domain: &'a Domain, input: &'a [Value]) -> Candidates<'a, Input> {
    let types = move |at: usize| &domain.params[at].ty;
    Box::new(
        fewer_nodes(domain, input)
            .chain(linked_removals(input, types))
            .chain(each_simpler(input, types))
            .chain(rescalings(input)),
    )
}

/// Yields each case alone, then fewer cases, and then the same cases with one of them simpler.
fn simpler_cases<'a>(
    cases: &'a Cases,
    each: &'a Domain,
    input: &'a [Value],
) -> Candidates<'a, Input> {
    let all = cases.split(input);
    let alone = all
        .clone()
        .into_iter()
        .map(|case| cases.join(vec![case.to_vec()]));
    let fewer = removals(&input[0]).map(|fewer| vec![fewer]);
    let simpler = all.into_iter().enumerate().flat_map(move |(at, case)| {
        candidates(each, case).map(move |simpler| {
            let mut changed: Vec<Input> = cases
                .split(input)
                .into_iter()
                .map(<[Value]>::to_vec)
                .collect();
            changed[at] = simpler;
            cases.join(changed)
        })
    });
    Box::new(alone.chain(fewer).chain(simpler))
}

/// Removes the same positions from all parameters of equal length, and lowers the integers that may
/// hold that length.
fn linked_removals<'a>(
    input: &'a [Value],
    types: impl Fn(usize) -> &'a Type + Copy + Send + 'a,
) -> Candidates<'a, Input> {
    let length_of = move |at: usize| {
        input[at].length().filter(|_| {
            matches!(
                types(at),
                Type::Vec(_) | Type::String | Type::List | Type::Collection(..)
            )
        })
    };
    let mut lengths: Vec<usize> = (0..input.len())
        .filter_map(length_of)
        .filter(|_| input.len() > 1)
        .collect();
    lengths.sort_unstable();
    lengths.dedup();
    Box::new(lengths.into_iter().rev().flat_map(move |length| {
        removable_ranges(length).flat_map(move |stretch| {
            [false, true].into_iter().map(move |lower_smaller_numbers| {
                let lowered = |number: i128| Value::Int(number - stretch.len() as i128);
                let shorten = |(at, value): (usize, &Value)| match value {
                    Value::Int(number)
                        if (length as i128..=length as i128 + 1).contains(number) =>
                    {
                        lowered(*number)
                    }
                    Value::Int(number)
                        if lower_smaller_numbers
                            && (stretch.len() as i128..length as i128).contains(number) =>
                    {
                        lowered(*number)
                    }
                    _ if length_of(at) == Some(length) => without(value, &stretch),
                    _ => value.clone(),
                };
                input.iter().enumerate().map(shorten).collect()
            })
        })
    }))
}

fn visit_integers(values: &mut [Value], visit: &mut impl FnMut(&mut i128)) {
    for value in values {
        match value {
            Value::Int(number) => visit(number),
            other => visit_integers(other.items_mut(), visit),
        }
    }
}

/// Changes all integers at once, in ways that keep their order and keep equal ones equal.
fn rescalings(values: &[Value]) -> Candidates<'_, Vec<Value>> {
    let mut numbers = Vec::new();
    visit_integers(&mut values.to_vec(), &mut |number| numbers.push(*number));
    if numbers.len() < 2 {
        return Box::new(empty());
    }
    numbers.sort_unstable();
    numbers.dedup();
    let mapped = move |change: &dyn Fn(i128) -> i128| {
        let mut changed = values.to_vec();
        visit_integers(&mut changed, &mut |number| *number = change(*number));
        changed
    };
    let repeated: Vec<i128> = numbers
        .iter()
        .rev()
        .copied()
        .take(PAIRWISE_LENGTH)
        .collect();
    let largest = numbers[0].saturating_abs().max(numbers[numbers.len() - 1]);
    let shifted = halvings(largest).map(move |step| mapped(&|number| nearer_zero(number, step)));
    let wholesale = (0..8).map(move |way| {
        mapped(&|number| match way {
            0 | 1 => numbers.partition_point(|other| *other < number) as i128 + way,
            2 | 3 => number.saturating_sub(numbers[0]).saturating_add(way - 2),
            4 => number / 1024,
            5 => number / 2,
            6 => number - number / 2,
            _ => number.saturating_abs(),
        })
    });
    let together = repeated.into_iter().flat_map(move |old| {
        toward_zero(old).map(move |new| mapped(&|number| if number == old { new } else { number }))
    });
    Box::new(wholesale.chain(shifted).chain(together))
}

/// Yields steps that halve each time, so that a search along them takes logarithmic time.
fn halvings(from: i128) -> impl Iterator<Item = i128> + Send {
    std::iter::successors(Some(from.saturating_abs()), |step| Some(step / 2))
        .take_while(|step| *step > 0)
}

fn nearer_zero(number: i128, step: i128) -> i128 {
    if number < 0 {
        (number + step).min(0)
    } else {
        (number - step).max(0)
    }
}

fn toward_zero(number: i128) -> impl Iterator<Item = i128> + Send {
    // Each step is also tried with one added, in case a condition fixes the parity.
    let nearer = halvings(number)
        .flat_map(|step| [step.saturating_add(1), step])
        .map(move |step| nearer_zero(number, step));
    let all = [0, 1, 2, -1]
        .into_iter()
        .chain(nearer)
        .chain([number.saturating_abs()]);
    all.filter(move |new| *new != number && new.unsigned_abs() <= number.unsigned_abs())
}

/// Yields copies of `items` in which one item is simpler.
fn each_simpler<'a>(
    items: &'a [Value],
    types: impl Fn(usize) -> &'a Type + Send + 'a,
) -> Candidates<'a, Vec<Value>> {
    Box::new((0..items.len()).flat_map(move |at| {
        simpler(types(at), &items[at]).map(move |item| {
            items[..at]
                .iter()
                .cloned()
                .chain([item])
                .chain(items[at + 1..].iter().cloned())
                .collect()
        })
    }))
}

fn simpler<'a>(ty: &'a Type, value: &'a Value) -> Candidates<'a, Value> {
    match (ty, value) {
        (_, Value::Null) => Box::new(empty()),
        (Type::Option(inner), _) => Box::new(once(Value::Null).chain(simpler(inner, value))),
        (_, Value::Bool(true)) => Box::new(once(Value::Bool(false))),
        (_, Value::Int(number)) => Box::new(toward_zero(*number).map(Value::Int)),
        (_, Value::Huge(_)) => Box::new(once(Value::Int(i128::MAX))),
        (Type::F32, Value::Float(_)) => {
            let narrow = |wide: Value| Some(Value::single(wide.as_f64()? as f32));
            Box::new(simpler(&Type::Float, value).filter_map(narrow))
        }
        (_, Value::Float(number)) => {
            let rounded = [1.0, 10.0, 100.0, 1e4].map(|scale| (number.0 * scale).round() / scale);
            let whole = toward_zero(number.0 as i128).map(|new| new as f64);
            Box::new(
                [0.0, 1.0, 0.5]
                    .into_iter()
                    .chain(rounded)
                    .chain(whole)
                    .filter(|new| new.is_finite())
                    .map(Value::float),
            )
        }
        (_, Value::Char(letter)) => Box::new(earlier_letters(*letter).map(Value::Char)),
        (_, Value::Str(text)) => {
            let relettered = text.char_indices().flat_map(move |(at, old)| {
                let one = move |new: char| {
                    format!("{}{new}{}", &text[..at], &text[at + old.len_utf8()..])
                };
                earlier_letters(old)
                    .flat_map(move |new| [text.replace(old, &new.to_string()), one(new)])
                    .map(Value::Str)
            });
            Box::new(removals(value).chain(relettered))
        }
        (Type::Vec(inner), Value::Seq(items)) => simpler_sequence(inner, value, items),
        (Type::Array(inner, _), Value::Seq(items)) => Box::new(
            rescalings(items)
                .chain(each_simpler(items, move |_| inner))
                .map(Value::Seq),
        ),
        (Type::Collection(kind, inner), _) => {
            let sequences = simpler_sequence(inner, value, value.items());
            Box::new(sequences.map(|simpler| kind.of(simpler.items().to_vec())))
        }
        (Type::Named(named), Value::Variant(label, fields)) => {
            let types = |at: usize| &named.variants[label.position].fields[at].ty;
            let same =
                each_simpler(fields, types).map(|it| Value::Variant(label.clone(), it.into()));
            Box::new(other_variants(named, fields).chain(same))
        }
        (Type::List, Value::Seq(items)) => simpler_sequence(&Type::NODE_VALUE, value, items),
        (Type::Tree, Value::Seq(items)) => {
            let revalued = rescalings(items).chain(each_simpler(items, |_| &Type::NODE_VALUE));
            Box::new(prunings(items).chain(revalued.map(Value::Seq)))
        }
        (Type::Tuple(fields), Value::Seq(items)) => {
            Box::new(each_simpler(items, |at| &fields[at]).map(Value::Seq))
        }
        (Type::Call(methods), Value::Call(method, arguments)) => Box::new(
            each_simpler(arguments, |at| &methods[*method].params[at].ty)
                .map(|simpler| Value::Call(*method, simpler)),
        ),
        _ => Box::new(empty()),
    }
}

/// Yields each variant that has no fields, or only integers that the first of `fields` can fill.
fn other_variants<'a>(
    named: &'a Named,
    fields: &'a [Value],
) -> impl Iterator<Item = Value> + Send + 'a {
    let is_integer = |(field, value): (&Param, &Value)| {
        matches!((&field.ty, value), (Type::Int(_), Value::Int(_)))
    };
    named.variants.iter().filter_map(move |variant| {
        let kept = fields.get(..variant.fields.len())?;
        let is_usable = variant.fields.iter().zip(kept).all(is_integer);
        is_usable.then(|| Value::Variant(variant.label.clone(), kept.into()))
    })
}

/// Yields simpler characters of the same kind, because a reader expects a letter to stay a letter
/// and a digit to stay a digit.
fn earlier_letters(letter: char) -> impl Iterator<Item = char> + Send {
    let first = match letter {
        'A'..='Z' => 'A',
        '0'..='9' => '0',
        'a'.. => 'a',
        _ => letter,
    };
    (first..letter).take(3).chain((first..letter).next_back())
}

/// Yields each pair of positions, or none if the sequence is long.
fn pairs(length: usize) -> impl Iterator<Item = (usize, usize)> + Send {
    let length = if length <= PAIRWISE_LENGTH { length } else { 0 };
    (0..length).flat_map(|second| (0..second).map(move |first| (first, second)))
}

fn removals(value: &Value) -> impl Iterator<Item = Value> + Send + '_ {
    let length = value.length().unwrap_or(0);
    let two = pairs(length).map(|(first, second)| {
        without(&without(value, &(second..second + 1)), &(first..first + 1))
    });
    removable_ranges(length)
        .map(|stretch| without(value, &stretch))
        .chain(two)
}

fn simpler_sequence<'a>(
    inner: &'a Type,
    value: &'a Value,
    items: &'a [Value],
) -> Candidates<'a, Value> {
    let width = items
        .first()
        .and_then(Value::length)
        .filter(|_| matches!(inner, Type::Vec(_) | Type::String));
    let narrower = removable_ranges(width.unwrap_or(0))
        .map(|columns| items.iter().map(|row| without(row, &columns)).collect());
    let numbers = pairs(items.len())
        .filter_map(|(i, j)| Some([(i, items[i].as_int()?), (j, items[j].as_int()?)]));
    let two_lower = numbers.flat_map(move |pair| {
        halvings(pair[0].1.saturating_abs().min(pair[1].1.saturating_abs())).map(move |step| {
            let mut changed = items.to_vec();
            pair.into_iter()
                .for_each(|(at, number)| changed[at] = Value::Int(nearer_zero(number, step)));
            changed
        })
    });
    let changed = narrower
        .chain(rescalings(items))
        .chain(each_simpler(items, move |_| inner))
        .chain(two_lower);
    Box::new(removals(value).chain(changed.map(Value::Seq)))
}

/// Whether every integer is in its type's range, every array has its length, and every set and map
/// is still in order.
fn fits(ty: &Type, value: &Value) -> bool {
    match (ty, value) {
        (Type::Int(int), Value::Int(number)) => (int.min()..=int.max()).contains(number),
        (_, Value::Null) => true,
        (Type::Option(inner), _) => fits(inner, value),
        (Type::Vec(inner), _) => value.items().iter().all(|item| fits(inner, item)),
        (Type::Array(inner, length), _) => {
            value.items().len() == *length && value.items().iter().all(|item| fits(inner, item))
        }
        (Type::Collection(kind, inner), _) => {
            kind.of(value.items().to_vec()) == *value
                && value.items().iter().all(|item| fits(inner, item))
        }
        (Type::Named(named), Value::Variant(label, fields)) => {
            let types = &named.variants[label.position].fields;
            types
                .iter()
                .zip(fields)
                .all(|(field, item)| fits(&field.ty, item))
        }
        (Type::List | Type::Tree, _) => value
            .items()
            .iter()
            .all(|item| fits(&Type::NODE_VALUE, item)),
        (Type::Tuple(fields), _) => fields
            .iter()
            .zip(value.items())
            .all(|(ty, item)| fits(ty, item)),
        (Type::Call(methods), Value::Call(method, arguments)) => methods[*method]
            .params
            .iter()
            .zip(arguments)
            .all(|(param, item)| fits(&param.ty, item)),
        _ => true,
    }
}

/// Yields trees in which one node is removed, or replaced by one of its children.
fn prunings(items: &[Value]) -> Candidates<'_, Value> {
    let Some(tree) = Tree::from_level_order(items) else {
        return Box::new(empty());
    };
    Box::new((0..tree.nodes.len() * 3).map(move |choice| {
        let node = choice / 3;
        let mut pruned = tree.clone();
        let replacement = tree.nodes[node].children.get(choice % 3).copied().flatten();
        let links = pruned
            .nodes
            .iter_mut()
            .flat_map(|parent| &mut parent.children)
            .chain([&mut pruned.root]);
        links
            .filter(|link| **link == Some(node))
            .for_each(|link| *link = replacement);
        pruned.level_order()
    }))
}
