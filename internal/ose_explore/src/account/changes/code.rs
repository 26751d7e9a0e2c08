//! Whether a definition compiles to other code than it did, and which of its pieces do.

use ose_c::source::{Listing, Piece, Renames};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::pairing::Defined;
use crate::account::{Age, OldAndNew};

/// A definition in both revisions.
pub(super) struct CodePair<'a> {
    both: OldAndNew<Defined<'a>>,
    renames: &'a Renames,
    /// How the old text becomes the new, by indexes among the definition's own pieces.
    steps: Vec<DiffOp>,
}

/// A piece that has changed, by its index among the definition's own.
#[derive(Clone, Copy, Debug)]
pub(super) struct ChangedPiece {
    pub age: Age,
    pub index: usize,
    /// That of the piece of today which stands in its place.
    pub shown_at: usize,
    /// Its text has changed, and not only its code.
    pub is_edited: bool,
}

impl ChangedPiece {
    fn of_today(index: usize, is_edited: bool) -> Self {
        Self { age: Age::New, index, shown_at: index, is_edited }
    }
}

impl<'a> CodePair<'a> {
    pub fn new(both: OldAndNew<Defined<'a>>, renames: &'a Renames) -> Self {
        let texts = both.map(|it| Vec::from_iter(it.pieces().map(Piece::spelling)));
        Self {
            both,
            renames,
            steps: capture_diff_slices(Algorithm::Patience, &texts.old, &texts.new),
        }
    }

    pub fn has_other_text(&self) -> bool {
        self.steps.iter().any(|step| step.tag() != DiffTag::Equal)
    }

    /// Whether both revisions make code of it.
    pub fn has_code(&self) -> bool {
        Age::BOTH.iter().all(|&age| !self.both.get(age).definition.symbols.is_empty())
    }

    pub fn has_other_code(&self) -> bool {
        let OldAndNew { old, new } = self.both;
        let may_optimise_otherwise = self.has_other_text() || new.unit.is_compiled_otherwise();
        // The code that constructs a variable has no symbol of its own.
        let is_constructed_otherwise = !new.is_a_function()
            && (!self.with_other_code(self.plain()).is_empty()
                || self.has_other_text()
                    && new
                        .definition
                        .pieces
                        .iter()
                        .any(|it| new.source.listing.pieces.contains_key(it)));
        is_constructed_otherwise
            || !self.symbols_are_alike(self.plain(), true)
            || may_optimise_otherwise
                && !self.symbols_are_alike(
                    OldAndNew { old: old.source.optimised(), new: new.source.optimised() },
                    false,
                )
    }

    fn plain(&self) -> OldAndNew<&'a Listing> {
        OldAndNew { old: &self.both.old.source.listing, new: &self.both.new.source.listing }
    }

    /// Which instances a template has depends on its callers, so only an edit makes a lone one count.
    /// An optimiser adds parts of its own, as in `f.cold`, and drops what it has no use for.
    fn symbols_are_alike(&self, listings: OldAndNew<&Listing>, is_plain: bool) -> bool {
        let renamed = |name: &'a String| self.renames.get(name).unwrap_or(name);
        let OldAndNew { old: was, new: is } = self.both.map(|it| &it.definition.symbols);
        let shared = Vec::from_iter(was.iter().filter(|name| is.contains(renamed(name))));
        if is_plain
            && self.has_other_text()
            && (shared.len() < was.len() || shared.len() < is.len())
        {
            return false;
        }
        shared.into_iter().all(|name| {
            let old = Vec::from_iter(listings.old.parts_of(name));
            let new = Vec::from_iter(listings.new.parts_of(renamed(name)));
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| old.is_like(new, self.renames))
        })
    }

    /// For one that has other code. If no piece can be told to have, they all count.
    pub fn changed_pieces(&self) -> Vec<ChangedPiece> {
        let mut changed = self.with_other_text();
        changed.extend(self.with_other_code(self.plain()));
        if changed.is_empty() {
            changed = self.with_other_code(self.both.map(|it| it.source.optimised()));
        }
        if changed.is_empty() {
            let all = 0..self.both.new.definition.pieces.len();
            changed = all.map(|index| ChangedPiece::of_today(index, false)).collect();
        }
        changed
    }

    fn with_other_text(&self) -> Vec<ChangedPiece> {
        let mut changed = Vec::new();
        for step in self.steps.iter().filter(|step| step.tag() != DiffTag::Equal) {
            let new = step.new_range();
            for (nth, index) in step.old_range().enumerate() {
                let shown_at = (new.start + nth).min(new.end.saturating_sub(1)).max(new.start);
                changed.push(ChangedPiece { age: Age::Old, index, shown_at, is_edited: true });
            }
            changed.extend(new.map(|index| ChangedPiece::of_today(index, true)));
        }
        changed
    }

    /// Those with the same text, whose code a type, a constant or a flag has changed.
    fn with_other_code(&self, listings: OldAndNew<&Listing>) -> Vec<ChangedPiece> {
        let OldAndNew { old, new } = self.both.map(|it| &it.definition.pieces);
        let equal = self.steps.iter().filter(|step| step.tag() == DiffTag::Equal);
        let differing =
            equal.flat_map(|step| step.old_range().zip(step.new_range())).filter(|&(was, is)| {
                !listings.old.piece_is_like(old[was], listings.new, new[is], self.renames)
            });
        differing.map(|(_, index)| ChangedPiece::of_today(index, false)).collect()
    }

    /// Whether an element has changed in a table that a function has always had.
    pub fn has_other_elements(&self) -> bool {
        let elements = self.both.map(|it| static_elements(*it));
        elements.old.contains(&true)
            && self.with_other_text().iter().any(|piece| elements.get(piece.age)[piece.index])
    }
}

/// For each piece, whether it has elements of a static array.
fn static_elements(function: Defined<'_>) -> Vec<bool> {
    let mut is_within = false;
    let mut has_elements = |Piece { text, .. }: &Piece| {
        let starts = text.starts_with("static") && text.contains('[') && text.contains('=');
        let has = is_within || starts && !text.ends_with('{');
        is_within = (is_within || starts) && !text.ends_with(';');
        has
    };
    function.pieces().enumerate().map(|(index, piece)| index > 0 && has_elements(piece)).collect()
}
