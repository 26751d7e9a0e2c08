//! Starts, times and reaps every child that runs a user's code: a forked call, the worker that
//! holds a library, and an adapter.
#![allow(unsafe_code)]

pub mod orphans;
mod pipes;

use std::io::{self, PipeReader, Write};
use std::ops::ControlFlow;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use self::pipes::Pipes;

/// How often to ask after a child whose end cannot be polled for.
const TICK: Duration = Duration::from_millis(1);

/// Kills a process group when its own input closes, which happens however this process ends.
const WATCHDOG: &str = r#"read -r group && { read -r _; kill -s KILL -- "-$group"; }"#;

/// Is given the index of a pipe and what came through it, and breaks when it has heard enough.
pub type Listener<'l> = &'l mut dyn FnMut(usize, &[u8]) -> ControlFlow<()>;

/// A child process. When this is dropped it is killed and reaped, and so is any group that it leads.
///
/// The end of a pipe does not tell that it is over: a child that another thread forks inherits the
/// pipe, and this one may close it and run on.
#[derive(Debug)]
pub struct Child {
    pid: Pid,
    state: Life,
    pipes: Pipes,
    /// With the pipe that it waits on.
    watchdog: Option<Box<(Self, io::PipeWriter)>>,
}

#[derive(Debug)]
enum Life {
    /// With a descriptor that becomes readable when it ends, where there are such.
    Running(Option<OwnedFd>),
    /// Its pid may be another process's by now.
    Reaped(nix::Result<ExitStatus>),
}

/// Why waiting is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waited {
    Ended(ExitStatus),
    /// The listener has heard enough.
    Heard,
    /// The child is still running at the limit.
    TimedOut,
}

impl Child {
    /// `pipes` are those that it writes to.
    pub(crate) fn forked(pid: Pid, pipes: impl IntoIterator<Item = PipeReader>) -> Self {
        Self {
            pid,
            state: Life::Running(exit_descriptor(pid)),
            pipes: Pipes::new(pipes),
            watchdog: None,
        }
    }

    /// It takes `command`, whose ends of any pipes must be closed here for their end to be seen.
    pub fn spawn(
        mut command: Command,
        pipes: impl IntoIterator<Item = PipeReader>,
    ) -> io::Result<Self> {
        Ok(Self::forked(Pid::from_raw(command.spawn()?.id().cast_signed()), pipes))
    }

    /// The same in a group of its own, which ends even if this process is killed.
    pub fn spawn_tethered(
        mut command: Command,
        pipes: impl IntoIterator<Item = PipeReader>,
    ) -> io::Result<Self> {
        let (input, mut tether) = io::pipe()?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", WATCHDOG])
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0);
        let watchdog = Self::spawn(shell, [])?;
        command.process_group(0);
        let mut child = Self::spawn(command, pipes)?;
        writeln!(tether, "{}", child.pid)?;
        child.watchdog = Some(Box::new((watchdog, tether)));
        Ok(child)
    }

    /// Passes on its output for up to `limit`. It fails if `lifeline` has anything to say, which is
    /// a socket that closes when nobody waits for the child any more.
    pub fn wait(
        &mut self,
        limit: Duration,
        lifeline: Option<BorrowedFd<'_>>,
        listener: Listener<'_>,
    ) -> io::Result<Waited> {
        let started = Instant::now();
        loop {
            let left = limit.saturating_sub(started.elapsed());
            if let Life::Running(exit) = &self.state {
                let patience = if exit.is_some() { left } else { left.min(TICK) };
                let exit = exit.as_ref().map(AsFd::as_fd);
                if self.pipes.read_within(patience, exit, lifeline, listener)?.is_break() {
                    return Ok(Waited::Heard);
                }
            }
            match self.reap(libc::WNOHANG) {
                Some(status) => return Ok(Waited::Ended(status?)),
                None if left.is_zero() => return Ok(Waited::TimedOut),
                None => {}
            }
        }
    }

    /// Passes on what is in its pipes, and what comes with no pause as long as `patience`.
    pub fn drain(&mut self, patience: Duration, listener: Listener<'_>) -> io::Result<()> {
        self.pipes.drain(patience, listener)
    }

    /// Kills it, unless it has ended and so keeps its own status.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Life::Running(_) = self.state {
            kill(self.pid, Signal::SIGKILL)?;
        }
        loop {
            if let Some(status) = self.reap(0) {
                return Ok(status?);
            }
        }
    }

    /// Kills it, and all that it has started in its group.
    pub fn kill_group(&mut self) {
        let _ = self.kill();
        // Usually the group is empty by now.
        let _ = killpg(self.pid, Signal::SIGKILL);
    }

    /// How many processes that it started are still running now that it has ended.
    pub fn left_running(&self) -> usize {
        orphans::running()
            .filter(|&pid| self.watchdog.iter().all(|watchdog| watchdog.0.pid != pid))
            .count()
    }

    /// nix's `waitpid` would fail on a real-time signal, for which it has no name.
    fn reap(&mut self, options: libc::c_int) -> Option<nix::Result<ExitStatus>> {
        if let Life::Reaped(status) = self.state {
            return Some(status);
        }
        let mut status = 0;
        // SAFETY: `status` is valid for the call to write to.
        let status = match Errno::result(unsafe {
            libc::waitpid(self.pid.as_raw(), &raw mut status, options)
        }) {
            Ok(0) | Err(Errno::EINTR) => return None,
            reaped => reaped.map(|_| ExitStatus::from_raw(status)),
        };
        self.state = Life::Reaped(status);
        Some(status)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill_group();
    }
}

#[cfg(target_os = "linux")]
fn exit_descriptor(pid: Pid) -> Option<OwnedFd> {
    use std::os::fd::FromRawFd;

    // SAFETY: `pidfd_open` takes two integers, and returns a new descriptor or -1.
    let descriptor = unsafe { libc::syscall(libc::SYS_pidfd_open, pid.as_raw(), 0) };
    // SAFETY: the descriptor is open, and nothing else owns it.
    (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

#[cfg(not(target_os = "linux"))]
fn exit_descriptor(_: Pid) -> Option<OwnedFd> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> Child {
        let (from_output, output) = io::pipe().unwrap();
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).stdout(output);
        Child::spawn_tethered(command, [from_output]).unwrap()
    }

    fn ignore(_: usize, _: &[u8]) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    #[test]
    fn a_child_has_ended_though_its_pipe_is_open_and_not_before() {
        let ended = shell("sleep 60 & exit 3").wait(LONG, None, &mut ignore).unwrap();
        assert!(matches!(ended, Waited::Ended(status) if status.code() == Some(3)));
        let mut silent = shell("exec sleep 60 >&-");
        assert_eq!(
            silent.wait(Duration::from_millis(20), None, &mut ignore).unwrap(),
            Waited::TimedOut
        );
        assert_eq!(silent.kill().unwrap().signal(), Some(libc::SIGKILL));
    }

    #[test]
    fn a_flood_holds_up_neither_the_limit_nor_the_listener() {
        let mut child = shell("yes");
        assert_eq!(
            child.wait(LONG, None, &mut |_, _| ControlFlow::Break(())).unwrap(),
            Waited::Heard
        );
        assert_eq!(
            child.wait(Duration::from_millis(20), None, &mut ignore).unwrap(),
            Waited::TimedOut
        );
        child.drain(LONG, &mut ignore).unwrap();
    }

    #[test]
    fn waiting_fails_when_the_lifeline_closes() {
        let (lifeline, _) = io::pipe().unwrap();
        assert!(shell("sleep 60").wait(LONG, Some(lifeline.as_fd()), &mut ignore).is_err());
    }
}
