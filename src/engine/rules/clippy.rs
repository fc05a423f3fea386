//! Runs Clippy, for its own lints and to find the uses of forbidden items.

use std::collections::BTreeSet;
use std::fmt::Write;

use rjudge_base::HostError;
use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, ForbiddenItem, Problem, Strictness};

use super::starter_attributes;
use super::student_code::Blame;
use super::subject::Subject;
use super::violation::{Finding, Rule};
use crate::build::{self, Builder, Built, CLIPPY_SETTINGS, Form, Inspected, Lint, Probe};

const NAME: &str = "clippy";
/// A path does not say which kind of item it names, so each is listed as all three.
const KINDS_OF_ITEM: [&str; 3] = ["methods", "types", "macros"];
/// Together these are `clippy::all`. A starter may allow one of them.
const DEFAULT_GROUPS: [&str; 5] = ["complexity", "correctness", "perf", "style", "suspicious"];
const FORBIDDEN_MACRO: &str = "clippy::disallowed_macros";

/// The settings that forbid `items`. Each list has a line for each item, after its first line.
fn settings(items: &[ForbiddenItem]) -> String {
    let mut text = String::new();
    for kind in KINDS_OF_ITEM {
        let _ = writeln!(text, "disallowed-{kind} = [");
        text.extend(items.iter().map(|item| format!("\"{}\",\n", item.path)));
        text += "]\n";
    }
    text
}

fn item_lints() -> impl Iterator<Item = String> {
    let kinds = KINDS_OF_ITEM.into_iter();
    kinds.map(|kind| format!("clippy::disallowed_{kind}"))
}

/// The uses of forbidden items, and the lints if the problem requires that there are none.
pub async fn enforce(
    builder: &Builder,
    subject: &Subject<'_>,
    blame: &Blame,
) -> Built<Vec<Finding>> {
    let rules = &subject.problem.rules;
    let (source, alias) = without_clippy_by_name(&subject.source);
    let starter = subject.problem.starter.as_ref();
    let kept = starter_attributes::kept(starter, &subject.source);
    let mut required = Vec::new();
    if rules.clippy == Strictness::Require {
        required.extend(DEFAULT_GROUPS.map(|group| format!("clippy::{group}")));
        required.extend(starter_attributes::turned_on(starter));
        let on_crate = || kept.iter().filter(|it| it.is_on_crate());
        required.retain(|lint| !on_crate().any(|it| it.allowed().contains(&lint.as_str())));
    }
    // No attribute silences a forced warning, and the cap silences every other.
    let forced = item_lints().chain(required);
    let mut flags: Vec<String> = forced.map(|lint| format!("--force-warn={lint}")).collect();
    flags.extend([
        "--cap-lints=allow".to_owned(),
        "-Zcrate-attr=feature(register_tool)".to_owned(),
        format!("-Zcrate-attr=register_tool({alias})"),
    ]);
    let probe = Probe::Lints {
        settings: settings(&rules.forbidden_items),
        flags,
    };
    let finding = |lint: Lint| {
        if !item_lints().any(|name| name == lint.name) {
            let message = lint.message.replace(&alias, NAME);
            let found = Finding::new(lint.file, lint.offset, Rule::Clippy, &message);
            let is_allowed = kept.iter().any(|it| {
                let names_it = |name: &&str| [lint.name, "clippy::all"].contains(name);
                it.covers(lint.file, lint.offset) && it.allowed().iter().any(names_it)
            });
            return (!is_allowed).then(|| found.named(lint.name));
        }
        let is_it = |item: &&ForbiddenItem| lint.message.contains(&format!("`{}`", item.path));
        let item = rules.forbidden_items.iter().find(is_it);
        let message = match item {
            Some(item) => format!("`{}` is forbidden", item.path),
            None => lint.message.to_owned(),
        };
        let mut found = Finding::new(lint.file, lint.offset, Rule::Item, &message);
        found.name = item.map(|it| it.path.clone());
        (!lint.is_generated || lint.name == FORBIDDEN_MACRO).then_some(found)
    };
    let mut findings =
        match lint(builder, subject.inspected(&source), blame, &probe, &finding).await? {
            Ok(findings) => findings,
            refused => return Ok(refused),
        };
    // A macro's code has a meaning only where it is expanded, which may be in a test alone.
    for tests in subject.macro_users() {
        let joined = with_tests(&source, subject, tests);
        let found = lint(builder, subject.inspected(&joined), blame, &probe, &finding).await?;
        let is_students =
            |it: &Finding| it.rule == Rule::Item && (it.file > 0 || it.offset < source.text.len());
        findings.extend(found.into_iter().flatten().filter(is_students));
    }
    Ok(Ok(findings))
}

/// `source` with the main file of `tests` as a module of plain functions at its end.
fn with_tests(source: &Source, subject: &Subject, tests: &Source) -> Source {
    let name = subject.problem.kind.as_crate().map_or("", |it| &it.name);
    let code = (tests.text.replace("#[test]", ""))
        .replace(&format!("extern crate {name};"), &format!("use {name}::*;"));
    Source {
        text: format!(
            "{}\nextern crate self as {name};\nmod __tests {{ use crate::*;\n{code}\n}}",
            source.text
        ),
        ..source.clone()
    }
}

/// The usual lints. They are only advice, so the student's own attributes count.
pub async fn advise(
    builder: &Builder,
    subject: &Subject<'_>,
    blame: &Blame,
) -> Built<Vec<Finding>> {
    let probe = Probe::Lints {
        settings: String::new(),
        flags: vec!["--cap-lints=warn".to_owned()],
    };
    let finding = |lint: Lint| {
        Some(Finding::new(lint.file, lint.offset, Rule::Clippy, lint.message).named(lint.name))
    };
    let inspected = subject.inspected(&subject.source);
    lint(builder, inspected, blame, &probe, finding).await
}

async fn lint(
    builder: &Builder,
    inspected: Inspected<'_>,
    blame: &Blame,
    probe: &Probe,
    finding: impl Fn(Lint) -> Option<Finding>,
) -> Built<Vec<Finding>> {
    let inspections = Box::pin(build::inspect(builder, inspected, probe)).await?;
    Ok(inspections.map(|inspections| {
        let lints = inspections.iter().flat_map(|it| it.lints(inspected.source));
        lints
            .filter(|lint| {
                lint.name.starts_with("clippy::") && blame.covers(lint.file, lint.offset)
            })
            .filter_map(finding)
            .collect()
    }))
}

/// `source` with another word of the same length in place of each "clippy", and that word.
///
/// Clippy always sets `cfg(clippy)` and obeys `#[clippy::…]`. Code that cannot name it shows it
/// exactly what the compiler sees.
fn without_clippy_by_name(source: &Source) -> (Source, String) {
    let mut taken = BTreeSet::new();
    for file in source.files() {
        let text = source.text_of(file);
        let starts = text.match_indices("cl").map(|(start, _)| start);
        taken.extend(starts.filter_map(|start| text.get(start..start + NAME.len())));
    }
    let alias = (0..=u16::MAX)
        .map(|number| format!("cl{number:04x}"))
        .find(|word| !taken.contains(word.as_str()))
        .unwrap_or_else(|| "cl1ppy".to_owned());
    let mut renamed = source.clone();
    renamed.text = renamed.text.replace(NAME, &alias);
    for (path, text) in &mut renamed.modules {
        *path = path.replace(NAME, &alias);
        *text = text.replace(NAME, &alias);
    }
    (renamed, alias)
}

/// The position of the first forbidden path that names nothing.
pub async fn first_unknown_item(
    builder: &Builder,
    problem: &Problem,
) -> Result<Option<usize>, Fault> {
    let items = &problem.rules.forbidden_items;
    // Clippy looks for a path only in the crates that are in use.
    let crates: BTreeSet<&str> = items.iter().filter_map(|it| it.outside_crate()).collect();
    let text: String = crates
        .iter()
        .map(|it| format!("extern crate {it};\n"))
        .collect();
    let inspected = Inspected {
        source: &Source::new("paths.rs", text),
        form: &Form::Crate {
            name: "paths".to_owned(),
            is_built_with_tests: false,
            programs: Vec::new(),
        },
        settings: &problem.build,
        time: build::GENEROUS_TIME,
    };
    let probe = Probe::Lints {
        settings: settings(items),
        flags: Vec::new(),
    };
    let inspections = Box::pin(build::inspect(builder, inspected, &probe))
        .await?
        .map_err(|error| {
            HostError(format!(
                "clippy cannot look up the forbidden paths\n{error}"
            ))
        })?;
    let warnings = inspections.iter().flat_map(|it| &it.warnings);
    let refused_lines: BTreeSet<usize> = warnings
        .flat_map(|warning| &warning.spans)
        .filter(|span| span.file_name.ends_with(CLIPPY_SETTINGS))
        .map(|span| span.line_start)
        .collect();
    let line_of = |list: usize, item: usize| list * (items.len() + 2) + item + 2;
    Ok((0..items.len()).find(|&item| {
        (0..KINDS_OF_ITEM.len()).all(|list| refused_lines.contains(&line_of(list, item)))
    }))
}
