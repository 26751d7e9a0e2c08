//! What a source defines and compiles to, in a form that two revisions can be compared by.

mod assembly;
mod cutter;
mod definitions;
mod expansion;
mod listing;
mod mach_o;
mod outline;
#[cfg(test)]
mod tests;
mod written;

pub use self::definitions::{Definition, DefinitionKind};
pub use self::expansion::{Expansion, Origin, PLACELESS, Piece, ReadFile};
pub use self::listing::{Listing, Renames, Symbol};
pub use self::outline::{Item, ItemKind};
pub use self::written::{WrittenFile, WrittenLine};
