//! Asks rustdoc for the doctests of a source, and writes them as `#[test]` functions.

use std::collections::BTreeMap;

use rjudge_base::Context;
use rjudge_problem::submission::{FileId, Source, tokens};
use rjudge_problem::{BuildSettings, Edition};
use serde::Deserialize;

use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::build::compiler::layout::Area;
use crate::build::compiler::probe::Probe;
use crate::build::compiler::unit::{Product, Unit};
use crate::build::compiler::{own_libraries, rustc};
use crate::build::diagnostics::compile_error::Built;
use crate::build::diagnostics::refusals::explain;
use crate::build::diagnostics::snippet::Sources;

/// Rustdoc starts every doctest with this line.
const ALLOW_UNUSED: &str = "#![allow(unused)]\n";
/// Code with one of these words may mean something else unless it is a crate of its own.
const CRATE_WORDS: [&str; 7] = [
    "crate",
    "global_allocator",
    "macro_export",
    "macro_use",
    "no_mangle",
    "self",
    "super",
];

#[derive(Deserialize)]
struct Listing {
    doctests: Vec<Doctest>,
}

#[derive(Deserialize)]
struct Doctest {
    file: String,
    line: usize,
    doctest_attributes: Attributes,
    /// This is `None` for code that rustdoc cannot parse.
    doctest_code: Option<Code>,
    original_code: String,
}

#[derive(Deserialize)]
struct Attributes {
    should_panic: bool,
    no_run: bool,
    ignore: Ignore,
    test_harness: bool,
    compile_fail: bool,
    error_codes: Vec<String>,
    edition: Option<String>,
}

#[derive(Deserialize)]
enum Ignore {
    All,
    None,
    /// The doctest is ignored on the targets that have one of these words.
    Some(Vec<String>),
}

/// Rust 1.88 gives the whole program, and later versions give its parts.
#[derive(Deserialize)]
#[serde(untagged)]
enum Code {
    Whole(String),
    Parts {
        crate_level: String,
        code: String,
        wrapper: Option<Wrapper>,
    },
}

#[derive(Default, Deserialize)]
struct Wrapper {
    before: String,
    after: String,
}

/// Doctests as a file of tests. Code stays near its line, so that messages point into the
/// documented file.
pub struct DoctestFile {
    pub source: Source,
    pub edition: Option<Edition>,
    /// The name and the error code of a doctest that must not compile.
    pub must_fail: Option<(String, Option<String>)>,
}

impl Doctest {
    fn is_ignored(&self) -> bool {
        let is_here =
            |word: &String| [std::env::consts::OS, std::env::consts::ARCH].contains(&&**word);
        match &self.doctest_attributes.ignore {
            Ignore::All => true,
            Ignore::None => false,
            Ignore::Some(targets) => targets.iter().any(is_here),
        }
    }

    /// The program, with the lines that rustdoc puts before the written code joined to its first.
    fn program(&self) -> String {
        let whole = match &self.doctest_code {
            Some(Code::Whole(whole)) => whole.clone(),
            Some(Code::Parts {
                crate_level,
                code,
                wrapper,
            }) => {
                let none = Wrapper::default();
                let Wrapper { before, after } = wrapper.as_ref().unwrap_or(&none);
                format!("{crate_level}{before}{code}{after}")
            }
            None => format!("fn main() {{\n{}\n}}", self.original_code),
        };
        let added = whole
            .lines()
            .count()
            .saturating_sub(self.original_code.lines().count() + 1);
        let whole = whole.strip_prefix(ALLOW_UNUSED).unwrap_or(&whole);
        let mut lines = whole.split_inclusive('\n').peekable();
        let mut joined = String::new();
        for _ in 1..added {
            let line = lines.next_if(|line| !line.contains("//"));
            joined.extend(line.map(|line| line.replace('\n', " ")));
        }
        joined + &String::from_iter(lines)
    }

    fn needs_own_crate(&self) -> bool {
        let Attributes {
            compile_fail,
            test_harness,
            edition,
            ..
        } = &self.doctest_attributes;
        let has_word = |word: &&str| tokens::has_word(&self.original_code, word);
        *compile_fail
            || *test_harness
            || edition.is_some()
            || self.program().contains("#![")
            || CRATE_WORDS.iter().any(has_word)
    }

    /// The test called `name`, with `program` inside it.
    fn test(&self, name: &str, program: &str) -> String {
        let Attributes {
            should_panic,
            no_run,
            ..
        } = self.doctest_attributes;
        let attribute = if should_panic && !no_run {
            "#[should_panic] "
        } else {
            ""
        };
        let run = if no_run {
            "let _ = main;"
        } else {
            "let status = ::std::process::Termination::report(main()); \
             ::std::assert!(status == ::std::process::ExitCode::SUCCESS, \"the example returned an error\");"
        };
        let end = if program.lines().last().is_some_and(|it| it.contains("//")) {
            "\n"
        } else {
            " "
        };
        format!("#[test] {attribute}fn {name}() {{ {program}{end}{run} }}\n")
    }
}

/// `text` with only its documentation comments, each on an item that any crate may have.
fn comments_only(text: &str) -> String {
    let mut kept = String::new();
    let mut is_open = false;
    for line in text.lines().map(str::trim_start).chain([""]) {
        let comment = line.strip_prefix("///").or(line.strip_prefix("//!"));
        match comment {
            Some(comment) => kept += &format!("///{comment}"),
            None if is_open => kept += "const _: () = ();",
            None => {}
        }
        kept.push('\n');
        is_open = comment.is_some();
    }
    kept
}

/// The doctests of `source`, as if it were the crate `name`. A starter need not compile, and a file
/// may hold nothing but comments. Rustdoc refuses those, so it then gets each file's comments alone.
pub async fn doctests(
    builder: &Builder,
    name: &str,
    source: &Source,
    settings: &BuildSettings,
) -> Built<Vec<DoctestFile>> {
    let error = match of_crate(builder, name, source, settings).await? {
        Ok(files) => return Ok(Ok(files)),
        Err(error) => error,
    };
    let mut files = Vec::new();
    for file in source.rust_files() {
        let comments = Source::new(&source.name_of(file), comments_only(source.text_of(file)));
        files.extend(
            of_crate(builder, name, &comments, settings)
                .await?
                .unwrap_or_default(),
        );
    }
    Ok(if files.is_empty() {
        Err(error)
    } else {
        Ok(files)
    })
}

async fn of_crate(
    builder: &Builder,
    name: &str,
    source: &Source,
    settings: &BuildSettings,
) -> Built<Vec<DoctestFile>> {
    let mut unit = Unit::new(
        name,
        Product::Library,
        Area::Solution,
        source,
        settings,
        GENEROUS_TIME,
    );
    let listed = match own_libraries::add(builder, source, &mut unit).await? {
        Ok(()) => {
            unit.probe = Some(Probe::Doctests);
            rustc::compile_cached(builder, &unit).await?
        }
        Err(refusal) => Err(refusal),
    };
    let json = match listed {
        Ok(compiled) => compiled.bytes,
        Err(refusal) => {
            return Ok(Err(explain(
                &refusal,
                Sources(&[(Area::Solution, source)]),
                settings,
            )));
        }
    };
    let listing: Listing = serde_json::from_slice(&json)
        .context("read this rustdoc's list of doctests; update rjudge")?;
    let mut by_file: BTreeMap<FileId, Vec<Doctest>> = BTreeMap::new();
    for doctest in listing.doctests.into_iter().filter(|it| !it.is_ignored()) {
        let file = Area::Solution.file_at(source, &doctest.file);
        by_file
            .entry(file.unwrap_or(FileId::Main))
            .or_default()
            .push(doctest);
    }
    let files = by_file
        .into_iter()
        .flat_map(|(file, doctests)| as_files(&source.name_of(file), doctests));
    Ok(Ok(files.collect()))
}

fn as_files(file_name: &str, mut doctests: Vec<Doctest>) -> Vec<DoctestFile> {
    doctests.sort_by_key(|it| it.line);
    let start = ALLOW_UNUSED.replace('\n', " ");
    let mut together = start.clone();
    let mut files = Vec::new();
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for doctest in &doctests {
        // A macro may put several doctests on one line.
        let count = counts
            .entry(doctest.line)
            .and_modify(|it| *it += 1)
            .or_insert(1);
        let suffix = if *count > 1 {
            format!("_{count}")
        } else {
            String::new()
        };
        let name = format!("doc_line_{}{suffix}", doctest.line);
        let attributes = &doctest.doctest_attributes;
        if !doctest.needs_own_crate() {
            together += &"\n".repeat(doctest.line.saturating_sub(together.matches('\n').count()));
            together += &doctest.test(&name, &doctest.program());
            continue;
        }
        let test = if attributes.test_harness {
            String::new()
        } else {
            doctest.test(&name, "")
        };
        let text = format!(
            "{start}{}{}\n{test}",
            "\n".repeat(doctest.line),
            doctest.program()
        );
        files.push(DoctestFile {
            source: Source::new(file_name, text),
            edition: attributes.edition.as_ref().and_then(|year| {
                let known = Edition::ALL.into_iter().find(|it| it.year() == year);
                known.or(Some(Edition::Rust2018))
            }),
            must_fail: attributes
                .compile_fail
                .then(|| (name, attributes.error_codes.first().cloned())),
        });
    }
    let together = (together != start).then(|| DoctestFile {
        source: Source::new(file_name, together),
        edition: None,
        must_fail: None,
    });
    together.into_iter().chain(files).collect()
}
