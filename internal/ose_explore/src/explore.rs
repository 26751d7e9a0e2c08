//! Exploring a library for harm, from its targets to what a verdict rests on.

use anyhow::{Result, bail};
use ose_cases::run::{Build, Purpose};
use ose_cases::worker::Pool;
use ose_cases::{Activity, Runner, parallel};
use ose_engine::Failure;
use ose_engine::screening::Mode;

use crate::causes::baseline::Baseline;
use crate::causes::findings::{Candidate, Origin, into_findings};
use crate::causes::groups::group_by_cause;
use crate::causes::outdated::KnownRun;
use crate::causes::shrinking::Shrinking;
use crate::judge::HarmSearch;
use crate::judge::discoveries::Discoveries;
use crate::judge::patience::{USUAL_INPUTS, has_run_dry, quota_of_a_way, round_of_a_draft};
use crate::observation::lines::LineCoverage;
use crate::run::schedule::{Job, Scheduler};
use crate::session::Session;
use crate::targets::draft::PublicFunction;
use crate::targets::entries::{DraftWorkers, Entries};
use crate::targets::harness::{Harness, TargetSpec};
use crate::verdict::doubts::{Doubt, settled_doubts};
use crate::verdict::exploration::{Exploration, PublicCount};
use crate::verdict::report::TargetReport;

/// With few targets, each is explored by several campaigns, so that this many can run at once. It
/// does not depend on the machine, and so neither do the findings.
const PARALLEL_JOBS: usize = 16;

/// A campaign needs about this many inputs to learn what its target takes.
const INPUTS_A_JOB: usize = 50_000;

impl Session<'_> {
    /// With `marks_known`, each new cause comes with the cases that would add it to a baseline.
    ///
    /// It is an error if the library or a case does not build or load, or a case checks nothing.
    pub fn explore(&self, marks_known: bool) -> Result<Exploration> {
        let harness = self.harness(Purpose::Exploring, &[])?;
        self.ensure_sound(&harness)?;
        let mut baseline = self.run_known_cases()?;

        let specs = self.specs(&harness)?;
        let scheduler = self.scheduler();
        let for_drafts = DraftWorkers::start(&harness)?;
        let targets = Vec::from_iter(specs.iter().map(|spec| for_drafts.target(&harness, spec)));
        let inputs = self.budget.inputs.or(self.budget.time.is_none().then_some(USUAL_INPUTS));
        let quotas = quotas(inputs, targets.len(), self.threads());
        let mut jobs =
            self.jobs::<HarmSearch>(targets.iter().map(Box::as_ref), quotas.len(), &[&harness])?;
        for (job, &quota) in jobs.iter_mut().zip(quotas.iter().cycle()) {
            job.quota = targets[job.target].draft().map_or(quota, |draft| {
                let ways = self.agenda.drafts.iter().filter(|it| it.function == draft.function);
                quota_of_a_way(quota, ways.count())
            });
        }
        let shrinking = Shrinking {
            targets: &targets,
            baseline: &baseline,
            threads: self.threads(),
            is_sparing: self.budget.time.is_some() && !marks_known,
        };
        self.search(&scheduler, &mut jobs, &shrinking);

        let traced = harness.traced();
        let mut coverage =
            Vec::from_iter(traced.iter().map(|build| LineCoverage::of(build, &build.pool)));
        coverage
            .iter_mut()
            .zip(&for_drafts.pools)
            .for_each(|(it, pool)| it.ran.extend(pool.coverage()));
        let profiles = self.profile_names();
        let is_interrupted = (self.budget.is_interrupted)();
        let mut reports = Vec::new();
        let mut candidates = Vec::new();
        for (index, (target, jobs)) in targets.iter().zip(jobs.chunks(quotas.len())).enumerate() {
            let mut discoveries = Discoveries::default();
            jobs.iter().for_each(|job| discoveries.merge(&job.search.discoveries));
            let mut report =
                TargetReport::new(&**target, jobs, discoveries.may_keep_state(), &coverage);
            if let Some(draft) = target.draft() {
                let case =
                    &self.agenda.cases_of_drafts()[specs[index].index - self.agenda.first_draft()];
                report.weigh_draft(
                    draft,
                    case,
                    &discoveries,
                    jobs.iter().any(|job| job.was_given_up),
                );
            }
            report.doubt = Doubt::of(&report, is_interrupted, &self.agenda);
            let origin = Origin {
                index,
                target: &**target,
                profiles: &profiles,
                side_effects: report.stats.side_effects,
            };
            candidates.extend(Candidate::all(origin, &discoveries, &baseline)?);
            reports.push(report);
        }
        for (index, finding) in into_findings(candidates, marks_known, self.threads())? {
            reports[index].findings.push(finding);
        }
        let causes = group_by_cause(reports.iter().flat_map(|report| &report.findings));
        let mut reports = TargetReport::by_function(reports);
        reports.extend(self.agenda.undrafted.iter().map(TargetReport::of_undrafted));
        baseline.outdated.extend(settled_doubts(&reports, &self.agenda));
        Ok(Exploration {
            causes,
            public: self.count_public(&for_drafts.entries, &coverage),
            targets: reports,
            outdated: baseline.outdated,
            is_interrupted: (self.budget.is_interrupted)(),
            is_guided: harness.is_guided(),
            has_unguarded_heap: traced.iter().all(|build| build.built.has_unguarded_heap()),
        })
    }

    /// The calls that try a function out are not judged, so they go where no coverage is counted.
    fn specs(&self, harness: &Harness<'_>) -> Result<Vec<TargetSpec>> {
        let start = |(runner, build): (&Runner<'_>, &Build)| {
            Pool::start(&build.built, runner.cases.pool_settings())
        };
        let builds = harness.runners.iter().zip(harness.traced());
        let pools = builds.map(start).collect::<Result<Vec<_>>>()?;
        Ok(parallel::map(&Vec::from_iter(self.agenda.targets()), self.threads(), |&index| {
            let profiles = harness.profiles_of(index);
            let workers = harness.workers(index, &profiles, Some(&pools));
            self.spec(index, profiles, Mode::Judging, workers)
        }))
    }

    fn search(
        &self,
        scheduler: &Scheduler<'_>,
        jobs: &mut [Job<'_, HarmSearch>],
        shrinking: &Shrinking<'_>,
    ) {
        let targets = shrinking.targets;
        let is_time = scheduler.grace();
        let has_no_limit = self.budget.inputs.is_none() && self.budget.time.is_none();
        loop {
            scheduler.stretch().run(jobs, |job, round| {
                let target = &*targets[job.target];
                match target.draft() {
                    Some(draft) => round_of_a_draft(job, target, draft, round)?,
                    None => job.search.round(&mut job.campaign, target, round)?,
                }
                if has_no_limit && has_run_dry(&job.campaign, targets.len()) {
                    job.quota = 0;
                }
                Ok(())
            });
            self.say(Activity::Running("making the failing inputs smaller".into()));
            shrinking.catch_up(jobs, &is_time);
            if scheduler.is_over() || jobs.iter().all(|job| job.inputs_left() == 0) {
                return;
            }
        }
    }

    /// Each of `entries` and `coverage` has an element for each profile.
    fn count_public(&self, entries: &[Entries], coverage: &[LineCoverage<'_>]) -> PublicCount {
        let has_run = |function: &&PublicFunction| {
            let mut each = entries.iter().zip(coverage);
            each.any(|(entries, it)| {
                entries.of_function(function).iter().any(|at| it.ran.contains(at))
            })
        };
        let public = &self.agenda.public;
        PublicCount { all: public.len(), ran: public.iter().filter(has_run).count() }
    }

    fn ensure_sound(&self, harness: &Harness<'_>) -> Result<()> {
        for &index in &self.agenda.cases {
            for profile in harness.profiles_of(index) {
                let runner = &harness.runners[profile];
                if let Some(why) = runner.unsoundness(index) {
                    let name = &runner.cases.plans[index].case.name;
                    bail!("cannot explore the case {name:?}: {}", Failure::from(why).summary());
                }
            }
        }
        Ok(())
    }

    /// They have a build of their own. In the one that is searched they would move the library's
    /// code, and with it the coverage that steers the search.
    pub(crate) fn run_known_cases(&self) -> Result<Baseline> {
        let cases = Vec::from_iter(self.agenda.users_cases());
        let profiles = self.profile_names();
        let has = |profile: usize, index: usize| {
            cases
                .get(index)
                .is_some_and(|(file, case)| file.is_known_to_fail(case, profiles[profile]))
        };
        let is_known = |&index: &usize| (0..profiles.len()).any(|profile| has(profile, index));
        let indexes = Vec::from_iter((0..cases.len()).filter(is_known));
        let mut baseline = Baseline::default();
        if indexes.is_empty() {
            return Ok(baseline);
        }
        let harness = Harness::new(
            &self.revision,
            &self.agenda,
            &self.settings,
            Purpose::Excusing,
            &[],
            has,
        )?;
        self.say(Activity::Running("running the known failures".into()));
        let run = |&index: &usize| {
            let in_profile = |profile: usize| {
                let runner = &harness.runners[profile];
                let marker = runner.cases.plans[index].known_failure?.clone();
                Some(KnownRun { profile, marker, status: runner.run(index).status })
            };
            Vec::from_iter(harness.profiles_of(index).into_iter().filter_map(in_profile))
        };
        for (&index, runs) in indexes.iter().zip(parallel::map(&indexes, self.threads(), run)) {
            let (file, case) = cases[index];
            baseline.add(file, case, &runs, &self.agenda, &profiles);
        }
        Ok(baseline)
    }
}

/// How many inputs each of one target's campaigns may spend. `inputs` are for all of them together.
pub(crate) fn quotas(inputs: Option<usize>, targets: usize, threads: usize) -> Vec<usize> {
    let Some(inputs) = inputs else {
        return vec![usize::MAX; threads.div_ceil(targets.max(1)).max(1)];
    };
    let each = (PARALLEL_JOBS / targets.max(1)).min(inputs / INPUTS_A_JOB).max(1);
    (0..each).map(|number| inputs / each + usize::from(number < inputs % each)).collect()
}
