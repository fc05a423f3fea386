//! Seeded tests of the evaluator, against what Rust itself computes.

use proptest::prelude::*;
use proptest::sample::select;

use super::methods::METHODS;
use super::{Failure, Scope, parse};
use crate::value::Value;
use crate::value::fuzz::Fate;
use crate::value::tests::mutations::{fuzz, word_of};

const NUMS: [i128; 4] = [3, -9, 4, 3];

/// Evaluates `text` where `n = 2`, `x = -0.5`, `nums = NUMS` and `text = "é手"`.
fn evaluate(text: &str) -> Result<Value, Failure> {
    let input = [
        Value::Int(2),
        Value::float(-0.5),
        Value::Seq(NUMS.map(Value::Int).to_vec()),
        Value::Str("é手".into()),
    ];
    let formula = parse(text, &["n", "x", "nums", "text"])
        .map_err(|error| Failure::Invalid(error.message))?;
    let value = Scope::new(&input).evaluate(&formula.expr)?;
    Ok(value.into_owned())
}

/// An expression and its value in Rust, which is `None` where Rust would panic.
type Known<T> = (String, Option<T>);

/// The text of an operation, with `A` and `B` for its operands, and what it computes.
type Operation<A, B, T> = (&'static str, fn(A, B) -> Option<T>);

const ARITHMETIC: &[Operation<i128, i128, i128>] = &[
    ("(A + B)", i128::checked_add),
    ("(A - B)", i128::checked_sub),
    ("(A * B)", i128::checked_mul),
    ("(A / B)", i128::checked_div),
    ("(A % B)", i128::checked_rem),
    ("(A & B)", |a, b| Some(a & b)),
    ("(A | B)", |a, b| Some(a | b)),
    ("(A ^ B)", |a, b| Some(a ^ b)),
    ("(A >> B)", |a, b| a.checked_shr(b.try_into().ok()?)),
    ("(A).min(B)", |a, b| Some(a.min(b))),
    ("(A).max(B)", |a, b| Some(a.max(b))),
    ("(A + B * 3)", |a, b| a.checked_add(b.checked_mul(3)?)),
];

const SUMMARIES: &[Operation<Vec<i128>, i128, i128>] = &[
    ("A[B]", |a, b| a.get(usize::try_from(b).ok()?).copied()),
    ("A.iter().max().unwrap_or(B)", |a, b| {
        Some(a.into_iter().max().unwrap_or(b))
    }),
    ("A.iter().fold(B, |all, it| all ^ it)", |a, b| {
        Some(a.iter().fold(b, |all, it| all ^ it))
    }),
    ("(A.iter().sum::<i128>() - B)", |a, b| {
        a.iter().sum::<i128>().checked_sub(b)
    }),
    ("(A.len() ^ B)", |a, b| Some(a.len() as i128 ^ b)),
];

const TRANSFORMS: &[Operation<Vec<i128>, i128, Vec<i128>>] = &[
    ("A.iter().map(|it| it * B)", |a, b| {
        Some(a.iter().map(|it| it * b).collect())
    }),
    ("A.iter().filter(|it| *it >= B)", |a, b| {
        Some(a.into_iter().filter(|it| *it >= b).collect())
    }),
    ("A.iter().rev().skip(B)", |a, b| {
        Some(a.into_iter().rev().skip(b.try_into().ok()?).collect())
    }),
    ("A[..B]", |a, b| Some(a.get(..b.try_into().ok()?)?.to_vec())),
];

const COMPARISONS: &[Operation<i128, i128, bool>] = &[
    ("(A == B)", |a, b| Some(a == b)),
    ("(A != B)", |a, b| Some(a != b)),
    ("(A < B)", |a, b| Some(a < b)),
    ("(A <= B)", |a, b| Some(a <= b)),
    ("(A > B)", |a, b| Some(a > b)),
    ("(A >= B)", |a, b| Some(a >= b)),
    ("(0..A).contains(&B)", |a, b| Some((0..a).contains(&b))),
    ("(0..=A).contains(&B)", |a, b| Some((0..=a).contains(&b))),
];

fn apply<A: Clone + std::fmt::Debug, B: Clone + std::fmt::Debug, T: Clone + std::fmt::Debug>(
    operations: &'static [Operation<A, B, T>],
    left: impl Strategy<Value = Known<A>>,
    right: impl Strategy<Value = Known<B>>,
) -> impl Strategy<Value = Known<T>> {
    (select(operations), left, right).prop_map(|((form, compute), (left, a), (right, b))| {
        let text = form.replace('B', &right).replacen('A', &left, 1);
        (text, a.zip(b).and_then(|(a, b)| compute(a, b)))
    })
}

fn small_integer() -> impl Strategy<Value = Known<i128>> + Clone {
    (-2..5_i128).prop_map(|number| (format!("({number})"), Some(number)))
}

fn sequence() -> impl Strategy<Value = Known<Vec<i128>>> {
    let plain = select(vec![
        ("nums".to_owned(), Some(NUMS.to_vec())),
        ("[n, 7]".to_owned(), Some(vec![2, 7])),
    ]);
    plain.prop_recursive(2, 4, 2, |inner| apply(TRANSFORMS, inner, small_integer()))
}

fn integer() -> impl Strategy<Value = Known<i128>> {
    let named = select(vec![
        ("n".to_owned(), Some(2)),
        ("text.len()".to_owned(), Some(5)),
        ("text.chars().count()".to_owned(), Some(2)),
        ("i128::MAX".to_owned(), Some(i128::MAX)),
    ]);
    prop_oneof![3 => small_integer(), 1 => named].prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            apply(ARITHMETIC, inner.clone(), inner.clone()),
            apply(SUMMARIES, sequence(), inner),
        ]
    })
}

fn condition() -> impl Strategy<Value = Known<bool>> {
    apply(COMPARISONS, integer(), integer()).prop_recursive(2, 4, 2, |inner| {
        // The right side may panic only if the left side does not decide.
        let pairs = (inner.clone(), inner.clone());
        prop_oneof![
            inner.prop_map(|(text, value)| (format!("!{text}"), value.map(|it| !it))),
            pairs.clone().prop_map(|((left, a), (right, b))| {
                let value = a.and_then(|a| Some(a && b?));
                (format!("({left} && {right})"), value)
            }),
            pairs.prop_map(|((left, a), (right, b))| {
                let value = a.and_then(|a| Some(a || b?));
                (format!("({left} || {right})"), value)
            }),
        ]
    })
}

#[test]
fn an_expression_has_the_value_that_it_has_in_rust() {
    let expressions = prop_oneof![
        integer().prop_map(|(text, value)| (text, value.map(Value::Int))),
        condition().prop_map(|(text, value)| (text, value.map(Value::Bool))),
    ];
    fuzz(expressions, |(text, expected)| {
        let found = evaluate(&text);
        if let Some(expected) = expected {
            prop_assert_eq!(found, Ok(expected));
            Ok(Fate::Used)
        } else {
            prop_assert!(matches!(found, Err(Failure::Panics(_))), "{found:?}");
            Ok(Fate::Refused)
        }
    });
}

const OPERANDS: &str = "0 1 2 -1 64 128 0.5 1e308 i64::MAX i128::MAX i128::MIN u128::MAX \
    n x nums text nums[0] nums[n] 'a' \"ab\" true";
const OPERATORS: &str = "+ - * / % << >> & | ^ == < && .. ..=";

/// An expression that is put together with no regard for types.
fn untyped_expression() -> impl Strategy<Value = String> {
    word_of(OPERANDS)
        .prop_map(str::to_owned)
        .prop_recursive(4, 12, 3, |inner| {
            let call = |arguments: BoxedStrategy<String>| {
                (inner.clone(), word_of(METHODS), arguments)
                    .prop_map(|(it, name, with)| format!("({it}).{name}({with})"))
            };
            prop_oneof![
                (inner.clone(), word_of(OPERATORS), inner.clone())
                    .prop_map(|(a, sign, b)| format!("({a} {sign} {b})")),
                (word_of("- !"), inner.clone()).prop_map(|(sign, it)| format!("({sign}{it})")),
                (inner.clone(), word_of("i8 u64 u128 f64 char"))
                    .prop_map(|(it, ty)| format!("({it} as {ty})")),
                (inner.clone(), inner.clone()).prop_map(|(it, at)| format!("({it})[{at}]")),
                call(Just(String::new()).boxed()),
                call(inner.clone().boxed()),
                call(inner.clone().prop_map(|body| format!("|x| {body}")).boxed()),
            ]
        })
}

#[test]
fn any_expression_is_refused_or_equals_itself() {
    fuzz(untyped_expression(), |text| {
        let is_equal = evaluate(&format!("({text}) == ({text})"));
        if evaluate(&text).is_err() {
            prop_assert!(is_equal.is_err());
            return Ok(Fate::Refused);
        }
        prop_assert_eq!(is_equal, Ok(Value::Bool(true)));
        let is_different = evaluate(&format!("!(({text}) == ({text}))"));
        prop_assert_eq!(is_different, Ok(Value::Bool(false)));
        Ok(Fate::Used)
    });
}
