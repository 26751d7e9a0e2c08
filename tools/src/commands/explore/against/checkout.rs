//! A revision's files in a folder of their own. The repository and the work tree stay as they are.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::git::{self, git};
use super::history::Base;
use crate::paths::folder_of;
use crate::project::Relocation;

pub(super) struct Checkout {
    pub relocation: Relocation,
    /// The files that git tracks in either revision, from the root.
    pub tracked: BTreeSet<PathBuf>,
    /// Those of them that differ.
    pub edited: BTreeSet<PathBuf>,
    /// The folders of the repository and of each submodule that is checked out, from the root.
    pub modules: Vec<PathBuf>,
}

/// One line of `git ls-tree`.
struct TreeEntry {
    name: PathBuf,
    /// The commit that it pins, if it is a submodule.
    commit: Option<String>,
}

impl Checkout {
    /// Whatever is at `copy` is replaced.
    pub fn new(Base { work_tree, commit, .. }: &Base, copy: &Path) -> Result<Self> {
        if copy.exists() {
            fs::remove_dir_all(copy)
                .with_context(|| format!("cannot remove {}", copy.display()))?;
        }
        fs::create_dir_all(copy)?;
        let relocation = Relocation { work_tree: work_tree.clone(), copy: copy.canonicalize()? };
        let mut checkout = Self {
            relocation,
            tracked: BTreeSet::new(),
            edited: BTreeSet::new(),
            modules: Vec::new(),
        };
        checkout.list_work_tree(PathBuf::new())?;
        checkout.export(Path::new(""), &git_folder(work_tree)?, commit)?;
        checkout.edited =
            checkout.tracked.iter().filter(|it| checkout.differs(it)).cloned().collect();
        checkout.tracked.iter().try_for_each(|name| checkout.mend_link(name))?;
        Ok(checkout)
    }

    /// Whether `path` is one of the copy's.
    pub fn has(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path.starts_with(&self.relocation.copy))
    }

    fn list_work_tree(&mut self, module: PathBuf) -> Result<()> {
        let folder = self.relocation.work_tree.join(&module);
        for name in git::paths(git(&folder).args(["ls-files", "-z"]))? {
            if folder.join(&name).join(".git").exists() && !folder.join(&name).is_symlink() {
                self.list_work_tree(module.join(name))?;
            } else {
                self.tracked.insert(module.join(name));
            }
        }
        self.modules.push(module);
        Ok(())
    }

    /// `module` is a submodule's folder, or empty. `store` is the git folder that has `commit`.
    fn export(&mut self, module: &Path, store: &Path, commit: &str) -> Result<()> {
        let target = self.relocation.copy.join(module);
        fs::create_dir_all(&target)?;
        let scratch = tempfile::tempdir()?;
        let with_own_index = || {
            let mut git = git_in(store, &target);
            git.env("GIT_INDEX_FILE", scratch.path().join("index"));
            git.args(["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]);
            git
        };
        git::output(with_own_index().args(["read-tree", "--no-recurse-submodules", commit]))?;
        git::output(with_own_index().args(["checkout-index", "--all", "--force"]))?;
        for record in git::paths(with_own_index().args(["ls-tree", "-r", "-z", commit]))? {
            let Some(TreeEntry { name, commit }) = TreeEntry::parse(&record) else { continue };
            match commit {
                Some(commit) => self.export_submodule(&module.join(name), store, &commit)?,
                None => _ = self.tracked.insert(module.join(name)),
            }
        }
        Ok(())
    }

    /// It may have been moved or removed since, so any repository will do that has its commit.
    fn export_submodule(&mut self, module: &Path, outer_store: &Path, commit: &str) -> Result<()> {
        let Relocation { work_tree, copy } = &self.relocation;
        let checked_out = self.modules.iter().flat_map(|it| git_folder(&work_tree.join(it)));
        let has_it = |store: &PathBuf| {
            git::output(git_in(store, copy).args(["cat-file", "-e", commit])).is_ok()
        };
        let store = checked_out.chain(stores_in(&outer_store.join("modules"))).find(has_it);
        match store {
            Some(store) => self.export(module, &store, commit),
            // One that is not checked out is no part of the build.
            None if !work_tree.join(module).join(".git").exists() => Ok(()),
            None => bail!(
                "the submodule {} lacks the commit {commit}; fetch it there",
                module.display()
            ),
        }
    }

    fn differs(&self, name: &Path) -> bool {
        let Relocation { work_tree, copy } = &self.relocation;
        let [was, is] = [copy, work_tree].map(|root| root.join(name));
        match [fs::read_link(&was).ok(), fs::read_link(&is).ok()] {
            [None, None] => fs::read(was).ok() != fs::read(is).ok(),
            [was, is] => was != is,
        }
    }

    /// A link must lead neither back into the work tree, nor out of the copy to nothing.
    fn mend_link(&self, name: &Path) -> Result<()> {
        let link = self.relocation.copy.join(name);
        if let Ok(target) = fs::read_link(&link) {
            fs::remove_file(&link)?;
            self.link(name, &target)?;
        }
        Ok(())
    }

    /// Makes the copy's `name` lead to what the work tree's would, if that were a link to `target`.
    pub fn link(&self, name: &Path, target: &Path) -> Result<()> {
        let Relocation { work_tree, copy } = &self.relocation;
        let target = folder_of(&work_tree.join(name)).join(target);
        Ok(symlink(self.relocation.of(&target), copy.join(name))?)
    }
}

impl TreeEntry {
    fn parse(record: &Path) -> Option<Self> {
        use std::os::unix::ffi::OsStrExt;
        let bytes = record.as_os_str().as_bytes();
        let (head, name) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\t')?);
        let commit = head.strip_prefix(b"160000 commit ").map(String::from_utf8_lossy);
        Some(Self {
            name: std::ffi::OsStr::from_bytes(&name[1..]).into(),
            commit: commit.map(String::from),
        })
    }
}

fn git_in(store: &Path, work_tree: &Path) -> Command {
    let mut git = git(work_tree);
    git.env("GIT_DIR", store).env("GIT_WORK_TREE", work_tree);
    git
}

fn git_folder(work_tree: &Path) -> Result<PathBuf> {
    Ok(work_tree.join(git::path(git(work_tree).args(["rev-parse", "--git-common-dir"]))?))
}

/// The git folders at any depth in `folder`. A submodule's name may have slashes.
fn stores_in(folder: &Path) -> Vec<PathBuf> {
    if folder.join("objects").is_dir() {
        return vec![folder.into()];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.flat_map(|entry| stores_in(&entry.path())).collect()
}
