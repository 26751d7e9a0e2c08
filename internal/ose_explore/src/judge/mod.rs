//! Step 5 of exploring: whether a call has kept to what it owes.

pub(crate) mod blame;
pub(crate) mod discoveries;
pub(crate) mod oracle;
#[cfg(feature = "library")]
pub(crate) mod patience;
pub(crate) mod shrinking;
#[cfg(all(test, feature = "library"))]
mod tests;
pub(crate) mod wrong_results;

use std::sync::Arc;

use ose_engine::Harm;
use ose_engine::screening::CallError;
use ose_engine::search::Search;

use self::discoveries::Discoveries;
use self::oracle::{HarmOracle, HarmSignature, Leads};
use self::shrinking::Shrinker;
use crate::run::campaign::{Campaign, Round};
use crate::run::stats::Stats;
use crate::targets::Target;

/// A campaign's search for harm.
#[derive(Debug, Default)]
pub(crate) struct HarmSearch {
    pub discoveries: Discoveries,
    search: Search<HarmSignature>,
    leads: Leads,
}

impl HarmSearch {
    pub fn round(
        &mut self,
        campaign: &mut Campaign,
        target: &dyn Target,
        round: Round<'_>,
    ) -> Result<(), CallError> {
        campaign.size_round(round);
        let spent = campaign.stats().spent;
        let mut oracle = HarmOracle {
            target,
            screener: &mut campaign.screener,
            discoveries: &mut self.discoveries,
            leads: &mut self.leads,
            round,
        };
        let pursued = self.search.round(&mut campaign.inputs, &mut oracle)?;
        self.discoveries.add(pursued.findings);
        // A call that was only slow is no sign of state.
        let slow = pursued.unconfirmed.iter().filter(|it| it.symptom.harm == Harm::Hangs).count();
        self.discoveries.unconfirmed += pursued.unconfirmed.len() - slow;
        if slow > 0 {
            campaign.relax_steps(spent);
        }
        Ok(())
    }
}

/// Explores one target on this thread, with so many `inputs`, and shrinks all that it finds.
pub fn search_for_harm(
    target: &dyn Target,
    seed: u64,
    inputs: usize,
) -> Result<(Stats, Discoveries), CallError> {
    let mut campaign = Campaign::new(target.shape(), seed, Arc::default());
    let mut search = HarmSearch::default();
    while let most_inputs @ 1.. = inputs.saturating_sub(campaign.stats().spent) {
        let round = Round { most_inputs, deadline: None, is_interrupted: &|| false };
        search.round(&mut campaign, target, round)?;
    }
    for found in search.discoveries.smallest.clone() {
        search.discoveries.add(Shrinker::new(target, &campaign, &found, &|| false).shrink()?);
    }
    Ok((campaign.screener.stats, search.discoveries))
}
