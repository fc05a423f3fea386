//! Why something that was handed in cannot be read, and whose fault that is.

use std::fmt::Display;
use std::io;
use std::path::Path;

use rjudge_problem::archive::ArchiveError;

use crate::error::InputError;

/// Who made an archive, and so whose loss it is if the archive is damaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Instructor,
    Student,
}

/// Why something cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// What was handed in is at fault.
    #[error("{0}")]
    Refused(String),
    /// The host is at fault, so no grade may rest on it.
    #[error("{0}")]
    Host(String),
    /// The instructor's download is at fault, so no grade may rest on it either.
    #[error("{why}; {cure}")]
    Download { why: String, cure: &'static str },
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge => Self::Refused(error.to_string()),
            _ => Self::Host(error.to_string()),
        }
    }
}

impl ReadError {
    pub fn too_many_entries(limit: usize) -> Self {
        Self::Refused(format!("it has more entries than the limit of {limit}"))
    }
}

impl Owner {
    /// Blames an error in reading an archive on its owner, unless the operating system failed.
    pub fn blame(self, error: io::Error) -> ReadError {
        // A damaged index can ask for a position before the start of the file.
        if error
            .raw_os_error()
            .is_some_and(|code| code != libc::EINVAL)
        {
            error.into()
        } else {
            self.damaged(error)
        }
    }

    pub fn blame_zip(self, error: ArchiveError) -> ReadError {
        match error {
            ArchiveError::Io(error) => self.blame(error),
            ArchiveError::TooManyEntries(limit) => ReadError::too_many_entries(limit),
            ArchiveError::Damaged(_) | ArchiveError::FalseSize => self.damaged(error),
        }
    }

    pub fn damaged(self, why: impl Display) -> ReadError {
        let why = format!("the archive cannot be read ({why})");
        match self {
            Self::Student => ReadError::Refused(why),
            Self::Instructor => ReadError::Download {
                why,
                cure: "download it again, or unpack it first",
            },
        }
    }
}

/// Makes the error for a folder or an archive that the instructor named.
pub fn unreadable(path: &Path, trouble: ReadError) -> InputError {
    let (why, cure) = match trouble {
        ReadError::Download { why, cure } => (why, cure),
        ReadError::Refused(why) | ReadError::Host(why) => {
            (why, "name a folder or a zip, tar or 7z file")
        }
    };
    InputError(format!("cannot read {}: {why}; {cure}", path.display()))
}
