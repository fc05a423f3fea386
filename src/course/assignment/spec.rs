//! An assignment file as it is written.

use std::collections::BTreeMap;

use rjudge_problem::ProblemError;
use rjudge_problem::spec::At;
use rjudge_problem::submission::Source;
use serde::Deserialize;

pub type Loaded<T> = Result<T, ProblemError>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    #[serde(rename = "format")]
    _format: i64,
    pub title: At<String>,
    pub time_zone: Option<At<String>>,
    pub opens: Option<At<toml::Value>>,
    pub due: Option<At<toml::Value>>,
    pub closes: Option<At<toml::Value>>,
    pub duration: Option<At<toml::Value>>,
    pub attempts: Option<At<i64>>,
    pub feedback: Option<At<String>>,
    pub release: Option<At<toml::Value>>,
    #[serde(default)]
    pub scoreboard: bool,
    pub late: Option<At<LateSpec>>,
    #[serde(default)]
    pub extensions: BTreeMap<String, At<toml::Value>>,
    #[serde(default)]
    pub extra_time: BTreeMap<String, At<toml::Value>>,
    #[serde(default)]
    pub problems: Vec<TaskSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LateSpec {
    pub grace: Option<At<toml::Value>>,
    pub percent_per_day: Option<At<f64>>,
    pub max_days: Option<u32>,
    pub slip_days: Option<At<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskSpec {
    pub problem: At<String>,
    pub points: At<f64>,
    #[serde(default)]
    pub rubric: Vec<ItemSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemSpec {
    pub item: At<String>,
    pub points: At<f64>,
}

/// Checks the parts of one file, and quotes the file in its errors.
pub struct Loader<'a>(pub &'a Source);

impl Loader<'_> {
    pub fn error<T>(&self, at: &At<T>, message: &str) -> ProblemError {
        ProblemError::at(self.0, &at.place(), message)
    }
}
