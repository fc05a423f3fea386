//! Reads a shape from a type and its constraints in TOML.

use rjudge_base::{Mistake, suggest};

use super::bounds::Bounds;
use super::expr::ParseError;
use super::guard::Guards;
use super::one_or_many::one_or_many;
use super::shape::{Container, Sequence, Shape};
use crate::value::graph::{Graph, GraphForm, Promises};
use crate::value::{
    Collection, IntType, Method, Named, NamedKind, Param, Type, Value, Variant, notation,
};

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
            (Type::Ref(_, inner), _) => Self::parse(inner, written, params)?,
            (Type::Named(named), Some(toml::Value::Array(_)))
                if named.kind == NamedKind::Struct && named.variants[0].fields.len() > 1 =>
            {
                Self::parse_named(named, written, params)?
            }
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
            (Type::F32, _) => Self::F32(
                written
                    .map(|range| Bounds::parse(range, params))
                    .transpose()?,
            ),
            (Type::Named(named), _) => Self::parse_named(named, written, params)?,
            (Type::Array(inner, length), _) => {
                let mut table = Sequence::table(written)?;
                if table
                    .insert("len".into(), (*length as i64).into())
                    .is_some()
                {
                    return Err(format!("{ty} has its own length; remove `len`").into());
                }
                Self::Sequence(Box::new(Sequence::parse(
                    Container::Vec,
                    inner,
                    Some(&table.into()),
                    params,
                )?))
            }
            (Type::Collection(Collection::VecDeque, inner), _) => sequence(Container::Vec, inner)?,
            (Type::Collection(kind, entry), _) if kind.is_map() => sequence(Container::Map, entry)?,
            (Type::Collection(_, inner), _) => sequence(Container::Set, inner)?,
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

    /// `written` is a table. A key names a variant, or a field in every variant that has it. A
    /// variant that is `false` never occurs.
    fn parse_named(
        named: &Named,
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        if named.kind == NamedKind::Struct {
            let only = &named.variants[0];
            let fields = Self::parse_fields(only, written, &toml::Table::new(), params)?;
            return Ok(Self::Variants(vec![(only.label.clone(), fields)]));
        }
        let names = || named.variants.iter().map(|it| it.label.name.as_str());
        let fields = || {
            named
                .variants
                .iter()
                .flat_map(|it| &it.fields)
                .map(|it| it.name.as_str())
        };
        let table = written.map_or(Some(toml::Table::new()), |it| it.as_table().cloned());
        let table = table.ok_or_else(|| {
            format!(
                "write a table with a key for each variant of {} that has bounds",
                named.name
            )
        })?;
        let mut own = vec![None; named.variants.len()];
        for (key, value) in table
            .iter()
            .filter(|(key, _)| !fields().any(|it| it == *key))
        {
            let at = notation::find_name(names(), key).ok_or_else(|| {
                format!(
                    "{} has no variant or field `{key}`; {}",
                    named.name,
                    suggest(key, names().chain(fields()))
                )
            })?;
            own[at] = Some(value);
        }
        let mut allowed = Vec::new();
        for (variant, written) in named.variants.iter().zip(own) {
            let flag = written.and_then(toml::Value::as_bool);
            if flag != Some(false) {
                let fields =
                    Self::parse_fields(variant, written.filter(|_| flag.is_none()), &table, params);
                let context = format!("`{}`", variant.label.name);
                allowed.push((
                    variant.label.clone(),
                    fields.map_err(|error| error.within(&context))?,
                ));
            }
        }
        if allowed.is_empty() {
            return Err("every variant is `false`; allow at least one".into());
        }
        Ok(Self::Variants(allowed))
    }

    /// `written` is a table of the fields by name, a list of them, or the constraint of the only one.
    fn parse_fields(
        variant: &Variant,
        written: Option<&toml::Value>,
        shared: &toml::Table,
        params: &[&str],
    ) -> Result<Vec<Self>, ParseError> {
        let names = || variant.fields.iter().map(|field| field.name.as_str());
        let count = variant.fields.len();
        let own: Vec<Option<&toml::Value>> = match written {
            None => vec![None; count],
            Some(toml::Value::Table(table)) if !names().eq(["0"]) => {
                if let Some(key) = table.keys().find(|key| !names().any(|it| it == *key)) {
                    return Err(
                        format!("there is no field `{key}`; {}", suggest(key, names())).into(),
                    );
                }
                names().map(|name| table.get(name)).collect()
            }
            Some(toml::Value::Array(each)) if each.len() == count => {
                each.iter().map(Some).collect()
            }
            Some(only) if count == 1 => vec![Some(only)],
            Some(_) => {
                return Err(
                    format!("write a list of {count} constraints, one for each field").into(),
                );
            }
        };
        let field = |(field, own): (&Param, Option<&toml::Value>)| {
            let own = own.filter(|it| !it.as_table().is_some_and(toml::Table::is_empty));
            Self::parse(&field.ty, own.or(shared.get(&field.name)), params).map_err(|error| {
                if !names().any(|name| error.unknown_name.as_deref() == Some(name)) {
                    return error;
                }
                "a range cannot name another field; put the condition in `when` beside `each`"
                    .into()
            })
        };
        variant.fields.iter().zip(own).map(field).collect()
    }
}

impl Sequence {
    const KEYS: [&str; 8] = [
        "len",
        "each",
        "sorted",
        "distinct",
        "rectangular",
        "when",
        "graph",
        "root",
    ];

    fn table(written: Option<&toml::Value>) -> Result<toml::Table, &'static str> {
        let table = written.map_or(Some(toml::Table::new()), |it| it.as_table().cloned());
        table.ok_or("write a table, such as `{ len = \"1..=10\", each = \"0..=99\" }`")
    }

    /// Reads the constraint on an edge that is a vector or an array, as if it were a tuple.
    fn parse_edge(
        row: &Type,
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Shape, ParseError> {
        let (Type::Vec(field) | Type::Array(field, _)) = row else {
            return Shape::parse(row, written, params);
        };
        let count = match (row, written) {
            (Type::Array(_, length), _) => *length,
            (_, Some(toml::Value::Array(fields))) => fields.len(),
            _ => return Err("list a range for each field, such as [\"0..n\", \"0..n\"]".into()),
        };
        Shape::parse(
            &Type::Tuple(vec![(**field).clone(); count]),
            written,
            params,
        )
    }

    fn parse(
        container: Container,
        each: &Type,
        written: Option<&toml::Value>,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        let table = Self::table(written)?;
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
        let parse_item = if table.contains_key("graph") {
            Self::parse_edge
        } else {
            Shape::parse
        };
        let item =
            parse_item(each, table.get("each"), params).map_err(|error| error.within("`each`"))?;
        let is_set = container == Container::Set;
        let sequence = Self {
            container,
            graph: parse_graph(&table, &item)?,
            len: len.transpose().map_err(|error| error.within("`len`"))?,
            each: item,
            sorted: flag("sorted")? || is_set,
            distinct: flag("distinct")? || is_set,
            rectangular: flag("rectangular")?,
            guards: match (table.get("when"), each) {
                (None, _) => Guards::default(),
                (Some(when), Type::Call(methods)) => {
                    Guards::parse(methods, when, params).map_err(|error| error.within("`when`"))?
                }
                (Some(when), Type::Named(named)) if container == Container::Vec => {
                    let as_method =
                        |it: &Variant| Method::new(&it.label.tag(), it.fields.clone(), Type::Unit);
                    let methods: Vec<Method> = named.variants.iter().map(as_method).collect();
                    Guards::parse(&methods, when, params).map_err(|error| error.within("`when`"))?
                }
                (Some(_), _) => {
                    return Err("`when` is for a design problem's `calls`, or a vector of an enum; use `where`".into());
                }
            },
        };
        if sequence.rectangular
            && !matches!(&sequence.each, Shape::Sequence(row) if row.container != Container::Tree)
        {
            return Err("`rectangular` needs rows: a vector of vectors or of strings".into());
        }
        if container == Container::Map && sequence.each.fields().len() != 2 {
            return Err(
                "write `each` as a list of two constraints, for the keys and the values".into(),
            );
        }
        if sequence.graph.is_some() && (container != Container::Vec || table.contains_key("when")) {
            return Err("`graph` needs a vector of edges or of parents, without `when`".into());
        }
        Ok(sequence)
    }
}

fn parse_graph(table: &toml::Table, each: &Shape) -> Result<Option<Graph>, Mistake> {
    let Some(written) = table.get("graph") else {
        return match table.get("root") {
            Some(_) => Err("`root` is for a list of parents; add `graph = \"tree\"`".into()),
            None => Ok(None),
        };
    };
    let promises = Promises::parse(written).map_err(|why| why.at("`graph`"))?;
    let (node_type, nodes, form) = match (each, each.fields()) {
        (Shape::Int(int, Some(nodes)), _) if promises.tree => {
            let written = table
                .get("root")
                .map(|root| root.as_integer().ok_or("`root` is a number, such as 0"));
            let lowest = table
                .get("each")
                .and_then(|range| range.as_str()?.split("..").next()?.trim().parse().ok());
            let root = written
                .transpose()?
                .or(lowest.filter(|lowest: &i64| *lowest < 0));
            (
                *int,
                nodes,
                GraphForm::Parents {
                    root: root.map(i128::from),
                },
            )
        }
        (_, [Shape::Int(int, Some(from)), Shape::Int(_, Some(to)), ..])
            if !table.contains_key("root") =>
        {
            if from.0.expr != to.0.expr {
                return Err("both ends of an edge are nodes; give them the same range".into());
            }
            (*int, from, GraphForm::Edges)
        }
        _ => {
            return Err(
                "`graph` needs the range of the nodes: `each = [\"0..n\", \"0..n\"]` for edges, \
                    or `graph = \"tree\"` and `each = \"-1..n\"` for a list of parents"
                    .into(),
            );
        }
    };
    Ok(Some(Graph {
        promises,
        nodes: nodes.clone(),
        node_type,
        form,
    }))
}

/// Reads a range such as "a..=z", a set such as "()", or a list of ranges and sets.
fn character_spans(written: &toml::Value) -> Result<Vec<(char, char)>, Mistake> {
    const ADVICE: &str = "write characters as a range \"a..=z\", a set \"()\", or a list of those";
    let parts = one_or_many(written);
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
                ).into());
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
