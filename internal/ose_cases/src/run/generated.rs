//! The rows of a case with `any`: drawing them, and shrinking one that fails.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use ose_ctosc::Arg;
use ose_ctosc::generate::{Generator, smaller};
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_engine::explore::{Ground, plenty_of_space, space_taken};
use ose_engine::{Failure, Place, Subject};

use super::row::{CaseRun, Reached, RowVerdict, encode};
use super::table::Tally;
use crate::limits::{DEFAULT_DRAWS, MAX_SHRINK_RUNS, MAX_TIMEOUTS, ROWS_A_DRAW};
use crate::plan::{Draw, Row};
use crate::seed::seed_of;
use crate::syntax::{Binder, Case, Clause, Expect, Name, Scoped};

/// How much free space a generated row gets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    Plenty,
    /// This much more than the call can be said to need.
    Barely(usize),
}

struct Failed<'a> {
    row: Row<'a>,
    room: Room,
    failure: Failure,
}

impl<'a> CaseRun<'a> {
    /// Stops at the first row that fails with plenty of room. One that fails with little is
    /// reported only if there is none, since it says less.
    pub(super) fn generated_rows(&self, tally: &mut Tally) -> Result<(), String> {
        let settings = self.runner.settings;
        let seed = seed_of(&[&settings.seed.to_le_bytes(), self.plan.case.name.as_bytes()]);
        let (mut generator, mut rooms) =
            (Generator::new(seed, self.plan.has_image()), Generator::new(!seed, false));

        let draws = settings.draws.unwrap_or(DEFAULT_DRAWS);
        let mut failed = None::<Failed<'a>>;
        // Whether each row of the case's tables has run with some generated values.
        let mut has_run = BTreeMap::<String, bool>::new();
        for _ in 0..draws {
            let mut visit = |row: &Row<'a>| {
                let choices = [Room::Barely(0), Room::Barely(4)];
                let room = choices
                    .get(rooms.below(6))
                    .copied()
                    .filter(|_| failed.is_none() && self.knows_its_needs())
                    .unwrap_or(Room::Plenty);
                let verdict = self.run_with(row, room);
                *has_run.entry(row.describe_table(self.plan)).or_default() |= verdict.is_some();
                match verdict.map(|verdict| tally.count(self.plan, verdict)) {
                    None => tally.counts.set_aside += 1,
                    Some(None) => {}
                    Some(Some(failure)) => {
                        failed = Some(Failed { row: row.clone(), room, failure })
                    }
                }
                match failed {
                    Some(Failed { room: Room::Plenty, .. }) => ControlFlow::Break(()),
                    _ if tally.timeouts >= MAX_TIMEOUTS => ControlFlow::Break(()),
                    _ => ControlFlow::Continue(()),
                }
            };
            let is_over =
                self.plan.for_each_row(&mut Draw::New(&mut generator), &mut visit)?.is_break();
            if is_over
                || tally.counts.passed + tally.counts.failed >= draws.saturating_mul(ROWS_A_DRAW)
            {
                break;
            }
        }

        let Some(failed) = failed else {
            let left_out = has_run.iter().find(|(row, has_run)| !row.is_empty() && !**has_run);
            return left_out.map_or(Ok(()), |(row, _)| {
                Err(format!("with {row}, no row fits in the image; give it more space"))
            });
        };
        let Failed { row, room, failure } = self.shrink(failed);
        tally.failure.explained.push((row.describe(), failure));
        if room != Room::Plenty {
            let why = "it fails only with barely enough free space; if the call may need more for its work, add `space 1024`";
            tally.failure.notes.push(why.into());
        }
        let plain = self.plain_case(&row, room).map_err(|error| error.to_string())?;
        tally
            .failure
            .notes
            .push(format!("the seed was {}; shrunk, it is this case:\n\n{plain}", settings.seed));
        Ok(())
    }

    /// Whether the case says all that its context will hold, so that its room can be cut to that.
    fn knows_its_needs(&self) -> bool {
        let plan = self.plan;
        let touches_bundle =
            plan.set_up.iter().any(|code| code.names().any(|name| name.starts_with("bundle")));
        let is_open = plan.calls.iter().any(|call| call.may_change.contains(&Place::WorkingBundle));
        plan.start.is_none()
            && plan.space.is_none()
            && !plan.givens.is_empty()
            && self.ground() == Ground::Context
            && !touches_bundle
            && !is_open
    }

    /// Each bundle that the row gives or expects, with its place.
    fn bundles(&self, row: &Row<'_>) -> Vec<(&'a Place, Vec<u8>)> {
        let expected = self.plan.expectations().filter_map(|expect| match expect {
            Expect::Bundle { place, bundle } => Some((place, bundle)),
            _ => None,
        });
        // One that cannot be encoded is reported when the row runs.
        let all = self.plan.givens.iter().copied().chain(expected);
        all.filter_map(|(place, bundle)| Some((place, encode(row, bundle).ok()?))).collect()
    }

    /// The free space of the row's new image, unless that is the usual or the case's own.
    fn space(&self, row: &Row<'_>, room: Room) -> Option<usize> {
        let lengths: Vec<_> =
            self.bundles(row).iter().map(|(_, bundle)| space_taken(bundle.len())).collect();
        let (given, longest) = (*lengths.first()?, *lengths.iter().max()?);
        // A call that adds nothing may still do its work in a copy, as libose's swap does.
        let needed = if longest > given { longest } else { 2 * given };
        let has_fixed_sizes =
            self.layout().ok()?.declaration().registers().any(|register| register.size.is_some());
        let is_ours = self.plan.start.is_none()
            && self.plan.space.is_none()
            && !(self.ground() != Ground::Context && has_fixed_sizes);
        let space = match room {
            Room::Barely(spare) => Some(needed.next_multiple_of(4) + spare),
            Room::Plenty => plenty_of_space(longest),
        };
        space.filter(|_| is_ours)
    }

    /// `None` if the row's bundles are too long for an image whose size is not ours to choose.
    fn run_with(&self, row: &Row<'_>, room: Room) -> Option<RowVerdict> {
        let space = self.space(row, room);
        let fits = |start: Subject| {
            self.bundles(row).iter().all(|(place, bundle)| start.has_room(place, bundle))
        };
        self.start(row, space).map_or(true, fits).then(|| self.run(row, space))
    }

    /// The simplest row that still fails in the same way.
    fn shrink(&self, mut best: Failed<'a>) -> Failed<'a> {
        let harm_of = |failure: &Failure| failure.damage().map(|damage| damage.symptoms.harm);
        let harm = harm_of(&best.failure);
        let (mut runs, mut timeouts) = (0, 0);
        let mut attempt = |values: &[Item], like: &Row<'a>, room: Room| {
            let mut failed = None;
            let mut visit = |row: &Row<'a>| {
                if runs >= MAX_SHRINK_RUNS || timeouts >= MAX_TIMEOUTS {
                    return ControlFlow::Break(());
                }
                runs += 1;
                let Some(verdict) = self.run_with(row, room) else {
                    return ControlFlow::Continue(());
                };
                timeouts += usize::from(verdict.has_timed_out);
                let failure = verdict.result.err().filter(|failure| {
                    verdict.reached != Reached::Nothing && harm_of(failure) == harm
                });
                failed = failure.map(|failure| Failed { row: row.clone(), room, failure });
                if failed.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            self.plan.for_each_row(&mut Draw::Again { values, like }, &mut visit).ok().and(failed)
        };
        loop {
            let drawn = best.row.drawn();
            let values: Vec<_> = drawn.iter().map(|(value, _)| value.clone()).collect();
            let rooms =
                [Room::Plenty, Room::Barely(0)].into_iter().take_while(|&room| room != best.room);
            let by_room = rooms.map(|room| (values.clone(), room));
            let by_value = drawn.iter().enumerate().flat_map(|(index, (value, kind))| {
                let with = move |new, values: &[Item]| {
                    [&values[..index], &[new], &values[index + 1..]].concat()
                };
                smaller(value, *kind)
                    .into_iter()
                    .map(|new| (with(new, &values), best.room))
                    .collect::<Vec<_>>()
            });
            let Some(simpler) = by_room
                .chain(by_value)
                .find_map(|(values, room)| attempt(&values, &best.row, room))
            else {
                return best;
            };
            best = simpler;
        }
    }

    /// The row as a case with no `for` or `any`, to stand in the same file.
    fn plain_case(&self, row: &Row<'_>, room: Room) -> Result<Case, ose_ctosc::Error> {
        let case = self.plan.case;
        // Only C still needs the names, and the C of any profile may.
        let is_in_c = |name: &&Name| {
            !matches!(name.kind, Kind::Arguments | Kind::Elements) && self.plan.has_in_c(&name.text)
        };
        let names = case.binders.iter().flat_map(Binder::names).filter(is_in_c);
        let binders = names
            .filter_map(|name| Some(Binder::Let(name.clone(), row.value_of(&name.text)?.clone())))
            .collect();

        let space = self.space(row, room).map(|space| {
            Ok(Scoped { profile: None, call: None, clause: Clause::Space(Arg::from(space as i32)) })
        });
        let resolve = |scoped: &Scoped| {
            Ok(Scoped {
                clause: row.resolve(|resolver| scoped.clause.resolve(resolver))?,
                ..scoped.clone()
            })
        };
        let clauses =
            space.into_iter().chain(case.clauses.iter().map(resolve)).collect::<Result<_, _>>()?;
        Ok(Case { name: format!("{}, shrunk", case.name), binders, clauses, ..Case::default() })
    }
}
