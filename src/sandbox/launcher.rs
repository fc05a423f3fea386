//! The launcher process: sets up the fence, then runs commands until the judge goes.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use rustix::pipe::{PipeFlags, pipe_with};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::child::{self, SETUP_FAILED};
use super::child_filter::ChildFilter;
use super::protocol::{self, LAUNCHER_VARIABLE, MAX_MESSAGE_BYTES, Request, Setup};
use super::watchdog::Watchdog;
use super::{
    Access, Context, Ending, Outcome, Sandbox, SandboxError, filter, landlock, namespaces,
};

/// Runs before `main`, so that any program that links the library can serve as its own launcher.
// SAFETY: the C runtime calls each pointer in `.init_array` once, as a C function that may ignore its arguments.
#[used]
#[unsafe(link_section = ".init_array")]
static ENTRY: extern "C" fn() = enter;

extern "C" fn enter() {
    if std::env::var_os(LAUNCHER_VARIABLE).is_some() {
        child::exit(i32::from(serve(rustix::stdio::stdin()).is_err()));
    }
}

fn serve(socket: BorrowedFd) -> std::io::Result<()> {
    let mut buffer = vec![0; MAX_MESSAGE_BYTES];
    let Some((setup, _)) = protocol::receive::<Setup>(socket, &mut buffer)? else {
        return Ok(());
    };
    let mut launcher = Launcher::new(&setup);
    while let Some((request, descriptors)) = protocol::receive::<Request>(socket, &mut buffer)? {
        let reply = launcher
            .as_mut()
            .map_err(|error| error.clone())
            .and_then(|launcher| launcher.run(&request, descriptors, socket));
        protocol::send(socket, &reply, &[])?;
    }
    Ok(())
}

pub struct Launcher {
    /// Descriptors 3 and 4. Holding them keeps received descriptors clear of the numbers that a child gets.
    pub null: [File; 2],
    pub ruleset: Option<OwnedFd>,
    pub filter: Option<ChildFilter>,
    pub is_tool: bool,
    /// A child that cannot finish its set-up writes the reason here.
    pub complaints: OwnedFd,
    complaints_reader: OwnedFd,
    watchdog: Watchdog,
}

impl Launcher {
    fn new(setup: &Setup) -> Result<Self, SandboxError> {
        close_inherited_descriptors()?;
        let open_null = || {
            File::options()
                .read(true)
                .write(true)
                .open("/dev/null")
                .doing("open /dev/null")
        };
        let null = [open_null()?, open_null()?];
        let watchdog = Watchdog::new(child_exits()?)?;
        let (complaints_reader, complaints) =
            pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK).doing("open a pipe")?;
        let ruleset = (setup.route == Sandbox::Landlock)
            .then(|| landlock::ruleset(setup))
            .transpose()?;
        if setup.route == Sandbox::Namespaces {
            namespaces::enter(setup)?;
        }
        std::env::set_current_dir(&setup.folder).doing("enter the working folder")?;
        let is_tool = matches!(setup.access, Access::Tool(_));
        let mut filter = None;
        if setup.route != Sandbox::None {
            drop_privileges()?;
            filter = Some(filter::install(is_tool, watchdog.proc_descriptor())?);
        }
        Ok(Self {
            null,
            ruleset,
            filter,
            is_tool,
            complaints,
            complaints_reader,
            watchdog,
        })
    }

    fn run(
        &mut self,
        request: &Request,
        descriptors: Vec<OwnedFd>,
        socket: BorrowedFd,
    ) -> Result<Outcome, SandboxError> {
        let (log_reader, log_writer) = pipe_with(PipeFlags::CLOEXEC).doing("open a pipe")?;
        let pid = child::spawn(self, request, &descriptors, log_writer.as_fd())?;
        drop((descriptors, log_writer));
        let outcome = self
            .watchdog
            .watch(pid, &request.limits, log_reader, socket)?;
        let mut complaint = [0; 512];
        if outcome.ending == Ending::Exited(SETUP_FAILED)
            && let Ok(length) = rustix::io::read(&self.complaints_reader, &mut complaint)
        {
            return Err(SandboxError(
                String::from_utf8_lossy(&complaint[..length]).into_owned(),
            ));
        }
        Ok(outcome)
    }
}

/// With no new privileges allowed, not even root gets its capabilities back on `exec`.
pub fn drop_privileges() -> Result<(), SandboxError> {
    let none = CapabilitySet::empty();
    rustix::thread::set_no_new_privs(true).doing("give up privileges")?;
    rustix::thread::set_capabilities(
        None,
        CapabilitySets {
            effective: none,
            permitted: none,
            inheritable: none,
        },
    )
    .doing("give up capabilities")
}

/// Whoever started the judge may have left descriptors open across `exec`.
fn close_inherited_descriptors() -> Result<(), SandboxError> {
    let entries = std::fs::read_dir("/proc/self/fd").doing("read /proc (is it mounted?)")?;
    let open: Vec<RawFd> = entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open
        .into_iter()
        .filter(|descriptor| *descriptor > rustix::stdio::stderr().as_raw_fd())
    {
        // SAFETY: nothing in this process owns a descriptor above 2 yet. The listing's own is already closed, which is harmless.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// A descriptor that becomes readable when a child ends. Also undoes any signal handling that was inherited.
fn child_exits() -> Result<OwnedFd, SandboxError> {
    // SAFETY: the set is initialised before use, no handler is installed, and the new descriptor has no other owner.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        match libc::signalfd(-1, &raw const set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
            -1 => Err(std::io::Error::last_os_error()).doing("watch for children"),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}
