//! What a solution must define: a function, or a struct driven by calls.

use std::fmt;
use std::sync::Arc;

use super::{IntType, Method, Param, Passing, Type, Value, syntax};

const MAX_TYPE_DEPTH: usize = 8;
const SUPPORTED: &str = "use integers, f64, bool, char, String, Vec, Option, tuples, Option<Box<ListNode>> or Option<Rc<RefCell<TreeNode>>>";

impl Param {
    pub fn owned(name: &str, ty: Type) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            passing: Passing::Owned,
        }
    }

    /// Parses a list such as `n: usize, piles: Vec<i32>`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        syntax::parse(&format!("fn f({text})"), |parsed: syn::Signature| {
            Ok(Method::convert(&parsed)?.params)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The function, or the constructor of a design problem.
    pub entry: Method,
    /// The struct's name and methods, for a design problem.
    pub design: Option<(String, Arc<[Method]>)>,
    /// The inputs of a test: the parameters of `entry`, followed by `calls` in a design problem.
    pub inputs: Vec<Param>,
}

impl Signature {
    pub fn function(name: &str, params: Vec<Param>, returns: Type) -> Self {
        let entry = Method {
            name: name.to_owned(),
            receiver: None,
            params: params.clone(),
            returns,
        };
        Self {
            entry,
            design: None,
            inputs: params,
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.starts_with("impl Solution") && !text.contains("fn new") {
            return Err("it is wrapped in `impl Solution`; write only `fn name(…) -> T`".into());
        }
        if text.starts_with("impl") {
            // Methods without bodies are legal only in a trait.
            return syntax::parse(&text.replacen("impl", "trait", 1), Self::convert_design);
        }
        let text = text
            .strip_prefix("pub ")
            .unwrap_or(text)
            .trim_end_matches([';', '{', '}', ' ']);
        let entry = syntax::parse(text, |parsed: syn::Signature| Method::convert(&parsed))?;
        if entry.receiver.is_some() {
            return Err(
                "a function takes no `self`; for a struct with methods write `impl Name { … }`"
                    .into(),
            );
        }
        let signature = Self::function(&entry.name, entry.params, entry.returns);
        if signature.entry.returns == Type::Unit && signature.changed_in_place().is_none() {
            return Err("it has no answer; give it a return type or a `&mut` parameter".into());
        }
        Ok(signature)
    }

    fn convert_design(parsed: syn::ItemTrait) -> Result<Self, String> {
        let mut constructor = None;
        let mut methods = Vec::<Method>::new();
        for item in parsed.items {
            let syn::TraitItem::Fn(mut function) = item else {
                return Err("list only functions, each ending in `;`".into());
            };
            if function.sig.ident == "new" {
                function.sig.output = syn::ReturnType::Default;
                constructor = Some(Method::convert(&function.sig)?);
                continue;
            }
            let method = Method::convert(&function.sig)?;
            if !matches!(method.receiver, Some(Passing::Shared | Passing::Mutable)) {
                return Err(format!(
                    "`{}` must take `&self` or `&mut self`",
                    method.name
                ));
            }
            if methods.iter().any(|earlier| earlier.name == method.name) {
                return Err(format!("`{}` is listed twice", method.name));
            }
            methods.push(method);
        }
        let entry = constructor.ok_or("add the constructor, such as `fn new() -> Self;`")?;
        if methods.is_empty() {
            return Err("add at least one method".into());
        }
        if entry.params.iter().any(|param| param.name == "calls") {
            return Err(
                "`calls` names the sequence of calls; rename the constructor's parameter".into(),
            );
        }
        let methods: Arc<[Method]> = methods.into();
        let mut inputs = entry.params.clone();
        inputs.push(Param::owned(
            "calls",
            Type::Vec(Box::new(Type::Call(methods.clone()))),
        ));
        Ok(Self {
            entry,
            design: Some((parsed.ident.to_string(), methods)),
            inputs,
        })
    }

    /// The position of the `&mut` parameter whose final state is part of the answer.
    pub fn changed_in_place(&self) -> Option<usize> {
        self.entry
            .params
            .iter()
            .position(|param| param.passing == Passing::Mutable)
            .filter(|_| self.design.is_none())
    }

    /// Returns the type of the answer to `input`. It depends on the input only in a design problem.
    pub fn answer_type(&self, input: &[Value]) -> Type {
        if let Some((_, methods)) = &self.design {
            let replies =
                input
                    .last()
                    .map_or(&[][..], Value::items)
                    .iter()
                    .map(|call| match call {
                        Value::Call(method, _) => methods[*method].returns.clone(),
                        _ => Type::Unit,
                    });
            return Type::Tuple(std::iter::once(Type::Unit).chain(replies).collect());
        }
        match (
            self.changed_in_place().map(|at| self.inputs[at].ty.clone()),
            &self.entry.returns,
        ) {
            (None, returns) => returns.clone(),
            (Some(changed), Type::Unit) => changed,
            (Some(changed), returns) => Type::Tuple(vec![returns.clone(), changed]),
        }
    }

    pub fn mentions(&self, ty: &Type) -> bool {
        let wanted = |other: &Type| other == ty;
        self.entry.returns.contains(&wanted)
            || self.inputs.iter().any(|param| param.ty.contains(&wanted))
    }
}

impl Method {
    fn convert(parsed: &syn::Signature) -> Result<Self, String> {
        if !parsed.generics.params.is_empty() || parsed.asyncness.is_some() {
            return Err("generic and async functions cannot be judged; use concrete types".into());
        }
        let mut receiver = None;
        let mut params = Vec::<Param>::new();
        for argument in &parsed.inputs {
            let typed = match argument {
                syn::FnArg::Typed(typed) => typed,
                syn::FnArg::Receiver(taken) => {
                    receiver = Some(match &taken.kind {
                        syn::ReceiverKind::Reference(_, _, Some(_)) => Passing::Mutable,
                        syn::ReceiverKind::Reference(..) => Passing::Shared,
                        _ => Passing::Owned,
                    });
                    continue;
                }
            };
            let syn::Pat::Ident(pattern) = &*typed.pat else {
                return Err("give every parameter a plain name".into());
            };
            let name = pattern.ident.to_string();
            if params.iter().any(|earlier| earlier.name == name) {
                return Err(format!("two parameters are named `{name}`"));
            }
            let (passing, ty) = match &*typed.ty {
                syn::Type::Reference(to) if to.mutability.is_some() => {
                    (Passing::Mutable, &*to.elem)
                }
                syn::Type::Reference(to) => (Passing::Shared, &*to.elem),
                other => (Passing::Owned, other),
            };
            let ty = match ty {
                syn::Type::Slice(slice) => Type::Vec(Box::new(convert_type(&slice.elem, 1)?)),
                other if split_path(other).is_some_and(|(name, _)| name == "str") => Type::String,
                other => convert_type(other, 0)?,
            };
            params.push(Param { name, ty, passing });
        }
        let returns = match &parsed.output {
            syn::ReturnType::Default => Type::Unit,
            syn::ReturnType::Type(_, ty) if matches!(&**ty, syn::Type::Tuple(t) if t.elems.is_empty()) => {
                Type::Unit
            }
            syn::ReturnType::Type(_, ty) => convert_type(ty, 0)?,
        };
        Ok(Self {
            name: parsed.ident.to_string(),
            receiver,
            params,
            returns,
        })
    }
}

/// Returns the last name in a type's path, and its first type argument.
fn split_path(ty: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else {
        return None;
    };
    let last = path.path.segments.last()?;
    let argument = match &last.arguments {
        syn::PathArguments::AngleBracketed(angled) => match angled.args.first() {
            Some(syn::GenericArgument::Type(inner)) => Some(inner),
            _ => None,
        },
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

fn is_nest_of(ty: &syn::Type, names: &[&str]) -> bool {
    match (split_path(ty), names) {
        (Some((name, None)), [only]) => name == *only,
        (Some((name, Some(inner))), [first, rest @ ..]) => {
            name == *first && is_nest_of(inner, rest)
        }
        _ => false,
    }
}

fn convert_type(ty: &syn::Type, depth: usize) -> Result<Type, String> {
    if depth > MAX_TYPE_DEPTH {
        return Err(format!(
            "a type nests deeper than the limit of {MAX_TYPE_DEPTH} levels"
        ));
    }
    if is_nest_of(ty, &["Option", "Box", "ListNode"]) {
        return Ok(Type::List);
    }
    if is_nest_of(ty, &["Option", "Rc", "RefCell", "TreeNode"]) {
        return Ok(Type::Tree);
    }
    if let syn::Type::Tuple(tuple) = ty
        && !tuple.elems.is_empty()
    {
        return tuple
            .elems
            .iter()
            .map(|field| convert_type(field, depth + 1))
            .collect::<Result<_, _>>()
            .map(Type::Tuple);
    }
    let (name, argument) =
        split_path(ty).ok_or_else(|| format!("one of its types is not supported; {SUPPORTED}"))?;
    Ok(match (name.as_str(), argument) {
        ("bool", None) => Type::Bool,
        ("f64", None) => Type::Float,
        ("char", None) => Type::Char,
        ("String", None) => Type::String,
        ("Vec", Some(inner)) => Type::Vec(Box::new(convert_type(inner, depth + 1)?)),
        ("Option", Some(inner)) => {
            match convert_type(inner, depth + 1)? {
                Type::Option(_) | Type::List | Type::Tree => {
                    return Err("an Option directly inside an Option has two meanings of `null`; remove one".into());
                }
                inner => Type::Option(Box::new(inner)),
            }
        }
        _ => match IntType::ALL.into_iter().find(|int| int.name == name) {
            Some(int) => Type::Int(int),
            None => return Err(format!("the type `{name}` is not supported; {SUPPORTED}")),
        },
    })
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.passing, &self.ty) {
            (Passing::Owned, ty) => write!(f, "{}: {ty}", self.name),
            (Passing::Mutable, ty) => write!(f, "{}: &mut {ty}", self.name),
            (Passing::Shared, Type::Vec(inner)) => write!(f, "{}: &[{inner}]", self.name),
            (Passing::Shared, Type::String) => write!(f, "{}: &str", self.name),
            (Passing::Shared, ty) => write!(f, "{}: &{ty}", self.name),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receiver = self.receiver.map(|taken| {
            if taken == Passing::Mutable {
                "&mut self"
            } else {
                "&self"
            }
        });
        let params = receiver
            .map(str::to_owned)
            .into_iter()
            .chain(self.params.iter().map(Param::to_string));
        write!(
            f,
            "fn {}({})",
            self.name,
            params.collect::<Vec<_>>().join(", ")
        )?;
        if self.returns != Type::Unit {
            write!(f, " -> {}", self.returns)?;
        }
        Ok(())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((name, methods)) = &self.design else {
            return self.entry.fmt(f);
        };
        writeln!(f, "impl {name} {{\n    {} -> Self;", self.entry)?;
        methods
            .iter()
            .try_for_each(|method| writeln!(f, "    {method};"))?;
        f.write_str("}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_print_as_they_are_written() {
        for text in [
            "fn f(a: &[u128], b: &str, c: (i8, Option<f64>)) -> Vec<Vec<char>>",
            "fn f(head: &mut Option<Box<ListNode>>)",
            "impl Tally {\n    fn new(start: i32) -> Self;\n    fn add(&mut self, n: i32);\n    fn get(&self) -> i32;\n}",
        ] {
            assert_eq!(Signature::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn what_cannot_be_judged_is_named() {
        let deep = format!("fn f() -> {}i32{}", "Vec<".repeat(300), ">".repeat(300));
        for (text, says) in [
            ("fn f(a: HashMap<i32, i32>) -> i32", "HashMap"),
            ("fn f(a: i32)", "no answer"),
            ("fn f(a: i32, a: i32) -> i32", "two parameters"),
            ("fn f(a: Option<Option<i32>>) -> i32", "null"),
            ("impl A { fn get(&self) -> i32; }", "constructor"),
            ("stone_game(piles)", "not valid Rust"),
            (&deep, "limit"),
        ] {
            let error = Signature::parse(text).unwrap_err();
            assert!(error.contains(says), "{text}: {error}");
        }
    }
}
