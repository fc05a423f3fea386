//! Runs the cases in `judge-tests/cases`. Each is a problem, a solution, and what `rjudge run` must make of them.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::support::{Run, Workspace, repository};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// Each gets a format, a title and a statement in front.
    #[serde(default)]
    problems: BTreeMap<String, String>,
    case: Vec<Case>,
}

/// `{work}` in a problem or a source stands for the folder that the judge runs in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// A key of `problems`, a bundled problem, or a problem's own lines.
    problem: String,
    #[serde(default)]
    source: String,
    /// What to judge instead of `mine.rs`, which holds `source`.
    solution: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    args: Vec<String>,
    /// Without one, the problem must be refused as invalid.
    verdict: Option<String>,
    /// Values in the report, by their JSON pointers.
    #[serde(default)]
    report: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never_says: Vec<String>,
}

fn strings(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => format!("{text}\n"),
        serde_json::Value::Array(items) => items.iter().map(strings).collect(),
        serde_json::Value::Object(fields) => fields.values().map(strings).collect(),
        other => format!("{other}\n"),
    }
}

impl Case {
    fn check(
        &self,
        file: &File,
        sandbox: &str,
        workspace: &Workspace,
        run: &dyn Fn(&[&str]) -> Run,
    ) {
        let placed = |text: &str| {
            text.replace(
                "{work}",
                workspace.path("").to_str().unwrap().trim_end_matches('/'),
            )
        };
        let lines = file
            .problems
            .get(&self.problem)
            .or(Some(&self.problem).filter(|it| it.contains('=')));
        if let Some(lines) = lines {
            workspace.write(
                "task.toml",
                format!(
                    "format = 1\ntitle = 'Task'\nstatement = 'Do it.'\n{}",
                    placed(lines)
                ),
            );
        }
        workspace.write("mine.rs", placed(&self.source));
        self.files
            .iter()
            .for_each(|(name, text)| _ = workspace.write(name, placed(text)));
        let problem = if lines.is_some() {
            "task.toml"
        } else {
            &self.problem
        };
        let mut args = vec![
            "run",
            problem,
            self.solution.as_deref().unwrap_or("mine.rs"),
            "--format=json",
        ];
        args.extend(
            ["--sandbox", sandbox]
                .into_iter()
                .chain(self.args.iter().map(String::as_str)),
        );
        let searches = self
            .report
            .keys()
            .any(|key| key.starts_with("/counterexample") || key.starts_with("/search"));
        if !args.iter().any(|arg| arg.starts_with("--search")) {
            // A search ends at its first find, so a long one costs nothing and does not depend on the machine.
            args.push(if searches {
                "--search=100s"
            } else {
                "--no-search"
            });
        }
        let mut ran = run(&args);
        if let Some(verdict) = &self.verdict {
            let report = ran.json();
            assert_eq!(report["verdict"], **verdict, "{}", report["message"]);
            for (pointer, expected) in &self.report {
                let same_number = report
                    .pointer(pointer)
                    .and_then(|it| it.as_f64())
                    .zip(expected.as_f64());
                if same_number.is_none_or(|(found, expected)| found != expected) {
                    assert_eq!(report.pointer(pointer), Some(expected), "at {pointer}");
                }
            }
            ran = ran.exits(i32::from(
                verdict != "accepted" || !report["counterexample"].is_null(),
            ));
            ran.stdout = strings(&report);
        } else {
            ran = ran.exits(2);
        }
        ran = self.says.iter().fold(ran, |ran, words| ran.says(words));
        let glue = ["__glue", "__rjudge", "__main", "m41n"].into_iter();
        glue.chain(self.never_says.iter().map(String::as_str))
            .fold(ran, Run::never_says);
    }
}

/// `run` runs the judge with the given arguments in the given workspace.
pub fn check_with(name: &str, sandbox: &str, run: &dyn Fn(&Workspace, &[&str]) -> Run) {
    let text = fs::read_to_string(repository(&format!("judge-tests/cases/{name}.toml"))).unwrap();
    let file: File = toml::from_str(&text).unwrap();
    let fails = |case: &&Case| {
        eprintln!("case: {}", case.name);
        let workspace = Workspace::new();
        let check = || case.check(&file, sandbox, &workspace, &|args| run(&workspace, args));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_err()
    };
    let failed: Vec<&str> = file
        .case
        .iter()
        .filter(fails)
        .map(|case| case.name.as_str())
        .collect();
    assert!(failed.is_empty(), "failed: {failed:#?}");
}

fn check(name: &str, sandbox: &str) {
    check_with(name, sandbox, &Workspace::run);
}

macro_rules! in_any_sandbox {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), "auto");
        }
    )*};
}

in_any_sandbox!(
    submissions,
    limits,
    containment,
    types,
    scoring,
    interactive,
    invalid,
    feedback
);

#[test]
#[ignore = "needs a host with both sandbox routes"]
fn both_routes_contain_and_measure_alike() {
    for route in ["landlock", "namespaces"] {
        ["limits", "containment", "interactive"]
            .iter()
            .for_each(|name| check(name, route));
    }
}

#[test]
#[ignore = "needs a C++ compiler and python3"]
fn helpers_in_other_languages() {
    check("foreign", "auto");
}
