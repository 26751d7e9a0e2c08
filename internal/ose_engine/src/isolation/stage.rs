//! The body's side of a run: its memory, and how it says where it has got to.

use std::sync::atomic::Ordering::SeqCst;

use super::WorkingBundle;
use super::journal::{CallNotes, Journal, Snapshot};
use super::lent::Lent;
use super::run::{Checkpoint, Leak, Stepping};
use crate::ending::Exception;
use crate::memory::Area;
use crate::subject::Subject;

/// What only a forked child does. In process each does nothing.
pub(super) trait Isolation {
    /// Ends a process that the code under test has forked, whose notes must not count.
    fn end_if_a_copy(&self) {}
    /// Keeps what is printed from now on apart from what came before.
    fn begin_last_call(&self) {}
    /// The call with this index begins, or with `None` has ended.
    fn enter_call(&self, _: Option<usize>) {}
    /// Ends the run, about which there is no more to learn.
    fn stop(&self) {}
}

pub(super) struct NoIsolation;

impl Isolation for NoIsolation {}

pub(super) type Areas<'m> = Vec<(Area, &'m mut [u8])>;

/// The memory of one run, and its journal.
pub struct Stage<'m> {
    bundle: WorkingBundle<'m>,
    /// Each area but the image, in order.
    others: Vec<(Area, Lent<'m>)>,
    journal: Journal<'m>,
    subject: &'m Subject,
    isolation: &'m dyn Isolation,
    calls: usize,
    calls_begun: usize,
    /// A checkpoint has failed, so later ones must not overwrite what it kept.
    is_broken: bool,
}

impl<'m> Stage<'m> {
    pub(super) fn new(
        mut others: Areas<'m>,
        journal: Journal<'m>,
        subject: &'m Subject,
        calls: usize,
        isolation: &'m dyn Isolation,
    ) -> Self {
        let image = others.extract_if(.., |(area, _)| *area == Area::Image).next();
        let bundle = WorkingBundle::new(image.map_or(&mut [], |(_, bytes)| bytes), subject);
        Self {
            bundle,
            others: others.into_iter().map(|(area, bytes)| (area, Lent::new(bytes))).collect(),
            journal,
            subject,
            isolation,
            calls,
            calls_begun: 0,
            is_broken: false,
        }
    }

    /// The image, and the call's pointer into it.
    pub fn bundle(&mut self) -> &mut WorkingBundle<'m> {
        &mut self.bundle
    }

    /// One area of the call's memory. It is empty if the call has none.
    pub fn area(&mut self, area: Area) -> &mut [u8] {
        match self.others.iter_mut().find(|(each, _)| *each == area) {
            Some((_, bytes)) => bytes,
            None if area == Area::Image => &mut self.bundle.image,
            None => &mut [],
        }
    }

    /// The same for C to keep. It stays valid for the whole run.
    pub fn area_ptr(&self, area: Area) -> *mut [u8] {
        match self.others.iter().find(|(each, _)| *each == area) {
            Some((_, bytes)) => bytes.pointer(),
            None if area == Area::Image => self.bundle.image.pointer(),
            None => &mut [],
        }
    }

    /// The set-up, or what followed the last call, is over.
    pub fn begin_call(&mut self) {
        self.isolation.end_if_a_copy();
        // Code that jumps back could begin more calls than there is room for.
        assert!(self.calls_begun < self.calls, "the code began a call twice");
        self.keep(Snapshot::Before(self.calls_begun));
        self.calls_begun += 1;
        if self.calls_begun == self.calls {
            self.isolation.begin_last_call();
        }
        self.journal.notes.calls_begun.store(self.calls_begun, SeqCst);
        self.isolation.enter_call(Some(self.calls_begun - 1));
    }

    /// The call has returned. What runs from here to the next call is a tear-down, if it has any.
    pub fn end_call(&mut self, has_tear_down: bool) {
        let Some((index, notes)) = self.current_call() else { return };
        self.isolation.enter_call(None);
        if notes.broken.get().is_none() {
            self.keep(Snapshot::After(index));
        }
        notes.has_tear_down.store(has_tear_down, SeqCst);
        notes.has_ended.store(true, SeqCst);
    }

    /// A condition has been evaluated. What it left is kept, since a tear-down may wreck that.
    pub fn end_condition(&mut self) {
        self.isolation.end_if_a_copy();
        if self.calls_begun == self.calls {
            self.keep(Snapshot::AfterConditions);
            self.journal.notes.has_conditions.store(true, SeqCst);
        }
    }

    /// Hands `result` to whoever judges the run.
    pub fn report(&mut self, result: &[u8]) {
        self.isolation.end_if_a_copy();
        self.journal.add_result(result);
    }

    /// The run has lost these blocks.
    pub fn note_leak(&mut self, leak: Leak) {
        self.isolation.end_if_a_copy();
        self.journal.notes.set_leak(leak);
    }

    /// The body has been left by `exception`.
    pub fn end_by(&mut self, exception: &Exception) {
        self.report(&postcard::to_allocvec(exception).unwrap_or_default());
        self.journal.notes.has_thrown.store(true, SeqCst);
    }

    /// Checks the step just taken, if there was one, and says whether to take another.
    pub fn next_step(&mut self, has_more: bool, limit: usize) -> bool {
        let Some((_, notes)) = self.current_call() else { return false };
        if notes.stepping() == Stepping::Running && !self.check(Checkpoint::Step) {
            return false;
        }
        let next = match has_more {
            false => Stepping::Finished,
            true if self.steps() == limit => Stepping::AtLimit,
            true => Stepping::Running,
        };
        notes.set_stepping(next);
        next == Stepping::Running
    }

    /// How many steps of the last call have left the image valid.
    pub fn steps(&self) -> usize {
        self.journal.notes.calls[self.calls_begun.saturating_sub(1)]
            .count(Checkpoint::Step)
            .load(SeqCst)
    }

    /// Checks the image after a return of watched function `index`. Outside a call it does nothing.
    pub fn watched_returned(&mut self, index: usize) {
        if !self.check(Checkpoint::Return(index)) {
            self.isolation.stop();
        }
    }

    /// The call that is under way.
    fn current_call(&self) -> Option<(usize, &'m CallNotes)> {
        self.isolation.end_if_a_copy();
        let index = self.calls_begun.checked_sub(1)?;
        let notes = &self.journal.notes.calls[index];
        (!notes.has_ended.load(SeqCst)).then_some((index, notes))
    }

    /// Whether the image has been valid at every checkpoint, this one included.
    fn check(&mut self, checkpoint: Checkpoint) -> bool {
        if self.is_broken {
            return false;
        }
        let Some((index, notes)) = self.current_call() else { return true };
        self.is_broken = self.subject.faults(&self.bundle.image).is_some();
        if self.is_broken {
            self.keep(Snapshot::After(index));
            notes.broken.set(checkpoint);
        } else {
            self.keep(Snapshot::LastGood);
            notes.count(checkpoint).fetch_add(1, SeqCst);
            notes.last_good.set(checkpoint);
        }
        !self.is_broken
    }

    fn keep(&mut self, snapshot: Snapshot) {
        let others = self.others.iter().map(|(_, bytes)| &**bytes);
        self.journal.keep(snapshot, [&*self.bundle.image].into_iter().chain(others));
    }
}
