//! Every row of a case, and the verdict on them together.

use std::ops::ControlFlow;

use ose_ctosc::generate::Generator;
use ose_engine::isolation::SideEffects;
use ose_engine::{Failure, Harm, HarmDone};
use ose_validate::words::Count;

use super::row::{CaseRun, Reached, RowVerdict};
use super::{CaseFailure, CaseStatus, CaseVerdict, Purpose, RowCounts};
use crate::limits::{EXPLAINED_ROWS, MAX_LOCATED_ROWS, MAX_TIMEOUTS, NAMED_ROWS};
use crate::plan::{Draw, Row};
use crate::syntax::{KnownFailure, RowError};

/// What the rows so far have shown.
#[derive(Default)]
pub(super) struct RowTally {
    pub counts: RowCounts,
    pub failure: CaseFailure,
    /// The values of further rows that failed.
    named: Vec<String>,
    /// How many failed as the case is known to.
    excused: usize,
    /// Only while exploring, when each has its site.
    known: Vec<Failure>,
    warning: Option<String>,
    pub timeouts: usize,
    pub side_effects: SideEffects,
    /// How many rows could not even be started, and so checked nothing.
    unstarted: usize,
}

impl RowTally {
    /// Counts a row, and gives its failure if it has one that is not known.
    pub fn count(
        &mut self,
        case: &CaseRun<'_>,
        row: &Row<'_>,
        space: Option<usize>,
        verdict: RowVerdict,
    ) -> Option<Failure> {
        let plan = case.plan;
        self.warning = self.warning.take().or(verdict.warning);
        self.side_effects += verdict.side_effects;
        let Err(failure) = verdict.result else {
            self.counts.passed += 1;
            return None;
        };
        self.counts.failed += 1;
        self.timeouts += usize::from(verdict.has_timed_out);
        self.unstarted += usize::from(verdict.reached == Reached::Nothing);
        let damage = failure.damage();
        // A mistake in the case or its set-up is never the failure that it is known for.
        if verdict.reached != Reached::Call {
            return Some(failure);
        }
        if plan.excuses(damage) {
            self.excused += 1;
            if case.runner.purpose == Purpose::Excusing && self.known.len() < MAX_LOCATED_ROWS {
                let site = case.locate(row, space, &failure);
                self.known.push(failure.at(site));
            }
            return None;
        }
        if let Some(known) = plan.known_failure.filter(|_| self.failure.notes.is_empty()) {
            self.failure.notes.push(advice(known, damage, &case.runner.profile.name));
        }
        Some(failure)
    }
}

/// For a case that has failed in `profile` with `damage`, and not as it is `known` to.
fn advice(known: &KnownFailure, damage: Option<HarmDone>, profile: &str) -> String {
    let kind = damage.map(|damage| damage.symptoms.harm);
    if kind == Some(Harm::Aborts) {
        return format!(
            "`{known}` has become an abort; if an assertion is right to refuse this input, write \
             `in {profile} expect abort`, and keep the marker only for a profile that still fails"
        );
    }
    let rule = known.rule.and(damage.and_then(|damage| damage.rule));
    let step = KnownFailure { reason: known.reason.clone(), kind, rule, share: None };
    format!("`{known}` does not excuse this; if it is the known fault, write `{step}`")
}

impl CaseRun<'_> {
    pub fn all_rows(&self) -> CaseVerdict {
        let (plan, mut tally) = (self.plan, RowTally::default());
        let walked = if plan.case.has_any() {
            self.generated_rows(&mut tally)
        } else {
            self.table_rows(&mut tally)
        };
        let refused = tally.side_effects.refused;
        let RowTally { counts, failure, excused, known: failures, warning, unstarted, .. } = tally;
        let ran = counts.passed + counts.failed;
        let status = match (walked, counts.failed, plan.known_failure) {
            (Err(why), ..) => CaseStatus::Failed(CaseFailure::saying(why.to_string())),
            (_, 1.., Some(known)) if excused == counts.failed => {
                CaseStatus::Known(known.reason.clone(), failures)
            }
            (_, 1.., _) => CaseStatus::Failed(failure),
            _ if ran == 0 && counts.set_aside == 0 => {
                CaseStatus::Failed(CaseFailure::saying("no row ran, so the case checked nothing"))
            }
            _ if ran * 9 < counts.set_aside => CaseStatus::Failed(CaseFailure::saying(format!(
                "{} of {} generated rows do not fit in the image or the buffer, so the case checked too little; give it more space",
                counts.set_aside,
                ran + counts.set_aside
            ))),
            (.., Some(_)) => CaseStatus::Failed(CaseFailure {
                is_mended: true,
                ..CaseFailure::saying(format!("the case now passes; remove `{}`", plan.marker()))
            }),
            (.., None) => CaseStatus::Passed,
        };
        let rows = plan.has_rows().then_some(counts);
        CaseVerdict {
            assertions: (ran - unstarted) * plan.assertions(),
            rows,
            refused,
            warnings: Vec::from_iter(warning),
            ..CaseVerdict::of(status)
        }
    }

    fn table_rows(&self, tally: &mut RowTally) -> Result<(), RowError> {
        let mut visit = |row: &Row<'_>| {
            if let Some(failure) = tally.count(self, row, None, self.run(row, None)) {
                if tally.failure.explained.len() < EXPLAINED_ROWS {
                    let site = self.locate(row, None, &failure);
                    tally.failure.explained.push((row.describe(), failure.at(site)));
                } else if tally.named.len() < NAMED_ROWS {
                    tally.named.push(format!("  {}", row.describe()));
                }
            }
            if tally.timeouts < MAX_TIMEOUTS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let was_stopped = self
            .plan
            .for_each_row(&mut Draw::New(&mut Generator::new(0, false)), &mut visit)?
            .is_break();

        let (RowCounts { passed, failed, .. }, notes) = (tally.counts, &mut tally.failure.notes);
        if !tally.named.is_empty() {
            let unnamed = failed - tally.excused - EXPLAINED_ROWS - tally.named.len();
            let more = if unnamed > 0 { format!("\n  and {unnamed} more") } else { String::new() };
            notes.push(format!("it also fails with:\n{}{more}", tally.named.join("\n")));
        }
        if self.plan.has_rows() {
            let stopped = if was_stopped {
                format!("; after {MAX_TIMEOUTS} timeouts no more were run")
            } else {
                String::new()
            };
            notes.push(format!("{failed} of {} failed{stopped}", Count(passed + failed, "row")));
        }
        Ok(())
    }
}
