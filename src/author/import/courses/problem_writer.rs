//! Writes a problem's folder, with a problem file that is laid out for a person to edit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use glob::Pattern;
use rjudge_base::Mistake;
use rjudge_engine::exercise::CHECKS;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::folder::stays_below;
use rjudge_problem::spec::FORMAT;
use rjudge_problem::submission::{Outline, Source, tidy_path};
use rjudge_problem::{BuildSettings, PACKAGE_KEYS};
use toml::Value;

use super::choices::{BASE_MEMORY, Choices};
use super::dependencies::Crates;
use super::fixtures::Fixtures;
use super::layout::Layout;
use super::original::{Notes, Original};
use super::requirements::Vocabulary;
use super::test_file::{Hiding, TestFile, TestKind};
use super::tree::{beside, name_of, read_bytes};
use super::unit_tests::place_of;

const GROUP: &str = "tests";
const SCRATCH: &str = "64MiB";
const PROCESSES: u32 = 32;
const MAX_LINE: usize = 90;
const DEFAULT_STATEMENT: &str = "Follow the comments in the starter, so that it passes the tests.";

/// TOML text whose keys stay in the order in which they are added.
#[derive(Default)]
pub struct Document(pub String);

impl Document {
    pub fn comment(&mut self, text: &str) {
        self.0 += &format!("# {}\n", text.replace(char::is_control, " "));
    }

    pub fn header(&mut self, header: &str) {
        self.0 += &format!("\n{header}\n");
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0 += &format!("{key} = {}\n", value.into());
    }

    /// An empty list is left out, and a long one has a line for each item.
    fn list<T: AsRef<str>>(&mut self, key: &str, items: impl IntoIterator<Item = T>) {
        let items = items.into_iter().map(|it| Value::from(it.as_ref()));
        let items: Vec<String> = items.map(|item| item.to_string()).collect();
        let line = items.join(", ");
        if line.len() > MAX_LINE || line.contains('\n') {
            self.0 += &format!("{key} = [\n    {},\n]\n", items.join(",\n    "));
        } else if !items.is_empty() {
            self.0 += &format!("{key} = [{line}]\n");
        }
    }

    /// Adds a table, unless `fill` leaves it empty.
    fn table(&mut self, header: &str, fill: impl FnOnce(&mut Self)) {
        let mut table = Self::default();
        fill(&mut table);
        if !table.0.is_empty() {
            self.header(header);
            self.0 += &table.0;
        }
    }
}

/// All that a problem is written from.
pub struct Draft<'a> {
    pub original: &'a Original,
    pub choices: &'a Choices,
    pub layout: &'a Layout,
    pub crates: &'a Crates,
    pub hiding: Hiding<'a>,
    pub notes: &'a Notes,
    /// Whether the tests have been tried. Before that, each file gets one entry, in their order.
    pub is_final: bool,
}

impl Draft<'_> {
    /// Replaces the contents of `folder`.
    pub fn write(&self, folder: &Path) -> Result<(), Mistake> {
        let Layout {
            starter,
            reference,
            files,
            ..
        } = self.layout;
        let mut contents = self.crates.files.clone();
        for (home, source) in [("starter", starter), ("solution", reference)] {
            let layout = BuildSettings::default().laid_out(source, root_of(source));
            for (path, text) in layout.into_problem_files() {
                contents.insert(
                    tidy_path(&Path::new(home).join(path)).display().to_string(),
                    text.into(),
                );
            }
        }
        for source in files.iter().flat_map(|file| &file.source) {
            add_source(&mut contents, &source.name, source);
        }
        let (document, fixtures) = self.problem_file();
        for place in fixtures {
            let bytes = self.original.solution.tree.bytes(place)?;
            contents.insert(place.to_owned(), bytes);
        }
        for (place, file) in &self.original.about.pictures {
            contents.insert(place.clone(), read_bytes(file)?);
        }
        contents.insert(PROBLEM_FILE.to_owned(), document.0.into());
        if folder.exists() {
            fs::remove_dir_all(folder).map_err(|error| format!("cannot write: {error}"))?;
        }
        for (place, bytes) in contents {
            if !stays_below(Path::new(&place)) {
                return Err(format!(
                    "it includes {place} from outside its folder; move that file in"
                )
                .into());
            }
            let path = folder.join(&place);
            fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::write(&path, bytes))
                .map_err(|error| format!("cannot write {place}: {error}"))?;
        }
        Ok(())
    }

    /// The problem file, and the places of the fixtures that it names.
    fn problem_file(&self) -> (Document, BTreeSet<&str>) {
        let Layout {
            starter,
            reference,
            files,
            ..
        } = self.layout;
        let all_code = self.layout.vocabulary();
        let fixtures = Fixtures::of(self.original, self.layout, self.hiding);
        let shared = fixtures.public(&Vocabulary::of([starter, reference]));
        let mut document = Document::default();
        self.describe(&mut document);
        document.set("starter.file", "starter");
        document.set("reference.file", "solution");
        document.list("fixtures", shared.iter().map(|it| Pattern::escape(it)));
        self.add_crate(&mut document, &all_code);
        self.add_settings(&mut document, &all_code);
        document.header("[[groups]]");
        document.set("name", GROUP);
        document.set("points", 100);
        document.set("scoring", "per-test");
        let mut used = BTreeSet::from_iter(shared.iter().copied());
        for file in files {
            let (public, hidden) = file.divided(self.hiding);
            let dropped = || file.dropped.iter().map(String::as_str);
            if !public.is_empty() || !self.is_final {
                let needed = if self.is_final {
                    fixtures.of_public_tests(file)
                } else {
                    fixtures.of_all_tests(file)
                };
                add_entry(&mut document, "[[examples]]", file, &needed);
                match &file.kind {
                    TestKind::Own(_) if self.is_final => document.list("only", &public),
                    TestKind::Own(_) => {}
                    TestKind::Doctests => {}
                    _ => choose(
                        &mut document,
                        file,
                        &public,
                        dropped().chain(hidden.clone()),
                        false,
                    ),
                }
                used.extend(needed);
            }
            if !hidden.is_empty() && self.is_final {
                let needed = fixtures.of_all_tests(file);
                add_entry(&mut document, "[[tests]]", file, &needed);
                let others = dropped().chain(public.clone());
                if file.is_divisible() {
                    choose(&mut document, file, &hidden, others, !public.is_empty());
                }
                used.extend(needed);
            }
        }
        // Without an entry, the judge would run a `main` that the course only compiles.
        if files.is_empty() && Outline::of(reference).mains().next().is_some() {
            document.header("[[examples]]");
            document.set("rust.source", "#[test] fn compiles() {}");
            document.set("group", GROUP);
        }
        (document, used)
    }

    fn describe(&self, document: &mut Document) {
        let about = &self.original.about;
        for warning in &self.notes.warnings {
            document.comment(&format!("Warning: {warning}"));
        }
        for thing in &self.notes.left_out {
            document.comment(&format!("Left out: {thing}"));
        }
        document.set("format", FORMAT);
        document.set("title", about.title.as_str());
        if let Some(difficulty) = about.difficulty {
            document.set("difficulty", difficulty);
        }
        document.list("tags", &about.tags);
        let mut statement = about.statement.clone();
        if statement.is_empty() {
            statement += DEFAULT_STATEMENT;
        }
        if !self.layout.tests_to_write.is_empty() {
            let names = self.layout.tests_to_write.join("`, `");
            statement += &format!("\n\nWrite these tests: `{names}`.");
        }
        if statement.contains('\n') {
            statement.push('\n');
        }
        document.set("statement", statement);
        document.list("hints", &about.hints);
        document.list("pictures", about.pictures.keys());
    }

    fn add_crate(&self, document: &mut Document, all_code: &Vocabulary) {
        let Original {
            crate_name,
            starter,
            fixed,
            ..
        } = self.original;
        document.header("[crate]");
        if syn::parse_str::<syn::Ident>(crate_name).is_ok() {
            let package = starter.manifest.text(&["package", "name"]);
            let package = package
                .filter(|it| all_code.reads_package() && it.replace('-', "_") == *crate_name);
            document.set("name", package.unwrap_or(crate_name));
        }
        for key in PACKAGE_KEYS.iter().filter(|_| all_code.reads_package()) {
            if let Some(value) = starter.manifest.get(&["package", key]) {
                document.set(&format!("package.{key}"), value.clone());
            }
        }
        let mut features = starter.manifest.enabled(&self.choices.features);
        features.retain(|feature| !feature.contains([':', '/']));
        document.list("features", features);
        for (name, path) in &self.layout.programs {
            let key = format!("programs.{}", super::texts::id_from(name));
            document.set(
                &key,
                format!("src/{}", path.as_deref().unwrap_or("main.rs")),
            );
        }
        let source = &self.layout.starter;
        let modules = source.files().skip(1).map(|file| place_of(source, file));
        document.list("fixed", modules.filter(|place| fixed.contains(place)));
    }

    fn add_settings(&self, document: &mut Document, all_code: &Vocabulary) {
        let choices = self.choices;
        let manifest = &self.original.starter.manifest;
        document.header("[build]");
        let edition = manifest.text(&["package", "edition"]);
        document.set(
            "edition",
            edition.filter(|it| *it != "2015").unwrap_or("2018"),
        );
        if choices.optimize {
            document.set("optimize", true);
        }
        if !choices.overflow_checks {
            document.set("overflow-checks", false);
        }
        if choices.sanitize {
            document.set("sanitize", true);
        }
        let lists = [
            ("[build.crates]", &self.crates.for_all),
            ("[build.dev-crates]", &self.crates.for_tests),
        ];
        for (header, list) in lists {
            document.table(header, |table| {
                for (name, value) in list {
                    table.set(&super::texts::id_from(name), value.clone());
                }
            });
        }
        document.header("[limits]");
        document.set("time", format!("{}s", choices.time.as_secs()));
        if choices.memory != BASE_MEMORY {
            document.set("memory", format!("{}MiB", choices.memory.as_kib() / 1024));
        }
        if all_code.writes_files() {
            document.set("scratch", SCRATCH);
        }
        if !self.layout.programs.is_empty() {
            document.set("processes", PROCESSES);
        }
        if all_code.uses_network() {
            document.set("network", "loopback");
        }
        document.table("[rules]", |table| {
            table.list("forbid", choices.forbids_unsafe.then_some("unsafe"));
            if choices.requires_clippy {
                table.set("clippy", "require");
            }
        });
    }
}

/// Where the main file of a crate goes in its folder. A program stays one.
fn root_of(source: &Source) -> &'static str {
    let is_library = name_of(Path::new(&source.name)) == "lib.rs"
        || !source.name.ends_with("main.rs") && !source.text.contains("fn main");
    if is_library {
        "src/lib.rs"
    } else {
        "src/main.rs"
    }
}

fn add_source(contents: &mut BTreeMap<String, Vec<u8>>, place: &str, source: &Source) {
    contents.insert(place.to_owned(), source.text.clone().into());
    for (path, text) in &source.modules {
        contents.insert(beside(place, path), text.clone().into());
    }
}

fn add_entry(document: &mut Document, header: &str, file: &TestFile, fixtures: &[&str]) {
    document.header(header);
    if let Some(source) = &file.source {
        document.set("rust.file", source.name.as_str());
    }
    match &file.kind {
        TestKind::Beside => {}
        TestKind::Inside(module) if module.is_empty() => document.set("inside", true),
        TestKind::Inside(module) => document.set("inside", module.join("::")),
        TestKind::Doctests => document.set("doctests", true),
        TestKind::Own(_) => document.set("own-tests", true),
        TestKind::Runs => document.set("runs", true),
    }
    document.set("group", GROUP);
    document.list("fixtures", fixtures.iter().map(|it| Pattern::escape(it)));
}

/// Makes an entry mean `wanted` and not `others`, by naming the former if `is_listed`.
///
/// A name without modules also matches a test of that name in any module. Where that would choose
/// the wrong test, `names` gives the exact paths.
fn choose<'a>(
    document: &mut Document,
    file: &TestFile,
    wanted: &[&str],
    others: impl Iterator<Item = &'a str>,
    is_listed: bool,
) {
    let others: Vec<&str> = others.collect();
    let hits = |patterns: &[&str], tests: &[&str]| {
        let mut names = tests.iter().filter_map(|test| test.rsplit("::").next());
        names.any(|name| patterns.contains(&name))
    };
    if hits(wanted, &others) || hits(&others, wanted) {
        document.list(
            "names",
            wanted.iter().chain(file.has_checks.then_some(&CHECKS)),
        );
    } else if is_listed {
        document.list("only", wanted);
    } else {
        document.list("except", others);
    }
}
