//! The file in which `rjudge login` keeps the server and its token.

use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use rjudge_base::{Bytes, text};
use serde::{Deserialize, Serialize};

use crate::cli::common::Failed;

const MAX_LOGIN_FILE: Bytes = Bytes::kib(64);

/// A server and a token for it.
#[derive(Serialize, Deserialize)]
pub struct Login {
    pub server: String,
    pub token: String,
}

impl Login {
    pub fn file() -> Result<PathBuf, Failed> {
        let folder = std::env::var_os("XDG_CONFIG_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        let folder = folder.or_else(|| Some(std::env::home_dir()?.join(".config")));
        let folder = folder
            .ok_or_else(|| Failed::Usage("there is no folder for settings; set HOME".into()))?;
        Ok(folder.join("rjudge/login.toml"))
    }

    pub fn saved() -> Result<Option<Self>, Failed> {
        let Some(file) = Self::file().ok().filter(|file| file.exists()) else {
            return Ok(None);
        };
        // The parser's message would quote the token.
        let login = text::read_file(&file, MAX_LOGIN_FILE)
            .ok()
            .and_then(|text| toml::from_str(&text).ok());
        login.map(Some).ok_or_else(|| {
            Failed::Usage(format!(
                "cannot read {}; run `rjudge login` again",
                file.display()
            ))
        })
    }

    /// Only its owner can read the file.
    pub fn save(&self) -> Result<(), Failed> {
        let file = Self::file()?;
        let folder = file.with_file_name("");
        let write = || -> io::Result<()> {
            std::fs::DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&folder)?;
            let text = toml::to_string(self).map_err(io::Error::other)?;
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            draft.write_all(text.as_bytes())?;
            draft.persist(&file)?;
            Ok(())
        };
        write().map_err(|error| Failed::Host(format!("cannot write {}: {error}", file.display())))
    }
}
