//! Many whole runs in one child. Each is kept as an isolated one is, for the same judge.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::{CallEnd, CoverageClass, Execution, GuardSide, Series, SeriesSettings};
use crate::isolation::journal::{Journal, Notes};
use crate::isolation::stage::{NoIsolation, Stage};
use crate::isolation::{Process, Run};
use crate::limits::SLEEP_LIMIT;
use crate::{Ending, Memory, Subject};

/// Runs that differ only in their memory.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rows {
    /// Any of them.
    pub subject: Subject,
    /// How many calls each makes.
    pub calls: usize,
    /// That of each, and whether the guard is flush with its start.
    pub memories: Vec<(Memory, bool)>,
    pub settings: SeriesSettings,
}

impl Rows {
    /// Whether a row with no sanitizer to fence it would lie where `malloc` puts nothing.
    pub fn is_misaligned(memory: &Memory, guards_start: bool) -> bool {
        !guards_start && GuardSide::EXACT_END.misaligns(memory)
    }
}

/// Makes the first of `rows`. `body` is given each one's index.
pub fn run_rows(
    rows: &Rows,
    process: Process<'_>,
    body: &dyn Fn(usize, &mut Stage<'_>) -> CallEnd,
) -> io::Result<Vec<Execution<Run>>> {
    let mut lens = BTreeMap::new();
    for (area, bytes) in rows.memories.iter().flat_map(|(memory, _)| memory.areas()) {
        let (_, len) = lens.entry(area.index()).or_insert((area, 0));
        *len = bytes.len().max(*len);
    }
    let longest = rows.memories.iter().map(|(memory, _)| Journal::len(memory, rows.calls)).max();
    // Only a child makes it, since whatever the parent has touched slows each fork.
    let mut journal = None;

    Series::new(lens.into_values(), &rows.settings, process)?.run(
        rows.memories.len(),
        |index, mut turn| {
            let (start, guards_start) = &rows.memories[index];
            let notes = Notes::new();
            let bytes = journal.get_or_insert_with(|| vec![0; longest.unwrap_or(0)]);
            let mut areas: Vec<_> =
                turn.place(|area| start.get(area), GuardSide::of_input(*guards_start)).collect();
            let lent = areas.iter_mut().map(|(area, bytes)| (*area, &mut **bytes)).collect();
            let end = body(
                index,
                &mut Stage::new(
                    lent,
                    Journal::new(&notes, bytes, start),
                    &rows.subject,
                    rows.calls,
                    &NoIsolation,
                ),
            );

            let mut last = Memory::default();
            areas.into_iter().for_each(|(area, bytes)| last.set(area, bytes.to_vec()));
            let (ending, output, class) = match end {
                CallEnd::Returned => {
                    (Ending::Returned(()), turn.printed(), CoverageClass::Returned)
                }
                // The journal has the exception.
                CallEnd::Threw => (Ending::Returned(()), turn.printed(), CoverageClass::Aborted),
                CallEnd::Aborted => (Ending::Aborted, turn.after_abort(), CoverageClass::Aborted),
                CallEnd::OutOfSteps => {
                    (Ending::TimedOut(SLEEP_LIMIT), turn.printed(), CoverageClass::Harmed(0))
                }
            };
            (
                Run { output, ..Journal::new(&notes, bytes, start).read(ending, last, rows.calls) },
                class,
            )
        },
    )
}
