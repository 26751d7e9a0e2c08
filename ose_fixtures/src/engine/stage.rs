//! The call's side of a run: its pointer, and the notes that outlive a crash.

use std::fmt;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use ose_layout::Layout;
use ose_validate::internal::Image;

use super::Trace;
use crate::judge::Terms;
use crate::subject::{self, Subject};

/// The bundle that a call works on: `/cx`'s in a fixture.
pub struct WorkingBundle<'m> {
    image: &'m mut [u8],
    offset: Option<usize>,
    layout: Option<&'m Layout>,
}

impl WorkingBundle<'_> {
    /// The pointer that libose's functions take: to the bundle's `#`. It is valid for the whole
    /// image, so the library may read below it.
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.offset
            .map_or(std::ptr::null_mut(), |offset| self.image.as_mut_ptr().wrapping_add(offset))
    }

    /// The same pointer for a register, named as in `"stack"` or by its address.
    ///
    /// # Panics
    ///
    /// There is no such register.
    #[track_caller]
    pub fn register_ptr(&mut self, name: &str) -> *mut u8 {
        let layout = self.layout.expect("only a fixture has registers");
        let image = Image::read(self.image, layout, None);
        let start =
            subject::find(&image, layout, name).unwrap_or_else(|why| panic!("{why}")).bundle_start;
        self.image.as_mut_ptr().wrapping_add(start.expect("the register holds no bundle"))
    }

    /// The whole image, for code that works on a slice.
    pub fn image(&mut self) -> &mut [u8] {
        self.image
    }

    /// Where the bundle starts in the [`image`](Self::image).
    pub fn offset(&self) -> usize {
        self.offset.unwrap_or(0)
    }
}

impl fmt::Debug for WorkingBundle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkingBundle").field("offset", &self.offset).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    SetUp,
    Call,
    TearDown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stepping {
    #[default]
    No,
    Running,
    Finished,
    AtLimit,
    /// The last step left the image invalid.
    Broken,
}

/// Atomic, so that each note is in memory before the code that may crash. All zeros is a new one.
#[derive(Default)]
pub(super) struct Progress {
    phase: AtomicU8,
    stepping: AtomicU8,
    good_steps: AtomicUsize,
    has_before: AtomicBool,
    has_after: AtomicBool,
}

/// The image, and room for three copies of it.
pub(super) struct Memory<'m> {
    pub progress: &'m Progress,
    pub image: &'m mut [u8],
    pub copies: &'m mut [u8],
}

#[derive(Clone, Copy)]
enum Snapshot {
    Before,
    LastGood,
    After,
}

pub(super) const COPIES: usize = 3;

impl Snapshot {
    fn range(self, image: &[u8]) -> std::ops::Range<usize> {
        self as usize * image.len()..(self as usize + 1) * image.len()
    }
}

impl Progress {
    fn stepping(&self) -> Stepping {
        use Stepping::*;
        [No, Running, Finished, AtLimit, Broken]
            .get(usize::from(self.stepping.load(SeqCst)))
            .copied()
            .unwrap_or(No)
    }
}

impl Memory<'_> {
    pub fn trace(&self) -> Trace {
        let progress = self.progress;
        let copy = |copy: Snapshot| self.copies[copy.range(self.image)].to_vec();
        let good_steps = progress.good_steps.load(SeqCst);
        Trace {
            phase: [Phase::SetUp, Phase::Call]
                .get(usize::from(progress.phase.load(SeqCst)))
                .copied()
                .unwrap_or(Phase::TearDown),
            has_tear_down: progress.has_after.load(SeqCst),
            stepping: progress.stepping(),
            good_steps,
            before: progress.has_before.load(SeqCst).then(|| copy(Snapshot::Before)),
            last_good: (good_steps > 0).then(|| copy(Snapshot::LastGood)),
            after: if progress.has_after.load(SeqCst) {
                copy(Snapshot::After)
            } else {
                self.image.to_vec()
            },
            ..Trace::default()
        }
    }
}

#[doc(hidden)]
pub struct Stage<'m> {
    bundle: WorkingBundle<'m>,
    progress: &'m Progress,
    copies: &'m mut [u8],
    subject: &'m Subject,
    terms: &'m Terms,
}

impl<'m> Stage<'m> {
    pub(super) fn new(memory: &'m mut Memory<'_>, subject: &'m Subject, terms: &'m Terms) -> Self {
        let bundle = WorkingBundle {
            image: memory.image,
            offset: subject.pointer,
            layout: subject.layout.as_ref(),
        };
        Self { bundle, progress: memory.progress, copies: memory.copies, subject, terms }
    }

    pub fn bundle(&mut self) -> &mut WorkingBundle<'m> {
        &mut self.bundle
    }

    pub fn begin_call(&mut self, had_set_up: bool) {
        if had_set_up {
            self.keep(Snapshot::Before);
            self.progress.has_before.store(true, SeqCst);
        }
        self.progress.phase.store(Phase::Call as u8, SeqCst);
    }

    pub fn end_call(&mut self, has_tear_down: bool) {
        if has_tear_down {
            self.keep(Snapshot::After);
            self.progress.has_after.store(true, SeqCst);
        }
        self.progress.phase.store(Phase::TearDown as u8, SeqCst);
    }

    /// Checks the step just taken, if there was one, and says whether to take another. It only
    /// reads the image.
    pub fn next_step(&mut self, has_more: bool, limit: usize) -> bool {
        let was_running = self.progress.stepping() == Stepping::Running;
        let next = if was_running && self.subject.faults(self.bundle.image, self.terms).is_some() {
            Stepping::Broken
        } else {
            if was_running {
                self.keep(Snapshot::LastGood);
                self.progress.good_steps.fetch_add(1, SeqCst);
            }
            match has_more {
                false => Stepping::Finished,
                true if self.steps() == limit => Stepping::AtLimit,
                true => Stepping::Running,
            }
        };
        self.progress.stepping.store(next as u8, SeqCst);
        next == Stepping::Running
    }

    pub fn steps(&self) -> usize {
        self.progress.good_steps.load(SeqCst)
    }

    fn keep(&mut self, copy: Snapshot) {
        self.copies[copy.range(self.bundle.image)].copy_from_slice(self.bundle.image);
    }
}

impl fmt::Debug for Stage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stage").finish_non_exhaustive()
    }
}
