//! A type together with its constraints, as read from TOML.

use super::expr::{self, Failure, Formula, ParseError, Scope};
use super::guard::Guards;
use super::{IntType, Method, Param, Type, Value, notation};
use crate::base::suggest;

#[derive(Clone, Debug)]
pub enum Shape {
    Int(IntType, Option<Bounds>),
    Float(Option<Bounds>),
    /// The allowed characters, as inclusive ranges. An empty list allows every character.
    Char(Vec<(char, char)>),
    OneOf(Vec<Value>),
    Sequence(Box<Sequence>),
    Option(Box<Shape>),
    Tuple(Vec<Shape>),
    /// The shapes of each method's arguments.
    Call(Vec<Vec<Shape>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Vec,
    String,
    /// The items are the nodes, from left to right.
    Tree,
}

#[derive(Clone, Debug)]
pub struct Sequence {
    pub container: Container,
    pub len: Option<Bounds>,
    pub each: Shape,
    pub sorted: bool,
    pub distinct: bool,
    pub rectangular: bool,
    pub guards: Guards,
}

/// A range whose ends may name other parameters.
#[derive(Clone, Debug)]
pub struct Bounds(pub Formula);

impl Bounds {
    /// Returns the inclusive ends for this input, limited to `within`. If the range is empty, the
    /// first is above the second.
    pub fn integers(&self, input: &[Value], within: (i128, i128)) -> Result<(i128, i128), Failure> {
        let (start, end, inclusive) = Scope::new(input).ends(&self.0.expr)?;
        let whole = |value: Value| match value {
            Value::Int(number) => Ok(number),
            Value::Huge(_) => Ok(i128::MAX),
            Value::Float(number) if number.0.fract() == 0.0 => Ok(number.0 as i128),
            other => Err(Failure::Invalid(format!("{other} is not an integer"))),
        };
        let low = start.map(whole).transpose()?.unwrap_or(within.0);
        let high = end
            .map(whole)
            .transpose()?
            .map_or(within.1, |end| end.saturating_sub((!inclusive).into()));
        Ok((low.max(within.0), high.min(within.1)))
    }

    pub fn floats(&self, input: &[Value]) -> Result<(f64, f64), Failure> {
        let (start, end, inclusive) = Scope::new(input).ends(&self.0.expr)?;
        let number = |value: Value| {
            value
                .as_f64()
                .ok_or_else(|| Failure::Invalid(format!("{value} is not a number")))
        };
        let high = end.map(number).transpose()?.map_or(f64::MAX, |end| {
            if inclusive { end } else { end.next_down() }
        });
        Ok((start.map(number).transpose()?.unwrap_or(f64::MIN), high))
    }

    fn parse(written: &toml::Value, params: &[&str]) -> Result<Self, ParseError> {
        let text = match written {
            toml::Value::String(text) => text.clone(),
            toml::Value::Integer(_) | toml::Value::Float(_) => written.to_string(),
            _ => return Err("write a range, such as \"1..=100\"".into()),
        };
        expr::parse_range(&text, params).map(Self).map_err(|error| {
            error.within(&format!("\"{text}\" is not a range such as \"1..=100\""))
        })
    }

    /// Refuses a range of constants that is empty, or that the type cannot hold.
    fn parse_integers(
        written: &toml::Value,
        params: &[&str],
        int: IntType,
    ) -> Result<Self, ParseError> {
        let bounds = Self::parse(written, params)?;
        if bounds.0.uses.is_empty() {
            let text = &bounds.0.text;
            let evaluate = |within| {
                bounds
                    .integers(&[], within)
                    .map_err(|(Failure::Invalid(e) | Failure::Panics(e))| e)
            };
            let (low, high) = evaluate((i128::MIN, i128::MAX))?;
            if low > high {
                return Err(format!("\"{text}\" is empty; put the lower end first").into());
            }
            if (low != i128::MIN && low < int.min())
                || (high != i128::MAX && high > int.max())
                || low > int.max()
            {
                return Err(format!(
                    "\"{text}\" does not fit in {}; narrow it or widen the type",
                    int.name
                )
                .into());
            }
        }
        Ok(bounds)
    }
}

impl Shape {
    /// Reads the constraint `written` on a value of type `ty`. Its bounds may name `params`.
    pub fn parse(
        ty: &Type,
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        let sequence = |container, each: &Type| {
            Sequence::parse(container, each, written, params)
                .map(Box::new)
                .map(Self::Sequence)
        };
        Ok(match (ty, written) {
            (Type::Option(inner), _) => {
                Self::Option(Box::new(Self::parse(inner, written, params)?))
            }
            (Type::Tuple(fields), None) => Self::Tuple(
                fields
                    .iter()
                    .map(|field| Self::parse(field, None, params))
                    .collect::<Result<_, _>>()?,
            ),
            (Type::Tuple(fields), Some(toml::Value::Array(each))) if each.len() == fields.len() => {
                let field = |(ty, written): (&Type, &toml::Value)| {
                    Self::parse(
                        ty,
                        Some(written).filter(|w| !w.as_table().is_some_and(toml::Table::is_empty)),
                        params,
                    )
                };
                Self::Tuple(
                    fields
                        .iter()
                        .zip(each)
                        .map(field)
                        .collect::<Result<_, _>>()?,
                )
            }
            (Type::Tuple(fields), Some(_)) => {
                return Err(format!(
                    "write a list of {} constraints, one for each field of {ty}",
                    fields.len()
                )
                .into());
            }
            (Type::Char, _) => Self::Char(written.map_or(Ok(Vec::new()), character_spans)?),
            (_, Some(toml::Value::Array(choices))) if choices.is_empty() => {
                return Err("list at least one value".into());
            }
            (_, Some(toml::Value::Array(choices))) => {
                let mut choices: Vec<Value> = choices
                    .iter()
                    .map(|c| notation::from_toml(ty, c))
                    .collect::<Result<_, _>>()?;
                choices.sort();
                choices.dedup();
                Self::OneOf(choices)
            }
            (Type::Unit, _) => Self::OneOf(vec![Value::Null]),
            (Type::Bool, None) => Self::OneOf(vec![Value::Bool(false), Value::Bool(true)]),
            (Type::Bool, Some(only)) => Self::OneOf(vec![notation::from_toml(ty, only)?]),
            (Type::Int(int), _) => Self::Int(
                *int,
                written
                    .map(|w| Bounds::parse_integers(w, params, *int))
                    .transpose()?,
            ),
            (Type::Float, _) => Self::Float(
                written
                    .map(|range| Bounds::parse(range, params))
                    .transpose()?,
            ),
            (Type::String, _) => sequence(Container::String, &Type::Char)?,
            (Type::Vec(inner), _) => sequence(Container::Vec, inner)?,
            (Type::List, _) => sequence(Container::Vec, &Type::NODE_VALUE)?,
            (Type::Tree, _) => sequence(Container::Tree, &Type::NODE_VALUE)?,
            (Type::Call(methods), _) => Self::parse_call(methods, written, params)?,
        })
    }

    /// `written` maps the name of a method's parameter to its constraint, in every method that has
    /// it.
    fn parse_call(
        methods: &[Method],
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        let known = || {
            methods
                .iter()
                .flat_map(|method| &method.params)
                .map(|param| param.name.as_str())
        };
        let table = written
            .map(|w| {
                w.as_table()
                    .ok_or("write a table, such as `{ amount = \"1..=9\" }`")
            })
            .transpose()?;
        if let Some(name) = table
            .into_iter()
            .flat_map(toml::Table::keys)
            .find(|name| !known().any(|k| k == *name))
        {
            return Err(format!(
                "no method has a parameter `{name}`; {}",
                suggest(name, known())
            )
            .into());
        }
        let arguments = |method: &Method| {
            let shape = |param: &Param| {
                Self::parse(&param.ty, table.and_then(|it| it.get(&param.name)), params)
            };
            let shapes: Result<Vec<_>, _> = method.params.iter().map(shape).collect();
            shapes.map_err(|error| {
                if !known().any(|name| error.unknown_name.as_deref() == Some(name)) {
                    return error;
                }
                let cure = format!("add `when.{} = \"…\"` beside `each`", method.name);
                format!("a range cannot name another argument; {cure}").into()
            })
        };
        methods
            .iter()
            .map(arguments)
            .collect::<Result<_, _>>()
            .map(Self::Call)
    }

    /// Whether any range in this shape names the parameter at this position.
    pub fn uses(&self, param: usize) -> bool {
        let mut is_used = false;
        self.visit_bounds(&mut |bounds, _| is_used |= bounds.0.uses.contains(&param));
        is_used
    }

    /// Calls `visit` with every range in this shape, and with whether that range bounds a length.
    pub fn visit_bounds(&self, visit: &mut impl FnMut(&Bounds, bool)) {
        match self {
            Self::Int(_, bounds) | Self::Float(bounds) => {
                bounds.iter().for_each(|bounds| visit(bounds, false))
            }
            Self::Sequence(sequence) => {
                sequence.len.iter().for_each(|len| visit(len, true));
                sequence.each.visit_bounds(visit);
            }
            Self::Option(inner) => inner.visit_bounds(visit),
            Self::Tuple(fields) => fields.iter().for_each(|field| field.visit_bounds(visit)),
            Self::Call(methods) => methods
                .iter()
                .flatten()
                .for_each(|argument| argument.visit_bounds(visit)),
            Self::Char(_) | Self::OneOf(_) => {}
        }
    }
}

impl Sequence {
    const KEYS: [&str; 6] = ["len", "each", "sorted", "distinct", "rectangular", "when"];

    fn parse(
        container: Container,
        each: &Type,
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        let empty = toml::Table::new();
        let table = written.map_or(Some(&empty), toml::Value::as_table);
        let table =
            table.ok_or("write a table, such as `{ len = \"1..=10\", each = \"0..=99\" }`")?;
        if let Some(key) = table.keys().find(|key| !Self::KEYS.contains(&key.as_str())) {
            return Err(format!("unknown key `{key}`; {}", suggest(key, Self::KEYS)).into());
        }
        let flag = |key: &str| {
            table
                .get(key)
                .map_or(Some(false), toml::Value::as_bool)
                .ok_or(format!("`{key}` is true or false"))
        };
        let len = table
            .get("len")
            .map(|len| Bounds::parse_integers(len, params, IntType::USIZE));
        let sequence = Self {
            container,
            len: len.transpose().map_err(|error| error.within("`len`"))?,
            each: Shape::parse(each, table.get("each"), params)
                .map_err(|error| error.within("`each`"))?,
            sorted: flag("sorted")?,
            distinct: flag("distinct")?,
            rectangular: flag("rectangular")?,
            guards: match (table.get("when"), each) {
                (None, _) => Guards::default(),
                (Some(when), Type::Call(methods)) => {
                    Guards::parse(methods, when, params).map_err(|error| error.within("`when`"))?
                }
                (Some(_), _) => {
                    return Err("`when` is for a design problem's `calls`; use `where`".into());
                }
            },
        };
        if sequence.rectangular
            && !matches!(&sequence.each, Shape::Sequence(row) if row.container != Container::Tree)
        {
            return Err("`rectangular` needs rows: a vector of vectors or of strings".into());
        }
        Ok(sequence)
    }
}

/// Reads a range such as "a..=z", a set such as "()", or a list of ranges and sets.
fn character_spans(written: &toml::Value) -> Result<Vec<(char, char)>, String> {
    const ADVICE: &str = "write characters as a range \"a..=z\", a set \"()\", or a list of those";
    let parts = written
        .as_array()
        .map_or(std::slice::from_ref(written), Vec::as_slice);
    let mut spans = Vec::new();
    for part in parts {
        let text = part.as_str().ok_or(ADVICE)?;
        match text.chars().collect::<Vec<_>>()[..] {
            [low, '.', '.', '=', high] | ['\'', low, '\'', '.', '.', '=', '\'', high, '\'']
                if low <= high =>
            {
                spans.push((low, high))
            }
            [low, '-', high] if low.is_alphanumeric() && low < high => {
                return Err(format!(
                    "\"{text}\" could be a range or three characters; write \"{low}..={high}\" or \"-{low}{high}\""
                ));
            }
            _ if text.contains("..") => return Err(ADVICE.into()),
            ref letters => spans.extend(letters.iter().map(|letter| (*letter, *letter))),
        }
    }
    spans.sort_unstable();
    spans.dedup();
    if spans.is_empty() {
        Err(ADVICE.into())
    } else {
        Ok(spans)
    }
}
