//! A function that takes a context or a VM, as a target.

use ose_ctosc::Packet;
use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_ctosc::tree::encoder::Encoder;
use ose_engine::isolation::{Run, SeriesSettings};
use ose_engine::screening::{
    Answer, Batch, BatchEntry, Behaviour, CallError, Mode, Placement, ResultPart, Screening,
    plenty_of_space, space_taken,
};
use ose_engine::{
    Failure, Harm, Judge, Place, PortableLayout, Site, Subject, Tolerance, Watchpoint,
};
use ose_layout::Layout;

use super::{CONTRACT, Target, ensure_made};
use crate::inputs::{Input, InputShape};
use crate::observation::Observation;
use crate::observation::result::ResultReader;

/// Calls one function, in each of the profiles that it is built in.
pub trait Caller {
    /// That of each profile.
    fn layouts(&self) -> &[Layout];

    fn tolerance(&self) -> &Tolerance;

    /// Calls [`screen`](ose_engine::screening::screen) where the function is.
    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError>;

    /// Makes one call in isolation, as a test would, with `SLEEP_LIMIT` for its timeout.
    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run>;

    /// What the call of such a run has returned, and left outside its image.
    fn values_of(&self, _run: &Run) -> Vec<ResultPart> {
        Vec::new()
    }

    /// Makes that call once more, and says where it meets `watchpoint`.
    fn locate(&self, _profile: usize, _subject: &Subject, _watchpoint: Watchpoint) -> Option<Site> {
        None
    }
}

#[derive(Debug)]
pub struct FunctionTarget<C> {
    /// What calls it.
    pub caller: C,
    /// Where its stack goes.
    pub placement: Placement,
    /// Where each of an input's values goes, the stack first.
    pub places: Vec<Place>,
    pub mode: Mode,
}

impl<C: Caller> FunctionTarget<C> {
    /// One that is not compared.
    pub fn new(caller: C, placement: Placement) -> Self {
        Self {
            places: placement.places(&caller.layouts()[0]),
            caller,
            placement,
            mode: Mode::Judging,
        }
    }

    /// The bundles of `input`, each with its place. An empty register needs no mention.
    pub fn givens<'i>(
        &self,
        input: &'i Input,
    ) -> impl Iterator<Item = (usize, &'i Packet)> + use<'i, C> {
        input.values.iter().enumerate().filter_map(|(index, value)| match &**value {
            Item::Packet(bundle)
                if index == 0
                    || bundle.as_bundle().is_some_and(|bundle| !bundle.contents().is_empty()) =>
            {
                Some((index, bundle))
            }
            _ => None,
        })
    }

    /// The free space of the empty context. `None` for the usual.
    pub fn space(&self, input: &Input) -> Option<usize> {
        self.space_for(self.givens(input).next()?.1.encode().ok()?.len(), input)
    }

    fn space_for(&self, stack_len: usize, input: &Input) -> Option<usize> {
        // A register's size may be fixed, so it stays.
        if self.placement != Placement::Context {
            return None;
        }
        let taken = space_taken(stack_len);
        input.spare.map(|spare| taken + spare).or(plenty_of_space(taken))
    }

    /// `None` if a bundle does not fit, or makes the image invalid.
    fn subject(&self, profile: usize, input: &Input) -> Result<Option<Subject>, CallError> {
        let mut subject =
            self.placement.new_subject(&self.caller.layouts()[profile], self.space(input))?;
        subject.tolerance = self.caller.tolerance().clone();
        for (place, bundle) in self.givens(input) {
            if subject.give(&self.places[place], &bundle.encode()?).is_err() {
                return Ok(None);
            }
        }
        Ok(subject.ensure_valid().is_ok().then_some(subject))
    }
}

impl<C: Caller> Target for FunctionTarget<C> {
    fn profile_count(&self) -> usize {
        self.caller.layouts().len()
    }

    fn shape(&self) -> InputShape {
        let domains = (0..self.places.len())
            .map(|index| if index == 0 { Domain::Stack } else { Domain::Register });
        InputShape {
            domains: domains.collect(),
            is_for_libose: true,
            may_cut_room: self.placement == Placement::Context,
        }
    }

    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        let mut encoder = Encoder::default();
        let mut entries = Vec::new();
        for input in inputs {
            let mut givens = Vec::new();
            for (place, bundle) in self.givens(input) {
                let start = encoder.bytes.len();
                encoder.append(bundle)?;
                givens.push((place, start..encoder.bytes.len()));
            }
            entries.push(BatchEntry {
                space: self.space_for(givens[0].1.len(), input),
                givens,
                guards_start: input.guards_start,
            });
        }
        let batch = Batch {
            layout: PortableLayout(self.caller.layouts()[profile].clone()),
            tolerance: self.caller.tolerance().clone(),
            placement: self.placement,
            places: self.places.clone(),
            mode: self.mode.clone(),
            bundles: encoder.bytes.into(),
            entries,
            settings,
        };
        let observe = |execution| {
            Observation::screened(execution, |answer: Result<Answer, Harm>| {
                let answer = answer.unwrap_or_else(|harm| Behaviour::of_harm(harm).into());
                match self.mode {
                    Mode::Judging => answer.behaviour.judged(profile == CONTRACT).into(),
                    Mode::Comparing { .. } => answer,
                }
            })
        };
        Ok(self.caller.screen(profile, &batch)?.into_iter().map(observe).collect())
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Observation, CallError> {
        let Some(subject) = self.subject(profile, input)? else {
            return Ok(Behaviour::Skipped.into());
        };
        let runs = self.caller.run_alone(profile, &subject);
        ensure_made(&runs[0])?;
        let may_change = [self.placement.may_change(&self.caller.layouts()[profile])];
        let judge =
            Judge { subject: &subject, may_change: &may_change, watched: &[], explains: true };
        let failure = judge.verdict(&runs, |_| vec![Vec::new()]).err();
        let has_refused = runs.iter().any(|run| run.has_aborted() || run.has_thrown_in_a_call());
        Ok(match (&self.mode, failure) {
            (Mode::Judging, _) if profile == CONTRACT && has_refused => {
                Observation::refused(&runs[0])
            }
            (Mode::Judging, Some(failure)) => Observation::failed(failure),
            (Mode::Judging, None) => Behaviour::RETURNED.into(),
            (Mode::Comparing { ignored }, failure) => {
                let values = &|run: &Run, call| {
                    if call == 0 { self.caller.values_of(run) } else { Vec::new() }
                };
                let reader = ResultReader {
                    subject: &subject,
                    ignored,
                    values,
                    knows_what_may_change: true,
                };
                Observation::compared(&runs[0], failure, &reader)
            }
        })
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        self.caller.locate(profile, &self.subject(profile, input).ok()??, failure.watchpoint()?)
    }
}
