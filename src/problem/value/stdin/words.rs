//! Values as the words of a program's input. The layout says which values share a line.

use std::fmt::Write;

use rjudge_base::{Mistake, shorten, suggest};

use crate::value::{Named, NamedKind, Type, Value, notation};

/// Writes the words of one line.
pub struct Printer<'a> {
    text: &'a mut String,
    is_line_started: bool,
}

impl<'a> Printer<'a> {
    pub fn new(text: &'a mut String) -> Self {
        Self {
            text,
            is_line_started: false,
        }
    }

    pub fn word(&mut self, word: impl std::fmt::Display) {
        if std::mem::replace(&mut self.is_line_started, true) {
            self.text.push(' ');
        }
        let _ = write!(self.text, "{word}");
    }

    pub fn value(&mut self, ty: &Type, value: &Value) {
        match (ty, value) {
            (_, Value::Str(word)) => self.word(word),
            (_, Value::Char(letter)) => self.word(letter),
            (_, Value::Float(number)) => self.word(number.0),
            (Type::Tuple(fields), _) => fields
                .iter()
                .zip(value.items())
                .for_each(|(ty, it)| self.value(ty, it)),
            (Type::Named(named), Value::Variant(label, values)) => {
                if named.kind != NamedKind::Struct {
                    self.word(label.tag());
                }
                let fields = &named.variants[label.position].fields;
                fields
                    .iter()
                    .zip(values)
                    .for_each(|(field, it)| self.value(&field.ty, it));
            }
            _ => match ty.item() {
                Some(item) => value.items().iter().for_each(|it| self.value(item, it)),
                None => self.word(value),
            },
        }
    }
}

/// Makes a value of the type `ty`, which has items.
fn collect(ty: &Type, items: Vec<Value>) -> Result<Value, Mistake> {
    let count = items.len();
    let value = match ty {
        Type::Collection(kind, _) => kind.of(items),
        _ => Value::Seq(items),
    };
    if value.items().len() < count {
        return Err(format!("this {ty} has the same item twice").into());
    }
    Ok(value)
}

/// Reads the words of a text, line by line.
pub struct Reader<'a> {
    lines: std::str::Lines<'a>,
    rest: &'a str,
    pub line_number: usize,
    pub line_count: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            lines: text.lines(),
            rest: "",
            line_number: 0,
            line_count: text.lines().count(),
        }
    }

    /// Whether any later line holds a word.
    pub fn has_more(&self) -> bool {
        self.lines.clone().any(|line| !line.trim().is_empty())
    }

    /// A missing last line is read as an empty one, because editors remove empty lines at the end.
    pub fn next_line(&mut self) -> Result<(), Mistake> {
        self.end_line()?;
        self.line_number += 1;
        self.rest = self.lines.next().unwrap_or("");
        Ok(())
    }

    pub fn end_line(&self) -> Result<(), Mistake> {
        match self.rest.trim() {
            "" => Ok(()),
            extra => Err(format!("`{}` is more than the layout has", shorten(extra, 20)).into()),
        }
    }

    pub fn word(&mut self) -> Result<&'a str, Mistake> {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() {
            Err("it ends too early".into())
        } else {
            Ok(word)
        }
    }

    /// A string that is `alone` on its line takes all of it, spaces included.
    pub fn value(
        &mut self,
        ty: &Type,
        length: Option<usize>,
        alone: bool,
    ) -> Result<Value, Mistake> {
        Ok(match ty {
            Type::String if alone => Value::Str(std::mem::take(&mut self.rest).to_owned()),
            Type::String => Value::Str(self.word()?.to_owned()),
            Type::Char => Value::Char(self.word()?.parse().map_err(
                |_| "expected one character; for characters with no spaces between, use `String`",
            )?),
            Type::Tuple(fields) => Value::Seq(
                fields
                    .iter()
                    .map(|ty| self.value(ty, None, false))
                    .collect::<Result<_, _>>()?,
            ),
            Type::Named(named) => self.variant(named)?,
            _ if let Some(inner) = ty.item() => {
                let count = match ty {
                    Type::Array(_, length) => *length,
                    _ => length.unwrap_or_else(|| self.rest.split_whitespace().count()),
                };
                let items = (0..count).map(|_| self.value(inner, None, false));
                collect(ty, items.collect::<Result<_, _>>()?)?
            }
            Type::Int(int) => {
                // Large inputs are mostly plain integers, which need none of the notation's parser.
                let word = self.word()?;
                match word.parse() {
                    Ok(number) if (int.min()..=int.max()).contains(&number) => Value::Int(number),
                    _ => notation::parse(ty, word)?,
                }
            }
            scalar => notation::parse(scalar, self.word()?)?,
        })
    }

    fn variant(&mut self, named: &Named) -> Result<Value, Mistake> {
        let mut variant = &named.variants[0];
        if named.kind != NamedKind::Struct {
            let word = self.word()?;
            let tags = || named.variants.iter().map(|it| it.label.tag());
            let at = tags().position(|tag| tag == word).ok_or_else(|| {
                let tags: Vec<String> = tags().collect();
                format!(
                    "`{}` is not a {}; {}",
                    shorten(word, 20),
                    named.name,
                    suggest(word, tags.iter().map(String::as_str))
                )
            })?;
            variant = &named.variants[at];
        }
        let fields = variant
            .fields
            .iter()
            .map(|field| self.value(&field.ty, None, false));
        Ok(Value::Variant(
            variant.label.clone(),
            fields.collect::<Result<_, _>>()?,
        ))
    }

    pub fn rows(&mut self, ty: &Type, count: Option<usize>) -> Result<Value, Mistake> {
        let left = self.line_count.saturating_sub(self.line_number);
        let count = match ty {
            Type::Array(_, length) => *length,
            _ => count.unwrap_or(left),
        };
        if count > left + 1 {
            return Err(format!("expected {count} more lines, found {left}").into());
        }
        let row = ty.item().unwrap_or(ty);
        let rows = (0..count).map(|_| self.next_line().and_then(|()| self.value(row, None, true)));
        collect(ty, rows.collect::<Result<_, _>>()?)
    }
}
