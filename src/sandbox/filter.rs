//! The seccomp filters.
//!
//! The launcher installs the long ones once, and its children inherit them for nothing. Those must allow the
//! launcher's own forking and signalling, so each child adds a short one that takes these away.
//! Where filters disagree, killing wins over failing, and a later filter's error over an earlier one's.

use std::collections::BTreeMap;
use std::os::fd::RawFd;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::child_filter::{ChildFilter, FirstArgument};
use super::{Context, SandboxError};

/// Calls that x86-64 has and newer architectures spell another way.
macro_rules! legacy {
    ($($call:ident),*) => {{
        #[cfg(target_arch = "x86_64")]
        let calls = &[$($call),*];
        #[cfg(not(target_arch = "x86_64"))]
        let calls = &[];
        calls
    }};
}

/// Memory, threads, clocks, its own signals, and the descriptors that it was given.
#[rustfmt::skip]
const COMPUTING: [&[c_long]; 2] = [&[
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_fstat, SYS_ppoll, SYS_dup3,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
    SYS_clone, SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep, SYS_getrusage,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_tgkill,
    SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrandom, SYS_getcwd,
    SYS_exit, SYS_exit_group,
], legacy!(SYS_arch_prctl, SYS_poll, SYS_time, SYS_dup2)];

/// What the launcher needs beyond that, and a child until it has started its command.
const LAUNCHING: &[c_long] = &[
    SYS_pipe2,
    SYS_wait4,
    SYS_waitid,
    SYS_prctl,
    SYS_seccomp,
    SYS_landlock_restrict_self,
    SYS_execveat,
];

/// The launcher's calls that could reach another process.
const LAUNCHER_ONLY: &[c_long] = &[SYS_kill, SYS_setpgid, SYS_sendmsg, SYS_recvmsg];

/// Calls that take a path. A solution gets an error from them rather than death, as `std` itself looks in `/proc`.
#[rustfmt::skip]
const PATHS: [&[c_long]; 2] = [&[
    SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_faccessat, SYS_faccessat2, SYS_mkdirat, SYS_unlinkat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_chdir, SYS_statfs,
], legacy!(SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_readlink, SYS_access, SYS_mkdir, SYS_rmdir, SYS_unlink,
    SYS_rename, SYS_renameat, SYS_link, SYS_symlink)];

/// What compilers and interpreters need as well. `chmod` and `utimes` are absent, as Landlock does not fence them.
#[rustfmt::skip]
const TOOLS: [&[c_long]; 2] = [&[
    SYS_openat, SYS_execve, SYS_getdents64, SYS_pwrite64, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_fdatasync,
    SYS_fstatfs, SYS_fchdir, SYS_flock, SYS_dup, SYS_umask, SYS_msync, SYS_socketpair, SYS_recvfrom, SYS_pselect6,
    SYS_sysinfo, SYS_uname, SYS_times, SYS_getppid, SYS_getpgid, SYS_rt_sigsuspend, SYS_eventfd2,
], legacy!(SYS_fork, SYS_vfork, SYS_pipe, SYS_select, SYS_getpgrp)];

/// A solution that tries one of these gets the verdict `forbidden-call`, which says more than an error would.
const FORBIDDEN: [&[c_long]; 2] = [
    &[
        SYS_socket,
        SYS_socketpair,
        SYS_execve,
        SYS_ptrace,
        SYS_tkill,
        SYS_process_vm_readv,
        SYS_unshare,
        SYS_mount,
    ],
    legacy!(SYS_fork, SYS_vfork),
];

type Condition = (u8, SeccompCmpOp, u64);

/// Calls, each with the alternative sets of conditions under which it matches.
#[derive(Default)]
struct Calls(Vec<(c_long, Vec<Condition>)>);

impl Calls {
    fn always(mut self, lists: &[&[c_long]]) -> Self {
        self.0
            .extend(lists.concat().into_iter().map(|call| (call, Vec::new())));
        self
    }

    fn when(mut self, call: c_long, conditions: &[Condition]) -> Self {
        self.0.push((call, conditions.to_vec()));
        self
    }

    fn when_any(self, call: c_long, argument: u8, values: &[u64]) -> Self {
        values.iter().fold(self, |calls, value| {
            calls.when(call, &[(argument, Eq, *value)])
        })
    }

    fn compile(
        self,
        matched: SeccompAction,
        otherwise: SeccompAction,
    ) -> Result<BpfProgram, SandboxError> {
        let build = || {
            let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
            for (call, conditions) in self.0 {
                // The kernel reads only the low half of an `int`, so only that may decide. `sendto` is tested on a pointer.
                let width = || {
                    if call == SYS_sendto {
                        SeccompCmpArgLen::Qword
                    } else {
                        SeccompCmpArgLen::Dword
                    }
                };
                let conditions = conditions.into_iter().map(|(argument, test, value)| {
                    SeccompCondition::new(argument, width(), test, value)
                });
                let conditions: Vec<_> = conditions.collect::<Result<_, _>>()?;
                rules.entry(call).or_default().extend(
                    (!conditions.is_empty())
                        .then(|| SeccompRule::new(conditions))
                        .transpose()?,
                );
            }
            BpfProgram::try_from(SeccompFilter::new(
                rules,
                otherwise,
                matched,
                std::env::consts::ARCH.try_into()?,
            )?)
        };
        build().doing("build a seccomp filter")
    }
}

fn failing(errno: c_int) -> SeccompAction {
    SeccompAction::Errno(errno as u32)
}

/// Fences the launcher, which reads `/proc` through the descriptor `proc`. Returns what each child must add.
pub fn install(is_tool: bool, proc: RawFd) -> Result<ChildFilter, SandboxError> {
    const NEW_NAMESPACE: c_int =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
    let apply = |program: BpfProgram| seccompiler::apply_filter(&program).doing("apply seccomp");
    let proc = proc as u64;

    // Any other call is reported as unknown, which libraries are built to survive. So is `clone3`, whose flags no filter can read.
    // Other `fcntl` and `ioctl` commands could aim signals at a process.
    let common = Calls::default()
        .always(&COMPUTING)
        .always(&[LAUNCHING, LAUNCHER_ONLY])
        .when(SYS_prlimit64, &[(0, Eq, 0)])
        .when_any(
            SYS_fcntl,
            1,
            &[F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC]
                .map(|command| command as u64),
        )
        .when_any(
            SYS_ioctl,
            1,
            &[FIONBIO, FIOCLEX, TCGETS].map(|request| request as _),
        );
    let allowed = if is_tool {
        common
            .always(&PATHS)
            .always(&TOOLS)
            .when(SYS_sendto, &[(4, Eq, 0)])
    } else {
        common.when(SYS_openat, &[(0, Eq, proc)])
    };
    apply(allowed.compile(SeccompAction::Allow, failing(ENOSYS))?)?;

    let keeps_parent_tie = (SYS_prctl, FirstArgument::Is(PR_SET_PDEATHSIG as u32));
    let signals_only_itself = (SYS_tgkill, FirstArgument::IsNotOwnPid);
    if is_tool {
        let stays_inside = (SYS_clone, FirstArgument::HasAnyOf(NEW_NAMESPACE as u32));
        let sometimes = [keeps_parent_tie, signals_only_itself, stays_inside];
        return Ok(ChildFilter::denying(
            LAUNCHER_ONLY,
            &sometimes,
            failing(EPERM),
        ));
    }
    let paths = Calls::default()
        .always(&PATHS)
        .when(SYS_openat, &[(0, Ne, proc)]);
    apply(paths.compile(failing(EACCES), SeccompAction::Allow)?)?;
    apply(
        Calls::default()
            .always(&FORBIDDEN)
            .compile(SeccompAction::KillProcess, SeccompAction::Allow)?,
    )?;
    let starts_only_threads = (SYS_clone, FirstArgument::Lacks(CLONE_THREAD as u32));
    let leaves_proc_alone = (SYS_openat, FirstArgument::Is(proc as u32));
    let sometimes = [
        keeps_parent_tie,
        signals_only_itself,
        starts_only_threads,
        leaves_proc_alone,
    ];
    Ok(ChildFilter::denying(
        &[LAUNCHER_ONLY, &[SYS_pipe2]].concat(),
        &sometimes,
        SeccompAction::KillProcess,
    ))
}
