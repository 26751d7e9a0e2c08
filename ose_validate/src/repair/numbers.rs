//! How usual a message's numbers look, as they lie or moved by a few bytes.
//!
//! Small ints start with zeros, so a message that has wrong padding before them can look just like one
//! that is cut short. Only the values tell the two apart.

use core::iter::repeat_n;

use crate::Dialect;
use crate::walk::{Field, FieldKind, Span, Visitor, Walker};

/// How many bytes are compared.
const SAMPLE_LEN: usize = 64;

/// How unusual the words of `data` look with `zeros` zeros put before them.
pub(super) fn oddness(data: &[u8], zeros: usize) -> u32 {
    let mut sample = [0; SAMPLE_LEN];
    // What is missing of a last word is taken to be as plain as it could be.
    let filler = if data.ends_with(&[0xff]) { 0xff } else { 0 };
    let missing = (zeros + data.len()).wrapping_neg() % 4;
    let bytes = repeat_n(0, zeros).chain(data.iter().copied()).chain(repeat_n(filler, missing));
    sample.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    sample.as_chunks().0.iter().copied().map(oddness_of_word).sum()
}

/// Roughly the bits that it needs: as a float of an everyday size, or as an int. Text needs few.
fn oddness_of_word(word: [u8; 4]) -> u32 {
    let int = i32::from_be_bytes(word);
    let float = f32::from_be_bytes(word);
    if (1e-6..1e9).contains(&float.abs()) {
        (f32::MANTISSA_DIGITS + 4).saturating_sub(int.trailing_zeros()).clamp(4, 16)
    } else if word[0].is_ascii_graphic() && word.is_ascii() {
        4
    } else {
        u32::BITS - int.unsigned_abs().leading_zeros()
    }
}

/// Whether a float of `packet` is text behind zeros, as `4.4e-39` is `0.5`. Nobody means that.
pub(super) fn has_shifted_digits(packet: &[u8]) -> bool {
    struct ShiftedDigits(bool);
    impl Visitor<'_> for ShiftedDigits {
        fn field(&mut self, Field { span, kind }: Field<'_>) {
            let is_text = matches!(span.bytes, [0, .., b' '..=b'~'])
                && span.bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_graphic());
            self.0 |= kind == FieldKind::Argument(b'f') && is_text;
        }
    }
    let mut walker = Walker::new(ShiftedDigits(false), Dialect::Ose);
    walker.whole(Span::new(packet));
    walker.visitor.0
}
