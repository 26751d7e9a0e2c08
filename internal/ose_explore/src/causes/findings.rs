//! Holds each discovery against the baseline, and makes the cases that would add it there.

use std::collections::HashSet;

use anyhow::Result;
use ose_cases::syntax::KnownFailure;
use ose_cases::{Case, parallel};
use ose_engine::isolation::SideEffects;
use ose_engine::{Cause, Failure, Harm, Share};

use super::baseline::Baseline;
use crate::inputs::Input;
use crate::judge::discoveries::{Discoveries, Discovery};
use crate::judge::wrong_results::{WrongResults, measure_share};
use crate::targets::library_target::{LibraryTarget, Takes};

/// An input within the contract on which a target fails, as it is reported.
#[derive(Clone, Debug)]
pub struct CaseFinding {
    /// The name of the function or case that was explored.
    pub target: String,
    /// It always names a function: with no site, the target.
    pub cause: Cause,
    /// The profile in which it was confirmed.
    pub profile: String,
    /// With plenty of free space it does not fail so.
    pub is_short_of_room: bool,
    /// The baseline excuses it.
    pub is_known: bool,
    /// Why not, if the baseline does have its cause.
    pub note: Option<String>,
    /// The smallest case that shows it.
    pub case: Case,
    pub failure: Failure,
    /// The known cases that would excuse it, if those were asked for and no other finding's do.
    pub marked: Vec<Case>,
}

/// The target that a discovery was made in.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// Its place among the targets.
    pub index: usize,
    pub target: &'a dyn LibraryTarget,
    /// The names of all the project's.
    pub profiles: &'a [&'a str],
    /// Those of all its calls.
    pub side_effects: SideEffects,
}

/// A discovery at one site, on its way to becoming a finding.
pub(crate) struct Candidate<'a> {
    origin: Origin<'a>,
    discovery: Discovery,
    /// If it is a wrong result, all of those that the target gives in its profile.
    wrong_results: Option<WrongResults>,
    excuse: Excuse,
}

/// What the baseline says of a candidate.
#[derive(PartialEq)]
enum Excuse {
    None,
    Known,
    /// It has the cause, but that is not enough, for this reason.
    Outgrown(String),
}

impl<'a> Candidate<'a> {
    /// One for each cause that `discoveries` have, held against the `baseline`.
    pub fn all(
        origin: Origin<'a>,
        discoveries: &Discoveries,
        baseline: &Baseline,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        let mut seen = HashSet::new();
        for found @ &Discovery { profile, ref input, ref failure, .. } in &discoveries.smallest {
            let wrong_results = (failure.harm() == Harm::WrongResult).then(|| {
                let mut wrong =
                    discoveries.wrong_results.get(&profile).cloned().unwrap_or_default();
                wrong.keep(input);
                wrong
            });
            for failure in failure.at_each_site() {
                let discovery = Discovery { failure, ..found.clone() };
                let wrong_results = wrong_results.clone();
                let mut candidate = Self { origin, discovery, wrong_results, excuse: Excuse::None };
                if seen.insert((profile, candidate.cause())) {
                    candidate.excuse = candidate.hold_against(baseline)?;
                    all.push(candidate);
                }
            }
        }
        Ok(all)
    }

    fn cause(&self) -> Cause {
        Cause::of(&self.discovery.failure).or_in(self.origin.target.name())
    }

    /// Its index among the project's.
    fn profile(&self) -> usize {
        self.origin.target.profiles()[self.discovery.profile]
    }

    /// A known wrong result excuses its own inputs, or else no larger a share than it states. If it
    /// is another input that it does not excuse, that takes the discovery's place.
    fn hold_against(&mut self, baseline: &Baseline) -> Result<Excuse> {
        let target = self.origin.target;
        if !baseline.has(self.profile(), &self.cause()) {
            return Ok(Excuse::None);
        }
        let Some(all) = &self.wrong_results else { return Ok(Excuse::Known) };
        let Some(known) = baseline.wrong_results(self.profile(), target.name()) else {
            return Ok(Excuse::None);
        };
        if let Some(was) = known.share {
            let now = measure_share(target, self.discovery.profile)?;
            let why = format!("it is known to be wrong on {was}, and is now wrong on {now}");
            return Ok(if now.exceeds(was) { Excuse::Outgrown(why) } else { Excuse::Known });
        }
        let is_new =
            |input: &&Input| !known.cases.contains(&target.plain_case(input, None).essence());
        let Some(new) = all.inputs().filter(is_new).find_map(|input| self.confirm(input)) else {
            return Ok(Excuse::Known);
        };
        self.discovery = new;
        Ok(Excuse::Outgrown("it is known to be wrong only on other values".into()))
    }

    /// Another input of the same target and profile, if it fails alone.
    fn confirm(&self, input: &Input) -> Option<Discovery> {
        Discovery::of(self.origin.target, self.discovery.profile, input)
            .ok()?
            .filter(|it| it.blame.is_a_finding())
    }

    fn case(&self, found @ Discovery { input, failure, .. }: &Discovery) -> Case {
        let Origin { target, profiles, side_effects, .. } = self.origin;
        let when = if found.is_short_of_room(target) { " when short of room" } else { "" };
        let name =
            if target.shape().is_for_libose && failure.overrun().is_none_or(|it| it == "image") {
                format!("{} {}{when}", target.name(), failure.harm())
            } else {
                format!("{} {:#}", target.name(), failure.harm())
            };
        let case = target.plain_case(input, Some(failure)).renamed(name).confined_for(side_effects);
        if target.takes() == Takes::Values && target.draft().is_none() {
            return case;
        }
        let lacking = (0..profiles.len()).filter(|index| !target.profiles().contains(index));
        case.skipped_in(
            lacking.map(|index| profiles[index]),
            "this profile does not define the function",
        )
    }

    /// The known cases that would excuse it.
    fn known_cases(&self) -> Result<Vec<Case>> {
        Ok(match &self.wrong_results {
            None => vec![self.marked(&self.discovery, None)],
            Some(all) if all.are_few() => {
                let confirmed = all.inputs().filter_map(|input| self.confirm(input));
                confirmed.map(|discovery| self.marked(&discovery, None)).collect()
            }
            Some(_) => {
                let share = measure_share(self.origin.target, self.discovery.profile)?;
                vec![self.marked(&self.discovery, Some(share))]
            }
        })
    }

    /// It may pass in another profile, or fail in another way.
    fn marked(&self, discovery: &Discovery, share: Option<Share>) -> Case {
        let Origin { target, profiles, .. } = self.origin;
        let culprit = discovery.failure.site().map_or(target.name(), |site| &site.frame().function);
        let marker = |own: usize| {
            if own == discovery.profile {
                return Some(KnownFailure {
                    share,
                    ..KnownFailure::saved(culprit, &discovery.failure)
                });
            }
            let failure = target.run_alone(own, &discovery.input).ok()?.failure?;
            Some(KnownFailure::saved(culprit, &failure))
        };
        let each = target.profiles().iter().enumerate();
        let markers = Vec::from_iter(each.map(|(own, &index)| (profiles[index], marker(own))));
        self.case(discovery).known_to_fail(&markers)
    }

    fn finding(&self) -> CaseFinding {
        CaseFinding {
            target: self.origin.target.name().into(),
            cause: self.cause(),
            profile: self.origin.profiles[self.profile()].into(),
            is_short_of_room: self.discovery.is_short_of_room(self.origin.target),
            is_known: self.excuse == Excuse::Known,
            note: if let Excuse::Outgrown(why) = &self.excuse { Some(why.clone()) } else { None },
            case: self.case(&self.discovery),
            failure: self.discovery.failure.clone(),
            marked: Vec::new(),
        }
    }
}

/// Each with the index of its target. With `marks_known`, the simplest of each new cause gets the
/// cases to add to a baseline.
pub(crate) fn into_findings(
    candidates: Vec<Candidate<'_>>,
    marks_known: bool,
    threads: usize,
) -> Result<Vec<(usize, CaseFinding)>> {
    let mut findings = Vec::from_iter(candidates.iter().map(Candidate::finding));
    if marks_known {
        let mut new = Vec::from_iter((0..findings.len()).filter(|&at| !findings[at].is_known));
        new.sort_by_cached_key(|&at| {
            (findings[at].is_short_of_room, findings[at].case.to_string().len())
        });
        let mut seen = HashSet::new();
        new.retain(|&at| {
            let Candidate { origin, wrong_results, .. } = &candidates[at];
            // A wrong result is excused only for its own target.
            let target = wrong_results.is_some().then_some(origin.index);
            seen.insert((candidates[at].profile(), findings[at].cause.clone(), target))
        });
        for (&at, cases) in
            new.iter().zip(parallel::map(&new, threads, |&at| candidates[at].known_cases()))
        {
            findings[at].marked = cases?;
        }
    }
    Ok(candidates.iter().map(|candidate| candidate.origin.index).zip(findings).collect())
}
