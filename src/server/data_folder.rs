//! The data folder, and backups of it.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::error::{Context, Error, Result};
use super::store::Store;
use super::unfinished::{self, Unfinished};

pub const DATABASE: &str = "rjudge.db";

pub struct DataFolder(PathBuf);

/// Keeps a second server out of a data folder. The kernel releases it however the process ends.
pub struct Lock(#[expect(dead_code, reason = "it only has to stay open")] File);

fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    options
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
        .doing(format!("open {}", path.display()))
}

fn make_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .doing(format!("make the folder {}", path.display()))
}

impl DataFolder {
    pub fn create(path: &Path) -> Result<Self> {
        make_private_folder(path)?;
        path.canonicalize()
            .map(Self)
            .doing(format!("open {}", path.display()))
    }

    /// Opens a folder that already has a database, so that a mistyped path is not taken for an
    /// empty course.
    pub fn existing(path: &Path) -> Result<Self> {
        if path.join(DATABASE).is_file() {
            Self::create(path)
        } else {
            Err(Error::Invalid(format!(
                "{} holds no {DATABASE}; name the server's data folder with --data",
                path.display()
            )))
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn lock(&self) -> Result<Lock> {
        let file = open_private(&self.0.join("lock"))?;
        // A server that has just been killed may take a moment to release the lock.
        for _ in 0..40 {
            match file.try_lock() {
                Err(fs::TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(50))
                }
                other => {
                    return other
                        .map(|()| Lock(file))
                        .doing(format!("lock {}", self.0.display()));
                }
            }
        }
        Err(Error::Invalid(format!(
            "a server is using {}; stop it, or choose another --data",
            self.0.display()
        )))
    }

    /// Returns an empty folder for unpacked problems and uploads.
    pub fn fresh_scratch(&self, _held: &Lock) -> Result<PathBuf> {
        unfinished::remove_abandoned(&self.0);
        let path = self.0.join("rjudge-scratch");
        let _ = fs::remove_dir_all(&path);
        make_private_folder(&path)?;
        Ok(path)
    }

    pub async fn store(&self) -> Result<Store> {
        let file = self.0.join(DATABASE);
        // Create the file here, because SQLite would make it readable by everyone.
        if !file.exists() {
            open_private(&file)?;
        }
        Store::open(&file).await
    }

    /// Writes a backup. This is safe while a server is running.
    pub async fn back_up(&self, to: &Path) -> Result<()> {
        if to.symlink_metadata().is_ok() {
            return Err(Error::Invalid(format!(
                "{} exists already; name a new file",
                to.display()
            )));
        }
        let folder =
            std::path::absolute(to.with_file_name(".")).doing("find the current folder")?;
        let copy = Unfinished::new_in(&folder).map_err(|error| {
            Error::Invalid(format!(
                "cannot write in {}: {}; choose another folder",
                folder.display(),
                error.kind()
            ))
        })?;
        let store = self.store().await?;
        store.copy_into(copy.path()).await?;
        store.close().await;
        copy.persist(to).doing(format!("write {}", to.display()))
    }

    /// Checks a backup, and makes it the database of this folder, which must not have one.
    pub async fn restore(&self, backup: &Path) -> Result<()> {
        let _lock = self.lock()?;
        let database = self.0.join(DATABASE);
        if database.exists() || self.0.join(format!("{DATABASE}-wal")).exists() {
            return Err(Error::Invalid(format!(
                "{} has a database; restore into a new folder",
                self.0.display()
            )));
        }
        let unusable = |why: &dyn std::fmt::Display| {
            Error::Invalid(format!(
                "{} is not a usable backup: {why}",
                backup.display()
            ))
        };
        let copy = Unfinished::new_in(&self.0).doing(format!("write in {}", self.0.display()))?;
        let mut original = File::open(backup).map_err(|error| unusable(&error))?;
        let size = std::io::copy(&mut original, &mut copy.file())
            .doing(format!("copy {}", backup.display()))?;
        if size == 0 {
            return Err(unusable(&"it is empty"));
        }
        let store = Store::open(copy.path())
            .await
            .map_err(|error| unusable(&error))?;
        let damage = store.damage().await;
        store.close().await;
        match damage.map_err(|error| unusable(&error))? {
            Some(damage) => Err(unusable(&damage)),
            None => copy
                .persist(&database)
                .doing(format!("write {}", database.display())),
        }
    }
}
