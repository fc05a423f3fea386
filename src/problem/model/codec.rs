//! How inputs and answers are written.
//!
//! They are kept in their *stored* form, which is the bytes that the solution's process reads and
//! writes: the wire form for values, and the text itself for a program.

use rjudge_base::Mistake;

use crate::value::{
    ConstraintError, Domain, Input, Layout, Param, Signature, Type, Value, notation, wire,
};

/// Typed arguments go in, and a typed answer comes out.
#[derive(Debug)]
pub struct Calls {
    pub signature: Signature,
    /// Whether the function returns a length, so that only that much of its `&mut` vector is judged.
    pub judges_prefix: bool,
}

/// The form of a program's standard input.
#[derive(Debug)]
pub enum Stdin {
    Plain,
    Typed {
        /// Its parameters are the inputs. No function has to match it.
        signature: Box<Signature>,
        layout: Box<Layout>,
        unconstrained: Box<Domain>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Codec<'a> {
    Values(&'a Calls),
    Text(&'a Stdin),
}

impl<'a> Codec<'a> {
    /// The signature that is called, unless inputs and answers are text.
    pub fn signature(self) -> Option<&'a Signature> {
        match self {
            Self::Values(calls) => Some(&calls.signature),
            Self::Text(_) => None,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// The signature whose parameters are the typed inputs.
    pub fn typed(self) -> Option<&'a Signature> {
        match self {
            Self::Values(calls) => Some(&calls.signature),
            Self::Text(Stdin::Typed { signature, .. }) => Some(signature),
            Self::Text(Stdin::Plain) => None,
        }
    }

    /// Reads constraints on the typed inputs, if there are any such inputs.
    pub fn domain(self, written: toml::Table) -> Option<Result<Domain, ConstraintError>> {
        match self {
            Self::Text(Stdin::Typed { layout, .. }) => Some(layout.domain(written)),
            _ => Some(Domain::parse(&self.typed()?.inputs, written)),
        }
    }

    /// Whether the input is a sequence of method calls. Such an input has no Rust type, and the type
    /// of its answer depends on it.
    pub fn has_method_calls(self) -> bool {
        self.signature()
            .is_some_and(|signature| signature.design.is_some())
    }

    /// The inputs as a checker, an interactor or a generator sees them. Plain text is one input.
    pub fn params(self) -> Vec<Param> {
        let owned = |param: &Param| Param::owned(&param.name, param.ty.clone());
        match self.typed() {
            Some(signature) => signature.inputs.iter().map(owned).collect(),
            None => vec![Param::owned("input", Type::String)],
        }
    }

    pub fn store_input(self, input: &[Value]) -> Vec<u8> {
        match (self, input) {
            (Self::Values(calls), _) => wire::encode_input(&calls.signature.inputs, input),
            (Self::Text(Stdin::Typed { layout, .. }), _) => layout.print(input).into_bytes(),
            (Self::Text(Stdin::Plain), [Value::Str(text)]) => text.clone().into_bytes(),
            (Self::Text(Stdin::Plain), _) => Vec::new(),
        }
    }

    /// The values of a stored input. The constraints may be needed to tell how long a program's
    /// vectors are.
    pub fn load_input(self, domain: Option<&Domain>, stored: &[u8]) -> Result<Input, Mistake> {
        match self {
            Self::Values(calls) => {
                wire::decode_input(&calls.signature.inputs, stored).map_err(|_| {
                    format!("it has more than the limit of {} parts", wire::MAX_PARTS).into()
                })
            }
            Self::Text(Stdin::Typed {
                layout,
                unconstrained,
                ..
            }) => {
                let input = layout.read(
                    domain.unwrap_or(unconstrained),
                    &String::from_utf8_lossy(stored),
                )?;
                // A problem without constraints has no domain that would hold an input to `cases`.
                if let (None, Some(cases)) = (domain, layout.cases()) {
                    cases
                        .check(&input)
                        .map_err(|violation| violation.to_string())?;
                }
                Ok(input)
            }
            Self::Text(Stdin::Plain) => Ok(vec![Value::Str(
                String::from_utf8_lossy(stored).into_owned(),
            )]),
        }
    }

    /// An input as a person would type it: values in the notation, and text as it is.
    pub fn show_input(self, input: &[Value]) -> String {
        match self {
            Self::Values(calls) => notation::print_input(&calls.signature, input),
            Self::Text(_) => String::from_utf8_lossy(&self.store_input(input)).into_owned(),
        }
    }

    /// The reverse of [`Self::show_input`].
    pub fn parse_input(self, domain: Option<&Domain>, text: &str) -> Result<Input, Mistake> {
        match self {
            Self::Values(calls) => notation::parse_input(&calls.signature, text),
            Self::Text(_) => self.load_input(domain, text.as_bytes()),
        }
    }

    pub fn answer_type(self, input: &[Value]) -> Type {
        self.signature()
            .map_or(Type::String, |signature| signature.answer_type(input))
    }

    /// The value of a stored answer, without the part that is not judged.
    pub fn load_answer(self, ty: &Type, stored: &[u8]) -> Result<Value, wire::Undecodable> {
        let Self::Values(calls) = self else {
            return Ok(Value::Str(String::from_utf8_lossy(stored).into_owned()));
        };
        let mut answer = wire::decode_value(ty, stored)?;
        if calls.judges_prefix
            && let Value::Seq(parts) = &mut answer
            && let [Value::Int(length), Value::Seq(items)] = &mut parts[..]
        {
            items.truncate(usize::try_from(*length).unwrap_or(0));
        }
        Ok(answer)
    }

    pub fn show_answer(self, answer: &Value) -> String {
        match (self, answer) {
            (Self::Text(_), Value::Str(text)) => text.clone(),
            _ => answer.to_string(),
        }
    }
}
