//! Compiling a library's sources, and keeping what has not changed.

mod objects;
mod toolchain;

pub use self::objects::{Objects, Unit, stem};
pub use self::toolchain::{Toolchain, sanitizer_runtimes};
