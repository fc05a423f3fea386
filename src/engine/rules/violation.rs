//! A broken rule, and what a check finds.

use rjudge_base::{Location, shorten};
use rjudge_problem::submission::{FileId, Source};
use serde::{Deserialize, Serialize};

const MAX_MESSAGE_CHARS: usize = 500;

/// A kind of rule in a problem's `[rules]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// `forbid = ["unsafe"]`
    Unsafe,
    /// `forbid = ["loops"]`
    Loops,
    /// `forbid = ["recursion"]`
    Recursion,
    /// A path in `forbid`.
    Item,
    /// `clippy = "require"`
    Clippy,
    /// `rustfmt = "require"`
    Rustfmt,
}

/// A place where a solution breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// The file, as the submission names it.
    pub file: String,
    /// The line, counting from 1.
    pub line: usize,
    /// The column, counting from 1.
    pub column: usize,
    /// The kind of rule.
    pub rule: Rule,
    /// The forbidden item's path or the lint's name, for those kinds.
    pub name: Option<String>,
    /// What is wrong there.
    pub message: String,
}

/// What a check found. It does not hold the file's name, so equal sources share it in the cache.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    /// A position among [`Source::files`].
    pub file: usize,
    pub offset: usize,
    pub rule: Rule,
    pub name: Option<String>,
    pub message: String,
}

impl Finding {
    pub fn new(file: FileId, offset: usize, rule: Rule, message: &str) -> Self {
        Self {
            file: match file {
                FileId::Main => 0,
                FileId::Module(position) => position + 1,
            },
            offset,
            rule,
            name: None,
            message: shorten(message, MAX_MESSAGE_CHARS),
        }
    }

    /// Stands for code that a check cannot read, which must not pass for code that keeps the rule.
    pub fn unchecked(file: FileId, rule: Rule, why: &str) -> Self {
        let message = format!("the judge cannot check that this code keeps the rules: {why}");
        Self::new(file, 0, rule, &message)
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: Some(name.to_owned()),
            ..self
        }
    }

    pub fn placed_in(self, source: &Source) -> Violation {
        let file = source.files().nth(self.file);
        let file = file.unwrap_or(FileId::Main);
        let at = Location::at(&source.name_of(file), source.text_of(file), self.offset);
        Violation {
            file: at.file,
            line: at.line,
            column: at.column,
            rule: self.rule,
            name: self.name,
            message: self.message,
        }
    }
}
