//! One cause, for a person.

use std::fmt::{self, Display, Formatter};

use ose_engine::{Failure, Harm, is_sanitizer_report};
use ose_explore::{CaseFinding, CauseGroup};

use crate::report::{Printable, RED};

/// How many further functions are named, and how many lines of a call's output are shown.
const NAMED: usize = 2;
const OUTPUT_LINES: usize = 12;

/// The alternate form has colours.
pub(super) struct CauseText<'a>(pub &'a CauseGroup);

impl CauseText<'_> {
    pub fn title(&self) -> String {
        format!("{} ({})", self.0.lead.case.name, self.0.profiles.join(", "))
    }
}

impl Display for CauseText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let CauseGroup {
            lead: lead @ CaseFinding { failure, note, case, .. }, targets, also, ..
        } = self.0;
        let red = if f.alternate() { RED } else { anstyle::Style::new() };
        let title = self.title();
        writeln!(
            f,
            "{red}error[{}]{red:#}: {}: {}",
            lead.id(),
            Printable(&title),
            Printable(&failure.detail())
        )?;
        match failure.site() {
            Some(site) => site.fmt(f)?,
            None if failure.harm() == Harm::WrongResult => {}
            None => writeln!(f, "  = no line of the library was found to blame")?,
        }
        if targets.len() > 1 {
            writeln!(f, "  = also reached by {}", some_of(&targets[1..]))?;
        }
        if !also.is_empty() {
            writeln!(f, "  = also shows as {}", also.join(", "))?;
        }
        note.iter().try_for_each(|note| writeln!(f, "  = {note}"))?;
        write_output(f, failure)?;
        write!(f, "{}", Printable(&case.in_short()))
    }
}

/// `a, b and 3 more`
pub(super) fn some_of(names: &[String]) -> String {
    let more = names.len().saturating_sub(NAMED);
    Printable(&names[..names.len() - more].join(", ")).to_string()
        + &if more > 0 { format!(", and {more} more") } else { String::new() }
}

/// What a call printed matters only if it says why the call ended.
pub(super) fn write_output(f: &mut Formatter<'_>, failure: &Failure) -> fmt::Result {
    let lines: Vec<_> = failure.output().lines().filter(|line| !line.trim().is_empty()).collect();
    let report = &lines[lines.iter().position(|line| is_sanitizer_report(line)).unwrap_or(0)..];
    let shown = match failure.symptoms().harm {
        Harm::Sanitizer => &report[..report.len().min(OUTPUT_LINES)],
        Harm::Crashes | Harm::Aborts | Harm::Exits => &lines[lines.len().saturating_sub(2)..],
        _ => &[],
    };
    shown.iter().try_for_each(|line| writeln!(f, "  | {}", Printable(line)))
}
