//! A program from stdin to stdout.

use rjudge_problem::compare::{Mode, Order};
use rjudge_problem::{Example, Problem, Stdin};

use super::starter::Starter;
use super::statement::Task;
use super::unit_test;

pub const STUB: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<&str> = input.split_whitespace().collect();
    todo!("print the answer for {words:?}")
}
"#;

const PROGRAM_RUNNER: &str = r#"//! The statement's examples.

use std::io::Write;
use std::process::{Command, Stdio};

fn output_for(arguments: &[&str], input: &'static str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_solution"));
    command.args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "the program failed");
    String::from_utf8(output.stdout).unwrap()
}
"#;

pub fn task(stdin: &Stdin) -> Task {
    match stdin {
        Stdin::Typed { layout, .. } => Task::Layout(layout.describe()),
        Stdin::Plain => Task::AsStated,
    }
}

pub fn starter(problem: &Problem, examples: &[Example]) -> Starter {
    let mut starter = Starter::new(problem, "src/main.rs", STUB);
    starter
        .files
        .push(("tests/examples.rs".to_owned(), tests(problem, examples)));
    starter
}

fn tests(problem: &Problem, examples: &[Example]) -> String {
    let comparison = &problem.comparison;
    let is_plain = problem.checker.is_none()
        && comparison.tolerance.is_none()
        && comparison.order == Order::Given
        && !comparison.ignore_case;
    let parts = match comparison.mode {
        Mode::Tokens => ".split_whitespace().collect::<Vec<_>>()",
        Mode::Lines => ".trim_end().lines().map(str::trim_end).collect::<Vec<_>>()",
        Mode::Exact => "",
    };
    let test = |(at, example): (usize, &Example)| {
        let run = format!(
            "let output = output_for(&{:?}, {:?});",
            example.arguments, example.input
        );
        let expected = example.output.as_ref()?;
        let check = if is_plain {
            format!("assert_eq!(output{parts}, {expected:?}{parts});")
        } else {
            format!(
                "// Other outputs than {expected:?} can be right, so this only shows yours. \
                 `rjudge try` judges it.\ndbg!(output);"
            )
        };
        Some(format!(
            "\n{}\n",
            unit_test::function(&format!("example_{}", at + 1), &[run, check])
        ))
    };
    PROGRAM_RUNNER.to_owned()
        + &examples
            .iter()
            .enumerate()
            .filter_map(test)
            .collect::<String>()
}
