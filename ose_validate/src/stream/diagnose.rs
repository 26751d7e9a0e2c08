//! Gives a packet's findings the cause that a repair has shown.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Arrival;
use crate::explain::walk;
use crate::print::Notation;
use crate::report::Mistake;
use crate::{Cause, Dialect, Report, Severity, repair};

/// The findings on `arrival` follow `earlier` others in `report`.
pub(crate) fn diagnose(
    report: &mut Report,
    earlier: usize,
    arrival: &Arrival<'_>,
    dialect: Dialect,
) {
    let has_error = report.after(earlier).iter().any(|finding| finding.severity == Severity::Error);
    let Some(repair) = has_error.then(|| repair::find(&arrival.bytes, dialect)).flatten() else {
        return;
    };

    // A warning that the repair leaves is the packet's own.
    let mut remaining = Report::default();
    walk(&mut remaining, &repair.bytes, dialect, &String::new);
    let remains = |rule| remaining.findings().iter().any(|finding| finding.rule == rule);
    let (mistake, meant) = (repair.mistake, repair.is_meant.then_some(repair.bytes));
    let cause = report.add_cause(Cause {
        sketch: meant.as_deref().map(sketch),
        meant,
        place: Some((arrival.place(repair.offset), arrival.to_string()))
            .filter(|_| mistake != Mistake::Several),
        ..Cause::new(mistake, repair.message)
    });
    for finding in report.after(earlier).iter_mut().filter(|finding| !remains(finding.rule)) {
        // The finding's own advice was given without knowing the cause.
        (finding.cause, finding.help) =
            (cause, finding.help.take().filter(|_| mistake == Mistake::UnknownTag));
    }
}

/// The first lines of `packet`'s notation.
fn sketch(packet: &[u8]) -> String {
    const LINES: usize = 8;
    const WIDTH: usize = 120;
    let notation = Notation(packet).to_string();
    let clip = |line: &str| match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}...", line.get(..end).unwrap_or(line)),
        None => line.into(),
    };
    let more = notation.lines().nth(LINES).map(|_| "...".into());
    notation.lines().take(LINES).map(clip).chain(more).collect::<Vec<_>>().join("\n")
}
