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

/// The reads of a stream, or its packets.
type Parts = [Vec<u8>];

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
        let (feature, word) = match self.framing {
            Framing::Slip => (Feature::Slip(flow), "slip"),
            _ => (Feature::Size(flow), "size"),
        };
        // OSC 1.1 has an END at both ends of a frame, so a receiver may wait for the first.
        let class = if matches!(flow, OneEnd | Broken) { Class::Open } else { Class::Core };
        self.all.push(Request::new(feature, class, format!("{word}-{name}"), about.into(), task));
    }

    fn read(&mut self, flow: Delivery, name: &str, about: &str, reads: &Parts, packets: &Parts) {
        let (framing, reads, packets) = (self.framing, reads.into(), packets.into());
        self.add(flow, name, about, Task::Unframe { framing, reads, packets });
    }

    fn cut(&mut self, flow: Delivery, name: &str, what: &str, stream: &[u8], packets: &Parts) {
        for at in 1..stream.len() {
            let (name, about) = (format!("{name}-{at}"), format!("{what}, cut after byte {at}"));
            self.read(flow, &name, &about, &[stream[..at].into(), stream[at..].into()], packets);
        }
        let reads = Vec::from_iter(stream.chunks(1).map(Vec::from));
        self.read(flow, &format!("{name}-all"), &format!("{what}, a byte a read"), &reads, packets);
    }

    fn frames(&self, packets: &Parts) -> Vec<Vec<u8>> {
        packets.iter().map(|packet| framed(self.framing, packet)).collect()
    }

    fn send_and_read(&mut self, flow: Delivery, name: &str, what: &str, packet: Vec<u8>) {
        let task = Task::Frame { framing: self.framing, packet: packet.clone() };
        self.add(Sent, &format!("send-{name}"), &format!("{what} is sent"), task);
        let (name, about) = (format!("read-{name}"), format!("{what} comes in one read"));
        self.read(flow, &name, &about, &[framed(self.framing, &packet)], &[packet]);
    }

    fn add_usual(&mut self) {
        let bundle = Bundle::immediate().elements([alone(1), alone(2)]);
        let long = Message::new("/a").args([blob(150), blob(150)]);
        self.send_and_read(Whole, "message", "a message", bytes(alone(1)));
        self.send_and_read(Whole, "bundle", "a bundle", bytes(bundle));
        self.send_and_read(Whole, "long", "a packet of over 255 bytes", bytes(long));
        let flow = if self.framing == Framing::Slip { Escaped } else { Whole };
        for (name, what, packet) in with_special_bytes() {
            self.send_and_read(flow, name, what, packet);
        }

        let (two, many) = (pair(), Vec::from_iter((1..=20).map(|number| bytes(alone(number)))));
        let (frames, crowd) = (self.frames(&two), self.frames(&many).concat());
        self.read(Whole, "read-each", "two packets come in a read each", &frames, &two);
        self.read(Several, "read-two", "two packets come in one read", &[frames.concat()], &two);
        self.read(Several, "read-many", "20 packets come in one read", &[crowd], &many);
        self.cut(Cut, "cut", "two packets", &frames.concat(), &two);
        let unfinished = [&frames[0], &frames[1][..frames[1].len() - 4]].concat();
        self.read(Cut, "unfinished", "a second packet has not yet ended", &[unfinished], &two[..1]);
    }

    fn add_for_slip(&mut self) {
        let frames = self.frames(&pair());
        let bare = [frames[0][1..].to_vec(), frames[1][1..].to_vec()];
        self.read(OneEnd, "one-end", "a frame has no END before it", &bare[..1], &[]);
        let about = "two frames with one END each come in one read";
        self.read(OneEnd, "one-end-two", about, &[bare.concat()], &[]);
        self.cut(OneEnd, "one-end-cut", "two frames with one END each", &bare.concat(), &[]);

        let idle = [&[END; 2], &frames[0][..], &[END; 3], &frames[1]].concat();
        let about = "ENDs with nothing between them stand around two frames";
        self.read(Several, "empty-frames", about, &[idle], &pair());
        let escaped = [bytes(alone(0xc0db_dcc0_u32.cast_signed()))];
        let frame = framed(self.framing, &escaped[0]);
        self.cut(EscapeCut, "escapes-cut", "a frame with three escapes", &frame, &escaped);
        for (name, about, start) in [
            ("bad-escape", "an ESC has no code after it", &[END, b'/', ESC, b'a', 0, END][..]),
            ("escaped-end", "a frame ends with an ESC", &[END, b'/', ESC, END]),
            ("noise", "the stream starts within a frame", &[0, 1, END]),
        ] {
            self.read(Broken, name, about, &[[start, &frames[0]].concat()], &[]);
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
            let stream = [&size.to_be_bytes()[..], &pair()[0]].concat();
            self.read(Broken, name, &format!("a packet has the size {size}"), &[stream], &[]);
        }
    }
}
