//! The streams, held against plain framers.

use ose_fixtures::{Framing, grade_framer, grade_unframer};

use super::titles;

fn escape(packet: &[u8]) -> Vec<u8> {
    let of_byte = |&byte| match byte {
        0xc0 => vec![0xdb, 0xdc],
        0xdb => vec![0xdb, 0xdd],
        byte => vec![byte],
    };
    packet.iter().flat_map(of_byte).collect()
}

fn unescape(frame: &[u8]) -> Vec<u8> {
    match frame {
        [] => vec![],
        [0xdb, code, rest @ ..] => {
            [vec![if *code == 0xdc { 0xc0 } else { 0xdb }], unescape(rest)].concat()
        }
        [byte, rest @ ..] => [vec![*byte], unescape(rest)].concat(),
    }
}

fn slip_frames(stream: &[u8]) -> Vec<Vec<u8>> {
    stream
        .split_inclusive(|&byte| byte == 0xc0)
        .filter_map(|frame| frame.strip_suffix(&[0xc0]))
        .filter(|frame| !frame.is_empty())
        .map(Vec::from)
        .collect()
}

fn slip_packets(stream: &[u8]) -> Vec<Vec<u8>> {
    slip_frames(stream).iter().map(|frame| unescape(frame)).collect()
}

fn sized_packets(mut stream: &[u8]) -> Vec<Vec<u8>> {
    let next = || {
        let (size, rest) = stream.split_first_chunk()?;
        let (packet, rest) = rest.split_at_checked(u32::from_be_bytes(*size) as usize)?;
        stream = rest;
        Some(packet.to_vec())
    };
    std::iter::from_fn(next).collect()
}

fn sending(framing: Framing, frame: impl Fn(&[u8]) -> Vec<u8>) -> Vec<String> {
    titles(&grade_framer(framing, |packet| Ok::<_, String>(frame(packet))))
}

fn reading(framing: Framing, unframe: impl Fn(&[Vec<u8>]) -> Vec<Vec<u8>>) -> Vec<String> {
    titles(&grade_unframer(framing, |reads| Ok::<_, String>(unframe(reads))))
}

#[test]
fn right_framers_pass() {
    grade_framer(Framing::Slip, |packet| {
        Ok::<_, String>([&[0xc0], &escape(packet)[..], &[0xc0]].concat())
    })
    .assert();
    grade_framer(Framing::Size, |packet| {
        Ok::<_, String>([&(packet.len() as u32).to_be_bytes(), packet].concat())
    })
    .assert();
    grade_unframer(Framing::Slip, |reads| Ok::<_, String>(slip_packets(&reads.concat())))
        .strict()
        .assert();
    grade_unframer(Framing::Size, |reads| Ok::<_, String>(sized_packets(&reads.concat())))
        .strict()
        .assert();
    assert!(!grade_unframer(Framing::Size, |_| Err("never")).is_ok());
}

#[test]
fn each_fault_is_named() {
    assert_eq!(
        sending(Framing::Slip, |packet| [&[0xc0], packet, &[0xc0]].concat()),
        ["the framer writes wrong bytes for packets sent in SLIP"]
    );
    assert_eq!(
        sending(Framing::Size, |packet| [&[0, 0, 0, packet.len() as u8], packet].concat()),
        ["the framer writes wrong bytes for packets sent with a size"]
    );
    assert_eq!(
        reading(Framing::Slip, |reads| slip_frames(&reads.concat())),
        ["the framer misreads SLIP escapes"]
    );
    assert_eq!(
        reading(Framing::Slip, |reads| reads.iter().flat_map(|read| slip_packets(read)).collect()),
        ["the framer misreads SLIP frames cut across reads"]
    );
    assert_eq!(
        reading(Framing::Size, |reads| reads.iter().flat_map(|read| sized_packets(read)).collect()),
        ["the framer misreads sized packets cut across reads"]
    );
    let one_a_read =
        |reads: &[Vec<u8>]| sized_packets(&reads.concat()).into_iter().take(reads.len()).collect();
    assert_eq!(
        reading(Framing::Size, one_a_read),
        ["the framer misreads several sized packets in a read"]
    );
}

#[test]
fn a_sender_owes_the_first_end_and_a_receiver_may_wait_for_it() {
    let sender = grade_framer(Framing::Slip, |packet| {
        Ok::<_, String>([escape(packet), vec![0xc0]].concat())
    });
    assert_eq!(titles(&sender), ["the framer writes wrong bytes for packets sent in SLIP"]);
    assert!(sender.to_string().contains("help: OSC 1.1 asks for an END at both ends"), "{sender}");

    let receiver = || {
        grade_unframer(Framing::Slip, |reads| {
            let from_an_end = reads.concat().into_iter().skip_while(|&byte| byte != 0xc0);
            Ok::<_, String>(slip_packets(&Vec::from_iter(from_an_end)))
        })
    };
    receiver().strict().assert();
    receiver().known("stream slip-one-end wrong-value\nslip-one-end-cut-3").assert();
    assert!(!receiver().known("stream slip-one-end crash").is_ok());
    assert!(!receiver().known("slip-bad-escape").is_ok());
}
