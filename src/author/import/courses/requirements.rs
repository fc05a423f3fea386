//! Tells from its tokens what code needs from its surroundings. Pure.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use rjudge_problem::submission::pieces::{self, Piece, PieceRole};
use rjudge_problem::submission::{PieceGraph, Source, tokens};

use super::tree::Tree;
use super::unit_tests::cut;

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
const PROCESSES: [&str; 4] = ["assert_cmd", "trybuild", "escargot", "duct"];
const FILES: [&str; 6] = ["fs", "File", "Path", "PathBuf", "tempfile", "temp_dir"];
const WRITING: [&str; 11] = [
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
/// Cargo sets this while it compiles tests, so code that reads it does not compile here.
const PROGRAM_PATH: &str = "CARGO_BIN_EXE_";

/// What the sandbox never gives a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Network,
    Processes,
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Network => "the network",
            Self::Processes => "another process",
        })
    }
}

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

    pub fn need(&self) -> Option<Need> {
        let runs_a_command = self.has_any(&["process"]) && self.has_any(&["Command"]);
        if self.has_any(&NETWORK) {
            Some(Need::Network)
        } else {
            (runs_a_command || self.has_any(&PROCESSES)).then_some(Need::Processes)
        }
    }

    pub fn uses_files(&self) -> bool {
        self.has_any(&FILES)
    }

    /// Whether it may read a variable that Cargo makes from `[package]`, as clap's macros do.
    pub fn reads_package(&self) -> bool {
        self.literals.iter().any(|it| it.starts_with("CARGO_PKG_")) || self.has_any(&["clap"])
    }

    pub fn writes_files(&self) -> bool {
        self.uses_files() && self.has_any(&WRITING)
    }

    /// Whether a literal is the end of the path `place`.
    pub fn names_file(&self, place: &str) -> bool {
        self.paths().any(|path| Path::new(place).ends_with(path))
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

/// Takes out what starts the package's own program, and all that uses it. Returns the tests that
/// went.
pub fn remove_program_tests(source: &mut Source) -> Vec<String> {
    if !source.mentions(PROGRAM_PATH) {
        return Vec::new();
    }
    let graph = PieceGraph::of(source, &[]);
    let is_item = |it: &usize| {
        !matches!(
            graph.pieces[*it].role,
            PieceRole::Module | PieceRole::TestModule | PieceRole::Impl
        )
    };
    let (mut gone, mut kept): (Vec<usize>, Vec<usize>) =
        graph.positions().filter(is_item).partition(|it| {
            let piece = &graph.pieces[*it];
            let mut own = Vocabulary::default();
            own.add(&source.text_of(piece.file)[piece.range.clone()]);
            own.literals.iter().any(|it| it.starts_with(PROGRAM_PATH))
        });
    let mut done = 0;
    while let Some(position) = gone.get(done) {
        let name = graph.pieces[*position].name.as_deref().unwrap_or_default();
        gone.extend(kept.extract_if(.., |it| graph.mentions(*it, name)));
        done += 1;
    }
    let gone: Vec<&Piece> = gone.iter().map(|it| &graph.pieces[*it]).collect();
    for file in source.rust_files() {
        let ranges = gone.iter().filter(|piece| piece.file == file);
        let ranges = ranges.map(|piece| piece.range.clone()).collect();
        *source.text_mut(file) = cut(source.text_of(file), ranges);
    }
    let tests = gone.iter().filter(|piece| piece.role == PieceRole::Test);
    tests.filter_map(|piece| piece.path()).collect()
}

/// Whether the test at `path` is written out with `#[ignore]`.
pub fn is_ignored(source: &Source, path: &str) -> bool {
    pieces::pieces(source, &[]).iter().any(|piece| {
        piece.role == PieceRole::Test
            && piece.path().as_deref() == Some(path)
            && source.text_of(piece.file)[piece.range.clone()].contains("#[ignore")
    })
}
