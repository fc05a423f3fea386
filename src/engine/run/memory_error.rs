//! Reads a memory error from what the address sanitizer printed about it.

use std::fmt;

use rjudge_base::Location;
use rjudge_sandbox::{Ending, Outcome};
use serde::{Deserialize, Serialize};

use crate::build::{Executable, Variant, backtrace, sanitizer};

const HEADLINE: &str = "ERROR: AddressSanitizer: ";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryError {
    pub kind: MemoryErrorKind,
    /// The line that touched the memory. For a leak, it is the line that allocated it.
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MemoryErrorKind {
    UseAfterFree,
    UseAfterScope,
    Overrun,
    DoubleFree,
    WrongFree,
    Overlap,
    InvalidAddress,
    Leak,
}

impl MemoryErrorKind {
    /// `words` follow the [`HEADLINE`]. A report that blames only the sanitizer's own needs, such as
    /// its larger stack frames, gives `None`.
    fn of(words: &str) -> Option<Self> {
        let name = words.lines().next()?;
        let names = [
            ("use-after-free", Self::UseAfterFree),
            ("stack-use-after", Self::UseAfterScope),
            ("-buffer-", Self::Overrun),
            ("unknown-crash", Self::Overrun),
            ("negative-size", Self::Overrun),
            ("double-free", Self::DoubleFree),
            ("attempting free", Self::WrongFree),
            ("param-overlap", Self::Overlap),
            ("SEGV", Self::InvalidAddress),
        ];
        let found = names.into_iter().find(|(part, _)| name.contains(part));
        found.map(|(_, kind)| kind)
    }
}

impl MemoryError {
    pub fn of(outcome: &Outcome, executable: &Executable) -> Option<Self> {
        if executable.variant != Variant::Sanitized {
            return None;
        }
        let log = outcome.log_text();
        let (kind, report) = match outcome.ending {
            Ending::Exited(sanitizer::LEAK_STATUS) => (
                MemoryErrorKind::Leak,
                log.rsplit_once("allocated by thread")?.1,
            ),
            Ending::Exited(sanitizer::ERROR_STATUS) => match log.rsplit_once(HEADLINE) {
                Some((_, report)) => (MemoryErrorKind::of(report)?, report),
                // A test that prints much can push the start of the report out of the log.
                None => {
                    let (_, summary) = log.rsplit_once("SUMMARY: AddressSanitizer: ")?;
                    (MemoryErrorKind::of(summary)?, "")
                }
            },
            _ => return None,
        };
        let addresses = backtrace::reported_addresses(report);
        let program = executable.bytes().unwrap_or_default();
        Some(Self {
            kind,
            location: backtrace::own_line(&program, &addresses, &executable.names),
        })
    }
}

impl fmt::Display for MemoryErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UseAfterFree => "used memory after it was freed",
            Self::UseAfterScope => "used a local variable after its scope had ended",
            Self::Overrun => "went past the end of a block of memory",
            Self::DoubleFree => "freed the same memory twice",
            Self::WrongFree => "freed memory that was not allocated",
            Self::Overlap => "copied between ranges that overlap",
            Self::InvalidAddress => "followed a pointer that leads nowhere",
            Self::Leak => "never freed some memory",
        })
    }
}

impl fmt::Display for MemoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.location, self.kind) {
            (Some(at), MemoryErrorKind::Leak) => {
                write!(
                    f,
                    "it never freed the memory that was allocated at {at} (a leak)"
                )
            }
            (Some(at), kind) => write!(f, "it {kind}, at {at}"),
            (None, kind) => write!(f, "it {kind}"),
        }
    }
}
