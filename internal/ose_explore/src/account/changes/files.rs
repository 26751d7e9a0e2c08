//! The edits of the files that a build has read, as they are written.
//!
//! The compiler shows what it has compiled. This finds what it has left out, and the headers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ose_c::source::{WrittenFile, WrittenLine};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::pairing::Defined;
use super::units::Units;
use crate::account::entry::{Claim, Entry, EntryKind};
use crate::account::trees::Trees;
use crate::account::{Age, OldAndNew};

const LEFT_OUT: &str = "no profile compiles these lines; add a profile that does";
const NOT_EXPANDED: &str =
    "nothing that is compiled uses this macro; write a case with `any` that does";

/// By their names in the repository.
pub(super) struct FileEdits(BTreeMap<PathBuf, FileEdit>);

#[derive(Default)]
struct FileEdit {
    /// The lines that differ in more than comments and spaces.
    lines: OldAndNew<BTreeSet<u32>>,
    /// The first of them that is in no function or variable.
    outer: Option<u32>,
    /// The first of them that no profile compiles.
    left_out: Option<u32>,
    /// The macros with parameters that have changed, and that nothing uses, each with its line.
    idle_macros: Vec<(String, u32)>,
}

/// What the builds have made of one file of one revision.
#[derive(Default)]
struct Compiled {
    live_lines: BTreeSet<u32>,
    definitions: Vec<RangeInclusive<u32>>,
}

impl FileEdits {
    pub fn of(units: &Units, trees: &Trees) -> Self {
        let read = Age::BOTH.into_iter().flat_map(|age| units.read.get(age));
        let read = BTreeSet::from_iter(read.filter_map(|path| Some(trees.find(path)?.name)));
        let texts = Vec::from_iter(
            units
                .read
                .new
                .iter()
                .filter(|it| trees.find(it).is_some())
                .map(|path| text_of(&fs::read(path).unwrap_or_default())),
        );
        let files = Vec::from_iter(texts.iter().map(|text| WrittenFile::new(text)));
        let used = used_names(&files);
        let mut edits = BTreeMap::new();
        let is_edited = |name: &&PathBuf| {
            trees.edited.contains(*name)
                || !trees.tracked.contains(*name) && !trees.borrowed.contains(*name)
        };
        for name in read.iter().filter(is_edited).filter(|name| !is_ours(name)) {
            let texts = trees.contents(name).map(|bytes| text_of(bytes));
            if texts.old != texts.new {
                let compiled = OldAndNew { old: Age::Old, new: Age::New }
                    .map(|&age| Compiled::of(name, age, units, trees));
                edits.insert(name.clone(), FileEdit::between(&texts, &compiled, &used));
            }
        }
        // A header that only another platform includes is left out as a whole.
        let is_unread = |name: &&PathBuf| read.iter().all(|it| it.file_name() != name.file_name());
        for name in trees.edited.iter().filter(is_unread).filter(|name| is_included(name, &files)) {
            let texts = trees.contents(name).map(|bytes| text_of(bytes));
            let edit = FileEdit::between(&texts, &OldAndNew::default(), &used);
            let left_out = edit.lines.new.first().or(edit.lines.old.first()).copied();
            edits.insert(name.clone(), FileEdit { left_out, ..FileEdit::default() });
        }
        Self(edits)
    }

    /// Whether a line of a definition's own has been edited.
    pub fn touch(&self, age: Age, it: Defined<'_>, trees: &Trees) -> bool {
        let Some((file, lines)) = span_of(it) else { return false };
        let edit = self.0.get(&trees.name_of(file));
        edit.is_some_and(|edit| edit.lines.get(age).range(lines).next().is_some())
    }

    /// A file whose edits are all in its functions and variables has no entry of its own.
    pub fn entries(&self, trees: &Trees) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (name, edit) in &self.0 {
            let file = trees.label_of(&trees.work_tree.join(name));
            let mut add = |kind, name: &str, line, claim| {
                entries.push(Entry::new(kind, name, claim).at(file.clone(), line))
            };
            let name = name.to_string_lossy();
            if edit.left_out.is_some() {
                add(EntryKind::File, &name, edit.left_out, Claim::Uncheckable(LEFT_OUT.into()));
            }
            if edit.outer.is_some() {
                add(EntryKind::File, &name, edit.outer, Claim::Cause);
            } else if edit.left_out.is_none()
                && edit.lines.old.is_empty()
                && edit.lines.new.is_empty()
            {
                add(EntryKind::File, &name, None, Claim::SameCode);
            }
            for (name, line) in &edit.idle_macros {
                add(
                    EntryKind::Function,
                    name,
                    Some(*line),
                    Claim::Uncheckable(NOT_EXPANDED.into()),
                );
            }
        }
        entries
    }
}

impl FileEdit {
    fn between(
        texts: &OldAndNew<String>,
        compiled: &OldAndNew<Compiled>,
        used: &HashSet<&str>,
    ) -> Self {
        let files = texts.map(|text| WrittenFile::new(text));
        let spelt = files.map(|file| Vec::from_iter(file.lines.iter().map(WrittenLine::spelling)));
        let mut changed = OldAndNew::<Vec<&WrittenLine<'_>>>::default();
        for step in capture_diff_slices(Algorithm::Patience, &spelt.old, &spelt.new) {
            if step.tag() != DiffTag::Equal {
                changed.old.extend(&files.old.lines[step.old_range()]);
                changed.new.extend(&files.new.lines[step.new_range()]);
            }
        }
        let mut edit = Self {
            lines: changed.map(|it| it.iter().map(|line| line.number).collect()),
            ..Self::default()
        };
        // A macro that is new, and that nothing names, changes no build. The system reads those with a `_`.
        let is_inert = |line: &WrittenLine<'_>| {
            let is_new = |name| files.old.lines.iter().all(|it| it.defines() != Some(name));
            line.defines()
                .is_some_and(|it| !used.contains(it) && !it.starts_with('_') && is_new(it))
        };
        for age in [Age::New, Age::Old] {
            let Compiled { live_lines, definitions } = compiled.get(age);
            for line in changed.get(age) {
                if files.get(age).is_left_out(line, live_lines) && !is_inert(line) {
                    edit.left_out.get_or_insert(line.number);
                } else if !definitions.iter().any(|lines| lines.contains(&line.number)) {
                    edit.outer.get_or_insert(line.number);
                }
            }
        }
        let was_a_call = |name: &&str| {
            changed.old.iter().any(|it| it.defines_a_call() && it.defines() == Some(name))
        };
        for line in &changed.new {
            let idle = line.defines().filter(was_a_call).filter(|name| !used.contains(name));
            edit.idle_macros.extend(idle.map(|name| (name.into(), line.number)));
        }
        edit
    }
}

impl Compiled {
    fn of(name: &Path, age: Age, units: &Units, trees: &Trees) -> Self {
        let mut compiled = Self::default();
        let path = trees.roots().get(age).join(name);
        for unit in &units.edited {
            let source = unit.sources.get(age);
            let Some(file) = source.expansion.files.get(&path) else { continue };
            compiled.live_lines.extend(&file.live_lines);
            let spans = source
                .definitions
                .iter()
                .filter_map(|definition| span_of(Defined { unit, source, definition }));
            let own = spans.filter(|(file, _)| file.file_name() == name.file_name());
            compiled.definitions.extend(own.map(|(_, lines)| lines));
        }
        compiled
    }
}

fn span_of(it: Defined<'_>) -> Option<(&Path, RangeInclusive<u32>)> {
    let first = &it.pieces().next()?.line;
    let last =
        it.pieces().filter(|piece| piece.line.file == first.file).map(|it| it.line.number).max()?;
    Some((&first.file, first.number..=last))
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Whether it is in the build cache, as the cases' C is.
fn is_ours(name: &Path) -> bool {
    name.iter().any(|part| part == ".ose-verify")
}

fn is_included(name: &Path, files: &[WrittenFile<'_>]) -> bool {
    let mut lines = files.iter().flat_map(|file| &file.lines);
    lines.any(|line| {
        line.includes()
            .is_some_and(|included| name.ends_with(included.trim_start_matches(['.', '/'])))
    })
}

/// Each name in the code of `files`, and in the macros that this leads to.
fn used_names<'t>(files: &[WrittenFile<'t>]) -> HashSet<&'t str> {
    let lines = || files.iter().flat_map(|file| &file.lines);
    let names =
        |line: &WrittenLine<'t>| Vec::from_iter(line.tokens.iter().filter_map(|it| it.name()));
    let is_code = |line: &&WrittenLine<'_>| {
        line.directive().is_none_or(|it| it.starts_with("if") || it.starts_with("elif"))
    };
    let mut used = HashSet::from_iter(lines().filter(is_code).flat_map(names));
    loop {
        let expanded =
            lines().filter(|line| line.defines().is_some_and(|name| used.contains(name)));
        let more = Vec::from_iter(expanded.flat_map(names).filter(|name| !used.contains(name)));
        if more.is_empty() {
            return used;
        }
        used.extend(more);
    }
}
