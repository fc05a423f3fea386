//! Reads from the text of MIR which items each body mentions. Pure.

use std::collections::HashMap;

use super::names::Name;
use crate::build::BODY_MARK;

#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: usize,
}

/// A function, a closure, a constant or a static. A closure has the name of the item around it.
pub struct Body<'a> {
    pub name: Name,
    pub is_function: bool,
    pub position: Option<Position<'a>>,
    /// The start of the `impl` that it is in.
    pub header: Option<Position<'a>>,
    pub mentions: Vec<Mention<'a>>,
}

/// A call, or another use of an item that may lead to one.
pub struct Mention<'a> {
    pub name: Name,
    pub position: Option<Position<'a>>,
}

pub fn parse(text: &str) -> Vec<Body<'_>> {
    text.split(BODY_MARK).filter_map(body).collect()
}

/// Reads the start of a span such as `a.rs:16:55: 16:58`.
fn position(span: &str) -> Option<Position<'_>> {
    let (start, _) = span.rsplit_once(": ")?;
    let (rest, column) = start.rsplit_once(':')?;
    let (path, line) = rest.rsplit_once(':')?;
    Some(Position {
        path,
        line: line.parse().ok()?,
        column: column.parse().ok()?,
    })
}

fn body(text: &str) -> Option<Body<'_>> {
    let (label, mir) = text.split_once('\n')?;
    let lines = || mir.lines().map(str::trim_start);
    let statics: HashMap<&str, &str> = lines()
        .filter_map(|line| line.strip_prefix("alloc")?.split_once(" (static: "))
        .collect();
    let mut functions = Vec::new();
    let mut data = Vec::new();
    let mut span = None;
    for line in lines() {
        if let Some(text) = line.strip_prefix("// + span: ") {
            span = position(text);
        }
        let constant = line.strip_prefix("// + const_: Const { ty: ");
        let Some((ty, value)) = constant.and_then(|it| it.split_once(", val: ")) else {
            continue;
        };
        let mention = |path: &str| Mention {
            name: Name::parse(path),
            position: span,
        };
        if let Some(rest) = value.strip_prefix("Value({alloc") {
            let path = rest.split(':').next().and_then(|it| statics.get(it));
            data.extend(path.copied().map(mention));
        } else if let Some(path) = value.strip_prefix("Unevaluated(") {
            data.push(mention(path));
        } else if let Some(path) = value.strip_prefix("Value(").filter(|_| ty.ends_with('}')) {
            functions.push(mention(path));
        }
    }
    let is_function = lines().any(|line| line.starts_with("fn "));
    // Reading a table that holds a function is no call of it.
    if !is_function || lines().any(calls_a_pointer) {
        functions.append(&mut data);
    }
    let title = lines().next()?;
    let header = title.rsplit_once("<impl at ");
    Some(Body {
        name: Name::parse(label),
        is_function,
        position: lines().find_map(|line| {
            let (_, comment) = line.split_once("// return place in scope 0 at ")?;
            position(comment)
        }),
        header: header.and_then(|(_, rest)| position(rest.split_once('>')?.0)),
        mentions: functions,
    })
}

fn calls_a_pointer(line: &str) -> bool {
    line.split_once(" = ").is_some_and(|(_, value)| {
        let starts = ["move ", "copy ", "const ", "<dyn "];
        starts.iter().any(|it| value.starts_with(it)) && value.contains(") -> [")
    })
}
