//! The oracle of a comparison: what an older build does with the same input.

use ose_engine::screening::{CallError, Conduct};
use ose_engine::search::{Oracle, Screened};

use crate::inputs::source::{Inputs, Lesson};
use crate::judge::oracle::CANDIDATES_AT_ONCE;
use crate::limits::MAX_SHRINKS;
use crate::observation::Behaviour;
use crate::run::campaign::Progress;
use crate::run::executor::{Guide, Until};
use crate::targets::{Answer, Input, Target};

/// Among the marks that a call has reached, that of the unchanged blocks of a changed function.
pub const NEAR_CHANGE: u64 = 1 << 63;

/// How a call differs from what it was. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It does harm, and did none.
    NowFails,
    /// It returns something else.
    Result,
    /// It aborts or throws, and returned.
    NowAborts,
    /// It returns, and aborted or threw.
    NowAccepts,
    /// It did harm, and does none.
    Mended,
}

impl Change {
    fn between(old: Conduct, new: Conduct) -> Option<Self> {
        use Conduct::*;
        match (old, new) {
            _ if old == new => None,
            (Unfit | Wavers, _) | (_, Unfit | Wavers) => None,
            (Harms, _) => Some(Self::Mended),
            (_, Harms) => Some(Self::NowFails),
            (Leaks(old), Returns(new)) if old == new => Some(Self::Mended),
            (Leaks(_), Returns(_) | Leaks(_)) => Some(Self::Result),
            (_, Leaks(_)) => Some(Self::NowFails),
            (Aborts, _) | (Throws(_), Returns(_)) => Some(Self::NowAccepts),
            (_, Aborts) | (Returns(_) | Leaks(_), Throws(_)) => Some(Self::NowAborts),
            (Returns(_), Returns(_)) | (Throws(_), Throws(_)) => Some(Self::Result),
        }
    }

    /// Whether it could break a caller.
    pub fn is_breaking(self) -> bool {
        self <= Self::NowAborts
    }
}

/// One target in two revisions. Each is loaded twice, at different addresses, so that a stored
/// pointer or a clock shows as a build that disagrees with itself.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// As it is now.
    pub new: [&'a dyn Target; 2],
    /// `None` if there was no such target, which is as if it had taken no input.
    pub old: Option<[&'a dyn Target; 2]>,
}

/// An input on which two builds differ, alone and in new processes.
#[derive(Clone, Debug)]
pub struct Difference {
    /// How.
    pub change: Change,
    /// The profile in which they do.
    pub profile: usize,
    /// A bit for each changed function that it runs a changed line of.
    pub reached: u64,
    /// What they are given.
    pub input: Input,
    /// `None` if there was no such target.
    pub old: Option<Behaviour>,
    /// What it does now.
    pub new: Behaviour,
}

impl Difference {
    pub(crate) fn sign(&self) -> Sign {
        Sign { change: self.change, profile: self.profile, reached: self.reached }
    }

    /// Whether the changes that this runs are enough to account for `other`.
    pub fn explains(&self, other: &Self) -> bool {
        self.sign().explains(other.sign())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sign {
    change: Change,
    profile: usize,
    reached: u64,
}

impl Sign {
    fn explains(self, other: Self) -> bool {
        self.change == other.change
            && self.reached & !other.reached == 0
            && (self.reached == 0) == (other.reached == 0)
    }
}

pub(crate) struct OtherBuild<'a> {
    pub sides: Sides<'a>,
    pub guide: &'a mut Guide,
    pub progress: &'a mut Progress,
    pub is_time: &'a dyn Fn() -> bool,
    /// Many targets show one change, so only the best of their inputs is worth it.
    pub shrinks: bool,
}

impl OtherBuild<'_> {
    /// An input that was not got to is unfit, which differs from nothing.
    fn answers(
        &self,
        target: Option<&dyn Target>,
        profile: usize,
        inputs: &[&Input],
    ) -> Result<Vec<Answer>, CallError> {
        let until = Until { deaths: usize::MAX, is_time: &|| false };
        let mut answers = target
            .map(|target| self.guide.screen(target, profile, inputs, until))
            .transpose()?
            .unwrap_or_default();
        let conduct = if target.is_some() { Conduct::Unfit } else { Conduct::Aborts };
        answers.resize_with(inputs.len(), || Answer { conduct, ..Answer::unfit() });
        Ok(answers)
    }

    /// The first load of the old build.
    fn old(&self) -> Option<&dyn Target> {
        self.sides.old.map(|[old, _]| old)
    }

    /// What each of `inputs` shows, given what the new build made of them. Only a change that
    /// `is_wanted` is tried on the second load of each build.
    fn compare(
        &self,
        profile: usize,
        inputs: &[&Input],
        new: &mut [&mut Answer],
        is_wanted: impl Fn(Sign) -> bool,
    ) -> Result<Vec<Shown>, CallError> {
        let old = self.answers(self.old(), profile, &inputs[..new.len()])?;
        // A line that was removed runs only in the old build.
        new.iter_mut()
            .zip(&old)
            .for_each(|(new, old)| new.coverage.reached |= old.coverage.reached);
        let shown =
            |(new, old): (&&mut Answer, &Answer)| match Change::between(old.conduct, new.conduct) {
                Some(change) => Shown::Change(Sign {
                    change,
                    profile,
                    reached: new.coverage.reached & !NEAR_CHANGE,
                }),
                None => Shown::Same(if old.conduct == new.conduct {
                    old.conduct
                } else {
                    Conduct::Unfit
                }),
            };
        let mut all: Vec<_> = new.iter().zip(&old).map(shown).collect();
        let doubtful: Vec<_> = (0..all.len())
            .filter(|&index| matches!(all[index], Shown::Change(sign) if is_wanted(sign)))
            .collect();
        let again: Vec<_> = doubtful.iter().map(|&index| inputs[index]).collect();
        let old_twins = self.answers(self.sides.old.map(|[_, twin]| twin), profile, &again)?;
        let twins =
            old_twins.into_iter().zip(self.answers(Some(self.sides.new[1]), profile, &again)?);
        for (index, (old_twin, twin)) in doubtful.into_iter().zip(twins) {
            if (old_twin.conduct, twin.conduct) != (old[index].conduct, new[index].conduct) {
                all[index] = Shown::Same(Conduct::Wavers);
            }
        }
        Ok(all)
    }

    /// `None` if it does not fit, or the two loads of the build disagree.
    fn alone(
        &self,
        [target, twin]: [&dyn Target; 2],
        profile: usize,
        input: &Input,
    ) -> Result<Option<Behaviour>, CallError> {
        let Some(first) = target.run_alone(profile, input)?.map(|trial| trial.behaviour) else {
            return Ok(None);
        };
        let is_steady = first.conduct == Conduct::Harms
            || twin
                .run_alone(profile, input)?
                .is_some_and(|second| second.behaviour.conduct == first.conduct);
        Ok(is_steady.then_some(first))
    }
}

#[derive(Clone, Copy)]
enum Shown {
    Change(Sign),
    Same(Conduct),
}

impl Oracle<Inputs> for OtherBuild<'_> {
    type Signature = Sign;
    type Finding = Difference;

    /// An input goes on to the other profiles only if both builds return the same in the contract.
    fn screen(&mut self, inputs: &[Input]) -> Result<Screened<Lesson, Sign>, CallError> {
        let (until, [target, _]) =
            (Until { deaths: usize::MAX, is_time: self.is_time }, self.sides.new);
        let (mut feedback, mut suspects, mut due) =
            (Vec::<Lesson>::new(), Vec::new(), Vec::from_iter(0..inputs.len()));
        let known: Vec<_> = self.progress.differences.iter().map(Difference::sign).collect();
        let is_wanted = |sign| !known.iter().any(|known| known.explains(sign));
        for profile in 0..target.profiles() {
            let tried: Vec<_> = due.iter().map(|&index| &inputs[index]).collect();
            let mut answers = self.guide.learn(target, profile, &tried, until)?;
            let shown = self.compare(
                profile,
                &tried,
                &mut Vec::from_iter(answers.iter_mut().map(|(answer, _)| answer)),
                is_wanted,
            )?;
            for ((index, (answer, is_novel)), shown) in
                std::mem::take(&mut due).into_iter().zip(answers).zip(shown)
            {
                self.progress.spent += self.guide.cost(&inputs[index], &answer) - 1;
                match shown {
                    Shown::Change(sign) => {
                        suspects.extend(is_wanted(sign).then_some((index, sign)))
                    }
                    Shown::Same(Conduct::Returns(_) | Conduct::Leaks(_)) => due.push(index),
                    Shown::Same(Conduct::Wavers) => self.progress.unstable += 1,
                    Shown::Same(Conduct::Harms) => self.progress.old_harms += 1,
                    Shown::Same(Conduct::Aborts | Conduct::Throws(_) | Conduct::Unfit) => {}
                }
                if profile == 0 {
                    feedback.push(Lesson::new(answer, is_novel, self.guide))
                } else {
                    feedback[index].add(answer, is_novel)
                }
            }
            if self.sides.old.is_none() {
                due = (0..feedback.len())
                    .filter(|&index| feedback[index].reaction.is_sound())
                    .collect();
            }
        }
        self.progress.count(inputs, &feedback);
        Ok(Screened { feedback, suspects })
    }

    fn first_with(
        &mut self,
        sign: Sign,
        candidates: &mut dyn Iterator<Item = Input>,
    ) -> Result<Option<Input>, CallError> {
        let (until, mut waiting) = (Until { deaths: 1, is_time: self.is_time }, Vec::new());
        let is_it = |other: Sign| other.change == sign.change && other.reached & !sign.reached == 0;
        loop {
            waiting.extend(candidates.take(CANDIDATES_AT_ONCE - waiting.len()));
            if waiting.is_empty() || (self.is_time)() {
                return Ok(None);
            }
            let inputs = Vec::from_iter(&waiting);
            let mut answers = self.guide.screen(self.sides.new[0], sign.profile, &inputs, until)?;
            let shown =
                self.compare(sign.profile, &inputs, &mut Vec::from_iter(&mut answers), is_it)?;
            for (input, shown) in waiting.drain(..answers.len().max(1)).zip(shown) {
                let is_within = || {
                    Ok::<_, CallError>(
                        sign.profile == 0
                            || self.answers(Some(self.sides.new[0]), 0, &[&input])?[0]
                                .conduct
                                .has_returned(),
                    )
                };
                if matches!(shown, Shown::Change(other) if is_it(other)) && is_within()? {
                    return Ok(Some(input));
                }
            }
        }
    }

    fn confirm(
        &mut self,
        Sign { profile, .. }: Sign,
        input: &Input,
    ) -> Result<Option<Difference>, CallError> {
        let (Some(mut new), old) = (
            self.alone(self.sides.new, profile, input)?,
            self.sides.old.map(|old| self.alone(old, profile, input)).transpose()?,
        ) else {
            return Ok(None);
        };
        let was = old
            .as_ref()
            .map_or(Conduct::Aborts, |old| old.as_ref().map_or(Conduct::Wavers, |old| old.conduct));
        let Some(change) = Change::between(was, new.conduct) else { return Ok(None) };
        let [target, _] = self.sides.new;
        let [before, now] =
            [self.old(), Some(target)].map(|side| self.answers(side, profile, &[input]));
        let reached = (before?[0].coverage.reached | now?[0].coverage.reached) & !NEAR_CHANGE;
        new.failure = new.failure.map(|failure| {
            let site = self.shrinks.then(|| target.locate(profile, input, &failure)).flatten();
            failure.at(site)
        });
        Ok(Some(Difference {
            change,
            profile,
            reached,
            input: input.clone(),
            old: old.flatten(),
            new,
        }))
    }

    fn signatures(found: &Difference) -> impl Iterator<Item = Sign> {
        std::iter::once(found.sign())
    }

    fn most_shrinks(&self, _: Sign) -> usize {
        if self.shrinks { MAX_SHRINKS } else { 0 }
    }
}

#[test]
fn a_leak_is_harm_that_leaves_a_result_to_compare() {
    use Conduct::{Aborts, Leaks, Returns};
    assert_eq!(Change::between(Returns(1), Leaks(1)), Some(Change::NowFails));
    assert_eq!(Change::between(Aborts, Leaks(1)), Some(Change::NowFails));
    assert_eq!(Change::between(Leaks(1), Leaks(1)), None);
    assert_eq!(Change::between(Leaks(1), Leaks(2)), Some(Change::Result));
    assert_eq!(Change::between(Leaks(1), Returns(2)), Some(Change::Result));
    assert_eq!(Change::between(Leaks(1), Returns(1)), Some(Change::Mended));
    assert_eq!(Change::between(Leaks(1), Aborts), Some(Change::NowAborts));
}
