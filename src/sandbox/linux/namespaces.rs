//! The namespaces route: the launcher moves to a new root that holds only what is granted.
//!
//! The launcher keeps the host's process ids, so it can measure its children through the host's
//! `/proc`. The children start in a namespace of their own, from which they see no other process.

use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rjudge_base::{Context, HostError};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{DumpableBehavior, Pid, Signal, WaitOptions};
use rustix::thread::UnshareFlags;

use super::protocol::Setup;
use super::{process, project};
use crate::access::Access;

/// The user and group that commands see themselves as.
const INSIDE_ID: u32 = 1000;

/// Moves the launcher into new namespaces and a new root. Returns the id of their first process.
pub fn enter(setup: &Setup) -> Result<Pid, HostError> {
    let user = rustix::process::geteuid().as_raw();
    let group = rustix::process::getegid().as_raw();
    let kinds = UnshareFlags::NEWUSER
        | UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC;
    // SAFETY: Only unsharing the descriptor table is dangerous, and these flags do not ask for it.
    unsafe { rustix::thread::unshare_unsafe(kinds) }.context("create namespaces")?;
    // gVisor has no such file, and needs none.
    let _ = fs::write("/proc/self/setgroups", "deny");
    fs::write("/proc/self/uid_map", format!("{INSIDE_ID} {user} 1")).context("map the user")?;
    fs::write("/proc/self/gid_map", format!("{INSIDE_ID} {group} 1")).context("map the group")?;
    mount::mount_change(
        "/",
        MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
    )
    .context("make mounts private")?;

    // The new root is mounted over the working folder, which stays reachable as ".".
    let root = &setup.folder;
    std::env::set_current_dir(root).context("enter the working folder")?;
    mount::mount("tmpfs", root, "tmpfs", MountFlags::NOSUID, c"mode=755")
        .context("mount a new root")?;
    let inside_folder = inside(root, root);
    fs::create_dir_all(&inside_folder).context("fill the new root")?;
    let mut proc = None;
    if let Access::Tool(readable) = &setup.access {
        share_read_only(root, readable)?;
        share_null(root)?;
        mount::mount_bind(".", &inside_folder).context("share the working folder")?;
        proc = Some(root.join("proc"));
    }
    if let Access::Folder(grants) = &setup.access {
        share_read_only(root, &grants.sanitizer_libraries)?;
        mount::mount_bind(".", &inside_folder).context("share the working folder")?;
        // A command must not run a program that it has written.
        let mut flags = MountFlags::NOEXEC;
        flags.set(MountFlags::RDONLY, grants.scratch.is_none());
        restrict(&inside_folder, flags).context("share the working folder")?;
        if grants.need_namespaces() {
            share_null(root)?;
            project::furnish(root, grants)?;
        }
    }
    let init = start_init(proc.as_deref())?;
    std::env::set_current_dir(root).context("enter the new root")?;
    rustix::process::pivot_root(".", ".").context("switch to the new root")?;
    mount::unmount(".", UnmountFlags::DETACH).context("let go of the old root")?;
    mount::mount_remount(
        "/",
        MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID,
        "",
    )
    .context("seal the new root")?;
    Ok(init)
}

fn share_null(root: &Path) -> Result<(), HostError> {
    let null = Path::new("/dev/null");
    bind(null, &inside(root, null)).context("share /dev/null")
}

/// Returns where the host's `path` lies while the new root is being filled.
fn inside(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

fn share_read_only(root: &Path, paths: &[PathBuf]) -> Result<(), HostError> {
    let mut targets: Vec<PathBuf> = paths
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    targets.sort();
    targets.dedup_by(|later, earlier| later.starts_with(earlier));
    for target in &targets {
        let place = inside(root, target);
        bind(target, &place)
            .and_then(|()| restrict(&place, MountFlags::RDONLY))
            .context(&format!("share {}", target.display()))?;
    }
    // Paths such as /lib are links on most systems, and programs still name them.
    for path in paths
        .iter()
        .filter(|path| !targets.iter().any(|target| path.starts_with(target)))
    {
        let place = inside(root, path);
        if let (Ok(target), Some(parent)) = (path.canonicalize(), place.parent()) {
            let _ = fs::create_dir_all(parent)
                .and_then(|()| std::os::unix::fs::symlink(target, &place));
        }
    }
    Ok(())
}

fn bind(source: &Path, place: &Path) -> io::Result<()> {
    if source.is_dir() {
        fs::create_dir_all(place)?;
    } else {
        fs::create_dir_all(place.parent().unwrap_or(place))?;
        fs::File::create(place)?;
    }
    Ok(mount::mount_bind_recursive(source, place)?)
}

/// Adds `RDONLY`, `NOEXEC` or both to a mount. They have the same values as attributes of a mount.
fn restrict(place: &Path, flags: MountFlags) -> io::Result<()> {
    let flags = flags | MountFlags::NOSUID;
    let path = std::ffi::CString::new(place.as_os_str().as_bytes())?;
    let attributes: [u64; 4] = [flags.bits().into(), 0, 0, 0];
    // SAFETY: The path is null-terminated, the array has the layout of `struct mount_attr`, and the
    // kernel only reads both.
    let status = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    };
    if status == 0 {
        return Ok(());
    }
    // Linux before 5.12 lacks that call. A remount must repeat the flags that the mount has.
    let kept = MountFlags::from_bits_truncate(rustix::fs::statvfs(place)?.f_flag.bits() as u32)
        & (MountFlags::NODEV | MountFlags::NOEXEC);
    Ok(mount::mount_remount(
        place,
        kept | flags | MountFlags::BIND,
        "",
    )?)
}

/// Starts process 1 of the new namespace. It dies with the launcher, and the kernel then kills
/// every other process in the namespace.
fn start_init(proc: Option<&Path>) -> Result<Pid, HostError> {
    let (ready_reader, ready) = pipe_with(PipeFlags::CLOEXEC).context("open a pipe")?;
    let Some(init) = process::fork()? else {
        drop(ready_reader);
        run_init(proc, ready);
    };
    drop(ready);
    match io::read_to_string(fs::File::from(ready_reader))
        .context("start the first process")?
        .as_str()
    {
        "ready" => Ok(init),
        reason => Err(HostError(format!("the first process failed: {reason}"))),
    }
}

fn run_init(proc: Option<&Path>, ready: OwnedFd) -> ! {
    let set_up = || {
        if let Some(proc) = proc {
            // The linker finds its own files through /proc/self/exe.
            let flags =
                MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
            fs::create_dir(proc).context("fill the new root")?;
            mount::mount("proc", proc, "proc", flags, c"subset=pid")
                .or_else(|_| mount::mount("proc", proc, "proc", flags, None))
                .context("mount /proc")?;
        }
        process::drop_privileges()?;
        // This process holds the host's /proc open, so nothing inside may look at its descriptors.
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
            .context("hide the first process")?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
            .context("tie a process to its launcher")?;
        rustix::stdio::dup2_stdin(rustix::stdio::stdout()).context("let go of the judge's socket")
    };
    let message = set_up().map_or_else(|error| error.0, |()| "ready".to_owned());
    // If the launcher died before the tie was made, this write fails.
    if rustix::io::write(&ready, message.as_bytes()).is_err() || message != "ready" {
        process::exit(1);
    }
    drop(ready);
    // Waiting for an orphan adds its time to that of this process, where the watchdog finds it.
    loop {
        while rustix::process::wait(WaitOptions::empty()).is_ok() {}
        process::wait_for_child_signal();
    }
}
