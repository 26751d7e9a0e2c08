//! What instrumented code tells of a call: its edges, its comparisons and its steps.

use std::cell::Cell;
use std::ffi::c_void;
use std::io;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::ptr::NonNull;

use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::assert_c_layout;

/// The C that an instrumented library is linked with. It needs `EXPORTED`, and a function
/// `ose_verify_give_up` that ends the call.
pub fn tracer_source() -> String {
    let numbers = assert_c_layout!(
        "ose_verify_numbers",
        NumberComparison { epoch, site, width, is_fixed, sides }
    );
    let texts = assert_c_layout!("ose_verify_texts", TextComparison { epoch, site, lens, sides });
    let tracer = assert_c_layout! { "ose_verify_tracer", Tracer {
        slide, marks_len, marks, at_limit, steps_left, epoch, previous, touched_len, reached_len,
        is_first, is_reported, touched, counts, numbers, texts, reached, is_reached
    } };
    [include_str!("tracer.c"), &numbers, &texts, &tracer].concat()
}

const EDGES: usize = 32_768;
const TEXT_LEN: usize = 48;
const RAN: u16 = 0x8000;

/// A number for the blocks of which it matters whether a call ran them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(pub u16);

impl Mark {
    /// That of all other blocks.
    pub const NONE: Self = Self(0);
    pub const LAST: Self = Self(RAN - 1);
}

/// `tracer.c` is the other half. All zeros is a new one.
#[repr(C)]
pub(super) struct Tracer {
    slide: Cell<usize>,
    marks_len: Cell<usize>,
    marks: Cell<*mut c_void>,
    at_limit: Cell<Option<extern "C" fn()>>,
    steps_left: Cell<u64>,
    /// The number of the call, which each comparison is stamped with.
    epoch: Cell<u32>,
    previous: Cell<u32>,
    touched_len: Cell<u32>,
    reached_len: Cell<u32>,
    is_first: Cell<u32>,
    is_reported: Cell<u32>,
    touched: [Cell<u16>; EDGES],
    counts: [Cell<u8>; EDGES],
    numbers: [Cell<NumberComparison>; 2048],
    texts: [Cell<TextComparison>; 128],
    reached: [Cell<u16>; RAN as usize],
    is_reached: [Cell<u8>; RAN as usize],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct NumberComparison {
    epoch: u32,
    site: u32,
    width: u32,
    is_fixed: u32,
    sides: [u64; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct TextComparison {
    epoch: u32,
    site: u32,
    lens: [u32; 2],
    sides: [[u8; TEXT_LEN]; 2],
}

/// What a call did that none before it had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// Each is an edge, and a bit for how it was taken.
    pub features: Vec<(u16, u8)>,
    /// There are none unless it has features.
    pub operands: Vec<Operands>,
    /// The marks on the blocks that it ran, each once.
    pub reached: Vec<Mark>,
    pub steps_left: u64,
    /// It ran a block that no call of any target had, in this worker. That is not reproducible.
    pub is_first: bool,
}

/// Two things that were compared at `site`, and differed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operands {
    /// Of `width` bytes. If `is_fixed`, the first is a constant.
    Numbers { site: u32, width: u8, is_fixed: bool, sides: [u64; 2] },
    /// Strings, or other bytes.
    Texts { site: u32, sides: [ByteBuf; 2] },
}

impl Operands {
    pub fn site(&self) -> u32 {
        let (Self::Numbers { site, .. } | Self::Texts { site, .. }) = *self;
        site
    }
}

/// How a call ended. An edge is new for each of these apart.
#[derive(Clone, Copy)]
pub(crate) enum CoverageClass {
    Returned,
    Aborted,
    /// With a number for the kind of harm.
    Harmed(u16),
}

/// The features that calls have had so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeatureSet(ByteBuf);

impl Default for FeatureSet {
    fn default() -> Self {
        Self(vec![0; EDGES].into())
    }
}

impl FeatureSet {
    /// Adds those of `coverage`, and says whether one was new.
    pub fn absorb(&mut self, coverage: &Coverage) -> bool {
        coverage.features.iter().filter(|&&feature| self.insert(feature)).count() > 0
    }

    /// Whether `coverage` has an edge that no call has taken in any way.
    pub fn lacks_an_edge_of(&self, coverage: &Coverage) -> bool {
        coverage.features.iter().any(|&(edge, _)| self.0[usize::from(edge) % EDGES] == 0)
    }

    fn insert(&mut self, (edge, bit): (u16, u8)) -> bool {
        let known = &mut self.0[usize::from(edge) % EDGES];
        std::mem::replace(known, *known | bit) & bit == 0
    }
}

/// An entry for each word of a library's code, which its children share: a mark, and whether the
/// block that starts there has run.
#[derive(Debug)]
pub struct Marks {
    bytes: NonNull<c_void>,
    len: usize,
}

// SAFETY: it owns its mapping, to which only a child writes once it has been made.
unsafe impl Send for Marks {}
// SAFETY: as above.
unsafe impl Sync for Marks {}

impl Marks {
    /// For blocks at these addresses in the library's file, each with its mark.
    pub fn new(blocks: &[(u64, Mark)]) -> io::Result<Self> {
        let len = NonZeroUsize::MIN.saturating_add(
            blocks.iter().map(|(address, _)| *address as usize / 4).max().unwrap_or(0),
        );
        let size = len.saturating_add(len.get());
        // SAFETY: a new anonymous mapping aliases nothing, and is long enough for each block.
        unsafe {
            let bytes = mmap_anonymous(
                None,
                size,
                ProtFlags::PROT_READ | ProtFlags::PROT_WRITE,
                MapFlags::MAP_SHARED,
            )?;
            blocks.iter().for_each(|&(address, Mark(mark))| {
                bytes.cast().add(address as usize / 4).write(mark)
            });
            Ok(Self { bytes, len: len.get() })
        }
    }

    /// Whether the block at `address` has run.
    pub fn has_run(&self, address: u64) -> bool {
        let index = address as usize / 4;
        // SAFETY: the entry lies in the mapping.
        index < self.len
            && unsafe { self.bytes.cast::<u16>().add(index).read_volatile() } & RAN != 0
    }
}

impl Drop for Marks {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and each probe borrows `self`.
        let _ = unsafe { munmap(self.bytes, 2 * self.len) };
    }
}

/// The tracer of a library that is loaded in this process.
#[derive(Clone, Copy, Debug)]
pub struct TracerHandle<'a> {
    variable: *mut *const Tracer,
    slide: usize,
    marks: &'a Marks,
}

impl<'a> TracerHandle<'a> {
    /// `slide` is what the loader added to each address in the library's file.
    ///
    /// # Safety
    ///
    /// `variable` is the address of `ose_verify_tracer`, in a library that stays loaded, and that
    /// does not run once `marks` is gone.
    pub unsafe fn new(variable: *mut c_void, slide: usize, marks: &'a Marks) -> Self {
        Self { variable: variable.cast(), slide, marks }
    }

    /// Has the library write to `tracer`, which must stay mapped until this child exits.
    pub(super) fn attach(self, tracer: &Tracer) {
        // SAFETY: by the contract of `new`.
        unsafe { self.variable.write(tracer) };
        self.mark_blocks();
    }

    /// Has the library mark each block that it runs from now on, here and in any child.
    pub fn mark_blocks(self) {
        let tracer = self.tracer();
        tracer.slide.set(self.slide);
        tracer.marks.set(self.marks.bytes.as_ptr());
        tracer.marks_len.set(self.marks.len);
    }

    /// The addresses of the library's code, as far as its blocks tell. The last may be long.
    pub(super) fn code(self) -> Range<usize> {
        self.slide..self.slide + 4 * self.marks.len + 4096
    }

    fn tracer(self) -> &'static Tracer {
        // SAFETY: by the contracts of `new` and `attach`.
        unsafe { &**self.variable }
    }

    pub(super) fn after_steps(self, steps: u64, at_limit: extern "C" fn()) {
        self.tracer().at_limit.set(Some(at_limit));
        self.tracer().steps_left.set(steps);
        if steps == 0 {
            at_limit();
        }
    }
}

/// Counts the blocks that begin.
pub(super) struct Steps(&'static Cell<u64>);

// SAFETY: only a child has one, and a count that another thread spoils harms nothing.
unsafe impl Send for Steps {}
// SAFETY: as above.
unsafe impl Sync for Steps {}

impl Steps {
    pub fn from_now(tracer: TracerHandle<'_>) -> Self {
        tracer.tracer().steps_left.set(0);
        Self(&tracer.tracer().steps_left)
    }

    pub fn so_far(&self) -> u64 {
        self.0.get().wrapping_neg()
    }
}

impl Tracer {
    pub fn begin(&self, steps: u64) {
        self.steps_left.set(steps);
        self.previous.set(0);
        self.epoch.update(|epoch| epoch.wrapping_add(1));
    }

    pub fn allow_more_steps(&self, steps: u64) {
        self.steps_left.update(|left| left.saturating_add(steps));
    }

    /// Whether the last call was given up where the sanitizer would have reported it.
    pub fn take_report(&self) -> bool {
        self.is_reported.take() != 0
    }

    /// What is new in the call that has ended. With nothing `seen`, no feature is wanted.
    pub fn end(&self, class: CoverageClass, mut seen: Option<&mut FeatureSet>) -> Coverage {
        let mut coverage = Coverage {
            reached: self.take_reached(),
            steps_left: self.steps_left.get(),
            is_first: self.is_first.take() != 0,
            ..Coverage::default()
        };
        for edge in self.touched.iter().take(self.touched_len.take() as usize).map(Cell::get) {
            let feature = match (class, self.counts[usize::from(edge) % EDGES].take()) {
                (CoverageClass::Returned, count @ 0..=3) => (edge, 1 << count.saturating_sub(1)),
                (CoverageClass::Returned, 4..8) => (edge, 8),
                (CoverageClass::Returned, 8..32) => (edge, 16),
                (CoverageClass::Returned, _) => (edge, 32),
                (CoverageClass::Aborted, _) => (edge, 64),
                (CoverageClass::Harmed(kind), _) => (edge ^ kind, 128),
            };
            coverage
                .features
                .extend(seen.as_mut().is_some_and(|seen| seen.insert(feature)).then_some(feature));
        }
        if !coverage.features.is_empty() && !matches!(class, CoverageClass::Harmed(_)) {
            coverage.operands = self.operands();
        }
        coverage
    }

    fn take_reached(&self) -> Vec<Mark> {
        let marks = self.reached.iter().take(self.reached_len.take() as usize).map(Cell::get);
        marks.inspect(|&mark| self.is_reached[usize::from(mark % RAN)].set(0)).map(Mark).collect()
    }

    fn operands(&self) -> Vec<Operands> {
        let numbers =
            self.numbers.iter().map(Cell::get).filter(|each| each.epoch == self.epoch.get());
        let numbers = numbers.map(|NumberComparison { site, width, is_fixed, sides, .. }| {
            Operands::Numbers { site, width: width as u8, is_fixed: is_fixed != 0, sides }
        });
        let texts = self.texts.iter().map(Cell::get).filter(|each| each.epoch == self.epoch.get());
        let texts = texts.map(|TextComparison { site, lens, sides, .. }| Operands::Texts {
            site,
            sides: [0, 1]
                .map(|side| sides[side][..TEXT_LEN.min(lens[side] as usize)].to_vec().into()),
        });
        texts.chain(numbers).collect()
    }
}
