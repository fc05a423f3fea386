//! A struct that is made once for each test, and then driven by calls.

use rjudge_problem::submission::Source;
use rjudge_problem::value::{Method, Value};
use rjudge_problem::{Calls, Example, Problem};

use super::function::{self, method_stub};
use super::starter::Starter;
use super::unit_test::{self, Calling, arguments, assertion};

fn methods(calls: &Calls) -> &[Method] {
    calls
        .signature
        .design
        .as_ref()
        .map_or(&[], |(_, methods)| methods)
}

pub fn starter(problem: &Problem, type_name: &str, calls: &Calls, examples: &[Example]) -> Starter {
    let statements = |input: &[Value], answer: &Value| {
        statements(
            problem,
            type_name,
            calls,
            &Calling::of_starter(problem),
            input,
            answer,
        )
    };
    let tests = unit_test::examples(type_name, examples, statements);
    function::library(problem, &calls.signature, &stub(type_name, calls), tests)
}

pub fn stub(type_name: &str, calls: &Calls) -> String {
    let constructor = method_stub(&calls.signature.entry, " -> Self");
    let methods: String = methods(calls)
        .iter()
        .map(|method| format!("\n{}", method_stub(method, "")))
        .collect();
    format!("pub struct {type_name} {{}}\n\nimpl {type_name} {{\n{constructor}{methods}}}\n")
}

pub fn counterexample(
    problem: &Problem,
    type_name: &str,
    calls: &Calls,
    source: &Source,
    input: &[Value],
    expected: &Value,
) -> String {
    let calling = Calling::of(source, &problem.kind.entry_point());
    unit_test::counterexample(
        &calls.signature,
        statements(problem, type_name, calls, &calling, input, expected),
    )
}

fn statements(
    problem: &Problem,
    type_name: &str,
    calls: &Calls,
    calling: &Calling,
    input: &[Value],
    expected: &Value,
) -> Vec<String> {
    let constructed = arguments(&calls.signature.entry.params, input, calling, None);
    let of_methods = Calling {
        takes_slices: calling.takes_slices,
        ..Calling::declared(false)
    };
    let mut lines = vec![
        "#[allow(unused_mut)]".to_owned(),
        format!("let mut object = {type_name}::new({constructed});"),
    ];
    // The first reply is the constructor's.
    let replies = expected.items().iter().skip(1);
    for (call, reply) in input
        .last()
        .map_or(&[][..], Value::items)
        .iter()
        .zip(replies)
    {
        let Value::Call(position, values) = call else {
            continue;
        };
        let method = &methods(calls)[*position];
        let call = format!(
            "object.{}({})",
            method.name,
            arguments(&method.params, values, &of_methods, None)
        );
        lines.extend(assertion(problem, &method.declared_returns, &call, reply));
    }
    lines
}
