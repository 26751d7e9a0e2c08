//! Makes a failing input as simple as it can be, and keeps to its cause.

use std::collections::HashSet;

use ose_engine::Harm;
use ose_engine::screening::{Behaviour, CallError};
use ose_engine::search::InputSource;

use super::blame::Blame;
use super::discoveries::Discovery;
use crate::inputs::Input;
use crate::inputs::source::Inputs;
use crate::limits::{MAX_CAREFUL_TRIES, MAX_SHRINKS, MAX_SHRINKS_OF_A_HANG};
use crate::observation::Observation;
use crate::run::campaign::Campaign;
use crate::run::executor::{Candidates, Executor};
use crate::targets::Target;
use crate::targets::ordinary::Family;

pub(crate) struct Shrinker<'a> {
    target: &'a dyn Target,
    inputs: &'a Inputs,
    executor: Executor,
    is_time: &'a dyn Fn() -> bool,
    original: &'a Discovery,
}

impl<'a> Shrinker<'a> {
    /// `campaign` has found the `original` in `target`.
    pub fn new(
        target: &'a dyn Target,
        campaign: &'a Campaign,
        original: &'a Discovery,
        is_time: &'a dyn Fn() -> bool,
    ) -> Self {
        let executor = campaign.screener.executor;
        Self { target, inputs: &campaign.inputs, executor, is_time, original }
    }

    /// The simplest form of the original, and before it any other cause that the way has led to.
    ///
    /// Screening is quick, but sees only symptoms. So it is followed as far as it goes, and each step
    /// is traced to its site only from where that has lost the cause.
    pub fn shrink(&self) -> Result<Vec<Discovery>, CallError> {
        let way = self.descend()?;
        let last = way.last().map(|last| self.confirm(last)).transpose()?.flatten();
        let mut all = Vec::new();
        match last {
            Some(last) if self.has_its_cause(&last) => all.push(last),
            Some(other) => {
                // An excuse that only shrinking finds would be missing once the cause is known.
                let is_new = other.blame.is_a_finding() && other.causes() != self.original.causes();
                all.extend(is_new.then_some(other));
                let start = self.last_with_its_cause(&way[..way.len() - 1])?;
                all.push(self.descend_carefully(start)?);
            }
            None => all.push(self.original.clone()),
        }
        Ok(all.into_iter().map(|found| Discovery { is_shrunk: true, ..found }).collect())
    }

    /// Ever simpler inputs that seem to fail as the original does.
    fn descend(&self) -> Result<Vec<Input>, CallError> {
        let mut way = Vec::new();
        while way.len() < self.most_steps() {
            let mut simpler = self.simpler(way.last().unwrap_or(&self.original.input));
            let Some(next) = self.next_suspect(&mut Candidates::of(&mut simpler))? else { break };
            way.push(next);
        }
        Ok(way)
    }

    /// By bisection.
    fn last_with_its_cause(&self, mut way: &[Input]) -> Result<Discovery, CallError> {
        let mut last = self.original.clone();
        while let (before, [middle, after @ ..]) = way.split_at(way.len() / 2)
            && !(self.is_time)()
        {
            match self.confirm(middle)?.filter(|found| self.has_its_cause(found)) {
                Some(same) => (last, way) = (same, after),
                None => way = before,
            }
        }
        Ok(last)
    }

    fn descend_carefully(&self, mut simplest: Discovery) -> Result<Discovery, CallError> {
        let most_tries = MAX_CAREFUL_TRIES.min(self.most_steps());
        let mut tried = HashSet::new();
        'step: loop {
            let mut simpler = self.simpler(&simplest.input);
            let mut candidates = Candidates::of(&mut simpler);
            while tried.len() < most_tries
                && let Some(suspect) = self.next_suspect(&mut candidates)?
            {
                if !tried.insert((suspect.text(), suspect.spare)) {
                    continue;
                }
                if let Some(same) = self.confirm(&suspect)?.filter(|it| self.has_its_cause(it)) {
                    simplest = same;
                    continue 'step;
                }
            }
            return Ok(simplest);
        }
    }

    fn most_steps(&self) -> usize {
        if self.original.seen_as.harm == Harm::Hangs { MAX_SHRINKS_OF_A_HANG } else { MAX_SHRINKS }
    }

    fn simpler<'s>(&'s self, input: &Input) -> impl Iterator<Item = Input> + use<'s, 'a> {
        self.inputs.simpler(input).filter(|input| self.is_akin(input))
    }

    /// A finding that rests on its family would slide to an input that no caller may give.
    fn is_akin(&self, input: &Input) -> bool {
        let Discovery { blame, family, seen_as, .. } = self.original;
        if !blame.rests_on_twins() {
            return true;
        }
        let own = Family::of(self.target, input);
        let may_change_sort = seen_as.harm == Harm::Hangs && *blame != Blame::LikelyAccessor;
        own == *family || may_change_sort && own.is_ordinary == family.is_ordinary
    }

    fn next_suspect(&self, candidates: &mut Candidates<'_>) -> Result<Option<Input>, CallError> {
        let &Discovery { profile, seen_as, .. } = self.original;
        let has_it =
            |it: &Observation| matches!(it.behaviour, Behaviour::Failed(all) if all.has(seen_as));
        self.executor.first_failing(self.target, profile, candidates, self.is_time, |_, seen| {
            Ok(seen.iter().map(has_it).collect())
        })
    }

    fn confirm(&self, input: &Input) -> Result<Option<Discovery>, CallError> {
        let &Discovery { profile, seen_as, .. } = self.original;
        Discovery::of_suspect(self.target, profile, input, seen_as)
    }

    /// With another blame, it might be excused where the original is not.
    fn has_its_cause(&self, found: &Discovery) -> bool {
        found.causes() == self.original.causes()
            && [Blame::Library, self.original.blame].contains(&found.blame)
    }
}
