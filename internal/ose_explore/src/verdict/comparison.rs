//! What two revisions have shown, and whether that passes.

use std::path::PathBuf;

use ose_cases::Case;

use super::Conclusion;
use super::report::TargetReport;
use super::states::{Findings, SettledEntry, State};
use crate::account::acceptance::Account;
use crate::account::entry::ChangedLine;
use crate::causes::groups::distinct;
use crate::compare::ChangeSearch;
use crate::compare::change::{Change, DifferingInput};
use crate::compare::evidence::{AllEvidence, Outcome};
use crate::compare::groups::{ComparedTarget, DifferenceGroup};
use crate::compare::steady::PartDifference;
use crate::observation::Observation;
use crate::observation::lines::LineCoverage;
use crate::run::schedule::Job;

#[derive(Debug, Default)]
pub struct Comparison {
    /// All that has changed.
    pub account: Vec<SettledEntry>,
    /// Those from which a change can be reached.
    pub targets: Vec<TargetReport>,
    /// The worst first.
    pub differences: Vec<ChangeOfBehaviour>,
    /// The names with which the author would accept all that can be accepted.
    pub to_accept: Vec<String>,
    /// The changed lines that no input ran.
    pub unreached: Vec<ChangedLine>,
    /// On how many inputs a build disagreed with itself, and on how many both did harm.
    pub unsteady: usize,
    pub both_failed: usize,
    /// The targets that the old revision lacks, or cannot build.
    pub new_targets: Vec<String>,
    /// The files that git does not track, and that both builds have read.
    pub shared: Vec<PathBuf>,
    pub is_interrupted: bool,
    /// The compiler could instrument the library.
    pub is_guided: bool,
}

/// One way in which one change of code shows.
#[derive(Debug)]
pub struct ChangeOfBehaviour {
    pub kind: Change,
    /// The author has accepted it.
    pub is_expected: bool,
    /// Those that show it. The case is for the first.
    pub targets: Vec<String>,
    /// The profile of the case.
    pub profile: String,
    /// The changed lines that have run, of the entries that the case reaches.
    pub lines: Vec<ChangedLine>,
    /// The smallest that shows it.
    pub case: Case,
    /// `None` if the old revision lacks the target.
    pub old: Option<Observation>,
    pub new: Observation,
    /// Those of the results that differ, if both builds came back.
    pub parts: Vec<PartDifference>,
    pub fault: Option<FaultAge>,
}

/// What speaks for new harm being an old fault, to which the change only leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultAge {
    InTheBaseline,
    InUnchangedCode,
}

impl ChangeOfBehaviour {
    pub fn fails(&self) -> bool {
        self.kind.is_breaking() && !self.is_expected
    }
}

/// A search that has ended. It has a job for each target.
pub(crate) struct Searched<'a> {
    pub account: &'a Account,
    pub targets: &'a [ComparedTarget<'a>],
    pub jobs: &'a [Job<'a, ChangeSearch>],
    pub groups: &'a [DifferenceGroup],
    /// That of each profile of today.
    pub coverage: &'a [LineCoverage<'a>],
    /// The names of the project's.
    pub profiles: &'a [&'a str],
    /// Both builds say which lines they run.
    pub has_lines: bool,
}

impl Searched<'_> {
    pub fn into_comparison(self) -> Comparison {
        let evidence = AllEvidence::of(self.targets, self.jobs);
        let leads = Vec::from_iter(self.groups.iter().map(|group| &group.lead));
        let findings = Findings {
            account: self.account,
            evidence: &evidence,
            differences: &leads,
            has_lines: self.has_lines,
        };
        let account = findings.settle();
        let report = |(target, job): (&ComparedTarget<'_>, _)| {
            TargetReport::new(&*target.new.first, std::slice::from_ref(job), false, self.coverage)
        };
        let new_targets = self.targets.iter().filter(|target| target.old.is_none());
        Comparison {
            to_accept: self.with_unexplained_targets(findings.names_to_accept(&account)),
            account,
            targets: TargetReport::by_function(
                self.targets.iter().zip(self.jobs).map(report).collect(),
            ),
            differences: self
                .groups
                .iter()
                .map(|group| self.difference(group, &findings))
                .collect(),
            unreached: findings.unreached(),
            unsteady: evidence.of_all.count(Outcome::Unsteady),
            both_failed: evidence.of_all.count(Outcome::BothHarm),
            new_targets: distinct(new_targets.map(|target| target.name().into())),
            ..Comparison::default()
        }
    }

    /// A difference that has run no change of its own can be accepted only by its targets' names.
    fn with_unexplained_targets(&self, mut names: Vec<String>) -> Vec<String> {
        for DifferenceGroup { lead, targets } in self.groups {
            let is_unexplained =
                lead.signature.reached.iter().all(|&id| self.account[id].is_behind_another());
            if lead.fails() && lead.can_be_accepted() && is_unexplained {
                names.extend(targets.iter().map(|&index| self.targets[index].name().into()));
            }
        }
        distinct(names.into_iter())
    }

    fn difference(&self, group: &DifferenceGroup, findings: &Findings<'_>) -> ChangeOfBehaviour {
        let DifferingInput { signature, input, old, new, parts, .. } = group.lead.clone();
        let target = &self.targets[group.targets[0]].new.first;
        let side_effects = self.jobs[group.targets[0]].campaign.stats().side_effects;
        ChangeOfBehaviour {
            kind: signature.change,
            is_expected: group.lead.is_accepted(),
            targets: distinct(group.targets.iter().map(|&index| self.targets[index].name().into())),
            profile: self.profiles[target.profiles()[signature.profile]].into(),
            lines: findings.lines_of(&signature.reached),
            case: target.plain_case(&input, new.failure.as_ref()).confined_for(side_effects),
            fault: self.age_of_fault(&group.lead),
            old,
            new,
            parts,
        }
    }

    fn age_of_fault(&self, lead: &DifferingInput) -> Option<FaultAge> {
        let site = lead.new.failure.as_ref()?.site()?;
        let has_changed = |function| {
            self.account.entries.iter().any(|it| it.can_show() && it.symbols.contains(function))
        };
        match lead.is_an_old_fault {
            true => Some(FaultAge::InTheBaseline),
            false => (!has_changed(&site.frame().function)).then_some(FaultAge::InUnchangedCode),
        }
    }
}

impl Comparison {
    pub fn entries_in(&self, state: State) -> impl Iterator<Item = &SettledEntry> {
        self.account.iter().filter(move |entry| entry.state == state)
    }

    /// Why it has not got to its end, if it has not.
    pub fn why_cut_short(&self) -> Option<String> {
        let interruption = self.is_interrupted.then(|| "the comparison was interrupted".into());
        self.targets.iter().find_map(TargetReport::why_not_called).or(interruption)
    }

    pub fn conclusion(&self) -> Conclusion {
        let unchecked = self.entries_in(State::Unchecked).find(|entry| !entry.is_derived);
        if self.differences.iter().any(ChangeOfBehaviour::fails)
            || self.entries_in(State::Differs).next().is_some()
        {
            Conclusion::Fail
        } else if let Some(why) = self.why_cut_short() {
            Conclusion::Undecided(why)
        } else if let Some(SettledEntry { name, why, .. }) = unchecked {
            Conclusion::Undecided(format!(
                "{name} is unchecked: {}",
                why.as_deref().unwrap_or_default()
            ))
        } else {
            Conclusion::Pass
        }
    }
}
