//! Whether a comparison that has found no difference has tried enough.

use std::collections::BTreeSet;

use ose_engine::isolation::Mark;

use super::ChangeSearch;
use super::evidence::AllEvidence;
use crate::account::acceptance::Account;
use crate::account::entry::{Entry, Statement};
use crate::run::schedule::Job;

/// On how many inputs each changed statement is to be compared.
const OFTEN: u32 = 2000;

/// How many are to take each way through a changed condition.
const OFTEN_FOR_A_BRANCH: u32 = 100;

/// However little has changed, it gets this many inputs.
const FEWEST_INPUTS: usize = 10_000;

/// `None` if `entry` has been compared often enough. Otherwise it has the marks of the statements that
/// have not.
pub(crate) fn lacking(
    entry: &Entry,
    account: &Account,
    evidence: &AllEvidence<'_>,
) -> Option<Vec<Mark>> {
    let marks = |it: &Statement| {
        let each = it.blocks.iter();
        Vec::from_iter(each.map(|block| account.marks.of_block(it.age, it.profile, block.address)))
    };
    let is_often = |statement: &Statement| {
        let evidence = evidence.that_counts_for(entry, statement);
        statement.blocks.iter().zip(marks(statement)).any(|(block, mark)| {
            let tally = evidence.at(mark);
            let threw = if block.follows_a_call { 0 } else { tally.threw };
            tally.returned + threw >= OFTEN
                || statement.is_a_branch && tally.runs >= OFTEN_FOR_A_BRANCH
        })
    };
    let owed = entry.statements.iter().filter(|it| it.is_owed && !is_often(it));
    let owed = Vec::from_iter(owed.map(marks));
    // Running a line says nothing of which element of a table it has read.
    let is_all_in_its_lines = !entry.is_everywhere && !entry.needs_a_difference;
    let has_enough =
        is_all_in_its_lines && owed.is_empty() && entry.statements.iter().any(is_often);
    (!has_enough).then(|| owed.concat())
}

/// When the search last found anything new in the functions that have changed.
#[derive(Default)]
pub(crate) struct News {
    /// By then so many of their blocks had run, for so many targets, in so many inputs.
    blocks: usize,
    callers: usize,
    inputs: usize,
}

impl News {
    /// Notes what `jobs` have found, and says whether a third of all inputs have since brought nothing.
    /// Another block is news, and so are a tenth more targets that get there.
    pub fn have_dried_up(&mut self, jobs: &[Job<'_, ChangeSearch>]) -> bool {
        let reached = jobs.iter().map(|it| &it.campaign.screener.novelty.reached);
        let now = Self {
            blocks: BTreeSet::from_iter(reached.clone().flatten()).len(),
            callers: reached.filter(|marks| !marks.is_empty()).count(),
            inputs: jobs.iter().map(|it| it.campaign.stats().spent).sum(),
        };
        if now.blocks > self.blocks || 10 * now.callers > 11 * self.callers {
            *self = now;
            return false;
        }
        now.inputs >= FEWEST_INPUTS && 2 * now.inputs >= 3 * self.inputs
    }
}
