//! Test OSC code byte for byte, against bytes that it had no part in making.
//!
//! ```
//! use ose_fixtures::{assert_osc_eq, osc};
//!
//! # fn my_encoder() -> Vec<u8> { b"/a\0\0,i\0\0\0\0\0\x01".to_vec() }
//! assert_osc_eq!(my_encoder(), osc! { "/a"(1) });
//! ```
//!
//! For a C library whose state is an OSC bundle, start from a `Fixture`. It needs the default
//! features; without them the crate has the macros, the packet builder, [`validate`] and grading.

#![warn(missing_docs, missing_debug_implementations)]

mod assert;
#[cfg(all(feature = "transforms", unix))]
mod explorer;
#[cfg(feature = "transforms")]
mod fixture;
mod grade;
#[cfg(feature = "transforms")]
mod outcome;
mod panics;
#[cfg(feature = "text")]
mod read;
#[cfg(feature = "transforms")]
mod suite;
#[cfg(feature = "transforms")]
mod tally;
#[cfg(feature = "transforms")]
mod transform;

#[doc(hidden)]
pub use assert::assert_eq as __assert_osc_eq;
#[cfg(all(feature = "transforms", unix))]
pub use explorer::{Explored, Explorer};
pub use grade::{Grade, grade_decoder, grade_encoder, grade_framer, grade_matcher, grade_unframer};
#[cfg(feature = "proptest")]
pub use ose_ctosc::strategy;
pub use ose_ctosc::{
    Arg, Blob, Bundle, Error as EncodeError, Message, Other, Packet, Text, Value, Variant,
};
pub use ose_ctosc_macros::{include_osc, osc};
pub use ose_grade::{Class, Vector, vectors};
#[cfg(feature = "headers")]
pub use ose_layout::Headers;
pub use ose_validate::{
    Cause, Dialect, Finding, Frame, Frames, Framing, Report, Rule, Severity, validate,
    validate_stream, without_time_tags,
};
#[cfg(feature = "text")]
pub use read::read_packet;
#[cfg(feature = "transforms")]
pub use {
    fixture::Fixture,
    ose_ctosc::ImageBuilder,
    ose_engine::isolation::{Guards, WorkingBundle},
    ose_engine::{Ending, Exception, Failure, OutOfBounds},
    ose_layout::{Error as LayoutError, Layout},
    outcome::Outcome,
    suite::{Case, Suite, Summary},
    transform::Transform,
};
