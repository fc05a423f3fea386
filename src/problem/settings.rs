//! How a solution is built, and what it may use as it runs.

use std::collections::BTreeMap;
use std::time::Duration;

use super::spec::Edition;
use crate::base::Bytes;

/// What a solution may use on one test, and how long it may take to compile.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub memory: Bytes,
    pub output: Bytes,
    pub compile_time: Duration,
}

#[derive(Clone, Debug)]
pub struct BuildSettings {
    /// Without an edition, 2024 and then 2021 are tried.
    pub edition: Option<Edition>,
    pub optimize: bool,
    pub overflow_checks: bool,
    pub crates: BTreeMap<String, Dependency>,
}

impl Default for BuildSettings {
    fn default() -> Self {
        Self {
            edition: None,
            optimize: true,
            overflow_checks: true,
            crates: BTreeMap::new(),
        }
    }
}

/// A crate that a problem allows.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub version: String,
    pub features: Vec<String>,
}

impl Dependency {
    /// The value of this crate's line under `[dependencies]`.
    pub fn as_toml(&self) -> toml::Value {
        let version = toml::Value::from(format!("={}", self.version));
        if self.features.is_empty() {
            return version;
        }
        let features = self.features.clone().into();
        toml::Table::from_iter([
            ("version".to_owned(), version),
            ("features".to_owned(), features),
        ])
        .into()
    }
}
