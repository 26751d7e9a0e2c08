//! Makes calls over some memory, and tells what became of both.

mod exit_guard;
#[cfg(unix)]
mod fork;
mod in_process;
mod journal;
mod lent;
mod run;
mod side_effects;
mod stage;
mod working_bundle;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ose_validate::words::panic_message;
use serde::{Deserialize, Serialize};

#[cfg(unix)]
pub use self::fork::{
    CallEnd, Confinement, Coverage, Execution, FeatureSet, Heap, KNOWS_THE_PROCESSOR,
    LibraryVariables, Mark, Marks, Operands, Pointee, Rows, SeriesSettings, TracerHandle,
    Variables, callback_depth, excusing, in_callback, read_memory, run_rows, stop_debugger_at,
    tracer_source,
};
#[cfg(unix)]
pub(crate) use self::fork::{CoverageClass, GuardSide, Series};
pub use self::run::{Call, Leak, Run, StackTrace};
pub(crate) use self::run::{Checkpoint, Stepping};
pub use self::side_effects::{Refusals, SideEffects};
pub use self::stage::Stage;
pub use self::working_bundle::WorkingBundle;
use crate::Watchpoint;
use crate::limits::DEFAULT_TIMEOUT;
use crate::subject::Subject;

/// glibc aborts with this when a thread is cancelled or ends itself, and the unwinding is caught.
pub(crate) const THREAD_ENDED: &str = "FATAL: exception not rethrown";

/// Which end of the image a guard page is flush with. It cannot be flush with both at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Guards {
    /// Each in turn, so the call runs twice.
    #[default]
    Both,
    /// The start: the call runs once, and may overrun the end unnoticed by up to a page.
    Start,
    /// The end: the call runs once, and may reach before the start unnoticed by up to a page.
    End,
}

/// How to make a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// For set-up, calls and tear-down together.
    pub timeout: Duration,
    pub guards: Guards,
    /// With no fork, and so with no guards or time limit.
    pub in_process: bool,
    pub calls: usize,
    /// The run is to leave a stack trace of this.
    pub watchpoint: Option<Watchpoint>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: DEFAULT_TIMEOUT,
            guards: Guards::Both,
            in_process: false,
            calls: 1,
            watchpoint: None,
        }
    }
}

/// What the engine must know of the process that it forks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Process<'a> {
    /// The code is a Rust closure, which may print or panic. Preparing for that slows a fork.
    pub runs_rust: bool,
    /// A socket that closes when nobody waits for the run any more, which then ends.
    #[cfg(unix)]
    pub lifeline: Option<std::os::fd::BorrowedFd<'a>>,
    #[cfg(not(unix))]
    #[doc = "Only Unix has one."]
    pub lifeline: Option<&'a ()>,
    /// Called when a child has finished or aborted, since its exit runs no destructors.
    pub before_exit: Option<extern "C" fn()>,
    /// The exit code with which a sanitizer ends the child.
    pub sanitizer_exit: Option<i32>,
    /// The way to follow code that is instrumented.
    #[cfg(unix)]
    pub tracer: Option<TracerHandle<'a>>,
    /// Without them, a series cannot tell that a call which was stopped has left nothing behind.
    #[cfg(unix)]
    pub variables: Option<&'a LibraryVariables>,
    /// What each child enters before it runs any code under test.
    #[cfg(unix)]
    pub confinement: Option<&'a Confinement>,
}

/// Set-up, calls and tear-down. It tells the stage which is which.
pub type Body<'a> = dyn Fn(&mut Stage<'_>) + 'a;

/// The run to judge, and then the one against the other guard if that went differently.
pub fn run(
    subject: &Subject,
    settings: &Settings,
    process: Process<'_>,
    body: &Body<'_>,
) -> Vec<Run> {
    match settings.in_process {
        #[cfg(unix)]
        false => fork::run(subject, settings, process, body)
            .unwrap_or_else(|error| vec![Run::not_made(format!("cannot isolate it: {error}"))]),
        _ => {
            let _ = process;
            vec![in_process::run(subject, settings, body)]
        }
    }
}

/// Runs `work`, and gives the message of a panic in it.
fn catch_panic(work: impl FnOnce()) -> Option<String> {
    catch_unwind(AssertUnwindSafe(work)).err().map(|payload| panic_message(&*payload).into())
}
