//! Step 4: what was seen of one call.

#[cfg(feature = "library")]
pub(crate) mod lines;
pub(crate) mod result;
#[cfg(all(test, feature = "library"))]
mod tests;

use ose_engine::isolation::{Coverage, Execution, Run, SideEffects};
use ose_engine::screening::{Behaviour, digest};
use ose_engine::{Ending, Exception, Failure, Harm, Symptoms};

use self::result::{ResultPart, ResultReader};

/// Among the marks that a call has reached, that of the unchanged blocks of a changed function. Each
/// other bit stands for the changed lines of one function.
pub(crate) const NEAR_CHANGE: u64 = 1 << 63;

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
    /// All that the caller can see, if it returned and is to be compared.
    pub result: Vec<ResultPart>,
}

impl From<Behaviour> for Observation {
    fn from(behaviour: Behaviour) -> Self {
        Self { behaviour, ..Self::default() }
    }
}

impl Observation {
    /// `behaviour` is given what the call answered, or the harm with which it ended its process.
    pub(crate) fn screened<T>(
        Execution { answer, coverage, side_effects }: Execution<T>,
        behaviour: impl FnOnce(Result<T, Harm>) -> Behaviour,
    ) -> Self {
        let has_died = answer.is_err();
        Self { coverage, side_effects, has_died, ..behaviour(answer).into() }
    }

    pub(crate) fn failed(failure: Failure) -> Self {
        let behaviour = Behaviour::Failed(failure.symptoms());
        Self { failure: Some(failure), ..behaviour.into() }
    }

    /// Of a run that has refused its input. That does not excuse a leak on the way out.
    pub(crate) fn refused(run: &Run) -> Self {
        match (run.leak, &run.ending) {
            (Some(leak), _) => Self::failed(leak.problem().into()),
            (None, Ending::Threw(exception)) => threw(exception).into(),
            (None, _) => Behaviour::Aborted.into(),
        }
    }

    /// Of the `runs` of one input, for a comparison. The judge has found `failure` in them, of which
    /// only harm counts: what a case expects or lets change may be out of date.
    pub(crate) fn compared(
        runs: &[Run],
        failure: Option<Failure>,
        reader: &ResultReader<'_>,
    ) -> Self {
        let symptoms = failure.as_ref().and_then(Failure::damage).map(|damage| damage.symptoms);
        // A leak spoils no result.
        let symptoms = symptoms.filter(|it| !matches!(it.harm, Harm::TouchesMore | Harm::Leaks));
        let behaviour = match (&runs[0].ending, symptoms) {
            (Ending::Threw(exception), None | Some(Symptoms { harm: Harm::Throws, .. })) => {
                threw(exception)
            }
            (_, Some(Symptoms { harm: Harm::Aborts, .. })) => Behaviour::Aborted,
            (_, Some(symptoms)) => Behaviour::Failed(symptoms),
            (_, None) if runs[0].has_aborted() => Behaviour::Aborted,
            (_, None) => return Self::returned(runs, reader),
        };
        Self { failure, ..behaviour.into() }
    }

    fn returned(runs: &[Run], reader: &ResultReader<'_>) -> Self {
        let result = reader.parts(&runs[0]);
        let behaviour = if runs[1..].iter().all(|other| reader.parts(other) == result) {
            Behaviour::returning(digest(result.iter()), runs[0].leak.is_some())
        } else {
            Behaviour::Flaky
        };
        Self { failure: runs[0].leak.map(|leak| leak.problem().into()), result, ..behaviour.into() }
    }

    /// It took the timer to stop it, which is slow. Most hangs run out of steps before that.
    pub(crate) fn has_timed_out(&self) -> bool {
        self.has_died && self.behaviour.harm() == Some(Harm::Hangs)
    }

    /// A bit for each function of which it ran a changed line.
    pub(crate) fn changes_reached(&self) -> u64 {
        self.coverage.reached & !NEAR_CHANGE
    }
}

fn threw(exception: &Exception) -> Behaviour {
    Behaviour::Threw { exception: digest([exception].iter()), has_leaked: false }
}
