//! How a failure shows.

use ose_validate::{Report, Rule, Severity};
use serde::{Deserialize, Serialize};

use crate::harm::Harm;

/// A harm, and for an invalid image the rules that it breaks. It is small enough to pass between
/// processes, and is all that is known of a failure before it has been run alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symptoms {
    pub harm: Harm,
    /// A bit for each of [`Rule::ALL`].
    rules: u64,
    /// A leak comes on top of another harm.
    also_leaks: bool,
}

const _: () = assert!(Rule::ALL.len() <= u64::BITS as usize);

impl From<Harm> for Symptoms {
    fn from(harm: Harm) -> Self {
        Self { harm, rules: 0, also_leaks: false }
    }
}

impl Symptoms {
    /// Of an image that `report` fails. Warnings count only where there is no error.
    pub(crate) fn of_image(report: &Report) -> Self {
        let least = if report.is_ok() { Severity::Warning } else { Severity::Error };
        let failing = report.findings().iter().filter(|finding| finding.severity >= least);
        let rules = failing.fold(0, |rules, finding| rules | 1 << finding.rule as u32);
        Self { rules, ..Harm::InvalidImage.into() }
    }

    pub(crate) fn and_leak(self, also_leaks: bool) -> Self {
        Self { also_leaks, ..self }
    }

    fn broken_rules(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(move |&rule| self.rules & 1 << rule as u32 != 0)
    }

    /// The same with one rule at a time, and then with its leak. There is one at least.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let bare = Self::from(self.harm);
        let with_one_rule =
            self.broken_rules().map(move |rule| Self { rules: 1 << rule as u32, ..bare });
        with_one_rule
            .chain((self.rules == 0).then_some(bare))
            .chain(self.also_leaks.then_some(bare.and_leak(true)))
    }

    /// The parts that it has damaged: a bit each for a bundle's contents, free space, a context's own
    /// fields, and the heap. Within a part, one fault draws others after it.
    pub fn spread(self) -> u8 {
        let part = |rule: Rule| match rule {
            Rule::ContextFreeDirty => 2,
            _ if crate::judge::is_of_a_context(rule) => 4,
            _ => 1,
        };
        let heap = if self.also_leaks { 8 } else { 0 };
        self.broken_rules().map(part).fold(heap, |all, part| all | part)
    }

    /// Whether each bundle is as the call meant to leave it, though free space may not be.
    pub fn spares_bundles(self) -> bool {
        self.harm == Harm::InvalidImage
            && self.broken_rules().all(|rule| rule == Rule::ContextFreeDirty)
    }

    /// Whether [`each`](Self::each) has `symptom`.
    pub fn has(self, symptom: Self) -> bool {
        self.each().any(|each| each == symptom)
    }
}
