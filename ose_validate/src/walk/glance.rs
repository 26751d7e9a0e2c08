//! Tells, eight bytes at a time, that a message is ordinary and so has no fault to report.
//!
//! It never finds a fault or a field. Whatever it does not vouch for is left to the walker.

use super::message::{ArgumentShape, shape};
use crate::Dialect;

type Word = [u8; 4];

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

// These set the top bit of each byte that is not ordinary. A borrow or carry can also mark later
// bytes, but never an earlier one, so the first mark is exact.

/// Marks NUL and all that is not ASCII.
#[inline(always)]
fn text(chunk: u64) -> u64 {
    chunk.wrapping_sub(each(1)) | chunk
}

/// Marks all but `-` to `Z` and `_` to `z`: every byte that a rule for addresses could be about.
#[inline(always)]
fn address(chunk: u64) -> u64 {
    let at_least = |byte: u8| chunk.wrapping_add(each(0x80_u8.wrapping_sub(byte)));
    chunk.wrapping_sub(each(b'-')) | at_least(b'{') | (at_least(b'[') & !at_least(b'_'))
}

/// Marks all but `i` and `f`.
#[inline(always)]
fn number_tags(chunk: u64) -> u64 {
    let is_not = |tag: u8| (chunk ^ each(tag)).wrapping_add(each(0x7f));
    (is_not(b'i') & is_not(b'f')) | chunk
}

#[inline(always)]
pub(super) fn is_ordinary(message: &[u8], dialect: Dialect) -> bool {
    let (words @ [[b'/', ..], ..], []) = message.as_chunks::<4>() else { return false };
    match after_string(words, address) {
        Some([[b',', b'i' | b'f', 0, 0], _]) => true,
        Some(tags @ [[b',', .., third], ..]) => {
            (matches!(third, b'i' | b'f') && has_only_numbers(tags))
                || arguments_fit(tags, dialect).is_some()
        }
        _ => false,
    }
}

/// Whether `words` are the tags of three to seven `i` and `f`, and then just their arguments.
#[inline(always)]
fn has_only_numbers(words: &[Word]) -> bool {
    let Some(&chunk) = words.as_flattened().first_chunk() else { return false };
    let tags = u64::from_le_bytes(chunk) >> 8;
    let bits = (number_tags(tags) & each(0x80)).trailing_zeros() & !7;
    let count = bits as usize / 8;
    let is_clean =
        tags.checked_shr(bits) == Some(0) && (count < 7 || words.get(2) == Some(&[0; 4]));
    is_clean && count >= 3 && words.len() == count.wrapping_add(2).wrapping_add(count / 7)
}

/// `words` start with the type tags.
#[inline(always)]
fn arguments_fit(words: &[Word], dialect: Dialect) -> Option<()> {
    let mut rest = match words {
        // The loop looks at every byte of these tags, so they need no scan.
        [[_, _, 0, 0] | [_, 1..=255, _, 0], rest @ ..] => rest,
        _ => after_string(words, text)?,
    };
    // Adding up widths keeps a run of numbers free of branches.
    let mut fixed = 0_usize;
    for &tag in words.as_flattened().get(1..)? {
        match shape(tag, dialect) {
            ArgumentShape::Text => (rest, fixed) = (after_string(rest.get(fixed / 4..)?, text)?, 0),
            ArgumentShape::Blob => (rest, fixed) = (after_blob(rest.get(fixed / 4..)?)?, 0),
            ArgumentShape::Special => {
                return (tag == 0 && size_of_val(rest) == fixed).then_some(());
            }
            width => fixed = fixed.wrapping_add(width as usize),
        }
    }
    None
}

/// What follows the string that starts `words`, if `marks` leaves all of it and its padding is zero.
#[inline(always)]
fn after_string(mut words: &[Word], marks: impl Fn(u64) -> u64) -> Option<&[Word]> {
    let is_zero_from_first =
        |marked: u64, chunk: u64| chunk < (marked & marked.wrapping_neg()) >> 7;
    while let Some((pair, rest)) = words.split_first_chunk::<2>() {
        let chunk = u64::from_le_bytes(*pair.as_flattened().first_chunk()?);
        let marked = marks(chunk) & each(0x80);
        if marked != 0 {
            let (chunk, rest) = if marked as u32 != 0 {
                (u64::from(chunk as u32), words.get(1..)?)
            } else {
                (chunk, rest)
            };
            return is_zero_from_first(marked, chunk).then_some(rest);
        }
        words = rest;
    }
    let (last, rest) = words.split_first()?;
    let chunk = u64::from(u32::from_le_bytes(*last));
    is_zero_from_first(marks(chunk) & 0x8080_8080, chunk).then_some(rest)
}

/// What follows the blob that starts `words`, if all of it is there and its padding is zero.
#[inline(always)]
fn after_blob(words: &[Word]) -> Option<&[Word]> {
    const PADDING: [u32; 4] = [0, 0xffff_ff00, 0xffff_0000, 0xff00_0000];
    let len = usize::try_from(u32::from_be_bytes(*words.first()?)).ok()?;
    let (last, rest) = words.get(len.div_ceil(4)..)?.split_first()?;
    (u32::from_le_bytes(*last) & PADDING.get(len % 4)? == 0).then_some(rest)
}

#[cfg(test)]
#[allow(clippy::indexing_slicing, clippy::arithmetic_side_effects)]
mod tests {
    use alloc::vec::Vec;

    use super::super::{Field, FieldKind, FlawAt, Span, Visitor, Walker};
    use super::*;

    /// Whether the walker meets no fault, and nothing that a glance may leave to it.
    struct Plain(bool);

    impl Visitor<'_> for Plain {
        fn field(&mut self, Field { span, kind }: Field<'_>) {
            self.0 &= match kind {
                FieldKind::Address => {
                    span.bytes.iter().all(|byte| matches!(byte, b'-'..=b'Z' | b'_'..=b'z'))
                }
                FieldKind::Argument(tag) => !b"c[]".contains(&tag),
                _ => true,
            }
        }

        fn fault(&mut self, _: FlawAt<'_>) {
            self.0 = false;
        }
    }

    fn message(address: &[u8], tags: &[u8], len: usize) -> Vec<u8> {
        let string = |text: &[u8]| [text, &[0; 4][text.len() % 4..]].concat();
        let arguments = tags.iter().flat_map(|tag| match tag {
            b's' | b'S' => string(&b"abcdefghijklmnopq"[..len]),
            b'b' => {
                [&[0, 0, 0, len as u8], &[7; 17][..len], &[0; 3][..len.wrapping_neg() % 4]].concat()
            }
            b'i' | b'f' => b"ifif".into(),
            b'd' => [1; 8].into(),
            _ => Vec::new(),
        });
        [string(address), string(tags), arguments.collect()].concat()
    }

    /// Vouching for too much would be a false pass, and for too little would only be slow.
    #[test]
    fn it_vouches_for_just_the_plain_messages_that_the_walker_passes() {
        let addresses = (1..18).map(|len| message(&b"/Az_-9zzzzZZZZ////"[..len], b",f", 0));
        let numbers = (1..11).map(|len| message(b"/a", &b",ifiifffii"[..len], 0));
        let others =
            (0..10).map(|len| message(b"/a", [&b",sb"[..], b",TbdS", b",iiis"][len % 3], len));
        for original in addresses.chain(numbers).chain(others) {
            let changed =
                (0..original.len()).flat_map(|index| (0..=255).map(move |byte| (index, byte)));
            let changed = changed.map(|(index, byte)| {
                [&original[..index], &[byte], &original[index + 1..]].concat()
            });
            let resized = (1..original.len() + 9)
                .map(|len| [&original[..], &[0; 8]].concat()[..len].to_vec());
            for bytes in changed.chain(resized) {
                for dialect in [Dialect::Osc, Dialect::Core] {
                    let mut walker = Walker::new(Plain(true), dialect);
                    walker.message(Span::new(&bytes), 0);
                    assert_eq!(is_ordinary(&bytes, dialect), walker.visitor.0, "{bytes:02x?}");
                }
            }
        }
    }
}
