//! Findings, and the report that holds them.

mod finding;
mod rule;
mod text;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

pub(crate) use finding::Cause;
pub use finding::Finding;
pub use rule::{Rule, Severity, UnknownRule};

use crate::limits::MAX_LISTED;

/// The findings on one input. It prints as rustc's messages do.
///
/// It keeps the first 100 findings of each rule and counts the rest.
#[derive(Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Report(Option<Box<Findings>>);

#[derive(Clone, PartialEq, Eq)]
struct Findings {
    listed: Vec<Finding>,
    /// Listed or not, by rule.
    counts: [usize; Rule::ALL.len()],
}

impl Report {
    /// Whether there is no error. There may be warnings.
    #[inline]
    pub fn is_ok(&self) -> bool {
        self.0.is_none() || self.count(Severity::Error) == 0
    }

    /// Whether there is no finding at all: the strict check.
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.findings().is_empty()
    }

    /// The findings, in the order of the input.
    #[inline]
    pub fn findings(&self) -> &[Finding] {
        self.0.as_ref().map_or(&[], |findings| &findings.listed)
    }

    /// How many findings have this severity, the ones that were only counted included.
    pub fn count(&self, severity: Severity) -> usize {
        let counts = self.0.iter().flat_map(|findings| Rule::ALL.iter().zip(findings.counts));
        counts.filter(|(rule, _)| rule.severity() == severity).map(|(_, count)| count).sum()
    }

    /// This report without the findings of `rule`.
    pub fn allow(mut self, rule: Rule) -> Self {
        if let Some(findings) = &mut self.0 {
            findings.listed.retain(|finding| finding.rule != rule);
            if let Some(count) = findings.counts.get_mut(rule as usize) {
                *count = 0;
            }
        }
        self
    }

    /// This report without the findings of any of `rules`.
    pub fn allow_all(self, rules: &[Rule]) -> Self {
        rules.iter().copied().fold(self, Self::allow)
    }

    /// The first finding that is an error.
    pub fn first_error(&self) -> Option<&Finding> {
        self.findings().iter().find(|finding| finding.severity == Severity::Error)
    }

    fn listed_mut(&mut self) -> &mut [Finding] {
        self.0.as_mut().map_or(&mut [], |findings| &mut findings.listed)
    }

    /// Gives all findings one remedy, in place of their own.
    pub(crate) fn help_all(&mut self, help: &str) {
        for finding in self.listed_mut() {
            finding.help = Some(help.into());
        }
    }

    /// Maps the offsets of all findings but the first `skip`.
    pub(crate) fn move_offsets(&mut self, skip: usize, map: impl Fn(usize) -> usize) {
        for finding in self.listed_mut().iter_mut().skip(skip) {
            finding.offset = finding.offset.map(&map);
        }
    }
}

#[doc(hidden)]
impl Report {
    /// Counts a finding of `rule`. `fill` runs only if there is room to keep it.
    pub fn add(&mut self, rule: Rule, fill: impl FnOnce(Finding) -> Finding) {
        let empty = || Box::new(Findings { listed: Vec::new(), counts: [0; Rule::ALL.len()] });
        let findings = self.0.get_or_insert_with(empty);
        let Some(count) = findings.counts.get_mut(rule as usize) else { return };
        *count += 1;
        if *count <= MAX_LISTED {
            findings.listed.push(fill(Finding::new(rule)));
        }
    }

    /// Puts the findings in the order of the input.
    pub fn sort(&mut self) {
        self.listed_mut().sort_by_key(|finding| finding.offset);
    }

    /// The text for findings in `file`. The alternate form, `{:#}`, has ANSI colours.
    pub fn in_file<'a>(&'a self, file: &'a str) -> impl fmt::Display + 'a {
        text::Text { report: self, file }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.in_file("").fmt(f)
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.findings()).finish()
    }
}
