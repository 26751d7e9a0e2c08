//! The line of C that a failure goes back to, by one more run in a traced build.

use std::path::Path;
use std::sync::PoisonError;

use ose_c::debug::{SourceFrame, SourceLine, only_does_as_told};
use ose_engine::isolation::Settings;
use ose_engine::{Clue, Frame, Site};

use super::Build;
use crate::limits::MAX_QUOTED_LINE;
use crate::worker::RowRun;

/// How the names of the cases' functions and of the runtime's start.
const OURS: [&str; 4] = ["ose_verify_", "__wrap_", "__sanitizer_", "__cyg_profile_"];

impl RowRun {
    /// The same run in isolation, watching for `clue`.
    pub(crate) fn watching(self, clue: Clue) -> Self {
        Self { settings: Settings { clue: Some(clue), in_process: false, ..self.settings }, ..self }
    }
}

impl Build {
    /// `None` if the library is not where `job` meets its clue.
    pub fn locate(&self, job: &RowRun) -> Option<Site> {
        let trail = self.pool.run(job).into_iter().rev().find_map(|run| run.trail)?;
        let mut known = self.frames.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<_> =
            trail.stack.iter().copied().filter(|address| !known.contains_key(address)).collect();
        if !new.is_empty() {
            known.extend(new.iter().copied().zip(self.built.file.frames(&new).ok()?));
        }
        let is_theirs = |frame: &&SourceFrame| {
            !OURS.iter().any(|start| frame.function.starts_with(start))
                && !frame.line.as_ref().is_some_and(|line| is_the_systems(&line.file))
        };
        let mut stack: Vec<_> = trail
            .stack
            .iter()
            .flat_map(|address| &known[address])
            .filter(is_theirs)
            .cloned()
            .collect();
        drop(known);
        // An optimiser may cut a function in two, of which one calls the other.
        stack.dedup_by(|caller, callee| caller.function == callee.function);

        let is_told = |SourceFrame { function, line, .. }: &SourceFrame| {
            line.as_ref()
                .is_some_and(|line| only_does_as_told(&source_of(line), function, line.number))
        };
        let blamed =
            stack.iter().position(|frame| !is_told(frame)).or(stack.len().checked_sub(1))?;
        let quote = |line: &SourceLine| {
            Some(
                source_of(line)
                    .lines()
                    .nth(line.number as usize - 1)?
                    .trim()
                    .chars()
                    .take(MAX_QUOTED_LINE)
                    .collect(),
            )
        };
        Some(Site {
            source: stack[blamed].line.as_ref().and_then(quote),
            helpers: stack[..blamed].iter().rev().map(frame).collect(),
            stack: stack[blamed..].iter().map(frame).collect(),
        })
    }
}

/// The C library's `memcpy` and C++'s containers are inlined from there.
fn is_the_systems(file: &Path) -> bool {
    ["/usr/include", "/usr/lib"].iter().any(|folder| file.starts_with(folder))
        || file.to_string_lossy().contains("/include/c++/")
}

fn source_of(line: &SourceLine) -> String {
    String::from_utf8_lossy(&std::fs::read(&line.file).unwrap_or_default()).into_owned()
}

/// As it is reached from the current folder.
pub(crate) fn label(file: &Path) -> String {
    let from_here = std::env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok());
    from_here.unwrap_or(file).display().to_string()
}

fn frame(SourceFrame { function, line, column }: &SourceFrame) -> Frame {
    Frame {
        file: line.as_ref().map(|line| label(&line.file)),
        line: line.as_ref().map(|line| line.number),
        column: *column,
        function: function.clone(),
    }
}
