//! A baseline's record of a target that cannot be called clean: a skipped case, known by its name.

use ose_cases::Case;
use ose_cases::syntax::Clause;

use super::report::{TargetReport, Thoroughness};
use crate::causes::outdated::{Outdated, Update};
use crate::targets::agenda::Agenda;

const HARDLY_EXPLORED: &str = " is hardly explored";
const KEEPS_STATE: &str = " may keep state";

const WHY_SKIPPED: &str = "explore lets this pass; say what it takes, and remove this line";

/// Whether the baseline has a target's doubt.
#[derive(Debug)]
pub enum Doubt {
    /// There is none, or a larger budget would settle it.
    Unrecordable,
    Known,
    /// This case would add it.
    New(Case),
}

impl Doubt {
    pub(crate) fn of(report: &TargetReport, is_interrupted: bool, agenda: &Agenda) -> Self {
        let (doubt, steering_case) = match &report.thoroughness {
            Thoroughness::HardlyExplored(case) => (HARDLY_EXPLORED, case.clone()),
            Thoroughness::KeepsState => (KEEPS_STATE, None),
            Thoroughness::Explored | Thoroughness::NeedsACase(_) | Thoroughness::NotCalled(_) => {
                return Self::Unrecordable;
            }
        };
        let name = format!("{}{doubt}", report.name);
        if agenda.users_cases().any(|(_, case)| case.name == name) {
            Self::Known
        } else if is_interrupted || report.stats.was_cut_short() {
            Self::Unrecordable
        } else {
            Self::New(steering_case.unwrap_or_default().renamed(name).skipped(WHY_SKIPPED))
        }
    }
}

/// The records, as `explore` wrote them, of those of `reports` that no longer leave a doubt.
pub(crate) fn settled_doubts(reports: &[TargetReport], agenda: &Agenda) -> Vec<Outdated> {
    let is_explored = |name: &str| {
        reports
            .iter()
            .any(|it| it.name == name && matches!(it.thoroughness, Thoroughness::Explored))
    };
    let is_settled = |case: &Case| {
        let target =
            case.name.strip_suffix(HARDLY_EXPLORED).or(case.name.strip_suffix(KEEPS_STATE));
        let first = case.clauses.first().map(|scoped| &scoped.clause);
        matches!(first, Some(Clause::Skip(why)) if why == WHY_SKIPPED)
            && target.is_some_and(is_explored)
    };
    let records = agenda.users_cases().filter(|(_, case)| is_settled(case));
    let outdated = records.map(|(file, case)| Outdated {
        path: file.source.path.clone(),
        sentences: Vec::new(),
        case: case.clone(),
        update: Update::Remove,
    });
    outdated.collect()
}
