//! From a failure's problems to its symptoms and its cause.

use ose_validate::Report;

use super::*;
use crate::{Problem, StackFrame, Symptoms, Watchpoint};

fn harm(harm: Harm) -> Problem {
    Problem::new(format!("it {harm}")).harm(harm)
}

fn invalid(rules: &[Rule]) -> Failure {
    let mut report = Report::default();
    rules.iter().for_each(|&rule| report.add(rule, |finding| finding.says(rule.id())));
    Problem::finding("it is invalid:", report).harm(Harm::InvalidImage).into()
}

fn site(function: &str, line: u32, column: u32) -> Site {
    let frame = StackFrame { file: None, line: Some(line), column, function: function.into() };
    Site {
        stack: vec![frame],
        helpers: Vec::new(),
        source: None,
        uncertainty: None,
        others: Vec::new(),
    }
}

fn at(failure: impl Into<Failure>, line: u32) -> Cause {
    Cause::of(&failure.into().at(Some(site("f", line, 1))))
}

#[test]
fn the_worst_problem_speaks_for_a_failure() {
    let wrong = Problem::new("wrong").watchpoint(Some(Watchpoint::Throw));
    let crash = harm(Harm::Crashes).watchpoint(Some(Watchpoint::Ending));
    let failure =
        Failure::from_iter([wrong.clone(), harm(Harm::Leaks), harm(Harm::Crashes), crash]);
    assert_eq!((failure.harm(), failure.watchpoint()), (Harm::Crashes, Some(Watchpoint::Ending)));
    assert_eq!([failure.summary(), failure.detail()], ["wrong", "it crashes"]);

    let failure = Failure::from(wrong);
    assert_eq!((failure.harm(), failure.damage()), (Harm::WrongResult, None));
}

#[test]
fn an_invalid_image_has_a_symptom_for_each_rule() {
    let failure = invalid(&[Rule::Padding, Rule::ContextFreeDirty]);
    assert_eq!((failure.rule(), failure.detail()), (Some(Rule::Padding), "padding".into()));
    let [padding, dirt, size] = [Rule::Padding, Rule::ContextFreeDirty, Rule::ContextFreeLength]
        .map(|rule| invalid(&[rule]).symptoms());
    assert!(failure.symptoms().each().eq([padding, dirt]));
    assert!(failure.symptoms().has(dirt) && !failure.symptoms().has(size));
    assert_eq!([padding, dirt, size, failure.symptoms()].map(Symptoms::spread), [1, 2, 4, 3]);

    let crash = Symptoms::from(Harm::Crashes);
    assert!(crash.each().eq([crash]) && crash.spread() == 0);
}

#[test]
fn a_warning_is_a_symptom_only_where_there_is_no_error() {
    let of = |rules: &[Rule]| invalid(rules).symptoms();
    assert_eq!(of(&[Rule::ContextTimetag, Rule::Padding]), of(&[Rule::Padding]));
    assert_ne!(of(&[Rule::ContextTimetag]), Harm::InvalidImage.into());
}

#[test]
fn each_statement_and_each_harm_is_a_cause_of_its_own() {
    let crash = |site| Cause::of(&Failure::from(harm(Harm::Crashes)).at(Some(site)));
    assert_eq!(crash(site("f", 1, 1)), at(harm(Harm::Crashes), 1));
    for other in [site("g", 1, 1), site("f", 2, 1), site("f", 1, 2)] {
        assert_ne!(crash(site("f", 1, 1)), crash(other));
    }
    assert_ne!(at(harm(Harm::Crashes), 1), at(harm(Harm::Exits), 1));
}

#[test]
fn a_loop_is_one_cause_wherever_it_is_caught() {
    for each in [Harm::Hangs, Harm::OutOfMemory] {
        assert_eq!(at(harm(each), 1), at(harm(each), 2));
    }
}

#[test]
fn a_rule_counts_only_where_no_statement_is_known() {
    let [padding, address] = [Rule::Padding, Rule::Address].map(|rule| invalid(&[rule]));
    assert_ne!(Cause::of(&padding), Cause::of(&address));
    assert_eq!(at(padding, 1), at(address, 1));
}

#[test]
fn the_target_stands_in_only_for_a_function_that_is_not_known() {
    assert_eq!(at(harm(Harm::Exits), 1).or_in("target").function.unwrap(), "f");
    assert_eq!(Cause::of(&harm(Harm::Exits).into()).or_in("target").function.unwrap(), "target");
}

#[test]
fn each_site_of_a_leak_is_a_cause() {
    let sites = Site { others: vec![site("f", 2, 1)], ..site("f", 1, 1) };
    let failure = Failure::from(harm(Harm::Leaks)).at(Some(sites));
    let causes = [1, 2].map(|line| at(harm(Harm::Leaks), line));
    assert_eq!(Cause::all_of(&failure), causes.clone().into());
    assert!(failure.at_each_site().iter().flat_map(Cause::all_of).eq(causes));
}

#[test]
fn known_causes_cover_only_the_damage_that_they_do_between_them() {
    let [padding, dirt] =
        [Rule::Padding, Rule::ContextFreeDirty].map(|rule| at(invalid(&[rule]), 1));
    let both = at(invalid(&[Rule::Padding, Rule::ContextFreeDirty]), 1);
    assert!(padding.is_covered_by([&both]) && both.is_covered_by([&padding, &dirt, &dirt]));
    assert!(!both.is_covered_by([&padding]));
    assert!(!both.is_covered_by([&padding, &at(invalid(&[Rule::ContextFreeDirty]), 2)]));
    assert!(!at(harm(Harm::Crashes), 1).is_covered_by([]));
}

#[test]
fn an_overflow_is_told_by_its_title_and_not_by_its_findings() {
    let mut failure = invalid(&[Rule::Padding]);
    assert_eq!(
        (failure.summary(), failure.is_overflow()),
        ("it is invalid: padding".into(), false)
    );
    failure.problems[0].is_overflow = true;
    assert_eq!([failure.summary(), failure.detail()], ["it is invalid"; 2]);
    assert!(failure.is_overflow());
}

#[test]
fn failures_together_have_all_their_output_and_one_remedy() {
    let printing = |output: &str| Failure { output: output.into(), ..harm(Harm::Exits).into() };
    let both = Failure::from_iter([printing("a\n"), printing("b\n")]).with_help("mend it");
    assert_eq!(both.output(), "a\nb\n");
    assert_eq!(
        format!("{both:?}"),
        "it calls exit\n\nit calls exit\nhelp: mend it\n\nits output:\n  | a\n  | b\n"
    );
}

#[test]
fn each_harm_has_its_own_id_and_words_for_a_call_with_no_image() {
    assert_eq!(BTreeSet::from(Harm::ALL.map(Harm::id)).len(), Harm::ALL.len());
    for (harm, verb) in [(Harm::WritesOutside, "writes"), (Harm::ReadsOutside, "reads")] {
        assert_eq!(
            format!("{harm}, {harm:#}"),
            format!("{verb} outside the image, {verb} outside its memory")
        );
    }
}

#[test]
fn a_leak_on_top_is_a_symptom_that_only_another_such_leak_covers() {
    let plain = invalid(&[Rule::Padding]);
    let leaking =
        Failure { leak: Some(crate::isolation::Leak { blocks: 1, len: 8 }), ..plain.clone() };
    assert!(leaking.symptoms().has(plain.symptoms()));
    assert_eq!([&plain, &leaking].map(|failure| failure.symptoms().each().count()), [1, 2]);

    let [plain, leaking] = [plain, leaking].map(|failure| at(failure, 1));
    assert!(plain.is_covered_by([&leaking]) && !leaking.is_covered_by([&plain]));
}
