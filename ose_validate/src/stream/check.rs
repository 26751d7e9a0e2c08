//! The findings on one packet among many.

use alloc::format;
use alloc::string::{String, ToString};

use super::diagnose::diagnose;
use super::{Arrival, Damage, Framing, Obstacle};
use crate::explain::{bad_size, walk};
use crate::likeness::Likeness;
use crate::limits::MAX_INPUT_LEN;
use crate::report::Mistake;
use crate::slip::bad_escape;
use crate::walk::{Span, is_faultless};
use crate::words::Count;
use crate::{Cause, Dialect, Finding, Report, Rule};

const WHOLE_FRAMES: &str = "capture whole frames, as `tcpdump -s 0` does";

const AT_AN_END: &str = "capture on the sender or the receiver, and not in monitor mode";

impl Report {
    /// Adds the findings on `arrival`, after those on the packets before it. Returns whether it has any.
    pub fn check(&mut self, arrival: &Arrival<'_>, dialect: Dialect) -> bool {
        let (packet, earlier) = (&*arrival.bytes, self.findings().len());
        let path = || arrival.to_string();
        match arrival.damage {
            None if is_faultless(packet, dialect) => return false,
            None => {
                walk(self, packet, dialect, &path);
                diagnose(self, earlier, arrival, dialect);
            }
            Some(Damage::Tail(start)) => {
                walk(self, packet, dialect, &path);
                if start.is_some() && Likeness::Valid.holds_of(packet) {
                    self.add_damage(Damage::Tail(start), packet, &path);
                }
                self.blame_excerpt(earlier, start);
            }
            Some(damage) => self.add_damage(damage, packet, &path),
        }
        let new = self.after(earlier);
        for finding in new.iter_mut() {
            finding.offset = finding.offset.map(|index| arrival.place(index));
            (finding.packet, finding.frame) = (arrival.packet_number(), arrival.origin.frame);
            finding.sender = arrival.origin.source;
        }
        new.sort_by_key(|finding| finding.offset);
        self.join_pieces(earlier, arrival, dialect);
        true
    }

    fn blame_excerpt(&mut self, earlier: usize, start: Option<usize>) {
        let message = match start {
            Some(start) => {
                format!("the dump starts at offset {start:#x}, so it is only part of a packet")
            }
            None => "the capture starts inside a frame, so packet 1 is only a tail".into(),
        };
        let cause = self.add_cause(Cause::new(Mistake::Excerpt, message));
        for finding in self.after(earlier) {
            (finding.cause, finding.help) = (cause, None);
        }
    }

    fn add_damage(&mut self, damage: Damage, bytes: &[u8], path: &dyn Fn() -> String) {
        // Its kind takes the place of an address, so that only the same damage counts as a repeat.
        let (rule, kind) = match damage {
            Damage::AfterBreak => return,
            Damage::Tail(_) => (Rule::CaptureTruncated, "excerpt"),
            Damage::Broken(Framing::Size) => (Rule::FrameSize, "size"),
            Damage::Broken(Framing::Slip) => {
                (Rule::FrameSlip, bad_escape(bytes).map_or("end", |_| "escape"))
            }
            Damage::TooLong => (Rule::Limit, "length"),
            Damage::Snapped(_) | Damage::SegmentSnapped(_) => (Rule::CaptureTruncated, "snapped"),
            Damage::Unfinished => (Rule::CaptureTruncated, "unfinished"),
            Damage::FileCut => (Rule::CaptureTruncated, "file"),
            Damage::Gap(_) => (Rule::CaptureGap, "gap"),
            Damage::Unplaced(_) => (Rule::CaptureGap, "unplaced"),
            Damage::Fragments => (Rule::CaptureGap, "fragments"),
            Damage::Forgotten(_) => (Rule::CaptureGap, "forgotten"),
            Damage::Dropped(_) => (Rule::CaptureGap, "dropped"),
            Damage::Unreadable(Obstacle::SnapLength) => (Rule::CaptureTruncated, "header"),
            Damage::Unreadable(Obstacle::LinkType(_)) => (Rule::CaptureGap, "link"),
            Damage::Unreadable(Obstacle::Encryption) => (Rule::CaptureGap, "encrypted"),
            Damage::Unreadable(Obstacle::Aggregation) => (Rule::CaptureGap, "aggregate"),
            Damage::Unreadable(Obstacle::Fragmentation) => (Rule::CaptureGap, "fragment"),
            Damage::Unreadable(Obstacle::Corruption) => (Rule::CaptureGap, "corrupt"),
            Damage::UdpLength { .. } => (Rule::PacketSize, "udp"),
        };
        self.add_at(rule, kind.as_bytes(), |finding| {
            let offset = match damage {
                Damage::Broken(Framing::Slip) => bad_escape(bytes).or(Some(0)),
                Damage::Broken(_) | Damage::TooLong => Some(0),
                _ => None,
            };
            explain(finding, damage, bytes).at(offset, path())
        });
    }
}

fn explain(finding: Finding, damage: Damage, bytes: &[u8]) -> Finding {
    let len = Count(bytes.len(), "byte");
    match damage {
        Damage::AfterBreak => finding,
        Damage::Tail(_) => finding.says("the input lacks the start of this packet"),
        Damage::Broken(Framing::Size) => bad_size(finding, Span::new(bytes), "packet"),
        Damage::Broken(Framing::Slip) => finding.says(match bad_escape(bytes) {
            Some(_) => "SLIP's escape, db, must be followed by dc or dd",
            None => "the stream ends before the c0 that would end this packet",
        }),
        Damage::TooLong => {
            finding.says(format!("a packet passes the limit of {} MiB", MAX_INPUT_LEN >> 20))
        }
        Damage::Snapped(whole) => finding
            .says(format!(
                "the capture cut this packet short: it kept {} of its {whole} bytes",
                bytes.len()
            ))
            .values(Count(whole, "byte"), len)
            .help(WHOLE_FRAMES),
        Damage::Unreadable(obstacle) => explain_obstacle(finding, obstacle),
        Damage::UdpLength { stated, sent } => finding.values(sent, stated).says(format!(
            "the sender gave this datagram a UDP length of {stated}, and it has {sent} bytes with \
             its header, so a receiver drops it"
        )),
        Damage::Unfinished => {
            finding.says(format!("the capture cut this packet short: it has only the first {len}"))
        }
        Damage::FileCut => {
            finding.says("the capture file is cut short: it ends in the middle of a record")
        }
        Damage::SegmentSnapped(lost) => finding
            .says(format!("the capture cut this TCP segment short by {}", Count(lost, "byte")))
            .help(WHOLE_FRAMES),
        Damage::Gap(lost) => finding.says(format!(
            "the TCP stream has a gap: the capture is missing {}",
            Count(lost as usize, "byte")
        )),
        Damage::Unplaced(skipped) => finding.says(format!(
            "{} of the TCP stream could not be checked: the capture lacks the start of their \
             packet",
            Count(skipped as usize, "byte")
        )),
        Damage::Dropped(count) => finding
            .says(format!(
                "the kernel dropped {} that came faster than they could be read",
                Count(count as usize, "datagram")
            ))
            .help("send more slowly, or raise the limit net.core.rmem_max"),
        Damage::Fragments if bytes.is_empty() => finding.says(
            "the capture is missing the first fragment of a datagram, which may have been OSC",
        ),
        Damage::Fragments => finding.says("the capture is missing some fragments of this datagram"),
        Damage::Forgotten(count) => finding
            .says(format!(
                "{} came long before this port first looked like OSC's, and went unchecked",
                Count(count as usize, "datagram")
            ))
            .help("name the port with `--port`"),
    }
}

fn explain_obstacle(finding: Finding, obstacle: Obstacle) -> Finding {
    let (what, help) = match obstacle {
        Obstacle::LinkType(number) => {
            return finding
                .says(format!("this frame has the link type {number}, which cannot be read"))
                .help("capture on one Ethernet, Wi-Fi or loopback interface");
        }
        Obstacle::SnapLength => {
            ("the snap length cut this frame in its headers or just after", WHOLE_FRAMES)
        }
        Obstacle::Encryption => ("this Wi-Fi frame is encrypted", AT_AN_END),
        Obstacle::Aggregation => ("this Wi-Fi frame holds several (an A-MSDU)", AT_AN_END),
        Obstacle::Fragmentation => ("this Wi-Fi frame is an 802.11 fragment", AT_AN_END),
        Obstacle::Corruption => ("this Wi-Fi frame was captured corrupt (a bad FCS)", AT_AN_END),
    };
    finding.says(format!("{what}, so it could not be checked")).help(help)
}
