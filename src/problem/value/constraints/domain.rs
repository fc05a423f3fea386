//! The valid inputs of a problem: a shape for each parameter, and conditions across them.

use std::collections::HashSet;

use rjudge_base::{shorten, suggest};

use super::cases::Cases;
use super::check::check;
use super::describe::describe;
use super::expr::{self, Formula, Scope};
use super::one_or_many::one_or_many;
use super::shape::Shape;
use super::violation::Violation;
use crate::value::{Param, Value};

#[derive(Clone, Debug)]
pub struct Domain {
    pub params: Vec<Param>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) conditions: Vec<Formula>,
    /// The positions of the parameters, ordered so that each comes after those that its bounds
    /// name.
    pub(crate) order: Vec<usize>,
    /// The domain that this one narrows. Its rules must hold as well.
    pub(crate) wider: Option<Box<Domain>>,
    /// If an input is several cases, their bounds and the domain of one. Everything else here then
    /// describes only the parameter that holds them.
    pub(crate) several: Option<Box<(Cases, Domain)>>,
    written: toml::Table,
}

/// A mistake in the constraint under `key`.
#[derive(Debug)]
pub struct ConstraintError {
    pub key: String,
    pub message: String,
}

impl Domain {
    pub fn parse(params: &[Param], written: toml::Table) -> Result<Self, ConstraintError> {
        let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
        let error = |key: &str, message: String| ConstraintError {
            key: key.to_owned(),
            message,
        };
        if let Some(key) = written
            .keys()
            .find(|key| *key != "where" && !names.contains(&key.as_str()))
        {
            return Err(error(
                key,
                format!(
                    "there is no parameter `{key}`; {}",
                    suggest(key, names.iter().copied().chain(["where"]))
                ),
            ));
        }
        let shape = |param: &Param| {
            Shape::parse(&param.ty, written.get(&param.name), &names)
                .map_err(|cause| error(&param.name, cause.message))
        };
        let shapes: Vec<Shape> = params.iter().map(shape).collect::<Result<_, _>>()?;
        let condition = |written: &toml::Value| {
            let text = written
                .as_str()
                .ok_or_else(|| error("where", "write each condition in quotes".into()))?;
            expr::parse(text, &names).map_err(|cause| {
                let context = format!("in \"{}\"", shorten(text, 60));
                error("where", cause.within(&context).message)
            })
        };
        let listed = written.get("where").map_or(&[][..], one_or_many);
        let conditions = listed.iter().map(condition).collect::<Result<_, _>>()?;
        let order = dependency_order(&shapes).map_err(|at| {
            error(
                names[at],
                "its bounds lead back to itself; move one of them to `where`".into(),
            )
        })?;
        Ok(Self {
            params: params.to_vec(),
            shapes,
            conditions,
            order,
            wider: None,
            several: None,
            written,
        })
    }

    /// Returns the domain whose inputs are several inputs of this one.
    pub fn repeated(self, cases: &Cases) -> Result<Self, ConstraintError> {
        let whole = Self::parse(&[Cases::param(&self.params)], toml::Table::new())?;
        Ok(Self {
            several: Some(Box::new((cases.clone(), self))),
            ..whole
        })
    }

    /// The domain of one case, which is this one unless an input has several.
    pub(crate) fn of_one_case(&self) -> &Self {
        self.several.as_ref().map_or(self, |several| &several.1)
    }

    /// The inputs of each case in `input`.
    pub(crate) fn cases_in<'a>(&self, input: &'a [Value]) -> Vec<&'a [Value]> {
        self.several
            .as_ref()
            .map_or(vec![input], |several| several.0.split(input))
    }

    /// The longest length in an input, or else its largest number. Several cases are added up.
    pub fn size_of(&self, input: &[Value]) -> u64 {
        let size = |case: &[Value]| {
            let longest = case.iter().filter_map(Value::length).max();
            let largest = || u64::try_from(case.iter().filter_map(Value::as_int).max()?).ok();
            longest
                .map(|length| length as u64)
                .or_else(largest)
                .unwrap_or(0)
        };
        self.cases_in(input)
            .into_iter()
            .map(size)
            .fold(0, u64::saturating_add)
    }

    /// Returns a domain for generating tests, in which the keys in `tighter` replace this domain's.
    /// The rules of this domain still hold in it.
    pub fn narrowed(&self, tighter: &toml::Table) -> Result<Self, ConstraintError> {
        if let Some((cases, each)) = self.several.as_deref() {
            return each.narrowed(tighter)?.repeated(cases);
        }
        let mut merged = self.written.clone();
        merged.remove("where");
        overlay(&mut merged, tighter);
        Ok(Self {
            wider: Some(Box::new(self.clone())),
            ..Self::parse(&self.params, merged)?
        })
    }

    pub fn check(&self, input: &[Value]) -> Result<(), Violation> {
        if let Some((cases, each)) = self.several.as_deref() {
            cases
                .split(input)
                .into_iter()
                .try_for_each(|case| each.check(case))?;
            return cases.check(input);
        }
        if let Some(wider) = &self.wider {
            wider.check(input)?;
        }
        for &at in &self.order {
            check(&self.shapes[at], &input[at], input, &|| {
                self.params[at].name.clone()
            })?;
        }
        for condition in &self.conditions {
            if !Scope::new(input)
                .holds(&condition.expr)
                .map_err(|failure| Violation::of_formula(condition, failure))?
            {
                return Err(Violation::new(
                    format!("`{}` must hold", condition.text),
                    None,
                ));
            }
        }
        Ok(())
    }

    /// Describes the constraints for a reader, one on each line. Those of a wider domain are left
    /// out.
    pub fn describe(&self) -> Vec<String> {
        if let Some((cases, each)) = self.several.as_deref() {
            let own = cases
                .describe()
                .into_iter()
                .filter(|_| each.wider.is_none());
            return own.chain(each.describe()).collect();
        }
        let mut lines = Vec::new();
        for (param, shape) in self.params.iter().zip(&self.shapes) {
            describe(shape, &param.ty, &param.name, 0, &mut lines);
        }
        lines.extend(
            self.conditions
                .iter()
                .map(|condition| condition.text.clone()),
        );
        let inherited = self
            .wider
            .as_ref()
            .map(|wider| wider.describe())
            .unwrap_or_default();
        let mut seen: HashSet<String> = inherited.into_iter().collect();
        lines.retain(|line| seen.insert(line.clone()));
        lines
    }
}

fn overlay(base: &mut toml::Table, over: &toml::Table) {
    for (key, value) in over {
        match (base.get_mut(key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(tighter)) => {
                overlay(inner, tighter)
            }
            _ => {
                base.insert(key.clone(), value.clone());
            }
        }
    }
}

/// Orders the parameters so that each comes after those that its bounds name. If the bounds form a
/// cycle, the error is the position of a parameter that could not be placed.
fn dependency_order(shapes: &[Shape]) -> Result<Vec<usize>, usize> {
    let mut order = Vec::new();
    while let Some(waiting) = (0..shapes.len()).find(|at| !order.contains(at)) {
        let ready = (waiting..shapes.len()).find(|at| {
            // A sequence's length is drawn before its items, so their bounds may name it.
            let needs_itself = match &shapes[*at] {
                Shape::Sequence(sequence) => sequence
                    .len
                    .as_ref()
                    .is_some_and(|len| len.0.uses.contains(at)),
                other => other.uses(*at),
            };
            let needs =
                |other: usize| other != *at && !order.contains(&other) && shapes[*at].uses(other);
            !order.contains(at) && !needs_itself && !(0..shapes.len()).any(needs)
        });
        order.push(ready.ok_or(waiting)?);
    }
    Ok(order)
}
