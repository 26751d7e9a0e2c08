//! From a suspect to the smallest input that fails alone.

use std::sync::Arc;

use ose_ctosc::Packet;
use ose_ctosc::generate::smaller;
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;

use super::input::{Input, Until, screen_all};
use super::screen::Answer;
use super::{Ground, Target};
use crate::ending::Ending;
use crate::failure::Failure;
use crate::harm::Harm;
use crate::isolation::Run;
use crate::judge::Judge;
use crate::limits::{MAX_SHRINKS, MAX_SHRINKS_OF_A_HANG};
use crate::subject::Subject;
use crate::symptom::{Symptom, Symptoms};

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
    pub ground: Ground,
    /// The stack.
    pub stack: Packet,
    /// The free space of the empty context, unless that is the usual.
    pub space: Option<usize>,
    /// With plenty of free space it does not fail so.
    pub is_short_of_room: bool,
    /// The explanation.
    pub failure: Failure,
}

/// An input that seemed to do harm when it was screened.
pub(super) struct Suspect<'a> {
    pub target: &'a dyn Target,
    pub ground: Ground,
    pub profile: usize,
    pub symptom: Symptom,
}

impl Suspect<'_> {
    /// `None` if `input` does no harm when it is alone.
    pub fn pursue(
        &self,
        input: &Input,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Option<Discovery>, String> {
        let Some(original) = self.confirm(input)? else { return Ok(None) };
        let mut smallest = None;
        for _ in
            0..if self.symptom.harm == Harm::Hangs { MAX_SHRINKS_OF_A_HANG } else { MAX_SHRINKS }
        {
            let simpler =
                self.first_harmful(&simpler(smallest.as_ref().unwrap_or(input)), is_interrupted)?;
            let Some(simpler) = simpler else { break };
            smallest = Some(simpler);
        }
        let shrunk = smallest.map(|smallest| self.confirm(&smallest)).transpose()?.flatten();
        Ok(Some(shrunk.unwrap_or(original)))
    }

    /// The first of `candidates` that has the same symptom. In a profile other than the contract, it
    /// must be sound in the contract, or the fault would be another.
    fn first_harmful(
        &self,
        candidates: &[Input],
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Option<Input>, String> {
        let mut rest = candidates;
        while !rest.is_empty() && !is_interrupted() {
            let until = |harms| Until { harms, is_time: is_interrupted };
            let some = &rest[..rest.len().min(CANDIDATES_AT_ONCE)];
            let is_contract = self.profile == 0;
            let stop = Some((1, Some(self.symptom.harm)));
            let mut answers = screen_all(
                self.target,
                0,
                self.ground,
                some.iter(),
                until(stop.filter(|_| is_contract)),
            )?;
            rest = &rest[answers.len().max(1)..];

            let mut tried: Vec<_> = some.iter().take(answers.len()).collect();
            if !is_contract {
                let mut within = answers.iter().map(|answer| answer.harm().is_none());
                tried.retain(|_| within.next() == Some(true));
                answers = screen_all(
                    self.target,
                    self.profile,
                    self.ground,
                    tried.iter().copied(),
                    until(stop),
                )?;
            }
            let has_it =
                |answer: &Answer| matches!(answer, Answer::Harmed(all) if all.has(self.symptom));
            if let Some(index) = answers.iter().position(has_it) {
                return Ok(Some(tried[index].clone()));
            }
        }
        Ok(None)
    }

    fn confirm(&self, input: &Input) -> Result<Option<Discovery>, String> {
        let bytes = input.stack.encode().map_err(|error| error.to_string())?;
        let space = input.space(bytes.len(), self.ground);
        let run_in = |profile: usize| -> Result<(Subject, Vec<Run>), String> {
            let layout = &self.target.layouts()[profile];
            let new = self.ground.new_subject(layout, space);
            let mut subject = new.map_err(|failure| failure.summary())?;
            subject.tolerance = self.target.tolerance().clone();
            subject
                .give(&self.ground.stack(layout), &bytes)
                .map_err(|failure| failure.summary())?;
            let runs = self.target.run_alone(profile, &subject);
            match &runs[0].ending {
                Ending::NotRun(reason) => Err(reason.clone()),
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
        let (subject, runs) = if self.profile == 0 { in_contract } else { run_in(self.profile)? };
        let may_change = self.ground.may_change(&self.target.layouts()[self.profile]);
        let verdict = Judge { subject: &subject, may_change: &[may_change], watched: &[] }
            .verdict(&runs, |_| vec![Vec::new()]);
        Ok(verdict.err().and_then(|failure| {
            Some(Discovery {
                symptoms: failure.damage()?.symptoms,
                profile: self.profile,
                ground: self.ground,
                stack: Packet::clone(&input.stack),
                space,
                is_short_of_room: input.spare.is_some(),
                failure,
            })
        }))
    }
}

/// With plenty of room, with no room, and with a simpler stack.
fn simpler(input: &Input) -> Vec<Input> {
    let spares = [None, Some(0)].into_iter().take_while(|&spare| spare != input.spare);
    let by_room = spares.map(|spare| Input { spare, ..input.clone() });
    let by_stack = smaller(&Item::Packet(Packet::clone(&input.stack)), Kind::Bundle)
        .into_iter()
        .filter_map(|item| match item {
            Item::Packet(stack) => Some(Input { stack: Arc::new(stack), ..input.clone() }),
            _ => None,
        });
    by_room.chain(by_stack).collect()
}
