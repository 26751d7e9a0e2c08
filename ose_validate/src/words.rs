//! Small pieces of messages, each of bounded length.

use alloc::string::String;
use core::any::Any;
use core::fmt::{self, Display, Formatter, Write};

use crate::limits::MAX_QUOTED;

/// Text with its control characters escaped, except for line feeds and tabs.
#[derive(Debug)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '\n' | '\t' => f.write_char(character),

            _ if character.is_control() => character.escape_debug().fmt(f),
            // These reorder the text around them.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => character.escape_debug().fmt(f),
            _ => f.write_char(character),
        })
    }
}

/// The start of some bytes, in quotes.
#[derive(Clone, Copy)]
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown = self.0.get(..MAX_QUOTED).unwrap_or(self.0);
        f.write_char('"')?;
        for chunk in shown.utf8_chunks() {
            if chunk
                .valid()
                .bytes()
                .all(|byte| matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~'))
            {
                f.write_str(chunk.valid())?;
            } else {
                for character in chunk.valid().chars() {
                    match character {
                        '\'' => f.write_char(character)?,
                        '\x01'..='\x1f' | '\x7f' => (character as u8).escape_ascii().fmt(f)?,
                        _ => character.escape_debug().fmt(f)?,
                    }
                }
            }
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        f.write_str(if shown.len() < self.0.len() { "\"..." } else { "\"" })
    }
}

/// The start of some bytes, as spaced hex.
#[derive(Clone, Copy)]
pub(crate) struct Hex<'a>(pub &'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 16;
        for (index, byte) in self.0.iter().take(SHOWN).enumerate() {
            write!(f, "{}{byte:02x}", if index == 0 { "" } else { " " })?;
        }
        f.write_str(if self.0.len() > SHOWN { " ..." } else { "" })
    }
}

/// A number and its noun: `1 byte`, `2 bytes`.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub usize, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(count, noun) = self;
        write!(f, "{count} {noun}{}", if *count == 1 { "" } else { "s" })
    }
}

/// What a panic with this payload said.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    payload.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("(not a text)")
}
