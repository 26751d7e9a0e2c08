//! Only evidence clears an entry.

use ose_engine::Harm;
use ose_engine::screening::Behaviour;

use crate::account::acceptance::Account;
use crate::account::entry::{Claim, Entry, EntryId, EntryKind};
use crate::compare::groups::ComparedTarget;
use crate::compare::phases::search_for_differences;
use crate::fakes::*;
use crate::observation::Observation;
use crate::observation::lines::LineCoverage;
use crate::run::schedule::Scheduler;
use crate::verdict::Conclusion;
use crate::verdict::comparison::{Comparison, FaultAge, Searched};
use crate::verdict::states::State::{self, *};

type Build = fn(FakeCall) -> Observation;

/// These run the first entry.
const ZERO: Build = |_| returns(0).reaching(1);
const ONE: Build = |_| returns(1).reaching(1);
const ABORTS: Build = |_| aborts().reaching(1);
const CRASHES: Build = |_| fails(Harm::Crashes, 1).reaching(1);
const THROWS: Build = |_| {
    Observation { behaviour: Behaviour::Threw { result: 0, has_leaked: false }, ..returns(0) }
        .reaching(1)
};

fn compare(entries: Vec<Entry>, targets: &[ComparedTarget<'_>], named: &[&str]) -> Comparison {
    let account = Account::new(entries, &|name| named.contains(&name));
    let mut jobs = jobs_for(targets);
    let budget = budget_of(Some(100));
    let groups =
        search_for_differences(targets, &mut jobs, &account, &Scheduler::start(&budget, 1, &drop))
            .unwrap();
    let coverage = &[LineCoverage { blocks: &[], ran: Default::default() }];
    Searched {
        account: &account,
        targets,
        jobs: &jobs,
        groups: &groups,
        coverage,
        profiles: &PROFILES,
        has_lines: true,
    }
    .into_comparison()
}

fn states(comparison: &Comparison) -> Vec<State> {
    comparison.account.iter().map(|entry| entry.state).collect()
}

fn state_of(entry: Entry, old: Option<Build>, new: Build) -> State {
    states(&compare(vec![entry], &[compared("t", old, new)], &[]))[0]
}

fn claiming(claim: Claim) -> Entry {
    Entry { claim, ..edited(0) }
}

#[test]
fn an_edit_is_cleared_only_by_results_that_were_compared() {
    let elsewhere: Build = |_| returns(0);
    for (old, new, state) in [
        (Some(ZERO), ZERO, Compared),
        (Some(THROWS), THROWS, Compared),
        (Some(CRASHES), ZERO, Compared),
        (Some(ABORTS), ZERO, Compared),
        (Some(ZERO), ONE, Differs),
        (Some(THROWS), ONE, Differs),
        (Some(ZERO), ABORTS, Differs),
        (Some(elsewhere), elsewhere, Unchecked),
        (Some(ABORTS), ABORTS, Unchecked),
        (Some(CRASHES), CRASHES, Unchecked),
        (None, ZERO, Unchecked),
    ] {
        assert_eq!(state_of(edited(0), old, new), state);
    }
}

#[test]
fn a_change_that_is_reached_clears_no_other() {
    let comparison = compare(vec![edited(0), edited(1)], &[compared("t", Some(ZERO), ZERO)], &[]);
    assert_eq!(states(&comparison), [Compared, Unchecked]);
    assert_eq!(
        (comparison.unreached.len(), &comparison.to_accept[..]),
        (1, &["f1".to_owned()][..])
    );
    assert!(
        matches!(comparison.conclusion(), Conclusion::Undecided(why) if why.starts_with("f1 is unchecked"))
    );
}

#[test]
fn each_statement_of_an_entry_must_run() {
    let mut entry = edited(0);
    entry.statements.extend(edited(1).statements);
    assert_eq!(state_of(entry, Some(ZERO), ZERO), Unchecked);
}

#[test]
fn an_exception_clears_nothing_that_it_may_have_skipped() {
    let mut entry = edited(0);
    entry.statements[0].blocks[0].follows_a_call = true;
    assert_eq!(state_of(entry, Some(THROWS), THROWS), Unchecked);
}

#[test]
fn a_result_that_is_not_all_seen_clears_nothing() {
    let target = ComparedTarget { shows_all: false, ..compared("t", Some(ZERO), ZERO) };
    assert_eq!(states(&compare(vec![edited(0)], &[target], &[])), [Unchecked]);
}

#[test]
fn a_call_that_writes_elsewhere_clears_nothing() {
    let saves: Build = |call| {
        let mut observation = ZERO(call);
        observation.side_effects.in_scratch = 1;
        observation
    };
    assert_eq!(state_of(edited(0), Some(saves), saves), Unchecked);
}

#[test]
fn a_difference_that_shows_only_among_other_calls_does_not_pass() {
    let sometimes: Build = |call| returns((!call.is_alone && call.n > 500).into()).reaching(1);
    assert_eq!(state_of(edited(0), Some(ZERO), sometimes), Unchecked);
}

#[test]
fn what_is_new_must_return_and_do_no_harm() {
    let of = |new| state_of(claiming(Claim::New), None, new);
    assert_eq!([ZERO, ABORTS, THROWS, CRASHES].map(of), [New, Unchecked, Unchecked, Differs]);
}

#[test]
fn a_table_is_cleared_only_by_showing() {
    let of = |old| state_of(Entry { needs_a_difference: true, ..edited(0) }, Some(old), ZERO);
    assert_eq!([ZERO, ONE, CRASHES].map(of), [Unchecked, Differs, Compared]);
}

#[test]
fn no_input_clears_what_cannot_be_checked_or_is_gone_but_the_author_can() {
    let claims = [Claim::NoCode, Claim::Uncheckable("why".into()), Claim::Gone, Claim::SameCode];
    let of = |named| {
        claims.clone().map(|claim| {
            states(&compare(vec![claiming(claim)], &[compared("t", Some(ZERO), ZERO)], named))[0]
        })
    };
    assert_eq!(of(&[]), [Unchecked, Unchecked, Differs, SameCode]);
    assert_eq!(of(&["f0"]), [Accepted, Accepted, Accepted, SameCode]);
    assert_eq!(compare(vec![claiming(Claim::Gone)], &[], &[]).conclusion(), Conclusion::Fail);
}

#[test]
fn a_change_that_is_meant_excuses_no_other_on_its_way() {
    let both: Build = |call| returns((call.n > 500).into()).reaching(0b11);
    let with = |named: &[&str]| {
        compare(vec![edited(0), edited(1)], &[compared("t", Some(ZERO), both)], named)
    };
    assert_eq!(with(&[]).to_accept, ["f0", "f1"]);
    assert_eq!(
        (states(&with(&["f0"])), with(&["f0"]).conclusion()),
        (vec![Accepted, Differs], Conclusion::Fail)
    );
    assert_eq!(with(&["f0", "f1"]).conclusion(), Conclusion::Pass);
}

#[test]
fn a_named_target_accepts_only_the_lines_that_it_has_run() {
    let target = ComparedTarget { is_named: true, ..compared("t", Some(ZERO), ONE) };
    assert_eq!(states(&compare(vec![edited(0), edited(1)], &[target], &[])), [Accepted, Unchecked]);
}

#[test]
fn harm_can_be_accepted_only_where_the_baseline_has_it() {
    let two_faults: Build = |call| {
        fails(Harm::Crashes, 1 + u32::from(call.n == 1000)).by_edge(call.n / 1000).reaching(1)
    };
    let of = |new, known: u32, named| {
        let is_known = Box::new(move |_, failure: &ose_engine::Failure| {
            failure.site().unwrap().frame().line == Some(known)
        });
        compare(
            vec![edited(0)],
            &[ComparedTarget { is_known, ..compared("t", Some(ZERO), new) }],
            named,
        )
    };
    let (new, exposed) = (of(CRASHES, 9, &["f0"]), of(CRASHES, 1, &[]));
    assert_eq!((new.conclusion(), new.to_accept.len()), (Conclusion::Fail, 0));
    assert_eq!((exposed.conclusion(), exposed.to_accept.len()), (Conclusion::Fail, 1));
    assert_eq!(exposed.differences[0].fault, Some(FaultAge::InTheBaseline));
    assert_eq!(of(CRASHES, 1, &["f0"]).conclusion(), Conclusion::Pass);
    assert_eq!(of(two_faults, 1, &["f0"]).conclusion(), Conclusion::Fail);
}

#[test]
fn a_header_has_the_state_of_what_it_changes_and_accepts_that() {
    let with = |named| {
        let header = Entry::new(EntryKind::File, "a.h", Claim::Cause);
        let effect = |index| Entry { causes: vec![EntryId(0)], ..edited(index) };
        compare(
            [header].into_iter().chain((0..5).map(effect)).collect(),
            &[compared("t", Some(ZERO), ZERO)],
            named,
        )
    };
    assert_eq!(states(&with(&[]))[..3], [Unchecked, Compared, Unchecked]);
    assert_eq!(
        (with(&[]).to_accept, with(&["a.h"]).conclusion()),
        (vec!["a.h".into()], Conclusion::Pass)
    );
}

#[test]
fn a_difference_that_runs_no_change_is_accepted_by_its_target() {
    let comparison = compare(Vec::new(), &[compared("t", Some(ZERO), ONE)], &[]);
    assert_eq!(
        (comparison.conclusion(), comparison.to_accept),
        (Conclusion::Fail, vec!["t".into()])
    );
}
