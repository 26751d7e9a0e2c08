//! Bytes as a line to paste into a controller.

use std::fmt::Write;

pub(crate) fn hex(bytes: &[u8]) -> String {
    let mut line = String::new();
    for byte in bytes {
        let _ = write!(line, "{}{byte:02x}", if line.is_empty() { "" } else { " " });
    }
    line + "\n"
}

/// It has nothing that needs quoting, and it ends in an escape, so that its end is plain.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    let (mut line, mut is_after_escape) = (String::new(), false);
    let has_name = bytes.starts_with(b"/") || bytes.starts_with(b"#bundle");
    for (index, &byte) in bytes.iter().enumerate() {
        // C would take a hex digit for more of the escape before it.
        let is_plain = (byte.is_ascii_alphanumeric() || b"/,#_".contains(&byte))
            && !(is_after_escape && byte.is_ascii_hexdigit());
        is_after_escape = !(is_plain && has_name && index + 1 < bytes.len());
        let _ = if is_after_escape {
            write!(line, "\\x{byte:02x}")
        } else {
            line.write_char(byte.into())
        };
    }
    line + "\n"
}

/// Whether `text` could be the start of a line that is written here.
pub(crate) fn could_be(text: &str) -> bool {
    let line = text.trim_end();
    let is_hex = line
        .split(' ')
        .all(|pair| pair.len() <= 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_hex || (line.contains("\\x") && !line.contains(char::is_whitespace))
}
