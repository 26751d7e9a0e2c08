//! Scans of eight bytes at a time, for what is ordinary. All else is left to the byte-wise code.
//!
//! A test sets the top bit of every byte that is not ordinary. A borrow or carry can also mark
//! later bytes, but never an earlier one, so the first mark is exact.

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Marks NUL and all that is not ASCII.
#[inline(always)]
pub(super) fn text(chunk: u64) -> u64 {
    chunk.wrapping_sub(each(1)) | chunk
}

/// Marks all but `-` to `Z` and `_` to `z`: every byte that a rule for addresses could be about.
#[inline(always)]
pub(super) fn address(chunk: u64) -> u64 {
    let at_least = |byte: u8| chunk.wrapping_add(each(0x80_u8.wrapping_sub(byte)));
    chunk.wrapping_sub(each(b'-')) | at_least(b'{') | (at_least(b'[') & !at_least(b'_'))
}

/// The length of the string at the start of `bytes`, if all of it is ordinary and its padding is
/// there and zero.
#[inline(always)]
pub(super) fn ordinary_len(bytes: &[u8], marks: impl Fn(u64) -> u64) -> Option<usize> {
    let mut rest = bytes;
    loop {
        let chunk = match rest.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            // The ones stand for "no terminator here".
            None => u64::from(u32::from_le_bytes(*rest.first_chunk()?)) | u64::MAX << 32,
        };
        let marked = marks(chunk) & each(0x80);
        if marked != 0 {
            let bit = marked.trailing_zeros() & !7;
            let word = (chunk >> (bit & 32)) as u32;
            return (word >> (bit & 31) == 0)
                .then_some(bytes.len().wrapping_sub(rest.len()).wrapping_add(bit as usize / 8));
        }
        rest = rest.get(8..)?;
    }
}

/// The length of the data of the blob at the start of `bytes`, if that is there and its padding is zero.
#[inline(always)]
pub(super) fn ordinary_blob_len(bytes: &[u8]) -> Option<usize> {
    const PADDING: [u32; 4] = [0, 0xff_ffff, 0xffff, 0xff];
    let len = usize::try_from(u32::from_be_bytes(*bytes.first_chunk()?)).ok()?;
    let last_word = *bytes.get(..len.checked_add(7)? & !3)?.last_chunk()?;
    (u32::from_be_bytes(last_word) & PADDING.get(len % 4)? == 0).then_some(len)
}

/// The number of arguments, if `rest` is a message's tags and arguments, and those are up to seven
/// of `i` and `f` with clean padding and no byte too few or too many.
#[inline(always)]
pub(super) fn only_numbers(rest: &[u8]) -> Option<usize> {
    let chunk = u64::from_le_bytes(*rest.first_chunk()?);
    let is_not = |tag: u8| (chunk ^ each(tag)).wrapping_add(each(0x7f));
    let after_comma = each(0x80) << 8;
    let len = (((is_not(b'i') & is_not(b'f')) | chunk) & after_comma).trailing_zeros() as usize / 8;
    let words = (len / 4).wrapping_add(len);
    (chunk as u8 == b',' && rest.len() == words.wrapping_mul(4) && ends_cleanly(rest, len))
        .then(|| len.wrapping_sub(1))
}

/// Whether the word that holds byte `len` is zero from there on.
#[inline(always)]
fn ends_cleanly(bytes: &[u8], len: usize) -> bool {
    let word = bytes.get(len & !3..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
    word.is_some_and(|word| word >> (len % 4).wrapping_mul(8) == 0)
}

/// The length of any string, or of all `bytes` if they have no NUL.
#[cold]
pub(super) fn any_len(bytes: &[u8]) -> usize {
    core::ffi::CStr::from_bytes_until_nul(bytes).map_or(bytes.len(), |text| text.count_bytes())
}

/// A scan that gives up is still right, only slow, so no test of the walker would notice.
#[cfg(test)]
#[allow(clippy::indexing_slicing, clippy::unwrap_used, clippy::arithmetic_side_effects)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    /// `start`, padded and followed by `words` more words, with each byte in turn set to each value.
    fn variants(start: &[u8], words: usize, check: impl Fn(&[u8])) {
        let mut bytes: Vec<u8> = start.into();
        bytes.resize(start.len() / 4 * 4 + 4, 0);
        bytes.resize(bytes.len() + 4 * words, 0x55);
        for (index, byte) in
            (0..bytes.len()).flat_map(|index| (0..=255).map(move |byte| (index, byte)))
        {
            let mut variant = bytes.clone();
            variant[index] = byte;
            check(&variant);
        }
    }

    fn len_by_bytes(bytes: &[u8], is_ordinary: impl Fn(&u8) -> bool) -> Option<usize> {
        let len = bytes.iter().position(|byte| !is_ordinary(byte))?;
        bytes[len..=len | 3].iter().all(|&byte| byte == 0).then_some(len)
    }

    #[test]
    fn strings_are_scanned_as_byte_by_byte() {
        for (len, words) in (0..18).flat_map(|len| [(len, 0), (len, 1)]) {
            variants(&b"/Az_-9zzzzZZZZ////"[..len], words, |bytes| {
                assert_eq!(
                    ordinary_len(bytes, text),
                    len_by_bytes(bytes, |byte| matches!(byte, 1..0x80))
                );
                assert_eq!(
                    ordinary_len(bytes, address),
                    len_by_bytes(bytes, |byte| matches!(byte, b'-'..=b'Z' | b'_'..=b'z'))
                );
            });
        }
    }

    #[test]
    fn blobs_are_measured_as_byte_by_byte() {
        for (len, words) in (0..6).flat_map(|len| [(len, 0), (len, 1)]) {
            variants(&[0, 0, 0, len, 7, 7, 7, 7, 7][..4 + usize::from(len)], words, |bytes| {
                let len = u32::from_be_bytes(bytes[..4].try_into().unwrap()) as usize;
                let padding = bytes[4..].get(len..len.next_multiple_of(4));
                let is_ordinary =
                    padding.is_some_and(|padding| padding.iter().all(|&byte| byte == 0));
                assert_eq!(ordinary_blob_len(bytes), is_ordinary.then_some(len), "{bytes:?}");
            });
        }
    }

    #[test]
    fn numbers_are_counted_as_byte_by_byte() {
        for (count, words) in
            (0..9).flat_map(|count| [(count, count), (count, count + 1), (count, count.max(1) - 1)])
        {
            variants(&b",ifiifffi"[..=count], words, |bytes| {
                let mut tags = bytes.to_vec();
                tags[0] = b'i';
                let len =
                    len_by_bytes(&tags, |tag| b"if".contains(tag)).filter(|_| bytes[0] == b',');
                let count = len
                    .filter(|&len| {
                        (2..=8).contains(&len) && bytes.len() == (len | 3) + 1 + 4 * (len - 1)
                    })
                    .map(|len| len - 1);
                assert_eq!(only_numbers(bytes), count, "{bytes:?}");
            });
        }
    }
}
