//! Checks the tests that are inputs with answers, in the problem file or in files of their own.

use std::sync::Arc;

use super::loader::{Loaded, Loader};
use super::{settings, test_files};
use crate::compare::Comparison;
use crate::format::secrecy;
use crate::format::spec::{self, At};
use crate::model::group::GroupId;
use crate::model::problem::{Problem, TestData, WrittenTest};
use crate::model::settings::Surroundings;
use crate::value::{Input, notation, wire};

/// The tests that one entry stands for. A `files` pattern may give many.
pub fn tests(
    loader: &Loader,
    problem: &Problem,
    written: &At<spec::Test>,
    is_public: bool,
    group: Option<GroupId>,
    surroundings: &Arc<Surroundings>,
) -> Loaded<Vec<WrittenTest>> {
    if let Some(answers) = written.answers.as_ref().filter(|_| written.files.is_none()) {
        return Err(loader.error(
            answers,
            "`answers` names the outputs of `files`; add `files`, or remove it",
        ));
    }
    let (place, data) = match (&written.input, &written.files, &written.output) {
        (Some(input), None, output) => {
            let data = inline(loader, problem, group, input, output.as_ref())?;
            (input.place(), vec![data])
        }
        (None, Some(pattern), None) => {
            let data = test_files::tests(loader, pattern, written.answers.as_ref())?;
            (pattern.place(), data)
        }
        _ => {
            let message =
                "a test has either `input` or `files`; with `files`, outputs go in `.ans` files";
            return Err(loader.error(written, message));
        }
    };
    let comparison = own_comparison(loader, written)?;
    let test = |data: TestData| {
        if problem.needs_written_answers() {
            require_an_answer(loader, written, &data)?;
        }
        Ok(WrittenTest {
            place: place.clone(),
            is_public,
            group,
            note: written.note.clone(),
            comparison,
            helper_args: written.args.clone(),
            hides_input: written.hide_input,
            shown_output: is_public
                .then(|| test_files::shown_output(loader, &data))
                .flatten(),
            surroundings: surroundings.clone(),
            data,
        })
    };
    data.into_iter().map(test).collect()
}

fn own_comparison(loader: &Loader, written: &spec::Test) -> Loaded<Option<Comparison>> {
    let Some(compare) = &written.compare else {
        return Ok(None);
    };
    if compare.checker.is_some() || compare.prefix {
        let message = "`checker` and `prefix` hold for all tests; move them to [compare]";
        return Err(loader.error(compare, message));
    }
    settings::comparison(loader, compare).map(Some)
}

fn require_an_answer(loader: &Loader, written: &At<spec::Test>, data: &TestData) -> Loaded<()> {
    match data {
        TestData::Inline { output: None, .. } => Err(loader.error(
            written,
            "this test has no answer; add its `output`, or a [reference]",
        )),
        TestData::Files {
            input,
            output: None,
        } => {
            let message = format!(
                "{} has no answer; add {}, `answers` or a [reference]",
                input.display(),
                input.with_extension("ans").display()
            );
            Err(loader.error(written, &message))
        }
        _ => Ok(()),
    }
}

fn inline(
    loader: &Loader,
    problem: &Problem,
    group: Option<GroupId>,
    input: &At<toml::Value>,
    output: Option<&At<toml::Value>>,
) -> Loaded<TestData> {
    let codec = problem.codec();
    let domain = problem.domain_of(group);
    let invalid = |at: &At<toml::Value>, what: &str, why: String| {
        secrecy::error(
            loader.file,
            &at.place(),
            &format!("this {what} does not have the declared types"),
            &why,
        )
    };
    let text = input.as_str().filter(|_| codec.signature().is_none());
    let values: Input = match (text, codec.typed()) {
        (Some(text), _) => codec.parse_input(domain, text),
        (None, Some(signature)) => notation::input_from_toml(signature, input),
        (None, None) => Err("a program's input is its stdin; put it in quotes".into()),
    }
    .map_err(|why| invalid(input, "input", why.to_string()))?;
    if let Some(breach) = domain.and_then(|domain| domain.check(&values).err()) {
        let message = |how: &dyn std::fmt::Display| {
            format!("this input breaks a constraint: {how}; correct one of them")
        };
        return Err(secrecy::error(
            loader.file,
            &input.place(),
            &message(&breach.rule),
            &message(&breach),
        ));
    }
    let output = output.map(|output| match (codec.signature(), &**output) {
        (Some(_), written) => {
            let ty = codec.answer_type(&values);
            notation::answer_from_toml(&ty, input, written)
                .map(|value| wire::encode_value(&ty, &value))
                .map_err(|why| invalid(output, "output", why.to_string()))
        }
        (None, toml::Value::String(text)) => Ok(text.clone().into_bytes()),
        (None, number @ toml::Value::Integer(_)) => Ok(format!("{number}\n").into_bytes()),
        (None, _) => Err(invalid(
            output,
            "output",
            "a program's output is text; put it in quotes".into(),
        )),
    });
    Ok(TestData::Inline {
        input: text.map_or_else(|| codec.store_input(&values), |text| text.into()),
        output: output.transpose()?,
    })
}
