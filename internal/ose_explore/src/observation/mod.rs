//! Step 4: what was seen of one call.

#[cfg(feature = "library")]
pub(crate) mod lines;
pub(crate) mod result;
#[cfg(all(test, feature = "library"))]
mod tests;

use std::ops::RangeInclusive;

use ose_engine::isolation::{Coverage, Execution, Mark, Run, SideEffects};
use ose_engine::screening::{Answer, Behaviour, Effect, ResultPart};
use ose_engine::{Ending, Failure, Harm, Symptoms};

use self::result::ResultReader;

/// The marks of the unchanged blocks of a changed function. If there are more blocks, some share one.
pub(crate) const NEAR_CHANGE: RangeInclusive<Mark> = Mark(1)..=Mark(2048);

/// What a target did with one input, and whatever else the way of running it could tell.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub behaviour: Behaviour,

    // Screening tells these.
    pub coverage: Coverage,
    /// What it tried to do outside its process.
    pub side_effects: SideEffects,
    /// It ended its process.
    pub has_died: bool,

    // A run alone tells these.
    /// What went wrong, explained.
    pub failure: Option<Failure>,

    /// All that the caller can see, if that is to be compared. Screening has it only if it is asked to.
    pub result: Vec<ResultPart>,
}

impl From<Behaviour> for Observation {
    fn from(behaviour: Behaviour) -> Self {
        Self { behaviour, ..Self::default() }
    }
}

impl Observation {
    /// `read` is given what the call answered, or the harm with which it ended its process.
    pub(crate) fn screened<T>(
        Execution { answer, coverage, side_effects }: Execution<T>,
        read: impl FnOnce(Result<T, Harm>) -> Answer,
    ) -> Self {
        let has_died = answer.is_err();
        let Answer { behaviour, parts } = read(answer);
        Self { behaviour, coverage, side_effects, has_died, failure: None, result: parts }
    }

    pub(crate) fn failed(failure: Failure) -> Self {
        let behaviour = Behaviour::Failed(failure.symptoms());
        Self { failure: Some(failure), ..behaviour.into() }
    }

    /// Of a run that has refused its input. That does not excuse a leak on the way out.
    pub(crate) fn refused(run: &Run) -> Self {
        match (run.leak, &run.ending) {
            (Some(leak), _) => Self::failed(leak.problem().into()),
            (None, Ending::Threw(_)) => Behaviour::Threw { result: 0, has_leaked: false }.into(),
            (None, _) => Behaviour::Aborted.into(),
        }
    }

    /// Of one `run`, for a comparison. The judge has found `failure` in it, of which only harm counts:
    /// what a case expects or lets change may be out of date.
    pub(crate) fn compared(run: &Run, failure: Option<Failure>, reader: &ResultReader<'_>) -> Self {
        let symptoms = failure.as_ref().and_then(Failure::damage).map(|damage| damage.symptoms);
        let damage = symptoms.filter(|it| match it.harm {
            Harm::TouchesMore => reader.knows_what_may_change,
            harm => !matches!(harm, Harm::Throws | Harm::Leaks),
        });
        let has_returned = run.ending == Ending::Returned(());
        let behaviour = match damage {
            Some(Symptoms { harm: Harm::Aborts, .. }) => Behaviour::Aborted,
            None if run.has_aborted() => Behaviour::Aborted,
            Some(it) if it.harm < Harm::InvalidImage || !has_returned || !reader.can_read(run) => {
                Behaviour::Failed(it)
            }
            _ => return Self::came_back(run, failure.filter(|_| damage.is_some()), damage, reader),
        };
        Self { failure, ..behaviour.into() }
    }

    fn came_back(
        run: &Run,
        failure: Option<Failure>,
        damage: Option<Symptoms>,
        reader: &ResultReader<'_>,
    ) -> Self {
        let parts = reader.parts(run);
        let result = ResultPart::digest(&parts);
        let has_leaked = run.leak.is_some();
        let has_thrown = parts.iter().any(|part| part.name.starts_with(ResultPart::EXCEPTION));
        let behaviour = match damage {
            None if has_thrown => Behaviour::Threw { result, has_leaked },
            None => Behaviour::returning(result, has_leaked),
            Some(_) => {
                Behaviour::Returned { result, damage, has_leaked, effect: Effect::SetStatus }
            }
        };
        let failure = failure.or_else(|| run.leak.map(|leak| leak.problem().into()));
        Self { failure, result: parts, ..behaviour.into() }
    }

    /// It took the timer to stop it, which is slow. Most hangs run out of steps before that.
    pub(crate) fn has_timed_out(&self) -> bool {
        self.has_died && self.behaviour.harm() == Some(Harm::Hangs)
    }
}
