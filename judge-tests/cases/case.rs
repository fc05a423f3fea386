//! The format of the TOML files in this folder, and how one case in them is checked.
#![allow(dead_code, reason = "each test target uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::support::{Run, Workspace};

/// Names from the judge's generated code, which no report may show.
const GLUE_NAMES: [&str; 8] = [
    "__tests",
    "__driver",
    "sup3r",
    "Assert_eq!",
    "__glue",
    "__rjudge",
    "__main",
    "m41n",
];

/// Runs the judge with the given arguments in the given workspace.
pub type Runner<'a> = &'a dyn Fn(&Workspace, &[&str]) -> Run;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    /// The outside programs that the cases need. With any, the cases are ignored by default.
    #[serde(default)]
    pub needs: Vec<String>,
    /// Whether each case is also run on each sandbox route, as a test that is ignored by default.
    #[serde(default)]
    pub both_routes: bool,
    /// Problems that several cases share. A format, a title and a statement are added to each.
    #[serde(default)]
    problems: BTreeMap<String, String>,
    /// Files that every case gets.
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(rename = "case")]
    pub cases: Vec<Case>,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = fs::read_to_string(path).map_err(|error| format!("{path:?}: {error}"))?;
        toml::from_str(&text).map_err(|error| format!("{path:?}: {error}"))
    }
}

/// A problem, a solution, and what `rjudge run` must say about them.
///
/// `{work}` in a problem or a source stands for the folder that the judge runs in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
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
    /// Without a verdict, the problem must be refused as invalid.
    verdict: Option<String>,
    /// Values in the JSON report, by their JSON pointers.
    #[serde(default)]
    report: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never_says: Vec<String>,
    /// Whether the whole terminal report is also compared with a file in `snapshots/`.
    #[serde(default)]
    pub snapshot: bool,
}

impl Case {
    /// Writes the case's files, and returns the arguments that judge it.
    fn set_up<'a>(
        &'a self,
        file: &CaseFile,
        sandbox: &'a str,
        workspace: &Workspace,
    ) -> Vec<&'a str> {
        let folder = workspace.path("");
        let folder = folder.to_str().unwrap().trim_end_matches('/');
        let write = |name: &str, text: &str| {
            workspace.write(name, text.replace("{work}", folder));
        };
        let own_lines = self.problem.contains('=').then_some(&self.problem);
        let problem = match file.problems.get(&self.problem).or(own_lines) {
            Some(lines) => {
                let header = "format = 1\ntitle = 'Task'\nstatement = 'Do it.'\n";
                write("task.toml", &format!("{header}{lines}"));
                "task.toml"
            }
            None => &self.problem,
        };
        write("mine.rs", &self.source);
        for (name, text) in file.files.iter().chain(&self.files) {
            write(name, text);
        }

        let solution = self.solution.as_deref().unwrap_or("mine.rs");
        let mut args = vec!["run", problem, solution, "--sandbox", sandbox];
        args.extend(self.args.iter().map(String::as_str));
        if !args.iter().any(|arg| arg.starts_with("--search")) {
            // A search ends at its first find, so a long limit costs nothing, and it makes the
            // result independent of the machine's speed.
            args.push(if self.expects_a_search() {
                "--search=100s"
            } else {
                "--no-search"
            });
        }
        args
    }

    fn expects_a_search(&self) -> bool {
        self.report
            .keys()
            .any(|key| key.starts_with("/counterexample") || key.starts_with("/search"))
    }

    /// Panics unless the JSON report and the exit status are as the case expects.
    pub fn check(&self, file: &CaseFile, sandbox: &str, runner: Runner) {
        let workspace = Workspace::new();
        let mut args = self.set_up(file, sandbox, &workspace);
        args.push("--format=json");
        let mut run = runner(&workspace, &args);
        if let Some(verdict) = &self.verdict {
            let report = run.json();
            assert_eq!(report["verdict"], **verdict, "{}", report["message"]);
            for (pointer, expected) in &self.report {
                let found = report.pointer(pointer);
                // JSON values tell 5 from 5.0, but a case need not.
                match found.and_then(|it| it.as_f64()).zip(expected.as_f64()) {
                    Some((found, expected)) => assert_eq!(found, expected, "at {pointer}"),
                    None => assert_eq!(found, Some(expected), "at {pointer}"),
                }
            }
            let has_failed = verdict != "accepted" || !report["counterexample"].is_null();
            run = run.exits(i32::from(has_failed));
            run.stdout = leaves(&report);
        } else {
            run = run.exits(2);
        }
        for words in &self.says {
            run = run.says(words);
        }
        self.check_secrets(run);
    }

    /// What a person sees in the terminal, with `{work}` in place of the temporary folder.
    pub fn terminal_report(&self, file: &CaseFile) -> String {
        let workspace = Workspace::new();
        let args = self.set_up(file, "auto", &workspace);
        let run = self.check_secrets(workspace.run(&args));
        run.text()
            .replace(workspace.path("").to_str().unwrap(), "{work}/")
    }

    fn check_secrets(&self, run: Run) -> Run {
        GLUE_NAMES
            .into_iter()
            .chain(self.never_says.iter().map(String::as_str))
            .fold(run, Run::never_says)
    }
}

/// Every string, number and flag in `value`, each on its own line and without JSON's escapes.
fn leaves(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => format!("{text}\n"),
        serde_json::Value::Array(items) => items.iter().map(leaves).collect(),
        serde_json::Value::Object(fields) => fields.values().map(leaves).collect(),
        other => format!("{other}\n"),
    }
}
