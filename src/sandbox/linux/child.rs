//! What a child does between `fork` and `exec`.

use std::convert::Infallible;
use std::ffi::{CString, c_char};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::{fs, io};

use rjudge_base::{Bytes, Context, HostError};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};

use super::child_filter::ChildFilter;
use super::filter::ExecKey;
use super::fork_server_terms::{FILTER_VARIABLE, LANDLOCK_VARIABLE};
use super::landlock::Ruleset;
use super::process::{self, check};
use super::protocol::{Request, Target};
use crate::access::Access;
use crate::limits::RunLimits;
use crate::outcome::Ending;

/// The exit status of a child that could not start its command.
const SETUP_FAILED: i32 = 127;
/// A command gets this much address space beyond its memory limit, for thread stacks and untouched
/// tables. The limit on address space is only a backup for the watchdog.
const SPARE_ADDRESS_SPACE: Bytes = Bytes::mib(32 << 10);
/// A tool's stack limit is fixed, because each of its threads reserves that much.
const TOOL_STACK: Bytes = Bytes::mib(128);
/// Pipes and sockets hold memory that is not measured, so a solution may open only this many.
const SOLUTION_DESCRIPTORS: u64 = 512;
/// This backs up the watchdog against a flood of processes. It is high, because Linux before 5.14
/// counts all the threads of the user who runs the judge.
const MOST_TASKS: u64 = 4096;

/// Starts children that restrict themselves and then run a command.
pub struct Spawner {
    access: Access,
    ruleset: Option<Ruleset>,
    filter: Option<ChildFilter>,
    exec_key: ExecKey,
    /// A child that cannot finish its set-up writes the reason to this pipe.
    error_writer: OwnedFd,
    error_reader: OwnedFd,
}

impl Spawner {
    pub fn new(
        access: Access,
        ruleset: Option<Ruleset>,
        filter: Option<ChildFilter>,
        exec_key: ExecKey,
    ) -> Result<Self, HostError> {
        let (error_reader, error_writer) =
            pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK).context("open a pipe")?;
        Ok(Self {
            access,
            ruleset,
            filter,
            exec_key,
            error_writer,
            error_reader,
        })
    }

    /// `streams` become the child's descriptors from 0 up. `program` is for [`Target::Sent`].
    pub fn spawn(
        &mut self,
        request: &Request,
        streams: &[BorrowedFd],
        program: Option<BorrowedFd>,
    ) -> Result<Pid, HostError> {
        if let Some(pid) = process::fork()? {
            return Ok(pid);
        }
        let Err(error) = self
            .set_up(&request.limits, streams)
            .and_then(|()| self.filter.as_mut().map_or(Ok(()), ChildFilter::apply))
            .and_then(|()| self.execute(request, &request.env, program));
        self.exit_with(&error)
    }

    /// Starts `program` as a fork server, with the descriptors and the variables that
    /// `fork_server_source.rs` expects. It needs the launcher's powers, so it does not take the
    /// filter itself, but puts it on each of its children.
    pub fn spawn_fork_server(
        &self,
        request: &Request,
        control: BorrowedFd,
        program: BorrowedFd,
        null: BorrowedFd,
    ) -> Result<Pid, HostError> {
        let filter = self.filter.as_ref().map(ChildFilter::as_words);
        let ruleset = self.ruleset.as_ref().map(AsFd::as_fd);
        let mut env = vec![format!("{FILTER_VARIABLE}={}", filter.unwrap_or_default())];
        env.extend(ruleset.map(|_| format!("{LANDLOCK_VARIABLE}=1")));
        let env: Result<Vec<CString>, _> = env.into_iter().map(CString::new).collect();
        let env = env.context("pass on a filter")?;
        if let Some(pid) = process::fork()? {
            return Ok(pid);
        }
        // `dup2` onto a descriptor's own number would leave it marked to close, so 3 gets a copy
        // of descriptor 2 and not of `null`.
        let copy_of_null = rustix::stdio::stderr();
        let streams = [
            control,
            ruleset.unwrap_or(null),
            null,
            copy_of_null,
            copy_of_null,
        ];
        let Err(error) = self
            .set_up(&request.limits, &streams)
            .and_then(|()| self.execute(request, &env, Some(program)));
        self.exit_with(&error)
    }

    fn exit_with(&self, error: &HostError) -> ! {
        let _ = rustix::io::write(&self.error_writer, error.0.as_bytes());
        process::exit(SETUP_FAILED)
    }

    /// Returns the child's own error if it ended before it could start its command.
    pub fn check_started(&self, ending: Ending) -> Result<(), HostError> {
        if ending == Ending::Exited(SETUP_FAILED)
            && let Some(error) = self.take_error()
        {
            return Err(error);
        }
        Ok(())
    }

    /// Takes the error that a child has left, so that it is not blamed on a later one.
    pub fn take_error(&self) -> Option<HostError> {
        let mut message = [0; 512];
        let length = rustix::io::read(&self.error_reader, &mut message).ok()?;
        let message = String::from_utf8_lossy(&message[..length]);
        Some(HostError(message.into_owned()))
    }

    fn set_up(&self, limits: &RunLimits, streams: &[BorrowedFd]) -> Result<(), HostError> {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
            .context("tie a process to its launcher")?;
        rustix::process::setpgid(None, None).context("start a process group")?;
        for (number, stream) in (0..).zip(streams) {
            // SAFETY: This process is about to exec or exit, so the owners of the replaced
            // descriptors never use them again.
            check(unsafe { libc::dup2(stream.as_raw_fd(), number) })
                .context("arrange the streams")?;
        }
        set_limits(limits, &self.access).context("set limits")?;
        // SAFETY: An all-zero set is the empty set, and the call only reads it.
        unsafe { libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
        self.ruleset.as_ref().map_or(Ok(()), Ruleset::apply)
    }

    fn execute(
        &self,
        request: &Request,
        env: &[CString],
        program: Option<BorrowedFd>,
    ) -> Result<Infallible, HostError> {
        let (start, path, flags) = match &request.target {
            Target::Nothing => {
                if self.access.is_tool() {
                    try_what_a_build_needs()?;
                }
                process::exit(0)
            }
            Target::Sent => {
                let program = program
                    .ok_or("it is missing")
                    .context("receive a program")?;
                (program.as_raw_fd(), c"", libc::AT_EMPTY_PATH)
            }
            Target::Path(path) => (libc::AT_FDCWD, path.as_c_str(), 0),
        };
        let args = pointers(&request.args);
        let env = pointers(env);
        // SAFETY: The path and both null-terminated lists point into strings that outlive the call.
        unsafe {
            libc::syscall(
                libc::SYS_execveat,
                start,
                path.as_ptr(),
                args.as_ptr(),
                env.as_ptr(),
                flags,
                self.exec_key.0,
            )
        };
        let error = io::Error::last_os_error();
        if error.raw_os_error() == Some(libc::ENOMEM) {
            exit_out_of_memory();
        }
        Err(error).context(&format!("run {}", request.args[0].to_string_lossy()))
    }
}

/// rustc writes a library in a temporary folder and then moves it out, which some hosts refuse.
fn try_what_a_build_needs() -> Result<(), HostError> {
    fs::create_dir("trial")
        .and_then(|()| fs::File::create("trial/file"))
        .context("write in the working folder (is TMPDIR full?)")?;
    fs::rename("trial/file", "file")
        .context("move a file between folders, as the compiler must")?;
    fs::remove_file("file")
        .and_then(|()| fs::remove_dir("trial"))
        .context("remove a file from the working folder")
}

/// Ends a program whose static data is too large to load, in the way that Rust ends a program
/// whose allocation was refused.
fn exit_out_of_memory() -> ! {
    let _ = rustix::io::write(
        rustix::stdio::stderr(),
        b"memory allocation of static data failed\n",
    );
    std::process::abort()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings
        .iter()
        .map(|string| string.as_ptr())
        .chain([std::ptr::null()])
        .collect()
}

fn set_limits(limits: &RunLimits, access: &Access) -> io::Result<()> {
    if access.is_tool() {
        set_limit(Resource::Stack, TOOL_STACK.0)?;
    } else {
        set_limit(Resource::Stack, limits.memory.0)?;
        set_limit(Resource::Nofile, SOLUTION_DESCRIPTORS)?;
    }
    if access.sanitizer_libraries().is_empty() {
        set_limit(Resource::As, 2 * limits.memory.0 + SPARE_ADDRESS_SPACE.0)?;
    }
    if access.processes().is_some() {
        set_limit(Resource::Nproc, MOST_TASKS)?;
    }
    // The extra byte shows the caller that the limit was passed, and not just met.
    let file_size = limits.file_size.max(access.scratch().unwrap_or_default());
    set_limit(Resource::Fsize, file_size.0.saturating_add(1))?;
    // This backs up the watchdog, which cannot see a process whose parent has ended.
    set_limit(Resource::Cpu, limits.cpu.as_secs() + 3)?;
    // Unlike 0, a limit of 1 also stops a core dump that is piped to a crash reporter.
    set_limit(Resource::Core, 1)
}

/// If the host's own hard limit is lower than `value`, that is used instead.
fn set_limit(resource: Resource, value: u64) -> io::Result<()> {
    let set = |value: Option<u64>| {
        let limit = Rlimit {
            current: value,
            maximum: value,
        };
        setrlimit(resource, limit)
    };
    Ok(set(Some(value)).or_else(|_| set(getrlimit(resource).maximum))?)
}
