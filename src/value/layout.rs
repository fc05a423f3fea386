//! How the typed inputs of a stdin program are laid out as text.

use std::fmt::Write;

use super::shape::Shape;
use super::{Domain, Input, Param, Type, Value, notation};
use crate::base::{shorten, suggest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Item {
    Value(usize),
    /// The length of an input, written `name.len()`.
    Length(usize),
    /// The length of an input's rows, written `name[0].len()`.
    Width(usize),
}

/// The items on each line. A vector of numbers takes the rest of its line, and a vector of rows
/// takes one line for each row.
#[derive(Clone, Debug)]
pub struct Layout {
    lines: Vec<Vec<Item>>,
    pub text: String,
}

fn has_rows(ty: &Type) -> bool {
    matches!(ty, Type::Vec(row) if !row.is_scalar())
}

fn is_word(ty: &Type) -> bool {
    ty.is_scalar() || *ty == Type::String
}

fn fits_on_a_line(ty: &Type) -> bool {
    match ty {
        Type::Vec(inner) => inner.is_scalar(),
        Type::Tuple(fields) => fields.iter().all(is_word),
        other => is_word(other),
    }
}

impl Layout {
    /// Returns the layout that puts each input on its own line, with a line for the length before
    /// each vector.
    pub fn default_text(params: &[Param]) -> String {
        let lines = |Param { name, ty, .. }: &Param| {
            if matches!(ty, Type::Vec(_)) {
                format!("{name}.len()\n{name}\n")
            } else {
                format!("{name}\n")
            }
        };
        params.iter().map(lines).collect()
    }

    pub fn parse(params: &[Param], text: &str) -> Result<Self, String> {
        let names = || params.iter().map(|param| param.name.as_str());
        let item = |word: &str| {
            let (name, make): (&str, fn(usize) -> Item) =
                match (word.strip_suffix("[0].len()"), word.strip_suffix(".len()")) {
                    (Some(name), _) => (name, Item::Width),
                    (_, Some(name)) => (name, Item::Length),
                    _ => (word, Item::Value),
                };
            let at = names().position(|known| known == name);
            let at = at
                .ok_or_else(|| format!("there is no input `{name}`; {}", suggest(name, names())))?;
            match (make(at), &params[at].ty) {
                (Item::Length(_), ty) if !matches!(ty, Type::Vec(_) | Type::String) => {
                    Err(format!("`{name}` has no length"))
                }
                (Item::Width(_), ty) if !has_rows(ty) => Err(format!("`{name}` has no rows")),
                (item, _) => Ok(item),
            }
        };
        let lines = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.split_whitespace().map(item).collect());
        let lines: Vec<Vec<Item>> = lines.collect::<Result<_, String>>()?;
        for (at, Param { name, ty, .. }) in params.iter().enumerate() {
            let mut places = lines.iter().flat_map(|line| {
                line.iter()
                    .filter(|item| **item == Item::Value(at))
                    .map(move |_| line)
            });
            let (Some(line), None) = (places.next(), places.next()) else {
                return Err(format!("name `{name}` exactly once"));
            };
            if !fits_on_a_line(ty) && !matches!(ty, Type::Vec(row) if fits_on_a_line(row)) {
                return Err(format!(
                    "`{name}: {ty}` has no form as text; use numbers, strings, tuples, vectors and rows of those"
                ));
            }
            if has_rows(ty) && line.len() > 1 {
                return Err(format!(
                    "`{name}` takes a line for each row, so put it on a line of its own"
                ));
            }
        }
        Ok(Self {
            lines,
            text: text.trim().to_owned(),
        })
    }

    pub fn print(&self, params: &[Param], input: &[Value]) -> String {
        let mut text = String::new();
        for line in &self.lines {
            if let [Item::Value(at)] = line[..]
                && has_rows(&params[at].ty)
            {
                input[at]
                    .items()
                    .iter()
                    .for_each(|row| print_line(std::slice::from_ref(row), &mut text));
                continue;
            }
            let length =
                |value: Option<&Value>| Value::count(value.and_then(Value::length).unwrap_or(0));
            let values = line.iter().map(|item| match *item {
                Item::Value(at) => input[at].clone(),
                Item::Length(at) => length(Some(&input[at])),
                Item::Width(at) => length(input[at].items().first()),
            });
            print_line(&values.collect::<Vec<_>>(), &mut text);
        }
        text
    }

    pub fn read(&self, domain: &Domain, text: &str) -> Result<Input, String> {
        let params = &domain.params;
        let mut reader = Reader {
            lines: text.lines(),
            rest: "",
            line_number: 0,
        };
        let mut input = vec![Value::Null; params.len()];
        let mut stated: Vec<(Item, usize)> = Vec::new();
        let mut read_line = |line: &[Item], reader: &mut Reader| -> Result<(), String> {
            let takes_rows = matches!(line, [Item::Value(at)] if has_rows(&params[*at].ty));
            if !takes_rows {
                reader.next_line()?;
            }
            for item in line {
                let Item::Value(at) = *item else {
                    let word = reader.word()?;
                    stated.push((
                        *item,
                        word.parse()
                            .map_err(|_| format!("`{}` is not a length", shorten(word, 20)))?,
                    ));
                    continue;
                };
                let length = stated
                    .iter()
                    .find(|(item, _)| *item == Item::Length(at))
                    .map(|(_, length)| *length);
                let length = length.or_else(|| fixed_length(&domain.shapes[at], &input));
                input[at] = match &params[at].ty {
                    Type::Vec(row) if takes_rows => reader.rows(row, length)?,
                    ty => reader.value(ty, length, line.len() == 1)?,
                };
            }
            reader.end_line()
        };
        let read = self
            .lines
            .iter()
            .try_for_each(|line| read_line(line, &mut reader));
        read.map_err(|error| format!("line {}: {error}", reader.line_number))?;
        if reader.lines.any(|line| !line.trim().is_empty()) {
            let line = reader.line_number;
            return Err(format!(
                "there is more after line {line} than the layout has; for text that no layout fits, remove `inputs`"
            ));
        }
        for (item, length) in stated {
            let (at, measured): (usize, &[Value]) = match item {
                Item::Width(at) => (at, input[at].items()),
                Item::Length(at) | Item::Value(at) => (at, &input[at..=at]),
            };
            if measured.iter().any(|value| value.length() != Some(length)) {
                return Err(format!(
                    "`{}` does not have its stated length, {length}",
                    params[at].name
                ));
            }
        }
        Ok(input)
    }
}

/// Returns the length of a sequence if its constraint allows only one, given the inputs read so
/// far.
fn fixed_length(shape: &Shape, input: &[Value]) -> Option<usize> {
    let Shape::Sequence(sequence) = shape else {
        return None;
    };
    let (low, high) = sequence
        .len
        .as_ref()?
        .integers(input, (0, i128::MAX))
        .ok()?;
    usize::try_from(low).ok().filter(|_| low == high)
}

fn print_line(values: &[Value], text: &mut String) {
    let words = values.iter().flat_map(|value| {
        if let Value::Seq(items) = value {
            items
        } else {
            std::slice::from_ref(value)
        }
    });
    for (position, word) in words.enumerate() {
        if position > 0 {
            text.push(' ');
        }
        match word {
            Value::Str(word) => text.push_str(word),
            Value::Char(letter) => text.push(*letter),
            Value::Float(number) => drop(write!(text, "{}", number.0)),
            other => drop(write!(text, "{other}")),
        }
    }
    text.push('\n');
}

struct Reader<'a> {
    lines: std::str::Lines<'a>,
    rest: &'a str,
    line_number: usize,
}

impl<'a> Reader<'a> {
    /// A missing last line is read as an empty one, because editors remove empty lines at the end.
    fn next_line(&mut self) -> Result<(), String> {
        self.end_line()?;
        self.line_number += 1;
        self.rest = self.lines.next().unwrap_or("");
        Ok(())
    }

    fn end_line(&self) -> Result<(), String> {
        match self.rest.trim() {
            "" => Ok(()),
            extra => Err(format!(
                "`{}` is more than the layout has",
                shorten(extra, 20)
            )),
        }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() {
            Err("it ends too early".into())
        } else {
            Ok(word)
        }
    }

    fn value(&mut self, ty: &Type, length: Option<usize>, alone: bool) -> Result<Value, String> {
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
            Type::Vec(inner) => {
                let count = length.unwrap_or_else(|| self.rest.split_whitespace().count());
                Value::Seq(
                    (0..count)
                        .map(|_| self.value(inner, None, false))
                        .collect::<Result<_, _>>()?,
                )
            }
            scalar => notation::parse(scalar, self.word()?)?,
        })
    }

    fn rows(&mut self, row: &Type, count: Option<usize>) -> Result<Value, String> {
        let left = self.lines.clone().count();
        let count = count.unwrap_or(left);
        if count > left + 1 {
            return Err(format!("expected {count} more lines, found {left}"));
        }
        let rows = (0..count).map(|_| self.next_line().and_then(|()| self.value(row, None, true)));
        rows.collect::<Result<_, _>>().map(Value::Seq)
    }
}
