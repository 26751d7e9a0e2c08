//! Compiling a library's sources, and keeping what has not changed.

mod expansion;
mod inputs;
mod linkage;
mod objects;
mod toolchain;

pub use self::expansion::{Expansion, Hunk};
pub use self::inputs::{Dependencies, Files};
pub use self::linkage::aliases_for_c;
pub use self::objects::{Objects, Unit, reads_another_file, stem};
pub use self::toolchain::{Toolchain, sanitizer_runtimes};
