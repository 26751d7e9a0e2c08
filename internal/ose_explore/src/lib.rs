//! Explores a library, alone or against an older revision.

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
mod explore;
mod inputs;
mod judge;
mod limits;
mod observation;
mod run;
mod targets;
#[cfg(feature = "library")]
mod verdict;

pub use inputs::{Input, InputShape};
pub use judge::discoveries::{Discoveries, Discovery};
pub use judge::search_for_harm;
pub use observation::Observation;
pub use run::stats::Stats;
pub use targets::Target;
pub use targets::function::{Caller, FunctionTarget};
#[cfg(feature = "library")]
pub use {
    account::changes::ChangedLine,
    against::{ChangeOfBehaviour, Comparison, Revision, Terms, compare},
    causes::outdated::{Outdated, Update},
    compare::Uncompared,
    compare::change::Change,
    explore::{Agenda, Exploration, explore},
    run::schedule::Budget,
    targets::catalogue::{Catalogue, Function, catalogue},
    verdict::doubts::Doubt,
    verdict::report::{DiscoveredCase, Takes, TargetReport, Thoroughness},
};
