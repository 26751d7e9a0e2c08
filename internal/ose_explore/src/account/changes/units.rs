//! The sources that may differ between two builds, as the compiler sees each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use ose_c::source::{Definition, Expansion, Listing};
use ose_c::{Compiler, Language};
use ose_cases::parallel;

use crate::account::entry::{Claim, Entry, EntryKind};
use crate::account::trees::Trees;
use crate::account::{Age, OldAndNew};
use crate::targets::harness::Harness;

/// The same in both revisions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum UnitName {
    Source(PathBuf),
    /// The code of a header may be compiled only into the cases.
    Cases,
}

pub(super) struct Units {
    pub edited: Vec<EditedUnit>,
    /// Every file that each build has read.
    pub read: OldAndNew<BTreeSet<PathBuf>>,
    /// The sources that are neither C nor C++, or that have the assembler read another file.
    pub opaque: BTreeSet<PathBuf>,
}

/// One that may differ, in one profile. A revision that lacks it has an empty one.
pub(super) struct EditedUnit {
    pub name: UnitName,
    pub profile: usize,
    pub sources: OldAndNew<Source>,
    /// Those that only one revision has, or has in another place, but for search paths.
    pub other_flags: Vec<String>,
}

#[derive(Default)]
pub(super) struct Source {
    pub expansion: Expansion,
    /// With no optimisation. It and the definitions are empty if both revisions read alike.
    pub listing: Listing,
    pub definitions: Vec<Definition>,
    /// The compiler has refused its expansion.
    is_unlisted: bool,
    compiler: Option<Compiler>,
    optimised: OnceLock<Listing>,
}

/// A unit as one build has compiled it.
struct Compiled {
    source: PathBuf,
    compiler: Compiler,
    flags: Vec<String>,
    /// Of all that it reads, if that is known.
    digest: Option<String>,
}

type Both = OldAndNew<Option<Compiled>>;

impl Units {
    pub fn of(harnesses: &OldAndNew<Harness<'_>>, trees: &Trees) -> Result<Self> {
        let mut units =
            Self { edited: Vec::new(), read: OldAndNew::default(), opaque: BTreeSet::new() };
        let mut all = BTreeMap::<(usize, UnitName), Both>::new();
        for age in Age::BOTH {
            let harness = harnesses.get(age);
            for (profile, build) in harness.traced().into_iter().enumerate() {
                let files = build.built.inputs.iter().flatten().flat_map(|it| &it.files);
                units.read.get_mut(age).extend(files.cloned());
                for (name, unit) in compiled_units(harness, profile, trees) {
                    units.read.get_mut(age).insert(unit.source.clone());
                    *all.entry((profile, name)).or_default().get_mut(age) = Some(unit);
                }
            }
        }
        all.retain(|_, both| may_differ(both));
        let threads = harnesses.new.revision.library.settings.threads;
        let expand = |((profile, name), both): &(_, Both)| {
            EditedUnit::of(UnitName::clone(name), *profile, both, trees)
        };
        for unit in parallel::map(&Vec::from_iter(all), threads, expand) {
            units.add(unit?);
        }
        Ok(units)
    }

    fn add(&mut self, unit: EditedUnit) {
        for age in Age::BOTH {
            self.read.get_mut(age).extend(unit.sources.get(age).expansion.files.keys().cloned());
        }
        if let UnitName::Source(name) = &unit.name
            && (is_assembly(name) || unit.sources.old.expansion.reads_another_file())
        {
            self.opaque.insert(name.clone());
        }
        self.edited.push(unit);
    }

    pub fn flags(&self) -> impl Iterator<Item = &String> {
        BTreeSet::from_iter(self.edited.iter().flat_map(|unit| &unit.other_flags)).into_iter()
    }

    /// An entry for each unit that has changed, and of which no more can be told.
    pub fn unlisted(&self, trees: &Trees) -> Vec<Entry> {
        let is_unlisted =
            |unit: &&EditedUnit| unit.sources.old.is_unlisted || unit.sources.new.is_unlisted;
        let names = BTreeSet::from_iter(self.edited.iter().filter(is_unlisted).map(|it| &it.name));
        let why = "it does not compile on its own with a fixed `__LINE__`, so its changes cannot be listed";
        let entry = |name: &UnitName| {
            let entry = |name| Entry {
                is_everywhere: true,
                ..Entry::new(EntryKind::File, name, Claim::Uncheckable(why.into()))
            };
            match name {
                UnitName::Source(name) => entry(name.display().to_string())
                    .at(trees.label_of(&trees.work_tree.join(name)), None),
                UnitName::Cases => entry("the cases".into()),
            }
        };
        names.into_iter().map(entry).collect()
    }
}

impl EditedUnit {
    fn of(name: UnitName, profile: usize, both: &Both, trees: &Trees) -> Result<Self> {
        let mut sources = OldAndNew::<Source>::default();
        for age in Age::BOTH {
            if let Some(Compiled { source, compiler, .. }) = both.get(age) {
                let expansion = Expansion::of(compiler, source, &trees.work_tree)?;
                *sources.get_mut(age) =
                    Source { expansion, compiler: Some(compiler.clone()), ..Source::default() };
            }
        }
        let other_flags = other_flags(both);
        if !other_flags.iter().all(|flag| is_a_macro(flag))
            || !sources.old.expansion.reads_like(&sources.new.expansion)
        {
            sources.old.list();
            sources.new.list();
        }
        Ok(Self { name, profile, sources, other_flags })
    }

    /// Whether the same text may compile to other code.
    pub fn is_compiled_otherwise(&self) -> bool {
        !self.other_flags.iter().all(|flag| is_a_macro(flag))
    }
}

impl Source {
    fn list(&mut self) {
        let Some(compiler) = &self.compiler else { return };
        match Listing::of(&self.expansion, &compiler.with(["-O0"])) {
            Ok(listing) => self.listing = listing,
            Err(_) => self.is_unlisted = true,
        }
        self.definitions = Definition::all_in(&self.expansion, &self.listing);
    }

    /// With the profile's own optimisation, which is slow. A qualifier such as `volatile` shows only there.
    pub fn optimised(&self) -> &Listing {
        let optimises = |compiler: &&Compiler| {
            let level = compiler.args.iter().rfind(|it| it.as_encoded_bytes().starts_with(b"-O"));
            level.is_some_and(|level| level != "-O0")
        };
        match self.compiler.as_ref().filter(optimises) {
            Some(compiler) => self
                .optimised
                .get_or_init(|| Listing::of(&self.expansion, compiler).unwrap_or_default()),
            None => &self.listing,
        }
    }
}

fn is_a_macro(flag: &str) -> bool {
    flag.starts_with("-D") || flag.starts_with("-U")
}

fn is_assembly(source: &Path) -> bool {
    Language::of(source) == Language::C && source.extension().is_none_or(|it| it != "c")
}

/// A unit is the same only if it is known to read the same, with the same flags.
fn may_differ(both: &Both) -> bool {
    let digests = both.map(|unit| unit.as_ref()?.digest.as_ref());
    !other_flags(both).is_empty() || digests.old.is_none() || digests.old != digests.new
}

fn other_flags(both: &Both) -> Vec<String> {
    let OldAndNew { old: Some(old), new: Some(new) } = both else { return Vec::new() };
    let changes =
        similar::capture_diff_slices(similar::Algorithm::Patience, &old.flags, &new.flags);
    let changed = changes.iter().filter(|change| change.tag() != similar::DiffTag::Equal);
    changed
        .flat_map(|it| old.flags[it.old_range()].iter().chain(&new.flags[it.new_range()]))
        .cloned()
        .collect()
}

/// What a search path changes shows in the files that are read.
fn placeless_flags(compiler: &Compiler, trees: &Trees) -> Vec<String> {
    const SEARCHES: [&str; 7] =
        ["-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "--include"];
    let mut kept = Vec::new();
    let mut flags = compiler.args.iter().map(|flag| flag.to_string_lossy());
    while let Some(flag) = flags.next() {
        if SEARCHES.contains(&&*flag) {
            flags.next();
        } else if let Some(file) = flag.strip_prefix('@') {
            let words = std::fs::read_to_string(file).unwrap_or_default();
            kept.extend(words.split_whitespace().map(|word| trees.placeless(word)));
        } else if !SEARCHES.iter().any(|start| flag.starts_with(start)) {
            kept.push(trees.placeless(&flag));
        }
    }
    kept
}

fn compiled_units(
    harness: &Harness<'_>,
    profile: usize,
    trees: &Trees,
) -> Vec<(UnitName, Compiled)> {
    let library = harness.revision.library;
    let built = &harness.traced()[profile].built;
    let sources =
        library.settings.sources.iter().map(|it| (UnitName::Source(trees.name_of(it)), it));
    let compilers = library.compilers(&harness.revision.profiles[profile]);
    let mut units = Vec::new();
    for (((name, source), compiler), read) in
        sources.chain([(UnitName::Cases, &built.glue_source)]).zip(compilers).zip(&built.inputs)
    {
        let flags = placeless_flags(&compiler, trees);
        let digest = read.as_ref().map(|read| read.digest.clone());
        units.push((name, Compiled { source: source.clone(), compiler, flags, digest }));
    }
    units
}

#[test]
fn a_unit_may_differ_unless_its_flags_and_all_that_it_reads_are_the_same() {
    let trees = Trees { work_tree: "/now".into(), copy: "/then".into(), ..Trees::default() };
    let unit = |flags: &str, digest: Option<&str>| {
        let compiler = Compiler::from_env().unwrap().with(flags.split(' '));
        let flags = placeless_flags(&compiler, &trees);
        Some(Compiled { source: "a.c".into(), compiler, flags, digest: digest.map(String::from) })
    };
    let judge = |old, new| {
        let both = OldAndNew { old, new };
        (may_differ(&both), other_flags(&both).join(" "))
    };
    let same = judge(unit("-I a -B/then -O1", Some("a")), unit("-Ib -B/now -O1", Some("a")));
    assert_eq!(same, (false, "".into()));
    assert_eq!(
        judge(unit("-g -O1", Some("a")), unit("-g -O2", Some("a"))),
        (true, "-O1 -O2".into())
    );
    assert!(judge(unit("-O1 -O2", Some("a")), unit("-O2 -O1", Some("a"))).0);
    assert!(judge(unit("-O1", Some("a")), unit("-O1", Some("b"))).0);
    assert!(judge(unit("-O1", None), unit("-O1", None)).0);
    assert!(judge(unit("-O1", Some("a")), None).0);
}
