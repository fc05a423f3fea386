//! Runs the checks that a problem asks for, and keeps their results in the cache.

use rjudge_base::HostError;
use rjudge_problem::submission::{FileId, Source};
use rjudge_problem::{Fault, Problem, Strictness};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::student_code::Blame;
use super::subject::Subject;
use super::tool::Tool;
use super::violation::{Finding, Rule, Violation};
use super::{clippy, keywords, recursion, rustfmt, variants};
use crate::build::toolchain::stamp;
use crate::build::{Advice, Builder, CompileError};
use crate::cache::Key;

const MAX_FINDINGS: usize = 50;

/// What the tools that only advise had to say.
#[derive(Default)]
pub struct Advised {
    pub advice: Vec<Advice>,
    /// The tools that are not installed.
    pub missing: Vec<Tool>,
}

/// Fails if this host cannot check the problem's rules, or if a forbidden path names nothing.
pub async fn validate(builder: &Builder, problem: &Problem) -> Result<(), Fault> {
    let rules = &problem.rules;
    let items = &rules.forbidden_items;
    if rules.rustfmt == Strictness::Require {
        Tool::Rustfmt.require(builder.toolchain())?;
    }
    if rules.clippy == Strictness::Require || !items.is_empty() {
        Tool::Clippy.require(builder.toolchain())?;
    }
    if rules.forbids_recursion {
        let entry = CachedCheck::new(builder, "finds-recursion", "");
        if entry.get::<()>().is_none() {
            recursion::prove(builder, problem).await?;
            entry.put(());
        }
    }
    if items.is_empty() {
        return Ok(());
    }
    let description = format!("{items:?} {:?}", problem.build);
    let entry = CachedCheck::new(builder, "forbidden-paths", &description);
    let unknown = match entry.get() {
        Some(unknown) => unknown,
        None => entry.put(clippy::first_unknown_item(builder, problem).await?),
    };
    match unknown.and_then(|position: usize| items.get(position)) {
        Some(item) => Err(problem.error_at(&item.place, &item.names_nothing()).into()),
        None => Ok(()),
    }
}

/// The places where `subject` breaks a rule. They mean nothing if it does not compile.
pub async fn check(builder: &Builder, subject: &Subject<'_>) -> Result<Vec<Violation>, Fault> {
    validate(builder, subject.problem).await?;
    let entry = CachedCheck::new(builder, "violations", &subject.description());
    if let Some(findings) = entry.get() {
        return Ok(placed(findings, &subject.source));
    }
    let rules = &subject.problem.rules;
    let blame = Blame::of(subject);
    let mut findings = Vec::new();
    let mut refusal = None;
    if rules.forbids_unsafe || rules.forbids_loops {
        findings.extend(keywords::find(&subject.source, &blame, rules));
    }
    if rules.clippy == Strictness::Require || !rules.forbidden_items.is_empty() {
        let rule = if rules.forbidden_items.is_empty() {
            Rule::Clippy
        } else {
            Rule::Item
        };
        match clippy::enforce(builder, subject, &blame).await? {
            Ok(found) => findings.extend(found),
            Err(error) => refusal = Some(unchecked(rule, &error)),
        }
    }
    if !rules.forbidden_items.is_empty() {
        findings.extend(variants::find(
            &subject.source,
            &blame,
            &rules.forbidden_items,
        ));
    }
    if rules.forbids_recursion {
        match recursion::find(builder, subject, &blame).await? {
            Ok(found) => findings.extend(found),
            Err(error) => refusal = Some(unchecked(Rule::Recursion, &error)),
        }
    }
    if rules.rustfmt == Strictness::Require {
        findings.extend(rustfmt::find(builder, subject, &blame, true).await?);
    }
    let mut findings = first_in_order(findings);
    match refusal {
        // A refusal is not kept, as the host may be behind it.
        Some(refusal) => findings.insert(0, refusal),
        None => findings = entry.put(findings),
    }
    Ok(placed(findings, &subject.source))
}

fn unchecked(rule: Rule, error: &CompileError) -> Finding {
    let why = error.complaints.first().map_or("", |it| &it.message);
    Finding::unchecked(FileId::Main, rule, why)
}

/// The advice of the tools that the problem sets to "advise".
pub async fn advise(builder: &Builder, subject: &Subject<'_>) -> Result<Advised, HostError> {
    let rules = &subject.problem.rules;
    let wanted = [(Tool::Clippy, rules.clippy), (Tool::Rustfmt, rules.rustfmt)];
    let (present, missing): (Vec<Tool>, Vec<Tool>) = wanted
        .into_iter()
        .filter(|(_, strictness)| *strictness == Strictness::Advise)
        .map(|(tool, _)| tool)
        .partition(|tool| tool.find(builder.toolchain()).is_some());
    let entry = CachedCheck::new(builder, "advice", &subject.description());
    let findings = match entry.get() {
        Some(findings) => findings,
        None => {
            let blame = Blame::of(subject);
            let mut findings = Vec::new();
            if present.contains(&Tool::Clippy) {
                let Ok(found) = clippy::advise(builder, subject, &blame).await? else {
                    return Ok(Advised::default());
                };
                findings = found;
            }
            if present.contains(&Tool::Rustfmt) {
                findings.extend(rustfmt::find(builder, subject, &blame, false).await?);
            }
            entry.put(first_in_order(findings))
        }
    };
    let found = placed(findings, &subject.source);
    Ok(Advised {
        advice: found.iter().filter_map(Violation::as_advice).collect(),
        missing,
    })
}

impl Violation {
    /// The same as a lint, if Clippy or rustfmt found it.
    pub(crate) fn as_advice(&self) -> Option<Advice> {
        let lint = match self.rule {
            Rule::Clippy => self.name.clone()?,
            Rule::Rustfmt => Tool::Rustfmt.to_string(),
            Rule::Unsafe | Rule::Loops | Rule::Recursion | Rule::Item => return None,
        };
        Some(Advice {
            file: self.file.clone(),
            line: self.line,
            lint,
            message: self.message.clone(),
        })
    }
}

fn first_in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup();
    findings.truncate(MAX_FINDINGS);
    findings
}

fn placed(findings: Vec<Finding>, source: &Source) -> Vec<Violation> {
    let mut found: Vec<Violation> = findings
        .into_iter()
        .map(|it| it.placed_in(source))
        .collect();
    found.dedup_by(|a, b| (&a.file, a.line, &a.message) == (&b.file, b.line, &b.message));
    found
}

/// A place in the cache for a result that also depends on which tools are installed.
struct CachedCheck<'a> {
    builder: &'a Builder,
    key: Key,
}

impl<'a> CachedCheck<'a> {
    fn new(builder: &'a Builder, kind: &'static str, description: &str) -> Self {
        let tools = [Tool::Clippy, Tool::Rustfmt].map(|it| it.find(builder.toolchain()));
        let stamps: String = tools.iter().flatten().map(|path| stamp(path)).collect();
        let key = builder.key(kind, &[description.as_bytes(), stamps.as_bytes()]);
        Self { builder, key }
    }

    fn get<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.builder.cache().get(&self.key)?).ok()
    }

    fn put<T: Serialize>(&self, value: T) -> T {
        if let Ok(bytes) = postcard::to_stdvec(&value) {
            self.builder.cache().put(&self.key, &bytes);
        }
        value
    }
}
