//! Compiling a library's sources, and keeping what has not changed.

mod inputs;
mod linkage;
mod objects;
mod toolchain;

pub use self::inputs::{Dependencies, Files};
pub use self::linkage::aliases_for_c;
pub(crate) use self::objects::reads_another_file;
pub use self::objects::{Objects, Unit, stem};
pub use self::toolchain::{Toolchain, sanitizer_runtimes};
