//! One run in a child of its own.

use std::io::{self, PipeWriter};
use std::ops::Range;
use std::os::fd::AsFd;
use std::process::ExitStatus;
use std::time::Duration;

use super::arena::{Arena, Regions, Shared};
use super::guard_side::{self, GuardSide};
use super::spawn::{self, Ended, LastWords};
use super::write_log::WriteLog;
use super::{child, corruption, memory_cap, stack_trace, writes};
use crate::isolation::journal::{Journal, Notes};
use crate::isolation::stage::{Isolation, Stage};
use crate::isolation::{Body, Guards, Process, Run, Settings, catch_panic};
use crate::{Area, Ending, Memory, Subject, Watchpoint, sanitizer};

// SAFETY: it is made of atomic integers, and of flags that are only ever stored as `bool`s.
unsafe impl Shared for Notes {}

pub(crate) fn run(
    subject: &Subject,
    settings: &Settings,
    process: Process<'_>,
    body: &Body<'_>,
) -> io::Result<Vec<Run>> {
    let run = |side| SingleRun { subject, settings, process, side }.make(body);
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

struct SingleRun<'a> {
    subject: &'a Subject,
    settings: &'a Settings,
    process: Process<'a>,
    side: GuardSide,
}

impl SingleRun<'_> {
    /// Where the bytes of `area` lie in its pages.
    fn place(&self, area: Area, pages_len: usize) -> Range<usize> {
        self.side.place(area, self.subject.memory.get(area).map_or(0, <[u8]>::len), pages_len)
    }

    /// The log of writes takes the start of the arena's spare bytes, and the journal the rest.
    fn log_len(&self) -> usize {
        WriteLog::room_for(self.settings.watchpoint)
    }

    fn make(&self, body: &Body<'_>) -> io::Result<Run> {
        let Self { subject: Subject { memory: start, .. }, settings, process, .. } = *self;
        let lens = start.areas().map(|(area, bytes)| (area, bytes.len()));
        let mut arena = Arena::new(self.log_len() + Journal::len(start, settings.calls), lens)?;
        for (area, pages) in arena.parts().pages {
            let own = self.place(area, pages.len());
            pages[own].copy_from_slice(start.get(area).unwrap_or_default());
        }
        // What the last call prints has a pipe of its own.
        let (earlier, earlier_end) = io::pipe()?;
        let (later, later_end) = io::pipe()?;
        let child = spawn::start(&mut arena, process, settings.timeout, |regions| {
            child::print_to(earlier_end.as_fd())?;
            self.in_child(regions, &later_end, body)
        })?;
        drop((earlier_end, later_end));
        let record = arena.parts().record;
        let (status, outputs) =
            spawn::until_over(child, record, [earlier, later], settings.timeout, process)?;
        Ok(self.read(&mut arena, status, outputs))
    }

    /// Says whether `body` panicked.
    fn in_child(
        &self,
        regions: Regions<'_, Notes>,
        last_call_output: &PipeWriter,
        body: &Body<'_>,
    ) -> io::Result<bool> {
        let Self { subject, settings, process, .. } = *self;
        let Regions { record, header, spare, pages } = regions;
        let mut areas = Vec::new();
        for (area, pages) in pages {
            let own = self.place(area, pages.len());
            guard_side::fence(area, pages, own.clone());
            areas.push((area, &mut pages[own]));
        }
        let (log, spare) = spare.split_at_mut(self.log_len());
        if let Some(watchpoint) = settings.watchpoint {
            let log = WriteLog { bytes: log, len: &record.stack_trace.write_log_len };
            stack_trace::follow(watchpoint, record, &areas, log, settings.timeout, process)?;
        }
        memory_cap::start()?;
        child::confine(process, last_call_output.as_fd())?;
        let isolation = InChild { last_call_output, runs_rust: process.runs_rust };
        let journal = Journal::new(header, spare, &subject.memory);
        let mut stage = Stage::new(areas, journal, subject, settings.calls, &isolation);
        let panic = catch_panic(|| body(&mut stage));
        panic.iter().for_each(|message| stage.report(message.as_bytes()));
        child::flush(process.runs_rust);
        memory_cap::check();
        Ok(panic.is_some())
    }

    /// What a child that has ended with `status` has left in `arena`, and printed.
    fn read(
        &self,
        arena: &mut Arena<Notes>,
        status: Result<ExitStatus, Duration>,
        [earlier, later]: [String; 2],
    ) -> Run {
        let Self { subject, settings, process, .. } = *self;
        let last_words = LastWords::of(arena.parts().record);
        let access = last_words
            .fault
            .and_then(|fault| arena.out_of_bounds(fault, |area, len| self.place(area, len)));
        let Ended { ending, stray_address, is_sanitizer_report, alarm_len } =
            last_words.explain(status, access, process);
        let Regions { record, header, spare, pages } = arena.parts();
        let (log, spare) = spare.split_at_mut(self.log_len());
        let mut last = Memory::default();
        for (area, pages) in pages {
            last.set(area, pages[self.place(area, pages.len())].to_vec());
        }
        let mut run = Run {
            last_call_output: earlier.len(),
            output: earlier + &later,
            stray_address,
            is_sanitizer_report,
            alarm_len,
            side_effects: record.side_effects.take(),
            ..Journal::new(header, spare, &subject.memory).read(ending, last, settings.calls)
        };
        let log = WriteLog { bytes: log, len: &record.stack_trace.write_log_len };
        run.stack_trace = settings
            .watchpoint
            .and_then(|watchpoint| log.stack_trace(watchpoint, &run, process.tracer))
            .or_else(|| record.stack_trace.read());
        match &mut run.ending {
            Ending::Panicked(message) => {
                *message =
                    String::from_utf8_lossy(&run.results.pop().unwrap_or_default()).into_owned();
            }
            // If a fence has stopped it, the sanitizer can only say that the byte was poisoned.
            Ending::OutOfBounds(_) => {
                run.output
                    .truncate(sanitizer::start_of_report(&run.output).unwrap_or(run.output.len()));
            }
            Ending::Aborted if alarm_len.is_none() => {
                run.alarm_len = corruption::printed_alarm_len(&run.output)
            }
            _ => {}
        }
        run
    }
}
