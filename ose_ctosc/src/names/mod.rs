//! Names in a tree: the kinds of value that they stand for, and putting values in their place.

mod kind;
#[cfg(feature = "tokens")]
mod resolve;

pub use self::kind::{Kind, Scalar};
#[cfg(feature = "tokens")]
pub use self::resolve::Resolver;
