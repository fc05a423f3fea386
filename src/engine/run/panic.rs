//! Reads a panic from what the standard library printed about it. Pure.

use std::fmt;

use rjudge_base::{Location, shorten};
use rjudge_problem::HELPER_FOLDER;
use serde::{Deserialize, Serialize};

use crate::build::{Area, FileNames};

const MAX_MESSAGE_CHARS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Panic {
    pub place: PanicPlace,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PanicPlace {
    /// A line of the author's own code.
    Own(Location),
    /// A line of a `#[test]` or of its helpers.
    Test(Location),
    /// A line of the standard library or of an allowed crate.
    Library(Location),
    /// The author's line that called the library which panicked.
    CalledFrom(Location),
}

impl Panic {
    /// `location` names a file as the compiler saw it.
    pub fn new(location: Location, message: &str, names: &FileNames) -> Self {
        let place = match names.find(&location.file) {
            Some((Area::Tests, file)) => PanicPlace::Test(Location { file, ..location }),
            Some((_, file)) => PanicPlace::Own(Location { file, ..location }),
            None => {
                let inside = ["/library/", "vendor/"]
                    .iter()
                    .find_map(|top| location.file.split_once(top));
                let helper = location
                    .file
                    .find(&format!("/{HELPER_FOLDER}/"))
                    .map(|start| &location.file[start + 1..]);
                let file = inside
                    .map(|(_, inside)| inside)
                    .or(helper)
                    .unwrap_or(&location.file)
                    .to_owned();
                PanicPlace::Library(Location { file, ..location })
            }
        };
        Self {
            place,
            message: shorten(&names.relabel(message.trim_end()), MAX_MESSAGE_CHARS),
        }
    }

    /// The first panic in `log`, and what was printed before it.
    pub fn in_log<'a>(log: &'a str, names: &FileNames) -> Option<(Self, &'a str)> {
        let is_header = |start: &usize| {
            log[start + 1..]
                .lines()
                .next()
                .is_some_and(|line| line.contains(" panicked at "))
        };
        let start = log
            .match_indices("\nthread '")
            .map(|(start, _)| start)
            .find(is_header)?;
        let (_, rest) = log[start..].split_once(" panicked at ")?;
        let (place, message) = rest.split_once(":\n").unwrap_or((rest, ""));
        let endings = [
            "\nnote: run with `RUST_BACKTRACE",
            "\nthread '",
            "\nstack backtrace:",
        ];
        let message = endings
            .iter()
            .fold(message, |text, end| text.split(end).next().unwrap_or(text));
        let mut parts = place.rsplitn(3, ':');
        let column = parts.next()?.parse().ok()?;
        let line = parts.next()?.parse().ok()?;
        let location = Location {
            file: parts.next()?.to_owned(),
            line,
            column,
        };
        Some((Self::new(location, message, names), &log[..start]))
    }

    /// The line of the author's code that is to blame, if it is known.
    pub fn own_location(&self) -> Option<&Location> {
        match &self.place {
            PanicPlace::Own(location)
            | PanicPlace::Test(location)
            | PanicPlace::CalledFrom(location) => Some(location),
            PanicPlace::Library(_) => None,
        }
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            PanicPlace::Own(location) | PanicPlace::Test(location) => {
                write!(f, "it panicked at {location}")
            }
            PanicPlace::Library(location) => write!(f, "it panicked inside a library ({location})"),
            PanicPlace::CalledFrom(location) => {
                write!(f, "it panicked in a library call at {location}")
            }
        }?;
        write!(f, ": {}", self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_lifted_out_of_the_log() {
        let log = "debug\n\nthread 'main' (77) panicked at /rustc/1a/library/core/a.rs:3:9:\nboom\n\
                   note: run with `RUST_BACKTRACE=1` to see\n";
        let (panic, before) = Panic::in_log(log, &FileNames::default()).unwrap();
        let location = Location {
            file: "core/a.rs".into(),
            line: 3,
            column: 9,
        };
        assert_eq!(panic.place, PanicPlace::Library(location));
        assert_eq!((panic.message.as_str(), before), ("boom", "debug\n"));
    }
}
