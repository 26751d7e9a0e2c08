//! The parent, from the fork until the child is reaped.
//!
//! The end of the pipe does not tell that the child is over: a child that another thread forks
//! inherits it, and ours may close it and run on.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::output::Output;

/// How often to ask after a child whose end cannot be polled for.
const TICK: Duration = Duration::from_millis(1);

/// Small, because after a fork each page of stack that is touched costs a fault.
const READ_LEN: usize = 1024;

/// Enough reads to empty a pipe of Linux's largest default size, 1 MiB.
const FINAL_READS: usize = 1024;

/// The child's status, or `timeout` if it was killed at that, and what came through each pipe. On
/// every path the child is reaped, and its process group killed.
pub(super) fn until_over<const N: usize>(
    pid: Pid,
    pipes: [PipeReader; N],
    timeout: Duration,
    lifeline: Option<BorrowedFd<'_>>,
) -> io::Result<(Result<ExitStatus, Duration>, [String; N])> {
    let started = Instant::now();
    let mut child = Child { pid, is_reaped: false };
    let pipes = pipes.map(|pipe| Pipe { reader: Some(pipe), output: Output::default() });
    let mut watch = Watch { pipes, exit: exit_descriptor(pid), lifeline };
    let status = loop {
        let left = timeout.saturating_sub(started.elapsed());
        watch.read_within(if watch.exit.is_some() { left } else { left.min(TICK) })?;
        match child.reap(libc::WNOHANG)? {
            None if !left.is_zero() => {}
            status => break status.ok_or(timeout),
        }
    };
    drop(child);
    // A process that has left the child's group could go on writing for ever.
    for _ in 0..FINAL_READS {
        if watch.pipes.iter().all(|pipe| pipe.reader.is_none())
            || !watch.read_within(Duration::ZERO)?
        {
            break;
        }
    }
    Ok((status, watch.pipes.map(|pipe| pipe.output.into_text())))
}

struct Child {
    pid: Pid,
    is_reaped: bool,
}

impl Child {
    /// nix's `waitpid` would fail on a real-time signal, for which it has no name.
    fn reap(&mut self, options: libc::c_int) -> nix::Result<Option<ExitStatus>> {
        let mut status = 0;
        // SAFETY: `status` is valid for the call to write to.
        let reaped =
            Errno::result(unsafe { libc::waitpid(self.pid.as_raw(), &raw mut status, options) });
        // After an error, too, the pid may be another process's, which must not be killed.
        self.is_reaped = !matches!(reaped, Ok(0) | Err(Errno::EINTR));
        reaped.map(|pid| (pid != 0).then(|| ExitStatus::from_raw(status)))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.is_reaped && kill(self.pid, Signal::SIGKILL).is_ok() {
            while self.reap(0) == Err(Errno::EINTR) {}
        }
        // Usually the group is empty by now.
        let _ = killpg(self.pid, Signal::SIGKILL);
    }
}

struct Pipe {
    /// `None` once it has ended.
    reader: Option<PipeReader>,
    output: Output,
}

struct Watch<'a, const N: usize> {
    pipes: [Pipe; N],
    exit: Option<OwnedFd>,
    lifeline: Option<BorrowedFd<'a>>,
}

impl<const N: usize> Watch<'_, N> {
    /// Waits for output or the child's end, and returns whether a pipe had anything to say.
    fn read_within(&mut self, limit: Duration) -> io::Result<bool> {
        let readers = self.pipes.iter().filter_map(|pipe| Some(pipe.reader.as_ref()?.as_fd()));
        let descriptors =
            self.lifeline.into_iter().chain(readers).chain(self.exit.iter().map(AsFd::as_fd));
        let mut polled: Vec<_> =
            descriptors.map(|descriptor| PollFd::new(descriptor, PollFlags::POLLIN)).collect();
        let millis =
            PollTimeout::try_from(limit.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX);
        match poll(&mut polled, millis) {
            Err(Errno::EINTR) => return Ok(false),
            other => other?,
        };
        let ready: Vec<_> = polled.iter().map(|polled| polled.any() == Some(true)).collect();
        let mut ready = ready.into_iter();
        if self.lifeline.is_some() && ready.next() == Some(true) {
            return Err(io::Error::other("nobody waits for the run any more"));
        }

        let mut has_read = false;
        for pipe in &mut self.pipes {
            let Some(reader) = pipe.reader.as_mut().filter(|_| ready.next() == Some(true)) else {
                continue;
            };
            let mut buffer = [0; READ_LEN];
            match reader.read(&mut buffer)? {
                0 => pipe.reader = None,
                len => pipe.output.push(&buffer[..len]),
            }
            has_read = true;
        }
        Ok(has_read)
    }
}

/// A descriptor that becomes readable when the process ends.
#[cfg(target_os = "linux")]
fn exit_descriptor(pid: Pid) -> Option<OwnedFd> {
    use std::os::fd::FromRawFd;
    // SAFETY: `pidfd_open` takes two integers, and returns a new descriptor or -1.
    let descriptor = unsafe { nix::libc::syscall(nix::libc::SYS_pidfd_open, pid.as_raw(), 0) };
    // SAFETY: the descriptor is open, and nothing else owns it.
    (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

#[cfg(not(target_os = "linux"))]
fn exit_descriptor(_: Pid) -> Option<OwnedFd> {
    None
}
