//! Works out which kind of exercise a problem file describes.

use super::loader::{Loaded, Loader};
use super::{code, crate_exercise};
use crate::format::spec::{At, Spec};
use crate::model::codec::{Calls, Stdin};
use crate::model::kind::Kind;
use crate::submission::Source;
use crate::value::{Cases, Layout, OwnTypes, Param, Signature, Type};

pub fn kind(loader: &Loader, spec: &Spec, id: &str, starter: Option<&Source>) -> Loaded<Kind> {
    let kind = match (&spec.signature, &spec.interactor) {
        (_, Some(interactor)) if spec.crate_table.is_some() => {
            return Err(loader.error(
                interactor,
                "a crate is judged by its tests; remove [crate] or the interactor",
            ));
        }
        (signature, None) if let Some(table) = &spec.crate_table => {
            let calls = signature
                .as_ref()
                .map(|signature| calls(loader, spec, signature))
                .transpose()?;
            Kind::Crate(crate_exercise::exercise(
                loader, spec, table, id, calls, starter,
            )?)
        }
        (Some(_), Some(interactor)) => {
            let message = "an interactive solution is a program; replace `signature` with `inputs`";
            return Err(loader.error(interactor, message));
        }
        (Some(signature), None) => {
            let calls = calls(loader, spec, signature)?;
            match calls.signature.design.clone() {
                Some((type_name, _)) => Kind::Design { type_name, calls },
                None => Kind::Function(calls),
            }
        }
        (None, Some(interactor)) => Kind::Interactive {
            stdin: stdin(loader, spec)?,
            interactor: code::helper(loader, interactor)?,
        },
        (None, None) => Kind::Program(stdin(loader, spec)?),
    };
    if let Some(cases) = spec.cases.as_ref().filter(|_| spec.inputs.is_none()) {
        return Err(loader.error(
            cases,
            "`cases` describes a program's stdin; add `inputs`, or remove it",
        ));
    }
    if let Some(types) = spec
        .types
        .as_ref()
        .filter(|_| kind.codec().typed().is_none())
    {
        return Err(loader.error(
            types,
            "nothing uses these types; add a `signature` or `inputs`, or remove them",
        ));
    }
    let has_prefix = |signature: &Signature| {
        let changed = signature
            .changed_in_place()
            .map(|position| &signature.inputs[position].ty);
        matches!(
            (&signature.entry.returns, changed),
            (Type::Int(_), Some(Type::Vec(_)))
        )
    };
    match &spec.compare {
        Some(compare) if compare.prefix && !kind.codec().signature().is_some_and(has_prefix) => {
            let message =
                "`prefix` needs a function that takes a `&mut Vec` and returns a length; remove it";
            Err(loader.error(compare, message))
        }
        _ => Ok(kind),
    }
}

fn own_types(loader: &Loader, spec: &Spec) -> Loaded<OwnTypes> {
    let Some(written) = &spec.types else {
        return Ok(OwnTypes::default());
    };
    OwnTypes::parse(written)
        .map_err(|why| loader.error(written, &format!("the types cannot be used: {why}")))
}

fn calls(loader: &Loader, spec: &Spec, written: &At<String>) -> Loaded<Calls> {
    if let Some(extra) = spec.inputs.as_ref().or(spec.layout.as_ref()) {
        let message =
            "this describes a program's stdin, but there is a `signature`; remove one of them";
        return Err(loader.error(extra, message));
    }
    let signature = Signature::parse_with(written, own_types(loader, spec)?)
        .map_err(|why| loader.error(written, &format!("the signature cannot be used: {why}")))?;
    Ok(Calls {
        signature,
        judges_prefix: spec.compare.as_ref().is_some_and(|compare| compare.prefix),
    })
}

fn stdin(loader: &Loader, spec: &Spec) -> Loaded<Stdin> {
    let Some(inputs) = &spec.inputs else {
        return match &spec.layout {
            Some(layout) => Err(loader.error(
                layout,
                "a layout needs types; add `inputs = \"n: usize, …\"`",
            )),
            None => Ok(Stdin::Plain),
        };
    };
    let types = own_types(loader, spec)?;
    let params = Param::parse_list(inputs, &types)
        .map_err(|why| loader.error(inputs, &format!("the inputs cannot be used: {why}")))?;
    let text = match &spec.layout {
        Some(layout) => layout.to_string(),
        None => Layout::default_text(&params),
    };
    let layout = Layout::parse(&params, &text)
        .map_err(|why| loader.error(spec.layout.as_ref().unwrap_or(inputs), &why.to_string()))?;
    let cases = spec.cases.as_ref().map(|cases| {
        Cases::parse(&params, &cases.count, &cases.total)
            .map_err(|why| loader.error(cases, &format!("`cases` cannot be used: {why}")))
    });
    let layout = layout.with_cases(cases.transpose()?);
    let unconstrained = layout
        .domain(toml::Table::new())
        .map_err(|error| loader.error(inputs, &error.message))?;
    Ok(Stdin::Typed {
        signature: Box::new(Signature {
            types,
            ..Signature::function("main", layout.whole_params(), Type::String)
        }),
        layout: Box::new(layout),
        unconstrained: Box::new(unconstrained),
    })
}
