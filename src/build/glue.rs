//! The code that joins a function to the harness.

use std::fmt::Write;

use super::nodes;
use super::project::{self, Located};
use crate::base::nearest;
use crate::problem::Interface;
use crate::submission::Source;
use crate::value::{IntType, Method, Param, Passing, Signature, Type};

/// What a submission's own `main` is renamed to. It has the same length, so no position moves.
const RENAMED_MAIN: &str = "m41n";

/// What a piece of source is compiled to do.
#[derive(Clone, Debug)]
pub enum Role {
    Program,
    Function(Signature),
    /// Takes a seed and an index, and returns the inputs.
    Generator(Signature),
    /// Returns a credit and a message.
    Checker(Signature),
    /// Talks on its standard streams, then returns a credit and a message.
    Interactor(Signature),
}

impl Role {
    pub fn solution(interface: &Interface) -> Self {
        interface
            .function()
            .cloned()
            .map_or(Self::Program, Self::Function)
    }

    pub fn explainer(interface: &Interface) -> Self {
        Self::Function(Signature::function(
            "explain",
            interface.params(),
            Type::String,
        ))
    }

    pub fn generator(interface: &Interface) -> Self {
        let mut types: Vec<Type> = interface
            .params()
            .into_iter()
            .map(|param| param.ty)
            .collect();
        let returns = if types.len() == 1 {
            types.remove(0)
        } else {
            Type::Tuple(types)
        };
        Self::Generator(Signature::function(
            "generate",
            vec![Param::owned("index", Type::Int(IntType::USIZE))],
            returns,
        ))
    }

    pub fn checker(interface: &Interface) -> Self {
        let answers =
            ["expected", "actual"].map(|name| Param::owned(name, interface.answer_type(&[])));
        Self::Checker(Signature::function(
            "check",
            [interface.params(), answers.to_vec()].concat(),
            Type::Unit,
        ))
    }

    pub fn interactor(interface: &Interface) -> Self {
        Self::Interactor(Signature::function(
            "interact",
            interface.params(),
            Type::Unit,
        ))
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Self::Program => None,
            Self::Function(signature)
            | Self::Generator(signature)
            | Self::Checker(signature)
            | Self::Interactor(signature) => Some(signature),
        }
    }

    /// What the source must define, as its author would write it.
    pub fn required(&self) -> String {
        let params = |signature: &Signature| {
            signature
                .inputs
                .iter()
                .map(Param::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        match self {
            Self::Program => "fn main()".to_owned(),
            Self::Function(signature) => signature.to_string(),
            Self::Generator(signature) => {
                format!(
                    "fn generate(rng: &mut Rng, index: usize) -> {}",
                    signature.entry.returns
                )
            }
            Self::Checker(signature) => {
                format!("fn check({}) -> Result<(), String>", params(signature))
            }
            Self::Interactor(signature) => {
                format!(
                    "fn interact({}, player: &mut Player) -> Result<(), String>",
                    params(signature)
                )
            }
        }
    }

    /// The function that this role calls first, among `found`.
    pub fn entry<'a>(&self, found: &'a [Located]) -> Option<&'a Located> {
        let Some(signature) = self.signature() else {
            return found.iter().find(|it| {
                it.function.name == "main" && it.path.is_empty() && it.function.owner.is_none()
            });
        };
        let owners = signature
            .design
            .as_ref()
            .map_or(vec![Some("Solution"), None], |(name, _)| {
                vec![Some(name.as_str())]
            });
        let in_owner = |owner: Option<&str>| {
            found
                .iter()
                .filter(|it| {
                    it.function.name == signature.entry.name
                        && it.function.owner.as_deref() == owner
                })
                .min_by_key(|it| it.path.len())
        };
        owners.into_iter().find_map(in_owner)
    }
}

/// A source with its glue.
pub struct Glued {
    /// The main file, with every byte of the original at its old offset.
    pub main: String,
    pub glue: String,
    /// What to tell the author if the glue does not compile.
    pub mismatch: String,
}

pub fn glue(source: &Source, role: &Role, glue_file: &str) -> Glued {
    let (found, structs) = project::locate(source);
    let entry = role.entry(&found);
    let mismatch = mismatch(source, role, entry, &found);
    let Some(signature) = role.signature() else {
        return Glued {
            main: source.text.clone(),
            glue: String::new(),
            mismatch,
        };
    };
    let mut main = source.text.clone();
    for own_main in found
        .iter()
        .filter(|it| Role::Program.entry(std::slice::from_ref(it)).is_some())
    {
        let start = own_main.function.span.start;
        main.replace_range(start..start + RENAMED_MAIN.len(), RENAMED_MAIN);
    }
    let _ = write!(main, "\ninclude!(\"{glue_file}\");\n");

    let path_of = |name: &str| {
        let near_entry = |path: &&Vec<String>| {
            entry.is_none_or(|entry| {
                !path.starts_with(&entry.path) || path.len() != entry.path.len() + 1
            })
        };
        let own = structs
            .iter()
            .filter(|path| path.last().is_some_and(|last| last == name))
            .min_by_key(|path| (near_entry(path), path.len()));
        own.map_or_else(
            || format!("crate::{name}"),
            |path| format!("crate::{}", path.join("::")),
        )
    };
    let owner = signature
        .design
        .as_ref()
        .map_or("Solution", |(name, _)| name);
    let callee = match entry {
        Some(it) if it.function.owner.is_none() => {
            format!(
                "crate::{}",
                [&it.path[..], std::slice::from_ref(&it.function.name)]
                    .concat()
                    .join("::")
            )
        }
        Some(it) if it.function.takes_self => {
            format!("({} {{}}).{}", path_of(owner), signature.entry.name)
        }
        _ => format!("{}::{}", path_of(owner), signature.entry.name),
    };

    // What the source imports by name wins over a glob import, but what it imports by a glob of its own would clash.
    let unless_defined = |name: &str, definition: &'static str| {
        if structs
            .iter()
            .any(|path| path.last().is_some_and(|last| last == name))
        {
            ""
        } else {
            definition
        }
    };
    let mut provided = String::from(unless_defined("Solution", "pub struct Solution;\n"));
    let mut support = String::new();
    if !matches!(role, Role::Function(_)) {
        provided += "pub use rjudge_harness::{Player, Rng, Verdict};\n";
    }
    if signature.mentions(&Type::List) {
        provided += unless_defined("ListNode", nodes::LIST);
        support += &format!(
            "use {};\n{}{}",
            path_of("ListNode"),
            nodes::BUILD_LIST,
            nodes::WRITE_LIST
        );
    }
    if signature.mentions(&Type::Tree) {
        provided += &format!(
            "pub use std::{{cell::RefCell, rc::Rc}};\n{}",
            unless_defined("TreeNode", nodes::TREE)
        );
        support += &format!(
            "use std::{{cell::RefCell, rc::Rc}};\nuse {};\n{}{}",
            path_of("TreeNode"),
            nodes::BUILD_TREE,
            nodes::WRITE_TREE
        );
    }
    let case = case_body(role, signature, &callee, entry, &found);
    let glue = format!(
        "#[allow(warnings)] mod __provided {{\n{provided}}}\n\
         #[allow(warnings)] use __provided::*;\n\
         #[allow(warnings)] mod __glue {{\nuse rjudge_harness::Io;\n{support}\npub fn case(io: &mut Io) {{\n{case}}}\n}}\n\
         fn main() {{ ::rjudge_harness::serve(__glue::case) }}\n"
    );
    Glued {
        main,
        glue,
        mismatch,
    }
}

fn mismatch(source: &Source, role: &Role, entry: Option<&Located>, found: &[Located]) -> String {
    let name = role
        .signature()
        .map_or("main", |signature| &signature.entry.name);
    let required = role.required().replace('\n', "\n    ");
    let Some(entry) = entry else {
        let state = if source.text.trim().is_empty() {
            "is empty".to_owned()
        } else {
            format!("does not define `{name}`")
        };
        let similar = nearest(name, found.iter().map(|it| it.function.name.as_str()))
            .filter(|other| *other != name);
        let hint = match (
            similar,
            role.signature()
                .is_some_and(|signature| signature.design.is_none()),
        ) {
            (Some(other), _) => format!("\nIs `{other}` meant to be it?"),
            (None, true) => "\nPut it in `impl Solution`, or outside any `impl`.".to_owned(),
            (None, false) => String::new(),
        };
        return format!(
            "error: {} {state}. The problem needs:\n\n    {required}\n{hint}",
            source.name
        );
    };
    let (file, text) = project::file_of(source, entry.file);
    let line = text[..entry.function.span.start].matches('\n').count() + 1;
    let written = text[entry.function.span.clone()]
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    match role
        .signature()
        .and_then(|signature| signature.design.as_ref())
    {
        Some((owner, _)) => format!(
            "error: {file}:{line}: the methods of `{owner}` do not match. The problem needs:\n\n    {required}\n"
        ),
        None => format!(
            "error: {file}:{line}: the signature does not match\n\n    expected: {required}\n       found: fn {written}\n"
        ),
    }
}

fn case_body(
    role: &Role,
    signature: &Signature,
    callee: &str,
    entry: Option<&Located>,
    found: &[Located],
) -> String {
    let taken = entry.map(|it| &it.function.params[..]);
    let (reads, arguments) = read_arguments(
        &signature.entry,
        taken.filter(|_| !matches!(role, Role::Generator(_))),
    );
    let returns = &signature.entry.returns;
    let finish = |call: &str| {
        format!(
            "let result: {returns} = {call};\n{}\nstd::mem::forget(result);\n",
            write(returns, "&result")
        )
    };
    let decide = |arguments: &str| {
        format!("{reads}io.write_verdict(&rjudge_harness::Verdict::from({callee}({arguments})));\n")
    };
    match (role, &signature.design) {
        (Role::Checker(_), _) => decide(&arguments),
        (Role::Interactor(_), _) => decide(&format!(
            "{arguments}&mut rjudge_harness::Player::default()"
        )),
        (Role::Generator(_), _) => {
            let index = if taken.is_some_and(|params| params.len() == 1) {
                ""
            } else {
                &arguments
            };
            format!(
                "let mut rng = rjudge_harness::Rng::new(io.read_u64());\n{reads}{}",
                finish(&format!("{callee}(&mut rng, {index})"))
            )
        }
        (_, Some((owner, methods))) => {
            let arms = methods.iter().enumerate().map(|(position, method)| {
                let own = found
                    .iter()
                    .find(|it| it.function.name == method.name && it.function.owner.as_ref() == Some(owner));
                let (reads, arguments) = read_arguments(method, own.map(|it| &it.function.params[..]));
let name = &method.name;
let returns = &method.returns;
                format!(
                    "{position} => {{ {reads}let result: {returns} = object.{name}({arguments});\n{} }}\n",
                    write(returns, "&result")
                )
            });
            let arms: String = arms.collect();
            format!(
                "{reads}let mut object = {callee}({arguments});\nfor _ in 0..io.read_len() {{ match io.read_len() {{\n{arms}_ => {{}} }} }}\nstd::mem::forget(object);\n"
            )
        }
        (_, None) => {
            let changed = signature
                .changed_in_place()
                .map(|at| write(&signature.inputs[at].ty, &format!("&a{at}")));
            format!(
                "{reads}{}{}\n",
                finish(&format!("{callee}({arguments})")),
                changed.unwrap_or_default()
            )
        }
    }
}

/// Statements that read the arguments, and the list to call with. `taken` is how the source takes them.
fn read_arguments(method: &Method, taken: Option<&[Passing]>) -> (String, String) {
    let mut reads = String::new();
    let mut arguments = String::new();
    for (at, param) in method.params.iter().enumerate() {
        let _ = writeln!(reads, "let mut a{at}: {} = {};", param.ty, read(&param.ty));
        let taken = taken
            .and_then(|taken| taken.get(at).copied())
            .filter(|_| param.passing != Passing::Mutable);
        let borrow = match taken.unwrap_or(param.passing) {
            Passing::Owned => "",
            Passing::Shared => "&",
            Passing::Mutable => "&mut ",
        };
        let _ = write!(arguments, "{borrow}a{at}, ");
    }
    (reads, arguments)
}

fn read(ty: &Type) -> String {
    match ty {
        Type::Unit | Type::Call(_) => "()".to_owned(),
        Type::Bool | Type::Int(_) | Type::Float | Type::Char => format!("io.read_{ty}()"),
        Type::String => "io.read_string()".to_owned(),
        Type::Vec(inner) if matches!(**inner, Type::Int(_) | Type::Float) => {
            format!("io.read_vec_{inner}()")
        }
        Type::Vec(inner) => {
            format!(
                "{{ let count = io.read_len(); let mut items = Vec::with_capacity(count); for _ in 0..count {{ items.push({}); }} items }}",
                read(inner)
            )
        }
        Type::Option(inner) => format!(
            "if io.read_bool() {{ Some({}) }} else {{ None }}",
            read(inner)
        ),
        Type::Tuple(fields) => format!(
            "({})",
            fields
                .iter()
                .map(|field| read(field) + ", ")
                .collect::<String>()
        ),
        Type::List => "list(&io.read_vec_i32())".to_owned(),
        Type::Tree => format!(
            "tree(&{})",
            read(&Type::Vec(Box::new(Type::Option(Box::new(
                Type::NODE_VALUE
            )))))
        ),
    }
}

/// Statements that write the value behind the reference `place`.
fn write(ty: &Type, place: &str) -> String {
    match ty {
        Type::Unit | Type::Call(_) => String::new(),
        Type::Bool | Type::Int(_) | Type::Float | Type::Char => format!("io.write_{ty}({place});"),
        Type::String => format!("io.write_string({place});"),
        Type::Vec(inner) if matches!(**inner, Type::Int(_) | Type::Float) => {
            format!("io.write_vec_{inner}({place});")
        }
        Type::Vec(inner) => {
            format!(
                "io.write_len(({place}).len()); for item in {place} {{ {} }}",
                write(inner, "item")
            )
        }
        Type::Option(inner) => {
            format!(
                "io.write_bool(&({place}).is_some()); if let Some(item) = {place} {{ {} }}",
                write(inner, "item")
            )
        }
        Type::Tuple(fields) => fields
            .iter()
            .enumerate()
            .map(|(at, field)| write(field, &format!("&({place}).{at}")))
            .collect(),
        Type::List => format!("write_list(io, {place});"),
        Type::Tree => format!("write_tree(io, {place});"),
    }
}
