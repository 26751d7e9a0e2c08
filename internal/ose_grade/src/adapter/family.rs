//! An adapter's process and all that it starts, none of which may outlive the command.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

/// Kills a process group when its own input closes, which happens however the command ends.
const WATCHDOG: &str = r#"read -r group && { read -r _; kill -s KILL -- "-$group"; }"#;

pub(super) struct Family {
    pub head: Child,
    watchdog: Child,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // A process that leaves the group then becomes our child when its parent ends.
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", WATCHDOG])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let watchdog = shell.process_group(0).spawn()?;
        let mut family = Self { head: command.process_group(0).spawn()?, watchdog };
        let group = family.head.id();
        family.watchdog.stdin.as_mut().map(|input| writeln!(input, "{group}")).transpose()?;
        Ok(family)
    }

    /// Ends them all, and returns how many were running besides the head.
    pub fn end(&mut self) -> usize {
        let _ = self.head.kill().and_then(|()| self.head.wait());
        let is_running = |&orphan: &Pid| {
            waitpid(orphan, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive)
        };
        let left = self.orphans().into_iter().filter(is_running).count();
        if self.watchdog.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = killpg(pid(&self.head), Signal::SIGKILL);
            let _ = self.watchdog.kill().and_then(|()| self.watchdog.wait());
        }
        // Each one that ends may hand us children of its own.
        while self.orphans().into_iter().filter(|&orphan| reap(orphan)).count() > 0 {}
        left
    }

    /// Only Linux lists them.
    fn orphans(&self) -> Vec<Pid> {
        let list = format!("/proc/self/task/{}/children", std::process::id());
        let list = std::fs::read_to_string(list).unwrap_or_default();
        let children = list.split_whitespace().filter_map(|id| id.parse().ok()).map(Pid::from_raw);
        children.filter(|&child| child != pid(&self.watchdog)).collect()
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

fn reap(child: Pid) -> bool {
    kill(child, Signal::SIGKILL).and_then(|()| waitpid(child, None)).is_ok()
}
