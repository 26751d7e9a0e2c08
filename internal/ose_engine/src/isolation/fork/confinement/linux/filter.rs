//! The seccomp filter. It lists what is allowed, so a call that nobody thought of is trapped.
//!
//! The kernel compiles it anew for each child, in a time that grows with its length. That is why it
//! is assembled here, with ranges: the `seccompiler` crate's made a fork three times as slow.

use std::ffi::{c_int, c_long};
use std::mem::offset_of;

use nix::errno::Errno;
use nix::libc::{self, BPF_JEQ, BPF_JGE, BPF_JGT, seccomp_data, sock_filter};

use super::syscalls::{FILE_CHANGES, HARMLESS, HARMLESS_OF_OLD, SIGNALLING};

/// As its sixth argument, which none of them has, this lets a change to a file past the filter.
pub(super) const FROM_THE_TRAP: u32 = 0x7472_6170;

/// Stands for the child's process id, which is never this high.
const OWN_PID: u32 = 0x7069_6421;

/// The kernel's `AUDIT_ARCH_…`. Another processor's system calls have other numbers.
const PROCESSOR: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

/// They ask about a terminal or a pipe, or set a flag of the descriptor.
const HARMLESS_IOCTLS: [libc::Ioctl; 5] =
    [libc::TCGETS, libc::TIOCGWINSZ, libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX];

#[derive(Debug)]
pub(super) struct Filter(Vec<sock_filter>);

/// System calls that are allowed if the low half of one argument passes a test.
struct ArgumentRule {
    numbers: Vec<c_long>,
    argument: usize,
    test: Test,
}

enum Test {
    Is(u32),
    IsNot(u32),
    HasAnyOf(c_int),
    HasNoneOf(c_int),
}

/// Where a comparison leads.
#[derive(Clone, Copy)]
enum To {
    Skip(usize),
    Allow,
}

const NEXT: To = To::Skip(0);

enum Step {
    /// The word at this offset of `seccomp_data`.
    Load(usize),
    Compare {
        by: u32,
        with: u32,
        yes: To,
        no: To,
    },
    Trap,
}

impl Filter {
    pub fn is_supported() -> bool {
        let action = libc::SECCOMP_RET_TRAP;
        // SAFETY: the kernel only reads `action`.
        unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action)
                == 0
        }
    }

    pub fn new() -> Self {
        let mut steps = vec![
            // Otherwise the kernel works out each call's fate ahead, which takes as long as a fork.
            Step::Load(offset_of!(seccomp_data, instruction_pointer)),
            Step::Load(offset_of!(seccomp_data, arch)),
            Step::Compare { by: BPF_JEQ, with: PROCESSOR, yes: To::Skip(1), no: NEXT },
            Step::Trap,
            Step::Load(offset_of!(seccomp_data, nr)),
        ];
        steps.extend(harmless_ranges());
        steps.extend(rules().iter().flat_map(ArgumentRule::steps));
        steps.push(Step::Trap);
        let encode = |(index, step): (usize, &Step)| step.encode(steps.len() - index - 1);
        let program = steps.iter().enumerate().map(encode);
        Self(program.chain([returning(libc::SECCOMP_RET_ALLOW)]).collect())
    }

    pub fn apply(&self) -> nix::Result<()> {
        let mut program = self.0.clone();
        for instruction in program.iter_mut().filter(|instruction| instruction.k == OWN_PID) {
            instruction.k = std::process::id();
        }
        let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
        nix::sys::prctl::set_no_new_privs()?;
        // SAFETY: the kernel only reads the program.
        Errno::result(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &raw const program)
        })
        .map(drop)
    }
}

fn harmless_ranges() -> Vec<Step> {
    let mut numbers = [HARMLESS, HARMLESS_OF_OLD].concat();
    numbers.sort_unstable();
    let steps = |range: &[c_long]| match *range {
        [first, .., last] => vec![
            Step::Compare { by: BPF_JGE, with: first as u32, yes: NEXT, no: To::Skip(1) },
            Step::Compare { by: BPF_JGT, with: last as u32, yes: NEXT, no: To::Allow },
        ],
        _ => vec![Step::Compare { by: BPF_JEQ, with: range[0] as u32, yes: To::Allow, no: NEXT }],
    };
    numbers.chunk_by(|one, next| one + 1 == *next).flat_map(steps).collect()
}

fn rules() -> Vec<ArgumentRule> {
    let rule = |numbers: &[c_long], argument, test| ArgumentRule {
        numbers: numbers.into(),
        argument,
        test,
    };
    let file_changes = Vec::from_iter(FILE_CHANGES.iter().map(|change| change.number));
    let mut rules = vec![
        rule(&SIGNALLING, 0, Test::Is(OWN_PID)),
        rule(&file_changes, 5, Test::Is(FROM_THE_TRAP)),
        rule(&[libc::SYS_clone], 0, Test::HasAnyOf(libc::CLONE_THREAD)),
        rule(&[libc::SYS_prlimit64], 0, Test::Is(0)),
        // The kernel kills a process whose trap is blocked or gone.
        rule(&[libc::SYS_rt_sigaction], 0, Test::IsNot(libc::SIGSYS as u32)),
        rule(&[libc::SYS_rt_sigprocmask], 0, Test::Is(libc::SIG_UNBLOCK as u32)),
    ];
    for change in FILE_CHANGES {
        let only_reads = Test::HasNoneOf(libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC);
        rules.extend(change.open_flags.map(|flags| rule(&[change.number], flags, only_reads)));
    }
    rules.extend(
        HARMLESS_IOCTLS.map(|request| rule(&[libc::SYS_ioctl], 1, Test::Is(request as u32))),
    );
    rules
}

impl ArgumentRule {
    /// They start and end with the call's number loaded.
    fn steps(&self) -> Vec<Step> {
        let (by, with, yes, no) = match self.test {
            Test::Is(value) => (BPF_JEQ, value, To::Allow, NEXT),
            Test::IsNot(value) => (BPF_JEQ, value, NEXT, To::Allow),
            Test::HasAnyOf(bits) => (libc::BPF_JSET, bits as u32, To::Allow, NEXT),
            Test::HasNoneOf(bits) => (libc::BPF_JSET, bits as u32, NEXT, To::Allow),
        };
        let test = [
            Step::Load(offset_of!(seccomp_data, args) + 8 * self.argument),
            Step::Compare { by, with, yes, no },
            Step::Load(offset_of!(seccomp_data, nr)),
        ];
        let mut steps = Vec::new();
        for (index, &number) in self.numbers.iter().enumerate() {
            let later = self.numbers.len() - index - 1;
            let no = if later == 0 { To::Skip(test.len()) } else { NEXT };
            steps.push(Step::Compare {
                by: BPF_JEQ,
                with: number as u32,
                yes: To::Skip(later),
                no,
            });
        }
        steps.extend(test);
        steps
    }
}

impl Step {
    /// `later` steps stand between it and the instruction that allows.
    fn encode(&self, later: usize) -> sock_filter {
        let distance = |to| {
            let skipped = if let To::Skip(skipped) = to { skipped } else { later };
            u8::try_from(skipped).expect("the filter is short")
        };
        let (code, k, jt, jf) = match *self {
            Self::Load(offset) => (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0),
            Self::Compare { by, with, yes, no } => {
                (libc::BPF_JMP | by, with, distance(yes), distance(no))
            }
            Self::Trap => return returning(libc::SECCOMP_RET_TRAP),
        };
        sock_filter { code: code as u16, jt, jf, k }
    }
}

fn returning(action: u32) -> sock_filter {
    sock_filter { code: libc::BPF_RET as u16, jt: 0, jf: 0, k: action }
}
