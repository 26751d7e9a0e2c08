//! What a run left behind.

use serde::{Deserialize, Serialize};

use super::SideEffects;
use crate::Uncertainty;
use crate::ending::Ending;
use crate::limits::MAX_WATCHED;
use crate::memory::Memory;

/// One pass through set-up, calls and tear-down.
#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending<()>,
    /// The calls that were begun. If there is none, the set-up did not get to its end.
    pub calls: Vec<Call>,
    /// What the body reported, in order.
    pub results: Vec<serde_bytes::ByteBuf>,
    /// The memory at the very end.
    pub last: Memory,
    pub output: String,
    /// Where it met its watchpoint, if it had one.
    pub stack_trace: Option<StackTrace>,
    /// What it had lost by its end, if its heap was followed.
    pub leak: Option<Leak>,
    /// What it tried to do outside its process, if it was confined.
    pub side_effects: SideEffects,
    /// Where in the output the last call began, if that was reached.
    pub(crate) last_call_output: usize,
    /// The image at the last checkpoint that found it valid.
    pub(crate) last_good: Option<serde_bytes::ByteBuf>,
    /// The address of a bad access that was not near the call's memory.
    pub(crate) stray_address: Option<usize>,
    /// A sanitizer ended it, and has said why in the output.
    pub is_sanitizer_report: bool,
    /// How much of the end of the output is the C library's alarm at corrupt memory, if it aborted so.
    pub(crate) alarm_len: Option<usize>,
    /// The memory after the last call's conditions, if it has any.
    pub(crate) after_conditions: Option<Memory>,
}

/// Blocks that a run has allocated, and that nothing points to any more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    pub blocks: usize,
    pub len: usize,
}

/// The moment at which a run met its watchpoint.
#[derive(Debug, Serialize, Deserialize)]
pub struct StackTrace {
    /// An address within the instruction that each frame was at, the innermost first.
    pub stack: Vec<u64>,
    /// How many blocks of instrumented code had begun.
    pub(crate) steps: u64,
    /// Why that may be the wrong moment.
    pub uncertainty: Option<Uncertainty>,
}

/// One call of a run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// The memory that it started from.
    pub before: Memory,
    /// The memory that it left, or that a checkpoint found invalid.
    pub after: Memory,
    /// The steps that it took, and that left the image valid.
    pub steps: usize,
    /// The same for the returns of each watched function.
    pub(crate) returns: [usize; MAX_WATCHED],
    pub(crate) has_ended: bool,
    /// Something runs between its end and the next call or the end of the run.
    pub(crate) has_tear_down: bool,
    pub(crate) stepping: Stepping,
    pub(crate) last_good: Option<Checkpoint>,
    /// The first that found the image invalid.
    pub(crate) broken: Option<Checkpoint>,
}

/// A moment within a call at which the image is validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Checkpoint {
    Step,
    /// Of the watched function with this index.
    Return(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stepping {
    #[default]
    No,
    Running,
    Finished,
    AtLimit,
}

impl Run {
    /// One that could not even be started.
    pub fn not_made(reason: impl Into<String>) -> Self {
        Self::empty(Ending::NotRun(reason.into()))
    }

    pub(super) fn empty(ending: Ending<()>) -> Self {
        Self {
            ending,
            calls: Vec::new(),
            results: Vec::new(),
            last: Memory::default(),
            output: String::new(),
            stack_trace: None,
            leak: None,
            side_effects: SideEffects::default(),
            last_call_output: 0,
            last_good: None,
            stray_address: None,
            is_sanitizer_report: false,
            alarm_len: None,
            after_conditions: None,
        }
    }

    /// Whether it aborted of its own accord, as an assertion does.
    pub fn has_aborted(&self) -> bool {
        self.ending == Ending::Aborted && !self.was_stopped_by_libc()
    }

    /// Whether an exception came out of a call, and not out of what stands around it.
    pub fn has_thrown_in_a_call(&self) -> bool {
        matches!(self.ending, Ending::Threw(_))
            && self.calls.last().is_some_and(|call| !call.has_ended)
    }

    pub(crate) fn was_stopped_by_libc(&self) -> bool {
        self.alarm_len.is_some()
    }

    /// What the C library said, if it stopped the run.
    pub(crate) fn alarm(&self) -> Option<&str> {
        let start = self.output.len().saturating_sub(self.alarm_len?);
        Some(self.output.get(start..).unwrap_or_default())
    }

    /// Whether judging both would say no more than judging one.
    #[cfg(unix)]
    pub(super) fn went_like(&self, other: &Self) -> bool {
        let state =
            |call: &Call| (call.steps, call.returns, call.has_ended, call.stepping, call.broken);
        let alike = |(left, right): (&Call, &Call)| {
            (&left.before, &left.after, state(left)) == (&right.before, &right.after, state(right))
        };
        (&self.ending, &self.results, &self.output, &self.after_conditions)
            == (&other.ending, &other.results, &other.output, &other.after_conditions)
            && self.leak == other.leak
            && self.calls.len() == other.calls.len()
            && self.calls.iter().zip(&other.calls).all(alike)
    }
}

impl Call {
    /// How many checkpoints of this kind found the image valid.
    pub(crate) fn count(&self, checkpoint: Checkpoint) -> usize {
        match checkpoint {
            Checkpoint::Step => self.steps,
            Checkpoint::Return(index) => self.returns[index],
        }
    }
}
