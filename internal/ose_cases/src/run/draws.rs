//! A case with `any` as the two sides of a search: its rows, and its expectations.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use ose_ctosc::generate::{Generator, Seeds};
use ose_ctosc::tree::Item;
use ose_engine::Failure;
use ose_engine::search::{InputSource, Oracle, Screened, TryOut};

use super::RowCounts;
use super::row::{CaseRun, Reached};
use super::table::RowTally;
use crate::limits::{MAX_SHRINK_RUNS, MAX_TIMEOUTS, ROWS_A_DRAW};
use crate::plan::{Draw, Plan, Row};
use crate::syntax::RowError;

/// How much free space a generated row gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Plenty,
    /// This much more than the call can be said to need.
    Barely(usize),
}

#[derive(Clone)]
pub(super) struct DrawnRow<'a> {
    pub row: Row<'a>,
    pub room: Room,
}

/// How the case stands after a row.
pub(super) struct RowFeedback {
    has_failed: bool,
    counts: RowCounts,
    timeouts: usize,
}

pub(super) struct Draws<'a> {
    pub plan: &'a Plan<'a>,
    pub seed: u64,
    pub count: usize,
    /// Whether some rows get barely enough room.
    pub may_cut_room: bool,
}

impl<'a> InputSource for Draws<'a> {
    type Input = DrawnRow<'a>;
    type Feedback = RowFeedback;
    type Error = RowError;

    /// It stops at the first row that fails with plenty of room. After one that fails with little,
    /// all have plenty.
    fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), RowError> {
        let mut values = Generator::new(self.seed, self.plan.has_image());
        let (mut rooms, mut rows, mut error) = (Generator::new(!self.seed, false), 0, None);
        let mut seeds = Seeds::new(&self.plan.domains(), self.plan.has_image());
        for number in 0..self.count {
            let mut visit = |row: &Row<'a>| {
                let room = [Room::Barely(0), Room::Barely(4)].get(rooms.below(6)).copied();
                let room = room.filter(|_| self.may_cut_room).unwrap_or(Room::Plenty);
                let tried = try_out(&[DrawnRow { row: row.clone(), room }])
                    .map_err(|why| error = Some(why));
                let Ok(&[RowFeedback { has_failed, counts, timeouts }]) = tried.as_deref() else {
                    return ControlFlow::Break(());
                };
                rows = counts.passed + counts.failed;
                self.may_cut_room &= !has_failed;
                let is_over = (has_failed && room == Room::Plenty) || timeouts >= MAX_TIMEOUTS;
                if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            // A quarter of the draws are left to chance.
            let seed = (number < self.count * 3 / 4).then(|| seeds.next(&mut values)).flatten();
            let mut draw = match &seed {
                // A sweep over a long value could be longer than all the rest of the case.
                Some(seed) => Draw::One { values: seed, choice: number },
                None => Draw::New(&mut values),
            };
            let walked = self.plan.for_each_row(&mut draw, &mut visit)?;
            if walked.is_break() || rows >= self.count.saturating_mul(ROWS_A_DRAW) {
                break;
            }
        }
        error.map_or(Ok(()), Err)
    }

    /// With plenty of room, with the least, and with one value simpler.
    fn simpler(&self, drawn: &DrawnRow<'a>) -> impl Iterator<Item = DrawnRow<'a>> + use<'_, 'a> {
        let (plan, DrawnRow { row: like, room }) = (self.plan, drawn.clone());
        let (values, domains) = (like.drawn(), plan.domains());
        let rooms = [Room::Plenty, Room::Barely(0)].into_iter().take_while(|&other| other != room);
        let by_room: Vec<_> = rooms.map(|room| (values.clone(), room)).collect();
        let by_value = (0..values.len()).flat_map(move |index| {
            let with = |new| ([&values[..index], &[new], &values[index + 1..]].concat(), room);
            Vec::from_iter(domains[index].smaller(&values[index]).into_iter().map(with))
        });
        by_room.into_iter().chain(by_value).flat_map(move |(values, room)| {
            rows_with(plan, &values, &like).into_iter().map(move |row| DrawnRow { row, room })
        })
    }

    fn is_short_of_room(drawn: &DrawnRow<'a>) -> bool {
        drawn.room != Room::Plenty
    }
}

/// A sweep that depends on `values` makes several rows of them.
fn rows_with<'a>(plan: &Plan<'a>, values: &[Item], like: &Row<'a>) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let mut keep = |row: &Row<'a>| {
        rows.push(row.clone());
        if rows.len() < MAX_SHRINK_RUNS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    // Values that make no rows are just of no use in shrinking.
    let _ = plan.for_each_row(&mut Draw::Again { values, like }, &mut keep);
    rows
}

/// Each row runs alone and before the judge, so one that fails needs no second run.
pub(super) struct CaseOracle<'r, 'a> {
    case: &'r CaseRun<'a>,
    tally: &'r mut RowTally,
    /// Whether each row of the case's tables has run with some generated values.
    pub has_run: BTreeMap<String, bool>,
    /// Of the last row that failed, which is the one that is pursued.
    failure: Option<Failure>,
    shrink_runs: usize,
    shrink_timeouts: usize,
}

impl<'r, 'a> CaseOracle<'r, 'a> {
    pub fn new(case: &'r CaseRun<'a>, tally: &'r mut RowTally) -> Self {
        Self {
            case,
            tally,
            has_run: BTreeMap::new(),
            failure: None,
            shrink_runs: 0,
            shrink_timeouts: 0,
        }
    }
}

impl<'a> Oracle<Draws<'a>> for CaseOracle<'_, 'a> {
    /// One failure is all that a case reports.
    type Sign = ();
    type Finding = (DrawnRow<'a>, Failure);

    fn screen(&mut self, rows: &[DrawnRow<'a>]) -> Result<Screened<RowFeedback, ()>, RowError> {
        let (plan, mut screened) =
            (self.case.plan, Screened { feedback: Vec::new(), suspects: Vec::new() });
        for (index, drawn) in rows.iter().enumerate() {
            let verdict = self.case.run_drawn(drawn);
            *self.has_run.entry(drawn.row.describe_table(plan)).or_default() |= verdict.is_some();
            self.tally.counts.set_aside += usize::from(verdict.is_none());
            let failure = verdict.and_then(|verdict| {
                self.tally.count(
                    self.case,
                    &drawn.row,
                    self.case.space(&drawn.row, drawn.room),
                    verdict,
                )
            });
            let (has_failed, &mut RowTally { counts, timeouts, .. }) =
                (failure.is_some(), &mut *self.tally);
            self.failure = failure.or(self.failure.take());
            screened.feedback.push(RowFeedback { has_failed, counts, timeouts });
            screened.suspects.extend(has_failed.then_some((index, ())));
        }
        Ok(screened)
    }

    fn first_with(
        &mut self,
        (): (),
        candidates: &mut dyn Iterator<Item = DrawnRow<'a>>,
    ) -> Result<Option<DrawnRow<'a>>, RowError> {
        let harm_of = |failure: &Failure| failure.damage().map(|damage| damage.symptoms.harm);
        let harm = self.failure.as_ref().and_then(harm_of);
        while self.shrink_runs < MAX_SHRINK_RUNS
            && self.shrink_timeouts < MAX_TIMEOUTS
            && let Some(drawn) = candidates.next()
        {
            self.shrink_runs += 1;
            let Some(verdict) = self.case.run_drawn(&drawn) else { continue };
            self.shrink_timeouts += usize::from(verdict.has_timed_out);
            if let Err(failure) = verdict.result
                && verdict.reached != Reached::Nothing
                && harm_of(&failure) == harm
            {
                self.failure = Some(failure);
                return Ok(Some(drawn));
            }
        }
        Ok(None)
    }

    fn confirm(&mut self, (): (), drawn: &DrawnRow<'a>) -> Result<Option<Self::Finding>, RowError> {
        Ok(self.failure.clone().map(|failure| (drawn.clone(), failure)))
    }

    fn signs(_: &Self::Finding) -> impl Iterator<Item = ()> {
        std::iter::once(())
    }
}
