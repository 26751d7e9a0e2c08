//! Step 5 of a comparison: whether an older build does the same with the same input.

pub(crate) mod change;
pub(crate) mod oracle;
#[cfg(test)]
mod tests;

use ose_engine::screening::CallError;
use ose_engine::search::{Search, shrink};

use self::change::{ChangeSignature, DifferingInput};
use self::oracle::ChangeOracle;
use crate::limits::MAX_SHRINKS;
use crate::run::campaign::{Campaign, Round};
use crate::targets::Target;

/// A build is loaded twice, at different addresses, so that a stored pointer or a clock shows as a
/// build that disagrees with itself.
#[derive(Clone, Copy)]
pub(crate) struct Twins<T> {
    pub first: T,
    pub shifted: T,
}

/// One target in two revisions.
#[derive(Clone, Copy)]
pub(crate) struct TargetPair<'a> {
    pub new: Twins<&'a dyn Target>,
    /// `None` if there was no such target, which is as if it had taken no input.
    pub old: Option<Twins<&'a dyn Target>>,
}

/// The inputs on which two builds could not be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uncompared {
    /// A build disagreed with itself.
    pub flaky: usize,
    /// Both builds did harm.
    pub both_failed: usize,
}

/// A campaign's search for differences.
#[derive(Debug, Default)]
pub(crate) struct ChangeSearch {
    /// One for each way in which the builds differ. Many targets show one change, so they are not
    /// shrunk before it is known which is the best.
    pub differences: Vec<DifferingInput>,
    pub uncompared: Uncompared,
    search: Search<ChangeSignature>,
}

impl ChangeSearch {
    pub fn round(
        &mut self,
        campaign: &mut Campaign,
        targets: TargetPair<'_>,
        round: Round<'_>,
    ) -> Result<(), CallError> {
        campaign.size_round(round);
        let spent = campaign.stats().spent;
        let mut oracle = ChangeOracle {
            targets,
            screener: &mut campaign.screener,
            known: &self.differences,
            uncompared: &mut self.uncompared,
            round,
            most_shrinks: 0,
        };
        let pursued = self.search.round(&mut campaign.inputs, &mut oracle)?;
        self.differences.extend(pursued.findings);
        self.uncompared.flaky += pursued.unconfirmed.len();
        campaign.relax_steps(spent);
        Ok(())
    }
}

/// The simplest form of a difference that `campaign` has found, with the site of any harm.
pub(crate) fn simplify(
    found: DifferingInput,
    campaign: &mut Campaign,
    targets: TargetPair<'_>,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<DifferingInput, CallError> {
    let mut oracle = ChangeOracle {
        targets,
        screener: &mut campaign.screener,
        known: &[],
        uncompared: &mut Uncompared::default(),
        round: Round { most_inputs: 0, deadline: None, is_interrupted },
        most_shrinks: MAX_SHRINKS,
    };
    let mut simplest = match shrink(&campaign.inputs, &mut oracle, found.signature, &found.input)? {
        Some((_, shrunk)) if shrunk.signature.change == found.signature.change => shrunk,
        _ => found,
    };
    if let Some(failure) = simplest.new.failure.take() {
        let site = targets.new.first.locate(simplest.signature.profile, &simplest.input, &failure);
        simplest.new.failure = Some(failure.at(site));
    }
    Ok(simplest)
}
