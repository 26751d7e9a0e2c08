//! A quick verdict on each of a function's inputs, made where the function is.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::ops::Range;

use ose_ctosc::image::Refill;
use ose_validate::image::{ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use super::behaviour::{contexts, digest};
use super::{CallError, Conduct, Placement, Reaction};
use crate::isolation::{
    CallEnd, CoverageClass, Execution, GuardSide, Leak, Process, Series, SeriesSettings,
    WorkingBundle,
};
use crate::subject::PortableLayout;
use crate::{Area, Harm, Judge, Place, Subject, Symptoms, Tolerance};

/// Inputs for one function in one profile.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    pub layout: PortableLayout,
    pub tolerance: Tolerance,
    pub placement: Placement,
    pub places: Vec<Place>,
    /// With `None`, nothing is compared.
    pub ignored: Option<Vec<String>>,
    pub bundles: serde_bytes::ByteBuf,
    pub entries: Vec<BatchEntry>,
    pub settings: SeriesSettings,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BatchEntry {
    /// Each is one of the batch's places, and a part of its bundles. The stack comes first.
    pub givens: Vec<(usize, Range<usize>)>,
    pub space: Option<usize>,
    pub guards_start: bool,
}

/// What became of the first inputs of a batch.
pub type Screening = Vec<Execution<(Reaction, Conduct)>>;

/// What a call that came back tells besides its memory.
#[derive(Debug)]
pub struct CallReport {
    /// How it came back.
    pub end: CallEnd,
    /// Its value or its exception, in any form.
    pub value: Vec<u8>,
    /// What it has lost.
    pub leak: Option<Leak>,
}

/// Makes the calls of `batch` for one slice of time.
pub fn screen(
    batch: &Batch,
    process: Process<'_>,
    call: &dyn Fn(&mut WorkingBundle<'_>) -> CallReport,
) -> Result<Screening, CallError> {
    let mut blanks = HashMap::new();
    for entry in &batch.entries {
        if let Vacant(vacant) = blanks.entry(entry.space) {
            vacant.insert(Blank::new(batch, entry.space)?);
        }
    }
    let longest =
        blanks.values().map(|blank| blank.subject.memory.image().len()).max().unwrap_or(0);
    let (series, mut before) =
        (Series::new([(Area::Image, longest)], &batch.settings, process)?, Vec::new());
    let entries = series.run(batch.entries.len(), |index, mut turn| {
        let BatchEntry { givens, space, guards_start } = &batch.entries[index];
        let (blank, side) = (&blanks[space], GuardSide::of_input(*guards_start));
        before.clear();
        before.extend_from_slice(blank.subject.memory.image());
        let give = |(place, bundle): &(usize, Range<usize>)| {
            blank.refills[*place].as_ref().is_some_and(|refill| {
                refill.put(&mut before, &batch.bundles[bundle.clone()]).is_ok()
            })
        };
        let has_room = givens.iter().all(give);
        let Some((_, image)) = turn.place(|_| Some(&before), side).next().filter(|_| has_room)
        else {
            return ((Reaction::Unfit, Conduct::Unfit), CoverageClass::Aborted);
        };
        let CallReport { end, value, leak } = call(&mut WorkingBundle::new(image, &blank.subject));
        let judged = match end {
            CallEnd::Returned => blank.judge(batch, [&before, image], givens[0].1.len(), &value),
            CallEnd::OutOfSteps => Err(Harm::Hangs.into()),
            CallEnd::Threw => {
                let harm = if leak.is_some() { Harm::Leaks } else { Harm::Throws };
                let conduct = Conduct::Throws(digest(value.iter()));
                return ((Reaction::Harmed(harm.into()), conduct), CoverageClass::Aborted);
            }
            CallEnd::Aborted => {
                turn.after_abort();
                return (
                    (Reaction::Harmed(Harm::Aborts.into()), Conduct::Aborts),
                    CoverageClass::Aborted,
                );
            }
        };
        match judged {
            Ok((_, Conduct::Returns(result))) if leak.is_some() => (
                (Reaction::Harmed(Harm::Leaks.into()), Conduct::Leaks(result)),
                CoverageClass::Returned,
            ),
            Ok(verdict) => (verdict, CoverageClass::Returned),
            // A generated message can pass for a broken context, which is no fault of the call.
            Err(_) if blank.subject.faults(&before).is_some() => {
                ((Reaction::Unfit, Conduct::Unfit), CoverageClass::Aborted)
            }
            Err(symptoms) => {
                let kind = 16 * u16::from(symptoms.spread()) + symptoms.harm as u16;
                ((Reaction::Harmed(symptoms), Conduct::Harms), CoverageClass::Harmed(kind))
            }
        }
    });
    Ok(entries?)
}

/// An image with nothing in it.
struct Blank {
    subject: Subject,
    /// For each of the batch's places that it has.
    refills: Vec<Option<Refill>>,
    /// Where the contexts that are the function's own begin.
    own_start: usize,
}

impl Blank {
    fn new(
        Batch { layout: PortableLayout(layout), placement, places, tolerance, .. }: &Batch,
        space: Option<usize>,
    ) -> Result<Self, CallError> {
        let subject =
            Subject { tolerance: tolerance.clone(), ..placement.new_subject(layout, space)? };
        let image = Image::read(subject.memory.image(), layout, None);
        let refill = |place: &Place| {
            Refill::find(image.bytes, layout, &place.find(&image, layout).ok()?.address)
        };
        let own_start = placement.may_change(layout)[0].find(&image, layout)?.span.start;
        Ok(Self { refills: places.iter().map(refill).collect(), subject, own_start })
    }

    fn judge(
        &self,
        batch: &Batch,
        [before, after]: [&[u8]; 2],
        stack_len: usize,
        value: &[u8],
    ) -> Result<(Reaction, Conduct), Symptoms> {
        let layout = &batch.layout.0;
        let mut image = Image::read(after, layout, self.subject.is_vm.then_some(ImageKind::Vm));
        if let Some(report) = batch.tolerance.faults(std::mem::take(&mut image.report)) {
            return Err(Symptoms::of_image(&report));
        }
        let ((others_before, own_before), (others, own)) =
            (before.split_at(self.own_start), after.split_at(self.own_start));
        let judge = Judge { subject: &self.subject, may_change: &[], watched: &[] };
        if others != others_before
            && !judge
                .changed_contexts(layout, [before, after], &batch.placement.may_change(layout), &[])
                .is_empty()
        {
            return Err(Harm::TouchesMore.into());
        }

        let left = |ignored| {
            digest(
                contexts(&image, ignored)
                    .map(|(_, bundle, status)| (bundle, status))
                    .chain([(value, 0)]),
            )
        };
        let working = image.part(&ContextPart::Working);
        let len = working
            .filter(|_| !self.subject.is_vm)
            .and_then(|working| image.bundle_of(working))
            .map_or(0, <[u8]>::len);
        let reaction = match working.and_then(|working| image.status_of(working)) {
            None | Some(0) => Reaction::Accepted {
                has_changed: own != own_before,
                growth: len.saturating_sub(stack_len) as u16,
            },
            Some(_) => Reaction::Declined,
        };
        Ok((reaction, Conduct::Returns(batch.ignored.as_deref().map_or(0, left))))
    }
}
