use ose_cases::{Case, CaseStatus};
use ose_engine::isolation::SideEffects;
use ose_engine::{Failure, Harm, Site};

use crate::causes::baseline::Baseline;
use crate::causes::findings::{Candidate, CaseFinding, Origin, into_findings};
use crate::causes::outdated::KnownRun;
use crate::fakes::*;
use crate::judge::search_for_harm;
use crate::observation::Observation;
use crate::targets::library_target::Takes;

/// A baseline of the last case of `text`, which has failed so in the first profile.
pub(super) fn baseline_of(text: &str, failures: Vec<Failure>) -> Baseline {
    let mut baseline = Baseline::default();
    add_to(&mut baseline, text, failures);
    baseline
}

fn add_to(baseline: &mut Baseline, text: &str, failures: Vec<Failure>) {
    let agenda = agenda_of(text);
    let (file, case) = agenda.users_cases().last().unwrap();
    let marker = file.plan(case, "debug", None).known_failure.unwrap().clone();
    let run = KnownRun { profile: 0, marker, status: CaseStatus::Known(String::new(), failures) };
    baseline.add(file, case, &[run], &agenda, &PROFILES);
}

/// Explores each of `targets`, with the cases that would mark what is new.
fn findings_in(targets: &[&Fake<'_>], baseline: &Baseline) -> Vec<CaseFinding> {
    let mut candidates = Vec::new();
    for (index, &target) in targets.iter().enumerate() {
        let origin =
            Origin { index, target, profiles: &PROFILES, side_effects: SideEffects::default() };
        let (_, discoveries) = search_for_harm(target, 0, 500).unwrap();
        candidates.extend(Candidate::all(origin, &discoveries, baseline).unwrap());
    }
    into_findings(candidates, true, 1).unwrap().into_iter().map(|(_, finding)| finding).collect()
}

fn marked(findings: &[CaseFinding]) -> Vec<String> {
    let on_one_line = |case: &Case| Vec::from_iter(case.to_string().split_whitespace()).join(" ");
    findings.iter().flat_map(|finding| &finding.marked).map(on_one_line).collect()
}

fn crashing_at(line: u32) -> Fake<'static> {
    Fake::new(move |_| fails(Harm::Crashes, line))
}

/// The case `p`, in both profiles.
fn wrong_on(is_wrong: fn(i32) -> bool) -> Fake<'static> {
    let mut target =
        Fake::new(
            move |call| if is_wrong(call.n) { fails(Harm::WrongResult, 0) } else { returns(0) },
        );
    target.takes = Takes::Values;
    target.shape.is_for_libose = false;
    target.named("p")
}

const KNOWN: &str = "case \"k\" { known failure \"why\" as crash call \"f()\" }";

/// A case that was saved from `p`, with `marker` after its kind.
fn saved_from_p(marker: &str, n: i32) -> String {
    format!(
        "case \"p\" {{ any n: int call \"f(n)\" }} \
         case \"p is wrong\" {{ known failure \"why\" as wrong-result {marker} call \"f({n})\" }}"
    )
}

#[test]
fn a_known_case_excuses_its_own_statement_in_its_own_profile() {
    let baseline = baseline_of(KNOWN, vec![failure(Harm::Crashes, 1)]);
    let is_known = |target: Fake<'_>| findings_in(&[&target], &baseline)[0].is_known;
    assert!(is_known(crashing_at(1)) && is_known(crashing_at(1).named("g")));
    assert!(!is_known(crashing_at(2)) && !is_known(crashing_at(1).in_profiles(&[1])));
    assert!(marked(&findings_in(&[&crashing_at(1)], &baseline)).is_empty());
}

#[test]
fn with_no_site_it_excuses_only_the_function_that_its_failing_call_names() {
    let two_calls = "case \"k\" { known failure \"why\" as crash call \"f()\" then call \"g()\" }";
    let baseline = baseline_of(two_calls, vec![failure(Harm::Crashes, 0)]);
    assert_eq!(
        ["f", "g"].map(|name| findings_in(&[&crashing_at(0).named(name)], &baseline)[0].is_known),
        [true, false]
    );
}

#[test]
fn each_site_of_a_leak_is_a_finding_of_its_own() {
    let target = Fake::new(|_| {
        Observation::failed(
            failure(Harm::Leaks, 1).at(Some(Site { others: vec![site(2)], ..site(1) })),
        )
    });
    let findings = findings_in(&[&target], &baseline_of(KNOWN, vec![failure(Harm::Leaks, 2)]));
    assert!(findings.iter().map(|finding| finding.is_known).eq([false, true]));
}

#[test]
fn one_case_marks_a_cause_with_how_it_fails_in_each_profile() {
    let call = |call: FakeCall| fails([Harm::Crashes, Harm::Hangs][call.profile], 1);
    let targets = ["longer", "f"].map(|name| Fake::new(call).in_profiles(&[0, 1]).named(name));
    assert_eq!(
        marked(&findings_in(&targets.each_ref(), &Baseline::default())),
        ["case \"f crashes\" { in debug known failure \"a fault in culprit\" as crash \
          in release known failure \"a fault in culprit\" as hang call \"f(0)\" }"]
    );
}

#[test]
fn a_function_is_skipped_in_the_profiles_that_lack_it() {
    let finding = findings_in(&[&crashing_at(1).in_profiles(&[1])], &Baseline::default()).remove(0);
    assert_eq!(finding.profile, "release");
    assert!(
        finding.case.to_string().contains("in debug skip")
            && !finding.case.to_string().contains("in release skip")
    );
}

#[test]
fn a_few_wrong_values_are_marked_one_by_one_and_many_by_their_share() {
    let case = |n| {
        format!(
            "case \"p gives a wrong result\" {{ known failure \"a fault in p\" as wrong-result call \"f({n})\" }}"
        )
    };
    assert_eq!(
        marked(&findings_in(&[&wrong_on(|n| n == 0 || n == 1000)], &Baseline::default())),
        [case(0), case(1000)]
    );
    let many = marked(&findings_in(&[&wrong_on(|_| true)], &Baseline::default()));
    assert!(matches!(&many[..], [one] if one.contains("1000 of 1000")), "{many:?}");
}

#[test]
fn a_known_wrong_value_excuses_no_other() {
    let baseline = baseline_of(&saved_from_p("", 0), vec![failure(Harm::WrongResult, 0)]);
    assert!(findings_in(&[&wrong_on(|n| n == 0)], &baseline)[0].is_known);

    let finding = findings_in(&[&wrong_on(|n| n == 0 || n == 1000)], &baseline).remove(0);
    assert_eq!(
        (finding.is_known, finding.note.unwrap()),
        (false, "it is known to be wrong only on other values".into())
    );
    assert!(finding.case.to_string().contains("f(1000)"));
}

#[test]
fn a_known_case_belongs_only_to_the_case_whose_whole_name_it_starts_with() {
    let text = saved_from_p("", 0).replace("p is wrong", "pop is wrong");
    let baseline = baseline_of(&text, vec![failure(Harm::WrongResult, 0)]);
    assert!(!findings_in(&[&wrong_on(|n| n == 0)], &baseline)[0].is_known);
}

#[test]
fn a_known_share_excuses_no_larger_one() {
    let with_shares = |shares: &[&str]| {
        let mut baseline = Baseline::default();
        for share in shares {
            add_to(&mut baseline, &saved_from_p(share, 0), vec![failure(Harm::WrongResult, 0)]);
        }
        findings_in(&[&wrong_on(|_| true)], &baseline).remove(0)
    };
    assert!(with_shares(&["on 1000 of 1000 inputs", "on 1 of 10 inputs"]).is_known);
    let finding = with_shares(&["on 1 of 10 inputs"]);
    assert!(!finding.is_known);
    assert_eq!(
        finding.note.unwrap(),
        "it is known to be wrong on 1 of 10 inputs, and is now wrong on 1000 of 1000 inputs"
    );
}

#[test]
fn a_wrong_result_at_a_known_statement_is_still_new_in_another_case() {
    let mut other = Fake::new(|_| fails(Harm::WrongResult, 4)).named("q");
    other.takes = Takes::Values;
    let baseline = baseline_of(
        &saved_from_p("on 1000 of 1000 inputs", 0),
        vec![failure(Harm::WrongResult, 4)],
    );
    assert!(!findings_in(&[&other], &baseline)[0].is_known);
}
