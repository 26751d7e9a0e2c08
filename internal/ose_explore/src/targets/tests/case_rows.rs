use std::collections::{BTreeMap, HashMap};

use ose_cases::RunSettings;
use ose_cases::run::{CaseRun, Purpose};
use ose_ctosc::tree::Item;
use ose_engine::isolation::{Process, Settings, Stage};
use ose_engine::screening::{Behaviour, Mode, ResultPart};
use ose_engine::{Ending, Exception, Harm, Tolerance};
use ose_layout::Layout;

use crate::fakes::*;
use crate::inputs::Input;
use crate::observation::Observation;
use crate::targets::case_rows::{observe, observe_mistake, plain_case_of, row_of, shape_of};

fn with_case<T>(text: &str, work: impl FnOnce(&CaseRun<'_>) -> T) -> T {
    let file = case_file(text);
    let layout = Layout::builtin("libose-2023").unwrap();
    let settings = RunSettings {
        step: None,
        fixtures: BTreeMap::new(),
        read_image: |_| Ok(Vec::new()),
        tolerance: Tolerance::default(),
        in_process: false,
        seed: 0,
        draws: None,
        notes_entries: false,
    };
    let context = ose_cases::run::RunContext {
        profile: "debug",
        layout: Some(&layout),
        settings: &settings,
        purpose: Purpose::Exploring,
        constants: HashMap::new(),
    };
    work(&CaseRun::new(&context, &file.plan(&file.cases[0], "debug", None), 0))
}

/// What the case with these `clauses` shows when its call does `work`, and then has this `ending`.
fn observed(
    clauses: &str,
    mode: &Mode,
    work: fn(&mut Stage<'_>),
    ending: Ending<()>,
) -> Observation {
    with_case(&format!("case \"a\" {{ any n: int {clauses} }}"), |case| {
        let row = case.prepare(&row_of(case, &input(1)).unwrap().unwrap(), None).unwrap();
        let body = |stage: &mut Stage<'_>| {
            stage.begin_call();
            work(stage);
            if ending == Ending::Returned(()) {
                stage.end_call(false);
                (0..2).for_each(|_| stage.report(&[]));
            }
        };
        let settings = Settings { in_process: true, ..Settings::default() };
        let mut runs =
            ose_engine::isolation::run(&row.run.subject, &settings, Process::default(), &body);
        runs[0].ending = ending;
        observe(case, mode, &row, &runs, case.judge(&row, &runs))
    })
}

const CALL: &str = "given bundle { \"\"(n) } call \"f(bundle)\"";
const RETURNS: Ending<()> = Ending::Returned(());

fn comparing() -> Mode {
    Mode::Comparing { ignored: Vec::new() }
}

fn add_one(stage: &mut Stage<'_>) {
    let int = stage.bundle().offset() + 31;
    stage.bundle().image()[int] += 1;
}

#[test]
fn a_case_is_judged_by_its_expectations_and_its_known_failure() {
    let judged = |clauses: &str, work| {
        observed(&format!("{CALL} {clauses}"), &Mode::Judging, work, RETURNS).behaviour
    };
    assert_eq!(judged("expect bundle { \"\"(n + 1) }", add_one), Behaviour::RETURNED);
    assert_eq!(judged("expect bundle { \"\"(n) }", add_one).harm(), Some(Harm::WrongResult));
    assert_eq!(
        judged("expect bundle { \"\"(n) } known failure \"why\"", add_one),
        Behaviour::RETURNED
    );
    assert_eq!(
        judged("expect status 0 known failure \"why\" as crash", add_one).harm(),
        Some(Harm::TouchesMore)
    );
}

#[test]
fn a_case_may_refuse_by_throwing_but_not_by_aborting() {
    let ending_in = |ending| {
        observed(&format!("{CALL} expect unchanged"), &Mode::Judging, |_| {}, ending).behaviour
    };
    assert!(matches!(ending_in(Ending::Threw(Exception::new("Bad", ""))), Behaviour::Threw { .. }));
    assert_eq!(ending_in(Ending::Aborted).harm(), Some(Harm::Aborts));
}

#[test]
fn an_exception_after_the_call_is_no_refusal() {
    let threw = Ending::Threw(Exception::new("Bad", ""));
    let observation = observed(CALL, &Mode::Judging, |stage| stage.end_call(true), threw);
    assert_eq!(observation.behaviour.harm(), Some(Harm::Throws));
}

#[test]
fn in_a_comparison_only_harm_counts_and_not_what_the_case_expects() {
    let compared = |clauses: &str, work, ending| {
        observed(&format!("{CALL} {clauses}"), &comparing(), work, ending).behaviour
    };
    let changed = compared("expect unchanged", add_one, RETURNS);
    assert!(changed.has_returned() && changed == compared("expect bundle {}", add_one, RETURNS));
    assert_ne!(changed, compared("expect unchanged", |_| {}, RETURNS));
    for expectation in ["expect unchanged", "expect abort"] {
        assert_eq!(compared(expectation, |_| {}, Ending::Aborted), Behaviour::Aborted);
    }
    assert_eq!(compared("expect unchanged", |_| {}, Ending::Exited(1)).harm(), Some(Harm::Exits));
    let [one, other] = ["a", "b"].map(|what| {
        compared("expect unchanged", |_| {}, Ending::Threw(Exception::new("Bad", what)))
    });
    assert!(one.is_refusal() && one != other);
}

#[test]
fn a_result_names_buffers_and_variables() {
    let clauses = "let s = \"hi\" given buffer 9 call \"f(buffer, s, n)\" expect unchanged";
    let result = observed(clauses, &comparing(), |_| {}, RETURNS).result;
    assert_eq!(result, [ResultPart::bytes("buffer", &[0xa5; 9]), ResultPart::bytes("s", b"hi\0")]);
}

#[test]
fn a_mistake_in_a_case_fails_it_but_is_no_difference() {
    let mistake = || failure(Harm::WrongResult, 0);
    assert!(observe_mistake(&Mode::Judging, mistake()).failure.is_some());
    assert_eq!(observe_mistake(&comparing(), mistake()).behaviour, Behaviour::Skipped);
}

#[test]
fn one_more_value_chooses_the_row_of_a_table() {
    let text = "case \"a\" { any n: int for room in [16, 4, 20] space room given bundle { \"\"(n) } call \"f(bundle)\" }";
    with_case(text, |case| {
        assert_eq!(shape_of(case.plan).domains.len(), 2);
        let row = |choice: i32| {
            let input = Input::of(vec![Item::Argument(7.into()), Item::Argument(choice.into())]);
            row_of(case, &input).unwrap().map(|row| row.describe())
        };
        assert_eq!([1, 5].map(row), [None, Some("n = 7, room = 20".into())]);
    });
}

#[test]
fn a_plain_case_takes_from_its_file_what_it_does_not_override() {
    let plain = |shared: &str, harm| {
        with_case(&format!("{shared} case \"a\" {{ any n: int space 16 {CALL} }}"), |case| {
            let case = plain_case_of(case, &input(7), Some(&failure(harm, 0))).unwrap();
            Vec::from_iter(case.to_string().split_whitespace()).join(" ")
        })
    };
    let own = "space 16 given bundle { \"\"(7) } call \"f(bundle)\" }";
    assert_eq!(
        plain("space 64 setup \"s()\"", Harm::Crashes),
        format!("case \"a\" {{ setup \"s()\" {own}")
    );
    assert_eq!(plain("", Harm::Hangs), format!("case \"a\" {{ timeout 1 {own}"));
    assert_eq!(plain("timeout 5", Harm::Hangs), format!("case \"a\" {{ timeout 5 {own}"));
}
