//! What a search for differences finds between builds whose differences are known.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use ose_engine::Harm;
use ose_engine::screening::{Behaviour, Effect};
use ose_validate::Rule;

use crate::account::acceptance::Account;
use crate::account::entry::EntryId;
use crate::compare::change::{Change, DifferingInput};
use crate::compare::evidence::Outcome;
use crate::compare::{ChangeSearch, TargetPair, Twins, simplify};
use crate::fakes::*;
use crate::observation::Observation;
use crate::targets::Target;

type Build = fn(FakeCall) -> Observation;

/// Two loads of each revision, in two profiles.
struct Loads {
    old: Option<[Fake<'static>; 2]>,
    new: [Fake<'static>; 2],
    account: Account,
}

impl Loads {
    fn of(old: Option<[Build; 2]>, new: [Build; 2]) -> Self {
        let load = |build: Build| Fake::new(build).in_profiles(&[0, 1]);
        Self { old: old.map(|old| old.map(load)), new: new.map(load), account: account_of(100) }
    }

    fn steady(old: Build, new: Build) -> Self {
        Self::of(Some([old; 2]), [new; 2])
    }

    fn pair(&self) -> TargetPair<'_> {
        fn twins<'a>([first, shifted]: &'a [Fake<'static>; 2]) -> Twins<&'a dyn Target> {
            Twins { first, shifted }
        }
        TargetPair {
            new: twins(&self.new),
            old: self.old.as_ref().map(twins),
            account: &self.account,
            is_named: false,
            shows_all: true,
            is_known: &|_, _| false,
        }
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

/// For each old behaviour, a letter for what each of `all` is as the new one.
fn table_of(all: &[Behaviour]) -> Vec<String> {
    let letter = |old, new| match Change::between(old, new) {
        None => '.',
        Some(Change::NowFails) => 'F',
        Some(Change::Result) => 'R',
        Some(Change::NowAborts) => 'B',
        Some(Change::NowAccepts) => 'C',
        Some(Change::Mended) => 'M',
    };
    all.iter().map(|&old| all.iter().map(|&new| letter(old, new)).collect()).collect()
}

#[test]
fn an_exception_is_a_result_and_only_an_abort_is_a_refusal() {
    let all = [
        Behaviour::returning(1, false),
        Behaviour::returning(2, false),
        Behaviour::returning(1, true),
        Behaviour::Threw { result: 3, has_leaked: false },
        Behaviour::Threw { result: 3, has_leaked: true },
        Behaviour::Aborted,
        Behaviour::of_harm(Harm::Crashes),
        Behaviour::Skipped,
    ];
    assert_eq!(
        table_of(&all),
        [
            ".RFRFBF.", "R.FRFBF.", "MR.RRBF.", "RRF.FBF.", "RRRM.BF.", "CCFCF.F.", "MM.M.M..",
            "........"
        ]
    );
}

#[test]
fn a_damaged_image_is_still_a_result() {
    let damaged = |result, rule| {
        let damage = Some(breaking(&[rule], 1).symptoms());
        Behaviour::Returned { result, damage, has_leaked: false, effect: Effect::SetStatus }
    };
    let all = [
        Behaviour::returning(1, false),
        damaged(1, Rule::ContextFreeDirty),
        damaged(2, Rule::ContextFreeDirty),
        damaged(3, Rule::StringUnterminated),
        Behaviour::of_harm(Harm::InvalidImage),
        Behaviour::Aborted,
    ];
    assert_eq!(table_of(&all), [".FFFFB", "M.RFFB", "RR.FFB", "MRR.FB", "M....B", "CFFFF."]);
}

#[test]
fn equal_builds_are_compared_in_every_profile_and_do_not_differ() {
    let same: Build = |call| if call.n < 100 { aborts() } else { returns(call.n) };
    let loads = Loads::steady(same, same);
    let search = loads.search();
    assert_eq!((search.differences.len(), search.evidence.count(Outcome::Unsteady)), (0, 0));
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
        [
            (Change::NowFails, 0, 700),
            (Change::Result, 0, 100),
            (Change::Result, 1, 100),
            (Change::NowAborts, 0, 400)
        ]
        .into()
    );
    let harm = loads.simplest().into_iter().find_map(|it| it.new.failure).unwrap();
    assert_eq!(harm.site().unwrap().frame().line, Some(7));
    assert!(loads.new[0].screened_in(1).iter().all(|&n| n < 400));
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
fn a_difference_has_just_the_changes_that_either_build_ran_however_many_there_are() {
    let loads = Loads::steady(
        |call| returns(0).reaching((call.n < 500).into()),
        |call| returns(1).reaching(if call.n < 500 { 0b10 } else { 1 << 63 }),
    );
    let found = BTreeSet::from_iter(
        loads
            .simplest()
            .into_iter()
            .map(|it| (Vec::from_iter(it.signature.reached), int_in(&it.input))),
    );
    assert_eq!(found, [(vec![EntryId(0), EntryId(1)], 0), (vec![EntryId(63)], 500)].into());
}

#[test]
fn an_input_that_the_old_contract_refused_is_compared_in_no_other_profile() {
    let loads =
        Loads::steady(|call| if call.profile == 0 { aborts() } else { returns(7) }, |_| returns(0));
    assert_eq!(loads.changes(), [(Change::NowAccepts, 0, 0)].into());
}

#[test]
fn a_hang_in_the_old_build_leaves_the_other_inputs_compared() {
    static HAS_HUNG: AtomicBool = AtomicBool::new(false);
    let once: Build =
        |_| if HAS_HUNG.swap(true, Relaxed) { returns(0) } else { fails(Harm::Hangs, 1).dying() };
    assert_eq!(
        Loads::steady(once, |_| returns(0)).search().evidence.count(Outcome::Alike),
        2 * 192
    );
}

#[test]
fn what_is_explained_already_is_not_tried_again() {
    let loads = Loads::steady(|_| returns(0), |_| returns(1));
    assert_eq!(loads.search().differences.len(), 2);
    assert_eq!(loads.new[1].screened_in(0).len(), 64);
}

#[test]
fn what_the_old_build_varies_in_is_left_out_but_not_what_only_the_new_one_does() {
    let [zero, one, two]: [Build; 3] = [|_| returns(0), |_| returns(1), |_| returns(2)];
    let search = Loads::of(Some([zero, two]), [one, one]).search();
    assert_eq!((search.differences.len(), search.evidence.count(Outcome::Unsteady)), (0, 2 * 192));
    assert_eq!(
        Loads::of(Some([zero, zero]), [one, two]).changes(),
        [(Change::Result, 0, 0), (Change::Result, 1, 0)].into()
    );
}

#[test]
fn a_difference_must_hold_alone_in_both_loads() {
    let alone_as_old: Build = |call| returns((!call.is_alone).into());
    let one: Build = |_| returns(1);
    for new in [[alone_as_old; 2], [one, alone_as_old]] {
        assert!(Loads::of(Some([|_| returns(0); 2]), new).search().differences.is_empty());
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
    assert_eq!((search.differences.len(), search.evidence.count(Outcome::BothHarm)), (0, 192));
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
    assert_eq!(Loads::of(None, [new; 2]).changes(), [(Change::NowFails, 1, 600)].into());
}
