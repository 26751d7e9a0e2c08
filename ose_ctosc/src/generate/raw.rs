//! Bytes that are a packet, or were one.

use super::random::{Generator, INT_LIMITS};
use crate::Packet;
use crate::tree::Bytes;

/// Bytes that OSC gives a meaning.
const MEANINGFUL: &[u8] = b"\0\0,/#[]ifsbhtdScrmTFNI\x7f\x80\xff";

/// They grow no longer by mutation.
const MAX_LEN: usize = 2048;

impl Generator {
    pub(super) fn bytes(&mut self) -> Packet {
        let mut bytes = self.packet_bytes();
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 2, 3]) {
            self.mutate_bytes(&mut bytes);
        }
        Packet::verbatim(Bytes::Literal(bytes))
    }

    pub(super) fn packet_bytes(&mut self) -> Vec<u8> {
        self.as_any_sender(|this| this.element(1, 0)).encode().unwrap_or_default()
    }

    pub(super) fn mutate_bytes(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len() + 1);
        let word = at / 4 * 4..(at / 4 * 4 + 4).min(bytes.len());
        let byte = if self.rng.bool() { self.pick(MEANINGFUL) } else { self.rng.u8(..) };
        let (range, new) = match self.below(10) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (word.start..bytes.len(), Vec::new()),
            2 => (word, Vec::new()),
            3 if bytes.len() < MAX_LEN => (at..at, vec![byte; self.pick(&[1, 1, 4, 8, 64])]),
            4 => (word, self.pick(&INT_LIMITS).to_be_bytes().into()),
            5 => {
                let old = bytes[word.clone()].try_into().map_or(0, i32::from_be_bytes);
                (word, old.wrapping_add(self.pick(&[-8, -4, -1, 1, 4, 8])).to_be_bytes().into())
            }
            6 if bytes.len() < MAX_LEN => (
                word.start..word.start,
                self.phrase_at_times(2).unwrap_or_else(|| self.packet_bytes()),
            ),
            _ => (at..(at + 1).min(bytes.len()), vec![byte]),
        };
        bytes.splice(range, new);
    }
}
