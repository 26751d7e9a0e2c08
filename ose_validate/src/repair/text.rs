//! Packets that a program took for text, and so lost a part of.

use alloc::string::String;
use alloc::vec::Vec;

use super::edit::{Edit, padded};
use crate::Dialect;
use crate::report::Mistake;
use crate::walk::{Flaws, Span};

/// An edit of the whole packet, which only proves the cause.
pub(super) fn edit(packet: &[u8], dialect: Dialect) -> Option<Edit> {
    let name = packet
        .split(|&byte| byte == 0)
        .next()
        .filter(|name| name.starts_with(b"/") || name == b"#bundle")?;
    let (mistake, message) = if is_zeroed(packet, name) {
        (
            Mistake::Zeroed,
            "all after the first NUL is zero: the packet was copied as a C string, as by `strncpy`; use `memcpy`",
        )
    } else if has_replacements(packet, dialect) {
        (
            Mistake::Recoded,
            "a byte above 7f has become ef bf bd: the packet went through a UTF-8 string, and that value is lost",
        )
    } else {
        return None;
    };
    Some(
        Edit::new(mistake, Span::new(packet), [padded(b"/"), padded(b",")].concat(), message)
            .unshown(),
    )
}

/// One word of zeros is more likely empty type tags.
fn is_zeroed(packet: &[u8], name: &[u8]) -> bool {
    let least = if name == b"#bundle" { 24 } else { padded(name).len() + 8 };
    packet.len() >= least
        && packet.len().is_multiple_of(4)
        && packet.iter().skip(name.len()).all(|&byte| byte == 0)
}

/// A string may have such a character of its own, so the type tags must promise something else.
fn has_replacements(packet: &[u8], dialect: Dialect) -> bool {
    let Some(text) =
        str::from_utf8(packet).ok().filter(|text| text.contains(char::REPLACEMENT_CHARACTER))
    else {
        return false;
    };
    let tags: String = text.split('\0').filter(|field| field.starts_with(',')).collect();
    let has_strings = tags.contains(['s', 'S']);
    let shrunk: Vec<u8> = text.replace(char::REPLACEMENT_CHARACTER, "?").into();
    (text.starts_with('#') || tags.contains(|tag| !",sS".contains(tag)))
        && (!has_strings || !Flaws::of(&shrunk, dialect).has_error)
}
