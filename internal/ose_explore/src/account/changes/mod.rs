//! Lists all that differs between two builds. Nothing here runs any of it.

mod branches;
mod code;
mod definitions;
mod files;
pub(crate) mod interface;
mod merging;
mod pairing;
mod shared;
mod statements;
mod units;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use ose_c::debug::References;
use ose_cases::run::Build;

use self::interface::Interface;
use self::units::Units;
use super::OldAndNew;
use super::entry::{Claim, Entry, EntryId, EntryKind};
use super::trees::Trees;
use crate::targets::harness::Harness;

pub(crate) struct Changes {
    pub entries: Vec<Entry>,
    /// The files that git does not track, and that both builds have read.
    pub shared: Vec<PathBuf>,
}

impl Changes {
    /// `interfaces` has one for each profile.
    pub fn between(
        harnesses: &OldAndNew<Harness<'_>>,
        interfaces: &OldAndNew<Vec<Interface>>,
        trees: &Trees,
    ) -> Result<Self> {
        let units = Units::of(harnesses, trees)?;
        let edits = files::FileEdits::of(&units, trees);
        let mut found = definitions::changed(&units, harnesses, interfaces, &edits, trees);
        let mut entries = edits.entries(trees);
        entries.extend(units.flags().map(|flag| Entry::new(EntryKind::Flag, flag, Claim::Cause)));
        for definition in found.iter_mut().filter(|it| it.is_indirect) {
            let causes =
                entries.iter().enumerate().filter(|(_, cause)| definition.may_come_from(cause));
            definition.entry.causes = causes.map(|(index, _)| EntryId(index)).collect();
        }
        entries.extend(found.into_iter().map(|definition| definition.entry));
        entries.extend(units.unlisted(trees));
        let shared = shared::SharedFiles::of(&units, harnesses, trees);
        entries.extend(shared.entries);
        Ok(Self { entries, shared: shared.untracked })
    }

    /// The functions from which a change can be reached, in any of `builds`. `None` if any may.
    pub fn affected(&self, builds: &[&Build]) -> Result<Option<BTreeSet<String>>> {
        let showing = Vec::from_iter(self.entries.iter().filter(|entry| entry.can_show()));
        if showing.iter().any(|entry| entry.symbols.is_empty()) {
            return Ok(None);
        }
        let symbols = HashSet::from_iter(showing.iter().flat_map(|it| &it.symbols).map(|it| &**it));
        let mut affected = BTreeSet::new();
        for Build { built, .. } in builds.iter().filter(|_| !symbols.is_empty()) {
            let references = References::of(built.objects.iter().chain([&built.glue]))?;
            let Some(leading) = references.leading_to(&symbols) else { return Ok(None) };
            affected.extend(leading.into_iter().map(String::from));
        }
        Ok(Some(affected))
    }
}
