//! The oracle of a case with `any`: its own expectations.

use std::collections::BTreeMap;

use ose_engine::search::{Oracle, Screened};
use ose_engine::{Failure, Harm};

use super::draws::{DrawnRow, Draws, RowFeedback};
use super::table::RowTally;
use super::{Backend, CaseRun, Reached, RowVerdict};
use crate::limits::{MAX_SHRINK_RUNS, MAX_TIMEOUTS};
use crate::syntax::RowError;

#[derive(Clone)]
pub(super) struct FailedRow<'a> {
    pub drawn: DrawnRow<'a>,
    pub failure: Failure,
}

/// A row is a suspect once it has failed, and a finding once it has failed again.
pub(super) struct CaseOracle<'r, 'a> {
    case: &'r CaseRun<'a>,
    backend: &'r dyn Backend,
    tally: &'r mut RowTally,
    /// Whether each row of the case's tables has run with some generated values.
    has_run: BTreeMap<String, bool>,
    pub last_failed: Option<FailedRow<'a>>,
    shrink_runs: usize,
    shrink_timeouts: usize,
}

impl<'r, 'a> CaseOracle<'r, 'a> {
    pub fn new(case: &'r CaseRun<'a>, backend: &'r dyn Backend, tally: &'r mut RowTally) -> Self {
        Self {
            case,
            backend,
            tally,
            has_run: BTreeMap::new(),
            last_failed: None,
            shrink_runs: 0,
            shrink_timeouts: 0,
        }
    }

    /// A row of the case's tables for which no generated values fitted.
    pub fn left_out(&self) -> Option<&str> {
        let (row, _) = self.has_run.iter().find(|(row, has_run)| !row.is_empty() && !**has_run)?;
        Some(row)
    }

    /// `None` if the row's bundles are too long for an image whose size is not ours to choose.
    fn run(&self, DrawnRow { row, room }: &DrawnRow<'_>) -> Option<RowVerdict> {
        let space = self.case.space(row, *room);
        self.case.fits(row, space).then(|| self.case.run(self.backend, row, space))
    }

    /// Runs a row that counts, and gives its failure unless that is known.
    fn count(&mut self, drawn: &DrawnRow<'a>) -> Option<Failure> {
        let Self { case, backend, .. } = *self;
        let verdict = self.run(drawn);
        *self.has_run.entry(drawn.row.describe_table(case.plan)).or_default() |= verdict.is_some();
        self.tally.counts.set_aside += usize::from(verdict.is_none());
        self.tally.count(case, verdict?, |failure| {
            case.locate(backend, &drawn.row, case.space(&drawn.row, drawn.room), failure)
        })
    }
}

impl<'a> Oracle<Draws<'a>> for CaseOracle<'_, 'a> {
    type Signature = Harm;
    type Finding = FailedRow<'a>;

    fn screen(&mut self, rows: &[DrawnRow<'a>]) -> Result<Screened<RowFeedback, Harm>, RowError> {
        let mut screened = Screened { feedback: Vec::new(), suspects: Vec::new() };
        for (index, drawn) in rows.iter().enumerate() {
            let failure = self.count(drawn);
            screened.feedback.push(RowFeedback {
                has_failed: failure.is_some(),
                rows_run: self.tally.counts.passed + self.tally.counts.failed,
                timeouts: self.tally.timeouts,
            });
            if let Some(failure) = failure {
                screened.suspects.push((index, failure.harm()));
                self.last_failed = Some(FailedRow { drawn: drawn.clone(), failure });
            }
        }
        Ok(screened)
    }

    fn most_shrinks(&self) -> usize {
        MAX_SHRINK_RUNS
    }

    fn first_with(
        &mut self,
        harm: Harm,
        candidates: &mut dyn Iterator<Item = DrawnRow<'a>>,
    ) -> Result<Option<DrawnRow<'a>>, RowError> {
        while self.shrink_runs < MAX_SHRINK_RUNS
            && self.shrink_timeouts < MAX_TIMEOUTS
            && let Some(drawn) = candidates.next()
        {
            self.shrink_runs += 1;
            let Some(verdict) = self.run(&drawn) else { continue };
            self.shrink_timeouts += usize::from(verdict.has_timed_out);
            if let Err(failure) = verdict.result
                && verdict.reached != Reached::Nothing
                && failure.harm() == harm
                && !self.case.excuses(verdict.reached, &failure)
            {
                self.last_failed = Some(FailedRow { drawn: drawn.clone(), failure });
                return Ok(Some(drawn));
            }
        }
        Ok(None)
    }

    fn confirm(
        &mut self,
        harm: Harm,
        drawn: &DrawnRow<'a>,
    ) -> Result<Option<FailedRow<'a>>, RowError> {
        let failure = match &self.last_failed {
            // It has just had all its time, and a user should not wait for that twice.
            Some(FailedRow { failure, .. }) if harm == Harm::Hangs && failure.harm() == harm => {
                Some(failure.clone())
            }
            _ => self.run(drawn).and_then(|verdict| verdict.result.err()),
        };
        Ok(failure.map(|failure| FailedRow { drawn: drawn.clone(), failure }))
    }

    /// A case reports one failure, so any finding settles the rest.
    fn signatures(_: &FailedRow<'a>) -> impl Iterator<Item = Harm> {
        Harm::ALL.into_iter()
    }
}
