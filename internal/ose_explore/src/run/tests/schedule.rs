use std::sync::Mutex;
use std::time::Duration;

use ose_engine::screening::CallError;

use crate::explore::quotas;
use crate::fakes::*;
use crate::run::schedule::{Budget, Job, Scheduler};

fn jobs(quotas: &[usize]) -> Vec<Job<'static, ()>> {
    let job = |(index, &quota)| {
        let mut job = Job::new(index, "f", Fake::new(|_| returns(0)).campaign());
        job.quota = quota;
        job
    };
    quotas.iter().enumerate().map(job).collect()
}

/// Spends ten inputs a round, and fails for the target 2.
fn spend(budget: &Budget<'_>, jobs: &mut [Job<'_, ()>]) -> Vec<String> {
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
    assert!(said.contains(&"75 inputs; exploring f".into()));
}

#[test]
fn no_round_starts_after_an_interruption_or_the_time_limit() {
    let rounds = |budget| spend(&budget, &mut jobs(&[25])).len();
    assert_eq!(rounds(Budget { is_interrupted: &|| true, ..budget_of(None) }), 0);
    assert_eq!(rounds(Budget { time: Some(Duration::ZERO), ..budget_of(None) }), 0);
    assert_eq!(rounds(Budget { time: Some(Duration::from_secs(3600)), ..budget_of(None) }), 3);
}

#[test]
fn a_count_is_shared_out_whatever_the_number_of_cores() {
    assert_eq!(quotas(Some(99_999), 1, 8), [99_999]);
    assert_eq!(quotas(Some(150_002), 1, 8), [50_001, 50_001, 50_000]);
    assert_eq!(quotas(Some(1_000_000), 8, 1), [500_000; 2]);
    assert_eq!(quotas(Some(1_000_000), 17, 64), [1_000_000]);
    assert_eq!(quotas(None, 3, 8), [usize::MAX; 3]);
}
