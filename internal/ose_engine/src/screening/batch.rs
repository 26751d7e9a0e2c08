//! A quick verdict on each of a function's inputs, made where the function is.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::ops::Range;

use ose_ctosc::image::Refill;
use ose_validate::image::{ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use super::behaviour::{compared_contexts, digest};
use super::{Behaviour, CallError, Effect, Mode, Placement};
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
    pub mode: Mode,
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
pub type Screening = Vec<Execution<Behaviour>>;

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
    let series = Series::new([(Area::Image, longest)], &batch.settings, process)?;
    let mut before = Vec::new();
    let executions = series.run(batch.entries.len(), |index, mut turn| {
        let entry = &batch.entries[index];
        let blank = &blanks[&entry.space];
        let has_room = blank.fill(&mut before, batch, entry);
        let placed = turn.place(|_| Some(&before), GuardSide::of_input(entry.guards_start)).next();
        let (true, Some((_, image))) = (has_room, placed) else {
            return (Behaviour::Skipped, CoverageClass::Aborted);
        };
        let report = call(&mut WorkingBundle::new(image, &blank.subject));
        let judged = match report.end {
            CallEnd::Returned => {
                blank.judge(batch, [&before, image], entry.givens[0].1.len(), &report)
            }
            CallEnd::OutOfSteps => Err(Harm::Hangs.into()),
            CallEnd::Threw => Ok(Behaviour::Threw {
                exception: digest(report.value.iter()),
                has_leaked: report.leak.is_some(),
            }),
            CallEnd::Aborted => {
                turn.after_abort();
                Ok(Behaviour::Aborted)
            }
        };
        match judged {
            Ok(behaviour) if behaviour.has_returned() => (behaviour, CoverageClass::Returned),
            Ok(refusal) => (refusal, CoverageClass::Aborted),
            // A generated message can pass for a broken context, which is no fault of the call.
            Err(_) if blank.subject.faults(&before).is_some() => {
                (Behaviour::Skipped, CoverageClass::Aborted)
            }
            Err(symptoms) => {
                let symptoms = symptoms.and_leak(report.leak.is_some());
                let kind = 16 * u16::from(symptoms.spread()) + symptoms.harm as u16;
                (Behaviour::Failed(symptoms), CoverageClass::Harmed(kind))
            }
        }
    });
    Ok(executions?)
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

    /// Makes `image` this one with the bundles of `entry` in it. `false` if they do not fit.
    fn fill(&self, image: &mut Vec<u8>, batch: &Batch, entry: &BatchEntry) -> bool {
        image.clear();
        image.extend_from_slice(self.subject.memory.image());
        entry.givens.iter().all(|(place, bundle)| {
            let refill = self.refills[*place].as_ref();
            refill.is_some_and(|refill| refill.put(image, &batch.bundles[bundle.clone()]).is_ok())
        })
    }

    fn judge(
        &self,
        batch: &Batch,
        [before, after]: [&[u8]; 2],
        stack_len: usize,
        report: &CallReport,
    ) -> Result<Behaviour, Symptoms> {
        let layout = &batch.layout.0;
        let mut image = Image::read(after, layout, self.subject.is_vm.then_some(ImageKind::Vm));
        if let Some(report) = batch.tolerance.faults(std::mem::take(&mut image.report)) {
            return Err(Symptoms::of_image(&report));
        }
        let (others_before, own_before) = before.split_at(self.own_start);
        let (others, own) = after.split_at(self.own_start);
        let judge = Judge { subject: &self.subject, may_change: &[], watched: &[] };
        if others != others_before
            && !judge
                .changed_contexts(layout, [before, after], &batch.placement.may_change(layout), &[])
                .is_empty()
        {
            return Err(Harm::TouchesMore.into());
        }

        let result = match &batch.mode {
            Mode::Judging => 0,
            Mode::Comparing { ignored } => {
                let left =
                    compared_contexts(&image, ignored).map(|(_, bundle, status)| (bundle, status));
                digest(left.chain([(&*report.value, 0)]))
            }
        };
        let working = image.part(&ContextPart::Working);
        let effect = if working.and_then(|working| image.status_of(working)).unwrap_or(0) != 0 {
            Effect::SetStatus
        } else if own == own_before {
            Effect::Unchanged
        } else if self.subject.is_vm {
            Effect::Changed { growth: 0 }
        } else {
            let len = working.and_then(|working| image.bundle_of(working)).map_or(0, <[u8]>::len);
            Effect::Changed { growth: len.saturating_sub(stack_len) as u16 }
        };
        Ok(Behaviour::Returned { result, has_leaked: report.leak.is_some(), effect })
    }
}
