//! What a solution may not use, and which tools have a say in its style.

use rjudge_base::nearest;

use super::settings::BuildSettings;
use crate::format::place::Place;
use crate::format::spec::{At, RulesTable, Strictness};
use crate::load::loader::{Loaded, Loader};

const MAX_FORBIDDEN: usize = 200;
const MAX_PATH_CHARS: usize = 200;
const WORDS: [&str; 3] = ["unsafe", "loops", "recursion"];
/// The crates that a forbidden item's path may start with, besides the problem's own.
#[rustfmt::skip]
const STANDARD_ROOTS: [&str; 22] = [
    "std", "core", "alloc", "array", "bool", "char", "slice", "str", "f32", "f64", "i8", "i16",
    "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize",
];
const PATH_CURE: &str = "write the whole path, such as `std::iter::Iterator::sum`, `slice::sort`, \
                         `i32::pow`, `std::collections::HashMap` or `std::println`";

#[derive(Debug, Default)]
pub struct Rules {
    pub forbids_unsafe: bool,
    pub(crate) allows_unsafe: bool,
    pub forbids_loops: bool,
    pub forbids_recursion: bool,
    pub forbidden_items: Vec<ForbiddenItem>,
    pub clippy: Strictness,
    pub rustfmt: Strictness,
}

/// A function, a method, a type or a macro.
#[derive(Debug)]
pub struct ForbiddenItem {
    pub path: String,
    pub place: Place,
}

impl Rules {
    /// Whether there is any rule that a solution could break.
    pub fn can_be_broken(&self) -> bool {
        self.forbids_unsafe
            || self.forbids_loops
            || self.forbids_recursion
            || !self.forbidden_items.is_empty()
            || [self.clippy, self.rustfmt].contains(&Strictness::Require)
    }
}

impl ForbiddenItem {
    /// The allowed crate that it is in, if it is not in the standard library.
    pub fn outside_crate(&self) -> Option<&str> {
        let root = self.path.split("::").next()?;
        (!STANDARD_ROOTS.contains(&root)).then_some(root)
    }

    /// The mistake and the cure, for a path that the compiler does not find.
    pub fn names_nothing(&self) -> String {
        format!(
            "`{}` is not a function, method, type or macro; {PATH_CURE}, and name a method by the \
             trait or type that declares it",
            self.path
        )
    }
}

pub fn load(loader: &Loader, table: Option<&RulesTable>, build: &BuildSettings) -> Loaded<Rules> {
    let Some(table) = table else {
        return Ok(Rules::default());
    };
    if let Some(extra) = table.forbid.get(MAX_FORBIDDEN) {
        let message = format!("`forbid` has more than {MAX_FORBIDDEN} entries; remove some");
        return Err(loader.error(extra, &message));
    }
    let mut rules = Rules {
        clippy: table.clippy,
        rustfmt: table.rustfmt,
        ..Rules::default()
    };
    for entry in &table.forbid {
        match entry.trim() {
            "unsafe" => rules.forbids_unsafe = true,
            "loops" => rules.forbids_loops = true,
            "recursion" => rules.forbids_recursion = true,
            _ => {
                let item = item(loader, entry, build)?;
                if rules.forbidden_items.iter().all(|it| it.path != item.path) {
                    rules.forbidden_items.push(item);
                }
            }
        }
    }
    for entry in &table.allow {
        if entry.trim() != "unsafe" {
            return Err(loader.error(entry, "only \"unsafe\" can be allowed; remove this"));
        }
        if rules.forbids_unsafe {
            return Err(loader.error(entry, "this is in `forbid` too; keep one of them"));
        }
        rules.allows_unsafe = true;
    }
    Ok(rules)
}

fn item(loader: &Loader, entry: &At<String>, build: &BuildSettings) -> Loaded<ForbiddenItem> {
    let path = entry
        .trim()
        .trim_start_matches("::")
        .trim_start_matches("std::primitive::")
        .trim_end_matches("()")
        .trim_end_matches('!');
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    if !path.contains("::") || path.len() > MAX_PATH_CHARS || !path.split("::").all(is_name) {
        let message = match nearest(path, WORDS) {
            Some(word) => format!("this is not a rule; write \"{word}\""),
            None => format!(
                "this is not \"unsafe\", \"loops\", \"recursion\" or a path without generics; {PATH_CURE}"
            ),
        };
        return Err(loader.error(entry, &message));
    }
    let item = ForbiddenItem {
        path: path.to_owned(),
        place: entry.place(),
    };
    let is_allowed = |root: &str| build.crates.keys().any(|it| it.replace('-', "_") == root);
    match item.outside_crate() {
        Some(root) if !is_allowed(root) => {
            let message =
                format!("`{root}` is not `std`, a primitive type or an allowed crate; {PATH_CURE}");
            Err(loader.error(entry, &message))
        }
        _ => Ok(item),
    }
}
