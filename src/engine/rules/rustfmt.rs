//! Formats a submission with rustfmt, or finds the lines that it would change.

use std::io::{Read, Seek};
use std::path::Path;
use std::time::{Duration, Instant};

use rjudge_base::HostError;
use rjudge_problem::Edition;
use rjudge_problem::submission::FileId;
use rjudge_sandbox::{Cell, Command, Ending, MemoryFile, Program, Stop, Stream};
use similar::{DiffTag, TextDiff};

use super::starter_attributes;
use super::student_code::Blame;
use super::subject::Subject;
use super::tool::Tool;
use super::violation::{Finding, Rule};
use crate::build::{Builder, tool_limits, write_file};

const SETTINGS_FILE: &str = "rustfmt.toml";
/// After this time the comparison is coarser, but it still finds that the texts differ.
const DIFF_TIME: Duration = Duration::from_secs(1);
const MESSAGE: &str = "rustfmt would change this; run `cargo fmt`";

/// With `is_required`, only the starter's own `#[rustfmt::skip]` has an effect.
pub async fn find(
    builder: &Builder,
    subject: &Subject<'_>,
    blame: &Blame,
    is_required: bool,
) -> Result<Vec<Finding>, HostError> {
    let program = Tool::Rustfmt.require(builder.toolchain())?;
    let mut cell = builder.tool_cell()?;
    write_file(cell.folder(), SETTINGS_FILE, "")?;
    // The editions sort imports differently, and either will do unless the problem names one.
    let editions = match subject.settings().edition {
        Some(edition) => vec![edition],
        None => vec![Edition::Rust2024, Edition::Rust2021],
    };
    let source = &subject.source;
    let kept = starter_attributes::kept(subject.problem.starter.as_ref(), source);
    let mut findings = Vec::new();
    for file in source.rust_files().filter(|it| !subject.fixed.contains(it)) {
        let mut text = source.text_of(file).to_owned();
        if is_required {
            // The new word has the same length and sorts to nearly the same place.
            text = text.replace("rustfmt", "rustfmu");
            for range in kept.iter().filter(|it| it.file == file).map(|it| &it.range) {
                text.replace_range(range.clone(), &source.text_of(file)[range.clone()]);
            }
        }
        let mut fewest: Option<Vec<usize>> = None;
        for &edition in &editions {
            let formatted =
                format(&mut cell, &program, &text, edition, subject.compile_time()).await?;
            let (Formatted::Cleanly(formatted) | Formatted::WithErrors(formatted)) = formatted
            else {
                continue;
            };
            let mut offsets = changes(&text, &formatted);
            offsets.retain(|offset| blame.covers(file, *offset));
            if fewest.as_ref().is_none_or(|it| offsets.len() < it.len()) {
                fewest = Some(offsets);
            }
            if fewest.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
        }
        // Another file may hold just an expression for `include!`, which rustfmt does not read.
        if fewest.is_none() && is_required && file == FileId::Main {
            findings.push(Finding::unchecked(
                file,
                Rule::Rustfmt,
                "rustfmt fails on it",
            ));
        }
        let offsets = fewest.into_iter().flatten();
        findings.extend(offsets.map(|offset| Finding::new(file, offset, Rule::Rustfmt, MESSAGE)));
    }
    Ok(findings)
}

/// Formats the student's own files of `subject` in place. Returns those that rustfmt fails on,
/// which stay as they are, or `None` if it is not installed.
pub async fn reformat(
    builder: &Builder,
    subject: &mut Subject<'_>,
) -> Result<Option<Vec<FileId>>, HostError> {
    let Some(program) = Tool::Rustfmt.find(builder.toolchain()) else {
        return Ok(None);
    };
    let mut cell = builder.tool_cell()?;
    write_file(cell.folder(), SETTINGS_FILE, "")?;
    let edition = subject.settings().edition.unwrap_or(Edition::Rust2024);
    let time = subject.compile_time();
    let started = Instant::now();
    let files = subject.source.rust_files();
    let files: Vec<FileId> = files.filter(|it| !subject.fixed.contains(it)).collect();
    let mut failed = Vec::new();
    for file in files {
        let text = subject.source.text_mut(file);
        // The files share one time limit. Output that came with an error may be cut short.
        if started.elapsed() < time
            && let Formatted::Cleanly(new) =
                format(&mut cell, &program, text, edition, time).await?
        {
            *text = new;
        } else {
            failed.push(file);
        }
    }
    Ok(Some(failed))
}

enum Formatted {
    Cleanly(String),
    WithErrors(String),
    NotAtAll,
}

async fn format(
    cell: &mut Cell,
    program: &Path,
    text: &str,
    edition: Edition,
    time: Duration,
) -> Result<Formatted, HostError> {
    let mut input = MemoryFile::sealed(text.as_bytes())?;
    input.rewind()?;
    let mut output = MemoryFile::empty()?;
    let args = [
        format!("--edition={}", edition.year()),
        format!("--config-path={SETTINGS_FILE}"),
    ];
    let command = Command {
        args: args.map(Into::into).to_vec(),
        streams: vec![
            Stream::shared(&input)?,
            Stream::shared(&output)?,
            Stream::Log,
        ],
        ..Command::new(Program::Path(program), tool_limits(time))
    };
    let outcome = cell.run(command).await?;
    let mut formatted = String::new();
    output.rewind()?;
    output.read_to_string(&mut formatted)?;
    match outcome.ending {
        Ending::Stopped(Stop::Starved) => Err(HostError(
            "the machine is too busy to run rustfmt; judge again, with fewer --jobs".into(),
        )),
        // The loader exits with this status if a library is missing.
        Ending::Exited(127) => Err(HostError(format!(
            "rustfmt does not start; {}",
            Tool::Rustfmt.cure()
        ))),
        _ if outcome.succeeded() => Ok(Formatted::Cleanly(formatted)),
        _ if formatted.is_empty() => Ok(Formatted::NotAtAll),
        _ => Ok(Formatted::WithErrors(formatted)),
    }
}

/// The offset in `text` of each run of lines that differ. The kind of line break does not count,
/// nor does white space at the end of the file.
fn changes(text: &str, formatted: &str) -> Vec<usize> {
    let old: Vec<&str> = text.trim_end().lines().collect();
    let new: Vec<&str> = formatted.trim_end().lines().collect();
    let offset_of = |line: &str| line.trim_start().as_ptr().addr() - text.as_ptr().addr();
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_slices(&old, &new);
    let changed = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
    changed
        .map(|it| old.get(it.old_range().start).or(old.last()))
        .map(|line| line.map_or(0, |line| offset_of(line)))
        .collect()
}
