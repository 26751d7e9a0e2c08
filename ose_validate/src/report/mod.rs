//! Findings, and the report that holds them.

mod cause;
mod finding;
mod groups;
mod hex_view;
mod rule;
mod text;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::net::SocketAddr;

pub use cause::{Cause, Mistake};
pub use finding::Finding;
pub(crate) use finding::Sharing;
pub use hex_view::hex_view;
pub use rule::{Rule, Severity, UnknownRule};

use crate::limits::{MAX_LISTED, MAX_QUOTED};

/// Malformed datagrams in a row from one sender, of which the first starts like a packet.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Pieces {
    pub sender: SocketAddr,
    pub first_packet: usize,
    pub count: usize,
    pub first_finding: usize,
    pub bytes: Vec<u8>,
}

/// The findings on one input. It prints as rustc's messages do.
///
/// It keeps the first 100 findings of each rule, and the first at each of its first 100 addresses.
/// It counts the rest.
#[derive(Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Report(Option<Box<Listing>>);

#[derive(Clone, PartialEq, Eq)]
struct Listing {
    listed: Vec<Finding>,
    causes: Vec<Cause>,
    by_rule: [RuleCounts; Rule::ALL.len()],
    pieces: Option<Pieces>,
}

/// Of one rule.
#[derive(Clone, Default, PartialEq, Eq)]
struct RuleCounts {
    all: usize,
    /// How many were not listed, for each address that has one that was.
    unlisted: BTreeMap<Vec<u8>, usize>,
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
        let counts = self.0.iter().flat_map(|findings| Rule::ALL.iter().zip(&findings.by_rule));
        counts.filter(|(rule, _)| rule.severity() == severity).map(|(_, counts)| counts.all).sum()
    }

    /// How many findings would fail a command with these options.
    pub fn count_failing(&self, allowed: &[Rule], is_strict: bool) -> usize {
        let fails = |rule: &Rule| {
            !allowed.contains(rule) && (is_strict || rule.severity() == Severity::Error)
        };
        let counts = self.0.iter().flat_map(|findings| Rule::ALL.iter().zip(&findings.by_rule));
        counts.filter(|(rule, _)| fails(rule)).map(|(_, counts)| counts.all).sum()
    }

    /// This report without the findings of `rule`.
    pub fn allow(mut self, rule: Rule) -> Self {
        if let Some(findings) = &mut self.0 {
            findings.listed.retain(|finding| finding.rule != rule);
            if let Some(counts) = findings.by_rule.get_mut(rule as usize) {
                *counts = RuleCounts::default();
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

    /// The mistake that `finding`, which is one of this report's, follows from, if one was found.
    ///
    /// ```
    /// use ose_validate::{Dialect, validate};
    ///
    /// let report = validate(b"/a\0,i\0\0\0\0\0\x07", Dialect::Osc);
    /// let cause = report.cause_of(&report.findings()[0]).unwrap();
    /// assert_eq!(cause.meant.as_deref(), Some(&b"/a\0\0,i\0\0\0\0\0\x07"[..]));
    /// ```
    pub fn cause_of(&self, finding: &Finding) -> Option<&Cause> {
        self.0.as_ref()?.causes.get(finding.cause?)
    }

    fn listed_mut(&mut self) -> &mut [Finding] {
        self.0.as_mut().map_or(&mut [], |findings| &mut findings.listed)
    }

    /// All the findings but the first `skip`.
    pub(crate) fn after(&mut self, skip: usize) -> &mut [Finding] {
        self.listed_mut().get_mut(skip..).unwrap_or_default()
    }

    pub(crate) fn pieces(&mut self) -> Option<&mut Option<Pieces>> {
        self.0.as_mut().map(|findings| &mut findings.pieces)
    }

    /// Keeps `cause`, and returns the index by which a finding names it.
    pub(crate) fn add_cause(&mut self, cause: Cause) -> Option<usize> {
        let causes = &mut self.0.as_mut()?.causes;
        causes.push(cause);
        Some(causes.len() - 1)
    }

    /// Counts a finding of `rule` in the message at `address`. `fill` runs only if it is kept.
    pub(crate) fn add_at(
        &mut self,
        rule: Rule,
        address: &[u8],
        fill: impl FnOnce(Finding) -> Finding,
    ) {
        let findings = self.0.get_or_insert_with(|| {
            let by_rule = core::array::from_fn(|_| RuleCounts::default());
            Box::new(Listing { listed: Vec::new(), causes: Vec::new(), by_rule, pieces: None })
        });
        let Some(RuleCounts { all, unlisted }) = findings.by_rule.get_mut(rule as usize) else {
            return;
        };
        *all += 1;
        let (address, has_room) =
            (address.get(..MAX_QUOTED).unwrap_or(address), unlisted.len() < MAX_LISTED);
        match unlisted.get_mut(address) {
            Some(count) if *all > MAX_LISTED => return *count += 1,
            Some(_) => {}
            None if has_room => drop(unlisted.insert(address.into(), 0)),
            None => return,
        }
        findings.listed.push(Finding { address: address.into(), ..fill(Finding::new(rule)) });
    }
}

impl Report {
    /// Counts a finding of `rule`. `fill` runs only if there is room to keep it.
    pub fn add(&mut self, rule: Rule, fill: impl FnOnce(Finding) -> Finding) {
        self.add_at(rule, &[], fill);
    }

    /// Puts the findings in the order of the input.
    pub fn sort(&mut self) {
        self.listed_mut().sort_by_key(|finding| finding.offset);
    }

    /// The text for findings in `file`. The alternate form, `{:#}`, has ANSI colours.
    pub fn in_file<'a>(&'a self, file: &'a str) -> impl fmt::Display + 'a {
        text::ReportText { report: self, file }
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
