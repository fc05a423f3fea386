//! What a piece of source is compiled to do.

use rjudge_problem::Codec;
use rjudge_problem::submission::EntryPoint;
use rjudge_problem::value::{IntType, Param, Signature, Type};

#[derive(Clone, Debug)]
pub enum Role {
    Program,
    /// It takes a case's arguments and returns the answer. For a design problem, it is the
    /// constructor and the methods.
    Function(Signature),
    /// It takes a seed and an index or a size, and returns the inputs.
    Generator(Signature),
    /// It returns a credit and a message.
    Checker(Signature),
    /// It talks on its standard streams, and then returns a credit and a message.
    Interactor(Signature),
}

/// The signature of a function that belongs to the problem, and so may use its types.
fn helper(codec: Codec, name: &str, params: Vec<Param>, returns: Type) -> Signature {
    Signature {
        types: codec.typed().map(|it| it.types.clone()).unwrap_or_default(),
        ..Signature::function(name, params, returns)
    }
}

impl Role {
    pub fn explainer(codec: Codec) -> Self {
        Self::Function(helper(codec, "explain", codec.params(), Type::String))
    }

    pub fn generator(codec: Codec) -> Self {
        let mut types: Vec<Type> = codec.params().into_iter().map(|param| param.ty).collect();
        let returns = if types.len() == 1 {
            types.remove(0)
        } else {
            Type::Tuple(types)
        };
        let index = Param::owned("index", Type::Int(IntType::USIZE));
        Self::Generator(helper(codec, "generate", vec![index], returns))
    }

    pub fn checker(codec: Codec) -> Self {
        let answers = ["expected", "actual"].map(|name| Param::owned(name, codec.answer_type(&[])));
        Self::Checker(helper(
            codec,
            "check",
            [codec.params(), answers.to_vec()].concat(),
            Type::Unit,
        ))
    }

    pub fn interactor(codec: Codec) -> Self {
        Self::Interactor(helper(codec, "interact", codec.params(), Type::Unit))
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Self::Program => None,
            Self::Function(signature)
            | Self::Generator(signature)
            | Self::Checker(signature)
            | Self::Interactor(signature) => Some(signature),
        }
    }

    pub fn entry_point(&self) -> EntryPoint {
        match self.signature() {
            None => EntryPoint::Main,
            Some(Signature {
                design: Some((name, _)),
                ..
            }) => EntryPoint::Type(name.clone()),
            Some(signature) => EntryPoint::Function(signature.entry.name.clone()),
        }
    }

    /// What the source must define, as its author would write it.
    pub fn required(&self) -> String {
        let params = |signature: &Signature| {
            signature
                .inputs
                .iter()
                .map(Param::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        match self {
            Self::Program => "fn main()".to_owned(),
            Self::Function(signature) => signature.to_string(),
            Self::Generator(signature) => {
                format!(
                    "fn generate(rng: &mut Rng, index: usize) -> {}",
                    signature.entry.returns
                )
            }
            Self::Checker(signature) => {
                format!("fn check({}) -> Result<(), String>", params(signature))
            }
            Self::Interactor(signature) => {
                format!(
                    "fn interact({}, player: &mut Player) -> Result<(), String>",
                    params(signature)
                )
            }
        }
    }
}
