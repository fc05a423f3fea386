//! Notes that tell the instructor what was skipped or decided.

use std::fmt;

use rjudge_base::shorten;
use serde::{Deserialize, Serialize};

const MAX_FILE_CHARS: usize = 400;

/// Something that was skipped, or decided, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub level: Level,
    /// This is empty when the note is not about a file.
    pub file: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// A grade may depend on it.
    Review,
    Routine,
}

impl Note {
    pub fn new(level: Level, file: &str, reason: String) -> Self {
        Self {
            level,
            file: shorten(file, MAX_FILE_CHARS),
            reason,
        }
    }

    pub fn review(file: &str, reason: impl Into<String>) -> Self {
        Self::new(Level::Review, file, reason.into())
    }

    pub fn routine(file: &str, reason: impl Into<String>) -> Self {
        Self::new(Level::Routine, file, reason.into())
    }

    pub fn needs_review(&self) -> bool {
        self.level == Level::Review
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file.is_empty() {
            f.write_str(&self.reason)
        } else {
            write!(f, "{}: {}", self.file, self.reason)
        }
    }
}
