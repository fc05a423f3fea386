//! The Cargo project that a student starts from. It is made of a problem's public parts only.

use std::path::PathBuf;

use crate::build::nodes;
use crate::build::unit_test::{self, Calling};
use crate::compare::{Mode, Order};
use crate::problem::{Edition, Example, Problem};
use crate::report::statement;
use crate::value::{Method, Signature, Type};

pub fn main_file(problem: &Problem) -> &'static str {
    if problem.interface.function().is_some() {
        "src/lib.rs"
    } else {
        "src/main.rs"
    }
}

/// `name` is how `rjudge run` finds the problem from inside the project.
pub fn files(
    problem: &Problem,
    name: &str,
    examples: &[Example],
    language: &str,
) -> Vec<(PathBuf, String)> {
    let mut files = vec![
        ("Cargo.toml", manifest(problem, name)),
        ("README.md", statement::markdown(problem, language)),
        (".gitignore", "/target\n".to_owned()),
    ];
    match problem.interface.function() {
        Some(signature) => {
            let nodes = node_types(signature);
            let modules = if nodes.is_some() {
                "mod nodes;\n\npub use nodes::*;\n"
            } else {
                ""
            };
            files.push((
                "src/lib.rs",
                format!(
                    "#[cfg(test)]\nmod examples;\n{modules}{}",
                    function_stub(signature)
                ),
            ));
            files.push((
                "src/examples.rs",
                function_tests(problem, signature, examples),
            ));
            files.extend(nodes.map(|text| ("src/nodes.rs", text)));
        }
        None if problem.interactor.is_some() => {
            files.push(("src/main.rs", INTERACTIVE_STUB.to_owned()))
        }
        None => files.extend([
            ("src/main.rs", PROGRAM_STUB.to_owned()),
            ("tests/examples.rs", program_tests(problem, examples)),
        ]),
    }
    files
        .into_iter()
        .map(|(path, text)| (path.into(), text))
        .collect()
}

/// The starter for an editor that holds one file. The judge supplies the node types, so they are only shown.
#[cfg(feature = "server")]
pub fn single_file(problem: &Problem) -> String {
    let Some(signature) = problem.interface.function() else {
        return if problem.interactor.is_some() {
            INTERACTIVE_STUB
        } else {
            PROGRAM_STUB
        }
        .to_owned();
    };
    let nodes = [(Type::List, nodes::LIST), (Type::Tree, nodes::TREE)];
    let lines = nodes
        .iter()
        .filter(|(kind, _)| signature.mentions(kind))
        .flat_map(|(_, text)| text.lines());
    let shown: String = lines.map(|line| format!("// {line}\n")).collect();
    (shown + &function_stub(signature)).trim_start().to_owned()
}

fn manifest(problem: &Problem, name: &str) -> String {
    let edition = problem.build.edition.unwrap_or(Edition::Rust2024).year();
    let crates: String = problem
        .build
        .crates
        .iter()
        .map(|(name, wanted)| format!("{name} = {}\n", wanted.dependency()))
        .collect();
    format!(
        "[package]\nname = \"solution\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n\n\
         [package.metadata.rjudge]\nproblem = {}\n\n\
         # The judge allows the standard library and what is listed here now; it ignores additions.\n[dependencies]\n{crates}\n\
         # Keeps this project out of any workspace around it.\n[workspace]\n",
        toml::Value::from(name)
    )
}

fn node_types(signature: &Signature) -> Option<String> {
    let list = signature
        .mentions(&Type::List)
        .then(|| format!("{}\n{}", nodes::LIST, nodes::BUILD_LIST));
    let tree = signature.mentions(&Type::Tree).then(|| {
        format!(
            "use std::{{cell::RefCell, rc::Rc}};\n\n{}\n{}",
            nodes::TREE,
            nodes::BUILD_TREE
        )
    });
    Some(list.into_iter().chain(tree).collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty())
}

fn function_stub(signature: &Signature) -> String {
    let text = if signature.mentions(&Type::Tree) {
        "use std::{cell::RefCell, rc::Rc};\n"
    } else {
        ""
    };
    let stub = |method: &Method, returns: &str| {
        let mentioned: Vec<String> = method
            .params
            .iter()
            .map(|param| format!("{0} = {{{0}:?}}", param.name.trim_start_matches("r#")))
            .collect();
        let message = if mentioned.is_empty() {
            String::new()
        } else {
            format!("\"{}\"", mentioned.join(", "))
        };
        format!("    pub {method}{returns} {{\n        todo!({message})\n    }}\n")
    };
    match &signature.design {
        None => format!(
            "{text}\npub struct Solution;\n\nimpl Solution {{\n{}}}\n",
            stub(&signature.entry, "")
        ),
        Some((name, methods)) => {
            let methods: String = methods
                .iter()
                .map(|method| format!("\n{}", stub(method, "")))
                .collect();
            format!(
                "{text}\npub struct {name} {{}}\n\nimpl {name} {{\n{}{methods}}}\n",
                stub(&signature.entry, " -> Self")
            )
        }
    }
}

fn function_tests(problem: &Problem, signature: &Signature, examples: &[Example]) -> String {
    let test = |(at, example): (usize, &Example)| {
        let statements = unit_test::statements(
            problem,
            &Calling::default(),
            &example.values,
            example.answer.as_ref()?,
        )?;
        Some(format!(
            "\n{}\n",
            unit_test::function(&format!("example_{}", at + 1), &statements)
        ))
    };
    let tests: String = examples.iter().enumerate().filter_map(test).collect();
    format!(
        "//! The statement's examples of `{}`.\n\nuse super::*;\n{tests}",
        signature
            .design
            .as_ref()
            .map_or(&signature.entry.name, |(name, _)| name)
    )
}

const PROGRAM_STUB: &str = r#"fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<&str> = input.split_whitespace().collect();
    todo!("print the answer for {words:?}")
}
"#;

const INTERACTIVE_STUB: &str = r#"fn main() {
    // `println!` sends its line at once. With `print!` or a `BufWriter`, flush before you read.
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    todo!("reply to {first:?}")
}
"#;

const PROGRAM_RUNNER: &str = r#"//! The statement's examples.

use std::io::Write;
use std::process::{Command, Stdio};

fn output_for(input: &'static str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_solution"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "the program failed");
    String::from_utf8(output.stdout).unwrap()
}
"#;

fn program_tests(problem: &Problem, examples: &[Example]) -> String {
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
        let run = format!("let output = output_for({:?});", example.input);
        let expected = example.output.as_ref()?;
        let check = if is_plain {
            format!("assert_eq!(output{parts}, {expected:?}{parts});")
        } else {
            format!(
                "// Other outputs than {expected:?} can be right, so this only shows yours. `rjudge try` judges it.\ndbg!(output);"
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
