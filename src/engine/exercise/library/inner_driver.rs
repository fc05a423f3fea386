//! Puts a driver inside a crate, which is then built as a solution to the driver's signature. Pure.

use rjudge_problem::Driver;
use rjudge_problem::submission::{Outline, SOLUTION_TYPE, Source, tokens};

use crate::build::{CompileError, with_test_module};

const MODULE: &str = "rjudge_driver";

/// `source` with the driver as a child of `module`, and with its function imported at the root.
pub fn with_driver(
    source: &Source,
    driver: &Driver,
    module: &[String],
) -> Result<Source, CompileError> {
    let name = &driver.calls.signature.entry.name;
    // The glue would call such a method in place of the driver.
    if Outline::of(source)
        .named(name)
        .any(|it| it.is_function_of(Some(SOLUTION_TYPE)))
    {
        let why = format!("`{SOLUTION_TYPE}::{name}` has the name of the driver; rename it");
        return Err(CompileError::plain(&why));
    }
    let code = with_visible_function(&driver.source.text, name);
    let mut declaration =
        format!("mod {MODULE} {{ #[allow(unused_imports)] use super::*; {code}\n}} ");
    let mut source = source.clone();
    let mut child = MODULE;
    // A module may be private to its parent, so each one on the way passes the function on.
    for depth in (0..=module.len()).rev() {
        declaration += &format!("pub(crate) use self::{child}::{name};");
        source = with_test_module(&source, &module[..depth], &declaration)?.0;
        child = module[..depth].last().map_or("", String::as_str);
        declaration.clear();
    }
    Ok(source)
}

fn with_visible_function(code: &str, name: &str) -> String {
    let find = |stream: proc_macro2::TokenStream| {
        let level = Vec::from_iter(stream);
        tokens::split_items(&level).into_iter().find_map(|item| {
            match tokens::split_attributes(item).1 {
                [keyword, own, ..]
                    if tokens::is_word(keyword, "fn") && tokens::is_word(own, name) =>
                {
                    Some(keyword.span().byte_range().start)
                }
                _ => None,
            }
        })
    };
    let mut code = code.to_owned();
    if let Some(offset) = tokens::with_tokens(&code, find).flatten() {
        code.insert_str(offset, "pub(crate) ");
    }
    code
}
