//! When a comparison that finds no difference stops.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use ose_engine::isolation::{Mark, Operands};

use crate::account::acceptance::Account;
use crate::account::entry::Entry;
use crate::compare::enough::lacking;
use crate::compare::evidence::{AllEvidence, Outcome};
use crate::compare::phases::search_for_differences;
use crate::fakes::*;
use crate::inputs::hints::Hints;
use crate::inputs::stretches::Stretches;
use crate::observation::Observation;
use crate::run::schedule::Scheduler;

/// How many inputs a target gets whose builds are the same.
fn inputs_for(build: fn(FakeCall) -> Observation) -> usize {
    let targets = [compared("f", Some(build), build)];
    let mut jobs = jobs_for(&targets);
    let budget = budget_of(None);
    let scheduler = Scheduler::start(&budget, 1, &drop);
    assert!(
        search_for_differences(&targets, &mut jobs, &account_of(1), &scheduler).unwrap().is_empty()
    );
    jobs[0].campaign.stats().spent
}

#[test]
fn it_stops_early_only_if_each_changed_statement_is_compared_often() {
    assert_eq!(inputs_for(|_| returns(0).reaching(1)), 12_500);
    assert!(inputs_for(|_| returns(0)) >= 500_000);
    assert!(inputs_for(|_| aborts().reaching(1)) >= 500_000);
}

#[test]
fn it_goes_on_while_it_finds_new_blocks_near_the_change() {
    static CALLS: AtomicU16 = AtomicU16::new(0);
    let ever_new = |_| {
        // Both builds count, so this is a new block for every thousand of the first 30,000 inputs.
        let calls = CALLS.fetch_update(Relaxed, Relaxed, |it| (it < 60_000).then_some(it + 1));
        let mut observation = returns(0).reaching(1);
        observation.coverage.reached.push(Mark(1 + calls.unwrap_or(0) / 2000));
        observation
    };
    assert!((45_000..100_000).contains(&inputs_for(ever_new)));
}

fn has_enough(edit: fn(&mut Entry), outcome: Outcome, inputs: usize) -> bool {
    let mut entry = edited(0);
    edit(&mut entry);
    let account = Account::new(vec![entry], &|_| false);
    let mut evidence = AllEvidence::default();
    evidence.of_drafts.insert("drafted", Default::default());
    (0..inputs).for_each(|_| evidence.of_all.add(&[mark_of(0)], outcome));
    lacking(&account.entries[0], &account, &evidence).is_none()
}

#[test]
fn only_what_could_clear_a_statement_counts_towards_enough() {
    use Outcome::*;
    assert!(has_enough(|_| {}, Alike, 2000) && !has_enough(|_| {}, Alike, 1999));
    for outcome in [Unread, WentOutside, Unsteady, BothHarm, BothAbort] {
        assert!(!has_enough(|_| {}, outcome, 9000));
    }
    assert!(has_enough(|_| {}, ThrewAlike, 2000));
    assert!(!has_enough(|it| it.statements[0].blocks[0].follows_a_call = true, ThrewAlike, 2000));

    let branch = |it: &mut Entry| it.statements[0].is_a_branch = true;
    assert!(has_enough(branch, BothAbort, 100) && !has_enough(branch, Alike, 99));
    let drafted_return = |it: &mut Entry| {
        it.symbols.push("drafted".into());
        it.statements[0].is_a_return = true;
    };
    assert!(!has_enough(drafted_return, Alike, 9000));
}

#[test]
fn lines_are_never_enough_for_a_table_or_a_flag() {
    assert!(!has_enough(|it| it.needs_a_difference = true, Outcome::Alike, 9000));
    assert!(!has_enough(|it| it.is_everywhere = true, Outcome::Alike, 9000));
    assert!(!has_enough(|it| it.statements[0].is_owed = false, Outcome::Alike, 0));
}

#[test]
fn what_changed_code_compares_with_is_owed_and_tried_first() {
    let mut hints = Hints::default();
    hints.urgent_code = Stretches::of(vec![0..30, 50..60]).into();
    let mut generator = ose_ctosc::generate::Generator::new(0, false);
    let domains = Fake::new(|_| returns(0)).shape.domains;
    for (site, wanted) in [(25, 700), (30, 900)] {
        let operands = Operands::Numbers { site, width: 4, is_fixed: true, sides: [wanted, 5] };
        hints.follow(&operands, &input(5), &domains, &mut generator);
    }
    let urgent_len = hints.urgent_len();
    let all = Vec::from_iter(hints.take(99).map(|it| int_in(&it)));
    let (urgent, others) = all.split_at(urgent_len);
    assert!(urgent.contains(&700) && !urgent.contains(&900) && others.contains(&900), "{all:?}");
}
