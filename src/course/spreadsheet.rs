//! Reads CSV as spreadsheets save it: with any separator, titles above the header and blank rows.

use std::fs::File;
use std::path::Path;

use encoding_rs::Encoding;
use rjudge_base::{Bytes, Mistake, text};
use unicode_normalization::UnicodeNormalization;

use super::error::InputError;

pub const MAX_FILE: Bytes = Bytes::mib(32);
/// The header may come after this many rows of titles.
const MAX_TITLE_ROWS: usize = 20;
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Words with which a spreadsheet or an export starts a line under its table.
const FOOTER_WORDS: [&str; 24] = [
    "total",
    "totals",
    "subtotal",
    "grand",
    "sum",
    "count",
    "average",
    "mean",
    "generated",
    "exported",
    "printed",
    "downloaded",
    "page",
    "source",
    "note",
    "notes",
    "end",
    "summe",
    "gesamt",
    "anzahl",
    "totale",
    "totaal",
    "合计",
    "总计",
];

/// A row that is not blank.
pub struct Record {
    pub line: u64,
    /// Each cell is trimmed, and has spaces for its line breaks.
    pub cells: Vec<String>,
    /// Whether a quote that is not closed has drawn the following lines into a cell.
    has_open_quote: bool,
}

/// A row that may be the header.
pub struct Header {
    pub separator: u8,
    /// How many records come before the first row of data.
    pub start: usize,
    pub headings: Vec<String>,
}

impl Header {
    /// Reads the rows of `text` that come after the header.
    pub fn records(&self, text: &str) -> impl Iterator<Item = Record> {
        records(text, self.separator).skip(self.start)
    }
}

impl Record {
    /// Returns an empty text for a column that the row does not reach.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    /// Whether the first word of the row is one such as "Total".
    pub fn starts_like_a_footer(&self) -> bool {
        self.filled().next().is_some_and(starts_like_a_footer)
    }

    pub fn check_quotes(&self) -> Result<(), Mistake> {
        if self.has_open_quote {
            return Err("a cell runs on past its line; look for a quote that is not closed".into());
        }
        Ok(())
    }

    pub fn check_width(&self, columns: usize) -> Result<(), Mistake> {
        if self.cells.iter().skip(columns).any(|cell| !cell.is_empty()) {
            let cure = "put quotes around a cell that holds a separator";
            return Err(format!("it has more cells than the header; {cure}").into());
        }
        Ok(())
    }
}

pub fn starts_like_a_footer(cell: &str) -> bool {
    let word = cell.split([' ', ':', '：']).next().unwrap_or("");
    FOOTER_WORDS.contains(&word.to_lowercase().as_str())
}

pub fn is_email(cell: &str) -> bool {
    cell.contains('@') && !cell.contains(' ')
}

/// A number may have a decimal point or a decimal comma.
pub fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

/// Reads the text of a CSV file. Messages call it `what`, as in "the roster".
///
/// `encoding` is for a file that is in neither UTF-8 nor UTF-16.
pub fn read(
    what: &str,
    path: &Path,
    encoding: Option<&'static Encoding>,
) -> Result<String, InputError> {
    let failed = |why: Mistake| InputError(format!("cannot read {what} {}: {why}", path.display()));
    let bytes = File::open(path).and_then(|file| text::read_limited(file, MAX_FILE));
    let bytes = bytes.map_err(|error| failed(error.to_string().into()))?;
    decode(
        &bytes,
        encoding,
        "name its encoding, as `--encoding windows-1252`",
    )
    .map_err(failed)
}

/// Turns a CSV file into text. `cure` tells how to name an encoding.
pub fn decode(
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
    cure: &str,
) -> Result<String, Mistake> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err("it is a workbook; save it as \"CSV UTF-8\"".into());
    }
    let text = match (text::decode(bytes), encoding) {
        (Err(_), Some(encoding)) => text::decode(encoding.decode(bytes).0.as_bytes()),
        (decoded, _) => decoded,
    };
    text.map_err(|why| format!("{why}, or {cure}").into())
}

/// Takes off the marks with which a spreadsheet keeps a cell as text, such as `'007` and `="007"`.
fn plain(cell: &str) -> String {
    let cell = cell.trim();
    let quoted = cell.strip_prefix("=\"").or(cell.strip_prefix('"'));
    let unquoted = quoted.and_then(|cell| cell.strip_suffix('"'));
    let cell = unquoted
        .filter(|inner| !inner.contains('"'))
        .unwrap_or(cell);
    let guarded = cell
        .strip_prefix('\'')
        .filter(|rest| !rest.starts_with(char::is_alphabetic));
    let words: Vec<&str> = guarded.unwrap_or(cell).split_whitespace().collect();
    words.join(" ").nfc().collect()
}

/// The reader is lenient about quotes. If a cell's quotes are sound, then quoting it again gives a
/// part of what was `written`.
fn has_open_quote(row: &csv::StringRecord, written: &str) -> bool {
    let mut rest = written;
    for cell in row.iter().filter(|cell| cell.contains('\n')) {
        let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
        match rest.split_once(&quoted) {
            Some((_, after)) => rest = after,
            None => return true,
        }
    }
    false
}

/// Reads the rows of `text`, whose lines end in `\n`.
pub fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut row = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Rows may differ in length and the text is valid UTF-8, so reading cannot fail.
        if !reader.read_record(&mut row).unwrap_or(false) {
            return None;
        }
        let written = &text[start.byte() as usize..reader.position().byte() as usize];
        let blank_lines = written.bytes().take_while(|byte| *byte == b'\n').count();
        Some(Record {
            line: start.line() + blank_lines as u64,
            cells: row.iter().map(plain).collect(),
            has_open_quote: has_open_quote(&row, written),
        })
    });
    all.filter(|record| record.filled().next().is_some())
}

/// Lists each of the first rows, read with each separator.
pub fn possible_headers(text: &str) -> impl Iterator<Item = Header> {
    SEPARATORS.into_iter().flat_map(move |separator| {
        let first_rows = records(text, separator).take(MAX_TITLE_ROWS).enumerate();
        first_rows.map(move |(at, record)| Header {
            separator,
            start: at + 1,
            headings: record.cells,
        })
    })
}

/// Refuses a long number that a spreadsheet has rounded, such as `2.02E+11`.
pub fn check_not_rounded(id: &str) -> Result<(), Mistake> {
    if id.contains("E+") && is_number(id) {
        let cure = "format the column as text and save again";
        return Err(format!("the spreadsheet has rounded an id to {id}; {cure}").into());
    }
    Ok(())
}
