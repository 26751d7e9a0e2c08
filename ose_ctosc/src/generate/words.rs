//! Strings that mean something to the code under test, and programs made of them.

use std::sync::Arc;

use super::domain::is_address;
use super::random::{Generator, string};
use crate::{Bundle, Message, Packet};

/// How many words it learns from comparisons.
const MOST_LEARNT: usize = 256;

impl Generator {
    /// The same, with `words` among its strings and addresses.
    #[must_use]
    pub fn knowing(self, words: Arc<[String]>) -> Self {
        Self { words, ..self }
    }

    pub(super) fn learn_word(&mut self, word: &[u8]) {
        let is_word = word.len() > 1 && word.iter().all(|byte| (b' '..=b'~').contains(byte));
        if is_word
            && self.learnt.len() < MOST_LEARNT
            && !self.learnt.iter().any(|known| known == word)
        {
            self.learnt.push(word.into());
        }
    }

    /// A phrase once in `odds` times, if it knows any word.
    pub(super) fn phrase_at_times(&mut self, odds: usize) -> Option<Vec<u8>> {
        (self.words.len() + self.learnt.len() > 0 && self.below(odds) == 0).then(|| self.phrase())
    }

    /// A word, or one with another or a recent string after it, as an instruction has its operand.
    fn phrase(&mut self) -> Vec<u8> {
        let first = self.word(4);
        let second = match self.below(4) {
            0 if !self.recent.is_empty() => {
                let index = self.below(self.recent.len());
                self.recent[index].clone()
            }
            _ if first.ends_with(b"/") || self.below(8) == 0 => self.word(1),
            _ => return first,
        };
        joined(&first, &second)
    }

    /// `eighths` of them are learnt ones.
    fn word(&mut self, eighths: usize) -> Vec<u8> {
        if self.words.is_empty() || (!self.learnt.is_empty() && self.below(8) < eighths) {
            let index = self.below(self.learnt.len());
            return self.learnt[index].clone();
        }
        let index = self.below(self.words.len());
        self.words[index].as_bytes().into()
    }

    /// `text` with a word in place of its last part.
    pub(super) fn with_another_word(&mut self, text: &[u8]) -> Option<Vec<u8>> {
        let stem = through_last_slash(text).unwrap_or(text);
        (self.words.len() + self.learnt.len() > 0).then(|| joined(stem, &self.word(1)))
    }

    pub(super) fn register(&mut self) -> Packet {
        let count = self.pick(&[0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4]);
        let is_program = self.rng.bool();
        let mut element = |_| if is_program { self.instruction() } else { self.element(1, 0) };
        Bundle::new().elements(Vec::from_iter((0..count).map(&mut element))).into()
    }

    /// A phrase as an address or as a string, or else a value.
    pub(super) fn instruction(&mut self) -> Packet {
        let phrase = if self.below(4) > 0 { self.phrase_at_times(1) } else { None };
        match phrase {
            Some(phrase) if is_address(&phrase) && self.rng.bool() => Message::new(phrase),
            Some(phrase) => Message::new("").arg(string(phrase)),
            None => Message::new("").arg(self.argument()),
        }
        .into()
    }
}

pub(super) fn through_last_slash(text: &[u8]) -> Option<&[u8]> {
    text.iter().rposition(|&byte| byte == b'/').map(|last| &text[..=last])
}

fn joined(first: &[u8], second: &[u8]) -> Vec<u8> {
    [first.strip_suffix(b"/").filter(|_| second.starts_with(b"/")).unwrap_or(first), second]
        .concat()
}
