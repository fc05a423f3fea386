//! Decides what the seccomp filters do with each call.
//!
//! The launcher applies the long filters once, and its children inherit them at no cost. Those
//! filters must allow the launcher's own work, so each child adds a short one that forbids it.
//!
//! Where filters disagree, the kernel takes the strictest action. From the strictest, these are:
//! kill the process, return an error, ask the broker, allow the call.

use std::hash::{BuildHasher, RandomState};

use libc::*;
use rjudge_base::HostError;
use seccompiler::SeccompAction;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, Le, MaskedEq, Ne};

use super::child_filter::{ChildFilter, FirstArgument};
use super::fork_server_terms::CHILD_SOCKET;
use super::landlock::Version;
use super::listener::Listener;
use super::protocol::Setup;
use super::rules::{Rules, failing};
use super::{calls, procfs};
use crate::access::{Access, Grants};
use crate::route::Sandbox;

/// The part of a socket's type that holds no flags.
const SOCKET_KIND_MASK: u64 = 0xf;

/// A command must stay tied to the launcher, so that it dies when the launcher does.
const CUTS_TIE_TO_LAUNCHER: (c_long, FirstArgument) =
    (SYS_prctl, FirstArgument::Is(PR_SET_PDEATHSIG as u32));
const SIGNALS_ANOTHER_PROCESS: (c_long, FirstArgument) = (SYS_tgkill, FirstArgument::IsNotOwnPid);
const STARTS_A_PROCESS: (c_long, FirstArgument) =
    (SYS_clone, FirstArgument::Lacks(CLONE_THREAD as u32));
const LEAVES_SANDBOX: (c_long, FirstArgument) = (
    SYS_clone,
    FirstArgument::HasAnyOf(
        (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT) as u32,
    ),
);
const PRCTL_OPTIONS: [c_int; 4] = [
    PR_SET_NAME,
    PR_GET_NAME,
    PR_SET_PDEATHSIG,
    PR_SET_NO_NEW_PRIVS,
];

/// A fork server's child receives its streams on this descriptor, and closes it before the solution
/// starts. A socket that the solution later puts there can only lead back to the solution.
const RECEIVES_FROM_ELSEWHERE: (c_long, FirstArgument) =
    (SYS_recvmsg, FirstArgument::IsNot(CHILD_SOCKET as u32));

/// A random number that a child passes to `execveat` as a sixth argument, which the kernel ignores.
///
/// The solution never learns it, and so cannot make that call. Its errors would otherwise tell
/// which of the host's files exist.
#[derive(Clone, Copy)]
pub struct ExecKey(pub u64);

impl ExecKey {
    pub fn random() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

/// What is left to do once the launcher's filters are on.
pub struct Installed {
    pub child_filter: ChildFilter,
    /// If there is a listener, the launcher must answer the calls that arrive on it.
    pub listener: Option<Listener>,
}

/// Applies the launcher's filters. `may_listen` says whether the broker can work on this host.
pub fn install(
    setup: &Setup,
    landlock: Option<Version>,
    may_listen: bool,
    exec_key: ExecKey,
) -> Result<Installed, HostError> {
    match &setup.access {
        Access::Tool(_) => install_for_tools(landlock, may_listen),
        Access::Folder(grants) if grants.need_namespaces() => {
            install_for_projects(grants, exec_key)
        }
        Access::Nothing | Access::Folder(_) => install_for_solutions(setup, may_listen, exec_key),
    }
}

/// The namespaces contain such a test, so these filters only keep it from leaving them, and from
/// the rarely used parts of the kernel.
fn install_for_projects(grants: &Grants, exec_key: ExecKey) -> Result<Installed, HostError> {
    let internet = [AF_INET, AF_INET6].map(|family| family as u64);
    let mut allowed = allowed_for_all()
        .always(calls::WRITING)
        .always(calls::PROJECTS)
        .when_any(SYS_prctl, 0, &PRCTL_OPTIONS.map(|option| option as u64))
        .when_any(SYS_socket, 0, &[AF_UNIX as u64])
        .when_any(SYS_socketpair, 0, &[AF_UNIX as u64])
        .when_any(SYS_ioctl, 1, &[(FIONREAD as u32).into()])
        .when(SYS_sendto, &[(4, Qword, Ne, 0)]);
    for family in internet {
        for (kind, protocol) in [(SOCK_STREAM, IPPROTO_TCP), (SOCK_DGRAM, IPPROTO_UDP)] {
            for protocol in [0, protocol as u64] {
                let conditions = [
                    (0, Dword, Eq, family),
                    (1, Dword, MaskedEq(SOCKET_KIND_MASK), kind as u64),
                    (2, Dword, Eq, protocol),
                ];
                allowed = allowed.when(SYS_socket, &conditions);
            }
        }
    }
    with_idle_fchmod(allowed)?.allow_only_these()?;
    let mut forbidden = Rules::default()
        .always(calls::NEVER)
        .when(SYS_execveat, &[(5, Qword, Ne, exec_key.0)]);
    if !grants.has_loopback {
        forbidden = forbidden.when_any(SYS_socket, 0, &internet);
    }
    forbidden.apply(SeccompAction::KillProcess)?;
    let (always, clone) = match grants.processes {
        Some(_) => (Vec::new(), LEAVES_SANDBOX),
        None => (calls::STARTING.concat(), STARTS_A_PROCESS),
    };
    Ok(Installed {
        child_filter: ChildFilter::denying(&always, &[clone], SeccompAction::KillProcess),
        listener: None,
    })
}

/// `fs::copy` fails unless `fchmod` succeeds. It must do nothing, because one of the command's
/// descriptors may be the host's `/dev/null`.
fn with_idle_fchmod(allowed: Rules) -> Result<Rules, HostError> {
    Rules::default()
        .always(&[&[SYS_fchmod]])
        .apply(failing(0))?;
    Ok(allowed.always(&[&[SYS_fchmod]]))
}

fn install_for_tools(landlock: Option<Version>, may_listen: bool) -> Result<Installed, HostError> {
    allowed_for_all()
        .always(calls::WRITING)
        .always(calls::TOOLS)
        .allow_only_these()?;
    if landlock.is_some_and(|version| !version.restricts_truncation()) {
        opens_that_truncate_without_writing().apply(failing(EACCES))?;
    }
    let mut listener = None;
    if may_listen && landlock.is_some_and(|version| !version.renames_across_folders()) {
        listener = Rules::default()
            .unless_by_launcher(calls::RENAME, &[SYS_renameat2])
            .listen()?;
    }
    let sometimes = [
        CUTS_TIE_TO_LAUNCHER,
        SIGNALS_ANOTHER_PROCESS,
        LEAVES_SANDBOX,
    ];
    let always = calls::LAUNCHER_ONLY.concat();
    Ok(Installed {
        child_filter: ChildFilter::denying(&always, &sometimes, failing(EPERM)),
        listener,
    })
}

fn install_for_solutions(
    setup: &Setup,
    may_listen: bool,
    exec_key: ExecKey,
) -> Result<Installed, HostError> {
    let launchers_file_calls: &[c_long] = if setup.access.is_folder() {
        &[
            SYS_openat,
            SYS_readlinkat,
            SYS_mkdirat,
            SYS_unlinkat,
            SYS_renameat2,
        ]
    } else {
        &[SYS_openat]
    };
    let file_calls = Rules::default().unless_by_launcher(calls::FILES, launchers_file_calls);
    let listener = if may_listen {
        file_calls.clone().always(&[&[SYS_tkill]]).listen()?
    } else {
        None
    };

    let mut allowed = allowed_for_all().always(&[&[SYS_socketpair]]).when_any(
        SYS_prctl,
        0,
        &PRCTL_OPTIONS.map(|option| option as u64),
    );
    let has_fork_servers = setup.access.suits_fork_servers();
    if has_fork_servers {
        let asks_who_wrote = [
            (1, Dword, Eq, SOL_SOCKET as u64),
            (2, Dword, Eq, SO_PASSCRED as u64),
        ];
        allowed = allowed.when(SYS_setsockopt, &asks_who_wrote);
    }
    if listener.is_some() {
        allowed = allowed.always(&[&[SYS_tkill]]);
    }
    if setup.access.scratch().is_some() {
        allowed = with_idle_fchmod(allowed.always(calls::WRITING))?;
    }
    allowed.allow_only_these()?;
    forbidden_for_solutions(exec_key).apply(SeccompAction::KillProcess)?;

    match (&listener, setup.route, &setup.access) {
        (Some(_), _, Access::Nothing) => start_up_probes().apply(failing(ENOENT))?,
        // The broker decides, or else the kernel does, inside a root that holds nothing else.
        (Some(_), _, _) | (None, Sandbox::Namespaces, _) => {}
        // Landlock alone would let a solution learn which of the host's files exist.
        (None, _, Access::Nothing) => file_calls.apply(failing(ENOENT))?,
        (None, _, _) => {
            return Err(HostError(
                "cannot give files to a test: with Landlock it needs seccomp user notification, \
                 which this host does not offer; try `--sandbox namespaces`"
                    .into(),
            ));
        }
    }

    let mut sometimes = vec![
        CUTS_TIE_TO_LAUNCHER,
        SIGNALS_ANOTHER_PROCESS,
        STARTS_A_PROCESS,
    ];
    let as_launcher = FirstArgument::Is(procfs::DESCRIPTOR as u32);
    sometimes.extend(launchers_file_calls.iter().map(|call| (*call, as_launcher)));
    let mut always = [calls::LAUNCHER_ONLY, calls::FORK].concat().concat();
    if has_fork_servers {
        always.retain(|call| *call != SYS_recvmsg);
        sometimes.push(RECEIVES_FROM_ELSEWHERE);
    }
    Ok(Installed {
        child_filter: ChildFilter::denying(&always, &sometimes, SeccompAction::KillProcess),
        listener,
    })
}

/// `clone3` is left out because no filter can read its flags. Most commands of `fcntl` and `ioctl`
/// are left out because some of them can aim signals at another process.
fn allowed_for_all() -> Rules {
    let fcntl_commands = [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC];
    let ioctl_requests = [
        FIONBIO,
        FIOCLEX,
        TCGETS,
        SECCOMP_IOCTL_NOTIF_RECV,
        SECCOMP_IOCTL_NOTIF_SEND,
        SECCOMP_IOCTL_NOTIF_ID_VALID,
        SECCOMP_IOCTL_NOTIF_ADDFD,
    ];
    Rules::default()
        .always(calls::COMPUTING)
        .always(calls::FILES)
        .always(calls::LAUNCHING)
        .always(calls::LAUNCHER_ONLY)
        .when(SYS_prlimit64, &[(0, Dword, Eq, 0)])
        .when(SYS_sendto, &[(4, Qword, Eq, 0)])
        .when_any(SYS_fcntl, 1, &fcntl_commands.map(|it| it as u64))
        .when_any(SYS_ioctl, 1, &ioctl_requests.map(|it| (it as u32).into()))
}

/// The only sockets that a solution may make are the two ends of a local stream. Unlike a datagram
/// socket, such an end can never reach an address.
fn forbidden_for_solutions(exec_key: ExecKey) -> Rules {
    let rules = Rules::default()
        .always(calls::FORBIDDEN)
        .always(calls::NEVER)
        .when(SYS_execveat, &[(5, Qword, Ne, exec_key.0)])
        .when(SYS_sendto, &[(4, Qword, Ne, 0)])
        .when(SYS_socketpair, &[(0, Dword, Ne, AF_UNIX as u64)]);
    (0..=SOCKET_KIND_MASK)
        .filter(|kind| *kind != SOCK_STREAM as u64)
        .fold(rules, |rules, kind| {
            rules.when(
                SYS_socketpair,
                &[(1, Dword, MaskedEq(SOCKET_KIND_MASK), kind)],
            )
        })
}

/// Matches the two calls with which every program starts, so that an ordinary test never waits for
/// the broker. glibc reads the link `/proc/self/exe` and opens `/proc/self/maps`.
///
/// The second name is a constant of a static executable, so it lies in the lowest 4 GiB. `std::fs`
/// first copies a name to the stack, which lies far above that. It copies a name of 384 bytes or
/// more to the heap instead. Such a name gets the usual error, but is not reported as refused.
fn start_up_probes() -> Rules {
    let opens_constant_name = [
        (0, Dword, Eq, (AT_FDCWD as u32).into()),
        (1, Qword, Le, u32::MAX.into()),
        (2, Dword, Eq, (O_RDONLY | O_CLOEXEC) as u64),
    ];
    Rules::default()
        .always(calls::READ_LINK)
        .when(SYS_openat, &opens_constant_name)
}

/// Linux empties a file on `O_TRUNC` even if it is not opened for writing. Older versions of
/// Landlock look only at the access mode, where the value 3 means neither reading nor writing.
fn opens_that_truncate_without_writing() -> Rules {
    const MODE_BITS: c_int = O_WRONLY | O_RDWR;
    let old_opens = calls::OLD_OPEN.iter().map(|call| (*call, 1));
    let mut rules = Rules::default();
    for (call, argument) in old_opens.chain([(SYS_openat, 2)]) {
        for mode in [O_RDONLY, MODE_BITS] {
            let test = MaskedEq((MODE_BITS | O_TRUNC) as u64);
            rules = rules.when(call, &[(argument, Dword, test, (mode | O_TRUNC) as u64)]);
        }
    }
    rules
}
