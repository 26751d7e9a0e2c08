//! The typed tree that the notation parses to and that the builder builds.

mod argument;
mod display;
pub mod encoder;
mod open;
mod packet;
mod text;

pub use self::argument::{Arg, Blob, Other, Value};
pub(crate) use self::open::{Expression, Irregular, Word};
pub use self::open::{HoleId, Item};
#[cfg(feature = "tokens")]
pub(crate) use self::open::{HoleSlot, Operator};
pub(crate) use self::packet::{Body, SizeWord, Tags};
pub use self::packet::{Bundle, Message, Packet};
pub(crate) use self::text::Bytes;
pub use self::text::Text;
