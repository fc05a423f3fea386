//! Builds the guest program and runs it.

use std::fs::File;
use std::io::Seek;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rjudge_base::Bytes;

use crate::linux::Cell;
use crate::{Command, MemoryFile, Outcome, Program, RunLimits, Sandbox, Stream};

pub const LIMITS: RunLimits = RunLimits {
    cpu: Duration::from_secs(20),
    idle: Duration::from_secs(20),
    memory: Bytes::mib(1024),
    file_size: Bytes::mib(64),
};

static GUEST: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("guest.rs"), include_str!("guest.rs")).unwrap();
    let status = std::process::Command::new("rustc")
        .args(["guest.rs", "--edition=2024", "-Cstrip=symbols"])
        .args(["-Ctarget-feature=+crt-static", "-Crelocation-model=static"])
        .current_dir(folder.path())
        .status();
    assert!(status.unwrap().success());
    std::fs::read(folder.path().join("guest")).unwrap()
});

pub fn guest_bytes() -> &'static [u8] {
    &GUEST
}

pub fn guest() -> File {
    MemoryFile::executable(guest_bytes()).unwrap()
}

/// Returns the routes that work on this host. There must be at least one.
pub async fn routes() -> Vec<Sandbox> {
    let mut routes = Vec::new();
    for route in [Sandbox::Landlock, Sandbox::Namespaces] {
        routes.extend(route.probe().await.ok().map(|()| route));
    }
    assert!(!routes.is_empty());
    routes
}

pub fn command<'a>(guest: &'a File, args: &[&str]) -> Command<'a> {
    Command {
        args: args.iter().map(Into::into).collect(),
        ..Command::new(Program::Open(guest.as_fd()), LIMITS)
    }
}

/// Runs the scenario that the first argument names.
pub async fn run(cell: &mut Cell, args: &[&str]) -> Outcome {
    cell.run(command(&guest(), args)).await.unwrap()
}

pub fn input(text: &str) -> Stream {
    Stream::File(MemoryFile::sealed(text.as_bytes()).unwrap().into())
}

pub fn contents(mut file: &File) -> String {
    file.rewind().unwrap();
    std::io::read_to_string(file).unwrap()
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
pub fn assert_succeeded(outcome: &Outcome) {
    let log = outcome.log_text();
    assert!(outcome.succeeded(), "{:?}\n{log}", outcome.ending);
}
