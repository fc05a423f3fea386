//! Shares the processors and the sandboxes among everything that runs.

use std::fs;
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rjudge_base::{Bytes, HostError};
use rjudge_problem::{Limits, Surroundings};
use rjudge_sandbox::{
    Access, Cell, Command, Grants, MemoryFile, Outcome, PROGRAM_FOLDER, Processes, Sandbox, Stream,
};

use super::blob::Blob;
use super::execution::{Execution, marked, sandbox_limits, unchunked};
use super::failure::Failure;
use super::slots::{Slot, Slots};
use crate::build::{Channel, Executable, Variant, write_file};

const MAX_JOBS: usize = 256;
const EARLY_CELLS: usize = 8;
const NEEDS_NAMESPACES: &str =
    "this problem's tests start programs or use a loopback, which needs the sandbox's namespaces";

pub struct Runner {
    sandbox: Sandbox,
    /// Whether the user left the route to the judge, which may then take another for some tests.
    may_change_route: bool,
    jobs: usize,
    /// There is one for each thing that may use a processor at once.
    slots: Slots,
    idle_cells: Mutex<Vec<Cell>>,
}

impl Runner {
    /// Without `jobs`, there is one for each processor.
    pub fn new(sandbox: Sandbox, may_change_route: bool, jobs: Option<NonZeroUsize>) -> Self {
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get).min(MAX_JOBS);
        Self {
            sandbox,
            may_change_route,
            jobs,
            slots: Slots::new(jobs),
            idle_cells: Mutex::default(),
        }
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// The route on which a test with these surroundings runs.
    pub fn route_for(&self, surroundings: &Surroundings) -> Result<Sandbox, HostError> {
        match self.sandbox {
            Sandbox::Landlock if surroundings.is_project() && self.may_change_route => {
                Ok(Sandbox::Namespaces)
            }
            Sandbox::Landlock if surroundings.is_project() => Err(HostError(format!(
                "{NEEDS_NAMESPACES}; leave out `--sandbox landlock`"
            ))),
            route => Ok(route),
        }
    }

    /// Whether this host has a route for tests with these surroundings.
    pub async fn can_give(&self, surroundings: &Surroundings) -> bool {
        match self.route_for(surroundings) {
            Ok(route) => route == self.sandbox || route.probe().await.is_ok(),
            Err(_) => false,
        }
    }

    /// Waits for a processor. The holder must not wait for another, or the judge could deadlock.
    pub async fn slot(&self) -> Option<Slot> {
        self.slots.take(1).await
    }

    /// Waits until nothing else of this judge is running.
    pub async fn every_slot(&self) -> Option<Slot> {
        self.slots.take(self.jobs).await
    }

    fn pool(&self) -> MutexGuard<'_, Vec<Cell>> {
        self.idle_cells
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the launchers that the tests will need, so that they set themselves up while the
    /// compiler runs.
    pub fn open_cells_early(&self, tests: usize) {
        let mut pool = self.pool();
        let missing = self
            .jobs
            .min(tests)
            .min(EARLY_CELLS)
            .saturating_sub(pool.len());
        // A cell that cannot be opened is reported when a test needs it.
        pool.extend((0..missing).map_while(|_| Cell::open(self.sandbox, Access::Nothing).ok()));
    }

    /// Runs `command` in a cell that grants nothing. The caller holds a slot.
    pub async fn in_cell(&self, command: Command<'_>) -> Result<Outcome, HostError> {
        let idle = self.pool().pop();
        let mut cell = idle.map_or_else(|| Cell::open(self.sandbox, Access::Nothing), Ok)?;
        let outcome = cell.run(command).await?;
        self.pool().push(cell);
        Ok(outcome)
    }

    /// Runs `command` in a fresh cell whose folder holds the fixtures. The caller holds a slot.
    async fn in_folder(
        &self,
        command: Command<'_>,
        executable: &Executable,
        surroundings: &Surroundings,
    ) -> Result<Outcome, HostError> {
        let route = self.route_for(surroundings)?;
        let programs = executable.programs.as_deref();
        let grants = Grants {
            scratch: surroundings.scratch,
            sanitizer_libraries: executable.libraries.clone(),
            processes: surroundings.processes.map(|most| Processes {
                most,
                programs: programs.map(|it| it.path().to_owned()),
            }),
            has_loopback: surroundings.has_loopback,
        };
        let mut cell = Cell::open(route, Access::Folder(grants))?;
        for fixture in &surroundings.fixtures {
            write_file(cell.folder(), &fixture.path, &fixture.bytes)?;
            fs::set_permissions(
                cell.folder().join(&fixture.path),
                fs::Permissions::from_mode(0o444),
            )?;
        }
        let mut variables = Vec::new();
        if let Some(programs) = programs {
            let is_contained = route != Sandbox::None;
            let folder = if is_contained {
                Path::new(PROGRAM_FOLDER)
            } else {
                programs.path()
            };
            variables = programs.variables(folder);
            variables.push(("PATH".to_owned(), folder.display().to_string()));
        }
        let mut command = command;
        command.env.extend(
            variables
                .iter()
                .map(|(name, value)| (name.as_str(), value.into())),
        );
        command.env.extend([
            ("TMPDIR", cell.folder().into()),
            ("CARGO_MANIFEST_DIR", cell.folder().into()),
        ]);
        // The loader could not search for its libraries, as it sees no folder of the host's.
        let libraries = std::env::join_paths(&executable.libraries).unwrap_or_default();
        command
            .env
            .extend((!libraries.is_empty()).then_some(("LD_PRELOAD", libraries)));
        cell.run(command).await.map_err(|error| match route {
            Sandbox::Namespaces if surroundings.is_project() => {
                HostError(format!("{NEEDS_NAMESPACES}: {error}\n{}", route.cure()))
            }
            _ => error,
        })
    }

    /// Runs a helper of the problem's, which gets nothing but its input.
    pub async fn execute(
        &self,
        executable: &Executable,
        input: &Blob,
        limits: &Limits,
    ) -> Result<Execution, HostError> {
        self.execute_in(executable, input, limits, &Surroundings::default())
            .await
    }

    /// Runs one case in a fresh process. A close call is run again with the machine to itself.
    pub async fn execute_in(
        &self,
        executable: &Executable,
        input: &Blob,
        limits: &Limits,
        surroundings: &Surroundings,
    ) -> Result<Execution, HostError> {
        let input = std::slice::from_ref(input);
        let first = self
            .execute_many(executable, input, limits, surroundings)
            .await?;
        if !first.is_close_call() {
            return Ok(first);
        }
        let _every_slot = self.every_slot().await;
        self.execute_now(executable, input, limits, surroundings)
            .await?
            .trustworthy()
    }

    /// Runs cases one after another in a single process, under one set of limits. An executable on
    /// [`Channel::Stdio`] takes only one.
    pub async fn execute_many(
        &self,
        executable: &Executable,
        inputs: &[Blob],
        limits: &Limits,
        surroundings: &Surroundings,
    ) -> Result<Execution, HostError> {
        // Without a sandbox, all tests share the host's loopback, and two may want the same port.
        let _slot = if surroundings.has_loopback && self.sandbox == Sandbox::None {
            self.every_slot().await
        } else {
            self.slot().await
        };
        self.execute_now(executable, inputs, limits, surroundings)
            .await
    }

    async fn execute_now(
        &self,
        executable: &Executable,
        inputs: &[Blob],
        limits: &Limits,
        surroundings: &Surroundings,
    ) -> Result<Execution, HostError> {
        let output = MemoryFile::empty()?;
        let sink = Stream::shared(&output)?;
        let (streams, file_size) = match executable.channel {
            Channel::Harness => {
                let cases = Stream::File(marked(inputs)?.into());
                // The lengths of the chunks are not the solution's output, so there is room for
                // them.
                let file_size = Bytes(limits.output.0 + limits.output.0 / 1000 + 16);
                (
                    vec![Stream::Null, Stream::Log, Stream::Log, cases, sink],
                    file_size,
                )
            }
            Channel::Stdio => {
                let stdin = Stream::File(MemoryFile::sealed(inputs[0].reader())?.into());
                (vec![stdin, sink, Stream::Log], limits.output)
            }
        };
        let backtrace =
            (executable.variant == Variant::Traced).then(|| ("RUST_BACKTRACE", "full".into()));
        let command = Command {
            streams,
            args: surroundings.arguments.iter().map(Into::into).collect(),
            env: Vec::from_iter(backtrace),
            ..executable.command(sandbox_limits(
                limits,
                file_size.max(surroundings.scratch.unwrap_or_default()),
            ))
        };
        let outcome = if surroundings.has_folder() || !executable.libraries.is_empty() {
            self.in_folder(command, executable, surroundings).await?
        } else {
            self.in_cell(command).await?
        };
        let output = Blob::whole(output)?;
        let (answers, written) = match executable.channel {
            Channel::Harness if output.len() > file_size.0 => (Vec::new(), Bytes(output.len())),
            Channel::Harness => unchunked(&output, inputs.len())?,
            Channel::Stdio => (vec![output.clone()], Bytes(output.len())),
        };
        let mut execution = Execution {
            answers,
            ..Execution::new(&outcome, written, executable, limits)
        };
        if execution.answers.len() < inputs.len() {
            execution.failure.get_or_insert(Failure::NoAnswer);
        }
        Ok(execution)
    }
}
