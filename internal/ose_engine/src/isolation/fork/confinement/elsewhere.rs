//! A system on which nothing can be enforced.

use std::io;
use std::os::fd::RawFd;
use std::path::PathBuf;

use super::SideEffectCounts;

#[derive(Debug)]
pub(super) struct Sandbox;

impl Sandbox {
    pub fn is_enforced() -> bool {
        false
    }

    pub fn new(_writable: &[PathBuf]) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn enter(&self, _: &'static SideEffectCounts, _kept: &[RawFd]) -> io::Result<()> {
        Ok(())
    }
}
