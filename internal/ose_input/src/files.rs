//! Reading a file or standard input, with a limit.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// The path that stands for standard input, or for standard output.
pub const STANDARD_STREAM: &str = "-";

/// The name to show for `path`.
pub fn label(path: &Path) -> String {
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

/// All of a file, unless it has more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    open(path)?.read_whole(limit)
}

/// Text with no byte order mark and with LF line ends.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    Ok(with_lf(&text_of(path, &read(path, limit)?)?))
}

/// `text` with LF for each line end.
pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// `bytes` are those of `path`.
pub fn text_of<'b>(path: &Path, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
    decode(bytes).with_context(|| format!("cannot read {}", label(path)))
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        bail!("it is not {} text", encoding.name());
    }
    Ok(text)
}
