//! A case with `any`: the room that its rows get, and the plain case for one that fails.

use ose_ctosc::Arg;
use ose_ctosc::names::Kind;
use ose_engine::screening::{Placement, plenty_of_space, space_taken};
use ose_engine::search::{Pursued, Search};
use ose_engine::{Place, Subject};

use super::draws::{CaseOracle, DrawnRow, Draws, Room};
use super::row::{CaseRun, RowVerdict, encode, length};
use super::table::RowTally;
use crate::limits::DEFAULT_DRAWS;
use crate::plan::Row;
use crate::seed::seed_of;
use crate::syntax::{Binder, Case, Clause, Expect, Name, OfResult, RowError, Scoped};

impl<'a> CaseRun<'a> {
    pub(super) fn generated_rows(&self, tally: &mut RowTally) -> Result<(), RowError> {
        let settings = self.runner.settings;
        let mut draws = Draws {
            plan: self.plan,
            seed: seed_of(&[&settings.seed.to_le_bytes(), self.plan.case.name.as_bytes()]),
            count: settings.draws.unwrap_or(DEFAULT_DRAWS),
            may_cut_room: self.knows_its_needs(),
        };
        let mut oracle = CaseOracle::new(self, tally);
        let pursued = Search::default().round(&mut draws, &mut oracle)?.pop();
        let Some(Pursued::Found((DrawnRow { row, room }, failure))) = pursued else {
            let left_out =
                oracle.has_run.into_iter().find(|(row, has_run)| !row.is_empty() && !has_run);
            return left_out.map_or(Ok(()), |(row, _)| Err(RowError::NeverFits(row)));
        };

        let site = self.locate(&row, self.space(&row, room), &failure);
        tally.failure.explained.push((row.describe(), failure.at(site)));
        if room != Room::Plenty {
            let why = "it fails only with barely enough free space; if the call may need more for its work, add `space 1024`";
            tally.failure.notes.push(why.into());
        }
        let plain = self
            .plain_case(&row, self.space(&row, room), &[])?
            .renamed(format!("{}, shrunk", self.plan.case.name))
            .confined_for(tally.side_effects);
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
        let (given, longest) = (*lengths.first()?, *lengths.iter().max()?);
        // A call that adds nothing may still do its work in a copy, as libose's swap does.
        let needed = if longest > given { longest } else { 2 * given };
        let has_fixed_sizes =
            self.layout().ok()?.declaration().registers().any(|register| register.size.is_some());
        let is_ours = self.plan.start.is_none()
            && self.plan.space.is_none()
            && !(self.placement() != Placement::Context && has_fixed_sizes);
        let space = match room {
            Room::Barely(spare) => Some(needed.next_multiple_of(4) + spare),
            Room::Plenty => plenty_of_space(longest),
        };
        space.filter(|_| is_ours)
    }

    /// `None` if the row's bundles are too long for an image whose size is not ours to choose.
    pub(super) fn run_drawn(&self, DrawnRow { row, room }: &DrawnRow<'_>) -> Option<RowVerdict> {
        let space = self.space(row, *room);
        self.fits(row, space).then(|| self.run(row, space))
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
