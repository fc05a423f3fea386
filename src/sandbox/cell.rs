//! The one interface to both ways of running a command.

use std::path::Path;

use rjudge_base::HostError;

use super::access::Access;
use super::command::Command;
#[cfg(target_os = "linux")]
use super::linux;
use super::outcome::Outcome;
use super::portable;
use super::private_folder::PrivateFolder;
use super::route::Sandbox;

/// A private folder, in which one command at a time runs.
///
/// Dropping it ends the running command, if any, and removes the folder.
pub enum Cell {
    #[cfg(target_os = "linux")]
    Linux(linux::Cell),
    Portable(portable::Cell),
}

impl Cell {
    /// On a system that has no sandbox, only [`Sandbox::None`] opens.
    pub fn open(route: Sandbox, access: Access) -> Result<Self, HostError> {
        Self::open_around(route, access, PrivateFolder::new()?)
    }

    /// Opens a cell whose folder is the caller's, and stays afterwards. Nobody else may reach it.
    pub fn open_in(route: Sandbox, access: Access, folder: &Path) -> Result<Self, HostError> {
        Self::open_around(route, access, PrivateFolder::borrowed(folder)?)
    }

    fn open_around(
        route: Sandbox,
        access: Access,
        folder: PrivateFolder,
    ) -> Result<Self, HostError> {
        #[cfg(target_os = "linux")]
        if Sandbox::is_offered() {
            return linux::Cell::open(route, access, folder).map(Self::Linux);
        }
        if route != Sandbox::None {
            return Err(HostError("this system has no sandbox".into()));
        }
        Ok(Self::Portable(portable::Cell::open(access, folder)))
    }

    /// Returns the working folder of every command. It has the same path inside the sandbox.
    pub fn folder(&self) -> &Path {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux(cell) => cell.folder(),
            Self::Portable(cell) => cell.folder(),
        }
    }

    /// Runs a command to its end. If this future is dropped early, the cell cannot be used again.
    pub async fn run(&mut self, command: Command<'_>) -> Result<Outcome, HostError> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux(cell) => cell.run(command).await,
            Self::Portable(cell) => cell.run(command).await,
        }
    }
}
