use super::*;

#[test]
fn a_size_in_front_of_a_packet_is_taken_off() {
    assert_mended(
        Mistake::Framed,
        &[
            (&[b"\0\0\0\x0c", A].concat(), A, "size word is still in front of the packet"),
            (&[b"\x0c\0\0\0", A].concat(), A, "little-endian order is in front of the packet"),
            (&[b"\0\x0c", A].concat(), A, "on a stream it has 32"),
            (&[b"\x0c\0", A].concat(), A, "on a stream it has 32"),
        ],
    );
}

#[test]
fn a_number_in_front_that_is_not_the_length_is_no_size() {
    for prefix in [&b"\0\0\0\x10"[..], b"\x08\0\0\0", b"\0\x0e", b"\x0d\0"] {
        assert_not_suspected(Mistake::Framed, &[&[prefix, A].concat()]);
    }
}

#[test]
fn a_slip_frame_is_opened_whether_or_not_its_sender_escaped() {
    let words = "still in its SLIP frame";
    assert_mended(
        Mistake::Framed,
        &[
            (&[b"\xc0", A, b"\xc0"].concat(), A, words),
            (&[A, b"\xc0"].concat(), A, words),
            (b"\xc0/a\0\0,i\0\0\0\0\xdb\xdc\xdb\xdd\xc0", b"/a\0\0,i\0\0\0\0\xc0\xdb", words),
            (b"\xc0/a\0\0,i\0\0\0\0\xdb\x01\xc0", b"/a\0\0,i\0\0\0\0\xdb\x01", words),
        ],
    );
    assert_not_suspected(Mistake::Framed, &[&[b"\xc0", A].concat()]);
}

#[test]
fn bytes_that_were_encoded_as_utf_8_become_single_again() {
    let (recoded, one) = (b"/a\0\0,f\0\0\x3f\xc2\x80\0\0", b"/a\0\0,f\0\0\x3f\x80\0\0");
    assert_mended(Mistake::Recoded, &[(recoded, one, "encoded as UTF-8")]);
}

#[test]
fn ascii_and_real_text_were_not_recoded() {
    let padded_by_characters = "/a\0\0,s\0\0é\0\0\0".as_bytes();
    let beyond_latin_1 = "/a\0\0,i\0\0\0\0\0€".as_bytes();
    assert_not_suspected(Mistake::Recoded, &[A, padded_by_characters, beyond_latin_1]);
}

#[test]
fn a_line_end_after_a_packet_is_taken_off() {
    let words = "text editors add one";
    assert_mended(
        Mistake::Tail,
        &[
            (&[A, b"\n"].concat(), A, words),
            (&[A, b"\r\n"].concat(), A, words),
            (&bundle_of(&[b"\n"]), HEADER, words),
        ],
    );
    assert_not_blamed(Mistake::Tail, &[&[A, b"\r"].concat(), &[A, b"\n\n"].concat()]);
}

#[test]
fn the_number_of_zeros_after_a_packet_says_where_they_came_from() {
    let buffer = "the whole buffer was passed, not the length used";
    let one = "message of 12 bytes is followed by 1 zero: `sizeof` a C string literal counts one";
    let in_bundle = alloc::format!("a whole bundle of 16 bytes is followed by 4 zeros: {buffer}");
    assert_mended(
        Mistake::Tail,
        &[
            (&[A, &[0; 1]].concat(), A, one),
            (&[A, &[0; 2]].concat(), A, "2 zeros: padding stops at the end of a word"),
            (&[A, &[0; 4]].concat(), A, "4 zeros: padding stops at the end of a word"),
            (&[A, &[0; 5]].concat(), A, buffer),
            (&bundle_of(&[&[0; 4]]), HEADER, &in_bundle),
        ],
    );
    assert_not_suspected(Mistake::Tail, &[&[A, b"\0\0\0\x01"].concat()]);
}

#[test]
fn packets_that_are_run_together_become_a_bundle() {
    let inner = bundle_of(&[&size(8), B]);
    for (packets, second) in [
        (&[A, B][..], r#"a second message, "/b", starts at 0xc"#),
        (&[B, A, B], r#"a second message, "/a", starts at 0x8"#),
        (&[A, &inner], "a second packet, a bundle, starts at 0xc"),
        (&[&inner, &inner, HEADER], "a second packet, a bundle, starts at 0x1c"),
    ] {
        let sized = packets.iter().map(|packet| [&size(packet.len() as i32), *packet].concat());
        let meant = bundle_of(&[&Vec::from_iter(sized).concat()]);
        let words = [second, "; send them apart, or each with its size in a bundle"].concat();
        assert_mended(Mistake::Several, &[(&packets.concat(), &meant, &words)]);
    }
}

#[test]
fn two_messages_in_one_element_have_no_sure_meaning() {
    let packet = bundle_of(&[&size(20), A, B]);
    assert_explained(Mistake::Several, &[(&packet, "each with its size in a bundle")]);
}

#[test]
fn what_follows_in_a_bundle_or_starts_like_no_packet_is_no_second_packet() {
    let message_in_bundle = bundle_of(&[&size(12), A, B]);
    let bundle_in_inner_bundle = bundle_of(&[&size(32), HEADER, HEADER]);
    let stray_text = [A, b"b\0\0\0,\0\0\0"].concat();
    assert_not_suspected(
        Mistake::Several,
        &[&message_in_bundle, &bundle_in_inner_bundle, &stray_text],
    );
}
