//! Bytes as people paste them: a list of numbers, text with escapes, or a dump.
//!
//! One rule governs it. The text is cut into `tokens` once, and each is a byte, or is text that
//! cannot be bytes, or the paste is refused there with a way out. A `list`, `escapes` or a `dump`
//! says which tokens are bytes, and `aside` must agree to leave out each of the others. OSC starts
//! with `/` or `#`, which tells the radix, where a label ends, and how lines form `packets`.

mod aside;
mod brackets;
mod column;
mod comments;
mod dialect;
mod dump;
mod escapes;
mod list;
mod packets;
mod radix;
mod reading;
mod run;
mod strings;
mod styles;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use self::radix::Radix;
use self::reading::choose;
use crate::LeftOut;

pub(crate) struct Paste {
    pub packets: Vec<Pasted>,
    /// How it was read, unless that is just as plain hex.
    pub how: Option<String>,
    pub left_out: Vec<LeftOut>,
}

pub(crate) struct Pasted {
    pub bytes: Vec<u8>,
    /// From 1.
    pub line: usize,
    /// The offset at which its dump starts.
    pub start: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub range: Range<usize>,
    pub message: String,
    /// The bytes up to here start like OSC, so this is likely the way to read them.
    has_begun: bool,
}

type Result<T, E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    /// One that no other way to read the paste would get around.
    fn firm(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), has_begun: true }
    }
}

/// What the user has said that the text holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    AnyPackets,
    /// A packet, or a stream.
    OneRun,
    /// A packet, or nothing.
    LineOfLog,
}

/// There are no packets if the text is all blanks, comments and headings.
pub(crate) fn decode(text: &str, extent: Extent) -> Result<Paste> {
    let (mut lines, code) = (tokens::cut(text), comments::blanked(text));
    // A dump's text can hold anything, so it has no comments and no escapes.
    let reading = if let Some(first) = dump::first_row(&lines) {
        choose(Radix::ALL.into_iter().map(|radix| dump::read(&lines, first, radix)))?
    } else {
        let code = code.as_ref().map_err(Refusal::clone)?;
        lines.iter_mut().for_each(|line| line.leave_out_comments(code));
        aside::ensure_no_carets(&lines)?;
        match &styles::styles(&lines)[..] {
            [] => choose(Radix::ALL.into_iter().map(|radix| list::read(&lines, radix)))?,
            styles => escapes::read(&lines, styles)?,
        }
    };
    if reading.rows.is_empty() {
        aside::explain_no_bytes(&lines, extent)?;
    }

    let (packets, left_out) = (packets::of(&reading, extent)?, reading.left_out(text));
    let mut how = reading.name.to_owned();
    if packets.len() > 1 {
        how += &format!(", in {} packets", packets.len());
    }
    if reading.has_left_out_text {
        how += ", leaving out the text around the bytes";
    }
    how.extend(reading.caveat.map(|caveat| format!("; {caveat}")));
    Ok(Paste { how: (how != Radix::Hex.name()).then_some(how), packets, left_out })
}
