//! From what was found to whether it passes.

use std::collections::HashSet;

use ose_cases::Case;
use ose_engine::Harm;
use ose_engine::screening::CallError;

use crate::causes::findings::CaseFinding;
use crate::causes::groups::group_by_cause;
use crate::fakes::*;
use crate::judge::blame::Blame;
use crate::judge::discoveries::{Discoveries, Discovery};
use crate::observation::lines::LineCoverage;
use crate::run::schedule::Job;
use crate::run::stats::Stats;
use crate::targets::draft::{Draft, Terms};
use crate::verdict::Conclusion;
use crate::verdict::comparison::Comparison;
use crate::verdict::doubts::{Doubt, settled_doubts};
use crate::verdict::exploration::Exploration;
use crate::verdict::report::{TargetReport, TargetStatus};

/// Of a function that `tested` inputs have put to the test, half of whose lines have run or all.
fn report_of(
    tested: usize,
    may_keep_state: bool,
    error: Option<&str>,
    ran: &[u64],
) -> TargetReport {
    let target = Fake::new(|_| returns(0));
    let mut job = Job::<()>::new(0, "f", target.campaign());
    job.campaign.screener.stats = Stats { tested, inputs: tested, spent: 200, ..Stats::default() };
    job.error = error.map(|why| CallError::Target(why.into()));
    let blocks = [block(1, "f", &[1, 2]), block(2, "f", &[2, 3, 4]), block(3, "g", &[9])];
    TargetReport::new(
        &target,
        &[job],
        may_keep_state,
        &[LineCoverage { blocks: &blocks, ran: ran.iter().copied().collect() }],
    )
}

fn clean() -> TargetReport {
    report_of(100, false, None, &[2])
}

fn hardly_explored() -> TargetReport {
    report_of(99, false, None, &[2])
}

fn not_called() -> TargetReport {
    report_of(100, true, Some("it is gone"), &[])
}

fn failing(report: TargetReport, is_known: bool) -> TargetReport {
    let marked = vec![Case::of("marked".into(), Vec::new(), [])];
    TargetReport {
        findings: vec![CaseFinding { is_known, marked, ..finding("f", failure(Harm::Crashes, 1)) }],
        ..report
    }
}

fn exploration(targets: impl Into<Vec<TargetReport>>) -> Exploration {
    let targets = targets.into();
    let causes = group_by_cause(targets.iter().flat_map(|target| &target.findings));
    Exploration {
        targets,
        causes,
        outdated: Vec::new(),
        is_interrupted: false,
        public: Default::default(),
        is_guided: true,
        has_unguarded_heap: false,
    }
}

fn undecided(why: &str) -> Conclusion {
    Conclusion::Undecided(why.into())
}

#[test]
fn a_target_is_clean_only_with_enough_inputs_and_most_of_its_lines() {
    use TargetStatus::*;
    let reports = [
        clean(),
        report_of(100, false, None, &[1, 3]),
        hardly_explored(),
        report_of(100, true, None, &[2]),
        not_called(),
    ];
    assert_eq!(
        reports.each_ref().map(TargetReport::status),
        [Clean, PartlyExplored, HardlyExplored, KeepsState, NotCalled]
    );
    assert_eq!(reports.each_ref().map(TargetReport::is_doubtful), [false, false, true, true, true]);
    assert_eq!([reports[0].covered, reports[1].covered], [Some(0.75), Some(0.5)]);
    assert_eq!(report_of(0, false, None, &[1, 2]).covered, None);
    assert_eq!(LineCoverage { blocks: &[], ran: HashSet::new() }.share_of("f"), None);
}

#[test]
fn a_known_finding_does_not_make_up_for_too_few_inputs() {
    assert_eq!(failing(clean(), true).status(), TargetStatus::KnownFailure);
    assert_eq!(failing(hardly_explored(), true).status(), TargetStatus::HardlyExplored);
    assert_eq!(failing(hardly_explored(), false).status(), TargetStatus::Failed);
}

#[test]
fn an_exploration_passes_with_no_new_cause_and_no_new_doubt() {
    let excused = || TargetReport { doubt: Doubt::Known, ..hardly_explored() };
    assert_eq!(
        exploration([clean(), failing(clean(), true), excused()]).conclusion(),
        Conclusion::Pass
    );
    assert_eq!(exploration([clean(), failing(clean(), false)]).conclusion(), Conclusion::Fail);
    assert_eq!(exploration([clean(), hardly_explored()]).conclusion(), Conclusion::Fail);
    assert_eq!(
        exploration([excused()]).conclusion(),
        undecided("no function was explored enough to be called clean")
    );
}

#[test]
fn what_was_not_checked_leaves_it_undecided_unless_something_failed() {
    let interrupted =
        |target| Exploration { is_interrupted: true, ..exploration([target]) }.conclusion();
    assert_eq!(interrupted(clean()), undecided("the search was interrupted"));
    assert_eq!(interrupted(failing(clean(), false)), Conclusion::Fail);
    let why = exploration([clean(), not_called()]).conclusion().why_undecided();
    assert_eq!(why.unwrap(), "f could not be called: it is gone");
    assert_eq!(Conclusion::Fail.why_undecided(), None);
}

#[test]
fn saving_a_baseline_makes_each_cause_and_doubt_known() {
    let doubt = Doubt::of(&hardly_explored(), false, &agenda_of(""));
    let mut exploration =
        exploration([failing(clean(), false), TargetReport { doubt, ..hardly_explored() }]);
    let names = |as_known| {
        Vec::from_iter(exploration.cases_to_save(as_known).into_iter().map(|case| case.name))
    };
    assert_eq!(names(false), ["f"]);
    assert_eq!(names(true), ["marked", "f is hardly explored"]);
    exploration.accept_all();
    assert_eq!(
        (exploration.conclusion(), exploration.targets[0].status()),
        (Conclusion::Pass, TargetStatus::KnownFailure)
    );
}

#[test]
fn a_doubt_is_recorded_only_if_a_larger_budget_would_not_settle_it() {
    let is_recordable = |report, is_interrupted| {
        matches!(Doubt::of(&report, is_interrupted, &agenda_of("")), Doubt::New(_))
    };
    assert!(is_recordable(hardly_explored(), false) && !is_recordable(hardly_explored(), true));
    assert!(!is_recordable(TargetReport { stats: Stats::default(), ..hardly_explored() }, false));
    assert!(!is_recordable(clean(), false) && !is_recordable(not_called(), false));
}

#[test]
fn a_record_excuses_its_own_doubt_until_that_is_settled() {
    let Doubt::New(record) = Doubt::of(&hardly_explored(), false, &agenda_of("")) else {
        panic!("there is no record")
    };
    let agenda = agenda_of(&record.to_string());
    assert!(matches!(Doubt::of(&hardly_explored(), true, &agenda), Doubt::Known));
    assert!(matches!(Doubt::of(&report_of(100, true, None, &[]), false, &agenda), Doubt::New(_)));

    let settled = |report, agenda| settled_doubts(&[report], agenda).len();
    let other = TargetReport { name: "g".into(), ..clean() };
    assert_eq!(
        [settled(clean(), &agenda), settled(hardly_explored(), &agenda), settled(other, &agenda)],
        [1, 0, 0]
    );
    let by_a_person = agenda_of("case \"f is hardly explored\" { skip \"later\" }");
    assert_eq!(settled(clean(), &by_a_person), 0);
}

#[test]
fn a_comparison_that_did_not_get_to_its_end_is_undecided() {
    let interrupted = Comparison { is_interrupted: true, ..Comparison::default() };
    assert_eq!(interrupted.conclusion(), undecided("the comparison was interrupted"));
    let broken = Comparison { targets: vec![not_called()], ..Comparison::default() };
    assert_eq!(broken.conclusion(), undecided("f could not be called: it is gone"));
}

/// Of a draft that `tested` inputs have got to.
fn of_a_draft(tested: usize, blame: Option<Blame>, is_a_guess: bool) -> TargetReport {
    let mut report = TargetReport { is_drafted: true, ..report_of(tested, false, None, &[2]) };
    let failed = |blame| Discovery {
        is_shrunk: false,
        seen_as: Harm::Crashes.into(),
        profile: 0,
        input: input(0),
        failure: failure(Harm::Crashes, 1),
        blame,
        family: Default::default(),
    };
    let discoveries =
        Discoveries { excused: blame.into_iter().map(failed).collect(), ..Default::default() };
    let draft = Draft { terms: Terms { is_a_guess, ..Terms::default() }, ..Draft::default() };
    report.weigh_draft(&draft, &Case::default(), &discoveries, false);
    report
}

#[test]
fn a_function_whose_draft_fails_or_is_hardly_run_needs_a_case() {
    use TargetStatus::{Clean, NeedsACase};
    let beside_a_clean_one = |other| {
        let reports = TargetReport::by_function(vec![of_a_draft(100, None, false), other]);
        Vec::from_iter(reports.iter().map(TargetReport::status))
    };
    assert_eq!(of_a_draft(99, None, false).status(), NeedsACase);
    assert_eq!(of_a_draft(100, Some(Blame::Elsewhere), false).status(), Clean);
    assert_eq!(beside_a_clean_one(of_a_draft(100, Some(Blame::Caller), false)), [NeedsACase]);
    assert_eq!(beside_a_clean_one(of_a_draft(100, Some(Blame::Caller), true)), [Clean]);
    assert_eq!(beside_a_clean_one(of_a_draft(0, None, false)), [Clean]);
}

#[test]
fn the_need_for_a_case_neither_fails_a_run_nor_makes_it_pass() {
    let in_need = || of_a_draft(0, None, false);
    assert_eq!(exploration([clean(), in_need()]).conclusion(), Conclusion::Pass);
    assert!(matches!(exploration([in_need()]).conclusion(), Conclusion::Undecided(_)));
}
