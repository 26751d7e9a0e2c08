//! The differences that one change accounts for, as one.

use ose_engine::screening::CallError;

use crate::compare::change::DifferingInput;
use crate::compare::{ChangeSearch, TargetPair, Twins, simplify};
use crate::run::schedule::Job;
use crate::targets::Target;
use crate::targets::library_target::LibraryTarget;

/// One target in both revisions, each loaded twice.
pub(crate) struct ComparedTarget<'a> {
    pub new: Twins<Box<dyn LibraryTarget + 'a>>,
    /// `None` if the old revision lacks it.
    pub old: Option<Twins<Box<dyn LibraryTarget + 'a>>>,
    /// The user has said that it may change.
    pub is_expected: bool,
}

impl ComparedTarget<'_> {
    pub fn name(&self) -> &str {
        self.new.first.name()
    }

    pub fn pair(&self) -> TargetPair<'_> {
        fn as_targets<'t>(twins: &'t Twins<Box<dyn LibraryTarget + '_>>) -> Twins<&'t dyn Target> {
            Twins { first: &*twins.first, shifted: &*twins.shifted }
        }
        TargetPair { new: as_targets(&self.new), old: self.old.as_ref().map(as_targets) }
    }
}

pub(crate) struct DifferenceGroup {
    /// The simplest input that shows it.
    pub lead: DifferingInput,
    pub is_expected: bool,
    /// The indexes of those that show it, the lead's first.
    pub targets: Vec<usize>,
}

impl DifferenceGroup {
    pub fn fails(&self) -> bool {
        self.lead.signature.change.fails(self.is_expected)
    }
}

/// Puts each difference of `jobs` in the group that accounts for it. One that starts a group is shrunk.
pub(crate) fn group_differences(
    groups: &mut Vec<DifferenceGroup>,
    targets: &[ComparedTarget<'_>],
    jobs: &mut [Job<'_, ChangeSearch>],
    is_interrupted: &dyn Fn() -> bool,
) -> Result<(), CallError> {
    let mut all = Vec::new();
    for job in &*jobs {
        all.extend(job.search.differences.iter().map(|found| (job.target, found.clone())));
    }
    // The one that runs the least changed code says the most of where its cause is.
    all.sort_by_key(|(target, DifferingInput { signature, input, .. })| {
        (
            signature.reached.count_ones(),
            signature.profile,
            input.values.len(),
            targets[*target].name().len(),
        )
    });
    for (target, found) in all {
        let is_expected = targets[target].is_expected && found.signature.change.can_be_expected();
        let home = |groups: &[DifferenceGroup], signature| {
            groups.iter().position(|it| {
                it.is_expected == is_expected && it.lead.signature.explains(signature)
            })
        };
        let index = match home(groups, found.signature) {
            Some(index) => index,
            None => {
                let lead = simplify(
                    found,
                    &mut jobs[target].campaign,
                    targets[target].pair(),
                    is_interrupted,
                )?;
                home(groups, lead.signature).unwrap_or_else(|| {
                    groups.push(DifferenceGroup { lead, is_expected, targets: Vec::new() });
                    groups.len() - 1
                })
            }
        };
        if !groups[index].targets.contains(&target) {
            groups[index].targets.push(target);
        }
    }
    Ok(())
}
