//! Steps 5 and 6 of a comparison: whether an older build does the same with the same input, and which
//! differences are one.

mod builds;
pub(crate) mod change;
pub(crate) mod enough;
pub(crate) mod evidence;
pub(crate) mod groups;
pub(crate) mod oracle;
pub(crate) mod phases;
pub(crate) mod steady;
#[cfg(test)]
mod tests;

use ose_engine::Failure;
use ose_engine::screening::CallError;
use ose_engine::search::{Search, shrink};

use self::change::{ChangeSignature, DifferingInput};
use self::evidence::Evidence;
use self::oracle::{ChangeOracle, Shrinking};
use crate::account::acceptance::Account;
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
    /// `None` if there was no such target.
    pub old: Option<Twins<&'a dyn Target>>,
    pub account: &'a Account,
    /// The author has said that it may change.
    pub is_named: bool,
    /// Its results have every value that the library has given it.
    pub shows_all: bool,
    pub is_known: &'a IsKnown<'a>,
}

/// Whether the baseline has a failure, in one of a target's own profiles.
pub(crate) type IsKnown<'a> = dyn Fn(usize, &Failure) -> bool + Sync + 'a;

/// A campaign's search for differences.
#[derive(Debug, Default)]
pub(crate) struct ChangeSearch {
    /// One for each way in which the builds differ. Many targets show one change, so they are not
    /// shrunk before it is known which is the best.
    pub differences: Vec<DifferingInput>,
    pub evidence: Evidence,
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
            evidence: &mut self.evidence,
            round,
            shrinking: Shrinking::Never,
        };
        let pursued = self.search.round(&mut campaign.inputs, &mut oracle)?;
        self.differences.extend(pursued.findings);
        campaign.relax_steps(spent);
        Ok(())
    }
}

/// The simplest form of a difference that `campaign` has found.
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
        evidence: &mut Evidence::default(),
        round: Round { most_inputs: 0, deadline: None, is_interrupted },
        shrinking: Shrinking::Hastily,
    };
    let is_the_same = |it: &DifferingInput| {
        it.signature.is_within(&found.signature) && it.is_an_old_fault == found.is_an_old_fault
    };
    for shrinking in [Shrinking::Hastily, Shrinking::Carefully] {
        oracle.shrinking = shrinking;
        let shrunk = shrink(&campaign.inputs, &mut oracle, found.signature.clone(), &found.input)?;
        if let Some(shrunk) = shrunk.map(|(_, shrunk)| shrunk).filter(is_the_same) {
            return Ok(shrunk);
        }
    }
    Ok(found)
}
