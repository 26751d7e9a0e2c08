//! The sources of two revisions, as the compiler sees them.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ose_c::build::{Expansion, Hunk};
use ose_c::debug::{Block, References};
use ose_c::{Compiler, ObjectFile};
use ose_cases::build::Built;
use ose_cases::run::Build;
use ose_cases::{Profile, parallel};

use super::changes::ChangedCode;
use super::{Age, OldAndNew};
use crate::targets::harness::{Harness, Revision};

/// Something that is compiled, under a name that is the same in both revisions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum UnitName {
    /// The code of a header may be compiled only into the cases, whose text is the same for both.
    Cases,
    Source(PathBuf),
}

/// One of those in one revision and one profile.
struct CompiledUnit {
    source: PathBuf,
    compiler: Compiler,
    /// Those of the compiler and the linker that do not depend on where the revision lies.
    flags: Vec<OsString>,
    /// Of all that it reads, if that is known.
    digest: Option<String>,
}

/// One that may differ, after the preprocessor. A revision that lacks it has an empty one.
struct EditedUnit {
    profile: usize,
    compilers: OldAndNew<Compiler>,
    expansions: OldAndNew<Expansion>,
}

pub(crate) struct Edits<'a> {
    builds: OldAndNew<Vec<&'a Build>>,
    units: Vec<EditedUnit>,
    /// A flag has changed, or a file is linked that cannot be compared.
    are_widespread: bool,
}

impl<'a> Edits<'a> {
    pub fn between(harnesses: &'a OldAndNew<Harness<'a>>) -> Result<Self> {
        let builds = harnesses.map(Harness::traced);
        let mut units = BTreeMap::<_, OldAndNew<Option<CompiledUnit>>>::new();
        for age in Age::BOTH {
            for (profile, build) in builds.get(age).iter().enumerate() {
                let cases = &builds.new[profile].built.glue_source;
                for (name, unit) in
                    compiled_units(harnesses.get(age).revision, profile, &build.built, cases)
                {
                    *units.entry((profile, name)).or_default().get_mut(age) = Some(unit);
                }
            }
        }
        let Revision { library, profiles, .. } = harnesses.new.revision;
        let are_widespread = units.values().any(have_other_flags)
            || library.settings.libs.iter().any(|lib| Path::new(lib).is_file());
        units.retain(|_, both| may_differ(both));
        let units = parallel::map(
            &Vec::from_iter(units),
            library.settings.threads,
            |((profile, _), both)| EditedUnit::expand(*profile, both, &profiles[*profile].compiler),
        );
        Ok(Self { builds, units: units.into_iter().collect::<Result<_>>()?, are_widespread })
    }

    fn blocks(&self, profile: usize) -> OldAndNew<&'a [Block]> {
        self.builds.map(|builds| &builds[profile].blocks[..])
    }

    pub fn changed_code(&self) -> ChangedCode {
        let mut changed = ChangedCode::default();
        changed.is_widespread = self.are_widespread;
        for profile in 0..self.builds.new.len() {
            let own = self.units.iter().filter(|unit| unit.profile == profile);
            changed.add(&own.flat_map(EditedUnit::hunks).collect(), self.blocks(profile));
        }
        changed
    }

    /// The functions from which `changed` code can be reached. `None` if any may.
    pub fn affected(&self, changed: &ChangedCode) -> Result<Option<HashSet<String>>> {
        if changed.is_widespread {
            return Ok(None);
        }
        let mut affected = HashSet::new();
        for (profile, Build { built, .. }) in self.builds.new.iter().enumerate() {
            let paths = built.objects.iter().chain([&built.glue]);
            let objects = paths
                .map(|path| fs::read(path).map(ObjectFile::new))
                .collect::<Result<Vec<_>, _>>()?;
            let Some(references) = References::of(&objects)? else { return Ok(None) };
            let functions = changed.functions_in(self.blocks(profile));
            let Some(leading) = references.leading_to(&functions) else { return Ok(None) };
            affected.extend(leading.into_iter().map(String::from));
        }
        Ok(Some(affected))
    }

    /// Whether any source compiles to other code, and has not only been renamed or moved in.
    pub fn touch_compiled_code(&self) -> bool {
        let mut edited = self.units.iter().filter(|unit| !unit.hunks().is_empty());
        edited.any(|EditedUnit { compilers, expansions, .. }| {
            let old = expansions.old.fingerprint(&compilers.old);
            old.is_none() || old != expansions.new.fingerprint(&compilers.new)
        })
    }
}

impl EditedUnit {
    /// `usual` stands in for the compiler of a revision that lacks the unit.
    fn expand(
        profile: usize,
        both: &OldAndNew<Option<CompiledUnit>>,
        usual: &Compiler,
    ) -> Result<Self> {
        let expansions = both.map(|unit| match unit {
            Some(unit) => Expansion::of(&unit.compiler, &unit.source),
            None => Ok(Expansion::default()),
        });
        Ok(Self {
            profile,
            compilers: both.map(|unit| unit.as_ref().map_or(usual, |unit| &unit.compiler).clone()),
            // The cases may include what the old revision lacks.
            expansions: OldAndNew { old: expansions.old.unwrap_or_default(), new: expansions.new? },
        })
    }

    fn hunks(&self) -> Vec<Hunk> {
        self.expansions.new.hunks_since(&self.expansions.old)
    }
}

fn have_other_flags(both: &OldAndNew<Option<CompiledUnit>>) -> bool {
    matches!(both, OldAndNew { old: Some(old), new: Some(new) } if old.flags != new.flags)
}

/// A unit is the same only if it is known to read the same, with the same flags.
fn may_differ(both: &OldAndNew<Option<CompiledUnit>>) -> bool {
    let digests = both.map(|unit| unit.as_ref()?.digest.as_ref());
    have_other_flags(both) || digests.old.is_none() || digests.old != digests.new
}

/// Whether a flag is the same wherever the revision lies.
fn is_placeless(flag: &&OsString) -> bool {
    !flag.to_string_lossy().starts_with("-I") && !Path::new(flag).exists()
}

/// Those of one profile, which has been `built`.
fn compiled_units(
    revision: &Revision<'_>,
    profile: usize,
    built: &Built,
    cases: &Path,
) -> Vec<(UnitName, CompiledUnit)> {
    let Profile { compiler, compilers, .. } = &revision.profiles[profile];
    let settings = &revision.library.settings;
    let sources = settings.sources.iter().map(|source| {
        let name = source.strip_prefix(&revision.root).unwrap_or(source);
        (UnitName::Source(name.into()), source.as_path(), compilers.for_source(source))
    });
    let mut units = Vec::new();
    for ((name, source, compiler), read) in
        sources.chain([(UnitName::Cases, cases, compiler.clone())]).zip(&built.inputs)
    {
        let flags =
            compiler.args.iter().chain(&settings.libs).filter(is_placeless).cloned().collect();
        let digest = read.as_ref().map(|read| read.digest.clone());
        units.push((name, CompiledUnit { source: source.into(), compiler, flags, digest }));
    }
    units
}

#[test]
fn a_unit_may_differ_unless_its_flags_and_all_that_it_reads_are_the_same() {
    let unit = |flag: &str, digest: Option<&str>| {
        let compiler = Compiler {
            program: "cc".into(),
            args: Vec::new(),
            language: ose_c::Language::C,
            log_folder: None,
        };
        Some(CompiledUnit {
            source: "a.c".into(),
            compiler,
            flags: vec![flag.into()],
            digest: digest.map(String::from),
        })
    };
    let judge = |old, new| {
        let both = OldAndNew { old, new };
        (may_differ(&both), have_other_flags(&both))
    };
    assert_eq!(judge(unit("-O1", Some("a")), unit("-O1", Some("a"))), (false, false));
    assert_eq!(judge(unit("-O1", Some("a")), unit("-O2", Some("a"))), (true, true));
    assert_eq!(judge(unit("-O1", Some("a")), unit("-O1", Some("b"))), (true, false));
    assert_eq!(judge(unit("-O1", None), unit("-O1", None)), (true, false));
    assert_eq!(judge(unit("-O1", Some("a")), None), (true, false));
}

#[test]
fn a_flag_that_names_a_place_is_not_compared() {
    assert_eq!(
        ["-DX", "-Iinclude", "/"].map(|flag| is_placeless(&&flag.into())),
        [true, false, false]
    );
}
