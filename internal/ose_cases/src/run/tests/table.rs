//! From the verdict on each row to that on a case.

use ose_engine::Harm;

use super::*;

/// It expects `n` back.
fn table(rows: &str, clauses: &str, call: impl Fn(i64) -> Did) -> Tested {
    test(&format!("{clauses} for n in {rows} call \"f(n)\" expect returns n"), |row, _| {
        call(n(row))
    })
}

#[test]
fn a_case_passes_if_every_row_does() {
    let tested = table("0..5", "", int);
    assert_eq!((tested.summary(), tested.counts()), ("passed".into(), [5, 0, 0]));
    let tested = table("0..5", "", |n| int(n.min(3)));
    assert_eq!(tested.summary(), "with n = 4: the call returned 3; expected 4");
    assert_eq!(tested.counts(), [4, 1, 0]);
    assert!(tested.failure().to_string().ends_with("expected 4\n\n1 of 5 rows failed\n"));
}

#[test]
fn a_case_with_no_table_has_no_rows_to_count() {
    let tested = test("call \"f()\" expect returns 1", |_, _| int(2));
    assert!(tested.verdict.rows.is_none());
    assert_eq!(tested.failure().to_string(), "the call returned 2; expected 1\n");
}

#[test]
fn a_case_with_no_row_fails() {
    let body = "for m in [0] for n in 0..m call \"f(n)\" expect returns n";
    assert_eq!(test(body, |_, _| int(0)).summary(), "no row ran, so the case checked nothing");
}

#[test]
fn only_rows_that_have_started_count_as_assertions() {
    let body =
        "for n in [4, 8, -1] given buffer n call \"f(buffer)\" expect returns 0 expect that \"1\"";
    let tested = test(body, |_, _| {
        Did::Report(Observed {
            returned: Returned::Int(0),
            conditions: vec![true],
            parts: Vec::new(),
        })
    });
    assert_eq!((tested.counts(), tested.verdict.assertions), ([2, 1, 0], 4));
}

#[test]
fn three_failures_are_explained_and_ten_more_are_named() {
    let report = |rows| table(rows, "", |_| int(-1)).failure().to_string();
    assert_eq!(report("0..20").matches("with n = ").count(), 3);
    assert!(
        report("0..20").contains("with n = 0:\nthe call returned -1; expected 0\n\nwith n = 1:\n")
    );
    assert!(report("0..20").contains("it also fails with:\n  n = 3\n"));
    assert!(report("0..20").ends_with("  n = 12\n  and 7 more\n\n20 of 20 rows failed\n"));
    assert!(report("0..13").ends_with("  n = 12\n\n13 of 13 rows failed\n"));
}

#[test]
fn after_three_timeouts_no_more_rows_run() {
    let tested = table("0..9", "", |n| if n % 2 == 0 { hang() } else { int(n) });
    assert_eq!(tested.counts(), [2, 3, 0]);
    tested.assert_says("3 of 5 rows failed; after 3 timeouts no more were run");
}

#[test]
fn a_failure_has_its_site_unless_the_calls_are_made_in_process() {
    let mut project = Project::new();
    let site = |project: &Project| {
        let tested = project.test("call \"f()\" expect returns 1", |_, _| crash());
        tested.failure().site().map(|site| site.frame().function.clone())
    };
    assert_eq!(site(&project).as_deref(), Some("culprit"));
    project.settings.in_process = true;
    assert_eq!(site(&project), None);
}

#[test]
fn a_case_has_the_worst_harm_of_its_rows() {
    let tested = table("0..2", "", |n| if n == 0 { int(9) } else { crash() });
    assert_eq!(tested.failure().harm(), Some(Harm::Crashes));
}

#[test]
fn a_known_failure_excuses_its_own_kind_and_no_other() {
    let known = "known failure \"why\"";
    assert_eq!(table("0..3", known, |_| int(0)).summary(), "known");

    let tested = table("0..20", known, |n| if n < 2 { int(-1) } else { crash() });
    assert_eq!(tested.summary(), "with n = 2: the call was killed by SIGSEGV");
    let advice = "`known failure \"why\"` does not excuse this; if it is the known fault, write `known failure \"why\" as crash`";
    assert_eq!(tested.failure().to_string().matches(advice).count(), 1);
    tested.assert_says("  and 5 more\n");

    table("0..1", known, |_| Did::End(Ending::Aborted))
        .assert_says("write `in debug expect abort`");
}

#[test]
fn a_known_failure_that_passes_fails() {
    let tested = table("0..3", "known failure \"why\"", int);
    assert_eq!(tested.summary(), "the case now passes; remove `known failure \"why\"`");
    assert!(tested.failure().is_mended);
    assert!(!table("0..3", "", |_| int(0)).failure().is_mended);
}

#[test]
fn a_known_failure_never_excuses_a_mistake_in_the_case() {
    let body =
        "known failure \"why\" for n in [-1] given buffer n call \"f(buffer)\" expect returns 1";
    test(body, |_, _| int(0)).assert_says("the buffer's length is -1");
}

#[test]
fn a_known_failure_about_a_context_that_is_not_there_draws_a_warning() {
    let body = "given bundle {} call \"f(bundle)\" expect \"/_x\" = bundle {}";
    assert!(test(body, |_, _| int(0)).verdict.warnings.is_empty());
    let warnings = test(&format!("known failure \"why\" {body}"), |_, _| int(0)).verdict.warnings;
    assert!(warnings[0].starts_with("the known failure may be a mistake in the case: "));
}

#[test]
fn known_failures_are_kept_with_their_sites_only_for_a_baseline() {
    let kept = |purpose| {
        let body = "known failure \"why\" as crash for n in 0..300 call \"f(n)\" expect returns 1";
        let tested = Project { purpose, ..Project::new() }.test(body, |_, _| crash());
        let CaseStatus::Known(_, failures) = tested.verdict.status else {
            panic!("it is not known")
        };
        failures.iter().filter(|failure| failure.site().is_some()).count()
    };
    assert_eq!([kept(Purpose::Testing), kept(Purpose::Excusing)], [0, 200]);
}

/// Every row is wrong, and those from `first` on leak too.
fn wrong_and_leaking_from(first: i64, marker: &str) -> Tested {
    let body =
        format!("known failure \"why\" {marker} for n in 0..3 call \"f(n)\" expect returns n");
    test(&body, |row, stage| {
        if n(row) >= first {
            stage.note_leak(isolation::Leak { blocks: 1, len: 8 });
        }
        int(-1)
    })
}

#[test]
fn a_known_failure_excuses_a_leak_on_top_only_if_it_says_so() {
    for marker in ["", "as wrong-result", "as leak"] {
        let tested = wrong_and_leaking_from(0, marker);
        tested.assert_says("it also leaked 8 bytes in 1 block");
        tested.assert_says("write `known failure \"why\" and leak`");
    }
    for marker in ["and leak", "as wrong-result and leak"] {
        assert_eq!(
            [0, 1, 2].map(|first| wrong_and_leaking_from(first, marker).summary()),
            ["known"; 3]
        );
    }
}

#[test]
fn a_known_leak_on_top_that_is_mended_fails() {
    assert_eq!(
        wrong_and_leaking_from(3, "and leak").summary(),
        "it no longer leaks; remove `and leak` from `known failure \"why\" and leak`"
    );
}

#[test]
fn a_known_leak_is_not_mended_where_leaks_are_not_looked_for() {
    let summary = |marker: &str, returned| {
        let body = format!("known failure \"why\" {marker} call \"f()\" expect returns 0");
        Project { finds_leaks: false, ..Project::new() }.test(&body, |_, _| int(returned)).summary()
    };
    assert_eq!([summary("as leak", 0), summary("and leak", 1)], ["skipped", "known"]);
    assert!(summary("and leak", 0).starts_with("the case now passes"));
}
