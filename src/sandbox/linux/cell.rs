//! The judge's side of a launcher.

use std::ffi::{CString, OsStr, OsString};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use rjudge_base::{Context, HostError};
use rustix::net::{self, AddressFamily, Shutdown, SocketFlags, SocketType};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::cleanup::empty_folder;
use super::protocol::{
    self, KernelFeatures, LAUNCHER_VARIABLE, MAX_MESSAGE_BYTES, Request, Setup, Slot, Target,
};
use crate::access::Access;
use crate::command::{Command, Program, Stream};
use crate::outcome::Outcome;
use crate::private_folder::PrivateFolder;
use crate::route::Sandbox;

/// A private folder, and a launcher that runs one command at a time in it.
///
/// Dropping it ends the running command, if any, and removes the folder.
pub struct Cell {
    socket: AsyncFd<OwnedFd>,
    has_scratch: bool,
    is_running: bool,
    buffer: Vec<u8>,
    folder: PrivateFolder,
}

impl Cell {
    pub fn open(route: Sandbox, access: Access, folder: PrivateFolder) -> Result<Self, HostError> {
        Self::start_launcher(route, access, folder, KernelFeatures::ALL)
    }

    pub(super) fn open_with(
        route: Sandbox,
        access: Access,
        features: KernelFeatures,
    ) -> Result<Self, HostError> {
        Self::start_launcher(route, access, PrivateFolder::new()?, features)
    }

    fn start_launcher(
        route: Sandbox,
        access: Access,
        folder: PrivateFolder,
        features: KernelFeatures,
    ) -> Result<Self, HostError> {
        let has_scratch = access.scratch().is_some();
        let (ours, theirs) = net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )
        .context("open a socket (is `ulimit -n` low?)")?;
        protocol::send(
            ours.as_fd(),
            &Setup {
                route,
                access,
                folder: folder.path().to_owned(),
                features,
            },
            &[],
        )
        .context("set up the launcher")?;
        // The launcher gets its own process group, so that Ctrl-C reaches only the judge and is not
        // mistaken for a crash of the solution. The launcher exits when the socket closes, and then
        // Tokio reaps it.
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
            .context("start the launcher")?;
        rustix::io::ioctl_fionbio(&ours, true).context("set up the launcher")?;
        // SAFETY: An `OwnedFd` keeps its descriptor open while it lives, and nothing replaces it.
        let socket = unsafe { AsyncFd::register_with_interest(ours, Interest::READABLE) }
            .context("watch the launcher")?;
        Ok(Self {
            socket,
            folder,
            has_scratch,
            is_running: false,
            buffer: vec![0; MAX_MESSAGE_BYTES],
        })
    }

    /// Returns the working folder of every command. It has the same path inside the sandbox.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a command to its end. If this future is dropped early, the cell cannot be used again.
    pub async fn run(&mut self, command: Command<'_>) -> Result<Outcome, HostError> {
        if std::mem::replace(&mut self.is_running, true) {
            return Err(HostError(
                "a launcher was used again after its command was abandoned".into(),
            ));
        }
        self.start(command).context("reach the launcher")?;
        let buffer = &mut self.buffer;
        let reply = self
            .socket
            .async_io(Interest::READABLE, |socket| {
                protocol::receive(socket.as_fd(), buffer)
            })
            .await;
        let (outcome, _) = reply
            .context("hear from the launcher")?
            .ok_or("it was killed; judge again")
            .context("hear from the launcher")?;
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
                forkable: command.forkable,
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
    fn drop(&mut self) {
        // A running command must die first, or it could write to the folder during its removal.
        if self.is_running
            && net::shutdown(&self.socket, Shutdown::Write).is_ok()
            && rustix::io::ioctl_fionbio(&self.socket, false).is_ok()
        {
            while rustix::io::read(&self.socket, &mut self.buffer[..]).is_ok_and(|count| count > 0)
            {
            }
        }
        if self.has_scratch {
            let _ = empty_folder(self.folder.path());
        }
    }
}
