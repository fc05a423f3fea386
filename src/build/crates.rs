//! The crates that a problem allows: fetched once, built once in the sandbox, and kept as one cache entry.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Builder;
use super::rustc::{tool_limits, write_file};
use crate::base::HostError;
use crate::base::cache::Key;
use crate::problem::{BuildSettings, Crate};
use crate::sandbox::{Command, MemoryFile, Program, Stream};
use crate::submission::Source;

const BUILD_TIME: Duration = Duration::from_secs(3600);
const LIBRARY_FOLDER: &str = "crates";

#[derive(Default, Serialize, Deserialize)]
pub struct Libraries {
    /// The name that source uses for each allowed crate, and its file.
    externs: Vec<(String, String)>,
    files: Vec<(String, Vec<u8>)>,
}

/// One of Cargo's JSON messages.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    target: Target,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

impl Crate {
    /// The value of this crate's line under `[dependencies]`.
    pub fn dependency(&self) -> toml::Value {
        let version = toml::Value::from(format!("={}", self.version));
        if self.features.is_empty() {
            return version;
        }
        toml::Table::from_iter([
            ("version".to_owned(), version),
            ("features".to_owned(), self.features.clone().into()),
        ])
        .into()
    }
}

impl Builder {
    /// Puts the allowed crates in `folder` if the source names any, and returns the compiler's arguments for them.
    pub(super) async fn install_crates(
        &self,
        source: &Source,
        settings: &BuildSettings,
        folder: &Path,
    ) -> Result<Vec<OsString>, HostError> {
        // A crate's library may drop the `-rs` of its name.
        let names = |text: &String| {
            settings
                .crates
                .keys()
                .any(|name| text.contains(&name.trim_end_matches("-rs").replace('-', "_")))
        };
        if !source
            .modules
            .iter()
            .map(|(_, text)| text)
            .chain([&source.text])
            .any(names)
        {
            return Ok(Vec::new());
        }
        let libraries = self.libraries(&settings.crates).await?;
        libraries
            .files
            .iter()
            .try_for_each(|(name, bytes)| write_file(&folder.join(LIBRARY_FOLDER), name, bytes))?;
        let externs = libraries
            .externs
            .iter()
            .map(|(name, file)| format!("--extern={name}={LIBRARY_FOLDER}/{file}"));
        Ok(externs
            .chain([format!("-Ldependency={LIBRARY_FOLDER}")])
            .map(OsString::from)
            .collect())
    }

    pub async fn libraries(
        &self,
        crates: &BTreeMap<String, Crate>,
    ) -> Result<Arc<Libraries>, HostError> {
        let key = Key::new(
            "crates",
            &[
                self.toolchain.id.as_bytes(),
                format!("{crates:?}").as_bytes(),
            ],
        );
        let mut ready = self.libraries.lock().await;
        if let Some(libraries) = ready.get(&key) {
            return Ok(libraries.clone());
        }
        let libraries = match self
            .cache
            .get(&key)
            .and_then(|bytes| postcard::from_bytes(&bytes).ok())
        {
            Some(libraries) => libraries,
            None => {
                let libraries = self.build_libraries(crates).await?;
                self.cache
                    .put(&key, &postcard::to_stdvec(&libraries).unwrap_or_default());
                libraries
            }
        };
        Ok(ready.entry(key).or_insert(Arc::new(libraries)).clone())
    }

    async fn build_libraries(
        &self,
        crates: &BTreeMap<String, Crate>,
    ) -> Result<Libraries, HostError> {
        let mut cell = self.tool_cell()?;
        let folder = cell.folder().to_owned();
        let dependencies: String = crates
            .iter()
            .map(|(name, wanted)| format!("{name} = {}\n", wanted.dependency()))
            .collect();
        let manifest = format!(
            "[package]\nname = \"allowed\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}"
        );
        write_file(&folder, "Cargo.toml", manifest)?;
        write_file(&folder, "src/lib.rs", "")?;
        self.fetch(&folder).await?;

        let cargo = self.toolchain.program("cargo");
        let mut messages = MemoryFile::empty()?;
        let args = [
            "build",
            "--release",
            "--frozen",
            "--message-format=json-render-diagnostics",
            "--config=source.crates-io.replace-with='fetched'",
            "--config=source.fetched.directory='vendor'",
        ];
        let mut env = self.toolchain.environment(&folder);
        env.extend([
            ("CARGO_HOME", folder.join("home").into()),
            ("RUSTC", self.toolchain.program("rustc").into()),
        ]);
        let streams = vec![Stream::Null, Stream::shared(&messages)?, Stream::Log];
        let command = Command {
            args: args.map(OsString::from).to_vec(),
            env,
            streams,
            ..Command::new(Program::Path(&cargo), tool_limits(BUILD_TIME))
        };
        let outcome = cell.run(command).await?;
        if !outcome.succeeded() {
            return Err(HostError(format!(
                "cannot build the problem's crates; choose versions that this toolchain builds\n{}",
                outcome.log_text()
            )));
        }
        messages.rewind()?;
        collect(&std::io::read_to_string(messages)?, crates)
    }

    /// Downloading needs the network and the user's registry settings, but runs none of the crates' code.
    async fn fetch(&self, folder: &Path) -> Result<(), HostError> {
        let failed = |why: &dyn std::fmt::Display| {
            HostError(format!(
                "cannot fetch the problem's crates; go online once, and check their versions\n{why}"
            ))
        };
        let mut cargo = tokio::process::Command::new(self.toolchain.program("cargo"));
        cargo
            .args([
                "vendor",
                "--quiet",
                "--respect-source-config",
                "--manifest-path",
            ])
            .arg(folder.join("Cargo.toml"))
            .arg(folder.join("vendor"));
        cargo
            .env("RUSTC", self.toolchain.program("rustc"))
            .current_dir("/")
            .stdin(Stdio::null())
            .kill_on_drop(true);
        let output = cargo.output().await.map_err(|error| failed(&error))?;
        if output.status.success() {
            Ok(())
        } else {
            Err(failed(&String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}

fn collect(messages: &str, crates: &BTreeMap<String, Crate>) -> Result<Libraries, HostError> {
    let mut libraries = Libraries::default();
    for artifact in messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
    {
        let is_allowed = crates.iter().any(|(name, wanted)| {
            artifact
                .package_id
                .contains(&format!("#{name}@{}", wanted.version))
        });
        for path in artifact.filenames.iter().filter(|path| {
            path.extension()
                .is_some_and(|ending| ending == "rlib" || ending == "so")
        }) {
            let file = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let name = artifact.target.name.replace('-', "_");
            // A crate that a macro also uses is built twice; the optimised one, which finishes last, is the solution's.
            if is_allowed {
                libraries.externs.retain(|(earlier, _)| *earlier != name);
                libraries.externs.push((name, file.clone()));
            }
            libraries.files.push((file, fs::read(path)?));
        }
    }
    Ok(libraries)
}
