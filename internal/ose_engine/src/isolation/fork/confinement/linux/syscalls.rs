//! Linux's system calls, by what they can do to the world outside a process.

use std::ffi::c_long;

use nix::libc::*;

use crate::isolation::fork::confinement::tally::Resource;

/// They only read, or touch the process itself or a file that it could open.
#[rustfmt::skip]
pub(super) const HARMLESS: &[c_long] = &[
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_mlock, SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_memfd_create, SYS_membarrier,
    // Open files.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_fcntl, SYS_flock, SYS_fsync, SYS_fdatasync,
    SYS_ftruncate, SYS_fallocate, SYS_copy_file_range, SYS_pipe2, SYS_eventfd2,
    // Looking at files.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    // Waiting, and time.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_futex,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
    SYS_times, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_wait4, SYS_waitid, SYS_restart_syscall,
    // Threads, and their signals.
    SYS_exit, SYS_exit_group, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_prctl,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_rt_sigreturn, SYS_rt_sigpending,
    SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    // Questions.
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getpriority, SYS_getrusage, SYS_getrandom,
    SYS_getcpu, SYS_sysinfo, SYS_uname,
];

/// Those that newer processors have only in another form.
#[rustfmt::skip]
#[cfg(target_arch = "x86_64")]
pub(super) const HARMLESS_OF_OLD: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_dup2, SYS_pipe, SYS_poll,
    SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp,
    SYS_getrlimit, SYS_arch_prctl, SYS_fadvise64, SYS_sendfile,
];
#[cfg(not(target_arch = "x86_64"))]
pub(super) const HARMLESS_OF_OLD: &[c_long] = &[];

/// Their first argument is a process, which may be only this one.
pub(super) const SIGNALLING: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// Where a system call has a path: the indexes of its arguments.
#[derive(Clone, Copy)]
pub(super) struct PathArgument {
    /// With none, the path starts at the current folder.
    pub folder: Option<usize>,
    pub path: usize,
}

/// A system call that changes files, and that Landlock or the trap can hold to a folder.
pub(super) struct FileChange {
    pub number: c_long,
    /// The index of its flags, if it opens a file and so may only be reading.
    pub open_flags: Option<usize>,
    /// The names that it removes or replaces.
    pub unlinks: &'static [PathArgument],
}

const fn opens(number: c_long, flags: usize) -> FileChange {
    FileChange { number, open_flags: Some(flags), unlinks: &[] }
}

const fn changes(number: c_long, unlinks: &'static [PathArgument]) -> FileChange {
    FileChange { number, open_flags: None, unlinks }
}

const fn at(folder: usize) -> PathArgument {
    PathArgument { folder: Some(folder), path: folder + 1 }
}

#[cfg(target_arch = "x86_64")]
const fn plain(path: usize) -> PathArgument {
    PathArgument { folder: None, path }
}

/// The libc crate lacks this name on arm64.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

pub(super) const FILE_CHANGES: &[FileChange] = &[
    opens(SYS_openat, 2),
    changes(SYS_mkdirat, &[]),
    changes(SYS_fchmod, &[]),
    changes(SYS_unlinkat, &[at(0)]),
    changes(RENAMEAT, &[at(0), at(2)]),
    changes(SYS_renameat2, &[at(0), at(2)]),
    #[cfg(target_arch = "x86_64")]
    opens(SYS_open, 1),
    #[cfg(target_arch = "x86_64")]
    changes(SYS_creat, &[]),
    #[cfg(target_arch = "x86_64")]
    changes(SYS_mkdir, &[]),
    #[cfg(target_arch = "x86_64")]
    changes(SYS_rmdir, &[plain(0)]),
    #[cfg(target_arch = "x86_64")]
    changes(SYS_unlink, &[plain(0)]),
    #[cfg(target_arch = "x86_64")]
    changes(SYS_rename, &[plain(0), plain(1)]),
];

/// It only decides how a refusal is counted.
#[rustfmt::skip]
#[expect(non_upper_case_globals, reason = "they are the kernel's names")]
pub(super) fn purpose_of(number: c_long) -> Resource {
    match number {
        SYS_socket | SYS_socketpair | SYS_connect | SYS_bind | SYS_listen | SYS_accept | SYS_accept4
        | SYS_sendto | SYS_sendmsg | SYS_sendmmsg | SYS_recvfrom | SYS_recvmsg | SYS_recvmmsg
        | SYS_shutdown | SYS_setsockopt | SYS_getsockopt | SYS_getsockname
        | SYS_getpeername => Resource::Socket,
        SYS_clone | SYS_execve | SYS_execveat => Resource::Program,
        SYS_truncate | SYS_fchmodat | SYS_fchown | SYS_fchownat | SYS_utimensat
        | SYS_linkat | SYS_symlinkat | SYS_mknodat | SYS_setxattr | SYS_lsetxattr | SYS_fsetxattr
        | SYS_removexattr | SYS_lremovexattr | SYS_fremovexattr => Resource::File,
        #[cfg(target_arch = "x86_64")]
        SYS_fork | SYS_vfork => Resource::Program,
        #[cfg(target_arch = "x86_64")]
        SYS_chmod | SYS_chown | SYS_lchown | SYS_utime | SYS_utimes | SYS_link | SYS_symlink
        | SYS_mknod => Resource::File,
        _ => Resource::Other,
    }
}
