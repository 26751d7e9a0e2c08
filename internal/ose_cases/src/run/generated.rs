//! A case with `any`: the room that its rows get, and the plain case for one that fails.

use ose_ctosc::Arg;
use ose_ctosc::names::Kind;
use ose_engine::screening::{Placement, plenty_of_space, space_taken};
use ose_engine::search::Search;
use ose_engine::{Place, Subject};

use super::draws::{DrawnRow, Draws, Room};
use super::givens::{encode, length};
use super::oracle::{CaseOracle, FailedRow};
use super::table::RowTally;
use super::{Backend, CaseRun};
use crate::limits::DEFAULT_DRAWS;
use crate::plan::Row;
use crate::seed::seed_of;
use crate::syntax::{Binder, Case, Clause, Expect, Name, OfResult, RowError, Scoped};

const SHORT_OF_ROOM: &str = "it fails only with barely enough free space; if the call may need more \
                             for its work, add `space 1024`";

const UNCONFIRMED: &str = "it passed when it was run again, so more than its values decides it";

impl<'a> CaseRun<'a> {
    pub(super) fn generated_rows(
        &self,
        backend: &dyn Backend,
        tally: &mut RowTally,
    ) -> Result<(), RowError> {
        let settings = self.context.settings;
        let mut draws = Draws {
            plan: self.plan,
            seed: seed_of(&[&settings.seed.to_le_bytes(), self.plan.case.name.as_bytes()]),
            count: settings.draws.unwrap_or(DEFAULT_DRAWS),
            may_cut_room: self.knows_its_needs(),
        };
        let mut oracle = CaseOracle::new(self, backend, tally);
        let findings = Search::default().round(&mut draws, &mut oracle)?.findings;
        let failed = if let Some(confirmed) = findings.into_iter().next() {
            confirmed
        } else if let Some(unconfirmed) = oracle.last_failed {
            tally.failure.notes.push(UNCONFIRMED.into());
            unconfirmed
        } else {
            return oracle.left_out().map_or(Ok(()), |row| Err(RowError::NeverFits(row.into())));
        };
        self.explain(backend, failed, tally)
    }

    fn explain(
        &self,
        backend: &dyn Backend,
        FailedRow { drawn: DrawnRow { row, room }, failure }: FailedRow<'_>,
        tally: &mut RowTally,
    ) -> Result<(), RowError> {
        let space = self.space(&row, room);
        tally.failure.explained.push((row.describe(), self.locate(backend, &row, space, failure)));
        if room != Room::Plenty {
            tally.failure.notes.push(SHORT_OF_ROOM.into());
        }
        let name = format!("{}, shrunk", self.plan.case.name);
        let plain =
            self.plain_case(&row, space, &[])?.renamed(name).confined_for(tally.side_effects);
        let seed = self.context.settings.seed;
        tally
            .failure
            .notes
            .push(format!("the seed was {seed}; shrunk, it is this case:\n\n{plain}"));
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
            && self.placement() == Placement::Context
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
    pub fn space(&self, row: &Row<'_>, room: Room) -> Option<usize> {
        let lengths: Vec<_> =
            self.bundles(row).iter().map(|(_, bundle)| space_taken(bundle.len())).collect();
        let given = *lengths.first()?;
        let longest = *lengths.iter().max()?;
        // A call that adds nothing may still do its work in a copy, as libose's swap does.
        let needed = if longest > given { longest } else { 2 * given };
        let has_fixed_sizes = self.placement() != Placement::Context
            && self.layout().ok()?.declaration().registers().any(|it| it.size.is_some());
        if self.plan.start.is_some() || self.plan.space.is_some() || has_fixed_sizes {
            return None;
        }
        match room {
            Room::Barely(spare) => Some(needed.next_multiple_of(4) + spare),
            Room::Plenty => plenty_of_space(longest),
        }
    }

    /// Whether the image has room for each of the row's bundles, and the buffer for what is written.
    pub fn fits(&self, row: &Row<'_>, space: Option<usize>) -> bool {
        let fits = |start: Subject| {
            self.bundles(row).iter().all(|(place, bundle)| start.has_room(place, bundle))
        };
        self.start(row, space).map_or(true, fits) && self.fits_the_buffer(row)
    }

    fn fits_the_buffer(&self, row: &Row<'_>) -> bool {
        let Some(Ok(room)) = self.plan.buffer.map(|len| length(row, len, "")) else { return true };
        self.plan.expectations().all(|expect| match expect {
            Expect::Result(OfResult::Written(packet)) => {
                encode(row, packet).map_or(true, |bytes| bytes.len() <= room)
            }
            _ => true,
        })
    }

    /// The row as a case with no `for` or `any`, that has `outer` before its own clauses.
    pub fn plain_case(
        &self,
        row: &Row<'_>,
        space: Option<usize>,
        outer: &[&Scoped],
    ) -> Result<Case, ose_ctosc::Error> {
        let case = self.plan.case;
        // Only C still needs the names, and the C of any profile may.
        let is_in_c = |name: &&Name| {
            !matches!(name.kind, Kind::Arguments | Kind::Elements) && self.plan.has_in_c(&name.text)
        };
        let names = case.binders.iter().flat_map(Binder::names).filter(is_in_c);
        let binders = names
            .filter_map(|name| Some(Binder::Let(name.clone(), row.value_of(&name.text)?.clone())))
            .collect();

        let space = space.map(|space| {
            Ok(Scoped { profile: None, call: None, clause: Clause::Space(Arg::from(space as i32)) })
        });
        let resolve = |scoped: &Scoped| {
            Ok(Scoped {
                clause: row.resolve(|resolver| scoped.clause.resolve(resolver))?,
                ..scoped.clone()
            })
        };
        let clauses = space
            .into_iter()
            .chain(outer.iter().copied().chain(&case.clauses).map(resolve))
            .collect::<Result<_, _>>()?;
        Ok(Case { name: case.name.clone(), binders, clauses, ..Case::default() })
    }
}
