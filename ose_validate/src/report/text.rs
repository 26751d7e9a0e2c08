//! A report as text, in the manner of rustc.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use super::groups::FindingGroup;
use super::{Finding, Report, Severity};
use crate::style::{BLUE, BOLD, CYAN, RED, Styled, YELLOW};
use crate::words::{Count, Printable};

pub(super) struct ReportText<'a> {
    pub report: &'a Report,
    pub file: &'a str,
}

impl Display for ReportText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let groups = self.report.groups();
        for (index, group) in groups.iter().enumerate() {
            self.group(f, group)?;
            // A remedy is printed once, after the last finding that it mends.
            let help = group.lead.help.as_deref();
            let comes_again =
                groups.iter().skip(index + 1).any(|later| later.lead.help.as_deref() == help);
            if let Some(help) = help.filter(|_| !comes_again) {
                writeln!(f, "{}: {}", Styled(CYAN, "help", f.alternate()), Printable(help))?;
            }
        }
        match self.report.total() - groups.iter().map(|group| group.len).sum::<usize>() {
            0 => Ok(()),
            hidden => writeln!(f, "... and {} not shown", Count(hidden, "more finding")),
        }
    }
}

impl ReportText<'_> {
    fn group(&self, f: &mut Formatter<'_>, group: &FindingGroup<'_>) -> fmt::Result {
        let &FindingGroup { lead, cause, ref followers, repeats, .. } = group;
        let message = self.report.headline(lead);
        // The mistake can lie well before the first finding that it causes.
        let is_far = |(mistake, _): &&(usize, String)| {
            lead.offset.is_some_and(|offset| offset.abs_diff(*mistake) > 4)
        };
        let apart = cause.and_then(|cause| cause.place.as_ref()).filter(|place| {
            is_far(place)
                && message != lead.message
                && cause.is_some_and(|cause| cause.meant.is_some())
        });
        let (offset, path) =
            apart.map_or((lead.offset, &lead.path), |(offset, path)| (Some(*offset), path));
        let explained: Vec<_> =
            apart.map(|_| lead).into_iter().chain(followers.iter().copied()).collect();
        let colour = f.alternate();
        let style = if lead.severity == Severity::Error { RED } else { YELLOW };
        write!(f, "{}", Styled(style, format_args!("{}[{}]", lead.severity, lead.rule), colour))?;
        writeln!(f, "{}", Styled(BOLD, format_args!(": {}", Printable(message)), colour))?;

        if !self.file.is_empty() || offset.is_some() || !path.is_empty() {
            write!(f, "  {}", Styled(BLUE, "-->", colour))?;
            if !self.file.is_empty() {
                write!(f, " {}", Printable(self.file))?;
            }
            if let Some(offset) = offset {
                write!(f, " at {offset:#x}")?;
            }
            if !path.is_empty() {
                let comma = if self.file.is_empty() && offset.is_none() { "" } else { "," };
                write!(f, "{comma} {}", Printable(path))?;
            }
            if repeats > 0 {
                write!(f, " (and {repeats} more)")?;
            }
            writeln!(f)?;
        }
        let mut line = |label, text: &str| {
            let text = Printable(text).to_string().replace('\n', "\n    ");
            writeln!(f, "  {} {label}: {text}", Styled(BLUE, "=", colour))
        };
        lead.sender.map_or(Ok(()), |sender| line("sent by", &sender.to_string()))?;
        lead.note.as_deref().map_or(Ok(()), |note| line("note", note))?;
        if !explained.is_empty() {
            line("note", &format!("this explains {}", name_all(&explained)))?;
        }
        cause
            .and_then(|cause| cause.sketch.as_deref())
            .map_or(Ok(()), |sketch| line("probably meant", sketch))
    }
}

/// `packet-size at 0x0, padding at 0x8`.
fn name_all(findings: &[&Finding]) -> String {
    const NAMED: usize = 3;
    let name =
        |finding: &&Finding| format!("{} at {:#x}", finding.rule, finding.offset.unwrap_or(0));
    let mut names: Vec<_> = findings.iter().take(NAMED).map(name).collect();
    names.extend((findings.len() > NAMED).then(|| format!("and {} more", findings.len() - NAMED)));
    names.join(", ")
}
