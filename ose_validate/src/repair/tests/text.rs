use super::*;

/// `name` as `strncpy` leaves it in a buffer of `len` bytes.
fn copied(name: &[u8], len: usize) -> Vec<u8> {
    let mut buffer = name.to_vec();
    buffer.resize(len, 0);
    buffer
}

#[test]
fn a_name_with_only_zeros_after_it_was_copied_as_a_c_string() {
    for (name, len) in [(&b"/a"[..], 12), (b"/a", 64), (b"/abc", 16), (b"#bundle", 24)] {
        assert_explained(Mistake::Zeroed, &[(&copied(name, len), "use `memcpy`")]);
    }
}

#[test]
fn one_word_of_zeros_or_an_odd_length_is_no_such_copy() {
    for (name, len) in [(&b"/a"[..], 8), (b"/abc", 12), (b"#bundle", 20), (b"/a", 13)] {
        assert_not_blamed(Mistake::Zeroed, &[&copied(name, len)]);
    }
}

#[test]
fn such_a_copy_has_the_name_of_a_packet_and_nothing_else() {
    let last_byte_set = b"/a\0\0\0\0\0\0\0\0\0\x01";
    assert_not_blamed(Mistake::Zeroed, &[&copied(b"a", 12), &copied(b"#bun", 24), last_byte_set]);
}

#[test]
fn a_replacement_character_outside_a_string_is_a_lost_byte() {
    for packet in [
        "/a\0\0,f\0\0?\u{fffd}\0\0",
        "/a\0\0,si\0x\0\0\0\0\0\0\u{fffd}",
        "#bundle\0\u{fffd}\0\0\0\0\0\0\0",
        // One such character may stand for several bytes.
        "/a\0\0,i\0\0\0\0\u{fffd}",
    ] {
        assert_explained(Mistake::Recoded, &[(packet.as_bytes(), "that value is lost")]);
    }
}

#[test]
fn a_string_may_have_a_replacement_character_of_its_own() {
    for packet in [
        "/a\0\0,s\0\0\u{fffd}\0\0\0",
        "/a\0\0,S\0\0\u{fffd}\0\0\0",
        "/a\0\0,si\0\u{fffd}\0",
        "/a\0\0,Si\0\u{fffd}\0",
    ] {
        assert_not_blamed(Mistake::Recoded, &[packet.as_bytes()]);
    }
}

#[test]
fn those_three_bytes_prove_nothing_in_a_packet_that_is_no_utf_8() {
    assert_not_blamed(Mistake::Recoded, &[b"/a\0\0,ii\0\xef\xbf\xbd\xff"]);
}
