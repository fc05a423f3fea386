//! Cuts code into statements, and takes out of them what a student is free to choose.

use std::collections::HashSet;

use rjudge_problem::submission::lexemes::LexemeKind;

use super::code::{Code, Line};

const DECLARING: [&str; 8] = [
    "fn", "struct", "enum", "trait", "type", "const", "static", "mod",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol<'a> {
    /// A keyword, an operator, a number, or a name from a library.
    Fixed(&'a str),
    Variable(&'a str),
    /// A function, a type, a field or a label that the student named.
    OwnName,
    Text,
}

/// What lies between two semicolons or braces. The head of a block is a statement of its own.
#[derive(Default)]
pub struct Statement<'a> {
    pub symbols: Vec<(Symbol<'a>, Line)>,
    /// The position of the head of the block that it is in.
    pub parent: Option<usize>,
}

/// Lists the names that the code declares, other than those of variables.
fn declared<'a>(code: &Code<'a>) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let mut enum_end = 0;
    for at in (0..code.tokens.len()).filter(|at| code.is_name(*at)) {
        let previous = code.previous(at);
        if previous == "enum" {
            enum_end = code.after(code.find(at, &["{", ";", "enum"]));
        }
        let is_variant = at < enum_end && ["{", ","].contains(&previous);
        let is_macro = previous == "!" && code.previous(at - 1) == "macro_rules";
        if DECLARING.contains(&previous) || is_variant || is_macro {
            names.insert(code.text(at));
        }
    }
    names
}

fn name_symbol<'a>(code: &Code<'a>, at: usize, declared: &HashSet<&str>) -> Symbol<'a> {
    let name = code.text(at);
    let previous = code.previous(at);
    let next = code.text(at + 1);
    let is_used_as_item = ["(", "::", "!"].contains(&next)
        || previous == "::"
        || DECLARING.contains(&previous)
        || name.starts_with(char::is_uppercase);
    // What is called without a path or a receiver is nearly always the student's own closure.
    let is_bare_call =
        next == "(" && ![".", "::"].contains(&previous) && !name.starts_with(char::is_uppercase);
    if is_used_as_item && (declared.contains(name) || is_bare_call) {
        Symbol::OwnName
    } else if is_used_as_item || name == "_" {
        Symbol::Fixed(name)
    } else if [".", "'"].contains(&previous) {
        Symbol::OwnName
    } else {
        Symbol::Variable(name)
    }
}

/// Takes the type off a number, as in `0_usize`.
fn without_suffix(number: &str) -> &str {
    number
        .split(['i', 'u'])
        .next()
        .unwrap_or(number)
        .trim_end_matches('_')
}

pub fn statements<'a>(code: &Code<'a>) -> Vec<Statement<'a>> {
    let declared = declared(code);
    let mut statements = Vec::new();
    let mut current = Statement::default();
    let mut brackets = Vec::new();
    let mut heads: Vec<Option<usize>> = Vec::new();
    let mut at = 0;
    while let Some(token) = code.tokens.get(at) {
        let is_in_braces = brackets.last().is_none_or(|bracket| *bracket == "{");
        let ends_statement = ["{", "}", "=>"].contains(&token.text)
            || (is_in_braces && [";", ","].contains(&token.text));
        let is_variables_type = token.text == ":" && code.previous(at.saturating_sub(1)) == "let";
        if is_variables_type {
            at = code.find(at, &["=", ">=", ";"]);
            continue;
        }
        let symbol = match token.kind {
            _ if ends_statement => None,
            // Formatting adds and removes commas, and a last `return` may be left out.
            LexemeKind::Close => None,
            _ if [",", "return"].contains(&token.text) => None,
            LexemeKind::Name => Some(name_symbol(code, at, &declared)),
            LexemeKind::Text => Some(Symbol::Text),
            LexemeKind::Number => Some(Symbol::Fixed(without_suffix(token.text))),
            _ => Some(Symbol::Fixed(token.text)),
        };
        if let Some(symbol) = symbol {
            current.symbols.push((symbol, token.line));
        }
        let mut head = heads.last().copied().flatten();
        if ends_statement && !current.symbols.is_empty() {
            current.parent = head;
            head = Some(statements.len());
            statements.push(std::mem::take(&mut current));
        }
        if token.text == "{" {
            heads.push(head);
        } else if token.text == "}" {
            heads.pop();
        }
        if token.kind == LexemeKind::Open {
            brackets.push(token.text);
        } else if token.kind == LexemeKind::Close {
            brackets.pop();
        }
        at += 1;
    }
    statements
}
