//! The notation against bytes worked out by hand. Each case goes through the macro and the text parser.

use ose_ctosc::{Arg, Bundle, Message, Packet, encode};
use ose_fixtures::{assert_osc_eq, osc};

macro_rules! gives {
    ({ $($notation:tt)* } $hex:literal) => {{
        const BYTES: &[u8] = &osc! { $($notation)* };
        let expected = hex::decode($hex.replace(' ', "")).unwrap();
        assert_eq!(BYTES, expected, "macro: {}", stringify!($($notation)*));
        assert_eq!(encode(stringify!($($notation)*)).unwrap(), expected, "text: {}", stringify!($($notation)*));
    }};
}

#[test]
fn the_two_examples_of_the_specification() {
    #[rustfmt::skip]
    let oscillator = [
        0x2f, 0x6f, 0x73, 0x63,  0x69, 0x6c, 0x6c, 0x61,  0x74, 0x6f, 0x72, 0x2f,  0x34, 0x2f, 0x66, 0x72,
        0x65, 0x71, 0x75, 0x65,  0x6e, 0x63, 0x79, 0x00,  0x2c, 0x66, 0x00, 0x00,  0x43, 0xdc, 0x00, 0x00,
    ];
    #[rustfmt::skip]
    let foo = [
        0x2f, 0x66, 0x6f, 0x6f,  0x00, 0x00, 0x00, 0x00,  0x2c, 0x69, 0x69, 0x73,  0x66, 0x66, 0x00, 0x00,
        0x00, 0x00, 0x03, 0xe8,  0xff, 0xff, 0xff, 0xff,  0x68, 0x65, 0x6c, 0x6c,  0x6f, 0x00, 0x00, 0x00,
        0x3f, 0x9d, 0xf3, 0xb6,  0x40, 0xb5, 0xb2, 0x2d,
    ];
    assert_eq!(osc! { "/oscillator/4/frequency"(440.0) }, oscillator);
    assert_eq!(osc! { "/foo"(1000, -1, "hello", 1.234, 5.678) }, foo);
}

#[test]
fn numbers() {
    gives!({ ""(1, -7, 0x10, 1i32, 0b11, 0o17, 1_000) } "00000000 2c696969 69696969 00000000 00000001 fffffff9 00000010 00000001 00000003 0000000f 000003e8");
    gives!({ ""(-2147483648, 2147483647) } "00000000 2c696900 80000000 7fffffff");
    gives!({ ""(1.5, 1.5f32, 2f32, -0.0, 1e-45, 0.0e9) } "00000000 2c666666 66666600 3fc00000 3fc00000 40000000 80000000 00000001 00000000");
    gives!({ ""(f32_bits(0x7fc00001), f64_bits(0xfff0000000000002)) } "00000000 2c666400 7fc00001 fff00000 00000002");
    gives!({ ""(-2i64, 0.1f64, -1f64) } "00000000 2c686464 00000000 ffffffff fffffffe 3fb99999 9999999a bff00000 00000000");
    gives!({ ""(255u8, 4294967295u32, 0xfffffffffffffffeu64) } "00000000 2c436b48 00000000 000000ff ffffffff ffffffff fffffffe");
}

#[test]
fn a_float_is_rounded_once() {
    // Through f64 this would land on the midpoint, and then round down to 1.0.
    gives!({ ""(1.00000005960464477539062500000001) } "00000000 2c660000 3f800001");
}

#[test]
fn the_other_fixed_types() {
    gives!({ ""(true, false, nil, impulse) } "00000000 2c54464e 49000000");
    gives!({ ""('c', 'é', char_bits(0xffffffff)) } "00000000 2c636363 00000000 00000063 000000e9 ffffffff");
    gives!({ ""(time(1, 2), time(immediate), time(immediate,)) } "00000000 2c747474 00000000 00000001 00000002 00000000 00000001 00000000 00000001");
    gives!({ ""(rgba(1, 2, 3, 255), midi(0, 0x90, 60, 127,)) } "00000000 2c726d00 010203ff 00903c7f");
    gives!({ ""([1, [], [nil]], 2) } "00000000 2c5b695b 5d5b4e5d 5d690000 00000001 00000002");
}

#[test]
fn strings_and_blobs_of_each_length() {
    gives!({ "/ab"("", "a", "abc", "abcd") } "2f616200 2c737373 73000000 00000000 61000000 61626300 61626364 00000000");
    gives!({ "/abc"(symbol("x"), string(b"\xff"), r"\n", string(zeros(0))) } "2f616263 00000000 2c537373 73000000 78000000 ff000000 5c6e0000 00000000");
    gives!({ ""(b"", b"\x01", b"abcd", b"abcde") } "00000000 2c626262 62000000 00000000 00000001 01000000 00000004 61626364 00000005 61626364 65000000");
    gives!({ ""(blob(hex("01 fF02")), blob(zeros(5)), hex("03")) } "00000000 2c626262 00000000 00000003 01ff0200 00000005 00000000 00000000 00000001 03000000");
    gives!({ ""(blob(bundle {}), blob("/a"()), blob(b"x")) } "00000000 2c626262 00000000 00000010 2362756e 646c6500 00000000 00000000 00000008 2f610000 2c000000 00000001 78000000");
}

#[test]
fn bundles_and_size_words() {
    gives!({ bundle {} } "2362756e 646c6500 00000000 00000000");
    gives!({ bundle(3, 4) { "/a"(), bundle(immediate) {}, }, } "2362756e 646c6500 00000003 00000004 00000008 2f610000 2c000000 00000010 2362756e 646c6500 00000000 00000001");
    gives!({ sized "/a"() } "00000008 2f610000 2c000000");
    gives!({ sized "/a"(), size(1) "/b"(), raw(b"x") } "00000008 2f610000 2c000000 00000001 2f620000 2c000000 78");
}

#[test]
fn each_modifier_breaks_one_thing() {
    gives!({ bundle { size(-1) "/a"() } } "2362756e 646c6500 00000000 00000000 ffffffff 2f610000 2c000000");
    gives!({ sized size(0xfffffffe) "/a"() } "fffffffe 2f610000 2c000000");
    gives!({ "/a"(size(9) b"x", b"y" pad(b"!")) } "2f610000 2c626200 00000009 78000000 00000001 7921");
    gives!({ "/a" pad(b"\0x") ("two" pad(b"X")) } "2f610078 2c730000 74776f58");
    gives!({ "/a" tags(",ii") (1) } "2f610000 2c696900 00000001");
    gives!({ "/a" tags(",i") pad(b"\0x") (1) } "2f610000 2c690078 00000001");
    gives!({ "/a" tags(none) (1) } "2f610000 00000001");
    gives!({ "/a"(raw(b"x"), 1) } "2f610000 2c690000 78000000 01");
    gives!({ bundle { raw(b"x"), size(4) raw(b"y") } } "2362756e 646c6500 00000000 00000000 78000000 0479");
    gives!({ raw(b"") } "");
}

#[test]
fn the_builder_has_the_modifiers_too() {
    let message = Message::new("/a")
        .pad(b"\0x")
        .tags(",q")
        .arg(Arg::blob(b"y").size(9).pad(b"!"))
        .arg(Arg::raw(b"z"));
    let built = Packet::from(
        Bundle::immediate()
            .element(Packet::from(message).size(3))
            .element(Message::new("").no_tags()),
    );
    let expected = osc! { sized bundle(immediate) { size(3) "/a" pad(b"\0x") tags(",q") (size(9) b"y" pad(b"!"), raw(b"z")), "" tags(none) () } };
    assert_osc_eq!(built.sized().encode().unwrap(), expected);
}

#[test]
fn the_builder_refuses_what_the_notation_does() {
    let error = |arg: Arg| Message::new("/a").arg(arg).encode().unwrap_err().to_string();
    assert!(error("a\0b".into()).contains("NUL"));
    assert!(error(Arg::from(1).pad(b"")).contains("`pad`"));
    assert!(error(Arg::from("x").size(1)).contains("`size`"));
}

#[test]
fn expressions_fill_fixed_holes() {
    let (n, out, value) = (3, 4_u8, 5.5);
    let filled = osc! {
        bundle(n as u32, 1) {
            "/a"(i32(n - 4), f32(value), i64(1 << 40), f64(0.1), u8(out), u32(7), u64(8), char('x'), [bool(n > 2), bool(n > 3)]),
            "/b"(time(1, n as u32), midi(0, 0x90, out + 1, 127), f32_bits(f32::NAN.to_bits()),),
        }
    };
    let written = osc! {
        bundle(3, 1) {
            "/a"(-1, 5.5, 1099511627776i64, 0.1f64, 4u8, 7u32, 8u64, 'x', [true, false]),
            "/b"(time(1, 3), midi(0, 0x90, 5, 127), f32_bits(0x7fc00000)),
        }
    };
    assert_eq!(filled, written);
}

#[test]
fn holes_are_evaluated_once_and_in_order() {
    let mut count = 0;
    let mut next = || {
        count += 1;
        count
    };
    assert_eq!(osc! { ""(i32(next()), bool(next() == 2), i32(next())) }, osc! { ""(1, true, 3) });
}

#[test]
fn constants_fill_holes_of_any_length() {
    const ADDRESS: &str = "/four";
    const ARRAY: [u8; 3] = [1, 2, 3];
    const SLICE: &[u8] = b"abcd";
    const INNER: [u8; 12] = osc! { "/a"(1) };
    const fn numbered(n: i32) -> [u8; 112] {
        osc! {
            sized bundle {
                str(ADDRESS)(str("abcd"), bytes(ARRAY), i32(n), blob(packet(&INNER)), string(bytes(SLICE)) pad(bytes(b"\0\0\0!"))),
                packet(INNER),
                packet(osc! { str("")(bool(true)) }),
            }
        }
    }
    const FILLED: [u8; 112] = numbered(9);
    let written = osc! {
        sized bundle { "/four"("abcd", b"\x01\x02\x03", 9, blob("/a"(1)), "abcd" pad(b"\0\0\0!")), "/a"(1), ""(true) }
    };
    assert_osc_eq!(FILLED, written);
}

#[test]
fn the_macro_works_inside_macro_rules_and_under_another_name() {
    macro_rules! message {
        ($address:literal, $literal:literal, $any:expr, $hole:expr, $word:ident) => {
            renamed_macros::osc! { $address($literal, $any, i32($hole * 2), $word, time($hole, 0)) }
        };
    }
    macro_rules! typed {
        ($type:ty, $constant:expr) => {
            osc! { ""(i32(<$type>::new().len() as i32), bytes($constant.as_bytes())) }
        };
    }
    assert_eq!(typed!(Vec<u8>, &"x"), osc! { ""(0, b"x") });
    assert_eq!(message!("/a", -1, -2.5, 1 + 2, nil), osc! { "/a"(-1, -2.5, 6, nil, time(3, 0)) });
}

#[test]
fn comments_and_line_ends_do_not_count() {
    let clean = encode("bundle {\n\"/a\"(r\"x\ny\") }").unwrap();
    let saved = "\u{feff}//! top\r\n\r\nbundle { /* a */ // b\r\n/// c\r\n\"/a\"(r\"x\r\ny\"), }\r\n/// end";
    assert_eq!(encode(saved).unwrap(), clean);
    assert_eq!(encode("sized \"/a\"(), // b\rsized \"/c\"()").unwrap_err().column(), Some(19));
}

#[test]
fn a_large_packet_is_whole() {
    static LARGE: [u8; 1_048_588] = osc! { "/a"(blob(zeros(1048576))) };
    assert_eq!(LARGE[..12], *b"/a\0\0,b\0\0\0\x10\0\0");
}

#[test]
fn nesting_stops_at_128_levels() {
    for (before, open, close, after) in [
        ("", "bundle {", "}", ""),
        ("\"\"(", "[", "]", ")"),
        ("\"\"(", "blob(\"\"(", "))", ")"),
        ("\"\"(", "blob(bundle { \"\"(", ") })", ")"),
    ] {
        let nested = |depth: usize| {
            encode(&format!("{before}{}{}{after}", open.repeat(depth), close.repeat(depth)))
        };
        assert!(nested(128).is_ok(), "{open}");
        for depth in [129, 50_000] {
            let error = nested(depth).unwrap_err();
            assert_eq!(error.message(), "nesting passes the limit of 128 levels");
            assert!(
                error.column().unwrap() > 128 * open.len(),
                "{open}: the error is at the level that is too deep"
            );
        }
    }
}

#[test]
fn an_operand_may_have_a_suffix() {
    let suffixed = encode("\"\"(rgba(1i32, 2i64, 3u8, 4u32), char_bits(5u64))").unwrap();
    assert_eq!(suffixed, b"\0\0\0\0,rc\0\x01\x02\x03\x04\0\0\0\x05");
}

#[test]
fn siblings_are_no_nesting() {
    assert!(encode(&format!("bundle {{ {} }}", "bundle {},".repeat(200))).is_ok());
}

#[test]
fn the_builder_stops_at_128_levels_without_overflowing_the_stack() {
    let bundles = |depth: usize| {
        (1..depth).fold(Bundle::new(), |inner, _| Bundle::new().element(inner)).encode()
    };
    let arrays = |depth: usize| {
        Message::new("").arg((0..depth).fold(Arg::nil(), |inner, _| Arg::array([inner]))).encode()
    };
    let blobs = |depth: usize| {
        (0..depth)
            .fold(Message::new(""), |inner, _| Message::new("").arg(Arg::packet(inner)))
            .encode()
    };
    for nested in [&bundles as &dyn Fn(usize) -> _, &arrays, &blobs] {
        assert!(nested(128).is_ok());
        assert!(nested(129).is_err() && nested(200_000).is_err());
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert_eq!(encode("raw(zeros(268435456))").unwrap().len(), 256 << 20);
    assert_eq!(
        encode("sized raw(zeros(268435453))").unwrap_err().message(),
        "the bytes pass the limit of 256 MiB"
    );
    let spaced = |len: usize| encode(&("\"\"()".to_owned() + &" ".repeat(len - 4)));
    assert!(spaced(16 << 20).is_ok());
    assert_eq!(
        spaced((16 << 20) + 1).unwrap_err().to_string(),
        "the notation passes the limit of 16 MiB"
    );
}

#[test]
fn a_hole_is_any_rust_expression() {
    const fn pick<A, B>() -> u32 {
        (size_of::<A>() + size_of::<B>()) as u32
    }
    assert_eq!(osc! { ""(time(pick::<u8, u8>(), 4)) }, osc! { ""(time(2, 4)) });
}
