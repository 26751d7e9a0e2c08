//! Exploring a closure.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::cell::Cell;

use ose_fixtures::{Explorer, Rule, WorkingBundle};
use ose_verify_tests::sample::*;

fn explorer() -> Explorer {
    Explorer::context(&LAYOUT).inputs(400)
}

/// The switch is thrown in the child, so tests on other threads do not see it.
fn with(fault: Fault, function: unsafe extern "C" fn(*mut u8)) -> impl Fn(&mut WorkingBundle<'_>) {
    move |bundle| unsafe {
        sample_fault = fault;
        function(bundle.as_mut_ptr());
    }
}

#[test]
fn a_sound_function_passes_and_its_aborts_are_not_counted() {
    let explored = explorer().assert(with(Fault::None, sample_swap));
    assert_eq!(explored.inputs, 400);
    assert!((100..400).contains(&explored.accepted), "{explored:?}");
    Explorer::vm(&LAYOUT).inputs(1000).assert(with(Fault::None, sample_add));
}

#[test]
fn damage_is_shown_on_the_smallest_input() {
    let failure = explorer().verify(with(Fault::DirtyFreeSpace, sample_drop)).unwrap_err();
    assert_eq!(failure.summary(), r#"it leaves the image invalid, given bundle { ""() }:"#);
    assert!(failure.to_string().contains("context-free-dirty"), "{failure}");
    explorer().allow(Rule::ContextFreeDirty).assert(with(Fault::DirtyFreeSpace, sample_drop));
}

#[test]
fn a_panic_is_a_crash_and_too_few_inputs_prove_nothing() {
    let why =
        |call: &dyn Fn(&mut WorkingBundle<'_>)| explorer().verify(call).unwrap_err().summary();
    assert_eq!(why(&|_| panic!("no")), "it crashes, given bundle {}:");
    assert_eq!(
        why(&|_| std::process::abort()),
        "it was hardly explored: it returned from 0 of 400 inputs"
    );
    let calls = Cell::new(0);
    assert!(why(&|_| assert!(calls.replace(calls.get() + 1) < 9)).contains("does it keep state?"));
}

#[test]
#[cfg(target_env = "gnu")]
fn corrupting_the_heap_is_a_crash_and_no_assertion() {
    unsafe extern "C" {
        fn malloc(len: usize) -> *mut std::ffi::c_void;
        fn free(block: *mut std::ffi::c_void);
    }
    let failure = explorer().verify(|_| unsafe {
        let block = malloc(8);
        free(std::hint::black_box(block));
        free(std::hint::black_box(block));
    });
    assert_eq!(failure.unwrap_err().summary(), "it crashes, given bundle {}:");
}

#[test]
#[cfg(target_os = "linux")]
fn generated_input_changes_no_file_and_sends_nothing() {
    use std::io::Write;
    use std::net::UdpSocket;

    let file = tempfile::NamedTempFile::new().unwrap();
    let (receiver, sender) = ["127.0.0.1:0"; 2].map(|any| UdpSocket::bind(any).unwrap()).into();
    receiver.set_nonblocking(true).unwrap();
    let address = receiver.local_addr().unwrap();
    let reach_out = |_: &mut WorkingBundle<'_>| {
        let _ = std::fs::write(file.path(), "by its name");
        let _ = file.as_file().write_all(b"by its descriptor");
        let _ = sender.send_to(b"/a\0\0", address);
    };
    let traces =
        || (file.as_file().metadata().unwrap().len() > 0, receiver.recv(&mut [0; 4]).is_ok());

    assert!(explorer().assert(reach_out).refused >= 400);
    assert_eq!(traces(), (false, false));
    assert_eq!(explorer().confine(false).assert(reach_out).refused, 0);
    assert_eq!(traces(), (true, true));
}
