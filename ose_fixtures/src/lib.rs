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
//! features; without them the crate has the two macros, the packet builder, [`validate`] and grading.

mod assert;
#[cfg(feature = "transforms")]
mod ending;
#[cfg(feature = "transforms")]
mod engine;
#[cfg(all(feature = "transforms", unix))]
mod explore;
#[cfg(feature = "transforms")]
mod failure;
#[cfg(feature = "transforms")]
mod fixture;
mod grade;
#[cfg(feature = "transforms")]
mod harm;
#[cfg(feature = "transforms")]
mod judge;
mod limits;
#[cfg(feature = "transforms")]
mod memory;
#[cfg(feature = "transforms")]
mod outcome;
mod panics;
#[cfg(feature = "transforms")]
mod place;
#[cfg(feature = "text")]
mod read;
#[cfg(feature = "transforms")]
mod subject;
#[cfg(feature = "transforms")]
mod suite;
#[cfg(feature = "transforms")]
mod symptom;
#[cfg(feature = "transforms")]
mod tally;
#[cfg(feature = "transforms")]
mod transform;

#[cfg(all(feature = "transforms", unix))]
pub use explore::{Explored, Explorer};
pub use grade::{Class, Grade, Vector, grade_decoder, grade_encoder, vectors};
#[cfg(feature = "proptest")]
pub use ose_ctosc::strategy;
pub use ose_ctosc::{
    Arg, Blob, Bundle, Error as EncodeError, Message, Other, Packet, Text, Value, Variant,
};
pub use ose_ctosc_macros::osc;
#[cfg(feature = "headers")]
pub use ose_layout::Headers;
pub use ose_validate::{
    Cause, Dialect, Finding, Frame, Frames, Framing, Report, Rule, Severity, validate,
    validate_stream,
};
#[cfg(feature = "text")]
pub use read::read_packet;
#[cfg(feature = "transforms")]
pub use {
    ending::{Ending, OutOfBounds},
    engine::{Guards, WorkingBundle},
    failure::Failure,
    fixture::Fixture,
    ose_ctosc::ImageBuilder,
    ose_layout::{Error as LayoutError, Layout},
    outcome::Outcome,
    suite::{Case, Suite, Summary},
    transform::Transform,
};

/// Shared with the macros and with `ose_cases`. Not public API: any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::assert::assert_eq;
    #[cfg(all(feature = "transforms", unix))]
    pub use crate::explore::{
        Batch, Campaign, Discovery, Ground, Progress, Screening, Target, plenty_of_space, screen,
        space_taken,
    };
    pub use crate::grade::{Answer, Counts, Failing, Group, Job, Known, Status, Trial};
    #[cfg(feature = "transforms")]
    pub use crate::{
        engine::{Process, Run, Settings, Stage, run},
        failure::{Damage, Problem},
        harm::Harm,
        judge::{Expectation, Judge},
        limits::{MAX_CALLS, MAX_WATCHED, SLEEP_LIMIT},
        memory::Area,
        place::Place,
        subject::{Subject, Tolerance, rule_ids},
        symptom::{Symptom, Symptoms},
    };
}
