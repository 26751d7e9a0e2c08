use super::super::bundle::is_meant_as_bundle;
use super::*;

/// `"/a"(1)` with dirt after its address.
const DIRTY: &[u8] = b"/a\0!,i\0\0\0\0\0\x01";

/// `A` and `B` in a bundle that states these sizes for them. The right ones are 12 and 8.
fn pair(first: i32, second: i32) -> Vec<u8> {
    bundle_of(&[&size(first), A, &size(second), B])
}

/// `packet` inside `depth` bundles.
fn nested(depth: usize, packet: &[u8]) -> Vec<u8> {
    (0..depth).fold(packet.into(), |inner, _| bundle_of(&[&size(inner.len() as i32), &inner]))
}

#[test]
fn five_letters_of_the_marker_make_a_bundle_unless_they_are_an_address() {
    for (start, is_bundle) in [
        ("#bundle\0", true),
        ("#BUNDLE\0", true),
        ("#bundxx\0", true),
        ("#bunxxx\0", false),
        ("/bundle\0", false),
        ("bundle\0\0\0", true),
        ("bundle\0\0,", false),
    ] {
        assert_eq!(is_meant_as_bundle(start.as_bytes()), is_bundle, "{start:?}");
    }
}

#[test]
fn a_wrong_marker_is_put_right() {
    let with = |marker: &[u8]| [marker, b"\xe9\0\0\0\0\0\0\0", &size(12), A].concat();
    let meant = with(b"#bundle\0");
    assert_mended(
        Mistake::Marker,
        &[
            (&with(b"#bundlx\0"), &meant, r##"is "#bundlx\0", and must be "#bundle\0""##),
            (&with(b"#bundles"), &meant, r##"is "#bundles", and must be "#bundle\0""##),
            (&with(b"#bundle"), &meant, "lacks its NUL, so all that follows is one byte early"),
        ],
    );
}

#[test]
fn the_zeros_of_a_time_tag_do_not_hide_a_marker_s_missing_nul() {
    let packet = [b"#bundle\0\0\0\0\0\0\0\x01", &size(12)[..], A].concat();
    assert_mended(Mistake::Marker, &[(&packet, &nested(1, A), "one byte early")]);
}

#[test]
fn a_bundle_with_no_time_tag_is_taken_to_be_immediate() {
    let packet = [b"#bundle\0", &size(12)[..], A].concat();
    let words = "lacks its time tag, so all that follows is 8 bytes early";
    assert_mended(Mistake::TimeTag, &[(&packet, &nested(1, A), words)]);
}

#[test]
fn a_time_tag_that_is_too_short_has_no_known_meaning() {
    let half = [b"#bundle\0\0\0\0\x01", &size(12)[..], A].concat();
    assert_explained(
        Mistake::TimeTag,
        &[
            (b"#bundle\0", "ends after 0 bytes of its time tag, which needs 8"),
            (b"#bundle\0\0\0\0\0\0\0", "ends after 6 bytes of its time tag, which needs 8"),
            (&half, "has 4 bytes and needs 8, so all that follows is 4 bytes early"),
        ],
    );
    assert_not_suspected(Mistake::TimeTag, &[&pair(-1, 8)]);
}

#[test]
fn a_wrong_size_is_replaced_by_what_the_element_holds() {
    let meant = pair(12, 8);
    for (packet, words) in [
        (pair(-1, 8), r#"the size of element 0 "/a" is -1, and the element has 12 bytes"#),
        (pair(0, 8), r#"element 0 "/a" is 0, and the element has 12 bytes"#),
        (pair(8, 8), r#"element 0 "/a" is 8, and the element has 12 bytes"#),
        (pair(11, 8), r#"element 0 "/a" is 11, and the element has 12 bytes"#),
        (pair(24, 8), r#"element 0 "/a" is 24, and the element has 12 bytes"#),
        (pair(12, 100), r#"element 1 "/b" is 100, and the element has 8 bytes"#),
        (pair(16, 8), "is 16, and the element has 12 bytes; a size does not count its own word"),
        (pair(12, 12), "is 12, and the element has 8 bytes; a size does not count its own word"),
        (pair(12, 8 << 24), r#"element 1 "/b" is 8 in little-endian order; OSC is big-endian"#),
        (pair(12 << 24, 8), r#"element 0 "/a" is 12 in little-endian order; OSC is big-endian"#),
    ] {
        assert_mended(Mistake::ElementSize, &[(&packet, &meant, words)]);
    }
}

#[test]
fn a_size_is_little_endian_only_if_it_then_differs_and_fits() {
    let is_swapped = |packet: Vec<u8>| {
        edits(&packet, Dialect::Osc).iter().any(|edit| edit.message.contains("little-endian"))
    };
    assert_eq!([8 << 24, 9 << 24, 0].map(|size| is_swapped(pair(12, size))), [true, false, false]);
}

#[test]
fn a_size_that_leaves_a_sound_element_is_blamed_for_the_fault_after_it() {
    // An address alone is a message, of the oldest kind.
    let three = |third| bundle_of(&[&size(8), B, &size(8), B, &size(third), A]);
    assert_mended(
        Mistake::ElementSize,
        &[
            (&pair(4, 8), &pair(12, 8), r#"element 0 "/a" is 4, and the element has 12 bytes"#),
            (&three(4), &three(12), r#"element 2 "/a" is 4, and the element has 12 bytes"#),
        ],
    );
}

#[test]
fn a_size_that_leads_to_the_next_element_is_not_too_small() {
    // The three ints that are absent could be read from the next element.
    let packet = bundle_of(&[&size(12), b"/a\0\0,iii\0\0\0\0", &size(8), B]);
    assert_explained(Mistake::Cut, &[(&packet, "promise 3, and the message ends after 0")]);
    assert_not_suspected(Mistake::ElementSize, &[&packet]);
}

#[test]
fn a_size_that_leads_to_a_later_element_may_still_be_too_large() {
    let with = |first| bundle_of(&[&size(first), A, &size(8), B, &size(8), B]);
    assert_mended(Mistake::ElementSize, &[(&with(24), &with(12), "the element has 12 bytes")]);
}

#[test]
fn an_absent_size_is_put_in() {
    let inner = nested(1, B);
    assert_mended(
        Mistake::ElementSize,
        &[
            (
                &bundle_of(&[A, &size(8), B]),
                &pair(12, 8),
                r#"element 0 "/a" lacks the size word in front of it"#,
            ),
            (
                &bundle_of(&[&size(12), A, B]),
                &pair(12, 8),
                r#"element 1 "/b" lacks the size word in front of it"#,
            ),
            (
                &nested(1, &bundle_of(&[B])),
                &nested(1, &inner),
                "lacks the size word in front of it",
            ),
        ],
    );
}

#[test]
fn an_inner_bundle_takes_all_that_it_can_unless_its_size_counts_itself() {
    let with = |stated| bundle_of(&[&size(stated), HEADER, &size(12), A, &size(8), B]);
    assert_mended(
        Mistake::ElementSize,
        &[
            (&with(-1), &with(44), "the size of element 0 is -1, and the element has 44 bytes"),
            (&with(36), &with(32), "has 32 bytes; a size does not count its own word"),
            (&with(20), &with(16), "has 16 bytes; a size does not count its own word"),
        ],
    );
}

#[test]
fn a_mistake_in_an_element_is_mended_with_the_sizes_measured_or_computed() {
    let short = b"/a\0,i\0\0\0\0\0\x01";
    let computed = bundle_of(&[&size(12), short, &size(8), B]);
    let last = bundle_of(&[&size(12), A, &size(7), b"/b\0,\0\0\0"]);
    assert_mended(
        Mistake::Padding,
        &[
            (&nested(3, short), &nested(3, A), "1 byte early"),
            (&computed, &pair(12, 8), "1 byte early"),
            (&last, &pair(12, 8), "1 byte early"),
        ],
    );
}

#[test]
fn an_element_is_not_searched_if_its_size_is_not_positive() {
    let with = |stated| bundle_of(&[&size(stated), DIRTY]);
    assert_eq!(
        [12, 0, -1].map(|size| is_suspected(Mistake::Dirty, &with(size))),
        [true, false, false]
    );
}

#[test]
fn a_sound_inner_bundle_is_not_searched_for_the_fault_after_it() {
    let after = |first: &[u8]| bundle_of(&[&size(first.len() as i32), first, &size(-1), B]);
    let reaches_into = |first| {
        let inside = 20..20 + <[u8]>::len(first);
        edits(&after(first), Dialect::Osc).iter().any(|edit| inside.contains(&edit.offset))
    };
    assert!(reaches_into(A));
    assert!(!reaches_into(HEADER));
}

#[test]
fn the_search_goes_as_deep_as_bundles_may_be_nested() {
    assert!(is_suspected(Mistake::Dirty, &nested(128, DIRTY)));
    assert!(!is_suspected(Mistake::Dirty, &nested(129, DIRTY)));
}

#[test]
fn a_bundle_that_is_cut_short_is_told_where_it_ends() {
    let then = |rest: &[&[u8]]| bundle_of(&[&size(8), B, &rest.concat()]);
    assert_explained(
        Mistake::Cut,
        &[
            (&then(&[b"\0\x01"]), "cut short, 2 bytes into the size of element 1"),
            (&then(&[&size(8)]), "cut short: element 1 has 0 of its 8 bytes"),
            (&then(&[&size(65_535), b"/b\0\0,i"]), r#"element 1 "/b" has 6 of its 65535 bytes"#),
        ],
    );
}

#[test]
fn a_bundle_is_cut_only_if_a_plausible_size_passes_its_end_and_a_packet_starts() {
    let is_cut = |stated, element: &[u8]| {
        let edits = edits(&bundle_of(&[&size(stated), element]), Dialect::Osc);
        edits.iter().any(|edit| edit.message.starts_with("the bundle is cut short"))
    };
    assert_eq!([11, 12, 13].map(|size| is_cut(size, DIRTY)), [false, false, true]);
    assert_eq!([65_535, 65_536].map(|size| is_cut(size, DIRTY)), [true, false]);
    assert!(!is_cut(16, b"\x01\x02\x03\x04"));
}

#[test]
fn noise_after_the_last_element_is_the_rest_of_a_buffer() {
    let packet = bundle_of(&[&size(12), A, &[0xcc; 12]]);
    let words = "a whole bundle of 32 bytes is followed by 12 bytes with no element, \
                 as when the whole buffer is passed";
    assert_explained(Mistake::Tail, &[(&packet, words)]);
}

#[test]
fn noise_is_no_tail_if_it_could_be_an_element_or_the_bundle_is_empty_or_nested() {
    let then = |noise: &[u8]| bundle_of(&[&size(12), A, &[0xcc; 4], noise]);
    assert_not_suspected(
        Mistake::Tail,
        &[
            &then(b"/\xcc\xcc\xcc"),
            &then(b",\xcc\xcc\xcc"),
            &then(b"#\xcc\xcc\xcc"),
            &bundle_of(&[&[0xcc; 8]]),
            &nested(1, &then(b"")),
        ],
    );
    assert!(is_suspected(Mistake::Tail, &then(b"\xcc/,#")));
}
