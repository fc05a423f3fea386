//! Several cases in one input, with bounds on their number and on their total size.

use rjudge_base::Mistake;

use super::bounds::Bounds;
use super::expr::{self, Formula, Scope};
use super::violation::Violation;
use crate::value::{IntType, Param, Type, Value};

#[derive(Clone, Debug)]
pub struct Cases {
    pub(crate) count: Bounds,
    /// Each quantity of one case, with the most that it may add up to.
    pub(crate) totals: Vec<(Formula, usize)>,
    /// How many inputs one case has.
    inputs: usize,
}

impl Cases {
    /// `params` are the inputs of one case.
    pub fn parse<'a>(
        params: &[Param],
        count: &toml::Value,
        totals: impl IntoIterator<Item = (&'a String, &'a usize)>,
    ) -> Result<Self, Mistake> {
        let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
        let count = Bounds::parse_integers(count, &[], IntType::USIZE)
            .map_err(|error| error.within("`count`").message)?;
        let total = |(text, most): (&String, &usize)| match expr::parse(text, &names) {
            Ok(formula) => Ok((formula, *most)),
            Err(error) => Err(error.within("`total`").message),
        };
        Ok(Self {
            count,
            totals: totals.into_iter().map(total).collect::<Result<_, _>>()?,
            inputs: params.len(),
        })
    }

    /// The one parameter that holds every case. A case is a tuple, unless it has a single input.
    pub fn param(params: &[Param]) -> Param {
        let case = match params {
            [only] => only.ty.clone(),
            _ => Type::Tuple(params.iter().map(|param| param.ty.clone()).collect()),
        };
        Param::owned("cases", Type::Vec(Box::new(case)))
    }

    /// The inputs of each case.
    pub(crate) fn split<'a>(&self, input: &'a [Value]) -> Vec<&'a [Value]> {
        let cases = input.first().map_or(&[][..], Value::items);
        if self.inputs == 1 {
            cases.chunks(1).collect()
        } else {
            cases.iter().map(Value::items).collect()
        }
    }

    /// The reverse of [`Self::split`].
    pub(crate) fn join(&self, cases: Vec<Vec<Value>>) -> Vec<Value> {
        let cases = if self.inputs == 1 {
            cases.into_iter().flatten().collect()
        } else {
            cases.into_iter().map(Value::Seq).collect()
        };
        vec![Value::Seq(cases)]
    }

    /// The fewest and the most cases.
    pub(crate) fn counts(&self) -> (usize, usize) {
        let (low, high) = self
            .count
            .integers(&[], (0, usize::MAX as i128))
            .unwrap_or_default();
        (low as usize, high as usize)
    }

    /// The amount that one case adds to each limited total, such as the sum of `n`.
    pub(crate) fn measure(&self, case: &[Value]) -> Result<Vec<usize>, Violation> {
        let measure = |(formula, _): &(Formula, usize)| {
            let size = Scope::new(case)
                .evaluate(&formula.expr)
                .and_then(|it| expr::integer(&it));
            let size = size.map_err(|failure| Violation::of_formula(formula, failure))?;
            Ok(size.clamp(0, usize::MAX as i128) as usize)
        };
        self.totals.iter().map(measure).collect()
    }

    /// The value of each total.
    pub(crate) fn sums(&self, input: &[Value]) -> Result<Vec<usize>, Violation> {
        let mut sums = vec![0_usize; self.totals.len()];
        for case in self.split(input) {
            for (sum, size) in sums.iter_mut().zip(self.measure(case)?) {
                *sum = sum.saturating_add(size);
            }
        }
        Ok(sums)
    }

    /// Checks the number of cases and the totals, but not the cases themselves.
    pub fn check(&self, input: &[Value]) -> Result<(), Violation> {
        let count = self.split(input).len();
        let (low, high) = self.counts();
        if !(low..=high).contains(&count) {
            let rule = format!("the number of cases must be in {}", self.count.0.text);
            return Err(Violation::new(rule, Some(&count)));
        }
        for ((formula, most), sum) in self.totals.iter().zip(self.sums(input)?) {
            if sum > *most {
                let rule = format!(
                    "the sum of `{}` over all cases must be at most {most}",
                    formula.text
                );
                return Err(Violation::new(rule, Some(&sum)));
            }
        }
        Ok(())
    }

    pub(crate) fn describe(&self) -> Vec<String> {
        let total = |(formula, most): &(Formula, usize)| {
            format!("the sum of {} over all cases ≤ {most}", formula.text)
        };
        let count = self.count.describe("the number of cases");
        std::iter::once(count)
            .chain(self.totals.iter().map(total))
            .collect()
    }
}
