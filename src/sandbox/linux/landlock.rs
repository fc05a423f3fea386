//! The Landlock route, on which the kernel denies every path that a ruleset does not grant.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use ::landlock::{
    ABI, Access as _, AccessFs, AccessNet, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};
use rjudge_base::{Context, HostError};

use super::process::check;
use super::protocol::Setup;
use crate::access::Access;

/// The flag that makes `landlock_create_ruleset` return the kernel's version of Landlock.
const ASK_FOR_VERSION: u32 = 1;

/// A version of Landlock. Seccomp and the broker make up for what an older one lacks.
#[derive(Clone, Copy)]
pub struct Version(ABI);

impl Version {
    pub fn renames_across_folders(self) -> bool {
        AccessFs::from_all(self.0).contains(AccessFs::Refer)
    }

    pub fn restricts_truncation(self) -> bool {
        AccessFs::from_all(self.0).contains(AccessFs::Truncate)
    }
}

/// The rules that each child applies to itself. The launcher stays outside them.
pub struct Ruleset {
    descriptor: OwnedFd,
    pub version: Version,
}

impl AsFd for Ruleset {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}

impl Ruleset {
    pub fn new(setup: &Setup) -> Result<Self, HostError> {
        let no_attributes = std::ptr::null::<u8>();
        // SAFETY: With this flag, the kernel reads no memory and creates nothing.
        let offered = unsafe {
            libc::syscall(
                libc::SYS_landlock_create_ruleset,
                no_attributes,
                0_usize,
                ASK_FOR_VERSION,
            )
        };
        let abi = ABI::from(offered.min(setup.features.newest_landlock.into()) as i32);
        let descriptor = match abi {
            ABI::Unsupported => None,
            _ => create(setup, abi).context("use Landlock")?,
        };
        Ok(Self {
            descriptor: descriptor
                .ok_or("the kernel does not offer it")
                .context("use Landlock")?,
            version: Version(abi),
        })
    }

    /// Puts this process under the rules for good.
    pub fn apply(&self) -> Result<(), HostError> {
        let descriptor = self.descriptor.as_raw_fd();
        // SAFETY: The call takes no pointer.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, descriptor, 0) })
            .map(drop)
            .context("apply Landlock")
    }
}

/// A solution is granted no path at all, because the broker opens its files for it.
fn create(setup: &Setup, abi: ABI) -> Result<Option<OwnedFd>, RulesetError> {
    let mut ruleset = ::landlock::Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if !AccessNet::from_all(abi).is_empty() {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
    }
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let mut ruleset = ruleset.create()?;
    if let Access::Tool(readable) = &setup.access {
        let read_and_write = AccessFs::ReadFile | AccessFs::WriteFile;
        ruleset = ruleset
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(["/dev/null"], read_and_write))?
            .add_rules(path_beneath_rules([&setup.folder], AccessFs::from_all(abi)))?;
    }
    // The kernel itself opens the program that loads shared libraries.
    let libraries = setup.access.sanitizer_libraries();
    let read_and_run = AccessFs::ReadFile | AccessFs::Execute;
    Ok(ruleset
        .add_rules(path_beneath_rules(libraries, read_and_run))?
        .into())
}
