//! Rust source, ready to compile.

use crate::base::text;

/// A Rust source file, and the `mod` files that go with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) text: String,
    /// The file was not Unicode, so `text` has U+FFFD for some bytes. That is harmless in a comment.
    pub(crate) is_lossy: bool,
    /// Paths from the folder of the main file, and their texts.
    pub(crate) modules: Vec<(String, String)>,
}

impl Source {
    /// Source from the bytes of a file in UTF-8 or UTF-16. Messages cite it as `name`.
    pub fn new(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let decoded = text::decode(contents.as_ref());
        let is_lossy = decoded.is_err();
        Self {
            name: name.to_owned(),
            text: decoded.unwrap_or_else(|lossy| lossy.text),
            is_lossy,
            modules: Vec::new(),
        }
    }

    pub(crate) fn hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let parts = self
            .modules
            .iter()
            .flat_map(|(path, text)| [path, text])
            .chain([&self.text]);
        for part in parts {
            hasher.update(blake3::hash(part.as_bytes()).as_bytes());
        }
        hasher.update(&[self.is_lossy.into()]).finalize()
    }
}
