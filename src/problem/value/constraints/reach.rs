//! Finds the upper bounds that a set of inputs stays far below.

use super::bounds::Bounds;
use super::check::items_of;
use super::shape::Shape;
use crate::value::{Domain, Value};

/// Below this, a bound says nothing about speed or overflow.
const LEAST_BOUND: i128 = 20;

/// A quantity with a stated upper bound, and the most that any input has.
#[derive(Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub what: String,
    pub bound: i128,
    pub reached: i128,
}

/// Collects how near inputs come to the bounds of a domain.
pub struct Reach<'a> {
    domain: &'a Domain,
    quantities: Vec<Shortfall>,
}

impl<'a> Reach<'a> {
    pub fn new(domain: &'a Domain) -> Self {
        Self {
            domain,
            quantities: Vec::new(),
        }
    }

    pub fn add(&mut self, input: &[Value]) {
        let each = self.domain.of_one_case();
        let cases = self.domain.cases_in(input);
        if let Some((rules, _)) = self.domain.several.as_deref() {
            self.note(
                "the number of cases",
                Some(&rules.count),
                &[],
                Some(cases.len() as i128),
            );
            for ((formula, most), sum) in rules
                .totals
                .iter()
                .zip(rules.sums(input).unwrap_or_default())
            {
                self.record(
                    &format!("the sum of {}", formula.text),
                    *most as i128,
                    sum as i128,
                );
            }
        }
        for case in cases {
            for ((param, shape), value) in each.params.iter().zip(&each.shapes).zip(case) {
                self.visit(&param.name, shape, &[value], case);
            }
        }
    }

    /// The quantities of which no input has half of what is allowed.
    pub fn shortfalls(mut self) -> Vec<Shortfall> {
        self.quantities
            .retain(|it| it.bound >= LEAST_BOUND && it.reached < it.bound / 2);
        self.quantities
    }

    /// Takes all the values that share a shape at once, so that its bounds are evaluated once.
    fn visit(&mut self, what: &str, shape: &Shape, values: &[&Value], input: &[Value]) {
        match shape {
            Shape::Int(_, bounds) => {
                self.note(
                    what,
                    bounds.as_ref(),
                    input,
                    values.iter().filter_map(|it| it.as_int()).max(),
                );
            }
            Shape::Option(inner) => {
                let present: Vec<&Value> = values
                    .iter()
                    .copied()
                    .filter(|it| **it != Value::Null)
                    .collect();
                self.visit(what, inner, &present, input);
            }
            Shape::Sequence(sequence) => {
                let items: Vec<_> = values
                    .iter()
                    .map(|it| items_of(sequence.container, it))
                    .collect();
                let longest = items.iter().map(|it| it.len() as i128).max();
                self.note(
                    &format!("{what}.len()"),
                    sequence.len.as_ref(),
                    input,
                    longest,
                );
                let items: Vec<&Value> = items.iter().flat_map(|it| it.iter()).collect();
                self.visit(&format!("{what}[i]"), &sequence.each, &items, input);
            }
            Shape::Tuple(fields) => self.visit_fields(what, fields, values, input),
            Shape::Variants(variants) => {
                for (label, fields) in variants {
                    let own: Vec<&Value> = values
                        .iter()
                        .copied()
                        .filter(|it| it.choice() == Some(label.position))
                        .collect();
                    self.visit_fields(&label.name, fields, &own, input);
                }
            }
            _ => {}
        }
    }

    fn visit_fields(&mut self, what: &str, fields: &[Shape], values: &[&Value], input: &[Value]) {
        for (at, field) in fields.iter().enumerate() {
            let column: Vec<&Value> = values.iter().filter_map(|it| it.items().get(at)).collect();
            self.visit(&format!("{what}.{at}"), field, &column, input);
        }
    }

    fn note(
        &mut self,
        what: &str,
        bounds: Option<&Bounds>,
        input: &[Value],
        reached: Option<i128>,
    ) {
        let ends = bounds.and_then(|it| it.integers(input, (i128::MIN, i128::MAX)).ok());
        if let Some(((_, bound), reached)) = ends.zip(reached)
            && bound != i128::MAX
        {
            self.record(what, bound, reached);
        }
    }

    fn record(&mut self, what: &str, bound: i128, reached: i128) {
        match self.quantities.iter_mut().find(|it| it.what == what) {
            Some(known) => {
                known.bound = known.bound.max(bound);
                known.reached = known.reached.max(reached);
            }
            None => self.quantities.push(Shortfall {
                what: what.to_owned(),
                bound,
                reached,
            }),
        }
    }
}
