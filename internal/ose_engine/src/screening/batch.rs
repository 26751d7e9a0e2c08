//! A quick verdict on each of a function's inputs, made where the function is.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::ops::Range;

use ose_ctosc::image::Refill;
use ose_validate::image::{ContextPart, Image, ImageKind};
use serde::{Deserialize, Serialize};

use super::result::compared_contexts;
use super::{
    Behaviour, CallError, Effect, Mode, PartContent, Placement, ResultPart, can_be_read, digest,
};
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
pub type Screening = Vec<Execution<Answer>>;

/// What a call that came back has done.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub behaviour: Behaviour,
    /// Those of its result if they were asked for, and any that could not be read.
    pub parts: Vec<ResultPart>,
}

impl From<Behaviour> for Answer {
    fn from(behaviour: Behaviour) -> Self {
        Self { behaviour, parts: Vec::new() }
    }
}

/// What a call that came back tells besides its memory.
#[derive(Debug)]
pub struct CallReport {
    /// How it came back.
    pub end: CallEnd,
    /// Its value or its exception, and whatever else it has left outside the image.
    pub parts: Vec<ResultPart>,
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
    let mut after = Vec::new();
    let executions = series.run(batch.entries.len(), |index, mut turn| {
        let entry = &batch.entries[index];
        let blank = &blanks[&entry.space];
        let has_room = blank.fill(&mut before, batch, entry);
        let placed = turn.place(|_| Some(&before), GuardSide::of_input(entry.guards_start)).next();
        let (true, Some((_, image))) = (has_room, placed) else {
            return (Answer::default(), CoverageClass::Aborted);
        };
        let mut report = call(&mut WorkingBundle::new(image, &blank.subject));
        after.clear();
        after.extend_from_slice(image);
        if report.end == CallEnd::Aborted {
            turn.after_abort();
        } else if matches!(batch.mode, Mode::Comparing { .. }) {
            report.parts.extend(ResultPart::printed(&turn.printed()));
        }
        let answer = blank.judge(batch, [&before, &after], entry.givens[0].1.len(), report);
        match answer.behaviour.damage() {
            None if answer.behaviour.has_returned() => (answer, CoverageClass::Returned),
            None => (answer, CoverageClass::Aborted),
            // A generated message can pass for a broken context, which is no fault of the call.
            Some(_) if blank.subject.faults(&before).is_some() => {
                (Answer::default(), CoverageClass::Aborted)
            }
            Some(symptoms) => {
                let kind = 16 * u16::from(symptoms.spread()) + symptoms.harm as u16;
                (answer, CoverageClass::Harmed(kind))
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
        CallReport { end, mut parts, leak }: CallReport,
    ) -> Answer {
        let has_leaked = leak.is_some();
        let failed = |symptoms: Symptoms| Behaviour::Failed(symptoms.and_leak(has_leaked)).into();
        match end {
            CallEnd::OutOfSteps => return failed(Harm::Hangs.into()),
            CallEnd::Aborted => return Behaviour::Aborted.into(),
            CallEnd::Returned | CallEnd::Threw => {}
        }
        let kind = self.subject.is_vm.then_some(ImageKind::Vm);
        let mut image = Image::read(after, &batch.layout.0, kind);
        let faults = batch.tolerance.faults(std::mem::take(&mut image.report));
        let damage = faults.map(|report| Symptoms::of_image(&report));
        let damage = damage.or_else(|| self.trespass(batch, [before, after]));
        let damage = damage.filter(|_| end == CallEnd::Returned);
        let result = match (&batch.mode, damage) {
            (Mode::Judging, None) => 0,
            (Mode::Judging, Some(symptoms)) => return failed(symptoms),
            (_, Some(symptoms)) if !can_be_read(&image) => return failed(symptoms),
            (Mode::Comparing { ignored }, _) => {
                let left =
                    compared_contexts(&image, ignored).map(|(_, bundle, status)| (bundle, status));
                let result = digest([digest(left), ResultPart::digest(&parts)].iter());
                if batch.settings.keeps_parts {
                    parts.extend(ResultPart::of_image(&image, ignored));
                }
                result
            }
        };
        let behaviour = match (end, damage) {
            (CallEnd::Threw, _) => Behaviour::Threw { result, has_leaked },
            (_, Some(_)) => {
                Behaviour::Returned { result, damage, has_leaked, effect: Effect::SetStatus }
            }
            (_, None) => {
                let effect = self.effect(&image, before, stack_len);
                Behaviour::Returned { result, damage, has_leaked, effect }
            }
        };
        parts.retain(|part| batch.settings.keeps_parts || part.content == PartContent::Unread);
        Answer { behaviour, parts }
    }

    /// The harm of a call that has changed a context which is not its own.
    fn trespass(&self, batch: &Batch, [before, after]: [&[u8]; 2]) -> Option<Symptoms> {
        if before[..self.own_start] == after[..self.own_start] {
            return None;
        }
        let layout = &batch.layout.0;
        let judge =
            Judge { subject: &self.subject, may_change: &[], watched: &[], explains: false };
        let own = batch.placement.may_change(layout);
        let changed = judge.changed_contexts(layout, [before, after], &own, &[]);
        (!changed.is_empty()).then(|| Harm::TouchesMore.into())
    }

    fn effect(&self, image: &Image<'_>, before: &[u8], stack_len: usize) -> Effect {
        let working = image.part(&ContextPart::Working);
        if working.and_then(|working| image.status_of(working)).unwrap_or(0) != 0 {
            Effect::SetStatus
        } else if image.bytes[self.own_start..] == before[self.own_start..] {
            Effect::Unchanged
        } else if self.subject.is_vm {
            Effect::Changed { growth: 0 }
        } else {
            let len = working.and_then(|working| image.bundle_of(working)).map_or(0, <[u8]>::len);
            Effect::Changed { growth: len.saturating_sub(stack_len) as u16 }
        }
    }
}
