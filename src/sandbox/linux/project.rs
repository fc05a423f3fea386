//! What a test that starts programs or uses a loopback finds in its namespaces.
//!
//! Such a test has no broker. The kernel answers its file calls, in a root that holds only its folder
//! and what is put there here. It never gets `/proc`, through which safe code could change its own
//! memory.

use std::os::fd::AsRawFd;
use std::path::Path;
use std::{fs, io};

use rjudge_base::{Context, HostError};
use rustix::net::{AddressFamily, SocketType};

use super::process::check;
use crate::access::{Grants, PROGRAM_FOLDER};

const HOSTS: &str = "127.0.0.1 localhost\n::1 localhost\n";

/// Fills the new `root`, and starts the loopback if it is granted.
pub fn furnish(root: &Path, grants: &Grants) -> Result<(), HostError> {
    let programs = grants.processes.as_ref();
    if let Some(folder) = programs.and_then(|it| it.programs.as_deref()) {
        add_programs(root, folder).context("give a test its programs")?;
    }
    if grants.has_loopback {
        fs::create_dir_all(root.join("etc"))
            .and_then(|()| fs::write(root.join("etc/hosts"), HOSTS))
            .and_then(|()| start_loopback())
            .context("start a loopback")?;
    }
    Ok(())
}

/// The programs are copied, because their folder may lie on a file system that cannot run any.
fn add_programs(root: &Path, folder: &Path) -> io::Result<()> {
    let place = root.join(PROGRAM_FOLDER.trim_start_matches('/'));
    fs::create_dir_all(&place)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        fs::copy(entry.path(), place.join(entry.file_name()))?;
    }
    // Some tests find the programs from their own path, which has this form under Cargo.
    fs::create_dir_all(root.join("proc/self"))?;
    let own_path = format!("{PROGRAM_FOLDER}/deps/test");
    std::os::unix::fs::symlink(own_path, root.join("proc/self/exe"))
}

fn start_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: The structure holds only integers and pointers, for which zero is valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: This request takes an `ifreq`, which outlives the call.
    let status = unsafe {
        libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        )
    };
    check(status).map(drop)
}
