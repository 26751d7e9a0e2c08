//! What the old revision needs besides its own files: what a build generates, or has fetched.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ose_c::Language;

use super::checkout::Checkout;
use super::git::{self, git};
use crate::paths::folder_of;
use crate::project::{CACHE_FOLDER, Relocation};

/// How many of its last lines are shown if `configure` fails.
const SHOWN_LINES: usize = 20;

/// Runs the manifest's `configure` in the old revision's `folder`.
pub(super) fn configure(command: &str, folder: &Path) -> Result<()> {
    let output = git::command("sh", folder).args(["-c", &format!("exec 2>&1\n{command}")]).output();
    let output = output.context("cannot run `configure`")?;
    let said = String::from_utf8_lossy(&output.stdout);
    let lines = Vec::from_iter(said.lines());
    ensure!(
        output.status.success(),
        "its `configure` has failed ({}): {command}\n{}",
        output.status,
        lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
    );
    Ok(())
}

impl Checkout {
    /// Gives the copy each file of the work tree that git does not track, unless it has one of that
    /// name. It says which of them are copies, from the root. The others are links.
    pub fn borrow_untracked(&self) -> Result<BTreeSet<PathBuf>> {
        let Relocation { work_tree, copy } = &self.relocation;
        let mut copied = BTreeSet::new();
        for module in &self.modules {
            let others = |more: &[&str]| {
                let all = ["ls-files", "-z", "--others"];
                git::paths(git(&work_tree.join(module)).args(all).args(more))
            };
            let not_ignored = HashSet::<_>::from_iter(others(&["--exclude-standard"])?);
            for name in others(&["--exclude", CACHE_FOLDER])? {
                // That is a source which has been written since, and not yet added.
                let is_new = Language::is_a_source(&name) && not_ignored.contains(&name);
                let name = PathBuf::from_iter(module.join(name).components());
                let to = copy.join(&name);
                if is_new || to.symlink_metadata().is_ok() || !self.make_folder_for(&to) {
                    continue;
                }
                let borrow = self.borrow(&name);
                if borrow.with_context(|| format!("cannot give it {}", name.display()))? {
                    copied.insert(name);
                }
            }
        }
        Ok(copied)
    }

    /// Nothing may be written through a link that leads out of the copy.
    fn make_folder_for(&self, file: &Path) -> bool {
        let nearest = file.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
        nearest.is_some_and(|it| self.has(it)) && fs::create_dir_all(folder_of(file)).is_ok()
    }

    /// Says whether it has made a copy.
    fn borrow(&self, name: &Path) -> Result<bool> {
        let [from, to] =
            [&self.relocation.work_tree, &self.relocation.copy].map(|it| it.join(name));
        if let Ok(target) = fs::read_link(&from) {
            self.link(name, &target)?;
        } else if from.is_file() && (Language::is_a_source(name) || Language::is_a_header(name)) {
            fs::write(to, self.with_own_includes(&fs::read(from)?))?;
            return Ok(true);
        } else {
            symlink(from, to)?;
        }
        Ok(false)
    }

    /// A unity source or a precompiled header names the files that it includes by their whole paths.
    fn with_own_includes(&self, text: &[u8]) -> Vec<u8> {
        let moved = |line: &[u8]| {
            let name =
                str::from_utf8(line).ok()?.trim().strip_prefix("#include \"")?.strip_suffix('"')?;
            let path =
                Path::new(name).is_absolute().then(|| self.relocation.of(Path::new(name)))?;
            Some(format!("#include \"{}\"\n", path.to_str()?).into_bytes())
        };
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        lines.flat_map(|line| moved(line).unwrap_or_else(|| line.into())).collect()
    }
}
