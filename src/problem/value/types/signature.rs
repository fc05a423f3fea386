//! What a solution must define: a function, or a struct driven by calls.

use std::fmt;
use std::sync::Arc;

use rjudge_base::Mistake;

use super::from_syn::{Converter, USE_A_CRATE, written};
use super::own_types::OwnTypes;
use super::syntax;
use crate::value::{Collection, Method, Param, Passing, Type, Value};

impl Param {
    /// Parses a list such as `n: usize, piles: Vec<i32>`.
    pub fn parse_list(text: &str, types: &OwnTypes) -> Result<Vec<Self>, Mistake> {
        syntax::parse(&format!("fn f({text})"), |parsed: syn::Signature| {
            Ok(Method::convert(&parsed, types)?.params)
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
    pub types: OwnTypes,
    /// Whether the problem writes the function inside `impl Solution`.
    pub is_in_solution: bool,
}

impl Signature {
    pub fn function(name: &str, params: Vec<Param>, returns: Type) -> Self {
        Self::of_entry(Method::new(name, params, returns))
    }

    fn of_entry(entry: Method) -> Self {
        Self {
            inputs: entry.params.clone(),
            entry,
            design: None,
            types: OwnTypes::default(),
            is_in_solution: false,
        }
    }

    /// Parses a signature that has none of a problem's own types.
    #[cfg(test)]
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        Self::parse_with(text, OwnTypes::default())
    }

    pub fn parse_with(text: &str, types: OwnTypes) -> Result<Self, Mistake> {
        let text = text.replace(syntax::is_invisible, "");
        let text = text.trim();
        let wrapped = text
            .strip_prefix("impl Solution")
            .filter(|_| !text.contains("fn new(") && !text.contains("fn new "))
            .and_then(|rest| rest.trim_start().strip_prefix('{'));
        let signature = if wrapped.is_none() && text.starts_with("impl") {
            // Methods without bodies are legal only in a trait.
            let as_trait = text.replacen("impl", "trait", 1);
            syntax::parse(&as_trait, |parsed| Self::convert_design(parsed, &types))?
        } else {
            Self::parse_function(wrapped.unwrap_or(text).trim(), &types)?
        };
        Ok(Self {
            types,
            is_in_solution: wrapped.is_some(),
            ..signature
        })
    }

    fn parse_function(text: &str, types: &OwnTypes) -> Result<Self, Mistake> {
        let text = text
            .strip_prefix("pub ")
            .unwrap_or(text)
            .trim_end_matches(|c: char| ";{}".contains(c) || c.is_whitespace());
        let entry = syntax::parse(text, |parsed: syn::Signature| {
            Method::convert(&parsed, types)
        })?;
        if entry.receiver.is_some() {
            return Err(
                "a function takes no `self`; for a struct with methods write `impl Name { … }`"
                    .into(),
            );
        }
        let signature = Self::of_entry(entry);
        if signature.entry.returns == Type::Unit && signature.changed_in_place().is_none() {
            return Err("it has no answer; give it a return type or a `&mut` parameter".into());
        }
        Ok(signature)
    }

    fn convert_design(parsed: syn::ItemTrait, types: &OwnTypes) -> Result<Self, Mistake> {
        if let Some(generic) = parsed.generics.params.first() {
            return Err(format!("`{}` makes it generic; {USE_A_CRATE}", written(generic)).into());
        }
        let mut constructor = None;
        let mut methods = Vec::<Method>::new();
        for item in parsed.items {
            let syn::TraitItem::Fn(mut function) = item else {
                return Err("list only functions, each ending in `;`".into());
            };
            if function.sig.ident == "new" {
                function.sig.output = syn::ReturnType::Default;
                constructor = Some(Method::convert(&function.sig, types)?);
                continue;
            }
            let method = Method::convert(&function.sig, types)?;
            if !matches!(method.receiver, Some(Passing::Shared | Passing::Mutable)) {
                return Err(format!("`{}` must take `&self` or `&mut self`", method.name).into());
            }
            if methods.iter().any(|earlier| earlier.name == method.name) {
                return Err(format!("`{}` is listed twice", method.name).into());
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
            design: Some((parsed.ident.to_string(), methods)),
            inputs,
            ..Self::of_entry(entry)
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
        self.has_type(|other| other == ty)
    }

    fn has_type(&self, wanted: impl Fn(&Type) -> bool) -> bool {
        let inputs = self.inputs.iter().map(|param| &param.ty);
        let own = self.types.each.iter().map(|own| &own.ty);
        inputs
            .chain(own)
            .chain([&self.entry.returns])
            .any(|ty| ty.contains(&wanted))
    }

    /// The `use` line for the collections that the signature names, or nothing.
    pub fn collection_imports(&self) -> String {
        let is_used = |kind: &Collection| {
            self.has_type(|ty| matches!(ty, Type::Collection(used, _) if used == kind))
                && !self.types.imports.contains(kind.name())
        };
        let used = Collection::ALL.into_iter().filter(is_used);
        let mut names: Vec<&str> = used.map(Collection::name).collect();
        names.sort_unstable();
        match names[..] {
            [] => String::new(),
            [only] => format!("use std::collections::{only};\n"),
            _ => format!("use std::collections::{{{}}};\n", names.join(", ")),
        }
    }
}

impl Method {
    fn convert(parsed: &syn::Signature, types: &OwnTypes) -> Result<Self, Mistake> {
        if parsed.asyncness.is_some() {
            return Err("an async function cannot be judged; remove `async`".into());
        }
        let mut lifetimes = Vec::new();
        for generic in &parsed.generics.params {
            if !matches!(generic, syn::GenericParam::Lifetime(_)) {
                return Err(
                    format!("`{}` makes it generic; {USE_A_CRATE}", written(generic)).into(),
                );
            }
            lifetimes.push(written(generic));
        }
        let lookup = |name: &str| types.get(name).cloned().map(Ok);
        let converter = Converter::new(&lookup);
        let mut receiver = None;
        let mut receiver_lifetime = None;
        let mut params = Vec::<Param>::new();
        for argument in &parsed.inputs {
            let typed = match argument {
                syn::FnArg::Typed(typed) => typed,
                syn::FnArg::Receiver(taken) => {
                    if let syn::ReceiverKind::Reference(_, lifetime, _) = &taken.kind {
                        receiver_lifetime = lifetime.as_ref().map(ToString::to_string);
                    }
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
                return Err(format!("two parameters are named `{name}`").into());
            }
            params.push(match &*typed.ty {
                syn::Type::Reference(to) => Param {
                    passing: to
                        .mutability
                        .as_ref()
                        .map_or(Passing::Shared, |_| Passing::Mutable),
                    lifetime: to.lifetime.as_ref().map(ToString::to_string),
                    ..Param::owned(&name, converter.referent(&to.elem)?)
                },
                other => Param::owned(&name, converter.referent(other)?),
            });
        }
        let returns = match &parsed.output {
            syn::ReturnType::Default => Type::Unit,
            syn::ReturnType::Type(_, ty) => converter.result(ty)?,
        };
        Ok(Self {
            receiver,
            receiver_lifetime,
            lifetimes,
            ..Self::new(&parsed.ident.to_string(), params, returns)
        })
    }
}

/// Writes `&` with its lifetime, if that is named.
fn ampersand(lifetime: Option<&String>) -> String {
    lifetime.map_or("&".to_owned(), |name| format!("&{name} "))
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            declared,
            lifetime,
            ..
        } = self;
        match self.passing {
            Passing::Owned => write!(f, "{name}: {declared}"),
            Passing::Mutable => write!(f, "{name}: {}mut {declared}", ampersand(lifetime.as_ref())),
            Passing::Shared => {
                let borrowed = Type::Ref(lifetime.clone(), Box::new(declared.clone()));
                write!(f, "{name}: {borrowed}")
            }
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receiver = self.receiver.map(|taken| {
            let mutable = if taken == Passing::Mutable {
                "mut "
            } else {
                ""
            };
            format!(
                "{}{mutable}self",
                ampersand(self.receiver_lifetime.as_ref())
            )
        });
        let params = receiver
            .into_iter()
            .chain(self.params.iter().map(Param::to_string));
        write!(f, "fn {}", self.name)?;
        if !self.lifetimes.is_empty() {
            write!(f, "<{}>", self.lifetimes.join(", "))?;
        }
        write!(f, "({})", params.collect::<Vec<_>>().join(", "))?;
        if self.returns != Type::Unit {
            write!(f, " -> {}", self.declared_returns)?;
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
            "fn f<'a, 'b: 'a>(a: &'a [&'b str], b: &'a mut [u8; 3]) -> Result<&'a str, ()>",
            "fn f(a: &HashMap<String, BTreeSet<u8>>) -> VecDeque<f32>",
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
            ("fn f(a: Vec<Cell<i32>>) -> i32", "`Cell<i32>`"),
            ("fn f(a: HashSet<f64>) -> i32", "`f64`"),
            ("fn f<T: Ord>(a: T) -> i32", "`T: Ord` makes it generic"),
            ("fn f(a: impl Fn()) -> i32", "crate problem"),
            ("fn f(a: i32)", "no answer"),
            ("fn f(a: i32, a: i32) -> i32", "two parameters"),
            ("fn f(a: Option<Option<i32>>) -> i32", "null"),
            ("impl A { fn get(&self) -> i32; }", "constructor"),
            ("stone_game(piles)", "not valid Rust"),
            (&deep, "limit"),
        ] {
            let error = Signature::parse(text).unwrap_err();
            assert!(error.to_string().contains(says), "{text}: {error}");
        }
    }
}
