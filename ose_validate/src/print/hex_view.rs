//! Offset, word and meaning, with the faults marked.

use alloc::string::ToString;
use core::fmt::{self, Write};

use super::Region;
use crate::Finding;
use crate::words::{Count, Hex, Printable};

/// Deeper bundles are indented no further, so that a row stays short.
const MAX_INDENT: usize = 16;

/// A row for each word of the regions that `regions` gives, with `findings` marked under theirs.
pub fn hex_view<'a>(
    findings: &[Finding],
    regions: impl Fn(&mut dyn FnMut(Region<'a>)),
) -> impl fmt::Display {
    HexView { findings, regions }
}

struct HexView<'f, R> {
    findings: &'f [Finding],
    regions: R,
}

impl<'a, R: Fn(&mut dyn FnMut(Region<'a>))> fmt::Display for HexView<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut rows, mut result) = (Rows { out: f, findings: self.findings }, Ok(()));
        (self.regions)(&mut |region| result = result.and_then(|()| rows.of(&region)));
        result.and_then(|()| rows.mark_before(usize::MAX, None))
    }
}

struct Rows<'f, W> {
    out: W,
    /// Those that are still to be marked.
    findings: &'f [Finding],
}

impl<W: Write> Rows<'_, W> {
    fn of(&mut self, region: &Region<'_>) -> fmt::Result {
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
