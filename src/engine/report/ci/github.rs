//! For GitHub Actions: a log with annotations, a step summary, and step outputs.

use html_escape::encode_text;
use rjudge_base::{Location, shorten};

use super::sheet::{Item, Sheet, out_of, plain};
use crate::report::terminal::inert_line;
use crate::report::{Advice, human, violations};
use crate::rules::Violation;

/// GitHub cuts a message at 4096 characters, and shows ten annotations of each level.
const MAX_MESSAGE_CHARS: usize = 4000;
const MAX_ANNOTATIONS: usize = 10;
/// GitHub drops a summary of more than 1 MiB whole.
const MAX_SUMMARY_BYTES: usize = 900_000;
const MAX_SUMMARY_PART_CHARS: usize = 20_000;
const MAX_CELL_CHARS: usize = 200;

fn message(text: &str) -> String {
    shorten(plain(text).trim_end(), MAX_MESSAGE_CHARS)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

fn annotation(item: &Item) -> String {
    let title = property(&format!("{}: {}", item.problem, item.outcome()));
    let location = item
        .report
        .as_ref()
        .and_then(|report| report.first_location());
    let first_violation = item.report.iter().flat_map(|it| &it.violations).next();
    let broken_at = first_violation.map(|it| Location {
        file: it.file.clone(),
        line: it.line,
        column: it.column,
    });
    let at = match (
        item.file.as_deref().filter(|_| item.score.is_some()),
        broken_at.as_ref().or(location),
    ) {
        (Some(_), Some(at)) => format!(
            "file={},line={},col={},",
            property(&at.file),
            at.line,
            at.column
        ),
        (Some(file), None) => format!("file={},line=1,", property(file)),
        (None, _) => String::new(),
    };
    format!("::error {at}title={title}::{}\n", message(&item.as_text()))
}

fn broken_rule(violation: &Violation) -> String {
    format!(
        "::error file={},line={},col={},title=rule violation::{}\n",
        property(&violation.file),
        violation.line,
        violation.column,
        message(&violations::sentence(violation))
    )
}

fn warning(advice: &Advice) -> String {
    let Advice {
        file,
        line,
        lint,
        message: text,
    } = advice;
    format!(
        "::warning file={},line={line},title={}::{}\n",
        property(file),
        property(lint),
        message(text)
    )
}

/// What to print. The only commands in it are its own annotations.
pub fn log(sheet: &Sheet) -> String {
    let errors = sheet
        .problems
        .iter()
        .filter(|item| !item.is_accepted())
        .map(annotation);
    let reports = sheet
        .problems
        .iter()
        .filter_map(|item| item.report.as_ref());
    // The problem's own annotation stands at its first violation.
    let later_violations = reports.clone().flat_map(|it| it.violations.iter().skip(1));
    let errors = errors
        .chain(later_violations.map(broken_rule))
        .take(MAX_ANNOTATIONS);
    let warnings = reports
        .flat_map(|report| &report.advice)
        .take(MAX_ANNOTATIONS)
        .map(warning);
    format!(
        "{}{}::notice title=Score::{}\n",
        plain(&sheet.human()),
        errors.chain(warnings).collect::<String>(),
        message(&sheet.headline())
    )
}

/// Inside an HTML block that has no blank line, Markdown means nothing.
fn cell(text: &str) -> String {
    encode_text(&shorten(&inert_line(text), MAX_CELL_CHARS)).into_owned()
}

/// Markdown for the file that `GITHUB_STEP_SUMMARY` names.
pub fn summary(sheet: &Sheet) -> String {
    let row = |item: &Item| {
        let outcome = format!(
            "{} {}",
            if item.is_accepted() { "✅" } else { "❌" },
            item.outcome()
        );
        let cells = [
            &item.problem,
            &out_of(item.score, item.max_score),
            &outcome,
            &item.file_and_remark(),
        ];
        format!(
            "<tr>{}</tr>\n",
            cells
                .map(|text| format!("<td>{}</td>", cell(text)))
                .concat()
        )
    };
    let mut text = format!(
        "<h2>{}</h2>\n<table>\n<tr><th>Problem</th><th>Points</th><th>Result</th><th>File</th></tr>\n{}</table>\n",
        cell(&sheet.headline()),
        sheet.problems.iter().map(row).collect::<String>()
    );
    let troubled = sheet.problems.iter().filter(|item| item.needs_reading());
    let sections = troubled
        .map(|item| (item.problem.as_str(), item.as_text()))
        .chain([("Notes", sheet.notes_as_text())]);
    for (heading, body) in sections.filter(|(_, body)| !body.is_empty()) {
        let body = shorten(&body, MAX_SUMMARY_PART_CHARS);
        let body = encode_text(&body);
        let section = format!("\n<h3>{}</h3>\n\n<pre>{body}</pre>\n", cell(heading));
        if text.len() + section.len() > MAX_SUMMARY_BYTES {
            return text + "\nThe rest is in the log.\n";
        }
        text += &section;
    }
    text
}

/// Lines for the file that `GITHUB_OUTPUT` names. The score is empty when the judge failed.
pub fn outputs(sheet: &Sheet) -> String {
    let score = sheet.score.map(human::points).unwrap_or_default();
    format!(
        "score={score}\nmax-score={}\n",
        human::points(sheet.max_score)
    )
}
