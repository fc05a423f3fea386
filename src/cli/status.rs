//! How a command ends: its exit status, or why it failed.

use rjudge_base::HostError;
use rjudge_problem::{Fault, ProblemError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    NotAccepted = 1,
    Invalid = 2,
    HostFault = 3,
}

#[derive(Debug)]
pub enum Failed {
    Usage(String),
    Problem(ProblemError),
    Host(String),
}

impl From<ProblemError> for Failed {
    fn from(error: ProblemError) -> Self {
        Self::Problem(error)
    }
}

impl From<HostError> for Failed {
    fn from(error: HostError) -> Self {
        Self::Host(error.0)
    }
}

impl From<Fault> for Failed {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Problem(error) => error.into(),
            Fault::Host(error) => error.into(),
        }
    }
}

impl From<std::io::Error> for Failed {
    fn from(error: std::io::Error) -> Self {
        Self::Host(error.to_string())
    }
}
