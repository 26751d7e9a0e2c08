//! A child that a signal kills starts the system's crash reporter, so ours must exit instead.
//!
//! This file has one test, since it takes over the process's SIGCHLD.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use nix::libc;
use ose_fixtures::{Ending, Guards};
use ose_verify_tests::sample::CONTEXT;

static LAST_CHILD: AtomicI32 = AtomicI32::new(0);

extern "C" fn on_child(_: i32, info: &libc::siginfo_t, _: *mut libc::c_void) {
    LAST_CHILD.store(info.si_code, SeqCst);
}

#[test]
fn a_crash_or_an_abort_ends_in_an_exit() {
    let transform = CONTEXT.transform().guards(Guards::End);
    // SAFETY: all zeros is a valid action, and the handler only stores a number.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_child as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(libc::SIGCHLD, &raw const action, std::ptr::null_mut());
    }
    // No handler can catch the last, which shows that a kill would be seen.
    for (signal, ending, how) in [
        (libc::SIGABRT, Ending::Aborted, libc::CLD_EXITED),
        (libc::SIGSEGV, Ending::Signalled(libc::SIGSEGV), libc::CLD_EXITED),
        (libc::SIGKILL, Ending::Signalled(libc::SIGKILL), libc::CLD_KILLED),
    ] {
        LAST_CHILD.store(0, SeqCst);
        // SAFETY: it ends only the child.
        let outcome = transform.clone().when(|_| unsafe { libc::raise(signal) });
        assert_eq!(*outcome.ending(), ending);
        assert!(outcome.verify().is_err());
        while LAST_CHILD.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        assert_eq!(LAST_CHILD.load(SeqCst), how, "signal {signal}");
    }
}
