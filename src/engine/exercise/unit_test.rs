//! Writes an input and its answer as a Rust `#[test]`.

use rjudge_problem::compare::Order;
use rjudge_problem::submission::{EntryPoint, Outline, Source};
use rjudge_problem::value::{Param, Passing, Signature, Spelling, Type, Value};
use rjudge_problem::{Example, Problem};

use crate::build::nodes;

/// How a particular solution's function is called.
pub struct Calling {
    pub is_free: bool,
    pub passing: Vec<Passing>,
    /// Whether a borrowed vector or string is a slice or a `&str`, rather than `&Vec` or `&String`.
    pub takes_slices: bool,
}

impl Calling {
    /// How a function is called that takes its arguments as the problem declares them.
    pub fn declared(is_free: bool) -> Self {
        Self {
            is_free,
            passing: Vec::new(),
            takes_slices: true,
        }
    }

    /// How the function of the problem's starter is called.
    pub fn of_starter(problem: &Problem) -> Self {
        problem
            .starter
            .as_ref()
            .map_or(Self::declared(starts_free(problem)), |starter| {
                Self::of(starter, &problem.kind.entry_point())
            })
    }

    pub fn of(source: &Source, entry: &EntryPoint) -> Self {
        let outline = Outline::of(source);
        let function = entry
            .definitions(&outline)
            .first()
            .and_then(|it| it.function());
        // The outline has no types, so look at the text. A wrong find costs only some elegance, as
        // `&vec![1]` fits a slice too.
        let borrows_owner = |file| {
            let text = source.text_of(file);
            text.contains("&Vec") || text.contains("&String")
        };
        function.map_or(Self::declared(false), |function| Self {
            is_free: function.owner.is_none(),
            passing: function.params.clone(),
            takes_slices: !source.files().any(borrows_owner),
        })
    }
}

/// Writes a value as an expression of the type `ty`, which may hold references.
pub fn literal(ty: &Type, value: &Value) -> String {
    let list = |inner: &Type| {
        let items: Vec<String> = value
            .items()
            .iter()
            .map(|item| literal(inner, item))
            .collect();
        items.join(", ")
    };
    match (ty, value) {
        (Type::Ref(_, inner), _) => borrowed(inner, value),
        (Type::Option(_), Value::Null) => "None".to_owned(),
        (Type::Option(inner), _) => format!("Some({})", literal(inner, value)),
        (_, Value::Null) => "()".to_owned(),
        (_, Value::Float(number)) if number.0.is_nan() => format!("{ty}::NAN"),
        (_, Value::Float(number)) if number.0 == f64::INFINITY => format!("{ty}::INFINITY"),
        (_, Value::Float(number)) if number.0.is_infinite() => format!("{ty}::NEG_INFINITY"),
        (_, Value::Char(letter)) => format!("{letter:?}"),
        (_, Value::Str(text)) => format!("{text:?}.to_string()"),
        (Type::Vec(inner), _) => format!("vec![{}]", list(inner)),
        (Type::Array(inner, _), _) => format!("[{}]", list(inner)),
        (Type::Collection(kind, _), _) if value.items().is_empty() => {
            format!("{}::new()", kind.name())
        }
        (Type::Collection(kind, inner), _) => format!("{}::from([{}])", kind.name(), list(inner)),
        (Type::Named(named), Value::Variant(label, values)) => {
            let variant = &named.variants[label.position];
            let fields = variant.fields.iter().zip(values);
            let fields = fields.map(|(field, value)| literal(&field.declared, value));
            named.constructor(&named.name, variant) + &label.enclose(fields)
        }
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

/// Writes a `&str`, a slice, or a reference to any other value.
fn borrowed(ty: &Type, value: &Value) -> String {
    match (ty, value) {
        (_, Value::Str(text)) if *ty == Type::String => format!("{text:?}"),
        (Type::Vec(item), _) => format!("&{}", literal(&Type::Array(item.clone(), 0), value)),
        _ => format!("&{}", literal(ty, value)),
    }
}

pub fn arguments(
    params: &[Param],
    values: &[Value],
    calling: &Calling,
    changed: Option<usize>,
) -> String {
    let passing = |at: usize| {
        calling
            .passing
            .get(at)
            .copied()
            .unwrap_or(params[at].passing)
    };
    let argument = |(at, (param, value)): (usize, (&Param, &Value))| match passing(at) {
        _ if changed == Some(at) => format!("&mut {}", param.name),
        Passing::Owned => literal(&param.declared, value),
        Passing::Shared if calling.takes_slices => borrowed(&param.declared, value),
        Passing::Shared => format!("&{}", literal(&param.declared, value)),
        Passing::Mutable => format!("&mut {}", literal(&param.declared, value)),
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
    let comparison = problem.comparison.for_type(ty);
    let has_floats = ty.has_floats();
    let spelled = ty.spell(Spelling::Local);
    // Without its type, the compiler could not tell what an empty vector holds, and would take a
    // nested slice for an array.
    let needs_type = wanted.contains("[]") || wanted.contains("&[");
    let is_plain = problem.checker.is_none() && !comparison.ignore_case;
    match (ty, comparison.order) {
        (Type::Unit, _) => vec![format!("{actual};")],
        (Type::Float | Type::F32, _)
            if is_plain && expected.as_f64().is_some_and(f64::is_infinite) =>
        {
            vec![format!("assert_eq!({actual}, {wanted});")]
        }
        (Type::Float | Type::F32, _) if is_plain => {
            let bound = comparison
                .float_tolerance()
                .bound(expected.as_f64().unwrap_or(0.0));
            vec![
                format!("let answer = {actual};"),
                format!("assert!((answer - {wanted}).abs() <= {bound:e}, \"{{answer}}\");"),
            ]
        }
        (Type::Bool, _) if is_plain => {
            let not = if *expected == Value::Bool(true) {
                ""
            } else {
                "!"
            };
            vec![format!("assert!({not}{actual});")]
        }
        (Type::String, _) if is_plain => {
            vec![format!("assert_eq!({actual}, {});", borrowed(ty, expected))]
        }
        (Type::Vec(_), Order::Any) if is_plain && !has_floats => vec![
            format!("let mut answer = {actual};"),
            format!("let mut expected: {spelled} = {wanted};"),
            "answer.sort();".to_owned(),
            "expected.sort();".to_owned(),
            "assert_eq!(answer, expected);".to_owned(),
        ],
        (_, Order::Given) if is_plain && !has_floats && !needs_type => {
            vec![format!("assert_eq!({actual}, {wanted});")]
        }
        (_, Order::Given) if is_plain && !has_floats => {
            vec![
                format!("let expected: {spelled} = {wanted};"),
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
    let imports = Some(signature.collection_imports()).filter(|it| !it.is_empty());
    let lines: Vec<String> = imports
        .into_iter()
        .chain(list)
        .chain(tree)
        .chain(statements)
        .collect();
    function("counterexample", &lines)
}

/// A starter has `impl Solution` only if the problem writes it, or is known by a number as on
/// LeetCode, where the solution can then be pasted.
pub fn starts_free(problem: &Problem) -> bool {
    let is_leetcode = |alias: &String| {
        alias.parse::<u32>().is_ok() || alias.to_lowercase().starts_with("leetcode")
    };
    let is_asked = problem
        .codec()
        .signature()
        .is_some_and(|it| it.is_in_solution);
    !is_asked && !problem.about.aliases.iter().any(is_leetcode)
}
