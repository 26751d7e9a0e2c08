//! Finds the end of an ordinary string, eight bytes at a time.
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
    let mut start = 0;
    loop {
        let rest = bytes.get(start..)?;
        let chunk = match rest.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            // The ones stand for "no terminator here".
            None => u64::from(u32::from_le_bytes(*rest.first_chunk()?)) | u64::MAX << 32,
        };
        let marked = marks(chunk) & each(0x80);
        if marked != 0 {
            let bit = marked.trailing_zeros() & !7;
            let word = (chunk >> (bit & 32)) as u32;
            return (word >> (bit & 31) == 0).then_some(start.wrapping_add(bit as usize / 8));
        }
        start = start.wrapping_add(8);
    }
}
