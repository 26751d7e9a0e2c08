//! Gives a packet's findings the cause that a repair has shown.

use alloc::string::{String, ToString};

use super::Arrival;
use crate::explain::walk;
use crate::report::Mistake;
use crate::{Cause, Dialect, Finding, Report, Rule, Severity, repair};

/// The findings on `arrival` follow `earlier` others in `report`.
pub(crate) fn diagnose(
    report: &mut Report,
    earlier: usize,
    arrival: &Arrival<'_>,
    dialect: Dialect,
) {
    let is_grave =
        |it: &Finding| it.severity == Severity::Error || it.rule == Rule::TypetagsMissing;
    let may_have_cause = report.after(earlier).iter().any(is_grave);
    let Some(repair) = may_have_cause.then(|| repair::find(&arrival.bytes, dialect)).flatten()
    else {
        return;
    };

    // A warning that the repair leaves is the packet's own.
    let mut remaining = Report::default();
    walk(&mut remaining, &repair.bytes, dialect, &String::new);
    let remains = |rule| remaining.findings().iter().any(|finding| finding.rule == rule);
    let (mistake, meant) = (repair.mistake, repair.is_meant.then_some(repair.bytes));
    let cause = report.add_cause(Cause {
        place: Some((arrival.place(repair.offset), arrival.to_string()))
            .filter(|_| mistake != Mistake::Several),
        ..Cause::new(mistake, repair.message).meaning(meant)
    });
    for finding in report.after(earlier).iter_mut().filter(|finding| !remains(finding.rule)) {
        // The finding's own advice was given without knowing the cause.
        (finding.cause, finding.help) =
            (cause, finding.help.take().filter(|_| mistake == Mistake::UnknownTag));
    }
}
