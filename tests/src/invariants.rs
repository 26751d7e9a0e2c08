//! What must hold for any bytes. The property tests and the fuzz targets both call these.

use ose_layout::Layout;
use ose_validate::hex_view;
use ose_validate::image::{Image, layout_of};
use ose_validate::print::{Region, packet_regions};
use ose_validate::stream::{Arrival, Damage, Deframer};
use ose_validate::{
    Dialect, Frames, Framing, Report, Rule, show, validate, validate_image, validate_stream,
};

fn assert_printable(text: &str) {
    assert!(
        !text.contains(|character: char| character.is_control() && character != '\n'),
        "{text:?}"
    );
}

fn assert_sound(report: &Report, len: usize) {
    assert_printable(&report.to_string());
    assert!(report.findings().is_sorted_by_key(|finding| finding.offset));
    assert!(
        report
            .findings()
            .iter()
            .all(|finding| finding.offset <= Some(len) && !finding.message.is_empty()),
        "{report}"
    );
}

fn assert_regions_cover(
    bytes: &[u8],
    report: &Report,
    regions: impl Fn(&mut dyn FnMut(Region<'_>)),
) {
    let mut covered = Vec::<u8>::new();
    regions(&mut |region| {
        assert_eq!(region.offset, covered.len());
        covered.extend(region.bytes);
    });
    assert_eq!(covered, bytes);
    assert_printable(&hex_view(report.findings(), regions).to_string());
}

pub fn walker(bytes: &[u8]) {
    let (osc, ose) = (validate(bytes, Dialect::Osc), validate(bytes, Dialect::Ose));
    assert_sound(&osc, bytes.len());
    assert_sound(&ose, bytes.len());
    assert!(ose.is_ok() || !osc.is_ok(), "the dialect ose must take all that osc does: {ose}");
    for meant in osc.findings().iter().filter_map(|finding| osc.cause_of(finding)?.meant.as_ref()) {
        assert!(validate(meant, Dialect::Osc).is_ok(), "a repair must be valid: {osc}");
    }
    assert_regions_cover(bytes, &osc, |sink| packet_regions(bytes, sink));
}

pub fn print_then_encode(bytes: &[u8]) {
    let text = show(bytes).to_string();
    assert_printable(&text);
    assert_eq!(
        ose_ctosc::encode(&text).unwrap_or_else(|error| panic!("{error}\n{text}")),
        bytes,
        "{text}"
    );
}

/// The two sides of a `|`, or else the two halves, against each other.
pub fn diff(bytes: &[u8]) {
    let (first, second) =
        bytes.split_at(bytes.iter().position(|&byte| byte == b'|').unwrap_or(bytes.len() / 2));
    diff_between(first, second.strip_prefix(b"|").unwrap_or(second));
}

pub fn diff_between(expected: &[u8], actual: &[u8]) {
    let difference = ose_validate::diff(expected, actual);
    assert_eq!(difference.is_none(), expected == actual);
    if let Some(difference) = difference {
        let text = difference.to_string();
        assert_printable(&text);
        assert!(difference.offset() <= actual.len() && text.lines().count() < 140, "{text}");
    }
}

pub fn image(bytes: &[u8]) {
    for layout in Layout::builtins().iter().chain(&layout_of(bytes)) {
        let image = Image::read(bytes, layout, None);
        assert_eq!(image.report, validate_image(bytes, layout));
        assert_sound(&image.report, bytes.len());
        assert_printable(&image.to_string());
        assert_regions_cover(bytes, &image.report, |sink| image.regions(sink));

        let new = ose_ctosc::ImageBuilder::context(layout).free_space(16).build().unwrap();
        let difference = Image::read(&new, layout, None).diff(&image);
        assert_eq!(
            difference.map(|difference| assert_printable(&difference.to_string())).is_none(),
            new == bytes
        );
    }
}

pub fn framings(bytes: &[u8]) {
    for framing in [Framing::Size, Framing::Slip] {
        assert_sound(&validate_stream(&mut bytes.to_vec(), framing, Dialect::Osc), bytes.len());
    }

    // In pieces, a stream gives the packets that it gives whole.
    for framing in [Framing::Size, Framing::Slip] {
        let (mut deframer, mut packets) = (Deframer::new(framing), Vec::new());
        for piece in bytes.chunks(3) {
            deframer.push(piece);
            packets.extend(std::iter::from_fn(|| deframer.pop()));
        }
        let is_whole = |packet: &Arrival<'_>| matches!(packet.damage, None | Some(Damage::Tail(_)));
        let in_pieces =
            packets.into_iter().filter(is_whole).map(|packet| packet.bytes.into_owned());
        let mut stream = bytes.to_vec();
        let whole = Frames::new(&mut stream, framing).filter(|frame| !frame.is_broken);
        assert!(in_pieces.eq(whole.map(|frame| frame.bytes.to_vec())), "{framing:?}");
    }

    // A stream prints as notation for the stream.
    let mut deframer = Deframer::new(Framing::Size);
    deframer.push(bytes);
    let mut packets: Vec<_> = std::iter::from_fn(|| deframer.pop()).collect();
    packets.extend(deframer.finish());
    let text: String =
        packets.iter().map(|packet| format!("{},", packet.as_sized_notation())).collect();
    if !bytes.is_empty() {
        assert_eq!(
            ose_ctosc::encode(&text).unwrap_or_else(|error| panic!("{error}\n{text}")),
            bytes,
            "{text}"
        );
    }

    let escape = |byte: &u8| match byte {
        0xc0 => vec![0xdb, 0xdc],
        0xdb => vec![0xdb, 0xdd],
        _ => vec![*byte],
    };
    let mut slipped: Vec<_> = bytes.iter().flat_map(escape).chain([0xc0]).collect();
    let rules = |report: Report| {
        report.findings().iter().map(|finding| finding.rule).collect::<Vec<Rule>>()
    };
    assert_eq!(
        rules(validate_stream(&mut slipped.clone(), Framing::Slip, Dialect::Osc)),
        rules(validate(bytes, Dialect::Osc))
    );
    assert_eq!(
        Frames::new(&mut slipped, Framing::Slip)
            .flat_map(|frame| frame.bytes.to_vec())
            .collect::<Vec<_>>(),
        bytes
    );
}

pub fn notation(bytes: &[u8]) {
    match ose_ctosc::encode(&String::from_utf8_lossy(bytes)) {
        Ok(bytes) if bytes.len() < 1 << 16 => print_then_encode(&bytes),
        Ok(_) => {}
        Err(error) => assert!(error.line() > Some(0) && error.column() > Some(0), "{error}"),
    }
}
