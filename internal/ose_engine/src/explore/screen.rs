//! A quick verdict on each of many inputs.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::ops::Range;
use std::time::Instant;

use ose_ctosc::image::Refill;
use ose_layout::Layout;
use ose_validate::image::{ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use super::{CallError, Placement};
use crate::harm::Harm;
use crate::isolation::{Flush, Process, Series, Slot, Stopped, WorkingBundle};
use crate::judge::Judge;
use crate::limits::SERIES_SLICE;
use crate::subject::{PortableLayout, Subject, Tolerance};
use crate::symptom::Symptoms;

/// Inputs for one function in one profile.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    pub(super) layout: PortableLayout,
    pub(super) tolerance: Tolerance,
    pub(super) placement: Placement,
    pub(super) stacks: serde_bytes::ByteBuf,
    pub(super) entries: Vec<BatchEntry>,
    /// See `Until::harms`.
    pub(super) stop_after: Option<(usize, Option<Harm>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BatchEntry {
    /// In the batch's stacks.
    pub stack: Range<usize>,
    pub space: Option<usize>,
    pub guards_start: bool,
}

/// The reactions to the first inputs of a batch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Screening {
    pub(super) reactions: Vec<Reaction>,
    /// The batch's, less the harms seen.
    pub(super) stop_after: Option<(usize, Option<Harm>)>,
    /// The rest is not wanted. If it is false and reactions are missing, time ran out.
    pub(super) has_stopped: bool,
}

/// What a call made of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reaction {
    /// It returned, and all is well. The stack took `growth` bytes of the free space.
    Accepted {
        has_changed: bool,
        growth: u16,
    },
    /// The same, but it set the status.
    Declined,
    /// The stack does not fit in its register, so there was no call.
    Unfit,
    Harmed(Symptoms),
}

impl Screening {
    fn push(&mut self, reaction: Reaction) {
        self.reactions.push(reaction);
        let Some(harm) = reaction.harm() else { return };
        self.has_stopped |= harm == Harm::Hangs;
        if let Some((left, wanted)) = &mut self.stop_after
            && wanted.map_or(harm != Harm::Aborts, |wanted| wanted == harm)
        {
            *left = left.saturating_sub(1);
            self.has_stopped |= *left == 0;
        }
    }
}

/// Makes the calls of `batch` for one slice of time, in as few children as they let it. `call`
/// returns false if it has caught an abort.
///
/// # Errors
///
/// There is no such image, or no child could be started.
pub fn screen(
    batch: &Batch,
    process: Process<'_>,
    call: &dyn Fn(&mut WorkingBundle<'_>) -> bool,
) -> Result<Screening, CallError> {
    let mut blanks = HashMap::new();
    for entry in &batch.entries {
        if let Vacant(vacant) = blanks.entry(entry.space) {
            vacant.insert(Blank::new(batch, entry.space)?);
        }
    }
    let longest =
        blanks.values().map(|blank| blank.subject.memory.image().len()).max().unwrap_or(0);
    let mut series = Series::new(longest)?;

    let mut screening =
        Screening { reactions: Vec::new(), stop_after: batch.stop_after, has_stopped: false };
    let (started, mut before) = (Instant::now(), Vec::new());
    while screening.reactions.len() < batch.entries.len()
        && !screening.has_stopped
        && started.elapsed() < SERIES_SLICE
    {
        let rest = screening.reactions.len()..batch.entries.len();
        let (words, stopped) = series.run(rest, process, |index, pages| {
            let BatchEntry { stack, space, guards_start } = &batch.entries[index];
            let blank = &blanks[space];
            before.clear();
            before.extend_from_slice(blank.subject.memory.image());
            if blank.refill.put(&mut before, &batch.stacks[stack.clone()]).is_err() {
                return (Reaction::Unfit.to_slot(), false);
            }
            let image =
                pages.image(before.len(), if *guards_start { Flush::Start } else { Flush::End });
            image.copy_from_slice(&before);
            let has_returned = call(&mut WorkingBundle::new(image, &blank.subject));
            let reaction = if has_returned {
                blank.reaction(batch, &before, image, stack.len())
            } else {
                Reaction::Harmed(Harm::Aborts.into())
            };
            (reaction.to_slot(), !has_returned)
        })?;
        let last = if let Stopped::ByCall(harm) = stopped {
            Some(Reaction::Harmed(harm.into()))
        } else {
            None
        };
        for reaction in words.into_iter().map(Reaction::from_slot).chain(last) {
            if !screening.has_stopped && screening.reactions.len() < batch.entries.len() {
                screening.push(reaction);
            }
        }
    }
    Ok(screening)
}

impl Reaction {
    pub fn harm(self) -> Option<Harm> {
        if let Self::Harmed(symptoms) = self { Some(symptoms.harm) } else { None }
    }

    fn to_slot(self) -> Slot {
        let mut slot = Slot::default();
        postcard::to_slice(&self, &mut slot).expect("a reaction has at most twelve bytes");
        slot
    }

    /// Only a stray write by the code under test makes bytes that are no reaction.
    fn from_slot(slot: Slot) -> Self {
        postcard::from_bytes(&slot).unwrap_or(Self::Harmed(Harm::WritesOutside.into()))
    }
}

/// An image with nothing on its stack.
struct Blank {
    subject: Subject,
    refill: Refill,
    /// Where the contexts that are the function's own begin.
    own_start: usize,
}

impl Blank {
    fn new(
        Batch { layout: PortableLayout(layout), placement, tolerance, .. }: &Batch,
        space: Option<usize>,
    ) -> Result<Self, CallError> {
        let subject = placement.new_subject(layout, space)?;
        let subject = Subject { tolerance: tolerance.clone(), ..subject };
        let image = Image::read(subject.memory.image(), layout, None);
        let address = &placement.stack(layout).find(&image, layout)?.address;
        let refill = Refill::find(image.bytes, layout, address)
            .ok_or_else(|| CallError::Input("a new image has no stack".into()))?;
        let own_start = placement.may_change(layout)[0].find(&image, layout)?.span.start;
        Ok(Self { subject, refill, own_start })
    }

    fn reaction(&self, batch: &Batch, before: &[u8], after: &[u8], stack_len: usize) -> Reaction {
        let layout = &batch.layout.0;
        let mut image = Image::read(after, layout, self.subject.is_vm.then_some(ImageKind::Vm));
        if let Some(report) = batch.tolerance.faults(std::mem::take(&mut image.report)) {
            return Reaction::Harmed(Symptoms::of_image(&report));
        }
        let ((others_before, own_before), (others, own)) =
            (before.split_at(self.own_start), after.split_at(self.own_start));
        if others != others_before && self.touches_more(batch, layout, [before, after]) {
            return Reaction::Harmed(Harm::TouchesMore.into());
        }
        let working = image.part(&ContextPart::Working);
        if working.and_then(|working| image.status_of(working)).is_some_and(|status| status != 0) {
            return Reaction::Declined;
        }
        let len = working
            .filter(|_| !self.subject.is_vm)
            .and_then(|working| image.bundle_of(working))
            .map_or(0, <[u8]>::len);
        Reaction::Accepted {
            has_changed: own != own_before,
            growth: len.saturating_sub(stack_len) as u16,
        }
    }

    fn touches_more(&self, batch: &Batch, layout: &Layout, states: [&[u8]; 2]) -> bool {
        let judge = Judge { subject: &self.subject, may_change: &[], watched: &[] };
        !judge.changed_contexts(layout, states, &batch.placement.may_change(layout), &[]).is_empty()
    }
}
