//! Makes `println!` and `panic!` safe in a child, whatever other threads were doing at the fork.

use std::cell::Cell;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::{fmt, thread};

use nix::unistd::ForkResult;

/// Runs `fork` while no other thread holds what `println!` writes to, which would stay locked in the child.
///
/// Under `cargo test` that is a buffer, which would die with the child. `eprint!` locks the buffer and
/// takes it from the thread while it formats, so the fork happens there, and the child leaves by
/// unwinding and never gets it back.
pub(super) fn fork_clear_of_output(
    fork: impl Fn() -> nix::Result<ForkResult>,
) -> nix::Result<ForkResult> {
    struct Forks<F>(F, Cell<nix::Result<ForkResult>>);
    impl<F: Fn() -> nix::Result<ForkResult>> fmt::Display for Forks<F> {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.1.set(self.0());
            match self.1.get() {
                Ok(ForkResult::Child) if cfg!(panic = "unwind") => {
                    panic::resume_unwind(Box::new(()))
                }
                _ => Ok(()),
            }
        }
    }

    let mut stdout = io::stdout().lock();
    let _stderr = io::stderr().lock();
    // What is left in the buffer would come out twice. If it cannot be written, that is not our loss.
    let _ = stdout.flush();
    let forks = Forks(fork, Cell::new(Err(nix::Error::UnknownErrno)));
    let _ = panic::catch_unwind(AssertUnwindSafe(|| eprint!("{forks}")));
    forks.1.get()
}

/// The usual panic hook takes a lock that a failing test on another thread may hold at the fork, and
/// a child cannot safely replace it. So it is wrapped once, here; outside a child nothing changes.
pub(super) fn wrap_panic_hook(is_child: fn() -> bool) {
    static WRAPPED: Once = Once::new();
    if thread::panicking() {
        return;
    }
    WRAPPED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location().filter(|_| is_child()) {
            Some(location) => {
                _ = nix::unistd::write(
                    io::stderr().as_fd(),
                    format!("panicked at {location}\n").as_bytes(),
                )
            }
            None => usual(info),
        }));
    });
}
