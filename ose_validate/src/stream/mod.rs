//! Streams of packets: size-prefixed, as on TCP, or SLIP-encoded, as on a serial line.

mod arrival;
mod check;
mod deframer;
mod diagnose;
mod frames;
mod pieces;

pub use self::arrival::{Arrival, Damage, Obstacle, Origin};
pub use self::deframer::Deframer;
pub use self::frames::{Frame, Frames};
use crate::{Dialect, Framing, Report, Rule};

/// Checks the framing and every packet of a stream. Offsets count from the start of the stream,
/// which SLIP leaves overwritten.
///
/// ```
/// use ose_validate::{Dialect, Framing, Rule, validate_stream};
///
/// let mut stream = *b"\xc0/a\0\0,\0\0\0\xc0/b\0\0,i\0\0\xc0";
/// let report = validate_stream(&mut stream, Framing::Slip, Dialect::Osc);
/// assert_eq!(report.findings()[0].rule, Rule::ArgumentTruncated);
/// ```
pub fn validate_stream(stream: &mut [u8], framing: Framing, dialect: Dialect) -> Report {
    let (mut report, mut is_empty) = (Report::default(), true);
    let has_double_ends = deframer::has_double_ends(stream);
    for frame in Frames::new(stream, framing) {
        report.check(&Arrival::of_frame(&frame, framing, has_double_ends), dialect);
        is_empty = false;
    }
    if is_empty {
        report.add_no_packet();
    }
    report
}

impl Report {
    /// Adds the finding on a stream that has ended with no packet.
    pub fn add_no_packet(&mut self) {
        self.add(Rule::PacketSize, |finding| finding.says("the stream holds no packet").at(0, ""));
    }
}
