use super::*;
use crate::{KnownList, TrialCounts};

const MISREAD: &str = "ok a:2f61 i:9";

fn figures(counts: TrialCounts) -> [usize; 6] {
    let TrialCounts { passed, declined, failed, known_failures, not_run, unchecked } = counts;
    [passed, declined, failed, known_failures, not_run, unchecked]
}

#[test]
fn a_grade_passes_with_what_is_declined_and_fails_with_one_failure() {
    let with = |last| scorecard([decoded(CORE, READ), decoded(OPTIONAL, "reject"), last]);
    assert!(with(decoded(MALFORMED, "reject")).is_ok());
    assert!(!with(decoded(MALFORMED, READ)).is_ok());
}

#[test]
fn each_trial_is_counted_once_and_each_unchecked_value_too() {
    let trials = [
        vec![decoded("arguments-3", "ok a:2f61 i:1 ? ?"); 5],
        vec![decoded(OPTIONAL, "reject"); 4],
        vec![decoded(CORE, MISREAD); 3],
        vec![decoded(MALFORMED, READ); 2],
        vec![unanswered(OPEN, Answer::NotAsked)],
    ];
    let scorecard = scorecard(trials.concat()).excusing(KnownList::parse(MALFORMED).unwrap());
    assert_eq!(figures(scorecard.counts()), [5, 4, 3, 2, 1, 10]);
}

#[test]
fn the_table_counts_by_feature_and_by_job() {
    let scorecard = scorecard([
        decoded(CORE, READ),
        decoded("arguments-2", MISREAD),
        encoded(CORE, WRITTEN),
        decoded(OPTIONAL, "reject"),
    ]);
    let cells = scorecard.by_feature().into_iter().flat_map(|(feature, row)| {
        row.into_iter().map(move |(job, counts)| (feature, job, figures(counts)))
    });
    assert_eq!(
        Vec::from_iter(cells),
        [
            (Feature::Arguments, Job::Decode, [1, 0, 1, 0, 0, 0]),
            (Feature::Arguments, Job::Encode, [1, 0, 0, 0, 0, 0]),
            (Feature::Flag, Job::Decode, [0, 1, 0, 0, 0, 0]),
        ]
    );
    assert_eq!(scorecard.jobs(), [Job::Decode, Job::Encode].into());
}

#[test]
fn a_bad_end_fails_a_grade_whose_every_answer_was_right() {
    let scorecard = Scorecard::new(vec![decoded(CORE, READ)], Some("it leaked\n".into()));
    assert_eq!(scorecard.objections(), ["it leaked"]);
    assert!(!scorecard.is_ok());
}

#[test]
fn a_run_that_was_given_up_is_blamed_for_that_alone() {
    let not_asked = unanswered(CORE, Answer::NotAsked);
    assert_eq!(
        scorecard([not_asked.clone(), not_asked]).objections(),
        ["the run was given up after repeated hangs, with 2 requests left"]
    );
}

#[test]
fn a_decoder_that_refuses_everything_does_not_pass_by_its_refusal_of_faults() {
    let trials = [CORE, "arguments-2", MALFORMED].map(|name| decoded(name, "reject"));
    let list = KnownList::parse("arguments-1\narguments-2").unwrap();
    let scorecard = scorecard(trials).excusing(list);
    assert_eq!(scorecard.counts().failed, 0);
    assert_eq!(
        scorecard.objections(),
        ["it declined every core request of the job `decode`; \
          if the library lacks that job, name the others with `--only`"]
    );
    assert!(!scorecard.is_ok());
}

#[test]
fn a_library_may_lack_one_framing_but_not_both() {
    let with = |line| {
        scorecard([
            answered(frame(Framing::Slip), "unsupported"),
            answered(frame(Framing::Size), line),
        ])
    };
    assert!(with("ok 0000000201c0").is_ok());
    assert!(with("unsupported").objections()[0].contains("every core request of the job `stream`"));
}

#[test]
fn a_job_is_objected_to_if_all_its_core_requests_fail_in_any_way() {
    let with = |line| {
        let decoding = decoded(CORE, READ);
        scorecard([decoding, encoded("arguments-2", "reject"), encoded(CORE, line)]).objections()
    };
    assert_eq!(with("ok 00"), ["it failed every core request of the job `encode`"]);
    assert_eq!(with(WRITTEN), [""; 0]);
}

#[test]
fn a_decoder_must_tell_at_least_one_core_value() {
    let with = |line| {
        let optional = rightly(Job::Decode, "long-zero");
        scorecard([decoded("arguments-0", "ok a:2f61"), decoded(CORE, line), optional]).objections()
    };
    assert_eq!(
        with("ok a:2f61 ?"),
        ["it told no argument's value, so its decoding was not checked"]
    );
    assert_eq!(with("ok a:2f61 n:1"), [""; 0]);
}

#[test]
fn one_vector_alone_says_nothing_of_its_job() {
    for line in ["reject", MISREAD, "ok a:2f61 ?"] {
        let scorecard = scorecard([decoded(CORE, line), encoded(CORE, "reject")]);
        assert_eq!(scorecard.objections(), [""; 0], "{line}");
    }
}

/// Each group as its title and the names of its vectors.
fn groups(scorecard: &Scorecard) -> Vec<String> {
    let names = |trials: &[&Trial]| Vec::from_iter(trials.iter().map(|it| it.request.name.clone()));
    let groups = scorecard.groups();
    groups.iter().map(|it| format!("{}: {}", it.title(), names(&it.trials).join(" "))).collect()
}

#[test]
fn unexpected_failures_are_grouped_with_the_worst_group_and_the_smallest_vector_first() {
    let scorecard = scorecard([
        decoded(CORE, READ),
        decoded("array-not-closed.message.nested", READ),
        decoded("array-not-closed.message", READ),
        decoded(BAD_ELEMENT, SECOND_ONLY),
        decoded("cut.int.first-element", SECOND_ONLY),
        encoded(CORE, WRITTEN),
        encoded("long-zero", "ok 00"),
        decoded("element-size-minus-4.message.first-element", "panic"),
        decoded(MALFORMED, READ),
    ]);
    assert_eq!(
        groups(&scorecard.excusing(KnownList::parse(MALFORMED).unwrap())),
        [
            "the decoder crashes on bad element sizes: element-size-minus-4.message.first-element",
            "the encoder writes wrong bytes for arguments with the tag `h`: long-zero",
            "the decoder drops an element that it cannot read, and delivers the rest: \
             cut.int.first-element address-no-slash.message.first-element",
            "the decoder accepts unpaired brackets: \
             array-not-closed.message array-not-closed.message.nested",
        ]
    );
}

#[test]
fn a_group_shows_the_feature_that_it_blames_before_a_smaller_vector_that_rests_on_it() {
    let missed = |name: &str, syntax, pattern| {
        let request = matching(Class::Core, pattern, "/abc", true);
        answered(
            Request { name: name.into(), feature: Feature::Pattern(syntax), ..request },
            "ok 0",
        )
    };
    let trials = [missed("mixed", Syntax::Mixed, "/?*"), missed("star", Syntax::Star, "/ab*")];
    assert_eq!(groups(&scorecard(trials)), ["the matcher misreads patterns with *: star mixed"]);
}

/// A packet with a blob of `len` bytes has 16 bytes more.
fn large(job: Job, len: usize, is_taken: bool) -> Trial {
    let name = format!("large-blob-{len}");
    if is_taken { rightly(job, &name) } else { answered(request(job, &name), "reject") }
}

#[test]
fn a_limit_on_size_is_the_smallest_packet_declined_beyond_the_longest_taken() {
    let scorecard = scorecard([
        large(Job::Decode, 1200, false),
        large(Job::Decode, 2500, true),
        large(Job::Decode, 20_000, false),
        large(Job::Decode, 5000, false),
        large(Job::Decode, 10_000, false),
        large(Job::Encode, 2500, false),
        large(Job::Encode, 1200, false),
    ]);
    assert_eq!(
        scorecard.size_limits(),
        [
            "the decoder has a limit on size: it declines a packet of 5016 bytes",
            "the encoder has a limit on size: it declines a packet of 1216 bytes",
        ]
    );
}

#[test]
fn it_takes_two_large_packets_that_the_library_itself_declined_to_show_a_limit() {
    for second in [
        large(Job::Decode, 1200, false),
        large(Job::Decode, 2500, false),
        large(Job::Encode, 10_000, false),
        unanswered("large-blob-10000", Answer::NotReached),
        decoded("large-blob-10000", "panic"),
    ] {
        let trials = [large(Job::Decode, 2500, true), large(Job::Decode, 5000, false), second];
        assert_eq!(scorecard(trials).size_limits(), [""; 0]);
    }
    let small = [decoded(OPTIONAL, "reject"), decoded("nil", "reject")];
    assert_eq!(scorecard(small).size_limits(), [""; 0]);
}
