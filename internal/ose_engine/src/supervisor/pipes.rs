//! A child's output, read with no call that can block for good.

use std::io::{self, PipeReader, Read};
use std::ops::ControlFlow;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::Listener;

/// Small, because after a fork each page of stack that is touched costs a fault.
const READ_LEN: usize = 1024;

/// Enough to empty a pipe of Linux's largest default size, 1 MiB. A process that has left the child's
/// group could go on writing for ever.
const MOST_READS: usize = 1024;

/// Each is `None` once it has ended.
#[derive(Debug)]
pub(super) struct Pipes(Vec<Option<PipeReader>>);

impl Pipes {
    pub fn new(pipes: impl IntoIterator<Item = PipeReader>) -> Self {
        Self(pipes.into_iter().map(Some).collect())
    }

    /// Waits for output or for `exit`. Unless the listener breaks, it says whether a pipe had anything.
    pub fn read_within(
        &mut self,
        limit: Duration,
        exit: Option<BorrowedFd<'_>>,
        lifeline: Option<BorrowedFd<'_>>,
        listener: Listener<'_>,
    ) -> io::Result<ControlFlow<(), bool>> {
        let descriptors =
            lifeline.into_iter().chain(self.0.iter().flatten().map(AsFd::as_fd)).chain(exit);
        let mut polled: Vec<_> =
            descriptors.map(|descriptor| PollFd::new(descriptor, PollFlags::POLLIN)).collect();
        let millis =
            PollTimeout::try_from(limit.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX);
        match poll(&mut polled, millis) {
            Err(Errno::EINTR) => return Ok(ControlFlow::Continue(true)),
            other => other?,
        };
        let mut ready =
            Vec::from_iter(polled.iter().map(|polled| polled.any() == Some(true))).into_iter();
        if lifeline.is_some() && ready.next() == Some(true) {
            return Err(io::Error::other("nobody waits for the run any more"));
        }

        let mut has_read = false;
        let mut is_enough = false;
        for (index, pipe) in self.0.iter_mut().enumerate() {
            let Some(reader) = pipe.as_mut().filter(|_| ready.next() == Some(true)) else {
                continue;
            };
            let mut buffer = [0; READ_LEN];
            match reader.read(&mut buffer)? {
                0 => *pipe = None,
                len => is_enough |= listener(index, &buffer[..len]).is_break(),
            }
            has_read = true;
        }
        Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(has_read) })
    }

    pub fn drain(&mut self, patience: Duration, listener: Listener<'_>) -> io::Result<()> {
        for _ in 0..MOST_READS {
            if self.0.iter().all(Option::is_none)
                || self.read_within(patience, None, None, listener)? != ControlFlow::Continue(true)
            {
                break;
            }
        }
        Ok(())
    }
}
