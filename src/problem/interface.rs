//! How a solution takes its input and gives its answer.
//!
//! Inputs and answers are kept in their *stored* form, the bytes that the solution's process reads and
//! writes: the wire form for a function, and text for a program.

use crate::value::{Domain, Input, Layout, Param, Signature, Type, Value, notation, wire};

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a problem has only one")]
pub enum Interface {
    Function {
        signature: Signature,
        /// The function returns a length, and only that much of its `&mut` vector is judged.
        judges_prefix: bool,
    },
    /// A program whose stdin has declared types. The signature only carries them.
    TypedProgram {
        signature: Signature,
        layout: Layout,
        unconstrained: Domain,
    },
    Program,
}

impl Interface {
    /// The signature that a solution must define.
    pub fn function(&self) -> Option<&Signature> {
        if let Self::Function { signature, .. } = self {
            Some(signature)
        } else {
            None
        }
    }

    pub fn is_design(&self) -> bool {
        self.function()
            .is_some_and(|signature| signature.design.is_some())
    }

    /// The signature whose parameters are the typed inputs.
    pub fn typed(&self) -> Option<&Signature> {
        match self {
            Self::Function { signature, .. } | Self::TypedProgram { signature, .. } => {
                Some(signature)
            }
            Self::Program => None,
        }
    }

    /// The inputs as a checker, an interactor or a generator sees them. An untyped program has one: its stdin.
    pub fn params(&self) -> Vec<Param> {
        let owned = |param: &Param| Param::owned(&param.name, param.ty.clone());
        self.typed().map_or_else(
            || vec![Param::owned("input", Type::String)],
            |typed| typed.inputs.iter().map(owned).collect(),
        )
    }

    pub fn store_input(&self, input: &[Value]) -> Vec<u8> {
        match (self, input) {
            (Self::Function { signature, .. }, _) => wire::encode_input(&signature.inputs, input),
            (
                Self::TypedProgram {
                    signature, layout, ..
                },
                _,
            ) => layout.print(&signature.inputs, input).into_bytes(),
            (Self::Program, [Value::Str(text)]) => text.clone().into_bytes(),
            (Self::Program, _) => Vec::new(),
        }
    }

    /// The values of a stored input. The constraints may be needed to tell how long a program's vectors are.
    pub fn load_input(&self, domain: Option<&Domain>, stored: &[u8]) -> Result<Input, String> {
        match self {
            Self::Function { signature, .. } => wire::decode_input(&signature.inputs, stored)
                .map_err(|_| format!("it has more than the limit of {} parts", wire::MAX_PARTS)),
            Self::TypedProgram {
                layout,
                unconstrained,
                ..
            } => layout.read(
                domain.unwrap_or(unconstrained),
                &String::from_utf8_lossy(stored),
            ),
            Self::Program => Ok(vec![Value::Str(
                String::from_utf8_lossy(stored).into_owned(),
            )]),
        }
    }

    /// An input as a person would type it: in the notation for a function, as stdin for a program.
    pub fn show_input(&self, input: &[Value]) -> String {
        match self.function() {
            Some(signature) => notation::print_input(signature, input),
            None => String::from_utf8_lossy(&self.store_input(input)).into_owned(),
        }
    }

    /// The reverse of [`Self::show_input`].
    pub fn parse_input(&self, domain: Option<&Domain>, text: &str) -> Result<Input, String> {
        match self.function() {
            Some(signature) => notation::parse_input(signature, text),
            None => self.load_input(domain, text.as_bytes()),
        }
    }

    pub fn answer_type(&self, input: &[Value]) -> Type {
        self.function()
            .map_or(Type::String, |signature| signature.answer_type(input))
    }

    /// The value of a stored answer, without the part that is not judged.
    pub fn load_answer(&self, ty: &Type, stored: &[u8]) -> Result<Value, wire::Undecodable> {
        let Self::Function { judges_prefix, .. } = self else {
            return Ok(Value::Str(String::from_utf8_lossy(stored).into_owned()));
        };
        let mut answer = wire::decode_value(ty, stored)?;
        if *judges_prefix
            && let Value::Seq(parts) = &mut answer
            && let [Value::Int(length), Value::Seq(items)] = &mut parts[..]
        {
            items.truncate(usize::try_from(*length).unwrap_or(0));
        }
        Ok(answer)
    }

    pub fn show_answer(&self, answer: &Value) -> String {
        match (self.function(), answer) {
            (None, Value::Str(text)) => text.clone(),
            _ => answer.to_string(),
        }
    }
}
