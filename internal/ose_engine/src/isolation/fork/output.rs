//! The start and the end of a child's output, however much of it there is.

use std::collections::VecDeque;

use crate::limits::KEPT_OUTPUT_LEN;

#[derive(Default)]
pub(super) struct CapturedOutput {
    start: Vec<u8>,
    end: VecDeque<u8>,
    dropped: u64,
}

impl CapturedOutput {
    pub fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT_OUTPUT_LEN - self.start.len()));
        self.start.extend(start);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(KEPT_OUTPUT_LEN);
        self.end.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.start.extend(format!("\n... {} bytes left out ...\n", self.dropped).bytes());
        }
        self.start.extend(self.end);
        as_text(&self.start)
    }
}

/// A byte that is no UTF-8 is escaped, so that two outputs which differ still do.
pub(super) fn as_text(output: &[u8]) -> String {
    output
        .utf8_chunks()
        .map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii()))
        .collect()
}
