//! Finds problems: the bundled ones, and those in files.

use std::path::{Path, PathBuf};

use include_dir::Dir;
use rjudge_base::{Bytes, nearest, text};

use super::files::folder::{self, Folder};
use super::format::error::ProblemError;
use super::format::spec::{Difficulty, Spec};
use super::load;
use super::load::loader::Loader;
use super::model::problem::Problem;
use super::model::text::Text;
use crate::submission::Source;

pub const PROBLEM_FILE: &str = "problem.toml";
/// The name of the bundled assignment.
pub const COURSE: &str = "rust-by-games";
const MAX_PROBLEM_FILE: Bytes = Bytes::mib(64);

/// The problems and the course that come with the judge. Only the command's own crate has their
/// files, so it hands them to whatever needs them.
#[derive(Clone, Copy)]
pub struct Bundled {
    /// A folder for each problem.
    pub problems: &'static Dir<'static>,
    /// The text of the course's assignment file.
    pub course: &'static str,
}

/// A problem file that has been found but not read.
#[derive(Clone, Debug)]
pub struct ProblemFile {
    pub id: String,
    folder: Folder,
    file: PathBuf,
}

/// What a list shows of a problem.
pub struct Summary {
    pub title: Text,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    pub difficulty: Option<Difficulty>,
}

impl ProblemFile {
    pub fn on_disk(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(Path::new(""));
        let file = Path::new(path.file_name().unwrap_or_default());
        let name_of = |folder: &Path| folder.file_name().map(ToOwned::to_owned);
        let named = if file.as_os_str().eq_ignore_ascii_case(PROBLEM_FILE) {
            name_of(folder).or_else(|| name_of(&folder.join(".").canonicalize().ok()?))
        } else {
            file.file_stem().map(ToOwned::to_owned)
        };
        let id = named
            .unwrap_or_else(|| "problem".into())
            .to_string_lossy()
            .into_owned();
        Self {
            id,
            folder: Folder::Disk(folder.to_owned()),
            file: file.to_owned(),
        }
    }

    /// The same problem, refused if it names a file outside its own folder.
    pub fn confined(self) -> Self {
        match self.folder {
            Folder::Disk(root) => Self {
                folder: Folder::Confined(root),
                ..self
            },
            _ => self,
        }
    }

    fn read(&self) -> Result<Source, ProblemError> {
        let name = match &self.folder {
            Folder::Disk(folder) | Folder::Confined(folder) => folder.join(&self.file),
            Folder::Bundled(dir) => dir.path().join(&self.file),
        };
        let failed = |why: &dyn std::fmt::Display| {
            ProblemError::plain(format!("cannot read {}: {why}", name.display()))
        };
        let bytes = self
            .folder
            .read(&self.file, MAX_PROBLEM_FILE)
            .map_err(|error| failed(&error))?;
        let text = text::decode(&bytes).map_err(|error| failed(&error))?;
        Ok(Source {
            name: name.display().to_string(),
            text,
            is_lossy: false,
            modules: Vec::new(),
        })
    }

    pub fn load(&self) -> Result<Problem, ProblemError> {
        load::problem::load(self.id.clone(), self.read()?, self.folder.clone())
    }

    /// Reads the problem file alone, and no file that it names.
    fn summary(&self) -> Result<Summary, ProblemError> {
        let Spec {
            title,
            aliases,
            tags,
            difficulty,
            ..
        } = Loader::new(&self.read()?, &self.folder).parse()?;
        Ok(Summary {
            title,
            aliases,
            tags,
            difficulty,
        })
    }
}

/// A problem that names no other file.
pub fn from_text(id: &str, text: &str) -> Result<Problem, ProblemError> {
    static NO_FILES: Dir<'static> = Dir::new("", &[]);
    from_text_in(Folder::Bundled(&NO_FILES), id, text)
}

/// A problem whose text is at hand, and whose other files are in `folder`.
pub fn from_text_in(folder: Folder, id: &str, text: &str) -> Result<Problem, ProblemError> {
    let file = Source::new(&format!("{id}.toml"), text);
    load::problem::load(id.to_owned(), file, folder)
}

/// The problems directly inside `folder`: its TOML files, and its folders that hold `problem.toml`.
pub fn in_folder(folder: &Path) -> Result<Vec<ProblemFile>, ProblemError> {
    const NOT_PROBLEMS: [&str; 4] = [
        "Cargo.toml",
        "rustfmt.toml",
        "rust-toolchain.toml",
        "assignment.toml",
    ];
    let listing = std::fs::read_dir(folder).map_err(|error| {
        ProblemError::plain(format!("cannot read {}: {error}", folder.display()))
    })?;
    let items = listing
        .flatten()
        .filter(|item| !item.file_name().to_string_lossy().starts_with('.'));
    let file_of = |item: std::fs::DirEntry| {
        if item.file_type().is_ok_and(|kind| kind.is_dir()) || item.path().is_dir() {
            item.path().join(PROBLEM_FILE)
        } else {
            item.path()
        }
    };
    let files = items.map(file_of).filter(|path| {
        path.is_file()
            && path.extension().is_some_and(|ending| ending == "toml")
            && !NOT_PROBLEMS.iter().any(|name| path.ends_with(name))
    });
    let mut entries: Vec<ProblemFile> = files.map(|path| ProblemFile::on_disk(&path)).collect();
    entries.sort_by_cached_key(|entry| folder::natural_key(&entry.id));
    Ok(entries)
}

/// Reads the summary of each entry, on all processors.
pub fn describe_all(entries: &[ProblemFile]) -> Vec<Result<Summary, ProblemError>> {
    const LEAST_SHARE: usize = 50;
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    let describe =
        |share: &[ProblemFile]| share.iter().map(ProblemFile::summary).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let shares = entries.chunks(entries.len().div_ceil(processors).max(LEAST_SHARE));
        let readers: Vec<_> = shares
            .map(|share| {
                (
                    share,
                    std::thread::Builder::new().spawn_scoped(scope, move || describe(share)),
                )
            })
            .collect();
        let results = readers.into_iter().map(|(share, reader)| {
            reader
                .ok()
                .and_then(|it| it.join().ok())
                .unwrap_or_else(|| describe(share))
        });
        results.flatten().collect()
    })
}

/// A name without its letter case and separators, which people vary freely.
pub fn simplified(name: &str) -> String {
    name.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Bundled {
    pub fn entries(self) -> Vec<ProblemFile> {
        let entry = |dir: &'static Dir| ProblemFile {
            id: dir.path().display().to_string(),
            folder: Folder::Bundled(dir),
            file: PROBLEM_FILE.into(),
        };
        self.problems.dirs().map(entry).collect()
    }

    /// Opens a problem file, a folder that holds `problem.toml`, or a bundled problem by its id or
    /// alias.
    pub fn find(self, name: &Path) -> Result<Problem, ProblemError> {
        self.find_from(name, Path::new(""))
    }

    /// The problem at the path `name` from `base`, or else the bundled one with that id or alias.
    pub fn find_from(self, name: &Path, base: &Path) -> Result<Problem, ProblemError> {
        let path = base.join(name);
        let text = name.to_string_lossy();
        if text.ends_with(".rs") {
            return Err(ProblemError::plain(format!(
                "{text} is Rust source, not a problem; name the problem first, then the solution"
            )));
        }
        if let Some(file) = [path.join(PROBLEM_FILE), path.clone()]
            .iter()
            .find(|file| file.is_file())
        {
            return ProblemFile::on_disk(file).load();
        }
        if text.trim_end_matches('/').contains('/') || text.ends_with(".toml") {
            let missing = if path.is_dir() {
                path.join(PROBLEM_FILE)
            } else {
                path
            };
            return Err(ProblemError::plain(format!(
                "there is no problem file {}; check the path",
                missing.display()
            )));
        }
        self.named(&text).map_err(|unknown| {
            let inside = std::fs::read_dir(&path).into_iter().flatten().flatten();
            let problems = inside
                .map(|it| it.path())
                .filter(|it| it.join(PROBLEM_FILE).is_file());
            problems.min().map_or(unknown, |first| {
                ProblemError::plain(format!(
                    "{text} is a folder of problems; name one of them, such as {}",
                    first.display()
                ))
            })
        })
    }

    /// The bundled problem with this id or alias, whatever files there are on disk.
    pub fn named(self, text: &str) -> Result<Problem, ProblemError> {
        let entries = self.entries();
        let wanted = simplified(text);
        let has_alias = |entry: &&ProblemFile| {
            entry.summary().is_ok_and(|about| {
                about
                    .aliases
                    .iter()
                    .any(|alias| simplified(alias) == wanted)
            })
        };
        if let Some(entry) = entries
            .iter()
            .find(|entry| simplified(&entry.id) == wanted)
            .or_else(|| entries.iter().find(has_alias))
        {
            return entry.load();
        }
        if wanted == simplified(COURSE) {
            return Err(ProblemError::plain(format!(
                "{COURSE} is a course, not one problem; `rjudge list {COURSE}` shows its exercises, \
             and `rjudge start {COURSE}` starts it"
            )));
        }
        let ids = || {
            entries
                .iter()
                .map(|entry| entry.id.as_str())
                .chain([COURSE])
        };
        let guess = nearest(text, ids())
            .or_else(|| ids().find(|id| !wanted.is_empty() && simplified(id).contains(&wanted)));
        let cure = guess.map_or_else(
            || "`rjudge list` shows the bundled ones".to_owned(),
            |id| format!("did you mean `{id}`?"),
        );
        Err(ProblemError::plain(format!(
            "there is no problem `{text}`; {cure}"
        )))
    }
}
