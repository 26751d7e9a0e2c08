//! Makes a call in isolation, judges what became of it, and searches for inputs on which it fails.
//!
//! A [`Subject`] is the memory that a call starts from. [`isolation::run`] makes the call and gives
//! a record of it, and the [`Judge`] holds that against what was expected. Rust tests and case files
//! both go this way, so they cannot disagree.

#[cfg(unix)]
mod blame;
mod cause;
mod ending;
mod failure;
mod harm;
pub mod isolation;
mod judge;
pub mod limits;
mod memory;
mod place;
mod sanitizer;
#[cfg(unix)]
pub mod screening;
pub mod search;
mod share;
mod site;
mod subject;
#[cfg(unix)]
pub mod supervisor;
mod symptom;

pub use cause::Cause;
pub use ending::{Ending, Exception, OutOfBounds};
pub use failure::{Failure, HarmDone, Problem};
pub use harm::Harm;
pub use judge::{Expectation, Judge, is_of_a_context};
pub use memory::{Area, Memory};
pub use place::Place;
pub use sanitizer::is_sanitizer_report;
pub use share::Share;
pub use site::{DamagedBytes, Site, StackFrame, Uncertainty, Watchpoint};
pub use subject::{PortableLayout, Subject, Tolerance, rule_ids};
pub use symptom::Symptoms;
