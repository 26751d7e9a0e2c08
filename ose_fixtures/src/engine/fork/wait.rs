//! The parent, from the fork until the child is reaped.
//!
//! The end of the pipe does not tell that the child is over: a child that another thread forks
//! inherits it, and ours may close it and run on.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::output::Output;

/// How often to ask after a child whose end cannot be polled for.
const TICK: Duration = Duration::from_millis(1);

/// Small, because after a fork each page of stack that is touched costs a fault.
const READ_LEN: usize = 1024;

/// Enough reads to empty a pipe of Linux's largest default size, 1 MiB.
const FINAL_READS: usize = 1024;

/// The child's status, or `None` if it timed out, and its output. It is reaped on every path.
pub(super) fn until_over(
    pid: Pid,
    pipe: PipeReader,
    timeout: Duration,
) -> io::Result<(Option<WaitStatus>, String)> {
    let started = Instant::now();
    let mut child = Child { pid, is_reaped: false };
    let mut watch =
        Watch { pipe: Some(pipe), exit: exit_descriptor(pid), output: Output::default() };
    let status = loop {
        let left = timeout.saturating_sub(started.elapsed());
        watch.read_within(if watch.exit.is_some() { left } else { left.min(TICK) })?;
        match child.try_reap()? {
            None if !left.is_zero() => {}
            status => break status,
        }
    };
    drop(child);
    // A process that the child started could go on writing for ever.
    for _ in 0..FINAL_READS {
        if watch.pipe.is_none() || !watch.read_within(Duration::ZERO)? {
            break;
        }
    }
    Ok((status, watch.output.into_text()))
}

struct Child {
    pid: Pid,
    is_reaped: bool,
}

impl Child {
    fn try_reap(&mut self) -> nix::Result<Option<WaitStatus>> {
        let status = waitpid(self.pid, Some(WaitPidFlag::WNOHANG));
        // After an error, too, the pid may be another process's, which must not be killed.
        self.is_reaped = status != Ok(WaitStatus::StillAlive);
        status.map(|status| self.is_reaped.then_some(status))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.is_reaped && kill(self.pid, Signal::SIGKILL).is_ok() {
            while waitpid(self.pid, None) == Err(Errno::EINTR) {}
        }
    }
}

struct Watch {
    /// `None` once it has ended.
    pipe: Option<PipeReader>,
    exit: Option<OwnedFd>,
    output: Output,
}

impl Watch {
    /// Waits for output or the child's end, and returns whether output was read.
    fn read_within(&mut self, limit: Duration) -> io::Result<bool> {
        let descriptors =
            self.pipe.iter().map(AsFd::as_fd).chain(self.exit.iter().map(AsFd::as_fd));
        let mut polled: Vec<_> =
            descriptors.map(|descriptor| PollFd::new(descriptor, PollFlags::POLLIN)).collect();
        let millis =
            PollTimeout::try_from(limit.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX);
        match poll(&mut polled, millis) {
            Err(Errno::EINTR) => return Ok(false),
            other => other?,
        };
        let is_ready = polled.first().is_some_and(|first| first.any() == Some(true));
        let Some(pipe) = self.pipe.as_mut().filter(|_| is_ready) else { return Ok(false) };

        let mut buffer = [0; READ_LEN];
        let len = pipe.read(&mut buffer)?;
        self.output.push(&buffer[..len]);
        if len == 0 {
            self.pipe = None;
        }
        Ok(len > 0)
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
