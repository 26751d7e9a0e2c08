//! Processes that have left a child's group. Only Linux hands them to us.
//!
//! They cannot be told from other children, so this is for a process that has no others.

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

/// From now on, each descendant whose parent ends becomes a child of this process.
pub fn adopt() {
    // If it fails, they are only not ended.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(true);
}

/// Kills and reaps every child of this process.
pub fn end() {
    let reap =
        |&child: &Pid| kill(child, Signal::SIGKILL).and_then(|()| waitpid(child, None)).is_ok();
    // Asking is quicker than listing. Each one that ends may hand us children of its own.
    while waitpid(None, Some(WaitPidFlag::WNOHANG)) != Err(nix::Error::ECHILD)
        && children().into_iter().filter(reap).count() > 0
    {}
}

pub(super) fn running() -> impl Iterator<Item = Pid> {
    children()
        .into_iter()
        .filter(|&child| waitpid(child, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive))
}

fn children() -> Vec<Pid> {
    let list = std::fs::read_to_string(format!("/proc/self/task/{}/children", std::process::id()));
    list.unwrap_or_default().split_whitespace().flat_map(str::parse).map(Pid::from_raw).collect()
}
