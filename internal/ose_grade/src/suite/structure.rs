//! Addresses, lists of arguments, arrays and bundles, and the packets that draw a warning.

use ose_ctosc::{Arg, Bundle, Message, Packet};
use ose_validate::words::Count;

use super::{Feature, SENTINEL, Vectors, alone, blob, letters};
use crate::Class;
use crate::feature::{MISSING_TAGS, NAMES, TIME_TAGS};
use crate::weak_spot::WeakSpot;

/// In 2023, so no library waits for it, and exact as a double.
const SECONDS: u32 = 0xe900_0000;

pub(super) fn add(suite: &mut Vectors) {
    addresses(suite);
    arguments(suite);
    arrays(suite);
    bundles(suite);
    utf8(suite);
    doubtful(suite);
}

fn at(address: &str) -> Message {
    Message::new(address).arg(SENTINEL)
}

fn addresses(suite: &mut Vectors) {
    for len in [1, 2, 3, 4, 5, 6, 7, 8, 200] {
        let (name, about) =
            (format!("address-length-{len}"), format!("an address of {}", Count(len, "byte")));
        suite.add(Feature::Address, &name, &about, at(&format!("/{}", letters(len - 1))));
    }
    for (name, about, address) in [
        ("address-parts", "an address of several parts", "/oscillator/4/frequency"),
        ("address-punctuation", "an address with punctuation", "/a-b_c.d:e@f"),
        ("address-capitals", "an address with capitals", "/Mixer/LFO"),
        ("address-wildcards", "a pattern with wildcards", "/*/a?"),
        ("address-class", "a pattern with classes", "/ch/[1-4]/[!ab]"),
        ("address-alternatives", "a pattern with a comma in braces", "/{left,right}/gain"),
    ] {
        suite.add(Feature::Address, name, about, at(address));
    }
}

fn arguments(suite: &mut Vectors) {
    for count in [0, 1, 2, 3, 4, 5, 6, 7, 8, 100] {
        let about =
            format!("{}, so the type tags have {}", Count(count, "int"), Count(count + 1, "byte"));
        let message = Message::new("/a").args(1..=count as i32);
        suite.add(Feature::Arguments, &format!("arguments-{count}"), &about, message);
    }
    let core = || alone(1).arg(2.5_f32).arg("three").arg(blob(3));
    suite.add(Feature::Arguments, "arguments-core", "every core tag", core().arg(SENTINEL));
    let strings = Message::new("/a").args((0..=4).map(letters)).arg(SENTINEL);
    suite.add(Feature::Arguments, "arguments-strings", "strings of every length in a row", strings);
    let blobs = Message::new("/a").args((1..=4).map(blob)).arg(SENTINEL);
    suite.add(Feature::Arguments, "arguments-blobs", "blobs of every length in a row", blobs);
    let every = core()
        .args([4_i64.into(), Arg::time(SECONDS, 0), 5.5_f64.into(), Arg::symbol("six"), '7'.into()])
        .args([Arg::rgba(1, 2, 3, 4), Arg::midi(1, 0x80, 60, 0), true.into(), false.into()])
        .args([Arg::nil(), Arg::impulse(), Arg::array([8]), SENTINEL.into()]);
    suite.add(Feature::Arguments, "arguments-every-tag", "every tag in one message", every);
}

fn arrays(suite: &mut Vectors) {
    let empty = || Arg::array([0; 0]);
    for (name, what, array) in [
        ("array-empty", "an empty array", empty()),
        ("array-ints", "an array of ints", Arg::array([1, 2, 3])),
        (
            "array-mixed",
            "an array of a string and a float",
            Arg::array([Arg::from("x"), 1.5_f32.into()]),
        ),
        ("array-nested", "an array in an array", Arg::array([1.into(), Arg::array([2]), 3.into()])),
        ("array-nested-empty", "an empty array in an array", Arg::array([empty()])),
    ] {
        suite.add_argument(Feature::Array, name, what, array);
    }
    let two = alone(Arg::array([1])).arg(Arg::array([2]));
    suite.add(Feature::Array, "array-twice", "two arrays end the packet", two);
}

fn bundles(suite: &mut Vectors) {
    let now = Bundle::immediate;
    let one = |bundle: Bundle| bundle.element(at("/a"));
    let deep = (1..8).fold(one(now()), |inner, _| now().element(inner));
    for (name, about, bundle) in [
        ("empty", "a bundle with no elements", now()),
        ("one", "a bundle with one message", one(now())),
        ("two", "a bundle with two messages", one(now()).element(Message::new("/b").arg("x"))),
        ("many", "a bundle with 40 messages", now().elements((1..=40).map(alone))),
        ("long-element", "an element of over 255 bytes", one(now().element(alone(blob(1000))))),
        ("no-arguments", "an element with no arguments", one(now().element(Message::new("/b")))),
        ("time-zero", "the time tag 0", one(Bundle::new())),
        ("time-half-second", "a time tag with half a second", one(Bundle::at(SECONDS, 1 << 31))),
        (
            "time-every-bit",
            "a time tag that needs all 64 bits",
            one(Bundle::at(SECONDS + 1, 0x1234_5679)),
        ),
        ("nested", "a bundle in a bundle", now().element(one(now()))),
        ("nested-empty", "an empty bundle in a bundle", now().element(now())),
        (
            "nested-then-message",
            "a message after an inner bundle",
            now().element(one(now())).element(at("/b")),
        ),
        (
            "message-then-nested",
            "an inner bundle after a message",
            now().element(at("/b")).element(one(now())),
        ),
        ("nested-twice", "two bundles in a bundle", now().elements([one(now()), one(now())])),
        (
            "nested-later",
            "an inner bundle with a later time",
            Bundle::at(SECONDS, 0).element(one(Bundle::at(SECONDS + 1, 0))),
        ),
        ("nested-deep", "eight bundles, each in the last", deep),
    ] {
        suite.add(Feature::Bundle, &format!("bundle-{name}"), about, bundle);
    }
    suite.reclass(&["bundle-time-zero", "bundle-time-half-second"], Class::Core, TIME_TAGS);
    // A library that keeps time as a double loses the lowest bits.
    suite.reclass(&["bundle-time-every-bit"], Class::Optional, TIME_TAGS);
}

/// Each has more bytes than characters, and most have more words than their characters would fill.
fn utf8(suite: &mut Vectors) {
    for (name, what, arg) in [
        ("string-utf8", "a string in UTF-8", "café".into()),
        ("string-utf8-two-bytes", "a string of three characters of two bytes", "äöü".into()),
        ("string-utf8-three-bytes", "a string of one character of three bytes", "€".into()),
        (
            "string-utf8-four-bytes",
            "a string of a character that takes two units in UTF-16",
            "𝄞".into(),
        ),
        ("symbol-utf8", "a symbol in UTF-8", Arg::symbol("ñ")),
    ] {
        suite.add_argument(Feature::Utf8, name, what, arg);
    }
    suite.add(Feature::Utf8, "address-utf8", "an address in UTF-8", at("/音量"));
}

fn doubtful(suite: &mut Vectors) {
    let then_int = |arg: Arg| Packet::from(alone(arg).arg(SENTINEL));
    let untagged = || Message::new("/a").no_tags();
    let earlier = Bundle::at(SECONDS, 0).element(Bundle::immediate().element(at("/a")));
    for (name, about, packet) in [
        ("no-tags", "a message with only an address", untagged().into()),
        (
            "no-tags.first-element",
            "an element with only an address",
            Bundle::immediate().elements([untagged(), at("/b")]).into(),
        ),
        ("char-above-127", "a character that is not ASCII", then_int('é'.into())),
        (
            "char-first-byte",
            "a character in the first of its four bytes",
            then_int(Arg::char_bits(0x41 << 24)),
        ),
        ("bundle-nested-earlier", "an inner bundle with an earlier time", earlier.into()),
        ("address-space", "an address with a space", at("/layer 1").into()),
        ("address-comma", "an address with a comma outside braces", at("/a,b").into()),
        ("address-tab", "an address with a tab", at("/a\tb").into()),
        ("address-open-bracket", "a pattern that never closes its bracket", at("/ch/[1-4").into()),
    ] {
        suite.add(Feature::Doubtful, name, about, packet);
    }
    suite.reclass(&["no-tags", "no-tags.first-element"], Class::Optional, MISSING_TAGS);
    suite.reclass(&["bundle-nested-earlier"], Class::Optional, TIME_TAGS);
    suite.reclass(
        &["address-space", "address-comma", "address-tab", "address-open-bracket"],
        Class::Optional,
        NAMES,
    );
    // "An ascii character, sent as 32 bits" says neither where it lies nor what any other is.
    suite.reclass(&["char-first-byte", "char-above-127"], Class::Open, Feature::Char.basis());
    let untagged = suite.named("no-tags.first-element");
    untagged.weak_spot = Some(WeakSpot::new(untagged.packet(), vec![0], true));
}
