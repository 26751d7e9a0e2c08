//! Every row of a case, and the verdict on them together.

use std::ops::ControlFlow;
use std::time::Duration;

use ose_ctosc::generate::Generator;
use ose_engine::isolation::SideEffects;
use ose_engine::{Failure, Harm, Problem};
use ose_validate::words::Count;

use super::row::{CaseRun, Reached, RowVerdict};
use super::{Backend, CaseFailure, CaseStatus, CaseVerdict, Purpose, RowCounts};
use crate::limits::{EXPLAINED_ROWS, MAX_LOCATED_ROWS, MAX_TIMEOUTS, NAMED_ROWS};
use crate::plan::{Draw, Plan, Row};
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
    /// The first of those, or the first that has leaked.
    example: Option<Failure>,
    /// They are kept only for a baseline, each with its site.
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
        verdict: RowVerdict,
        locate: impl FnOnce(Failure) -> Failure,
    ) -> Option<Failure> {
        self.warning = self.warning.take().or(verdict.warning);
        self.side_effects += verdict.side_effects;
        let Err(failure) = verdict.result else {
            self.counts.passed += 1;
            return None;
        };
        self.counts.failed += 1;
        self.timeouts += usize::from(verdict.has_timed_out);
        self.unstarted += usize::from(verdict.reached == Reached::Nothing);
        if case.excuses(verdict.reached, &failure) {
            self.excused += 1;
            if self.example.as_ref().is_none_or(|it| failure.also_leaks() && !it.also_leaks()) {
                self.example = Some(failure.clone());
            }
            if case.context.purpose == Purpose::Excusing && self.known.len() < MAX_LOCATED_ROWS {
                self.known.push(locate(failure));
            }
            return None;
        }
        if let Some(known) = case.plan.known_failure
            && verdict.reached == Reached::Call
            && self.failure.notes.is_empty()
        {
            self.failure.notes.push(advice(known, &failure, case.context.profile));
        }
        Some(failure)
    }

    /// A case passes only if enough of its rows have run, and all of them did as it says.
    fn into_status(self, plan: &Plan<'_>, finds_leaks: bool) -> CaseStatus {
        let RowCounts { passed, failed, set_aside } = self.counts;
        let ran = passed + failed;
        CaseStatus::Failed(match plan.known_failure {
            Some(known) if failed > 0 && self.excused == failed => match self.example {
                // Left in place, the marker would hide the next leak.
                Some(failure) if known.also_leaks && finds_leaks && !failure.also_leaks() => {
                    let note =
                        format!("it no longer leaks; remove `and leak` from `{}`", plan.marker());
                    Failure::from_iter([Problem::new(note).into(), failure]).into()
                }
                _ => return CaseStatus::Known(known.reason.clone(), self.known),
            },
            _ if failed > 0 => self.failure,
            _ if ran + set_aside == 0 => {
                CaseFailure::saying("no row ran, so the case checked nothing")
            }
            _ if ran * 9 < set_aside => CaseFailure::saying(format!(
                "{set_aside} of {} generated rows do not fit in the image or the buffer, so the case \
                 checked too little; give it more space",
                ran + set_aside
            )),
            // It must not be taken for mended, and so be dropped from a baseline that is shared.
            Some(known) if known.kind == Some(Harm::Leaks) && !finds_leaks => {
                return CaseStatus::Skipped(
                    "it is known to leak, and leaks are not looked for".into(),
                );
            }
            Some(_) => {
                CaseFailure::mended(format!("the case now passes; remove `{}`", plan.marker()))
            }
            None => return CaseStatus::Passed,
        })
    }

    /// What is said of a table's failures besides the first few.
    fn add_notes(&mut self, plan: &Plan<'_>) {
        let RowCounts { passed, failed, .. } = self.counts;
        if !self.named.is_empty() {
            let unnamed = failed - self.excused - EXPLAINED_ROWS - self.named.len();
            let more = if unnamed > 0 { format!("\n  and {unnamed} more") } else { String::new() };
            self.failure
                .notes
                .push(format!("it also fails with:\n{}{more}", self.named.join("\n")));
        }
        if plan.has_rows() {
            let mut note = format!("{failed} of {} failed", Count(passed + failed, "row"));
            if self.timeouts >= MAX_TIMEOUTS {
                note += &format!("; after {MAX_TIMEOUTS} timeouts no more were run");
            }
            self.failure.notes.push(note);
        }
    }
}

/// For a case that has come to `failure` in `profile`, and not to what it is `known` for.
fn advice(known: &KnownFailure, failure: &Failure, profile: &str) -> String {
    let damage = failure.damage();
    let kind = damage.map(|damage| damage.symptoms.harm);
    if kind == Some(Harm::Aborts) {
        return format!(
            "`{known}` has become an abort; if an assertion is right to refuse this input, write \
             `in {profile} expect abort`, and keep the marker only for a profile that still fails"
        );
    }
    let rule = known.rule.and(damage.and_then(|damage| damage.rule));
    let also_leaks = failure.also_leaks();
    let step = KnownFailure { reason: known.reason.clone(), kind, rule, share: None, also_leaks };
    format!("`{known}` does not excuse this; if it is the known fault, write `{step}`")
}

impl CaseRun<'_> {
    pub(super) fn all_rows(&self, backend: &dyn Backend) -> CaseVerdict {
        let mut tally = RowTally::default();
        let walked = if self.plan.case.has_any() {
            self.generated_rows(backend, &mut tally)
        } else {
            self.table_rows(backend, &mut tally)
        };
        let started = tally.counts.passed + tally.counts.failed - tally.unstarted;
        CaseVerdict {
            assertions: started * self.plan.assertions(),
            rows: self.plan.has_rows().then_some(tally.counts),
            refused: tally.side_effects.refused,
            warnings: Vec::from_iter(tally.warning.take()),
            time: Duration::ZERO,
            status: match walked {
                Ok(()) => tally.into_status(self.plan, backend.finds_leaks()),
                Err(why) => CaseStatus::Failed(CaseFailure::saying(why.to_string())),
            },
        }
    }

    fn table_rows(&self, backend: &dyn Backend, tally: &mut RowTally) -> Result<(), RowError> {
        let mut visit = |row: &Row<'_>| {
            let locate = |failure| self.locate(backend, row, None, failure);
            if let Some(failure) = tally.count(self, self.run(backend, row, None), locate) {
                if tally.failure.explained.len() < EXPLAINED_ROWS {
                    tally.failure.explained.push((row.describe(), locate(failure)));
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
        let _ =
            self.plan.for_each_row(&mut Draw::New(&mut Generator::new(0, false)), &mut visit)?;
        tally.add_notes(self.plan);
        Ok(())
    }
}
