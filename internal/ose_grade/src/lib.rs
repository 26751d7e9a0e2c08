//! Grading an OSC library: the vectors, what the library may answer, and the verdict.
//!
//! A [`Trial`] holds one answer against its [`Request`], and a [`Scorecard`] has all the trials of
//! one library. What a decoder should answer is printed from the vector's tree, and never parsed
//! from its bytes.
#![forbid(unsafe_code)]

#[cfg(all(unix, feature = "adapters"))]
pub mod adapter;
mod answer;
mod cause;
mod consistency;
mod error;
mod explain;
mod feature;
mod judge;
mod known;
mod limits;
mod request;
mod results;
mod suite;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod vector;
mod weak_spot;

pub use self::answer::Answer;
pub use self::error::{ListError, ProtocolError, TokenForm};
pub use self::judge::{Failing, Trial, TrialStatus};
pub use self::known::KnownList;
pub use self::limits::ANSWER_TIME;
pub use self::request::{Job, Request, Task};
pub use self::results::{FailureGroup, Scorecard, TrialCounts};
pub use self::suite::{requests, vectors};
pub use self::token::{Token, tokens};
pub use self::vector::{Class, Vector};
