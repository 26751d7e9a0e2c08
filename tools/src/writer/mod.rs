//! The one place that writes users' files. It never leaves half a file, and never replaces one that
//! is not ours to replace.

mod ownership;
mod staging;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ose_input::files;

pub(crate) use self::ownership::Content;
use self::ownership::Ownership;
use self::staging::{FolderLock, Staged};
use crate::limits::{MAX_NOTATION_LEN, MAX_OPEN_FILES};
use crate::paths;

#[derive(Clone, Copy, Default)]
pub(crate) struct Writer<'a> {
    /// The manifest that the user named. Those above a file and above this folder count anyway.
    pub manifest: Option<&'a Path>,
}

/// A file that is to be written.
pub(crate) struct NewFile<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub content: Content,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Writer<'_> {
    /// Lets a long job fail before its time is spent.
    pub fn ensure_replaceable(self, path: &Path, content: Content) -> Result<()> {
        Ownership::new(self.manifest).ensure_replaceable(path, content)
    }

    pub fn write(self, path: &Path, bytes: &[u8], content: Content) -> Result<()> {
        if paths::is_stream(path) {
            let stream = File::options().append(true).open(path);
            return stream
                .and_then(|mut file| file.write_all(bytes))
                .with_context(|| cannot_write(path));
        }
        self.write_all(&[NewFile { path, bytes, content }], &[])
    }

    /// Puts `new` in place only when all are whole, and then removes the `outdated`.
    pub fn write_all(self, new: &[NewFile<'_>], outdated: &[PathBuf]) -> Result<()> {
        let mut ownership = Ownership::new(self.manifest);
        new.iter().try_for_each(|file| ownership.ensure_replaceable(file.path, file.content))?;
        outdated
            .iter()
            .try_for_each(|path| ownership.ensure_replaceable(path, Content::Claimed))?;
        let _locks = lock_folders(new.iter().map(|file| file.path))?;
        put_in_place(new)?;
        outdated.iter().try_for_each(|path| {
            std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
        })
    }

    /// Changes a text file, which no other ose-verify does meanwhile. `change` works with LF line
    /// ends, and is given `None` if there is no file. The file keeps its line ends and its BOM.
    pub fn edit(
        self,
        path: &Path,
        change: impl FnOnce(Option<&str>) -> Result<String>,
    ) -> Result<()> {
        if paths::is_stream(path) {
            return self.write(path, change(None)?.as_bytes(), Content::Claimed);
        }
        self.ensure_replaceable(path, Content::Claimed)?;
        let _locks = lock_folders([path].into_iter())?;
        let exists = paths::resolve(path)?.exists();
        let saved =
            exists.then(|| files::read(path, MAX_NOTATION_LEN)).transpose()?.unwrap_or_default();
        let text = files::text_of(path, &saved)?;
        let old = files::with_lf(&text);
        let new = change(exists.then_some(&old))?;
        if exists && new == old {
            return Ok(());
        }
        let bom = if encoding_rs::Encoding::for_bom(&saved).is_some() { "\u{feff}" } else { "" };
        let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
        let (kept, rest) = new.strip_prefix(&old).map_or(("", &*new), |added| (&text, added));
        let bytes = [bom, kept, &rest.replace('\n', line_end)].concat().into_bytes();
        put_in_place(&[NewFile { path, bytes: &bytes, content: Content::Claimed }])
    }
}

/// In order, so that two commands never wait for each other.
fn lock_folders<'p>(paths: impl Iterator<Item = &'p Path>) -> Result<Vec<FolderLock>> {
    let folder = |path| {
        let folder = paths::resolve(path).map(|target| paths::folder_of(&target).to_owned());
        folder
            .and_then(|folder| {
                std::fs::create_dir_all(&folder).and_then(|()| folder.canonicalize())
            })
            .with_context(|| cannot_write(path))
    };
    let folders = paths.map(folder).collect::<Result<BTreeSet<_>>>()?;
    Ok(folders.iter().map(|folder| FolderLock::take(folder)).collect())
}

fn put_in_place(new: &[NewFile<'_>]) -> Result<()> {
    let stage = |(index, file): (usize, &NewFile<'_>)| {
        let staged = Staged::new(file.path, file.bytes);
        let staged = if index < MAX_OPEN_FILES { staged } else { staged.and_then(Staged::closed) };
        staged.with_context(|| cannot_write(file.path))
    };
    let staged = new.iter().enumerate().map(stage).collect::<Result<Vec<_>>>()?;
    let commit = |(staged, file): (Staged, &NewFile<'_>)| {
        staged.commit().with_context(|| cannot_write(file.path))
    };
    staged.into_iter().zip(new).try_for_each(commit)
}
