//! Teaches a probe to spell the values of the crate's own types.
//!
//! It looks only at the variants and the fields that tests name, so it depends on no `Debug` text,
//! and shows nothing else of the reference.

use std::collections::BTreeSet;

use syn::{Fields, Item};

use super::term::word_set;
use super::writing::{MARKER, PROBE};
use crate::submission::Source;
use crate::submission::pieces::{self, Piece, PieceRole};
use crate::value::syntax;

pub struct ShownType {
    pub name: String,
    /// Its path from the crate's root, such as `shapes::Shape`.
    path: String,
    lifetimes: usize,
    parameters: usize,
    /// The name of each variant after `::`, or one empty name for a struct.
    variants: Vec<(String, Layout)>,
}

enum Layout {
    Unit,
    Unnamed(usize),
    Named(Vec<String>),
}

fn layout(fields: &Fields) -> Layout {
    let names = fields
        .iter()
        .filter_map(|it| Some(it.ident.as_ref()?.to_string()));
    match fields {
        Fields::Unit => Layout::Unit,
        Fields::Unnamed(_) => Layout::Unnamed(fields.len()),
        Fields::Named(_) => Layout::Named(names.collect()),
    }
}

impl ShownType {
    /// The types of `reference` whose variants or fields are among the tests' `words`.
    pub(super) fn all(
        reference: &Source,
        api: &BTreeSet<String>,
        words: &BTreeSet<String>,
    ) -> Vec<Self> {
        let pieces = pieces::pieces(reference, &[]);
        let is_imported = |name: &String| {
            let is_it = |it: &Piece| it.name.as_ref().is_none_or(|it| it == name);
            let mut imports = pieces
                .iter()
                .filter(|it| it.role == PieceRole::Import && it.module.is_empty());
            imports.any(|it| {
                is_it(it) && reference.text_of(it.file)[it.code_start..].starts_with("pub")
            })
        };
        let read = |piece: &Piece| {
            let name = piece
                .name
                .as_ref()
                .filter(|_| piece.role == PieceRole::Other)?;
            let code = &reference.text_of(piece.file)[piece.code_start..piece.range.end];
            let header = word_set(code.split('{').next()?);
            // A test may name an enum's variants without naming the enum.
            if !(header.contains("enum") || (header.contains("struct") && api.contains(name))) {
                return None;
            }
            let path = if is_imported(name) {
                name.clone()
            } else {
                piece.path()?
            };
            syntax::parse_file(code, |file| {
                Self::of(file.items.first()?, name, path, words)
            })
            .ok()?
        };
        pieces.iter().filter_map(read).collect()
    }

    fn of(item: &Item, name: &str, path: String, words: &BTreeSet<String>) -> Option<Self> {
        let is_named = |name: &syn::Ident| words.contains(&name.to_string());
        let (generics, variants) = match item {
            Item::Enum(it) => {
                let named = it.variants.iter().filter(|it| is_named(&it.ident));
                let variants = named.map(|it| (format!("::{}", it.ident), layout(&it.fields)));
                (&it.generics, Vec::from_iter(variants))
            }
            Item::Struct(it) => {
                let is_public = |it: &syn::Field| !matches!(it.vis, syn::Visibility::Inherited);
                let is_open = it
                    .fields
                    .iter()
                    .all(|it| is_public(it) && it.ident.iter().all(is_named));
                (
                    &it.generics,
                    Vec::from_iter(is_open.then(|| (String::new(), layout(&it.fields)))),
                )
            }
            _ => return None,
        };
        (!variants.is_empty()).then(|| Self {
            name: name.to_owned(),
            lifetimes: generics.lifetimes().count(),
            parameters: generics.type_params().count(),
            path,
            variants,
        })
    }

    /// The implementation for a probe that knows the crate as `root`.
    pub fn code(&self, root: &str) -> String {
        let path = format!("{root}::{}", self.path);
        let show = format!("{PROBE}::Show<{MARKER}>");
        let parameters = Vec::from_iter((0..self.parameters).map(|it| format!("T{it}")));
        let bounds = String::from_iter(parameters.iter().map(|it| format!("{it}: {show},")));
        let arguments = "'_,".repeat(self.lifetimes) + &parameters.join(",");
        let arm = |(variant, layout): &(String, Layout)| {
            let (names, brackets): (Vec<String>, _) = match layout {
                Layout::Unit => (Vec::new(), ["", ""]),
                Layout::Unnamed(count) => {
                    ((0..*count).map(|it| it.to_string()).collect(), ["(", ")"])
                }
                Layout::Named(names) => (names.clone(), [" { ", " }"]),
            };
            let (mut pattern, mut fields) = (String::new(), String::new());
            for (position, name) in names.iter().enumerate() {
                let label = if matches!(layout, Layout::Named(_)) {
                    name.as_str()
                } else {
                    ""
                };
                pattern += &format!("{name}: field_{position},");
                fields += &format!("({label:?}, field_{position}),");
            }
            let (long, short) = (
                format!("{path}{variant}"),
                format!("{}{variant}", self.name),
            );
            format!(
                "{long} {{ {pattern} .. }} => \
                 {PROBE}::compound::<{MARKER}>(style, [{short:?}, {long:?}], {brackets:?}, &[{fields}]),"
            )
        };
        format!(
            "#[allow(warnings)] impl<{bounds}> {show} for {path}<{arguments}> {{ \
             fn show(&self, style: {PROBE}::Style) -> ::std::string::String {{ \
             match self {{ {} _ => {PROBE}::unknown() }} }} }}\n",
            String::from_iter(self.variants.iter().map(arm))
        )
    }
}
