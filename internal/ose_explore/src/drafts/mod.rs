//! Step 0: an `any` case for each public function that has none, written from its signature.
//!
//! ```text
//! signatures ──> roles ──> recipes ──> writer ──> fitting
//!                                        └── trial ──┘
//! ```

mod arguments;
mod callable;
mod drafter;
pub(crate) mod fitting;
mod images;
mod recipes;
mod roles;
mod sheet;
mod trial;
mod varieties;
mod words;
mod writer;

pub use self::drafter::Drafter;
