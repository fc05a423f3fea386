//! Asks the compiler for the code of the tests that macros make.

use proc_macro2::TokenTree;
use rjudge_base::HostError;
use rjudge_problem::submission::{Source, pieces, tokens};

use super::test_unit::{self, TestRecipe};
use crate::build::builder::Builder;
use crate::build::compiler::probe::Probe;
use crate::build::compiler::rustc;

/// The macros that stay as they are written, because a reader knows them.
#[rustfmt::skip]
const KEPT_MACROS: [&str; 9] = [
    "assert", "assert_eq", "assert_ne", "format", "matches", "panic", "println", "unreachable", "vec",
];
/// This starts a string that holds the call of such a macro.
const MARK: &str = "\u{1}";

pub struct Expansion {
    pub source: Source,
    /// The module of `source` that holds the tests.
    pub top: Vec<String>,
}

/// Returns `None` if the compiler cannot expand them.
pub async fn expand_tests(
    builder: &Builder,
    recipe: TestRecipe<'_>,
) -> Result<Option<Expansion>, HostError> {
    let keep = |name: &str| {
        format!(
            "macro_rules! {name} {{ ($($part:tt)*) => \
             {{ concat!({MARK:?}, \"{name}!(\", stringify!($($part)*), \")\") }} }} "
        )
    };
    let mut tests = recipe.tests.clone();
    let first_item = pieces::pieces(&tests, &[])
        .first()
        .map_or(0, |it| it.code_start);
    tests
        .text
        .insert_str(first_item, &String::from_iter(KEPT_MACROS.map(keep)));
    let runner = test_unit::runner(builder, recipe.own.variant).await?;
    let recipe = TestRecipe {
        tests: &tests,
        ..recipe
    };
    let Ok(mut unit) = recipe.unit(&runner) else {
        return Ok(None);
    };
    unit.probe = Some(Probe::Expansion);
    let Ok(compiled) = rustc::compile_cached(builder, &unit).await? else {
        return Ok(None);
    };
    let prefix = recipe.prefix();
    Ok(Some(Expansion {
        source: Source::new(
            &tests.name,
            with_kept_macros(&String::from_utf8_lossy(&compiled.bytes)),
        ),
        top: prefix.split_terminator("::").map(str::to_owned).collect(),
    }))
}

fn with_kept_macros(expanded: &str) -> String {
    let mut calls = Vec::new();
    let mut visit = |level: &[TokenTree]| {
        for token in level {
            let text = tokens::string(token).filter(|it| it.len() > MARK.len());
            let call = text.and_then(|it| Some(it.strip_prefix(MARK)?.to_owned()));
            calls.extend(call.map(|it| (token.span().byte_range(), it)));
        }
    };
    tokens::with_tokens(expanded, |stream| tokens::each_level(stream, &mut visit));
    calls.sort_by_key(|(range, _)| range.start);
    let mut text = String::new();
    let mut end = 0;
    for (range, call) in calls {
        text.extend([&expanded[end..range.start], &call]);
        end = range.end;
    }
    text + &expanded[end..]
}
