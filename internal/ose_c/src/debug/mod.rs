//! What built code says of its source: the line at an address, its blocks, and its strings.

mod blocks;
mod helper;
mod lines;
mod sections;

pub use self::blocks::Block;
pub use self::helper::only_does_as_told;
pub use self::lines::{SourceFrame, SourceLine, demangled};
pub use self::sections::References;
