use super::*;

/// The verdict on `declining`, from a decoder that reads the vectors in `taken`.
fn beside(taken: &[&str], declining: Trial) -> TrialStatus {
    let others = taken.iter().map(|name| rightly(Job::Decode, name));
    statuses(&scorecard(Vec::from_iter([declining].into_iter().chain(others))))[0]
}

#[test]
fn a_library_may_lack_a_whole_type_but_not_some_of_its_values() {
    for (taken, rejected, status) in [
        (&[][..], "long-highest", Declined),
        (&[CORE, "double-zero"], "long-highest", Declined),
        (&["long-zero"], "long-highest", Failed(Refused)),
        (&["symbol-length-1"], "symbol-length-0", Failed(Refused)),
        (&["long-zero", "double-zero"], "arguments-every-tag", Declined),
        (&["arguments-every-tag"], "midi-lowest", Failed(Refused)),
    ] {
        assert_eq!(beside(taken, decoded(rejected, "reject")), status, "{rejected} by {taken:?}");
    }
}

#[test]
fn true_and_false_are_one_type_and_nil_is_another() {
    for (taken, rejected, status) in [
        ("true", "false", Failed(Refused)),
        ("false", "true", Failed(Refused)),
        ("true", "nil", Declined),
        ("nil", "impulse", Declined),
    ] {
        assert_eq!(beside(&[taken], decoded(rejected, "reject")), status, "{rejected} by {taken}");
    }
}

#[test]
fn arrays_in_arrays_are_a_feature_of_their_own() {
    for (taken, rejected, status) in [
        ("array-ints", "array-empty", Failed(Refused)),
        ("array-ints", "array-twice", Failed(Refused)),
        ("array-ints", "array-nested", Declined),
        ("array-twice", "array-nested", Declined),
        ("array-nested", "array-nested-empty", Failed(Refused)),
    ] {
        assert_eq!(beside(&[taken], decoded(rejected, "reject")), status, "{rejected} by {taken}");
    }
}

#[test]
fn an_adapter_may_declare_a_limit_within_a_type_but_not_drop_the_message() {
    assert_eq!(beside(&["long-zero"], decoded("long-highest", "unsupported")), Declined);
    let discarded = decoded("symbol-length-1.first-element", SECOND_ONLY);
    assert_eq!(beside(&["symbol-length-1"], discarded), Failed(Refused));
}

#[test]
fn what_is_optional_for_another_reason_than_its_type_may_always_be_declined() {
    for name in ["symbol-utf8", "large-blob-1200", "bundle-time-every-bit"] {
        let taken = ["symbol-length-1", "blob-length-1", "bundle-one"];
        assert_eq!(beside(&taken, decoded(name, "reject")), Declined, "{name}");
    }
}

#[test]
fn only_a_sound_packet_that_passed_in_the_same_job_shows_that_a_type_is_taken() {
    for other in [
        rightly(Job::Encode, "long-zero"),
        decoded("long-zero", "ok a:2f61 h:1"),
        decoded("cut.long", "reject"),
    ] {
        let name = other.request.name.clone();
        let found = statuses(&scorecard([decoded("long-highest", "reject"), other]));
        assert_eq!(found[0], Declined, "{name}");
    }
}

#[test]
fn only_the_adapters_word_excuses_one_side_of_a_framing() {
    let sides = [
        (frame(Framing::Slip), "ok c001dbdcc0"),
        (frame(Framing::Size), "ok 0000000201c0"),
        (unframe(Framing::Slip), "ok 01 02"),
        (unframe(Framing::Size), "ok 01 02"),
    ];
    for absent in 0..sides.len() {
        for (line, status) in [("unsupported", Declined), ("reject", Failed(Refused))] {
            let mut trials = sides.clone().map(|(request, line)| answered(request, line)).to_vec();
            trials[absent] = answered(sides[absent].0.clone(), line);
            trials.push(trials[absent].clone());
            let mut expected = [Passed; 5];
            (expected[absent], expected[4]) = (status, status);
            assert_eq!(statuses(&scorecard(trials)), expected);
        }
    }
}

#[test]
fn a_framing_is_absent_only_if_every_request_for_it_is_refused() {
    for (lines, expected) in [
        (&["reject", "reject"][..], &[Declined, Declined][..]),
        (&["reject", "unsupported", "reject"], &[Declined; 3]),
        (&["unsupported", "ok 01 02"], &[Failed(Refused), Passed]),
        (&["reject", "panic"], &[Failed(Refused), Failed(Crash)]),
        (&["ok", "ok"], &[Failed(WrongValue); 2]),
        // One rejection does not show that the rest would be rejected.
        (&["reject"], &[Failed(Refused)]),
    ] {
        let trials =
            Vec::from_iter(lines.iter().map(|line| answered(unframe(Framing::Size), line)));
        assert_eq!(statuses(&scorecard(trials)), expected, "{lines:?}");
    }
}
