//! Layouts of libose's images as data, and the C headers that select them.
//!
//! ```
//! let layout = ose_layout::Layout::builtin("libose-2022")?;
//! assert_eq!(layout.type_tags(), ",iiiibb");
//! assert_eq!(layout.bundle_offset(), 36);
//! # Ok::<(), ose_layout::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

pub mod claims;
pub mod declaration;
mod error;
#[cfg(feature = "headers")]
mod headers;
mod layout;
mod limits;
mod mismatch;
#[cfg_attr(not(feature = "headers"), allow(dead_code, reason = "only headers select a layout"))]
mod select;
mod soundness;

pub use error::Error;
#[cfg(feature = "headers")]
pub use headers::Headers;
pub use layout::Layout;
pub use mismatch::{Disagreement, Mismatch};
