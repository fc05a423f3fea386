//! Removes what has no effect on a solution, and so could be added or changed to hide a copy.

use std::collections::{HashMap, HashSet};

use super::code::Code;

/// Removing one unused variable can leave another unused. Real chains of them are short.
const ROUNDS: usize = 4;

struct Function<'a> {
    name: &'a str,
    end: usize,
    /// The tests may call any method, and the compiler calls a trait's functions without naming
    /// them, as for `+` or `for`.
    is_always_used: bool,
}

/// The functions that have a body, and for each token the innermost function that it is in.
struct Outline<'a> {
    /// The key is the position of `fn`.
    functions: HashMap<usize, Function<'a>>,
    owners: Vec<Option<usize>>,
}

impl<'a> Outline<'a> {
    fn of(code: &Code<'a>) -> Self {
        let mut functions = HashMap::<usize, Function>::new();
        let mut owners = Vec::with_capacity(code.tokens.len());
        let mut open = Vec::new();
        let mut trait_impl_end = 0;
        for at in 0..code.tokens.len() {
            while open.pop_if(|start| functions[&*start].end <= at).is_some() {}
            if code.text(at) == "impl" {
                let joint = code.find(at + 1, &["for", "{", ";", "impl"]);
                if code.text(joint) == "for" {
                    trait_impl_end = code.after(code.find(joint, &["{", ";", "impl"]));
                }
            }
            if code.text(at) == "fn" && code.is_name(at + 1) {
                let body = code.find(at + 1, &["{", ";", "fn"]);
                if code.text(body) == "{" {
                    let function = Function {
                        name: code.text(at + 1),
                        end: code.after(body),
                        is_always_used: at < trait_impl_end
                            || (at..body).any(|at| code.text(at) == "self"),
                    };
                    functions.insert(at, function);
                    open.push(at);
                }
            }
            owners.push(open.last().copied());
        }
        Self { functions, owners }
    }
}

pub fn function_names(code: &Code) -> HashSet<String> {
    let functions = Outline::of(code).functions;
    functions
        .values()
        .map(|function| function.name.to_owned())
        .collect()
}

/// Drops attributes, imports, visibility, tests and blocks under `if false`.
pub fn without_decoration<'a>(code: &Code<'a>) -> Code<'a> {
    code.without(|at| match [0, 1, 2].map(|ahead| code.text(at + ahead)) {
        ["#", "[", "test"] => Some(end_of_item(code, at)),
        ["#", "[", "cfg"] if code.text(at + 4) == "test" => Some(end_of_item(code, at)),
        ["#", "[", _] => Some(code.after(at + 1)),
        ["#", "!", "["] => Some(code.after(at + 2)),
        ["use", ..] | ["mod", _, ";"] | ["extern", "crate", _] => Some(code.end_of_statement(at)),
        ["pub", "(", "crate" | "super" | "in"] => Some(code.after(at + 1)),
        ["pub" | "mut", ..] => Some(at + 1),
        ["if" | "while", "false", "{"] => Some(code.after(at + 2)),
        _ => None,
    })
}

fn end_of_item(code: &Code, start: usize) -> usize {
    let last = code.find(start, &["{", ";"]);
    if ["{", ";"].contains(&code.text(last)) {
        code.after(last)
    } else {
        last
    }
}

/// Drops the functions that cannot be reached from `entries`, which the tests call.
///
/// If the code has none of `entries`, it is not known what the tests call, and all is kept.
pub fn without_unused_functions<'a>(code: Code<'a>, entries: &HashSet<String>) -> Code<'a> {
    let Outline { functions, owners } = Outline::of(&code);
    if !functions
        .values()
        .any(|function| entries.contains(function.name))
    {
        return code;
    }
    let mut mentions = HashMap::<Option<&str>, Vec<&str>>::new();
    for at in (0..owners.len()).filter(|at| code.is_name(*at) && code.previous(*at) != "fn") {
        let owner = owners[at].map(|start| functions[&start].name);
        mentions.entry(owner).or_default().push(code.text(at));
    }
    let roots = functions
        .values()
        .filter(|it| it.is_always_used || entries.contains(it.name));
    let mut pending: Vec<&str> = roots.map(|function| function.name).collect();
    pending.extend(mentions.remove(&None).unwrap_or_default());
    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        reached.insert(name);
        pending.extend(mentions.remove(&Some(name)).unwrap_or_default());
    }
    code.without(|at| {
        functions
            .get(&at)
            .filter(|it| !reached.contains(it.name))
            .map(|it| it.end)
    })
}

/// Drops each `let` whose variable is not used in its function, and each constant that is not used.
pub fn without_unused_variables(mut code: Code) -> Code {
    for _ in 0..ROUNDS {
        let owners = Outline::of(&code).owners;
        let mut in_function = HashMap::<_, usize>::new();
        let mut anywhere = HashMap::<_, usize>::new();
        for at in (0..owners.len()).filter(|at| code.is_name(*at)) {
            *in_function.entry((owners[at], code.text(at))).or_default() += 1;
            *anywhere.entry(code.text(at)).or_default() += 1;
        }
        let pruned = code.without(|at| {
            let name = code.text(at + 1);
            let is_unused = match code.text(at) {
                "let" => name == "_" || in_function.get(&(owners[at], name)) == Some(&1),
                "const" | "static" => anywhere.get(name) == Some(&1),
                _ => false,
            };
            let is_declaration = ["", ";", "{", "}"].contains(&code.previous(at))
                && [":", "=", ";"].contains(&code.text(at + 2));
            (is_unused && is_declaration).then(|| code.end_of_statement(at))
        });
        if pruned.tokens.len() == code.tokens.len() {
            break;
        }
        code = pruned;
    }
    code
}
