//! Whose fault it is when a drafted call does harm.

use ose_engine::isolation::SideEffects;
use ose_engine::screening::CallError;
use ose_engine::{Failure, Harm};

use crate::inputs::Input;
use crate::run::executor::{Executor, Until};
use crate::targets::draft::Draft;
use crate::targets::{CONTRACT, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    /// It has broken what it owes to any caller.
    Library,
    /// It survives the ordinary inputs that are most like this one, so it has accepted what it cannot
    /// handle. That holds unless it fails on any other ordinary input.
    LikelyLibrary,
    /// The same for an accessor that has run off a packet of the sort that it is for. What it does
    /// with other sorts, such as a message with no argument to read, does not count.
    LikelyAccessor,
    /// It fails on ordinary input too, and so may have a precondition.
    Caller,
    /// It was refused a system call first.
    Confinement,
    /// A call on the way to it has failed, which has a draft of its own.
    Elsewhere,
}

/// A call that has failed alone.
pub(crate) struct FailedCall<'a> {
    pub profile: usize,
    pub input: &'a Input,
    /// With its site.
    pub failure: &'a Failure,
    pub side_effects: SideEffects,
}

impl Blame {
    /// Only a draft can be at fault itself. A person has vouched for the calls of any other target.
    pub fn of(target: &dyn Target, call: &FailedCall<'_>) -> Result<Self, CallError> {
        let Some(draft) = target.draft() else { return Ok(Self::Library) };
        if let Some(blame) = Self::at_sight(draft, call) {
            return Ok(blame);
        }
        if !survives(target, call.profile, &draft.twins(call.input))? {
            return Ok(Self::Caller);
        }
        use Harm::{Hangs, ReadsOutside, Sanitizer, WritesOutside};
        let runs_off =
            matches!(call.failure.harm(), ReadsOutside | WritesOutside | Sanitizer | Hangs);
        Ok(if runs_off && draft.is_made_for(call.input) {
            Self::LikelyAccessor
        } else {
            Self::LikelyLibrary
        })
    }

    /// `None` if only the twins of the input can tell.
    fn at_sight(
        draft: &Draft,
        FailedCall { failure, side_effects, .. }: &FailedCall<'_>,
    ) -> Option<Self> {
        let Draft { code, earlier, terms, .. } = draft;
        let entered = failure.site().and_then(|site| site.stack.last()).map(|it| &it.function);
        let has_left = |names: &[String]| names.iter().any(|it| Some(&**it) == failure.overrun());
        Some(match failure.harm() {
            _ if side_effects.refused.total() > 0 => Self::Confinement,
            _ if entered.is_some_and(|it| *it != code.name && earlier.contains(it)) => {
                Self::Elsewhere
            }
            _ if has_left(&terms.told) || terms.has_no_precondition => Self::Library,
            _ if has_left(&terms.untold) => Self::Caller,
            Harm::Sanitizer if terms.has_untold_room => Self::Caller,
            Harm::InvalidImage if draft.gets_only_room() => Self::Library,
            _ => return None,
        })
    }

    pub fn is_a_finding(self) -> bool {
        self == Self::Library || self.rests_on_twins()
    }

    pub fn rests_on_twins(self) -> bool {
        matches!(self, Self::LikelyLibrary | Self::LikelyAccessor)
    }
}

/// Whether none of `inputs` does harm in the contract or in `profile`, and one at least returns.
fn survives(target: &dyn Target, profile: usize, inputs: &[Input]) -> Result<bool, CallError> {
    let mut taken = Vec::from_iter(inputs);
    for profile in [CONTRACT].into_iter().chain((profile != CONTRACT).then_some(profile)) {
        let until = Until { deaths: 1, ..Until::THE_END };
        let seen = Executor::default().screen(target, profile, &taken, until)?;
        if seen.iter().any(|it| it.behaviour.damage().is_some()) {
            return Ok(false);
        }
        let returned = taken.into_iter().zip(seen).filter(|(_, it)| it.behaviour.has_returned());
        taken = returned.map(|(input, _)| input).collect();
    }
    Ok(!taken.is_empty())
}
