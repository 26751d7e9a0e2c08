//! Which discoveries are worth shrinking. Many targets reach one cause, and only one case shows it.
//!
//! Shrinking does not steer the search, so a run finds the same with a baseline as it did without.

use std::collections::{BTreeMap, BTreeSet};

use ose_cases::parallel;
use ose_engine::{Cause, Harm};
use ose_validate::Rule;

use super::baseline::Baseline;
use crate::judge::HarmSearch;
use crate::judge::discoveries::Discovery;
use crate::judge::shrinking::Shrinker;
use crate::run::schedule::Job;
use crate::targets::library_target::LibraryTarget;

/// Discoveries that are alike in all this need only one case between them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    harm: Harm,
    /// A report tells rules apart, and a baseline does not.
    rule: Option<Rule>,
    blamed: BTreeSet<Option<String>>,
    is_short_of_room: bool,
    is_overflow: bool,
    /// A wrong result is its own target's.
    wrong_in: Option<usize>,
    /// A baseline tells profiles and statements apart, and a report does not.
    exactly: Option<(usize, BTreeSet<Cause>)>,
}

/// The index of a job, and that of one of its discoveries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    job: usize,
    discovery: usize,
}

pub(crate) struct Shrinking<'a> {
    pub targets: &'a [Box<dyn LibraryTarget + 'a>],
    pub baseline: &'a Baseline,
    pub threads: usize,
    /// Only the cases that a report leads with are worth the time.
    pub is_sparing: bool,
}

impl Shrinking<'_> {
    /// Shrinks the best discovery of each new cause, the worst cause first.
    pub fn catch_up(&self, jobs: &mut [Job<'_, HarmSearch>], is_time: &(dyn Fn() -> bool + Sync)) {
        // One that no longer needs little room may leave another as the best of those that do.
        while !is_time()
            && let places @ [_, ..] = &self.choose(jobs)[..]
        {
            let results = parallel::map(places, self.threads, |place| {
                let Job { target, campaign, search, .. } = &jobs[place.job];
                let original = &search.discoveries.smallest[place.discovery];
                Shrinker::new(&*self.targets[*target], campaign, original, is_time).shrink()
            });
            let mut shrunk = vec![Vec::new(); jobs.len()];
            // From the last to the first, so that removing one moves none that is still to go.
            for (place, result) in BTreeMap::from_iter(places.iter().zip(results)).into_iter().rev()
            {
                let job = &mut jobs[place.job];
                match result {
                    Ok(all) => {
                        job.search.discoveries.smallest.remove(place.discovery);
                        shrunk[place.job].extend(all);
                    }
                    Err(error) => job.error = Some(error),
                }
            }
            jobs.iter_mut().zip(shrunk).for_each(|(job, all)| job.search.discoveries.add(all));
        }
    }

    /// A report leads with the function that is to blame, and then with the smallest input.
    fn choose(&self, jobs: &[Job<'_, HarmSearch>]) -> Vec<Place> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (index, job) in jobs.iter().enumerate().filter(|(_, job)| job.error.is_none()) {
            let name = self.targets[job.target].name();
            for (at, found) in job.search.discoveries.smallest.iter().enumerate() {
                let Some(likeness) = self.likeness_if_new(job.target, found) else { continue };
                let blamed = Cause::of(&found.failure).or_in(name).function;
                let rank = (blamed.as_deref() != Some(name), !found.is_shrunk, found.input.size());
                let place = Place { job: index, discovery: at };
                alike.entry(likeness).or_default().push((rank, place));
            }
        }
        let best = alike.into_values().filter_map(|all| Some(all.into_iter().min()?.1));
        best.filter(|it| !jobs[it.job].search.discoveries.smallest[it.discovery].is_shrunk)
            .collect()
    }

    /// A wrong result counts as new, since whether it is known depends on its values.
    fn likeness_if_new(&self, index: usize, discovery: &Discovery) -> Option<Likeness> {
        let target = &*self.targets[index];
        let failure = &discovery.failure;
        let profile = target.profiles()[discovery.profile];
        let causes = Cause::all_of(failure).into_iter().map(|cause| cause.or_in(target.name()));
        let causes = BTreeSet::from_iter(causes);
        let is_wrong = failure.harm() == Harm::WrongResult;
        if !is_wrong && causes.iter().all(|cause| self.baseline.has(profile, cause)) {
            return None;
        }
        Some(Likeness {
            harm: failure.harm(),
            rule: failure.rule().filter(|_| self.is_sparing),
            blamed: causes.iter().map(|cause| cause.function.clone()).collect(),
            is_short_of_room: discovery.is_short_of_room(target),
            is_overflow: failure.is_overflow(),
            wrong_in: is_wrong.then_some(index),
            exactly: (is_wrong || !self.is_sparing).then_some((profile, causes)),
        })
    }
}
