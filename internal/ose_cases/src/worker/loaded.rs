//! A built library in this process.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::BorrowedFd;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use nix::sys::signal::{SigHandler, Signal, signal};
use ose_engine::explore::{Batch, CallError, Screening, screen};
use ose_engine::isolation::{Process, Run, Stage, run};

use super::SANITIZER_EXIT;
use super::host::{self, CaseFunction, Host, SetHook, Tracing};
use super::protocol::{Load, RowRun};
use crate::build::{ANCHOR, CATCH_ABORT, SET_HOOK, TABLE};

const NOT_BUILT: &str = "the library was built without it";

/// It stays loaded, since unloading would run the library's destructors outside isolation.
pub(super) struct Loaded {
    functions: &'static [Option<CaseFunction>],
    catch_abort: unsafe extern "C" fn(CaseFunction, &Host) -> c_int,
    set_hook: Option<SetHook>,
    slide: u64,
    entries_log: Option<File>,
    write_coverage: Option<extern "C" fn()>,
    /// LeakSanitizer's, which it would run at an `exit` that a child never makes.
    has_leaks: Option<extern "C" fn() -> c_int>,
}

impl Loaded {
    /// It runs the library's constructors.
    pub fn open(load: &Load) -> Result<Self, CallError> {
        // The loader names the cached file, which means nothing to the user.
        let cause = |error| {
            let said = format!("{:#}", anyhow::Error::new(error));
            CallError::Target(said.rsplit(".so: ").next().unwrap_or_default().into())
        };
        let log = load.entries_log.as_ref().map(|path| File::options().append(true).open(path));
        let entries_log = log.transpose().map_err(|error| CallError::Target(error.to_string()))?;
        // SAFETY: running the project's code is the command's stated job. Each symbol has this type in
        // the C that we generate, or in the sanitizer's or the coverage runtime's interface, and the
        // table has as many entries as `load` says.
        unsafe {
            let library = ManuallyDrop::new(
                Library::open(Some(&load.library), RTLD_NOW | RTLD_LOCAL).map_err(cause)?,
            );
            let anchor = *library.get::<*const u8>(ANCHOR).map_err(cause)?;
            let slide = (anchor.addr() as u64).wrapping_sub(load.anchor.unwrap_or(0));
            let function_at = |address: u64| {
                std::mem::transmute::<*const u8, extern "C" fn()>(
                    anchor.with_addr(address.wrapping_add(slide) as usize),
                )
            };
            Ok(Self {
                functions: std::slice::from_raw_parts(
                    *library.get(TABLE).map_err(cause)?,
                    load.functions,
                ),
                catch_abort: *library.get(CATCH_ABORT).map_err(cause)?,
                set_hook: library.get(SET_HOOK).ok().map(|symbol| *symbol),
                slide,
                entries_log,
                write_coverage: load.anchor.and(load.coverage_writer).map(function_at),
                has_leaks: library
                    .get("__lsan_do_recoverable_leak_check")
                    .ok()
                    .map(|symbol| *symbol),
            })
        }
    }

    fn process<'a>(&self, lifeline: Option<BorrowedFd<'a>>) -> Process<'a> {
        Process {
            runs_rust: false,
            lifeline,
            before_exit: self.write_coverage,
            sanitizer_exit: Some(SANITIZER_EXIT),
        }
    }

    pub fn run(
        &self,
        RowRun { function, subject, settings, script }: &RowRun,
        lifeline: Option<BorrowedFd<'_>>,
    ) -> Vec<Run> {
        let Some(&Some(function)) = self.functions.get(*function) else {
            return vec![Run::not_made(NOT_BUILT)];
        };
        let tracing = self.set_hook.map(|set_hook| Tracing {
            set_hook,
            slide: self.slide,
            entries_log: self.entries_log.as_ref(),
        });
        let body = |stage: &mut Stage<'_>| {
            with_default_sigpipe(|| host::perform(function, script, tracing.as_ref(), stage));
            if !settings.in_process && self.has_leaks.is_some_and(|has_leaks| has_leaks() != 0) {
                exit(SANITIZER_EXIT);
            }
        };
        run(subject, settings, self.process(lifeline), &body)
    }

    pub fn screen(
        &self,
        function: usize,
        batch: &Batch,
        lifeline: Option<BorrowedFd<'_>>,
    ) -> Result<Screening, CallError> {
        let function = self
            .functions
            .get(function)
            .copied()
            .flatten()
            .ok_or_else(|| CallError::Target(NOT_BUILT.into()))?;
        // SAFETY: as in `host::perform`. An abort jumps over C's frames only.
        let returns = |bundle| unsafe { (self.catch_abort)(function, &Host::silent(bundle)) } != 0;
        with_default_sigpipe(|| {
            screen(batch, self.process(lifeline), &|bundle| returns(bundle.as_mut_ptr()))
        })
    }

    /// For calls that were made in this process, and not in a child.
    pub fn write_coverage(&self) {
        self.write_coverage.inspect(|write| write());
    }
}

/// Rust's runtime ignores SIGPIPE, and a C program dies of it.
fn with_default_sigpipe<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: neither action is a handler.
    let set = |action| unsafe { signal(Signal::SIGPIPE, action) };
    let _ = set(SigHandler::SigDfl);
    let result = work();
    let _ = set(SigHandler::SigIgn);
    result
}

/// Ends the process without running a loaded library's destructors, which could change the exit
/// code, or flushing what its constructors printed.
pub fn exit(code: c_int) -> ! {
    // SAFETY: `_exit` is always safe.
    unsafe { nix::libc::_exit(code) }
}
