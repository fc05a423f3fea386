//! The targets of the fuzzer in `judge-tests/fuzz`. Each gives one text to a group of parsers,
//! which must refuse it or return something that can be used. A target panics if they do not.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use rjudge_author::import;
use rjudge_base::Bytes;
use rjudge_course::adjustments::AdjustmentReader;
use rjudge_course::grading::{Student, similarity};
use rjudge_course::intake::{self, Lms, Node};
use rjudge_course::roster::Roster;
use rjudge_course::{LoadedAssignment, times};
use rjudge_engine::build::{self, Area, BODY_MARK, FileNames};
use rjudge_engine::report::{maths, statement};
use rjudge_engine::rules;
use rjudge_engine::run::Panic;
use rjudge_problem::compare::{Comparison, Mode, Order, Tolerance};
use rjudge_problem::submission::{
    self, FileId, Outline, PieceGraph, Source, includes, lexemes, pieces, shared_code, tokens,
};
use rjudge_problem::value::fuzz::{self as checks, SAMPLES, TYPES};
use rjudge_problem::value::{
    Domain, Layout, OwnTypes, Param, Rng, Seed, Signature, Style, notation, wire,
};
use rjudge_problem::variation::{Material, Mutator, Plan, TestFile};
use rjudge_problem::{Folder, catalogue};

use crate::support::repository;

/// This line separates the parts of a text that has several.
const JOINT: &str = "\n%%\n";

/// A group of parsers, and the texts that the fuzzer starts from.
pub struct Target {
    pub name: &'static str,
    /// Returns `None` if the text was refused.
    pub run: fn(&str) -> Option<()>,
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 8] = [
    Target {
        name: "values",
        run: values,
        seeds: value_seeds,
    },
    Target {
        name: "constraints",
        run: constraints,
        seeds: constraint_seeds,
    },
    Target {
        name: "layouts",
        run: layouts,
        seeds: layout_seeds,
    },
    Target {
        name: "problems",
        run: problems,
        seeds: problem_seeds,
    },
    Target {
        name: "source",
        run: source,
        seeds: source_seeds,
    },
    Target {
        name: "tests",
        run: tests,
        seeds: source_seeds,
    },
    Target {
        name: "texts",
        run: texts,
        seeds: text_seeds,
    },
    Target {
        name: "course",
        run: course,
        seeds: course_seeds,
    },
];

/// Splits `text` at each [`JOINT`]. A part that is missing is empty.
fn parts<const N: usize>(text: &str) -> [&str; N] {
    let mut parts = text.splitn(N, JOINT);
    std::array::from_fn(|_| parts.next().unwrap_or(""))
}

/// The path from `folder` and the text of each file below it whose name ends with `ending`.
fn files(folder: &str, ending: &str) -> Vec<(String, String)> {
    let root = repository(folder);
    let escaped = glob::Pattern::escape(&root.to_string_lossy());
    let paths = glob::glob(&format!("{escaped}/**/*{ending}")).unwrap();
    paths
        .map(|path| {
            let path = path.unwrap();
            let name = path.strip_prefix(&root).unwrap().display().to_string();
            (name, fs::read_to_string(&path).unwrap())
        })
        .collect()
}

/// A problem's own types, a signature, and an input in the notation or in the wire form.
fn values(text: &str) -> Option<()> {
    let [types, signature, input] = parts(text);
    let types = OwnTypes::parse(types).ok()?;
    let signature = Signature::parse_with(signature, types.clone()).ok()?;
    let reread = Signature::parse_with(&signature.to_string(), types);
    assert_eq!(reread.as_ref(), Ok(&signature));
    // Each character stands for one byte, so that a text can hold any wire form.
    let bytes: Vec<u8> = input.chars().map(|letter| letter as u8).collect();
    checks::check_reply(&signature, &bytes);
    for param in &signature.inputs {
        if let Ok(value) = notation::parse(&param.ty, input) {
            Comparison::default().values(&param.ty, &value, &value);
        }
    }
    let input = notation::parse_input(&signature, input).ok()?;
    checks::check_wire(&signature.inputs, input);
    Some(())
}

fn value_seeds() -> Vec<String> {
    let mut rng = Rng::new("fuzz", Seed(0));
    let mut seeds = Vec::new();
    for (written, constraints) in SAMPLES {
        let signature = checks::signature(written).unwrap();
        let domain = Domain::parse(&signature.inputs, constraints.parse().unwrap()).unwrap();
        let input = domain.draw(Style::small(2, &mut rng), &mut rng).unwrap();
        let printed = notation::print_input(&signature, &input);
        let bytes = wire::encode_input(&signature.inputs, &input);
        let encoded: String = bytes.into_iter().map(char::from).collect();
        seeds.extend([printed, encoded].map(|input| [TYPES, written, &input].join(JOINT)));
    }
    seeds
}

/// A signature and its constraints, from which inputs are then generated and shrunk.
fn constraints(text: &str) -> Option<()> {
    let [signature, constraints] = parts(text);
    let constraints = constraints.parse().ok()?;
    let signature = checks::signature(signature).ok()?;
    let domain = Domain::parse(&signature.inputs, constraints).ok()?;
    let seed = Seed(text.len() as u64);
    checks::check_domain(&signature, &domain, seed);
    let mut rng = Rng::new("fuzz", seed);
    let style = Style::adversarial(rng.pick(&domain.patterns()), 0);
    domain.try_draw(style.sized_as(Style::small(5, &mut rng)), &mut rng)?;
    Some(())
}

fn constraint_seeds() -> Vec<String> {
    let seeds = SAMPLES.map(|(signature, constraints)| [signature, constraints].join(JOINT));
    let conditions = [
        "a.windows(2).zip(0..=n).rev().skip(1).take(n).step_by(2).flatten().count() >= 0",
        "a.iter().enumerate().filter(|(i, x)| *x > i).map(|p| p.1).fold(1, |b, c| b ^ c << 1) != n",
        "a[..n / 2].iter().max().unwrap_or(0).pow(2).abs_diff(a.iter().product()) as f64 > -0.5",
        "s.chars().any(|c| c.is_ascii_digit()) || !s.starts_with('a') || [n, 1].contains(&s.len())",
    ];
    let head =
        format!("fn f(n: usize, a: Vec<i64>, s: String) -> i32{JOINT}n = '0..=4'\na.len = 'n'");
    let conditions = conditions.map(|it| format!("{head}\na.each = '-9..=9'\nwhere = {it:?}"));
    [&seeds[..], &conditions].concat()
}

/// A program's inputs, their layout, their constraints, and its standard input.
fn layouts(text: &str) -> Option<()> {
    static OWN_TYPES: LazyLock<OwnTypes> = LazyLock::new(|| OwnTypes::parse(TYPES).unwrap());
    let [params, layout, constraints, stdin] = parts(text);
    let params = Param::parse_list(params, &OWN_TYPES).ok()?;
    let layout = if layout.is_empty() {
        Layout::parse(&params, &Layout::default_text(&params))
    } else {
        Layout::parse(&params, layout)
    };
    let layout = layout.ok()?;
    layout.describe();
    let domain = layout.domain(constraints.parse().ok()?).ok()?;
    let input = layout.read(&domain, stdin).ok()?;
    layout.print(&input);
    checks::check_wire(&params, input);
    Some(())
}

fn layout_seeds() -> Vec<String> {
    let seeds = [
        [
            "n: usize, a: Vec<(u8, char)>, grid: Vec<Vec<i8>>",
            "n a.len()\na\ngrid.len() grid[0].len()\ngrid",
            "",
            "1 2\n3 x\n4 y\n2 2\n5 6\n7 8\n",
        ],
        [
            "n: usize, p: Point, a: Vec<f64>, shapes: Vec<Shape>",
            "n p\na\nshapes.len()\nshapes",
            "n = '1..=30'\na.len = 'n'",
            "2 0 0\n0.5 1e3\n2\nSquare 1\nDot\n",
        ],
        [
            "b: bool, s: String, rows: Vec<String>",
            "",
            "",
            "true\nab\n2\n.#\n#.\n",
        ],
    ];
    seeds.map(|seed| seed.join(JOINT)).into()
}

/// A problem file, which may name the files of the bundled problems.
fn problems(text: &str) -> Option<()> {
    let problem =
        catalogue::from_text_in(Folder::Confined(repository("problems")), "fuzz", text).ok()?;
    maths::as_text(&statement::markdown(&problem, "en"));
    Some(())
}

fn problem_seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for (path, text) in files("problems", catalogue::PROBLEM_FILE) {
        let folder = path.trim_end_matches(catalogue::PROBLEM_FILE);
        seeds.push(text.replace("file = \"", &format!("file = \"{folder}")));
    }
    for (_, text) in files("judge-tests/cases", ".toml") {
        let cases: toml::Table = text.parse().unwrap();
        let problems = cases.get("problems").and_then(toml::Value::as_table);
        for body in problems.into_iter().flat_map(toml::Table::values) {
            let head = "format = 1\ntitle = 'A'\nstatement = 'B'\n";
            seeds.extend(body.as_str().map(|body| format!("{head}{body}")));
        }
    }
    seeds
}

/// A file of Rust, which is also the text of each module that it declares.
fn source(text: &str) -> Option<()> {
    const MAX_MODULES: usize = 3;

    tokens::has_garbled_code(text);
    rules::each_word(text, |word| assert!(text.is_char_boundary(word.offset)));
    for range in tokens::literal_ranges(text) {
        assert!(text.get(range).is_some());
    }
    for lexeme in lexemes::lexemes(text)? {
        assert!(text.get(lexeme.range).is_some());
    }
    for change in rjudge_problem::submission::mutants::changes(text).unwrap_or_default() {
        change.apply(text);
    }
    let file = Source::new("fuzz.rs", text);
    let mut modules = std::iter::repeat_n(file.clone(), MAX_MODULES);
    let source = submission::with_modules(file, |_| Ok(modules.next())).ok()?;
    Outline::of(&source);
    pieces::without_tests(&source);
    let mut comparison = similarity::Comparison::new(&Source::new("starter.rs", ""));
    comparison.add(&source, similarity::Author::Earlier);
    comparison.finish().matching_lines([&source, &source]);
    Some(())
}

fn source_seeds() -> Vec<String> {
    let mut seeds: Vec<String> = files("problems", ".rs")
        .into_iter()
        .map(|it| it.1)
        .collect();
    for (_, text) in files("judge-tests/cases", ".toml") {
        let table: toml::Table = text.parse().unwrap();
        let cases = table.get("case").and_then(toml::Value::as_array);
        let sources = cases
            .into_iter()
            .flatten()
            .filter_map(|case| case.get("source")?.as_str());
        seeds.extend(sources.map(str::to_owned));
    }
    seeds
}

/// A file of `#[test]` functions, which is cut into pieces and varied.
fn tests(text: &str) -> Option<()> {
    const CASES: usize = 10;

    let source = submission::with_modules(Source::new("tests.rs", text), |_| Ok(None)).ok()?;
    includes::with_project_folder(text, "../");
    submission::with_test_modules_on(text);
    let pieces = pieces::pieces(&source, &[]);
    let names = Vec::from_iter(
        pieces
            .iter()
            .filter(|it| it.role == pieces::PieceRole::Test)
            .filter_map(|it| it.path()),
    );
    for name in names.iter().map(String::as_str).chain(["main"]) {
        shared_code::SharedFunction::of(&source, &source, name);
        shared_code::Function::with_new_helpers(&source, &Source::new("", ""), name);
    }
    let graph = PieceGraph::of(&source, &names);
    graph.tests_needing(graph.positions().take(1));
    graph.built_up(
        &source,
        FileId::Main,
        &graph.needed_by(graph.positions().last(), &|_| false),
    );

    let mut api = BTreeSet::new();
    rules::each_word(text, |word| _ = api.insert(word.text.to_owned()));
    let file = TestFile {
        source: &source,
        top: Vec::new(),
        tests: &names,
        is_public: true,
        host: 0,
    };
    let plan = Plan::new(Material {
        files: vec![file],
        parents: vec![String::new()],
        api,
        crate_name: "mine",
        reference: &source,
        statement: String::new(),
        public_code: vec![text],
        hidden_code: Vec::new(),
    });
    let mut mutator = Mutator::new(Rng::new("fuzz", Seed(1)), 64);
    for template in plan.templates(&plan.first_choices(0), &BTreeSet::new()) {
        let mut case = template.seeds.first().cloned();
        for _ in 0..CASES {
            case = template.vary(case.as_ref(), &mut mutator);
        }
        template.probe("probe");
        if let Some(case) = case {
            assert!(template.simpler(&case).iter().all(|it| *it != case));
        }
    }
    Some(())
}

/// A statement in TeX, a formula, a size, a duration, a log, MIR, or the outputs of two programs.
fn texts(text: &str) -> Option<()> {
    import::to_markdown(text);
    import::tex_title(text);
    maths::as_text(text);
    Bytes::parse(text).map(|size| size.to_string());
    rjudge_problem::parse_duration(text);
    build::backtrace::addresses(text);
    build::backtrace::reported_addresses(text);
    let names = FileNames::of([(Area::Solution, &Source::new("a.rs", ""))]);
    Panic::in_log(text, &names);
    rules::count_in_mir(text, &BTreeSet::from(["Tree".to_owned()]));
    let [expected, actual] = parts(text).map(str::as_bytes);
    let mut rng = Rng::new("fuzz", Seed(text.len() as u64));
    let comparison = Comparison {
        mode: rng.pick(&[Mode::Tokens, Mode::Lines, Mode::Exact]),
        order: rng.pick(&[Order::Given, Order::Any, Order::AnyNested]),
        tolerance: rng.pick(&[None, Some(Tolerance::both(0.1))]),
        ignore_case: rng.pick(&[false, true]),
    };
    comparison.texts(expected, actual).ok()?;
    assert_eq!(comparison.texts(expected, expected).ok()?, None);
    Some(())
}

fn text_seeds() -> Vec<String> {
    let name = "<Tree<T> as std::clone::Clone>::clone::<&'a [u8; 2]>";
    let mir = format!(
        "{BODY_MARK}{name}(_1: u8)\nfn <impl at a.rs:1:1: 1:9>::clone() {{\n\
         // return place in scope 0 at a.rs:2:3: 2:9\n// + span: a.rs:3:5: 3:9\n\
         // + const_: Const {{ ty: fn() {{{name}}}, val: Value({name}) }}\n\
         // + const_: Const {{ ty: &u8, val: Value({{alloc1: &u8}}) }}\nalloc1 (static: A, size: 1)"
    );
    let others = [
        "\\problemname{A \\emph{b}}\n% c\n\\illustration{0.3}{a.png}{d}\\section*{Input} ``e'' \
         \\texttt{a\\_b} \\begin{itemize}\\item $x$\\end{itemize}\\begin{verbatim}f\\end{verbatim}",
        "$1 \\le a_i \\leq 10^{9}$ and $$\\frac{n}{\\sqrt{2}} \\cdot \\text{x}$$ `$a$`",
        "1.5 GiB",
        "250ms",
        "a\nthread 'main' (1) panicked at /library/a.rs:1:2:\nb\nstack backtrace:\n 0: 0x4a1 - c",
        "1.0 a\n2 B\n\n%%\n2 b\n1.05 a\n",
    ];
    others.map(str::to_owned).into_iter().chain([mir]).collect()
}

/// A time, a name in an LMS's download, pasted work, a roster, adjustments or an assignment.
fn course(text: &str) -> Option<()> {
    static ASSIGNMENT: LazyLock<LoadedAssignment> =
        LazyLock::new(|| assignment(ASSIGNMENT_SEED).unwrap());
    let schedule = &ASSIGNMENT.assignment.schedule;
    let file = tempfile::NamedTempFile::with_suffix("text.html").unwrap();
    fs::write(&file, text).unwrap();
    let students = ["ada", "bo"].map(Student::new);
    let adjustments = AdjustmentReader::new(&ASSIGNMENT.assignment, students.iter().collect());
    let uses = [
        times::parse_time(text, None, times::Edge::Start).is_ok(),
        times::parse_extension(text, schedule).is_ok(),
        times::parse_length(text).is_ok(),
        Lms::of(&[(text, false), (text, true)]).is_some(),
        intake::receipt(text).is_some(),
        intake::rust_in(&Node::at(file.path()).unwrap()).is_ok_and(|code| code.is_some()),
        intake::gradescope::records(text.as_bytes()).is_ok(),
        Roster::parse("roster.csv", text).is_ok(),
        adjustments.read(file.path(), None).is_ok(),
        assignment(text).is_some(),
    ];
    uses.contains(&true).then_some(())
}

/// Reads an assignment in which every problem is the same small one.
fn assignment(text: &str) -> Option<LoadedAssignment> {
    let problem =
        "format = 1\ntitle = 'A'\nstatement = 'B'\nexamples = [{ input = '', output = '' }]";
    let find = |id: &str| catalogue::from_text(id, problem);
    LoadedAssignment::parse(Source::new("assignment.toml", text), find).ok()
}

const ASSIGNMENT_SEED: &str = "format = 1\ntitle = 'A'\ntime-zone = 'Europe/Berlin'\n\
    due = '2027-01-17'\ncloses = '2027-01-20'\nduration = '90m'\n\
    problems = [{ problem = 'nim', points = 10, rubric = [{ item = 'Names', points = 2 }] }]";

fn course_seeds() -> Vec<String> {
    let written = [
        ASSIGNMENT_SEED,
        "2027-01-17 23:59 +01:00",
        "Sonntag, 17. Januar 2027, 23:59",
        "2027年1月17日 午後 11:59",
        "3d 2h",
        "Ada Byron_12_assignsubmission_file_a.rs",
        "12-34 - Ada Byron - Jan 17, 2027 1159 PM - a.rs",
        "Week 1_ada_attempt_2027-01-17-23-59-00_a.rs",
        "byronada_LATE_12_34_a-1.rs",
        "Name: Ada Byron (ada)",
        "<p>Hello</p><pre>fn a() -&gt; u8 {<br>1 }</pre>",
        "Class\nid,name,email,group,extension\nada,\"Byron, Ada\",a@b.c,One,3d\nTotal,1\n",
        "Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\nAda,1,02,ada,A\n",
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Datum\n\
         Teilnehmer/in12;Ada Byron;a@b.c;Fertig;;10,00;Ja;Sonntag, 17. Januar 2027, 23:59;-\n",
        "student,problem,points,change,comment\nada,nim,7.5,,Good\nbo,nim,,(1),Late\n",
        "student,problem,item,points\nada,nim,Names,1.5\n",
    ];
    let stored = files("judge-tests/formats/course", ".toml")
        .into_iter()
        .map(|it| it.1);
    written
        .map(str::to_owned)
        .into_iter()
        .chain(stored)
        .collect()
}

/// A seed that is refused leads the fuzzer nowhere, so this shows when the seeds are out of date.
#[test]
fn each_target_accepts_many_of_its_seeds() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        let accepted = seeds.iter().filter_map(|seed| (target.run)(seed)).count();
        let total = seeds.len();
        assert!(
            3 * accepted > total,
            "{} accepts {accepted} of {total}",
            target.name
        );
    }
}
