//! Joins each call to the bodies that it may run. Pure.
//!
//! What a generic function calls depends on its types. So a node of the graph is an item together
//! with the types that its parameters may stand for.

use std::collections::{BTreeSet, HashMap};

use super::bodies::{Body, Mention};
use super::cycles::components;
use super::names::{Name, Tokens, Types, head_and_arguments};

/// The most calls that are followed in one crate.
const MAX_STEPS: usize = 500_000;
const DISPLAY: &str = "std::fmt::Display::fmt";
const DEBUG: &str = "std::fmt::Debug::fmt";
const CLONE: &str = "std::clone::Clone::clone";
/// The methods that `std`'s containers pass on to what they hold.
const PASSED_ON: [&str; 7] = [
    CLONE,
    DISPLAY,
    "std::cmp::Ord::cmp",
    "std::cmp::PartialEq::eq",
    "std::cmp::PartialOrd::partial_cmp",
    DEBUG,
    "std::hash::Hash::hash",
];
const OWNING: [&str; 3] = ["std::boxed::Box", "std::option::Option", "std::vec::Vec"];
/// Cloning one of these does not clone what it points to.
const SHARING: [&str; 2] = ["std::rc::Rc", "std::sync::Arc"];

/// An item's body, and those of the closures in it.
struct Item<'a> {
    name: &'a Name,
    bodies: Vec<&'a Body<'a>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    item: usize,
    types: BTreeSet<Tokens>,
}

struct Items<'a> {
    all: Vec<Item<'a>>,
    by_path: HashMap<&'a str, Vec<usize>>,
    types: Types<'a>,
}

/// The mentions that lie on a cycle, or `None` if there are too many to follow.
pub fn recursive_calls<'a>(
    bodies: &'a [Body<'a>],
    declared: &'a BTreeSet<String>,
) -> Option<Vec<(&'a Body<'a>, &'a Mention<'a>)>> {
    let items = Items::new(bodies, Types(declared));
    let start = |item: usize| Node {
        item,
        types: BTreeSet::new(),
    };
    let mut nodes: Vec<Node> = (0..items.all.len()).map(start).collect();
    let mut numbers: HashMap<Node, usize> = nodes.iter().cloned().zip(0..).collect();
    let mut edges = Vec::new();
    let mut calls = Vec::new();
    let mut steps = 0;
    let mut from = 0;
    while let Some(node) = nodes.get(from).cloned() {
        for &body in &items.all[node.item].bodies {
            for mention in &body.mentions {
                let targets = items.targets(&mention.name, &node.types);
                steps += 1 + node.types.len() + targets.len();
                if steps > MAX_STEPS {
                    return None;
                }
                for target in targets {
                    let to = *numbers.entry(target.clone()).or_insert_with(|| {
                        nodes.push(target);
                        nodes.len() - 1
                    });
                    edges.push((from, to));
                    calls.push((body, mention));
                }
            }
        }
        from += 1;
    }
    let component = components(nodes.len(), &edges);
    let on_cycle = edges
        .iter()
        .zip(calls)
        .filter(|((from, to), _)| component[*from] == component[*to]);
    Some(on_cycle.map(|(_, call)| call).collect())
}

fn without_references(mut ty: &[String]) -> &[String] {
    while let [first, rest @ ..] = ty
        && (first == "&" || first == "mut")
    {
        ty = rest;
    }
    ty
}

/// The call that `std` makes in turn for `call`, if it is one that leads straight to other code.
fn passed_on(call: &Name) -> Option<Name> {
    let method = |path: &str, receiver: &[String], owner_arguments: Vec<Tokens>| Name {
        path: path.to_owned(),
        receiver: Some(receiver.to_vec()),
        owner_arguments,
        arguments: Vec::new(),
    };
    let argument = call.arguments.first();
    let receiver = call.receiver.as_ref();
    match call.path.as_str() {
        "core::fmt::rt::Argument::new_display" => Some(method(DISPLAY, argument?, Vec::new())),
        "core::fmt::rt::Argument::new_debug" => Some(method(DEBUG, argument?, Vec::new())),
        "std::string::ToString::to_string" => Some(method(DISPLAY, receiver?, Vec::new())),
        "std::convert::Into::into" => Some(method(
            "std::convert::From::from",
            call.owner_arguments.first()?,
            vec![receiver?.clone()],
        )),
        path if PASSED_ON.contains(&path) && call.owner_arguments.is_empty() => {
            let (head, held) = head_and_arguments(receiver?);
            if OWNING.contains(&head) || (SHARING.contains(&head) && path != CLONE) {
                return Some(method(path, held.first()?, Vec::new()));
            }
            let target = without_references(receiver?);
            (head == "&" && path != CLONE).then(|| method(path, target, Vec::new()))
        }
        _ => None,
    }
}

impl<'a> Items<'a> {
    fn new(bodies: &'a [Body<'a>], types: Types<'a>) -> Self {
        let mut all: Vec<Item> = Vec::new();
        let mut by_path: HashMap<&str, Vec<usize>> = HashMap::new();
        for body in bodies {
            let namesakes = by_path.entry(&body.name.path).or_default();
            match namesakes.iter().find(|it| *all[**it].name == body.name) {
                Some(&known) => all[known].bodies.push(body),
                None => {
                    namesakes.push(all.len());
                    all.push(Item {
                        name: &body.name,
                        bodies: vec![body],
                    });
                }
            }
        }
        Self {
            all,
            by_path,
            types,
        }
    }

    /// What `call` may run, in a caller whose type parameters stand for some of `given`.
    fn targets(&self, call: &Name, given: &BTreeSet<Tokens>) -> Vec<Node> {
        let receiver = call.receiver.as_deref().unwrap_or_default();
        let is_standard = ["std::", "core::", "alloc::"]
            .iter()
            .any(|it| call.path.starts_with(it));
        if receiver.first().is_some_and(|it| it == "dyn") && !is_standard {
            let namesakes = self.by_path.get(call.path.as_str()).into_iter().flatten();
            let node = |item: &usize| Node {
                item: *item,
                types: BTreeSet::new(),
            };
            // With several bodies, a wrapper that calls the value it holds may never reach itself.
            let targets: Vec<Node> = namesakes.map(node).collect();
            return if targets.len() == 1 {
                targets
            } else {
                Vec::new()
            };
        }
        let mut targets = Vec::from_iter(self.resolve(call.clone(), given));
        if self.types.is_unknown(receiver) {
            targets.extend(given.iter().filter_map(|ty| {
                // A type is never among its own parameters.
                let others = given.iter().filter(|it| *it != ty).cloned().collect();
                let call = Name {
                    receiver: Some(ty.clone()),
                    ..call.clone()
                };
                self.resolve(call, &others)
            }));
        }
        targets
    }

    /// The definition that fits `call` most closely.
    fn resolve(&self, mut call: Name, given: &BTreeSet<Tokens>) -> Option<Node> {
        let (item, bound) = loop {
            match self.closest(&call) {
                Some(found) => break found,
                None => call = passed_on(&call)?,
            }
        };
        let mut types = BTreeSet::new();
        for ty in bound.iter().chain(&call.arguments) {
            let ty = without_references(ty);
            let is_open = ty
                .iter()
                .any(|it| it == "impl" || self.types.is_parameter(it));
            if is_open {
                types.extend(given.iter().cloned());
            }
            if !self.types.is_unknown(ty) {
                types.insert(ty.to_vec());
            }
        }
        Some(Node { item, types })
    }

    fn closest(&self, call: &Name) -> Option<(usize, Vec<Tokens>)> {
        let namesakes = self.by_path.get(call.path.as_str())?;
        let fitting = namesakes.iter().filter_map(|&item| {
            let name = self.all[item].name;
            let is_exact = name.choosers().eq(call.choosers());
            let closeness = (is_exact, name.choosers().map(Vec::len).sum::<usize>());
            Some((closeness, item, self.types.bind(name, call)?))
        });
        if let Some((_, item, bound)) = fitting.max() {
            return Some((item, bound));
        }
        // What is left is a trait's own body for a method, or an item that is nested in another.
        let is_plain = |item: &&usize| self.all[**item].name.choosers().next().is_none();
        let item = *namesakes.iter().find(is_plain)?;
        // A type parameter may stand for a type that has its own body for the method.
        let is_open = call
            .receiver
            .as_deref()
            .is_some_and(|ty| ty != ["Self"] && self.types.is_unknown(ty));
        (!is_open).then(|| (item, call.choosers().cloned().collect()))
    }
}
