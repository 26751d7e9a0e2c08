//! The rows of a case with `any`, as the inputs of a search.

use std::ops::ControlFlow;

use ose_ctosc::generate::{Generator, Seeds};
use ose_ctosc::tree::Item;
use ose_engine::search::{InputSource, TryOut};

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
    pub has_failed: bool,
    pub rows_run: usize,
    pub timeouts: usize,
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
        let mut rooms = Generator::new(!self.seed, false);
        let mut seeds = Seeds::new(&self.plan.domains(), self.plan.has_image());
        let mut rows = 0;
        let mut error = None;
        for number in 0..self.count {
            let mut visit = |row: &Row<'a>| {
                let room = match rooms.below(6) {
                    0 if self.may_cut_room => Room::Barely(0),
                    1 if self.may_cut_room => Room::Barely(4),
                    _ => Room::Plenty,
                };
                let tried = try_out(&[DrawnRow { row: row.clone(), room }])
                    .map_err(|why| error = Some(why));
                let Ok(&[RowFeedback { has_failed, rows_run, timeouts }]) = tried.as_deref() else {
                    return ControlFlow::Break(());
                };
                rows = rows_run;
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
        let plan = self.plan;
        let DrawnRow { row: like, room } = drawn.clone();
        let values = like.drawn();
        let domains = plan.domains();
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
