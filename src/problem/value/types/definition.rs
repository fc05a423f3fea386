//! The types that a parameter or an answer can have.

use std::fmt;
use std::sync::Arc;

use crate::value::data::{Fields, Label, Value};

/// One of Rust's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    pub name: &'static str,
    pub signed: bool,
    pub bytes: usize,
}

impl IntType {
    pub const I32: Self = Self::new("i32", true, 4);
    pub const USIZE: Self = Self::new("usize", false, 8);
    pub const ALL: [Self; 12] = [
        Self::new("i8", true, 1),
        Self::new("i16", true, 2),
        Self::I32,
        Self::new("i64", true, 8),
        Self::new("i128", true, 16),
        Self::new("isize", true, 8),
        Self::new("u8", false, 1),
        Self::new("u16", false, 2),
        Self::new("u32", false, 4),
        Self::new("u64", false, 8),
        Self::new("u128", false, 16),
        Self::USIZE,
    ];

    const fn new(name: &'static str, signed: bool, bytes: usize) -> Self {
        Self {
            name,
            signed,
            bytes,
        }
    }

    pub fn min(self) -> i128 {
        if self.signed {
            i128::MIN >> (128 - 8 * self.bytes)
        } else {
            0
        }
    }

    /// Returns the largest value of the type. For `u128`, it returns `i128::MAX`.
    pub fn max(self) -> i128 {
        let value_bits = (8 * self.bytes - usize::from(self.signed)).min(127);
        i128::MAX >> (127 - value_bits)
    }

    pub fn is_u128(self) -> bool {
        !self.signed && self.bytes == 16
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Unit,
    Bool,
    Int(IntType),
    Float,
    F32,
    Char,
    String,
    Vec(Box<Type>),
    Option(Box<Type>),
    Tuple(Vec<Type>),
    /// `Option<Box<ListNode>>`
    List,
    /// `Option<Rc<RefCell<TreeNode>>>`
    Tree,
    /// One call to a method of a design problem.
    Call(Arc<[Method]>),
    Array(Box<Type>, usize),
    /// A collection with the type of its items. The item of a map is a tuple of a key and a value.
    Collection(Collection, Box<Type>),
    /// A `Result`, or one of the problem's own structs and enums.
    Named(Arc<Named>),
    /// A shared reference, with its lifetime if that is named. A borrowed `String` is `&str`, and a
    /// borrowed vector is a slice. Only the `declared` types of a signature hold references.
    Ref(Option<String>, Box<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    VecDeque,
    HashSet,
    BTreeSet,
    HashMap,
    BTreeMap,
}

impl Collection {
    pub const ALL: [Self; 5] = [
        Self::VecDeque,
        Self::HashSet,
        Self::BTreeSet,
        Self::HashMap,
        Self::BTreeMap,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::VecDeque => "VecDeque",
            Self::HashSet => "HashSet",
            Self::BTreeSet => "BTreeSet",
            Self::HashMap => "HashMap",
            Self::BTreeMap => "BTreeMap",
        }
    }

    pub fn is_map(self) -> bool {
        matches!(self, Self::HashMap | Self::BTreeMap)
    }

    /// Makes the collection's value. A set or a map is sorted, and loses the items that repeat.
    pub fn of(self, mut items: Vec<Value>) -> Value {
        match self {
            Self::VecDeque => Value::Seq(items),
            Self::HashSet | Self::BTreeSet => {
                items.sort();
                items.dedup();
                Value::Seq(items)
            }
            Self::HashMap | Self::BTreeMap => {
                items.sort();
                items.dedup_by(|a, b| a.items().first() == b.items().first());
                Value::Map(items)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedKind {
    Result,
    Struct,
    Enum,
}

#[derive(Debug, PartialEq)]
pub struct Named {
    pub name: String,
    pub kind: NamedKind,
    /// A struct has one.
    pub variants: Vec<Variant>,
    /// The number of types inside this one, with each named type counted in full wherever it is used.
    pub size: usize,
}

#[derive(Debug, PartialEq)]
pub struct Variant {
    pub label: Arc<Label>,
    /// A field without a name is named by its position.
    pub fields: Vec<Param>,
}

impl Named {
    pub fn new(name: &str, kind: NamedKind, variants: Vec<Variant>) -> Self {
        let fields = variants.iter().flat_map(|variant| &variant.fields);
        Self {
            name: name.to_owned(),
            kind,
            size: 1 + fields.map(|field| field.ty.size()).sum::<usize>(),
            variants,
        }
    }

    /// The path that makes or matches `variant`, given the path of this type.
    pub fn constructor(&self, path: &str, variant: &Variant) -> String {
        match self.kind {
            NamedKind::Result => variant.label.name.clone(),
            NamedKind::Struct => path.to_owned(),
            NamedKind::Enum => format!("{path}::{}", variant.label.name),
        }
    }
}

impl Type {
    pub const NODE_VALUE: Self = Self::Int(IntType::I32);

    pub fn result(ok: Self, error: Self) -> Self {
        let variant = |(position, (name, ty)): (usize, (&str, Self))| Variant {
            label: Arc::new(Label {
                position,
                name: name.to_owned(),
                fields: if ty == Self::Unit {
                    Fields::Unit
                } else {
                    Fields::Unnamed
                },
            }),
            fields: vec![Param::owned("0", ty)],
        };
        let variants = [("Ok", ok), ("Err", error)].into_iter().enumerate();
        let variants = variants.map(variant).collect();
        Self::Named(Arc::new(Named::new("Result", NamedKind::Result, variants)))
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Vec(inner)
            | Self::Option(inner)
            | Self::Array(inner, _)
            | Self::Collection(_, inner)
            | Self::Ref(_, inner) => vec![inner],
            Self::Tuple(fields) => fields.iter().collect(),
            Self::Named(named) => {
                let fields = named.variants.iter().flat_map(|variant| &variant.fields);
                fields.map(|field| &field.ty).collect()
            }
            Self::Call(methods) => {
                let params = methods.iter().flat_map(|method| &method.params);
                let returns = methods.iter().map(|method| &method.returns);
                params.map(|param| &param.ty).chain(returns).collect()
            }
            _ => Vec::new(),
        }
    }

    /// How many types make up this one.
    pub fn size(&self) -> usize {
        match self {
            Self::Named(named) => named.size,
            _ => 1 + self.parts().into_iter().map(Self::size).sum::<usize>(),
        }
    }

    /// Whether `wanted` holds for this type or one inside it.
    pub fn contains(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().into_iter().any(|part| part.contains(wanted))
    }

    pub fn has_floats(&self) -> bool {
        self.contains(&|inner| matches!(inner, Self::Float | Self::F32))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(
            self,
            Self::Bool | Self::Int(_) | Self::Float | Self::F32 | Self::Char
        )
    }

    /// The type of the items of a vector, an array or a collection.
    pub fn item(&self) -> Option<&Self> {
        match self {
            Self::Vec(item) | Self::Array(item, _) | Self::Collection(_, item) => Some(item),
            _ => None,
        }
    }

    /// The same type with every reference replaced by what it refers to.
    pub fn owned(&self) -> Self {
        let boxed = |inner: &Self| Box::new(inner.owned());
        match self {
            Self::Ref(_, inner) => inner.owned(),
            Self::Vec(inner) => Self::Vec(boxed(inner)),
            Self::Option(inner) => Self::Option(boxed(inner)),
            Self::Array(inner, length) => Self::Array(boxed(inner), *length),
            Self::Collection(kind, inner) => Self::Collection(*kind, boxed(inner)),
            Self::Tuple(fields) => Self::Tuple(fields.iter().map(Self::owned).collect()),
            Self::Named(named) if named.kind == NamedKind::Result => {
                let side = |at: usize| named.variants[at].fields[0].ty.clone();
                Self::result(side(0), side(1))
            }
            other => other.clone(),
        }
    }

    /// Writes the type as Rust.
    pub fn spell(&self, spelling: Spelling) -> String {
        let list = |types: &mut dyn Iterator<Item = &Self>| {
            let spelled: Vec<String> = types.map(|ty| ty.spell(spelling)).collect();
            spelled.join(", ")
        };
        match self {
            Self::Unit => "()".to_owned(),
            Self::Bool => "bool".to_owned(),
            Self::Int(int) => int.name.to_owned(),
            Self::Float => "f64".to_owned(),
            Self::F32 => "f32".to_owned(),
            Self::Char => "char".to_owned(),
            Self::String => "String".to_owned(),
            Self::Vec(inner) => format!("Vec<{}>", inner.spell(spelling)),
            Self::Option(inner) => format!("Option<{}>", inner.spell(spelling)),
            Self::Tuple(fields) if fields.len() == 1 => format!("({},)", list(&mut fields.iter())),
            Self::Tuple(fields) => format!("({})", list(&mut fields.iter())),
            Self::List => "Option<Box<ListNode>>".to_owned(),
            Self::Tree => "Option<Rc<RefCell<TreeNode>>>".to_owned(),
            Self::Call(_) => "a call".to_owned(),
            Self::Array(inner, length) => format!("[{}; {length}]", inner.spell(spelling)),
            Self::Collection(kind, item) if kind.is_map() => {
                format!("{}<{}>", kind.name(), list(&mut item.parts().into_iter()))
            }
            Self::Collection(kind, item) => format!("{}<{}>", kind.name(), item.spell(spelling)),
            Self::Named(named) if named.kind == NamedKind::Result => {
                let mut sides = named.variants.iter().map(|it| &it.fields[0].declared);
                format!("Result<{}>", list(&mut sides))
            }
            Self::Named(named) => match spelling {
                Spelling::WithPaths(path_of) => path_of(&named.name),
                Spelling::Declared | Spelling::Local => named.name.clone(),
            },
            Self::Ref(lifetime, inner) => {
                let lifetime = match (lifetime, spelling) {
                    (Some(name), Spelling::Declared) => format!("{name} "),
                    _ => String::new(),
                };
                match &**inner {
                    Self::String => format!("&{lifetime}str"),
                    Self::Vec(item) => format!("&{lifetime}[{}]", item.spell(spelling)),
                    other => format!("&{lifetime}{}", other.spell(spelling)),
                }
            }
        }
    }
}

/// The place in which a type is printed. Its spelling depends on that place.
#[derive(Clone, Copy)]
pub enum Spelling<'a> {
    /// In a signature.
    Declared,
    /// In the body of another function, where the signature's lifetimes have no names.
    Local,
    /// Likewise, and the function gives the path of each of the problem's own types.
    WithPaths(&'a dyn Fn(&str) -> String),
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(Spelling::Declared))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Owned,
    Shared,
    Mutable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    /// The type of its value, which holds no reference.
    pub ty: Type,
    /// The type with the references inside it, but without the one that `passing` stands for.
    pub declared: Type,
    pub passing: Passing,
    /// The lifetime of the reference that `passing` stands for, if it is named.
    pub lifetime: Option<String>,
}

impl Param {
    pub fn owned(name: &str, declared: Type) -> Self {
        Self {
            name: name.to_owned(),
            ty: declared.owned(),
            declared,
            passing: Passing::Owned,
            lifetime: None,
        }
    }
}

/// A function, or a method of a design problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub name: String,
    /// How the method takes `self`, or `None` if it does not.
    pub receiver: Option<Passing>,
    pub receiver_lifetime: Option<String>,
    /// Each lifetime parameter, with its bounds.
    pub lifetimes: Vec<String>,
    pub params: Vec<Param>,
    /// The type of the answer, which holds no reference.
    pub returns: Type,
    pub declared_returns: Type,
}

impl Method {
    pub fn new(name: &str, params: Vec<Param>, declared_returns: Type) -> Self {
        Self {
            name: name.to_owned(),
            receiver: None,
            receiver_lifetime: None,
            lifetimes: Vec::new(),
            params,
            returns: declared_returns.owned(),
            declared_returns,
        }
    }
}
