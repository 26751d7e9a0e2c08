//! The files that manifests pin, which no command may replace.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ose_input::{files, split_symbol};
use serde::Deserialize;

use super::manifest::FILE_NAME;
use crate::limits::MAX_NOTATION_LEN;
use crate::paths;
use crate::paths::Identity;

/// As little of a manifest as tells that, so that a mistake elsewhere in it stops no other command.
#[derive(Deserialize)]
struct Pins {
    #[serde(default)]
    fixture: Vec<Pin>,
}

#[derive(Deserialize)]
struct Pin {
    pinned: Option<PathBuf>,
}

pub(crate) fn manifests_above(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).filter(|path| path.is_file())
}

pub(crate) fn read(manifest: &Path) -> Result<Vec<Identity>> {
    let pins: Pins = toml::from_str(&files::read_text(manifest, MAX_NOTATION_LEN)?)
        .with_context(|| format!("cannot read {}", manifest.display()))?;
    let paths = pins.fixture.into_iter().filter_map(|fixture| fixture.pinned);
    Ok(paths.map(|path| file_of(&paths::folder_of(manifest).join(path))).collect())
}

/// A pin may name one array of its file.
pub(super) fn file_of(pinned: &Path) -> Identity {
    let (_, symbol) = split_symbol(pinned);
    let resolved = paths::resolve(pinned).ok().filter(|_| symbol.is_none());
    paths::identity(&split_symbol(resolved.as_deref().unwrap_or(pinned)).0)
}
