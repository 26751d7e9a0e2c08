//! The oracle of an exploration: what the target owes, in each profile.

use std::collections::BTreeSet;

use ose_engine::screening::{Behaviour, CallError};
use ose_engine::search::{Oracle, Screened};
use ose_engine::{Cause, Harm, Symptoms};

use super::blame::Blame;
use super::discoveries::{Discoveries, Discovery};
use crate::inputs::Input;
use crate::inputs::feedback::Feedback;
use crate::inputs::source::Inputs;
use crate::limits::{MAX_SHRINKS, MAX_SHRINKS_OF_A_HANG};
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
    /// Where they led: to these causes with plenty of room, and to those with little.
    with_room: BTreeSet<(usize, BTreeSet<Cause>)>,
    short_of_room: BTreeSet<(usize, BTreeSet<Cause>)>,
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
    /// The last finding rests on its family, and would slide to an input that no caller may give.
    pub keeps_family: bool,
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

impl HarmOracle<'_> {
    /// It remembers them.
    fn has_new_causes(&mut self, found: &Discovery) -> bool {
        let causes = found.causes();
        let says_more = |old: &Discovery| !old.input.is_short_of_room() && old.causes() == causes;
        if self.discoveries.smallest.iter().any(says_more) {
            return false;
        }
        let Leads { with_room, short_of_room, .. } = self.leads;
        if found.input.is_short_of_room() { short_of_room } else { with_room }.insert(causes)
    }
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

    fn first_with(
        &mut self,
        HarmSignature { profile, symptom, family, .. }: HarmSignature,
        candidates: &mut dyn Iterator<Item = Input>,
    ) -> Result<Option<Input>, CallError> {
        let has_it =
            |it: &Observation| matches!(it.behaviour, Behaviour::Failed(all) if all.has(symptom));
        let is_time = self.round.is_interrupted;
        let is_akin = |input: &Input| {
            let own = Family::of(self.target, input);
            !self.keeps_family
                || own == family
                || symptom.harm == Harm::Hangs && own.is_ordinary == family.is_ordinary
        };
        self.screener.executor.first_failing(
            self.target,
            profile,
            &mut candidates.filter(is_akin),
            is_time,
            |_, observations| Ok(observations.iter().map(has_it).collect()),
        )
    }

    fn confirm(
        &mut self,
        HarmSignature { profile, .. }: HarmSignature,
        input: &Input,
    ) -> Result<Option<Discovery>, CallError> {
        if profile != CONTRACT {
            let in_contract = self.target.run_alone(CONTRACT, input)?.behaviour;
            if in_contract == Behaviour::Skipped || in_contract.is_refusal() {
                return Ok(None);
            }
        }
        Discovery::of(self.target, profile, input)
    }

    fn signatures(found: &Discovery) -> impl Iterator<Item = HarmSignature> {
        signatures_of(found.profile, found.failure.symptoms(), found.family)
    }

    fn is_new(&mut self, found: &Discovery) -> bool {
        if !found.blame.is_a_finding() {
            self.discoveries.excuse(found);
            return false;
        }
        if self.discoveries.excuses(found) {
            return false;
        }
        self.keeps_family = found.blame.rests_on_twins();
        let is_new = self.has_new_causes(found);
        if !is_new && found.blame == Blame::LikelyAccessor {
            self.discoveries.add(vec![found.clone()]);
        }
        is_new
    }

    fn have_one_cause(one: &Discovery, other: &Discovery) -> bool {
        one.causes() == other.causes() && one.blame.is_a_finding() == other.blame.is_a_finding()
    }

    fn most_shrinks(&self, signature: HarmSignature) -> usize {
        if signature.symptom.harm == Harm::Hangs { MAX_SHRINKS_OF_A_HANG } else { MAX_SHRINKS }
    }
}
