//! Many calls in one child, each over memory of its own between the same guards.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::libc;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::arena::{Arena, Regions, Shared};
use super::guard_side::{self, GuardSide};
use super::output::as_text;
use super::spawn::{self, LastWords};
use super::tracer::{Coverage, CoverageClass, FeatureSet, Tracer};
use super::{child, corruption, hang_timer, stray_accesses};
use crate::ending::Ending;
use crate::harm::Harm;
use crate::isolation::stage::Areas;
use crate::isolation::{Process, SideEffects, catch_panic};
use crate::limits::{MAX_ANSWERS_LEN, SERIES_SLICE, SLEEP_LIMIT, STEPS_A_BYTE};
use crate::memory::Area;

/// After so many calls the sink is emptied, even if none has aborted.
const CALLS_TO_A_DRAIN: usize = 32;
const SINK_LEN: u64 = 1 << 20;

/// What holds for every call of a series.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeriesSettings {
    /// `None` if no features are wanted.
    pub seen: Option<FeatureSet>,
    /// How many blocks of instrumented code a call may run.
    pub steps: u64,
    /// It ends once so many calls have ended their child, or one has outlasted the timer.
    pub most_deaths: usize,
    /// Each result is wanted part by part, and not only as a digest.
    pub keeps_parts: bool,
}

/// How a call came back to a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallEnd {
    Returned,
    /// Its abort was caught.
    Aborted,
    /// Its exception was caught.
    Threw,
    /// It had used all its steps.
    OutOfSteps,
}

/// One call of a series.
#[derive(Debug, Serialize, Deserialize)]
pub struct Execution<T> {
    /// What it answered, or the harm that would end a program.
    pub answer: Result<T, Harm>,
    pub coverage: Coverage,
    /// What it tried to do outside its process.
    pub side_effects: SideEffects,
}

struct SeriesHeader {
    /// How many bytes the entries so far take.
    written: AtomicUsize,
    tracer: Tracer,
}

// SAFETY: zero is valid for each of its fields, and the parent touches them only while there is no child.
unsafe impl Shared for SeriesHeader {}

pub(crate) struct Series<'p> {
    arena: Arena<SeriesHeader>,
    settings: SeriesSettings,
    process: Process<'p>,
}

/// What one call can use.
pub(crate) struct Turn<'t, 'm> {
    pages: &'t mut Areas<'m>,
    sink: &'t Sink,
    tracer: &'t Tracer,
}

impl Turn<'_, '_> {
    /// Puts each of `contents` in the pages of its area.
    pub fn place<'c>(
        &mut self,
        contents: impl Fn(Area) -> Option<&'c [u8]>,
        side: GuardSide,
    ) -> impl Iterator<Item = (Area, &mut [u8])> {
        let tracer = self.tracer;
        self.pages.iter_mut().filter_map(move |(area, pages)| {
            let contents = contents(*area)?;
            if *area != Area::Image {
                tracer.allow_more_steps(STEPS_A_BYTE * contents.len() as u64);
            }
            let own = side.place(*area, contents.len(), pages.len());
            guard_side::remove_fence(pages);
            pages[own.clone()].copy_from_slice(contents);
            guard_side::fence(*area, pages, own.clone());
            Some((*area, &mut pages[own]))
        })
    }

    /// What has been printed since this was last asked.
    pub fn printed(&self) -> String {
        self.sink.drain()
    }

    /// What was printed up to an abort. An allocator's alarm is a crash, and ends the child.
    pub fn after_abort(&self) -> String {
        let printed = self.sink.drain();
        if corruption::glibc_alarm_len()
            .or_else(|| corruption::printed_alarm_len(&printed))
            .is_some()
        {
            child::die_of(libc::SIGILL);
        }
        printed
    }
}

/// Takes what the calls print. No call waits for it: once it is full, the rest is lost.
struct Sink(PipeReader, PipeWriter);

impl Sink {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        for end in [reader.as_fd(), writer.as_fd()] {
            fcntl(end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        // If the system refuses, less is kept.
        #[cfg(target_os = "linux")]
        let _ = fcntl(&writer, FcntlArg::F_SETPIPE_SZ(SINK_LEN as i32));
        Ok(Self(reader, writer))
    }

    fn drain(&self) -> String {
        let mut printed = Vec::new();
        // It ends in an error when the pipe is empty. A process that a call has started may never let it be.
        let _ = (&self.0).take(SINK_LEN).read_to_end(&mut printed);
        as_text(&printed)
    }
}

impl<'p> Series<'p> {
    /// `lens` are the most bytes that each area will have.
    pub fn new(
        lens: impl IntoIterator<Item = (Area, usize)>,
        settings: &SeriesSettings,
        process: Process<'p>,
    ) -> io::Result<Self> {
        Ok(Self { arena: Arena::new(MAX_ANSWERS_LEN, lens)?, settings: settings.clone(), process })
    }

    /// Makes the first of `count` calls, for one slice of time, in as few children as they let it.
    pub fn run<T: Serialize + DeserializeOwned>(
        mut self,
        count: usize,
        mut call: impl FnMut(usize, Turn<'_, '_>) -> (T, CoverageClass),
    ) -> io::Result<Vec<Execution<T>>> {
        let started = Instant::now();
        let mut entries = Vec::new();
        while entries.len() < count
            && self.settings.most_deaths > 0
            && started.elapsed() < SERIES_SLICE
        {
            let earlier = entries.len();
            let death = self.in_one_child(earlier..count, &mut call, &mut entries)?;
            if let Some(seen) = &mut self.settings.seen {
                entries[earlier..].iter().for_each(|entry| _ = seen.absorb(&entry.coverage));
            }
            if let Some(harm) = death
                && entries.len() < count
            {
                let Regions { record, header, .. } = self.arena.parts();
                entries.push(Execution {
                    answer: Err(harm),
                    coverage: header
                        .tracer
                        .end(CoverageClass::Harmed(harm as u16), self.settings.seen.as_mut()),
                    side_effects: record.side_effects.take(),
                });
                self.settings.most_deaths =
                    if harm == Harm::Hangs { 0 } else { self.settings.most_deaths - 1 };
            } else if entries.last().is_some_and(|last| last.answer.is_err())
                && entries.len() > earlier
            {
                self.settings.most_deaths -= 1;
            } else if entries.len() == earlier {
                return Err(io::Error::other(format!(
                    "the memory of one call passes the limit of {} MiB",
                    MAX_ANSWERS_LEN >> 22
                )));
            }
        }
        Ok(entries)
    }

    /// Adds an entry for each call that came back, and says how the next ended the child, if it did.
    fn in_one_child<T: Serialize + DeserializeOwned>(
        &mut self,
        indexes: std::ops::Range<usize>,
        call: &mut impl FnMut(usize, Turn<'_, '_>) -> (T, CoverageClass),
        entries: &mut Vec<Execution<T>>,
    ) -> io::Result<Option<Harm>> {
        let Self { arena, settings, process } = self;
        let Regions { record, header, .. } = arena.parts();
        record.clear();
        header.written.store(0, SeqCst);
        let sink = Sink::new()?;
        let timeout = SERIES_SLICE + SLEEP_LIMIT;
        let guarded = arena.guarded();
        let child = spawn::start(arena, *process, timeout, |regions| {
            child::print_to(sink.1.as_fd())?;
            process.tracer.inspect(|tracer| tracer.attach(&regions.header.tracer));
            child::confine(*process, sink.1.as_fd())?;
            hang_timer::start()?;
            stray_accesses::catch(guarded)?;
            Ok(catch_panic(|| make_calls(regions, &sink, *process, settings, indexes, call))
                .is_some())
        })?;
        let (status, []) = spawn::until_over(child, arena.parts().record, [], timeout, *process)?;

        let Regions { record, header, spare, .. } = arena.parts();
        let mut rest = spare.get(..header.written.load(SeqCst)).unwrap_or(&[0xff]);
        while !rest.is_empty() {
            // Only a stray write by the code under test makes bytes that are no entry.
            let Ok((entry, after)) = postcard::take_from_bytes(rest) else {
                return Ok(Some(Harm::WritesOutside));
            };
            entries.push(entry);
            rest = after;
        }
        let last_words = LastWords::of(record);
        let access = last_words.fault.and_then(|fault| arena.out_of_bounds(fault, |_, _| 0..0));
        let ended = last_words.explain(status, access, *process);
        let printed = sink.drain();
        Ok(match ended.ending {
            // Another sanitizer may take longer than a tick to write its report.
            Ending::Signalled(libc::SIGPROF) if printed.lines().any(crate::is_sanitizer_report) => {
                Some(Harm::Sanitizer)
            }
            Ending::Signalled(libc::SIGPROF) => Some(Harm::Hangs),
            Ending::Aborted
                if ended.alarm_len.or(corruption::printed_alarm_len(&printed)).is_some() =>
            {
                Some(Harm::Crashes)
            }
            ending => Harm::of(&ending, ended.is_sanitizer_report),
        })
    }
}

/// The child's part. It writes an entry for each call, until its time or its room is used up.
fn make_calls<T: Serialize>(
    Regions { record, header, spare, mut pages }: Regions<'_, SeriesHeader>,
    sink: &Sink,
    process: Process<'_>,
    settings: &mut SeriesSettings,
    indexes: std::ops::Range<usize>,
    call: &mut impl FnMut(usize, Turn<'_, '_>) -> (T, CoverageClass),
) {
    let SeriesHeader { written, tracer } = header;
    let started = Instant::now();
    let at_first = process.variables.map(|it| (it, Vec::from_iter(it.bytes())));
    let is_as_new =
        || at_first.as_ref().is_some_and(|(it, was)| it.bytes().eq(was.iter().copied()));
    for index in indexes {
        hang_timer::begin_call();
        tracer.begin(settings.steps);
        let (answer, class) = call(index, Turn { pages: &mut pages, sink, tracer });
        if child::is_a_copy() {
            return;
        }
        let reported = tracer.take_report().then_some(Harm::Sanitizer);
        let (answer, class) = match stray_accesses::take().or(reported) {
            Some(harm) => (Err(harm), CoverageClass::Harmed(harm as u16)),
            None => (Ok(answer), class),
        };
        let entry = Execution {
            answer,
            coverage: tracer.end(class, settings.seen.as_mut()),
            side_effects: record.side_effects.take(),
        };
        let Ok(bytes) = postcard::to_slice(&entry, &mut spare[written.load(SeqCst)..]) else {
            return;
        };
        written.fetch_add(bytes.len(), SeqCst);
        if index % CALLS_TO_A_DRAIN == 0 {
            sink.drain();
        }
        // A call that was stopped may have left a flag set or a lock held.
        if entry.answer.is_err() && !is_as_new() || started.elapsed() > SERIES_SLICE {
            return;
        }
    }
}
