//! Where a path leads, and whether two lead to one file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The paths under `folder` that match `pattern`.
pub(crate) fn glob(folder: &Path, pattern: &str) -> Result<glob::Paths, glob::PatternError> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    // An editor's lock and swap files start with a dot.
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    glob::glob_with(&pattern.to_string_lossy(), options)
}

/// Where a write to `path` would land, even if that file or its folders do not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    // As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    'links: for _ in 0..=MAX_LINKS {
        let (mut resolved, mut parts) = (PathBuf::new(), path.components());
        while let Some(part) = parts.next() {
            match part {
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(part),
            }
            if let Ok(target) = fs::read_link(&resolved) {
                path = folder_of(&resolved).join(target).components().chain(parts).collect();
                continue 'links;
            }
        }
        return Ok(resolved);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// One value for every name of a file: by a link of either kind, or in another letter case.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Existing { device: u64, inode: u64 },
    Planned(PathBuf),
}

pub(crate) fn identity(path: &Path) -> Identity {
    let path = resolve(path).unwrap_or_else(|_| path.into());
    #[cfg(unix)]
    if let Ok(file) = fs::metadata(&path) {
        use std::os::unix::fs::MetadataExt;
        return Identity::Existing { device: file.dev(), inode: file.ino() };
    }
    Identity::Planned(path)
}

/// The first `len` bytes of a file that can be read again.
pub(crate) fn start_of(path: &Path, len: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if !is_stream(path) {
        File::open(path)?.take(len as u64).read_to_end(&mut start)?;
    }
    Ok(start)
}

/// Whether `path` is a device, a pipe or an open descriptor, none of which a new file may replace.
pub(crate) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|open| path.starts_with(open))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}
