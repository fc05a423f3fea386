//! A problem's own program that decides a test.

use std::path::PathBuf;

use crate::format::spec::Protocol;
use crate::submission::Source;

/// A checker or an interactor.
#[derive(Debug)]
pub enum Helper {
    Rust(Source),
    /// A C, C++ or Python program that follows another judge's conventions.
    Foreign {
        protocol: Protocol,
        files: Vec<(PathBuf, Vec<u8>)>,
        args: Vec<String>,
    },
}

impl Helper {
    pub fn hash(&self) -> blake3::Hash {
        match self {
            Self::Rust(source) => source.hash(),
            Self::Foreign { files, .. } => {
                let mut hasher = blake3::Hasher::new();
                for (path, contents) in files {
                    hasher
                        .update(path.as_os_str().as_encoded_bytes())
                        .update(blake3::hash(contents).as_bytes());
                }
                hasher.finalize()
            }
        }
    }
}
