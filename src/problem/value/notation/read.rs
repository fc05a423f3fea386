//! Reads the notation, or TOML, as values of given types.

use rjudge_base::{Mistake, shorten, suggest};

use super::untyped::{NamedValue, Parser, skip_blanks};
use crate::value::tree::Tree;
use crate::value::types::syntax::is_invisible;
use crate::value::{Fields, Input, Method, Named, NamedKind, Param, Signature, Type, Value};

/// Reads `nums = [1,5,2], k = 3`. Names may be left out where the values come in order.
pub fn parse_input(signature: &Signature, text: &str) -> Result<Input, Mistake> {
    convert_input(signature, Parser::new(text, "Input").entries()?)
}

pub fn input_from_toml(signature: &Signature, written: &toml::Value) -> Result<Input, Mistake> {
    match written {
        toml::Value::String(text) => parse_input(signature, text),
        toml::Value::Table(table) => {
            let entries = table
                .iter()
                .map(|(name, value)| Ok((Some(name.clone()), untyped(value)?)));
            convert_input(signature, entries.collect::<Result<_, Mistake>>()?)
        }
        _ => Err(
            "write the input as a table, such as `{ nums = [1, 2] }`, or as \"nums = [1,2]\""
                .into(),
        ),
    }
}

/// Reads the answer to `input`. If the input is written in the notation, a string or a character in
/// the answer may be too, with its own quotes.
pub fn answer_from_toml(
    ty: &Type,
    input: &toml::Value,
    written: &toml::Value,
) -> Result<Value, Mistake> {
    let quoted = written
        .as_str()
        .filter(|text| (input.is_str() || *ty == Type::Char) && skip_blanks(text).starts_with('"'));
    quoted
        .and_then(|text| parse(ty, text).ok())
        .map_or_else(|| from_toml(ty, written), Ok)
}

pub fn from_toml(ty: &Type, written: &toml::Value) -> Result<Value, Mistake> {
    convert_to(ty, untyped(written)?)
}

/// Reads one value, or the fields of a tuple written as `2, nums = [1,2,_]`.
pub fn parse(ty: &Type, text: &str) -> Result<Value, Mistake> {
    let mut values: Vec<Value> = Parser::new(text, "Output")
        .entries()?
        .into_iter()
        .map(|(_, value)| value)
        .collect();
    match values.len() {
        0 => Err(format!("expected a value of type {ty}, found nothing").into()),
        1 if !matches!(
            (&values[0], ty),
            (Value::Str(_), Type::Vec(_) | Type::Tuple(_))
        ) =>
        {
            convert_to(ty, values.remove(0))
        }
        2.. if matches!(ty, Type::Tuple(_)) => convert_to(ty, Value::Seq(values)),
        _ => Err(format!(
            "expected one value of type {ty}, found `{}`",
            shorten(text.trim(), 40)
        )
        .into()),
    }
}

fn untyped(written: &toml::Value) -> Result<Value, Mistake> {
    Ok(match written {
        toml::Value::String(text) => Value::Str(text.clone()),
        toml::Value::Integer(number) => Value::Int(i128::from(*number)),
        toml::Value::Float(number) => Value::float(*number),
        toml::Value::Boolean(flag) => Value::Bool(*flag),
        toml::Value::Array(items) => {
            Value::Seq(items.iter().map(untyped).collect::<Result<_, _>>()?)
        }
        toml::Value::Table(table) if table.is_empty() => Value::Null,
        toml::Value::Table(table) => {
            let entry = |(key, value): (&String, &toml::Value)| {
                Ok(Value::Seq(vec![Value::Str(key.clone()), untyped(value)?]))
            };
            Value::Map(table.iter().map(entry).collect::<Result<_, Mistake>>()?)
        }
        other => {
            return Err(format!(
                "a TOML {} is not a value here; `{{}}` stands for null",
                other.type_str()
            )
            .into());
        }
    })
}

/// Puts entries into the order of `names`.
fn arrange(what: &str, names: &[&str], entries: Vec<NamedValue>) -> Result<Vec<Value>, Mistake> {
    let mut slots: Vec<Option<Value>> = vec![None; names.len()];
    for (position, (name, value)) in entries.into_iter().enumerate() {
        let at = match name {
            Some(name) => find_name(names.iter().copied(), &name).ok_or_else(|| {
                format!(
                    "there is no {what} `{name}`; {}",
                    suggest(&name, names.iter().copied())
                )
            })?,
            None if position < names.len() => position,
            None => {
                return Err(
                    format!("there are more values than the {} expected", names.len()).into(),
                );
            }
        };
        if slots[at].replace(value).is_some() {
            return Err(format!("`{}` is given twice", names[at]).into());
        }
    }
    slots
        .into_iter()
        .zip(names)
        .map(|(slot, name)| slot.ok_or_else(|| format!("`{name}` is missing").into()))
        .collect()
}

/// Finds a name that may be written in another case, because examples have `queryIP` where Rust has
/// `query_ip`. The closest spelling wins.
pub fn find_name<'a>(declared: impl Iterator<Item = &'a str>, written: &str) -> Option<usize> {
    let plain = |name: &str| name.trim_start_matches("r#").replace(is_invisible, "");
    let folded = |name: &str| name.replace('_', "").to_lowercase();
    let written = plain(written);
    let close = declared
        .map(plain)
        .enumerate()
        .filter(|(_, name)| folded(name) == folded(&written));
    let distance = |name: &str| {
        (
            name != written,
            name.contains('_') == (written == written.to_lowercase()),
        )
    };
    close
        .min_by_key(|(_, name)| distance(name))
        .map(|(at, _)| at)
}

fn convert_input(signature: &Signature, entries: Vec<NamedValue>) -> Result<Input, Mistake> {
    let Some((name, methods)) = &signature.design else {
        let names: Vec<&str> = signature
            .inputs
            .iter()
            .map(|param| param.name.as_str())
            .collect();
        return convert_arguments(&signature.inputs, arrange("parameter", &names, entries)?);
    };
    let lists = arrange("parameter", &["calls", "args"], entries)?;
    let names = lists[0].items();
    let args = lists[1].items();
    if names.len() != args.len() {
        return Err(format!(
            "there are {} calls but {} lists of arguments",
            names.len(),
            args.len()
        )
        .into());
    }
    let is_constructor =
        |first: &str| find_name([name.as_str(), "new"].into_iter(), first).is_some();
    if !matches!(names.first(), Some(Value::Str(first)) if is_constructor(first)) {
        return Err(format!("the first call must be \"{name}\", the constructor").into());
    }
    let mut input = convert_arguments(&signature.entry.params, args[0].items().to_vec())?;
    let calls = names
        .iter()
        .zip(args)
        .skip(1)
        .map(|(name, arguments)| convert_call(methods, name, arguments));
    input.push(Value::Seq(calls.collect::<Result<_, _>>()?));
    Ok(input)
}

fn convert_call(methods: &[Method], name: &Value, arguments: &Value) -> Result<Value, Mistake> {
    let (Value::Str(name), Value::Seq(arguments)) = (name, arguments) else {
        return Err("each call is a name in quotes, and its arguments are a list".into());
    };
    let known = || methods.iter().map(|method| method.name.as_str());
    let at = find_name(known(), name);
    let at =
        at.ok_or_else(|| format!("there is no method `{name}`; {}", suggest(name, known())))?;
    let arguments = convert_arguments(&methods[at].params, arguments.clone());
    Ok(Value::Call(
        at,
        arguments.map_err(|error| error.at(format!("in a call to `{name}`")))?,
    ))
}

fn convert_arguments(params: &[Param], values: Vec<Value>) -> Result<Vec<Value>, Mistake> {
    if params.len() != values.len() {
        return Err(format!(
            "expected {} arguments, found {}",
            params.len(),
            values.len()
        )
        .into());
    }
    let one = |(param, value): (&Param, Value)| {
        convert_to(&param.ty, value).map_err(|error| error.at(format!("`{}`", param.name)))
    };
    params.iter().zip(values).map(one).collect()
}

/// Checks a value that was read without knowing its type, and converts it to that type.
fn convert_to(ty: &Type, value: Value) -> Result<Value, Mistake> {
    let each = |inner: &Type, items: Vec<Value>| {
        items
            .into_iter()
            .map(|v| convert_to(inner, v))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(match (ty, value) {
        (Type::Unit | Type::Option(_), Value::Null) => Value::Null,
        (Type::List | Type::Tree, Value::Null) => Value::Seq(Vec::new()),
        (Type::Option(inner), Value::Str(text)) if text == "null" && **inner != Type::String => {
            Value::Null
        }
        (Type::Option(inner), Value::Variant(label, fields))
            if label.name == "Some" && fields.len() == 1 =>
        {
            convert_to(inner, fields.into_vec().remove(0))?
        }
        (Type::Option(inner), value) => convert_to(inner, value)?,
        (Type::Unit, Value::Seq(items)) if items.is_empty() => Value::Null,
        (Type::F32, value) if let Some(number) = value.as_f64() => {
            if number.is_finite() && !(number as f32).is_finite() {
                return Err(format!("{value} does not fit in f32").into());
            }
            Value::single(number as f32)
        }
        (Type::Array(inner, length), Value::Seq(items)) => {
            if items.len() != *length {
                return Err(format!("expected {length} values, found {}", items.len()).into());
            }
            Value::Seq(each(inner, items)?)
        }
        (Type::Collection(kind, _), Value::Null) if kind.is_map() => kind.of(Vec::new()),
        (Type::Collection(kind, inner), Value::Seq(items) | Value::Map(items)) => {
            let count = items.len();
            let collection = kind.of(each(inner, items)?);
            if collection.items().len() < count {
                let what = if kind.is_map() { "a key" } else { "an item" };
                return Err(format!("this {} has {what} twice; remove one", kind.name()).into());
            }
            collection
        }
        (Type::Named(named), value) if !matches!(value, Value::Str(_)) => {
            convert_named(named, value)?
        }
        (Type::Named(named), Value::Str(word))
            if word.chars().all(|c| c.is_alphabetic() || c == '_') =>
        {
            convert_variant(named, &word, Vec::new())?
        }
        (Type::Bool, value @ Value::Bool(_)) | (Type::String, value @ Value::Str(_)) => value,
        (Type::Float, value @ (Value::Int(_) | Value::Huge(_) | Value::Float(_))) => {
            value.as_f64().map_or(value, Value::float)
        }
        (Type::Int(int), Value::Int(number)) if (int.min()..=int.max()).contains(&number) => {
            Value::Int(number)
        }
        (Type::Int(int), value @ Value::Huge(_)) if int.is_u128() => value,
        (Type::Int(int), value @ (Value::Int(_) | Value::Huge(_))) => {
            return Err(format!("{value} does not fit in {}", int.name).into());
        }
        (Type::Char, Value::Str(text)) => Value::Char(
            text.parse()
                .map_err(|_| format!("expected one character, found \"{}\"", shorten(&text, 40)))?,
        ),
        (Type::Vec(inner), Value::Seq(items)) => Value::Seq(each(inner, items)?),
        (Type::List, Value::Seq(items)) => Value::Seq(each(&Type::NODE_VALUE, items)?),
        (Type::Tree, Value::Seq(items)) => {
            let items = each(&Type::Option(Box::new(Type::NODE_VALUE)), items)?;
            Tree::from_level_order(&items)
                .ok_or("the tree has a value with no parent; remove a `null`")?
                .level_order()
        }
        (Type::Tuple(fields), Value::Seq(items)) if fields.len() == items.len() => Value::Seq(
            fields
                .iter()
                .zip(items)
                .map(|(field, item)| convert_to(field, item))
                .collect::<Result<_, _>>()?,
        ),
        (Type::Tuple(fields), Value::Seq(items)) => {
            return Err(format!("expected {} values, found {}", fields.len(), items.len()).into());
        }
        // TOML has neither null nor 128-bit integers, so a string may hold the notation for any
        // other type.
        (_, Value::Str(text)) if !text.trim_start().starts_with(['"', '\'']) => {
            parse(ty, &text).map_err(|error| error.at(format!("in \"{}\"", shorten(&text, 40))))?
        }
        (_, value) => {
            return Err(format!("expected {ty}, found {}", shorten(&value.to_string(), 40)).into());
        }
    })
}

/// Takes a struct or a variant as Rust writes it. A struct may also be a table or a list of its
/// fields.
fn convert_named(named: &Named, value: Value) -> Result<Value, Mistake> {
    let is_struct = named.kind == NamedKind::Struct;
    let in_order = |values: &[Value]| values.iter().map(|it| (None, it.clone())).collect();
    let by_name = |entry: &Value| match entry.items() {
        [Value::Str(name), value] => (Some(name.clone()), value.clone()),
        _ => (None, entry.clone()),
    };
    let (name, entries): (&str, Vec<NamedValue>) = match &value {
        Value::Variant(label, values) => match &label.fields {
            Fields::Named(names) => {
                let names = names.iter().cloned().map(Some);
                (&label.name, names.zip(values.iter().cloned()).collect())
            }
            _ => (&label.name, in_order(values)),
        },
        Value::Map(entries) if is_struct => (&named.name, entries.iter().map(by_name).collect()),
        Value::Seq(values) if is_struct => (&named.name, in_order(values)),
        // A variant may have the name of another value, which it was then read as.
        _ => {
            let is_read_so = |name: &&str| {
                let read = Parser::new(name, "Output").entries();
                read.is_ok_and(|read| read == [(None, value.clone())])
            };
            let mut names = named.variants.iter().map(|it| it.label.name.as_str());
            let name = names.find(is_read_so).ok_or_else(|| {
                let example = &named.variants[0].label.name;
                let found = shorten(&value.to_string(), 40);
                format!(
                    "expected a {} such as `{example}`, found {found}",
                    named.name
                )
            })?;
            (name, Vec::new())
        }
    };
    convert_variant(named, name, entries)
}

fn convert_variant(named: &Named, name: &str, entries: Vec<NamedValue>) -> Result<Value, Mistake> {
    let known = || named.variants.iter().map(|it| it.label.name.as_str());
    let at = find_name(known(), name).ok_or_else(|| {
        format!(
            "`{name}` is not a {}; {}",
            named.name,
            suggest(name, known())
        )
    })?;
    let variant = &named.variants[at];
    let names: Vec<&str> = variant.fields.iter().map(|it| it.name.as_str()).collect();
    let fields = arrange("field", &names, entries)
        .and_then(|values| convert_arguments(&variant.fields, values))
        .map_err(|error| error.at(format!("in `{name}`")))?;
    Ok(Value::Variant(variant.label.clone(), fields.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::notation::print_input;

    fn reprint(signature: &str, text: &str) -> Result<String, Mistake> {
        let signature = Signature::parse(signature).unwrap();
        parse_input(&signature, text).map(|input| print_input(&signature, &input))
    }

    #[test]
    fn examples_are_read_as_they_are_published() {
        let two = "fn f(num_list: Vec<i32>, k: char) -> i32";
        for text in [
            "Input: numList = [1, 2], k = \"x\"",
            "k='x',num_list=[1,\n2,]",
            "[1,2]\n\"x\"",
        ] {
            assert_eq!(reprint(two, text).unwrap(), "num_list = [1,2], k = \"x\"");
        }
        for text in ["type = 1", "r#type = 1"] {
            let keyword = "fn f(r#type: u8) -> i32";
            assert_eq!(reprint(keyword, text).unwrap(), "r#type = 1");
        }
        let tree = "fn f(root: Option<Rc<RefCell<TreeNode>>>) -> i32";
        assert_eq!(
            reprint(tree, "[5,null,8,6,null,null]").unwrap(),
            "root = [5,null,8,6]"
        );
        let design = "impl Tally { fn new(n: i32) -> Self; fn add_one(&mut self); }";
        assert_eq!(
            reprint(design, "[\"Tally\",\"addOne\"]\n[[10],[]]").unwrap(),
            "calls = [\"Tally\",\"add_one\"], args = [[10],[]]"
        );
    }

    #[test]
    fn mistakes_are_named() {
        let deep = "[".repeat(100_000);
        for (text, says) in [
            ("nums = [1, 300]", "300 does not fit in u8"),
            ("num = []", "did you mean `nums`"),
            ("nums = [1 2]", "`,` or `]`"),
            ("nums = [1.5]", "expected u8"),
            ("", "missing"),
            (&deep, "limit"),
        ] {
            let error = reprint("fn f(nums: Vec<u8>) -> i32", text).unwrap_err();
            assert!(error.to_string().contains(says), "{error}");
        }
        assert!(
            reprint(
                "fn f(t: Option<Rc<RefCell<TreeNode>>>) -> i32",
                "[1,null,null,2]"
            )
            .unwrap_err()
            .to_string()
            .contains("parent")
        );
    }
}
