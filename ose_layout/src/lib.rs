//! Layouts of libose's images as data, and the C headers that select them.
//!
//! ```
//! let layout = ose_layout::Layout::builtin("libose-2022")?;
//! assert_eq!(layout.type_tags(), ",iiiibb");
//! assert_eq!(layout.bundle_offset(), 36);
//! # Ok::<(), ose_layout::Error>(())
//! ```

#![forbid(unsafe_code)]

#[doc(hidden)]
mod claims;
#[cfg(feature = "headers")]
#[doc(hidden)]
mod compiler;
#[doc(hidden)]
mod declaration;
mod error;
#[cfg(feature = "headers")]
mod headers;
mod layout;
mod limits;
#[cfg(feature = "headers")]
#[doc(hidden)]
mod object_file;
#[doc(hidden)]
mod select;
mod soundness;

pub use error::Error;
#[cfg(feature = "headers")]
pub use headers::Headers;
pub use layout::Layout;

/// Shared with the other ose-verify crates. Not public API: any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::claims::{Claim, Constants, Scope, Value};
    #[cfg(feature = "headers")]
    pub use crate::compiler::Compiler;
    pub use crate::declaration::{Address, Declaration, Field, Identifier, Register, Role, Tag};
    #[cfg(feature = "headers")]
    pub use crate::object_file::ObjectFile;
    pub use crate::select::{Disagreement, Mismatch, select};
}
