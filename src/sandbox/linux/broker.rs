//! Answers the system calls that a seccomp filter cannot decide, because it cannot read a path.
//!
//! A solution gets its standard streams, `/dev/null`, and its cell's folder if it has access to
//! that. Every other path is reported as not found, without a look at the host's files.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::path::{Path, PathBuf};

use rjudge_base::HostError;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use super::file_call::{CallPath, FileCall};
use super::folder::{CleanPath, Folder};
use super::listener::{Address, Listener, Memory, Notification};
use super::process::check;
use super::procfs::ProcFs;
use super::protocol::Setup;
use super::tool_rename;

/// The names of descriptors 0, 1 and 2. Descriptors 3 and 4 carry the harness's cases and answers.
/// They must never get a name, because safe code could then forge an answer.
const STREAM_NAMES: [[&str; 3]; 3] = [
    ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"],
    ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"],
    ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"],
];
/// The standard library and the C library look in these folders without being asked to.
const PROBED_FOLDERS: [&str; 3] = ["/proc", "/sys", "/usr/lib/debug"];
const MAX_REFUSED_FILE_CHARS: usize = 200;

pub struct Broker {
    listener: Listener,
    proc: ProcFs,
    folder: Folder,
    libraries: Vec<PathBuf>,
    is_for_tool: bool,
}

/// The broker's work for one command.
pub struct Session<'a> {
    broker: &'a Broker,
    command: Pid,
    /// The launcher's copies of the command's standard streams.
    streams: Vec<BorrowedFd<'a>>,
    null: BorrowedFd<'a>,
    refused_file: Option<String>,
    /// This is set when the kernel turns out to be too old to give a descriptor to a child.
    cannot_give_files: bool,
}

impl Broker {
    pub fn new(listener: Listener, proc: ProcFs, setup: &Setup) -> Self {
        Self {
            listener,
            proc,
            folder: Folder {
                proc,
                root: setup.folder.clone(),
                is_readable: setup.access.is_folder(),
                is_writable: setup.access.scratch().is_some(),
            },
            libraries: setup.access.sanitizer_libraries().to_vec(),
            is_for_tool: setup.access.is_tool(),
        }
    }

    pub fn session<'a>(
        &'a self,
        command: Pid,
        streams: Vec<BorrowedFd<'a>>,
        null: BorrowedFd<'a>,
    ) -> Session<'a> {
        Session {
            broker: self,
            command,
            streams,
            null,
            refused_file: None,
            cannot_give_files: false,
        }
    }
}

impl AsFd for Session<'_> {
    /// The descriptor becomes readable when a call waits for an answer.
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.broker.listener.as_fd()
    }
}

impl<'a> Session<'a> {
    pub fn refused_file(self) -> Option<String> {
        self.refused_file
    }

    pub fn answer_one_call(&mut self) -> Result<(), HostError> {
        if let Some(call) = self.broker.listener.receive() {
            let result = self.carry_out(&call);
            self.broker.listener.answer(&call, result);
        }
        if self.cannot_give_files && self.broker.folder.is_readable {
            return Err(HostError(
                "cannot give files to a test: it needs Linux 5.9 or later".into(),
            ));
        }
        Ok(())
    }

    fn carry_out(&mut self, call: &Notification) -> Result<i64, Errno> {
        let Broker {
            listener,
            proc,
            folder,
            is_for_tool,
            ..
        } = self.broker;
        if call.number == libc::SYS_tkill {
            return self.raise(call).map(|()| 0);
        }
        let memory = listener.memory(*proc, call).or(Err(Errno::NOENT))?;
        let resolve = |path: &CallPath| self.resolve(call, path);
        match FileCall::read(call, &memory)? {
            FileCall::Open(path, flags, mode) => return self.open(call, &path, flags, mode),
            FileCall::Stat(path, address) => {
                let path = resolve(&path)?;
                match self.device(&path) {
                    Some(device) => write_stat(device, &memory, address),
                    None => write_stat(folder.find(&path)?.as_fd(), &memory, address),
                }
            }
            FileCall::StatDescriptor(descriptor, address) => {
                let file = proc.open(format!("{}/fd/{descriptor}", call.thread), OFlags::PATH);
                write_stat(file.or(Err(Errno::BADF))?.as_fd(), &memory, address)
            }
            FileCall::Access { path, wants_write } => self.access(&resolve(&path)?, wants_write),
            FileCall::ReadLink(path) => Err(folder.read_link_error(&resolve(&path)?)),
            FileCall::MakeFolder(path) => folder.make_folder(&resolve(&path)?),
            FileCall::Remove(path, flags) => folder.remove(&resolve(&path)?, flags),
            FileCall::Rename(from, to, flags) if *is_for_tool => {
                tool_rename::rename(*proc, &folder.root, call.thread, [&from, &to], flags)
            }
            FileCall::Rename(from, to, flags) => {
                folder.rename(&resolve(&from)?, &resolve(&to)?, flags)
            }
        }
        .map(|()| 0)
    }

    /// A solution cannot change its working folder, so that is always the cell's folder.
    fn resolve(&self, call: &Notification, given: &CallPath) -> Result<CleanPath, Errno> {
        let folder = &self.broker.folder;
        if given.path.as_os_str().is_empty() {
            return Err(Errno::NOENT);
        }
        match given.start.filter(|_| given.path.is_relative()) {
            None => Ok(CleanPath::new(&folder.root, &given.path)),
            Some(descriptor) if folder.is_readable => {
                let link = format!("{}/fd/{descriptor}", call.thread);
                let start = self.broker.proc.read_link(link).or(Err(Errno::BADF))?;
                Ok(CleanPath::new(&start, &given.path))
            }
            Some(_) => Err(Errno::NOTDIR),
        }
    }

    /// Returns the stream or the null device that `path` names, if it names one.
    fn device(&self, path: &CleanPath) -> Option<BorrowedFd<'a>> {
        let is_named = |name: &&str| path.as_path() == Path::new(name);
        if is_named(&"/dev/null") {
            return Some(self.null);
        }
        let number = STREAM_NAMES
            .iter()
            .position(|names| names.iter().any(is_named))?;
        self.streams.get(number).copied()
    }

    fn open(
        &mut self,
        call: &Notification,
        given: &CallPath,
        flags: OFlags,
        mode: Mode,
    ) -> Result<i64, Errno> {
        let path = self.resolve(call, given)?;
        // A stream is shared and not opened anew, so that `File::create` erases no earlier output.
        if let Some(device) = self.device(&path) {
            return self.give(call, device);
        }
        let Broker {
            proc,
            folder,
            libraries,
            ..
        } = self.broker;
        if let Some(library) = libraries.iter().find(|it| *it == path.as_path()) {
            return self.give(call, proc.open(library, OFlags::RDONLY)?.as_fd());
        }
        let is_probe = PROBED_FOLDERS
            .iter()
            .any(|probed| given.path.starts_with(probed));
        if !folder.permits(&path, flags) && !is_probe {
            self.refused_file.get_or_insert_with(|| {
                let text = given.path.to_string_lossy();
                text.chars().take(MAX_REFUSED_FILE_CHARS).collect()
            });
        }
        self.give(call, folder.open(&path, flags, mode)?.as_fd())
    }

    fn give(&mut self, call: &Notification, file: BorrowedFd) -> Result<i64, Errno> {
        match self.broker.listener.give_file(call, file) {
            Err(Errno::INVAL) => {
                self.cannot_give_files = true;
                Err(Errno::NOENT)
            }
            result => result,
        }
    }

    fn access(&self, path: &CleanPath, wants_write: bool) -> Result<(), Errno> {
        if self.device(path).is_some() {
            return Ok(());
        }
        let folder = &self.broker.folder;
        let mode = Mode::from_raw_mode(rustix::fs::fstat(folder.find(path)?)?.st_mode);
        if wants_write && !(folder.is_writable && mode.contains(Mode::WUSR)) {
            return Err(Errno::ACCESS);
        }
        Ok(())
    }

    /// Answers `tkill`, which musl uses for `abort` and `raise`. A thread may only name itself.
    fn raise(&self, call: &Notification) -> Result<(), Errno> {
        let [target, signal, ..] = call.args;
        if self.broker.proc.inner_id(call.thread) != Some(target) {
            return Err(Errno::PERM);
        }
        let signal = Signal::from_named_raw(signal as i32).ok_or(Errno::INVAL)?;
        // musl blocks signals during this call, so a handler cannot interrupt and repeat it.
        rustix::process::kill_process(self.command, signal)
    }
}

/// Writes the kernel's `struct stat` for `file` into a child's memory.
fn write_stat(file: BorrowedFd, memory: &Memory, address: Address) -> Result<(), Errno> {
    let mut stat = [0_u8; size_of::<libc::stat>()];
    // SAFETY: On 64-bit Linux, `libc::stat` has the size of the structure that the kernel writes.
    check(unsafe { libc::syscall(libc::SYS_fstat, file.as_raw_fd(), stat.as_mut_ptr()) })
        .or(Err(Errno::IO))?;
    memory.write(address, &stat)
}
