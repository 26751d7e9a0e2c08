//! A run with no isolation, for debuggers and for platforms without `fork`.

use std::ops::Range;

use super::journal::{Journal, Notes};
use super::stage::{NoIsolation, Stage};
use super::{Body, Run, Settings, exit_guard};
use crate::ending::{Ending, OutOfBounds};
use crate::isolation::catch_panic;
use crate::limits::MARGIN_LEN;
use crate::memory::{Area, Memory};
use crate::subject::Subject;

/// Not zero, because an overrun so often writes zeros.
const UNTOUCHED: u8 = 0xa5;

/// What libose's own literals have.
const ALIGNMENT: usize = 16;

/// An area between margins in which a write is noticed.
struct WithMargins {
    area: Area,
    bytes: Vec<u8>,
    own: Range<usize>,
}

impl WithMargins {
    fn new(area: Area, contents: &[u8]) -> Self {
        let mut bytes = vec![UNTOUCHED; contents.len() + 2 * MARGIN_LEN + ALIGNMENT];
        let start = MARGIN_LEN + bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let own = start..start + contents.len();
        bytes[own.clone()].copy_from_slice(contents);
        Self { area, bytes, own }
    }

    fn overrun(&self) -> Option<OutOfBounds> {
        let mut margins = (0..self.own.start).chain(self.own.end..self.bytes.len());
        let offset = margins.find(|&index| self.bytes[index] != UNTOUCHED)? as isize
            - self.own.start as isize;
        Some(OutOfBounds {
            offset,
            area: self.area,
            area_len: self.own.len(),
            is_write: Some(true),
        })
    }
}

pub(super) fn run(subject: &Subject, settings: &Settings, body: &Body<'_>) -> Run {
    let start = &subject.memory;
    let mut areas: Vec<_> =
        start.areas().map(|(area, bytes)| WithMargins::new(area, bytes)).collect();
    let (notes, mut bytes) = (Notes::new(), vec![0; Journal::len(start, settings.calls)]);

    let own = areas.iter_mut().map(|area| (area.area, &mut area.bytes[area.own.clone()])).collect();
    let mut stage = Stage::new(
        own,
        Journal::new(&notes, &mut bytes, start),
        subject,
        settings.calls,
        &NoIsolation,
    );
    let ending = exit_guard::around(|| catch_panic(|| body(&mut stage)))
        .map_or(Ending::Returned(()), Ending::Panicked);

    let mut last = Memory::default();
    for area in &areas {
        last.set(area.area, area.bytes[area.own.clone()].to_vec());
    }
    let ending = areas.iter().find_map(WithMargins::overrun).map_or(ending, Ending::OutOfBounds);
    Journal::new(&notes, &mut bytes, start).read(ending, last, settings.calls)
}
