//! Rust source, ready to compile.

use std::path::{Component, Path, PathBuf};

use rjudge_base::text;

/// A Rust source file, and the files that it reaches through `mod` and `include!`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name of the main file in messages.
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub text: String,
    /// Whether a file was not Unicode, so that U+FFFD stands for some bytes. That is harmless in a
    /// comment.
    #[doc(hidden)]
    pub is_lossy: bool,
    /// The other files, each with its path from the folder of the main file.
    #[doc(hidden)]
    pub modules: Vec<(String, String)>,
}

/// One of the files of a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileId {
    Main,
    /// A position in [`Source::modules`].
    Module(usize),
}

/// `path` without `.`, and with `..` only at its start.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

impl Source {
    /// Source from the bytes of a file in UTF-8 or UTF-16. Messages cite it as `name`.
    pub fn new(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let decoded = text::decode(contents.as_ref());
        Self {
            name: name.to_owned(),
            is_lossy: decoded.is_err(),
            text: decoded.unwrap_or_else(|lossy| lossy.text),
            modules: Vec::new(),
        }
    }

    /// Results store this hash, so it must stay the same in every release.
    #[doc(hidden)]
    pub fn hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let modules = self.modules.iter().flat_map(|(path, text)| [path, text]);
        for part in modules.chain([&self.text]) {
            hasher.update(blake3::hash(part.as_bytes()).as_bytes());
        }
        hasher.update(&[self.is_lossy.into()]).finalize()
    }

    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        std::iter::once(FileId::Main).chain((0..self.modules.len()).map(FileId::Module))
    }

    /// The main file and the other `.rs` files, without any data that they include. The result
    /// does not borrow the source, so a caller may change each file in turn.
    #[doc(hidden)]
    pub fn rust_files(&self) -> impl Iterator<Item = FileId> + use<> {
        let is_rust = |file: &FileId| self.path_of(*file).is_none_or(|path| path.ends_with(".rs"));
        Vec::from_iter(self.files().filter(is_rust)).into_iter()
    }

    /// The path of a file from the main file's folder, or `None` for the main file.
    #[doc(hidden)]
    pub fn path_of(&self, file: FileId) -> Option<&str> {
        match file {
            FileId::Main => None,
            FileId::Module(position) => Some(&self.modules[position].0),
        }
    }

    #[doc(hidden)]
    pub fn file_at(&self, path: &str) -> Option<FileId> {
        let position = self.modules.iter().position(|(known, _)| known == path);
        position.map(FileId::Module)
    }

    /// The name of a file in messages.
    #[doc(hidden)]
    pub fn name_of(&self, file: FileId) -> String {
        match self.path_of(file) {
            Some(path) => Path::new(&self.name)
                .with_file_name(path)
                .display()
                .to_string(),
            None => self.name.clone(),
        }
    }

    /// Each file with its path and its text, if the main file lies at `main`. That one comes first.
    #[doc(hidden)]
    pub fn placed_at(&self, main: &str) -> Vec<(String, String)> {
        let place = |file: FileId| match self.path_of(file) {
            Some(path) => tidy_path(&Path::new(main).with_file_name(path))
                .display()
                .to_string(),
            None => main.to_owned(),
        };
        let files = self.files();
        files
            .map(|file| (place(file), self.text_of(file).to_owned()))
            .collect()
    }

    #[doc(hidden)]
    pub fn text_of(&self, file: FileId) -> &str {
        match file {
            FileId::Main => &self.text,
            FileId::Module(position) => &self.modules[position].1,
        }
    }

    #[doc(hidden)]
    pub fn text_mut(&mut self, file: FileId) -> &mut String {
        match file {
            FileId::Main => &mut self.text,
            FileId::Module(position) => &mut self.modules[position].1,
        }
    }

    /// Whether `word` is a name or a keyword in one of its files.
    #[doc(hidden)]
    pub fn has_word(&self, word: &str) -> bool {
        self.files()
            .any(|file| super::tokens::has_word(self.text_of(file), word))
    }

    /// Whether `word` stands anywhere in the source, comments and strings included.
    #[doc(hidden)]
    pub fn mentions(&self, word: &str) -> bool {
        self.files().any(|file| self.text_of(file).contains(word))
    }
}
