//! Asking git, which is never let change the repository.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A command that runs in `folder`, and takes no repository from the environment, as a hook has it.
pub(super) fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null());
    command
}

pub(super) fn git(folder: &Path) -> Command {
    command("git", folder)
}

pub(super) fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git says: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(output.stdout)
}

pub(super) fn text(git: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(git)?).trim().into())
}

pub(super) fn path(git: &mut Command) -> Result<PathBuf> {
    let line = output(git)?;
    Ok(OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(&line)).into())
}

/// Of a command that has `-z`.
pub(super) fn paths(git: &mut Command) -> Result<Vec<PathBuf>> {
    let listing = output(git)?;
    let records = listing.split(|&byte| byte == 0).filter(|record| !record.is_empty());
    Ok(records.map(|record| OsStr::from_bytes(record).into()).collect())
}
