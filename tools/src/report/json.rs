//! JSON that is safe on a terminal and in a CI log.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::disarm::Hashes;

pub(crate) const VERSION: u32 = 1;

pub(crate) fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, NoControls::default()))?)
}

/// JSON lets DEL and the C1 controls stand in a string, and a terminal obeys them.
#[derive(Default)]
struct NoControls(Hashes);

impl Formatter for NoControls {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let is_control = |character| matches!(character, '\x7f'..='\u{9f}');
        text.split_inclusive(is_control).try_for_each(|piece| {
            match piece.char_indices().next_back().filter(|&(_, last)| is_control(last)) {
                Some((end, last)) => self.0.write(
                    out,
                    format!("{}\\u{:04x}", &piece[..end], u32::from(last)).as_bytes(),
                    r"\u005b",
                ),
                None => self.0.write(out, piece.as_bytes(), r"\u005b"),
            }
        })
    }
}

/// A string that is written as it is formatted, and so is never held whole.
pub(crate) struct Streamed<T>(pub T);

impl<T: Display> Serialize for Streamed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Two digits a byte.
pub(crate) struct HexDigits<'a>(pub &'a [u8]);

impl Display for HexDigits<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.chunks(4096).try_for_each(|chunk| f.write_str(&hex::encode(chunk)))
    }
}

/// `members`, after the version of the format.
#[derive(Serialize)]
pub(crate) struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    members: T,
}

impl<T> Versioned<T> {
    pub fn new(members: T) -> Self {
        Self { version: VERSION, members }
    }
}

/// An object whose one list is written as its items come, so that it is never held whole.
pub(crate) struct StreamedList {
    name: &'static str,
    is_open: bool,
}

impl StreamedList {
    pub fn new(name: &'static str) -> Self {
        Self { name, is_open: false }
    }

    pub fn push(&mut self, out: &mut dyn Write, item: &impl Serialize) -> io::Result<()> {
        if self.is_open {
            out.write_all(b",")?
        } else {
            self.open(out)?
        }
        write(out, item)
    }

    /// `members` follow the list.
    pub fn finish(mut self, out: &mut dyn Write, members: &impl Serialize) -> io::Result<()> {
        if !self.is_open {
            self.open(out)?;
        }
        let mut object = Vec::new();
        write(&mut object, members)?;
        out.write_all(if object == b"{}" { b"]" } else { b"]," })?;
        out.write_all(&object[1..])?;
        writeln!(out)
    }

    fn open(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.is_open = true;
        write!(out, r#"{{"version":{VERSION},"{}":["#, self.name)
    }
}
