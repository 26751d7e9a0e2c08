//! Every way in which a call can end.

#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "these calls go wrong on purpose, in a child"
)]

use std::cell::Cell;
use std::io::Write;
use std::process::abort;
use std::time::Duration;

use ose_fixtures::{Ending, Guards, Transform, WorkingBundle, osc};
use ose_verify_tests::sample::CONTEXT;

unsafe extern "C" {
    fn raise(signal: i32) -> i32;
    fn close(descriptor: i32) -> i32;
    fn printf(format: *const std::ffi::c_char, ...) -> i32;
}

fn complain(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).unwrap();
}

fn failure(transform: Transform<'_>, call: impl Fn(&mut WorkingBundle<'_>)) -> String {
    transform.when(call).verify().unwrap_err().to_string()
}

#[test]
fn a_result_crosses_as_plain_data() {
    let result = || (-1_i64, String::from("é"), vec![Some(1.5_f32), None]);
    Transform::null().when(|_| result()).assert_result(result());
    let wrong = Transform::null().when(|_| 1).expect_result(2).verify();
    assert_eq!(wrong.unwrap_err().to_string(), "the result is 1; expected 2\n");
}

#[test]
fn a_result_past_the_limit_is_refused() {
    let outcome = Transform::null().when(|_| "x".repeat(16 << 20));
    assert_eq!(*outcome.ending(), Ending::NotRun("its result passes the limit of 16 MiB".into()));
}

#[test]
fn each_ending_is_a_value() {
    let ending = |call: fn()| {
        Transform::null().timeout(Duration::from_secs(60)).when(|_| call()).ending().clone()
    };
    assert_eq!(ending(|| ()), Ending::Returned(()));
    assert_eq!(ending(|| panic!("oh {}", "no")), Ending::Panicked("oh no".into()));
    assert_eq!(ending(|| abort()), Ending::Aborted);
    assert_eq!(ending(|| std::process::exit(0)), Ending::Exited(0));
    assert_eq!(ending(|| std::process::exit(3)), Ending::Exited(3));
    assert_eq!(ending(|| _ = unsafe { raise(15) }), Ending::Signalled(15));
    assert_eq!(ending(|| _ = unsafe { raise(11) }), Ending::Signalled(11));
}

#[test]
fn a_null_bundle_is_null() {
    let text = failure(Transform::null(), |null| {
        _ = unsafe { null.as_mut_ptr().wrapping_sub(4).read_volatile() }
    });
    assert_eq!(text, "the call was killed by SIGSEGV, through a null pointer\n");
}

#[test]
fn a_child_that_closes_its_output_and_hangs_still_times_out() {
    let limit = Duration::from_millis(100);
    let outcome = Transform::null().timeout(limit).when(|_| {
        unsafe { (close(1), close(2)) };
        std::thread::sleep(Duration::MAX);
    });
    assert_eq!(*outcome.ending(), Ending::TimedOut(limit));
}

#[test]
fn one_byte_outside_the_image_is_caught_at_either_end() {
    let len = CONTEXT.image().len() as isize;
    let touch = |guards, offset: isize, writes: bool| {
        let outcome = CONTEXT.transform().guards(guards).when(|bundle| unsafe {
            let byte = bundle.image().as_mut_ptr().wrapping_offset(offset);
            if writes { byte.write_volatile(0) } else { _ = byte.read_volatile() }
        });
        match outcome.ending() {
            Ending::OutOfBounds(access) => {
                assert!(
                    access.offset() == offset
                        && access.is_write().is_none_or(|is_write| is_write == writes)
                );
                Some(access.to_string())
            }
            other => other.eq(&Ending::Returned(())).then_some(None).unwrap(),
        }
    };
    for writes in [false, true] {
        assert!(touch(Guards::Both, -1, writes).unwrap().ends_with(" 1 byte before the image"));
        assert!(
            touch(Guards::Both, len, writes)
                .unwrap()
                .ends_with(" past the end of the image, and was stopped at offset 1724 of 1724")
        );
        assert!(
            touch(Guards::Both, -1_000_000, writes).is_some()
                && touch(Guards::Both, 1_000_000, writes).is_some()
        );
        assert!(
            touch(Guards::Both, 0, writes).is_none()
                && touch(Guards::Both, len - 1, writes).is_none()
        );
        assert!(
            touch(Guards::Start, -1, writes).is_some()
                && touch(Guards::Start, len, writes).is_none()
        );
        assert!(
            touch(Guards::End, -1, writes).is_none() && touch(Guards::End, len, writes).is_some()
        );
    }
}

#[test]
fn a_call_runs_once_for_each_guarded_end() {
    let runs = |guards| {
        let log = tempfile::tempfile().unwrap();
        CONTEXT.transform().guards(guards).when(|_| (&log).write_all(b"x").unwrap()).assert();
        log.metadata().unwrap().len()
    };
    assert_eq!([Guards::Both, Guards::Start, Guards::End].map(runs), [2, 1, 1]);
}

#[test]
fn an_abort_must_come_from_the_call_and_say_what_is_expected() {
    let expecting = |transform: Transform<'_>, call: fn()| {
        transform
            .when(|_| call())
            .expect_abort("n > 0")
            .verify()
            .map_err(|failure| failure.to_string())
    };
    let asserts: fn() = || {
        complain("Assertion failed: n > 0\n");
        abort()
    };
    assert_eq!(expecting(CONTEXT.transform(), asserts), Ok(()));
    assert_eq!(
        expecting(CONTEXT.transform(), || abort()).unwrap_err(),
        "the call aborted, but its output does not have \"n > 0\"\n"
    );
    assert_eq!(
        expecting(CONTEXT.transform(), || ()).unwrap_err(),
        "the call returned; expected an abort\n"
    );
    assert!(
        expecting(CONTEXT.transform().set_up(|_| asserts()), asserts)
            .unwrap_err()
            .starts_with("the set-up aborted, which does not count")
    );
    assert!(
        expecting(CONTEXT.transform().tear_down(|_| asserts()), || ())
            .unwrap_err()
            .starts_with("the tear-down aborted, which does not count")
    );
}

#[test]
fn output_from_c_survives_a_crash_and_cannot_steer_the_terminal() {
    let text = failure(Transform::null(), |_| {
        unsafe { printf(c"no line end \x1b[2J".as_ptr()) };
        abort()
    });
    assert_eq!(text, "the call aborted\n\nits output:\n  | no line end \\u{1b}[2J\n");
}

#[test]
fn a_flood_of_output_keeps_its_start_and_its_end() {
    let outcome = Transform::null().when(|_| {
        complain("first");
        (0..5000).for_each(|_| complain(&".".repeat(10_000)));
        complain("last");
    });
    let output = outcome.output();
    assert!(
        output.starts_with("first")
            && output.ends_with("last")
            && output.contains("49983625 bytes left out")
            && output.len() < 17_000
    );

    let endless = Transform::null()
        .timeout(Duration::from_millis(200))
        .when(|_| (0..u64::MAX).for_each(|_| complain("flood")));
    assert!(matches!(endless.ending(), Ending::TimedOut(_)) && endless.output().len() < 17_000);
}

#[test]
fn the_image_can_be_read_after_a_crash() {
    let outcome = CONTEXT.transform().when(|bundle| -> () {
        bundle.image()[1000] = 7;
        abort()
    });
    assert_eq!(outcome.image()[1000], 7);
}

#[test]
fn in_process_the_call_runs_once_and_here() {
    let runs = Cell::new(0);
    let here = || CONTEXT.given(osc! { bundle { ""(1) } }).in_process();
    here()
        .when(|bundle| {
            runs.set(runs.get() + 1);
            assert_eq!(bundle.image().as_ptr().addr() % 16, 0);
            unsafe { *bundle.as_mut_ptr().add(31) = 2 };
        })
        .assert_bundle(osc! { bundle { ""(2) } });
    assert_eq!(runs.get(), 1);
    assert_eq!(
        failure(here(), |_| std::panic::resume_unwind(Box::new(String::from("oh no")))),
        "the call panicked: oh no\n"
    );
    assert_eq!(
        failure(here(), |bundle| unsafe { *bundle.image().as_mut_ptr().wrapping_sub(2) = 0 }),
        "the call wrote out of bounds, and was stopped 2 bytes before the image\n"
    );
}

#[test]
fn println_is_kept_under_any_test_runner() {
    let outcome = Transform::null().when(|_| {
        eprintln!("one");
        print!("two");
    });
    assert_eq!(outcome.output(), "one\ntwo");
}

#[test]
fn a_child_can_print_and_panic_while_other_threads_do() {
    let is_over = std::sync::atomic::AtomicBool::new(false);
    let endings = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(std::sync::atomic::Ordering::SeqCst) {
                let _ = std::panic::catch_unwind(|| panic!("another test fails"));
                let held = std::io::stdout().lock();
                std::thread::sleep(Duration::from_millis(1));
                drop(held);
                std::thread::sleep(Duration::from_micros(200));
            }
        });
        let call = |_: &mut WorkingBundle<'_>| {
            println!("printed");
            panic!("oh no")
        };
        let endings: Vec<Ending<()>> =
            (0..10).map(|_| Transform::null().when(call).ending().clone()).collect();
        is_over.store(true, std::sync::atomic::Ordering::SeqCst);
        endings
    });
    assert_eq!(endings, vec![Ending::Panicked("oh no".into()); 10]);
}

#[test]
#[cfg(target_env = "gnu")]
fn ending_the_thread_is_no_abort() {
    unsafe extern "C-unwind" {
        fn pthread_exit(result: usize);
    }
    let outcome = CONTEXT.given(osc! { bundle {} }).when(|_| unsafe { pthread_exit(0) });
    let failure = outcome.expect_abort("").verify().unwrap_err();
    assert!(failure.summary().starts_with("the call ended its thread"), "{failure}");
}
