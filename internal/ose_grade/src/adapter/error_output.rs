//! What an adapter prints to standard error: its last words, and any sanitizer's report.

use crate::limits::{LAST_WORDS_LEN, MAX_PRINTED_LEN};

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

/// `a.c:3:9: runtime error: …`, or `ERROR: AddressSanitizer: …` and its kin. Go's panics have the
/// first words too, but with no place before them.
fn is_sanitizer_report(line: &str) -> bool {
    let is_a_place = |text: &str| {
        text.ends_with(|last: char| last.is_ascii_digit() || last == '>' || last == ')')
    };
    let names_one =
        |rest: &str| rest.split([':', ' ']).next().is_some_and(|name| name.ends_with("Sanitizer"));
    line.split_once(": runtime error: ").is_some_and(|(before, _)| is_a_place(before))
        || ["ERROR: ", "WARNING: ", "SUMMARY: "]
            .iter()
            .any(|word| line.split_once(word).is_some_and(|(_, rest)| names_one(rest)))
}
