//! Many calls on images in one process, each with a quick verdict.
//!
//! That is fast and can be wrong: one call may spoil the next. So whoever screens must confirm a
//! suspect alone. This half runs where the function is; `ose_explore` chooses the inputs.

mod batch;
mod behaviour;
mod error;
mod placement;
mod result;
mod space;
#[cfg(test)]
mod tests;

pub use self::batch::{Answer, Batch, BatchEntry, CallReport, Screening, screen};
pub use self::behaviour::{Behaviour, Effect, Mode, digest};
pub use self::error::CallError;
pub use self::placement::Placement;
pub use self::result::{PartContent, ResultPart, can_be_read};
pub use self::space::{plenty_of_space, space_taken};
