//! The sample library through FFI. Each scenario passes on the clean build, and catches one fault.

#![allow(unsafe_code)]

use std::time::Duration;

use ose_ctosc::ImageBuilder;
use ose_fixtures::{Bundle, Failure, Fixture, Layout, Message, Rule, Suite, Transform, osc};
use ose_verify_tests::sample::*;

/// The switch is thrown in the child, so tests on other threads do not see it.
fn with(fault: Fault, transform: Transform<'_>) -> Transform<'_> {
    // SAFETY: the child has one thread.
    transform.set_up(move |_| unsafe { (sample_fault, release_fault) = (fault, fault) })
}

#[track_caller]
fn catches(fault: Fault, message: &[&str], scenario: impl Fn(Fault) -> Result<(), Failure>) {
    scenario(Fault::None).unwrap();
    let failure = scenario(fault).expect_err("the fault went unnoticed").to_string();
    assert!(message.iter().all(|part| failure.contains(part)), "{failure}");
}

#[allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each passes the sample the pointer that it asks for"
)]
mod faults {
    use super::*;

    fn add(fault: Fault) -> Result<(), Failure> {
        with(fault, VM.given_register("stack", osc! { bundle { ""(1), ""(2) } }))
            .given_register("env", osc! { bundle { "/x"(10) } })
            .when(|vm| unsafe { sample_add(vm.as_mut_ptr()) })
            .expect_register("stack", osc! { bundle { ""(3) } })
            .verify()
    }

    #[test]
    fn a_wrong_result() {
        catches(
            Fault::WrongResult,
            &[
                "/_s (stack) is not as expected",
                "element 0 \"\", argument 0 (i)",
                "ff ff ff ff     -1",
            ],
            add,
        );
    }

    #[test]
    fn a_write_into_the_neighbouring_register() {
        catches(
            Fault::WritesNeighbour,
            &["/_e (env) changed, and the test does not mention it", "after     00 00 00 03"],
            add,
        );
    }

    #[test]
    fn dirty_padding() {
        catches(Fault::DirtyPadding, &["argument 0 (s), padding", "error[padding]"], |fault| {
            with(fault, CONTEXT.transform())
                .when(|bundle| unsafe {
                    sample_push_string(bundle.as_mut_ptr(), c"hello".as_ptr())
                })
                .expect_bundle(osc! { bundle { ""("hello") } })
                .verify()
        });
    }

    fn drop_one(transform: Transform<'_>) -> Result<(), Failure> {
        let given = transform.given(osc! { bundle { "/a"(1) } });
        given
            .when(|bundle| unsafe { sample_drop(bundle.as_mut_ptr()) })
            .expect_bundle(osc! { bundle {} })
            .verify()
    }

    #[test]
    fn dirty_free_space() {
        catches(
            Fault::DirtyFreeSpace,
            &["error[context-free-dirty]", "context /cx, free space"],
            |fault| drop_one(with(fault, CONTEXT.transform())),
        );
    }

    #[test]
    fn a_known_fault_can_be_allowed_by_its_rule() {
        let allowing =
            |rule| drop_one(with(Fault::DirtyFreeSpace, CONTEXT.transform().allow(rule)));
        assert!(allowing(Rule::ContextFreeDirty).is_ok() && allowing(Rule::Padding).is_err());
    }

    #[test]
    fn a_wrong_free_length() {
        catches(
            Fault::WrongFreeLength,
            &[
                "error[context-free-length]: the free length is 1008; a bundle of 48 bytes leaves 992",
            ],
            |fault| {
                with(fault, CONTEXT.given(osc! { bundle { ""(1) } }))
                    .when(|bundle| unsafe { sample_dup(bundle.as_mut_ptr()) })
                    .expect_bundle(osc! { bundle { ""(1), ""(1) } })
                    .verify()
            },
        );
    }

    #[test]
    fn an_overrun_past_the_end() {
        let full =
            Fixture::load(ImageBuilder::context(&LAYOUT).free_space(0).build().unwrap(), &LAYOUT)
                .unwrap();
        catches(Fault::OverrunsEnd, &["past the end of the image"], |fault| {
            with(fault, full.transform())
                .when(|bundle| unsafe { release_push_int(bundle.as_mut_ptr(), 1) })
                .expect_status(2)
                .verify()
        });
    }

    #[test]
    fn a_cache_read_before_the_start() {
        catches(Fault::ReadsBeforeStart, &["196 bytes before the image"], |fault| {
            with(fault, CONTEXT.given(osc! { bundle { "/a"(), "/b"() } }))
                .when(|bundle| unsafe { sample_find(bundle.as_mut_ptr(), c"/b".as_ptr()) })
                .expect_result(28)
                .verify()
        });
    }

    /// What libose's own stale fixture did to it.
    #[test]
    fn a_stale_fixture_is_refused_and_would_be_read_before_its_start() {
        let stale = Fixture::context(&Layout::builtin("libose-2022").unwrap()).unwrap();
        let refusal = Fixture::load(stale.image(), &LAYOUT).unwrap_err().to_string();
        assert!(
            refusal.contains("points 164 bytes before the image")
                && refusal.contains("run `ose-verify regen`"),
            "{refusal}"
        );

        let outcome = stale
            .transform()
            .when(|bundle| unsafe { sample_find(bundle.as_mut_ptr(), c"/a".as_ptr()) });
        assert!(
            outcome.ending().to_string().ends_with("164 bytes before the image"),
            "{outcome:?}"
        );
    }

    #[test]
    fn a_wrong_literal_length_in_mid_run() {
        let message = [
            "step 4 left the image invalid",
            "context /_c (control), element 0 \"/!/a,\", address, padding",
            "since step 3",
            "<    \"/!/double\"(),",
        ];
        catches(Fault::WrongLiteralLength, &message, |fault| {
            with(fault, VM.given_register("input", osc! { bundle { "/!/double"(), ""(21) } }))
                .run(100, |vm| unsafe { sample_step(vm.as_mut_ptr()) != 0 })
                .expect_register("input", osc! { bundle {} })
                .expect_register("stack", osc! { bundle { ""(42) } })
                .expect_result(5)
                .verify()
        });
    }

    fn swap(
        fault: Fault,
        swap: unsafe extern "C" fn(*mut u8),
        limit: Duration,
    ) -> Result<(), Failure> {
        with(fault, CONTEXT.given(osc! { bundle { ""(1), ""(2) } }).timeout(limit))
            .when(|bundle| unsafe { swap(bundle.as_mut_ptr()) })
            .expect_bundle(osc! { bundle { ""(2), ""(1) } })
            .verify()
    }

    #[test]
    fn an_abort_in_debug_that_is_only_an_errno_in_release() {
        let in_debug = ["the call aborted", "| Assertion failed: sample_count(bundle) >= needed"];
        catches(Fault::RefusesGoodInput, &in_debug, |fault| {
            swap(fault, sample_swap, Duration::MAX)
        });
        catches(Fault::RefusesGoodInput, &["the status changed from 0 to 1"], |fault| {
            swap(fault, release_swap, Duration::MAX)
        });
    }

    #[test]
    fn an_endless_loop() {
        catches(Fault::LoopsForEver, &["the call timed out after 200ms and was killed"], |fault| {
            swap(
                fault,
                sample_swap,
                if let Fault::None = fault { Duration::MAX } else { Duration::from_millis(200) },
            )
        });
    }

    #[test]
    fn an_exit_with_code_0() {
        catches(Fault::Exits, &["the call called exit(0) and never returned"], |fault| {
            with(fault, CONTEXT.transform().may_change("bundle"))
                .when(|bundle| unsafe { sample_push_int(bundle.as_mut_ptr(), 1) })
                .verify()
        });
    }
}

#[allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each passes the sample the pointer that it asks for"
)]
mod behaviour {
    use super::*;

    #[test]
    fn add_refuses_a_string() {
        let given = || VM.given_register("stack", osc! { bundle { ""(1), ""("x") } });
        given().when(|vm| unsafe { sample_add(vm.as_mut_ptr()) }).assert_abort("is_one_int");
        given().when(|vm| unsafe { release_add(vm.as_mut_ptr()) }).assert_status(3);
    }

    #[test]
    fn a_lookup_may_fill_the_cache() {
        let outcome = VM
            .given_register("env", osc! { bundle { "/x"(1), "/y"(2) } })
            .when(|vm| unsafe { sample_lookup(vm.as_mut_ptr(), c"/y".as_ptr()) });
        let cache = ose_test_vm_offsets::ENV_MESSAGE_WORKINGBUNDLE_ID_OFFSET - 288;
        assert_eq!(outcome.image()[cache..cache + 4], [0, 0, 0, 32]);
        outcome.assert_register("stack", osc! { bundle { "/y"(2) } });
    }

    #[test]
    fn a_register_has_a_pointer_of_its_own() {
        VM.transform()
            .when(|vm| unsafe { sample_push_int(vm.register_ptr("dump"), 7) })
            .assert_register("/_d", osc! { bundle { ""(7) } });
    }

    #[test]
    fn the_library_writes_the_vm_that_the_builder_does() {
        let len = OSE_TEST_VM.len();
        let outcome = Transform::bare(vec![0; len]).when(|bare| unsafe {
            sample_new_vm(bare.image().as_mut_ptr(), len as i32, 1024).is_null()
        });
        assert!(outcome.image() == OSE_TEST_VM);
    }

    #[test]
    fn a_crash_in_mid_run_names_the_step_and_what_it_had_changed() {
        let failure = VM
            .given_register("input", osc! { bundle { "/!/double"(), ""(1) } })
            .run(100, |vm| unsafe {
                let has_more = sample_step(vm.as_mut_ptr()) != 0;
                if sample_count(vm.register_ptr("stack")) == 2 {
                    std::process::abort();
                }
                has_more
            })
            .verify();
        snapbox::assert_data_eq!(
            failure.unwrap_err().to_string(),
            snapbox::str![[r#"
step 4 aborted

the bundle of context /_s (stack) since step 3 (< before, > after):
 bundle {
     ""(1),
>    ""(1),
 }

the bundle of context /_c (control) since step 3 (< before, > after):
 bundle {
<    "/!/double"(),
>    "/!/add"(),
 }

"#]]
        );
    }

    #[test]
    fn a_run_stops_at_its_limit() {
        let run = |limit| {
            let program = VM
                .given_register("input", osc! { bundle { ""(1) } })
                .may_change("input")
                .may_change("control")
                .may_change("stack");
            program.run(limit, |vm| unsafe { sample_step(vm.as_mut_ptr()) != 0 })
        };
        run(2).assert_result(2);
        run(1).expect_unfinished().assert_register("control", osc! { bundle { ""(1) } });
        assert_eq!(
            run(1).verify().unwrap_err().to_string(),
            "the VM was still running at the limit of 1 step\n"
        );
        assert!(
            run(2)
                .expect_unfinished()
                .verify()
                .unwrap_err()
                .to_string()
                .starts_with("the VM finished after 2 steps")
        );
    }

    #[test]
    fn swap_takes_every_pair_of_lengths() {
        let mut suite = Suite::new(&*CONTEXT);
        for (lower, top) in (0..=8).flat_map(|lower| (0..=8).map(move |top| (lower, top))) {
            let pair = [
                Message::new("/a").arg("x".repeat(lower)),
                Message::new("/b").arg(vec![1_u8; top]),
            ];
            suite.case(format!("{lower} and {top}"), |case| {
                case.given(Bundle::new().elements(pair.clone()).encode().unwrap())
                    .when(|bundle| unsafe { sample_swap(bundle.as_mut_ptr()) })
                    .assert_bundle(
                        Bundle::new().elements(pair.into_iter().rev()).encode().unwrap(),
                    );
            });
        }
        assert_eq!(suite.finish().to_string(), "81 cases, 81 assertions");
    }
}
