//! Lets a series go on after a call that has faulted. The access has not happened, and a new child
//! would cost as much as a hundred calls.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use nix::libc;
use nix::sys::signal::Signal;

use super::child;
use super::processor::Interruption;
use super::record::BadAccess;
use super::sanitizer_runtime::RUNTIME;
use crate::harm::Harm;

/// A fault this far below the series' own frame may mean that the stack is used up.
const STACK_REACH: usize = 1 << 30;

struct Addresses {
    /// Those of the areas, with their guards.
    guarded: Range<usize>,
    stack: Range<usize>,
}

/// It is only ever set in a child.
static ADDRESSES: OnceLock<Addresses> = OnceLock::new();

/// The index in [`Harm::ALL`] of what the last call has done, if it has faulted.
static CAUGHT: AtomicUsize = AtomicUsize::new(usize::MAX);

/// From now on, a call that faults ends in the way that one which aborts does, if that is safe.
pub(super) fn catch(guarded: Range<usize>) -> nix::Result<()> {
    let frame = ptr::from_ref(&guarded).addr();
    let _ = ADDRESSES.set(Addresses { guarded, stack: frame.saturating_sub(STACK_REACH)..frame });
    install()
}

/// The harm of the last call, if it has only seemed to abort.
pub(super) fn take() -> Option<Harm> {
    let harm = *Harm::ALL.get(CAUGHT.swap(usize::MAX, SeqCst))?;
    // If it fails, the next fault passes for an abort.
    let _ = install();
    Some(harm)
}

impl Addresses {
    /// `None` if the child cannot go on. With no sanitizer, a wild access may come of a wrecked heap.
    fn harm_of(&self, fault: BadAccess, has_sanitizer: bool) -> Option<Harm> {
        match fault.is_write {
            _ if !self.guarded.contains(&fault.address) => {
                (has_sanitizer && !self.stack.contains(&fault.address)).then_some(Harm::Crashes)
            }
            Some(true) => Some(Harm::WritesOutside),
            _ => Some(Harm::ReadsOutside),
        }
    }
}

fn install() -> nix::Result<()> {
    [Signal::SIGSEGV, Signal::SIGBUS].into_iter().try_for_each(|it| child::handle(it, on_fault))
}

/// It returns, so the access faults again, and now goes to the handler of aborts. That runs on the
/// call's own stack, and knows whether it may jump.
extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: these are a handler's arguments.
    let fault = unsafe { Interruption::new(signal, info, context) }.bad_access();
    let harm = fault.and_then(|it| ADDRESSES.get()?.harm_of(it, RUNTIME.address.is_some()));
    let (Some(harm), false) = (harm, child::is_a_copy()) else {
        return child::on_fatal_signal(signal, info, context);
    };
    CAUGHT.store(harm as usize, SeqCst);
    let mut on_abort = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: `sigaction` is safe in a handler, and the first call fills what the second reads.
    unsafe {
        libc::sigaction(libc::SIGABRT, ptr::null(), on_abort.as_mut_ptr());
        libc::sigaction(signal, on_abort.as_ptr(), ptr::null_mut());
    }
}

#[test]
fn a_series_goes_on_only_after_a_fault_that_has_spoilt_nothing() {
    let addresses = Addresses { guarded: 100..200, stack: 900..1000 };
    let harms = |has_sanitizer| {
        [(100, true), (199, false), (0, true), (950, true)].map(|(address, is_write)| {
            addresses.harm_of(BadAccess { address, is_write: Some(is_write) }, has_sanitizer)
        })
    };
    let [writes, reads] = [Harm::WritesOutside, Harm::ReadsOutside].map(Some);
    assert_eq!(harms(true), [writes, reads, Some(Harm::Crashes), None]);
    assert_eq!(harms(false), [writes, reads, None, None]);
    assert!(Harm::ALL.iter().enumerate().all(|(index, &harm)| harm as usize == index));
}
