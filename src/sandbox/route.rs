//! The ways to keep a command away from the host's files.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How the file system is fenced off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sandbox {
    /// Landlock and seccomp.
    Landlock,
    /// User, mount, process and network namespaces, and seccomp.
    Namespaces,
    /// Limits only. A solution can do whatever its user can.
    None,
}

/// With this set to 1, Linux is treated as a system that has no sandbox. That is how the portable
/// runner is tested.
const PORTABLE_VARIABLE: &str = "RJUDGE_PORTABLE";

impl Sandbox {
    /// Whether this kind of system has a sandbox. If not, [`Self::None`] is the portable runner.
    #[doc(hidden)]
    pub fn is_offered() -> bool {
        cfg!(target_os = "linux") && std::env::var_os(PORTABLE_VARIABLE).is_none_or(|it| it != "1")
    }

    /// Says what a host must offer for this route to work.
    #[doc(hidden)]
    pub fn cure(self) -> &'static str {
        match self {
            Self::None if !Self::is_offered() => "It needs a writable TMPDIR.",
            Self::Landlock => {
                "It needs Linux 5.13 or later with `landlock` listed in /sys/kernel/security/lsm."
            }
            Self::Namespaces => {
                "It needs unprivileged user namespaces. On Ubuntu, run `sudo sysctl \
                 kernel.apparmor_restrict_unprivileged_userns=0`. In Docker, add `--security-opt \
                 seccomp=unconfined --security-opt apparmor=unconfined`. Elsewhere, see `sysctl \
                 user.max_user_namespaces`."
            }
            Self::None => "It needs /proc and a writable TMPDIR.",
        }
    }
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Landlock => "landlock",
            Self::Namespaces => "namespaces",
            Self::None => "none",
        })
    }
}
