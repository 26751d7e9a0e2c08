//! The folder in which confined code runs.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs, io};

use nix::errno::Errno;
use nix::libc;
use tempfile::TempDir;

#[derive(Debug)]
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        TempDir::with_prefix("ose-verify-").map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Links to all that `folder` has, so that code can still read files by their relative paths.
    pub fn mirror(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            symlink(entry.path(), self.path().join(entry.file_name()))?;
        }
        Ok(())
    }

    /// Makes it the current and the temporary folder of this child.
    pub fn enter(&self) -> io::Result<()> {
        let path = CString::new(self.path().as_os_str().as_bytes())?;
        // SAFETY: both are C strings, and a child has one thread. Rust's `set_var` would wait for a
        // lock that another thread may have held at the fork.
        Errno::result(unsafe { libc::setenv(c"TMPDIR".as_ptr(), path.as_ptr(), 1) })?;
        env::set_current_dir(self.path())
    }

    /// Removes all but the links.
    pub fn clear(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.path())? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if !kind.is_symlink() {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
