//! Where a problem's files are: on disk, or inside the binary.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use include_dir::{Dir, DirEntry};
use rjudge_base::{Bytes, Mistake, text};

const MAX_FILE: Bytes = Bytes::mib(1024);

#[derive(Clone, Debug)]
pub enum Folder {
    Disk(PathBuf),
    /// A folder from someone who may not read the rest of the disk, so no path or link may lead
    /// out.
    Confined(PathBuf),
    Bundled(&'static Dir<'static>),
}

impl Folder {
    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        self.open_within(path, MAX_FILE)
    }

    fn open_within(&self, path: &Path, limit: Bytes) -> io::Result<Box<dyn Read + Send>> {
        match self {
            Self::Disk(root) => {
                let metadata = fs::metadata(root.join(path))?;
                if !metadata.is_file() {
                    return Err(io::Error::other("it is not an ordinary file"));
                }
                if metadata.len() > limit.0 {
                    return Err(text::too_large(limit));
                }
                Ok(Box::new(File::open(root.join(path))?))
            }
            Self::Confined(root) if is_inside(root, path) => {
                Self::Disk(root.clone()).open_within(path, limit)
            }
            Self::Confined(_) => Err(io::Error::other(
                "it is not a file inside the problem's folder",
            )),
            Self::Bundled(dir) => Ok(Box::new(
                dir.get_file(dir.path().join(path))
                    .ok_or(io::ErrorKind::NotFound)?
                    .contents(),
            )),
        }
    }

    pub fn read(&self, path: &Path, limit: Bytes) -> io::Result<Vec<u8>> {
        text::read_limited(self.open_within(path, limit)?, limit)
    }

    /// Where the file really is, if it is on the disk.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        match self {
            Self::Disk(root) | Self::Confined(root) => root.join(path).canonicalize().ok(),
            Self::Bundled(_) => None,
        }
    }

    pub fn has_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk(root) => root.join(path).is_file(),
            Self::Confined(_) | Self::Bundled(_) => self.open(path).is_ok(),
        }
    }

    /// The files that match `pattern` in any letter case, with `2.in` before `10.in`. Names that
    /// start with a dot are left out.
    pub fn glob(&self, pattern: &str) -> Result<Vec<PathBuf>, Mistake> {
        let pattern = pattern.replace('\\', "/");
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let mut paths: Vec<PathBuf> = match self {
            _ if self.has_file(Path::new(&pattern)) => vec![pattern.into()],
            Self::Disk(root) => {
                let root =
                    std::path::absolute(root.join(".")).map_err(|error| error.to_string())?;
                let whole = Path::new(&Pattern::escape(&root.to_string_lossy()))
                    .join(without_dots(&pattern));
                let found = glob::glob_with(&whole.to_string_lossy(), options)
                    .map_err(|error| error.msg.to_owned())?;
                let found: Vec<PathBuf> = found
                    .collect::<Result<_, _>>()
                    .map_err(|error| error.to_string())?;
                found
                    .iter()
                    .filter(|path| !path.is_dir())
                    .map(|path| path.strip_prefix(&root).unwrap_or(path).to_owned())
                    .collect()
            }
            Self::Confined(_) if !stays_below(Path::new(&pattern)) => {
                return Err("it leads out of the problem's folder".into());
            }
            Self::Confined(root) => Self::Disk(root.clone())
                .glob(&pattern)?
                .into_iter()
                .filter(|path| is_inside(root, path))
                .collect(),
            Self::Bundled(dir) => {
                let pattern = Pattern::new(&pattern).map_err(|error| error.msg.to_owned())?;
                let relative = files_in(dir)
                    .into_iter()
                    .filter_map(|path| path.strip_prefix(dir.path()).ok());
                relative
                    .filter(|path| pattern.matches_path_with(path, options))
                    .map(Path::to_owned)
                    .collect()
            }
        };
        paths.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
        Ok(paths)
    }
}

/// Whether `path` is relative and never goes up.
pub fn stays_below(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Whether `path` exists under `root`, with every link followed.
pub fn is_inside(root: &Path, path: &Path) -> bool {
    let real = |path: &Path| root.join(path).canonicalize().ok();
    stays_below(path)
        && real(path)
            .zip(real(Path::new(".")))
            .is_some_and(|(path, root)| path.starts_with(root))
}

fn without_dots(pattern: &str) -> PathBuf {
    Path::new(pattern)
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect()
}

fn files_in(dir: &'static Dir<'static>) -> Vec<&'static Path> {
    let paths = dir.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files_in(inner),
        DirEntry::File(file) => vec![file.path()],
    });
    paths.collect()
}

/// Sorts runs of digits by their value.
pub fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = runs.map(|run| {
        if run[0].is_ascii_digit() {
            let zeros = run.iter().take_while(|digit| **digit == b'0').count();
            (run.len() - zeros, run[zeros..].to_vec())
        } else {
            (usize::MAX, run.to_vec())
        }
    });
    key.chain([(0, name.as_bytes().to_vec())]).collect()
}
