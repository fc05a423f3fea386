//! Finds the calls that lead back to the function that makes them.
//!
//! The compiler's MIR says what each call means, after macros, imports and method lookup. It has
//! generic functions too, which machine code lacks until something uses them.

mod bodies;
mod cycles;
mod graph;
mod names;

use std::collections::{BTreeMap, BTreeSet};

use rjudge_base::HostError;
use rjudge_problem::Problem;
use rjudge_problem::submission::tokens::is_word;
use rjudge_problem::submission::{FileId, Source};

use self::bodies::Position;
use super::student_code::Blame;
use super::subject::Subject;
use super::violation::{Finding, Rule};
use super::words::each_word;
use crate::build::{self, Builder, Built, CompileError, Form, Probe, RENAMED_MAIN};

const SAMPLE: &str = "pub struct A; impl A { pub fn a(&self) { b() } } fn b() { A.a() }";

pub async fn find(builder: &Builder, subject: &Subject<'_>, blame: &Blame) -> Built<Vec<Finding>> {
    let source = &subject.source;
    let inspected = subject.inspected(source);
    let inspections = match Box::pin(build::inspect(builder, inspected, &Probe::Bodies)).await? {
        Ok(inspections) => inspections,
        Err(error) => return Ok(Err(error)),
    };
    let types = declared_types(source, blame);
    let mut places = Places::new(source);
    let mut findings = Vec::new();
    for inspection in inspections {
        let text = String::from_utf8_lossy(&inspection.output);
        let bodies = bodies::parse(&text);
        let Some(calls) = graph::recursive_calls(&bodies, &types) else {
            let why = "it uses generic functions in too many ways";
            return Ok(Err(CompileError::plain(why)));
        };
        for (body, mention) in calls {
            if !body.is_function || body.header.is_some_and(|it| places.is_derive(it)) {
                continue;
            }
            // A call that a macro of `std` makes has its place in that macro.
            let mut positions = mention.position.into_iter().chain(body.position);
            let place = positions.find_map(|position| places.find(position));
            if let Some((file, offset)) = place.filter(|(file, at)| blame.covers(*file, *at)) {
                let name = body.name.last().replace(RENAMED_MAIN, "main");
                let message = format!("recursion is forbidden, and this leads back to `{name}`");
                findings.push(Finding::new(file, offset, Rule::Recursion, &message));
            }
        }
    }
    Ok(Ok(findings))
}

/// The text of MIR may change in any release of Rust, and that must not let recursion pass.
pub async fn prove(builder: &Builder, problem: &Problem) -> Result<(), HostError> {
    let subject = Subject {
        source: Source::new("sample.rs", SAMPLE),
        fixed: Vec::new(),
        form: Form::Crate {
            name: "sample".to_owned(),
            is_built_with_tests: false,
            programs: Vec::new(),
        },
        runs_main: false,
        problem,
    };
    let found = find(builder, &subject, &Blame::of(&subject)).await?;
    if found.is_ok_and(|findings| findings.len() == 2) {
        return Ok(());
    }
    Err(HostError(format!(
        "recursion cannot be found with {}; update rjudge, or use an older Rust",
        builder.toolchain().version
    )))
}

/// How many recursive calls `mir` holds, or `None` if there are too many calls to follow.
pub fn count_in_mir(mir: &str, types: &BTreeSet<String>) -> Option<usize> {
    graph::recursive_calls(&bodies::parse(mir), types).map(|calls| calls.len())
}

/// MIR writes a type at the crate's root just as it writes a type parameter.
fn declared_types(source: &Source, blame: &Blame) -> BTreeSet<String> {
    let mut types = BTreeSet::new();
    for &file in &blame.code_files {
        each_word(source.text_of(file), |word| {
            let follows = |keyword: &str| word.before.last().is_some_and(|it| is_word(it, keyword));
            if ["struct", "enum", "union", "trait"]
                .into_iter()
                .any(follows)
            {
                types.insert(word.text.to_owned());
            }
        });
    }
    types
}

/// Turns the compiler's lines and columns into offsets.
struct Places<'a> {
    source: &'a Source,
    line_starts: BTreeMap<FileId, Vec<usize>>,
}

impl<'a> Places<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            source,
            line_starts: BTreeMap::new(),
        }
    }

    fn find(&mut self, position: Position) -> Option<(FileId, usize)> {
        let file = build::probed_file(self.source, position.path)?;
        let text = self.source.text_of(file);
        let starts = self.line_starts.entry(file).or_insert_with(|| {
            let later = text.match_indices('\n').map(|(end, _)| end + 1);
            std::iter::once(0).chain(later).collect()
        });
        let start = *starts.get(position.line.checked_sub(1)?)?;
        let column = position.column.checked_sub(1)?;
        let (offset, _) = text[start..].char_indices().nth(column)?;
        Some((file, start + offset))
    }

    /// Whether the `impl` at `header` is a name in the list of a `#[derive]`.
    fn is_derive(&mut self, header: Position) -> bool {
        self.find(header).is_some_and(|(file, offset)| {
            let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
            let text = &self.source.text_of(file)[offset..];
            let rest = text.trim_start_matches(is_in_path);
            !text.starts_with("impl") && rest.trim_start().starts_with([',', ')'])
        })
    }
}
