//! The cause that the reader names, held against the fault that the writer planted.

use std::collections::BTreeMap;

use ose_ctosc::generate::Generator;
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_ctosc::variants::{Fault, WrongSize};
use ose_ctosc::{Packet, Variant};
use ose_fixtures::{osc, vectors};
use ose_validate::{Cause, Dialect, Mistake, validate};

fn cause(bytes: &[u8]) -> Option<Cause> {
    let report = validate(bytes, Dialect::Osc);
    let cause = report.cause_of(report.first_error()?)?;
    if let Some(meant) = &cause.meant {
        assert!(validate(meant, Dialect::Osc).is_ok(), "{}", cause.message);
    }
    Some(cause.clone())
}

/// Where two faults give the same bytes, the reader's one sentence names both.
fn names(cause: &Cause, fault: Fault) -> bool {
    use Fault::*;
    let right: &[Mistake] = match fault {
        Empty => &[],
        SizePrefix | SlipFrame => &[Mistake::Framed],
        OneNul | TwoNuls | LineFeed | ZeroWord => &[Mistake::Tail],
        UntaggedInt => &[Mistake::Untagged],
        SecondMessage => &[Mistake::Several],
        NoSlash | LeadingSpace => &[Mistake::Slash],
        IntegerAddress => &[Mistake::IntegerAddress],
        AddressUnpadded | AddressNoNul | TagsUnpadded | TagsNoNul | Unpadded | UnpaddedAtEnd
        | NoNul | Overpadded => &[Mistake::Padding],
        AddressDirty | TagsDirty | Dirty => &[Mistake::Dirty],
        NoTags | EmptyTags => &[Mistake::NoTags],
        NoComma | Semicolon | SecondComma => &[Mistake::Comma],
        UnknownFirstTag | UnknownLastTag => &[Mistake::UnknownTag],
        NeverClosed | NeverOpened | Reversed => &[Mistake::Bracket],
        PromisedInt | PromisedString | PromisedBlob | Absent | EndsAfterSize | EndsWithinSize => {
            &[Mistake::Cut]
        }
        AddressCut | TagsCut | Cut => &[Mistake::Cut, Mistake::Unterminated, Mistake::BlobOverrun],
        MarkerMisspelt | MarkerInCapitals | MarkerNoNul | MarkerRunsOn => &[Mistake::Marker],
        NoTimeTag | TimeTagCut => &[Mistake::TimeTag],
        BlobSize(WrongSize::PastTheEnd) => &[Mistake::BlobOverrun],
        BlobSize(_) => &[Mistake::BlobSize],
        ElementSize(_) => &[Mistake::ElementSize],
    };
    right.contains(&cause.mistake)
        || (fault == ZeroWord && cause.message.contains("zeros follow a whole message"))
        || (fault == Cut && cause.message.contains("or else the message is cut short"))
}

fn packets() -> Vec<Packet> {
    let mut generator = Generator::new(7, false);
    let generated = (0..150).map(|index| {
        match generator.items(&[[Kind::Message, Kind::Bundle][index % 2]]).remove(0) {
            Item::Packet(packet) => packet,
            _ => unreachable!(),
        }
    });
    let suite = vectors().filter(|vector| vector.is_for_encoders());
    let all = generated.chain(suite.map(|vector| vector.packet().clone()));
    all.filter(|packet| packet.encode().unwrap().len() < 200).collect()
}

/// `--nocapture` prints the share, and what was named in place of each fault that was missed.
#[test]
fn the_planted_fault_is_named() {
    let (mut named, mut all, mut missed) = (0, 0, BTreeMap::<_, (usize, String)>::new());
    for packet in packets() {
        let is_judged = |variant: &Variant| variant.fault != Fault::Empty;
        for variant in packet.variants().unwrap().filter(is_judged) {
            let cause = cause(&variant.packet().encode().unwrap());
            all += 1;
            if cause.as_ref().is_some_and(|cause| names(cause, variant.fault)) {
                named += 1;
            } else {
                let mistake = format!("{:?}", cause.map(|cause| cause.mistake));
                missed
                    .entry((variant.fault, mistake))
                    .or_insert((0, variant.packet().to_string()))
                    .0 += 1;
            }
        }
    }
    for ((fault, mistake), (count, example)) in &missed {
        println!("{count:5} {fault:?} as {mistake}: {example:.150}");
    }
    println!("{named} of {all} named");
    assert!(all > 10_000 && named * 100 >= all * 97, "{named} of {all}");
}

#[test]
fn a_sender_s_habit_is_one_cause() {
    for (sent, meant, words) in [
        (&b"/a\0,si\0hello\0\0\0\0\x07"[..], &osc! { "/a"("hello", 7) }[..], "1 more place"),
        (
            &osc! { bundle { size(0x0c000000) "/a"(1), size(0x10000000) "/b"(size(0x01000000) b"x") } },
            &osc! { bundle { "/a"(1), "/b"(b"x") } },
            "little-endian order; OSC is big-endian; the same in 2 more places",
        ),
        (
            &osc! { bundle { size(16) "/a"(1), size(16) "/b"(2) } },
            &osc! { bundle { "/a"(1), "/b"(2) } },
            "does not count its own word",
        ),
        (
            &osc! { bundle { raw(b"/a\0\0,\0\0\0/b\0\0,\0\0\0") } },
            &osc! { bundle { "/a"(), "/b"() } },
            "lacks the size word",
        ),
        (
            b"#bundle\0\0\0\0\x08/a\0\0,\0\0\0",
            &osc! { bundle(immediate) { "/a"() } },
            "lacks its time tag",
        ),
        (
            &osc! { bundle { size(16) "/a"(b"x" pad(b"")), "/b"() } },
            &osc! { bundle { "/a"(b"x"), "/b"() } },
            "lacks its 3 bytes",
        ),
        (b"\0\x08/xy\0,\0\0\0", &osc! { "/xy"() }, "16 bits"),
        (b"/a\0\0,f\0\0\x3f\xc2\x80\0\0", &osc! { "/a"(1.0) }, "encoded as UTF-8"),
        (
            &osc! { "/a"("café" pad(b"\0\0\0\0"), 0x01020304) },
            &osc! { "/a"("café", 0x01020304) },
            "4 zeros after it",
        ),
        (&osc! { "/a" tags(",ff") (0.5f64, 0.1f64) }, &osc! { "/a"(0.5f64, 0.1f64) }, "doubles"),
    ] {
        let cause = cause(sent).expect(words);
        assert!(cause.message.contains(words), "{}", cause.message);
        assert_eq!(cause.meant.as_deref(), Some(meant), "{words}");
    }
}

#[test]
fn the_numbers_tell_missing_padding_from_a_cut() {
    for whole in [
        &osc! { "/a"(1, 2, 3) }[..],
        &osc! { "/a"(5, 0.5) },
        &osc! { "/a"(0, 7, -1) },
        &osc! { "/a"(2631, "hello", 7, 0.0) },
    ] {
        for lost in 1..4 {
            let cause = cause(&whole[..whole.len() - lost]).unwrap();
            assert_eq!(cause.mistake, Mistake::Cut, "{}", cause.message);
        }
    }
    for (sent, meant, is_in_doubt) in [
        (&b"/a\0\0,iii\0\0\0\0\x01\0\0\0\x02\0\0\0\x03"[..], &osc! { "/a"(1, 2, 3) }[..], false),
        (b"/a\0\0,if\0\0\0\x05\x3f\0\0\0", &osc! { "/a"(5, 0.5) }, false),
        (b"/a\0\0,i\0\0\0\0\x05", &osc! { "/a"(5) }, true),
    ] {
        let cause = cause(sent).unwrap();
        assert_eq!(cause.meant.as_deref(), Some(meant), "{}", cause.message);
        assert_eq!(cause.message.contains("cut short"), is_in_doubt, "{}", cause.message);
    }
}

#[test]
fn no_packet_is_offered_where_the_values_are_in_doubt() {
    for (sent, words) in [
        (&osc! { "/a" tags(",f") (0.5f64) }[..], "those of doubles, or else 4 zeros follow"),
        (
            &osc! { bundle { "/a" tags(",ii") (1), "/cue/go"() } },
            "argument 1 (i) of \"/a\" is absent",
        ),
        (
            &[&osc! { bundle { "/a"() } }[..], b"\x0e\x9c%\xa1 \xeb^\xab"].concat(),
            "8 bytes with no element",
        ),
    ] {
        let cause = cause(sent).expect(words);
        assert!(cause.message.contains(words) && cause.meant.is_none(), "{cause:?}");
    }
}

#[test]
fn what_no_small_edit_mends_has_no_cause() {
    for bytes in [
        &b"\x01\x02\x03\x04\x05\x06\x07\x08"[..],
        b"GET / HTTP/1.1\r\n\r\n",
        b"#reply\0\0,i\0\0\0\0\0\x01",
        &osc! { "a" tags(",ii") (1) },
    ] {
        assert_eq!(cause(bytes), None, "{}", bytes.escape_ascii());
    }
}
