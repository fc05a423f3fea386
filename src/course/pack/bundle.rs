//! Files that are to be written together, as a folder or a zip archive, whole or not at all.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rjudge_problem::{Folder, Problem};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

#[derive(Default)]
pub struct Bundle(Vec<Member>);

struct Member {
    path: String,
    contents: Contents,
    is_program: bool,
}

pub enum Contents {
    Bytes(Vec<u8>),
    /// It is read only when it is written, as test data can be large.
    File(Folder, PathBuf),
}

impl<T: Into<Vec<u8>>> From<T> for Contents {
    fn from(bytes: T) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl Contents {
    /// Refers to one of the problem's own files.
    pub(super) fn of(problem: &Problem, path: &Path) -> Self {
        Self::File(problem.folder.clone(), path.to_owned())
    }

    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        match self {
            Self::Bytes(bytes) => Ok(Box::new(Cursor::new(bytes))),
            Self::File(folder, path) => match folder.open(path) {
                Ok(file) => Ok(file),
                Err(error) => Err(io::Error::other(format!(
                    "cannot read {}: {error}",
                    path.display()
                ))),
            },
        }
    }
}

impl Bundle {
    pub(super) fn add(&mut self, path: &str, contents: impl Into<Contents>) {
        self.0.push(Member {
            path: path.to_owned(),
            contents: contents.into(),
            is_program: false,
        });
    }

    pub(super) fn add_program(&mut self, path: &str, contents: impl Into<Contents>) {
        self.0.push(Member {
            path: path.to_owned(),
            contents: contents.into(),
            is_program: true,
        });
    }

    pub(super) fn add_under(&mut self, folder: &str, inner: Self) {
        self.0.extend(inner.0.into_iter().map(|member| Member {
            path: format!("{folder}/{}", member.path),
            ..member
        }));
    }

    /// Reads every file.
    pub fn contents(&self) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let read = |member: &Member| {
            let mut bytes = Vec::new();
            member.contents.open()?.read_to_end(&mut bytes)?;
            Ok((PathBuf::from(&member.path), bytes))
        };
        self.0.iter().map(read).collect()
    }

    /// A folder must be new or empty, as it could hold the originals. A zip file is replaced.
    pub fn write(&self, path: &Path, as_zip: bool) -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let parent = path.parent().unwrap_or(&path);
        fs::create_dir_all(parent)?;
        let staging = tempfile::Builder::new()
            .prefix(".rjudge-")
            .tempdir_in(parent)?;
        let staged = staging.path().join("pack");
        if as_zip {
            self.write_zip(&staged)?;
        } else {
            self.write_folder(&staged)?;
        }
        fs::rename(staged, path)
    }

    fn write_folder(&self, folder: &Path) -> io::Result<()> {
        for member in &self.0 {
            let path = folder.join(&member.path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            io::copy(&mut member.contents.open()?, &mut File::create_new(&path)?)?;
            if member.is_program {
                fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
            }
        }
        Ok(())
    }

    fn write_zip(&self, path: &Path) -> io::Result<()> {
        let mut zip = ZipWriter::new(io::BufWriter::new(File::create_new(path)?));
        for member in &self.0 {
            let mode = if member.is_program { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::default().unix_permissions(mode);
            zip.start_file(&member.path, options)?;
            io::copy(&mut member.contents.open()?, &mut zip)?;
        }
        zip.finish()?.into_inner()?.sync_all()
    }
}
