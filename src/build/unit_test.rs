//! Writes an input and its answer as a Rust `#[test]`.

use super::{Role, nodes, project};
use crate::compare::Order;
use crate::problem::{Interface, Problem};
use crate::submission::Source;
use crate::value::{Param, Passing, Signature, Type, Value};

/// How a particular solution's function is called.
#[derive(Default)]
pub struct Calling {
    is_free: bool,
    passing: Vec<Passing>,
}

impl Calling {
    pub fn of(source: &Source, interface: &Interface) -> Self {
        let found = project::locate(source).0;
        let entry = Role::solution(interface)
            .entry(&found)
            .map(|it| &it.function);
        entry.map_or_else(Self::default, |function| Self {
            is_free: function.owner.is_none(),
            passing: function.params.clone(),
        })
    }
}

fn literal(ty: &Type, value: &Value) -> String {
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

fn arguments(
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

/// Statements that hold the expression `actual` to `expected`, as nearly as plain Rust can the way the judge does.
fn assertion(problem: &Problem, ty: &Type, actual: &str, expected: &Value) -> Vec<String> {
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
                "// Other answers than {expected} can be right, so this only shows yours. `rjudge try` judges it."
            ),
            format!("dbg!({actual});"),
        ],
    }
}

fn function_body(
    problem: &Problem,
    signature: &Signature,
    calling: &Calling,
    input: &[Value],
    expected: &Value,
) -> Vec<String> {
    let entry = &signature.entry;
    let changed = signature.changed_in_place();
    let owner = if calling.is_free { "" } else { "Solution::" };
    let call = format!(
        "{owner}{}({})",
        entry.name,
        arguments(&entry.params, input, &calling.passing, changed)
    );
    let Some(Param { name, ty, .. }) = changed.map(|at| &entry.params[at]) else {
        return assertion(problem, &entry.returns, &call, expected);
    };
    let mut lines = vec![format!(
        "let mut {name}: {ty} = {};",
        literal(ty, &input[changed.unwrap_or(0)])
    )];
    let (returned, after) = match expected.items() {
        [returned, after] if entry.returns != Type::Unit => (returned, after),
        _ => (&Value::Null, expected),
    };
    lines.extend(assertion(problem, &entry.returns, &call, returned));
    if matches!(
        problem.interface,
        Interface::Function {
            judges_prefix: true,
            ..
        }
    ) {
        lines.push(format!("{name}.truncate({returned});"));
    }
    lines.extend(assertion(problem, ty, name, after));
    lines
}

/// The statements of a test, or `None` for a program. They may call `list` and `tree` from [`nodes`].
pub fn statements(
    problem: &Problem,
    calling: &Calling,
    input: &[Value],
    expected: &Value,
) -> Option<Vec<String>> {
    let signature = problem.interface.function()?;
    let Some((owner, methods)) = &signature.design else {
        return Some(function_body(problem, signature, calling, input, expected));
    };
    let constructed = arguments(&signature.entry.params, input, &calling.passing, None);
    let mut lines = vec![
        "#[allow(unused_mut)]".to_owned(),
        format!("let mut object = {owner}::new({constructed});"),
    ];
    for (call, reply) in input
        .last()?
        .items()
        .iter()
        .zip(expected.items().iter().skip(1))
    {
        let Value::Call(method, values) = call else {
            continue;
        };
        let method = &methods[*method];
        lines.extend(assertion(
            problem,
            &method.returns,
            &format!(
                "object.{}({})",
                method.name,
                arguments(&method.params, values, &[], None)
            ),
            reply,
        ));
    }
    Some(lines)
}

pub fn function(name: &str, lines: &[String]) -> String {
    let body: String = lines
        .iter()
        .flat_map(|line| line.lines())
        .map(|line| format!("    {line}\n"))
        .collect();
    format!("#[test]\nfn {name}() {{\n{body}}}")
}

/// A test that needs nothing but the solution beside it.
pub fn standalone(
    problem: &Problem,
    calling: &Calling,
    input: &[Value],
    expected: &Value,
) -> Option<String> {
    let signature = problem.interface.function()?;
    let list = signature
        .mentions(&Type::List)
        .then(|| nodes::BUILD_LIST.to_owned());
    let tree = signature
        .mentions(&Type::Tree)
        .then(|| format!("use std::{{cell::RefCell, rc::Rc}};\n{}", nodes::BUILD_TREE));
    let lines: Vec<String> = list
        .into_iter()
        .chain(tree)
        .chain(statements(problem, calling, input, expected)?)
        .collect();
    Some(function("counterexample", &lines))
}
