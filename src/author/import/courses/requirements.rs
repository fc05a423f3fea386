//! Tells from its tokens what code needs from its surroundings. Pure.

use std::collections::BTreeSet;
use std::path::Path;

use rjudge_problem::submission::pieces::{self, PieceRole};
use rjudge_problem::submission::{Source, tokens};

use super::tree::Tree;

const NETWORK: [&str; 10] = [
    "TcpListener",
    "TcpStream",
    "TcpSocket",
    "UdpSocket",
    "UnixListener",
    "UnixStream",
    "ToSocketAddrs",
    "to_socket_addrs",
    "reqwest",
    "ureq",
];
const PROCESSES: [&str; 4] = ["assert_cmd", "assert_cli", "snapbox", "duct"];
const FILES: [&str; 7] = [
    "assert_fs",
    "fs",
    "File",
    "Path",
    "PathBuf",
    "tempfile",
    "temp_dir",
];
const WRITING: [&str; 12] = [
    "assert_fs",
    "create",
    "create_new",
    "create_dir",
    "create_dir_all",
    "write",
    "copy",
    "OpenOptions",
    "options",
    "tempfile",
    "tempdir",
    "temp_dir",
];
/// Cargo gives tests the path of each program in a variable that starts with this.
const PROGRAM_PATH: &str = "CARGO_BIN_EXE_";

/// The names and the string literals of some code, without its comments.
#[derive(Default)]
pub struct Vocabulary {
    words: BTreeSet<String>,
    literals: BTreeSet<String>,
    /// The features that its `cfg` conditions name.
    pub features: BTreeSet<String>,
    /// Those of them that stand in a `not(…)`.
    pub negated_features: BTreeSet<String>,
}

impl Vocabulary {
    pub fn of<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut found = Self::default();
        for source in sources {
            for file in source.rust_files() {
                found.add(source.text_of(file));
            }
        }
        found
    }

    fn add(&mut self, text: &str) {
        let mut visit = |level: &[proc_macro2::TokenTree]| {
            if level.first().is_some_and(|it| tokens::is_word(it, "doc")) {
                return;
            }
            self.words.extend(level.iter().filter_map(tokens::word));
            self.literals
                .extend(level.iter().filter_map(tokens::string));
            let conditions = level
                .windows(3)
                .filter(|it| tokens::is_word(&it[0], "feature") && tokens::is_mark(&it[1], '='));
            self.features
                .extend(conditions.filter_map(|it| tokens::string(&it[2])));
            for pair in level.windows(2).filter(|it| tokens::is_word(&it[0], "not")) {
                tokens::each_level(pair[1].clone().into(), |inner| {
                    self.negated_features
                        .extend(inner.iter().filter_map(tokens::string));
                });
            }
        };
        tokens::with_tokens(text, |stream| tokens::each_level(stream, &mut visit));
    }

    fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.words.contains(*word))
    }

    pub fn uses_network(&self) -> bool {
        self.has_any(&NETWORK)
    }

    pub fn starts_programs(&self) -> bool {
        (self.has_any(&["process"]) && self.has_any(&["Command"]))
            || self.has_any(&PROCESSES)
            || self.literals.iter().any(|it| it.starts_with(PROGRAM_PATH))
    }

    pub fn uses_files(&self) -> bool {
        self.has_any(&FILES)
    }

    /// Whether it may read a variable that Cargo makes from `[package]`, as clap's macros do.
    pub fn reads_package(&self) -> bool {
        self.literals.iter().any(|it| it.starts_with("CARGO_PKG_"))
            || self.has_any(&["clap", "structopt", "assert_cmd"])
    }

    pub fn writes_files(&self) -> bool {
        self.uses_files() && self.has_any(&WRITING)
    }

    /// Whether a literal is the end of the path `place`.
    pub fn names_file(&self, place: &str) -> bool {
        self.paths().any(|path| Path::new(place).ends_with(path))
    }

    /// The parts of the path `place`, without their endings, that are a literal or a name here. A
    /// helper may make the path from one.
    pub fn named_parts<'a>(&self, place: &'a str) -> impl Iterator<Item = &'a str> {
        let parts = place.split('/').filter_map(|it| it.split('.').next());
        parts.filter(|it| self.literals.contains(*it) || self.words.contains(*it))
    }

    /// Whether a literal names a folder that holds `place`, perhaps as the start of a format.
    pub fn names_folder_of(&self, place: &str) -> bool {
        let folders = || Path::new(place).ancestors().skip(1);
        self.paths().any(|path| match path.split_once('{') {
            Some((start, _)) => start.contains('/') && place.starts_with(start),
            None => folders().any(|folder| folder.ends_with(path)),
        })
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        let paths = self.literals.iter().map(|literal| {
            let after_root = literal.split_once("}/").filter(|it| it.0.starts_with('{'));
            let path = after_root.map_or(literal.as_str(), |(_, path)| path);
            path.trim_start_matches("./").trim_start_matches('/')
        });
        paths.filter(|path| !path.is_empty())
    }
}

/// The files of a package that a test could read while it runs.
pub fn data_files(tree: &Tree) -> impl Iterator<Item = &str> {
    tree.places().filter(|place| !place.ends_with(".rs"))
}

/// Whether the test at `path` is written out with `#[ignore]`.
pub fn is_ignored(source: &Source, path: &str) -> bool {
    pieces::pieces(source, &[]).iter().any(|piece| {
        piece.role == PieceRole::Test
            && piece.path().as_deref() == Some(path)
            && source.text_of(piece.file)[piece.range.clone()].contains("#[ignore")
    })
}
