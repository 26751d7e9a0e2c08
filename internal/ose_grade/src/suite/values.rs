//! Every tag, at the limits of its values and at every length.

use ose_ctosc::{Arg, Bundle, Message};
use ose_validate::words::Count;

use super::{Feature, SENTINEL, Vectors, alone, blob, letters};

pub(super) fn add(suite: &mut Vectors) {
    numbers(suite);
    lengths(suite);
    contents(suite);
    other_tags(suite);
}

fn numbers(suite: &mut Vectors) {
    let ints =
        [("zero", 0), ("one", 1), ("minus-one", -1), ("lowest", i32::MIN), ("highest", i32::MAX)];
    for (name, int) in ints {
        suite.add_argument(Feature::Int, &format!("int-{name}"), &format!("the int {int}"), int);
    }
    let longs = [
        ("zero", 0),
        ("minus-one", -1),
        ("above-32-bits", 0x1_8000_0002),
        ("above-53-bits", (1 << 53) + 1),
        ("lowest", i64::MIN),
        ("highest", i64::MAX),
    ];
    for (name, long) in longs {
        suite.add_argument(
            Feature::Long,
            &format!("long-{name}"),
            &format!("the long {long}"),
            long,
        );
    }
    let reals = [
        ("zero", 0.0, 0.0),
        ("minus-zero", -0.0, -0.0),
        ("tenth", 0.1, 0.1),
        ("negative", -1.5, -1.5),
        ("lowest", f32::MIN, f64::MIN),
        ("highest", f32::MAX, f64::MAX),
        ("subnormal", f32::from_bits(1), f64::from_bits(1)),
        ("infinity", f32::INFINITY, f64::INFINITY),
        ("minus-infinity", f32::NEG_INFINITY, f64::NEG_INFINITY),
        ("nan", f32::from_bits(0x7fc << 20), f64::from_bits(0x7ff8 << 48)),
    ];
    for (name, float, double) in reals {
        let (float_is, double_is) =
            (format!("the float {float:?}"), format!("the double {double:?}"));
        suite.add_argument(Feature::Float, &format!("float-{name}"), &float_is, float);
        suite.add_argument(Feature::Double, &format!("double-{name}"), &double_is, double);
    }
}

fn lengths(suite: &mut Vectors) {
    let string: fn(usize) -> Arg = |len| letters(len).into();
    let kinds = [
        (Feature::String, "string", string),
        (Feature::Blob, "blob", blob),
        (Feature::Symbol, "symbol", |len| Arg::symbol(letters(len))),
    ];
    for (feature, noun, make) in kinds {
        let words =
            |len| (format!("{noun}-length-{len}"), format!("a {noun} of {}", Count(len, "byte")));
        for len in [0, 1, 2, 3, 4, 5, 6, 7, 8, 255, 256, 1000] {
            let (name, what) = words(len);
            suite.add_argument(feature, &name, &what, make(len));
        }
        for len in 0..=4 {
            let (name, what) = words(len);
            suite.add(
                feature,
                &format!("{name}.last"),
                &format!("{what} ends the packet"),
                alone(make(len)),
            );
            let bundle =
                Bundle::immediate().elements([alone(make(len)), Message::new("/b").arg(SENTINEL)]);
            let about = format!("{what} ends an element, and another follows");
            suite.add(feature, &format!("{name}.first-element"), &about, bundle);
        }
    }
}

fn contents(suite: &mut Vectors) {
    let printable: String = (' '..='~').collect();
    for (name, what, text) in [
        ("string-printable", "every printable character", printable.as_str()),
        ("string-controls", "a string with a tab and a line end", "a\tb\r\n"),
        ("string-digits", "a string that looks like a number", "42"),
        ("string-like-tags", "a string that looks like type tags", ",if"),
        ("string-like-marker", "a string that looks like a bundle's marker", "#bundle"),
    ] {
        suite.add_argument(Feature::String, name, what, text);
    }
    for (name, what, arg) in [
        ("blob-zeros", "a blob of zeros", Arg::blob([0; 5])),
        ("blob-every-byte", "a blob of every byte", Arg::blob(Vec::from_iter(0..=255))),
        ("blob-of-bundle", "a blob that holds a bundle", Arg::packet(Bundle::immediate())),
    ] {
        suite.add_argument(Feature::Blob, name, what, arg);
    }
    for (feature, noun, arg) in
        [(Feature::String, "string", "x".into()), (Feature::Blob, "blob", blob(1))]
    {
        let about = format!("a {noun}, then the int 0, which could pass for padding");
        suite.add(feature, &format!("{noun}-then-zero"), &about, alone(arg).arg(0).arg(SENTINEL));
    }
}

fn other_tags(suite: &mut Vectors) {
    use Feature::{Char, Flag, Midi, Rgba, Time};
    for (feature, name, arg) in [
        (Char, "char-letter", 'A'.into()),
        (Char, "char-lowest", '\0'.into()),
        (Char, "char-highest", '\x7f'.into()),
        (Time, "time-zero", Arg::time(0, 0)),
        (Time, "time-immediate", Arg::time(0, 1)),
        (Time, "time-half-second", Arg::time(0xe900_0000, 1 << 31)),
        (Time, "time-highest", Arg::time(u32::MAX, u32::MAX)),
        (Rgba, "rgba-lowest", Arg::rgba(0, 0, 0, 0)),
        (Rgba, "rgba-order", Arg::rgba(0xff, 0x80, 0x01, 0xc0)),
        (Rgba, "rgba-highest", Arg::rgba(0xff, 0xff, 0xff, 0xff)),
        (Midi, "midi-lowest", Arg::midi(0, 0, 0, 0)),
        (Midi, "midi-note-on", Arg::midi(1, 0x90, 60, 127)),
        (Midi, "midi-highest", Arg::midi(0xff, 0xff, 0xff, 0xff)),
        (Flag, "true", true.into()),
        (Flag, "false", false.into()),
        (Flag, "nil", Arg::nil()),
        (Flag, "impulse", Arg::impulse()),
    ] {
        suite.add_argument(feature, name, &format!("the value {arg}"), arg);
    }
    for (feature, noun, arg) in [
        (Feature::Long, "long", 2_i64.into()),
        (Feature::Double, "double", 2.5_f64.into()),
        (Time, "time", Arg::time(0xe900_0000, 0)),
    ] {
        let about = format!("a {noun} at an offset that is no multiple of 8, then an int");
        let message = Message::new("/abc").args([arg, SENTINEL.into()]);
        suite.add(feature, &format!("{noun}-unaligned"), &about, message);
    }
    suite.add(Flag, "true.last", "a tag with no data ends the packet", alone(true));
}
