//! What the old build has taken from today, and the files that are linked as they are.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::units::Units;
use crate::account::entry::{Claim, Entry, EntryKind};
use crate::account::trees::Trees;
use crate::account::{Age, OldAndNew};
use crate::targets::harness::Harness;

const READ_TODAYS: &str = "the old build has read today's form of it; name it by a path that counts from the manifest or from the file that includes it";

#[derive(Default)]
pub(super) struct SharedFiles {
    pub entries: Vec<Entry>,
    /// Those that git does not track.
    pub untracked: Vec<PathBuf>,
}

impl SharedFiles {
    pub fn of(units: &Units, harnesses: &OldAndNew<Harness<'_>>, trees: &Trees) -> Self {
        let libs = harnesses.map(|harness| &harness.revision.library.settings.libs);
        let linked = libs.map(|libs| linked_files(libs));
        let mut shared = Self::default();
        let mut untracked = BTreeSet::new();
        for file in units.read.old.iter().chain(&linked.old).filter_map(|path| trees.find(path)) {
            match file.age {
                Age::New if trees.edited.contains(&file.name) => {
                    shared.doubt(&file.name, READ_TODAYS.into(), trees)
                }
                Age::New if !trees.tracked.contains(&file.name) => _ = untracked.insert(file.name),
                Age::Old if trees.borrowed.contains(&file.name) => _ = untracked.insert(file.name),
                _ => {}
            }
        }
        // The cases' C lies in the cache, which is not tracked either.
        untracked.retain(|name| !name.iter().any(|part| part == ".ose-verify"));
        shared.untracked = Vec::from_iter(untracked);
        shared.add_generated(units, &linked.old, trees);
        shared.add_linked(&linked, &units.opaque, trees);
        shared.add_link_flags(&libs, trees);
        shared
    }

    fn doubt(&mut self, name: &Path, why: String, trees: &Trees) {
        if self.entries.iter().all(|entry| Path::new(&entry.name) != name) {
            let entry = Entry::new(EntryKind::File, name.display(), Claim::Uncheckable(why));
            self.entries.push(entry.at(trees.label_of(&trees.work_tree.join(name)), None));
        }
    }

    /// An edited file that no compiler has read may be what a shared one was made from. One that a
    /// compiler has read may have been copied, or built into a file that is linked.
    fn add_generated(&mut self, units: &Units, linked: &[PathBuf], trees: &Trees) {
        let names = |paths: &BTreeSet<PathBuf>| {
            BTreeSet::from_iter(paths.iter().map(|it| trees.name_of(it)))
        };
        let OldAndNew { old: read_then, new: read_now } = units.read.map(names);
        let commands = trees.shared_commands.iter().map(|path| trees.name_of(path));
        let outside = linked.iter().filter(|path| trees.find(path).is_none()).cloned();
        let reads_more = units
            .opaque
            .iter()
            .filter(|it| it.extension().is_some_and(|it| it != "s" && it != "S"))
            .cloned();
        let shared = Vec::from_iter(
            self.untracked.iter().cloned().chain(commands).chain(outside).chain(reads_more),
        );
        let is_linked = |name: &&PathBuf| linked.iter().any(|path| trees.name_of(path) == **name);
        for input in &trees.build_inputs {
            let is_compiled = read_now.contains(input)
                || read_then.contains(input) && !trees.work_tree.join(input).exists();
            let is_a_copy =
                |name: &&PathBuf| *name != input && name.file_name() == input.file_name();
            let is_made_from_it = |name: &&PathBuf| {
                !is_compiled || is_a_copy(name) || is_linked(name) && !name.is_absolute()
            };
            if let Some(made) = shared.iter().find(is_made_from_it) {
                let why = format!(
                    "both builds have today's {}, which may be made from it; set `configure` under [library] to a command that makes that",
                    made.display()
                );
                self.doubt(input, why, trees);
            }
        }
    }

    /// Nothing says which part of such a file an input has used.
    fn add_linked(
        &mut self,
        linked: &OldAndNew<Vec<PathBuf>>,
        opaque: &BTreeSet<PathBuf>,
        trees: &Trees,
    ) {
        let names =
            Age::BOTH.into_iter().flat_map(|age| linked.get(age)).map(|it| trees.name_of(it));
        let is_assembly =
            |name: &&PathBuf| name.extension().is_some_and(|it| it == "s" || it == "S");
        let contents = |age, name: &Path| {
            let path = linked.get(age).iter().find(|path| trees.name_of(path) == name);
            fs::read(
                path.cloned()
                    .or_else(|| opaque.contains(name).then(|| trees.roots().get(age).join(name)))?,
            )
            .ok()
        };
        for name in BTreeSet::from_iter(names.chain(opaque.iter().filter(is_assembly).cloned())) {
            if contents(Age::Old, &name) != contents(Age::New, &name) {
                let entry = everywhere(EntryKind::LinkedFile, name.display());
                self.entries.push(entry.at(trees.label_of(&trees.work_tree.join(&name)), None));
            }
        }
    }

    fn add_link_flags(&mut self, libs: &OldAndNew<&Vec<OsString>>, trees: &Trees) {
        let is_placeless = |flag: &String| flag.starts_with('-') && !flag.starts_with("-L");
        let flags = libs.map(|libs| {
            BTreeSet::from_iter(
                libs.iter().map(|it| trees.placeless(&it.to_string_lossy())).filter(is_placeless),
            )
        });
        let other = flags.old.symmetric_difference(&flags.new);
        self.entries.extend(other.map(|flag| everywhere(EntryKind::Flag, flag)));
    }
}

fn everywhere(kind: EntryKind, name: impl ToString) -> Entry {
    Entry { needs_a_difference: true, is_everywhere: true, ..Entry::new(kind, name, Claim::Edited) }
}

/// Those that the linker's `arguments` name, or have it find in a folder that they name.
fn linked_files(arguments: &[OsString]) -> Vec<PathBuf> {
    let operands =
        |option| arguments.iter().filter_map(move |it| it.to_str()?.strip_prefix(option));
    let searched = operands("-l").filter_map(|name| {
        let files = ["so", "dylib", "a"].map(|extension| format!("lib{name}.{extension}"));
        let mut paths = operands("-L")
            .flat_map(|folder| files.each_ref().map(|file| Path::new(folder).join(file)));
        paths.find(|path| path.is_file())
    });
    arguments.iter().map(PathBuf::from).filter(|path| path.is_file()).chain(searched).collect()
}
