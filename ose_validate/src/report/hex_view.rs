//! Offset, word and meaning, with the faults marked.

use alloc::string::String;
use core::fmt::{self, Write};

use crate::Finding;
use crate::print::Region;
use crate::words::{Count, Printable};

/// Deeper bundles are indented no further, so that a row stays short.
const MAX_INDENT: usize = 16;

/// Rows are passed on in batches of about this many bytes.
const BATCH_LEN: usize = 16 << 10;

/// A row for each word of the regions that `regions` gives, with `findings` marked under theirs.
pub fn hex_view(
    findings: &[Finding],
    regions: impl Fn(&mut dyn FnMut(Region<'_>)),
) -> impl fmt::Display {
    HexView { findings, regions }
}

struct HexView<'f, R> {
    findings: &'f [Finding],
    regions: R,
}

impl<R: Fn(&mut dyn FnMut(Region<'_>))> fmt::Display for HexView<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = HexRows { out: f, batch: String::new(), findings: self.findings };
        let mut result = Ok(());
        (self.regions)(&mut |region| result = result.and_then(|()| rows.of(&region)));
        result?;
        rows.mark_before(usize::MAX, None)?;
        rows.out.write_str(&rows.batch)
    }
}

struct HexRows<'f, W> {
    out: W,
    batch: String,
    /// Those that are still to be marked.
    findings: &'f [Finding],
}

impl<W: Write> HexRows<'_, W> {
    fn of(&mut self, region: &Region<'_>) -> fmt::Result {
        let (mut offset, mut rest) = (region.offset, region.bytes);
        while let Some(word) = rest.chunks(4).next() {
            let is_first = offset == region.offset;
            let zeros = rest.iter().take_while(|&&byte| !is_first && byte == 0).count() / 4 * 4;
            let is_folded = zeros >= 12;
            let len = if is_folded { zeros } else { word.len() };
            self.offset(offset);
            if is_folded {
                write!(self.batch, " | {:11} | ({} of zeros)", "*", Count(zeros, "byte"))?;
            } else {
                self.word(word);
            }
            if is_first {
                self.batch.extend((0..=2 * region.depth.min(MAX_INDENT)).map(|_| ' '));
                self.batch.push_str(region.meaning);
            }
            self.batch.push('\n');
            self.mark_before(offset + len, Some(offset).filter(|_| !is_folded))?;
            if self.batch.len() >= BATCH_LEN {
                self.out.write_str(&self.batch)?;
                self.batch.clear();
            }
            offset += len;
            rest = rest.get(len..).unwrap_or_default();
        }
        Ok(())
    }

    fn offset(&mut self, offset: usize) {
        self.batch.push_str("0x");
        self.hex(offset, (offset | 0xff_ffff).ilog(16) + 1);
    }

    fn word(&mut self, word: &[u8]) {
        self.batch.push_str(" |");
        for &byte in word {
            self.batch.push(' ');
            self.hex(byte.into(), 2);
        }
        self.batch.extend((word.len()..4).map(|_| "   "));
        self.batch.push_str(" |");
    }

    /// With `write!`, these digits would be most of the cost of a row.
    fn hex(&mut self, number: usize, digits: u32) {
        let digit = |place: u32| char::from_digit((number >> (4 * place)) as u32 & 0xf, 16);
        self.batch.extend((0..digits).rev().filter_map(digit));
    }

    /// Writes the findings that lie before `end`, pointing into the row that starts at `row`.
    fn mark_before(&mut self, end: usize, row: Option<usize>) -> fmt::Result {
        while let Some((finding, later)) =
            self.findings.split_first().filter(|(first, _)| first.offset < Some(end))
        {
            let column =
                finding.offset.zip(row).map_or(0, |(offset, row)| 3 * offset.saturating_sub(row));
            let Finding { severity, rule, message, .. } = finding;
            writeln!(
                self.batch,
                "{:8} | {:column$}^^ {severity}[{rule}]: {}",
                "",
                "",
                Printable(message)
            )?;
            self.findings = later;
        }
        Ok(())
    }
}
