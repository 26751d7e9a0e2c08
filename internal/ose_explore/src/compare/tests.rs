//! What a search for differences finds between builds whose differences are known.

use std::collections::BTreeSet;

use ose_engine::Harm;
use ose_engine::screening::Behaviour;

use super::change::{Change, ChangeSignature, DifferingInput};
use super::{ChangeSearch, TargetPair, Twins, Uncompared, simplify};
use crate::fakes::*;
use crate::observation::{NEAR_CHANGE, Observation};
use crate::targets::Target;

type Build = fn(FakeCall) -> Observation;

/// Two loads of each revision, in two profiles.
struct Loads {
    old: Option<[Fake<'static>; 2]>,
    new: [Fake<'static>; 2],
}

impl Loads {
    fn of(old: Option<[Build; 2]>, new: [Build; 2]) -> Self {
        let load = |build: Build| Fake::new(build).in_profiles(&[0, 1]);
        Self { old: old.map(|old| old.map(load)), new: new.map(load) }
    }

    fn steady(old: Build, new: Build) -> Self {
        Self::of(Some([old; 2]), [new; 2])
    }

    fn pair(&self) -> TargetPair<'_> {
        fn twins<'a>([first, shifted]: &'a [Fake<'static>; 2]) -> Twins<&'a dyn Target> {
            Twins { first, shifted }
        }
        TargetPair { new: twins(&self.new), old: self.old.as_ref().map(twins) }
    }

    /// Two rounds, of 192 inputs together.
    fn search(&self) -> ChangeSearch {
        let mut campaign = self.new[0].campaign();
        let mut search = ChangeSearch::default();
        (0..2).for_each(|_| search.round(&mut campaign, self.pair(), WHOLE_ROUND).unwrap());
        search
    }

    fn simplest(&self) -> Vec<DifferingInput> {
        let simplest =
            |found| simplify(found, &mut self.new[0].campaign(), self.pair(), &|| false).unwrap();
        self.search().differences.into_iter().map(simplest).collect()
    }

    /// The change, the profile and the smallest int of each difference.
    fn changes(&self) -> BTreeSet<(Change, usize, i32)> {
        self.simplest()
            .iter()
            .map(|it| (it.signature.change, it.signature.profile, int_in(&it.input)))
            .collect()
    }
}

#[test]
fn each_pair_of_behaviours_is_one_change_or_none() {
    use Change::{Mended as M, NowAborts as B, NowAccepts as C, NowFails as F, Result as R};
    let threw = |exception| Behaviour::Threw { exception, has_leaked: false };
    let all = [
        Behaviour::returning(1, false),
        Behaviour::returning(2, false),
        Behaviour::returning(1, true),
        Behaviour::returning(2, true),
        Behaviour::Aborted,
        threw(1),
        threw(2),
        Behaviour::of_harm(Harm::Crashes),
    ];
    // A row for each old behaviour, with what each of the others is as the new one.
    let changes = [
        [R, F, F, B, B, B, F],
        [R, F, F, B, B, B, F],
        [M, R, R, B, B, B, F],
        [R, M, R, B, B, B, F],
        [C, C, F, F, C, C, F],
        [C, C, F, F, B, R, F],
        [C, C, F, F, B, R, F],
        [M, M, M, M, M, M, M],
    ];
    for (old, row) in all.into_iter().zip(changes) {
        assert_eq!(
            Vec::from_iter(all.iter().filter_map(|&new| Change::between(old, new))),
            row,
            "{old:?}"
        );
        for unknown in [Behaviour::Skipped, Behaviour::Flaky] {
            assert_eq!([Change::between(old, unknown), Change::between(unknown, old)], [None; 2]);
        }
    }
    assert_eq!([F, R, B, C, M].map(Change::is_breaking), [true, true, true, false, false]);
    assert_eq!([F, R, B, C, M].map(Change::can_be_expected), [false, true, true, false, false]);
}

#[test]
fn a_difference_explains_those_that_run_its_changes_and_more() {
    let result = |reached| ChangeSignature { change: Change::Result, profile: 0, reached };
    assert!(result(0b010).explains(result(0b110)) && result(0).explains(result(0)));
    assert!(!result(0b110).explains(result(0b010)) && !result(0b100).explains(result(0b010)));
    assert!(!result(0).explains(result(0b010)));
    assert!(!result(2).explains(ChangeSignature { change: Change::NowFails, ..result(2) }));
}

#[test]
fn equal_builds_are_compared_in_every_profile_and_do_not_differ() {
    let same: Build = |call| if call.n < 100 { aborts() } else { returns(call.n) };
    let loads = Loads::steady(same, same);
    let search = loads.search();
    assert_eq!((search.differences.len(), search.uncompared), (0, Uncompared::default()));
    let taken = Vec::from_iter(loads.new[0].screened_in(0).into_iter().filter(|&n| n >= 100));
    assert_eq!(loads.old.unwrap()[0].screened_in(1), taken);
    assert!(loads.new[1].screened_in(0).is_empty());
}

#[test]
fn each_change_is_found_once_and_shrinking_keeps_to_it() {
    let loads = Loads::steady(
        |call| returns(call.n),
        |call| match call.n {
            700.. => fails(Harm::Crashes, 7),
            400.. => aborts(),
            100.. => returns(0),
            n => returns(n),
        },
    );
    assert_eq!(
        loads.changes(),
        [(Change::NowFails, 0, 700), (Change::Result, 0, 100), (Change::NowAborts, 0, 400)].into()
    );
    let harm = loads.simplest().into_iter().find_map(|it| it.new.failure).unwrap();
    assert_eq!(harm.site().unwrap().frame().line, Some(7));
    assert!(loads.new[0].screened_in(1).iter().all(|&n| n < 100));
}

#[test]
fn a_change_in_another_profile_counts_only_where_the_contract_returns() {
    let loads = Loads::steady(
        |call| if call.profile == 0 && call.n < 300 { aborts() } else { returns(0) },
        |call| {
            if call.profile == 0 && call.n < 300 { aborts() } else { returns(call.profile as i32) }
        },
    );
    assert_eq!(loads.changes(), [(Change::Result, 1, 300)].into());
}

#[test]
fn a_difference_has_the_changes_that_either_build_ran() {
    let loads = Loads::steady(
        |call| returns(0).reaching(if call.n < 500 { 0b0010 } else { NEAR_CHANGE }),
        |call| returns(1).reaching(if call.n < 500 { 0b0110 } else { 0b1000 }),
    );
    let found = BTreeSet::from_iter(
        loads.simplest().iter().map(|it| (it.signature.reached, int_in(&it.input))),
    );
    assert_eq!(found, [(0b0110, 0), (0b1000, 500)].into());
}

#[test]
fn what_is_explained_already_is_not_tried_again() {
    let loads = Loads::steady(|_| returns(0), |_| returns(1));
    assert_eq!(loads.search().differences.len(), 1);
    assert_eq!(loads.new[1].screened_in(0).len(), 64);
}

#[test]
fn a_build_that_disagrees_with_itself_is_left_out_and_counted() {
    let [zero, one, two]: [Build; 3] = [|_| returns(0), |_| returns(1), |_| returns(2)];
    for loads in
        [Loads::of(Some([zero, two]), [one, one]), Loads::of(Some([zero, zero]), [one, two])]
    {
        let search = loads.search();
        assert_eq!((search.differences.len(), search.uncompared.flaky), (0, 192));
    }
}

#[test]
fn a_difference_must_hold_alone_in_both_loads() {
    let alone_as_old: Build = |call| returns((!call.is_alone).into());
    let one: Build = |_| returns(1);
    for new in [[alone_as_old; 2], [one, alone_as_old]] {
        let search = Loads::of(Some([|_| returns(0); 2]), new).search();
        assert_eq!((search.differences.len(), search.uncompared.flaky), (0, 2));
    }
}

#[test]
fn harm_alone_need_not_repeat_in_the_second_load() {
    let new: [Build; 2] = [
        |_| fails(Harm::Crashes, 1),
        |call| if call.is_alone { returns(0) } else { fails(Harm::Crashes, 1) },
    ];
    assert_eq!(
        Loads::of(Some([|_| returns(0); 2]), new).changes(),
        [(Change::NowFails, 0, 0)].into()
    );
}

#[test]
fn harm_in_both_builds_is_counted_and_is_no_difference() {
    let search = Loads::steady(|_| fails(Harm::Exits, 1), |_| fails(Harm::Crashes, 2)).search();
    assert_eq!((search.differences.len(), search.uncompared.both_failed), (0, 192));
}

#[test]
fn an_input_that_one_build_did_not_run_goes_no_further() {
    let loads = Loads::steady(|_| Behaviour::Skipped.into(), |_| returns(0));
    assert!(loads.changes().is_empty() && loads.new[0].screened_in(1).is_empty());
}

#[test]
fn a_new_target_is_checked_for_harm_in_every_profile() {
    let new: Build = |call| match (call.profile, call.n) {
        (0, ..200) => aborts(),
        (1, ..100 | 600..) => fails(Harm::Crashes, 1),
        _ => returns(0),
    };
    let mut changes = Loads::of(None, [new; 2]).changes();
    changes.retain(|&(change, profile, _)| (change, profile) != (Change::NowAccepts, 1));
    assert_eq!(changes, [(Change::NowFails, 1, 600), (Change::NowAccepts, 0, 200)].into());
}
