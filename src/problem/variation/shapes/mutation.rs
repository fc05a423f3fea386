//! Draws and changes the values of holes.

use super::number::Numbers;
use super::shape::{List, Shape};
use super::text::Texts;
use super::text_mutation::{self, choose, rearrange};
use crate::value::{Rng, Value};
use crate::variation::term::Brackets;

/// A change that breaks a rule of its hole is tried again, up to this many times.
const TRIES: usize = 6;

pub struct Mutator {
    pub rng: Rng,
    /// A drawn number has at most this many bits, because a large one can make the code slow.
    pub bits: u32,
    /// The literals of the case that is being changed. Faults often need two of them to be equal.
    literals: Vec<Value>,
}

fn add_literals(value: &Value, literals: &mut Vec<Value>) {
    match value {
        Value::Int(_) | Value::Str(_) => literals.push(value.clone()),
        _ => (value.items().iter()).for_each(|it| add_literals(it, literals)),
    }
}

impl Mutator {
    pub fn new(rng: Rng, bits: u32) -> Self {
        Self {
            rng,
            bits,
            literals: Vec::new(),
        }
    }

    /// `case` with a few changes, or without it a new one. The result may break a rule.
    pub(crate) fn vary(&mut self, shape: &Shape, case: Option<&Value>) -> Value {
        self.literals.clear();
        let Some(mut case) = case.cloned() else {
            return self.draw(shape);
        };
        add_literals(&case, &mut self.literals);
        for _ in 0..=self.rng.spread_up_to(7) {
            self.change(shape, &mut case);
        }
        case
    }

    fn draw(&mut self, shape: &Shape) -> Value {
        let mut value = match shape {
            Shape::Number(_, numbers) => Value::Int(numbers.simplest()),
            Shape::Text(_, texts) => Value::Str(match choose(&texts.known, &mut self.rng) {
                Some(known) => known.clone(),
                None => text_mutation::fresh(texts, &mut self.rng),
            }),
            Shape::List(list) => return self.draw_list(list),
            Shape::Choice(alternatives) => {
                let chosen = self.rng.index(alternatives.len());
                let holes = alternatives[chosen].holes.iter();
                return Value::Call(chosen, holes.map(|it| self.draw(it)).collect());
            }
        };
        if matches!(shape, Shape::Number(..)) || self.rng.one_in(2) {
            self.change(shape, &mut value);
        }
        self.literals.push(value.clone());
        value
    }

    fn draw_list(&mut self, list: &List) -> Value {
        let (least, most) = (*list.rules.lengths.start(), *list.rules.lengths.end());
        let spare = most.saturating_sub(least) as u128;
        let more = match list.brackets {
            Brackets::Optional => spare.min(1),
            _ if self.rng.one_in(2) => self.rng.up_to(spare.min(8)),
            _ => self.rng.spread_up_to(spare),
        };
        let items = (0..least + more as usize).map(|_| self.draw(&list.item));
        let mut items = Vec::from_iter(items);
        self.repair(list, &mut items, 0);
        Value::Seq(items)
    }

    fn change(&mut self, shape: &Shape, value: &mut Value) {
        for _ in 0..TRIES {
            let (changed, is_allowed) = match (shape, &mut *value) {
                (Shape::Number(_, numbers), Value::Int(old)) => {
                    let new = self.number(numbers, *old);
                    (Value::Int(new), numbers.allow(new))
                }
                (Shape::Text(_, texts), Value::Str(old)) => {
                    let new = self.text(texts, old);
                    let is_allowed = texts.allow(&new);
                    (Value::Str(new), is_allowed)
                }
                (Shape::List(list), Value::Seq(old)) => {
                    let new = self.list(list, old.clone());
                    let is_allowed = list.rules.allow(&new);
                    (Value::Seq(new), is_allowed)
                }
                (Shape::Choice(alternatives), Value::Call(chosen, values)) => {
                    let holes = &alternatives[*chosen].holes;
                    let free = (0..holes.len()).filter(|it| !holes[*it].has_one_value());
                    let free = Vec::from_iter(free);
                    match choose(&free, &mut self.rng) {
                        Some(&at) if alternatives.len() == 1 || !self.rng.one_in(4) => {
                            return self.change(&holes[at], &mut values[at]);
                        }
                        _ => (self.draw(shape), true),
                    }
                }
                _ => return,
            };
            if is_allowed {
                *value = changed;
                return;
            }
        }
    }

    fn number(&mut self, numbers: &Numbers, old: i128) -> i128 {
        let rng = &mut self.rng;
        let step = numbers.step;
        let reach = 1_i128 << self.bits.min(126);
        let least = (numbers.least / step).max(-reach);
        let most = (numbers.most / step).min(reach).max(least);
        let other = choose(&self.literals, rng).and_then(Value::as_int);
        let (old, other) = (old / step, other.unwrap_or(old) / step);
        let nudge = rng.pick(&[0, 0, 1, -1]);
        let magnitude = most.unsigned_abs().max(least.unsigned_abs());
        let spread = rng.spread_up_to(magnitude) as i128;
        let sign = if least < 0 && rng.one_in(2) { -1 } else { 1 };
        let new = match rng.index(12) {
            0 => old.saturating_add(rng.pick(&[1, -1, 2, -2])),
            1 => least.saturating_add_unsigned(rng.up_to(most.abs_diff(least))),
            2 => (choose(&numbers.known, rng).unwrap_or(&0) / step).saturating_add(nudge),
            3 => rng.pick(&[least, most, 0, 1]),
            4 => other.saturating_add(nudge),
            5 => rng.pick(&[old.saturating_add(other), old.saturating_sub(other)]),
            6 => {
                let factor = 2 + rng.up_to(10) as i128;
                rng.pick(&[old.saturating_mul(factor), old / factor])
            }
            7 => {
                let base = rng.pick(&[2_i128, 10]);
                let power = base.pow(spread.max(1).ilog(base));
                sign * rng.pick(&[power, spread / power * power]) + nudge
            }
            8 => numbers.simplest() / step + sign * rng.up_to(12) as i128,
            _ => sign * spread,
        };
        new.saturating_mul(step)
    }

    fn text(&mut self, texts: &Texts, old: &str) -> String {
        let rng = &mut self.rng;
        let other = match choose(&self.literals, rng) {
            Some(Value::Str(text)) if rng.one_in(2) => text.as_str(),
            _ => choose(&texts.known, rng).map_or(old, String::as_str),
        };
        match rng.index(12) {
            0 => text_mutation::fresh(texts, rng),
            1 => other.to_owned(),
            2 => text_mutation::changed(other, old, texts, rng),
            _ => text_mutation::changed(old, other, texts, rng),
        }
    }

    fn list(&mut self, list: &List, mut items: Vec<Value>) -> Vec<Value> {
        if *list.rules.lengths.end() == 0 {
            return items;
        }
        let place = self.rng.index(items.len() + 1);
        let last = items.len().saturating_sub(1);
        let is_fixed = list.rules.lengths.start() == list.rules.lengths.end();
        match self.rng.index(if is_fixed { 6 } else { 12 }) {
            _ if list.brackets == Brackets::Optional && items.is_empty() => {
                items.push(self.draw(&list.item));
            }
            0 if !items.is_empty() => {
                items[place.min(last)] = items[self.rng.index(last + 1)].clone()
            }
            1 if self.rng.one_in(3) => items.fill(self.draw(&list.item)),
            1 => items = self.draw_list(list).items().to_vec(),
            2..=5 if !items.is_empty() => self.change(&list.item, &mut items[place.min(last)]),
            6 => items.push(self.draw(&list.item)),
            7 => items.insert(place, self.draw(&list.item)),
            _ => {
                let others = choose(&list.rules.known, &mut self.rng).map(Value::items);
                let others = others.unwrap_or(&items).to_vec();
                rearrange(&mut items, &others, &mut self.rng);
            }
        }
        self.repair(list, &mut items, place);
        items
    }

    /// Restores the order of a sorted list, and gives each row the length of the one at `model`.
    fn repair(&mut self, list: &List, items: &mut [Value], model: usize) {
        if list.rules.are_sorted {
            items.sort();
        }
        let Some(model) = items
            .get(model)
            .or(items.last())
            .filter(|_| list.rules.are_rectangular)
        else {
            return;
        };
        let model = model.clone();
        for item in items {
            match (item, &model) {
                (Value::Str(row), Value::Str(model)) => {
                    let mut own = row.chars();
                    *row = model.chars().map(|it| own.next().unwrap_or(it)).collect();
                }
                (Value::Seq(row), Value::Seq(model)) => {
                    row.truncate(model.len());
                    row.extend_from_slice(&model[row.len()..]);
                }
                _ => {}
            }
        }
    }
}
