//! Compiling a library's sources, and keeping what has not changed.

mod expansion;
mod objects;
mod toolchain;

pub use self::expansion::{Expansion, Hunk};
pub use self::objects::{Objects, Unit, stem};
pub use self::toolchain::{Toolchain, sanitizer_runtimes};
