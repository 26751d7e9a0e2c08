//! The oracle of an exploration: what every call owes, in each profile.

use ose_ctosc::Packet;

use super::input::{StackInput, Until, screen_all};
use super::screen::Reaction;
use super::stacks::Stacks;
use super::{CallError, Placement, Progress, Target};
use crate::isolation::Run;
use crate::limits::{MAX_SHRINKS, MAX_SHRINKS_OF_A_HANG};
use crate::search::{Oracle, Screened};
use crate::{Ending, Failure, Harm, Judge, Subject, Symptom, Symptoms};

/// How many inputs a hang counts as, so that a count of inputs also bounds the time.
const COST_OF_A_HANG: usize = 1000;

/// How many smaller inputs are screened at once.
const CANDIDATES_AT_ONCE: usize = 64;

/// An input within the contract on which a function fails, alone and in a new process.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The worst that it does.
    pub symptoms: Symptoms,
    /// The profile in which it does so.
    pub profile: usize,
    /// Where the stack is.
    pub placement: Placement,
    /// The stack.
    pub stack: Packet,
    /// The free space of the empty context, unless that is the usual.
    pub space: Option<usize>,
    /// With plenty of free space it does not fail so.
    pub is_short_of_room: bool,
    /// The explanation.
    pub failure: Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sign {
    profile: usize,
    pub symptom: Symptom,
}

pub(super) struct StandardChecks<'a> {
    pub target: &'a dyn Target,
    pub placement: Placement,
    pub progress: &'a mut Progress,
    /// Whether to screen no more inputs in this round.
    pub is_time: &'a dyn Fn() -> bool,
    /// Whether to shrink no further either.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl StandardChecks<'_> {
    fn reactions<'i>(
        &self,
        profile: usize,
        inputs: impl Iterator<Item = &'i StackInput>,
        until: Until<'_>,
    ) -> Result<Vec<Reaction>, CallError> {
        screen_all(self.target, profile, self.placement, inputs, until)
    }

    fn count(&mut self, input: &StackInput, reaction: Reaction) {
        let progress = &mut *self.progress;
        progress.inputs += usize::from(reaction != Reaction::Unfit);
        progress.tested +=
            usize::from(reaction != Reaction::Unfit && reaction.harm() != Some(Harm::Aborts));
        if let Reaction::Accepted { .. } = reaction {
            progress.accepted += 1;
            progress.example.get_or_insert_with(|| Packet::clone(&input.stack));
        }
    }
}

impl Oracle<Stacks> for StandardChecks<'_> {
    type Sign = Sign;
    type Finding = Discovery;

    /// An input goes to the other profiles only if it is sound in the contract.
    fn screen(&mut self, inputs: &[StackInput]) -> Result<Screened<Reaction, Sign>, CallError> {
        let until = Until { harms: None, is_time: self.is_time };
        let mut feedback = self.reactions(0, inputs.iter(), until)?;
        let is_suspect = |(_, sign): &(usize, Sign)| sign.symptom.harm != Harm::Aborts;
        let mut suspects: Vec<_> =
            signs(feedback.iter().enumerate(), 0).filter(is_suspect).collect();
        for profile in 1..self.target.layouts().len() {
            let is_sound = |&index: &usize| {
                matches!(feedback[index], Reaction::Accepted { .. } | Reaction::Declined)
            };
            let sound: Vec<_> = (0..feedback.len()).filter(is_sound).collect();
            let reactions =
                self.reactions(profile, sound.iter().map(|&index| &inputs[index]), until)?;
            feedback.truncate(sound.get(reactions.len()).copied().unwrap_or(usize::MAX));
            suspects.extend(signs(sound.into_iter().zip(&reactions), profile));
        }

        inputs.iter().zip(&feedback).for_each(|(input, reaction)| self.count(input, *reaction));
        let hangs = suspects.iter().filter(|(_, sign)| sign.symptom.harm == Harm::Hangs).count();
        self.progress.spent += feedback.len().max(1) + hangs * COST_OF_A_HANG;
        self.progress.last_round_len = feedback.len();
        Ok(Screened { feedback, suspects })
    }

    /// In a profile other than the contract it must be sound in the contract, or the fault would be
    /// another.
    fn first_with(
        &mut self,
        Sign { profile, symptom }: Sign,
        candidates: &mut dyn Iterator<Item = StackInput>,
    ) -> Result<Option<StackInput>, CallError> {
        let until = |harms| Until { harms, is_time: self.is_interrupted };
        let (stop, mut waiting) = (Some((1, Some(symptom.harm))), Vec::new());
        loop {
            waiting.extend(candidates.take(CANDIDATES_AT_ONCE - waiting.len()));
            if waiting.is_empty() || (self.is_interrupted)() {
                return Ok(None);
            }
            let mut reactions =
                self.reactions(0, waiting.iter(), until(stop.filter(|_| profile == 0)))?;
            let mut tried: Vec<_> = waiting.drain(..reactions.len().max(1)).collect();
            if profile != 0 {
                let mut within = reactions.iter().map(|reaction| reaction.harm().is_none());
                tried.retain(|_| within.next() == Some(true));
                reactions = self.reactions(profile, tried.iter(), until(stop))?;
            }
            let has_it =
                |reaction: &Reaction| matches!(reaction, Reaction::Harmed(all) if all.has(symptom));
            if let Some(index) = reactions.iter().position(has_it) {
                return Ok(Some(tried.swap_remove(index)));
            }
        }
    }

    /// It runs alone, before the judge of any test.
    fn confirm(
        &mut self,
        Sign { profile, .. }: Sign,
        input: &StackInput,
    ) -> Result<Option<Discovery>, CallError> {
        let bytes = input.stack.encode()?;
        let space = input.space(bytes.len(), self.placement);
        let run_in = |profile: usize| -> Result<(Subject, Vec<Run>), CallError> {
            let layout = &self.target.layouts()[profile];
            let mut subject = self.placement.new_subject(layout, space)?;
            subject.tolerance = self.target.tolerance().clone();
            subject.give(&self.placement.stack(layout), &bytes)?;
            let runs = self.target.run_alone(profile, &subject);
            match &runs[0].ending {
                Ending::NotRun(reason) => Err(CallError::Target(reason.clone())),
                _ => Ok((subject, runs)),
            }
        };

        let in_contract = run_in(0)?;
        if in_contract
            .1
            .iter()
            .any(|run| run.ending == Ending::Aborted && !run.was_stopped_by_libc())
        {
            return Ok(None);
        }
        let (subject, runs) = if profile == 0 { in_contract } else { run_in(profile)? };
        let may_change = self.placement.may_change(&self.target.layouts()[profile]);
        let verdict = Judge { subject: &subject, may_change: &[may_change], watched: &[] }
            .verdict(&runs, |_| vec![Vec::new()]);
        Ok(verdict.err().and_then(|failure| {
            Some(Discovery {
                symptoms: failure.damage()?.symptoms,
                profile,
                placement: self.placement,
                stack: Packet::clone(&input.stack),
                space,
                is_short_of_room: input.spare.is_some(),
                failure,
            })
        }))
    }

    fn signs(found: &Discovery) -> impl Iterator<Item = Sign> {
        found.symptoms.each().map(|symptom| Sign { profile: found.profile, symptom })
    }

    fn most_shrinks(sign: Sign) -> usize {
        if sign.symptom.harm == Harm::Hangs { MAX_SHRINKS_OF_A_HANG } else { MAX_SHRINKS }
    }
}

/// `reactions` have their inputs' indexes.
fn signs<'a>(
    reactions: impl Iterator<Item = (usize, &'a Reaction)>,
    profile: usize,
) -> impl Iterator<Item = (usize, Sign)> {
    let harmed = reactions.filter_map(|(index, reaction)| match reaction {
        Reaction::Harmed(symptoms) => Some((index, *symptoms)),
        _ => None,
    });
    harmed.flat_map(move |(index, all)| {
        all.each().map(move |symptom| (index, Sign { profile, symptom }))
    })
}
