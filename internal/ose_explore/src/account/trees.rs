//! The folders of the two revisions, and what git says of their files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ose_cases::worker::label;

use super::{Age, OldAndNew};

/// Every path of a file in it counts from the repository's root.
#[derive(Debug, Default)]
pub struct Trees {
    /// The real paths of the work tree, and of the old revision's copy, which may lie within that.
    pub work_tree: PathBuf,
    pub copy: PathBuf,
    /// The files that git tracks in either revision, and those of them that differ.
    pub tracked: BTreeSet<PathBuf>,
    pub edited: BTreeSet<PathBuf>,
    /// Those of the edited from which a build system may generate something.
    pub build_inputs: BTreeSet<PathBuf>,
    /// The files of the copy that came from the work tree.
    pub borrowed: BTreeSet<PathBuf>,
    /// Today's compile commands, if the old revision has none of its own.
    pub shared_commands: Option<PathBuf>,
}

/// A file of the repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TreeFile {
    pub age: Age,
    pub name: PathBuf,
}

impl Trees {
    pub(crate) fn roots(&self) -> OldAndNew<&Path> {
        OldAndNew { old: &self.copy, new: &self.work_tree }
    }

    /// `None` if `path` leads out of both trees.
    pub(crate) fn find(&self, path: &Path) -> Option<TreeFile> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        Age::BOTH.into_iter().find_map(|age| {
            Some(TreeFile { age, name: real.strip_prefix(self.roots().get(age)).ok()?.into() })
        })
    }

    /// The name that `path` has in both revisions.
    pub(crate) fn name_of(&self, path: &Path) -> PathBuf {
        self.find(path).map_or_else(|| path.into(), |file| file.name)
    }

    /// How today's form of `path` is reached from the current folder.
    pub(crate) fn label_of(&self, path: &Path) -> String {
        label(&self.work_tree.join(self.name_of(path)))
    }

    /// What each revision has under `name`. That is empty if it has nothing.
    pub(crate) fn contents(&self, name: &Path) -> OldAndNew<Vec<u8>> {
        self.roots().map(|root| fs::read(root.join(name)).unwrap_or_default())
    }

    /// `text` as it would be if the old revision lay where the work tree does.
    pub(crate) fn placeless(&self, text: &str) -> String {
        text.replace(&*self.copy.to_string_lossy(), &self.work_tree.to_string_lossy())
    }
}
