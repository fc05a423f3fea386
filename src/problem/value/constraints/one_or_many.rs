//! A key in TOML that takes one value or a list of them.

pub fn one_or_many(written: &toml::Value) -> &[toml::Value] {
    match written {
        toml::Value::Array(values) => values,
        only => std::slice::from_ref(only),
    }
}
