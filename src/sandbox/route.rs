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

impl Sandbox {
    /// Says what a host must offer for this route to work.
    pub(crate) fn cure(self) -> &'static str {
        match self {
            Self::Landlock => {
                "It needs Linux 5.13 or later with `landlock` listed in /sys/kernel/security/lsm."
            }
            Self::Namespaces => {
                "It needs unprivileged user namespaces; see `sysctl user.max_user_namespaces` and \
                 your container's seccomp profile."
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
