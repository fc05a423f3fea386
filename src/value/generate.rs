//! Draws inputs from a domain. The order of the draws is part of the problem format:
//! changing it changes every stored problem's tests.

use std::collections::HashSet;

use super::enumerate::all_values;
use super::shape::{Bounds, Container, Sequence, Shape};
use super::style::{Numbers, Order, Size, Style};
use super::tree::Tree;
use super::violation::Violation;
use super::{Domain, Input, Rng, Value};

/// The most numbers and characters in one generated input.
const MAX_PARTS: usize = 4_000_000;
/// A sequence with no upper bound is at most this much longer than its shortest length.
const UNBOUNDED_LENGTH: i128 = 20;
const UNBOUNDED_FLOAT: f64 = 1e6;
const ATTEMPTS_IN_STYLE: usize = 24;
const MAX_ATTEMPTS: usize = 20_000;
/// Drawing stops once rejected inputs total this many parts, so large inputs get fewer attempts.
const MAX_WASTED_PARTS: usize = 40_000_000;

/// The error when no valid input could be drawn. It names the rule that was broken.
#[derive(Debug)]
pub struct NoValidInput(pub String);

impl Domain {
    /// Draws a valid input, in `style` if the constraints leave room for it.
    pub fn draw(&self, style: Style, rng: &mut Rng) -> Result<Input, NoValidInput> {
        let mut wasted = 0;
        let mut attempts = 0;
        let mut last_rule = String::new();
        while attempts < MAX_ATTEMPTS && wasted < MAX_WASTED_PARTS {
            let style = match attempts / ATTEMPTS_IN_STYLE {
                0 if attempts == 0 || wasted < MAX_PARTS => style,
                0 | 1 if wasted < 2 * MAX_PARTS => Style::of_size(style.size, rng),
                _ => Style::for_test(usize::MAX, rng),
            };
            match self.attempt(style, rng, &mut wasted) {
                Ok(input) => return Ok(input),
                Err(violation) if violation.unusable => {
                    return Err(NoValidInput(violation.to_string()));
                }
                Err(violation) => last_rule = violation.rule,
            }
            attempts += 1;
        }
        Err(NoValidInput(format!(
            "{attempts} random inputs in a row broke the constraints, the last of them this one: {last_rule}"
        )))
    }

    /// Makes one attempt to draw a valid input in exactly this style.
    pub fn try_draw(&self, style: Style, rng: &mut Rng) -> Option<Input> {
        self.attempt(style, rng, &mut 0).ok()
    }

    fn attempt(
        &self,
        style: Style,
        rng: &mut Rng,
        parts_used: &mut usize,
    ) -> Result<Input, Violation> {
        let mut sizing = Vec::new();
        for shape in &self.shapes {
            shape.visit_bounds(&mut |bounds, is_length| {
                sizing.extend(bounds.0.uses.iter().copied().filter(|_| is_length))
            });
        }
        let has_sequences = self
            .shapes
            .iter()
            .any(|shape| matches!(shape, Shape::Sequence(_)));
        let mut generator = Generator {
            rng,
            style,
            input: vec![Value::Null; self.shapes.len()],
            parts: 0,
        };
        let drawn = self.order.iter().try_for_each(|&at| {
            generator.input[at] = match &self.shapes[at] {
                Shape::Int(int, bounds) if sizing.contains(&at) => {
                    Value::count(generator.length(bounds.as_ref(), int.max())?)
                }
                Shape::Int(int, bounds) if !has_sequences && let Size::Near(size) = style.size => {
                    let (low, high) = generator.ends(bounds.as_ref(), (int.min(), int.max()))?;
                    Value::Int((size as i128).clamp(low, high))
                }
                Shape::Sequence(sequence) if sequence.each.uses(at) => {
                    let length = generator.length(sequence.len.as_ref(), i128::MAX)?;
                    generator.input[at] = Value::Seq(vec![Value::Null; length]);
                    generator.sequence(sequence, length, style.numbers)?
                }
                shape => generator.value(shape, style.numbers)?,
            };
            Ok(())
        });
        *parts_used += generator.parts;
        drawn?;
        self.check(&generator.input).or_else(|violation| {
            // A boundary case such as "all highest" often breaks a condition on the sum, and
            // changing one item is often enough to repair it.
            generator.redraw_one_item(&self.shapes).ok_or(violation)?;
            self.check(&generator.input)
        })?;
        Ok(generator.input)
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    style: Style,
    input: Input,
    parts: usize,
}

fn no_room(rule: String) -> Violation {
    Violation {
        rule,
        found: None,
        unusable: false,
    }
}

impl Generator<'_> {
    /// Draws one item of one vector again.
    fn redraw_one_item(&mut self, shapes: &[Shape]) -> Option<()> {
        let at = self.rng.index(shapes.len().max(1));
        let Shape::Sequence(sequence) = shapes.get(at)? else {
            return None;
        };
        if sequence.container != Container::Vec || self.input[at].items().is_empty() {
            return None;
        }
        let numbers = match self.style.numbers {
            Numbers::Lowest | Numbers::Highest | Numbers::Few(_) => Numbers::Edges,
            other => other,
        };
        let item = self.value(&sequence.each, numbers).ok()?;
        let Value::Seq(items) = &mut self.input[at] else {
            return None;
        };
        let position = self.rng.index(items.len());
        items[position] = item;
        Some(())
    }

    fn ends(
        &self,
        bounds: Option<&Bounds>,
        within: (i128, i128),
    ) -> Result<(i128, i128), Violation> {
        let Some(bounds) = bounds else {
            return Ok(within);
        };
        match bounds
            .integers(&self.input, within)
            .map_err(|failure| Violation::of_formula(&bounds.0, failure))?
        {
            (low, high) if low <= high => Ok((low, high)),
            _ => Err(no_room(format!("`{}` must not be empty", bounds.0.text))),
        }
    }

    fn length(&mut self, bounds: Option<&Bounds>, most: i128) -> Result<usize, Violation> {
        let (low, mut high) = self.ends(bounds, (0, i128::MAX))?;
        if high == i128::MAX {
            high = low.saturating_add(UNBOUNDED_LENGTH);
        }
        let high = high.min(most).min(MAX_PARTS as i128);
        if low > high {
            return Err(no_room(format!(
                "a length of {low} must leave room for its items, and stay under {MAX_PARTS}"
            )));
        }
        let room = (high - low) as u128;
        let extra = match self.style.size {
            Size::Least => 0,
            Size::Above(extra) if self.rng.one_in(3) => self.rng.up_to(room.min(extra as u128)),
            Size::Above(extra) => room.min(extra as u128),
            Size::Near(length) => room.min((length as u128).saturating_sub(low as u128)),
            Size::Spread => self.rng.spread_up_to(room),
            Size::Uniform => self.rng.up_to(room),
            Size::Most if self.parts > MAX_PARTS / 2 => 0,
            Size::Most => room,
        };
        Ok(low as usize + extra as usize)
    }

    fn integer(&mut self, (low, high): (i128, i128), numbers: Numbers) -> i128 {
        let origin = 0.clamp(low, high);
        let between = |rng: &mut Rng, low: i128, high: i128| {
            low.wrapping_add_unsigned(rng.up_to(high.abs_diff(low)))
        };
        match numbers {
            Numbers::Lowest => low,
            Numbers::Highest => high,
            Numbers::Edges => self
                .rng
                .pick(&[
                    low,
                    low,
                    low.saturating_add(1),
                    origin,
                    high.saturating_sub(1),
                    high,
                    high,
                ])
                .clamp(low, high),
            Numbers::Small(reach) => between(
                self.rng,
                low.max(origin.saturating_sub(reach.into())),
                high.min(origin.saturating_add(reach.into())),
            ),
            Numbers::Spread if origin == high || (origin > low && self.rng.one_in(2)) => {
                origin.wrapping_sub_unsigned(self.rng.spread_up_to(origin.abs_diff(low)))
            }
            Numbers::Spread => {
                origin.wrapping_add_unsigned(self.rng.spread_up_to(high.abs_diff(origin)))
            }
            Numbers::Few(_) | Numbers::Uniform => between(self.rng, low, high),
        }
    }

    fn position(&mut self, count: usize, numbers: Numbers) -> usize {
        self.integer((0, count as i128 - 1), numbers) as usize
    }

    fn float(&mut self, bounds: Option<&Bounds>, numbers: Numbers) -> Result<f64, Violation> {
        let ends = bounds.map(|b| {
            b.floats(&self.input)
                .map_err(|failure| Violation::of_formula(&b.0, failure))
        });
        let (low, high) = ends.transpose()?.unwrap_or((f64::MIN, f64::MAX));
        let low = if low == f64::MIN {
            high.min(0.0) - UNBOUNDED_FLOAT
        } else {
            low
        };
        let high = if high == f64::MAX {
            low.max(0.0) + UNBOUNDED_FLOAT
        } else {
            high
        };
        if low > high || !(high - low).is_finite() {
            return Err(no_room(format!(
                "the range from {low} to {high} must be finite and not empty"
            )));
        }
        let origin = 0_f64.clamp(low, high);
        let fraction = (self.rng.bits() >> 11) as f64 / (1_u64 << 53) as f64;
        let drawn = match numbers {
            Numbers::Lowest => low,
            Numbers::Highest => high,
            Numbers::Edges => self.rng.pick(&[low, origin, high]),
            Numbers::Small(reach) => {
                origin
                    + self.integer(
                        (-4 * i128::from(reach), 4 * i128::from(reach)),
                        Numbers::Uniform,
                    ) as f64
                        / 4.0
            }
            Numbers::Spread => {
                origin
                    + (self.rng.pick(&[low, high]) - origin) * fraction
                        / (1_u64 << self.rng.index(20)) as f64
            }
            Numbers::Few(_) | Numbers::Uniform => low + (high - low) * fraction,
        };
        Ok(drawn.clamp(low, high))
    }

    fn value(&mut self, shape: &Shape, numbers: Numbers) -> Result<Value, Violation> {
        self.parts += 1;
        if self.parts > MAX_PARTS + MAX_PARTS / 8 {
            return Err(no_room(format!(
                "an input must have at most {MAX_PARTS} parts"
            )));
        }
        Ok(match shape {
            Shape::Int(int, bounds) => Value::Int(
                self.integer(self.ends(bounds.as_ref(), (int.min(), int.max()))?, numbers),
            ),
            Shape::Float(bounds) => Value::float(self.float(bounds.as_ref(), numbers)?),
            Shape::Char(spans) => {
                let spans = if spans.is_empty() {
                    &[('a', 'z')]
                } else {
                    spans.as_slice()
                };
                let at = self.position(
                    spans.iter().map(|(low, high)| (*low..=*high).count()).sum(),
                    numbers,
                );
                Value::Char(
                    spans
                        .iter()
                        .flat_map(|(low, high)| *low..=*high)
                        .nth(at)
                        .unwrap_or(spans[0].0),
                )
            }
            Shape::OneOf(choices) => choices[self.position(choices.len(), numbers)].clone(),
            Shape::Option(_)
                if numbers == Numbers::Lowest
                    || (numbers != Numbers::Highest && self.rng.one_in(4)) =>
            {
                Value::Null
            }
            Shape::Option(inner) => self.value(inner, numbers)?,
            Shape::Tuple(fields) => Value::Seq(self.fields(fields, numbers)?),
            Shape::Call(methods) => {
                let method = self.rng.index(methods.len());
                Value::Call(method, self.fields(&methods[method], numbers)?)
            }
            Shape::Sequence(sequence) => {
                let length = self.sequence_length(sequence)?;
                self.sequence(sequence, length, numbers)?
            }
        })
    }

    fn fields(&mut self, shapes: &[Shape], numbers: Numbers) -> Result<Vec<Value>, Violation> {
        shapes
            .iter()
            .map(|shape| self.value(shape, numbers))
            .collect()
    }

    fn sequence_length(&mut self, sequence: &Sequence) -> Result<usize, Violation> {
        let most = match &sequence.each {
            _ if !sequence.distinct => i128::MAX,
            Shape::Int(int, bounds) => {
                let (low, high) = self.ends(bounds.as_ref(), (int.min(), int.max()))?;
                high.saturating_sub(low).saturating_add(1)
            }
            each => {
                all_values(each, &self.input, 1000).map_or(i128::MAX, |values| values.len() as i128)
            }
        };
        self.length(sequence.len.as_ref(), most)
    }

    fn sequence(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Value, Violation> {
        let mut items = self.items(sequence, length, numbers)?;
        let keeps_order = matches!(sequence.each, Shape::Call(_));
        if sequence.sorted || (self.style.order != Order::Drawn && !keeps_order) {
            items.sort();
            if !sequence.sorted && self.style.order == Order::Falling {
                items.reverse();
            }
        }
        Ok(match sequence.container {
            Container::Vec => Value::Seq(items),
            Container::String => Value::string_of(&items),
            Container::Tree => {
                let build = self.rng.index(6);
                let pick_root = |count: usize| match build {
                    0 => count / 2,
                    1 => self.rng.pick(&[0, count - 1]),
                    _ => self.rng.index(count),
                };
                Tree::over(items, pick_root).level_order()
            }
        })
    }

    fn items(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Vec<Value>, Violation> {
        let row = match &sequence.each {
            Shape::Sequence(row) if sequence.rectangular => Some((row, self.sequence_length(row)?)),
            _ => None,
        };
        let plain_integers = match &sequence.each {
            Shape::Int(int, bounds) if length > 0 => {
                Some(self.ends(bounds.as_ref(), (int.min(), int.max()))?)
            }
            _ => None,
        };
        let item = |generator: &mut Self, numbers: Numbers| match (row, plain_integers) {
            (Some((row, width)), _) => generator.sequence(row, width, numbers),
            (_, Some(ends)) if generator.parts < MAX_PARTS => {
                generator.parts += 1;
                Ok(Value::Int(generator.integer(ends, numbers)))
            }
            _ => generator.value(&sequence.each, numbers),
        };
        if !sequence.guards.each.is_empty() {
            return self.guarded_calls(sequence, length, numbers);
        }
        if sequence.distinct {
            return self.distinct_items(sequence, length, numbers, item);
        }
        let is_nested = matches!(sequence.each, Shape::Sequence(_) | Shape::Call(_));
        if !is_nested
            && length > 0
            && let Numbers::Few(count) = numbers
        {
            let pool: Vec<Value> = (0..count)
                .map(|_| item(self, numbers))
                .collect::<Result<_, _>>()?;
            self.parts += length;
            return Ok((0..length)
                .map(|_| pool[self.rng.index(count)].clone())
                .collect());
        }
        (0..length).map(|_| item(self, numbers)).collect()
    }

    /// Draws each call again until its guard allows it, because a wholly random sequence would
    /// almost never be valid.
    fn guarded_calls(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Vec<Value>, Violation> {
        let mut history = sequence.guards.start(&self.input);
        let mut calls = Vec::new();
        let mut misses = 0;
        while calls.len() < length {
            let call = self.value(
                &sequence.each,
                if misses < ATTEMPTS_IN_STYLE {
                    numbers
                } else {
                    Numbers::Uniform
                },
            )?;
            misses = match history.admit(&call) {
                Ok(()) => {
                    calls.push(call);
                    0
                }
                Err(violation) if violation.unusable || misses > 4 * ATTEMPTS_IN_STYLE => {
                    return Err(violation);
                }
                Err(_) => misses + 1,
            };
        }
        Ok(calls)
    }

    fn distinct_items(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
        item: impl Fn(&mut Self, Numbers) -> Result<Value, Violation>,
    ) -> Result<Vec<Value>, Violation> {
        // Drawing until all differ would take too long when nearly every value is needed.
        if let Some(mut values) =
            all_values(&sequence.each, &self.input, 2 * length).filter(|_| !sequence.rectangular)
        {
            self.parts += values.len();
            self.rng.shuffle(&mut values);
            values.truncate(length);
            return Ok(values);
        }
        let mut seen = HashSet::new();
        let mut items = Vec::new();
        let mut repeats = 0;
        while items.len() < length {
            let numbers = match (numbers, repeats) {
                (Numbers::Small(reach), 0..16) => {
                    Numbers::Small(reach.saturating_add(length as u32))
                }
                (_, 0..16) => numbers,
                _ if repeats > 100 + 4 * length => {
                    return Err(no_room("a sequence must have no item twice".into()));
                }
                _ => Numbers::Uniform,
            };
            let drawn = item(self, numbers)?;
            if seen.insert(drawn.clone()) {
                items.push(drawn)
            } else {
                repeats += 1
            }
        }
        Ok(items)
    }
}
