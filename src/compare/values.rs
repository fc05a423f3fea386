//! Compares the answers of functions.

use super::{Comparison, Order, Tolerance};
use crate::base::shorten;
use crate::value::{Type, Value};

/// Two right ways to compute an `f64` rarely agree in every bit.
const DEFAULT_TOLERANCE: Tolerance = Tolerance::both(1e-9);

impl Comparison {
    pub fn float_tolerance(&self) -> Tolerance {
        self.tolerance.unwrap_or(DEFAULT_TOLERANCE)
    }

    /// Says how `actual` first differs from `expected`, if it does.
    pub fn values(&self, ty: &Type, expected: &Value, actual: &Value) -> Option<String> {
        if self.order == Order::Given {
            return self.difference(expected, actual, &mut Vec::new());
        }
        let expected = self.sorted(ty, expected);
        let actual = self.sorted(ty, actual);
        let how = self.difference(&expected, &actual, &mut Vec::new())?;
        let odd_item = matches!(ty, Type::Vec(_) | Type::List)
            .then(|| self.odd_item(expected.items(), actual.items()));
        Some(
            odd_item
                .flatten()
                .unwrap_or_else(|| format!("with both sorted, {how}")),
        )
    }

    /// The first item that one sorted list has and the other lacks.
    fn odd_item(&self, expected: &[Value], actual: &[Value]) -> Option<String> {
        let alike = expected
            .iter()
            .zip(actual)
            .take_while(|(a, b)| self.difference(a, b, &mut Vec::new()).is_none());
        let at = alike.count();
        match (expected.get(at), actual.get(at)) {
            (Some(wanted), found) if found.is_none_or(|found| wanted < found) => {
                Some(format!("{} is missing", brief(wanted)))
            }
            (_, found) => Some(format!("{} is one too many", brief(found?))),
        }
    }

    fn sorted(&self, ty: &Type, value: &Value) -> Value {
        let inner = |ty: &Type, item: &Value| {
            if self.order == Order::AnyNested {
                self.sorted(ty, item)
            } else {
                item.clone()
            }
        };
        let mut items: Vec<Value> = match (ty, value) {
            (Type::Option(ty), _) => return self.sorted(ty, value),
            (Type::Tuple(fields), Value::Seq(items))
                if fields.iter().any(|field| !field.is_scalar()) =>
            {
                return Value::Seq(
                    fields
                        .iter()
                        .zip(items)
                        .map(|(ty, item)| self.sorted(ty, item))
                        .collect(),
                );
            }
            (Type::Vec(ty), Value::Seq(items)) => {
                items.iter().map(|item| inner(ty, item)).collect()
            }
            (Type::List | Type::Tuple(_), Value::Seq(items)) => items.clone(),
            _ => return value.clone(),
        };
        items.sort();
        Value::Seq(items)
    }

    fn difference(
        &self,
        expected: &Value,
        actual: &Value,
        path: &mut Vec<usize>,
    ) -> Option<String> {
        let same = match (expected, actual) {
            (Value::Seq(wanted), Value::Seq(found)) => {
                for (at, (wanted, found)) in wanted.iter().zip(found).enumerate() {
                    path.push(at);
                    if let Some(how) = self.difference(wanted, found, path) {
                        return Some(how);
                    }
                    path.pop();
                }
                let lengths = || {
                    format!(
                        "{}expected {} items, found {}",
                        place(path),
                        wanted.len(),
                        found.len()
                    )
                };
                return (wanted.len() != found.len()).then(lengths);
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
        (!same).then(|| {
            format!(
                "{}expected {}, found {}",
                place(path),
                brief(expected),
                brief(actual)
            )
        })
    }
}

fn brief(value: &Value) -> String {
    shorten(&value.to_string(), 60)
}

fn place(path: &[usize]) -> String {
    let indices: String = path.iter().map(|at| format!("[{at}]")).collect();
    if path.is_empty() {
        indices
    } else {
        format!("at {indices}: ")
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
