//! The stretches of an instrumented library's code that run as one.

use object::{Architecture, Object, ObjectSection, SectionKind};

use super::landing_pads::landing_pads;
use super::{Position, SourceLine, demangled};
use crate::object_file::unreadable;
use crate::{Error, ObjectFile};

/// From one call of the coverage callback to the next.
#[derive(Debug)]
pub struct Block {
    /// Where that call returns to.
    pub address: u64,
    /// The function that it was compiled into.
    pub function: String,
    /// Those that have code in it, in the order of that code.
    pub positions: Vec<Position>,
    /// It is the first that runs once an exception has entered the function.
    pub is_a_landing_pad: bool,
}

impl Block {
    pub fn lines(&self) -> impl Iterator<Item = &SourceLine> {
        self.positions.iter().map(|position| &position.line)
    }
}

impl ObjectFile {
    /// The blocks that call `callback`, in order. There are none on a processor whose calls it
    /// cannot read.
    pub fn blocks(&self, callback: &str) -> Result<Vec<Block>, Error> {
        let (functions, table) = (self.function_ranges()?, self.line_table());
        let Some((_, target)) = functions.iter().find(|(name, _)| *name == callback) else {
            return Ok(Vec::new());
        };
        let (returns, mut blocks) = (self.returns_from(target.start)?, Vec::new());
        let pads = landing_pads(&self.parse()?);
        for (name, range) in &functions {
            let own = &returns[returns.partition_point(|&at| at <= range.start)
                ..returns.partition_point(|&at| at <= range.end)];
            for (index, &address) in own.iter().enumerate() {
                // The call itself has the line of the block that it starts, and is 4 or 5 bytes long.
                let start = if index == 0 { range.start } else { address - 1 };
                let end = own.get(index + 1).map_or(range.end, |next| next - 5);
                let rows = table[table.partition_point(|(row, _)| row.end <= start)..].iter();
                let mut positions: Vec<_> = rows
                    .take_while(|(row, _)| row.start < end.max(address))
                    .map(|(_, position)| position.clone())
                    .collect();
                positions.dedup();
                let previous = own[..index].last().unwrap_or(&range.start);
                let is_a_landing_pad = pads.range(*previous..address).next().is_some();
                blocks.push(Block {
                    address,
                    function: demangled(name),
                    positions,
                    is_a_landing_pad,
                });
            }
        }
        Ok(blocks)
    }

    /// The address after each direct call of `target`.
    fn returns_from(&self, target: u64) -> Result<Vec<u64>, Error> {
        let (file, mut returns) = (self.parse()?, Vec::new());
        for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let code = section.data().map_err(unreadable)?;
            returns.extend((section.address()..).zip(code.windows(5)).filter_map(|(at, bytes)| {
                let (after, callee) = match (file.architecture(), bytes) {
                    (Architecture::X86_64, &[0xe8, a, b, c, d]) => (
                        at + 5,
                        (at + 5).wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into()),
                    ),
                    (Architecture::Aarch64, &[a, b, c, d @ 0x94..=0x97, _])
                        if at.is_multiple_of(4) =>
                    {
                        (
                            at + 4,
                            at.wrapping_add_signed(
                                (i32::from_le_bytes([a, b, c, d]) << 6 >> 4).into(),
                            ),
                        )
                    }
                    _ => return None,
                };
                (callee == target).then_some(after)
            }));
        }
        returns.sort_unstable();
        Ok(returns)
    }
}
