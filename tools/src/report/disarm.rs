//! Keeps a CI runner from obeying what is printed: `::` at the start of a line, or `##[` anywhere.

use std::io::{self, Write};

/// In notation, C and Rust it means the same as the bracket.
pub(super) const BRACKET: &str = r"\x5b";

/// Finds `##[` in a text that comes in pieces.
#[derive(Default)]
pub(super) struct Hashes(usize);

impl Hashes {
    /// Writes `piece`, with `bracket` in place of each `[` that follows two hashes.
    pub fn write(
        &mut self,
        out: &mut (impl Write + ?Sized),
        piece: &[u8],
        bracket: &str,
    ) -> io::Result<()> {
        if self.0 == 0 && !piece.contains(&b'#') {
            return out.write_all(piece);
        }
        let mut written = 0;
        for (index, &byte) in piece.iter().enumerate() {
            if byte == b'[' && self.0 >= 2 {
                out.write_all(&piece[written..index])
                    .and_then(|()| out.write_all(bracket.as_bytes()))?;
                written = index + 1;
            }
            self.0 = if byte == b'#' { self.0 + 1 } else { 0 };
        }
        out.write_all(&piece[written..])
    }
}

pub(super) struct Disarmed<W>(pub W, pub Hashes);

impl<W: Write> Write for Disarmed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(&mut self.0, bytes, BRACKET).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// For a message, whose lines may start with anything.
pub(super) fn disarm(text: &str) -> String {
    let line = |line: &str| {
        // A colour at the start of the line is gone by the time that it reaches a log.
        let is_command =
            anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
        if is_command { line.replacen("::", r"\::", 1) } else { line.to_owned() }
    };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", &format!("##{BRACKET}"))
}

#[test]
fn a_command_is_found_across_pieces() {
    let mut out = Disarmed(Vec::new(), Hashes::default());
    ["#[a] #", "#", "[b] ###[c]"].iter().for_each(|piece| out.write_all(piece.as_bytes()).unwrap());
    assert_eq!(out.0, br"#[a] ##\x5bb] ###\x5bc]");
}
