//! Which failures a `known failure` excuses.

use super::*;

fn done(call: usize, harm: Harm, rule: Option<Rule>) -> Option<HarmDone> {
    Some(HarmDone { call, symptoms: harm.into(), rule })
}

/// The ids of the harms that the case excuses in `call`.
fn excused(body: &str, call: usize) -> Vec<&'static str> {
    let file = case(body);
    let plan = plan(&file, "debug");
    // A wrong result is a failure with no damage.
    let is_excused = |&harm: &Harm| match harm {
        Harm::WrongResult => plan.excuses(None, false),
        _ => plan.excuses(done(call, harm, None), false),
    };
    Harm::ALL.into_iter().filter(is_excused).map(Harm::id).collect()
}

#[test]
fn a_case_with_no_known_failure_in_this_profile_excuses_nothing() {
    assert!(excused(r#"call "f()" expect unchanged"#, 0).is_empty());
    assert!(excused(r#"in release known failure "x" call "f()" expect unchanged"#, 0).is_empty());
}

#[test]
fn with_no_kind_it_excuses_a_failed_expectation_or_an_invalid_image() {
    let body = r#"known failure "x" call "f()" expect returns 1"#;
    assert_eq!(excused(body, 0), ["invalid-image", "wrong-result"]);
}

#[test]
fn a_change_is_a_failed_expectation_only_in_a_call_that_is_expected_unchanged() {
    let body = r#"known failure "x" call "f()" expect returns 1 then call "g()" expect unchanged"#;
    assert_eq!(excused(body, 0), ["invalid-image", "wrong-result"]);
    assert_eq!(excused(body, 1), ["invalid-image", "touches-more", "wrong-result"]);
}

#[test]
fn with_a_kind_it_excuses_just_that() {
    for kind in Harm::ALL.map(Harm::id) {
        let body = format!(r#"known failure "x" as {kind} call "f()" expect unchanged"#);
        assert_eq!(excused(&body, 0), [kind]);
    }
}

#[test]
fn with_a_rule_it_excuses_only_an_image_that_breaks_that_first() {
    let excuses = |kind: &str, rule| {
        let file = case(&format!(r#"known failure "x" as {kind} call "f()""#));
        plan(&file, "debug").excuses(done(0, Harm::InvalidImage, Some(rule)), false)
    };
    assert!(excuses("invalid-image by padding", Rule::Padding));
    assert!(!excuses("invalid-image by padding", Rule::ElementSize));
    assert!(excuses("invalid-image", Rule::ElementSize));
}

#[test]
fn the_marker_is_quoted_as_it_stands_in_the_file() {
    let file = case(r#"known failure "x" in debug known failure "y" as hang call "f()""#);
    assert_eq!(plan(&file, "debug").marker(), r#"in debug known failure "y" as hang"#);
    assert_eq!(plan(&file, "release").marker(), r#"known failure "x""#);
    assert_eq!(plan(&case(r#"call "f()""#), "debug").marker(), "");
}
