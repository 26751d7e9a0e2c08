//! Which clauses count in a profile.

use super::*;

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

/// The clauses that count for the first case of the file.
fn counted(text: &str, profile: &str) -> Vec<String> {
    plan(&parse(text), profile).clauses.iter().map(ToString::to_string).collect()
}

#[test]
fn of_the_clauses_on_one_topic_only_the_highest_in_rank_counts() {
    for (low, high) in [
        ("given fixture vm", "given null"),
        ("given stack = bundle {}", r#"given stack = bundle { "/a"() }"#),
        (r#"given packet "/a"()"#, r#"given packet "/b"()"#),
        ("given buffer 4", "given buffer 8"),
        ("space 4", "space 8"),
        ("timeout 1", "timeout 2"),
        (r#"skip "one""#, r#"skip "other""#),
        (r#"known failure "one""#, r#"known failure "other""#),
    ] {
        let only_here = format!("in debug {high}");
        assert_eq!(counted(&format!(r#"in debug {low} case "a" {{ {high} }}"#), "debug"), [high]);
        for text in [
            format!(r#"case "a" {{ {low} {only_here} }}"#),
            format!(r#"case "a" {{ {only_here} {low} }}"#),
            format!(r#"{only_here} {low} case "a" {{}}"#),
        ] {
            assert_eq!(counted(&text, "debug"), [only_here.as_str()]);
            assert_eq!(counted(&text, "release"), [low]);
        }
    }
}

#[test]
fn clauses_that_may_be_repeated_add_up_with_the_files_first() {
    let file = parse(
        r#"case "a" { setup "inner()" allow padding given env = bundle {} watch g }
        setup "outer()" allow address given stack = bundle {} watch f"#,
    );
    let plan = plan(&file, "debug");
    assert_eq!(Vec::from_iter(plan.set_up.iter().map(|code| &code.text)), ["outer()", "inner()"]);
    assert_eq!(plan.allowed, [Rule::Address, Rule::Padding]);
    assert_eq!(Vec::from_iter(plan.givens.iter().map(|(to, _)| to.to_string())), ["stack", "env"]);
    assert_eq!(Vec::from_iter(plan.watched.iter().map(|name| &name.text)), ["f", "g"]);
}

#[test]
fn a_case_with_no_context_is_not_given_the_files_bundles() {
    let has_image = |own: &str| {
        let file = parse(&format!(r#"given stack = bundle {{}} case "a" {{ {own} }}"#));
        let plan = plan(&file, "debug");
        assert_eq!(plan.givens.is_empty(), !plan.has_image());
        plan.has_image()
    };
    assert!(!has_image("given null") && !has_image("given bare = bundle {}"));
    assert!(has_image("") && has_image("given fixture vm") && has_image("in release given null"));
}

#[test]
fn an_abort_in_one_profile_overrides_what_all_expect_of_that_call_only() {
    let text = r#"case "a" { call "f()" expect returns 1
        then call "g()" expect returns 2 in debug expect abort in debug expect unchanged }"#;
    let expected = |profile| {
        let all = counted(text, profile);
        Vec::from_iter(all.into_iter().filter(|clause| clause.contains("expect")))
    };
    assert_eq!(
        expected("debug"),
        ["expect returns 1", "in debug expect abort", "in debug expect unchanged"]
    );
    assert_eq!(expected("release"), ["expect returns 1", "expect returns 2"]);
}

#[test]
fn an_abort_in_every_profile_overrides_nothing() {
    let file = case(r#"call "f()" expect abort expect unchanged"#);
    assert_eq!(plan(&file, "debug").expectations().count(), 2);
}

#[test]
fn the_files_limit_is_for_each_call_that_has_none() {
    let file = parse(
        r#"limit 9 in debug limit 5
        case "a" { step "f()" then step "f()" limit 7 then step "f()" }
        case "b" { step "f()" limit 7 then step "f()" }"#,
    );
    let limits = |index: usize, profile| {
        let calls = file.plan(&file.cases[index], profile, None).calls;
        Vec::from_iter(calls.iter().map(|call| call.step_limit.unwrap()))
    };
    assert_eq!(limits(0, "debug"), [5, 7, 5]);
    assert_eq!(limits(0, "release"), [9, 7, 9]);
    assert_eq!(limits(1, "debug"), [7, 5]);
}

#[test]
fn a_limit_of_one_call_is_not_for_the_next() {
    let file = case(r#"step "f()" limit 7 then step "f()""#);
    let calls = plan(&file, "debug").calls;
    assert_eq!([calls[0].step_limit, calls[1].step_limit], [Some(7), None]);
}

#[test]
fn a_steps_own_c_overrides_the_manifests() {
    let file = case(r#"step "own()""#);
    let manifests = Code::ours("other()".into());
    let action = file.plan(&file.cases[0], "debug", Some(&manifests)).calls[0].action;
    assert!(matches!(action, Action::Step(Some(code)) if code.text == "own()"));
}

#[test]
fn a_case_may_be_skipped_in_just_one_profile() {
    let file = case(r#"in debug skip "slow""#);
    let is_skipped = ["debug", "release"].map(|profile| file.is_skipped(&file.cases[0], profile));
    assert_eq!(is_skipped, [true, false]);
    assert_eq!(plan(&file, "debug").skip, Some("slow"));
}

#[test]
fn a_case_is_confined_if_it_says_so_or_its_values_are_generated() {
    for (body, is_confined) in [
        ("for n in [1]", false),
        ("in release confined", false),
        (r#"known failure "it is wrong""#, false),
        ("confined", true),
        ("any n: int", true),
        (r#"known failure "a fault in push""#, true),
        (r#"confined known failure "it is wrong""#, true),
        (r#"confined known failure "a fault in push""#, true),
    ] {
        assert_eq!(plan(&case(body), "debug").is_confined, is_confined, "{body}");
    }
}

#[test]
fn only_some_shared_clauses_leave_a_further_case_as_it_is() {
    let neutral = r#"timeout 1 confined limit 3 teardown "f()" watch g"#;
    assert_eq!(parse(neutral).clause_for_every_case(), None);
    for clause in ["allow padding", r#"setup "f()""#, "in debug may change status"] {
        assert_eq!(parse(&format!("{neutral} {clause}")).clause_for_every_case().unwrap(), clause);
    }
}
