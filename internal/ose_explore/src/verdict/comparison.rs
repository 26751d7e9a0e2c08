//! What two revisions have shown, and whether that passes.

use std::path::PathBuf;

use ose_cases::Case;

use super::Conclusion;
use super::report::TargetReport;
use crate::account::changes::{ChangedLine, LineState};
use crate::account::groups::{ComparedTarget, DifferenceGroup};
use crate::compare::change::{Change, DifferingInput};
use crate::compare::{ChangeSearch, Uncompared};
use crate::observation::Observation;
use crate::observation::lines::LineCoverage;
use crate::run::schedule::Job;

#[derive(Debug, Default)]
pub struct Comparison {
    /// Those from which changed code can be reached.
    pub targets: Vec<TargetReport>,
    /// The worst first.
    pub differences: Vec<ChangeOfBehaviour>,
    /// The changed lines that no input ran.
    pub unreached: Vec<ChangedLine>,
    /// Compiled code has changed, and no input ran any of it.
    pub is_blind: bool,
    pub uncompared: Uncompared,
    /// The targets that the old revision lacks, or cannot build.
    pub new_targets: Vec<String>,
    /// Which of the files that it was given from the work tree the old revision includes.
    pub borrowed: Vec<PathBuf>,
    pub is_interrupted: bool,
    /// The compiler could instrument the library.
    pub is_guided: bool,
}

/// One way in which one change of code shows.
#[derive(Debug)]
pub struct ChangeOfBehaviour {
    pub kind: Change,
    /// The user has said that these targets may change so.
    pub is_expected: bool,
    /// Those that show it. The case is for the first.
    pub targets: Vec<String>,
    /// The profile of the case.
    pub profile: String,
    /// The changed lines that have run, of the functions that the case reaches.
    pub lines: Vec<ChangedLine>,
    /// The smallest that shows it.
    pub case: Case,
    /// `None` if the old revision lacks the target.
    pub old: Option<Observation>,
    pub new: Observation,
}

impl ChangeOfBehaviour {
    pub fn fails(&self) -> bool {
        self.kind.fails(self.is_expected)
    }
}

impl Comparison {
    /// It has no differences yet. `jobs` has one for each of `targets`.
    pub(crate) fn of(
        targets: &[ComparedTarget<'_>],
        jobs: &[Job<'_, ChangeSearch>],
        coverage: &[LineCoverage<'_>],
    ) -> Self {
        let mut comparison = Self::default();
        for (target, job) in targets.iter().zip(jobs) {
            let jobs = std::slice::from_ref(job);
            comparison.targets.push(TargetReport::new(&*target.new.first, jobs, false, coverage));
            comparison.uncompared.flaky += job.search.uncompared.flaky;
            comparison.uncompared.both_failed += job.search.uncompared.both_failed;
            if target.old.is_none() {
                comparison.new_targets.push(target.name().into());
            }
        }
        comparison
    }

    /// `profiles` are the names of the project's.
    pub(crate) fn add_difference(
        &mut self,
        group: DifferenceGroup,
        targets: &[ComparedTarget<'_>],
        lines: &[LineState],
        profiles: &[&str],
    ) {
        let DifferingInput { signature, input, old, new } = group.lead;
        let target = &targets[group.targets[0]].new.first;
        let side_effects = self.targets[group.targets[0]].stats.side_effects;
        let reached = lines.iter().filter(|it| it.has_run && signature.reached & it.bit != 0);
        self.differences.push(ChangeOfBehaviour {
            kind: signature.change,
            is_expected: group.is_expected,
            targets: group.targets.iter().map(|&index| targets[index].name().into()).collect(),
            profile: profiles[target.profiles()[signature.profile]].into(),
            lines: reached.map(|it| it.line.clone()).collect(),
            case: target.plain_case(&input, new.failure.as_ref()).confined_for(side_effects),
            old,
            new,
        });
    }

    /// Notes which of the changed `lines` no input ran. If none ran and nothing differs, they count
    /// only if the sources compile to other code, which is slow to find out.
    pub(crate) fn note_unreached(
        &mut self,
        lines: &[LineState],
        is_other_code: impl FnOnce() -> bool,
    ) {
        if !lines.is_empty() && self.differences.is_empty() && lines.iter().all(|it| !it.has_run) {
            self.is_blind = is_other_code();
            if !self.is_blind {
                return;
            }
        }
        self.unreached = lines.iter().filter(|it| !it.has_run).map(|it| it.line.clone()).collect();
    }

    pub fn conclusion(&self) -> Conclusion {
        if self.differences.iter().any(ChangeOfBehaviour::fails) {
            Conclusion::Fail
        } else if let Some(why) = self.targets.iter().find_map(TargetReport::why_not_called) {
            Conclusion::Undecided(why)
        } else if self.is_blind {
            let why = "no input reached the changed code; write a case with `any` that calls it";
            Conclusion::Undecided(why.into())
        } else if self.is_interrupted {
            Conclusion::Undecided("the comparison was interrupted".into())
        } else {
            Conclusion::Pass
        }
    }
}
