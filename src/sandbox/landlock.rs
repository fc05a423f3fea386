//! The Landlock route: the kernel denies every path that a ruleset does not grant.

use std::os::fd::OwnedFd;

use ::landlock::{
    ABI, Access as _, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

use super::protocol::Setup;
use super::{Access, Context, SandboxError};

/// Older kernels enforce the part of this that they know; seccomp covers the rest.
const NEWEST_ABI: ABI = ABI::V6;

/// The ruleset that each child applies to itself.
pub fn ruleset(setup: &Setup) -> Result<OwnedFd, SandboxError> {
    let build = || {
        let mut ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST_ABI))?
            .handle_access(AccessNet::from_all(NEWEST_ABI))?
            .scope(Scope::from_all(NEWEST_ABI))?
            .create()?;
        if let Access::Tool(readable) = &setup.access {
            ruleset = ruleset
                .add_rules(path_beneath_rules(
                    readable,
                    AccessFs::from_read(NEWEST_ABI),
                ))?
                .add_rules(path_beneath_rules(
                    ["/dev/null"],
                    AccessFs::ReadFile | AccessFs::WriteFile,
                ))?
                .add_rules(path_beneath_rules(
                    [&setup.folder],
                    AccessFs::from_all(NEWEST_ABI),
                ))?;
        }
        Ok::<Option<OwnedFd>, ::landlock::RulesetError>(ruleset.into())
    };
    build()
        .doing("use Landlock")?
        .ok_or("the kernel does not offer it")
        .doing("use Landlock")
}
