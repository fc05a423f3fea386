//! The judge's side of a launcher.

use std::ffi::{CString, OsStr, OsString};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::net::{self, AddressFamily, Shutdown, SocketFlags, SocketType};
use tempfile::TempDir;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::protocol::{self, LAUNCHER_VARIABLE, MAX_MESSAGE_BYTES, Request, Setup, Slot, Target};
use super::{Access, Context, Outcome, RunLimits, Sandbox, SandboxError};

pub enum Program<'a> {
    /// A static executable, such as [`MemoryFile::executable`](super::MemoryFile::executable) makes.
    Open(BorrowedFd<'a>),
    Path(&'a Path),
    /// Sets a child up and exits.
    Nothing,
}

pub enum Stream {
    Null,
    /// Drained without limit into [`Outcome::log`].
    Log,
    /// Closed here once it is handed over, so that the other end of a pipe sees the command finish.
    File(OwnedFd),
}

impl Stream {
    /// Hands over a copy, which shares its position with `file`.
    pub fn shared(file: &impl AsFd) -> Result<Self, SandboxError> {
        file.as_fd()
            .try_clone_to_owned()
            .map(Self::File)
            .doing("copy a descriptor (is `ulimit -n` low?)")
    }
}

pub struct Command<'a> {
    pub program: Program<'a>,
    pub args: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(&'a str, OsString)>,
    /// Descriptors from 0 up.
    pub streams: Vec<Stream>,
    pub limits: RunLimits,
}

impl<'a> Command<'a> {
    pub fn new(program: Program<'a>, limits: RunLimits) -> Self {
        Self {
            program,
            args: Vec::new(),
            env: Vec::new(),
            streams: vec![Stream::Null, Stream::Log, Stream::Log],
            limits,
        }
    }
}

/// A private folder, and a launcher that runs one command at a time in it.
///
/// Dropping it ends the running command, if any, and removes the folder.
pub struct Cell {
    socket: AsyncFd<OwnedFd>,
    folder: PathBuf,
    is_running: bool,
    buffer: Vec<u8>,
    _folder_guard: TempDir,
}

impl Cell {
    pub fn open(route: Sandbox, access: Access) -> Result<Self, SandboxError> {
        let make = format!(
            "make a folder in {} (set TMPDIR to a writable one)",
            std::env::temp_dir().display()
        );
        let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let guard = tempfile::Builder::new()
            .prefix("rjudge-")
            .permissions(owner_only)
            .tempdir()
            .doing(&make)?;
        let folder = guard.path().canonicalize().doing(&make)?;
        let (ours, theirs) = net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )
        .doing("open a socket (is `ulimit -n` low?)")?;
        protocol::send(
            ours.as_fd(),
            &Setup {
                route,
                access,
                folder: folder.clone(),
            },
            &[],
        )
        .doing("set up the launcher")?;
        // In a group of its own, Ctrl-C reaches only the judge, and cannot pass for a crash of the solution.
        // Tokio reaps the launcher, which exits when the socket closes.
        tokio::process::Command::new("/proc/self/exe")
            .arg0("rjudge-launcher")
            .env_clear()
            .env(LAUNCHER_VARIABLE, "1")
            .envs(std::env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
            .stdin(theirs)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .doing("start the launcher")?;
        rustix::io::ioctl_fionbio(&ours, true).doing("set up the launcher")?;
        // SAFETY: an `OwnedFd` keeps one open descriptor for as long as it lives, and nothing replaces it.
        let socket = unsafe { AsyncFd::register_with_interest(ours, Interest::READABLE) }
            .doing("watch the launcher")?;
        Ok(Self {
            socket,
            folder,
            is_running: false,
            buffer: vec![0; MAX_MESSAGE_BYTES],
            _folder_guard: guard,
        })
    }

    /// The working folder of every command. It has the same path inside the sandbox.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub async fn run(&mut self, command: Command<'_>) -> Result<Outcome, SandboxError> {
        if std::mem::replace(&mut self.is_running, true) {
            return Err(SandboxError(
                "a launcher was used again after its command was abandoned".into(),
            ));
        }
        self.start(command).doing("reach the launcher")?;
        let buffer = &mut self.buffer;
        let reply = self
            .socket
            .async_io(Interest::READABLE, |socket| {
                protocol::receive(socket.as_fd(), buffer)
            })
            .await;
        let (outcome, _) = reply
            .doing("hear from the launcher")?
            .ok_or("it was killed; judge again")
            .doing("hear from the launcher")?;
        self.is_running = false;
        outcome
    }

    fn start(&self, command: Command) -> std::io::Result<()> {
        let c_string = |text: &OsStr| CString::new(text.as_bytes());
        let mut slots = Vec::new();
        let mut descriptors = Vec::new();
        for stream in &command.streams {
            slots.push(match stream {
                Stream::Null => Slot::Null,
                Stream::Log => Slot::Log,
                Stream::File(file) => {
                    descriptors.push(file.as_fd());
                    Slot::Sent
                }
            });
        }
        let (target, name) = match command.program {
            Program::Open(file) => {
                descriptors.push(file);
                (Target::Sent, OsStr::new("solution"))
            }
            Program::Path(path) => (Target::Path(c_string(path.as_os_str())?), path.as_os_str()),
            Program::Nothing => (Target::Nothing, OsStr::new("nothing")),
        };
        let args = std::iter::once(name)
            .chain(command.args.iter().map(OsString::as_os_str))
            .map(c_string);
        let env = command
            .env
            .iter()
            .map(|(key, value)| CString::new([key.as_bytes(), b"=", value.as_bytes()].concat()));
        let args = args.collect::<Result<_, _>>()?;
        let env = env.collect::<Result<_, _>>()?;
        protocol::send(
            self.socket.as_fd(),
            &Request {
                target,
                args,
                env,
                slots,
                limits: command.limits,
            },
            &descriptors,
        )
    }
}

impl Drop for Cell {
    /// Waits for a running command to die, or it could write to the folder while that is removed.
    fn drop(&mut self) {
        if self.is_running
            && net::shutdown(&self.socket, Shutdown::Write).is_ok()
            && rustix::io::ioctl_fionbio(&self.socket, false).is_ok()
        {
            while rustix::io::read(&self.socket, &mut self.buffer[..]).is_ok_and(|count| count > 0)
            {
            }
        }
    }
}
