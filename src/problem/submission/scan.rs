//! Finds the items of one file from its tokens.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::includes::{self, Include};
use super::tokens::{self, inside, is_mark, is_word, outside_generics, word};
use crate::value::Passing;

pub const MAX_MODULE_DEPTH: usize = 32;
const MAX_CFG_DEPTH: usize = 8;
const KEYWORDS: [&str; 11] = [
    "fn", "impl", "mod", "struct", "enum", "union", "trait", "type", "use", "static", "const",
];

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The inline modules around it.
    pub modules: Vec<String>,
    pub is_public: bool,
    pub kind: ItemKind,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Function(Function),
    /// A struct, an enum, a union or an alias.
    Type,
    Trait,
    /// A variant or a named field of the type `owner`.
    Member {
        owner: String,
    },
    /// A constant, a static or a macro.
    Other,
    /// A name that `use` brings in, with the name that it has at its source.
    Import {
        original: String,
    },
    InlineModule {
        closing_brace: usize,
    },
    /// A `mod name;`, with the path from its `#[path]` attribute.
    ModuleFile {
        path: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The type of the `impl` block around it, or the trait that declares it.
    pub owner: Option<String>,
    pub takes_self: bool,
    pub params: Vec<Passing>,
    /// The bytes from the name to the end of the return type.
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Scan {
    /// Tests, and items that a `cfg` plainly turns off, are left out.
    pub items: Vec<Item>,
    pub includes: Vec<Include>,
    /// The words that stand before `::`, if the file has a `cfg`.
    path_words: Vec<String>,
    /// The offset of each `super` outside the inline modules.
    pub supers: Vec<usize>,
    /// The offset of an inline module that lies deeper than [`MAX_MODULE_DEPTH`].
    pub too_deep: Option<usize>,
}

/// Returns `None` when the brackets, quotes or comments do not balance.
pub fn scan(text: &str) -> Option<Scan> {
    tokens::with_tokens(text, |stream| {
        let mut scan = Scan::default();
        if text.contains("include") || text.contains("#[") {
            tokens::each_level(stream.clone(), |level| {
                scan.includes.extend(includes::in_level(level))
            });
        }
        if text.contains("super") {
            scan.supers = outer_supers(stream.clone());
        }
        if text.contains("cfg") {
            scan.path_words = tokens::path_words(text);
        }
        scan.body(stream, &[], None);
        scan
    })
}

fn outer_supers(stream: TokenStream) -> Vec<usize> {
    let mut offsets = Vec::new();
    let mut pending = vec![stream];
    while let Some(stream) = pending.pop() {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        for (position, token) in level.iter().enumerate() {
            let follows = |back: usize, test: &dyn Fn(&TokenTree) -> bool| {
                position
                    .checked_sub(back)
                    .is_some_and(|earlier| test(&level[earlier]))
            };
            // A macro's body may be used inside a module, where `super` is right as it stands.
            let is_other_scope = follows(2, &|it| is_word(it, "mod"))
                || follows(3, &|it| is_word(it, "macro_rules"));
            if is_word(token, "super") {
                offsets.push(token.span().byte_range().start);
            } else if !is_other_scope {
                pending.extend(tokens::inside_any(token));
            }
        }
    }
    offsets
}

/// Whether a `cfg` predicate is true in the judge's builds, or `None` where that is not plain.
/// With `may_vary`, features and debug assertions may be on, as they can be in a crate problem.
fn holds(predicate: &[TokenTree], may_vary: bool, depth: usize) -> Option<bool> {
    let (name, list) = match predicate {
        [name] if is_word(name, "debug_assertions") => return (!may_vary).then_some(false),
        [name, _, _] if is_word(name, "feature") => return (!may_vary).then_some(false),
        [name] => return Some(is_word(name, "ONLINE_JUDGE") || is_word(name, "unix")),
        [name, list] if depth < MAX_CFG_DEPTH => (name, inside(list, Delimiter::Parenthesis)?),
        _ => return None,
    };
    let list: Vec<TokenTree> = list.into_iter().collect();
    let parts = list
        .split(|token| is_mark(token, ','))
        .filter(|part| !part.is_empty());
    let parts: Vec<Option<bool>> = parts.map(|part| holds(part, may_vary, depth + 1)).collect();
    let decided_by = |value: bool| {
        if parts.contains(&Some(value)) {
            Some(value)
        } else {
            (!parts.contains(&None)).then_some(!value)
        }
    };
    match name.to_string().as_str() {
        "cfg" | "all" => decided_by(false),
        "any" => decided_by(true),
        "not" => decided_by(true).map(|value| !value),
        _ => None,
    }
}

/// Whether an attribute is a `cfg` that holds only in a build of tests.
pub fn is_cfg_test(attribute: &[TokenTree]) -> bool {
    let mut mentions_test = false;
    tokens::each_level(attribute.iter().cloned().collect(), |level| {
        mentions_test |= level.iter().any(|it| is_word(it, "test"))
    });
    let is_cfg = attribute.first().is_some_and(|first| is_word(first, "cfg"));
    is_cfg && mentions_test && holds(attribute, true, 0) == Some(false)
}

fn is_left_out(attribute: &[TokenTree], is_module: bool) -> bool {
    let is_cfg = attribute.first().is_some_and(|first| is_word(first, "cfg"));
    tokens::is_test_attribute(attribute)
        || (is_cfg && holds(attribute, is_module, 0) == Some(false))
}

/// Splits an item without attributes into its keyword and the tokens after that.
pub fn keyword(item: &[TokenTree]) -> Option<(&'static str, &[TokenTree])> {
    if let [first, bang, rest @ ..] = item
        && is_word(first, "macro_rules")
        && is_mark(bang, '!')
    {
        return Some(("macro_rules", rest));
    }
    item.iter().enumerate().find_map(|(position, token)| {
        let keyword = KEYWORDS
            .into_iter()
            .find(|keyword| is_word(token, keyword))?;
        let rest = &item[position + 1..];
        // In `const fn`, the keyword is the second word.
        let names_constant = rest.get(1).is_some_and(|next| is_mark(next, ':'));
        (keyword != "const" || names_constant).then_some((keyword, rest))
    })
}

/// The name of the type that an `impl` block is for, from the tokens between `impl` and its body.
pub fn implementing_type(header: &[TokenTree]) -> Option<String> {
    let header = outside_generics(header).take_while(|token| !is_word(token, "where"));
    header.filter_map(word).last()
}

impl Scan {
    fn body(&mut self, stream: TokenStream, modules: &[String], owner: Option<&str>) {
        let level: Vec<TokenTree> = stream.into_iter().collect();
        for item in tokens::split_items(&level) {
            let (attributes, item) = tokens::split_attributes(item);
            // A module's file is needed if any build could ask for it.
            let is_module = keyword(item).is_some_and(|(keyword, _)| keyword == "mod");
            // So is the file of a test module that other code names.
            let is_named = is_module
                && matches!(item, [.., name, end] if is_mark(end, ';') && word(name).is_some_and(|it| self.path_words.contains(&it)));
            if !attributes.iter().any(|attribute| {
                is_left_out(attribute, is_module) && !(is_named && is_cfg_test(attribute))
            }) {
                self.item(&attributes, item, modules, owner);
            }
        }
    }

    fn item(
        &mut self,
        attributes: &[Vec<TokenTree>],
        item: &[TokenTree],
        modules: &[String],
        owner: Option<&str>,
    ) -> Option<()> {
        let (keyword, rest) = keyword(item)?;
        let (last, head) = rest.split_last()?;
        let body = inside(last, Delimiter::Brace);
        let name = head
            .iter()
            .find(|token| !is_word(token, "mut"))
            .and_then(word);
        let is_public = is_word(&item[0], "pub") || keyword == "macro_rules";
        let mut add = |name: String, kind: ItemKind| {
            self.items.push(Item {
                name,
                modules: modules.to_vec(),
                is_public,
                kind,
            });
        };
        match (keyword, body) {
            ("fn", _) => add(name?, ItemKind::Function(function(head, owner)?)),
            (_, _) if owner.is_some() => add(name?, ItemKind::Other),
            ("struct" | "enum" | "union" | "type", body) => {
                let owner = name?;
                add(owner.clone(), ItemKind::Type);
                let members = body.map(members).unwrap_or_default().into_iter();
                self.items.extend(members.map(|(name, says_pub)| Item {
                    name,
                    modules: modules.to_vec(),
                    is_public: says_pub || (is_public && keyword == "enum"),
                    kind: ItemKind::Member {
                        owner: owner.clone(),
                    },
                }));
            }
            ("use", _) => {
                for (original, name) in tokens::imported_names(rest) {
                    add(name.to_string(), ItemKind::Import { original });
                }
            }
            ("impl", Some(body)) => self.body(
                body,
                modules,
                Some(&implementing_type(head).unwrap_or_default()),
            ),
            ("trait", Some(body)) => {
                let name = name?;
                add(name.clone(), ItemKind::Trait);
                self.body(body, modules, Some(&name));
            }
            ("mod", Some(_)) if modules.len() == MAX_MODULE_DEPTH => {
                self.too_deep
                    .get_or_insert(item[0].span().byte_range().start);
            }
            ("mod", Some(body)) => {
                let name = name?;
                let closing_brace = last.span().byte_range().end - 1;
                add(name.clone(), ItemKind::InlineModule { closing_brace });
                self.body(body, &[modules, &[name]].concat(), None);
            }
            ("mod", None) => {
                let path = attributes
                    .iter()
                    .find_map(|attribute| match &attribute[..] {
                        [key, _, value] if is_word(key, "path") => tokens::string(value),
                        _ => None,
                    });
                add(name?, ItemKind::ModuleFile { path });
            }
            _ => add(name?, ItemKind::Other),
        }
        Some(())
    }
}

/// The names of the variants or fields in `body`, each with whether it is marked `pub`.
fn members(body: TokenStream) -> Vec<(String, bool)> {
    let level: Vec<TokenTree> = body.into_iter().collect();
    let level: Vec<TokenTree> = outside_generics(&level).cloned().collect();
    let member = |written: &[TokenTree]| {
        let (_, written) = tokens::split_attributes(written);
        let name = written.iter().filter_map(word).find(|name| name != "pub")?;
        Some((name, is_word(&written[0], "pub")))
    };
    level
        .split(|token| is_mark(token, ','))
        .filter_map(member)
        .collect()
}

/// `head` runs from the function's name to the end of its return type.
fn function(head: &[TokenTree], owner: Option<&str>) -> Option<Function> {
    let list = outside_generics(head).find_map(|token| inside(token, Delimiter::Parenthesis))?;
    let list: Vec<TokenTree> = list.into_iter().collect();
    let list: Vec<&TokenTree> = outside_generics(&list).collect();
    let mut takes_self = false;
    let mut params = Vec::new();
    for param in list
        .split(|token| is_mark(token, ','))
        .filter(|param| !param.is_empty())
    {
        let colon = param
            .iter()
            .position(|token| is_mark(token, ':'))
            .unwrap_or(param.len());
        if param[..colon].iter().any(|token| is_word(token, "self")) {
            takes_self = true;
            continue;
        }
        params.push(match param.get(colon + 1..).unwrap_or_default() {
            [first, rest @ ..]
                if is_mark(first, '&')
                    && rest.iter().take(3).any(|token| is_word(token, "mut")) =>
            {
                Passing::Mutable
            }
            [first, ..] if is_mark(first, '&') => Passing::Shared,
            _ => Passing::Owned,
        });
    }
    let span = head.first()?.span().byte_range().start..head.last()?.span().byte_range().end;
    Some(Function {
        owner: owner.map(str::to_owned),
        takes_self,
        params,
        span,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(scan: &Scan) -> Vec<&str> {
        scan.items.iter().map(|item| item.name.as_str()).collect()
    }

    #[test]
    fn functions_are_found_with_their_owners_and_passing() {
        let text = "#![no_std]\n// fn a() {}\n#[cfg(test)] mod tests;\nmod util;\n\
            impl<T: Fn(i32) -> i32> Task<T> for crate::Solution<T> {\n\
            pub(crate) const fn b<'a>(&self, mut m: Map<i32, &str>, s: &'a [i32], v: &'a mut u8) {} }";
        let scan = scan(text).unwrap();
        assert_eq!(names(&scan), ["util", "b"]);
        let ItemKind::Function(found) = &scan.items[1].kind else {
            panic!("{scan:?}")
        };
        assert_eq!(
            (found.owner.as_deref(), found.takes_self),
            (Some("Solution"), true)
        );
        assert_eq!(
            found.params,
            [Passing::Owned, Passing::Shared, Passing::Mutable]
        );
    }

    #[test]
    fn imports_includes_and_supers_are_found() {
        let text = "use super::{a::b as c, d, e::*}; const K: P = P { x: 1 }; mod m { use super::d; }\n\
            fn f() { include_str!(r\"words.txt\"); }";
        let scan = scan(text).unwrap();
        assert_eq!(names(&scan), ["c", "d", "K", "m", "d", "f"]);
        assert_eq!(scan.includes, [Include::Beside("words.txt".into())]);
        assert_eq!(scan.supers, [4]);
    }

    #[test]
    fn deep_nesting_is_reported_and_does_not_exhaust_the_stack() {
        let deep =
            |open: &str, close: &str| format!("{}{}", open.repeat(100_000), close.repeat(100_000));
        let text = format!(
            "#[a{}] fn include() {{ super }} {}",
            deep("(", ")"),
            deep("mod a {", "}")
        );
        let scan = scan(&text).unwrap();
        assert_eq!(scan.items.len(), 1 + MAX_MODULE_DEPTH);
        assert!(scan.too_deep.is_some());
        assert!(!tokens::has_garbled_code(&text));
    }
}
