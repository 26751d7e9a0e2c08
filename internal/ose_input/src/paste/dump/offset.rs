//! The offset that starts a line of a dump.

use ose_validate::likeness::Likeness;

use super::row;
use crate::paste::radix::{Radix, is_count, is_hex, without_0x};

#[derive(Clone, Copy)]
pub(super) struct Offset<'t> {
    pub word: &'t str,
    pub digits: &'t str,
    /// A colon or brackets say that it is no byte.
    pub is_marked: bool,
    /// The rest of its line, with the gap between.
    pub rest: &'t str,
}

impl<'t> Offset<'t> {
    pub fn of(line: &'t str) -> Option<Self> {
        let (word, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let in_brackets =
            word.strip_prefix('[').and_then(|word| word.trim_end_matches(':').strip_suffix(']'));
        let bare = in_brackets.or(word.strip_suffix([':', '|']));
        let digits = bare.map_or(word, |bare| bare.trim_end_matches('h'));
        let digits = without_0x(digits).unwrap_or(digits);
        let is_number = (1..=16).contains(&digits.len()) && is_hex(digits);
        is_number.then_some(Self { word, digits, is_marked: bare.is_some(), rest })
    }

    pub fn value(&self, radix: u32) -> Option<usize> {
        usize::from_str_radix(self.digits, radix).ok()
    }

    pub fn is_zero(&self) -> bool {
        self.value(16) == Some(0)
    }

    /// Whether it has seven digits and no mark, as only `od` and plain `hexdump` write.
    pub fn is_of_od(&self) -> bool {
        self.word.len() == 7 && !self.is_marked
    }

    /// The radixes that a dump's offsets could have, if this is its first. The likeliest comes first.
    pub fn radixes(&self) -> [u32; 3] {
        match () {
            () if self.word.starts_with('[') => [10, 16, 8],
            () if self.is_of_od() => [8, 16, 10],
            () => [16, 10, 8],
        }
    }

    pub fn is_like(&self, first: &Self) -> bool {
        self.is_marked == first.is_marked && (self.is_marked || self.word.len() >= first.word.len())
    }

    /// Whether it starts a dump, where `next` starts the line after it. A number that could be a stamp
    /// does not, and is left to be a list's label.
    pub fn starts_dump(&self, next: Option<Self>) -> bool {
        let rows = Radix::ALL.into_iter().flat_map(|radix| row::read(self.rest, radix));
        let rows: Vec<_> = rows.map(|row| row.bytes).filter(|row| !row.is_empty()).collect();
        let next = next.filter(|next| next.is_like(self));
        let steps = self.radixes().map(|radix| next?.value(radix)?.checked_sub(self.value(radix)?));
        let is_wide = self.digits.len() >= 4 || (self.is_marked && without_0x(self.word).is_some());
        // The stamps of a log can rise by a packet's length too, and an index rises by 1.
        let is_excerpt = |row: &[u8]| row.len() >= 8 && !matches!(row[0], b'/' | b'#');
        let is_continued = rows.iter().any(|row| {
            steps.contains(&Some(row.len()))
                && (self.is_zero() || (self.digits.ends_with('0') && is_excerpt(row)))
        });
        let group = self.rest.split_whitespace().next().unwrap_or_default().trim_end_matches(',');
        let is_stamp = is_count(self.word.trim_matches(['[', ']', ':'])) && !self.is_zero();
        // A list can start with a word of zeros, but its other words are then as long.
        let is_set_off = group.len() != self.word.len() || self.rest.starts_with("  ");
        let is_packet =
            hex::decode(self.digits).is_ok_and(|bytes| Likeness::Start.holds_of(&bytes));
        let is_unlike_bytes = (is_wide && group.len() == 2) || (is_continued && is_set_off);
        let is_offset = match self.is_marked {
            true => self.is_zero() || is_wide || is_continued,
            false => self.is_of_od() || (is_unlike_bytes && !is_packet),
        };
        let has_bytes = !rows.is_empty() || (self.is_zero() && Radix::Hex.reads(group));
        is_offset && (is_continued || !is_stamp) && has_bytes
    }

    /// Whether nothing but another line could tell it from bytes.
    pub fn is_doubtful(&self) -> bool {
        let starts_packet =
            self.is_zero() && matches!(self.rest.get(..3), Some(" 2f" | " 2F" | " 23"));
        !self.is_marked
            && self.word.len().is_multiple_of(2)
            && !self.rest.starts_with("  ")
            && !starts_packet
    }
}
