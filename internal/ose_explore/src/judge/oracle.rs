//! The oracle of an exploration: what the target owes, in each profile.

use ose_engine::screening::{Behaviour, CallError};
use ose_engine::search::{Oracle, Screened};
use ose_engine::{Harm, Symptoms};

use super::discoveries::{Discoveries, Discovery};
use crate::inputs::Input;
use crate::inputs::feedback::Feedback;
use crate::inputs::source::Inputs;
use crate::observation::Observation;
use crate::run::campaign::{FirstSight, ProfileRuns, Round, Screener};
use crate::targets::ordinary::Family;
use crate::targets::{CONTRACT, Target};

/// How many new ways to a known symptom are traced to their site: so many at first, and one more
/// for each so many inputs. A hang uses up as much as many.
const FIRST_LEADS: usize = 48;
const INPUTS_A_LEAD: usize = 250;
const LEADS_A_HANG: usize = 64;

/// What screening can tell of a failure. Its cause is known only once it has been run alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HarmSignature {
    profile: usize,
    pub symptom: Symptoms,
    family: Family,
    /// A symptom may have several causes, so each new way to it is a lead with a number of its own.
    lead: Option<usize>,
}

/// The leads that have been followed.
#[derive(Debug, Default)]
pub(crate) struct Leads {
    spent: usize,
}

impl Leads {
    /// The number for a new one, if a campaign that has had so many `inputs` can afford it.
    fn next(&mut self, harm: Harm, inputs: usize) -> Option<usize> {
        if self.spent >= FIRST_LEADS + inputs / INPUTS_A_LEAD {
            return None;
        }
        self.spent += if harm == Harm::Hangs { LEADS_A_HANG } else { 1 };
        Some(self.spent)
    }
}

pub(crate) struct HarmOracle<'a> {
    pub target: &'a dyn Target,
    pub screener: &'a mut Screener,
    pub discoveries: &'a mut Discoveries,
    pub leads: &'a mut Leads,
    pub round: Round<'a>,
}

/// A hang takes long to confirm, so it is not tried for each sort of packet.
fn signatures_of(
    profile: usize,
    symptoms: Symptoms,
    mut family: Family,
) -> impl Iterator<Item = HarmSignature> {
    if symptoms.harm == Harm::Hangs {
        family.sort = 0;
    }
    symptoms.each().map(move |symptom| HarmSignature { profile, symptom, family, lead: None })
}

impl Oracle<Inputs> for HarmOracle<'_> {
    type Signature = HarmSignature;
    type Finding = Discovery;

    /// An input that returns in the contract goes to every other profile.
    fn screen(&mut self, inputs: &[Input]) -> Result<Screened<Feedback, HarmSignature>, CallError> {
        let inputs_so_far = self.screener.stats.inputs;
        self.screener.screen(self.target, inputs, self.round, |runs| {
            let ProfileRuns { profile, inputs, observations, are_novel } = runs;
            let mut sights = Vec::new();
            for (index, &Observation { behaviour, .. }) in observations.iter().enumerate() {
                let mut signatures = Vec::new();
                if let Behaviour::Failed(symptoms) = behaviour {
                    let family = Family::of(self.target, inputs[index]);
                    signatures.extend(signatures_of(profile, symptoms, family));
                    if are_novel[index]
                        && let lead @ Some(_) = self.leads.next(symptoms.harm, inputs_so_far)
                    {
                        signatures.push(HarmSignature { lead, ..signatures[0] });
                    }
                    if symptoms.harm == Harm::WrongResult {
                        self.discoveries
                            .wrong_results
                            .entry(profile)
                            .or_default()
                            .add(inputs[index]);
                    }
                }
                let goes_on = profile != CONTRACT || behaviour.has_returned();
                sights.push(FirstSight { signatures, goes_on });
            }
            Ok(sights)
        })
    }

    fn confirm(
        &mut self,
        HarmSignature { profile, symptom, .. }: HarmSignature,
        input: &Input,
    ) -> Result<Option<Discovery>, CallError> {
        Discovery::of_suspect(self.target, profile, input, symptom)
    }

    fn signatures(found: &Discovery) -> impl Iterator<Item = HarmSignature> {
        signatures_of(found.profile, found.failure.symptoms(), found.family)
    }
}
