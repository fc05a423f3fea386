//! Draws whole inputs from a domain. The order of the draws is part of the problem format: changing
//! it changes every stored problem's tests.

use super::pattern::Pattern;
use super::style::{Size, Style};
use super::values::{ATTEMPTS_IN_STYLE, Generator, MAX_PARTS};
use crate::value::constraints::cases::Cases;
use crate::value::constraints::shape::{Container, Sequence, Shape};
use crate::value::constraints::violation::Violation;
use crate::value::graph::GraphForm;
use crate::value::{Domain, Input, Rng, Value};

const MAX_ATTEMPTS: usize = 20_000;
/// Drawing stops once rejected inputs total this many parts, so large inputs get fewer attempts.
const MAX_WASTED_PARTS: usize = 40_000_000;
/// An input has no more cases than this, unless its bounds ask for more.
const MAX_CASES: usize = 200_000;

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
        match self.several.as_deref() {
            Some((cases, each)) => each.attempt_cases(cases, style, rng, parts_used),
            None => self.attempt_one(style, Vec::new(), rng, parts_used),
        }
    }

    /// The patterns that make a difference in this domain.
    pub fn patterns(&self) -> Vec<Pattern> {
        let shapes = &self.of_one_case().shapes;
        let sequences: Vec<&Sequence> = shapes.iter().flat_map(Shape::sequences).collect();
        let graphs = || sequences.iter().filter_map(|it| it.graph.as_ref());
        let mut patterns = vec![Pattern::Random];
        if graphs().next().is_some() {
            patterns.extend([
                Pattern::Path,
                Pattern::Star,
                Pattern::Caterpillar,
                Pattern::Balanced,
            ]);
        } else if sequences.iter().any(|it| it.container == Container::Tree) {
            patterns.extend([Pattern::Path, Pattern::Balanced]);
        }
        if graphs().any(|graph| !graph.promises.tree) {
            patterns.extend([Pattern::Grid, Pattern::Dense]);
        }
        if sequences.iter().any(|it| it.graph.is_none()) {
            patterns.extend(Pattern::OF_SEQUENCES);
        }
        patterns.extend(self.several.iter().map(|_| Pattern::ManyCases));
        patterns.extend([Pattern::Highest, Pattern::Lowest, Pattern::Extremes]);
        patterns
    }

    /// Draws several inputs of this domain, and shares each total among them.
    fn attempt_cases(
        &self,
        cases: &Cases,
        style: Style,
        rng: &mut Rng,
        parts_used: &mut usize,
    ) -> Result<Input, Violation> {
        let (fewest, most) = cases.counts();
        let most = most.min(MAX_CASES).max(fewest);
        let mut left: Vec<usize> = cases.totals.iter().map(|(_, total)| *total).collect();
        let smallest_total = left.iter().copied().min().unwrap_or(usize::MAX);
        let room = (most.min(smallest_total).saturating_sub(fewest)) as u128;
        let is_many = style.pattern == Pattern::ManyCases;
        let extra = match style.size {
            Size::Near(count) if is_many => room.min(count as u128),
            Size::Least | Size::Near(_) => 0,
            Size::Above(extra) => rng.up_to(room.min(extra as u128).min(3)),
            Size::Spread => rng.spread_up_to(room),
            Size::Uniform => rng.up_to(room),
            Size::Most => room,
        };
        let wanted = fewest + extra as usize;
        let wanted = wanted.max(usize::from(style.size != Size::Least)).min(most);
        // The largest tests take the largest cases until a total is used up, apart from a share of
        // them that has as many cases as it may.
        let is_greedy = style.size == Size::Most
            && !is_many
            && (style.pattern != Pattern::Random || !rng.one_in(3));
        let size = if is_many && style.size != Size::Most {
            Size::Least
        } else {
            style.size
        };
        let mut style = Style { size, ..style };
        let start = *parts_used;
        let mut drawn = Vec::new();
        while drawn.len() < wanted {
            let is_needed = drawn.len() < fewest.max(1);
            let sharers = if is_greedy {
                fewest.saturating_sub(drawn.len()).max(1)
            } else {
                wanted - drawn.len()
            };
            let shares: Vec<usize> = left.iter().map(|left| left / sharers).collect();
            if !is_needed && (shares.contains(&0) || *parts_used - start > MAX_PARTS / 2) {
                break;
            }
            match self.attempt_case(cases, &shares, &mut style, rng, parts_used) {
                Ok((case, sizes))
                    if is_needed || sizes.iter().zip(&left).all(|(size, left)| size <= left) =>
                {
                    left.iter_mut()
                        .zip(sizes)
                        .for_each(|(left, size)| *left = left.saturating_sub(size));
                    drawn.push(case);
                }
                Err(violation) if is_needed || violation.unusable => return Err(violation),
                _ => break,
            }
        }
        let input = cases.join(drawn);
        cases.check(&input)?;
        Ok(input)
    }

    /// Draws one case, with what it adds to each total. It lowers the cap of `style` until the case
    /// fits in `shares`, or is as small as it can be.
    fn attempt_case(
        &self,
        cases: &Cases,
        shares: &[usize],
        style: &mut Style,
        rng: &mut Rng,
        parts_used: &mut usize,
    ) -> Result<(Input, Vec<usize>), Violation> {
        let counted: Vec<usize> = cases
            .totals
            .iter()
            .flat_map(|(formula, _)| formula.uses.clone())
            .collect();
        let mut misses = 0;
        loop {
            let cap = shares.iter().copied().fold(style.cap, usize::min);
            // A condition may rule out the exact style, such as an odd largest length.
            let varied = if misses == 0 {
                *style
            } else {
                Style::of_size(style.size, rng)
            };
            let varied = if misses > 4 {
                Style::for_test(usize::MAX, rng)
            } else {
                varied
            };
            match self.attempt_one(Style { cap, ..varied }, counted.clone(), rng, parts_used) {
                Ok(case) => {
                    let sizes = cases.measure(&case)?;
                    if cap == 0 || sizes.iter().zip(shares).all(|(size, share)| size <= share) {
                        return Ok((case, sizes));
                    }
                    let longest = cap.min(self.size_of(&case) as usize);
                    style.cap = longest - longest.div_ceil(8);
                }
                Err(violation) if violation.unusable || misses > ATTEMPTS_IN_STYLE => {
                    return Err(violation);
                }
                Err(_) => misses += 1,
            }
        }
    }

    /// `sizing` has the positions of integers that count as sizes, beyond those that bound a length.
    fn attempt_one(
        &self,
        style: Style,
        mut sizing: Vec<usize>,
        rng: &mut Rng,
        parts_used: &mut usize,
    ) -> Result<Input, Violation> {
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
            params: &self.shapes,
        };
        let drawn = self.order.iter().try_for_each(|&at| {
            generator.input[at] = match &self.shapes[at] {
                Shape::Int(int, bounds) if sizing.contains(&at) => {
                    let size = generator.length(bounds.as_ref(), int.max())?;
                    generator.input[at] = Value::count(size);
                    match self.dense_node_count(at, style, &generator.input) {
                        Some(fewer) => {
                            let (low, _) = generator.ends(bounds.as_ref(), (0, int.max()))?;
                            Value::count(fewer.min(size).max(low as usize))
                        }
                        None => Value::count(size),
                    }
                }
                Shape::Int(int, bounds) if !has_sequences && let Size::Near(size) = style.size => {
                    let (low, high) = generator.ends(bounds.as_ref(), (int.min(), int.max()))?;
                    Value::Int((size as i128).clamp(low, high))
                }
                Shape::Int(int, bounds) if has_sequences && style.is_steady => {
                    let (low, high) = generator.ends(bounds.as_ref(), (int.min(), int.max()))?;
                    Value::Int(low.midpoint(high))
                }
                Shape::Sequence(sequence) if sequence.each.uses(at) => {
                    let length = generator.length(sequence.len.as_ref(), i128::MAX)?;
                    generator.input[at] = Value::Seq(vec![Value::Null; length]);
                    generator.sequence(sequence, length, style.numbers)?
                }
                shape => generator.value(shape, style.numbers)?,
            };
            // Every other round makes later sequences half as long, as searching for one in another is
            // slowest then.
            if style.round % 2 == 1
                && let Some(length) = generator.input[at].length()
            {
                generator.style.cap = generator.style.cap.min(length.div_ceil(2));
            }
            Ok(())
        });
        *parts_used += generator.parts;
        drawn?;
        self.check(&generator.input).or_else(|violation| {
            // A boundary case such as "all highest" often breaks a condition on the sum, and
            // changing one item is often enough to repair it.
            generator.redraw_one_item().ok_or(violation)?;
            self.check(&generator.input)
        })?;
        Ok(generator.input)
    }

    /// How many nodes a complete graph with the most edges has, if the style is dense and the
    /// parameter at `at` gives the number of nodes.
    fn dense_node_count(&self, at: usize, style: Style, input: &[Value]) -> Option<usize> {
        if style.pattern != Pattern::Dense {
            return None;
        }
        let has_these_nodes = |sequence: &&Sequence| {
            sequence.graph.as_ref().is_some_and(|graph| {
                graph.form == GraphForm::Edges
                    && !graph.promises.tree
                    && graph.nodes.0.uses.contains(&at)
            })
        };
        let sequence = self
            .shapes
            .iter()
            .flat_map(Shape::sequences)
            .find(has_these_nodes)?;
        let (_, most) = sequence
            .edge_bounds(&self.shapes)?
            .integers(input, (0, MAX_PARTS as i128))
            .ok()?;
        let most = (most.max(0) as usize).min(style.cap);
        let edges = match style.size {
            Size::Near(size) => most.min(size),
            _ => most,
        };
        Some((2 * edges).isqrt() + 2)
    }
}
