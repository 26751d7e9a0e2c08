//! Build products, kept for as long as the content of all that went into them is the same.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::files;

pub(super) struct Cache {
    folder: PathBuf,
}

/// A slot holds one product: the last one made for it.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// A digest of all that is not a file: the compiler, its arguments, generated source.
    recipe: String,
    inputs: Vec<Input>,
    product: String,
}

#[derive(Serialize, Deserialize)]
struct Input {
    path: PathBuf,
    digest: String,
}

pub(super) fn digest(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().to_hex()[..32].into()
}

pub(super) fn file_digest(path: &Path) -> io::Result<String> {
    Ok(digest([fs::read(path)?]))
}

impl Cache {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            files::write(&ignore, b"# ose-verify's build cache. It is safe to delete.\n*\n")?;
        }
        Ok(Self { folder })
    }

    /// The product for `slot`. If it is out of date, `make` writes it to the path that it is given,
    /// and returns every file that it read. It may use that path's folder for scratch.
    pub fn get(
        &self,
        slot: &str,
        extension: &str,
        recipe: &str,
        make: impl FnOnce(&Path) -> Result<Vec<PathBuf>>,
    ) -> Result<PathBuf> {
        let slot = digest([slot]);
        let entry_path = self.folder.join(&slot).with_extension("json");
        let old: Option<Entry> =
            fs::read(&entry_path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(entry) =
            old.as_ref().filter(|entry| entry.recipe == recipe && self.is_intact(entry))
        {
            return Ok(self.folder.join(&entry.product));
        }

        let in_cache = || format!("cannot write to the build cache {}", self.folder.display());
        let scratch = tempfile::tempdir_in(&self.folder).with_context(in_cache)?;
        let made = scratch.path().join("product").with_extension(extension);
        let started = File::create(&made)
            .and_then(|file| file.metadata()?.modified())
            .with_context(in_cache)?;
        let mut read = make(&made)?;
        read.retain(|path| path.is_file() && !path.starts_with(scratch.path()));

        // Named by its content, so that a product never changes under a run that is using it.
        let product = format!("{slot}-{}.{extension}", file_digest(&made)?);
        fs::rename(&made, self.folder.join(&product)).with_context(in_cache)?;
        let inputs = read
            .into_iter()
            .map(|path| Ok(Input { digest: file_digest(&path)?, path }))
            .collect::<io::Result<Vec<_>>>()?;
        // A file that was saved in mid-build may have been read in either state.
        let is_certain = !inputs.iter().any(|input| was_modified_since(&input.path, started));
        let entry = Entry {
            recipe: if is_certain { recipe.into() } else { String::new() },
            inputs,
            product,
        };
        files::write(&entry_path, &serde_json::to_vec(&entry)?)?;

        if let Some(old) =
            old.filter(|old| old.product != entry.product && old.product.starts_with(&slot))
        {
            // If it stays, it only takes room.
            let _ = fs::remove_file(self.folder.join(old.product));
        }
        Ok(self.folder.join(entry.product))
    }

    fn is_intact(&self, entry: &Entry) -> bool {
        file_digest(&self.folder.join(&entry.product))
            .is_ok_and(|digest| entry.product.contains(&digest))
            && entry
                .inputs
                .iter()
                .all(|input| file_digest(&input.path).is_ok_and(|digest| digest == input.digest))
    }
}

fn was_modified_since(path: &Path, time: SystemTime) -> bool {
    fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|modified| time < modified && modified <= SystemTime::now())
}
