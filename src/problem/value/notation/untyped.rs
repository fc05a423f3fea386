//! Reads the notation without knowing the types of its values.

use std::sync::Arc;

use rjudge_base::{Mistake, shorten};

use crate::value::types::syntax::is_invisible;
use crate::value::{Fields, Label, Value};

const MAX_DEPTH: usize = 32;

/// A value, with its name if one is written.
pub type NamedValue = (Option<String>, Value);

/// Skips spaces and characters without width.
pub fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

pub struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Skips a leading `label`, as in "Input: n = 2".
    pub fn new(text: &'a str, label: &str) -> Self {
        let text = skip_blanks(text);
        let after = text
            .strip_prefix(label)
            .filter(|after| after.starts_with([':', '\n', '\r']));
        Self {
            rest: after.map_or(text, |after| after.trim_start_matches(':')),
        }
    }

    fn eat(&mut self, token: char) -> bool {
        self.rest = skip_blanks(self.rest);
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {wanted}, but the text ends"),
            rest => format!("expected {wanted} at `{}`", shorten(rest, 20)),
        }
    }

    fn word(&mut self) -> &'a str {
        let text = skip_blanks(self.rest);
        // A name that is also a keyword is printed as Rust writes it, such as `r#type`.
        let text = text.strip_prefix("r#").unwrap_or(text);
        let end = text
            .find(|c: char| !c.is_alphanumeric() && !"_+-.".contains(c))
            .unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    pub fn entries(mut self) -> Result<Vec<NamedValue>, Mistake> {
        let mut entries = Vec::new();
        while !skip_blanks(self.rest).is_empty() {
            let start = self.rest;
            let word = self.word();
            let name = (!word.is_empty() && self.eat('=')).then(|| word.to_owned());
            if name.is_none() {
                self.rest = start;
            }
            entries.push((name, self.value(0)?));
            self.eat(',');
        }
        Ok(entries)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Mistake> {
        if depth > MAX_DEPTH {
            return Err(format!("brackets nest deeper than the limit of {MAX_DEPTH}").into());
        }
        self.eat('&');
        self.rest = self.rest.strip_prefix("vec!").unwrap_or(self.rest);
        if self.eat('{') {
            return self.braces(depth);
        }
        for (open, close) in [('[', ']'), ('(', ')')] {
            if self.eat(open) {
                return self.items(close, depth);
            }
        }
        if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            let text = strings
                .next()
                .and_then(Result::ok)
                .ok_or_else(|| self.unexpected("a closed JSON string"))?;
            self.rest = &self.rest[strings.byte_offset()..];
            return Ok(Value::Str(text));
        }
        if let Some((text, rest)) = self
            .rest
            .strip_prefix('\'')
            .and_then(|quoted| quoted.split_once('\''))
        {
            self.rest = rest;
            return Ok(Value::Str(text.to_owned()));
        }
        let start = self.rest;
        let word = self.word();
        match scalar(word) {
            Some(value) if !self.rest.starts_with("::") => Ok(value),
            _ if word.starts_with(char::is_uppercase) => self.variant(word, depth),
            _ => Err(Self { rest: start }.unexpected("a value").into()),
        }
    }

    /// Reads what follows the first word of a struct or a variant.
    fn variant(&mut self, mut name: &'a str, depth: usize) -> Result<Value, Mistake> {
        while let Some(rest) = self.rest.strip_prefix("::") {
            self.rest = rest;
            name = self.word();
        }
        let mut fields = Fields::None;
        let mut values = Vec::new();
        if self.rest.starts_with('(') && self.eat('(') {
            fields = Fields::Unnamed;
            values = self.items(')', depth)?.items().to_vec();
        } else if self.rest.trim_start_matches(' ').starts_with('{') && self.eat('{') {
            let mut names = Vec::new();
            while !self.eat('}') {
                self.rest = self.rest.strip_prefix("r#").unwrap_or(self.rest);
                names.push(self.word().to_owned());
                if !self.eat(':') {
                    return Err(self.unexpected("a field such as `x: 1`").into());
                }
                values.push(self.value(depth + 1)?);
                self.separator('}')?;
            }
            fields = Fields::Named(names);
        }
        let label = Label {
            position: 0,
            name: name.to_owned(),
            fields,
        };
        Ok(Value::Variant(Arc::new(label), values.into()))
    }

    /// Reads a map such as `{"a": 1}`, or a set such as `{1, 2}`.
    fn braces(&mut self, depth: usize) -> Result<Value, Mistake> {
        let mut items = Vec::new();
        let mut is_map = None;
        while !self.eat('}') {
            let key = self.value(depth + 1)?;
            let has_value = self.eat(':');
            if *is_map.get_or_insert(has_value) != has_value {
                return Err(self.unexpected("a value for every key or for none").into());
            }
            items.push(if has_value {
                Value::Seq(vec![key, self.value(depth + 1)?])
            } else {
                key
            });
            self.separator('}')?;
        }
        Ok(if is_map == Some(true) {
            Value::Map(items)
        } else {
            Value::Seq(items)
        })
    }

    fn separator(&mut self, close: char) -> Result<(), Mistake> {
        if self.eat(',') || self.rest.starts_with(close) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`,` or `{close}`")).into())
        }
    }

    fn items(&mut self, close: char, depth: usize) -> Result<Value, Mistake> {
        let mut items = Vec::new();
        while !self.eat(close) {
            // A `_` stands for an item past the end of the prefix that is judged.
            if !self.eat('_') {
                items.push(self.value(depth + 1)?);
            }
            self.separator(close)?;
        }
        Ok(Value::Seq(items))
    }
}

fn scalar(word: &str) -> Option<Value> {
    if let Ok(number) = word.parse() {
        return Some(Value::Int(number));
    }
    match word.to_ascii_lowercase().replace('_', "").as_str() {
        "null" | "none" => Some(Value::Null),
        "true" => Some(Value::Bool(true)),
        "false" => Some(Value::Bool(false)),
        digits => (digits.parse().map(Value::Int).ok())
            .or_else(|| digits.parse().map(Value::Huge).ok())
            .or_else(|| digits.parse().map(Value::float).ok()),
    }
}
