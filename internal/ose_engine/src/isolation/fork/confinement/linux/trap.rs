//! Answers each system call that the filter has trapped.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::sync::OnceLock;

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::filter::FROM_THE_TRAP;
use super::syscalls::{FILE_CHANGES, FileChange, PathArgument, purpose_of};
use crate::isolation::fork::child;
use crate::isolation::fork::confinement::tally::{Resource, SideEffectCounts};

/// The code of a SIGSYS that a filter has raised.
const SYS_SECCOMP: c_int = 1;

/// Only ever set in a child.
static TRAP: OnceLock<Trap> = OnceLock::new();

struct Trap {
    tally: &'static SideEffectCounts,
    has_landlock: bool,
}

struct Syscall {
    number: c_long,
    arguments: [usize; 5],
}

type Answer = Result<c_long, Errno>;

pub(super) fn install(tally: &'static SideEffectCounts, has_landlock: bool) -> nix::Result<()> {
    let _ = TRAP.set(Trap { tally, has_landlock });
    let action =
        SigAction::new(SigHandler::SigAction(on_trap), SaFlags::SA_NODEFER, SigSet::empty());
    // SAFETY: the handler makes system calls and touches atomics, and nothing else.
    unsafe { sigaction(Signal::SIGSYS, &action) }?;
    SigSet::from(Signal::SIGSYS).thread_unblock()
}

extern "C" fn on_trap(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`.
    let (Some(trap), SYS_SECCOMP) = (TRAP.get(), unsafe { (*info).si_code }) else {
        return child::on_fatal_signal(signal, info, context);
    };
    // SAFETY: the kernel passes a valid `context`.
    let context = unsafe { &mut *context.cast::<libc::ucontext_t>() };
    let errno = Errno::last();
    let answer = trap.answer(&Syscall::of(context), &mut context.uc_sigmask);
    errno.set();
    set_result(context, answer.unwrap_or_else(|errno| -(errno as c_long)));
}

impl Trap {
    fn answer(&self, call: &Syscall, blocked: &mut libc::sigset_t) -> Answer {
        if let Some(change) = FILE_CHANGES.iter().find(|change| change.number == call.number) {
            return self.change_file(call, change);
        }
        match call.number {
            libc::SYS_rt_sigprocmask => block_all_but_the_trap(call, blocked),
            libc::SYS_rt_sigaction => Err(Errno::EINVAL),
            // As on an older kernel, the C library then makes a call that the filter can judge.
            libc::SYS_clone3.. => Err(Errno::ENOSYS),
            number => self.refuse(purpose_of(number)),
        }
    }

    fn refuse(&self, purpose: Resource) -> Answer {
        self.tally.count_refusal(purpose);
        Err(if purpose == Resource::Other { Errno::EPERM } else { Errno::EACCES })
    }

    fn change_file(&self, call: &Syscall, change: &FileChange) -> Answer {
        let flags = change.open_flags.map(|index| call.arguments[index] as c_int);
        // `tmpfile` ignores `$TMPDIR`, and a file with no name need not be in any folder.
        if flags.is_some_and(|flags| flags & libc::O_TMPFILE == libc::O_TMPFILE) {
            // SAFETY: the name is a C string.
            return Errno::result(unsafe {
                libc::syscall(libc::SYS_memfd_create, c"tmpfile".as_ptr(), 0)
            });
        }
        // Landlock does not look at modes.
        let changes_anothers_mode =
            call.number == libc::SYS_fchmod && !is_own_file(call.arguments[0] as c_int);
        // Landlock before Linux 6.2 takes this for reading.
        let only_truncates =
            flags.is_some_and(|flags| flags & (libc::O_ACCMODE | libc::O_TRUNC) == libc::O_TRUNC);
        // Each link in the scratch folder stands for a file of the user's.
        let removes_a_link = change.unlinks.iter().any(|&name| call.names_a_link(name));
        if !self.has_landlock || only_truncates || removes_a_link || changes_anothers_mode {
            return self.refuse(Resource::File);
        }
        let [a, b, c, d, e] = call.arguments;
        // SAFETY: it is the call that the code under test was making.
        match Errno::result(unsafe { libc::syscall(call.number, a, b, c, d, e, FROM_THE_TRAP) }) {
            Err(Errno::EACCES | Errno::EXDEV) => self.refuse(Resource::File),
            Err(errno) => Err(errno),
            Ok(result) => {
                self.tally.count_change_in_scratch();
                Ok(result)
            }
        }
    }
}

/// A plain file that is open for writing can only be in the scratch folder.
fn is_own_file(descriptor: c_int) -> bool {
    // SAFETY: all zeros is a `stat`, and both calls refuse a descriptor that is not open.
    unsafe {
        let mut status = std::mem::zeroed::<libc::stat>();
        libc::fstat(descriptor, &raw mut status) == 0
            && status.st_mode & libc::S_IFMT == libc::S_IFREG
            && libc::fcntl(descriptor, libc::F_GETFL) & libc::O_ACCMODE != libc::O_RDONLY
    }
}

/// Does what `rt_sigprocmask` would, to the mask that the return from the handler restores.
fn block_all_but_the_trap(call: &Syscall, blocked: &mut libc::sigset_t) -> Answer {
    let [how, wanted, old, ..] = call.arguments;
    let mask = std::ptr::from_mut(blocked).cast::<u64>();
    // SAFETY: the kernel's set is the first 64 bits of the C library's. Each argument is null or
    // points to such a set, unless the code under test is wrong and then crashes here.
    unsafe {
        let before = mask.read();
        let after = match how as c_int {
            _ if wanted == 0 => before,
            libc::SIG_BLOCK => before | (wanted as *const u64).read_unaligned(),
            libc::SIG_SETMASK => (wanted as *const u64).read_unaligned(),
            _ => return Err(Errno::EINVAL),
        };
        if old != 0 {
            (old as *mut u64).write_unaligned(before);
        }
        mask.write(after & !(1 << (libc::SIGSYS - 1)));
    }
    Ok(0)
}

impl Syscall {
    #[cfg(target_arch = "x86_64")]
    fn of(context: &libc::ucontext_t) -> Self {
        use libc::{REG_R8, REG_R10, REG_RAX, REG_RDI, REG_RDX, REG_RSI};
        let register = |name: c_int| context.uc_mcontext.gregs[name as usize];
        let arguments = [REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8];
        Self { number: register(REG_RAX), arguments: arguments.map(|name| register(name) as usize) }
    }

    #[cfg(target_arch = "aarch64")]
    fn of(context: &libc::ucontext_t) -> Self {
        let registers = &context.uc_mcontext.regs;
        let arguments = std::array::from_fn(|index| registers[index] as usize);
        Self { number: registers[8] as c_long, arguments }
    }

    fn names_a_link(&self, name: PathArgument) -> bool {
        let folder = name.folder.map_or(libc::AT_FDCWD, |index| self.arguments[index] as c_int);
        let path = self.arguments[name.path] as *const c_char;
        // SAFETY: the kernel checks `path`, and writes one byte at most.
        unsafe { libc::syscall(libc::SYS_readlinkat, folder, path, &mut 0_u8, 1) >= 0 }
    }
}

#[cfg(target_arch = "x86_64")]
fn set_result(context: &mut libc::ucontext_t, result: c_long) {
    context.uc_mcontext.gregs[libc::REG_RAX as usize] = result;
}

#[cfg(target_arch = "aarch64")]
fn set_result(context: &mut libc::ucontext_t, result: c_long) {
    context.uc_mcontext.regs[0] = result.cast_unsigned();
}
