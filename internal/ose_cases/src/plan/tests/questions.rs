//! What the compiler is asked about each piece of a case's C.

use super::*;

/// A preprocessor that knows three macros.
fn expand(code: &Code) -> Option<String> {
    let macros = [("NOTHING", " ; "), ("DROP", "((void)f)"), ("RUN", "f(1);")];
    macros.iter().find(|(name, _)| code.text == *name).map(|(_, text)| (*text).into())
}

/// Each question with some text in it, as `lint: text`.
fn asked(body: &str) -> Vec<String> {
    let describe = |Question { lint, text }: Question| {
        let lint = match lint {
            Lint::Idle => "idle",
            Lint::Misleading => "misleading",
            Lint::MisleadingLogic => "logic",
            Lint::MisleadingTest => "test",
            Lint::AlwaysTrue => "true",
        };
        (!text.is_empty()).then(|| format!("{lint}: {}", text.trim()))
    };
    let file = case(body);
    let examinations = plan(&file, "debug").examinations(&expand);
    examinations.into_iter().flat_map(|each| each.questions).filter_map(describe).collect()
}

#[track_caller]
fn asks(body: &str, questions: &[&str]) {
    assert_eq!(asked(body), questions, "{body}");
}

#[test]
fn a_call_whose_value_is_unchecked_must_have_an_effect() {
    asks(r#"call "f() == 2""#, &["idle: f() == 2"]);
    asks(r#"call "-n""#, &["idle: -n"]);
    asks(r#"call "n == 1; f()""#, &["idle: n == 1; f()"]);
    asks(r#"call "f(); 0""#, &["idle: f(); 0"]);
    asks(r#"call "f(n == 1);""#, &[]);
    asks(r#"call "0""#, &[]);
}

#[test]
fn a_value_may_be_dropped_by_an_abort_or_if_another_profile_checks_it() {
    asks(r#"call "f() + 1" expect abort"#, &[]);
    asks(r#"call "f() + 1" in release expect returns 1"#, &[]);
    asks(r#"call "f() + 1" in release expect written "/a"()"#, &[]);
    asks(r#"call "f() + 1" in release expect abort"#, &["idle: f() + 1"]);
    asks(r#"call "f() + 1" then call "g() + 1" in release expect returns 1"#, &["idle: f() + 1"]);
}

#[test]
fn a_lone_name_is_asked_about_as_the_preprocessor_leaves_it() {
    asks(r#"call "f""#, &["idle: f"]);
    asks(r#"call "f" expect abort"#, &["idle: f"]);
    asks(r#"call "RUN""#, &["idle: f(1);"]);
    asks(r#"call "NOTHING""#, &["idle: 0"]);
    asks(r#"call "DROP""#, &["idle: f"]);
}

#[test]
fn a_cast_to_void_does_not_hide_a_function_that_is_never_called() {
    asks(r#"call "(void)(f);""#, &["idle: f"]);
    asks(r#"call "(void)f()""#, &["idle: (void)f()"]);
    asks(r#"call "g(); (void)f""#, &["idle: g(); (void)f"]);
}

#[test]
fn a_value_that_is_checked_must_mean_what_it_seems_to() {
    asks(r#"call "f()" expect returns 1"#, &[]);
    asks(r#"call "n" expect returns 1"#, &[]);
    asks(r#"call "!n" expect returns 1"#, &["misleading: !n"]);
    asks(r#"call "n == 1; f()" expect returns 1"#, &["idle: n == 1", "misleading: f()"]);
    asks(r#"step "f() & 1 == 1""#, &["misleading: f() & 1 == 1"]);
}

#[test]
fn each_part_of_a_logical_value_must_vary() {
    asks(
        r#"call "f() || 1" expect returns 1"#,
        &["test: f()", "test: 1", "logic: f() || 1", "true: f()", "true: 1", "true: f() || 1"],
    );
}

#[test]
fn a_call_that_throws_or_a_step_with_no_c_is_not_asked_about() {
    asks(r#"call "v.at(9) + 1" expect throws"#, &[]);
    asks("step", &[]);
}

#[test]
fn a_length_must_not_be_a_constant_zero() {
    asks(r#"call "f()" expect returns b"" length "n;""#, &["true: (n\n) == 0"]);
    asks(r#"call "f()" expect returns b"" length "g(); n""#, &[]);
}

#[test]
fn a_condition_is_asked_about_in_parts_and_as_a_whole() {
    asks(
        r#"call "f()" expect that "g(); a && b""#,
        &["idle: g()", "test: a", "test: b", "logic: a && b", "true: a", "true: b", "true: a && b"],
    );
}

#[test]
fn only_a_case_with_no_call_may_compare_constants() {
    let must_vary = |call: &str, condition: &str| {
        let questions = asked(&format!(r#"{call} expect that "{condition}""#));
        questions.contains(&format!("true: {condition}"))
    };
    for fact in ["SIZE == 4", "SIZE > 0", "0 < SIZE"] {
        assert!(!must_vary("", fact) && must_vary(r#"call "f()""#, fact), "{fact}");
    }
    assert!(must_vary("", "1 == 1"));
    assert!(must_vary("", "is_valid"));
}

#[test]
fn questions_come_with_their_code_and_code_with_none_is_left_out() {
    let file = case(r#"call "f()" expect that "a" then call "g() + 1" expect that "b""#);
    let examinations = plan(&file, "debug").examinations(&expand);
    let examined = Vec::from_iter(examinations.iter().map(|each| &each.code.text));
    assert_eq!(examined, ["a", "g() + 1", "b"]);
}

#[test]
fn a_warning_becomes_a_problem_with_the_code_and_its_line() {
    let code = Code { text: " a || 1 ".into(), file: "a.osetest".into(), line: 7, column: 0 };
    let told = |lint| {
        let problem = Question { lint, text: " (1\n) ".into() }.problem(&code, "beware");
        ose_engine::Failure::from(problem).to_string()
    };
    for (lint, start) in [
        (Lint::Idle, "`a || 1` has no effect, or a value that nothing checks (a.osetest:7)"),
        (Lint::Misleading, "`a || 1` does not check what it seems to (a.osetest:7)"),
        (Lint::MisleadingLogic, "`a || 1` does not check what it seems to (a.osetest:7)"),
        (Lint::MisleadingTest, "`a || 1` does not check what it seems to (a.osetest:7)"),
        (Lint::AlwaysTrue, "`(1)` is always true, so it checks nothing (a.osetest:7)"),
    ] {
        let told = told(lint);
        assert!(told.starts_with(start) && told.contains("\nhelp: "), "{told}");
        assert_eq!(told.contains("the C compiler says: beware"), lint != Lint::AlwaysTrue);
    }
}
