//! Runs the cases of one profile, on the engine and before the judge that Rust tests use.
//!
//! [`PlannedCases`] builds them, and a [`Runner`] holds the builds. For each case a [`CaseRun`]
//! prepares a row, has a `Backend` make its calls, and judges them.

mod backend;
mod build;
mod capture;
mod draws;
mod generated;
mod givens;
mod locate;
mod oracle;
mod planned;
mod results;
mod row;
mod runner;
mod table;
#[cfg(test)]
mod tests;
mod trial_build;
mod unreached;
mod verdict;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use ose_engine::Tolerance;
use ose_layout::Layout;
use ose_validate::Rule;

pub(crate) use self::backend::Backend;
pub use self::build::Build;
pub use self::capture::{Capture, Captured, capture};
pub use self::draws::Room;
pub use self::planned::PlannedCases;
pub use self::results::seen_by_the_case;
pub use self::row::{CaseRun, PreparedRow, Reached, RowVerdict};
pub use self::runner::Runner;
pub use self::verdict::{CaseFailure, CaseStatus, CaseVerdict, RowCounts};
use crate::syntax::Code;

/// How cases are run, in every profile.
#[derive(Debug)]
pub struct RunSettings {
    /// The C of a `step` that has none.
    pub step: Option<Code>,
    /// For `given fixture`, by name.
    pub fixtures: BTreeMap<String, FixtureImage>,
    /// For `given file`.
    pub read_image: fn(&Path) -> Result<Vec<u8>>,
    pub tolerance: Tolerance,
    /// Calls are made with no fork.
    pub in_process: bool,
    /// Decides the values of `any`.
    pub seed: u64,
    /// How often they are drawn, in place of the usual.
    pub draws: Option<usize>,
    /// The functions that the cases reach are noted.
    pub notes_entries: bool,
}

/// A fixture that has been checked.
#[derive(Debug)]
pub struct FixtureImage {
    pub bytes: Vec<u8>,
    /// The rules that it may break.
    pub allowed: Vec<Rule>,
}

/// What cases are run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Testing,
    Exploring,
    /// To learn how the known failures fail today. Each is traced to its site.
    Excusing,
    Comparing,
}

/// What holds for every case of one profile.
pub struct RunContext<'a> {
    pub profile: &'a str,
    pub layout: Option<&'a Layout>,
    pub settings: &'a RunSettings,
    pub purpose: Purpose,
    /// The value of each C constant that a case expects.
    pub constants: HashMap<String, i128>,
}
