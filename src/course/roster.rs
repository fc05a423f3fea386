//! A class list, as a spreadsheet or an LMS saves it.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

use super::error::InputError;
use crate::base::{Bytes, text};
use crate::grading::{Student, StudentId, folded, tell_apart};
use crate::problem::catalogue;

pub const MAX_STUDENTS: usize = 20_000;
const MAX_FILE: Bytes = Bytes::mib(32);
const MAX_CELL_BYTES: usize = 1000;
/// The header may come after this many rows of titles.
const MAX_TITLE_ROWS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Roster {
    /// The file's name in messages.
    pub name: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub line: u64,
    /// Its id is the first that the row has of id, login, student number, email and name.
    pub student: Student,
    /// When the student handed in, as it is written.
    pub submitted: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    /// Holds ids, unless there is a column for those.
    Student,
    Id,
    Login,
    Email,
    SisId,
    CanvasId,
    /// "Participant 12" in Moodle's worksheet.
    Identifier,
    Name,
    FirstName,
    LastName,
    Section,
    Submitted,
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match catalogue::simplified(heading).as_str() {
            "student" | "students" => Self::Student,
            "id" | "userid" | "uid" => Self::Id,
            "login" | "loginid" | "sisloginid" | "username" | "user" | "netid" | "github"
            | "githubusername" | "用户名" => Self::Login,
            "email" | "emailaddress" | "mail" | "studentemail" | "邮箱" => Self::Email,
            "sid" | "sisid" | "sisuserid" | "studentid" | "studentnumber" | "studentno"
            | "idnumber" | "学号" => Self::SisId,
            "canvasid" | "canvasuserid" => Self::CanvasId,
            "identifier" => Self::Identifier,
            "name" | "fullname" | "studentname" | "姓名" => Self::Name,
            "firstname" | "first" | "givenname" | "forename" => Self::FirstName,
            "lastname" | "last" | "surname" | "familyname" => Self::LastName,
            "section" | "sections" => Self::Section,
            "submitted" | "submittedat" | "submissiontime" | "lastmodifiedsubmission" => {
                Self::Submitted
            }
            _ => return None,
        })
    }

    fn names_a_student(self) -> bool {
        !matches!(self, Self::Section | Self::Submitted)
    }
}

/// A line's number and its cells.
type Record = (u64, Vec<String>);

/// The rows that are not blank.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // A spreadsheet's ways of keeping a cell as text are not part of it.
    let plain = |cell: &str| {
        let cell = cell.trim();
        let cell = cell
            .strip_prefix("=\"")
            .and_then(|cell| cell.strip_suffix('"'))
            .unwrap_or(cell);
        let cell = cell
            .strip_prefix('"')
            .and_then(|cell| cell.strip_suffix('"'))
            .unwrap_or(cell);
        let guarded = cell
            .strip_prefix('\'')
            .filter(|rest| !rest.starts_with(char::is_alphabetic));
        guarded.unwrap_or(cell).nfc().collect::<String>()
    };
    let numbered = reader.into_records().flatten().map(move |record| {
        let (line, start) = record
            .position()
            .map_or((0, 0), |at| (at.line(), at.byte() as usize));
        let blank_lines = text
            .bytes()
            .skip(start)
            .take_while(|byte| *byte == b'\n')
            .count() as u64;
        (
            line + blank_lines,
            record.iter().map(plain).collect::<Vec<_>>(),
        )
    });
    numbered.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

struct Table {
    separator: u8,
    /// How many rows come before the first student.
    start: usize,
    columns: Vec<Option<Column>>,
}

impl Table {
    /// The separator and the row that give the most known headings. A single column needs no heading.
    fn of(text: &str) -> Option<Self> {
        let headers = [b',', b';', b'\t', b'|'].into_iter().flat_map(|separator| {
            records(text, separator)
                .take(MAX_TITLE_ROWS)
                .enumerate()
                .map(move |(at, (_, cells))| Self {
                    separator,
                    start: at + 1,
                    columns: Self::columns(&cells),
                })
        });
        let best = headers
            .filter(|table| {
                table
                    .columns
                    .iter()
                    .flatten()
                    .any(|column| column.names_a_student())
            })
            .min_by_key(|table| std::cmp::Reverse(table.columns.iter().flatten().count()));
        let is_list = || {
            b",;\t"
                .iter()
                .all(|mark| records(text, *mark).all(|(_, cells)| cells.len() == 1))
        };
        best.or_else(|| {
            is_list().then(|| Self {
                separator: b',',
                start: 0,
                columns: vec![Some(Column::Student)],
            })
        })
    }

    fn columns(headings: &[String]) -> Vec<Option<Column>> {
        let columns: Vec<Option<Column>> = headings
            .iter()
            .map(|heading| Column::headed(heading))
            .collect();
        let has = |column| columns.contains(&Some(column));
        let is_canvas = has(Column::Student) && has(Column::Id) && has(Column::Section);
        let has_ids = [Column::Id, Column::SisId, Column::Login]
            .into_iter()
            .any(has);
        let meaning = |column| match column {
            Column::Id if is_canvas => Column::CanvasId,
            Column::Student if has_ids && !has(Column::Name) => Column::Name,
            column => column,
        };
        columns.iter().map(|column| column.map(meaning)).collect()
    }

    /// `None` for a row that is not a student's.
    fn row(&self, (line, cells): &Record) -> Result<Option<Row>, String> {
        let known = || {
            self.columns
                .iter()
                .zip(cells)
                .filter_map(|(column, cell)| Some(((*column)?, cell)))
        };
        let cell = |wanted| {
            known()
                .find(|(column, cell)| *column == wanted && !["", "-"].contains(&cell.as_str()))
                .map(|it| it.1.clone())
        };
        if known().any(|(_, cell)| cell.contains('\n') || cell.len() > MAX_CELL_BYTES) {
            return Err("a cell runs on past its line; look for a quote that is not closed".into());
        }
        if cells
            .iter()
            .skip(self.columns.len())
            .any(|cell| !cell.is_empty())
        {
            return Err("it has more cells than the header; put quotes around a name that holds a separator".into());
        }
        let is_rounded =
            |cell: &str| cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok();
        if let Some((_, cell)) = known().find(|(_, cell)| is_rounded(cell)) {
            return Err(format!(
                "the spreadsheet has rounded an id to {cell}; format the column as text and save again"
            ));
        }
        let parts = [cell(Column::FirstName), cell(Column::LastName)]
            .into_iter()
            .flatten();
        let name = cell(Column::Name).or(parts.reduce(|first, last| format!("{first} {last}")));
        let is_number =
            |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let identifier = cell(Column::Identifier);
        let moodle_id = identifier
            .as_ref()
            .and_then(|text| Some(text.rsplit_once(' ')?.1).filter(is_number));
        let student = Student {
            id: StudentId::default(),
            name,
            login: cell(Column::Login),
            email: cell(Column::Email),
            sis_id: cell(Column::SisId),
            canvas_id: cell(Column::CanvasId),
            moodle_id: moodle_id.map(str::to_owned),
            section: cell(Column::Section),
        };
        let own = cell(Column::Student)
            .or(cell(Column::Id))
            .or(identifier.clone().filter(|_| moodle_id.is_none()));
        let ids = [
            &own,
            &student.login,
            &student.sis_id,
            &student.email,
            &student.name,
            &student.canvas_id,
            &identifier,
        ];
        let is_filler = student.name.as_deref() == Some("Points Possible")
            || Self::columns(cells) == self.columns;
        let id = ids
            .into_iter()
            .flatten()
            .next()
            .filter(|_| !is_filler)
            .cloned()
            .map(StudentId);
        Ok(id.map(|id| Row {
            line: *line,
            student: Student { id, ..student },
            submitted: cell(Column::Submitted),
        }))
    }
}

impl Roster {
    /// `encoding` is for a file that is in neither UTF-8 nor UTF-16.
    pub fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self, InputError> {
        let failed =
            |why: String| InputError(format!("cannot read the roster {}: {why}", path.display()));
        let bytes = File::open(path).and_then(|file| text::read_limited(file, MAX_FILE));
        let bytes = bytes.map_err(|error| failed(error.to_string()))?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(failed("it is a workbook; save it as \"CSV UTF-8\"".into()));
        }
        let text = match (text::decode(&bytes), encoding) {
            (Err(_), Some(encoding)) => text::decode(encoding.decode(&bytes).0.as_bytes()),
            (decoded, _) => decoded,
        };
        let text = text.map_err(|why| {
            failed(format!(
                "{why}, or name its encoding, as `--encoding windows-1252`"
            ))
        })?;
        Self::parse(&path.display().to_string(), &text)
    }

    /// Reads CSV whose lines end in `\n`. Messages cite it as `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, InputError> {
        let table = Table::of(text).ok_or_else(|| {
            InputError(format!(
                "{name} has no header that names students; head a column `id`, `username`, `email` or `name`"
            ))
        })?;
        let mut rows = Vec::<Row>::new();
        let mut seen = HashMap::new();
        for record in records(text, table.separator).skip(table.start) {
            let failed = |why: String| InputError(format!("{name}:{}: {why}", record.0));
            let Some(row) = table.row(&record).map_err(failed)? else {
                continue;
            };
            // Namesakes who are known by name alone are told apart by their numbers in the LMS.
            let key = (
                folded(&row.student.id.0),
                row.student.canvas_id.clone(),
                row.student.moodle_id.clone(),
            );
            match seen.get(&key).map(|at: &usize| &rows[*at]) {
                Some(earlier) if earlier.student.name == row.student.name => {}
                Some(earlier) => {
                    let id = &row.student.id;
                    let line = earlier.line;
                    return Err(failed(format!(
                        "`{id}` is also on line {line}, with another name; correct one of them"
                    )));
                }
                None if rows.len() == MAX_STUDENTS => {
                    return Err(failed(format!(
                        "there are more students than the limit of {MAX_STUDENTS}; split the class"
                    )));
                }
                None => {
                    seen.insert(key, rows.len());
                    rows.push(row);
                }
            }
        }
        if rows.is_empty() {
            return Err(InputError(format!(
                "{name} lists no students; put one on each row, under the header"
            )));
        }
        tell_apart(rows.iter_mut().map(|row| &mut row.student));
        Ok(Self {
            name: name.to_owned(),
            rows,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn students(text: &str) -> Vec<Student> {
        Roster::parse("class.csv", text)
            .unwrap()
            .rows
            .into_iter()
            .map(|row| row.student)
            .collect()
    }

    #[test]
    fn saved_forms_read_alike() {
        let clean = students("id,name\n007,\"One, Stüdent\"\ns2,Student Two\n");
        assert_eq!(
            (
                clean[0].id.0.as_str(),
                clean[0].name.as_deref(),
                clean.len()
            ),
            ("007", Some("One, Stüdent"), 2)
        );
        for text in [
            "sep=;\nClass list;;\n;;\n Name ;Notes;ID\nOne, Stu\u{308}dent;;'007\n\nStudent Two;\"a\nb\";s2;\n;;\n",
            "ID\tFull name\n=\"007\"\tOne, Stüdent\nID\tFull name\ns2\tStudent Two\ns2\tStudent Two",
        ] {
            assert_eq!(students(text), clean, "{text}");
        }
        assert_eq!(
            students("s1\ns2\n"),
            [Student::new("s1"), Student::new("s2")]
        );
    }

    #[test]
    fn the_exports_of_canvas_and_moodle_keep_their_numbers() {
        let canvas = students(
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n    Points Possible,,,,,10\n\"One, Student\",412,A1,s1,B,9\n",
        );
        assert_eq!(
            (
                canvas.len(),
                canvas[0].id.0.as_str(),
                canvas[0].canvas_id.as_deref()
            ),
            (1, "s1", Some("412"))
        );
        let moodle = students(
            "Identifier,Full name\nParticipant 31,Student One\nParticipant 32,Student One\n",
        );
        assert_eq!(
            (moodle[1].id.0.as_str(), moodle[1].moodle_id.as_deref()),
            ("Student One_32", Some("32"))
        );
    }

    #[test]
    fn an_unclear_roster_is_refused_with_its_line() {
        for (text, words) in [
            (
                "id,name\ns1,One\n\ns1,Two\n",
                "class.csv:4: `s1` is also on line 2",
            ),
            ("id,name\ns1,\"One\ns2,Two\n", "class.csv:2: a cell runs on"),
            (
                "name,id\nOne, Student,s1\n",
                "class.csv:2: it has more cells",
            ),
            (
                "id,name\n2.02E+11,One\n",
                "class.csv:2: the spreadsheet has rounded",
            ),
            ("a,b\n1,2\n", "no header"),
            ("", "no students"),
        ] {
            let refusal = Roster::parse("class.csv", text).unwrap_err().0;
            assert!(refusal.contains(words), "{refusal}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_gives_distinct_students_or_names_its_file(text in "(id|name|a|A|é|[,;\t\n\"='])*") {
            match Roster::parse("class.csv", &text) {
                Ok(Roster { rows, .. }) => {
                    let ids: std::collections::HashSet<_> = rows.iter().map(|row| &row.student.id.0).collect();
                    prop_assert!(ids.len() == rows.len() && ids.iter().all(|id| !id.is_empty()));
                }
                Err(refusal) => prop_assert!(refusal.0.starts_with("class.csv")),
            }
        }
    }
}
