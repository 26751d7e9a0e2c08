use super::super::numbers::{has_shifted_digits, oddness};
use super::*;

#[test]
fn an_int_is_as_odd_as_its_magnitude_has_bits() {
    for (int, bits) in [(0, 0), (1, 1), (-1, 1), (255, 8), (256, 9), (-256, 9), (1 << 24, 25)] {
        assert_eq!(oddness(&i32::to_be_bytes(int), 0), bits, "{int}");
    }
}

#[test]
fn an_everyday_float_is_as_odd_as_its_mantissa_is_long_within_bounds() {
    for (float, bits) in [(2.0, 4), (1.0, 5), (-1.0, 5), (1.5, 6), (1.125, 8), (0.1, 16)] {
        assert_eq!(oddness(&f32::to_be_bytes(float), 0), bits, "{float}");
    }
}

#[test]
fn a_tiny_or_huge_float_counts_as_the_int_that_it_looks_like() {
    for (float, bits) in [(1.1e-6, 16), (0.9e-6, 30), (0.9e9, 16), (1.1e9, 31)] {
        assert_eq!(oddness(&f32::to_be_bytes(float), 0), bits, "{float}");
    }
}

#[test]
fn a_word_of_text_is_hardly_odd() {
    for (word, bits) in [(b"abcd", 4), (b"a\0\0\0", 4), (b"abc\x80", 31), (b"\x01bcd", 25)] {
        assert_eq!(oddness(word, 0), bits, "{}", escaped(word));
    }
}

#[test]
fn zeros_move_the_words_and_the_last_is_filled_up_plainly() {
    for (data, zeros, bits) in [
        (&b"\0\0\x01"[..], 1, 1),
        (b"\0\0\x01", 0, 9),
        (b"\x01\0\0\0\x03", 3, 1 + 2),
        (b"\xff", 0, 1),
        (b"\xff", 1, 24),
        (b"\xff", 3, 8),
    ] {
        assert_eq!(oddness(data, zeros), bits, "{} after {zeros}", escaped(data));
    }
}

#[test]
fn only_the_first_sixteen_words_count() {
    assert_eq!(oddness(&size(1).repeat(15), 0), 15);
    assert_eq!(oddness(&size(1).repeat(17), 0), 16);
}

#[test]
fn only_a_float_that_is_text_behind_zeros_has_shifted_digits() {
    for (packet, is_shifted) in [
        (&b"/a\0\0,f\0\0\x000.5"[..], true),
        (b"/a\0\0,fi\0\0\0\x001\0\0\0\x01", true),
        (&bundle_of(&[&size(12), b"/a\0\0,f\0\0\x000.5"]), true),
        (b"/a\0\0,i\0\0\x000.5", false),
        (b"/a\0\0,f\0\x000.55", false),
        (b"/a\0\0,f\0\0\0\x01.5", false),
        (b"/a\0\0,f\0\0\0\0\0\0", false),
    ] {
        assert_eq!(has_shifted_digits(packet), is_shifted, "{}", escaped(packet));
    }
}

#[test]
fn a_repair_that_leaves_shifted_digits_is_not_offered() {
    assert_eq!(cause(b"/a\0\0,f\0!\x3f\0\0\0"), Some(Mistake::Dirty));
    assert_eq!(cause(b"/a\0\0,f\0!\x000.5"), None);
}
