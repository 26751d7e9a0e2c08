//! The block with which each public function begins, which tells that a call has got there.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use ose_c::debug::{Block, demangled};
use ose_cases::run::Build;
use ose_cases::worker::{Pool, PoolSettings};
use ose_engine::isolation::Mark;

use super::CONTRACT;
use super::case::CaseTarget;
use super::draft::PublicFunction;
use super::draft_target::{DraftTarget, Entry};
use super::harness::{Harness, TargetSpec};
use super::library_target::LibraryTarget;

/// Those of one build.
pub(crate) struct Entries {
    /// An optimiser may have made several copies of a function.
    by_symbol: HashMap<String, Vec<u64>>,
    by_name: HashMap<String, Vec<u64>>,
}

impl Entries {
    pub fn of(Build { built, blocks, .. }: &Build) -> Result<Self> {
        let blocks = BTreeSet::from_iter(blocks.iter().map(|block| block.address));
        let mut entries = Self { by_symbol: HashMap::new(), by_name: HashMap::new() };
        let symbols = built.file.functions()?;
        let starts = BTreeSet::from_iter(symbols.iter().map(|&(_, address)| address));
        for (symbol, start) in symbols {
            let end = starts.range(start + 1..).next().copied().unwrap_or(u64::MAX);
            let Some(&first) = blocks.range(start..end).next() else { continue };
            let original = symbol.split('.').next().unwrap_or(symbol);
            entries.by_symbol.entry(original.into()).or_default().push(first);
            entries.by_name.entry(demangled(symbol)).or_default().push(first);
        }
        Ok(entries)
    }

    /// Their addresses. There are none if it has no code of its own, or the build is not instrumented.
    pub fn of_function(&self, PublicFunction { symbol, name }: &PublicFunction) -> &[u64] {
        self.by_symbol.get(symbol).or_else(|| self.by_name.get(name)).map_or(&[], Vec::as_slice)
    }

    /// A mark for each entry of `functions`. Two that share their code share it too.
    fn marks<'f>(&self, functions: impl Iterator<Item = &'f PublicFunction>) -> HashMap<u64, Mark> {
        let mut marks = HashMap::new();
        for (function, number) in functions.zip(Mark::NONE.0 + 1..=Mark::LAST.0) {
            let entries = self.of_function(function);
            let mark = entries.iter().find_map(|it| marks.get(it).copied()).unwrap_or(Mark(number));
            marks.extend(entries.iter().map(|&address| (address, mark)));
        }
        marks
    }
}

/// Workers of their own for the drafts, in which the entry of each drafted function has a mark.
pub(crate) struct DraftWorkers {
    /// Each has an element for each profile. There are no pools if there are no drafts.
    pub entries: Vec<Entries>,
    marks: Vec<HashMap<u64, Mark>>,
    pub pools: Vec<Pool>,
}

impl DraftWorkers {
    pub fn start(harness: &Harness<'_>) -> Result<Self> {
        let mut all = Self { entries: Vec::new(), marks: Vec::new(), pools: Vec::new() };
        let drafts = &harness.agenda.drafts;
        for (runner, build) in harness.runners.iter().zip(harness.traced()) {
            let entries = Entries::of(build)?;
            let marks = entries.marks(drafts.iter().map(|draft| &draft.code));
            let mark =
                |it: &Block| (it.address, marks.get(&it.address).copied().unwrap_or(Mark::NONE));
            let blocks = build.blocks.iter().map(mark).collect();
            if !drafts.is_empty() {
                all.pools.push(Pool::start(
                    &build.built,
                    PoolSettings { blocks, ..runner.cases.pool_settings() },
                )?);
            }
            all.entries.push(entries);
            all.marks.push(marks);
        }
        Ok(all)
    }

    /// That of `spec`, whether or not it is a draft.
    pub fn target<'s>(
        &'s self,
        harness: &'s Harness<'_>,
        spec: &TargetSpec,
    ) -> Box<dyn LibraryTarget + 's> {
        let Some(draft) = harness.agenda.draft(spec.index) else {
            return harness.target(spec, None);
        };
        let contract = spec.profiles[CONTRACT];
        let first = self.entries[contract].of_function(&draft.code).first();
        let mark = first.and_then(|address| self.marks[contract].get(address));
        Box::new(DraftTarget {
            draft,
            case: CaseTarget::new(
                spec,
                harness.workers(spec.index, &spec.profiles, Some(&self.pools)),
            ),
            entry: Some(mark.copied().map_or(Entry::Unknown, Entry::Marked)),
        })
    }
}
