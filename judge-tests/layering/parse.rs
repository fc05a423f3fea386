//! Reads a crate's modules, with the names that each declares and the paths that each mentions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// The segments of a Rust path. That of a module starts below the crate root.
pub type Segments = Vec<String>;

const TEMPLATES: &str = "templates";

/// Returns the text of a file in the crate's folder, if it exists.
pub type Reader<'a> = &'a dyn Fn(&Path) -> Option<String>;

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub defined: BTreeSet<String>,
    pub imported: BTreeMap<String, Segments>,
    pub globs: Vec<Segments>,
    pub mentions: Vec<Mention>,
}

pub struct Mention {
    pub path: Segments,
    pub is_reexport: bool,
    pub is_in_test: bool,
}

/// Every module that `lib.rs` reaches, by its path.
pub fn modules(read: Reader) -> BTreeMap<Segments, Module> {
    let mut collector = Collector {
        read,
        modules: BTreeMap::new(),
        current: Vec::new(),
        is_in_test: false,
    };
    collector.read_file("lib.rs".into());
    collector.modules
}

struct Collector<'a> {
    read: Reader<'a>,
    modules: BTreeMap<Segments, Module>,
    current: Segments,
    is_in_test: bool,
}

impl Collector<'_> {
    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.current.clone()).or_default()
    }

    fn text_of(&self, file: &Path) -> String {
        (self.read)(file).unwrap_or_else(|| panic!("cannot read {file:?}"))
    }

    fn read_file(&mut self, file: PathBuf) {
        let parsed = syn::parse_file(&self.text_of(&file))
            .unwrap_or_else(|error| panic!("{file:?}: {error}"));
        self.module().file = file;
        self.read_items(&parsed.items);
    }

    fn read_items(&mut self, items: &[syn::Item]) {
        for item in items {
            let (name, attributes) = name_and_attributes(item);
            self.module().defined.extend(name.map(ToString::to_string));
            let was_in_test = self.is_in_test;
            self.is_in_test |= attributes.iter().any(is_cfg_test);
            self.visit_item(item);
            self.is_in_test = was_in_test;
        }
    }

    fn mention(&mut self, path: Segments, is_reexport: bool) {
        let mention = Mention {
            path,
            is_reexport,
            is_in_test: self.is_in_test,
        };
        self.module().mentions.push(mention);
    }

    /// A lone name in lower case is most likely a local variable, unless it is called.
    fn mention_in_code(&mut self, path: Segments, is_called: bool) {
        if is_called || path.len() > 1 || path[0].starts_with(char::is_uppercase) {
            self.mention(path, false);
        }
    }

    fn read_use(&mut self, tree: &syn::UseTree, mut path: Segments, is_reexport: bool) {
        let (name, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.read_use(&step.tree, path, is_reexport);
            }
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.read_use(tree, path.clone(), is_reexport);
                }
                return;
            }
            syn::UseTree::Glob(_) => {
                self.module().globs.push(path.clone());
                return self.mention(path, is_reexport);
            }
            syn::UseTree::Name(leaf) => (&leaf.ident, None),
            syn::UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        let alias = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        self.module().imported.insert(alias, path.clone());
        self.mention(path, is_reexport);
    }

    /// Finds the paths in code that syn leaves unparsed: that in macros, attributes and templates.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is_sign = |at: usize, sign: char| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == sign);
        let mut path = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.read_tokens(group.stream()),
                TokenTree::Ident(name) => {
                    path.push(name.to_string());
                    let continues = is_sign(at + 1, ':')
                        && is_sign(at + 2, ':')
                        && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_)));
                    if !continues {
                        let is_method = at > 0 && is_sign(at - 1, '.');
                        let has_arguments = matches!(
                            tokens.get(at + 1),
                            Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis
                        );
                        let path = std::mem::take(&mut path);
                        self.mention_in_code(path, has_arguments && !is_method);
                    }
                }
                _ => {}
            }
        }
    }

    /// The code in a template belongs to the module that derives it.
    fn read_template(&mut self, text: &str) {
        for (open, close) in [("{{", "}}"), ("{%", "%}")] {
            for rest in text.split(open).skip(1) {
                let code = rest.split(close).next().unwrap_or(rest);
                let code = code.trim_matches(['-', '+', '~']);
                let tokens: TokenStream = code
                    .parse()
                    .unwrap_or_else(|error| panic!("in a template, `{code}`: {error}"));
                let keyword = code.split_whitespace().next();
                if matches!(keyword, Some("extends" | "include" | "import")) {
                    for (_, file) in strings(tokens.clone()) {
                        self.read_template(&self.text_of(&Path::new(TEMPLATES).join(file)));
                    }
                }
                self.read_tokens(tokens);
            }
        }
    }
}

impl<'ast> Visit<'ast> for Collector<'_> {
    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let parent_file = self.module().file.clone();
        self.current.push(item.ident.to_string());
        if let Some((_, items)) = &item.content {
            self.module().file = parent_file;
            self.read_items(items);
        } else {
            let folder = PathBuf::from(self.current.join("/").replace("r#", ""));
            let file = [folder.with_extension("rs"), folder.join("mod.rs")]
                .into_iter()
                .find(|file| (self.read)(file).is_some());
            self.read_file(file.unwrap_or_else(|| panic!("the module {folder:?} has no file")));
        }
        self.current.pop();
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        let is_reexport = !matches!(item.vis, syn::Visibility::Inherited);
        self.read_use(&item.tree, Vec::new(), is_reexport);
    }

    /// `pub(super)` holds a path, but it uses nothing.
    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.mention_in_code(segments(path), false);
        visit::visit_path(self, path);
    }

    fn visit_expr_call(&mut self, call: &'ast syn::ExprCall) {
        if let syn::Expr::Path(function) = &*call.func {
            self.mention_in_code(segments(&function.path), true);
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.mention_in_code(segments(&call.path), false);
        self.read_tokens(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &'ast syn::MetaList) {
        self.read_tokens(list.tokens.clone());
        let is_template = list.path.is_ident("template");
        for (key, text) in strings(list.tokens.clone()) {
            if is_template && key == "path" {
                self.read_template(&self.text_of(&Path::new(TEMPLATES).join(text)));
            } else if is_template && key == "source" {
                self.read_template(&text);
            } else if let Ok(path) = syn::parse_str(&text) {
                // Attributes such as `#[serde(with = "…")]` hold a path in a string.
                self.mention_in_code(segments(&path), false);
            }
        }
    }
}

fn segments(path: &syn::Path) -> Segments {
    path.segments
        .iter()
        .map(|it| it.ident.to_string())
        .collect()
}

/// Each string literal among `tokens`, with the last name before it.
fn strings(tokens: TokenStream) -> Vec<(String, String)> {
    let mut key = String::new();
    let mut found = Vec::new();
    for token in tokens {
        if let TokenTree::Ident(name) = &token {
            key = name.to_string();
        } else if let Ok(text) = syn::parse2::<syn::LitStr>(token.into()) {
            found.push((key.clone(), text.value()));
        }
    }
    found
}

fn is_cfg_test(attribute: &syn::Attribute) -> bool {
    let condition = attribute.parse_args::<syn::Ident>();
    attribute.path().is_ident("cfg") && condition.is_ok_and(|it| it == "test")
}

/// A module has no name here, because it is found by its path.
fn name_and_attributes(item: &syn::Item) -> (Option<&syn::Ident>, &[syn::Attribute]) {
    match item {
        syn::Item::Const(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Enum(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Fn(it) => (Some(&it.sig.ident), &it.attrs),
        syn::Item::Impl(it) => (None, &it.attrs),
        syn::Item::Macro(it) => (it.ident.as_ref(), &it.attrs),
        syn::Item::Mod(it) => (None, &it.attrs),
        syn::Item::Static(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Struct(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Trait(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Type(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Union(it) => (Some(&it.ident), &it.attrs),
        syn::Item::Use(it) => (None, &it.attrs),
        _ => (None, &[]),
    }
}
