//! What has changed in a library's code between two revisions, and which blocks that is.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ose_c::build::{Expansion, Hunk};
use ose_c::debug::{Block, References, SourceLine};
use ose_c::{Compiler, ObjectFile};
use ose_cases::run::Build;
use ose_cases::worker::label;
use ose_cases::{Profile, parallel};

use crate::against::Revision;
use crate::observation::NEAR_CHANGE;

/// The marks from 1 to this stand for the changed functions. With more, several share one.
const FUNCTION_MARKS: usize = 62;
/// The place of each revision in a pair.
pub(crate) const OLD: usize = 0;
pub(crate) const NEW: usize = 1;

/// A line with code that has changed, or that follows lines which were removed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct ChangedLine {
    /// As it is reached from the current folder.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// The function that it is in.
    pub function: String,
}

/// One source in one revision and one profile.
struct Unit {
    source: PathBuf,
    compiler: Compiler,
    /// Those that do not depend on where the revision lies.
    flags: Vec<OsString>,
    /// Of all that it reads, if that is known.
    digest: Option<String>,
}

/// One that may differ, in both revisions.
struct Pair {
    profile: usize,
    compilers: [Compiler; 2],
    /// Old and new. A revision that lacks the source has an empty one.
    expansions: [Expansion; 2],
}

pub(crate) struct Changes {
    pairs: Vec<Pair>,
    /// Those that have code, in the old revision and in the new. Of the old it has only the removed.
    lines: [BTreeMap<SourceLine, ChangedLine>; 2],
    functions: Vec<String>,
    /// Something has changed that is no function's code, such as a table, a type or a flag.
    pub is_widespread: bool,
}

impl Changes {
    /// Each revision has the builds of its profiles.
    pub fn between(
        (old, old_builds): (&Revision<'_>, &[&Build]),
        (new, builds): (&Revision<'_>, &[&Build]),
    ) -> Result<Self> {
        let mut sources = BTreeMap::<(usize, PathBuf), [Option<Unit>; 2]>::new();
        for (side, (revision, own)) in [(old, old_builds), (new, builds)].into_iter().enumerate() {
            for (profile, Build { built, .. }) in own.iter().enumerate() {
                let named = revision
                    .library
                    .settings
                    .sources
                    .iter()
                    .map(|source| (revision.name_of(source), source.clone()));
                // The code of a header may be compiled only into the cases, which are the same for both.
                let cases = (PathBuf::new(), builds[profile].built.glue_source.clone());
                for ((name, source), inputs) in named.chain([cases]).zip(&built.inputs) {
                    let Profile { compiler, compilers, .. } = &revision.profiles[profile];
                    let compiler = if name.as_os_str().is_empty() {
                        compiler.clone()
                    } else {
                        compilers.for_source(&source)
                    };
                    let (flags, digest) = (
                        revision.placeless(&compiler),
                        inputs.as_ref().map(|inputs| inputs.digest.clone()),
                    );
                    sources.entry((profile, name)).or_default()[side] =
                        Some(Unit { source, compiler, flags, digest });
                }
            }
        }
        let has_other_flags = sources
            .values()
            .any(|units| matches!(units, [Some(old), Some(new)] if old.flags != new.flags));
        sources.retain(|_, units| !matches!(units, [Some(old), Some(new)] if old.digest.is_some() && (&old.digest, &old.flags) == (&new.digest, &new.flags)));
        let pair = |((profile, _), units): &((usize, PathBuf), [Option<Unit>; 2])| {
            let compilers = units.each_ref().map(|unit| {
                unit.as_ref()
                    .map_or(&new.profiles[*profile].compiler, |unit| &unit.compiler)
                    .clone()
            });
            let expand = |side: usize| {
                units[side]
                    .as_ref()
                    .map(|unit| Expansion::of(&unit.compiler, &unit.source))
                    .transpose()
            };
            let expansions =
                [expand(0).unwrap_or_default().unwrap_or_default(), expand(1)?.unwrap_or_default()];
            anyhow::Ok(Pair { profile: *profile, compilers, expansions })
        };
        let pairs = parallel::map(&Vec::from_iter(sources), new.library.settings.threads, pair)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;

        let links_a_file = new.library.settings.libs.iter().any(|lib| Path::new(lib).is_file());
        let mut changes = Self {
            pairs: Vec::new(),
            lines: Default::default(),
            functions: Vec::new(),
            is_widespread: has_other_flags || links_a_file,
        };
        for (profile, build) in builds.iter().enumerate() {
            let own = pairs.iter().filter(|pair| pair.profile == profile);
            let hunks: BTreeSet<_> =
                own.flat_map(|Pair { expansions: [old, new], .. }| new.hunks_since(old)).collect();
            let code = [old_builds[profile], build].map(|build| CodeLines::of(&build.blocks));
            hunks.iter().for_each(|hunk| changes.place(hunk, &code));
        }
        let functions =
            changes.lines.iter().flat_map(BTreeMap::values).map(|line| line.function.clone());
        changes.functions = Vec::from_iter(BTreeSet::from_iter(functions));
        Ok(Self { pairs, ..changes })
    }

    fn place(&mut self, hunk: &Hunk, code: &[CodeLines<'_>; 2]) {
        let (side, lines, next) = match hunk {
            Hunk::Written(lines) => (NEW, lines, None),
            Hunk::Removed { lines, next } => (OLD, lines, next.as_ref()),
        };
        for line in lines {
            // A line with no code of its own, such as `else`, takes effect in the next that has some.
            let Some((line, function)) = code[side].at_or_after(line) else {
                self.is_widespread = true;
                continue;
            };
            let (SourceLine { file, number }, is_still_there) =
                (next.unwrap_or(line), code[NEW].functions.contains(function));
            let shown =
                || ChangedLine { file: label(file), line: *number, function: function.into() };
            if is_still_there {
                self.lines[side].entry(line.clone()).or_insert_with(shown);
            }
        }
    }

    fn mark_of(&self, function: &str) -> Option<u8> {
        self.functions
            .iter()
            .position(|each| each == function)
            .map(|index| (1 + index % FUNCTION_MARKS) as u8)
    }

    /// A bit for each changed function.
    pub fn all_marks(&self) -> u64 {
        self.functions
            .iter()
            .filter_map(|function| self.mark_of(function))
            .fold(0, |all, mark| all | 1 << mark)
    }

    /// The address of each of `blocks`, which are those of `side`, with its mark.
    pub fn marks(&self, side: usize, blocks: &[Block]) -> Vec<(u64, u8)> {
        let mark = |block: &Block| {
            let changed = block
                .lines
                .iter()
                .find_map(|line| self.mark_of(&self.lines[side].get(line)?.function));
            changed.or(self.mark_of(&block.function).map(|_| NEAR_CHANGE.ilog2() as u8))
        };
        blocks.iter().map(|block| (block.address, mark(block).unwrap_or(0))).collect()
    }

    /// Each changed line, with the bit of its function, and whether a build of its revision ran it.
    pub fn lines(&self, coverage: [&[(&Build, HashSet<u64>)]; 2]) -> Vec<(ChangedLine, u64, bool)> {
        let mut all = BTreeMap::<_, bool>::new();
        for (lines, builds) in self.lines.iter().zip(coverage) {
            let blocks = builds.iter().flat_map(|(build, ran)| {
                build.blocks.iter().filter(|block| ran.contains(&block.address))
            });
            let ran: HashSet<_> = blocks.flat_map(|block| &block.lines).collect();
            lines
                .iter()
                .for_each(|(line, shown)| *all.entry(shown).or_default() |= ran.contains(line));
        }
        let bit = |line: &ChangedLine| self.mark_of(&line.function).map_or(0, |mark| 1 << mark);
        all.into_iter().map(|(line, has_run)| (line.clone(), bit(line), has_run)).collect()
    }

    /// The functions from which a change can be reached. `None` if any may.
    pub fn affected(&self, [old, new]: [&[&Build]; 2]) -> Result<Option<HashSet<String>>> {
        let mut affected = HashSet::new();
        for (Build { blocks: old_blocks, .. }, Build { built, blocks, .. }) in
            old.iter().zip(new).filter(|_| !self.is_widespread)
        {
            let objects = built
                .objects
                .iter()
                .chain([&built.glue])
                .map(|path| std::fs::read(path).map(ObjectFile::new))
                .collect::<Result<Vec<_>, _>>()?;
            // A changed line may have been inlined anywhere.
            let hosts = [old_blocks, blocks]
                .into_iter()
                .zip(&self.lines)
                .flat_map(|(blocks, changed)| {
                    blocks
                        .iter()
                        .filter(|block| block.lines.iter().any(|line| changed.contains_key(line)))
                })
                .map(|block| &block.function);
            let changed = hosts.chain(&self.functions).map(String::as_str).collect();
            let references = References::of(&objects)?;
            let Some(leading) =
                references.as_ref().and_then(|references| references.leading_to(&changed))
            else {
                return Ok(None);
            };
            affected.extend(leading.into_iter().map(String::from));
        }
        Ok(Some(affected).filter(|_| !self.is_widespread))
    }

    /// Whether any source compiles to other code, and has not only been renamed or moved in.
    pub fn touch_compiled_code(&self) -> bool {
        let mut edited = self
            .pairs
            .iter()
            .filter(|Pair { expansions: [old, new], .. }| !new.hunks_since(old).is_empty());
        edited.any(|Pair { compilers, expansions: [old, new], .. }| {
            old.fingerprint(&compilers[0])
                .is_none_or(|old| Some(old) != new.fingerprint(&compilers[1]))
        })
    }
}

/// The lines that have code, each with its function.
struct CodeLines<'b> {
    files: HashMap<&'b Path, BTreeMap<u32, (&'b SourceLine, &'b str)>>,
    functions: HashSet<&'b str>,
}

impl<'b> CodeLines<'b> {
    fn of(blocks: &'b [Block]) -> Self {
        let mut files = HashMap::<_, BTreeMap<_, _>>::new();
        for block in blocks {
            for line in &block.lines {
                files
                    .entry(&*line.file)
                    .or_default()
                    .entry(line.number)
                    .or_insert((line, &*block.function));
            }
        }
        Self { files, functions: blocks.iter().map(|block| &*block.function).collect() }
    }

    /// `None` unless `line` lies within a function.
    fn at_or_after(&self, line: &SourceLine) -> Option<(&'b SourceLine, &'b str)> {
        let file = self.files.get(&*line.file)?;
        let (&number, &next) = file.range(line.number..).next()?;
        let follows_its_own = file
            .range(..line.number)
            .next_back()
            .is_some_and(|(_, (_, function))| *function == next.1);
        (follows_its_own || number == line.number).then_some(next)
    }
}
