//! The errors and warnings of a build, for the author of the source.

use std::fmt;

use rjudge_base::{HostError, Location};
use serde::{Deserialize, Serialize};

/// The outer error is the host's fault, and the inner one the source's.
pub type Built<T> = Result<Result<T, CompileError>, HostError>;

/// Why source does not compile.
#[derive(Clone, Debug)]
pub struct CompileError {
    pub complaints: Vec<Complaint>,
    /// Remarks of the judge that follow the complaints.
    pub notes: Vec<String>,
}

/// One error.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    /// It is absent for an error that has no place in the author's files.
    pub location: Option<Location>,
    /// The compiler's code for it, such as `E0382`.
    pub code: Option<String>,
    pub message: String,
    /// The whole error as the compiler would draw it, with the lines that it is about.
    pub drawing: String,
}

impl Complaint {
    /// An error in the judge's own words. Lines after the first explain it.
    pub fn new(location: Option<Location>, text: &str) -> Self {
        let place = location
            .as_ref()
            .map(|at| format!("{}:{}: ", at.file, at.line));
        Self {
            drawing: format!("error: {}{}", place.unwrap_or_default(), text.trim_end()),
            message: text.lines().next().unwrap_or_default().to_owned(),
            code: None,
            location,
        }
    }
}

impl From<Complaint> for CompileError {
    fn from(complaint: Complaint) -> Self {
        Self {
            complaints: vec![complaint],
            notes: Vec::new(),
        }
    }
}

impl CompileError {
    /// An error with no place, in the judge's own words.
    pub fn plain(text: &str) -> Self {
        Complaint::new(None, text).into()
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let drawings = self.complaints.iter().map(|complaint| &complaint.drawing);
        let parts: Vec<&str> = drawings.chain(&self.notes).map(String::as_str).collect();
        f.write_str(&parts.join("\n\n"))
    }
}

/// A warning or a lint on one of the student's own files. It never changes a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advice {
    /// The file, as the submission names it.
    pub file: String,
    /// The line, counting from 1.
    pub line: usize,
    /// The lint's name, such as `unused_variables`.
    pub lint: String,
    /// The compiler's message.
    pub message: String,
}
