//! Keeps code that gets generated input from changing files, using sockets and starting programs.
//!
//! A seccomp filter lets through the system calls that are known to be harmless, and traps the
//! rest. The trap refuses and counts them. Only a change to a file is tried after all, and then
//! Landlock holds it to the scratch folder.

mod scratch;
mod tally;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod elsewhere;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;

use std::io;
use std::os::fd::RawFd;
use std::path::PathBuf;

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
use self::elsewhere::Sandbox;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
use self::linux::Sandbox;
use self::scratch::Scratch;
pub(super) use self::tally::SideEffectCounts;
use crate::limits::MAX_SCRATCH_FILE_LEN;

/// All that is needed to confine a child. It serves one at a time.
#[derive(Debug)]
pub struct Confinement {
    scratch: Scratch,
    sandbox: Sandbox,
}

impl Confinement {
    /// If not, a child only runs in an empty scratch folder.
    pub fn is_enforced() -> bool {
        Sandbox::is_enforced()
    }

    /// `writable` are the folders that the tool itself writes to from within a child.
    pub fn new(mut writable: Vec<PathBuf>) -> io::Result<Self> {
        let scratch = Scratch::new()?;
        if Self::is_enforced() {
            scratch.mirror(&std::env::current_dir()?)?;
        }
        writable.push(scratch.path().into());
        Ok(Self { sandbox: Sandbox::new(&writable)?, scratch })
    }

    /// Confines this child for good. It may still print, and write to the pipe `output`.
    pub(super) fn enter(&self, tally: &'static SideEffectCounts, output: RawFd) -> io::Result<()> {
        self.scratch.enter()?;
        setrlimit(Resource::RLIMIT_FSIZE, MAX_SCRATCH_FILE_LEN, MAX_SCRATCH_FILE_LEN).ok();
        // SAFETY: ignoring is no handler. A write past the limit then fails, as on a full disk.
        unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }?;
        self.sandbox.enter(tally, &[1, 2, output])
    }

    /// Removes what a child has left, so that the next one starts as it did.
    pub(super) fn tidy(&self, tally: &SideEffectCounts) -> io::Result<()> {
        if tally.has_changed_scratch() || !Self::is_enforced() {
            self.scratch.clear()?;
        }
        Ok(())
    }
}
