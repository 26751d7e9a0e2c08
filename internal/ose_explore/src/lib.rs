//! Explores a library, alone or against an older revision. Each step has a folder:
//!
//! ```text
//! drafts ──> targets ──> inputs ──> run ──> observation ──┬──> judge ──> causes ──┬──> verdict
//!                                               account ──┴──> compare ───────────┘
//! ```
//!
//! Start at `explore.rs` for the upper way, or `against.rs` for the lower. Each is one function that
//! goes through the steps in order, and `session.rs` has what the two share.
//!
//! A *profile* is one way to build the library, and is known by its index. A [`Target`] counts only
//! the profiles that have it.

#![cfg(unix)]
#![cfg_attr(not(feature = "library"), allow(dead_code, reason = "a closure needs only a part"))]

#[cfg(feature = "library")]
mod account;
#[cfg(feature = "library")]
mod against;
#[cfg(feature = "library")]
mod causes;
#[cfg(feature = "library")]
mod compare;
#[cfg(feature = "library")]
mod drafts;
#[cfg(feature = "library")]
mod explore;
#[cfg(all(test, feature = "library"))]
mod fakes;
mod inputs;
mod judge;
mod limits;
mod observation;
mod run;
#[cfg(feature = "library")]
mod session;
mod targets;
#[cfg(feature = "library")]
mod verdict;

pub use inputs::{Input, InputShape};
pub use judge::discoveries::{Discoveries, Discovery};
pub use judge::search_for_harm;
pub use observation::Observation;
pub use run::stats::Stats;
pub use targets::Target;
pub use targets::draft::Draft;
pub use targets::function::{Caller, FunctionTarget};
#[cfg(feature = "library")]
pub use {
    account::entry::{ChangedLine, EntryKind},
    account::trees::Trees,
    against::OldRevision,
    causes::findings::CaseFinding,
    causes::groups::CauseGroup,
    causes::outdated::{Outdated, Update},
    compare::change::Change,
    compare::steady::PartDifference,
    drafts::Drafter,
    run::schedule::Budget,
    session::Session,
    targets::agenda::Agenda,
    targets::catalogue::{Catalogue, Function, catalogue},
    targets::drafted::Drafts,
    targets::harness::Revision,
    targets::library_target::Takes,
    verdict::Conclusion,
    verdict::comparison::{ChangeOfBehaviour, Comparison, FaultAge},
    verdict::drafted::Need,
    verdict::exploration::{Exploration, PublicCount},
    verdict::report::{TargetReport, TargetStatus, Thoroughness},
    verdict::states::{SettledEntry, State},
};
