//! A YAML file of a package. It remembers which keys were read, so that the rest can be named.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rjudge_base::Mistake;
use serde_json::{Map, Value};

use super::package::Package;

#[derive(Default)]
pub struct Settings {
    pub file: String,
    values: Map<String, Value>,
    read: RefCell<BTreeSet<Vec<String>>>,
}

/// Returns every scalar in `value`, as text.
pub fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(entries) => entries.values().flat_map(scalars).collect(),
        other => vec![other.to_string()],
    }
}

impl Settings {
    /// Reads the settings in `file`. They are empty if there is no such file.
    pub fn read(package: &Package, file: &str) -> Result<Self, Mistake> {
        let text = if package.has(file) {
            package.text(file)?
        } else {
            String::new()
        };
        let values = match serde_saphyr::from_str::<Option<Value>>(&text) {
            Ok(Some(Value::Object(values))) => values,
            Ok(None | Some(Value::Null)) => Map::new(),
            Ok(_) => {
                return Err(
                    format!("{file} is not a map; write lines such as `key: value`").into(),
                );
            }
            Err(error) => {
                return Err(format!("{file} is not valid YAML; correct it\n{error}").into());
            }
        };
        Ok(Self {
            file: file.to_owned(),
            values,
            read: RefCell::default(),
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// Returns the value at a path of keys, and marks it as read.
    pub fn at(&self, path: &[&str]) -> Option<&Value> {
        self.read
            .borrow_mut()
            .insert(path.iter().map(|key| (*key).to_owned()).collect());
        let (first, inner) = path.split_first()?;
        inner
            .iter()
            .try_fold(self.values.get(*first)?, |value, key| value.get(key))
            .filter(|value| !value.is_null())
    }

    /// Does what `at` does, for a path written with dots between the keys.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.at(&key.split('.').collect::<Vec<_>>())
    }

    /// Returns the items of a list, or the words of a string.
    pub fn words(&self, key: &str) -> Option<Vec<String>> {
        Some(match self.get(key)? {
            Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
            other => scalars(other),
        })
    }

    /// Reads a number. The word `unbounded` gives infinity.
    pub fn number(&self, key: &str) -> Result<Option<f64>, Mistake> {
        let parse = |value: &Value| match &scalars(value)[..] {
            [word] if word == "unbounded" => Ok(f64::INFINITY),
            [word]
                if let Ok(number) = word.trim().parse::<f64>()
                    && !number.is_nan() =>
            {
                Ok(number)
            }
            _ => Err(format!("{}: `{key}` is {value}; write a number", self.file)),
        };
        Ok(self.get(key).map(parse).transpose()?)
    }

    pub fn unread(&self) -> Option<String> {
        let read = self.read.borrow();
        let mut unread = Vec::new();
        let mut pending: Vec<_> = self
            .values
            .iter()
            .rev()
            .map(|(key, value)| (vec![key.clone()], value))
            .collect();
        while let Some((path, value)) = pending.pop() {
            match value {
                _ if read.contains(&path) || value.is_null() => {}
                Value::Object(inner) => pending.extend(
                    inner
                        .iter()
                        .rev()
                        .map(|(key, it)| ([&path[..], std::slice::from_ref(key)].concat(), it)),
                ),
                _ => unread.push(format!("`{}`", path.join("."))),
            }
        }
        (!unread.is_empty()).then(|| format!("{} in {}", unread.join(", "), self.file))
    }
}
