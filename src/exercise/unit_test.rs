//! Writes an input and its answer as a Rust `#[test]`.

use crate::build::nodes;
use crate::compare::Order;
use crate::problem::{Example, Problem};
use crate::submission::{EntryPoint, Outline, Source};
use crate::value::{Param, Passing, Signature, Type, Value};

/// How a particular solution's function is called.
#[derive(Default)]
pub struct Calling {
    pub is_free: bool,
    pub passing: Vec<Passing>,
}

impl Calling {
    /// How the function of the problem's starter is called.
    pub fn of_starter(problem: &Problem) -> Self {
        problem
            .starter
            .as_ref()
            .map_or_else(Self::default, |starter| {
                Self::of(starter, &problem.kind.entry_point())
            })
    }

    pub fn of(source: &Source, entry: &EntryPoint) -> Self {
        let outline = Outline::of(source);
        let function = entry
            .definitions(&outline)
            .first()
            .and_then(|it| it.function());
        function.map_or_else(Self::default, |function| Self {
            is_free: function.owner.is_none(),
            passing: function.params.clone(),
        })
    }
}

pub fn literal(ty: &Type, value: &Value) -> String {
    let list = |inner: &Type| {
        value
            .items()
            .iter()
            .map(|item| literal(inner, item))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (ty, value) {
        (Type::Option(_), Value::Null) => "None".to_owned(),
        (Type::Option(inner), _) => format!("Some({})", literal(inner, value)),
        (_, Value::Null) => "()".to_owned(),
        (_, Value::Float(number)) if !number.0.is_finite() => {
            format!("\"{}\".parse::<f64>().unwrap()", number.0)
        }
        (_, Value::Char(letter)) => format!("{letter:?}"),
        (_, Value::Str(text)) => format!("{text:?}.to_string()"),
        (Type::Vec(inner), _) => format!("vec![{}]", list(inner)),
        (Type::List, _) => format!("list(&[{}])", list(&Type::NODE_VALUE)),
        (Type::Tree, _) => format!(
            "tree(&[{}])",
            list(&Type::Option(Box::new(Type::NODE_VALUE)))
        ),
        (Type::Tuple(fields), _) => {
            let fields: Vec<String> = fields
                .iter()
                .zip(value.items())
                .map(|(ty, item)| literal(ty, item))
                .collect();
            format!(
                "({}{})",
                fields.join(", "),
                if fields.len() == 1 { "," } else { "" }
            )
        }
        _ => value.to_string(),
    }
}

pub fn arguments(
    params: &[Param],
    values: &[Value],
    passing: &[Passing],
    changed: Option<usize>,
) -> String {
    let argument = |(at, (param, value)): (usize, (&Param, &Value))| match passing
        .get(at)
        .copied()
        .unwrap_or(param.passing)
    {
        _ if changed == Some(at) => format!("&mut {}", param.name),
        Passing::Owned => literal(&param.ty, value),
        Passing::Shared => format!("&{}", literal(&param.ty, value)),
        Passing::Mutable => format!("&mut {}", literal(&param.ty, value)),
    };
    params
        .iter()
        .zip(values)
        .enumerate()
        .map(argument)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Statements that compare the expression `actual` with `expected`, as nearly in the judge's way as
/// plain Rust can.
pub fn assertion(problem: &Problem, ty: &Type, actual: &str, expected: &Value) -> Vec<String> {
    let wanted = literal(ty, expected);
    let comparison = &problem.comparison;
    let has_floats = ty.contains(&|inner| *inner == Type::Float);
    let is_plain = problem.checker.is_none() && !comparison.ignore_case;
    match (ty, comparison.order) {
        (Type::Unit, _) => vec![format!("{actual};")],
        (Type::Float, _) if is_plain && expected.as_f64().is_some_and(f64::is_infinite) => {
            vec![format!("assert_eq!({actual}, {wanted});")]
        }
        (Type::Float, _) if is_plain => {
            let bound = comparison
                .float_tolerance()
                .bound(expected.as_f64().unwrap_or(0.0));
            vec![
                format!("let answer = {actual};"),
                format!("assert!((answer - {wanted}).abs() <= {bound:e}, \"{{answer}}\");"),
            ]
        }
        (Type::Vec(_), Order::Any) if is_plain && !has_floats => vec![
            format!("let (mut answer, mut expected): ({ty}, {ty}) = ({actual}, {wanted});"),
            "answer.sort();".to_owned(),
            "expected.sort();".to_owned(),
            "assert_eq!(answer, expected);".to_owned(),
        ],
        (_, Order::Given) if is_plain && !has_floats && !wanted.contains("vec![]") => {
            vec![format!("assert_eq!({actual}, {wanted});")]
        }
        (_, Order::Given) if is_plain && !has_floats => {
            vec![
                format!("let expected: {ty} = {wanted};"),
                format!("assert_eq!({actual}, expected);"),
            ]
        }
        _ => vec![
            format!(
                "// Other answers than {expected} can be right, so this only shows yours. \
                 `rjudge try` judges it."
            ),
            format!("dbg!({actual});"),
        ],
    }
}

pub fn function(name: &str, lines: &[String]) -> String {
    let body: String = lines
        .iter()
        .flat_map(|line| line.lines())
        .map(|line| format!("    {line}\n"))
        .collect();
    format!("#[test]\nfn {name}() {{\n{body}}}")
}

/// A module of [`example_tests`]. `subject` is what they call.
pub fn examples(
    subject: &str,
    examples: &[Example],
    statements: impl Fn(&[Value], &Value) -> Vec<String>,
) -> String {
    let tests = example_tests(examples, statements);
    format!("//! The statement's examples of `{subject}`.\n\nuse super::*;\n{tests}")
}

/// A test for each example whose answer is known.
pub fn example_tests(
    examples: &[Example],
    statements: impl Fn(&[Value], &Value) -> Vec<String>,
) -> String {
    let test = |(number, example): (usize, &Example)| {
        let lines = statements(&example.values, example.answer.as_ref()?);
        Some(format!(
            "\n{}\n",
            function(&format!("example_{number}"), &lines)
        ))
    };
    (1..).zip(examples).filter_map(test).collect()
}

/// A test of `statements` that needs nothing but the solution beside it.
pub fn counterexample(signature: &Signature, statements: Vec<String>) -> String {
    let list = signature
        .mentions(&Type::List)
        .then(|| nodes::BUILD_LIST.to_owned());
    let tree = signature
        .mentions(&Type::Tree)
        .then(|| format!("{}{}", nodes::TREE_IMPORTS, nodes::BUILD_TREE));
    let lines: Vec<String> = list.into_iter().chain(tree).chain(statements).collect();
    function("counterexample", &lines)
}
