//! What a decoder or an encoder may do, and what it may not.

use ose_fixtures::{
    Bundle, Class, Dialect, Message, Packet, Value, grade_decoder, grade_encoder, validate, vectors,
};

use super::{decode, titles};

/// Leaves out each element that `may_lose`, if it cannot read it or has no use for it.
fn lossy(
    bytes: &[u8],
    may_lose: &dyn Fn(&[u8]) -> bool,
    lacks: &dyn Fn(&Packet) -> bool,
) -> Result<Packet, String> {
    if !bytes.starts_with(b"#bundle\0") || bytes.len() < 16 || !bytes.len().is_multiple_of(4) {
        return decode(bytes).and_then(|packet| {
            if lacks(&packet) { Err("no such tag".into()) } else { Ok(packet) }
        });
    }
    let (seconds, fraction) = decode(&bytes[..16])?.as_bundle().unwrap().time();
    let (mut bundle, mut rest) = (Bundle::at(seconds, fraction), &bytes[16..]);
    while !rest.is_empty() {
        let size = rest.first_chunk().map_or(usize::MAX, |size| u32::from_be_bytes(*size) as usize);
        let (element, after) =
            rest.get(4..).and_then(|rest| rest.split_at_checked(size)).unwrap_or_default();
        match lossy(element, may_lose, lacks) {
            Ok(packet) => bundle = bundle.element(packet),
            Err(why) if !may_lose(element) => return Err(why),
            Err(_) => {}
        }
        rest = after;
    }
    Ok(bundle.into())
}

fn has(packet: &Packet, wanted: fn(&Value) -> bool) -> bool {
    packet
        .as_message()
        .is_some_and(|message| message.arguments().iter().any(|arg| wanted(arg.value())))
}

#[test]
fn a_message_with_an_unknown_tag_may_be_discarded() {
    let has_unknown_tag = |message: &[u8]| {
        message
            .get(4..8)
            .is_some_and(|tags| tags[0] == b',' && (tags.contains(&b'q') || tags.contains(&b'S')))
    };
    let grade = grade_decoder(|bytes| {
        lossy(bytes, &has_unknown_tag, &|packet| {
            has(packet, |value| matches!(value, Value::Symbol(_)))
        })
    });
    grade.known("decode tags-unknown-first.message.nested accepted").strict().assert();
}

#[test]
fn whatever_reads_as_an_unknown_tag_may_be_discarded() {
    let has_unknown_tag = |message: &[u8]| {
        validate(message, Dialect::Osc)
            .findings()
            .iter()
            .any(|it| it.rule.id() == "typetag-unknown")
    };
    let discarding = || grade_decoder(|bytes| lossy(bytes, &has_unknown_tag, &|_| false));
    discarding().strict().assert();
    // Stored lists have either line for `tags-no-nul`.
    discarding().known("decode drops-element\ndecode tags-no-nul.message.nested accepted").assert();
}

#[test]
fn missing_type_tags_may_be_read_in_any_way() {
    let open: Vec<_> = vectors().filter(|vector| vector.class() == Class::Open).collect();
    assert_eq!(open.iter().filter(|vector| vector.name().starts_with("tags-")).count(), 16);
    let is_open = |bytes: &[u8]| open.iter().any(|vector| vector.bytes() == bytes);
    let robust = || {
        grade_decoder(
            |bytes| if is_open(bytes) { Ok(Message::new("/any").into()) } else { decode(bytes) },
        )
    };
    robust().strict().known("decode tags-absent.message accepted\nchar-first-byte").assert();
    assert!(!robust().known("decode tags-absent.message crash").is_ok());
    assert!(
        !grade_decoder(|bytes| if is_open(bytes) { panic!("no") } else { decode(bytes) }).is_ok()
    );
}

#[test]
fn dropping_elements_is_one_fault() {
    let dropping = || grade_decoder(|bytes| lossy(bytes, &|_| true, &|_| false));
    assert_eq!(
        titles(&dropping()),
        ["the decoder drops an element that it cannot read, and delivers the rest"]
    );
    dropping().known("decode drops-element").assert();
    assert!(!grade_decoder(decode).known("decode drops-element").is_ok());
    // The line excuses no loss of a sound element.
    let loses_blobs = grade_decoder(|bytes| {
        lossy(bytes, &|_| true, &|packet| {
            bytes[0] == b'#' && has(packet, |value| matches!(value, Value::Blob(_)))
        })
    });
    assert!(
        titles(&loses_blobs.known("decode drops-element"))[0]
            .contains("misreads blobs in a bundle")
    );
}

#[test]
fn a_type_is_declined_whole_or_not_at_all() {
    let refusing = |wanted: fn(&Value) -> bool| {
        grade_decoder(|bytes| lossy(bytes, &|_| false, &|packet| has(packet, wanted)))
    };
    refusing(|value| matches!(value, Value::Long(_))).assert();
    assert_eq!(
        titles(&refusing(|value| matches!(value, Value::Long(..0)))),
        ["the decoder refuses some longs (h)"]
    );
}

#[test]
fn no_core_vector_needs_more_of_a_time_than_a_double_holds() {
    for vector in vectors().filter(|vector| vector.class() == Class::Core) {
        let (seconds, fraction) = vector.packet().as_bundle().map_or((0, 0), Bundle::time);
        let time = u64::from(seconds) << 32 | u64::from(fraction);
        assert_eq!(time as f64 as u64, time, "{}", vector.name());
    }
}

#[test]
fn utf8_may_be_declined_but_not_padded_by_characters() {
    let first_text = |packet: &Packet| match packet.as_message()?.arguments().first()?.value() {
        Value::String(text) => {
            String::from_utf8(text.as_bytes().into()).ok().filter(|text| !text.is_ascii())
        }
        _ => None,
    };
    grade_encoder(|packet| first_text(packet).map_or(Ok(packet.encode().unwrap()), Err)).assert();
    let by_characters = |text: String| {
        [b"/a\0\0,si\0", text.as_bytes(), &[0; 4][text.chars().count() % 4..], &[1, 2, 3, 4]]
            .concat()
    };
    let grade = grade_encoder(|packet| {
        first_text(packet).map_or_else(|| packet.encode(), |text| Ok(by_characters(text)))
    });
    assert_eq!(titles(&grade), ["the encoder writes wrong bytes for UTF-8 text"]);
    assert!(grade.to_string().contains("not its characters"));
}

#[test]
fn a_large_packet_may_be_refused_but_not_cut() {
    let limited =
        grade_decoder(
            |bytes| if bytes.len() > 1024 { Err("too long".into()) } else { decode(bytes) },
        );
    assert!(
        limited.is_ok() && limited.to_string().contains("it declines a packet of 1212 bytes"),
        "{limited}"
    );
    let cut =
        grade_encoder(|packet| packet.encode().map(|bytes| bytes[..bytes.len().min(4096)].into()));
    assert_eq!(titles(&cut), ["the encoder writes wrong bytes for large packets"]);
}
