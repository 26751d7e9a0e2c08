//! Offset, word and meaning, with the faults marked.

use alloc::string::ToString;
use core::fmt::{self, Write};

use super::{Count, Hex, Printable, Region};
use crate::Finding;

/// Deeper bundles are indented no further, so that a row stays short.
const MAX_INDENT: usize = 16;

/// Takes regions in order and writes their rows.
#[doc(hidden)]
#[derive(Debug)]
pub struct HexView<'f, W> {
    out: W,
    findings: &'f [Finding],
    result: fmt::Result,
}

impl<'f, W: Write> HexView<'f, W> {
    pub fn new(out: W, findings: &'f [Finding]) -> Self {
        Self { out, findings, result: Ok(()) }
    }

    pub fn region(&mut self, region: &Region<'_>) {
        self.result = self.result.and_then(|()| self.rows(region));
    }

    pub fn finish(mut self) -> fmt::Result {
        self.result.and_then(|()| self.mark_before(usize::MAX, None))
    }

    fn rows(&mut self, region: &Region<'_>) -> fmt::Result {
        let (mut offset, mut rest) = (region.offset, region.bytes);
        while let Some(word) = rest.chunks(4).next() {
            let zeros = rest.iter().take_while(|&&byte| byte == 0).count() / 4 * 4;
            let is_first = offset == region.offset;
            let is_folded = !is_first && zeros >= 12;
            let len = if is_folded { zeros } else { word.len() };
            write!(self.out, "{offset:#08x} | ")?;
            if is_folded {
                writeln!(self.out, "{:11} | ({} of zeros)", "*", Count(zeros, "byte"))?;
            } else if is_first {
                let indent = 2 * region.depth.min(MAX_INDENT);
                writeln!(
                    self.out,
                    "{:11} | {:indent$}{}",
                    Hex(word).to_string(),
                    "",
                    region.meaning
                )?;
            } else {
                writeln!(self.out, "{:11} |", Hex(word).to_string())?;
            }
            self.mark_before(offset + len, Some(offset).filter(|_| !is_folded))?;
            offset += len;
            rest = rest.get(len..).unwrap_or_default();
        }
        Ok(())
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
                self.out,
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
