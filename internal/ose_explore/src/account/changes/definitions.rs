//! An entry for each function and variable that has changed.

use std::collections::HashMap;

use ose_c::debug::demangled;
use ose_c::source::{DefinitionKind, Origin, Piece, Renames};
use ose_cases::build::Glue;

use super::branches::ways_to_take;
use super::code::{ChangedPiece, CodePair};
use super::files::FileEdits;
use super::interface::Interface;
use super::merging::{ChangedDefinition, merged};
use super::pairing::{Defined, Pairing};
use super::statements::BlockIndex;
use super::units::{EditedUnit, UnitName, Units};
use crate::account::entry::{ChangedLine, Claim, Entry, EntryKind, Statement, StatementBlock};
use crate::account::trees::Trees;
use crate::account::{Age, OldAndNew};
use crate::targets::harness::Harness;

/// Lists those of one profile.
struct Lister<'a> {
    profile: usize,
    blocks: OldAndNew<BlockIndex<'a>>,
    interfaces: OldAndNew<&'a Interface>,
    /// The name of the case that each function of the cases' C runs.
    cases: &'a HashMap<String, &'a str>,
    edits: &'a FileEdits,
    trees: &'a Trees,
}

pub(super) fn changed(
    units: &Units,
    harnesses: &OldAndNew<Harness<'_>>,
    interfaces: &OldAndNew<Vec<Interface>>,
    edits: &FileEdits,
    trees: &Trees,
) -> Vec<ChangedDefinition> {
    let names = harnesses.new.agenda.names().enumerate();
    let cases = names.map(|(index, name)| (Glue::function_of_case(index), name)).collect();
    let builds = harnesses.map(Harness::traced);
    let mut all = Vec::new();
    for profile in 0..builds.new.len() {
        let blocks = builds.map(|builds| BlockIndex::new(&builds[profile].blocks));
        let interfaces = interfaces.map(|each| &each[profile]);
        let lister = Lister { profile, blocks, interfaces, cases: &cases, edits, trees };
        let own = Vec::from_iter(units.edited.iter().filter(|unit| unit.profile == profile));
        all.extend(lister.list(&own));
    }
    merged(all)
}

impl Lister<'_> {
    fn list(&self, units: &[&EditedUnit]) -> Vec<ChangedDefinition> {
        let Pairing { pairs, unpaired, renames } = Pairing::of(units, |it| self.was_public(it));
        let is_the_librarys = |age, it: &&Defined<'_>| {
            it.is_a_function() && !is_of_the_cases(**it) && self.is_written_anew(age, **it)
        };
        let kept = Vec::from_iter(pairs.iter().map(|both| both.new));
        let paired = pairs.iter().filter_map(|&both| self.of_pair(both, &renames, units));
        let removed = unpaired.old.iter().filter(|it| is_the_librarys(Age::Old, it));
        let added = unpaired.new.iter().filter(|it| is_the_librarys(Age::New, it));
        paired
            .chain(removed.map(|&old| self.of_removed(old)))
            .chain(added.map(|&new| self.of_added(new, &kept)))
            .collect()
    }

    fn was_public(&self, old: Defined<'_>) -> bool {
        old.is_a_function()
            && (old.is_global() || old.is_in_a_header())
            && self.interfaces.old.public.offers(&old.definition.name)
    }

    /// What a header defines also comes and goes with an `#include`.
    fn is_written_anew(&self, age: Age, it: Defined<'_>) -> bool {
        !it.is_in_a_header() || self.edits.touch(age, it, self.trees)
    }

    fn of_pair(
        &self,
        both: OldAndNew<Defined<'_>>,
        renames: &Renames,
        units: &[&EditedUnit],
    ) -> Option<ChangedDefinition> {
        let OldAndNew { old, new } = both;
        if new.definition.name.contains("ose_verify_")
            && !self.cases.contains_key(&new.definition.name)
        {
            return None;
        }
        let code = CodePair::new(both, renames);
        let is_hidden_now = old.is_global() && !new.is_global() && !new.is_in_a_header();
        let claim = match () {
            () if is_hidden_now && self.was_public(old) => Claim::Gone,
            () if code.has_code() && code.has_other_code() => Claim::Edited,
            () if !code.has_other_text() => return None,
            () if code.has_code() => Claim::SameCode,
            () => Claim::NoCode,
        };
        let mut found = self.start(Age::New, new, claim);
        found.is_indirect &= !self.edits.touch(Age::Old, old, self.trees);
        match found.entry.claim {
            Claim::Edited if new.is_a_function() => {
                self.add_changed_pieces(&mut found.entry, both, &code)
            }
            Claim::Edited => self.add_users(&mut found.entry, new, units),
            _ => {}
        }
        Some(found)
    }

    /// Each of its lines must run in the old build, since its callers may now lack what that did.
    fn of_removed(&self, old: Defined<'_>) -> ChangedDefinition {
        if self.was_public(old) {
            return self.start(Age::Old, old, Claim::Gone);
        }
        if !old.is_used_in_its_source() {
            return self.start(Age::Old, old, Claim::SameCode);
        }
        let mut found = self.start(Age::Old, old, Claim::Removed);
        found.entry.statements = self.each_statement(Age::Old, old, &found.entry.name);
        found
    }

    /// If code that was there uses it, each of its lines has a part in an old result, and must run.
    fn of_added(&self, new: Defined<'_>, kept: &[Defined<'_>]) -> ChangedDefinition {
        let mut found = self.start(Age::New, new, Claim::New);
        let is_own = |word: &str| new.definition.symbols.iter().any(|it| it == word);
        let is_a_part = !self.interfaces.new.public.offers(&new.definition.name)
            || kept.iter().any(|it| {
                !is_of_the_cases(*it) && it.symbols().any(|symbol| symbol.words().any(is_own))
            });
        found.entry.statements = self.each_statement(Age::New, new, &found.entry.name);
        found.entry.statements.iter_mut().skip(1).for_each(|it| it.is_owed = is_a_part);
        found
    }

    fn start(&self, age: Age, it: Defined<'_>, claim: Claim) -> ChangedDefinition {
        let name = &it.definition.name;
        let mut entry = match self.cases.get(name) {
            Some(case) => Entry::new(EntryKind::Case, case, claim),
            None if it.is_a_function() => Entry::new(EntryKind::Function, name, claim),
            None => Entry::new(EntryKind::Table, name, claim),
        };
        if let Some(Piece { line, .. }) = it.pieces().find(|piece| is_written(piece)) {
            entry = entry.at(self.trees.label_of(&line.file), Some(line.number));
        }
        entry.symbols = it.definition.symbols.iter().map(|symbol| demangled(symbol)).collect();
        let files =
            Age::BOTH.into_iter().flat_map(|age| it.unit.sources.get(age).expansion.files.keys());
        let files = files.map(|file| self.trees.name_of(file).display().to_string());
        ChangedDefinition {
            entry,
            is_indirect: !self.edits.touch(age, it, self.trees),
            sources: files.chain(it.unit.other_flags.iter().cloned()).collect(),
        }
    }

    fn add_changed_pieces(
        &self,
        entry: &mut Entry,
        both: OldAndNew<Defined<'_>>,
        code: &CodePair<'_>,
    ) {
        let pieces = both.map(|it| Vec::from_iter(it.pieces()));
        let mut changed = code.changed_pieces();
        // What we have written around a case says only whether the case has run.
        if changed.iter().any(|it| is_written(pieces.get(it.age)[it.index])) {
            changed.retain(|it| is_written(pieces.get(it.age)[it.index]));
        }
        for ChangedPiece { age, index, shown_at, is_edited } in changed {
            let Some(shown) = pieces.new.get(shown_at).or(pieces.new.last()) else { continue };
            let (blocks, pieces) = (self.blocks.get(age), pieces.get(age));
            let statement = |blocks| self.statement(age, shown, &entry.name, blocks);
            let is_a_return = is_edited
                && age == Age::New
                && pieces[index].tokens().names().next() == Some("return");
            entry.statements.push(Statement {
                is_edited,
                is_a_return,
                ..statement(blocks.nearest(pieces, index))
            });
            let ways = ways_to_take(blocks, pieces, index, is_edited);
            entry
                .statements
                .extend(ways.map(|way| Statement { is_a_branch: true, ..statement(way) }));
        }
        entry.statements.sort_by_key(|it| (!it.is_edited, it.line.line));
        entry.line = entry.statements.first().map(|first| first.line.line).or(entry.line);
        entry.needs_a_difference = code.has_other_elements() || entry.statements.is_empty();
        entry.is_everywhere = entry.statements.is_empty();
    }

    /// A variable has changed for each statement that names it.
    fn add_users(&self, entry: &mut Entry, variable: Defined<'_>, units: &[&EditedUnit]) {
        let in_reach =
            units.iter().filter(|unit| variable.is_global() || unit.name == variable.unit.name);
        for &unit in in_reach {
            let source = &unit.sources.new;
            for definition in
                source.definitions.iter().filter(|it| it.kind == DefinitionKind::Function)
            {
                let pieces = Vec::from_iter(Defined { unit, source, definition }.pieces());
                for (index, &piece) in definition.pieces.iter().enumerate() {
                    if variable
                        .definition
                        .symbols
                        .iter()
                        .any(|it| source.listing.piece_names(piece, it))
                    {
                        let blocks = self.blocks.new.nearest(&pieces, index);
                        entry.statements.push(self.statement(
                            Age::New,
                            pieces[index],
                            &definition.name,
                            blocks,
                        ));
                    }
                }
            }
        }
        // A source that has not changed may read it too, and an optimiser may have copied it.
        let is_blank = variable.symbols().all(|symbol| symbol.is_blank);
        let is_table = variable.definition.kind == DefinitionKind::Table;
        entry.is_everywhere =
            entry.statements.is_empty() || variable.is_global() && (is_table || !is_blank);
        entry.needs_a_difference = entry.is_everywhere || is_table;
        entry.symbols.clear();
        entry.statements.iter_mut().for_each(|it| it.is_owed = !entry.needs_a_difference);
    }

    fn each_statement(&self, age: Age, function: Defined<'_>, name: &str) -> Vec<Statement> {
        let pieces = Vec::from_iter(function.pieces());
        let listing = &function.source.listing;
        let has_code =
            |&index: &usize| listing.pieces.contains_key(&function.definition.pieces[index]);
        let statement = |index: usize| {
            self.statement(age, pieces[index], name, self.blocks.get(age).nearest(&pieces, index))
        };
        (0..pieces.len()).filter(has_code).map(statement).collect()
    }

    fn statement(
        &self,
        age: Age,
        shown: &Piece,
        function: &str,
        blocks: Vec<StatementBlock>,
    ) -> Statement {
        let file = self.trees.label_of(&shown.line.file);
        let line = ChangedLine { file, line: shown.line.number, function: function.into() };
        Statement {
            age,
            profile: self.profile,
            line,
            is_owed: true,
            is_edited: false,
            is_a_branch: false,
            is_a_return: false,
            blocks,
        }
    }
}

fn is_of_the_cases(it: Defined<'_>) -> bool {
    it.unit.name == UnitName::Cases
        && it.pieces().next().is_none_or(|first| first.origin == Origin::Source)
}

/// Whether a person has written it.
fn is_written(piece: &Piece) -> bool {
    !piece.line.file.ends_with("<ose-verify>")
}
