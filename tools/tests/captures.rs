//! Captures of what a loopback address never does: other links, loss, and segments out of order.

use std::io::Write;
use std::process::Command;

use etherparse::{PacketBuilder, VlanId};
use ose_fixtures::osc;

const GOOD: &[u8] = &osc! { "/good"(1) };
const BAD: &[u8] = &osc! { "/bad" tags(",ii") (1) };
const RAW_IP: u32 = 101;

/// For each packet its frame, and then its address or the rules that it breaks.
fn read(link: u32, frames: &[Vec<u8>]) -> String {
    read_snapped(link, frames, 65535)
}

fn read_snapped(link: u32, frames: &[Vec<u8>], snap_len: usize) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    file.write_all(&words(&[0xa1b2_c3d4, 0x0002_0004, 0, 0, 65535, link])).unwrap();
    for frame in frames {
        let kept = &frame[..frame.len().min(snap_len)];
        file.write_all(&[&words(&[0, 0, kept.len() as u32, frame.len() as u32]), kept].concat())
            .unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_ose-verify"))
        .args(["show", "--json"])
        .arg(file.path())
        .output()
        .unwrap();
    let shown: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let describe = |packet: &serde_json::Value| {
        let what = packet["findings"][0]["rule"]
            .as_str()
            .or_else(|| packet["notation"].as_str()?.split('"').nth(1));
        format!("{} {}", packet["frame"], what.unwrap())
    };
    shown["packets"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn udp(source: u16, destination: u16, payload: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64)
        .udp(source, destination)
        .write(&mut frame, payload)
        .unwrap();
    frame
}

/// The sequence numbers wrap 10 bytes into the stream.
fn tcp(stream: &[u8], ranges: &[(usize, usize)], has_syn: bool) -> String {
    let start = u32::MAX - 9;
    let builder = |sequence| {
        PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64).tcp(1, 9000, sequence, 1000)
    };
    let mut frames = vec![Vec::new(); ranges.len() + 1];
    if has_syn { builder(start - 1).syn() } else { builder(start) }
        .write(&mut frames[0], &[])
        .unwrap();
    for (frame, &(from, to)) in frames[1..].iter_mut().zip(ranges) {
        builder(start.wrapping_add(from as u32)).write(frame, &stream[from..to]).unwrap();
    }
    read(RAW_IP, &frames)
}

fn sized(packets: &[&[u8]]) -> Vec<u8> {
    packets
        .iter()
        .flat_map(|packet| [&(packet.len() as u32).to_be_bytes()[..], packet].concat())
        .collect()
}

#[test]
fn every_link_is_read_and_its_padding_is_not() {
    let mut tagged = Vec::new();
    let builder = PacketBuilder::ethernet2([1; 6], [2; 6]).single_vlan(VlanId::try_new(5).unwrap());
    builder.ipv6([1; 16], [2; 16], 64).udp(1, 9000).write(&mut tagged, GOOD).unwrap();
    assert_eq!(read(1, &[[&tagged[..], &[0; 6]].concat()]), "1 /good");

    let cooked = [&[0; 14][..], &[8, 0]].concat();
    let cooked2 = [&[8, 0][..], &[0; 18]].concat();
    for (link, header) in
        [(0, &[2, 0, 0, 0][..]), (108, &[0, 0, 0, 2]), (113, &cooked), (276, &cooked2), (228, &[])]
    {
        assert_eq!(
            read(link, &[[header, &udp(1, 9000, GOOD), &[0; 2]].concat()]),
            "1 /good",
            "{link}"
        );
    }
}

#[test]
fn all_of_an_osc_port_is_reported_and_nothing_else() {
    let frames = [
        udp(1, 9000, b"\x01\x02\x03\x04"),
        udp(2, 53, b"/A\x01\0\0\x01"),
        udp(3, 9000, GOOD),
        udp(4, 9000, b""),
    ];
    assert_eq!(read(RAW_IP, &frames), "1 address, 3 /good, 4 packet-size");

    let crowd = (0..5000).map(|_| udp(2, 53, b"\x01"));
    let frames: Vec<_> =
        [udp(1, 9000, b"\x01")].into_iter().chain(crowd).chain([udp(1, 9000, GOOD)]).collect();
    assert_eq!(read(RAW_IP, &frames), "5002 capture-gap, 5002 /good");
}

#[test]
fn a_stream_is_put_back_in_order() {
    let stream = sized(&[GOOD, BAD, GOOD]);
    assert_eq!(
        tcp(&stream, &[(30, 60), (0, 12), (0, 12), (8, 35)], true),
        "5 /good, 2 argument-truncated, 2 /good"
    );
    let bytes: Vec<_> = (0..60).map(|start| (start, start + 1)).collect();
    assert_eq!(tcp(&stream, &bytes, true), "21 /good, 41 argument-truncated, 61 /good");
    assert_eq!(tcp(&sized(&[b"junk", GOOD]), &[(0, 8), (8, 28)], true), "2 address, 3 /good");
    assert_eq!(
        tcp(&[GOOD, BAD].concat(), &[(0, 16), (16, 32)], true),
        "2 /good, 3 argument-truncated"
    );
    assert_eq!(
        tcp(&[GOOD, b"\xc0", BAD, b"\xc0"].concat(), &[(0, 16), (16, 34)], true),
        "3 /good, 3 argument-truncated"
    );
    assert_eq!(tcp(b"GET /a HTTP/1.1\r\n\r\n", &[(0, 19)], true), "");
}

#[test]
fn what_a_stream_lacks_is_reported() {
    let stream = sized(&[GOOD, GOOD, BAD]);
    assert_eq!(
        tcp(&stream, &[(0, 25), (40, 60)], true),
        "2 /good, 3 capture-gap, 3 argument-truncated"
    );
    assert_eq!(tcp(&stream, &[(0, 25)], true), "2 /good, 2 capture-truncated");
    assert_eq!(tcp(&stream, &[(10, 20), (20, 40)], false), "3 capture-gap, 3 /good");
    assert_eq!(tcp(&stream, &[(10, 60)], false), "2 capture-gap, 2 /good, 2 argument-truncated");
}

#[test]
fn loss_at_either_end_of_a_stream_is_reported() {
    let stream = sized(&[BAD, GOOD, GOOD]);
    assert_eq!(tcp(&stream, &[(20, 40)], true), "2 capture-gap, 2 /good");
    assert_eq!(tcp(&stream, &[(20, 40), (0, 20)], false), "2 /good, 3 argument-truncated");
    assert_eq!(tcp(&stream, &[(20, 40), (60, 60)], false), "2 /good, 3 capture-gap");
}

#[test]
fn fragments_may_repeat_and_may_not_be_missing() {
    let fragment = |packet: &[u8], offset: usize, is_last: bool| {
        let whole = udp(1, 9000, packet);
        let mut frame =
            [&whole[..20], &whole[20 + offset..if is_last { whole.len() } else { 36 }]].concat();
        (frame[3], frame[6], frame[7]) =
            (frame.len() as u8, if is_last { 0 } else { 0x20 }, offset as u8 / 8);
        frame
    };
    let (first, last) = (fragment(GOOD, 0, false), fragment(GOOD, 16, true));
    assert_eq!(
        read(RAW_IP, &[first.clone(), first.clone(), last.clone(), last.clone()]),
        "3 /good"
    );
    assert_eq!(read(RAW_IP, &[fragment(BAD, 0, false), first, last]), "1 capture-gap, 3 /good");
}

#[test]
fn a_keep_alive_is_no_data() {
    let segment = |sequence, is_syn, payload: &[u8]| {
        let builder =
            PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64).tcp(1, 9000, sequence, 1000);
        let mut frame = Vec::new();
        if is_syn { builder.syn() } else { builder }.write(&mut frame, payload).unwrap();
        frame
    };
    let alive = |sequence| segment(sequence, false, &[0]);
    let frames =
        [segment(7, true, &[]), alive(7), segment(8, false, &sized(&[GOOD])), alive(7), alive(27)];
    assert_eq!(read(RAW_IP, &frames), "3 /good");
    assert_eq!(read(RAW_IP, &frames[1..]), "2 /good");
}

/// `extra` is what lies between the first 24 bytes and the LLC header. A check sequence follows.
fn wifi(kind: u8, flags: u8, sequence: u8, extra: &[u8], packet: &[u8]) -> Vec<u8> {
    let (addresses, llc) = ([[2; 6], [4; 6], [6; 6]].concat(), [0xaa, 0xaa, 3, 0, 0, 0, 8, 0]);
    let header = [&[kind, flags, 0, 0], &addresses[..], &[sequence, 0]].concat();
    [&header, extra, &llc, &udp(1, 9000, packet), &[flags; 4]].concat()
}

fn radiotap(flags: u8, frame: Vec<u8>) -> Vec<u8> {
    [vec![0, 0, 9, 0, 2, 0, 0, 0, flags], frame].concat()
}

#[test]
fn wifi_is_read_or_named() {
    let frames = [
        wifi(0x80, 0, 0, &[], GOOD),
        wifi(0x08, 1, 0, &[], GOOD),
        wifi(0x88, 2, 0, &[0; 2], GOOD),
        wifi(0x88, 2, 0, &[0; 4], GOOD),
        wifi(0x88, 0x83, 0, &[0; 12], GOOD),
        wifi(0x08, 0x41, 0, &[], GOOD),
        wifi(0x88, 1, 0, &[0x80, 0], GOOD),
    ];
    let expected = "2 /good, 3 /good, 4 /good, 5 /good, 6 capture-gap, 7 capture-gap";
    assert_eq!(read(105, &frames), expected);
    assert_eq!(read(127, &frames.map(|frame| radiotap(0x10, frame))), expected);
}

#[test]
fn a_mesh_frame_is_read_with_any_extra_addresses() {
    for (flags, fourth_address) in [(3, &[8; 6][..]), (2, &[])] {
        for count in 0..3 {
            let control =
                [&[0, 1, count, 31, 1, 0, 0, 0], &[10; 12][..6 * count as usize]].concat();
            let frame = wifi(0x88, flags, 0, &[fourth_address, &control].concat(), BAD);
            assert_eq!(read(105, &[frame]), "1 argument-truncated", "{flags} {count}");
        }
    }
}

#[test]
fn a_corrupt_frame_is_not_blamed_on_its_sender() {
    let (data, beacon) = (wifi(0x08, 1, 0, &[], BAD), wifi(0x80, 0, 0, &[], BAD));
    let frames = [radiotap(0x50, data.clone()), radiotap(0x50, beacon)];
    assert_eq!(read(127, &frames), "1 capture-gap");

    // The flags follow every word of presence bits, and a time that is aligned to 8 bytes.
    let timed = |flags| {
        let present = [0, 0, 25, 0, 3, 0, 0, 0x80, 0, 0, 0, 0];
        [&present[..], &[0x40; 12], &[flags], &data].concat()
    };
    let no_flags = [&[0, 0, 9, 0, 4, 0, 0, 0, 0x6c], &data[..]].concat();
    assert_eq!(
        read(127, &[timed(0x50), timed(0x10), no_flags]),
        "1 capture-gap, 2 argument-truncated, 3 argument-truncated"
    );
}

#[test]
fn a_retransmission_is_shown_only_if_its_original_is_not() {
    let (sent, again) = (1, 9);
    let frames = [
        (sent, 0x10, GOOD),
        (sent, 0x20, GOOD),
        (again, 0x10, GOOD),
        (again, 0x30, GOOD),
        (again, 0x30, GOOD),
        (again, 0x20, BAD),
    ];
    assert_eq!(
        read(105, &frames.map(|(flags, sequence, packet)| wifi(8, flags, sequence, &[], packet))),
        "1 /good, 2 /good, 4 /good, 6 argument-truncated"
    );
}

#[test]
fn each_wifi_fragment_is_named() {
    let (first, last) = (wifi(8, 5, 0x10, &[], GOOD), wifi(8, 1, 0x11, &[], GOOD));
    let frames = [first[..68].to_vec(), [&last[..24], &last[68..]].concat()];
    assert_eq!(read(105, &frames), "1 capture-gap, 2 capture-gap");
}

#[test]
fn pktap_is_read_and_other_links_are_named() {
    let pktap =
        |link: u8| [&[108, 0, 0, 0, 1, 0, 0, 0, link][..], &[0; 99], &udp(1, 9000, GOOD)].concat();
    for link in [149, 258] {
        let frames = [pktap(12), pktap(9), pktap(149)];
        assert_eq!(read(link, &frames), "1 /good, 2 capture-gap, 3 capture-gap");
    }
    assert_eq!(read(187, &[vec![1, 2, 3]]), "1 capture-gap");
}

#[test]
fn a_frame_that_is_cut_anywhere_is_a_finding() {
    let mut segment = Vec::new();
    let builder = PacketBuilder::ethernet2([1; 6], [2; 6]).ipv6([1; 16], [2; 16], 64);
    builder.tcp(1, 9000, 0, 1000).write(&mut segment, &sized(&[GOOD])).unwrap();
    for (link, frame, headers_len) in [(RAW_IP, udp(1, 9000, GOOD), 28), (1, segment, 74)] {
        for snap_len in (1..headers_len + 20).step_by(3).filter(|&len| len < frame.len()) {
            let shown = read_snapped(link, std::slice::from_ref(&frame), snap_len);
            assert!(shown.starts_with("1 capture-"), "{link} cut at {snap_len}: {shown}");
        }
    }
}

#[test]
fn a_wrong_udp_length_is_the_senders_fault() {
    for len in [0, 4, 25] {
        let mut frame = udp(1, 9000, GOOD);
        frame[25] = len;
        assert_eq!(read(RAW_IP, &[frame]), "1 packet-size", "{len}");
    }
}

#[test]
fn a_flow_that_only_starts_like_osc_is_checked() {
    for packet in [&b"/fader 0.5\n"[..], b"/a\0\x01", b"#bundel\0"] {
        assert!(read(RAW_IP, &[udp(1, 9000, packet)]).starts_with("1 "), "{packet:?}");
        assert!(
            tcp(&sized(&[packet]), &[(0, packet.len() + 4)], true).starts_with("2 "),
            "{packet:?}"
        );
    }
}
