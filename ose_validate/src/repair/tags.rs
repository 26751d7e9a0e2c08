//! Mistakes in a message's type tags.

use alloc::vec::Vec;
use alloc::{format, vec};

use super::edit::{Edit, Edits, padded};
use super::survey::Survey;
use crate::report::Mistake;
use crate::walk::{Flaw, FlawAt, Span, is_known};
use crate::words::{Count, Quoted};

pub(super) fn edits(survey: &Survey<'_>, fault: FlawAt<'_>, edits: &mut Edits) {
    let tags = survey.tags.bytes;
    let address = Quoted(survey.address.bytes);
    let dialect = edits.dialect;
    let region = survey.with_padding(survey.tags);
    let quoted = Quoted(tags);
    let retag = |mistake, parts: &[&[u8]], message| {
        Edit::new(mistake, region, padded(&parts.concat()), message)
    };
    let are_known = |letters: &[u8]| letters.iter().all(|&tag| is_known(tag, dialect));
    let letters = match tags {
        [b',', letters @ ..] => letters,
        _ if survey.padded.len() < 2 => return,
        [first, letters @ ..] if first.is_ascii_punctuation() && !are_known(tags) => {
            let message = format!(
                "the type tags {quoted} of {address} start with '{}' in place of a comma",
                char::from(*first)
            );
            edits.add(retag(Mistake::Comma, &[b",", letters], message));
            return absent(survey, edits);
        }
        _ => {
            if !tags.is_empty() {
                edits.add(retag(
                    Mistake::Comma,
                    &[b",", tags],
                    format!("the type tags {quoted} of {address} lack their comma"),
                ));
            }
            return absent(survey, edits);
        }
    };

    let with_unknown_as = |other: &[u8]| -> Vec<u8> {
        let each = letters.chunks(1).flat_map(|tag| if are_known(tag) { tag } else { other });
        each.copied().collect()
    };
    let rest = tags.get(fault.span.offset.wrapping_sub(region.offset)..).unwrap_or_default();
    match (fault.problem, rest) {
        (Flaw::UnknownTag, [b',', ..]) => {
            let message = format!(
                "the type tags {quoted} of {address} have several commas; only the first belongs"
            );
            edits.add(retag(Mistake::Comma, &[b",", &with_unknown_as(b"")], message));
        }
        (Flaw::UnknownTag, [tag, ..]) => {
            for stand_in in [&b""[..], b"i", b"h", b"s"] {
                let message =
                    format!("{address} has the unknown type tag '{}'", tag.escape_ascii());
                edits.add(
                    retag(Mistake::UnknownTag, &[b",", &with_unknown_as(stand_in)], message)
                        .guessed(),
                );
            }
        }
        (Flaw::ArrayNotClosed, _) => {
            edits.add(
                retag(Mistake::Bracket, &[tags, b"]"], format!("{address} never closes an array"))
                    .unshown(),
            );
        }
        (Flaw::ArrayNotOpen, _) => {
            edits.add(
                retag(
                    Mistake::Bracket,
                    &[&Vec::from_iter(tags.iter().copied().filter(|tag| !b"[]".contains(tag)))],
                    format!("{address} closes an array that is not open"),
                )
                .unshown(),
            );
        }
        _ => {}
    }
}

/// Whatever follows the address passes for ints.
fn absent(survey: &Survey<'_>, edits: &mut Edits) {
    let data = survey.from(survey.tags.offset);
    let tags = [&b","[..], &vec![b'i'; data.len() / 4]].concat();
    let address = Quoted(survey.address.bytes);
    let len = Count(data.len(), "byte");
    let message =
        format!("{address} is followed by {len} and no type tags; those start with a comma");
    edits.add(Edit::new(Mistake::NoTags, data.first(0), padded(&tags), message).guessed());
}

/// A message of floats that has twice their bytes, the last of which are `tail`.
pub(super) fn doubles(survey: &Survey<'_>, tail: Span<'_>, edits: &mut Edits) {
    let letters = survey.tags.after(1).bytes;
    let region = survey.with_padding(survey.tags);
    let values = survey
        .from(region.end())
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f64::from_be_bytes(bytes).abs());
    let is_everyday = |value: f64| (0.01..1e6).contains(&value);
    if tail.len() != 4 * letters.len()
        || letters.iter().any(|&tag| tag != b'f')
        || !values.clone().any(is_everyday)
        || !values.clone().all(|value| value == 0.0 || is_everyday(value))
    {
        return;
    }
    let quoted = Quoted(survey.tags.bytes);
    let address = Quoted(survey.address.bytes);
    let message = format!(
        "the type tags {quoted} of {address} say floats, and the bytes are those of doubles"
    );
    let edit = |message| {
        Edit::new(
            Mistake::Doubles,
            region,
            padded(&[&b","[..], &vec![b'd'; letters.len()]].concat()),
            message,
        )
    };
    edits.add(if tail.bytes.iter().all(|&byte| byte == 0) {
        edit(format!("{message}, or else {} follow a whole message", Count(tail.len(), "zero")))
            .unshown()
    } else {
        edit(message)
    });
}
