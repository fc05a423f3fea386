//! The problem file as it is written. The comments here become the JSON Schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::compare::{Mode, Order, Tolerance};

/// The newest format that this judge reads.
pub const FORMAT: i64 = 1;

/// A value and its place in the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct At<T>(toml::Spanned<T>);

impl<T> At<T> {
    pub fn place(&self) -> Place {
        Place(self.0.span())
    }
}

impl<T> std::ops::Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

/// An rjudge problem.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "rjudge problem")]
pub struct Spec {
    /// The version of this file's format.
    #[schemars(range(min = 1, max = 1))]
    pub format: i64,
    pub title: Text,
    /// Markdown, with maths between dollar signs.
    pub statement: Text,
    /// How to solve it; shown on request.
    pub editorial: Option<Text>,
    /// Shown one at a time, on request.
    #[serde(default)]
    pub hints: Vec<Text>,
    /// Other names for the problem.
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub difficulty: Option<Difficulty>,
    /// The function to write, or `impl Name { fn new() -> Self; … }`. Without it, a solution is a program.
    pub signature: Option<At<String>>,
    /// A program's typed inputs, such as "k: i32, piles: Vec<i32>".
    pub inputs: Option<At<String>>,
    /// How the inputs stand on stdin: lines of `name`, `name.len()` and `name[0].len()`.
    pub layout: Option<At<String>>,
    /// Every input has the same answer, on purpose.
    #[serde(default)]
    pub constant_answer: bool,
    /// Set to false to show students no counterexamples.
    pub counterexamples: Option<bool>,
    /// Set in a student's copy, so that reports say that the hidden tests were not run.
    #[serde(default)]
    pub examples_only: bool,
    /// For each parameter a range such as "1..=100", a list of choices, or a table of `len`, `each`, `sorted`,
    /// `distinct` and `rectangular`. `where` lists conditions in Rust.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
    pub limits: Option<LimitsTable>,
    pub build: Option<Build>,
    pub reference: Option<At<Reference>>,
    pub compare: Option<At<Compare>>,
    /// Makes the problem interactive. In Rust, it defines `fn interact(inputs…, player: &mut Player)`.
    pub interactor: Option<At<Code>>,
    #[serde(default)]
    pub groups: Vec<At<Group>>,
    /// Public tests.
    #[serde(default)]
    pub examples: Vec<At<Test>>,
    /// Hidden tests.
    #[serde(default)]
    pub tests: Vec<At<Test>>,
    /// Generated hidden tests; 100 by default when there are constraints.
    pub generate: Option<Vec<At<Generate>>>,
    /// Known right and wrong solutions, for `rjudge verify`.
    #[serde(default)]
    pub solutions: Vec<At<Solution>>,
}

pub type Constraints = At<BTreeMap<String, At<toml::Value>>>;

/// Text, or a table of translations such as `{ en = "…", zh = "…" }`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected text in quotes, or translations such as { en = \"…\", zh = \"…\" }"
)]
pub enum Text {
    Plain(String),
    Translated(BTreeMap<String, String>),
}

impl Text {
    /// The language for a locale such as `zh_CN.UTF-8`, failing that English, failing that any. Empty for plain text.
    pub fn chosen_language(&self, locale: &str) -> &str {
        let Self::Translated(translations) = self else {
            return "";
        };
        let tag = |name: &str| {
            name.split(['.', '@'])
                .next()
                .unwrap_or("")
                .to_lowercase()
                .replace('_', "-")
        };
        let language = |name: &str| tag(name).split('-').next().unwrap_or("").to_owned();
        let best = translations.keys().min_by_key(|key| {
            (
                tag(key) != tag(locale),
                language(key) != language(locale),
                language(key) != "en",
            )
        });
        best.map_or("", String::as_str)
    }

    pub fn all(&self) -> Vec<&String> {
        match self {
            Self::Plain(text) => vec![text],
            Self::Translated(translations) => translations.values().collect(),
        }
    }

    pub fn in_language(&self, locale: &str) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Translated(translations) => translations
                .get(self.chosen_language(locale))
                .map_or("", String::as_str),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Difficulty {
    Easy,
    Medium,
    Hard,
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What one test may use.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Limits")]
pub struct LimitsTable {
    /// CPU time, such as "1s" (the default) or "500ms".
    #[schemars(with = "Option<String>")]
    pub time: Option<At<toml::Value>>,
    /// Peak resident memory; "256MiB" by default.
    #[schemars(with = "Option<String>")]
    pub memory: Option<At<toml::Value>>,
    /// The size of the answer; "64MiB" by default.
    #[schemars(with = "Option<String>")]
    pub output: Option<At<toml::Value>>,
    /// "30s" by default.
    #[schemars(with = "Option<String>")]
    pub compile_time: Option<At<toml::Value>>,
}

/// How solutions are compiled.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Build {
    /// By default 2024, and failing that 2021.
    #[schemars(with = "Option<Edition>")]
    pub edition: Option<At<toml::Value>>,
    /// True by default.
    pub optimize: Option<bool>,
    /// True by default.
    pub overflow_checks: Option<bool>,
    /// The crates that a solution may use, each with an exact version.
    #[serde(default)]
    pub crates: BTreeMap<String, At<Crate>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
pub enum Edition {
    #[schemars(rename = "2018")]
    Rust2018,
    #[schemars(rename = "2021")]
    Rust2021,
    #[schemars(rename = "2024")]
    Rust2024,
}

impl Edition {
    pub const ALL: [Self; 3] = [Self::Rust2018, Self::Rust2021, Self::Rust2024];

    pub fn year(self) -> &'static str {
        match self {
            Self::Rust2018 => "2018",
            Self::Rust2021 => "2021",
            Self::Rust2024 => "2024",
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a version such as \"0.14.0\", or { version = \"…\", features = […] }"
)]
pub enum Crate {
    Version(String),
    Detailed {
        version: String,
        #[serde(default)]
        features: Vec<String>,
    },
}

/// The solver whose answers count as right. Give one of `builtin`, `file` and `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub builtin: Option<At<String>>,
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// Defines `fn explain(inputs…) -> String`, which says why the answer is what it is.
    pub explain: Option<At<Code>>,
}

/// A program that belongs to the problem. Give `file` or `source`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Code {
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// For a checker or an interactor in C, C++ or Python, whose `file` may be a folder.
    pub protocol: Option<Protocol>,
    /// More arguments for such a program.
    #[serde(default)]
    pub args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Icpc,
    Testlib,
}

/// When an answer is right.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Compare {
    #[serde(default)]
    pub mode: Mode,
    #[serde(default)]
    pub order: Order,
    /// The absolute or relative error allowed in a float.
    pub tolerance: Option<At<WrittenTolerance>>,
    /// Takes ASCII letters in either case.
    #[serde(default)]
    pub ignore_case: bool,
    /// The function returns a length, and only that much of its `&mut` vector is judged.
    #[serde(default)]
    pub prefix: bool,
    /// Decides instead. In Rust, it defines `fn check(inputs…, expected, actual)`.
    pub checker: Option<At<Code>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number such as 1e-6, or a table of `absolute`, `relative` and `integers`"
)]
pub enum WrittenTolerance {
    Both(f64),
    Detailed(Tolerance),
}

/// Tests that earn points together.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: At<String>,
    pub points: At<f64>,
    #[serde(default)]
    pub scoring: Scoring,
    /// Earlier groups, or "examples", that must be passed for this one to count.
    #[serde(default)]
    pub requires: Vec<At<String>>,
    /// Narrows the problem's constraints.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// All the points or none.
    #[default]
    AllOrNothing,
    /// An equal share for each test, times its credit.
    PerTest,
    /// The points times the lowest credit of any test.
    Lowest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    /// A table of arguments, or "nums = [1,2]". For a program, its stdin.
    #[schemars(with = "Option<serde_json::Value>")]
    pub input: Option<At<toml::Value>>,
    /// Must agree with the reference.
    #[schemars(with = "Option<serde_json::Value>")]
    pub output: Option<At<toml::Value>>,
    /// Instead of `input`: a pattern such as "data/*.in". `X.ans` or `X.out` is the output of `X.in`.
    pub files: Option<At<String>>,
    pub group: Option<At<String>>,
    /// Shown with an example.
    pub note: Option<Text>,
    /// Replaces the problem's `[compare]` for these tests. It cannot name a checker.
    pub compare: Option<At<Compare>>,
    /// Replaces the `args` of a checker or an interactor for these tests.
    pub args: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// That many distinct tests, or the whole domain if it is smaller; 100 by default.
    pub count: Option<At<usize>>,
    pub seed: Option<u64>,
    pub group: Option<At<String>>,
    /// Narrows the constraints for these tests.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub constraints: Option<Constraints>,
    /// Defines `fn generate(rng: &mut Rng, index: usize)`, which returns the inputs.
    pub generator: Option<At<Code>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Solution {
    pub name: Option<String>,
    pub file: Option<At<String>>,
    pub source: Option<At<String>>,
    /// The verdict that it must get, or a list of those that it may.
    #[schemars(with = "OneOrMore")]
    pub verdict: At<toml::Value>,
    /// The score that it must get.
    pub score: Option<f64>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the schema")]
enum OneOrMore {
    One(Verdict),
    More(Vec<Verdict>),
}

/// The result of a test, or of a whole solution.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The answer is right, within the limits.
    Accepted,
    /// The answer is not right, or earns only part of the credit.
    WrongAnswer,
    /// It used too much CPU time, or sat idle too long.
    TimeLimit,
    /// It used too much memory, or asked for more than exists.
    MemoryLimit,
    /// It wrote too much.
    OutputLimit,
    /// It panicked, crashed or exited with a failing status.
    RuntimeError,
    /// It tried something that the sandbox forbids.
    ForbiddenCall,
    /// It does not compile, or does not have the required signature.
    CompileError,
    /// The judge or its host failed. This says nothing of the solution.
    JudgeError,
    /// The test was not run, as it could no longer change the score.
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
