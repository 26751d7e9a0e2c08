//! An invalid image fails, and the bytes to watch are those that the guilty line wrote.

use ose_ctosc::{Bundle, Message};

use super::*;
use crate::is_of_a_context;

const THIRD: usize = SECOND + 16;

/// The size word of `env`, which follows `stack`.
const NEXT: usize = ENV - HEAD;

/// What to watch, now that `work` has broken `rule`.
#[track_caller]
fn watchpoint(trial: Trial, rule: Rule, work: impl Fn(&mut [u8])) -> Option<Watchpoint> {
    let failure = trial.rejects(work);
    assert_eq!(titles(&failure)[0], INVALID);
    let rule_broken = failure.damage().unwrap().rule;
    assert_eq!((harm(&failure), rule_broken), (Harm::InvalidImage, Some(rule)), "{failure}");
    failure.watchpoint()
}

fn guess(element: (usize, usize), offset: usize) -> Option<Watchpoint> {
    let bytes = DamagedBytes::of(Area::Image, offset, 1);
    Some(Watchpoint::Write(DamagedBytes { element: Some(element), is_a_guess: true, ..bytes }))
}

#[test]
fn dirt_is_watched_with_the_size_word_of_the_innermost_bundle() {
    let dirt = |offset, size_word| Some(Watchpoint::Dirt { call: 0, offset, size_word });
    assert_eq!(
        watchpoint(context(&[]), Rule::ContextFreeDirty, pokes(FREE, 1)),
        dirt(FREE, WORKING - SIZE)
    );
    assert_eq!(
        watchpoint(vm(&[]), Rule::ContextFreeDirty, pokes(STACK + 30, 1)),
        dirt(STACK + 30, STACK - SIZE)
    );
    context(&[]).allow(Rule::ContextFreeDirty).assert_accepts(pokes(FREE, 1));
}

#[test]
fn a_wrong_tag_or_byte_of_padding_is_watched_alone() {
    for (rule, offset) in [
        (Rule::Padding, SECOND + ADDRESS + 3),
        (Rule::TypetagsComma, SECOND + TAGS),
        (Rule::TypetagUnknown, SECOND + TAGS + 1),
    ] {
        let found = watchpoint(context(&[1, 2, 3]), rule, pokes(offset, b'?'));
        assert_eq!(found, write_in((SECOND, THIRD), offset, 1));
    }
}

#[test]
fn a_byte_that_is_as_it_was_is_not_watched_for_its_word() {
    let shortens = sets(FIRST + ADDRESS, i32::from_be_bytes(*b"/\0\0!"));
    assert_eq!(
        watchpoint(context(&[1]), Rule::Padding, shortens),
        write_in((FIRST, SECOND), FIRST + ADDRESS, 4)
    );
}

#[test]
fn a_wrong_field_is_watched_as_a_word_in_no_element() {
    for (rule, word) in [
        (Rule::ImageSize, 0),
        (Rule::ContextParentOffset, WORKING - PARENT),
        (Rule::ContextFreeLength, SECOND),
    ] {
        for byte in [word, word + 3] {
            // Two fields are wrong, so that putting back one word would not find it.
            let work = both(pokes(byte, 4), pokes(FREE, 1));
            assert_eq!(watchpoint(context(&[1]), rule, work), write(word, 4));
        }
    }
}

#[test]
fn an_impossible_element_is_taken_to_reach_the_end_of_its_bundle() {
    for size in [1000, -4] {
        assert_eq!(
            watchpoint(context(&[1, 2]), Rule::ElementSize, sets(FIRST, size)),
            write_in((FIRST, THIRD), FIRST, 4)
        );
    }
}

#[test]
fn a_marker_with_one_or_two_wrong_bytes_is_watched_at_the_first() {
    let misspelling = |marker: &'static [u8; 8]| {
        let work = |image: &mut [u8]| image[4..12].copy_from_slice(marker);
        watchpoint(context(&[]), Rule::BundleHeader, work)
    };
    assert_eq!(misspelling(b"#bundlE\0"), write(10, 1));
    assert_eq!(misspelling(b"#bUndlE\0"), write(6, 1));
    assert_eq!(misspelling(b"#bUNdlE\0"), write(4, 4));
}

#[test]
fn a_free_length_that_nobody_wrote_is_blamed_on_the_bundles_size() {
    let shrinks = both(sets(WORKING - SIZE, 32), pokes(FREE, 1));
    assert_eq!(
        watchpoint(context(&[1, 2]), Rule::ContextFreeLength, shrinks),
        write(WORKING - SIZE, 4)
    );
}

/// Makes the int of the message at `start` one of 64 bits, which is then cut short.
fn widens(start: usize) -> impl Fn(&mut [u8]) {
    pokes(start + TAGS + 1, b'h')
}

#[test]
fn where_the_finding_is_untouched_the_word_that_would_mend_it_is_watched() {
    let work = both(widens(SECOND), both(sets(FIRST + INT, 7), sets(THIRD + INT, 7)));
    assert_eq!(
        watchpoint(context(&[1, 2, 3]), Rule::ArgumentTruncated, work),
        write_in((SECOND, THIRD), SECOND + TAGS, 4)
    );
}

#[test]
fn the_words_nearest_to_the_finding_are_put_back_first() {
    let last = FIRST + 10 * 16;
    let renumbers = |image: &mut [u8]| (FIRST..last).step_by(16).for_each(|at| image[at + INT] = 7);
    assert_eq!(
        watchpoint(context(&[0; 11]), Rule::ArgumentTruncated, both(renumbers, widens(last))),
        write_in((last, last + 16), last + TAGS, 4)
    );
}

#[test]
fn where_no_one_word_would_mend_it_the_last_change_before_it_is_a_guess() {
    let work = both(sets(FIRST + INT, 7), both(widens(SECOND), widens(THIRD)));
    assert_eq!(
        watchpoint(context(&[1, 2, 3]), Rule::ArgumentTruncated, work),
        guess((SECOND, THIRD), SECOND + TAGS + 1)
    );
}

#[test]
fn with_no_change_before_it_the_guess_is_the_last_change_of_all() {
    let text = || Message::new("/a").arg("abcdefg");
    let trial = context_of(&Bundle::new().elements([text(), text()]).encode().unwrap());
    let (second, end) = (FIRST + 20, FIRST + 40);
    let work = both(pokes(second - 1, b'h'), pokes(end - 1, b'h'));
    assert_eq!(watchpoint(trial, Rule::StringUnterminated, work), guess((second, end), end - 1));
}

#[test]
fn a_warning_fails_only_a_strict_test_and_yields_to_an_error() {
    let lax = || context(&[]).may_change(Place::WorkingBundle);
    let strict = || {
        let mut trial = lax();
        trial.subject.tolerance.is_strict = true;
        trial
    };
    let stamps = || sets(WORKING + 8, 1);
    lax().assert_accepts(stamps());
    assert_eq!(watchpoint(strict(), Rule::ContextTimetag, stamps()), write(WORKING + 8, 4));
    let found = watchpoint(strict(), Rule::ContextFreeLength, both(stamps(), sets(FIRST, 0)));
    assert_eq!(found, write(FIRST, 4));
}

/// What to watch, if `work` is taken for an overflow of the stack.
fn overflow(stack: &[i32], work: impl Fn(&mut [u8])) -> Option<Watchpoint> {
    let failure = vm(stack).rejects(work);
    assert_eq!(harm(&failure), Harm::InvalidImage);
    if titles(&failure)[0] == INVALID {
        return None;
    }
    assert_eq!(
        failure.summary(),
        "the call left the image invalid; it wrote past the end of context /_s (stack), into \
         context /_e (env)"
    );
    Some(failure.watchpoint().unwrap())
}

#[test]
fn a_write_across_the_end_of_a_register_is_an_overflow() {
    for offset in [NEXT, NEXT + 11] {
        for last in [NEXT - 4, NEXT - 1] {
            let found = overflow(&[], both(pokes(last, 1), pokes(offset, 1)));
            assert_eq!(found, write_in((NEXT, NEXT + 12), offset, 1));
        }
    }
}

#[test]
fn a_write_on_only_one_side_of_the_border_is_no_overflow() {
    assert_eq!(overflow(&[], pokes(NEXT - 1, 1)), None);
    assert_eq!(overflow(&[], pokes(NEXT, 1)), None);
    assert_eq!(overflow(&[], both(pokes(NEXT - 5, 1), pokes(NEXT, 1))), None);
    assert_eq!(overflow(&[], both(pokes(NEXT - 1, 1), pokes(NEXT + 12, 1))), None);
}

#[test]
fn a_bundle_that_has_outgrown_its_register_has_overflowed() {
    let grows_to = |size| both(sets(STACK - SIZE, size as i32), pokes(NEXT, 1));
    assert!(overflow(&[], grows_to(ROOM + 4)).is_some());
    assert!(overflow(&[], grows_to(ROOM)).is_none());
}

#[test]
fn a_register_more_than_a_quarter_full_may_have_overflowed_and_been_cleared() {
    assert!(overflow(&[1], pokes(NEXT, 1)).is_some());
    assert!(overflow(&[], pokes(NEXT, 1)).is_none());
}

#[test]
fn a_difference_is_followed_only_in_an_element_that_is_expected_nowhere() {
    let of = |actual: &[i32]| {
        Watchpoint::of_difference(Area::Image, 100, &bundle(&[1, 2]), &bundle(actual))
    };
    assert_eq!(of(&[1, 3]), write_in((132, 148), 147, 1));
    assert_eq!(of(&[2, 1]), write(131, 1));
    assert_eq!([of(&[1, 2]), of(&[1]), of(&[1, 2, 3])], [None; 3]);
}

#[test]
fn the_rules_of_a_context_are_those_of_its_own_fields() {
    let own = [Rule::ImageSize, Rule::ContextFreeDirty, Rule::VmRegisterTable];
    assert!(own.into_iter().all(is_of_a_context));
    assert!(![Rule::Padding, Rule::ElementSize, Rule::PacketSize].into_iter().any(is_of_a_context));
}
