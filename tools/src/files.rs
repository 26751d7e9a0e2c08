//! Reading with a limit, and telling when two paths are one file.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub(crate) const STANDARD_STREAM: &str = "-";

/// The name to show for `path`.
pub(crate) fn label(path: &Path) -> String {
    if path == Path::new(STANDARD_STREAM) { "<stdin>".into() } else { path.display().to_string() }
}

/// A file, or standard input.
pub(crate) struct Opened {
    source: Box<dyn Read>,
    label: String,
    /// A pipe has none.
    pub len: Option<u64>,
}

pub(crate) fn open(path: &Path) -> Result<Opened> {
    if path == Path::new(STANDARD_STREAM) {
        return Ok(Opened { source: Box::new(io::stdin()), label: label(path), len: None });
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", label(path)))?;
    let len = file.metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    Ok(Opened { source: Box::new(file), label: label(path), len })
}

impl Opened {
    /// Puts back what has been read.
    pub fn with_start(self, start: Vec<u8>) -> Self {
        Self { source: Box::new(io::Cursor::new(start).chain(self.source)), ..self }
    }

    pub fn read_whole(self, limit: usize) -> Result<Vec<u8>> {
        let read = || {
            let (len, too_long) =
                (self.len.unwrap_or(0), || format!("it passes the limit of {} MiB", limit >> 20));
            ensure!(len <= limit as u64, too_long());
            let mut bytes = Vec::with_capacity(len as usize);
            self.source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() <= limit, too_long());
            Ok(bytes)
        };
        read().with_context(|| format!("cannot read {}", self.label))
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer)
    }
}

pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    open(path)?.read_whole(limit)
}

/// Text with no byte order mark and with LF line ends.
pub(crate) fn read_text(path: &Path, limit: usize) -> Result<String> {
    Ok(with_lf(&text_of(path, &read(path, limit)?)?))
}

pub(crate) fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// `bytes` are those of `path`.
pub(crate) fn text_of<'b>(path: &Path, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
    decode(bytes).with_context(|| format!("cannot read {}", label(path)))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        bail!("it is not {} text", encoding.name());
    }
    Ok(text)
}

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
