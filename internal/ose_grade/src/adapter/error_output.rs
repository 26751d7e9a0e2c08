//! What an adapter prints to standard error: its last words, and any sanitizer's report.

use crate::limits::{LAST_WORDS_LEN, MAX_PRINTED_LEN};
use ose_engine::is_sanitizer_report;

#[derive(Default)]
pub(super) struct ErrorOutput {
    end: Vec<u8>,
    /// The end of the line that is not yet whole.
    line: Vec<u8>,
    report: Option<String>,
}

impl ErrorOutput {
    pub fn push(&mut self, bytes: &[u8]) {
        keep_end(&mut self.end, bytes, MAX_PRINTED_LEN);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            keep_end(&mut self.line, piece, LAST_WORDS_LEN);
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&self.line);
                if self.report.is_none() && is_sanitizer_report(&line) {
                    self.report = Some(line.trim().into());
                }
                self.line.clear();
            }
        }
    }

    /// The first line of a sanitizer's report, if one has come since this was last asked.
    pub fn take_report(&mut self) -> Option<String> {
        self.report.take()
    }

    pub fn forget_last_words(&mut self) {
        self.end.clear();
    }

    /// What has come since the last words were forgotten.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.end).into()
    }

    /// `sentence`, and below it the last words.
    pub fn after(&self, sentence: &str) -> String {
        let last_words =
            String::from_utf8_lossy(&self.end[self.end.len().saturating_sub(LAST_WORDS_LEN)..]);
        let mut lines: Vec<_> = [sentence].into_iter().chain(last_words.trim().lines()).collect();
        lines.dedup();
        lines.join("\n  | ")
    }
}

fn keep_end(kept: &mut Vec<u8>, bytes: &[u8], len: usize) {
    kept.extend(bytes);
    kept.drain(..kept.len().saturating_sub(len));
}
