//! The differences that one change accounts for, as one.

use ose_engine::screening::CallError;

use super::change::DifferingInput;
use super::{ChangeSearch, IsKnown, TargetPair, Twins, simplify};
use crate::account::acceptance::Account;
use crate::run::schedule::Job;
use crate::targets::Target;
use crate::targets::library_target::LibraryTarget;

/// One target in both revisions, each loaded twice.
pub(crate) struct ComparedTarget<'a> {
    pub new: Twins<Box<dyn LibraryTarget + 'a>>,
    /// `None` if the old revision lacks it.
    pub old: Option<Twins<Box<dyn LibraryTarget + 'a>>>,
    /// These are as in a [`TargetPair`].
    pub is_named: bool,
    pub shows_all: bool,
    pub is_known: Box<IsKnown<'a>>,
}

impl ComparedTarget<'_> {
    pub fn name(&self) -> &str {
        self.new.first.name()
    }

    pub fn pair<'p>(&'p self, account: &'p Account) -> TargetPair<'p> {
        fn as_targets<'t>(twins: &'t Twins<Box<dyn LibraryTarget + '_>>) -> Twins<&'t dyn Target> {
            Twins { first: &*twins.first, shifted: &*twins.shifted }
        }
        TargetPair {
            new: as_targets(&self.new),
            old: self.old.as_ref().map(as_targets),
            account,
            is_named: self.is_named,
            shows_all: self.shows_all,
            is_known: &self.is_known,
        }
    }
}

pub(crate) struct DifferenceGroup {
    /// The simplest input that shows it.
    pub lead: DifferingInput,
    /// The indexes of those that show it, the lead's first.
    pub targets: Vec<usize>,
}

/// Puts each difference of `jobs` in the group that accounts for it. One that starts a group is shrunk.
pub(crate) fn group_differences(
    groups: &mut Vec<DifferenceGroup>,
    account: &Account,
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
            signature.reached.len(),
            signature.profile,
            input.values.len(),
            targets[*target].name().len(),
        )
    });
    for (target, found) in all {
        let home = |groups: &[DifferenceGroup], found: &DifferingInput| {
            groups.iter().position(|DifferenceGroup { lead, .. }| {
                lead.is_an_old_fault == found.is_an_old_fault && lead.explains(&found.signature)
            })
        };
        let index = match home(groups, &found) {
            Some(index) => index,
            None => {
                let pair = targets[target].pair(account);
                let lead = simplify(found, &mut jobs[target].campaign, pair, is_interrupted)?;
                home(groups, &lead).unwrap_or_else(|| {
                    groups.push(DifferenceGroup { lead, targets: Vec::new() });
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
