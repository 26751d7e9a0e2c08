//! What the drafts of a function come to. Where they cannot speak for it, it needs a case.

use ose_cases::Case;

use super::doubts::Doubt;
use super::report::{TargetReport, Thoroughness};
use crate::causes::findings::CaseFinding;
use crate::judge::blame::Blame;
use crate::judge::discoveries::{Discoveries, Discovery};
use crate::run::stats::Stats;
use crate::targets::draft::Draft;
use crate::targets::drafted::Undrafted;
use crate::targets::library_target::Takes;

const REFUSED: &str = "confinement refuses what it asks of the system";
const KEEPS_STATE: &str = "it fails after other calls, and not alone";
const UNREACHED: &str = "its draft seldom gets through to it, or it refuses most inputs";

/// Why a function needs a case, and one to start from.
#[derive(Debug)]
pub struct Need {
    pub why: String,
    /// It is skipped.
    pub case: Case,
    /// The function has been seen to fail, whatever its other drafts have shown.
    is_certain: bool,
}

impl TargetReport {
    pub(crate) fn of_undrafted(Undrafted { function, why, case }: &Undrafted) -> Self {
        let need = Need { why: why.clone(), case: case.clone(), is_certain: true };
        Self {
            name: function.clone(),
            takes: Takes::Values,
            is_drafted: false,
            stats: Stats::default(),
            covered: None,
            findings: Vec::new(),
            thoroughness: Thoroughness::NeedsACase(need),
            doubt: Doubt::Unrecordable,
        }
    }

    /// This report is on `draft`, whose `case` has led to `discoveries`. A budget that is too small
    /// leaves it hardly explored, as it would any function.
    pub(crate) fn weigh_draft(
        &mut self,
        draft: &Draft,
        case: &Case,
        discoveries: &Discoveries,
        was_given_up: bool,
    ) {
        let by = |blame| discoveries.excused.iter().find(|it| it.blame == blame);
        let precondition = by(Blame::Caller);
        let why = match (&self.thoroughness, precondition) {
            (Thoroughness::NotCalled(_), _) => return,
            _ if self.stats.side_effects.refused.total() > 0 => REFUSED.into(),
            (_, Some(failed)) => may_have_a_precondition(failed),
            (Thoroughness::KeepsState, _) => KEEPS_STATE.into(),
            (Thoroughness::HardlyExplored(_), _) if was_given_up || !self.stats.was_cut_short() => {
                UNREACHED.into()
            }
            _ => return,
        };
        let is_certain = why != UNREACHED && !draft.terms.is_a_guess;
        let case = case.renamed(self.name.clone()).skipped(&why);
        self.thoroughness = Thoroughness::NeedsACase(Need { why, case, is_certain });
    }

    /// One report for each function, from `reports` in which its drafts stand together.
    pub(crate) fn by_function(mut reports: Vec<Self>) -> Vec<Self> {
        reports.dedup_by(|next, first| {
            let is_another_way = first.is_drafted && next.is_drafted && first.name == next.name;
            if is_another_way {
                first.absorb(next);
            }
            is_another_way
        });
        reports
    }

    fn absorb(&mut self, other: &mut Self) {
        self.stats.merge(&other.stats);
        for finding in other.findings.drain(..) {
            let is_alike =
                |it: &CaseFinding| it.cause == finding.cause && it.profile == finding.profile;
            if !finding.marked.is_empty() || !self.findings.iter().any(is_alike) {
                self.findings.push(finding);
            }
        }
        self.findings.sort_by_key(|finding| finding.cause.harm);
        if weight(&other.thoroughness) > weight(&self.thoroughness) {
            std::mem::swap(&mut self.thoroughness, &mut other.thoroughness);
        }
    }
}

/// The heaviest of its drafts speaks for a function. One that leads nowhere takes nothing from another.
fn weight(thoroughness: &Thoroughness) -> u8 {
    match thoroughness {
        Thoroughness::NeedsACase(Need { is_certain: false, .. }) => 0,
        Thoroughness::HardlyExplored(_) => 1,
        Thoroughness::Explored => 2,
        Thoroughness::NeedsACase(_) | Thoroughness::KeepsState => 3,
        Thoroughness::NotCalled(_) => 4,
    }
}

fn may_have_a_precondition(Discovery { failure, .. }: &Discovery) -> String {
    let frame = failure.site().map(|site| site.frame());
    let place = frame.and_then(|it| Some(format!(" ({}:{})", it.file.as_ref()?, it.line?)));
    format!("it {:#} on well-formed input too{}", failure.harm(), place.unwrap_or_default())
}
