use super::*;
use crate::Failing;

const ONE_OF_EACH_CLASS: [&str; 5] = [CORE, OPTIONAL, HARMLESS, MALFORMED, OPEN];

/// The verdict on a decoder that gives `line` for a vector of each class.
fn by_class(line: &str) -> [TrialStatus; 5] {
    ONE_OF_EACH_CLASS.map(|name| decoded(name, line).status)
}

#[test]
fn the_vectors_of_these_tests_are_one_of_each_class() {
    use Class::*;
    let classes = ONE_OF_EACH_CLASS.map(|name| request(Job::Decode, name).class);
    assert_eq!(classes, [Core, Optional, Harmless, Malformed, Open]);
}

#[test]
fn a_crash_or_a_hang_fails_in_every_class() {
    assert_eq!(by_class("panic"), [Failed(Crash); 5]);
    for name in ONE_OF_EACH_CLASS {
        assert_eq!(unanswered(name, Answer::Hung(String::new())).status, Failed(Hang), "{name}");
    }
}

#[test]
fn a_request_that_was_not_asked_has_no_verdict() {
    for name in ONE_OF_EACH_CLASS {
        assert_eq!(unanswered(name, Answer::NotAsked).status, NotRun, "{name}");
    }
}

#[test]
fn a_refusal_is_right_for_faults_allowed_for_options_and_wrong_for_the_core() {
    assert_eq!(by_class("reject"), [Failed(Refused), Declined, Passed, Passed, Passed]);
}

#[test]
fn lacking_a_feature_is_not_the_same_as_finding_a_fault() {
    assert_eq!(by_class("unsupported"), [Failed(Refused), Declined, Declined, Declined, Passed]);
    assert_eq!(unanswered("large-blob-5000", Answer::NotReached).status, Declined);
}

#[test]
fn reading_a_packet_as_meant_passes_unless_it_is_malformed() {
    for (name, line) in [(CORE, READ), (OPTIONAL, "ok a:2f61 T"), (HARMLESS, READ), (OPEN, READ)] {
        assert_eq!(decoded(name, line).status, Passed, "{name}");
    }
    for line in [READ, "ok a:7861 i:1", "ok no tokens"] {
        assert_eq!(decoded(MALFORMED, line).status, Failed(Accepted), "{line}");
    }
}

#[test]
fn a_value_that_is_wrong_missing_or_extra_fails_unless_the_packet_is_open() {
    let wrong = Failed(WrongValue);
    for line in ["ok a:2f61 i:2", "ok a:2f62 i:1", "ok a:2f61", "ok a:2f61 i:1 i:1"] {
        assert_eq!(by_class(line), [wrong, wrong, wrong, Failed(Accepted), Passed], "{line}");
    }
}

#[test]
fn delivering_nothing_is_a_refusal_only_of_a_message_that_may_be_discarded() {
    for (name, status) in [
        (CORE, Failed(WrongValue)),
        (HARMLESS, Failed(WrongValue)),
        (MALFORMED, Failed(Accepted)),
        (OPTIONAL, Declined),
        ("tags-unknown-first.message", Passed),
    ] {
        assert_eq!(decoded(name, "ok").status, status, "{name}");
    }
}

#[test]
fn an_element_may_be_left_out_only_for_a_tag_that_a_decoder_need_not_know() {
    for (name, status, has_discarded) in [
        (UNKNOWN_ELEMENT, Passed, true),
        ("dirty.symbol.first-element", Passed, true),
        ("symbol-length-1.first-element", Declined, true),
        (BAD_ELEMENT, Failed(DropsElement), false),
        ("tags-dirty.message.first-element", Failed(DropsElement), false),
        ("string-length-1.first-element", Failed(WrongValue), false),
    ] {
        let trial = decoded(name, SECOND_ONLY);
        assert_eq!((trial.status, trial.has_discarded), (status, has_discarded), "{name}");
    }
}

#[test]
fn discarding_a_message_excuses_nothing_else_in_its_bundle() {
    assert_eq!(decoded(UNKNOWN_ELEMENT, "ok {:? }").status, Failed(DropsElement));
    assert_eq!(decoded(UNKNOWN_ELEMENT, "ok {:? a:2f62 i:0 }").status, Failed(Accepted));
}

#[test]
fn an_encoder_must_write_the_very_bytes() {
    for (line, status) in [
        (WRITTEN, Passed),
        ("ok 2f6100002c69000001000000", Failed(WrongBytes)),
        ("ok 2f6100002c6900000000000100000000", Failed(WrongBytes)),
        ("ok", Failed(WrongBytes)),
        ("reject", Failed(Refused)),
    ] {
        assert_eq!(encoded(CORE, line).status, status, "{line}");
    }
    assert_eq!(encoded(OPTIONAL, "reject").status, Declined);
    assert_eq!(encoded(OPTIONAL, WRITTEN).status, Failed(WrongBytes));
}

#[test]
fn a_matcher_may_miss_an_optional_match_but_never_invent_one() {
    for (request, if_it_matches, if_it_does_not) in [
        (matching(Class::Core, "/*", "/a", true), Passed, Failed(WrongValue)),
        (matching(Class::Core, "/b", "/a", false), Failed(WrongValue), Passed),
        (matching(Class::Optional, "//b", "/a/b", true), Passed, Declined),
        (matching(Class::Optional, "//c", "/a/b", false), Failed(WrongValue), Passed),
        (matching(Class::Open, "/[z-a]", "/b", false), Passed, Passed),
    ] {
        let found = ["ok 1", "ok 0"].map(|line| answered(request.clone(), line).status);
        assert_eq!(found, [if_it_matches, if_it_does_not], "{}", request.notation());
    }
}

#[test]
fn a_frame_needs_its_big_endian_size_or_its_escapes_and_both_its_ends() {
    for (framing, line, status) in [
        (Framing::Size, "ok 0000000201c0", Passed),
        (Framing::Size, "ok 00000201c0", Failed(WrongBytes)),
        (Framing::Size, "ok 0200000001c0", Failed(WrongBytes)),
        (Framing::Size, "ok 01c0", Failed(WrongBytes)),
        (Framing::Slip, "ok c001dbdcc0", Passed),
        (Framing::Slip, "ok c001c0c0", Failed(WrongBytes)),
        (Framing::Slip, "ok c001dbdc", Failed(WrongBytes)),
        (Framing::Slip, "ok 01dbdcc0", Failed(WrongBytes)),
    ] {
        assert_eq!(answered(frame(framing), line).status, status, "{line}");
    }
}

#[test]
fn a_stream_must_deliver_each_packet_once_and_in_order() {
    let status = |line| answered(unframe(Framing::Size), line).status;
    assert_eq!(status("ok 01 02"), Passed);
    for line in ["ok", "ok 01", "ok 02 01", "ok 0102", "ok 01 02 02"] {
        assert_eq!(status(line), Failed(WrongValue), "{line}");
    }
}

#[test]
fn an_answer_for_another_job_is_never_right() {
    assert_eq!(unanswered(CORE, Answer::Matched(true)).status, Failed(WrongValue));
}

#[test]
fn a_trial_that_passes_counts_what_was_confirmed_and_what_went_unchecked() {
    for (name, line, confirmed, unchecked) in [
        ("arguments-3", "ok a:2f61 i:1 i:2 i:3", 3, 0),
        ("arguments-3", "ok a:2f61 i:1 n:2 ?", 2, 2),
        ("arguments-3", "ok a:2f61 ? ? ?", 0, 3),
        ("bundle-empty", "ok {:? }", 0, 1),
        (OPTIONAL, "ok a:2f61 T", 0, 0),
        ("arguments-3", "ok a:2f61 i:1 ? i:4", 0, 0),
        ("dirty.symbol.first-element", SECOND_ONLY, 0, 0),
    ] {
        let trial = decoded(name, line);
        assert_eq!((trial.confirmed, trial.unchecked), (confirmed, unchecked), "{name}: {line}");
    }
}

#[test]
fn strictness_fails_just_a_harmless_packet_that_was_read() {
    for (name, line, status) in [
        (HARMLESS, READ, Failed(Accepted)),
        (HARMLESS, "reject", Passed),
        (HARMLESS, "ok a:2f61 i:2", Failed(WrongValue)),
        ("dirty.symbol.first-element", SECOND_ONLY, Passed),
        (CORE, READ, Passed),
        (OPEN, READ, Passed),
    ] {
        assert_eq!(
            statuses(&scorecard([decoded(name, line)]).strict()),
            [status],
            "{name}: {line}"
        );
    }
}

#[test]
fn failings_keep_their_names_and_their_order_from_the_worst() {
    assert!(Failing::ALL.is_sorted());
    assert_eq!(
        Failing::ALL.map(|failing| format!("{}: {failing}", failing.id())),
        [
            "crash: crashes on",
            "hang: hangs on",
            "wrong-value: misreads",
            "wrong-bytes: writes wrong bytes for",
            "refused: refuses",
            "drops-element: drops",
            "accepted: accepts",
        ]
    );
}

#[test]
fn statuses_keep_their_names_and_a_known_failure_is_still_a_failing() {
    for (status, id, failing) in [
        (Passed, "passed", None),
        (Declined, "declined", None),
        (Failed(Hang), "failed", Some(Hang)),
        (Known(Crash), "known-failure", Some(Crash)),
        (NotRun, "not-run", None),
    ] {
        assert_eq!((status.id(), status.failing()), (id, failing));
    }
}
