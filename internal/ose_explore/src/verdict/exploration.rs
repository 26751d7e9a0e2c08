//! What exploring has found, and whether that passes.

use ose_cases::Case;
use serde::Serialize;

use super::Conclusion;
use super::doubts::Doubt;
use super::report::TargetReport;
use crate::causes::groups::CauseGroup;
use crate::causes::outdated::Outdated;

#[derive(Debug)]
pub struct Exploration {
    /// The functions of one bundle, the cases, the drafted functions, and then those with no draft.
    pub targets: Vec<TargetReport>,
    /// All their findings, a group for each mistake, the worst first.
    pub causes: Vec<CauseGroup>,
    /// The cases of a baseline that are no longer true.
    pub outdated: Vec<Outdated>,
    pub public: PublicCount,
    pub is_interrupted: bool,
    /// The compiler could instrument the library.
    pub is_guided: bool,
    /// The library allocates memory, and no profile has a sanitizer to guard that.
    pub has_unguarded_heap: bool,
}

/// The public functions that were to be explored.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PublicCount {
    pub all: usize,
    /// Those that some input has entered, directly or not.
    pub ran: usize,
}

impl Exploration {
    pub fn conclusion(&self) -> Conclusion {
        if self.new_causes().next().is_some() {
            Conclusion::Fail
        } else if let Some(why) = self.targets.iter().find_map(TargetReport::why_not_called) {
            Conclusion::Undecided(why)
        } else if self.is_interrupted {
            Conclusion::Undecided("the search was interrupted".into())
        } else if self.targets.iter().all(TargetReport::is_unchecked) {
            Conclusion::Undecided("no function was explored enough to be called clean".into())
        } else if self.targets.iter().any(TargetReport::has_new_doubt) {
            Conclusion::Fail
        } else {
            Conclusion::Pass
        }
    }

    /// Those that the baseline does not excuse, the worst first.
    pub fn new_causes(&self) -> impl Iterator<Item = &CauseGroup> {
        self.causes.iter().filter(|cause| !cause.lead.is_known)
    }

    /// A case for each new cause. To be known, it needs one for each profile that it was found in.
    pub fn cases_to_save(&self, as_known: bool) -> Vec<Case> {
        if !as_known {
            return self.new_causes().map(|cause| cause.lead.case.clone()).collect();
        }
        let findings = self.targets.iter().flat_map(|target| &target.findings);
        let doubts = self.targets.iter().filter_map(|target| match &target.doubt {
            Doubt::New(case) => Some(case),
            Doubt::Known | Doubt::Unrecordable => None,
        });
        findings.flat_map(|finding| &finding.marked).chain(doubts).cloned().collect()
    }

    /// Every cause and doubt has just been saved as known.
    pub fn accept_all(&mut self) {
        self.causes.iter_mut().for_each(|cause| cause.lead.is_known = true);
        for target in &mut self.targets {
            target.findings.iter_mut().for_each(|finding| finding.is_known = true);
            if let Doubt::New(_) = target.doubt {
                target.doubt = Doubt::Known;
            }
        }
    }
}
