//! The kinds of exercise.
//!
//! Every question that depends on the kind is answered by a `match` with no catch-all arm, here or
//! in `exercise::kinds`, so the compiler lists what a new kind must decide.

use super::codec::{Calls, Codec, Stdin};
use super::crate_exercise::{CrateExercise, RustEntry};
use super::helper::Helper;
use crate::submission::{EntryPoint, Source};

/// The kind of code that a student writes.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a problem has only one")]
pub enum Kind {
    /// A function of typed arguments.
    Function(Calls),
    /// A struct that is made once for each test, and then driven by calls.
    Design { type_name: String, calls: Calls },
    /// A program from stdin to stdout.
    Program(Stdin),
    /// A program that talks with an interactor, which gets the input and gives the verdict.
    Interactive { stdin: Stdin, interactor: Helper },
    /// A crate that is judged by `#[test]` functions.
    Crate(CrateExercise),
}

impl Kind {
    /// How inputs and answers are written.
    pub fn codec(&self) -> Codec<'_> {
        match self {
            Self::Function(calls) | Self::Design { calls, .. } => Codec::Values(calls),
            Self::Program(stdin) | Self::Interactive { stdin, .. } => Codec::Text(stdin),
            Self::Crate(exercise) => exercise.codec(),
        }
    }

    pub fn entry_point(&self) -> EntryPoint {
        match self {
            Self::Function(calls) => EntryPoint::Function(calls.signature.entry.name.clone()),
            Self::Design { type_name, .. } => EntryPoint::Type(type_name.clone()),
            Self::Program(_) | Self::Interactive { .. } => EntryPoint::Main,
            Self::Crate(exercise) => exercise.entry_point(),
        }
    }

    /// The program that decides each test while the solution runs, if the kind has one.
    pub fn interactor(&self) -> Option<&Helper> {
        match self {
            Self::Interactive { interactor, .. } => Some(interactor),
            Self::Function(_) | Self::Design { .. } | Self::Program(_) | Self::Crate(_) => None,
        }
    }

    /// Whether an input has an expected answer, which a test states or the reference gives.
    pub fn has_answers(&self) -> bool {
        match self {
            Self::Function(_) | Self::Design { .. } | Self::Program(_) | Self::Crate(_) => true,
            Self::Interactive { .. } => false,
        }
    }

    /// The kind's name in the server's API.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Function(_) => "function",
            Self::Design { .. } => "design",
            Self::Program(_) => "program",
            Self::Interactive { .. } => "interactive",
            Self::Crate(_) => "crate",
        }
    }

    /// The part of a problem that only a kind with tests in Rust has.
    pub fn as_crate(&self) -> Option<&CrateExercise> {
        match self {
            Self::Crate(exercise) => Some(exercise),
            Self::Function(_)
            | Self::Design { .. }
            | Self::Program(_)
            | Self::Interactive { .. } => None,
        }
    }

    pub fn rust_entries(&self) -> &[RustEntry] {
        self.as_crate().map_or(&[], |exercise| &exercise.entries)
    }

    /// The kind's own code that can change a result. A starter can if some of its files are fixed,
    /// or if it stands in for a student's missing program.
    pub(crate) fn sources<'a>(
        &'a self,
        starter: Option<&'a Source>,
    ) -> impl Iterator<Item = &'a Source> {
        let fixed = starter.filter(|_| {
            self.as_crate()
                .is_some_and(|exercise| !exercise.fixed.is_empty() || !exercise.programs.is_empty())
        });
        self.as_crate()
            .into_iter()
            .flat_map(CrateExercise::sources)
            .chain(fixed)
    }
}
