//! The system calls that the seccomp filters name, grouped by what they are for.

use libc::*;

/// A group is made of lists, because some calls exist on only some architectures.
pub type Group = &'static [&'static [c_long]];

/// Defines lists of calls that only x86-64 has. Elsewhere the lists are empty.
macro_rules! only_on_x86_64 {
    ($($list:ident = [$($call:ident),*];)*) => {
        $(
            #[cfg(target_arch = "x86_64")]
            const $list: &[c_long] = &[$($call),*];
            #[cfg(not(target_arch = "x86_64"))]
            const $list: &[c_long] = &[];
        )*
        #[cfg(test)]
        const X86_64_NAMES: &[&str] = &[$($(stringify!($call)),*),*];
    };
}

only_on_x86_64! {
    X86_COMPUTING = [SYS_arch_prctl, SYS_poll, SYS_time, SYS_dup2, SYS_pipe, SYS_epoll_wait];
    X86_OPEN = [SYS_open];
    X86_READ_LINK = [SYS_readlink];
    X86_RENAME = [SYS_rename];
    X86_FILES = [SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_mkdir, SYS_rmdir, SYS_unlink];
    X86_TOOLS = [SYS_link, SYS_symlink, SYS_select, SYS_getpgrp];
    X86_PROJECTS = [SYS_select, SYS_getpgrp, SYS_symlink, SYS_pause, SYS_alarm];
    X86_FORK = [SYS_fork];
    X86_VFORK = [SYS_vfork];
}

/// ARM64's C library renames with this call, although the `libc` crate has no name for it there.
#[cfg(target_arch = "aarch64")]
pub const RENAMEAT: &[c_long] = &[ARM64_RENAMEAT];
#[cfg(target_arch = "x86_64")]
pub const RENAMEAT: &[c_long] = &[SYS_renameat];
#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
pub const RENAMEAT: &[c_long] = &[];
#[cfg(any(test, target_arch = "aarch64"))]
const ARM64_RENAMEAT: c_long = 38;

/// Every command may use memory, threads, clocks, its own signals and its own descriptors, and
/// wait for events as an asynchronous runtime does. A static program that was linked with glibc
/// before 2.36 aborts at its start unless `uname` works.
#[rustfmt::skip]
pub const COMPUTING: Group = &[X86_COMPUTING, &[
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_fstat, SYS_getdents64, SYS_dup, SYS_dup3, SYS_pipe2, SYS_recvfrom, SYS_shutdown,
    SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
    SYS_clone, SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_sched_yield, SYS_sched_getaffinity,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_tgkill, SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getrusage, SYS_getrandom, SYS_getcwd, SYS_uname, SYS_exit, SYS_exit_group,
]];

/// The launcher needs these as well, and so does a child until it has started its command.
#[rustfmt::skip]
pub const LAUNCHING: Group = &[X86_FORK, &[
    SYS_wait4, SYS_waitid, SYS_seccomp, SYS_landlock_restrict_self, SYS_execveat,
]];

/// musl starts a process with this call where it exists, and glibc uses `clone`.
pub const FORK: Group = &[X86_FORK];

/// The launcher needs these calls, but they could reach another process, so no command gets them.
pub const LAUNCHER_ONLY: Group = &[&[SYS_kill, SYS_setpgid, SYS_sendmsg, SYS_recvmsg]];

/// These calls take the flags of an open in their second argument, and `openat` in its third.
pub const OLD_OPEN: &[c_long] = X86_OPEN;

pub const READ_LINK: Group = &[X86_READ_LINK, &[SYS_readlinkat]];

pub const RENAME: Group = &[X86_RENAME, RENAMEAT, &[SYS_renameat2]];

/// The broker answers these calls for a solution. `statx` is left out, because libraries fall
/// back from it to `newfstatat`.
#[rustfmt::skip]
pub const FILES: Group = &[X86_OPEN, X86_READ_LINK, X86_RENAME, X86_FILES, RENAMEAT, &[
    SYS_openat, SYS_newfstatat, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_mkdirat,
    SYS_unlinkat, SYS_renameat2,
]];

/// A command that may write files needs these calls on their descriptors.
pub const WRITING: Group = &[&[SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock]];

/// Compilers and interpreters need these as well. `chmod`, `utimes` and `truncate` are left out,
/// because Landlock does not restrict them on every kernel.
#[rustfmt::skip]
pub const TOOLS: Group = &[X86_TOOLS, X86_VFORK, &[
    SYS_statx, SYS_linkat, SYS_symlinkat, SYS_chdir, SYS_fchdir, SYS_statfs, SYS_fstatfs,
    SYS_execve, SYS_fallocate, SYS_umask, SYS_msync, SYS_socketpair, SYS_pselect6, SYS_prctl,
    SYS_sysinfo, SYS_times, SYS_getppid, SYS_getpgid, SYS_rt_sigsuspend,
]];

/// A test that has namespaces of its own gets these as well. They reach nothing outside them.
#[rustfmt::skip]
pub const PROJECTS: Group = &[X86_PROJECTS, X86_VFORK, &[
    SYS_statx, SYS_symlinkat, SYS_chdir, SYS_fchdir, SYS_umask, SYS_pselect6,
    SYS_execve, SYS_getppid, SYS_getpgid, SYS_setsid, SYS_tkill, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_connect,
    SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_sendmmsg, SYS_recvmmsg,
]];

/// These start a process or a program. `clone` does too, unless it is asked for a thread.
pub const STARTING: Group = &[X86_FORK, X86_VFORK, &[SYS_execve]];

/// No solution gets these, whatever its problem grants.
pub const NEVER: Group = &[&[SYS_ptrace, SYS_process_vm_readv, SYS_unshare, SYS_mount]];

/// A solution that tries one of these is killed. The verdict `forbidden-call` tells its author more
/// than an error would.
#[rustfmt::skip]
pub const FORBIDDEN: Group = &[X86_VFORK, &[
    SYS_socket, SYS_connect, SYS_bind, SYS_listen, SYS_execve,
]];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inherited_filters_never_kill_the_launcher() {
        let allowed = [COMPUTING, LAUNCHING, LAUNCHER_ONLY].concat().concat();
        assert!(FORK.concat().iter().all(|call| allowed.contains(call)));
        let killed = [FORBIDDEN, NEVER].concat().concat();
        assert!(!killed.iter().any(|call| allowed.contains(call)));
    }

    #[test]
    fn no_call_is_left_out_on_an_architecture_that_has_it() {
        for name in X86_64_NAMES {
            let name = name.strip_prefix("SYS_").unwrap();
            assert!(name.parse::<syscalls::x86_64::Sysno>().is_ok(), "{name}");
            assert!(name.parse::<syscalls::aarch64::Sysno>().is_err(), "{name}");
            assert!(name.parse::<syscalls::riscv64::Sysno>().is_err(), "{name}");
        }
        assert_eq!(ARM64_RENAMEAT, syscalls::aarch64::Sysno::renameat as c_long);
    }
}
