use alloc::vec;

use super::*;

const MIB: usize = 1 << 20;

/// A message of `len` bytes, with `count` strings whose padding is dirty and then a blob.
fn dirty_strings(count: usize, len: usize) -> Vec<u8> {
    let mut message = [&b"/a\0\0,"[..], &vec![b's'; count], b"b\0"].concat();
    message.resize(message.len().next_multiple_of(4), 0);
    message.extend(b"x\0\0!".repeat(count));
    let blob_len = len - message.len() - 4;
    [&message[..], &size(blob_len as i32), &vec![0xff; blob_len]].concat()
}

#[test]
fn a_repair_says_where_the_first_mistake_is() {
    assert_eq!(repair_of(Mistake::Dirty, b"/a\0\0,ss\0x\0\0!y\0\0!", "").offset, 9);
    assert_eq!(repair_of(Mistake::Tail, &[A, b"\n"].concat(), "").offset, 12);
}

#[test]
fn nothing_is_made_of_noise_or_of_two_unlike_mistakes() {
    for packet in [&b""[..], b"\xde\xad\xbe\xef\x01\x02\x03\x04", b"a\0\0\0,s\0\0x\0\0!"] {
        assert_eq!(cause(packet), None, "{}", escaped(packet));
    }
}

#[test]
fn an_optional_tag_is_no_mistake_in_the_core_dialect() {
    let cause = |packet| find(packet, Dialect::Core).map(|repair| repair.mistake);
    assert_eq!(cause(b"/a\0\0,T\0\0"), None);
    assert_eq!(cause(b"/a\0\0,q\0\0"), Some(Mistake::UnknownTag));
}

#[test]
fn a_repair_must_be_valid_in_the_dialect_that_was_asked_for() {
    let cause = |dialect| find(b"/a\0!,k\0\0\0\0\0\x01", dialect).map(|repair| repair.mistake);
    assert_eq!(cause(Dialect::Ose), Some(Mistake::Dirty));
    assert_eq!(cause(Dialect::Osc), None);
}

#[test]
fn of_two_repairs_that_are_equally_likely_the_first_is_kept() {
    // The zeros could be the string's, too. The space leaves a warning either way.
    let packet = b"/ a\0,s\0\0abc\0\0\0\0\0";
    assert!(is_suspected(Mistake::Padding, packet));
    assert_eq!(cause(packet), Some(Mistake::Tail));
}

#[test]
fn a_guess_is_better_than_a_message_with_no_type_tags() {
    assert!(is_suspected(Mistake::Unterminated, b"/abc"));
    assert_eq!(cause(b"/abc"), Some(Mistake::Cut));
}

#[test]
fn a_slip_that_is_repeated_is_better_than_a_guess() {
    // The last word could also be an empty blob, after one of 12 bytes.
    let swapped = b"/a\0\0,bb\0\x01\0\0\0x\0\0\0\x04\0\0\0\0\0\0\0";
    let meant = b"/a\0\0,bb\0\0\0\0\x01x\0\0\0\0\0\0\x04\0\0\0\0";
    assert_mended(Mistake::BlobSize, &[(swapped, meant, "; the same in 1 more place")]);
}

#[test]
fn a_slip_is_mended_wherever_it_is_repeated() {
    let unpadded = b"/a\0,ss\0x\0y\0";
    let padded = b"/a\0\0,ss\0x\0\0\0y\0\0\0";
    assert_mended(Mistake::Padding, &[(unpadded, padded, "early; the same in 2 more places")]);

    let meant = bundle_of(&[&size(12), A, &size(8), B]);
    let no_slashes =
        bundle_of(&[&size(12), b"a\0\0\0,i\0\0\0\0\0\x01", &size(8), b"b\0\0\0,\0\0\0"]);
    assert_mended(Mistake::Slash, &[(&no_slashes, &meant, "front; the same in 1 more place")]);
    assert_mended(Mistake::ElementSize, &[(&bundle_of(&[A, B]), &meant, "in 1 more place")]);
}

#[test]
fn a_slip_is_followed_to_64_more_places_and_no_further() {
    let repair = repair_of(Mistake::Dirty, &dirty_strings(65, 400), "the same in 64 more places");
    assert!(!repair.bytes.contains(&b'!'));
    assert_eq!(cause(&dirty_strings(66, 400)), None);
}

#[test]
fn a_long_packet_gets_fewer_tries() {
    assert_eq!(cause(&dirty_strings(18, 400)), Some(Mistake::Dirty));
    assert_eq!(cause(&dirty_strings(6, MIB)), Some(Mistake::Dirty));
    assert_eq!(cause(&dirty_strings(18, MIB)), None);
}

#[test]
fn no_cause_is_sought_in_a_packet_over_one_mebibyte() {
    assert_eq!(cause(&dirty_strings(1, MIB)), Some(Mistake::Dirty));
    assert_eq!(cause(&dirty_strings(1, MIB + 4)), None);
}
