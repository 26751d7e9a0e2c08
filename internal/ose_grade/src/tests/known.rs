use super::*;
use crate::{KnownList, ListError};

fn excused(list: &str, trials: &[Trial]) -> Scorecard {
    scorecard(trials).excusing(KnownList::parse(list).unwrap())
}

/// The objections that ask for a line of `list` to be removed.
fn stale(list: &str, trials: &[Trial]) -> Vec<String> {
    let objections = excused(list, trials).objections().into_iter();
    objections
        .filter_map(|it| it.strip_suffix(" from the known failures").map(String::from))
        .collect()
}

fn revised(list: &str, trials: &[Trial]) -> String {
    KnownList::revise(list, trials).unwrap()
}

/// Every request for a decoder, each of which it has passed.
fn whole_job() -> Vec<Trial> {
    let requests = SUITE.iter().filter(|request| request.job() == Job::Decode);
    let passed =
        |request: &Request| Trial { status: Passed, ..answered(request.clone(), "reject") };
    requests.map(passed).collect()
}

#[test]
fn a_line_excuses_just_the_job_the_vector_and_the_failing_that_it_names() {
    let trials = [decoded(CORE, "reject"), encoded(CORE, "panic"), decoded("int-one", "reject")];
    for (list, expected) in [
        ("arguments-1", [Known(Refused), Known(Crash), Failed(Refused)]),
        ("encode arguments-1", [Failed(Refused), Known(Crash), Failed(Refused)]),
        ("arguments-1 refused", [Known(Refused), Failed(Crash), Failed(Refused)]),
        ("decode arguments-1 crash", [Failed(Refused), Failed(Crash), Failed(Refused)]),
    ] {
        assert_eq!(statuses(&excused(list, &trials)), expected, "{list}");
    }
}

#[test]
fn comments_blank_lines_capitals_and_any_line_ends_are_allowed() {
    let list = "\u{feff}# int-zero\r\n\n  Decode\tINT-ONE  refused# why\rarguments-1\r\n";
    let trials = ["int-zero", "int-one", CORE].map(|name| decoded(name, "reject"));
    assert_eq!(
        statuses(&excused(list, &trials)),
        [Failed(Refused), Known(Refused), Known(Refused)]
    );
}

#[test]
fn a_line_that_names_no_single_failure_is_an_error_with_its_number() {
    for (text, unknown_name) in [
        ("decode no-such-vector refused", Some("no-such-vector")),
        ("decode refused", Some("refused")),
        ("decode", None),
        ("encode drops-element", None),
        ("drops-element int-one", None),
        ("int-one badly", None),
        ("decode int-one refused crash", None),
    ] {
        let error = KnownList::parse(&format!("# first\r\n\r{text}")).unwrap_err();
        assert_eq!(error, ListError { line: 3, unknown_name: unknown_name.map(String::from) });
    }
    assert!(KnownList::revise("decode", &[]).is_err());
}

#[test]
fn one_line_excuses_every_dropped_element_and_nothing_else() {
    let trials = [
        decoded(BAD_ELEMENT, SECOND_ONLY),
        decoded("cut.int.first-element", SECOND_ONLY),
        decoded(MALFORMED, READ),
    ];
    for list in ["decode drops-element", "drops-element"] {
        let expected = [Known(DropsElement), Known(DropsElement), Failed(Accepted)];
        assert_eq!(statuses(&excused(list, &trials)), expected, "{list}");
    }
}

#[test]
fn a_stored_list_may_call_a_dropped_element_accepted_or_a_wrong_value() {
    let names = [
        BAD_ELEMENT,
        "cut.int.first-element",
        "absent.int.first-element",
        "cut.float.first-element",
    ];
    let list = format!("{} accepted\n{} wrong-value\n{} crash", names[0], names[1], names[2]);
    assert_eq!(
        statuses(&excused(&list, &names.map(|name| decoded(name, SECOND_ONLY)))),
        [Known(DropsElement), Known(DropsElement), Failed(DropsElement), Failed(DropsElement)]
    );
    assert_eq!(statuses(&excused(&list, &[decoded(BAD_ELEMENT, "panic")])), [Failed(Crash)]);
}

#[test]
fn lists_add_up_and_cover_what_strictness_fails_afterwards() {
    let trials = [decoded(CORE, READ), decoded(HARMLESS, READ), decoded(MALFORMED, READ)];
    let more = KnownList::parse(MALFORMED).unwrap();
    let scorecard = excused(HARMLESS, &trials).excusing(more).strict();
    assert_eq!(statuses(&scorecard), [Passed, Known(Accepted), Known(Accepted)]);
    assert!(scorecard.is_ok());
}

#[test]
fn a_listed_vector_that_now_passes_or_is_declined_fails_the_grade() {
    let list = "# why\narguments-1 refused\ndecode true.last\ndecode bundle-empty";
    let trials = [
        decoded(CORE, READ),
        encoded(CORE, WRITTEN),
        decoded(OPTIONAL, "reject"),
        decoded("bundle-empty", "ok {:? }"),
    ];
    assert_eq!(
        stale(list, &trials),
        [
            "arguments-1 no longer fails; remove line 2",
            "true.last no longer fails; remove line 3",
            "bundle-empty no longer fails; remove line 4",
        ]
    );
    assert!(!excused(list, &trials).is_ok());
}

#[test]
fn a_line_is_not_stale_while_its_vector_fails_somewhere_or_was_not_tried() {
    let list = "arguments-1\ndecode int-one crash\ndecode int-zero\ndecode nil";
    let trials = [
        decoded(CORE, READ),
        encoded(CORE, "reject"),
        decoded("int-one", "reject"),
        unanswered("int-zero", Answer::NotAsked),
    ];
    assert_eq!(stale(list, &trials), [""; 0]);
}

#[test]
fn a_line_about_what_is_no_fault_is_stale_only_if_it_lists_a_crash_or_a_hang() {
    let trials = [
        decoded(OPEN, READ),
        decoded(UNKNOWN_ELEMENT, SECOND_ONLY),
        decoded("bundle-time-every-bit", "reject"),
    ];
    let list = |failing| {
        String::from_iter(trials.iter().map(|it| format!("decode {} {failing}\n", it.request.name)))
    };
    for (failing, stale_lines) in [("", 0), ("accepted", 0), ("crash", 3), ("hang", 3)] {
        assert_eq!(stale(&list(failing), &trials).len(), stale_lines, "{failing}");
    }
}

#[test]
fn a_line_about_an_open_pattern_is_stale_once_it_passes() {
    let open = requests(&[Job::Match]).find(|request| request.class == Class::Open).unwrap();
    let name = open.name.clone();
    let expected = format!("{name} no longer fails; remove line 1");
    assert_eq!(stale(&name, &[answered(open, "ok 0")]), [expected]);
}

#[test]
fn the_line_for_dropped_elements_is_stale_only_if_the_whole_job_dropped_none() {
    let list = "decode drops-element";
    let mut trials = whole_job();
    assert_eq!(stale(list, &trials), ["it no longer drops elements; remove line 1"]);
    assert_eq!(stale(list, &trials[1..]), [""; 0]);
    for status in [Failed(DropsElement), NotRun] {
        trials[0].status = status;
        assert_eq!(stale(list, &trials), [""; 0], "{status:?}");
    }
}

#[test]
fn saving_writes_a_line_for_each_failure_and_one_for_all_dropped_elements() {
    let trials = [
        decoded(CORE, "reject"),
        decoded(BAD_ELEMENT, SECOND_ONLY),
        decoded(OPTIONAL, "reject"),
        decoded(MALFORMED, "reject"),
        decoded("cut.int.first-element", SECOND_ONLY),
        encoded(CORE, "ok 00"),
    ];
    let list = "decode arguments-1 refused\ndecode drops-element\nencode arguments-1 wrong-bytes\n";
    assert_eq!(revised("", &trials), list);
    assert_eq!(revised(list, &trials), list);
}

#[test]
fn saving_again_drops_what_is_mended_and_keeps_comments_and_what_was_not_tried() {
    let list = "# ours\r\n\
                decode arguments-1 refused # mended\n\
                \n\
                int-one # still fails\n\
                encode arguments-1 crash # another job\n\
                nil # tried for only one of its jobs\n\
                decode int-zero hang # given up";
    let trials = [
        decoded(MALFORMED, READ),
        decoded(CORE, READ),
        decoded("int-one", "panic"),
        decoded("nil", "reject"),
        unanswered("int-zero", Answer::NotAsked),
    ];
    assert_eq!(
        revised(list, &trials),
        "# ours\n\
         \n\
         int-one # still fails\n\
         encode arguments-1 crash # another job\n\
         nil # tried for only one of its jobs\n\
         decode int-zero hang # given up\n\
         decode address-no-slash.message accepted\n"
    );
}

#[test]
fn a_vector_that_fails_in_a_new_way_keeps_its_place_and_its_comment() {
    let trials = [decoded(MALFORMED, READ), decoded(CORE, "panic"), encoded(CORE, WRITTEN)];
    assert_eq!(
        revised("arguments-1 refused  # why\n# last\n", &trials),
        "decode arguments-1 crash  # why\n# last\ndecode address-no-slash.message accepted\n"
    );
}

#[test]
fn the_line_for_dropped_elements_hands_its_comment_to_no_other_failure() {
    let mut trials = whole_job();
    trials.iter_mut().find(|trial| trial.request.name == CORE).unwrap().status = Failed(Crash);
    assert_eq!(
        revised("decode drops-element # why\n# last\n", &trials),
        "# last\ndecode arguments-1 crash\n"
    );
}
