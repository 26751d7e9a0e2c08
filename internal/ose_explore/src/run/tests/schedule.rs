use std::sync::Mutex;
use std::time::{Duration, Instant};

use ose_cases::Activity;
use ose_engine::screening::CallError;

use crate::explore::quotas;
use crate::fakes::*;
use crate::run::schedule::{Budget, Job, Scheduler};
use crate::run::stats::Stats;

fn jobs(quotas: &[usize]) -> Vec<Job<'static, ()>> {
    let job = |(index, &quota)| {
        let mut job = Job::new(index, "f", Fake::new(|_| returns(0)).campaign());
        job.quota = quota;
        job
    };
    quotas.iter().enumerate().map(job).collect()
}

/// Spends ten inputs a round, and fails for the target 2.
fn spend(budget: &Budget<'_>, jobs: &mut [Job<'_, ()>]) -> Vec<Activity> {
    let said = Mutex::new(Vec::new());
    Scheduler::start(budget, 2, &|message| said.lock().unwrap().push(message)).run(
        jobs,
        |job, round| {
            let stats = &mut job.campaign.screener.stats;
            stats.spent += round.most_inputs.min(10);
            stats.inputs = stats.spent;
            if job.target == 2 { Err(CallError::Target("gone".into())) } else { Ok(()) }
        },
    );
    said.into_inner().unwrap()
}

#[test]
fn each_job_spends_its_quota_unless_it_cannot_be_called() {
    let mut jobs = jobs(&[25, 0, 100, 40]);
    let said = spend(&budget_of(None), &mut jobs);
    assert!(jobs.iter().map(|job| (job.campaign.stats().spent, job.error.is_some())).eq([
        (25, false),
        (0, false),
        (10, true),
        (40, false)
    ]));
    assert_eq!(said.len(), 3 + 1 + 4);
    assert!(said.contains(&Activity::Running("75 inputs; exploring f".into())));
}

#[test]
fn no_round_starts_after_an_interruption_or_the_time_limit() {
    let rounds = |budget| spend(&budget, &mut jobs(&[25])).len();
    assert_eq!(rounds(Budget { is_interrupted: &|| true, ..budget_of(None) }), 0);
    assert_eq!(rounds(Budget { time: Some(Duration::ZERO), ..budget_of(None) }), 0);
    assert_eq!(rounds(Budget { time: Some(Duration::from_secs(3600)), ..budget_of(None) }), 3);
}

#[test]
fn a_round_has_a_deadline_only_under_a_time_limit() {
    let deadline = |time| {
        let deadline = Mutex::new(None);
        let budget = Budget { time, ..budget_of(None) };
        Scheduler::start(&budget, 1, &drop).run(&mut jobs(&[1]), |job, round| {
            job.quota = 0;
            *deadline.lock().unwrap() = round.deadline;
            Ok(())
        });
        deadline.into_inner().unwrap()
    };
    assert_eq!(deadline(None), None);
    let started = Instant::now();
    let slice = deadline(Some(Duration::from_secs(3600))).unwrap() - started;
    assert!((Duration::from_millis(100)..Duration::from_secs(1800)).contains(&slice));
}

#[test]
fn a_stale_job_waits_longer_and_one_that_is_hardly_explored_less() {
    let rank = |spent, last_block, tested| {
        let mut job = jobs(&[0]).remove(0);
        job.time_used = Duration::from_secs(2);
        job.campaign.screener.stats = Stats { spent, tested, ..Stats::default() };
        job.campaign.screener.novelty.last_block = last_block;
        job.rank()
    };
    assert_eq!(
        [rank(900, 900, 100), rank(2000, 400, 100), rank(99_000, 0, 100)],
        [2.0, 18.0, 128.0]
    );
    assert_eq!(rank(900, 900, 99), 2.0 / 16.0);
}

#[test]
fn a_count_is_shared_out_whatever_the_number_of_cores() {
    assert_eq!(quotas(Some(99_999), 1, 8), [99_999]);
    assert_eq!(quotas(Some(150_002), 1, 8), [50_001, 50_001, 50_000]);
    assert_eq!(quotas(Some(1_000_000), 8, 1), [500_000; 2]);
    assert_eq!(quotas(Some(1_000_000), 17, 64), [1_000_000]);
    assert_eq!(quotas(None, 3, 8), [usize::MAX; 3]);
}

#[test]
fn only_a_job_that_has_had_no_round_starts_after_the_time_limit() {
    let mut jobs = jobs(&[100, 100]);
    jobs[0].campaign.screener.stats.spent = 10;
    jobs[0].time_used = Duration::from_secs(1);
    let budget = Budget { time: Some(Duration::from_secs(3600)), ..budget_of(None) };
    let scheduler = Scheduler::start(&budget, 1, &drop).ending_at(Instant::now());
    scheduler.run(&mut jobs, |job, _| {
        job.campaign.screener.stats.spent += 1;
        Ok(())
    });
    assert!(jobs.iter().map(|job| job.campaign.stats().spent).eq([10, 1]));
}
