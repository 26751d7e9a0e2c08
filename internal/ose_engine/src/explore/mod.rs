//! Looks for inputs on which a function fails to do what every call owes.
//!
//! Many inputs are *screened* in one process, which is fast and can be wrong: one call may spoil the
//! next. So a suspect is shrunk, and then confirmed alone by the engine and the judge of any test.

mod campaign;
mod corpus;
mod error;
mod find_placement;
mod input;
mod oracle;
mod placement;
mod screen;
mod space;
mod stacks;

use ose_layout::Layout;

pub use self::campaign::{Campaign, Progress};
pub use self::error::CallError;
pub use self::oracle::Discovery;
pub use self::placement::Placement;
pub use self::screen::{Batch, Screening, screen};
pub use self::space::{plenty_of_space, space_taken};
use crate::isolation::Run;
use crate::subject::{Subject, Tolerance};

/// One function, in each of the profiles that it is built in. An abort in profile 0, the contract,
/// means that the input is not one that the function takes.
pub trait Target {
    /// That of each profile.
    fn layouts(&self) -> &[Layout];

    /// Which findings in an image pass.
    fn tolerance(&self) -> &Tolerance;

    /// Calls `screen` where the function is.
    ///
    /// # Errors
    ///
    /// The calls could not be made.
    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError>;

    /// Makes one call in isolation, as a test would, with `SLEEP_LIMIT`
    /// for its timeout.
    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run>;
}
