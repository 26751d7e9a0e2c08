//! Many calls in one child, each over an image of its own between the same guards.

use std::ffi::{c_int, c_void};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::ops::Range;
use std::os::fd::AsFd;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::libc;
use nix::sys::signal::Signal;

use super::arena::{Arena, Flush, Regions, Shared};
use super::spawn::{self, LastWords};
use super::{child, corruption};
use crate::ending::Ending;
use crate::harm::Harm;
use crate::isolation::{Process, catch_panic};
use crate::limits::{HANG_TICK, MAX_SERIES_LEN, SERIES_SLICE, SLEEP_LIMIT};
use crate::memory::Area;

struct SeriesHeader {
    /// How many calls have left their answer.
    done: AtomicUsize,
    /// Where the current call's image lies in the pages.
    start: AtomicUsize,
    end: AtomicUsize,
}

/// What a call leaves for the parent.
pub(crate) type Slot = [u8; 16];

// SAFETY: it is made of atomic integers.
unsafe impl Shared for SeriesHeader {}

/// Memory for a series of up to [`MAX_SERIES_LEN`] calls.
pub(crate) struct Series(Arena<SeriesHeader>);

/// Why a child of a series is over.
pub(crate) enum Stopped {
    /// It made every call, or used its slice of time.
    ByItself,
    /// The call after the last that answered ended it.
    ByCall(Harm),
}

/// The pages in which a call's image is to lie.
pub(crate) struct Pages<'a> {
    bytes: &'a mut [u8],
    progress: &'a SeriesHeader,
}

impl<'a> Pages<'a> {
    pub fn image(self, len: usize, flush: Flush) -> &'a mut [u8] {
        let own = flush.place(len, self.bytes.len());
        self.progress.start.store(own.start, SeqCst);
        self.progress.end.store(own.end, SeqCst);
        &mut self.bytes[own]
    }
}

/// Takes what the calls print, of which only an allocator's alarm matters. No call waits for it: once
/// it is full, the rest is lost.
struct Sink(PipeReader, PipeWriter);

/// After so many calls the sink is emptied, even if none has aborted.
const CALLS_TO_A_DRAIN: usize = 32;

impl Sink {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        for end in [reader.as_fd(), writer.as_fd()] {
            fcntl(end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        Ok(Self(reader, writer))
    }

    fn drain(&self) -> Vec<u8> {
        let mut printed = Vec::new();
        // It ends in an error when the pipe is empty. A process that a call has started may never let it be.
        let _ = (&self.0).take(1 << 20).read_to_end(&mut printed);
        printed
    }

    fn ends_in_an_alarm(&self) -> bool {
        corruption::printed_alarm_len(&String::from_utf8_lossy(&self.drain())).is_some()
    }
}

/// Set before each call, and cleared by each tick of the timer.
static HAS_MOVED_ON: AtomicBool = AtomicBool::new(false);

impl Series {
    pub fn new(longest_image: usize) -> io::Result<Self> {
        Arena::new(MAX_SERIES_LEN * size_of::<Slot>(), [(Area::Image, longest_image)]).map(Self)
    }

    /// Makes the calls `indexes` in one new child, and gives the answers of those that returned.
    /// `call` also says whether it has caught an abort.
    pub fn run(
        &mut self,
        indexes: Range<usize>,
        process: Process<'_>,
        mut call: impl FnMut(usize, Pages<'_>) -> (Slot, bool),
    ) -> io::Result<(Vec<Slot>, Stopped)> {
        let Regions { record, header, .. } = self.0.parts();
        record.clear();
        header.done.store(0, SeqCst);
        let (sink, timeout) = (Sink::new()?, SERIES_SLICE + SLEEP_LIMIT);

        let child = spawn::start(
            &mut self.0,
            process,
            timeout,
            |Regions { header, spare, mut pages, .. }| {
                let (_, pages) = pages.remove(0);
                child::print_to(sink.1.as_fd())?;
                start_hang_timer()?;
                let started = Instant::now();
                let calls = || {
                    for (index, answer) in indexes.zip(spare.as_chunks_mut().0) {
                        HAS_MOVED_ON.store(true, SeqCst);
                        let (word, has_aborted) =
                            call(index, Pages { bytes: pages, progress: header });
                        if child::is_a_copy() {
                            return;
                        }
                        if has_aborted
                            && (corruption::glibc_alarm_len().is_some() || sink.ends_in_an_alarm())
                        {
                            // It is a crash, and this process is of no more use.
                            child::die_of(libc::SIGILL, None);
                        } else if index % CALLS_TO_A_DRAIN == 0 {
                            sink.drain();
                        }
                        *answer = word;
                        header.done.fetch_add(1, SeqCst);
                        if started.elapsed() > SERIES_SLICE {
                            return;
                        }
                    }
                };
                Ok(catch_panic(calls).is_some())
            },
        )?;
        let (status, []) = spawn::until_over(child, [], timeout, process)?;

        let Regions { record, header, spare, .. } = self.0.parts();
        let answers = spare.as_chunks().0.iter().take(header.done.load(SeqCst)).copied().collect();
        let (last_words, own) =
            (LastWords::of(record), header.start.load(SeqCst)..header.end.load(SeqCst));
        let access =
            last_words.fault.and_then(|fault| self.0.out_of_bounds(fault, |_, _| own.clone()));
        let ended = last_words.explain(status, access, process);
        let harm = match ended.ending {
            Ending::Signalled(libc::SIGPROF) => Some(Harm::Hangs),
            Ending::Aborted if ended.alarm_len.is_some() || sink.ends_in_an_alarm() => {
                Some(Harm::Crashes)
            }
            ending => Harm::of(&ending, ended.is_sanitizer_report),
        };
        Ok((answers, harm.map_or(Stopped::ByItself, Stopped::ByCall)))
    }
}

/// Ends the child once one call has used a whole tick of processor time. The clock on the wall
/// would blame a call for a busy machine.
fn start_hang_timer() -> nix::Result<()> {
    extern "C" fn on_tick(signal: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
        if !HAS_MOVED_ON.swap(false, SeqCst) {
            child::die_of(signal, None);
        }
    }
    child::handle(Signal::SIGPROF, on_tick)?;
    let tick = libc::timeval { tv_sec: 0, tv_usec: HANG_TICK.subsec_micros() as libc::suseconds_t };
    let timer = libc::itimerval { it_interval: tick, it_value: tick };
    // SAFETY: `timer` is valid to read, and the old value is not asked for.
    Errno::result(unsafe {
        libc::setitimer(libc::ITIMER_PROF, &raw const timer, std::ptr::null_mut())
    })
    .map(drop)
}
