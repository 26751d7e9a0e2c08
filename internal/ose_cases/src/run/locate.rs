//! The line of C that a failure goes back to, by one more run in a traced build.

use ose_c::debug::{SourceFrame, SourceLine, only_does_as_told};
use ose_engine::isolation::Settings;
use ose_engine::{Site, StackFrame, Watchpoint};

use super::Build;
use crate::limits::{MAX_LOCATED_LEAKS, MAX_QUOTED_LINE};
use crate::worker::{RowRun, label};

impl RowRun {
    /// The same run in isolation, watching for `watchpoint`.
    pub(super) fn watching(&self, watchpoint: Watchpoint) -> Self {
        let settings =
            Settings { watchpoint: Some(watchpoint), in_process: false, ..self.settings };
        Self { settings, ..self.clone() }
    }
}

impl Build {
    /// `None` if the library is not where `row` meets `watchpoint`.
    pub fn locate(&self, row: &RowRun, watchpoint: Watchpoint) -> Option<Site> {
        let mut site = self.site_of(&row.watching(watchpoint))?;
        if watchpoint == Watchpoint::Leak(0) {
            let rows = (1..MAX_LOCATED_LEAKS).map(|index| row.watching(Watchpoint::Leak(index)));
            for other in rows.map_while(|row| self.site_of(&row)) {
                if [&site].into_iter().chain(&site.others).all(|it| it.frame() != other.frame()) {
                    site.others.push(other);
                }
            }
        }
        Some(site)
    }

    fn site_of(&self, row: &RowRun) -> Option<Site> {
        let stack_trace = self.pool.run(row).into_iter().rev().find_map(|run| run.stack_trace)?;
        let mut stack = self.pool.symbolizer.frames(&stack_trace.stack);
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
            uncertainty: stack_trace.uncertainty,
            others: Vec::new(),
            helpers: stack[..blamed].iter().rev().map(frame).collect(),
            stack: stack[blamed..].iter().map(frame).collect(),
        })
    }
}

fn source_of(line: &SourceLine) -> String {
    String::from_utf8_lossy(&std::fs::read(&line.file).unwrap_or_default()).into_owned()
}

fn frame(SourceFrame { function, line, column }: &SourceFrame) -> StackFrame {
    StackFrame {
        file: line.as_ref().map(|line| label(&line.file)),
        line: line.as_ref().map(|line| line.number),
        column: *column,
        function: function.clone(),
    }
}
