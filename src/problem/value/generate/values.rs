//! Draws the values of one input. The order of the draws is part of the problem format: changing it
//! changes every stored problem's tests.

use std::collections::HashSet;

use rjudge_base::Bytes;

use super::enumerate::all_values;
use super::pattern::Pattern;
use super::style::{Numbers, Order, Size, Style};
use crate::value::constraints::bounds::Bounds;
use crate::value::constraints::check::integer_fields;
use crate::value::constraints::shape::{Container, Sequence, Shape};
use crate::value::constraints::violation::Violation;
use crate::value::graph::{self, Graph, GraphForm, Plan};
use crate::value::tree::Tree;
use crate::value::{Collection, Input, Rng, Value};

/// The most numbers and characters in one generated input.
pub const MAX_PARTS: usize = 4_000_000;
/// The most memory that the repeated items of one sequence may take.
const MAX_REPEATED: Bytes = Bytes::mib(1024);
/// A sequence with no upper bound is at most this much longer than its shortest length.
const UNBOUNDED_LENGTH: i128 = 20;
const UNBOUNDED_FLOAT: f64 = 1e6;
pub const ATTEMPTS_IN_STYLE: usize = 24;

pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub style: Style,
    /// The shape of each parameter, and the values that have been drawn for them so far.
    pub params: &'a [Shape],
    pub input: Input,
    pub parts: usize,
}

fn no_room(rule: String) -> Violation {
    Violation::new(rule, None)
}

fn memory_of(value: &Value) -> usize {
    let inside = match value {
        Value::Str(text) => text.len(),
        _ => value.items().iter().map(memory_of).sum(),
    };
    size_of::<Value>() + inside
}

/// The keys of a map, as a sequence of their own.
fn keys_of(map: &Sequence) -> Sequence {
    Sequence {
        container: Container::Set,
        each: map.each.fields()[0].clone(),
        distinct: true,
        ..map.clone()
    }
}

impl Generator<'_> {
    /// Draws one item of one vector again.
    pub fn redraw_one_item(&mut self) -> Option<()> {
        let shapes = self.params;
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

    pub fn ends(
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

    pub fn length(&mut self, bounds: Option<&Bounds>, most: i128) -> Result<usize, Violation> {
        let (low, mut high) = self.ends(bounds, (0, i128::MAX))?;
        if high == i128::MAX {
            high = low.saturating_add(UNBOUNDED_LENGTH);
        }
        self.length_within(low, high.min(most))
    }

    fn length_within(&mut self, low: i128, high: i128) -> Result<usize, Violation> {
        let high = high
            .min(MAX_PARTS as i128)
            .min(low.max(self.style.cap as i128));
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
                let most = 4 * i128::from(reach);
                let quarters = self.integer((-most, most), Numbers::Uniform);
                origin + quarters as f64 / 4.0
            }
            Numbers::Spread => {
                let end = self.rng.pick(&[low, high]);
                let divisor = (1_u64 << self.rng.index(20)) as f64;
                origin + (end - origin) * fraction / divisor
            }
            Numbers::Few(_) | Numbers::Uniform => low + (high - low) * fraction,
        };
        Ok(drawn.clamp(low, high))
    }

    pub fn value(&mut self, shape: &Shape, numbers: Numbers) -> Result<Value, Violation> {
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
            Shape::F32(bounds) => {
                let wide = self.float(bounds.as_ref(), numbers)?;
                let near = wide.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
                // Rounding may have crossed an end of the range.
                let ends = bounds.as_ref().and_then(|it| it.floats(&self.input).ok());
                match Value::single(near).as_f64().zip(ends) {
                    Some((rounded, (_, high))) if rounded > high => Value::single(near.next_down()),
                    Some((rounded, (low, _))) if rounded < low => Value::single(near.next_up()),
                    _ => Value::single(near),
                }
            }
            Shape::Variants(variants) => {
                let (label, fields) = &variants[self.rng.index(variants.len())];
                Value::Variant(label.clone(), self.fields(fields, numbers)?.into())
            }
            Shape::Sequence(sequence)
                if let Some(graph) = &sequence.graph
                    && graph.form == GraphForm::Edges =>
            {
                let length = self.edge_count(sequence, graph)?;
                self.sequence(sequence, length, numbers)?
            }
            Shape::Sequence(map) if map.container == Container::Map => {
                let length = self.sequence_length(&keys_of(map))?;
                self.sequence(map, length, numbers)?
            }
            // Walking a range to the drawn letter is slow for long strings, and ASCII has no gaps.
            Shape::Char(spans)
                if let [(low, high)] = spans[..]
                    && high.is_ascii() =>
            {
                let at = self.position(high as usize - low as usize + 1, numbers);
                Value::Char(char::from(low as u8 + at as u8))
            }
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

    pub fn sequence(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Value, Violation> {
        let mut items = match &sequence.graph {
            Some(graph) => self.graph_items(sequence, graph, length, numbers)?,
            None if sequence.container == Container::Map => {
                self.entries(sequence, length, numbers)?
            }
            None => self.patterned_items(sequence, length, numbers)?,
        };
        let keeps_order = matches!(sequence.each, Shape::Call(_))
            || !sequence.guards.each.is_empty()
            || sequence.graph.is_some();
        if sequence.sorted || (self.style.order != Order::Drawn && !keeps_order) {
            items.sort();
            if !sequence.sorted && self.style.order == Order::Falling {
                items.reverse();
            }
        }
        Ok(match sequence.container {
            Container::Vec | Container::Set => Value::Seq(items),
            Container::Map => Collection::BTreeMap.of(items),
            Container::String => Value::string_of(&items),
            Container::Tree => {
                let build = self.rng.index(6);
                let Style { pattern, round, .. } = self.style;
                let pick_root = |count: usize| match build {
                    _ if pattern == Pattern::Path => (count - 1) * (round % 2),
                    _ if pattern == Pattern::Balanced => count / 2,
                    0 => count / 2,
                    1 => self.rng.pick(&[0, count - 1]),
                    _ => self.rng.index(count),
                };
                Tree::over(items, pick_root).level_order()
            }
        })
    }

    fn entries(
        &mut self,
        map: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Vec<Value>, Violation> {
        let keys = self.items(&keys_of(map), length, numbers)?;
        let value = &map.each.fields()[1];
        keys.into_iter()
            .map(|key| Ok(Value::Seq(vec![key, self.value(value, numbers)?])))
            .collect()
    }

    fn plan(&self, graph: &Graph, sequence: &Sequence, nodes: usize) -> Plan {
        let mut promises = graph.promises;
        promises.simple |= sequence.distinct;
        Plan {
            promises,
            nodes,
            pattern: self.style.pattern,
            round: self.style.round,
        }
    }

    /// Chooses a number of edges that the promises allow. A parameter that holds it is updated.
    fn edge_count(&mut self, sequence: &Sequence, graph: &Graph) -> Result<usize, Violation> {
        let nodes = graph.nodes(&self.input, 0).map_or(0, |nodes| nodes.count);
        let plan = self.plan(graph, sequence, nodes);
        let (fewest, most) = plan.promises.edge_counts(nodes);
        let (low, high) = self.ends(sequence.edge_bounds(self.params), (0, i128::MAX))?;
        let low = low.max(fewest as i128);
        let high = if high == i128::MAX {
            low + UNBOUNDED_LENGTH
        } else {
            high
        };
        let holder = sequence.len.as_ref().and_then(Bounds::only_parameter);
        let mut high = high.min(most as i128).min(MAX_PARTS as i128);
        if let Some(Shape::Int(int, _)) = holder.map(|at| &self.params[at]) {
            high = high.min(int.max());
        }
        if low > high {
            return Err(no_room(
                "`len` must allow a number of edges that such a graph can have".into(),
            ));
        }
        let held = holder.and_then(|at| self.input[at].as_int());
        let count = match plan
            .natural_edge_count()
            .map(|count| count as i128)
            .or(held)
        {
            Some(count) => count.min(self.style.cap as i128).clamp(low, high) as usize,
            None => self.length_within(low, high)?,
        };
        if let Some(at) = holder.filter(|at| matches!(self.params[*at], Shape::Int(..))) {
            self.input[at] = Value::count(count);
        }
        Ok(count)
    }

    fn graph_items(
        &mut self,
        sequence: &Sequence,
        graph: &Graph,
        length: usize,
        numbers: Numbers,
    ) -> Result<Vec<Value>, Violation> {
        let no_graph = || {
            no_room(format!(
                "a graph on the nodes {} must be possible",
                graph.nodes.0.text
            ))
        };
        let nodes = graph.nodes(&self.input, length).ok_or_else(no_graph)?;
        let plan = self.plan(graph, sequence, nodes.count);
        self.parts += length;
        if let GraphForm::Parents { root } = graph.form {
            let parents = graph::parents(plan, self.rng)
                .into_iter()
                .map(|at| nodes.value(at));
            let items: Vec<Value> = root.map(Value::Int).into_iter().chain(parents).collect();
            let int = graph.node_type;
            let is_too_wide = |number: i128| !(int.min()..=int.max()).contains(&number);
            if items.iter().filter_map(Value::as_int).any(is_too_wide) {
                return Err(no_room(format!("each parent must fit in {}", int.name)));
            }
            return Ok(items);
        }
        let (fewest, most) = plan.promises.edge_counts(nodes.count);
        if !(fewest..=most).contains(&length) {
            return Err(no_graph());
        }
        let field_ends = integer_fields(&sequence.each, &self.input);
        let mut items = Vec::with_capacity(length);
        for (from, to) in graph::edges(plan, length, self.rng) {
            let ends = [nodes.value(from), nodes.value(to)];
            items.push(match &field_ends {
                Some(ranges) => {
                    self.parts += ranges.len();
                    let others = ranges[2..]
                        .iter()
                        .map(|range| Value::Int(self.integer(*range, numbers)));
                    Value::Seq(ends.into_iter().chain(others).collect())
                }
                None => {
                    let mut edge = self.value(&sequence.each, numbers)?;
                    edge.items_mut()[..2].clone_from_slice(&ends);
                    edge
                }
            });
        }
        Ok(items)
    }

    /// Draws the items in the style's pattern, where the constraints leave room for it.
    fn patterned_items(
        &mut self,
        sequence: &Sequence,
        length: usize,
        numbers: Numbers,
    ) -> Result<Vec<Value>, Violation> {
        let Style { pattern, round, .. } = self.style;
        let is_free = !sequence.distinct
            && sequence.guards.each.is_empty()
            && sequence.each.sequences().is_empty();
        if is_free
            && length > 0
            && let Some(places) = pattern.second_places(length, 2 + round % 7)
        {
            // The first rounds take the two ends of the range, so that several sequences share them.
            let [first, second] = if round < 2 {
                [Numbers::Lowest, Numbers::Highest]
            } else {
                [numbers; 2]
            };
            let pair = [
                self.value(&sequence.each, first)?,
                self.value(&sequence.each, second)?,
            ];
            self.parts += length;
            return Ok(places
                .into_iter()
                .map(|is_second| pair[usize::from(is_second)].clone())
                .collect());
        }
        let items = self.items(sequence, length, numbers)?;
        // The style's own order sorts the items that are not calls.
        let has_calls = matches!(sequence.each, Shape::Call(_)) || !sequence.guards.each.is_empty();
        let sorts_calls = has_calls && matches!(pattern, Pattern::Sorted | Pattern::Reversed);
        if pattern != Pattern::RiseAndFall && !sorts_calls {
            return Ok(items);
        }
        let mut arranged = items.clone();
        arranged.sort_unstable();
        if pattern == Pattern::Reversed {
            arranged.reverse();
        } else if pattern == Pattern::RiseAndFall {
            let falling = arranged.iter().skip(1).step_by(2).rev();
            arranged = arranged.iter().step_by(2).chain(falling).cloned().collect();
        }
        let mut history = sequence.guards.start(&self.input);
        let is_allowed = sequence.guards.each.is_empty()
            || arranged.iter().all(|call| history.admit(call).is_ok());
        Ok(if is_allowed { arranged } else { items })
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
            // A copy counts as one part, though a tuple or a struct may hold a long sequence.
            let average = pool.iter().map(memory_of).sum::<usize>() / count;
            if Bytes((average * length) as u64) > MAX_REPEATED {
                return Err(no_room(format!(
                    "an input must take at most {MAX_REPEATED}"
                )));
            }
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
            let numbers = if misses < ATTEMPTS_IN_STYLE {
                numbers
            } else {
                Numbers::Uniform
            };
            let call = self.value(&sequence.each, numbers)?;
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
