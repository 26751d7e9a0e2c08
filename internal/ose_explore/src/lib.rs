//! Explores a library, alone or against an older revision.

#![cfg(unix)]
#![cfg_attr(not(feature = "library"), allow(dead_code, reason = "a closure needs only a part"))]

#[cfg(feature = "library")]
mod account;
#[cfg(feature = "library")]
mod against;
#[cfg(feature = "library")]
mod causes;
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

pub use compare::oracle::Change;
pub use judge::oracle::Discovery;
pub use observation::Behaviour;
pub use run::campaign::{Campaign, Progress, Round};
pub use targets::Target;
pub use targets::function::{Caller, FunctionTarget};
#[cfg(feature = "library")]
pub use {
    account::changes::ChangedLine,
    against::{ChangeOfBehaviour, Comparison, Revision, Terms, compare},
    causes::outdated::{Outdated, Update},
    explore::{Agenda, Exploration, explore},
    run::schedule::Budget,
    targets::catalogue::{Catalogue, Function, catalogue},
    verdict::doubts::Doubt,
    verdict::report::{DiscoveredCase, Takes, TargetReport, Thoroughness},
};
