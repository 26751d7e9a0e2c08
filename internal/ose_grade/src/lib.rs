//! Grading an OSC library: the vectors, what the library may answer, and the verdict.
//!
//! A [`Trial`] holds one answer against its [`Vector`], and a [`Scorecard`] has all the trials of
//! one library. What a decoder should answer is printed from the vector's tree, and never parsed
//! from its bytes.
#![forbid(unsafe_code)]

#[cfg(all(unix, feature = "adapters"))]
pub mod adapter;
mod answer;
mod cause;
mod error;
mod judge;
mod known;
mod limits;
mod results;
mod suite;
mod text;
mod token;
mod vector;

pub use self::answer::{Answer, Job};
pub use self::error::{ListError, ProtocolError, TokenForm};
pub use self::judge::{Failing, Trial, TrialStatus};
pub use self::known::KnownList;
pub use self::results::{FailureGroup, Scorecard, TrialCounts};
pub use self::suite::vectors;
pub use self::token::{Token, tokens};
use self::vector::Feature;
pub use self::vector::{Class, Vector};
