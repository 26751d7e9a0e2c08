//! The oracle of an exploration: what the target owes, in each profile.

use std::collections::BTreeSet;

use ose_engine::screening::{CallError, Reaction};
use ose_engine::search::{Oracle, Screened};
use ose_engine::{Cause, Failure, Harm, Symptoms};

use crate::inputs::source::{Inputs, Lesson};
use crate::limits::{MAX_SHRINKS, MAX_SHRINKS_OF_A_HANG};
use crate::run::campaign::Progress;
use crate::run::executor::{Guide, Until};
use crate::targets::{Answer, Input, Target};

/// How many smaller inputs are screened at once.
pub(crate) const CANDIDATES_AT_ONCE: usize = 64;

/// How many new ways to a known symptom are traced to their site: so many at first, and one more
/// for each so many inputs. A hang uses up as much as many.
const FIRST_LEADS: usize = 48;
const INPUTS_A_LEAD: usize = 250;
const LEADS_A_HANG: usize = 64;

/// An input within the contract on which a target fails, alone and in a new process.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The profile in which it does so.
    pub profile: usize,
    /// If it has no `spare`, it fails with plenty of free space.
    pub input: Input,
    /// The explanation, with its site.
    pub failure: Failure,
}

/// What tells one discovery from another: its profile, its faults, and how far the damage spreads.
pub(crate) type Identity = (usize, BTreeSet<Cause>);

impl Discovery {
    pub(crate) fn identity(&self) -> Identity {
        (self.profile, Cause::all_of(&self.failure))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sign {
    profile: usize,
    pub symptom: Symptoms,
    /// A symptom may have several causes, so each new way to it is a lead with a number of its own.
    lead: Option<usize>,
}

pub(crate) struct StandardChecks<'a> {
    pub target: &'a dyn Target,
    pub guide: &'a mut Guide,
    pub progress: &'a mut Progress,
    /// Whether to screen no more inputs in this round.
    pub is_time: &'a dyn Fn() -> bool,
    /// Whether to shrink no further either.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl StandardChecks<'_> {
    fn signs_of(&mut self, profile: usize, (answer, is_novel): &(Answer, bool)) -> Vec<Sign> {
        let Reaction::Harmed(symptoms) = answer.reaction else { return Vec::new() };
        let mut signs: Vec<_> =
            symptoms.each().map(|symptom| Sign { profile, symptom, lead: None }).collect();
        let Progress { leads, inputs, .. } = self.progress;
        if *is_novel && *leads < FIRST_LEADS + *inputs / INPUTS_A_LEAD {
            *leads += if symptoms.harm == Harm::Hangs { LEADS_A_HANG } else { 1 };
            signs.push(Sign { lead: Some(*leads), ..signs[0] });
        }
        signs
    }
}

impl Oracle<Inputs> for StandardChecks<'_> {
    type Signature = Sign;
    type Finding = Discovery;

    fn screen(&mut self, inputs: &[Input]) -> Result<Screened<Lesson, Sign>, CallError> {
        let until = Until { deaths: usize::MAX, is_time: self.is_time };
        let (mut feedback, mut suspects) = (Vec::<Lesson>::new(), Vec::new());
        for profile in 0..self.target.profiles() {
            let is_due = |&index: &usize| {
                profile == 0 || feedback.get(index).is_some_and(|lesson| lesson.reaction.is_sound())
            };
            let due: Vec<_> = (0..inputs.len()).filter(is_due).collect();
            let answers = self.guide.learn(
                self.target,
                profile,
                &Vec::from_iter(due.iter().map(|&index| &inputs[index])),
                until,
            )?;
            feedback.truncate(due.get(answers.len()).copied().unwrap_or(usize::MAX));
            for (index, answer) in due.into_iter().zip(answers) {
                suspects
                    .extend(self.signs_of(profile, &answer).into_iter().map(|sign| (index, sign)));
                if answer.0.reaction.harm() == Some(Harm::WrongResult) {
                    self.progress.wrong_results.entry(profile).or_default().add(&inputs[index]);
                }
                self.progress.spent += self.guide.cost(&inputs[index], &answer.0) - 1;
                if profile == 0 {
                    feedback.push(Lesson::new(answer.0, answer.1, self.guide))
                } else {
                    feedback[index].add(answer.0, answer.1)
                }
            }
        }
        self.progress.count(inputs, &feedback);
        Ok(Screened { feedback, suspects })
    }

    /// In a profile other than the contract it must be sound in the contract, or the fault would be
    /// another.
    fn first_with(
        &mut self,
        Sign { profile, symptom, .. }: Sign,
        candidates: &mut dyn Iterator<Item = Input>,
    ) -> Result<Option<Input>, CallError> {
        let (until, mut waiting) = (Until { deaths: 1, is_time: self.is_interrupted }, Vec::new());
        let has_it =
            |answer: &Answer| matches!(answer.reaction, Reaction::Harmed(all) if all.has(symptom));
        loop {
            waiting.extend(candidates.take(CANDIDATES_AT_ONCE - waiting.len()));
            if waiting.is_empty() || (self.is_interrupted)() {
                return Ok(None);
            }
            let answers =
                self.guide.screen(self.target, profile, &Vec::from_iter(&waiting), until)?;
            let tried = waiting.drain(..answers.len().max(1)).zip(&answers);
            let mut failing: Vec<_> =
                tried.filter(|(_, answer)| has_it(answer)).map(|(input, _)| input).collect();
            let first = match profile {
                0 => (!failing.is_empty()).then_some(0),
                _ => self
                    .guide
                    .screen(
                        self.target,
                        0,
                        &Vec::from_iter(&failing),
                        Until { deaths: usize::MAX, ..until },
                    )?
                    .iter()
                    .position(|answer| answer.reaction.is_sound()),
            };
            if let Some(first) = first {
                return Ok(Some(failing.swap_remove(first)));
            }
        }
    }

    fn confirm(
        &mut self,
        Sign { profile, .. }: Sign,
        input: &Input,
    ) -> Result<Option<Discovery>, CallError> {
        let Some(in_contract) = self.target.run_alone(0, input)?.filter(|trial| !trial.is_refused)
        else {
            return Ok(None);
        };
        let trial =
            if profile == 0 { Some(in_contract) } else { self.target.run_alone(profile, input)? };
        Ok(trial.and_then(|trial| trial.failure).map(|failure| {
            let site = self.target.locate(profile, input, &failure);
            Discovery { profile, input: input.clone(), failure: failure.at(site) }
        }))
    }

    fn signatures(found: &Discovery) -> impl Iterator<Item = Sign> {
        found.failure.symptoms().each().map(|symptom| Sign {
            profile: found.profile,
            symptom,
            lead: None,
        })
    }

    fn is_new(&mut self, found: &Discovery) -> bool {
        let (identity, is_cramped) = (found.identity(), found.input.spare.is_some());
        let is_kept = |old: &Discovery| old.input.spare.is_none() && old.identity() == identity;
        !self.progress.discoveries.iter().any(is_kept)
            && self.progress.pursued.insert((identity, is_cramped))
    }

    fn have_one_cause(one: &Discovery, other: &Discovery) -> bool {
        one.identity() == other.identity()
    }

    fn most_shrinks(&self, sign: Sign) -> usize {
        if sign.symptom.harm == Harm::Hangs { MAX_SHRINKS_OF_A_HANG } else { MAX_SHRINKS }
    }
}
