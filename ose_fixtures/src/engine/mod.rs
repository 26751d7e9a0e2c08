//! The one engine: runs a call over an image, and tells what became of both.

mod exit_guard;
#[cfg(unix)]
mod fork;
mod in_process;
mod stage;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

pub(crate) use self::stage::{Phase, Stepping};
pub use self::stage::{Stage, WorkingBundle};
use crate::Ending;
use crate::judge::Terms;
use crate::limits::DEFAULT_TIMEOUT;
use crate::subject::Subject;

/// Which end of the image a guard page is flush with. It cannot be flush with both at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

#[derive(Clone, Debug)]
#[cfg_attr(not(unix), allow(dead_code))]
pub(crate) struct Settings {
    pub timeout: Duration,
    pub guards: Guards,
    pub in_process: bool,
    /// The call is a Rust closure, which may print or panic. Preparing for that slows a fork.
    pub is_rust: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { timeout: DEFAULT_TIMEOUT, guards: Guards::Both, in_process: false, is_rust: false }
    }
}

/// Set-up, call and tear-down. It returns the call's result, serialised.
type Body<'a> = dyn Fn(&mut Stage<'_>) -> Vec<u8> + 'a;

struct Job<'a> {
    subject: &'a Subject,
    terms: &'a Terms,
    body: &'a Body<'a>,
}

/// What a run left behind.
#[derive(Default)]
pub(crate) struct Trace {
    /// How far it got.
    pub phase: Phase,
    pub has_tear_down: bool,
    pub stepping: Stepping,
    /// The steps that left the image valid.
    pub good_steps: usize,
    /// The image after set-up, if there was any.
    pub before: Option<Vec<u8>>,
    /// The image after the last good step, if there was one.
    pub last_good: Option<Vec<u8>>,
    pub after: Vec<u8>,
    pub output: String,
    /// The address of a bad access that was not near the image.
    pub stray_address: Option<usize>,
}

pub(crate) struct Run {
    /// The result is serialised.
    pub ending: Ending<Vec<u8>>,
    pub trace: Trace,
}

impl Run {
    pub fn not_made(reason: impl Into<String>) -> Self {
        Self { ending: Ending::NotRun(reason.into()), trace: Trace::default() }
    }
}

/// The run to judge, and the one against the other guard if that went differently.
pub(crate) fn run(
    subject: &Subject,
    terms: &Terms,
    settings: &Settings,
    body: &Body<'_>,
) -> (Run, Option<Run>) {
    let job = Job { subject, terms, body };
    match settings.in_process {
        #[cfg(unix)]
        false => fork::run(&job, settings)
            .unwrap_or_else(|error| (Run::not_made(format!("cannot isolate it: {error}")), None)),
        _ => (in_process::run(&job), None),
    }
}

impl Job<'_> {
    /// The result, or the message of a panic.
    fn perform(&self, memory: &mut stage::Memory<'_>) -> Result<Vec<u8>, String> {
        let mut stage = Stage::new(memory, self.subject, self.terms);
        catch_unwind(AssertUnwindSafe(|| (self.body)(&mut stage)))
            .map_err(|payload| panic_message(&*payload))
    }
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("(not a text)").into()
}

pub(crate) fn signal_name(signal: i32) -> String {
    #[cfg(unix)]
    if let Ok(signal) = nix::sys::signal::Signal::try_from(signal) {
        return signal.to_string();
    }
    format!("signal {signal}")
}
