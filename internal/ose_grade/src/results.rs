//! All the answers of one library, and the verdict on them.

use std::collections::{BTreeMap, BTreeSet};

use ose_validate::words::Count;

use super::cause::{self, Suspicion};
use super::{Answer, Class, Failing, Job, KnownList, Trial, TrialStatus, consistency};
use crate::explain::shown;
use crate::feature::Feature;

/// How a library did on the suite. It prints as the report of `ose-verify grade`.
#[derive(Debug)]
#[must_use]
pub struct Scorecard {
    trials: Vec<Trial>,
    known: KnownList,
    /// A sentence for each known failure that no longer fails.
    stale: Vec<String>,
    /// What went wrong after the last answer.
    bad_end: Option<String>,
    /// The jobs that could have been graded, and were not.
    pub left_out: Vec<Job>,
}

/// Failures with one likely cause.
#[derive(Debug)]
pub struct FailureGroup<'g> {
    pub failing: Failing,
    /// The smallest first.
    pub trials: Vec<&'g Trial>,
    cause: Suspicion,
}

/// How many trials ended in each way.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrialCounts {
    pub passed: usize,
    pub declined: usize,
    pub failed: usize,
    pub known_failures: usize,
    pub not_run: usize,
    /// Values, and not trials.
    pub unchecked: usize,
}

impl Scorecard {
    /// Also fails a harmless vector that was read as meant.
    pub fn strict(mut self) -> Self {
        self.trials.iter_mut().for_each(Trial::be_strict);
        self.excusing(KnownList::default())
    }

    pub fn is_ok(&self) -> bool {
        self.counts().failed == 0 && self.objections().is_empty()
    }

    /// `bad_end` says what went wrong after the last answer.
    pub fn new(mut trials: Vec<Trial>, bad_end: Option<String>) -> Self {
        consistency::fail_partial_types(&mut trials);
        consistency::excuse_absent_framings(&mut trials);
        Self {
            left_out: Vec::new(),
            trials,
            bad_end,
            known: KnownList::default(),
            stale: Vec::new(),
        }
    }

    /// Expects the `known` failures too. One that no longer fails is a failure.
    pub fn excusing(mut self, known: KnownList) -> Self {
        self.known.add(known);
        self.stale = self.known.excuse(&mut self.trials);
        self
    }

    /// In the order in which they were asked.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    fn of(&self, job: Job) -> Vec<&Trial> {
        self.trials.iter().filter(|trial| trial.request.job() == job).collect()
    }

    pub(crate) fn jobs(&self) -> BTreeSet<Job> {
        self.trials.iter().map(|trial| trial.request.job()).collect()
    }

    pub fn counts(&self) -> TrialCounts {
        self.trials.iter().fold(TrialCounts::default(), TrialCounts::with)
    }

    pub(crate) fn by_feature(&self) -> BTreeMap<Feature, BTreeMap<Job, TrialCounts>> {
        let mut rows = BTreeMap::<_, BTreeMap<_, TrialCounts>>::new();
        for trial in &self.trials {
            let counts = rows
                .entry(trial.request.feature)
                .or_default()
                .entry(trial.request.job())
                .or_default();
            *counts = counts.with(trial);
        }
        rows
    }

    /// The failures that were not expected, the worst first.
    pub fn groups(&self) -> Vec<FailureGroup<'_>> {
        let mut groups = Vec::new();
        for (failing, job) in
            Failing::ALL.into_iter().flat_map(|how| Job::ALL.map(|job| (how, job)))
        {
            let all = self.of(job);
            let failures =
                all.iter().copied().filter(|trial| trial.status == TrialStatus::Failed(failing));
            let sorted = match failing {
                Failing::DropsElement => {
                    BTreeMap::from([(Suspicion::Unreadable, failures.collect())])
                }
                _ => cause::sort(failures.collect(), &all),
            };
            for (cause, mut trials) in sorted.into_iter().filter(|(_, trials)| !trials.is_empty()) {
                trials.sort_by_cached_key(|trial| {
                    (
                        cause != Suspicion::Feature(trial.request.feature),
                        trial.request.bytes().len(),
                    )
                });
                groups.push(FailureGroup { failing, trials, cause });
            }
        }
        groups
    }

    /// A sentence for each reason to fail that is not a failed vector.
    pub fn objections(&self) -> Vec<String> {
        let mut objections = self.stale.clone();
        objections.extend(self.bad_end.as_deref().map(shown));
        let not_run = self.counts().not_run;
        if not_run > 0 {
            objections.push(format!(
                "the run was given up after repeated hangs, with {} left",
                Count(not_run, "request")
            ));
        }
        // One vector alone says nothing of a whole job.
        for (job, trials) in self
            .jobs()
            .into_iter()
            .map(|job| (job, self.of(job)))
            .filter(|(_, trials)| trials.len() > 1)
        {
            let mut core = trials.iter().filter(|trial| trial.request.class == Class::Core);
            if core.clone().all(|trial| {
                trial.status.failing() == Some(Failing::Refused)
                    || trial.status == TrialStatus::Declined
            }) {
                objections.push(format!("it declined every core request of the job `{job}`; if the library lacks that job, name the others with `--only`"));
            } else if core.clone().all(|trial| trial.status.failing().is_some()) {
                objections.push(format!("it failed every core request of the job `{job}`"));
            } else if job == Job::Decode && not_run == 0 && core.all(|trial| trial.confirmed == 0) {
                objections
                    .push("it told no argument's value, so its decoding was not checked".into());
            }
        }
        objections
    }

    /// A sentence for each job in which the library has declined a packet for its size.
    pub fn size_limits(&self) -> Vec<String> {
        let of_job = |job: Job| {
            let lens = |status| {
                let is_meant = move |trial: &&Trial| {
                    trial.request.feature == Feature::Large
                        && trial.status == status
                        && !matches!(trial.answer, Answer::NotReached)
                };
                self.of(job).into_iter().filter(is_meant).map(|trial| trial.request.bytes().len())
            };
            let longest = lens(TrialStatus::Passed).max();
            let beyond: Vec<_> =
                lens(TrialStatus::Declined).filter(|&len| Some(len) > longest).collect();
            // One alone may have been declined for what it holds.
            let smallest = beyond.iter().min().filter(|_| beyond.len() > 1)?;
            Some(format!(
                "the {} has a limit on size: it declines a packet of {smallest} bytes",
                job.doer()
            ))
        };
        Job::USUAL.into_iter().filter_map(of_job).collect()
    }
}

impl FailureGroup<'_> {
    /// What the library does: `the decoder hangs on bad element sizes`.
    pub fn title(&self) -> String {
        format!("the {} {} {}", self.trials[0].request.job().doer(), self.failing, self.cause)
    }
}

impl TrialCounts {
    fn with(mut self, trial: &Trial) -> Self {
        *match trial.status {
            TrialStatus::Passed => &mut self.passed,
            TrialStatus::Declined => &mut self.declined,
            TrialStatus::Failed(_) => &mut self.failed,
            TrialStatus::Known(_) => &mut self.known_failures,
            TrialStatus::NotRun => &mut self.not_run,
        } += 1;
        self.unchecked += trial.unchecked;
        self
    }
}

#[test]
fn a_run_that_was_given_up_does_not_pass() {
    let right =
        |request: crate::Request| Trial::new(request.clone(), Answer::Wrote(request.bytes()));
    let mut trials: Vec<_> = crate::requests(&[Job::Encode]).take(5).map(right).collect();
    assert!(Scorecard::new(trials.clone(), None).is_ok());
    trials[4] = Trial::new(trials[4].request.clone(), Answer::NotAsked);
    let given_up = Scorecard::new(trials, None);
    assert!(!given_up.is_ok());
    assert!(given_up.to_string().contains("given up after repeated hangs, with 1 request left"));
}
