//! The structs and enums that a problem declares under `types`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rjudge_base::Mistake;
use syn::spanned::Spanned;

use super::definition::{Named, NamedKind, Param, Type, Variant};
use super::from_syn::{Converter, USE_A_CRATE, has_total_order, written};
use super::syntax;
use crate::value::data::{Fields, Label};

const MAX_TYPES: usize = 32;
/// Types that hold each other several times grow exponentially when they are written out.
const MAX_SIZE: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnTypes {
    /// The `use` lines that the declarations need.
    pub imports: String,
    pub each: Vec<OwnType>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnType {
    pub name: String,
    pub ty: Type,
    /// The declaration and its `impl` blocks, made public and with the traits that it derives.
    pub source: String,
}

impl OwnTypes {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        syntax::parse_file(text, |file| Self::convert(text, &file))?
    }

    pub fn get(&self, name: &str) -> Option<&Type> {
        let own = self.each.iter().find(|own| own.name == name);
        own.map(|own| &own.ty)
    }

    /// All the declarations, as a solution gets them.
    pub fn source(&self) -> String {
        let imports = Some(self.imports.as_str()).filter(|it| !it.is_empty());
        let sources = self.each.iter().map(|own| own.source.as_str());
        let parts: Vec<&str> = imports.into_iter().chain(sources).collect();
        parts.join("\n")
    }

    fn convert(text: &str, file: &syn::File) -> Result<Self, Mistake> {
        let resolver = Resolver {
            items: &file.items,
            known: RefCell::default(),
        };
        let mut types = Self::default();
        for item in &file.items {
            let Some(name) = declared_name(item) else {
                continue;
            };
            if types.get(&name).is_some() {
                return Err(format!("`{name}` is declared twice").into());
            }
            let ty = resolver.resolve(&name, item)?;
            let source = derives(text, item, &ty, &file.items) + &made_public(text, item);
            types.each.push(OwnType { name, ty, source });
        }
        for item in file.items.iter().filter(|it| declared_name(it).is_none()) {
            let owner = match item {
                syn::Item::Use(_) => {
                    types.imports += &made_public(text, item);
                    continue;
                }
                syn::Item::Impl(block) => written(&block.self_ty),
                _ => String::new(),
            };
            let own = types.each.iter_mut().find(|own| own.name == owner);
            let own = own.ok_or_else(|| {
                format!(
                    "`{}` is not a struct, an enum, or an `impl` of one; move it to the starter",
                    written(item)
                )
            })?;
            own.source += &format!("\n{}", made_public(text, item));
        }
        Ok(types)
    }
}

fn declared_name(item: &syn::Item) -> Option<String> {
    match item {
        syn::Item::Struct(it) => Some(it.ident.to_string()),
        syn::Item::Enum(it) => Some(it.ident.to_string()),
        syn::Item::Type(it) => Some(it.ident.to_string()),
        _ => None,
    }
}

/// Converts each declaration when it is first named, so that they may come in any order.
struct Resolver<'a> {
    items: &'a [syn::Item],
    /// A type that is still being converted has `None`.
    known: RefCell<BTreeMap<String, Option<Type>>>,
}

impl Resolver<'_> {
    fn resolve(&self, name: &str, item: &syn::Item) -> Result<Type, Mistake> {
        if let Some(known) = self.known.borrow().get(name) {
            return Ok(known.clone().ok_or_else(|| {
                format!("`{name}` holds itself, which is not supported; make it a crate problem with [crate]")
            })?);
        }
        self.known.borrow_mut().insert(name.to_owned(), None);
        if self.known.borrow().len() > MAX_TYPES {
            return Err(format!("there are more than the limit of {MAX_TYPES} types").into());
        }
        let ty = self.convert(name, item)?;
        if ty.size() > MAX_SIZE {
            return Err(format!(
                "`{name}` has more than the limit of {MAX_SIZE} fields, counting those of its fields"
            ).into());
        }
        self.known
            .borrow_mut()
            .insert(name.to_owned(), Some(ty.clone()));
        Ok(ty)
    }

    fn convert(&self, name: &str, item: &syn::Item) -> Result<Type, Mistake> {
        let lookup = |wanted: &str| {
            let is_wanted = |item: &&syn::Item| declared_name(item).as_deref() == Some(wanted);
            Some(self.resolve(wanted, self.items.iter().find(is_wanted)?))
        };
        let converter = Converter::new(&lookup);
        let (kind, variants) = match item {
            syn::Item::Type(it) if it.generics.params.is_empty() => {
                return converter.convert(&it.ty);
            }
            syn::Item::Struct(it) if it.generics.params.is_empty() => {
                (NamedKind::Struct, vec![(&it.ident, &it.fields)])
            }
            syn::Item::Enum(it) if it.variants.is_empty() => {
                return Err(format!("`{name}` has no values; give it a variant").into());
            }
            syn::Item::Enum(it) if it.generics.params.is_empty() => {
                let variants = it.variants.iter().map(|it| (&it.ident, &it.fields));
                (NamedKind::Enum, variants.collect())
            }
            _ => return Err(format!("`{name}` is generic; {USE_A_CRATE}").into()),
        };
        let variants = variants
            .into_iter()
            .enumerate()
            .map(|(position, (name, fields))| variant(converter, position, name, fields));
        let variants = variants.collect::<Result<_, _>>()?;
        Ok(Type::Named(Arc::new(Named::new(name, kind, variants))))
    }
}

fn variant(
    converter: Converter,
    position: usize,
    name: &syn::Ident,
    written: &syn::Fields,
) -> Result<Variant, Mistake> {
    let mut params = Vec::new();
    for (at, field) in written.iter().enumerate() {
        let name = field
            .ident
            .as_ref()
            .map_or(at.to_string(), ToString::to_string);
        params.push(Param::owned(&name, converter.convert(&field.ty)?));
    }
    let fields = match written {
        syn::Fields::Unit => Fields::None,
        syn::Fields::Unnamed(_) => Fields::Unnamed,
        syn::Fields::Named(_) => Fields::Named(params.iter().map(|it| it.name.clone()).collect()),
    };
    Ok(Variant {
        label: Arc::new(Label {
            position,
            name: name.to_string(),
            fields,
        }),
        fields: params,
    })
}

/// A line that derives the usual traits, if the author has chosen none for any type. Otherwise it
/// adds only the two that the written unit tests need, where they are missing.
fn derives(text: &str, item: &syn::Item, ty: &Type, all: &[syn::Item]) -> String {
    if matches!(item, syn::Item::Type(_)) {
        return String::new();
    }
    let name = declared_name(item).unwrap_or_default();
    let implemented = |item: &syn::Item| match item {
        syn::Item::Impl(block) if block.trait_.is_some() => {
            let header =
                block.impl_token.span.byte_range().end..block.self_ty.span().byte_range().start;
            Some((written(&block.self_ty), &text[header]))
        }
        syn::Item::Struct(syn::ItemStruct { attrs, .. })
        | syn::Item::Enum(syn::ItemEnum { attrs, .. }) => {
            let mut lists = attrs.iter().filter(|it| it.path().is_ident("derive"));
            let first = lists.next()?.span().byte_range();
            let end = lists
                .next_back()
                .map_or(first.end, |it| it.span().byte_range().end);
            Some((declared_name(item)?, &text[first.start..end]))
        }
        _ => None,
    };
    let chosen: Vec<(String, &str)> = all.iter().filter_map(implemented).collect();
    let is_copy = !ty.contains(&|inner| {
        matches!(
            inner,
            Type::String | Type::Vec(_) | Type::Collection(..) | Type::List | Type::Tree
        )
    });
    let is_ordered = has_total_order(ty);
    let usual = [
        ("Clone", true),
        ("Copy", is_copy),
        ("Debug", true),
        ("PartialEq", true),
        ("Eq", is_ordered),
        ("PartialOrd", is_ordered),
        ("Ord", is_ordered),
        ("Hash", is_ordered),
    ];
    let is_among = |names: &str, wanted: &str| {
        names
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| word == wanted)
    };
    let has_choice = chosen
        .iter()
        .any(|(_, names)| usual.iter().any(|(it, _)| is_among(names, it)));
    let is_wanted = |wanted: &&str| {
        let is_there = chosen
            .iter()
            .any(|(owner, names)| *owner == name && is_among(names, wanted));
        !has_choice || (matches!(*wanted, "Debug" | "PartialEq") && !is_there)
    };
    let possible = usual.into_iter().filter(|(_, is_possible)| *is_possible);
    let traits: Vec<&str> = possible.map(|(name, _)| name).filter(is_wanted).collect();
    if traits.is_empty() {
        String::new()
    } else {
        format!("#[derive({})]\n", traits.join(", "))
    }
}

/// The text of an item, with `pub` before it, its fields and its methods. The judge puts it in a
/// module of its own, from which nothing private could be reached.
fn made_public(text: &str, item: &syn::Item) -> String {
    let mut starts = Vec::new();
    match item {
        syn::Item::Enum(it) => starts.push((&it.vis, it.enum_token.span)),
        syn::Item::Type(it) => starts.push((&it.vis, it.type_token.span)),
        syn::Item::Struct(it) => {
            starts.push((&it.vis, it.struct_token.span));
            for field in &it.fields {
                let start = field
                    .ident
                    .as_ref()
                    .map_or(field.ty.span(), syn::Ident::span);
                starts.push((&field.vis, start));
            }
        }
        syn::Item::Impl(block) if block.trait_.is_none() => {
            for member in &block.items {
                match member {
                    syn::ImplItem::Fn(it) => starts.push((&it.vis, it.sig.span())),
                    syn::ImplItem::Const(it) => starts.push((&it.vis, it.const_token.span)),
                    _ => {}
                }
            }
        }
        _ => {}
    }
    let whole = item.span().byte_range();
    let mut source = text[whole.clone()].to_owned();
    for (visibility, start) in starts.into_iter().rev() {
        if matches!(visibility, syn::Visibility::Inherited) {
            source.insert_str(start.byte_range().start - whole.start, "pub ");
        }
    }
    source + "\n"
}
