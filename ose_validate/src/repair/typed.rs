//! Packets that were typed by hand, which have several mistakes at once.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::edit::{Edit, padded};
use crate::report::Mistake;
use crate::walk::Span;

/// An edit of the whole packet.
pub(super) fn edit(packet: &[u8]) -> Option<Edit> {
    // A line may be sent with its NUL, or with the rest of its buffer.
    let line = str::from_utf8(packet).ok().map(|text| text.trim_end_matches('\0'));
    let (meant, message) = line.and_then(of_words).or_else(|| of_fields(packet))?;
    Some(Edit::new(Mistake::Typed, Span::new(packet), meant, message))
}

/// `/fader 0.5`, or `/fader ,f 0.5`.
fn of_words(text: &str) -> Option<(Vec<u8>, String)> {
    let (address, rest) =
        text.trim_end().split_once([' ', '\t']).filter(|_| text.starts_with('/'))?;
    if text.trim_end().contains(|each: char| each.is_control() && each != '\t') {
        return None;
    }
    // Every second piece is between quotes.
    let pieces = rest.split('"').enumerate();
    let words = pieces.flat_map(|(index, piece)| {
        let is_quoted = index % 2 == 1;
        piece
            .split(move |each: char| !is_quoted && each.is_whitespace())
            .filter(move |word| is_quoted || !word.is_empty())
            .map(move |word| (word, is_quoted))
    });
    let mut words = words.peekable();
    let mut stated =
        words.next_if(|(word, _)| word.starts_with(',')).map(|(tags, _)| tags.bytes().skip(1));
    let mut tags = Vec::from(*b",");
    let mut data = Vec::new();
    for (word, is_quoted) in words {
        let usual =
            b"if".iter().copied().find(|&tag| !is_quoted && number(tag, word.as_bytes()).is_some());
        let tag = stated.as_mut().map_or(Some(usual.unwrap_or(b's')), Iterator::next)?;
        data.extend(if tag == b's' {
            padded(word.as_bytes())
        } else {
            number(tag, word.as_bytes())?.into()
        });
        tags.push(tag);
    }
    let meant = [padded(address.as_bytes()), padded(&tags), data].concat();
    Some((meant, "this is a line of plain text, and not encoded as OSC".into()))
}

/// Fields that end in any number of NULs, with the numbers as their digits.
fn of_fields(packet: &[u8]) -> Option<(Vec<u8>, String)> {
    let mut fields = packet.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    let first = fields.next().filter(|first| first.starts_with(b"/"))?;
    let (address, tags) = match first.iter().position(|&byte| byte == b',') {
        Some(comma) => first.split_at(comma),
        None => (first, fields.next().filter(|tags| tags.starts_with(b","))?),
    };
    let mut meant = [padded(address), padded(tags)].concat();
    let is_unpadded = !packet.starts_with(&meant);

    let mut values =
        fields.flat_map(|field| field.split(|&byte| byte == b' ' && !tags.contains(&b's')));
    let mut typed = None;
    for &tag in tags.iter().skip(1) {
        let value = values.next()?;
        if tag == b's' {
            meant.extend(padded(value));
            continue;
        }
        // `00 00 00 31` is the int 49, wherever it has been moved to.
        let before = packet.get(..value.as_ptr().addr() - packet.as_ptr().addr())?;
        let zeros = before.iter().rev().take_while(|&&byte| byte == 0).count();
        let is_in_place = before.len().is_multiple_of(4) && zeros <= 4 && !is_unpadded;
        if tag == b'i' && zeros + value.len() > 4 && zeros > 1 && !is_in_place {
            return None;
        }
        meant.extend(number(tag, value)?);
        typed.get_or_insert(value);
    }
    let digits = str::from_utf8(typed.filter(|_| values.next().is_none())?).ok()?;
    let padding = if is_unpadded { "the fields are not padded to whole words, and " } else { "" };
    Some((
        meant,
        format!("{padding}the number {digits} is typed as its digits, and not as four bytes"),
    ))
}

fn number(tag: u8, digits: &[u8]) -> Option<[u8; 4]> {
    let text = str::from_utf8(digits).ok()?.trim_end_matches(['\r', '\n']);
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
    match tag {
        b'i' if is_plain => text.parse().ok().map(i32::to_be_bytes),
        b'f' if is_plain => text.parse().ok().map(f32::to_be_bytes),
        _ => None,
    }
}
