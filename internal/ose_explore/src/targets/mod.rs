//! What is explored: a function, or a case with generated values.

#[cfg(feature = "library")]
pub(crate) mod case;
#[cfg(feature = "library")]
pub(crate) mod catalogue;
pub(crate) mod function;
#[cfg(feature = "library")]
pub(crate) mod harness;
#[cfg(feature = "library")]
pub(crate) mod library_function;

use std::sync::Arc;

use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_engine::isolation::{Coverage, Execution, Run, SeriesSettings, SideEffects};
use ose_engine::screening::{CallError, Conduct, Reaction};
use ose_engine::{Failure, Harm, Site};

use crate::limits::LONG_INPUT;
use crate::observation::Behaviour;

/// It is built in one profile or more. Profile 0 is the contract: only an input that is sound there
/// goes on to the others.
pub trait Target {
    /// How many profiles have it.
    fn profiles(&self) -> usize;

    /// What its inputs are made of.
    fn shape(&self) -> Shape;

    /// A quick verdict on the first of `inputs`, of which there is one at least.
    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Answer>, CallError>;

    /// Runs one input in isolation, before the judge of any test. `None` if it does not fit.
    fn run_alone(&self, profile: usize, input: &Input) -> Result<Option<Trial>, CallError>;

    /// Runs an input that has failed once more, to see where.
    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site>;
}

/// What a target's inputs are made of.
#[derive(Clone, Debug)]
pub struct Shape {
    /// That of each value.
    pub domains: Vec<Domain>,
    /// Whether the values go in an image of libose's.
    pub is_for_libose: bool,
    /// Whether an input's free space can be chosen.
    pub may_cut_room: bool,
}

/// All that one call is given.
#[derive(Clone, Debug)]
pub struct Input {
    /// One of each domain.
    pub values: Vec<Arc<Item>>,
    /// The free space that they leave. `None` for plenty.
    pub spare: Option<usize>,
    /// The guard is flush with the start of its memory, and not the end.
    pub guards_start: bool,
}

/// What screening tells of one input.
#[derive(Debug)]
pub struct Answer {
    /// By what the target owes.
    pub reaction: Reaction,
    /// Whatever it owes.
    pub conduct: Conduct,
    pub coverage: Coverage,
    /// What it tried to do outside its process.
    pub side_effects: SideEffects,
    /// It ended its process.
    pub has_died: bool,
}

/// What running alone tells.
#[derive(Debug)]
pub struct Trial {
    /// By what the target owes. A refusal is none.
    pub failure: Option<Failure>,
    /// It does not take the input.
    pub is_refused: bool,
    /// Whatever it owes.
    pub behaviour: Behaviour,
}

impl Trial {
    /// Of `runs` that have refused their input. That does not excuse a leak on the way out.
    pub fn of_refusal(runs: &[Run], behaviour: Behaviour) -> Self {
        let failure = runs[0].leak.map(|leak| leak.problem().into());
        Self { is_refused: failure.is_none(), failure, behaviour }
    }
}

impl Input {
    /// The length of its values as text, to choose the simpler of two.
    pub fn size(&self) -> usize {
        self.values.iter().map(|value| value.to_string().len()).sum()
    }

    pub(crate) fn is_long(&self) -> bool {
        self.size() > LONG_INPUT
    }
}

impl Answer {
    /// `judge` is for a call that came back.
    pub fn of<T>(
        Execution { answer, coverage, side_effects }: Execution<T>,
        judge: impl FnOnce(T) -> (Reaction, Conduct),
    ) -> Self {
        let has_died = answer.is_err();
        let (reaction, conduct) = answer
            .map_or_else(|harm| (Reaction::Harmed(harm.into()), Conduct::of_harm(harm)), judge);
        Self { reaction, conduct, coverage, side_effects, has_died }
    }

    /// For an input that was not tried.
    pub fn unfit() -> Self {
        Self {
            reaction: Reaction::Unfit,
            conduct: Conduct::Unfit,
            coverage: Coverage::default(),
            side_effects: SideEffects::default(),
            has_died: false,
        }
    }

    /// It was slow to stop, as no hang is that runs out of steps.
    pub(crate) fn has_hung(&self) -> bool {
        self.has_died && self.reaction.harm() == Some(Harm::Hangs)
    }
}
