//! The cost of one more test with a loopback or a child process, against `cargo nextest`.

use std::time::Duration;

use crate::measure::{Target, is_installed, race, ratio, timed};
use crate::support::Workspace;
use crate::winner::rjudge;

const ROUNDS: usize = 7;
const MORE_TESTS: u32 = 200;

const LOOPBACK: &str = r#"
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    listener.accept().unwrap();"#;
const CHILD: &str = r#"
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_tool")).output().unwrap();
    assert_eq!(output.stdout, b"hello\n");"#;

/// A folder that is a Cargo project and a problem at once.
fn project(limit: &str, body: &str, tests: u32) -> Workspace {
    let problem = format!(
        "format = 1\ntitle = 'Tool'\nstatement = 'Say hello.'\ncrate.name = 'tool'\n{limit}\n\
         reference.file = 'src/main.rs'\nexamples = [{{ rust.file = 'tests/all.rs' }}]"
    );
    let tests = (0..tests).map(|number| format!("#[test] fn t{number}() {{ body() }}\n"));
    let workspace = Workspace::new();
    workspace
        .write("tool.toml", problem)
        .write("src/main.rs", r#"fn main() { println!("hello") }"#)
        .write(
            "tests/all.rs",
            format!("fn body() {{ {body} }}\n{}", String::from_iter(tests)),
        )
        .write(
            "Cargo.toml",
            "[package]\nname = 'tool'\nedition = '2024'\n[workspace]\n",
        );
    workspace
}

pub fn run() {
    if !is_installed("cargo-nextest") {
        return println!("  needs cargo-nextest");
    }
    for (what, limit, body) in [
        ("a loopback", "limits.network = 'loopback'", LOOPBACK),
        ("a child process", "limits.processes = 2", CHILD),
    ] {
        let [one, many] = [1, 1 + MORE_TESTS].map(|tests| project(limit, body, tests));
        let judge = |it: &Workspace| timed(&mut rjudge(it, &["run", "tool.toml", "src/main.rs"]));
        let peer = |it: &Workspace| timed(it.program(env!("CARGO")).args(["nextest", "run"]));
        let [judge_one, judge_many, peer_one, peer_many] = race(
            ROUNDS,
            [
                &|_| judge(&one),
                &|_| judge(&many),
                &|_| peer(&one),
                &|_| peer(&many),
            ],
        );
        let each = |many: Duration, one: Duration| many.saturating_sub(one) / MORE_TESTS;
        ratio(
            &format!("one more test with {what}, against nextest"),
            each(judge_many, judge_one),
            each(peer_many, peer_one),
            Target::AtMost(1.0),
        );
    }
}
