//! What a row's calls are given.

use std::time::Duration;

use ose_engine::Area;

use super::*;
use crate::worker::Pointee;

fn row_of(body: &str) -> RowRun {
    test(body, |_, _| int(0)).rows.remove(0)
}

fn image_len(givens: &str) -> usize {
    row_of(&format!("{givens} call \"f(bundle)\" expect unchanged")).subject.memory.image().len()
}

#[test]
fn a_packet_and_a_buffer_have_areas_of_their_own() {
    let row =
        row_of("given packet \"/a\"() given buffer 3 call \"f(packet, buffer)\" expect returns 0");
    assert_eq!(row.subject.memory.get(Area::Packet), Some(&b"/a\0\0,\0\0\0"[..]));
    assert_eq!(row.subject.memory.get(Area::Buffer), Some(&[0xa5; 3][..]));
    assert_eq!(row.subject.memory.get(Area::Image), None);
}

#[test]
fn an_image_is_new_or_bare_or_a_fixture() {
    assert_eq!(image_len("given bare = bundle {}"), 20);
    assert_eq!(image_len("given bundle {}") - image_len("space 24 given bundle {}"), 1000);
    assert_eq!(image_len("given fixture context"), image_len("space 64 given bundle {}"));
    assert!(image_len("given stack = bundle {}") > 4 * image_len("given bundle {}"));
}

#[test]
fn a_file_is_looked_for_beside_its_case_file() {
    let tested = test("given file \"x.bin\" call \"f(bundle)\" expect unchanged", |_, _| int(0));
    assert_eq!(tested.summary(), "there is no cases/x.bin");
}

#[test]
fn a_bundle_that_does_not_fit_is_a_mistake_in_the_case() {
    let tested =
        test("space 4 given bundle { \"/a\"(1) } call \"f(bundle)\" expect unchanged", |_, _| {
            int(0)
        });
    tested.assert_says("the given bundle has 32 bytes");
    assert!(tested.rows.is_empty());
}

#[test]
fn rules_are_allowed_by_the_project_the_case_and_its_fixture() {
    let mut project = Project::new();
    project.settings.tolerance.allowed.push(Rule::Address);
    let body = "allow context-timetag given fixture context call \"f(bundle)\" expect unchanged";
    let allowed = project.test(body, |_, _| int(0)).rows.remove(0).subject.tolerance.allowed;
    assert_eq!(allowed, [Rule::Address, Rule::ContextTimetag, Rule::Padding]);
}

#[test]
fn a_variable_is_a_number_or_guarded_bytes() {
    let row = row_of(
        "let a = 3 let b = 0.5 let c = \"hi\" let d = \"/a\"() call \"f(a, b, c, d)\" expect returns 0",
    );
    assert!(matches!(
        row.script.values[..],
        [
            ScriptValue::Integer(3),
            ScriptValue::Real(0.5),
            ScriptValue::Bytes { area: Area::Variable(0), len: 2 },
            ScriptValue::Bytes { area: Area::Variable(1), len: 8 }
        ]
    ));
    assert_eq!(row.subject.memory.get(Area::Variable(0)), Some(&b"hi\0"[..]));
    assert_eq!(row.subject.variable_names, ["c", "d"]);
}

#[test]
fn the_script_says_what_each_call_needs() {
    let row = row_of(
        "timeout 2 given bundle {} teardown \"t()\" call \"f()\" expect returns \"a\" \
         then call \"f()\" expect returns b\"a\" length \"n\" expect that \"c\" \
         then step \"s()\" limit 5 then step \"s()\"",
    );
    let calls = &row.script.calls;
    assert!(matches!(
        [0, 1, 2].map(|it| calls[it].pointee),
        [Pointee::Text, Pointee::Stated, Pointee::Nothing]
    ));
    assert!(calls.iter().map(|call| call.has_tear_down).eq([false, true, false, true]));
    assert!(calls.iter().map(|call| call.step_limit).eq([None, None, Some(5), Some(10_000)]));
    assert_eq!((row.settings.calls, row.settings.timeout), (4, Duration::from_secs(2)));
    assert!(!row_of("call \"f()\" expect returns 0").script.calls[0].has_tear_down);
}

#[test]
fn a_row_is_confined_if_its_values_are_or_were_generated() {
    let plain = "call \"f()\" expect returns 0";
    assert!(!row_of(plain).is_confined);
    assert!(row_of(&format!("confined {plain}")).is_confined);
    assert!(row_of("any n: int call \"f(n)\" expect returns 0").is_confined);
    let excusing = Project { purpose: Purpose::Excusing, ..Project::new() };
    assert!(excusing.test(plain, |_, _| int(0)).rows[0].is_confined);
}
