//! Lists the places where a solution's function may be, and says what is wrong if none fits.
//!
//! The crate's root comes first, and the compiler resolves the name there, so `pub use`, macros and
//! traits mean what they mean in Rust. A module is searched only if the root lacks the name.

use cargo_metadata::diagnostic::Diagnostic;
use rjudge_base::{Location, nearest};
use rjudge_problem::submission::scan::ItemKind;
use rjudge_problem::submission::{EntryPoint, Outline, Placed, SOLUTION_TYPE, Source};

use super::role::Role;
use crate::build::diagnostics::compile_error::Complaint;
use crate::build::diagnostics::messages;

/// The compiler's codes for a name that does not exist.
const NOT_FOUND: [&str; 4] = ["E0412", "E0422", "E0425", "E0433"];
const NO_SUCH_MEMBER: &str = "E0599";
/// How many definitions of one name are tried for their way of taking arguments.
const MAX_DEFINITIONS: usize = 3;

/// A path by which the glue may reach the function.
pub struct Target<'a> {
    /// The module in which the name is looked up.
    pub module: Vec<String>,
    /// The type that the function belongs to, if it is not free.
    pub owner: Option<String>,
    /// The definitions that have this name. The glue passes arguments in the way that one takes them.
    pub definitions: Vec<&'a Placed>,
}

/// The targets in the order in which they count. An error stands where several modules tie.
pub fn targets<'a>(
    source: &Source,
    outline: &'a Outline,
    entry: &EntryPoint,
) -> Vec<Result<Target<'a>, Complaint>> {
    let (name, owner) = match entry {
        EntryPoint::Function(name) => (name.as_str(), SOLUTION_TYPE),
        EntryPoint::Type(owner) => ("new", owner.as_str()),
        EntryPoint::Main | EntryPoint::Crate(_) | EntryPoint::Package(..) => return Vec::new(),
    };
    let has_methods = outline.named(name).any(|it| it.is_function_of(Some(owner)));
    let has_free = outline
        .named(name)
        .any(|it| it.is_function_of(None) || it.is_import());
    let owners = match entry {
        EntryPoint::Function(_) if has_free && !has_methods => vec![None],
        EntryPoint::Function(_) => vec![Some(owner), None],
        _ => vec![Some(owner)],
    };
    let target = |module: &[String], owner: Option<&str>| Target {
        definitions: definitions(outline, name, owner, module),
        module: module.to_vec(),
        owner: owner.map(str::to_owned),
    };
    let at_root = owners.iter().map(|owner| Ok(target(&[], *owner)));
    let in_modules = owners.iter().filter_map(|owner| {
        let module = home(source, outline, name, *owner)?;
        Some(module.map(|module| target(module, *owner)))
    });
    at_root.chain(in_modules).collect()
}

/// The functions that `name` may stand for in `module`, the nearest first.
fn definitions<'a>(
    outline: &'a Outline,
    name: &str,
    owner: Option<&str>,
    module: &[String],
) -> Vec<&'a Placed> {
    let originals = outline.named(name).filter_map(|it| match &it.item.kind {
        ItemKind::Import { original } if owner.is_none() && original != name => {
            Some(original.as_str())
        }
        _ => None,
    });
    let named = originals.chain([name]).flat_map(|name| outline.named(name));
    let mut found: Vec<&Placed> = named.filter(|it| it.is_function_of(owner)).collect();
    found.sort_by_key(|it| {
        (
            it.path != module,
            !it.path.starts_with(module),
            it.path.len(),
        )
    });
    // A function in the module itself is the one that its name means there.
    if owner.is_none()
        && found
            .first()
            .is_some_and(|it| it.path == module && it.item.name == name)
    {
        found.retain(|it| it.path == module);
    }
    found.truncate(MAX_DEFINITIONS);
    found
}

/// The shallowest module below the root that defines or exports the function, or its `owner`.
fn home<'a>(
    source: &Source,
    outline: &'a Outline,
    name: &str,
    owner: Option<&str>,
) -> Option<Result<&'a [String], Complaint>> {
    let is_definition = |it: &Placed| {
        if owner.is_some() {
            it.is_type()
        } else {
            it.is_function_of(None)
        }
    };
    let offers = |it: &&Placed| {
        !it.path.is_empty() && (is_definition(it) || (it.is_import() && it.item.is_public))
    };
    let mut found: Vec<&Placed> = outline
        .named(owner.unwrap_or(name))
        .filter(offers)
        .collect();
    // In a crate of many solutions, each module has a `Solution` of its own.
    let has_function = |it: &Placed| {
        outline
            .named(name)
            .any(|function| function.is_function_of(owner) && function.path.starts_with(&it.path))
    };
    let rank = |it: &Placed| (owner.is_some() && !has_function(it), it.path.len());
    let best = found.iter().map(|it| rank(it)).min()?;
    found.retain(|it| rank(it) == best);
    let first = found[0];
    let Some(other) = found.iter().find(|it| it.path != first.path) else {
        return Some(Ok(&first.path));
    };
    let [one, other] = [first, other].map(|it| format!("{}::{}", it.path.join("::"), it.item.name));
    let text = format!(
        "{} has both `{one}` and `{other}`, so it is not clear which to judge\n\n\
         Choose one at the top of the file, as in `pub use {other};`.",
        source.name
    );
    Some(Err(Complaint::new(None, &text)))
}

/// Whether the glue failed only because the target does not exist.
pub fn is_missing(errors: &[&Diagnostic], target: &Target, name: &str) -> bool {
    errors.iter().all(|error| {
        let names = |name: &str| error.message.contains(&format!("`{name}`"));
        match messages::code(error) {
            Some(NO_SUCH_MEMBER) => names(name),
            Some(code) if NOT_FOUND.contains(&code) => {
                names(name) || target.owner.as_deref().is_some_and(names)
            }
            _ => false,
        }
    })
}

/// The complaint about a source in which the role's function was not found.
pub fn missing(source: &Source, outline: &Outline, role: &Role) -> Complaint {
    let name = role
        .signature()
        .map_or("main", |signature| &signature.entry.name);
    let state = if source.text.trim().is_empty() {
        "is empty".to_owned()
    } else {
        format!("does not define `{name}`")
    };
    let functions = outline.items.iter().filter(|it| it.function().is_some());
    let similar =
        nearest(name, functions.map(|it| it.item.name.as_str())).filter(|other| *other != name);
    let hint = match (similar, role.entry_point()) {
        (Some(other), _) => format!("Is `{other}` meant to be it?"),
        (None, EntryPoint::Function(_)) => {
            "Put it in `impl Solution`, or outside any `impl`.".to_owned()
        }
        (None, _) => String::new(),
    };
    let required = role.required().replace('\n', "\n    ");
    Complaint::new(
        None,
        &format!(
            "{} {state}. The problem needs:\n\n    {required}\n\n{hint}",
            source.name
        ),
    )
}

/// The complaint about a function that exists, but that the glue cannot call. `errors` are the
/// compiler's on the glue.
pub fn mismatch(
    source: &Source,
    role: &Role,
    definition: Option<&Placed>,
    errors: &[&Diagnostic],
) -> Complaint {
    let required = role.required().replace('\n', "\n    ");
    let written = definition.and_then(|placed| {
        let text = source.text_of(placed.file);
        let span = placed.function()?.span.clone();
        let location = Location::at(&source.name_of(placed.file), text, span.start);
        Some((
            location,
            format!(
                "fn {}",
                text[span].split_whitespace().collect::<Vec<_>>().join(" ")
            ),
        ))
    });
    let (location, written) = written.unzip();
    let reason = errors.first().map(|error| {
        let labels = error
            .spans
            .iter()
            .filter(|span| span.is_primary)
            .filter_map(|span| span.label.as_deref());
        std::iter::once(error.message.as_str())
            .chain(labels.take(1))
            .collect::<Vec<_>>()
            .join(": ")
    });
    let reason = reason
        .map(|reason| format!("The compiler says: {}", reason.replace("__glue::", "")))
        .unwrap_or_default();
    let without_spaces = |text: &str| text.replace("mut ", "").replace([' ', ','], "");
    let text = match (role.entry_point(), written) {
        (EntryPoint::Type(owner), _) => {
            format!(
                "the methods of `{owner}` do not match. The problem needs:\n\n    {required}\n\n{reason}"
            )
        }
        (_, Some(written)) if without_spaces(&written) != without_spaces(&required) => {
            format!(
                "the signature does not match\n\n    expected: {required}\n       found: {written}"
            )
        }
        _ => format!(
            "the judge cannot call this function. The problem needs:\n\n    {required}\n\n{reason}"
        ),
    };
    Complaint::new(location, &text)
}
