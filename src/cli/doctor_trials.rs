//! Small problems that each need one of the toolchain's unstable or unusual interfaces.

use std::fs;
use std::sync::Arc;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions};
use rjudge_engine::report::{Audience, Report};
use rjudge_problem::Verdict;
use rjudge_problem::catalogue::{PROBLEM_FILE, ProblemFile};
use rjudge_problem::submission::Source;

const HEAD: &str = "format = 1\ntitle = 'Doctor'\nstatement = 'Give one.'\ncrate.name = 'doctor'\n";
const RIGHT: &str = "/// ```\n/// assert_eq!(doctor::one(), 1);\n/// ```\npub fn one() -> u8 { 1 } pub fn main() {}";
const HELPER: [(&str, &str); 3] = [
    (
        "helper/Cargo.toml",
        "[package]\nname = 'helper'\nversion = '0.1.0'\nedition = '2021'",
    ),
    (
        "helper/build.rs",
        r#"fn main() { println!("cargo:rustc-env=BUILT=yes"); }"#,
    ),
    (
        "helper/src/lib.rs",
        r#"pub const BUILT: &str = env!("BUILT");"#,
    ),
];

pub struct Trial {
    pub name: &'static str,
    /// What it shows to work.
    pub shows: &'static str,
    /// The keys of a problem that need it. With none, any crate problem may.
    pub needed_by: Option<&'static str>,
    keys: &'static str,
    solution: &'static str,
    verdict: Verdict,
}

pub const TRIALS: [Trial; 8] = [
    Trial {
        name: "tests",
        shows: "#[test] functions run, and a solution cannot change what their names mean",
        needed_by: None,
        keys: "examples = [{ inside = true, rust.source = \
               '#[test] fn t() { assert!(Some(one()).is_some()); }' }]",
        solution: "pub fn one() -> u8 { 1 } #[allow(non_snake_case)] \
                   pub fn Some(n: u8) -> Option<u8> { Option::Some(n) }",
        verdict: Verdict::CompileError,
    },
    Trial {
        name: "doctests",
        shows: "rustdoc lists doctests",
        needed_by: None,
        keys: "examples = [{ doctests = true }]",
        solution: "pub fn one() -> u8 { 2 }",
        verdict: Verdict::WrongAnswer,
    },
    Trial {
        name: "cargo",
        shows: "Cargo builds a crate with a build script, and tells a package's variables",
        needed_by: None,
        keys: r#"build.dev-crates.helper.path = 'helper'
            examples = [{ rust.source = '#[test] fn t() { assert_eq!((helper::BUILT, env!("CARGO_PKG_NAME")), ("yes", "doctor")); }' }]"#,
        solution: RIGHT,
        verdict: Verdict::Accepted,
    },
    Trial {
        name: "recursion",
        shows: "the compiler shows which functions call each other",
        needed_by: None,
        keys: "rules.forbid = ['recursion']",
        solution: "fn main() {} pub fn down(n: u8) -> u8 { if n == 0 { 1 } else { down(n - 1) } }",
        verdict: Verdict::RuleViolation,
    },
    Trial {
        name: "projects",
        shows: "a test starts a program, and has a loopback of its own",
        needed_by: Some("`limits.processes` or `limits.network`"),
        keys: r#"limits = { processes = 2, network = 'loopback' }
            [[examples]]
            rust.source = '''#[test] fn t() {
                let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
                std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
                std::process::Command::new(env!("CARGO_BIN_EXE_doctor")).status().unwrap();
            }'''"#,
        solution: RIGHT,
        verdict: Verdict::Accepted,
    },
    Trial {
        name: "sanitizer",
        shows: "a use after free fails its test",
        needed_by: Some("`build.sanitize`"),
        keys: "build.sanitize = true\nrules.allow = ['unsafe']\n\
               examples = [{ rust.source = '#[test] fn t() { doctor::one(); }' }]",
        solution: "pub fn one() -> u8 { let freed = vec![1].as_ptr(); unsafe { *freed } }",
        verdict: Verdict::RuntimeError,
    },
    Trial {
        name: "races",
        shows: "a test is repeated in a build that switches threads often",
        needed_by: Some("`repeat`"),
        keys: "examples = [{ repeat = 2, rust.source = '#[test] fn t() { doctor::one(); }' }]",
        solution: RIGHT,
        verdict: Verdict::Accepted,
    },
    Trial {
        name: "clippy",
        shows: "finds forbidden items",
        needed_by: None,
        keys: "rules.forbid = ['u8::pow']",
        solution: "fn main() {} pub fn one() -> u8 { 2u8.pow(0) }",
        verdict: Verdict::RuleViolation,
    },
];

impl Trial {
    /// The error is the text to show for this check.
    pub async fn run(&self, engine: &Engine) -> Result<String, String> {
        let why = match self.judge(engine).await {
            Ok(report) if report.verdict == self.verdict => return Ok(self.shows.to_owned()),
            Ok(report) => format!(
                "a trial got {} instead of {}; use another version of Rust, or update rjudge\n{}",
                report.verdict, self.verdict, report.message
            ),
            Err(error) => error.to_string(),
        };
        Err(match self.needed_by {
            Some(keys) => format!("{why}\nOnly a problem with {keys} needs this."),
            None => why,
        })
    }

    async fn judge(&self, engine: &Engine) -> Result<Report, Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let problem = format!("{HEAD}reference.source = '''{RIGHT}'''\n{}\n", self.keys);
        fs::create_dir_all(folder.path().join("helper/src"))?;
        for (path, text) in HELPER.into_iter().chain([(PROBLEM_FILE, &*problem)]) {
            fs::write(folder.path().join(path), text)?;
        }
        let problem = ProblemFile::on_disk(&folder.path().join(PROBLEM_FILE)).load()?;
        let prepared = Prepared::new(Arc::new(problem));
        let source = Source::new("doctor.rs", self.solution);
        let judged = engine.judge(&prepared, &source, JudgeOptions::default());
        Ok(Report::new(&judged.await?, Audience::Instructor))
    }
}
