//! A function of typed arguments, as on LeetCode.

use rjudge_problem::submission::{Outline, Source};
use rjudge_problem::value::{Method, Param, Signature, Spelling, Type, Value};
use rjudge_problem::{Calls, Example, Problem};

use super::starter::Starter;
use super::unit_test::{self, Calling, arguments, assertion, literal};
use crate::build::nodes;

pub fn starter(problem: &Problem, calls: &Calls, examples: &[Example]) -> Starter {
    let statements = |input: &[Value], answer: &Value| {
        statements(problem, calls, &Calling::of_starter(problem), input, answer)
    };
    let tests = unit_test::examples(&calls.signature.entry.name, examples, statements);
    library(problem, &calls.signature, &stub(problem, calls), tests)
}

/// A library of `stub`, its `tests`, and the node types that the signature needs.
pub fn library(problem: &Problem, signature: &Signature, stub: &str, tests: String) -> Starter {
    let mut types = Vec::new();
    if signature.mentions(&Type::List) {
        types.push(format!("{}\n{}", nodes::LIST, nodes::BUILD_LIST));
    }
    if signature.mentions(&Type::Tree) {
        types.push(format!(
            "{}\n{}\n{}",
            nodes::TREE_IMPORTS,
            nodes::TREE,
            nodes::BUILD_TREE
        ));
    }
    let modules = if types.is_empty() {
        ""
    } else {
        "mod nodes;\n\npub use nodes::*;\n"
    };
    let declarations = format!("#[cfg(test)]\nmod examples;\n{modules}");
    let mut starter = Starter::new(
        problem,
        "src/lib.rs",
        &format!("{declarations}{}\n{stub}", preamble(signature)),
    );
    if let Some(own) = &problem.starter {
        let outline = Outline::of(own);
        for missing in signature
            .types
            .each
            .iter()
            .filter(|it| outline.named(&it.name).next().is_none())
        {
            starter.files[0].1 += &format!("\n{}", missing.source);
        }
        // The author's file may start with inner attributes, so these go at its end.
        starter.files[0].1 += &format!("\n{declarations}");
    }
    starter.files.push(("src/examples.rs".to_owned(), tests));
    starter
        .files
        .extend((!types.is_empty()).then(|| ("src/nodes.rs".to_owned(), types.join("\n"))));
    starter
}

/// The imports and the problem's own types, which come before the stub.
fn preamble(signature: &Signature) -> String {
    let mut text = signature.collection_imports();
    if signature.mentions(&Type::Tree) {
        text += nodes::TREE_IMPORTS;
    }
    if !signature.types.each.is_empty() {
        text += &format!("\n{}", signature.types.source());
    }
    text
}

/// The signature for a statement, after the problem's own types.
pub fn declaration(signature: &Signature) -> String {
    format!("{}\n{signature}", signature.types.source())
        .trim_start()
        .to_owned()
}

/// `stub` as a single file. The judge supplies the node types, so they are only shown.
pub fn with_node_comments(signature: &Signature, stub: &str) -> String {
    let nodes = [(Type::List, nodes::LIST), (Type::Tree, nodes::TREE)];
    let lines = nodes
        .iter()
        .filter(|(ty, _)| signature.mentions(ty))
        .flat_map(|(_, text)| text.lines());
    let shown: String = lines.map(|line| format!("// {line}\n")).collect();
    format!("{shown}{}\n{stub}", preamble(signature))
        .trim_start()
        .to_owned()
}

pub fn stub(problem: &Problem, calls: &Calls) -> String {
    let method = method_stub(&calls.signature.entry, "");
    if unit_test::starts_free(problem) {
        method
            .lines()
            .map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)))
            .collect()
    } else {
        format!("pub struct Solution;\n\nimpl Solution {{\n{method}}}\n")
    }
}

/// The body mentions every parameter, so that the compiler does not warn of unused ones.
pub fn method_stub(method: &Method, returns: &str) -> String {
    let shown = |param: &Param| format!("{0} = {{{0}:?}}", param.name.trim_start_matches("r#"));
    let mentioned: Vec<String> = method.params.iter().map(shown).collect();
    let message = if mentioned.is_empty() {
        String::new()
    } else {
        format!("\"{}\"", mentioned.join(", "))
    };
    format!("    pub {method}{returns} {{\n        todo!({message})\n    }}\n")
}

pub fn counterexample(
    problem: &Problem,
    calls: &Calls,
    source: &Source,
    input: &[Value],
    expected: &Value,
) -> String {
    let calling = Calling::of(source, &problem.kind.entry_point());
    unit_test::counterexample(
        &calls.signature,
        statements(problem, calls, &calling, input, expected),
    )
}

/// The statements of a test that calls the function on `input`.
pub fn statements(
    problem: &Problem,
    calls: &Calls,
    calling: &Calling,
    input: &[Value],
    expected: &Value,
) -> Vec<String> {
    let entry = &calls.signature.entry;
    let changed = calls.signature.changed_in_place();
    let owner = if calling.is_free { "" } else { "Solution::" };
    let call = format!(
        "{owner}{}({})",
        entry.name,
        arguments(&entry.params, input, calling, changed)
    );
    let Some(position) = changed else {
        return assertion(problem, &entry.declared_returns, &call, expected);
    };
    let Param {
        name, declared: ty, ..
    } = &entry.params[position];
    let mut lines = vec![format!(
        "let mut {name}: {} = {};",
        ty.spell(Spelling::Local),
        literal(ty, &input[position])
    )];
    let (returned, after) = match expected.items() {
        [returned, after] if entry.returns != Type::Unit => (returned, after),
        _ => (&Value::Null, expected),
    };
    lines.extend(assertion(problem, &entry.declared_returns, &call, returned));
    if calls.judges_prefix {
        lines.push(format!("{name}.truncate({returned});"));
    }
    lines.extend(assertion(problem, ty, name, after));
    lines
}
