//! The lines of code that have changed, and the blocks that they are in.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use ose_c::build::Hunk;
use ose_c::debug::{Block, SourceLine};
use ose_cases::worker::label;
use serde::Serialize;

use super::{Age, OldAndNew};
use crate::observation::NEAR_CHANGE;
use crate::observation::lines::LineCoverage;

/// The marks from 1 to this stand for the changed functions. With more, several share one.
const FUNCTION_MARKS: usize = 62;

/// A line with code that has changed, or that follows lines which were removed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChangedLine {
    /// As it is reached from the current folder.
    pub file: String,
    pub line: u32,
    pub function: String,
}

/// A changed line, once all inputs have been tried.
#[derive(Debug)]
pub(crate) struct LineState {
    pub line: ChangedLine,
    /// The bit of its function, among the marks that an input can reach.
    pub bit: u64,
    pub has_run: bool,
}

#[derive(Default)]
pub(crate) struct ChangedCode {
    /// Of the old revision it has only the removed ones.
    lines: OldAndNew<BTreeMap<SourceLine, ChangedLine>>,
    functions: BTreeSet<String>,
    /// Something has changed that is no function's code, such as a table, a type or a flag.
    pub is_widespread: bool,
}

impl ChangedCode {
    /// Adds the `hunks` of one profile, whose builds have these `blocks`.
    pub fn add(&mut self, hunks: &BTreeSet<Hunk>, blocks: OldAndNew<&[Block]>) {
        let code = blocks.map(|blocks| CodeLines::of(blocks));
        for hunk in hunks {
            let (age, lines, next) = match hunk {
                Hunk::Written(lines) => (Age::New, lines, None),
                Hunk::Removed { lines, next } => (Age::Old, lines, next.as_ref()),
            };
            for line in lines {
                // A line with no code of its own, such as `else`, takes effect in the next that has some.
                match code.get(age).at_or_after(line) {
                    None => self.is_widespread = true,
                    Some((line, function)) if code.new.functions.contains(function) => {
                        self.add_line(age, line, next.unwrap_or(line), function);
                    }
                    Some(_) => {}
                }
            }
        }
    }

    fn add_line(&mut self, age: Age, line: &SourceLine, shown_at: &SourceLine, function: &str) {
        let shown = self.lines.get_mut(age).entry(line.clone()).or_insert_with(|| ChangedLine {
            file: label(&shown_at.file),
            line: shown_at.number,
            function: function.into(),
        });
        self.functions.insert(shown.function.clone());
    }

    fn mark_of(&self, function: &str) -> Option<u8> {
        let index = self.functions.iter().position(|each| each == function)?;
        Some((1 + index % FUNCTION_MARKS) as u8)
    }

    fn bit_of(&self, function: &str) -> u64 {
        self.mark_of(function).map_or(0, |mark| 1 << mark)
    }

    /// A bit for each changed function.
    pub fn all_bits(&self) -> u64 {
        self.functions.iter().fold(0, |all, function| all | self.bit_of(function))
    }

    fn line_in(&self, age: Age, block: &Block) -> Option<&ChangedLine> {
        block.lines().find_map(|line| self.lines.get(age).get(line))
    }

    /// The address of each of a build's `blocks`, with the mark that its tracer is to report.
    pub fn marks(&self, age: Age, blocks: &[Block]) -> Vec<(u64, u8)> {
        let mark = |block: &Block| match self.line_in(age, block) {
            Some(line) => self.mark_of(&line.function).unwrap_or(0),
            None if self.functions.contains(&block.function) => NEAR_CHANGE.ilog2() as u8,
            None => 0,
        };
        blocks.iter().map(|block| (block.address, mark(block))).collect()
    }

    /// The changed functions, and any into which a changed line has been inlined.
    pub fn functions_in<'s>(&'s self, blocks: OldAndNew<&'s [Block]>) -> HashSet<&'s str> {
        let mut functions = HashSet::from_iter(self.functions.iter().map(String::as_str));
        for age in Age::BOTH {
            let changed = blocks.get(age).iter().filter(|block| self.line_in(age, block).is_some());
            functions.extend(changed.map(|block| &*block.function));
        }
        functions
    }

    /// Each changed line has run if any profile of its revision ran it.
    pub fn line_states(&self, coverage: &OldAndNew<Vec<LineCoverage<'_>>>) -> Vec<LineState> {
        let mut have_run = BTreeMap::<&ChangedLine, bool>::new();
        for age in Age::BOTH {
            let blocks = coverage.get(age).iter().flat_map(LineCoverage::blocks_run);
            let ran: HashSet<_> = blocks.flat_map(|block| block.lines()).collect();
            for (line, shown) in self.lines.get(age) {
                *have_run.entry(shown).or_default() |= ran.contains(line);
            }
        }
        let state = |(line, has_run): (&ChangedLine, bool)| LineState {
            line: line.clone(),
            bit: self.bit_of(&line.function),
            has_run,
        };
        have_run.into_iter().map(state).collect()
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
            for line in block.lines() {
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
