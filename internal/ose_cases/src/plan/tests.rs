//! Plans need no compiler, so each rule is tried here on many small cases.

use std::ops::ControlFlow;

use ose_ctosc::generate::Generator;

use super::*;
use crate::syntax::RowError;
use crate::{Source, Vocabulary};

fn parse(text: &str) -> CaseFile {
    let vocabulary = Vocabulary {
        profiles: vec!["debug".into(), "release".into()],
        registers: Some(vec!["stack".into(), "env".into()]),
        fixtures: vec!["vm".into()],
    };
    CaseFile::parse(Source { path: "a.osetest".into(), text: text.into() }, &vocabulary)
        .unwrap_or_else(|mistake| panic!("{text}: {mistake}"))
}

fn case(body: &str) -> CaseFile {
    parse(&format!("case \"a\" {{ {body} }}"))
}

fn plan<'a>(file: &'a CaseFile, profile: &str) -> Plan<'a> {
    file.plan(&file.cases[0], profile, None)
}

/// `why` is a part of the reason for which the case is refused, or empty if it is sound.
#[track_caller]
fn refuses(body: &str, why: &str) {
    let found = plan(&case(body), "debug").unsoundness();
    let found =
        found.map(|problem| ose_engine::Failure::from(problem).summary()).unwrap_or_default();
    assert!(found.contains(why) && found.is_empty() == why.is_empty(), "{body}: {found:?}");
}

#[test]
fn a_case_needs_what_its_clauses_speak_of() {
    for (body, why) in [
        (r#"call "f()""#, "asserts nothing"),
        (r#"call "f()" in release expect returns 1"#, "asserts nothing"),
        (r#"watch f call "f()""#, "needs an image"),
        (r#"given bundle {} watch f call "f()""#, ""),
        (r#"given fixture vm watch f call "f()""#, ""),
        (r#"may change packet call "f()" expect unchanged"#, "needs `given packet`"),
        (r#"given packet "/a"() may change packet call "f()" expect unchanged"#, ""),
        ("given stack = bundle {} step", "has no C"),
        (r#"step "f()""#, "needs a VM"),
        (r#"given stack = bundle {} step "f()""#, ""),
        (r#"given stack = bundle {} step "f()" expect returns 1"#, ""),
        (r#"given stack = bundle {} step "f()" expect returns "x""#, "number of steps"),
        (r#"call "f()" expect written "/a"()"#, "needs `given buffer"),
        (r#"given buffer 8 call "f()" expect written "/a"()"#, ""),
        ("given bundle {} expect bundle {}", "no `call`"),
        (r#"expect that "f()""#, ""),
        (r#"expect that "f()" expect unchanged"#, "no `call`"),
        (
            r#"in release call "f()" expect that "f()" then call "f()" expect unchanged"#,
            "no `call`",
        ),
        (r#"any a: argument call "f(a)" expect unchanged"#, "has no type in C"),
        (r#"any a: argument call "f(a_size)" expect unchanged"#, ""),
        (r#"given bundle {} call "" expect bundle {}"#, "does nothing"),
        (r#"given bundle {} setup "f()" call "" expect bundle {}"#, ""),
        (r#"given fixture vm call "" expect status 0"#, ""),
        (r#"call "" expect that "f()""#, ""),
    ] {
        refuses(body, why);
    }
}

#[test]
fn a_case_overrides_its_file_and_a_profile_overrides_all() {
    let file = parse(
        r#"timeout 1 in debug timeout 2 limit 7 given bundle {} teardown "outer()"
        case "a" { in release timeout 3 teardown "inner()" call "f()" in debug expect abort expect status 1 in release known failure "x" }
        case "b" { given null timeout 4 call "f()" expect unchanged then call "f()" expect unchanged }"#,
    );
    let debug = plan(&file, "debug");
    let release = plan(&file, "release");
    let other = file.plan(&file.cases[1], "debug", None);
    assert_eq!([&debug, &release, &other].map(|plan| plan.timeout.unwrap().as_secs()), [2, 3, 4]);
    assert!(matches!(debug.calls[0].expectations[..], [Expect::Abort { .. }]));
    assert!(matches!(release.calls[0].expectations[..], [Expect::Status { .. }]));
    assert_eq!(
        Vec::from_iter(debug.tear_down.iter().map(|code| &code.text)),
        ["inner()", "outer()"]
    );
    assert_eq!(
        (debug.givens.len(), other.givens.len(), other.calls[1].step_limit),
        (1, 0, Some(7))
    );
    assert_eq!(
        ["debug", "release"].map(|profile| file.is_known_to_fail(&file.cases[0], profile)),
        [false, true]
    );
    let own = case(r#"in debug call "f()" call "g()" in debug expect returns 1 expect returns 2"#);
    let call = &plan(&own, "debug").calls[0];
    assert!(
        matches!(call.action, Action::Call(code) if code.text == "f()")
            && call.expectations.len() == 1
    );
    assert_eq!(file.clause_for_every_case().unwrap(), "given bundle {}");
    assert_eq!(parse("timeout 1").clause_for_every_case(), None);
}

#[test]
fn each_call_of_a_sequence_has_its_own_terms() {
    let file = case(
        r#"given stack = bundle {} may change env watch f watch g call "f()" expect returns A may change stack
        then step "f()" expect status B in debug expect abort then call "f()" expect returns 3"#,
    );
    let debug = plan(&file, "debug");
    let release = plan(&file, "release");
    assert_eq!((debug.calls.len(), debug.assertions(), release.assertions()), (2, 5, 6));
    assert_eq!(Vec::from_iter(release.calls.iter().map(|call| call.may_change.len())), [2, 1, 1]);
    assert_eq!(Vec::from_iter(release.constants().map(|name| &name.text)), ["A", "B"]);

    let file = case("given stack = bundle {} step");
    let step = Code::ours("f()".to_owned());
    assert!(matches!(
        file.plan(&file.cases[0], "debug", Some(&step)).calls[0].action,
        Action::Step(Some(_))
    ));
}

#[test]
fn c_gets_the_names_that_it_mentions() {
    let file = parse(
        r#"let outer = 1 case "a" { any a: int, b: blob, c: int, d: int, e: int, unused: int
        setup "a + outer" call "b_size" expect returns b"" length "c" expect that "d" teardown "e" }"#,
    );
    assert_eq!(
        Vec::from_iter(plan(&file, "debug").variables().iter().map(|each| each.name)),
        ["a", "b", "c", "d", "e", "outer"]
    );
}

fn rows<'a>(plan: &Plan<'a>, mut draw: Draw<'_>) -> Result<Vec<Row<'a>>, RowError> {
    let mut rows = Vec::new();
    let mut keep = |row: &Row<'a>| {
        rows.push(row.clone());
        ControlFlow::Continue(())
    };
    plan.for_each_row(&mut draw, &mut keep).map(|_| rows)
}

#[test]
fn rows_are_every_combination() {
    let described = |binders: &str| {
        let file = case(binders);
        let rows = rows(&plan(&file, "debug"), Draw::New(&mut Generator::new(0, false)))?;
        Ok::<_, RowError>(Vec::from_iter(rows.iter().map(Row::describe)).join("; "))
    };
    assert_eq!(
        described("for a in 1..3 let c = a for b in 0..c").unwrap(),
        "a = 1, b = 0; a = 2, b = 0; a = 2, b = 1"
    );
    assert!(
        described(r#"for v in variants("/a"())"#)
            .unwrap()
            .contains(r#"; v = raw(b"") (the packet is empty); "#)
    );
    assert!(described("any list: elements").unwrap().starts_with("list = ["));
    assert!(
        described("for n in [1000001] for k in 0..n")
            .unwrap_err()
            .to_string()
            .contains("a sweep passes the limit")
    );

    let kinds = ["let a = 1", "for a in [1]", "any a: int"].map(case);
    let kinds = kinds
        .each_ref()
        .map(|file| plan(file, "debug"))
        .map(|plan| (plan.has_rows(), plan.case.has_any()));
    assert_eq!(kinds, [(false, false), (true, false), (true, true)]);
}

#[test]
fn a_row_can_be_made_again_with_other_values() {
    let file = case("any a: int for k in 0..3 any b: int, c: int");
    let plan = plan(&file, "debug");
    let like = &rows(&plan, Draw::New(&mut Generator::new(0, false))).unwrap()[1];
    assert_eq!((like.drawn().len(), like.describe_table(&plan).as_str()), (3, "k = 1"));
    let values = [7, 8, 9].map(|int| ose_ctosc::tree::Item::Argument(int.into()));
    let again = rows(&plan, Draw::Again { values: &values, like }).unwrap();
    assert_eq!(Vec::from_iter(again.iter().map(Row::describe)), ["a = 7, k = 1, b = 8, c = 9"]);
}

#[test]
fn sweeps_that_depend_on_values_keep_to_the_limit_too() {
    let count = |binders| {
        let file = case(binders);
        let mut rows = 0;
        let mut visit = |_: &Row<'_>| {
            rows += 1;
            ControlFlow::Continue(())
        };
        let walked = plan(&file, "debug")
            .for_each_row(&mut Draw::New(&mut Generator::new(0, false)), &mut visit);
        (rows, walked.is_ok())
    };
    assert_eq!(count("for n in [1000000] for k in 0..n"), (1_000_000, true));
    assert_eq!(count("for n in [1000000, 1] for k in 0..n"), (1_000_000, false));
}
