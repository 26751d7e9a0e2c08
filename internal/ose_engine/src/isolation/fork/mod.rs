//! A run in a forked child, over memory between guard pages.

#![allow(unsafe_code)]

mod arena;
mod c_layout;
mod callback;
mod child;
mod confinement;
mod corruption;
mod debugger;
mod guard_side;
mod hang_timer;
mod heap;
mod memory_cap;
mod output;
mod record;
mod rows;
mod rust_runtime;
mod sanitizer_runtime;
mod series;
mod spawn;
mod stack;
mod stack_trace;
mod tracer;
mod write_log;
mod writes;

use std::io::{self, PipeWriter};
use std::os::fd::AsFd;

use self::arena::{Arena, Regions, Shared};
pub use self::callback::{callback_depth, in_callback};
pub use self::confinement::Confinement;
pub use self::debugger::stop_debugger_at;
pub(crate) use self::guard_side::GuardSide;
pub use self::heap::{Heap, Variables};
pub use self::rows::{Rows, run_rows};
pub(crate) use self::series::Series;
pub use self::series::{CallEnd, Execution, SeriesSettings};
use self::spawn::{Ended, LastWords};
pub(crate) use self::tracer::CoverageClass;
pub use self::tracer::{Coverage, FeatureSet, Marks, Operands, TracerHandle, tracer_source};
use self::write_log::WriteLog;
use super::journal::{Journal, Notes};
use super::stage::{Isolation, Stage};
use super::{Body, Guards, Process, Run, Settings};
use crate::ending::Ending;
use crate::isolation::catch_panic;
use crate::memory::Memory;
use crate::subject::Subject;
use crate::{Watchpoint, sanitizer};

// SAFETY: it is made of atomic integers, and of flags that are only ever stored as `bool`s.
unsafe impl Shared for Notes {}

pub(super) fn run(
    subject: &Subject,
    settings: &Settings,
    process: Process<'_>,
    body: &Body<'_>,
) -> io::Result<Vec<Run>> {
    let run = |side| run_once(subject, settings, process, body, side);
    let first =
        run(if settings.guards == Guards::End { GuardSide::EXACT_END } else { GuardSide::Start })?;
    if settings.guards != Guards::Both
        || subject.memory.len() == 0
        || matches!(
            first.ending,
            Ending::OutOfBounds(_) | Ending::TimedOut(_) | Ending::OutOfMemory
        )
        || first.stack_trace.is_some() && settings.watchpoint != Some(Watchpoint::Ending)
    {
        return Ok(vec![first]);
    }
    let second = run(GuardSide::of_second_run())?;
    Ok(match second.ending {
        // An access out of bounds is the likely cause of whatever else went wrong.
        Ending::OutOfBounds(_) => vec![second],
        _ if GuardSide::of_second_run().misaligns(&subject.memory) => vec![first],
        _ if first.went_like(&second) => vec![first],
        // That is no fault in itself: the image or the result may hold a pointer.
        _ => vec![first, second],
    })
}

struct InChild<'a> {
    last_call_output: &'a PipeWriter,
    runs_rust: bool,
}

impl Isolation for InChild<'_> {
    fn end_if_a_copy(&self) {
        if child::is_a_copy() {
            child::exit();
        }
    }

    fn begin_last_call(&self) {
        child::flush(self.runs_rust);
        // If it fails, the call's output counts as the set-up's, and no abort can match it.
        let _ = child::print_to(self.last_call_output.as_fd());
    }

    fn enter_call(&self, call: Option<usize>) {
        writes::enter_call(call);
    }

    fn stop(&self) {
        child::exit();
    }
}

fn run_once(
    subject: &Subject,
    settings: &Settings,
    process: Process<'_>,
    body: &Body<'_>,
    side: GuardSide,
) -> io::Result<Run> {
    let start = &subject.memory;
    let place =
        |area, pages_len| side.place(area, start.get(area).map_or(0, <[u8]>::len), pages_len);
    let lens = start.areas().map(|(area, bytes)| (area, bytes.len()));
    let log_len = WriteLog::room_for(settings.watchpoint);
    let mut arena = Arena::<Notes>::new(log_len + Journal::len(start, settings.calls), lens)?;
    for (area, pages) in arena.parts().pages {
        let own = place(area, pages.len());
        pages[own].copy_from_slice(start.get(area).unwrap_or_default());
    }

    let ((earlier, earlier_end), (later, later_end)) = (io::pipe()?, io::pipe()?);
    let child = spawn::start(
        &mut arena,
        process,
        settings.timeout,
        |Regions { record, header, spare, pages }| {
            child::print_to(earlier_end.as_fd())?;
            let own = pages.into_iter().map(|(area, pages)| {
                let own = place(area, pages.len());
                guard_side::fence(area, pages, own.clone());
                (area, &mut pages[own])
            });
            let own: Vec<_> = own.collect();
            let (log, spare) = spare.split_at_mut(log_len);
            let log = WriteLog { bytes: log, len: &record.stack_trace.write_log_len };
            settings
                .watchpoint
                .map(|watchpoint| {
                    stack_trace::follow(watchpoint, record, &own, log, settings.timeout, process)
                })
                .transpose()?;
            memory_cap::start()?;
            child::confine(process, later_end.as_fd())?;
            let isolation = InChild { last_call_output: &later_end, runs_rust: process.runs_rust };
            let mut stage = Stage::new(
                own,
                Journal::new(header, spare, start),
                subject,
                settings.calls,
                &isolation,
            );
            let panic = catch_panic(|| body(&mut stage));
            panic.iter().for_each(|message| stage.report(message.as_bytes()));
            child::flush(process.runs_rust);
            memory_cap::check();
            Ok(panic.is_some())
        },
    )?;
    drop((earlier_end, later_end));
    let (status, [earlier, later]) = spawn::until_over(
        child,
        arena.parts().record,
        [earlier, later],
        settings.timeout,
        process,
    )?;

    let last_words = LastWords::of(arena.parts().record);
    let access = last_words.fault.and_then(|fault| arena.out_of_bounds(fault, place));
    let Ended { ending, stray_address, is_sanitizer_report, alarm_len } =
        last_words.explain(status, access, process);
    let Regions { record, header, spare, pages } = arena.parts();
    let (log, spare) = spare.split_at_mut(log_len);
    let mut last = Memory::default();
    for (area, pages) in pages {
        last.set(area, pages[place(area, pages.len())].to_vec());
    }
    let mut run = Journal::new(header, spare, start).read(ending, last, settings.calls);
    let log = WriteLog { bytes: log, len: &record.stack_trace.write_log_len };
    let stack_trace = settings
        .watchpoint
        .and_then(|watchpoint| log.stack_trace(watchpoint, &run, process.tracer))
        .or_else(|| record.stack_trace.read());
    if let Ending::Panicked(message) = &mut run.ending {
        *message = String::from_utf8_lossy(&run.results.pop().unwrap_or_default()).into_owned();
    }
    let (last_call_output, mut output) = (earlier.len(), earlier + &later);
    if let Ending::OutOfBounds(_) = run.ending {
        // If a fence has stopped it, the sanitizer can only say that the byte was poisoned.
        output.truncate(sanitizer::start_of_report(&output).unwrap_or(output.len()));
    }
    let printed_alarm =
        || corruption::printed_alarm_len(&output).filter(|_| run.ending == Ending::Aborted);
    let alarm_len = alarm_len.or_else(printed_alarm);
    Ok(Run {
        last_call_output,
        output,
        stray_address,
        is_sanitizer_report,
        alarm_len,
        stack_trace,
        side_effects: record.side_effects.take(),
        ..run
    })
}
