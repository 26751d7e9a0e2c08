//! Holds each discovery against the baseline, and makes the cases that would add it there.

use std::collections::HashSet;

use anyhow::Result;
use ose_cases::syntax::KnownFailure;
use ose_cases::{Case, Profile, parallel};
use ose_engine::isolation::SideEffects;
use ose_engine::{Cause, Failure, Harm, Share};

use super::baseline::KnownCauses;
use crate::inputs::Input;
use crate::judge::discoveries::{Discoveries, Discovery};
use crate::judge::wrong_results::{WrongResults, measure_share};
use crate::targets::harness::Explored;
use crate::verdict::report::DiscoveredCase;

/// A discovery, and what it was made in.
pub(crate) struct Found<'a> {
    pub target: usize,
    explored: &'a Explored<'a>,
    profiles: &'a [Profile],
    /// The indexes of those that have the target.
    own: Vec<usize>,
    /// Those of all the target's calls.
    side_effects: SideEffects,
    discovery: Discovery,
    /// If it is a wrong result, all of those that the target gives in its profile.
    wrong_results: Option<WrongResults>,
    is_known: bool,
    /// Why a known case with its cause does not excuse it.
    note: Option<String>,
}

impl<'a> Found<'a> {
    /// Each discovery of `progress` as a new one, once for each of its sites.
    pub fn all(
        target: usize,
        explored: &'a Explored<'a>,
        profiles: &'a [Profile],
        own: &[usize],
        discoveries: &Discoveries,
        side_effects: SideEffects,
    ) -> Vec<Self> {
        let found = |discovery: Discovery| {
            let is_wrong = discovery.failure.symptoms().harm == Harm::WrongResult;
            let wrong_results = is_wrong.then(|| {
                let mut all =
                    discoveries.wrong_results.get(&discovery.profile).cloned().unwrap_or_default();
                all.keep(&discovery.input);
                all
            });
            Self {
                target,
                explored,
                profiles,
                own: own.into(),
                side_effects,
                discovery,
                wrong_results,
                is_known: false,
                note: None,
            }
        };
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for Discovery { profile, input, failure } in &discoveries.smallest {
            for failure in failure.at_each_site() {
                let one = found(Discovery { profile: *profile, input: input.clone(), failure });
                if seen.insert(one.identity()) {
                    all.push(one);
                }
            }
        }
        all
    }

    /// A known wrong result excuses its own inputs, or else no larger a share than it states.
    pub fn hold_against(&mut self, known: &KnownCauses) -> Result<()> {
        let (profile, name) = (self.own[self.discovery.profile], self.explored.name());
        self.is_known = known.has(profile, name, &self.discovery.failure);
        let (true, Some(all)) = (self.is_known, &self.wrong_results) else { return Ok(()) };
        let Some(known) = known.wrong_results(profile, name) else {
            self.is_known = false;
            return Ok(());
        };
        if let Some(&was) = known.shares.iter().max_by_key(|share| share.wrong * 1000 / share.of) {
            let now = self.share()?;
            self.note = now
                .exceeds(was)
                .then(|| format!("it is known to be wrong on {was}, and is now wrong on {now}"));
        } else {
            let is_new = |input: &&Input| {
                !known.cases.contains(&self.explored.plain_case(input, None).essence())
            };
            let new = all.inputs().filter(is_new).find_map(|input| self.confirm(input));
            self.note =
                new.is_some().then(|| "it is known to be wrong only on other values".into());
            self.discovery = new.unwrap_or_else(|| self.discovery.clone());
        }
        self.is_known = self.note.is_none();
        Ok(())
    }

    fn share(&self) -> Result<Share> {
        Ok(measure_share(self.explored.target(), self.discovery.profile)?)
    }

    /// Another input of the same target and profile, if it fails alone.
    fn confirm(&self, input: &Input) -> Option<Discovery> {
        Discovery::of(self.explored.target(), self.discovery.profile, input).ok()?
    }

    /// A baseline needs one case for each.
    fn identity(&self) -> (usize, Cause, Option<usize>) {
        let Discovery { profile, failure, .. } = &self.discovery;
        let cause = Cause::of(failure).or_in(self.explored.name());
        let target = self.wrong_results.as_ref().map(|_| self.target);
        (self.own[*profile], cause, target)
    }

    fn case(&self, Discovery { input, failure, .. }: &Discovery) -> Case {
        let when = if input.spare.is_some() { " when short of room" } else { "" };
        let (name, harm) = (self.explored.name(), failure.symptoms().harm);
        let name = if self.explored.target().shape().is_for_libose {
            format!("{name} {harm}{when}")
        } else {
            format!("{name} {harm:#}")
        };
        let case = self.explored.plain_case(input, Some(failure)).renamed(name);
        let is_lacking = |(index, _): &(usize, &Profile)| {
            matches!(self.explored, Explored::Function(_)) && !self.own.contains(index)
        };
        case.confined_for(self.side_effects).skipped_in(
            self.profiles.iter().enumerate().filter(is_lacking).map(|(_, profile)| &*profile.name),
            "this profile does not define the function",
        )
    }

    /// The known cases that would excuse it.
    fn baseline(&self) -> Result<Vec<Case>> {
        Ok(match &self.wrong_results {
            None => vec![self.marked(&self.discovery, None)],
            Some(all) if all.are_few() => {
                let confirmed = all.inputs().filter_map(|input| self.confirm(input));
                confirmed.map(|discovery| self.marked(&discovery, None)).collect()
            }
            Some(_) => vec![self.marked(&self.discovery, Some(self.share()?))],
        })
    }

    /// It may pass in another profile, or fail in another way.
    fn marked(&self, discovery: &Discovery, share: Option<Share>) -> Case {
        let culprit =
            Cause::of(&discovery.failure).or_in(self.explored.name()).function.unwrap_or_default();
        let marker_for = |failure: &Failure| KnownFailure::saved(&culprit, failure);
        let marker = |index: usize| {
            if index == discovery.profile {
                return Some(KnownFailure { share, ..marker_for(&discovery.failure) });
            }
            self.explored
                .target()
                .run_alone(index, &discovery.input)
                .ok()?
                .failure
                .as_ref()
                .map(marker_for)
        };
        let named =
            |(index, &profile): (usize, &usize)| (&*self.profiles[profile].name, marker(index));
        self.case(discovery).known_to_fail(&Vec::from_iter(self.own.iter().enumerate().map(named)))
    }

    pub fn into_finding(self, marked: Vec<Case>) -> DiscoveredCase {
        DiscoveredCase {
            cause: Cause::of(&self.discovery.failure).or_in(self.explored.name()),
            profile: self.profiles[self.own[self.discovery.profile]].name.clone(),
            is_short_of_room: self.discovery.input.spare.is_some(),
            is_known: self.is_known,
            case: self.case(&self.discovery),
            marked,
            note: self.note,
            failure: self.discovery.failure,
        }
    }
}

/// For each of `found`, the cases to add to a baseline. Only the simplest of each new cause has any.
pub(crate) fn baselines(found: &[Found<'_>], threads: usize) -> Result<Vec<Vec<Case>>> {
    let mut order = Vec::from_iter(0..found.len());
    order.sort_by_cached_key(|&index| {
        let Found { discovery, .. } = &found[index];
        (discovery.input.spare.is_some(), found[index].case(discovery).to_string().len())
    });
    let mut seen = HashSet::new();
    order.retain(|&index| !found[index].is_known && seen.insert(found[index].identity()));
    let mut all = vec![Vec::new(); found.len()];
    for (&index, cases) in
        order.iter().zip(parallel::map(&order, threads, |&it| found[it].baseline()))
    {
        all[index] = cases?;
    }
    Ok(all)
}
