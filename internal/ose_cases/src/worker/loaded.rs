//! A built library in this process.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use nix::sys::signal::{SigHandler, Signal, signal};
use ose_engine::Watchpoint;
use ose_engine::isolation::{
    CallEnd, Confinement, Execution, LibraryVariables, Mark, Marks, Process, Run, Settings, Stage,
    TracerHandle, callback_depth, run, run_rows, stop_debugger_at,
};
use ose_engine::screening::{Batch, CallError, CallReport, Screening, screen};

use super::SANITIZER_EXIT;
use super::host::{self, CaseFunction, Hooks, SetHook};
use super::leaks;
use super::protocol::{Load, RowRun, RowSeries};
use super::witness::{self, Callbacks, GivenArea};
use crate::build::{
    ANCHOR, CALL, CALL_UNCAUGHT, CALLBACKS, CATCH_ABORT, Host, SET_HOOK, TABLE, TRACER_VARIABLE,
};

const NOT_BUILT: &str = "the library was built without it";

/// One of the runtime's ways to call a case.
type Caller = unsafe extern "C" fn(CaseFunction, &Host) -> c_int;

/// It stays loaded, since unloading would run the library's destructors outside isolation.
pub struct Loaded {
    functions: &'static [Option<CaseFunction>],
    call: Caller,
    call_uncaught: Option<Caller>,
    catch_abort: unsafe extern "C" fn(CaseFunction, &Host, *const c_int) -> c_int,
    set_hook: Option<SetHook>,
    slide: u64,
    /// The address of its variable, in a build that has a tracer.
    tracer: Option<usize>,
    marks: Marks,
    variables: Option<LibraryVariables>,
    watchable: HashMap<String, Vec<u64>>,
    write_coverage: Option<extern "C" fn()>,
    coverage_folder: PathBuf,
    /// `None` if nothing is to be confined. It is made when it is first needed.
    confinement: Option<OnceLock<Result<Confinement, String>>>,
}

impl Loaded {
    /// It runs the library's constructors.
    pub(super) fn open(load: &Load) -> Result<Self, CallError> {
        // The loader names the cached file, which means nothing to the user.
        let cause = |error| {
            let said = format!("{:#}", anyhow::Error::new(error));
            let words = said.rsplit(".so: ").next().unwrap_or_default().split(' ');
            let readable = |word: &str| {
                if word.starts_with("_Z") { ose_c::debug::demangled(word) } else { word.into() }
            };
            CallError::Target(Vec::from_iter(words.map(readable)).join(" "))
        };
        // SAFETY: running the project's code is the command's stated job. Each symbol has this type in
        // the C that we generate, or in the sanitizer's or the coverage runtime's interface, and the
        // table and the variables are as `load` says.
        let loaded = unsafe {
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
            if let Some(data) = &load.data {
                let find = |name: &str| {
                    library.get::<*const u8>(name).ok().map(|it| it.expose_provenance())
                };
                let callbacks = witness::start(data, slide as usize, find);
                library.get::<*mut Callbacks>(CALLBACKS).map_err(cause)?.write(callbacks);
            }
            Self {
                functions: std::slice::from_raw_parts(
                    *library.get(TABLE).map_err(cause)?,
                    load.functions,
                ),
                call: *library.get(CALL).map_err(cause)?,
                call_uncaught: library.get(CALL_UNCAUGHT).ok().map(|symbol| *symbol),
                catch_abort: *library.get(CATCH_ABORT).map_err(cause)?,
                set_hook: library.get(SET_HOOK).ok().map(|symbol| *symbol),
                slide,
                tracer: library
                    .get::<*mut c_void>(TRACER_VARIABLE)
                    .ok()
                    .map(|variable| variable.expose_provenance()),
                marks: Marks::new(&load.blocks)?,
                variables: load.variables.as_ref().and_then(|it| LibraryVariables::at(it, slide)),
                watchable: load.watchable.clone(),
                write_coverage: load.anchor.and(load.coverage_writer).map(function_at),
                coverage_folder: load.coverage_folder.clone().into(),
                confinement: load.confines.then(OnceLock::new),
            }
        };
        if load.marks_every_run
            && let Some(tracer) = loaded.process(None).tracer
        {
            tracer.mark_blocks();
        }
        Ok(loaded)
    }

    fn process<'a>(&'a self, lifeline: Option<BorrowedFd<'a>>) -> Process<'a> {
        // SAFETY: it is the variable's address, and the library is never unloaded.
        let tracer = |variable| unsafe {
            TracerHandle::new(
                std::ptr::with_exposed_provenance_mut(variable),
                self.slide as usize,
                &self.marks,
            )
        };
        Process {
            runs_rust: false,
            lifeline,
            before_exit: self.write_coverage,
            sanitizer_exit: Some(SANITIZER_EXIT),
            tracer: self.tracer.map(tracer),
            variables: self.variables.as_ref(),
            confinement: None,
        }
    }

    fn confined<'a>(&'a self, lifeline: Option<BorrowedFd<'a>>) -> Result<Process<'a>, CallError> {
        let Some(confinement) = &self.confinement else { return Ok(self.process(lifeline)) };
        let confinement = confinement.get_or_init(|| {
            let writable =
                Vec::from_iter(self.write_coverage.map(|_| self.coverage_folder.clone()));
            Confinement::new(writable).map_err(|error| format!("cannot confine it: {error}"))
        });
        let confinement = confinement.as_ref().map_err(|why| CallError::Target(why.clone()))?;
        Ok(Process { confinement: Some(confinement), ..self.process(lifeline) })
    }

    fn function(&self, index: usize) -> Result<CaseFunction, CallError> {
        self.functions
            .get(index)
            .copied()
            .flatten()
            .ok_or_else(|| CallError::Target(NOT_BUILT.into()))
    }

    fn hooks(&self) -> Option<Hooks<'_>> {
        self.set_hook.map(|set_hook| Hooks {
            set_hook,
            slide: self.slide,
            watchable: &self.watchable,
        })
    }

    /// The addresses in a stack trace are those in the library's file.
    pub fn run(&self, job: &RowRun, lifeline: Option<BorrowedFd<'_>>) -> Vec<Run> {
        let mut runs = self.run_here(job, lifeline);
        let addresses = runs
            .iter_mut()
            .flat_map(|run| &mut run.stack_trace)
            .flat_map(|stack_trace| &mut stack_trace.stack);
        addresses.for_each(|address| *address = address.wrapping_sub(self.slide));
        runs
    }

    /// `job` is isolated, and has a watchpoint. The next run of it in process stops a debugger there.
    pub fn stop_debugger_at(&self, job: &RowRun) {
        let stack_trace =
            self.run_here(job, None).into_iter().rev().find_map(|run| run.stack_trace);
        if let Some((stack_trace, tracer)) = stack_trace.zip(self.process(None).tracer) {
            // SAFETY: a child of this process has just left it, and in process cases run one by one.
            unsafe { stop_debugger_at(&stack_trace, tracer) };
        }
    }

    fn run_here(&self, job: &RowRun, lifeline: Option<BorrowedFd<'_>>) -> Vec<Run> {
        if !job.is_confined || self.confinement.is_none() {
            return self.run_as(job, &job.settings, self.process(lifeline));
        }
        // Only a child can be confined.
        let isolated = Settings { in_process: false, ..job.settings };
        match self.confined(lifeline) {
            Ok(process) => self.run_as(job, &isolated, process),
            Err(error) => vec![Run::not_made(error.to_string())],
        }
    }

    fn run_as(&self, job: &RowRun, settings: &Settings, process: Process<'_>) -> Vec<Run> {
        let RowRun { function, subject, script, .. } = job;
        let Ok(function) = self.function(*function) else { return vec![Run::not_made(NOT_BUILT)] };
        let caller = match (settings.watchpoint, self.call_uncaught) {
            (Some(Watchpoint::Throw), Some(uncaught)) => uncaught,
            _ => self.call,
        };
        let body = |stage: &mut Stage<'_>| {
            // SAFETY: the function was generated for this host. What its C does is what isolation is for.
            let call = |host: &Host| call_end(unsafe { caller(function, host) });
            with_default_sigpipe(|| host::perform(script, self.hooks().as_ref(), stage, call));
        };
        run(subject, settings, process, &body)
    }

    fn call_caught(&self, function: CaseFunction, host: &Host) -> CallEnd {
        // SAFETY: as in `run_as`. This is a child, whose handler of aborts the runtime falls back on,
        // and the runtime does not jump while a callback of ours is running.
        call_end(unsafe { (self.catch_abort)(function, host, callback_depth()) })
    }

    pub fn run_rows(
        &self,
        RowSeries { function, rows, scripts }: &RowSeries,
        lifeline: Option<BorrowedFd<'_>>,
    ) -> Result<Vec<Execution<Run>>, CallError> {
        let function = self.function(*function)?;
        let hooks = self.hooks();
        let process = self.confined(lifeline)?;
        let body = |index: usize, stage: &mut Stage<'_>| {
            host::perform(&scripts[index], hooks.as_ref(), stage, |host| {
                self.call_caught(function, host)
            })
        };
        Ok(with_default_sigpipe(|| run_rows(rows, process, &body))?)
    }

    pub fn screen(
        &self,
        function: usize,
        batch: &Batch,
        lifeline: Option<BorrowedFd<'_>>,
    ) -> Result<Screening, CallError> {
        let function = self.function(function)?;
        let process = self.confined(lifeline)?;
        with_default_sigpipe(|| {
            screen(batch, process, &|bundle| {
                let pointer = bundle.as_mut_ptr();
                let image = bundle.image().as_ptr_range();
                let image = image.start.addr()..image.end.addr();
                witness::begin(|| {
                    vec![GivenArea {
                        name: "bundle".into(),
                        range: image.clone(),
                        origin: pointer.addr(),
                    }]
                });
                let host = Host::silent(pointer);
                let (end, leak) = leaks::checking(&[image], || self.call_caught(function, &host));
                CallReport { end, parts: witness::take_parts(), leak }
            })
        })
    }

    pub fn that_have_run(&self, blocks: &[(u64, Mark)]) -> Vec<u64> {
        blocks
            .iter()
            .map(|&(address, _)| address)
            .filter(|&address| self.marks.has_run(address))
            .collect()
    }

    /// For calls that were made in this process, and not in a child.
    pub fn write_coverage(&self) {
        self.write_coverage.inspect(|write| write());
    }
}

/// By what one of the runtime's ways to call has returned.
fn call_end(code: c_int) -> CallEnd {
    match code {
        0 => CallEnd::Aborted,
        1 => CallEnd::Returned,
        2 => CallEnd::OutOfSteps,
        _ => CallEnd::Threw,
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
