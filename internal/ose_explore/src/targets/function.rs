//! A function that takes a context or a VM, as a target.

use ose_ctosc::Packet;
use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_ctosc::tree::encoder::Encoder;
use ose_engine::isolation::{Run, SeriesSettings};
use ose_engine::screening::{
    Batch, BatchEntry, CallError, Conduct, Placement, Reaction, Screening, plenty_of_space,
    space_taken,
};
use ose_engine::{
    Ending, Failure, Harm, Judge, Place, PortableLayout, Site, Subject, Tolerance, Watchpoint,
};
use ose_layout::Layout;

use super::{Answer, Input, Shape, Target, Trial};
use crate::observation::Behaviour;

/// Calls one function, in each of the profiles that it is built in.
pub trait Caller {
    /// That of each profile.
    fn layouts(&self) -> &[Layout];

    fn tolerance(&self) -> &Tolerance;

    /// Calls [`screen`](super::screen) where the function is.
    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError>;

    /// Makes one call in isolation, as a test would, with `SLEEP_LIMIT` for its timeout.
    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run>;

    /// What the call of such a run returned, in words.
    fn value_of(&self, _run: &Run) -> String {
        String::new()
    }

    /// Makes that call once more, and says where it meets `watchpoint`.
    fn locate(&self, _profile: usize, _subject: &Subject, _clue: Watchpoint) -> Option<Site> {
        None
    }
}

/// An abort or an exception in the contract means that the input is not one that the function takes.
#[derive(Debug)]
pub struct FunctionTarget<C> {
    /// What calls it.
    pub caller: C,
    /// Where its stack goes.
    pub placement: Placement,
    /// Where each of an input's values goes, the stack first.
    pub places: Vec<Place>,
    /// If it is compared with another build, the addresses of the contexts that are not.
    pub ignored: Option<Vec<String>>,
}

impl<C: Caller> FunctionTarget<C> {
    /// One that is not compared.
    pub fn new(caller: C, placement: Placement) -> Self {
        Self { places: placement.places(&caller.layouts()[0]), caller, placement, ignored: None }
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
        let taken = space_taken(stack_len);
        // A register's size may be fixed, so it stays.
        input
            .spare
            .map(|spare| taken + spare)
            .or(plenty_of_space(taken))
            .filter(|_| self.placement == Placement::Context)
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
    fn profiles(&self) -> usize {
        self.caller.layouts().len()
    }

    fn shape(&self) -> Shape {
        let domains = (0..self.places.len())
            .map(|index| if index == 0 { Domain::Stack } else { Domain::Register });
        Shape {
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
    ) -> Result<Vec<Answer>, CallError> {
        let (mut encoder, mut entries) = (Encoder::default(), Vec::new());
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
            ignored: self.ignored.clone(),
            bundles: encoder.bytes.into(),
            entries,
            settings,
        };
        let answer = |entry| {
            let mut answer = Answer::of(entry, |verdict: (Reaction, Conduct)| verdict);
            if profile == 0
                && answer.conduct.is_refusal()
                && answer.reaction.harm() != Some(Harm::Leaks)
            {
                answer.reaction = Reaction::Refused;
            }
            answer
        };
        Ok(self.caller.screen(profile, &batch)?.into_iter().map(answer).collect())
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Option<Trial>, CallError> {
        let Some(subject) = self.subject(profile, input)? else { return Ok(None) };
        let runs = self.caller.run_alone(profile, &subject);
        if let Ending::NotRun(reason) = &runs[0].ending {
            return Err(CallError::Target(reason.clone()));
        }
        let may_change = [self.placement.may_change(&self.caller.layouts()[profile])];
        let failure = Judge { subject: &subject, may_change: &may_change, watched: &[] }
            .verdict(&runs, |_| vec![Vec::new()])
            .err();
        let ignored = self.ignored.as_deref().unwrap_or_default();
        let mut behaviour = Behaviour::of(&subject, &runs, failure.as_ref(), ignored, |run, _| {
            self.caller.value_of(run)
        });
        if failure.as_ref().is_some_and(|failure| failure.symptoms().harm == Harm::TouchesMore) {
            behaviour =
                Behaviour { conduct: Conduct::Harms, failure: failure.clone(), parts: Vec::new() };
        }
        let is_refused =
            profile == 0 && runs.iter().any(|run| run.has_aborted() || run.has_thrown_in_a_call());
        Ok(Some(match is_refused {
            true => Trial::of_refusal(&runs, behaviour),
            false => Trial { failure, is_refused, behaviour },
        }))
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        self.caller.locate(profile, &self.subject(profile, input).ok()??, failure.watchpoint()?)
    }
}
