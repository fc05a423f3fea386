//! Checks that a function returns standard types, where the starter and the reference both do.
//!
//! A type of the student's own could claim to equal whatever a test expects.

use std::collections::BTreeSet;
use std::time::Duration;

use rjudge_base::HostError;
use rjudge_problem::BuildSettings;
use rjudge_problem::submission::{Outline, Placed, Source, pieces};
use serde::{Deserialize, Serialize};

use super::own_crate::OwnCrate;
use super::test_unit::{self, RUNNER_ALIAS};
use crate::build::builder::Builder;
use crate::build::compiler::probe::Probe;
use crate::build::compiler::rustc::{self, Refusal};
use crate::build::compiler::unit::Product;
use crate::build::diagnostics::messages::code;

/// The compiler repeats this text from the runner's trait.
pub(super) const NOT_STANDARD: &str = "not a standard type";
const CANNOT_INFER: [&str; 2] = ["E0282", "E0283"];
#[rustfmt::skip]
const STANDARD_WORDS: [&str; 42] = [
    "Arc", "BTreeMap", "BTreeSet", "BinaryHeap", "Box", "Cow", "Duration", "HashMap", "HashSet",
    "LinkedList", "Option", "Ordering", "ParseFloatError", "ParseIntError", "PathBuf", "Range", "Rc",
    "Result", "String", "Vec", "VecDeque", "bool", "char", "collections", "f32", "f64", "i128", "i16",
    "i32", "i64", "i8", "io", "isize", "mut", "std", "str", "u128", "u16", "u32", "u64", "u8", "usize",
];

/// A function that must return standard types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypedFunction {
    modules: Vec<String>,
    pub owner: Option<String>,
    pub name: String,
    /// The return type as the starter has it.
    pub returns: String,
    /// The reference's signature from its name on, if it is a free function with no type parameter.
    signature: Option<String>,
}

fn signature<'a>(source: &'a Source, function: &Placed) -> Option<&'a str> {
    source
        .text_of(function.file)
        .get(function.function()?.span.clone())
}

/// The return type of `function`, if it is spelled with standard types and type parameters alone.
fn standard_return<'a>(
    source: &'a Source,
    outline: &Outline,
    function: &Placed,
) -> Option<&'a str> {
    let (_, returns) = signature(source, function)?.rsplit_once("->")?;
    let is_standard = |word: &str| {
        let is_parameter =
            word.len() == 1 || word.starts_with(|it: char| it == '\'' || it.is_ascii_digit());
        (STANDARD_WORDS.contains(&word) || is_parameter)
            && !outline.named(word).any(Placed::is_type)
    };
    let words = returns.split(|it: char| !it.is_alphanumeric() && !"_'".contains(it));
    let is_whole = returns.matches('(').count() == returns.matches(')').count();
    (is_whole && words.filter(|it| !it.is_empty()).all(is_standard)).then(|| returns.trim())
}

impl TypedFunction {
    /// The functions for which `starter` and `reference` both declare standard types.
    pub fn agreed(starter: &Source, reference: &Source) -> Vec<Self> {
        let (given, solved) = (Outline::of(starter), Outline::of(reference));
        let agreed = solved.items.iter().filter_map(|function| {
            standard_return(reference, &solved, function)?;
            let written = signature(reference, function)?;
            let (generics, _) = written.split_once('(')?;
            let is_generic = generics.contains(char::is_uppercase) || written.contains("impl ");
            let mut typed = Self {
                modules: function.path.clone(),
                owner: function.owner().map(str::to_owned),
                name: function.item.name.clone(),
                returns: String::new(),
                signature: (!is_generic && function.owner().is_none())
                    .then(|| written.replace('\n', " "))
                    .filter(|it| !it.contains("//")),
            };
            typed.returns = standard_return(starter, &given, typed.find(&given)?)?.to_owned();
            Some(typed)
        });
        agreed.collect()
    }

    fn find<'a>(&self, outline: &'a Outline) -> Option<&'a Placed> {
        let mut namesakes = outline.named(&self.name);
        namesakes.find(|it| it.path == self.modules && it.is_function_of(self.owner.as_deref()))
    }

    /// Two lines of code. The first checks the function alone, and the second checks it with the
    /// reference's arguments.
    fn checks(&self) -> String {
        let module: String = self.modules.iter().map(|it| format!("{it}::")).collect();
        let owner: String = self.owner.iter().map(|it| format!("{it}::")).collect();
        let path = format!("crate::{module}{owner}{}", self.name);
        let alone = format!("const _: fn() = || crate::{RUNNER_ALIAS}::returns_standard({path});");
        let with_arguments = self.signature.as_ref().map(|signature| {
            format!(
                "const _: fn() = || {{ use crate::{module}*; fn {signature} {{ loop {{}} }} \
                 crate::{RUNNER_ALIAS}::returns_standard_like({}, {path}) }};",
                self.name
            )
        });
        format!("{alone}\n{}\n", with_arguments.unwrap_or_default())
    }
}

/// Those of `functions` that return a type of the crate's own. With `is_for_tests`, the crate is
/// compiled with `cfg(test)`.
pub async fn with_own_types<'a>(
    builder: &Builder,
    own: &OwnCrate,
    functions: &'a [TypedFunction],
    is_for_tests: bool,
    settings: &BuildSettings,
    time: Duration,
) -> Result<Vec<&'a TypedFunction>, HostError> {
    let may_have_types = !settings.crates.is_empty()
        || ["struct", "enum", "union", "trait"]
            .iter()
            .any(|it| own.source.mentions(it));
    if functions.is_empty() || !may_have_types {
        return Ok(Vec::new());
    }
    let mut unit = if is_for_tests {
        own.again(
            &pieces::without_tests(&own.source),
            Product::Tests,
            settings,
            time,
        )
    } else {
        own.again(&own.source, Product::Library, settings, time)
    };
    unit.libraries
        .push(test_unit::runner(builder, own.variant).await?);
    unit.probe = Some(Probe::Check);
    unit.flags.push("--cap-lints=allow".to_owned());
    let root = &mut unit.files[0].1;
    *root += &format!("\n{}", test_unit::link_runner());
    let first_line = root.matches('\n').count() + 1;
    root.extend(functions.iter().map(TypedFunction::checks));
    let errors = match rustc::compile_cached(builder, &unit).await? {
        Ok(_) => return Ok(Vec::new()),
        Err(Refusal::Errors(found)) => found.errors,
        // The crate alone compiled within these limits, so this is no accident.
        Err(Refusal::TooCostly(_)) => return Ok(functions.iter().collect()),
    };
    let lines_where =
        |is_it: &dyn Fn(&cargo_metadata::diagnostic::Diagnostic) -> bool| -> BTreeSet<usize> {
            let spans = errors
                .iter()
                .filter(|it| is_it(it))
                .flat_map(|it| &it.spans);
            let spans = spans.filter(|span| span.is_primary && span.file_name == unit.root);
            spans
                .filter_map(|span| span.line_start.checked_sub(first_line))
                .collect()
        };
    let refuted = lines_where(&|error| error.message == NOT_STANDARD);
    let generic = lines_where(&|error| code(error).is_some_and(|it| CANNOT_INFER.contains(&it)));
    let failed = lines_where(&|_| true);
    let outline = Outline::of(&own.source);
    let is_own = |(position, function): &(usize, &TypedFunction)| {
        let [alone, with_arguments] = [2 * position, 2 * position + 1];
        // A return type that depends on a type parameter could be anything.
        let is_unknown = generic.contains(&alone)
            && failed.contains(&with_arguments)
            && (function.find(&outline))
                .is_none_or(|it| standard_return(&own.source, &outline, it).is_none());
        refuted.contains(&alone) || refuted.contains(&with_arguments) || is_unknown
    };
    Ok(functions
        .iter()
        .enumerate()
        .filter(is_own)
        .map(|(_, it)| it)
        .collect())
}
