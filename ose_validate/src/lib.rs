//! The reader of ose-verify: says where OSC bytes are wrong, prints them and compares them.
//!
//! ```
//! use ose_validate::{Dialect, Rule, validate};
//!
//! assert!(validate(b"/a\0\0,i\0\0\0\0\0\x01", Dialect::Osc).is_ok());
//!
//! let report = validate(b"/a\0\0,s\0\0x\0\0!", Dialect::Osc);
//! assert_eq!(report.findings()[0].rule, Rule::Padding);
//! assert_eq!(report.findings()[0].offset, Some(10));
//! ```
//!
//! As it comes the crate has no dependency, and is `no_std` with `alloc`. The feature `diff` adds
//! the comparison of two packets, and `images` the rules for libose's images; both need `std`.

//!
//! A test needs only the items at the top. The modules are what the command is built from, and may
//! change with it.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]
// Its input is wrong by definition, so nothing here may be able to panic on it.
#![warn(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

extern crate alloc;

#[cfg(feature = "diff")]
mod diff;
mod explain;
mod field_path;
mod framing;
mod hint;
#[cfg(feature = "images")]
pub mod image;
pub mod likeness;
pub mod limits;
pub mod print;
mod repair;
mod report;
pub mod slip;
pub mod stream;
pub mod style;
mod time_tags;
mod walk;
pub mod words;

use core::fmt::Display;

#[cfg(feature = "diff")]
pub use diff::{Difference, diff, diff_in, diff_streams};
pub use framing::Framing;
#[cfg(feature = "images")]
pub use image::validate_image;
pub use report::{Cause, Finding, Mistake, Report, Rule, Severity, UnknownRule, hex_view};
pub use stream::{Frame, Frames, validate_stream};

pub use hint::hint_at_text;
pub use time_tags::without_time_tags;

/// Which packets count as well-formed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// OSC 1.0, with the type tags of OSC 1.1 and the common optional ones.
    #[default]
    Osc,
    /// What libose writes: also any address and the tags `C`, `k` and `H`. Text and the order of
    /// time tags draw no warning.
    Ose,
    /// Only the tags that OSC 1.0 requires of every receiver: `i`, `f`, `s` and `b`.
    Core,
}

/// Checks one packet against every rule. A packet with no finding costs no allocation.
#[inline]
pub fn validate(packet: &(impl AsRef<[u8]> + ?Sized), dialect: Dialect) -> Report {
    let packet = packet.as_ref();
    if walk::is_faultless(packet, dialect) { Report::default() } else { report_on(packet, dialect) }
}

#[cold]
fn report_on(packet: &[u8], dialect: Dialect) -> Report {
    let mut report = Report::default();
    report.check(&stream::Arrival::whole(packet), dialect);
    report.hint_at_wrapping(packet, dialect);
    report
}

/// Any bytes as notation that encodes to the same bytes.
///
/// ```
/// let dirty = b"/a\0\0,s\0\0x\0\0!";
/// assert_eq!(ose_validate::show(dirty).to_string(), r#""/a"("x" pad(b"\0\0!"))"#);
/// ```
pub fn show(packet: &(impl AsRef<[u8]> + ?Sized)) -> impl Display + '_ {
    print::Notation(packet.as_ref())
}
