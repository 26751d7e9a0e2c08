//! Looks for inputs on which a function fails to do what every call owes, or differs from what it was.
//!
//! Many inputs are *screened* in one process, which is fast and can be wrong: one call may spoil the
//! next. So a suspect is confirmed alone by the engine and the judge of any test, and then shrunk.

mod behaviour;
mod campaign;
mod comparison;
mod corpus;
mod error;
mod find_placement;
mod function;
mod guide;
mod inputs;
mod oracle;
mod placement;
mod screen;
mod space;
mod target;
mod wrong_results;

pub use self::behaviour::{Behaviour, Conduct, Content};
pub use self::campaign::{Campaign, Progress, Round};
pub use self::comparison::{Change, Difference, NEAR_CHANGE, Sides};
pub use self::error::CallError;
pub use self::find_placement::find_placement;
pub use self::function::{Caller, FunctionTarget};
pub use self::oracle::Discovery;
pub use self::placement::Placement;
pub use self::screen::{Batch, CallReport, Screening, screen};
pub use self::space::{plenty_of_space, space_taken};
pub use self::target::{Answer, Input, Reaction, Shape, Target, Trial};
pub use self::wrong_results::WrongResults;
