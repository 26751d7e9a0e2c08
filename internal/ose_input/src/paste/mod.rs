//! Bytes as people paste them: a list of numbers, text with escapes, or a dump.
//!
//! The text is read in every way that it allows. OSC starts with `/` or `#`, which usually leaves
//! one reading. Where two remain, it is refused with both.

mod column;
mod comments;
mod dialect;
mod dump;
mod escapes;
mod glosses;
mod label;
mod list;
mod literals;
mod numbers;
mod prose;
mod reading;
mod rows;

use std::ops::Range;

use self::numbers::Radix;
use self::reading::choose;

pub(crate) struct Paste {
    pub packets: Vec<Pasted>,
    /// How it was read, unless that is just as plain hex.
    pub how: Option<String>,
}

pub(crate) struct Pasted {
    pub bytes: Vec<u8>,
    /// From 1.
    pub line: usize,
    /// The offset at which its dump starts.
    pub start: usize,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    pub range: Range<usize>,
    pub message: String,
}

/// Whether the text may hold several packets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Count {
    One,
    Any,
}

/// There are no packets if the text is all blanks, comments and headings.
pub(crate) fn decode(text: &str, count: Count) -> Result<Paste, Refusal> {
    let reading = if let Some(first) = dump::first_row(text) {
        choose(Radix::ALL.map(|radix| dump::read(text, first, radix)))?
    } else {
        let text =
            escapes::byte_quote(text).map_or_else(|| glosses::blanked(text), |_| text.into());
        let text = comments::blanked(&text)?;
        if literals::has_any(&text) {
            choose(escapes::readings(&text))?
        } else {
            choose(Radix::ALL.map(|radix| list::read(&text, radix)))?
        }
    };
    let packets = rows::packets(&reading, count)?;
    Ok(Paste { how: reading.describe(packets.len()), packets })
}

/// One line, with no blanks around it.
#[derive(Clone, Copy)]
struct Line<'t> {
    text: &'t str,
    /// From 1.
    number: usize,
    /// Where `text` starts in the paste.
    start: usize,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let pieces = (1..)
        .zip(text.lines())
        .flat_map(|(number, line)| line.split('\r').map(move |piece| (number, piece)));
    pieces.map(|(number, piece)| Line {
        text: piece.trim(),
        number,
        start: offset_in(text, piece.trim()),
    })
}

impl Line<'_> {
    /// A refusal at `part`, which is a slice of the line.
    fn refuse(&self, part: &str, message: impl Into<String>) -> Refusal {
        let start = self.start + offset_in(self.text, part);
        Refusal { range: start..start + part.len(), message: message.into() }
    }
}

/// Where `part`, a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
