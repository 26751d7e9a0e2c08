//! Packets in a stream: framed, escaped, run together and cut at every byte.

use ose_ctosc::{Arg, Bundle, Message, Packet};
use ose_validate::Framing;

use super::{alone, blob};
use crate::feature::Delivery::{self, *};
use crate::feature::Feature;
use crate::request::framed;
use crate::{Class, Request, Task};

const END: u8 = 0xc0;
const ESC: u8 = 0xdb;

/// The requests for one framing.
struct Streams {
    framing: Framing,
    all: Vec<Request>,
}

fn bytes(packet: impl Into<Packet>) -> Vec<u8> {
    packet.into().encode().expect("a vector is small")
}

/// With SLIP's special bytes, which a size must leave alone.
fn with_special_bytes() -> [(&'static str, &'static str, Vec<u8>); 6] {
    let holding = |word: u32| bytes(alone(word.cast_signed()));
    [
        ("end", "a packet that has an END", holding(0x01c0_0203)),
        ("esc", "a packet that has an ESC", holding(0x01db_0203)),
        ("codes", "a packet that has the codes of the escapes", holding(0x01dc_dd02)),
        ("lookalike", "a packet whose bytes look like escapes", holding(0xdbdc_dbdd)),
        ("end-last", "a packet whose last two bytes are ENDs", holding(0x0102_c0c0)),
        (
            "every-byte",
            "a packet that has every byte",
            bytes(alone(Arg::blob(Vec::from_iter(0..=255)))),
        ),
    ]
}

pub(super) fn requests() -> Vec<Request> {
    let [mut slip, mut size] =
        [Framing::Slip, Framing::Size].map(|framing| Streams { framing, all: Vec::new() });
    slip.add_usual();
    slip.add_for_slip();
    size.add_usual();
    size.add_for_sizes();
    [slip.all, size.all].concat()
}

fn pair() -> [Vec<u8>; 2] {
    [bytes(alone(1)), bytes(Message::new("/bc").arg("three"))]
}

impl Streams {
    fn add(&mut self, flow: Delivery, name: &str, about: &str, task: Task) {
        let (feature, word) = if self.framing == Framing::Slip {
            (Feature::Slip(flow), "slip")
        } else {
            (Feature::Size(flow), "size")
        };
        let class = if flow == Broken { Class::Open } else { Class::Core };
        self.all.push(Request::new(feature, class, format!("{word}-{name}"), about.into(), task));
    }

    fn read(
        &mut self,
        flow: Delivery,
        name: &str,
        about: &str,
        reads: Vec<Vec<u8>>,
        packets: &[Vec<u8>],
    ) {
        self.add(
            flow,
            name,
            about,
            Task::Unframe { framing: self.framing, reads, packets: packets.into() },
        );
    }

    fn cut_everywhere(
        &mut self,
        flow: Delivery,
        name: &str,
        what: &str,
        stream: &[u8],
        packets: &[Vec<u8>],
    ) {
        for at in 1..stream.len() {
            let reads = vec![stream[..at].into(), stream[at..].into()];
            self.read(
                flow,
                &format!("{name}-{at}"),
                &format!("{what}, cut after byte {at}"),
                reads,
                packets,
            );
        }
        self.read(
            flow,
            &format!("{name}-all"),
            &format!("{what}, a byte a read"),
            stream.chunks(1).map(Vec::from).collect(),
            packets,
        );
    }

    fn frames(&self, packets: &[Vec<u8>]) -> Vec<Vec<u8>> {
        packets.iter().map(|packet| framed(self.framing, packet)).collect()
    }

    fn add_usual(&mut self) {
        let plain = [
            ("message", "a message", bytes(alone(1))),
            ("bundle", "a bundle", bytes(Bundle::immediate().elements([alone(1), alone(2)]))),
            (
                "long",
                "a packet of over 255 bytes",
                bytes(Message::new("/a").args([blob(150), blob(150)])),
            ),
        ];
        let escaped = if self.framing == Framing::Slip { Escaped } else { Whole };
        for (flow, (name, what, packet)) in plain
            .map(|each| (Whole, each))
            .into_iter()
            .chain(with_special_bytes().map(|each| (escaped, each)))
        {
            self.add(
                Sent,
                &format!("send-{name}"),
                &format!("{what} is sent"),
                Task::Frame { framing: self.framing, packet: packet.clone() },
            );
            self.read(
                flow,
                &format!("read-{name}"),
                &format!("{what} comes in one read"),
                vec![framed(self.framing, &packet)],
                &[packet],
            );
        }
        let (two, many) = (pair(), Vec::from_iter((1..=20).map(|number| bytes(alone(number)))));
        let stream = self.frames(&two).concat();
        self.read(Whole, "read-each", "two packets come in a read each", self.frames(&two), &two);
        self.read(Several, "read-two", "two packets come in one read", vec![stream.clone()], &two);
        self.read(
            Several,
            "read-many",
            "20 packets come in one read",
            vec![self.frames(&many).concat()],
            &many,
        );
        self.cut_everywhere(Cut, "cut", "two packets", &stream, &two);
        self.read(
            Cut,
            "unfinished",
            "a second packet has not yet ended",
            vec![stream[..stream.len() - 4].into()],
            &two[..1],
        );
    }

    fn add_for_slip(&mut self) {
        let two = pair();
        let frames = self.frames(&two);
        let with_one_end = [&frames[0][1..], &frames[1][1..]].concat();
        self.read(
            OneEnd,
            "one-end",
            "a frame has no END before it",
            vec![frames[0][1..].into()],
            &two[..1],
        );
        self.read(
            OneEnd,
            "one-end-two",
            "two frames with one END each come in one read",
            vec![with_one_end.clone()],
            &two,
        );
        self.cut_everywhere(
            OneEndCut,
            "one-end-cut",
            "two frames with one END each",
            &with_one_end,
            &two,
        );
        let idle = [&[END; 2], &frames[0][..], &[END; 3], &frames[1]].concat();
        self.read(
            Several,
            "empty-frames",
            "ENDs with nothing between them stand around two frames",
            vec![idle],
            &two,
        );
        let escaped = [bytes(alone(0xc0db_dcc0_u32.cast_signed()))];
        self.cut_everywhere(
            EscapeCut,
            "escapes-cut",
            "a frame with three escapes",
            &self.frames(&escaped)[0],
            &escaped,
        );
        for (name, about, start) in [
            ("bad-escape", "an ESC has no code after it", &[END, b'/', ESC, b'a', 0, END][..]),
            ("escaped-end", "a frame ends with an ESC", &[END, b'/', ESC, END]),
            ("noise", "the stream starts within a frame", &[0, 1, END]),
        ] {
            self.read(Broken, name, about, vec![[start, &frames[0]].concat()], &[]);
        }
    }

    fn add_for_sizes(&mut self) {
        for (name, size) in [
            ("zero", 0),
            ("minus-1", -1),
            ("minus-4", -4),
            ("huge", i32::MAX - 3),
            ("unaligned", 10),
        ] {
            self.read(
                Broken,
                name,
                &format!("a packet has the size {size}"),
                vec![[&size.to_be_bytes()[..], &pair()[0]].concat()],
                &[],
            );
        }
    }
}
