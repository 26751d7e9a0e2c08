//! One entry of all that several sources and profiles say of a definition.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::account::entry::{Claim, Entry, EntryKind, Statement};

pub(super) struct ChangedDefinition {
    pub entry: Entry,
    /// No line of its own has been edited.
    pub is_indirect: bool,
    /// The files and the other flags of the units that have it.
    pub sources: BTreeSet<String>,
}

impl ChangedDefinition {
    pub fn may_come_from(&self, cause: &Entry) -> bool {
        cause.claim == Claim::Cause
            && self.entry.claim > Claim::SameCode
            && self.sources.contains(&cause.name)
    }

    /// Adds what another source or profile says of it.
    fn merge(&mut self, other: Self) {
        let Entry { claim, statements, needs_a_difference, is_everywhere, symbols, .. } =
            other.entry;
        self.entry.claim = claim.max(self.entry.claim.clone());
        self.entry.statements.extend(statements);
        self.entry.needs_a_difference |= needs_a_difference;
        self.entry.is_everywhere |= is_everywhere;
        self.entry.symbols.extend(symbols);
        self.is_indirect &= other.is_indirect;
        self.sources.extend(other.sources);
    }

    /// A line must run in the first profile that has it changed. That is the one in which an input
    /// that gets to a later profile has taken the same way, and whose lines are the most exact.
    fn owe_each_line_once(&mut self) {
        let mut first = HashMap::new();
        for Statement { line, profile, is_owed, .. } in &mut self.entry.statements {
            *is_owed = *is_owed && *first.entry(line.line).or_insert(*profile) == *profile;
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    file: Option<String>,
    name: String,
    kind: EntryKind,
    /// An overload that is new or gone is not cleared by what clears one that has stayed.
    apart: Option<Claim>,
}

impl Identity {
    fn of(Entry { file, name, kind, claim, .. }: &Entry) -> Self {
        let apart = matches!(claim, Claim::New | Claim::Gone).then(|| claim.clone());
        Self { file: file.clone(), name: name.clone(), kind: *kind, apart }
    }
}

/// In the order of their places. The `found` of an earlier profile come first.
pub(super) fn merged(found: Vec<ChangedDefinition>) -> Vec<ChangedDefinition> {
    let mut all = BTreeMap::<_, ChangedDefinition>::new();
    for definition in found {
        let key = Identity::of(&definition.entry);
        match all.get_mut(&key) {
            Some(known) => known.merge(definition),
            None => _ = all.insert(key, definition),
        }
    }
    // A source that has no code of a renamed inline function takes it for a new one.
    let known = BTreeSet::from_iter(all.keys().cloned());
    all.retain(|key, ChangedDefinition { entry, .. }| {
        entry.claim != Claim::New
            || entry.can_show()
            || !known.contains(&Identity { apart: None, ..key.clone() })
    });
    let mut all = Vec::from_iter(all.into_values());
    all.iter_mut().for_each(ChangedDefinition::owe_each_line_once);
    all.sort_by_key(|it| (it.entry.file.clone(), it.entry.line));
    all
}

#[test]
fn the_gravest_claim_counts_and_a_line_is_owed_in_its_first_profile() {
    let found = |claim, profile, line| {
        let mut entry = Entry { claim, ..crate::fakes::edited(0) };
        (entry.statements[0].profile, entry.statements[0].line.line) = (profile, line);
        ChangedDefinition { entry, is_indirect: false, sources: BTreeSet::new() }
    };
    let all = merged(vec![
        found(Claim::SameCode, 0, 1),
        found(Claim::Edited, 1, 1),
        found(Claim::NoCode, 1, 2),
        found(Claim::New, 0, 1),
    ]);
    assert_eq!(Vec::from_iter(all.iter().map(|it| &it.entry.claim)), [&Claim::Edited, &Claim::New]);
    assert!(all[0].entry.statements.iter().map(|it| it.is_owed).eq([true, false, true]));
}
