//! The brackets around a list, which join its lines.

use super::reading::Reading;
use super::tokens::Line;
use super::{Refusal, Result};

#[derive(Default)]
pub(super) struct Brackets {
    /// The number of the first row in one that is still open.
    open_from: Option<usize>,
    /// The size that the declaration of its array gives it, and where.
    declared: Option<(usize, Refusal)>,
}

impl Brackets {
    pub fn hold_rows(&self, reading: &Reading) -> bool {
        self.open_from.is_some_and(|first| first < reading.rows.len())
    }

    /// `text` is a part of `line` with no bytes.
    pub fn follow(&mut self, line: &Line<'_>, text: &str, read: &Reading) -> Result<()> {
        let Some(last) = text.rfind(['[', '{', ']', '}']) else { return Ok(()) };
        let (before, rest) = text.split_at(last);
        if rest.starts_with([']', '}']) {
            let first = self.open_from.take().and_then(|first| read.rows.get(first));
            let len = first.map(|row| read.bytes.len() - row.bytes.start);
            let wrong =
                self.declared.take().filter(|(size, _)| len.is_some_and(|len| len != *size));
            return wrong.map_or(Ok(()), |(_, refusal)| Err(refusal));
        }
        if !self.hold_rows(read) {
            self.open_from = (!rest.contains(char::is_alphanumeric)).then_some(read.rows.len());
        }
        self.declared = self.declared.take().or_else(|| declared_size(line, before));
        Ok(())
    }
}

/// That of `char packet[8] =` or `packet = new byte[8]`.
fn declared_size(line: &Line<'_>, declaration: &str) -> Option<(usize, Refusal)> {
    let array = declaration.contains('=').then(|| declaration.trim_end_matches([' ', '=']))?;
    let (_, size) = array.strip_suffix(']')?.rsplit_once('[')?;
    let why = "the array has this size, and another number of bytes; remove the size, or read C with `--from c`";
    Some((size.parse().ok()?, line.refuse(size, why)))
}
