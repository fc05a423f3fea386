//! Writes a template as Rust: as a probe that reads its cases while it runs, and as one plain test.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use super::shapes::shape::{Alternative, List, Shape};
use super::template::Template;
use super::term::{
    Brackets, FLOAT_UNIT, HOLE, Literal, Role, VERSUS, replace_word, word_set, words,
};
use crate::value::{Value, syntax};

/// The name of the plain test.
pub const COUNTEREXAMPLE: &str = "counterexample";
/// The test runner's module for probes.
pub const PROBE: &str = "crate::__rjudge_test::probe";
/// A type of the probe's own, which lets it implement the runner's trait for the crate's types.
pub const MARKER: &str = "__Probe";
/// The variable that holds the case, or in a loop one of its items.
const NODE: &str = "__node";

/// A case as a probe reads it: each node is its number, the count of its items, and those items.
pub fn encode(value: &Value, text: &mut String) {
    let _ = match value {
        Value::Int(number) => write!(text, " {number} 0"),
        Value::Str(letters) => {
            let _ = write!(text, " 0 {}", letters.chars().count());
            (letters.chars()).try_for_each(|it| write!(text, " {} 0", u32::from(it)))
        }
        _ => write!(
            text,
            " {} {}",
            value.choice().unwrap_or(0),
            value.items().len()
        ),
    };
    value.items().iter().for_each(|it| encode(it, text));
}

fn filled(code: &str, holes: impl Iterator<Item = String>) -> String {
    let parts = code.split(HOLE).zip(holes.chain([String::new()]));
    parts
        .flat_map(|(part, hole)| [part.to_owned(), hole])
        .collect()
}

/// Code that makes the value of `shape` from the node at `place`.
fn reading(shape: &Shape, place: &str) -> String {
    match shape {
        Shape::Number(Literal::Float(suffix), _) => format!("{place}.float(0.0{suffix})"),
        Shape::Number(Literal::Int(suffix), _) => format!("{place}.int(0{suffix})"),
        Shape::Text(Literal::Char, _) => format!("{place}.letter()"),
        Shape::Text(Literal::Byte, _) => format!("{place}.byte()"),
        Shape::Text(Literal::Bytes, _) => format!("{place}.bytes()"),
        Shape::Number(..) | Shape::Text(..) => format!("{place}.text()"),
        Shape::List(list) => reading_list(list, place),
        Shape::Choice(alternatives) => match &alternatives[..] {
            [] => String::new(),
            [only] => reading_alternative(only, place),
            _ => {
                let arms = alternatives.iter().enumerate().rev().map(|(position, it)| {
                    let pattern = if position == 0 {
                        "_".into()
                    } else {
                        position.to_string()
                    };
                    let code = reading_alternative(it, place);
                    match it.role {
                        Some(_) => format!("{pattern} => {{ {code} }}"),
                        None => format!("{pattern} => {code},"),
                    }
                });
                format!("(match {place}.number {{ {} }})", String::from_iter(arms))
            }
        },
    }
}

fn reading_list(list: &List, place: &str) -> String {
    if list.is_array {
        let items = (0..*list.rules.lengths.end())
            .map(|it| reading(&list.item, &format!("{place}.at({it})")));
        return format!("({})", in_brackets(list.brackets, items));
    }
    let item = reading(&list.item, NODE);
    let items = format!(
        "{{ let mut __items = {PROBE}::list(); \
         for {NODE} in {place}.items {{ __items.push({item}); }} __items }}"
    );
    match list.brackets {
        Brackets::Vec | Brackets::Array => format!("({items})"),
        Brackets::Slice => format!("(&*{items}.leak())"),
        Brackets::MutableSlice => format!("({items}.leak())"),
        Brackets::Statements => format!("for {NODE} in {place}.items {{ {item}; }}"),
        Brackets::Optional => format!("if let [{NODE}] = {place}.items {{ {item}; }}"),
    }
}

fn reading_alternative(alternative: &Alternative, place: &str) -> String {
    let holes = alternative.holes.iter().enumerate();
    let holes = holes.map(|(position, it)| reading(it, &format!("{place}.at({position})")));
    let code = filled(&alternative.code, holes);
    match alternative.role {
        None => code,
        Some(Role::Value { .. }) => format!("{PROBE}::value::<{MARKER}, _>(&({code}));"),
        Some(Role::Truth { .. }) => {
            format!("{PROBE}::truth(*&({}));", code.replace(VERSUS, ") == *&("))
        }
        Some(_) => format!("{code} {PROBE}::done();"),
    }
}

fn in_brackets(brackets: Brackets, items: impl Iterator<Item = String>) -> String {
    let start = match brackets {
        Brackets::Vec => "vec!",
        Brackets::Slice => "&",
        Brackets::MutableSlice => "&mut ",
        _ => "",
    };
    format!("{start}[{}]", Vec::from_iter(items).join(", "))
}

fn written(shape: &Shape, value: &Value) -> String {
    let bytes = |text: &str| {
        Vec::from_iter(text.chars().map(|it| it as u8))
            .escape_ascii()
            .to_string()
    };
    match (shape, value) {
        (Shape::Number(Literal::Int(suffix), _), Value::Int(number)) => format!("{number}{suffix}"),
        (Shape::Number(Literal::Float(suffix), _), Value::Int(number)) => {
            format!("{:?}{suffix}", *number as f64 / FLOAT_UNIT as f64)
        }
        (Shape::Text(Literal::Char, _), Value::Str(text)) => {
            format!("{:?}", text.chars().next().unwrap_or_default())
        }
        (Shape::Text(Literal::Byte, _), Value::Str(text)) => format!("b'{}'", bytes(text)),
        (Shape::Text(Literal::Bytes, _), Value::Str(text)) => format!("b\"{}\"", bytes(text)),
        (_, Value::Str(text)) => format!("{text:?}"),
        (Shape::List(list), _) => in_brackets(
            list.brackets,
            value.items().iter().map(|it| written(&list.item, it)),
        ),
        (Shape::Choice(alternatives), Value::Call(chosen, holes)) => {
            written_alternative(&alternatives[*chosen], holes)
        }
        _ => String::new(),
    }
}

fn written_alternative(alternative: &Alternative, values: &[Value]) -> String {
    let holes = alternative.holes.iter().zip(values);
    filled(
        &alternative.code,
        holes.map(|(shape, it)| written(shape, it)),
    )
}

/// `code` as a statement that expects the reference's `record`.
fn assertion(role: Option<&Role>, code: String, record: &str) -> String {
    match role {
        Some(Role::Value { .. }) if record == "[]" || record == "&[]" => {
            format!(
                "assert!({}.is_empty());",
                code.trim_start_matches(['&', '*'])
            )
        }
        Some(Role::Value {
            is_on_the_left: true,
        }) => format!("assert_eq!({code}, {record});"),
        Some(Role::Value {
            is_on_the_left: false,
        }) => format!("assert_eq!({record}, {code});"),
        Some(Role::Truth { question, .. }) => match (question.as_str(), record == "true") {
            ("==", true) => format!("assert_eq!({});", code.replace(VERSUS, ",")),
            ("==", false) => format!("assert_ne!({});", code.replace(VERSUS, ",")),
            (_, true) => format!("assert!({code});"),
            ("<", false) => format!("assert!(!({code}));"),
            (_, false) => match [("is_ok ()", "is_err"), ("is_some ()", "is_none")]
                .into_iter()
                .find_map(|(end, opposite)| Some((code.strip_suffix(end)?, opposite)))
            {
                Some((start, opposite)) => format!("assert!({start}{opposite}());"),
                None => format!("assert!(!{code});"),
            },
        },
        _ => code,
    }
}

impl Template {
    /// A `#[test]` with this `body`, after the imports and the items that it needs.
    fn function(&self, name: &str, body: &str) -> String {
        let mut used = word_set(body);
        let mut items: Vec<&String> = Vec::new();
        while let Some(item) =
            (self.items.iter()).find(|it| !items.contains(it) && is_used(it, &used))
        {
            used.extend(word_set(item));
            items.push(item);
        }
        let imports = self.imports.iter();
        let imports = imports.filter(|(it, is_implicit)| *is_implicit || used.contains(&it.name));
        let start = String::from_iter(imports.map(|(it, _)| format!("use {};", it.path)))
            + &String::from_iter(items.into_iter().map(|it| format!("{it}\n")));
        let end = if self.returns.is_empty() {
            ""
        } else {
            "Ok(())"
        };
        format!(
            "#[test] fn {name}() {} {{ {start} {body} {end} }}\n",
            self.returns
        )
    }

    pub fn probe(&self, name: &str) -> String {
        let body = reading(&self.body, NODE);
        let body = format!("let {NODE} = {PROBE}::case(); {body}");
        format!("#[allow(warnings)] {}", self.function(name, &body))
    }

    /// The formatted test for a case whose statement at `position` fails. It has a statement for
    /// each of the reference's `records`, which must be spelled as code.
    pub fn test(&self, case: &Value, position: usize, records: &[String]) -> Option<String> {
        let statements = Vec::from_iter(self.statements(case).into_iter().zip(records));
        let has_state = (statements.iter()).any(|((it, _), _)| it.code.starts_with("let mut"));
        let mut lines = Vec::new();
        let mut used = BTreeSet::new();
        for (at, ((statement, values), record)) in statements.into_iter().enumerate().rev() {
            let code = written_alternative(statement, values);
            // A `let` whose variables are not used goes, unless it may change another variable.
            if let Some((pattern, value)) =
                code.strip_prefix("let ").and_then(|it| it.split_once('='))
                && statement.role == Some(Role::Setup)
                && at != position
                && !words(pattern).any(|it| used.contains(it) && self.has_variable(it))
                && !(has_state && words(value).any(|it| self.has_variable(it)))
            {
                continue;
            }
            used.extend(word_set(&code));
            let shorten = |record: String, (long, short): &(String, String)| {
                replace_word(&record, long, short)
            };
            let record = self.short_paths.iter().fold(record.clone(), shorten);
            lines.push(assertion(statement.role.as_ref(), code, &record));
        }
        lines.reverse();
        let code = self.function(COUNTEREXAMPLE, &lines.join("\n"));
        syntax::parse_file(&code, |file| prettyplease::unparse(&file)).ok()
    }

    fn has_variable(&self, word: &str) -> bool {
        self.variables.iter().any(|it| it == word)
    }
}

/// Whether the name that `item` defines, or the type that it implements something for, is used.
fn is_used(item: &str, used: &BTreeSet<String>) -> bool {
    const KEYWORDS: [&str; 9] = [
        "const",
        "enum",
        "fn",
        "for",
        "impl",
        "macro_rules",
        "static",
        "struct",
        "type",
    ];
    let header = Vec::from_iter(words(item.split(['{', '(', '=']).next().unwrap_or(item)));
    (header.windows(2)).any(|pair| KEYWORDS.contains(&pair[0]) && used.contains(pair[1]))
}
