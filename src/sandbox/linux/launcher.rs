//! The launcher process. It sets up the sandbox, and then runs commands until the judge goes.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};

use rjudge_base::{Context, HostError};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::Pid;

use super::broker::Broker;
use super::child::Spawner;
use super::filter::{self, ExecKey};
use super::fork_server::ForkServers;
use super::landlock::Ruleset;
use super::procfs::ProcFs;
use super::protocol::{self, LAUNCHER_VARIABLE, MAX_MESSAGE_BYTES, Request, Setup, Slot};
use super::scratch::{Contents, ScratchLimit};
use super::watchdog::{Family, Watchdog, Watched};
use super::{namespaces, process};
use crate::access::Grants;
use crate::outcome::Outcome;
use crate::route::Sandbox;

/// This runs before `main`, so any program that links the library can be its own launcher.
// SAFETY: The C runtime calls each pointer in `.init_array` once, as a C function that may ignore
// its arguments.
#[used]
#[unsafe(link_section = ".init_array")]
static ENTRY: extern "C" fn() = enter;

extern "C" fn enter() {
    if std::env::var_os(LAUNCHER_VARIABLE).is_some() {
        process::exit(i32::from(serve(rustix::stdio::stdin()).is_err()));
    }
}

/// Replies to each request with an outcome. If the set-up failed, every reply is that error.
fn serve(socket: BorrowedFd) -> std::io::Result<()> {
    let mut buffer = vec![0; MAX_MESSAGE_BYTES];
    let Some((setup, _)) = protocol::receive::<Setup>(socket, &mut buffer)? else {
        return Ok(());
    };
    let mut launcher = Launcher::new(setup);
    while let Some((request, descriptors)) = protocol::receive::<Request>(socket, &mut buffer)? {
        let reply = match &mut launcher {
            Ok(launcher) => launcher.run(&request, descriptors, socket),
            Err(error) => Err(error.clone()),
        };
        protocol::send(socket, &reply, &[])?;
    }
    Ok(())
}

struct Launcher {
    setup: Setup,
    proc: ProcFs,
    /// These are descriptors 3 and 4. Holding them keeps the descriptors that the judge sends away
    /// from the numbers that a child gives its streams.
    null: [File; 2],
    spawner: Spawner,
    fork_servers: ForkServers,
    watchdog: Watchdog,
    broker: Option<Broker>,
    /// The first process of the namespaces, on that route.
    init: Option<Pid>,
    /// What the caller put in the folder. It is measured just before the first run.
    fixtures: Option<Contents>,
}

impl Launcher {
    fn new(setup: Setup) -> Result<Self, HostError> {
        close_inherited_descriptors()?;
        let null = [open_null()?, open_null()?];
        let proc = ProcFs::new()?;
        let watchdog = Watchdog::new(proc)?;
        let mut ruleset = None;
        let mut init = None;
        match setup.route {
            Sandbox::Landlock if setup.access.grants().is_some_and(Grants::need_namespaces) => {
                return Err(HostError(
                    "Landlock cannot contain processes or sockets".into(),
                ));
            }
            Sandbox::Landlock => ruleset = Some(Ruleset::new(&setup)?),
            Sandbox::Namespaces => init = Some(namespaces::enter(&setup)?),
            Sandbox::None => {}
        }
        std::env::set_current_dir(&setup.folder).context("enter the working folder")?;
        let exec_key = ExecKey::random();
        let mut child_filter = None;
        let mut broker = None;
        if setup.route != Sandbox::None {
            process::drop_privileges()?;
            let landlock = ruleset.as_ref().map(|ruleset| ruleset.version);
            let may_listen = setup.features.user_notification && proc.may_read_children();
            let installed = filter::install(&setup, landlock, may_listen, exec_key)?;
            child_filter = Some(installed.child_filter);
            broker = installed
                .listener
                .map(|listener| Broker::new(listener, proc, &setup));
        }
        Ok(Self {
            spawner: Spawner::new(setup.access.clone(), ruleset, child_filter, exec_key)?,
            fork_servers: ForkServers::default(),
            setup,
            proc,
            null,
            watchdog,
            broker,
            init,
            fixtures: None,
        })
    }

    fn run(
        &mut self,
        request: &Request,
        descriptors: Vec<OwnedFd>,
        judge: BorrowedFd,
    ) -> Result<Outcome, HostError> {
        let scratch = self.check_folder()?;
        let (log_reader, log_writer) = pipe_with(PipeFlags::CLOEXEC).context("open a pipe")?;
        let null = self.null[0].as_fd();
        // These stay open until the command ends, so that the broker can hand out copies.
        let mut sent = descriptors.iter().map(AsFd::as_fd);
        let streams = request.slots.iter().map(|slot| match slot {
            Slot::Null => Some(null),
            Slot::Log => Some(log_writer.as_fd()),
            Slot::Sent => sent.next(),
        });
        let streams: Vec<BorrowedFd> = streams
            .collect::<Option<_>>()
            .ok_or("one is missing")
            .context("receive descriptors")?;
        let program = sent.next();
        let forked = program
            .filter(|_| self.setup.access.suits_fork_servers())
            .and_then(|program| {
                self.fork_servers
                    .spawn(&self.spawner, request, &streams, program, null)
            });
        let pid = match forked {
            Some(pid) => pid,
            None => self.spawner.spawn(request, &streams, program)?,
        };
        let broker = self.broker.as_ref();
        let outcome = self.watchdog.watch(Watched {
            pid,
            family: self.setup.access.processes().map(|it| Family {
                most: it.most,
                init: self.init,
            }),
            limits: &request.limits,
            scratch: scratch.as_ref(),
            log_reader,
            session: broker.map(|broker| broker.session(pid, streams, null)),
            judge,
        })?;
        self.spawner.check_started(outcome.ending)?;
        Ok(outcome)
    }

    /// Makes sure that a solution's folder leads nowhere else, and returns its limit if it has one.
    fn check_folder(&mut self) -> Result<Option<ScratchLimit>, HostError> {
        let Setup { access, folder, .. } = &self.setup;
        if access.is_folder() && self.fixtures.is_none() {
            let fixtures = Contents::measure(self.proc, folder).context("read a test's files")?;
            if let Some(path) = fixtures.special_file {
                return Err("it is not a plain file or a folder")
                    .context(&format!("give {} to a test", path.display()));
            }
            self.fixtures = Some(fixtures);
        }
        let limit = |(allowance, fixtures)| ScratchLimit::new(folder, fixtures, allowance);
        Ok(access.scratch().zip(self.fixtures.as_ref()).map(limit))
    }
}

fn open_null() -> Result<File, HostError> {
    let file = File::options().read(true).write(true).open("/dev/null");
    file.context("open /dev/null")
}

/// Closes what the judge's own parent may have left open, so that no command inherits it.
fn close_inherited_descriptors() -> Result<(), HostError> {
    let entries = std::fs::read_dir("/proc/self/fd").context("read /proc (is it mounted?)")?;
    let inherited: Vec<RawFd> = entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|descriptor| *descriptor > libc::STDERR_FILENO)
        .collect();
    for descriptor in inherited {
        // SAFETY: Nothing in this process owns a descriptor above 2 yet. The descriptor of the
        // listing is already closed, and closing it again is harmless.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}
