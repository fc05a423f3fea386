//! Paths and types as MIR writes them. Pure.

use std::collections::BTreeSet;

#[rustfmt::skip]
const BUILT_IN_WORDS: [&str; 27] = [
    "as", "bool", "char", "const", "dyn", "f32", "f64", "false", "fn", "for", "i8", "i16", "i32",
    "i64", "i128", "impl", "isize", "mut", "str", "true", "u8", "u16", "u32", "u64", "u128",
    "unsafe", "usize",
];

/// A type or a list of types, without lifetimes. A token is a path or a mark.
pub type Tokens = Vec<String>;

/// The name of an item, such as `Tree::<T>::depth` or `<Tree<T> as Display>::fmt`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// The path without types. For a trait's method it is the trait's path and the method's name.
    pub path: String,
    /// For a trait's method, the type that it is called on.
    pub receiver: Option<Tokens>,
    /// The types that choose among `impl` blocks, besides the receiver.
    pub owner_arguments: Vec<Tokens>,
    /// The function's own type arguments.
    pub arguments: Vec<Tokens>,
}

fn depth_change(token: &str) -> isize {
    match token {
        "<" | "(" | "[" | "{" => 1,
        ">" | ")" | "]" | "}" => -1,
        _ => 0,
    }
}

fn tokenise(text: &str) -> Tokens {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:#".contains(letter);
    let mut tokens = Tokens::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let after_first = &rest[first.len_utf8()..];
        let after = if is_in_path(first) || first == '\'' {
            after_first.trim_start_matches(is_in_path)
        } else {
            rest.strip_prefix("->").unwrap_or(after_first)
        };
        if first != '\'' {
            tokens.push(rest[..rest.len() - after.len()].to_owned());
        } else if let Some(after_comma) = after.strip_prefix(',') {
            rest = after_comma.trim_start();
            continue;
        }
        rest = after.trim_start();
    }
    tokens
}

/// The length of the start of `tokens`, up to the first of `ends` that is in no bracket, or up to a
/// closing bracket that has no opening one.
fn length_until(tokens: &[String], ends: &[&str]) -> usize {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        let is_end = depth == 0 && ends.contains(&token.as_str());
        depth += depth_change(token);
        is_end || depth < 0
    });
    end.unwrap_or(tokens.len())
}

fn split<'a>(tokens: &'a [String], word: &str) -> Option<(&'a [String], &'a [String])> {
    let length = length_until(tokens, &[word]);
    Some((&tokens[..length], tokens.get(length + 1..)?))
}

fn list(mut tokens: &[String]) -> Vec<Tokens> {
    let mut types = Vec::new();
    while let Some((first, rest)) = split(tokens, ",") {
        types.push(first.to_vec());
        tokens = rest;
    }
    types.extend((!tokens.is_empty()).then(|| tokens.to_vec()));
    types
}

/// Splits `Vec<u8>` into its path and its arguments.
pub fn head_and_arguments(ty: &[String]) -> (&str, Vec<Tokens>) {
    match ty {
        [head, open, arguments @ .., _] if open == "<" => (head, list(arguments)),
        [head, ..] => (head, Vec::new()),
        [] => ("", Vec::new()),
    }
}

impl Name {
    /// Reads the name at the start of `text`.
    pub fn parse(text: &str) -> Self {
        let tokens = tokenise(text);
        let mut rest = &tokens[..length_until(&tokens, &["(", ","])];
        let mut name = Self::default();
        let mut segments: Vec<String> = Vec::new();
        // How many segments there are up to the last that is not a closure or the like.
        let mut named = 0;
        while let Some((first, after)) = rest.split_first() {
            if depth_change(first) == 0 {
                let parts = first.split("::").filter(|part| !part.is_empty());
                for part in parts {
                    name.owner_arguments.append(&mut name.arguments);
                    segments.push(part.to_owned());
                    named = segments.len();
                }
                rest = after;
                continue;
            }
            let inner = &after[..length_until(after, &[])];
            rest = after.get(inner.len() + 1..).unwrap_or_default();
            let header = inner.split_first().filter(|(word, _)| *word == "impl");
            // `impl Trait` may also be a type, as the last segment's argument or before `as`.
            let is_header = !rest.is_empty() && split(inner, "as").is_none();
            let header = header.filter(|_| is_header).map(|(_, rest)| rest);
            let as_trait = match header {
                Some(header) => split(header, "for").map(|(a_trait, ty)| (ty, a_trait)),
                None => split(inner, "as").filter(|_| segments.is_empty()),
            };
            if let Some((ty, a_trait)) = as_trait {
                let (path, arguments) = head_and_arguments(a_trait);
                segments = vec![path.to_owned()];
                name.receiver = Some(ty.to_vec());
                name.owner_arguments = arguments;
            } else if let Some(ty) = header {
                let (path, arguments) = head_and_arguments(ty);
                segments.push(path.to_owned());
                name.owner_arguments = arguments;
            } else if first == "{" || segments.is_empty() {
                segments.push(inner.concat());
            } else {
                name.arguments = list(inner);
            }
        }
        name.path = segments[..named.min(segments.len())].join("::");
        name
    }

    pub fn last(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }

    /// The types that choose among `impl` blocks.
    pub fn choosers(&self) -> impl Iterator<Item = &Tokens> {
        self.receiver.iter().chain(&self.owner_arguments)
    }
}

/// Tells type parameters from the types that a crate declares.
#[derive(Clone, Copy)]
pub struct Types<'a>(pub &'a BTreeSet<String>);

impl Types<'_> {
    pub fn is_parameter(self, token: &str) -> bool {
        token.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
            && !token.contains([':', '#'])
            && !BUILT_IN_WORDS.contains(&token)
            && !self.0.contains(token)
    }

    /// Whether all of `ty` is a parameter, with a name or as `impl Trait`.
    pub fn is_unknown(self, ty: &[String]) -> bool {
        match ty {
            [only] => self.is_parameter(only),
            _ => ty.first().is_some_and(|first| first == "impl"),
        }
    }

    /// What the parameters of `definition` stand for, if `call` may mean it.
    pub fn bind(self, definition: &Name, call: &Name) -> Option<Vec<Tokens>> {
        if definition.choosers().count() != call.choosers().count() {
            return None;
        }
        let mut bound = Vec::new();
        for (pattern, ty) in definition.choosers().zip(call.choosers()) {
            let mut rest = &ty[..];
            for token in pattern {
                let length = if self.is_parameter(token) {
                    let length = length_until(rest, &[",", ";"]);
                    bound.push(rest[..length].to_vec());
                    length
                } else {
                    rest.first().filter(|first| *first == token).map(|_| 1)?
                };
                rest = &rest[length..];
            }
            if !rest.is_empty() {
                return None;
            }
        }
        Some(bound)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_definition_and_its_call_have_one_path() {
        let declared = BTreeSet::from(["Tree".to_owned()]);
        for (definition, call, bound) in [
            (
                "Tree::<T>::depth::{closure#0}(_1: u8)",
                "Tree::<u8>::depth::<F>) }",
                "u8",
            ),
            (
                "m::<impl A<'a, T> for Tree<T>>::a()",
                "<Tree<(u8, u8)> as A<'_, u8>>::a) }",
                "(u8,u8)u8",
            ),
        ] {
            let [definition, call] = [definition, call].map(Name::parse);
            assert_eq!(definition.path, call.path);
            let found = Types(&declared).bind(&definition, &call).unwrap();
            assert_eq!(found.concat().concat(), bound);
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_is_read_without_a_panic_and_gives_no_longer_path(text in "(<|>|\\(|\\)|\\{|\\}|::|, |'a|é|T| as |impl | for |->){0,20}") {
            let name = Name::parse(&text);
            prop_assert!(name.path.replace(':', "").len() <= text.len());
        }
    }
}
