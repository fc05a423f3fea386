//! The Rust that reads values from the harness, and writes them to it.

use std::fmt::Write;

use rjudge_problem::value::{Method, Named, Param, Passing, Spelling, Type, Variant};

#[derive(Clone, Copy)]
pub struct Transport<'a> {
    /// Gives the path of one of the problem's own types.
    pub path_of: &'a dyn Fn(&str) -> String,
}

fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Float | Type::F32)
}

impl Transport<'_> {
    pub fn spell(self, ty: &Type) -> String {
        ty.spell(Spelling::WithPaths(self.path_of))
    }

    /// The statements that read the arguments, and the list to call with. `taken` says how the
    /// source takes them.
    pub fn read_arguments(self, method: &Method, taken: Option<&[Passing]>) -> (String, String) {
        let mut reads = String::new();
        let mut arguments = String::new();
        for (at, param) in method.params.iter().enumerate() {
            let Param { declared, .. } = param;
            let _ = writeln!(
                reads,
                "let mut a{at}: {} = {};",
                self.spell(declared),
                self.read(declared)
            );
            let taken = taken
                .and_then(|taken| taken.get(at).copied())
                .filter(|_| param.passing != Passing::Mutable);
            let _ = match taken.unwrap_or(param.passing) {
                Passing::Owned => write!(arguments, "a{at}, "),
                Passing::Shared if param.lifetime.as_deref() == Some("'static") => {
                    write!(arguments, "&*Box::leak(Box::new(a{at})), ")
                }
                Passing::Shared => write!(arguments, "&a{at}, "),
                Passing::Mutable => write!(arguments, "&mut a{at}, "),
            };
        }
        (reads, arguments)
    }

    /// An expression that reads a value. What a reference refers to is leaked, so it outlives any
    /// lifetime.
    fn read(self, ty: &Type) -> String {
        let vector_of = |item: &Type| self.read(&Type::Vec(Box::new(item.clone())));
        match ty {
            Type::Unit | Type::Call(_) => "()".to_owned(),
            Type::Bool | Type::Int(_) | Type::Float | Type::F32 | Type::Char => {
                format!("io.read_{ty}()")
            }
            Type::String => "io.read_string()".to_owned(),
            Type::Vec(inner) if is_number(inner) => format!("io.read_vec_{inner}()"),
            Type::Vec(inner) => format!(
                "{{ let count = io.read_len(); let mut items = Vec::with_capacity(count); \
                 for _ in 0..count {{ items.push({}); }} items }}",
                self.read(inner)
            ),
            Type::Array(inner, length) => {
                format!(
                    "{{ io.read_len(); [(); {length}].map(|()| {}) }}",
                    self.read(inner)
                )
            }
            Type::Collection(_, inner) => {
                format!(
                    "({}).into_iter().collect::<{}>()",
                    vector_of(inner),
                    self.spell(ty)
                )
            }
            Type::Option(inner) => format!(
                "if io.read_bool() {{ Some({}) }} else {{ None }}",
                self.read(inner)
            ),
            Type::Tuple(fields) => {
                format!(
                    "({})",
                    fields
                        .iter()
                        .map(|field| self.read(field) + ", ")
                        .collect::<String>()
                )
            }
            Type::Named(named) => {
                let arm = |variant: &Variant| {
                    let fields = variant
                        .fields
                        .iter()
                        .map(|field| self.read(&field.declared));
                    format!(
                        "{} => {},",
                        variant.label.position,
                        self.variant(named, variant, fields)
                    )
                };
                let arms: String = named.variants.iter().map(arm).collect();
                format!("match io.read_len() {{ {arms} _ => std::process::abort() }}")
            }
            Type::Ref(_, inner) if matches!(**inner, Type::String | Type::Vec(_)) => {
                format!("&*({}).leak()", self.read(inner))
            }
            Type::Ref(_, inner) => format!("&*Box::leak(Box::new({}))", self.read(inner)),
            Type::List => "list(&io.read_vec_i32())".to_owned(),
            Type::Tree => format!(
                "tree(&{})",
                vector_of(&Type::Option(Box::new(Type::NODE_VALUE)))
            ),
        }
    }

    /// A variant with these fields, as an expression or a pattern.
    fn variant(
        self,
        named: &Named,
        variant: &Variant,
        fields: impl Iterator<Item = String>,
    ) -> String {
        named.constructor(&(self.path_of)(&named.name), variant) + &variant.label.enclose(fields)
    }

    /// Statements that write the value behind the reference `place`.
    pub fn write(self, ty: &Type, place: &str) -> String {
        match ty {
            Type::Unit | Type::Call(_) => String::new(),
            Type::Bool | Type::Int(_) | Type::Float | Type::F32 | Type::Char => {
                format!("io.write_{ty}({place});")
            }
            Type::String => format!("io.write_string({place});"),
            Type::Vec(inner) | Type::Array(inner, _) if is_number(inner) => {
                format!("io.write_vec_{inner}({place});")
            }
            Type::Collection(kind, entry) if kind.is_map() => format!(
                "io.write_len(({place}).len()); for (key, value) in {place} {{ {} {} }}",
                self.write(entry.parts()[0], "key"),
                self.write(entry.parts()[1], "value")
            ),
            Type::Vec(inner) | Type::Array(inner, _) | Type::Collection(_, inner) => format!(
                "io.write_len(({place}).len()); for item in {place} {{ {} }}",
                self.write(inner, "item")
            ),
            Type::Option(inner) => format!(
                "io.write_bool(&({place}).is_some()); if let Some(item) = {place} {{ {} }}",
                self.write(inner, "item")
            ),
            Type::Tuple(fields) => fields
                .iter()
                .enumerate()
                .map(|(at, field)| self.write(field, &format!("&({place}).{at}")))
                .collect(),
            Type::Named(named) => {
                let arm = |variant: &Variant| {
                    let names = || (0..variant.fields.len()).map(|at| format!("field{at}"));
                    let fields = variant.fields.iter().zip(names());
                    let writes: String = fields
                        .map(|(field, name)| self.write(&field.declared, &name))
                        .collect();
                    format!(
                        "{} => {{ io.write_len({}); {writes} }}",
                        self.variant(named, variant, names()),
                        variant.label.position
                    )
                };
                // A solution's own copy of an enum may have more variants, which are no valid answer.
                format!(
                    "match {place} {{ {} _ => io.write_len({}) }}",
                    named.variants.iter().map(arm).collect::<String>(),
                    named.variants.len()
                )
            }
            Type::Ref(_, inner) => self.write(inner, &format!("(*{place})")),
            Type::List => format!("write_list(io, {place});"),
            Type::Tree => format!("write_tree(io, {place});"),
        }
    }
}
