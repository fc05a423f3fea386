//! Converts a type from `syn`'s tree to a [`Type`].

use rjudge_base::{Mistake, shorten};
use syn::spanned::Spanned;

use super::definition::{Collection, IntType, Type};

const MAX_DEPTH: usize = 8;
const MAX_ARRAY_LENGTH: usize = 100_000;
const SUPPORTED: &str = "use numbers, bool, char, String, &str, Vec, slices, arrays, tuples, Option, Result, \
    VecDeque, sets, maps, LeetCode's lists and trees, or a struct or an enum that `types` declares";
pub const USE_A_CRATE: &str = "use concrete types, or make it a crate problem with [crate]";

/// Finds one of the problem's own types by its name.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<Result<Type, Mistake>>;

/// The text of a piece of syntax, for a message.
pub fn written(syntax: &impl Spanned) -> String {
    shorten(&syntax.span().source_text().unwrap_or_default(), 60)
}

/// Returns the last name in a type's path, and its type arguments.
fn split_path(ty: &syn::Type) -> Option<(String, Vec<&syn::Type>)> {
    let syn::Type::Path(path) = ty else {
        return None;
    };
    let last = path.path.segments.last()?;
    let mut arguments = Vec::new();
    if let syn::PathArguments::AngleBracketed(angled) = &last.arguments {
        for argument in &angled.args {
            if let syn::GenericArgument::Type(inner) = argument {
                arguments.push(inner);
            }
        }
    }
    Some((last.ident.to_string(), arguments))
}

fn is_nest_of(ty: &syn::Type, names: &[&str]) -> bool {
    let Some((name, arguments)) = split_path(ty) else {
        return false;
    };
    match (&arguments[..], names) {
        ([], [only]) => name == *only,
        ([inner], [first, rest @ ..]) => name == *first && is_nest_of(inner, rest),
        _ => false,
    }
}

#[derive(Clone, Copy)]
pub struct Converter<'a> {
    own: Lookup<'a>,
    depth: usize,
}

impl<'a> Converter<'a> {
    pub fn new(own: Lookup<'a>) -> Self {
        Self { own, depth: 0 }
    }

    /// Converts a type that stands behind a reference, so that it may be `str` or a slice.
    pub fn referent(self, ty: &syn::Type) -> Result<Type, Mistake> {
        match ty {
            syn::Type::Slice(slice) => Ok(Type::Vec(self.boxed(&slice.elem)?)),
            _ if is_nest_of(ty, &["str"]) => Ok(Type::String),
            _ => self.convert(ty),
        }
    }

    /// Converts the type of a result, which may be `()`.
    pub fn result(self, ty: &syn::Type) -> Result<Type, Mistake> {
        match ty {
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Ok(Type::Unit),
            _ => self.convert(ty),
        }
    }

    fn deeper(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }

    fn boxed(self, ty: &syn::Type) -> Result<Box<Type>, Mistake> {
        self.deeper().convert(ty).map(Box::new)
    }

    pub fn convert(self, ty: &syn::Type) -> Result<Type, Mistake> {
        if self.depth > MAX_DEPTH {
            return Err(format!("a type nests deeper than the limit of {MAX_DEPTH} levels").into());
        }
        let refused = |cure: &str| format!("the type `{}` is not supported; {cure}", written(ty));
        match ty {
            _ if is_nest_of(ty, &["Option", "Box", "ListNode"]) => Ok(Type::List),
            _ if is_nest_of(ty, &["Option", "Rc", "RefCell", "TreeNode"]) => Ok(Type::Tree),
            syn::Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                let fields = tuple.elems.iter().map(|it| self.deeper().convert(it));
                fields.collect::<Result<_, _>>().map(Type::Tuple)
            }
            syn::Type::Reference(to) if to.mutability.is_some() => {
                Err(refused("only a whole parameter can be `&mut`").into())
            }
            syn::Type::Reference(to) => Ok(Type::Ref(
                to.lifetime.as_ref().map(ToString::to_string),
                Box::new(self.deeper().referent(&to.elem)?),
            )),
            syn::Type::Array(array) => {
                let length = written(&array.len).replace('_', "").parse().ok();
                let length = length.filter(|it| (1..=MAX_ARRAY_LENGTH).contains(it));
                let cure = format!("write its length as a number from 1 to {MAX_ARRAY_LENGTH}");
                let length = length.ok_or_else(|| refused(&cure))?;
                Ok(Type::Array(self.boxed(&array.elem)?, length))
            }
            syn::Type::ImplTrait(_) | syn::Type::TraitObject(_) => Err(refused(USE_A_CRATE).into()),
            _ => {
                let (name, arguments) = split_path(ty).ok_or_else(|| refused(SUPPORTED))?;
                Ok(self
                    .path(&name, &arguments)?
                    .ok_or_else(|| refused(SUPPORTED))?)
            }
        }
    }

    /// Returns `None` if there is no such type.
    fn path(self, name: &str, arguments: &[&syn::Type]) -> Result<Option<Type>, Mistake> {
        if let Some(kind) = Collection::ALL.into_iter().find(|it| it.name() == name) {
            return self.collection(kind, arguments);
        }
        Ok(Some(match (name, arguments) {
            ("bool", []) => Type::Bool,
            ("f64", []) => Type::Float,
            ("f32", []) => Type::F32,
            ("char", []) => Type::Char,
            ("String", []) => Type::String,
            ("Vec", [item]) => Type::Vec(self.boxed(item)?),
            ("Option", [inner]) => {
                let inner = self.boxed(inner)?;
                if matches!(inner.owned(), Type::Option(_) | Type::List | Type::Tree) {
                    return Err(format!(
                        "in `Option<{inner}>`, `null` has two meanings; remove one Option"
                    )
                    .into());
                }
                Type::Option(inner)
            }
            ("Result", [ok, error]) => {
                Type::result(self.deeper().result(ok)?, self.deeper().result(error)?)
            }
            ("Box" | "Rc", [inner]) => {
                // If the inner type holds itself, its own error says more than a refusal of `Box`.
                self.boxed(inner)?;
                return Ok(None);
            }
            (_, []) => match IntType::ALL.into_iter().find(|int| int.name == name) {
                Some(int) => Type::Int(int),
                None => return (self.own)(name).transpose(),
            },
            _ => return Ok(None),
        }))
    }

    fn collection(
        self,
        kind: Collection,
        arguments: &[&syn::Type],
    ) -> Result<Option<Type>, Mistake> {
        let (key, value) = match arguments {
            [key, value] if kind.is_map() => (self.boxed(key)?, Some(self.boxed(value)?)),
            [item] if !kind.is_map() => (self.boxed(item)?, None),
            _ => return Ok(None),
        };
        if kind != Collection::VecDeque && !has_total_order(&key) {
            return Err(format!(
                "a {} cannot tell values of the type `{key}` apart; use a Vec",
                kind.name()
            )
            .into());
        }
        let item = match value {
            Some(value) => Box::new(Type::Tuple(vec![*key, *value])),
            None => key,
        };
        Ok(Some(Type::Collection(kind, item)))
    }
}

/// Whether the type can derive `Ord` and `Hash`.
pub fn has_total_order(ty: &Type) -> bool {
    !ty.contains(&|inner| {
        matches!(
            inner,
            Type::Float
                | Type::F32
                | Type::List
                | Type::Tree
                | Type::Collection(Collection::HashMap | Collection::HashSet, _)
        )
    })
}
