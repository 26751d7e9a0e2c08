//! Which cases are refused, and the nearest that are not.

use super::*;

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

/// Why the first case of the file is refused in `profile`, with the remedy.
fn refusal(text: &str, profile: &str) -> Option<String> {
    let problem = plan(&parse(text), profile).unsoundness()?;
    Some(ose_engine::Failure::from(problem).to_string())
}

#[test]
fn space_is_only_for_a_new_context_or_vm() {
    for (shared, is_refused) in [
        ("given bundle {}", false),
        ("given stack = bundle {}", false),
        ("", true),
        ("given null", true),
        ("given fixture vm", true),
        ("given fixture vm given stack = bundle {}", true),
    ] {
        let text = format!(r#"{shared} case "a" {{ space 16 call "f()" expect unchanged }}"#);
        let found = refusal(&text, "debug").map(|why| why.starts_with("`space` has no effect"));
        assert_eq!(found, is_refused.then_some(true), "{shared}");
    }
}

#[test]
fn a_clause_of_the_file_need_not_suit_every_case() {
    for shared in ["space 16", "may change packet"] {
        let text = format!(r#"{shared} case "a" {{ call "f()" expect unchanged }}"#);
        assert_eq!(refusal(&text, "debug"), None);
    }
}

#[test]
fn a_space_for_another_profile_is_no_mistake_in_this_one() {
    let text = r#"space 8 case "a" { in release space 16 call "f()" expect unchanged }"#;
    assert_eq!(refusal(text, "debug"), None);
    assert!(refusal(text, "release").unwrap().contains("`space` has no effect"));
}

#[test]
fn a_case_and_its_file_may_watch_eight_functions_together() {
    let watching = |own: &str| {
        let shared = "watch a watch b watch c watch d watch e watch f watch g";
        refusal(&format!(r#"{shared} case "a" {{ given bundle {{}} {own} call "f()" }}"#), "debug")
    };
    assert_eq!(watching("watch h"), None);
    assert_eq!(watching("watch h watch a"), None);
    assert!(watching("watch h watch i").unwrap().contains("the limit of 8 watched functions"));
}

#[test]
fn only_a_step_can_be_unfinished() {
    refuses(r#"given fixture vm step "f()" expect unfinished"#, "");
    refuses(r#"given fixture vm call "f()" expect unfinished"#, "needs a `step`");
}

#[test]
fn bytes_at_a_pointer_need_their_length() {
    refuses(r#"call "f()" expect returns b"ab" length "n""#, "");
    refuses(r#"call "f()" expect returns b"ab""#, "have no end");
}

#[test]
fn every_call_of_a_sequence_must_be_sound() {
    refuses(r#"call "f()" expect unchanged then call "g()" expect returns 1"#, "");
    refuses(r#"call "f()" expect unchanged then call "g()" expect unfinished"#, "needs a `step`");
}

#[test]
fn c_with_no_name_in_it_must_have_something_else_to_fail_by() {
    for (body, why) in [
        (r#"given bundle {} call "0" expect status 0"#, "does nothing"),
        (r#"given bundle {} call "/* f() */" expect unchanged"#, "does nothing"),
        (r#"given fixture vm setup "f()" call "" expect unchanged"#, "does nothing"),
        (r#"given fixture vm step "1" expect unfinished"#, "does nothing"),
        (r#"given stack = bundle {} step "0""#, "does nothing"),
        (r#"given bundle {} call "f()" expect status 0"#, ""),
        (r#"given file "a.bin" call "" expect bundle {}"#, ""),
        (r#"call "" expect abort"#, ""),
        (r#"call "1 + 1" expect returns 2"#, ""),
    ] {
        refuses(body, why);
    }
}

#[test]
fn each_name_must_be_used_unless_it_is_a_label() {
    for (body, why) in [
        (r#"for n in [1] call "f()" expect unchanged"#, "nothing uses `n`"),
        (r#"for n in [1] call "f(next, n_len) /* n */" expect unchanged"#, "nothing uses `n`"),
        (r#"for (n, m) in [(1, 2)] call "f(n)" expect unchanged"#, "nothing uses `m`"),
        (r#"for _n in [1] call "f()" expect unchanged"#, ""),
        (r#"for n in [1] call "f(n)" expect unchanged"#, ""),
        (r#"for n in [1] call "f()" expect returns n"#, ""),
        (r#"for text in ["a"] call "f(text_size)" expect unchanged"#, ""),
        (r#"for n in [1] in release setup "g(n)" call "f()" expect unchanged"#, ""),
    ] {
        refuses(body, why);
    }
    let in_the_file = r#"setup "g(n)" case "a" { for n in [1] call "f()" expect unchanged }"#;
    assert_eq!(refusal(in_the_file, "debug"), None);
}

#[test]
fn a_call_or_a_check_must_run_in_some_profile() {
    let overridden = r#"call "f()" expect returns 1 in debug expect returns 2"#;
    refuses(overridden, "");
    refuses(
        &format!("{overridden} in release expect returns 3"),
        "`expect returns 1` runs in no profile",
    );
    refuses(
        &format!(r#"in release skip "slow" {overridden}"#),
        "`expect returns 1` runs in no profile",
    );

    let aborting = r#"call "f()" in debug expect abort"#;
    let later = r#"then call "g()" expect unchanged"#;
    refuses(&format!("{aborting} {later}"), "");
    refuses(
        &format!("{aborting} in release expect abort {later}"),
        r#"call "g()"` runs in no profile"#,
    );
}

#[test]
fn a_term_that_counts_in_no_profile_is_harmless() {
    refuses(r#"timeout 1 in debug timeout 2 in release timeout 3 call "f()" expect unchanged"#, "");
}
