//! What a call returned, against what its case expects.

use ose_engine::{Area, Exception};

use super::*;

fn judge(expectation: &str, returned: impl Fn() -> Returned) -> String {
    test(&format!("call \"f()\" expect {expectation}"), |_, _| returns(returned())).summary()
}

fn text(text: &str) -> Returned {
    Returned::Bytes(text.as_bytes().to_vec().into())
}

#[test]
fn an_integer_is_compared_by_its_value() {
    assert_eq!(judge("returns 7", || Returned::Int(7)), "passed");
    assert_eq!(judge("returns true", || Returned::Int(1)), "passed");
    assert_eq!(judge("returns SEVEN", || Returned::Int(7)), "passed");
    assert_eq!(judge("returns 7", || Returned::Int(8)), "the call returned 8; expected 7");
    assert_eq!(
        judge("returns SEVEN", || Returned::Int(8)),
        "the call returned 8; expected SEVEN (7)"
    );
    assert_eq!(
        judge("returns -1", || Returned::Int(u64::MAX.into())),
        "the call returned 18446744073709551615; expected -1"
    );
    assert_eq!(judge("returns 0", || Returned::Nothing), "the call returned nothing; expected 0");
    assert_eq!(
        judge("returns 0", || Returned::WideInt(2e20)),
        "the call returned about 2e20; expected 0"
    );
}

#[test]
fn a_name_stands_for_an_integer_of_any_type() {
    for (value, int) in
        [("5", 5), ("-5i64", -5), ("true", 1), ("'a'", 97), ("5u8", 5), ("5u32", 5), ("5u64", 5)]
    {
        let body = format!("let x = {value} call \"f()\" expect returns x");
        assert_eq!(test(&body, |_, _| super::int(int)).summary(), "passed", "{value}");
        assert_ne!(test(&body, |_, _| super::int(0)).summary(), "passed", "{value}");
    }
}

#[test]
fn a_float_is_compared_by_its_bits_but_any_nan_will_do() {
    assert_eq!(judge("returns 0.1", || Returned::Float(0.1f32.into())), "passed");
    assert_eq!(judge("returns 0.1f64", || Returned::Float(0.1)), "passed");
    assert_eq!(
        judge("returns 0.1", || Returned::Float(0.1)),
        "the call returned 0.1f64; expected 0.1"
    );
    assert_eq!(
        judge("returns 0.0", || Returned::Float(-0.0)),
        "the call returned -0.0; expected 0.0"
    );
    assert_eq!(judge("returns f32_bits(0x7fc00000)", || Returned::Float(-f64::NAN)), "passed");
    assert_ne!(judge("returns f32_bits(0x7fc00000)", || Returned::Float(1.0)), "passed");
    assert_ne!(judge("returns 1.0", || Returned::Float(f64::NAN)), "passed");
}

#[test]
fn a_pointer_is_compared_by_what_it_points_to() {
    assert_eq!(judge("returns \"ab\"", || text("ab")), "passed");
    assert_eq!(judge("returns \"ab\"", || text("a")), "the call returned \"a\"; expected \"ab\"");
    assert_eq!(judge("returns \"\"", || Returned::Null), "the call returned null");
    assert_eq!(judge("returns null", || Returned::Null), "passed");
    assert_eq!(judge("returns null", || text("")), "the call returned a pointer; expected null");

    let blob = "returns b\"ab\" length \"n\"";
    assert_eq!(judge(blob, || text("ab")), "passed");
    assert!(judge(blob, || text("abc")).starts_with("the bytes returned are not as expected:"));
    assert_eq!(
        judge(blob, || Returned::BadLength(-1)),
        "the call returned a pointer with the length -1"
    );
}

#[test]
fn an_exception_must_have_the_text_that_is_expected() {
    let thrown = || Returned::Thrown(Exception::new("Bad", "too short"));
    assert_eq!(judge("throws", thrown), "passed");
    assert_eq!(judge("throws \"short\"", thrown), "passed");
    assert_eq!(
        judge("throws \"long\"", thrown),
        "the call threw Bad: \"too short\"; expected `what()` to have \"long\""
    );
    assert_eq!(judge("throws", || Returned::Int(0)), "the call returned; expected an exception");
}

#[test]
fn each_condition_must_be_reported_true() {
    let with = |conditions: &[bool]| {
        let observed = || Observed {
            returned: Returned::Nothing,
            conditions: conditions.into(),
            parts: Vec::new(),
        };
        test("call \"f()\" expect that \"a\" expect that \" b \"", |_, _| Did::Report(observed()))
            .summary()
    };
    assert_eq!(with(&[true, true]), "passed");
    assert_eq!(with(&[false, true]), "`a` is false (cases/a.osetest:1)");
    assert_eq!(with(&[true, false]), "`b` is false (cases/a.osetest:1)");
    assert_eq!(with(&[true]), "`b` is false (cases/a.osetest:1)");
}

#[test]
fn what_is_written_is_as_long_as_the_call_says() {
    let writing = |bytes: &'static [u8; 8], len: i32| {
        let write = |_: &RowRun, stage: &mut Stage<'_>| {
            stage.area(Area::Buffer)[..8].copy_from_slice(bytes);
            int(len)
        };
        test("given buffer 12 call \"f(buffer)\" expect written \"/a\"()", write).summary()
    };
    assert_eq!(writing(b"/a\0\0,\0\0\0", 8), "passed");
    assert!(writing(b"/b\0\0,\0\0\0", 8).starts_with("the bytes written are not as expected:"));
    assert!(
        writing(b"/a\0\0,\0\0\0", 12)
            .starts_with("the call says that it wrote 12 bytes; expected 8:")
    );
    for len in [-1, 13] {
        assert_eq!(
            writing(b"/a\0\0,\0\0\0", len),
            format!("the call returned {len}; expected it to write 8 bytes, in a buffer of 12")
        );
    }
}

#[test]
fn a_status_is_a_word_in_either_order() {
    let expecting = |status: &str| {
        test(&format!("given bundle {{}} call \"f(bundle)\" expect status {status}"), |_, _| int(0))
            .summary()
    };
    assert_eq!(expecting("0"), "passed");
    assert_eq!(expecting("SEVEN"), "the status is 0; expected 7");
    assert_eq!(expecting("swapped(7)"), "the status is 0; expected swapped(7)");
    assert_eq!(expecting("HUGE"), "1099511627776 does not fit in a status word");
}

#[test]
fn a_case_whose_c_returns_early_does_not_pass() {
    for expectation in ["returns 1", "unchanged"] {
        let body = format!("given bundle {{}} call \"f(bundle)\" expect {expectation}");
        assert_eq!(
            test(&body, |_, _| Did::LeaveEarly).summary(),
            "the case's C returned before its end"
        );
    }
}

#[test]
fn a_value_is_put_in_words_with_its_conditions() {
    let mut run = Run::not_made("");
    let observed =
        Observed { returned: Returned::Int(3), conditions: vec![true, false], parts: Vec::new() };
    run.results.push(postcard::to_allocvec(&observed).unwrap().into());
    let parts = [("value", "3"), ("`expect that` 1", "true"), ("`expect that` 2", "false")];
    assert_eq!(
        seen_by_the_case(&run, 0),
        parts.map(|(name, text)| ose_engine::screening::ResultPart::text(name, text))
    );
    assert_eq!(seen_by_the_case(&run, 1), []);
}
