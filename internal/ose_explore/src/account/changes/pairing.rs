//! Which definition of the old revision each of today's has come from.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::mem;

use ose_c::source::{Definition, DefinitionKind, Origin, Piece, Renames, Symbol};

use super::units::{EditedUnit, Source};
use crate::account::{Age, OldAndNew};

/// A definition, with the source that it is in.
#[derive(Clone, Copy)]
pub(super) struct Defined<'u> {
    pub unit: &'u EditedUnit,
    pub source: &'u Source,
    pub definition: &'u Definition,
}

/// Those of one profile.
#[derive(Default)]
pub(super) struct Pairing<'u> {
    pub pairs: Vec<OldAndNew<Defined<'u>>>,
    pub unpaired: OldAndNew<Vec<Defined<'u>>>,
    pub renames: Renames,
}

impl<'u> Defined<'u> {
    pub fn pieces(self) -> impl Iterator<Item = &'u Piece> {
        self.definition.pieces.iter().map(|&index| &self.source.expansion.pieces[index])
    }

    pub fn symbols(self) -> impl Iterator<Item = &'u Symbol> {
        self.definition.symbols.iter().map(|name| &self.source.listing.symbols[name])
    }

    pub fn is_a_function(self) -> bool {
        self.definition.kind == DefinitionKind::Function
    }

    pub fn is_global(self) -> bool {
        self.symbols().any(|symbol| symbol.is_global)
    }

    pub fn is_in_a_header(self) -> bool {
        self.pieces().next().is_some_and(|piece| piece.origin == Origin::Header)
    }

    /// Whether any other code or data of its source names it.
    pub fn is_used_in_its_source(self) -> bool {
        let own = |name: &str| self.definition.symbols.iter().any(|it| it == name);
        let mut others = self.source.listing.symbols.iter().filter(|(name, _)| !own(name));
        others.any(|(_, symbol)| symbol.words().any(own))
    }
}

impl<'u> Pairing<'u> {
    /// A function that `is_public` keeps its name, or it is gone.
    pub fn of(units: &[&'u EditedUnit], is_public: impl Fn(Defined<'u>) -> bool) -> Self {
        let mut pairing = Self::default();
        for (age, &unit) in
            Age::BOTH.into_iter().flat_map(|age| units.iter().map(move |it| (age, it)))
        {
            let source = unit.sources.get(age);
            let all =
                source.definitions.iter().map(|definition| Defined { unit, source, definition });
            pairing.unpaired.get_mut(age).extend(all);
        }
        let name = |it: Defined<'u>| (it.is_a_function(), &it.definition.name);
        pairing.pair_by(|it| Some((name(it), &it.definition.head, Some(&it.unit.name))));
        // It has moved to another source. Each source has its own copy of what a header defines.
        pairing.pair_by(|it| (!it.is_in_a_header()).then_some((name(it), &it.definition.head)));
        pairing.pair_by(|it| Some((name(it), &it.unit.name)));
        pairing.pair_by(|it| Some(name(it)));
        pairing.note_other_symbols();
        while pairing.pair_a_renamed(&is_public) {}
        // A table with another name may have other elements too.
        pairing
            .pair_by(|it| (it.definition.kind == DefinitionKind::Table).then_some(&it.unit.name));
        pairing
    }

    fn pair_by<Key: Eq + Hash>(&mut self, key: impl Fn(Defined<'u>) -> Option<Key>) {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        let mut old = Vec::from_iter(mem::take(&mut self.unpaired.old).into_iter().map(Some));
        for (index, key) in old.iter().enumerate().filter_map(|(at, it)| Some((at, key((*it)?)?))) {
            waiting.entry(key).or_default().push_back(index);
        }
        for new in mem::take(&mut self.unpaired.new) {
            match key(new).and_then(|key| old[waiting.get_mut(&key)?.pop_front()?].take()) {
                Some(old) => self.pairs.push(OldAndNew { old, new }),
                None => self.unpaired.new.push(new),
            }
        }
        self.unpaired.old = old.into_iter().flatten().collect();
    }

    /// In C++ a symbol changes with the type of a parameter.
    fn note_other_symbols(&mut self) {
        for OldAndNew { old, new } in &self.pairs {
            if let ([was], [is]) = (&old.definition.symbols[..], &new.definition.symbols[..])
                && was != is
                && old.definition.head != new.definition.head
            {
                self.renames.insert(was.clone(), is.clone());
            }
        }
    }

    /// Pairs two that differ only in their names, if there are any.
    fn pair_a_renamed(&mut self, is_public: &impl Fn(Defined<'u>) -> bool) -> bool {
        for (was, &old) in self.unpaired.old.iter().enumerate().filter(|(_, it)| !is_public(**it)) {
            for (is, &new) in self.unpaired.new.iter().enumerate() {
                if let Some(renames) = self.renames_that_make_alike(old, new) {
                    self.renames = renames;
                    self.unpaired.old.remove(was);
                    self.unpaired.new.remove(is);
                    self.pairs.push(OldAndNew { old, new });
                    return true;
                }
            }
        }
        false
    }

    fn renames_that_make_alike(&self, old: Defined<'_>, new: Defined<'_>) -> Option<Renames> {
        let [was, is] = [old, new].map(|it| &it.definition.symbols);
        if was.is_empty()
            || was.len() != is.len()
            || old.definition.kind != new.definition.kind
            || old.unit.name != new.unit.name
        {
            return None;
        }
        let mut renames = self.renames.clone();
        renames.extend(was.iter().cloned().zip(is.iter().cloned()));
        old.symbols()
            .zip(new.symbols())
            .all(|(old, new)| old.is_like(new, &renames))
            .then_some(renames)
    }
}
