//! What built code says of its source: the line at an address, its blocks, its types, its
//! functions and its strings.

mod blocks;
mod debug_map;
mod entries;
mod helper;
mod landing_pads;
mod lines;
mod references;
mod sections;
mod signature_reader;
mod signatures;
mod type_reader;
mod types;

pub use self::blocks::Block;
pub(crate) use self::debug_map::MappedObject;
pub use self::helper::only_does_as_told;
pub use self::lines::{Position, SourceFrame, SourceLine, demangled};
pub use self::references::References;
pub use self::signatures::{Form, FunctionKind, Parameter, Signature, SourceType};
pub use self::types::{Member, SequenceEnd, Shape, Type, TypeId, Types, Variable};
