//! A run that did not end as it should.

use std::fmt;

use ose_validate::words::Count;

use super::Judge;
use crate::ending::{Ending, OutOfBounds};
use crate::failure::Problem;
use crate::harm::Harm;
use crate::isolation::{Leak, Run, THREAD_ENDED};
use crate::{Area, Watchpoint, sanitizer};

/// Addresses below this are taken for an offset from a null pointer, on either side of it.
const NEAR_NULL: usize = 1 << 16;

impl Judge<'_> {
    /// `who` was running when the run ended.
    pub(super) fn bad_ending(self, run: &Run, who: &str, expects_abort: bool) -> Problem {
        let what = match &run.ending {
            _ if run.is_sanitizer_report => match sanitizer::finding_in(&run.output) {
                Some(finding) => format!("drew a sanitizer's report of {finding}"),
                None => "drew a sanitizer's report".into(),
            },
            _ if run.alarm().is_some_and(|alarm| alarm.contains(THREAD_ENDED)) => {
                "ended its thread, and never returned".into()
            }
            _ if run.was_stopped_by_libc() => {
                "was stopped by the C library for corrupting memory".into()
            }
            Ending::Returned(()) => "returned before its end".into(),
            Ending::OutOfBounds(access @ OutOfBounds { area: Area::Variable(index), .. }) => {
                access.describe(format_args!("variable `{}`", self.subject.variable_names[*index]))
            }
            ending => ending.to_string(),
        };
        let place = match run.stray_address {
            Some(address) if address.cast_signed().unsigned_abs() < NEAR_NULL => {
                ", through a null pointer".into()
            }
            Some(address) => format!(", at the address {address:#x}"),
            None => String::new(),
        };
        let missed = match run.ending {
            Ending::Aborted if expects_abort => {
                ", which does not count as the abort expected of the call"
            }
            _ if expects_abort => "; expected an abort",
            _ => "",
        };
        let harm = match run.was_stopped_by_libc() {
            true => Some(Harm::Crashes),
            false => Harm::of(&run.ending, run.is_sanitizer_report),
        };
        let watchpoint = harm.map(|harm| match harm {
            Harm::Hangs => Watchpoint::Hang,
            Harm::Throws => Watchpoint::Throw,
            _ => Watchpoint::Ending,
        });
        let mut problem = Problem::new(format!("{who} {what}{place}{missed}"));
        if let Ending::OutOfBounds(access) = run.ending {
            problem.overrun = Some(self.name_of(access.area));
        }
        problem.harm(harm).watchpoint(watchpoint)
    }

    fn name_of(self, area: Area) -> String {
        match area {
            Area::Variable(index) => self.subject.variable_names[index].clone(),
            _ => area.to_string(),
        }
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", Count(self.len, "byte"), Count(self.blocks, "block"))
    }
}

impl Leak {
    /// As a failure of the run.
    pub fn problem(self) -> Problem {
        Problem::new(format!("it leaked {self}, to which nothing points any more"))
            .help(
                "if the caller is to free them, keep them in a variable from `setup`, or free them",
            )
            .harm(Harm::Leaks)
            .watchpoint(Some(Watchpoint::Leak(0)))
    }
}
