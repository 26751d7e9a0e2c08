//! One message that was sent as several datagrams.

use alloc::format;

use super::Arrival;
use crate::likeness::Likeness;
use crate::limits::MAX_PIECES_LEN;
use crate::report::{Mistake, Pieces};
use crate::walk::is_faultless;
use crate::{Cause, Dialect, Report};

impl Report {
    /// The findings on `arrival` follow `earlier` others.
    pub(super) fn join_pieces(&mut self, earlier: usize, arrival: &Arrival<'_>, dialect: Dialect) {
        // A cause is kept only with a finding, so that memory stays constant.
        let is_listed = self.findings().len() > earlier;
        let Some(sender) = arrival.origin.source.filter(|_| arrival.damage.is_none() && is_listed)
        else {
            return;
        };
        let Some(slot) = self.pieces() else { return };
        let goes_on = |pieces: &Pieces| {
            pieces.sender == sender && pieces.first_packet + pieces.count == arrival.number
        };
        let so_far =
            slot.take().filter(goes_on).filter(|pieces| pieces.bytes.len() < MAX_PIECES_LEN);
        let joined =
            so_far.map(|Pieces { count, bytes, first_packet, first_finding, .. }| Pieces {
                sender,
                first_packet,
                count: count + 1,
                first_finding,
                bytes: [&bytes, &*arrival.bytes].concat(),
            });
        match joined {
            Some(Pieces { count, first_finding, bytes, .. }) if is_faultless(&bytes, dialect) => {
                let message = format!(
                    "these {count} datagrams are one packet sent in pieces; build all of it, and send it with one call"
                );
                let cause =
                    self.add_cause(Cause::new(Mistake::Pieces, message).meaning(Some(bytes)));
                for finding in self.after(first_finding) {
                    (finding.cause, finding.help) = (cause, None);
                }
            }
            _ if arrival.bytes.starts_with(b"/") && Likeness::Name.holds_of(&arrival.bytes)
                || arrival.bytes.starts_with(b"#bundle") =>
            {
                let (first_packet, bytes) = (arrival.number, arrival.bytes.to_vec());
                *slot =
                    Some(Pieces { sender, first_packet, count: 1, first_finding: earlier, bytes });
            }
            joined => *slot = joined,
        }
    }
}
