//! Whether bytes are meant as OSC, and how they are framed.

pub use crate::hint::starts_like_a_capture;
pub use crate::walk::{has_no_error, starts_like_osc};
