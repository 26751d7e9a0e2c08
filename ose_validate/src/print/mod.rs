//! Bytes as text. Nothing from the input reaches the output as a control character.

mod date;
mod message;
mod notation;
mod regions;
mod value;

pub use date::Date;
pub(crate) use notation::{Notation, SizedNotation};
#[cfg(feature = "images")]
pub(crate) use regions::Annotator;
pub use regions::{Region, packet_regions};
pub(crate) use value::{Brief, TimeTag};
