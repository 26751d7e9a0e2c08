use ose_engine::Harm;
use ose_validate::Rule;

use crate::causes::findings::CaseFinding;
use crate::causes::groups::group_by_cause;
use crate::fakes::*;

fn count(findings: [CaseFinding; 2]) -> usize {
    group_by_cause(findings.iter()).len()
}

fn invalid(rule: Rule, line: u32) -> CaseFinding {
    finding("f", breaking(&[rule], line))
}

fn harm(harm: Harm, line: u32) -> CaseFinding {
    finding("f", failure(harm, line))
}

fn cramped(finding: CaseFinding) -> CaseFinding {
    CaseFinding { is_short_of_room: true, ..finding }
}

#[test]
fn one_kind_of_harm_in_one_function_is_one_mistake() {
    assert_eq!(count([harm(Harm::Crashes, 1), harm(Harm::Crashes, 2)]), 1);
    assert_eq!(count([harm(Harm::Crashes, 1), harm(Harm::Exits, 2)]), 2);
    assert_eq!(count([harm(Harm::Crashes, 0), finding("g", failure(Harm::Crashes, 0))]), 2);
}

#[test]
fn all_that_one_line_writes_is_one_mistake_but_not_what_it_leaves() {
    assert_eq!(count([harm(Harm::Crashes, 1), invalid(Rule::Padding, 1)]), 1);
    assert_eq!(count([harm(Harm::Crashes, 1), invalid(Rule::ContextFreeDirty, 1)]), 2);
    assert_eq!(count([harm(Harm::Crashes, 0), harm(Harm::Exits, 0)]), 2);
}

#[test]
fn garbled_bundles_are_one_mistake_whatever_they_break() {
    assert_eq!(count([invalid(Rule::Address, 1), invalid(Rule::TypetagsComma, 2)]), 1);
    assert_eq!(count([invalid(Rule::Address, 1), invalid(Rule::Padding, 2)]), 2);
    assert_eq!(count([invalid(Rule::Address, 1), invalid(Rule::ContextFreeLength, 2)]), 2);
}

#[test]
fn running_out_of_room_is_a_mistake_of_its_own() {
    assert_eq!(count([cramped(harm(Harm::Crashes, 1)), cramped(harm(Harm::Exits, 2))]), 1);
    assert_eq!(count([cramped(harm(Harm::Crashes, 1)), harm(Harm::Crashes, 1)]), 2);
}

#[test]
fn a_new_finding_in_the_culprit_itself_leads_its_group() {
    let in_release = |finding| CaseFinding { profile: "release".into(), ..finding };
    let findings = [
        CaseFinding { is_known: true, ..finding("known", failure(Harm::WritesOutside, 1)) },
        in_release(finding("f", failure(Harm::Crashes, 1))),
        in_release(finding("culprit", failure(Harm::Crashes, 1))),
        finding("g", failure(Harm::ReadsOutside, 0)),
    ];
    let groups = group_by_cause(findings.iter());
    assert_eq!(groups[0].targets, ["g"]);
    assert_eq!(groups[1].targets, ["culprit", "f", "known"]);
    assert_eq!((groups[1].lead.is_known, groups[1].lead.id()), (false, "crash"));
    assert_eq!(
        (&groups[1].profiles[..], &groups[1].also[..]),
        (&["release".into()][..], &["writes-outside"][..])
    );
}
