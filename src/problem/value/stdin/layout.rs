//! How the typed inputs of a stdin program are laid out as text.

use std::fmt::Write;

use rjudge_base::{Mistake, shorten, suggest};

use super::words::{Printer, Reader};
use crate::value::constraints::cases::Cases;
use crate::value::constraints::shape::Shape;
use crate::value::graph::GraphForm;
use crate::value::{ConstraintError, Domain, Input, NamedKind, Param, Type, Value};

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
    /// The inputs of one case.
    params: Vec<Param>,
    /// With these, a line with the number of cases comes first, and then the lines of each.
    cases: Option<Cases>,
    text: String,
}

fn has_rows(ty: &Type) -> bool {
    ty.item().is_some_and(|row| !row.is_scalar())
}

/// Whether the type alone says where a value ends, so that others can follow it on its line.
fn is_words(ty: &Type) -> bool {
    match ty {
        Type::Array(inner, _) => inner.is_scalar(),
        Type::Named(_) | Type::Tuple(_) => ty.parts().into_iter().all(is_words),
        _ => ty.is_scalar() || *ty == Type::String,
    }
}

fn fits_on_a_line(ty: &Type) -> bool {
    is_words(ty) || ty.item().is_some_and(Type::is_scalar)
}

impl Layout {
    /// Returns the layout that puts each input on its own line, with a line for the length before
    /// each vector.
    pub fn default_text(params: &[Param]) -> String {
        let lines = |Param { name, ty, .. }: &Param| {
            if matches!(ty, Type::Vec(_) | Type::Collection(..)) {
                format!("{name}.len()\n{name}\n")
            } else {
                format!("{name}\n")
            }
        };
        params.iter().map(lines).collect()
    }

    pub fn parse(params: &[Param], text: &str) -> Result<Self, Mistake> {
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
                (Item::Length(_), ty) if ty.item().is_none() && *ty != Type::String => {
                    Err(format!("`{name}` has no length").into())
                }
                (Item::Width(_), ty) if !has_rows(ty) => {
                    Err(format!("`{name}` has no rows").into())
                }
                (item, _) => Ok(item),
            }
        };
        let lines = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.split_whitespace().map(item).collect());
        let lines: Vec<Vec<Item>> = lines.collect::<Result<_, Mistake>>()?;
        for (at, Param { name, ty, .. }) in params.iter().enumerate() {
            let mut places = lines.iter().flat_map(|line| {
                line.iter()
                    .filter(|item| **item == Item::Value(at))
                    .map(move |_| line)
            });
            let (Some(line), None) = (places.next(), places.next()) else {
                return Err(format!("name `{name}` exactly once").into());
            };
            if !fits_on_a_line(ty) && !ty.item().is_some_and(fits_on_a_line) {
                return Err(format!(
                    "`{name}: {ty}` has no form as text; use numbers, strings, tuples, enums, vectors and rows of those"
                ).into());
            }
            if has_rows(ty) && line.len() > 1 {
                return Err(format!(
                    "`{name}` takes a line for each row, so put it on a line of its own"
                )
                .into());
            }
        }
        Ok(Self {
            lines,
            params: params.to_vec(),
            cases: None,
            text: text.trim().to_owned(),
        })
    }

    pub fn with_cases(self, cases: Option<Cases>) -> Self {
        Self { cases, ..self }
    }

    pub fn cases(&self) -> Option<&Cases> {
        self.cases.as_ref()
    }

    /// The parameters of a whole input.
    pub fn whole_params(&self) -> Vec<Param> {
        match self.cases {
            Some(_) => vec![Cases::param(&self.params)],
            None => self.params.clone(),
        }
    }

    /// The domain of whole inputs, given the constraints on one case.
    pub fn domain(&self, written: toml::Table) -> Result<Domain, ConstraintError> {
        let each = Domain::parse(&self.params, written)?;
        match &self.cases {
            Some(cases) => each.repeated(cases),
            None => Ok(each),
        }
    }

    /// The layout for a reader, with the lines that each enum can have.
    pub fn describe(&self) -> String {
        let mut text = match self.cases {
            Some(_) => format!("the number of cases\n\nThen, for each case:\n{}", self.text),
            None => self.text.clone(),
        };
        for Param { name, ty, .. } in &self.params {
            let Type::Named(named) = ty.item().unwrap_or(ty) else {
                continue;
            };
            let subject = if has_rows(ty) {
                format!("Each line of {name}")
            } else {
                name.clone()
            };
            let verb = if named.variants.len() > 1 {
                "is one of"
            } else {
                "is"
            };
            let _ = write!(text, "\n\n{subject} {verb}:");
            for variant in &named.variants {
                let field = |field: &Param| match field.name.parse::<usize>() {
                    Ok(_) => format!("<{}>", field.ty),
                    Err(_) => format!("<{}>", field.name),
                };
                let tag = (named.kind != NamedKind::Struct).then(|| variant.label.tag());
                let words: Vec<String> = tag
                    .into_iter()
                    .chain(variant.fields.iter().map(field))
                    .collect();
                let _ = write!(text, "\n{}", words.join(" "));
            }
        }
        text
    }

    pub fn print(&self, input: &[Value]) -> String {
        let mut text = String::new();
        let Some(cases) = &self.cases else {
            self.print_case(input, &mut text);
            return text;
        };
        let cases = cases.split(input);
        let _ = writeln!(text, "{}", cases.len());
        cases
            .into_iter()
            .for_each(|case| self.print_case(case, &mut text));
        text
    }

    fn print_case(&self, input: &[Value], text: &mut String) {
        for line in &self.lines {
            if let [Item::Value(at)] = line[..]
                && let Some(row) = self.params[at].ty.item().filter(|row| !row.is_scalar())
            {
                for value in input[at].items() {
                    Printer::new(text).value(row, value);
                    text.push('\n');
                }
                continue;
            }
            let mut printer = Printer::new(text);
            let length = |value: Option<&Value>| value.and_then(Value::length).unwrap_or(0);
            for item in line {
                match *item {
                    Item::Value(at) => printer.value(&self.params[at].ty, &input[at]),
                    Item::Length(at) => printer.word(length(Some(&input[at]))),
                    Item::Width(at) => printer.word(length(input[at].items().first())),
                }
            }
            text.push('\n');
        }
    }

    pub fn read(&self, domain: &Domain, text: &str) -> Result<Input, Mistake> {
        let mut reader = Reader::new(text);
        let input = match &self.cases {
            None => self.read_case(domain, &mut reader)?,
            Some(cases) => {
                reader.next_line()?;
                let count = reader
                    .word()
                    .ok()
                    .and_then(|word| word.parse::<usize>().ok());
                let count = count.ok_or("line 1: expected the number of cases")?;
                if count > reader.line_count {
                    return Err(format!("line 1: there are too few lines for {count} cases").into());
                }
                let each = (0..count).map(|_| self.read_case(domain.of_one_case(), &mut reader));
                cases.join(each.collect::<Result<_, _>>()?)
            }
        };
        if reader.has_more() {
            let line = reader.line_number;
            return Err(format!(
                "there is more after line {line} than the layout has; for text that no layout fits, remove `inputs`"
            ).into());
        }
        Ok(input)
    }

    fn read_case(&self, domain: &Domain, reader: &mut Reader) -> Result<Input, Mistake> {
        let params = &self.params;
        let mut input = vec![Value::Null; params.len()];
        let mut stated: Vec<(Item, usize)> = Vec::new();
        let mut read_line = |line: &[Item], reader: &mut Reader| -> Result<(), Mistake> {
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
                    _ if takes_rows && length.is_none() && self.cases.is_some() => {
                        let name = &params[at].name;
                        return Err(format!(
                            "nothing says where `{name}` ends; add `{name}.len()` to the layout"
                        )
                        .into());
                    }
                    ty if takes_rows => reader.rows(ty, length)?,
                    ty => reader.value(ty, length, line.len() == 1)?,
                };
            }
            reader.end_line()
        };
        let read = self
            .lines
            .iter()
            .try_for_each(|line| read_line(line, reader));
        read.map_err(|error| error.at(format!("line {}", reader.line_number)))?;
        for (item, length) in stated {
            let (at, measured): (usize, &[Value]) = match item {
                Item::Width(at) => (at, input[at].items()),
                Item::Length(at) | Item::Value(at) => (at, &input[at..=at]),
            };
            if measured.iter().any(|value| value.length() != Some(length)) {
                return Err(format!(
                    "`{}` does not have its stated length, {length}",
                    params[at].name
                )
                .into());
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
    if let Some(graph) = &sequence.graph
        && graph.promises.tree
        && graph.form == GraphForm::Edges
    {
        return graph.nodes(input, 0)?.count.checked_sub(1);
    }
    let (low, high) = sequence
        .len
        .as_ref()?
        .integers(input, (0, i128::MAX))
        .ok()?;
    usize::try_from(low).ok().filter(|_| low == high)
}
