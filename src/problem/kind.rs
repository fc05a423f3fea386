//! The kinds of exercise.
//!
//! Every question that depends on the kind is answered by a `match` with no catch-all arm, here or
//! in `exercise::kinds`, so the compiler lists what a new kind must decide.

use super::codec::{Calls, Codec, Stdin};
use super::helper::Helper;
use crate::submission::EntryPoint;

/// What a solution is.
#[derive(Debug)]
pub enum Kind {
    /// A function of typed arguments.
    Function(Calls),
    /// A struct that is made once for each test, and then driven by calls.
    Design { type_name: String, calls: Calls },
    /// A program from stdin to stdout.
    Program(Stdin),
    /// A program that talks with an interactor, which gets the input and gives the verdict.
    Interactive { stdin: Stdin, interactor: Helper },
}

impl Kind {
    /// How inputs and answers are written.
    pub fn codec(&self) -> Codec<'_> {
        match self {
            Self::Function(calls) | Self::Design { calls, .. } => Codec::Values(calls),
            Self::Program(stdin) | Self::Interactive { stdin, .. } => Codec::Text(stdin),
        }
    }

    pub fn entry_point(&self) -> EntryPoint {
        match self {
            Self::Function(calls) => EntryPoint::Function(calls.signature.entry.name.clone()),
            Self::Design { type_name, .. } => EntryPoint::Type(type_name.clone()),
            Self::Program(_) | Self::Interactive { .. } => EntryPoint::Main,
        }
    }

    /// The program that decides each test while the solution runs, if the kind has one.
    pub fn interactor(&self) -> Option<&Helper> {
        match self {
            Self::Interactive { interactor, .. } => Some(interactor),
            Self::Function(_) | Self::Design { .. } | Self::Program(_) => None,
        }
    }

    /// Whether an input has an expected answer, which a test states or the reference gives.
    pub fn has_answers(&self) -> bool {
        match self {
            Self::Function(_) | Self::Design { .. } | Self::Program(_) => true,
            Self::Interactive { .. } => false,
        }
    }
}
