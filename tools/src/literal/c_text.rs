//! Any text as part of C source, where it stays text.

use std::fmt::{self, Display, Formatter, Write};

pub(super) struct Comment<'a>(pub &'a str);

impl Display for Comment<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("/* ")?;
        let mut previous = ' ';
        for character in self.0.chars() {
            if matches!((previous, character), ('*', '/') | ('/', '*') | ('?', '?')) {
                f.write_char('\\')?;
            }
            match character {
                ' '..='~' => f.write_char(character)?,
                _ => character.escape_default().fmt(f)?,
            }
            previous = character;
        }
        f.write_str(" */")
    }
}

/// An initialiser for a `char`, which may be signed: C++ refuses `0xfc` there, but takes `'\xfc'`.
pub(super) struct Char {
    pub byte: u8,
    pub is_text: bool,
}

impl Display for Char {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.byte {
            0 if self.is_text => f.write_char('0'),
            byte @ b' '..=b'~' if self.is_text && byte != b'\'' && byte != b'\\' => {
                write!(f, "'{}'", char::from(byte))
            }
            byte @ ..0x80 => write!(f, "{byte:#04x}"),
            byte => write!(f, "'\\x{byte:02x}'"),
        }
    }
}
