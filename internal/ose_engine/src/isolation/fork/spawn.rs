//! One child, from the fork to how it ended.

use std::io::{self, PipeReader};
use std::ops::ControlFlow;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use nix::libc;
use nix::unistd::{ForkResult, Pid, getpid};

use super::arena::{Arena, Regions, Shared};
use super::output::CapturedOutput;
use super::record::{BadAccess, Record};
use super::sanitizer_runtime::RUNTIME;
use super::{child, corruption, rust_runtime};
use crate::ending::{Ending, OutOfBounds};
use crate::isolation::Process;
use crate::limits::{NOTABLE_GROWTH, SLEEP_LIMIT};
use crate::supervisor::{Child, Waited};

/// Forks a child that does `work`, which says whether it panicked.
pub(super) fn start<H: Shared>(
    arena: &mut Arena<H>,
    process: Process<'_>,
    timeout: Duration,
    work: impl FnOnce(Regions<'_, H>) -> io::Result<bool>,
) -> io::Result<Pid> {
    let parent = getpid();
    corruption::prepare();
    LazyLock::force(&RUNTIME);
    // SAFETY: the child runs the test's closure, whose limits `Transform` documents, and leaves by
    // `_exit`. It allocates, which the C libraries of Linux, macOS and the BSDs keep safe over a fork.
    let fork = || unsafe { arena.fork() };
    if process.runs_rust {
        rust_runtime::wrap_panic_hook(child::is_this_process);
    }
    match if process.runs_rust { rust_runtime::fork_clear_of_output(fork) } else { fork() }? {
        ForkResult::Parent { child } => Ok(child),
        ForkResult::Child => {
            let parts = arena.parts();
            let record = parts.record;
            let prepared = child::prepare(record, process, parent, timeout);
            match prepared.map_err(io::Error::from).and_then(|()| work(parts)) {
                Ok(has_panicked) => child::finish(has_panicked),
                Err(error) => {
                    record.note_failed_set_up(&error);
                    child::exit()
                }
            }
        }
    }
}

/// The child's status, or `timeout` if it was killed at that, and what came through each pipe.
pub(super) fn until_over<const N: usize>(
    pid: Pid,
    record: &Record,
    pipes: [PipeReader; N],
    timeout: Duration,
    process: Process<'_>,
) -> io::Result<(Result<ExitStatus, Duration>, [String; N])> {
    let mut child = Child::forked(pid, pipes);
    let mut outputs = [(); N].map(|()| CapturedOutput::default());
    let mut keep = |index: usize, bytes: &[u8]| {
        outputs[index].push(bytes);
        ControlFlow::Continue(())
    };
    let mut waited = child.wait(timeout, process.lifeline, &mut keep)?;
    let mut taken_len = 0;
    while waited == Waited::TimedOut && record.taken_len.load(SeqCst) > taken_len + NOTABLE_GROWTH {
        taken_len = record.taken_len.load(SeqCst);
        waited = child.wait(SLEEP_LIMIT, process.lifeline, &mut keep)?;
    }
    child.kill_group();
    child.drain(Duration::ZERO, &mut keep)?;
    record.ensure_set_up()?;
    if let Some(confinement) = process.confinement {
        confinement.tidy(&record.side_effects)?;
    }
    let status = if let Waited::Ended(status) = waited { Ok(status) } else { Err(timeout) };
    Ok((status, outputs.map(CapturedOutput::into_text)))
}

/// How a child ended. A panic has no message here.
pub(super) struct Ended {
    pub ending: Ending<()>,
    pub stray_address: Option<usize>,
    pub is_sanitizer_report: bool,
    pub alarm_len: Option<usize>,
}

/// What a child noted of its end.
pub(super) struct LastWords {
    finished: Option<bool>,
    is_out_of_memory: bool,
    signal: Option<i32>,
    alarm_len: Option<usize>,
    pub fault: Option<BadAccess>,
}

impl LastWords {
    pub fn of(record: &Record) -> Self {
        Self {
            finished: record.finished(),
            is_out_of_memory: record.is_out_of_memory.load(SeqCst),
            signal: record.signal(),
            alarm_len: record.alarm_len(),
            fault: record.fault(),
        }
    }

    /// `status` is the time limit if the child was killed at it. `access` is its fault, if that was
    /// in a guard or a fence.
    pub fn explain(
        self,
        status: Result<ExitStatus, Duration>,
        access: Option<OutOfBounds>,
        process: Process<'_>,
    ) -> Ended {
        let signal = self.signal.or(status.ok().and_then(|status| status.signal()));
        let ending = match (self.finished, signal, status) {
            _ if self.is_out_of_memory => Ending::OutOfMemory,
            (Some(true), ..) => Ending::Panicked(String::new()),
            (Some(false), ..) => Ending::Returned(()),
            (_, Some(libc::SIGABRT), _) => Ending::Aborted,
            (_, Some(signal), _) => access.map_or(Ending::Signalled(signal), Ending::OutOfBounds),
            (_, None, Ok(status)) => access
                .map_or(Ending::Exited(status.code().unwrap_or_default()), Ending::OutOfBounds),
            (_, None, Err(limit)) => Ending::TimedOut(limit),
        };
        Ended {
            stray_address: match (&ending, self.fault) {
                (Ending::Signalled(_), Some(fault)) => Some(fault.address),
                _ => None,
            },
            is_sanitizer_report: process
                .sanitizer_exit
                .is_some_and(|code| ending == Ending::Exited(code)),
            alarm_len: self.alarm_len,
            ending,
        }
    }
}
