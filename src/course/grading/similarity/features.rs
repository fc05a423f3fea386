//! Describes each token of a solution by hashes of the tokens before it in its statement.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::code::Line;
use super::statements::{Statement, Symbol};

/// A loose feature covers this many tokens, and treats all variables as alike.
const LOOSE_RUN: usize = 5;
/// A strict feature covers this many tokens, how their variables were declared, and the head of
/// their block. Independent solutions seldom share one, but a small edit changes several.
const STRICT_RUN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(u64);

pub struct Described {
    pub loose: Feature,
    pub strict: Feature,
    pub line: Line,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn loose_hash(symbol: Symbol) -> u64 {
    match symbol {
        Symbol::Variable(_) => hash(Symbol::Variable("")),
        symbol => hash(symbol),
    }
}

/// Says of each symbol whether it is in the pattern of a `let`, a `for` or a closure.
fn binders<'a>(statement: &Statement<'a>) -> Vec<bool> {
    let mut closer = None;
    let mut previous = None;
    let is_binder = |(symbol, _): &(Symbol<'a>, Line)| {
        let opens_closure = matches!(previous, Some(Symbol::Fixed("(" | "=" | "move")));
        closer = match (*symbol, closer) {
            (Symbol::Fixed(text), Some(closer)) if text == closer => None,
            (Symbol::Fixed("let"), _) => Some("="),
            (Symbol::Fixed("for"), _) => Some("in"),
            (Symbol::Fixed("|"), None) if opens_closure => Some("|"),
            _ => closer,
        };
        previous = Some(*symbol);
        closer.is_some()
    };
    statement.symbols.iter().map(is_binder).collect()
}

pub fn describe(statements: &[Statement]) -> Vec<Described> {
    let mut described = Vec::new();
    let mut shapes = Vec::with_capacity(statements.len());
    // A variable is known by the shape of the statement that declares it, and by its place there.
    let mut origins = HashMap::<&str, u64>::new();
    for statement in statements {
        let symbols = || statement.symbols.iter().map(|(symbol, _)| *symbol);
        let loose: Vec<u64> = symbols().map(loose_hash).collect();
        let shape = hash(&loose);
        shapes.push(shape);
        let starts_function = symbols().next() == Some(Symbol::Fixed("fn"));
        if starts_function {
            origins = HashMap::new();
        }
        let parent = statement
            .parent
            .filter(|_| !starts_function)
            .map(|at| shapes[at]);

        // In `let n = n + 1`, the second `n` is still the old one.
        let defers_binding = matches!(symbols().next(), Some(Symbol::Fixed("let" | "for")));
        let mut deferred = Vec::new();
        let mut is_first_pattern = defers_binding;
        let mut strict = loose.clone();
        for (at, (symbol, is_binder)) in symbols().zip(binders(statement)).enumerate() {
            is_first_pattern &= is_binder;
            let Symbol::Variable(name) = symbol else {
                continue;
            };
            strict[at] = hash((shape, at));
            if is_first_pattern {
                deferred.push((name, strict[at]));
            } else if is_binder {
                origins.insert(name, strict[at]);
            } else {
                strict[at] = *origins.entry(name).or_insert(strict[at]);
            }
        }
        origins.extend(deferred);

        for (at, (_, line)) in statement.symbols.iter().enumerate() {
            let run = |length: usize| (at + 1).saturating_sub(length)..=at;
            described.push(Described {
                loose: Feature(hash(&loose[run(LOOSE_RUN)])),
                strict: Feature(hash((parent, &strict[run(STRICT_RUN)]))),
                line: *line,
            });
        }
    }
    described
}
