//! Finds the compiler and the linker, and the files that they need.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rjudge_base::HostError;
use serde::{Deserialize, Serialize};

use super::platform::PLATFORM;
use crate::cache::{Cache, Key};

/// The oldest compiler that builds the harness.
const OLDEST_MINOR: u32 = 88;

/// `/usr` as a whole is left out, because containers often keep a course's files in `/usr/src` or
/// `/usr/local/share`.
const SYSTEM_PATHS: [&str; 10] = [
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
];

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub sysroot: PathBuf,
    /// What `rustc --version` prints, such as "rustc 1.95.0 (59807616e 2026-04-14)".
    pub version: String,
    pub linker: PathBuf,
    /// This changes when the compiler or the linker does.
    pub id: Key,
}

#[derive(Serialize, Deserialize)]
struct ToolchainPaths {
    sysroot: PathBuf,
    version: String,
    stamp: String,
}

/// Returns the programs of this name on `PATH`. It skips relative entries, which would let the
/// current folder supply one.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let paths = folders
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .map(move |folder| folder.join(name));
    paths.filter(|path| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
    })
}

/// Returns the first of these compilers on `PATH`. It skips ccache, which needs to write a cache.
pub fn c_compiler(names: &[&str]) -> Option<PathBuf> {
    names.iter().flat_map(|name| on_path(name)).find(|path| {
        path.canonicalize()
            .is_ok_and(|real| !real.to_string_lossy().ends_with("ccache"))
    })
}

/// Returns a text that changes when the file is replaced.
pub fn stamp(path: &Path) -> String {
    path.metadata()
        .map(|it| {
            format!(
                "{} {} {}.{}",
                path.display(),
                it.len(),
                it.mtime(),
                it.mtime_nsec()
            )
        })
        .unwrap_or_default()
}

/// Returns the system's programs and libraries, and those installed with `program`.
pub fn paths_for(program: &Path) -> Vec<PathBuf> {
    let real = program
        .canonicalize()
        .unwrap_or_else(|_| program.to_owned());
    let prefix = real
        .parent()
        .filter(|folder| folder.ends_with("bin"))
        .and_then(Path::parent);
    let own = prefix.into_iter().flat_map(installed_folders);
    let store = real
        .starts_with("/nix/store")
        .then(|| PathBuf::from("/nix/store"));
    SYSTEM_PATHS
        .iter()
        .map(PathBuf::from)
        .chain(own)
        .chain(store)
        .chain([program.to_owned()])
        .collect()
}

/// Returns the folders below an installation prefix that hold a compiler's own files.
fn installed_folders(prefix: &Path) -> Vec<PathBuf> {
    let usual = ["bin", "lib", "lib64", "libexec", "include"].map(|name| prefix.join(name));
    // A compiler that brings its own C library keeps it in a folder that is named after its target,
    // such as conda's `x86_64-conda-linux-gnu`.
    let is_target = |name: &str| {
        name.starts_with(&format!("{}-", std::env::consts::ARCH)) && name.contains("-linux-")
    };
    let entries = prefix.read_dir().into_iter().flatten().flatten();
    let targets = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_target));
    targets.map(|entry| entry.path()).chain(usual).collect()
}

impl Toolchain {
    pub async fn find(cache: &Cache) -> Result<Self, HostError> {
        let home = |variable: &str, folder: &str| {
            std::env::var_os(variable)
                .map(PathBuf::from)
                .or_else(|| Some(std::env::home_dir()?.join(folder)))
        };
        let beside_cargo = home("CARGO_HOME", ".cargo")
            .map(|home| home.join("bin/rustc"))
            .filter(|path| path.is_file());
        let launcher = on_path("rustc").next().or(beside_cargo);
        let launcher = launcher.ok_or_else(|| {
            HostError("rustc is not on PATH; install Rust from https://rustup.rs".into())
        })?;
        let linker = c_compiler(&["cc", "gcc", "clang"]).ok_or_else(|| {
            HostError(format!(
                "no linker (`cc`) is on PATH; {}",
                PLATFORM.linker_cure
            ))
        })?;

        // Asking rustup takes longer than a hundred tests, so its answer is kept until its settings
        // change.
        let settings = home("RUSTUP_HOME", ".rustup")
            .map(|home| stamp(&home.join("settings.toml")))
            .unwrap_or_default();
        let chosen = std::env::var("RUSTUP_TOOLCHAIN").unwrap_or_default();
        let key = Key::new(
            "toolchain",
            &[
                stamp(&launcher).as_bytes(),
                settings.as_bytes(),
                chosen.as_bytes(),
            ],
        );
        let remembered = cache
            .get(&key)
            .and_then(|bytes| postcard::from_bytes::<ToolchainPaths>(&bytes).ok());
        let found = match remembered
            .filter(|found| found.stamp == stamp(&found.sysroot.join("bin/rustc")))
        {
            Some(found) => found,
            None => {
                let found = ask(&launcher).await?;
                cache.put(&key, &postcard::to_stdvec(&found).unwrap_or_default());
                found
            }
        };
        let id = Key::new(
            "tools",
            &[
                found.version.as_bytes(),
                found.stamp.as_bytes(),
                stamp(&linker).as_bytes(),
            ],
        );
        Ok(Self {
            sysroot: found.sysroot,
            version: found.version,
            linker,
            id,
        })
    }

    /// Returns a text that changes when a file of the compiler or of its standard library does.
    pub fn stamp_of_files(&self) -> String {
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        let libraries = self.sysroot.join("lib");
        let of_targets = entries(libraries.join("rustlib"))
            .flat_map(|target| entries(target.path().join("lib")));
        let mut stamps: Vec<String> = entries(libraries.clone())
            .chain(of_targets)
            .map(|entry| entry.path())
            .chain([self.program("rustc"), self.linker.clone()])
            .map(|path| stamp(&path))
            .collect();
        stamps.sort();
        stamps.join("\n")
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name)
    }

    pub fn readable_paths(&self) -> Vec<PathBuf> {
        let mut paths = [paths_for(&self.program("rustc")), paths_for(&self.linker)].concat();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Returns the whole environment of a tool that works in `folder`.
    pub fn environment(&self, folder: &Path) -> Vec<(&'static str, std::ffi::OsString)> {
        let mut path = self
            .linker
            .parent()
            .unwrap_or(Path::new("/"))
            .as_os_str()
            .to_owned();
        path.push(":/usr/bin:/bin");
        let mut variables = BTreeMap::from([("PATH", path), ("TMPDIR", folder.into())]);
        let inherited = PLATFORM.inherited.iter();
        variables.extend(inherited.filter_map(|name| Some((*name, std::env::var_os(name)?))));
        variables.into_iter().collect()
    }
}

async fn ask(rustc: &Path) -> Result<ToolchainPaths, HostError> {
    let sysroot = PathBuf::from(output_of(rustc, "--print=sysroot").await?);
    let sysroot = sysroot.canonicalize().unwrap_or(sysroot);
    let real = sysroot.join("bin/rustc");
    let version = output_of(&real, "--version").await?;
    if version
        .split('.')
        .nth(1)
        .and_then(|minor| minor.parse::<u32>().ok())
        .is_some_and(|minor| minor < OLDEST_MINOR)
    {
        return Err(HostError(format!(
            "{version} is too old, as judging needs 1.{OLDEST_MINOR}; run `rustup update`"
        )));
    }
    Ok(ToolchainPaths {
        stamp: stamp(&real),
        sysroot,
        version,
    })
}

/// Runs `rustc` in the root folder, where no submission's `rust-toolchain.toml` has a say.
async fn output_of(rustc: &Path, argument: &str) -> Result<String, HostError> {
    let failed = |why: &dyn std::fmt::Display| {
        HostError(format!(
            "`{} {argument}` failed: {why}; try `rustup default stable`",
            rustc.display()
        ))
    };
    let mut command = tokio::process::Command::new(rustc);
    let output = command
        .arg(argument)
        .current_dir("/")
        // Cargo sets this for the programs that it runs, and rustc would then report Cargo's
        // toolchain as its own.
        .env_remove("LD_LIBRARY_PATH")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|error| failed(&error))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    } else {
        Err(failed(&String::from_utf8_lossy(&output.stderr).trim()))
    }
}
