//! Compares the answers of functions.

use std::cmp::Ordering;

use rjudge_base::shorten;

use super::pairing::{Rule, Unpaired, interval_around, unpaired};
use super::point_tree::Interval;
use super::{Comparison, Order, Tolerance};
use crate::value::{Collection, Fields, Label, Type, Value, Variant};

/// Two correct ways to compute an `f64` rarely agree in every bit.
const DEFAULT_TOLERANCE: Tolerance = Tolerance::both(1e-9);

/// An `f32` has only about seven digits.
const F32_TOLERANCE: Tolerance = Tolerance::both(1e-4);

impl Comparison {
    /// The same comparison, with the default tolerance that suits answers of the type `ty`.
    pub fn for_type(&self, ty: &Type) -> Self {
        let default = ty
            .contains(&|inner| *inner == Type::F32)
            .then_some(F32_TOLERANCE);
        Self {
            tolerance: self.tolerance.or(default),
            ..*self
        }
    }

    pub fn float_tolerance(&self) -> Tolerance {
        self.tolerance.unwrap_or(DEFAULT_TOLERANCE)
    }

    /// Says how `actual` first differs from `expected`, if it does.
    pub fn values(&self, ty: &Type, expected: &Value, actual: &Value) -> Option<String> {
        let arrangement = Arrangement::of(ty, self.order);
        let difference = self
            .for_type(ty)
            .difference(&arrangement, expected, actual)?;
        Some(difference.describe())
    }

    fn difference<'a>(
        &self,
        arrangement: &Arrangement,
        expected: &'a Value,
        actual: &'a Value,
    ) -> Option<Difference<'a>> {
        let is_same = match (expected, actual) {
            (Value::Seq(wanted), Value::Seq(found)) | (Value::Map(wanted), Value::Map(found)) => {
                return self.sequence_difference(arrangement, wanted, found);
            }
            (Value::Variant(label, wanted), Value::Variant(other, found)) if label == other => {
                match self.sequence_difference(arrangement.inside(expected), wanted, found)? {
                    Difference::At(at, inner) => return Some(Difference::Field(label, at, inner)),
                    _ => false,
                }
            }
            (Value::Float(wanted), Value::Float(found)) => {
                self.float_tolerance().admits(wanted.0, found.0)
            }
            (Value::Str(wanted), Value::Str(found)) if self.ignore_case => {
                wanted.eq_ignore_ascii_case(found)
            }
            (Value::Char(wanted), Value::Char(found)) if self.ignore_case => {
                wanted.eq_ignore_ascii_case(found)
            }
            _ => expected == actual,
        };
        (!is_same).then_some(Difference::Values { expected, actual })
    }

    fn sequence_difference<'a>(
        &self,
        arrangement: &Arrangement,
        expected: &'a [Value],
        actual: &'a [Value],
    ) -> Option<Difference<'a>> {
        if let Arrangement::AnyOrder(each) = arrangement {
            let items = Items::new(*self, each, expected, actual);
            let mut positions: Vec<usize> = (0..expected.len() + actual.len()).collect();
            let (wanted, found) = positions.split_at_mut(expected.len());
            let item = unpaired(&items, wanted, found)?;
            return Some(Difference::Unpaired(item.map(|at| items.value(at))));
        }
        for (at, (wanted, found)) in expected.iter().zip(actual).enumerate() {
            if let Some(inner) = self.difference(arrangement.item(at), wanted, found) {
                return Some(Difference::At(at, Box::new(inner)));
            }
        }
        (expected.len() != actual.len()).then_some(Difference::Lengths {
            expected: expected.len(),
            actual: actual.len(),
        })
    }

    /// The parts of `value` that have no tolerance, in a form that all values equal to it share.
    fn exact_parts(&self, arrangement: &Arrangement, value: &Value) -> Value {
        match value {
            Value::Float(number) if number.0.is_finite() => Value::float(0.0),
            Value::Str(text) if self.ignore_case => Value::Str(text.to_ascii_lowercase()),
            Value::Char(letter) if self.ignore_case => Value::Char(letter.to_ascii_lowercase()),
            Value::Variant(label, fields) => {
                let parts = |(at, item)| self.exact_parts(arrangement.inside(value).item(at), item);
                Value::Variant(
                    label.clone(),
                    fields.iter().enumerate().map(parts).collect(),
                )
            }
            Value::Seq(items) | Value::Map(items) => {
                let parts = |(at, item)| self.exact_parts(arrangement.item(at), item);
                let mut items: Vec<Value> = items.iter().enumerate().map(parts).collect();
                if matches!(arrangement, Arrangement::AnyOrder(_)) {
                    items.sort_unstable();
                }
                Value::Seq(items)
            }
            _ => value.clone(),
        }
    }

    /// Appends `convert` of each finite float in `value`. Where order is free, the results for
    /// floats that could take each other's place are sorted. That keeps each number of an accepted
    /// value between the corresponding lower and upper bounds of the expected one.
    fn push_floats(
        &self,
        arrangement: &Arrangement,
        value: &Value,
        convert: &impl Fn(f64) -> f64,
        numbers: &mut Vec<f64>,
    ) {
        match (value, arrangement) {
            (Value::Float(number), _) if number.0.is_finite() => numbers.push(convert(number.0)),
            (Value::Seq(items) | Value::Map(items), Arrangement::AnyOrder(each)) => {
                let mut rows: Vec<(Value, Vec<f64>)> = Vec::new();
                for item in items {
                    let mut row = Vec::new();
                    self.push_floats(each, item, convert, &mut row);
                    if !row.is_empty() {
                        rows.push((self.exact_parts(each, item), row));
                    }
                }
                rows.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                for group in rows.chunk_by(|a, b| a.0 == b.0) {
                    for column in 0..group[0].1.len() {
                        let start = numbers.len();
                        numbers.extend(group.iter().map(|(_, row)| row[column]));
                        numbers[start..].sort_unstable_by(f64::total_cmp);
                    }
                }
            }
            _ => {
                for (at, item) in value.items().iter().enumerate() {
                    self.push_floats(arrangement.inside(value).item(at), item, convert, numbers);
                }
            }
        }
    }
}

/// Where inside a value the order of items is free.
enum Arrangement {
    /// The order counts here and everywhere inside.
    Given,
    /// The fields of a tuple keep their places, and each has its own arrangement.
    Fields(Vec<Arrangement>),
    /// The items may come in any order, and each has this arrangement.
    AnyOrder(Box<Arrangement>),
    /// Each variant has its own arrangement of fields.
    Variants(Vec<Arrangement>),
}

impl Arrangement {
    fn of(ty: &Type, order: Order) -> Self {
        match ty {
            Type::Option(inner) => Self::of(inner, order),
            Type::Named(named) => {
                let fields = |variant: &Variant| {
                    Self::Fields(
                        variant
                            .fields
                            .iter()
                            .map(|it| Self::of(&it.ty, order))
                            .collect(),
                    )
                };
                Self::Variants(named.variants.iter().map(fields).collect())
            }
            // The order of a map's entries never counts, so `order` is about its values.
            Type::Collection(kind, entry) if kind.is_map() => {
                let sides = vec![Self::Given, Self::of(entry.parts()[1], order)];
                Self::AnyOrder(Box::new(Self::Fields(sides)))
            }
            Type::Collection(kind, _) if *kind != Collection::VecDeque && order == Order::Given => {
                Self::AnyOrder(Box::new(Self::Given))
            }
            _ if order == Order::Given => Self::Given,
            Type::Tuple(fields) if !fields.iter().all(Type::is_scalar) => {
                Self::Fields(fields.iter().map(|field| Self::of(field, order)).collect())
            }
            Type::Vec(item) | Type::Array(item, _) | Type::Collection(_, item)
                if order == Order::AnyNested =>
            {
                Self::AnyOrder(Box::new(Self::of(item, order)))
            }
            Type::Vec(_) | Type::Array(..) | Type::Collection(..) | Type::List | Type::Tuple(_) => {
                Self::AnyOrder(Box::new(Self::Given))
            }
            _ => Self::Given,
        }
    }

    /// The arrangement of what is directly inside `value`.
    fn inside(&self, value: &Value) -> &Self {
        match (self, value.choice()) {
            (Self::Variants(variants), Some(position)) => &variants[position],
            _ => self,
        }
    }

    fn item(&self, at: usize) -> &Self {
        match self {
            Self::Given | Self::Variants(_) => &Self::Given,
            Self::Fields(fields) => fields.get(at).unwrap_or(&Self::Given),
            Self::AnyOrder(each) => each,
        }
    }
}

/// The rule for pairing the items of two sequences. An item is known by its position, and the
/// positions of the actual items follow those of the expected ones.
struct Items<'rule, 'a> {
    comparison: Comparison,
    each: &'rule Arrangement,
    expected: &'a [Value],
    actual: &'a [Value],
    exact_parts: Vec<Value>,
}

impl<'rule, 'a> Items<'rule, 'a> {
    fn new(
        comparison: Comparison,
        each: &'rule Arrangement,
        expected: &'a [Value],
        actual: &'a [Value],
    ) -> Self {
        let items = expected.iter().chain(actual);
        let exact_parts = items.map(|item| comparison.exact_parts(each, item));
        Self {
            comparison,
            each,
            expected,
            actual,
            exact_parts: exact_parts.collect(),
        }
    }

    fn value(&self, at: usize) -> &'a Value {
        let actual = || &self.actual[at - self.expected.len()];
        self.expected.get(at).unwrap_or_else(actual)
    }
}

impl Rule for Items<'_, '_> {
    type Item = usize;

    fn tolerance(&self) -> Tolerance {
        self.comparison.float_tolerance()
    }

    fn accepts(&self, expected: usize, actual: usize) -> bool {
        self.comparison
            .difference(self.each, self.value(expected), self.value(actual))
            .is_none()
    }

    fn exact_order(&self, a: usize, b: usize) -> Ordering {
        self.exact_parts[a].cmp(&self.exact_parts[b])
    }

    fn push_numbers(&self, item: usize, numbers: &mut Vec<f64>) {
        self.comparison
            .push_floats(self.each, self.value(item), &|number| number, numbers);
    }

    fn intervals(&self, expected: usize) -> Vec<Interval> {
        let ends = |end: fn(Interval) -> f64| {
            let convert = |number| end(interval_around(number, self.tolerance()));
            let mut ends = Vec::new();
            self.comparison
                .push_floats(self.each, self.value(expected), &convert, &mut ends);
            ends
        };
        let ends = ends(|it| it.low).into_iter().zip(ends(|it| it.high));
        ends.map(|(low, high)| Interval { low, high }).collect()
    }
}

enum Difference<'a> {
    /// The items at this position differ.
    At(usize, Box<Difference<'a>>),
    /// The fields at this position of a struct or a variant differ.
    Field(&'a Label, usize, Box<Difference<'a>>),
    Values {
        expected: &'a Value,
        actual: &'a Value,
    },
    Lengths {
        expected: usize,
        actual: usize,
    },
    Unpaired(Unpaired<&'a Value>),
}

impl Difference<'_> {
    fn describe(mut self) -> String {
        let brief = |value: &Value| shorten(&value.to_string(), 60);
        let mut place = String::new();
        let what = loop {
            match self {
                Self::At(at, inner) => {
                    place += &format!("[{at}]");
                    self = *inner;
                }
                Self::Field(label, at, inner) => {
                    place += &match &label.fields {
                        Fields::Named(names) => format!(".{}", names[at]),
                        _ => format!(".{at}"),
                    };
                    self = *inner;
                }
                Self::Values { expected, actual } => {
                    break format!("expected {}, found {}", brief(expected), brief(actual));
                }
                Self::Lengths { expected, actual } => {
                    break format!("expected {expected} items, found {actual}");
                }
                Self::Unpaired(item) => break item.describe(brief),
            }
        };
        if place.is_empty() {
            what
        } else {
            format!("at {place}: {what}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Signature, notation};

    fn compare(comparison: Comparison, ty: &str, expected: &str, actual: &str) -> Option<String> {
        let ty = Signature::parse(&format!("fn f() -> {ty}"))
            .unwrap()
            .entry
            .returns;
        comparison.values(
            &ty,
            &notation::parse(&ty, expected).unwrap(),
            &notation::parse(&ty, actual).unwrap(),
        )
    }

    #[test]
    fn floats_are_close_and_integers_exact() {
        let loose = Comparison {
            tolerance: Some(Tolerance::both(1e-6)),
            ..Default::default()
        };
        assert_eq!(
            compare(
                loose,
                "Vec<f64>",
                "[0, 1e9, inf]",
                "[-0.0, 1000000900, inf]"
            ),
            None
        );
        for (expected, actual) in [
            ("NaN", "NaN"),
            ("1", "NaN"),
            ("inf", "1e308"),
            ("1", "1.00001"),
        ] {
            assert!(
                compare(loose, "f64", expected, actual).is_some(),
                "{expected} {actual}"
            );
        }
        assert!(compare(loose, "i64", "1000000000000", "1000000000001").is_some());
    }

    #[test]
    fn sets_maps_and_results_differ_where_they_should() {
        let plain = Comparison::default();
        for (ty, expected, actual, difference) in [
            ("HashSet<u8>", "[1,2,3]", "{3,1}", Some("2 is missing")),
            (
                "HashMap<u8, f64>",
                "{1: 0.5, 2: 1}",
                "{2: 1.0000000001, 1: 0.5}",
                None,
            ),
            (
                "HashMap<u8, u8>",
                "{1: 2}",
                "{2: 1}",
                Some("[1,2] is missing"),
            ),
            ("Result<f32, u8>", "Ok(1)", "Ok(1.00001)", None),
            (
                "Result<u8, u8>",
                "Ok(1)",
                "Err(1)",
                Some("expected Ok(1), found Err(1)"),
            ),
            (
                "Result<[u8; 2], u8>",
                "Ok([1,2])",
                "Ok([1,3])",
                Some("at .0[1]: expected 2, found 3"),
            ),
        ] {
            assert_eq!(
                compare(plain, ty, expected, actual).as_deref(),
                difference,
                "{ty}"
            );
        }
    }

    #[test]
    fn any_order_frees_only_the_levels_asked_for() {
        let with = |order| Comparison {
            order,
            ..Default::default()
        };
        assert_eq!(
            compare(
                with(Order::Any),
                "Vec<Vec<i32>>",
                "[[1,2],[3]]",
                "[[3],[1,2]]"
            ),
            None
        );
        assert!(
            compare(
                with(Order::Any),
                "Vec<Vec<i32>>",
                "[[1,2],[3]]",
                "[[3],[2,1]]"
            )
            .is_some()
        );
        assert_eq!(
            compare(
                with(Order::AnyNested),
                "Vec<Vec<i32>>",
                "[[1,2],[3]]",
                "[[3],[2,1]]"
            ),
            None
        );
        assert_eq!(
            compare(with(Order::Any), "Vec<i32>", "[2,2,4]", "[4,2,4]").unwrap(),
            "2 is missing"
        );
        assert_eq!(
            compare(with(Order::Any), "Vec<i32>", "[2,4]", "[4,3,2]").unwrap(),
            "3 is one too many"
        );
        assert_eq!(
            compare(with(Order::Given), "Vec<Vec<i32>>", "[[1,2]]", "[[1,3]]").unwrap(),
            "at [0][1]: expected 2, found 3"
        );
    }
}
