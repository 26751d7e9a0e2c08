//! The Rust literal: items that suit both `include!` and `mod`.

use std::fmt::{self, Display, Formatter, Write};

use ose_validate::print::Region;

use super::pieces::{Piece, comment, pieces};
use super::{Format, Literal, NamedNumber};

pub(super) const ROWS: &str = "let mut rows: &[(usize, &[u8])] = &";
pub(super) const ASSEMBLY: &str = "while let [(offset, row), rest @ ..] = rows {
        bytes.split_at_mut(*offset).1.split_at_mut(row.len()).0.copy_from_slice(row);
        rows = rest;
    }
    bytes";
const ROW_LEN: usize = 8;
const TEXT_ROW_LEN: usize = 32;
const ROW_WIDTH: usize = 46;

pub(super) struct Items<'a>(pub &'a Literal<'a>);

impl Display for Items<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let literal = self.0;
        writeln!(
            f,
            "// {}

/// {}
#[rustfmt::skip]
#[allow(dead_code, long_running_const_eval)]
pub const {}: &[u8] = &{{
    // Each row is an offset and its bytes. All other bytes are zero.
    {ROWS}[",
            literal.mark(),
            literal.description(),
            literal.symbol(Format::Rust)
        )?;
        literal.try_for_each_region(|region| rows(f, region))?;
        writeln!(
            f,
            "    ];\n    let mut bytes = [0u8; {}];\n    {ASSEMBLY}\n}};",
            literal.bytes.len()
        )?;
        self.constants(f)
    }
}

impl Items<'_> {
    fn constants(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let constants = self.0.constants();
        if constants.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n/// Sizes and offsets in [`{}`].", self.0.symbol(Format::Rust))?;
        writeln!(f, "#[rustfmt::skip]\n#[allow(dead_code, missing_docs, non_snake_case)]")?;
        writeln!(f, "pub mod {}_offsets {{", self.0.name.as_str().to_lowercase())?;
        for NamedNumber { name, value } in constants {
            writeln!(f, "    pub const {}: usize = {value};", name.to_uppercase())?;
        }
        writeln!(f, "}}")
    }
}

fn rows(f: &mut Formatter<'_>, region: &Region<'_>) -> fmt::Result {
    let mut comment = Some(comment(region));
    for piece in pieces(region, if region.is_text { TEXT_ROW_LEN } else { ROW_LEN }) {
        let mut row = String::new();
        if let Piece::Row { offset, bytes } = piece {
            write!(row, "({offset}, b\"")?;
            bytes.iter().try_for_each(|byte| {
                if region.is_text {
                    write!(row, "{}", byte.escape_ascii())
                } else {
                    write!(row, "\\x{byte:02x}")
                }
            })?;
            row.push_str("\"),");
        }
        match comment.take() {
            Some(comment) => writeln!(f, "        {row:ROW_WIDTH$} // {comment}")?,
            None if row.is_empty() => {}
            None => writeln!(f, "        {row}")?,
        }
    }
    Ok(())
}
