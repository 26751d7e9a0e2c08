//! Mistakes in a message.

use alloc::format;
use alloc::vec::Vec;

use super::edit::{Edit, Edits, padded, size_word};
use super::survey::Survey;
use super::{padding, tags, whole};
use crate::report::Mistake;
use crate::walk::{Flaw, FlawAt, Span, integer_address};
use crate::words::{Count, Quoted};

/// How many words may follow a blob whose size is lost.
const WORDS_AFTER_BLOB: usize = 256;

/// A size above this is taken for wrong, and not for that of something that was cut short.
pub(super) const LARGEST_DATAGRAM: usize = 0xffff;

pub(super) fn edits(message: Span<'_>, edits: &mut Edits) {
    let survey = Survey::of(message, edits.dialect);
    // The next element's size word can pass for missing padding.
    let Some(fault) = survey.fault else { return padding::edits(&survey, edits) };
    if let Some(number) = integer_address(message.bytes) {
        let words = format!(
            "the address is the integer {number}, which is a convention of SuperCollider and not OSC"
        );
        return edits.add(
            Edit::new(Mistake::IntegerAddress, message.first(4), *b"/\0\0\0", words).unshown(),
        );
    }
    match fault.problem {
        Flaw::NoSlash => return slash(&survey, edits),
        Flaw::Trailing => {
            tags::doubles(&survey, fault.span, edits);
            whole::tail_edits(message, fault.span, edits)
        }
        Flaw::BlobSize => blob_size(&survey, fault.span, edits),
        _ => {}
    }
    padding::edits(&survey, edits);
    tags::edits(&survey, fault, edits);
    wrong_end(&survey, fault, edits);
}

fn slash(survey: &Survey<'_>, edits: &mut Edits) {
    let message = survey.message;
    let address = message.first(message.bytes.iter().take_while(|&&byte| byte != 0).count());
    let quoted = Quoted(address.bytes);
    let trimmed = address.bytes.trim_ascii_start();
    let (mended, words) = match trimmed {
        _ if !message.after(survey.with_padding(address).len()).bytes.starts_with(b",") => return,
        [b'#', ..] => return,
        [b'/', ..] => {
            (trimmed.to_vec(), format!("the address {quoted} has blanks before its slash"))
        }
        _ => (
            [b"/", address.bytes].concat(),
            format!("the address {quoted} lacks the slash in front"),
        ),
    };
    edits.add(Edit::new(Mistake::Slash, survey.with_padding(address), padded(&mended), words));
}

/// `rest` starts with the size word.
fn blob_size(survey: &Survey<'_>, rest: Span<'_>, edits: &mut Edits) {
    let word = rest.first(4);
    let data = rest.after(4);
    let size = rest.int().unwrap_or(0);
    let blob = format!("the size of a blob in {}", Quoted(survey.address.bytes));
    let swapped = size.swap_bytes();
    let words = format!("{blob} is {swapped} in little-endian order; OSC is big-endian");
    edits.add(Edit::new(Mistake::BlobSize, word, swapped.to_be_bytes(), words));

    let is_plausible = rest.size().is_some_and(|size| size <= LARGEST_DATAGRAM);
    for len in (0..=data.len() / 4).rev().take(WORDS_AFTER_BLOB).map(|words| 4 * words) {
        let (mistake, cut) = if is_plausible {
            (Mistake::BlobOverrun, ", or the message is cut short")
        } else {
            (Mistake::BlobSize, "")
        };
        let words =
            format!("{blob}, {size}, is wrong{cut}: there is room for {}", Count(len, "byte"));
        edits.add(Edit::new(mistake, word, size_word(len), words).guessed());
    }
}

/// The message ends too late or too early. What is whole of it is kept.
fn wrong_end(survey: &Survey<'_>, FlawAt { span, problem }: FlawAt<'_>, edits: &mut Edits) {
    let address = Quoted(survey.address.bytes);
    let tags = survey.tags;
    let edit = match problem {
        Flaw::Trailing => {
            let words = format!(
                "{address} has {} more than its type tags {} account for",
                Count(span.len(), "byte"),
                Quoted(tags.bytes)
            );
            Edit::new(Mistake::Untagged, span, [], words)
        }
        Flaw::Unterminated | Flaw::Padding { missing: 1.. } if survey.padded.len() == 1 => {
            let words = format!("the message ends within its address, {address}");
            Edit::new(
                Mistake::Cut,
                survey.message,
                [padded(survey.address.bytes), padded(b",")].concat(),
                words,
            )
        }
        Flaw::Truncated { .. }
        | Flaw::Unterminated
        | Flaw::BlobSize
        | Flaw::Padding { missing: 1.. } => {
            let Some((b',', letters)) = tags.bytes.split_first() else { return };
            let (kept, lost) =
                letters.split_at_checked(survey.whole_tags).unwrap_or((letters, &[]));
            let count = |tags: &[u8]| tags.iter().filter(|tag| !b"[]".contains(tag)).count();
            let index = count(kept);
            let quoted = Quoted(tags.bytes);
            let part = survey.from(survey.whole_end);
            let words = match lost.first().copied().map(char::from) {
                _ if survey.whole_end <= tags.offset => {
                    format!("{address} ends within its type tags, {quoted}")
                }
                Some(tag) if part.is_empty() => format!(
                    "argument {index} ({tag}) of {address} is absent: the type tags {quoted} promise {}, and the message ends after {index}",
                    count(letters)
                ),
                Some(tag) => format!(
                    "{address} is cut short, {} into argument {index} ({tag})",
                    Count(part.len(), "byte")
                ),
                None => return,
            };
            let flat: Vec<u8> =
                b",".iter().chain(kept).filter(|tag| !b"[]".contains(tag)).copied().collect();
            let data = survey.from(survey.with_padding(tags).end());
            let data = data.first(survey.whole_end.saturating_sub(data.offset));
            Edit::new(
                Mistake::Cut,
                survey.from(tags.offset),
                [&padded(&flat), data.bytes].concat(),
                words,
            )
        }
        _ => return,
    };
    edits.add(edit.guessed());
}
