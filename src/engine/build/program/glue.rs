//! The code that joins a function to the harness.

use std::fmt::Write;

use rjudge_problem::submission::{FileId, MAX_CLIMBS, Outline, Placed, SOLUTION_TYPE, Source};
use rjudge_problem::value::{Method, Signature, Type};

use super::entry_point::Target;
use super::nodes;
use super::role::Role;
use super::transport::Transport;
use crate::build::compiler::layout::PARENT_MODULE;
use crate::build::compiler::rustc::GLUE_FILE;

/// What a submission's own `main` is renamed to. It has the same length, so no position moves.
pub const RENAMED_MAIN: &str = "m41n";
/// A source with `#![no_std]` has no prelude, so each module of the glue brings its own.
const PRELUDE: &str = "extern crate std;\nuse std::prelude::v1::*;\nuse std::vec;\n";

/// The main file with the glue appended, and with every byte of the original at its old offset.
pub fn main_file(source: &Source, outline: &Outline) -> String {
    let mut text = source.text.clone();
    for own_main in own_mains(outline) {
        text.replace_range(own_main..own_main + RENAMED_MAIN.len(), RENAMED_MAIN);
    }
    // A file from a crate of many solutions takes `Solution` and the node types from its parent.
    for &offset in &outline.stray_supers {
        let is_visibility = text[..offset].trim_end().ends_with("pub(");
        let replacement = if is_visibility {
            "crate"
        } else {
            PARENT_MODULE
        };
        text.replace_range(offset..offset + replacement.len(), replacement);
    }
    let up = "../".repeat(MAX_CLIMBS + 1);
    format!("{text}\n::core::include!(\"{up}{GLUE_FILE}\");\n")
}

/// The offset of the name of each `fn main` in the main file.
fn own_mains(outline: &Outline) -> impl Iterator<Item = usize> {
    let in_main_file = outline.mains().filter(|it| it.file == FileId::Main);
    in_main_file.filter_map(|it| Some(it.function()?.span.start))
}

/// Each distinct glue that may fit `target`, with the definition that it was written for. The last
/// passes the arguments just as the problem declares them.
pub fn variants<'a>(
    source: &Source,
    outline: &Outline,
    role: &Role,
    target: &Target<'a>,
) -> Vec<(String, Option<&'a Placed>)> {
    let Some(signature) = role.signature() else {
        return Vec::new();
    };
    let mut variants: Vec<(String, Option<&Placed>)> = Vec::new();
    for definition in target.definitions.iter().copied().map(Some).chain([None]) {
        let glue = Glue {
            source,
            outline,
            role,
            signature,
            target,
            definition,
        }
        .text();
        if variants.iter().all(|(earlier, _)| *earlier != glue) {
            variants.push((glue, definition));
        }
    }
    variants
}

struct Glue<'a> {
    source: &'a Source,
    outline: &'a Outline,
    role: &'a Role,
    signature: &'a Signature,
    target: &'a Target<'a>,
    definition: Option<&'a Placed>,
}

fn from_root(modules: &[String], name: &str) -> String {
    let modules = modules.iter().map(|module| format!("{module}::"));
    format!("crate::{}{name}", modules.collect::<String>())
}

impl Glue<'_> {
    fn text(&self) -> String {
        let mut support =
            "use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};\n".to_owned();
        if self.signature.mentions(&Type::List) {
            let _ = write!(
                support,
                "use {};\n{}{}",
                self.path_of("ListNode"),
                nodes::BUILD_LIST,
                nodes::WRITE_LIST
            );
        }
        if self.signature.mentions(&Type::Tree) {
            let _ = write!(
                support,
                "use std::{{cell::RefCell, rc::Rc}};\nuse {};\n{}{}",
                self.path_of("TreeNode"),
                nodes::BUILD_TREE,
                nodes::WRITE_TREE
            );
        }
        format!(
            "#[allow(warnings)] mod {PARENT_MODULE} {{\n{PRELUDE}{}}}\n\
             #[allow(warnings)] use {PARENT_MODULE}::*;\n\
             #[allow(warnings)] mod __glue {{\n{PRELUDE}use rjudge_harness::Io;\n{}\n{support}\n\
             pub fn case(io: &mut Io) {{\n{}}}\n}}\n\
             fn main() {{ let _ = {RENAMED_MAIN}; ::rjudge_harness::serve(__glue::case) }}\n",
            self.provided(),
            self.trait_imports(),
            self.case(),
        )
    }

    /// What the judge gives a source that does not define it. A name that the source imports wins
    /// over these, but one that it gets from a glob of its own would clash.
    fn provided(&self) -> String {
        let lacks = |name: &str| !self.outline.named(name).any(Placed::is_type);
        let wants =
            |name: &str, ty: &Type| self.signature.mentions(ty) || self.source.mentions(name);
        // The glue mentions the source's own `main`, so that it does not count as unused. This stands
        // in where there is none.
        let mut provided = format!("pub fn {RENAMED_MAIN}() {{}}\n");
        let is_declared = |name: &str| self.signature.types.get(name).is_some();
        if lacks(SOLUTION_TYPE) && !is_declared(SOLUTION_TYPE) {
            provided += "pub struct Solution;\n";
        }
        if !matches!(self.role, Role::Function(_)) {
            for name in ["Player", "Rng", "Verdict"]
                .into_iter()
                .filter(|name| !is_declared(name))
            {
                let _ = writeln!(provided, "pub use rjudge_harness::{name};");
            }
        }
        provided += &self.own_types();
        if wants("ListNode", &Type::List) && lacks("ListNode") {
            provided += nodes::LIST;
        }
        if wants("TreeNode", &Type::Tree)
            && (lacks("TreeNode") || self.signature.mentions(&Type::Tree))
        {
            provided += "pub use std::{cell::RefCell, rc::Rc};\n";
            provided += if lacks("TreeNode") { nodes::TREE } else { "" };
        }
        provided
    }

    /// The problem's own types that the source lacks. They may name those that it has.
    fn own_types(&self) -> String {
        let types = &self.signature.types;
        if types.each.is_empty() {
            return String::new();
        }
        let mut text = format!("use std::collections::*;\n{}", types.imports);
        for own in &types.each {
            if self.outline.named(&own.name).any(Placed::is_type) {
                let _ = writeln!(text, "use {};", self.path_of(&own.name));
            } else {
                text += &own.source;
            }
        }
        text
    }

    /// A function of a trait can be called only where that trait is in scope.
    fn trait_imports(&self) -> String {
        let declarations = self
            .outline
            .named(&self.signature.entry.name)
            .chain(self.methods().flat_map(|it| self.outline.named(&it.name)));
        let owners = declarations.filter_map(|it| it.function()?.owner.as_deref());
        let mut traits: Vec<&Placed> = owners.flat_map(|owner| self.outline.named(owner)).collect();
        traits.retain(|it| it.is_trait() && (it.item.is_public || it.path.is_empty()));
        traits
            .iter()
            .map(|it| format!("use {} as _;\n", from_root(&it.path, &it.item.name)))
            .collect()
    }

    fn methods(&self) -> impl Iterator<Item = &Method> {
        self.signature
            .design
            .iter()
            .flat_map(|(_, methods)| methods.iter())
    }

    /// The path of the type that the function means by `name`.
    fn path_of(&self, name: &str) -> String {
        let near = self.definition.map_or(&self.target.module, |it| &it.path);
        let is_at_root = |it: &Placed| it.path.is_empty() && it.is_import();
        let known = self
            .outline
            .named(name)
            .filter(|it| it.is_type() || is_at_root(it));
        let nearest = known.min_by_key(|it| (it.path != *near, it.path.len()));
        from_root(nearest.map_or(&[], |it| &it.path), name)
    }

    fn callee(&self) -> String {
        let name = &self.signature.entry.name;
        let takes_self = self
            .definition
            .and_then(Placed::function)
            .is_some_and(|it| it.takes_self);
        match self
            .target
            .owner
            .as_ref()
            .map(|owner| from_root(&self.target.module, owner))
        {
            None => from_root(&self.target.module, name),
            Some(owner) if takes_self => format!("({owner} {{}}).{name}"),
            Some(owner) => format!("{owner}::{name}"),
        }
    }

    /// The statements that read one case, call the function and write its answer.
    fn case(&self) -> String {
        let signature = self.signature;
        let transport = Transport {
            path_of: &|name| self.path_of(name),
        };
        let callee = self.callee();
        let taken = self
            .definition
            .and_then(Placed::function)
            .map(|it| &it.params[..]);
        let is_generator = matches!(self.role, Role::Generator(_));
        let (reads, arguments) =
            transport.read_arguments(&signature.entry, taken.filter(|_| !is_generator));
        let returns = &signature.entry.declared_returns;
        let finish = |call: &str| {
            format!(
                "let result: {} = {call};\n{}\nstd::mem::forget(result);\n",
                transport.spell(returns),
                transport.write(returns, "&result")
            )
        };
        let decide = |arguments: &str| {
            format!(
                "{reads}io.write_verdict(&rjudge_harness::Verdict::from({callee}({arguments})));\n"
            )
        };
        match self.role {
            Role::Checker(_) => decide(&arguments),
            Role::Interactor(_) => decide(&format!(
                "{arguments}&mut rjudge_harness::Player::default()"
            )),
            Role::Generator(_) => {
                let index = if taken.is_some_and(|params| params.len() == 1) {
                    ""
                } else {
                    &arguments
                };
                let call = finish(&format!("{callee}(&mut rng, {index})"));
                format!("let mut rng = rjudge_harness::Rng::new(io.read_u64());\n{reads}{call}")
            }
            _ if signature.design.is_some() => format!(
                "{reads}let mut object = {callee}({arguments});\n\
                 for _ in 0..io.read_len() {{ match io.read_len() {{\n{}_ => {{}} }} }}\n\
                 std::mem::forget(object);\n",
                self.methods()
                    .enumerate()
                    .map(|(position, method)| self.arm(transport, position, method))
                    .collect::<String>()
            ),
            _ => {
                let changed = signature.changed_in_place();
                let changed = changed
                    .map(|at| transport.write(&signature.inputs[at].declared, &format!("&a{at}")));
                format!(
                    "{reads}{}{}\n",
                    finish(&format!("{callee}({arguments})")),
                    changed.unwrap_or_default()
                )
            }
        }
    }

    /// The arm of a `match` that makes one call of a design problem.
    fn arm(&self, transport: Transport, position: usize, method: &Method) -> String {
        let name = &method.name;
        let own = self
            .outline
            .named(name)
            .filter(|it| it.is_function_of(self.target.owner.as_deref()));
        let own = self
            .definition
            .and_then(|constructor| own.min_by_key(|it| it.path != constructor.path));
        let (reads, arguments) = transport.read_arguments(
            method,
            own.and_then(Placed::function).map(|it| &it.params[..]),
        );
        let returns = transport.spell(&method.declared_returns);
        let answer = transport.write(&method.declared_returns, "&result");
        format!(
            "{position} => {{ {reads}let result: {returns} = object.{name}({arguments});\n{answer} }}\n"
        )
    }
}
