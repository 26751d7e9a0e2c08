//! Looking around a project's folders, and naming what is there in a manifest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::limits::INIT_SEARCH_DEPTH;

/// What tools make, where no source is looked for.
const MADE: [&str; 3] = ["build", "target", "node_modules"];

/// `root` and the folders below it, in order.
pub(crate) fn folders_under(root: &Path) -> Vec<PathBuf> {
    let (mut all, mut level) = (Vec::new(), vec![root.to_owned()]);
    for _ in 0..=INIT_SEARCH_DEPTH {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        let is_wanted = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !name.starts_with('.')
                && !MADE.contains(&name.as_str())
        };
        let below = entries.filter(is_wanted).map(|entry| entry.path()).collect();
        all.append(&mut std::mem::replace(&mut level, below));
    }
    all.sort();
    all
}

pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    paths
}

/// `path` from the manifest's folder, so that the manifest holds nothing of this machine.
pub(crate) fn relative(path: &Path, root: &Path) -> Result<String> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    let relative =
        pathdiff::diff_paths(resolved(path)?, resolved(root)?).unwrap_or_else(|| path.into());
    let text = relative
        .to_str()
        .with_context(|| format!("{} is not UTF-8, which a manifest is", path.display()))?;
    Ok(if text.is_empty() { ".".into() } else { text.into() })
}

pub(crate) fn can_be_included(name: &str) -> bool {
    !name.contains(|character: char| character == '"' || character.is_control())
}
